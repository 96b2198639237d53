-- Bold against timid play in red and black, from each fortune below a target.
--
-- :p the chance of winning one game: 18/38, 18/37, 244/495 or 1/2
-- :target the fortune at which the gambler stops, up to 64
-- .fortune The gambler's fortune at the start.
-- .bold_win The chance of reaching the target by bold play.
-- .timid_win The chance of reaching it by timid play.
-- .gap bold_win − timid_win.
-- .ratio bold_win / timid_win.
-- .bold_games The mean number of games under bold play.
-- .timid_games The mean number of games under timid play.
CREATE MACRO bold_vs_timid(p := '18/38', target := 64) AS TABLE
WITH given(p, target) AS (
    SELECT round(fraction_value(p), 9), target
    FROM require(
            round(fraction_value(p), 9) IN (round(18 / 38, 9), round(18 / 37, 9), round(244 / 495, 9), 0.5),
            wrong_parameter('p', p, '18/38, 18/37, 244/495 or 1/2')
        ),
        require_whole('target', target, 2, 64)
)
SELECT
    bold.fortune,
    bold.win AS bold_win,
    timid.win AS timid_win,
    bold.win - timid.win AS gap,
    bold.win / timid.win AS ratio,
    bold.mean_games AS bold_games,
    timid.mean_games AS timid_games
FROM red_and_black AS bold
    JOIN red_and_black AS timid
        ON timid.p = bold.p AND timid.target = bold.target AND timid.fortune = bold.fortune,
    given AS g
WHERE bold.strategy = 'bold' AND timid.strategy = 'timid'
    AND round(bold.p, 9) = g.p AND bold.target = g.target
    AND bold.fortune BETWEEN 1 AND bold.target - 1
ORDER BY bold.fortune;

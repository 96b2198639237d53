-- How the take point in a Snakes and Ladders match moves with the score.
--
-- The take point is the chance of the game at which taking and passing are worth the same if the
-- cube isn't turned again. For money that is 25%. A taker who can redouble needs less:
-- `oddsbase snakes cube --away` gives the verdict in any position. Scores at which a double gains
-- nothing, or isn't allowed, have no row.
--
-- :board the board's name
-- :rules the rule set's name
-- :cube_value the cube's value before the double: 1, 2, 4, …
-- .away The points that the taker needs.
-- .opponent_away The points that the doubler needs.
-- .post_crawford Whether the taker is 1 away and the Crawford game is over.
-- .if_passed The taker's chance of the match after a pass.
-- .if_won The same after taking and winning the game.
-- .if_lost The same after taking and losing it.
-- .take_point (if_passed − if_lost) / (if_won − if_lost).
-- .rule_of_thumb The same for money, 0.25.
CREATE MACRO cube_match_take_points(board := 'milton-bradley', rules := 'classic', cube_value := 1) AS TABLE
WITH given(board, rules, stake) AS (
    SELECT board, rules, cube_value
    FROM require_game('snakes_matches', board, rules),
        require_whole('cube_value', cube_value, 1, 16),
        require(
            bit_count(try_cast(cube_value AS BIGINT)) = 1,
            wrong_parameter('cube_value', cube_value, '1, 2, 4, 8 or 16')
        )
), scores AS (
    SELECT m.away, m.opponent_away, m.post_crawford, m.win
    FROM given AS g, snakes_matches AS m
    WHERE m.board = g.board AND m.rules = g.rules
), outcomes AS (
    SELECT
        s.away, s.opponent_away, s.post_crawford,
        passed.win AS if_passed, coalesce(won.win, 1) AS if_won, coalesce(lost.win, 0) AS if_lost
    FROM given AS g
    JOIN scores AS s ON s.opponent_away > g.stake AND (s.away > 1 OR s.post_crawford)
    JOIN scores AS passed ON (passed.away, passed.opponent_away, passed.post_crawford)
        = (s.away, s.opponent_away - g.stake, s.post_crawford)
    LEFT JOIN scores AS won ON (won.away, won.opponent_away, won.post_crawford)
        = (s.away - 2 * g.stake, s.opponent_away, s.post_crawford)
    LEFT JOIN scores AS lost ON (lost.away, lost.opponent_away, lost.post_crawford)
        = (s.away, s.opponent_away - 2 * g.stake, s.post_crawford)
)
SELECT
    o.*,
    if(o.if_passed - o.if_lost > 1e-12, (o.if_passed - o.if_lost) / (o.if_won - o.if_lost), 0) AS take_point,
    0.25::DOUBLE AS rule_of_thumb
FROM outcomes AS o
ORDER BY o.away, o.opponent_away;

-- Check tower3 against the game itself: each stored chance beside its mean after one round.
--
-- A round moves a chip from one player to another, in one of six ways. Only the true chances equal
-- that mean at every state. The worst rows come first, and rounding leaves gaps below 1e-11.
--
-- :total the chips in play (default: the largest built)
-- .total  The chips in play.
-- .stack  The player's stack.
-- .larger  The larger of the other two stacks.
-- .smaller  The smaller of them.
-- .first_out  The stored chance that the player is ruined first.
-- .after_a_round  The mean of that chance after a round. Null if a state is missing.
-- .relative_gap  after_a_round / first_out − 1.
CREATE MACRO tower3_equation(total := NULL) AS TABLE
WITH given(total) AS (
    SELECT coalesce(total, largest_total('tower3')) FROM require_total('tower3', total)
), states AS (
    SELECT t.* FROM given AS g, tower3 AS t WHERE t.total = g.total
), seats(own, larger, smaller, chance) AS (
    SELECT s.stack_1, s.stack_2, s.stack_3, s.first_out_1 FROM states AS s
    UNION SELECT s.stack_2, s.stack_1, s.stack_3, s.first_out_2 FROM states AS s
    UNION SELECT s.stack_3, s.stack_1, s.stack_2, s.first_out_3 FROM states AS s
), rounds AS (
    SELECT s.*, s.own + m.gain AS own_after,
        least(s.larger + m.one, s.smaller + m.other) AS smaller_after
    FROM seats AS s, (
        VALUES (1, -1, 0), (1, 0, -1), (-1, 1, 0), (-1, 0, 1), (0, 1, -1), (0, -1, 1)
    ) AS m(gain, one, other)
), outcomes AS (
    SELECT r.own, r.larger, r.smaller, r.chance,
        CASE WHEN r.own_after = 0 THEN 1 WHEN r.smaller_after = 0 THEN 0 ELSE n.chance END AS later
    FROM rounds AS r
    LEFT JOIN (SELECT s.own, s.smaller, min(s.chance) AS chance FROM seats AS s GROUP BY ALL) AS n
        ON n.own = r.own_after AND n.smaller = r.smaller_after
)
SELECT
    o.own + o.larger + o.smaller AS total, o.own AS stack, o.larger, o.smaller,
    o.chance AS first_out,
    if(count(o.later) = 6, list_sum(list_sort(list(o.later))) / 6, NULL) AS after_a_round,
    after_a_round / first_out - 1 AS relative_gap
FROM outcomes AS o
GROUP BY o.own, o.larger, o.smaller, o.chance
ORDER BY abs(relative_gap) DESC NULLS FIRST, o.own, o.larger;

-- Each player's chance of being ruined first, in the limit of small bets. One row.
--
-- The limit is Brownian motion in an equilateral triangle. With the leader's corner at 0, the cube
-- of Dixon's function sm maps that triangle onto the upper half plane, and its corners to 0, 1 and
-- infinity. There the chance of reaching a side is the angle that it subtends, over pi. The terms of
-- sm's power series shrink by a factor of 5 or more. It needs no table.
--
-- Example: brownian_first_out(3, 2, 1)
--
-- :stack_1 player 1's stack, which need not be whole
-- :stack_2 player 2's stack
-- :stack_3 player 3's stack
-- .first_out_1 .first_out_2 .first_out_3 as in scaling_limit
CREATE MACRO brownian_first_out(stack_1, stack_2, stack_3) AS TABLE
WITH given(stacks) AS (
    SELECT [stack_1::DOUBLE, stack_2::DOUBLE, stack_3::DOUBLE]
), sorted AS (
    SELECT g.*, g.rising[1] AS low, g.rising[2] AS middle, g.rising[3] AS high
    FROM (SELECT *, list_sort(given.stacks, 'ASC', 'NULLS FIRST') AS rising FROM given) AS g
    WHERE CASE WHEN g.rising[1] < 0 OR g.rising[1] + g.rising[2] = 0 OR NOT isfinite(g.rising[3]) THEN error(concat(
        'brownian_first_out needs stacks that are not negative, and two above 0, not ',
        array_to_string(g.stacks, ', '), '.'
    )) ELSE true END
), point AS (
    SELECT
        gamma(1 / 3) ** 2 / (3 * gamma(2 / 3))
            * sqrt(g.low ** 2 + g.low * g.middle + g.middle ** 2) / (g.low + g.middle + g.high) AS radius,
        atan2(sqrt(3) * g.low, 2 * g.middle + g.low) AS angle
    FROM sorted AS g
), terms AS (
    SELECT *, unnest(dixon_series()) AS c, unnest(range(1, 3 * len(dixon_series()), 3)) AS n FROM point
), mapped AS (
    SELECT
        fsum(t.c * t.radius ** t.n * cos(t.n * t.angle)) AS x,
        fsum(t.c * t.radius ** t.n * sin(t.n * t.angle)) AS y
    FROM terms AS t
), chances AS (
    SELECT
        atan2(3 * m.x * m.x * m.y - m.y ** 3, 1 - m.x ** 3 + 3 * m.x * m.y * m.y) / pi() AS high,
        3 * atan2(m.y, m.x) / pi() AS middle
    FROM mapped AS m
), by_size AS (
    SELECT [1 - c.high - c.middle, c.middle, c.high] AS chances FROM chances AS c
)
SELECT
    b.chances[list_position(g.rising, g.stacks[1])] AS first_out_1,
    b.chances[list_position(g.rising, g.stacks[2])] AS first_out_2,
    b.chances[list_position(g.rising, g.stacks[3])] AS first_out_3
FROM sorted AS g, by_size AS b;

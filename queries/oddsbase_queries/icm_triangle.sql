-- ICM's gap and ratio for player 1 of three, at every seating of one total: the triangle of stacks.
--
-- x and y place the state in an equilateral triangle of side 1, with player 1's corner at the top
-- and player 2's at the origin.
--
-- :total :place as in icm_deviation
-- .stack_1 .stack_2 .stack_3 as in tower3_seats
-- .tower .icm .gap .ratio as in icm_deviation
-- .x The state's distance across the triangle.
-- .y The state's height in the triangle.
CREATE MACRO icm_triangle(total := NULL, place := 3) AS TABLE
WITH seats AS (
    SELECT
        [d.stack_1, d.stack_2, d.stack_3][d.player] AS own,
        CASE d.player WHEN 1 THEN d.stack_2 ELSE d.stack_1 END AS a,
        CASE d.player WHEN 3 THEN d.stack_2 ELSE d.stack_3 END AS b,
        d.tower, d.icm, d.gap, d.ratio
    FROM icm_deviation(total := total, place := place) AS d
    -- Players with equal stacks have equal rows, so only the first is kept.
    WHERE d.player = 1 OR own < [d.stack_1, d.stack_2, d.stack_3][d.player - 1]
), seatings AS (
    FROM seats
    UNION ALL
    SELECT s.own, s.b, s.a, s.tower, s.icm, s.gap, s.ratio FROM seats AS s WHERE s.a <> s.b
)
SELECT
    s.own AS stack_1, s.a AS stack_2, s.b AS stack_3, s.tower, s.icm, s.gap, s.ratio,
    (s.b + s.own / 2) / (s.own + s.a + s.b) AS x,
    sqrt(0.75) * s.own / (s.own + s.a + s.b) AS y
FROM seatings AS s
ORDER BY s.own, s.a;

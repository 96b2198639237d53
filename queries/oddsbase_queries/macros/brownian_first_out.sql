-- Each player's chance of being ruined first, in the limit of small bets. One row.
--
-- The limit is Brownian motion in an equilateral triangle. With the leader's corner at 0, the cube
-- of Dixon's function sm maps that triangle onto the upper half plane, and its corners to 0, 1 and
-- infinity. There the chance of reaching a side is the angle that it subtends, over pi. sm's power
-- series comes from sm' = cm² and cm' = −sm². Its terms shrink by a factor of 5 or more.
CREATE MACRO brownian_first_out(stack_1, stack_2, stack_3) AS TABLE
WITH RECURSIVE series(n, sm, cm) AS (
    SELECT 1, [1.0]::DOUBLE[], [1.0]::DOUBLE[]
    UNION ALL
    SELECT n + 1, list_append(sm, list_dot_product(next_cm, list_reverse(next_cm)) / (3 * n + 1)), next_cm
    FROM (SELECT *, list_append(cm, -list_dot_product(sm, list_reverse(sm)) / (3 * n)) AS next_cm FROM series)
    WHERE n < 26
), sorted AS (
    SELECT list_sort([stack_1, stack_2, stack_3]::DOUBLE[]) AS s
), point AS (
    SELECT
        gamma(1 / 3) ** 2 / (3 * gamma(2 / 3)) * sqrt(s[1] ** 2 + s[1] * s[2] + s[2] ** 2) / list_sum(s) AS radius,
        atan2(sqrt(3) * s[1], 2 * s[2] + s[1]) AS angle
    FROM sorted
), mapped AS (
    SELECT
        list_sum([c * radius ** (3 * i - 2) * cos((3 * i - 2) * angle) FOR c, i IN sm]) AS x,
        list_sum([c * radius ** (3 * i - 2) * sin((3 * i - 2) * angle) FOR c, i IN sm]) AS y
    FROM series, point
    WHERE n = 26
), chances AS (
    SELECT
        atan2(3 * x * x * y - y ** 3, 1 - x ** 3 + 3 * x * y * y) / pi() AS leader,
        3 * atan2(y, x) / pi() AS middle
    FROM mapped
), by_size AS (
    SELECT s, [1 - leader - middle, middle, leader] AS chance FROM sorted, chances
)
SELECT
    chance[list_position(s, stack_1::DOUBLE)] AS first_out_1,
    chance[list_position(s, stack_2::DOUBLE)] AS first_out_2,
    chance[list_position(s, stack_3::DOUBLE)] AS first_out_3
FROM by_size;

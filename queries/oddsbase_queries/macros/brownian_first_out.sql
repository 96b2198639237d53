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
-- .first_out_1 Player 1's chance of being ruined first.
-- .first_out_2 Player 2's chance of being ruined first.
-- .first_out_3 Player 3's chance of being ruined first.
CREATE MACRO brownian_first_out(stack_1, stack_2, stack_3) AS TABLE
WITH given(stacks) AS (
    SELECT [stack_1::DOUBLE, stack_2::DOUBLE, stack_3::DOUBLE]
), sorted AS (
    SELECT stacks, list_sort(stacks, 'ASC', 'NULLS FIRST') AS s
    FROM given
    WHERE CASE WHEN s[1] < 0 OR s[1] + s[2] = 0 OR isinf(s[3]) OR isnan(s[3]) THEN error(concat(
        'brownian_first_out needs stacks that are not negative, and two above 0, not ',
        array_to_string(stacks, ', '), '.'
    )) ELSE true END
), point AS (
    SELECT *,
        gamma(1 / 3) ** 2 / (3 * gamma(2 / 3)) * sqrt(s[1] ** 2 + s[1] * s[2] + s[2] ** 2) / list_sum(s) AS radius,
        atan2(sqrt(3) * s[1], 2 * s[2] + s[1]) AS angle
    FROM sorted
), terms AS (
    SELECT *, list_transform(dixon_series(), lambda c, i: c * radius ** (3 * i - 2)) AS sizes FROM point
), mapped AS (
    SELECT stacks, s,
        list_sum(list_transform(sizes, lambda size, i: size * cos((3 * i - 2) * angle))) AS x,
        list_sum(list_transform(sizes, lambda size, i: size * sin((3 * i - 2) * angle))) AS y
    FROM terms
), chances AS (
    SELECT stacks, s,
        atan2(3 * x * x * y - y ** 3, 1 - x ** 3 + 3 * x * y * y) / pi() AS leader,
        3 * atan2(y, x) / pi() AS middle
    FROM mapped
), by_size AS (
    SELECT stacks, s, [1 - leader - middle, middle, leader] AS chance FROM chances
)
SELECT
    chance[list_position(s, stacks[1])] AS first_out_1,
    chance[list_position(s, stacks[2])] AS first_out_2,
    chance[list_position(s, stacks[3])] AS first_out_3
FROM by_size;

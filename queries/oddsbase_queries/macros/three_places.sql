-- Each player's chance of each place for any three whole stacks, in any order, beside ICM's.
--
-- It needs no table, and takes stacks up to 10¹². If the middle stack is 100 or more, the answer is
-- the Brownian limit, which is within 0.034 / middle⁴ of the game. Otherwise it is the game's closed
-- form, with the leader's stack cut to 300 and the effect of that cut taken from the limit. A stack
-- of 0 is already out. If a stack is null, so are the chances.
--
-- Example: three_places(1250000, 480000, 95000)
--
-- :a player 1's stack
-- :b player 2's stack
-- :c player 3's stack
-- .player The player, numbered from 1 in the order given.
-- .stack The player's chips.
-- .place_1 The chance of winning.
-- .place_2 The chance of finishing second.
-- .place_3 The chance of being ruined first.
-- .icm_place_1 ICM's chance of winning.
-- .icm_place_2 ICM's chance of finishing second.
-- .icm_place_3 ICM's chance of finishing last.
-- .uncertainty An estimate of the largest absolute error of place_1 to place_3, with a margin. It is below 1e-9.
CREATE MACRO three_places(a, b, c) AS TABLE
WITH given(stacks) AS (
    SELECT [a::DOUBLE, b::DOUBLE, c::DOUBLE]
), sorted AS (
    SELECT stacks, s[1] AS low, s[2] AS middle, s[3] AS high, s[1] + s[2] + s[3] AS total
    FROM (SELECT stacks, list_sort(stacks, 'ASC', 'NULLS FIRST') AS s FROM given)
    WHERE CASE WHEN s[1] < 0 OR s[1] + s[2] = 0 OR s[3] > 1e12 OR s[1] % 1 + s[2] % 1 + s[3] % 1 > 0 THEN error(concat(
        'three_places needs whole stacks from 0 to 10^12, and two above 0, not ',
        array_to_string(stacks, ', '), '.'
    )) ELSE true END
), corner AS (
    -- The game that the series solves. There is no row where the limit will do.
    SELECT low, middle, least(high, 300) AS high, low + middle + least(high, 300) AS total
    FROM sorted
    WHERE low > 0 AND middle < 100
), modes AS (
    SELECT *, 1 - 2 * (k % 2) AS sign, pi() * k / (3 * total) AS theta,
        2 * asinh(sin(theta / 2) * sqrt(2 / cos(theta) + 1)) AS mu
    FROM (
        SELECT *, unnest(range(1, ceil(least(1.5 * total, 17 * total / low))::BIGINT)) AS k FROM corner
    )
), decays AS (
    SELECT *,
        exp(-least(mu * low, 50)) AS l, exp(-least(mu * middle, 50)) AS m, exp(-least(mu * high, 50)) AS h
    FROM modes
), amplitudes AS (
    SELECT *,
        sin((total - 1) * theta) / sin(theta) / (1 - l * l * m * m * h * h) AS weight,
        m * h * (1 - l * l) - sign * l * (1 - m * m * h * h) AS at_low,
        l * h * (1 - m * m) - sign * m * (1 - l * l * h * h) AS at_middle,
        l * m * (1 - h * h) - sign * h * (1 - l * l * m * m) AS at_high
    FROM decays
), summed AS (
    SELECT
        max(high) AS cut_high,
        (max(total) - 1 - 2 * sum(weight * (
            sign * at_high * cos(theta * (middle - low))
            + at_middle * cos(theta * (2 * low + middle)) + at_low * cos(theta * (low + 2 * middle))
        ))) / (3 * max(total)) AS summed_high,
        (max(total) - 1 - 2 * sum(weight * (
            sign * at_middle * cos(theta * (high - low))
            + at_high * cos(theta * (2 * low + high)) + at_low * cos(theta * (low + 2 * high))
        ))) / (3 * max(total)) AS summed_middle
    FROM amplitudes
), first_outs AS (
    SELECT g.*,
        if(cut_high = high, summed_high, whole.first_out_3) AS high_out,
        whole.first_out_2 + coalesce(summed_middle - cut.first_out_2, 0) AS middle_out
    FROM sorted AS g, summed,
        brownian_first_out(g.low, g.middle, g.high) AS whole,
        brownian_first_out(g.low, g.middle, cut_high) AS cut
), players AS (
    SELECT *, stacks[player] AS stack, stacks[player % 3 + 1] AS next, stacks[(player + 1) % 3 + 1] AS last
    FROM (SELECT *, unnest([1, 2, 3]::BIGINT[]) AS player FROM first_outs)
)
SELECT
    player,
    stack::BIGINT AS stack,
    stack / total AS place_1,
    -- Written so that a tiny chance is no difference of two that are near 1.
    CASE stack
        WHEN high THEN (low + middle) / total - high_out
        WHEN middle THEN (low + high) / total - middle_out
        ELSE high_out + middle_out - low / total
    END AS place_2,
    CASE stack WHEN high THEN high_out WHEN middle THEN middle_out ELSE 1 - high_out - middle_out END AS place_3,
    stack / total AS icm_place_1,
    stack / total * (next / (total - next) + last / (total - last)) AS icm_place_2,
    icm_last(stack, next, last) AS icm_place_3,
    CASE
        WHEN low > 0 AND middle < 100 THEN if(high > 300, 1e-11, 1e-13)
        WHEN low > 0 THEN 0.04 / middle ** 4 + 1e-14
        WHEN low = 0 THEN 1e-14
    END AS uncertainty
FROM players;

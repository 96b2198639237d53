-- How often ICM is within a given part of the true chance, for each of three players by stack.
--
-- Each sorted state of the total counts once. tower is the true chance of the place.
--
-- :total :place as in icm_deviation
-- :tolerance the relative error allowed
-- .player 1 is the leader, 2 the middle stack and 3 the short stack.
-- .states How many sorted states the total has.
-- .share_within The share of them in which ICM is within the tolerance.
-- .min_ratio The smallest icm / tower.
-- .max_ratio .max_abs_gap as in icm_deviation_by_total
CREATE MACRO icm_within(total := NULL, place := 3, tolerance := 0.15) AS TABLE
WITH given(tolerance) AS (
    SELECT tolerance FROM require_number('tolerance', tolerance, 0, 1000000)
)
SELECT
    d.player,
    count(*) AS states,
    avg((abs(d.ratio - 1) <= g.tolerance)::INTEGER) AS share_within,
    min(d.ratio) AS min_ratio,
    max(d.ratio) AS max_ratio,
    max(abs(d.gap)) AS max_abs_gap
FROM icm_deviation(total := total, place := place) AS d, given AS g
GROUP BY d.player
ORDER BY d.player;

-- How often ICM is within a given part of the true chance, for the leader, middle and short stack.
--
-- Each sorted state of the total counts once. The ratios are icm / tower.
--
-- :total the chips in play (default: the largest built)
-- :place 1 is the winner, and 3 is the first out
-- :tolerance the relative error allowed
CREATE MACRO icm_within(total := NULL, place := 3, tolerance := 0.15) AS TABLE
SELECT
    d.player,
    count(*) AS states,
    avg((abs(d.ratio - 1) <= tolerance)::INTEGER) AS share_within,
    min(d.ratio) AS min_ratio,
    max(d.ratio) AS max_ratio,
    max(abs(d.gap)) AS max_abs_gap
FROM require_number('tolerance', tolerance, 0, 1000000),
    icm_deviation(total := total, place := place) AS d
GROUP BY d.player
ORDER BY d.player;

-- ICM's worst gap and worst ratio at each three-player total.
--
-- Each is the worst over every state and player of the total. tower is the true chance of the place.
--
-- :place as in icm_deviation
-- .total The chips in play.
-- .max_abs_gap The largest absolute value of icm − tower.
-- .max_ratio The largest icm / tower.
CREATE MACRO icm_deviation_by_total(place := 3) AS TABLE
WITH gaps AS (FROM tower3_gaps(place))
SELECT d.total, max(abs(d.gap)) AS max_abs_gap, max(d.ratio) AS max_ratio
FROM gaps AS d
GROUP BY d.total
ORDER BY d.total;

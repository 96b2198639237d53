-- ICM's worst gap and worst ratio at each four-player total.
--
-- Each is the worst over every state and player of the total. tower is the true chance of the place.
--
-- :place as in tower4_icm_deviation
-- .total .max_abs_gap .max_ratio as in icm_deviation_by_total
CREATE MACRO tower4_icm_deviation_by_total(place := 4) AS TABLE
WITH gaps AS (FROM tower4_gaps(place))
SELECT d.total, max(abs(d.gap)) AS max_abs_gap, max(d.ratio) AS max_ratio
FROM gaps AS d
GROUP BY d.total
ORDER BY d.total;

-- ICM's worst gap and worst ratio at each total.
--
-- The gap is icm − tower and the ratio is icm / tower, over every state and player of the total.
--
-- :place 1 is the winner, and 3 is the first out
CREATE MACRO icm_deviation_by_total(place := 3) AS TABLE
WITH chances AS (
    SELECT
        t.total,
        CASE place WHEN 1 THEN t.place_1 WHEN 2 THEN t.place_2 ELSE t.place_3 END AS tower,
        CASE place WHEN 1 THEN t.icm_place_1 WHEN 2 THEN t.icm_place_2 ELSE t.icm_place_3 END AS icm
    FROM require_whole('place', place, 1, 3), tower3_places AS t
)
SELECT c.total, max(abs(c.icm - c.tower)) AS max_abs_gap, max(c.icm / c.tower) AS max_ratio
FROM chances AS c
GROUP BY c.total
ORDER BY c.total;

-- ICM's worst gap and worst ratio at each four-player total.
--
-- The gap is icm − tower and the ratio is icm / tower, over every state and player of the total.
--
-- :place 1 is the winner, and 4 is the first out
CREATE MACRO tower4_icm_deviation_by_total(place := 4) AS TABLE
WITH chances AS (
    SELECT
        t.total,
        [t.place_1, t.place_2, t.place_3, t.place_4][try_cast(place AS INTEGER)] AS tower,
        [t.icm_place_1, t.icm_place_2, t.icm_place_3, t.icm_place_4][try_cast(place AS INTEGER)] AS icm
    FROM require_whole('place', place, 1, 4), tower4_places AS t
)
SELECT c.total, max(abs(c.icm - c.tower)) AS max_abs_gap, max(c.icm / c.tower) AS max_ratio
FROM chances AS c
GROUP BY c.total
ORDER BY c.total;

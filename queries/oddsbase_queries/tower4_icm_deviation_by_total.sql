-- ICM's worst gap and worst ratio at each four-player total.
--
-- Each is the worst over every state and player of the total. tower is the true chance of the place.
--
-- :place 1 is the winner, and 4 is the first out
-- .total The chips in play.
-- .max_abs_gap The largest absolute value of icm − tower.
-- .max_ratio The largest icm / tower.
CREATE MACRO tower4_icm_deviation_by_total(place := 4) AS TABLE
WITH given(place) AS (
    SELECT place::BIGINT FROM require_whole('place', place, 1, 4)
), chances AS (
    SELECT
        t.total,
        [t.place_1, t.place_2, t.place_3, t.place_4][g.place] AS tower,
        [t.icm_place_1, t.icm_place_2, t.icm_place_3, t.icm_place_4][g.place] AS icm
    FROM given AS g, tower4_places AS t
)
SELECT c.total, max(abs(c.icm - c.tower)) AS max_abs_gap, max(c.icm / c.tower) AS max_ratio
FROM chances AS c
GROUP BY c.total
ORDER BY c.total;

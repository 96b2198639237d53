-- How wrong ICM is for each state and player of one total, the largest absolute gap first.
--
-- tower is the true chance of the place in the three-tower game. gap is icm − tower, and ratio is
-- icm / tower.
--
-- :total the chips in play (default: the largest built)
-- :place 1 is the winner, and 3 is the first out
CREATE MACRO icm_deviation(total := NULL, place := 3) AS TABLE
WITH chances AS (
    SELECT
        t.stack_1, t.stack_2, t.stack_3, t.player,
        CASE place WHEN 1 THEN t.place_1 WHEN 2 THEN t.place_2 ELSE t.place_3 END AS tower,
        CASE place WHEN 1 THEN t.icm_place_1 WHEN 2 THEN t.icm_place_2 ELSE t.icm_place_3 END AS icm
    FROM require_total('tower3', total), require_whole('place', place, 1, 3), tower3_places AS t
    WHERE t.total = coalesce(total, largest_total('tower3'))
)
SELECT c.*, c.icm - c.tower AS gap, c.icm / c.tower AS ratio
FROM chances AS c
ORDER BY abs(gap) DESC, c.stack_1, c.stack_2, c.player;

-- How wrong ICM is for each four-player state and player of one total, the largest absolute gap first.
--
-- tower is the true chance of the place. gap is icm − tower, and ratio is icm / tower.
--
-- :total the chips in play (default: the largest built)
-- :place 1 is the winner, and 4 is the first out
CREATE MACRO tower4_icm_deviation(total := NULL, place := 4) AS TABLE
WITH chances AS (
    SELECT
        t.stack_1, t.stack_2, t.stack_3, t.stack_4, t.player,
        [t.place_1, t.place_2, t.place_3, t.place_4][try_cast(place AS INTEGER)] AS tower,
        [t.icm_place_1, t.icm_place_2, t.icm_place_3, t.icm_place_4][try_cast(place AS INTEGER)] AS icm
    FROM require_total('tower4', total), require_whole('place', place, 1, 4), tower4_places AS t
    WHERE t.total = coalesce(total, largest_total('tower4'))
)
SELECT c.*, c.icm - c.tower AS gap, c.icm / c.tower AS ratio
FROM chances AS c
ORDER BY abs(gap) DESC, c.stack_1, c.stack_2, c.stack_3, c.player;

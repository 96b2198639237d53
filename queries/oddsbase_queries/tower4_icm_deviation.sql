-- How wrong ICM is for each four-player state and player of one total, the largest absolute gap first.
--
-- :total the chips in play (default: the largest built)
-- :place 1 is the winner, and 4 is the first out
-- .stack_1 The largest stack.
-- .stack_2 The second largest stack.
-- .stack_3 The third largest stack.
-- .stack_4 The smallest stack.
-- .player The player, numbered as the stacks are.
-- .tower The true chance of the place.
-- .icm ICM's chance of the place.
-- .gap icm − tower.
-- .ratio icm / tower.
CREATE MACRO tower4_icm_deviation(total := NULL, place := 4) AS TABLE
WITH given(total, place) AS (
    SELECT coalesce(total, largest_total('tower4')), place::BIGINT
    FROM require_total('tower4', total), require_whole('place', place, 1, 4)
), chances AS (
    SELECT
        t.stack_1, t.stack_2, t.stack_3, t.stack_4, t.player,
        [t.place_1, t.place_2, t.place_3, t.place_4][g.place] AS tower,
        [t.icm_place_1, t.icm_place_2, t.icm_place_3, t.icm_place_4][g.place] AS icm
    FROM given AS g, tower4_places AS t
    WHERE t.total = g.total
)
SELECT c.*, c.icm - c.tower AS gap, c.icm / c.tower AS ratio
FROM chances AS c
ORDER BY abs(gap) DESC, c.stack_1, c.stack_2, c.stack_3, c.player;

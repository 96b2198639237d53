-- How wrong ICM is for each four-player state and player of one total, the largest absolute gap first.
--
-- :total as in icm_deviation
-- :place 1 is the winner, and 4 is the first out
-- .stack_1 .stack_2 .stack_3 .stack_4 .player as in tower4_places
-- .tower .icm .gap .ratio as in icm_deviation
CREATE MACRO tower4_icm_deviation(total := NULL, place := 4) AS TABLE
WITH gaps AS (FROM tower4_gaps(place)),
given(total) AS (SELECT coalesce(total, largest_total('tower4')) FROM require_total('tower4', total))
SELECT d.* EXCLUDE (total)
FROM given AS g, gaps AS d
WHERE d.total = g.total
ORDER BY abs(d.gap) DESC, d.stack_1, d.stack_2, d.stack_3, d.player;

-- tower4_places for every seating, sorted or not, so that it joins to stacks as they come.
--
-- The largest stack takes seat a, the next seat b, and so on. Equal stacks keep their order, so that
-- no seating comes twice.
--
-- .total The chips in play.
-- .stack_1 Player 1's stack.
-- .stack_2 Player 2's stack.
-- .stack_3 Player 3's stack.
-- .stack_4 Player 4's stack.
-- .player The player, numbered as the stacks are.
-- .stack The player's own stack.
-- .place_1 The chance of winning.
-- .place_2 The chance of finishing second.
-- .place_3 The chance of finishing third.
-- .place_4 The chance of being ruined first.
-- .icm_place_1 ICM's chance of winning.
-- .icm_place_2 ICM's chance of finishing second.
-- .icm_place_3 ICM's chance of finishing third.
-- .icm_place_4 ICM's chance of finishing last.
-- .mean_rounds The mean number of rounds until the first ruin.
CREATE VIEW tower4_seats AS
WITH seatings AS (
    SELECT a, b, c, 10 - a - b - c AS d
    FROM range(1, 5) AS first(a), range(1, 5) AS second(b), range(1, 5) AS third(c)
    WHERE a <> b AND a <> c AND b <> c
)
SELECT t.* REPLACE (
    CASE 1 WHEN a THEN t.stack_1 WHEN b THEN t.stack_2 WHEN c THEN t.stack_3 ELSE t.stack_4 END AS stack_1,
    CASE 2 WHEN a THEN t.stack_1 WHEN b THEN t.stack_2 WHEN c THEN t.stack_3 ELSE t.stack_4 END AS stack_2,
    CASE 3 WHEN a THEN t.stack_1 WHEN b THEN t.stack_2 WHEN c THEN t.stack_3 ELSE t.stack_4 END AS stack_3,
    CASE 4 WHEN a THEN t.stack_1 WHEN b THEN t.stack_2 WHEN c THEN t.stack_3 ELSE t.stack_4 END AS stack_4,
    CASE t.player WHEN 1 THEN a WHEN 2 THEN b WHEN 3 THEN c ELSE d END AS player
)
FROM tower4_places AS t, seatings
WHERE (t.stack_1 > t.stack_2 OR a < b) AND (t.stack_2 > t.stack_3 OR b < c) AND (t.stack_3 > t.stack_4 OR c < d);

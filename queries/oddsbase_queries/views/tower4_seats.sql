-- The same as tower4_places, but for every seating, so that it joins to stacks as they come.
--
-- The largest stack takes seat a, the next seat b, and so on. Equal stacks keep their order, so that
-- no seating comes twice.
--
-- .total .stack_1 .stack_2 .stack_3 as in tower3_seats
-- .stack_4 Player 4's stack.
-- .player .stack .place_1 .place_2 .place_3 .place_4 .icm_place_1 .icm_place_2 .icm_place_3 .icm_place_4 .mean_rounds as in tower4_places
CREATE VIEW tower4_seats AS
WITH seatings AS (
    SELECT i.seat AS a, j.seat AS b, k.seat AS c, 10 - i.seat - j.seat - k.seat AS d
    FROM range(1, 5) AS i(seat), range(1, 5) AS j(seat), range(1, 5) AS k(seat)
    WHERE i.seat <> j.seat AND i.seat <> k.seat AND j.seat <> k.seat
)
SELECT t.* REPLACE (
    CASE 1 WHEN s.a THEN t.stack_1 WHEN s.b THEN t.stack_2 WHEN s.c THEN t.stack_3 ELSE t.stack_4 END AS stack_1,
    CASE 2 WHEN s.a THEN t.stack_1 WHEN s.b THEN t.stack_2 WHEN s.c THEN t.stack_3 ELSE t.stack_4 END AS stack_2,
    CASE 3 WHEN s.a THEN t.stack_1 WHEN s.b THEN t.stack_2 WHEN s.c THEN t.stack_3 ELSE t.stack_4 END AS stack_3,
    CASE 4 WHEN s.a THEN t.stack_1 WHEN s.b THEN t.stack_2 WHEN s.c THEN t.stack_3 ELSE t.stack_4 END AS stack_4,
    CASE t.player WHEN 1 THEN s.a WHEN 2 THEN s.b WHEN 3 THEN s.c ELSE s.d END AS player
)
FROM tower4_places AS t, seatings AS s
WHERE (t.stack_1 > t.stack_2 OR s.a < s.b) AND (t.stack_2 > t.stack_3 OR s.b < s.c) AND (t.stack_3 > t.stack_4 OR s.c < s.d);

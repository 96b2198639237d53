-- Four players' places beside ICM's, with the stacks sorted. tower4_seats has every seating.
--
-- .total .stack_1 as in tower3_places
-- .stack_2 The second largest stack.
-- .stack_3 The third largest stack.
-- .stack_4 The smallest stack.
-- .player .stack .place_1 .place_2 as in tower3_places
-- .place_3 The chance of finishing third.
-- .place_4 The chance of being ruined first.
-- .icm_place_1 .icm_place_2 as in tower3_places
-- .icm_place_3 ICM's chance of finishing third.
-- .icm_place_4 ICM's chance of finishing last.
-- .mean_rounds The mean number of rounds until the first ruin.
CREATE VIEW tower4_places AS
WITH seats AS (
    SELECT *,
        CASE s.player WHEN 1 THEN s.stack_1 WHEN 2 THEN s.stack_2 WHEN 3 THEN s.stack_3 ELSE s.stack_4 END
            AS stack,
        CASE WHEN s.player > 1 THEN s.stack_1 ELSE s.stack_2 END AS a,
        CASE WHEN s.player > 2 THEN s.stack_2 ELSE s.stack_3 END AS b,
        CASE WHEN s.player > 3 THEN s.stack_3 ELSE s.stack_4 END AS c
    FROM tower4 AS s
)
SELECT
    s.total, s.stack_1, s.stack_2, s.stack_3, s.stack_4, s.player, s.stack,
    s.place_1, s.place_2, s.place_3, s.place_4,
    s.stack / s.total AS icm_place_1,
    s.stack / s.total * (s.a / (s.total - s.a) + s.b / (s.total - s.b) + s.c / (s.total - s.c)) AS icm_place_2,
    s.stack / s.total * (
        s.a * s.b / (s.stack + s.c) * (1 / (s.total - s.a) + 1 / (s.total - s.b))
        + s.a * s.c / (s.stack + s.b) * (1 / (s.total - s.a) + 1 / (s.total - s.c))
        + s.b * s.c / (s.stack + s.a) * (1 / (s.total - s.b) + 1 / (s.total - s.c))
    ) AS icm_place_3,
    icm_last_of_four(s.stack, s.a, s.b, s.c) AS icm_place_4,
    s.mean_rounds
FROM seats AS s;

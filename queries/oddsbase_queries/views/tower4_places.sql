-- Every place of every player in tower4, beside ICM's.
--
-- .total The chips in play.
-- .stack_1 The largest stack.
-- .stack_2 The second largest stack.
-- .stack_3 The third largest stack.
-- .stack_4 The smallest stack.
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
CREATE VIEW tower4_places AS
WITH seats AS (
    SELECT *,
        CASE player WHEN 1 THEN stack_1 WHEN 2 THEN stack_2 WHEN 3 THEN stack_3 ELSE stack_4 END
            AS stack,
        CASE WHEN player > 1 THEN stack_1 ELSE stack_2 END AS a,
        CASE WHEN player > 2 THEN stack_2 ELSE stack_3 END AS b,
        CASE WHEN player > 3 THEN stack_3 ELSE stack_4 END AS c
    FROM tower4
)
SELECT
    total, stack_1, stack_2, stack_3, stack_4, player, stack,
    place_1, place_2, place_3, place_4,
    stack / total AS icm_place_1,
    stack / total * (a / (total - a) + b / (total - b) + c / (total - c)) AS icm_place_2,
    stack / total * (
        a * b / (stack + c) * (1 / (total - a) + 1 / (total - b))
        + a * c / (stack + b) * (1 / (total - a) + 1 / (total - c))
        + b * c / (stack + a) * (1 / (total - b) + 1 / (total - c))
    ) AS icm_place_3,
    icm_last_of_four(stack, a, b, c) AS icm_place_4,
    mean_rounds
FROM seats;

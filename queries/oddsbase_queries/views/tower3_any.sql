-- Every seating, sorted or not, with a row for each order of going out, beside ICM's chance.
--
-- The order 3>1>2 means that player 3 goes out, then 1, and 2 wins. The strict comparisons keep
-- equal stacks from being seated twice.
--
-- .total The chips in play.
-- .stack_1 Player 1's stack.
-- .stack_2 Player 2's stack.
-- .stack_3 Player 3's stack.
-- .out_order The order of going out, such as 3>1>2.
-- .probability The chance of that order.
-- .icm ICM's chance of that order.
CREATE VIEW tower3_any AS
WITH seatings AS (
    SELECT total, stack_1, stack_2, stack_3, out_123, out_132, out_213, out_231, out_312, out_321
    FROM tower3_orders
    UNION ALL
    SELECT total, stack_1, stack_3, stack_2, out_132, out_123, out_312, out_321, out_213, out_231
    FROM tower3_orders WHERE stack_2 > stack_3
    UNION ALL
    SELECT total, stack_2, stack_1, stack_3, out_213, out_231, out_123, out_132, out_321, out_312
    FROM tower3_orders WHERE stack_1 > stack_2
    UNION ALL
    SELECT total, stack_2, stack_3, stack_1, out_231, out_213, out_321, out_312, out_123, out_132
    FROM tower3_orders WHERE stack_1 > stack_2
    UNION ALL
    SELECT total, stack_3, stack_1, stack_2, out_312, out_321, out_132, out_123, out_231, out_213
    FROM tower3_orders WHERE stack_2 > stack_3
    UNION ALL
    SELECT total, stack_3, stack_2, stack_1, out_321, out_312, out_231, out_213, out_132, out_123
    FROM tower3_orders WHERE stack_1 > stack_2 AND stack_2 > stack_3
), orders(out_order, second, winner) AS (
    VALUES ('1>2>3', 2, 3), ('1>3>2', 3, 2), ('2>1>3', 1, 3),
           ('2>3>1', 3, 1), ('3>1>2', 1, 2), ('3>2>1', 2, 1)
), seats AS (
    SELECT *,
        CASE second WHEN 1 THEN stack_1 WHEN 2 THEN stack_2 ELSE stack_3 END AS second_stack,
        CASE winner WHEN 1 THEN stack_1 WHEN 2 THEN stack_2 ELSE stack_3 END AS winner_stack
    FROM seatings, orders
)
SELECT
    total, stack_1, stack_2, stack_3, out_order,
    CASE out_order
        WHEN '1>2>3' THEN out_123 WHEN '1>3>2' THEN out_132 WHEN '2>1>3' THEN out_213
        WHEN '2>3>1' THEN out_231 WHEN '3>1>2' THEN out_312 ELSE out_321
    END AS probability,
    winner_stack / total * second_stack / (total - winner_stack) AS icm
FROM seats;

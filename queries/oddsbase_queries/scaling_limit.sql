-- Who is ruined first as the stacks are multiplied, beside ICM and the Brownian limit.
--
-- ICM and the limit depend only on the stacks' proportions. The stacks may be in any order.
--
-- :stack_1 player 1's stack at multiple 1
-- :stack_2 player 2's stack at multiple 1
-- :stack_3 player 3's stack at multiple 1
CREATE MACRO scaling_limit(stack_1 := 3, stack_2 := 2, stack_3 := 1) AS TABLE
WITH checked AS (
    FROM require_whole('stack_1', stack_1, 1, 1000000000000),
        require_whole('stack_2', stack_2, 1, 1000000000000),
        require_whole('stack_3', stack_3, 1, 1000000000000),
        require_multiple('tower3', list_sum([stack_1, stack_2, stack_3]))
), multiples AS (
    SELECT
        t.total // list_sum([stack_1, stack_2, stack_3])::BIGINT AS multiple,
        t.total,
        [t.stack_1, t.stack_2, t.stack_3] AS stacks,
        [t.first_out_1, t.first_out_2, t.first_out_3] AS first_out
    FROM checked, tower3 AS t
    WHERE t.total % list_sum([stack_1, stack_2, stack_3])::BIGINT = 0
        AND t.stack_1 = multiple * greatest(stack_1, stack_2, stack_3)
        AND t.stack_3 = multiple * least(stack_1, stack_2, stack_3)
)
SELECT
    m.multiple,
    m.total,
    m.first_out[list_position(m.stacks, m.multiple * stack_1)] AS first_out_1,
    m.first_out[list_position(m.stacks, m.multiple * stack_2)] AS first_out_2,
    m.first_out[list_position(m.stacks, m.multiple * stack_3)] AS first_out_3,
    icm_last(stack_1, stack_2, stack_3) AS icm_first_out_1,
    icm_last(stack_2, stack_1, stack_3) AS icm_first_out_2,
    icm_last(stack_3, stack_1, stack_2) AS icm_first_out_3,
    b.first_out_1 AS limit_first_out_1,
    b.first_out_2 AS limit_first_out_2,
    b.first_out_3 AS limit_first_out_3
FROM multiples AS m, brownian_first_out(stack_1, stack_2, stack_3) AS b
ORDER BY m.multiple;

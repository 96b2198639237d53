-- Who is ruined first from one state as the bet grows, beside ICM.
--
-- The rows are tower at bets 1, 2 and 3, and then all-in, which is tower with no limit on the bet.
-- The stacks may be in any order.
--
-- :stack_1 player 1's stack
-- :stack_2 player 2's stack
-- :stack_3 player 3's stack
CREATE MACRO growing_bet(stack_1 := 9, stack_2 := 6, stack_3 := 3) AS TABLE
WITH checked AS (
    FROM require_whole('stack_1', stack_1, 1, 1000000),
        require_whole('stack_2', stack_2, 1, 1000000),
        require_whole('stack_3', stack_3, 1, 1000000),
        require_total('tower3_variants', list_sum([stack_1, stack_2, stack_3])),
        require_total('tower3', list_sum([stack_1, stack_2, stack_3]))
)
SELECT
    t.model,
    CASE WHEN t.model = 'tower' THEN t.bet END AS bet,
    max(t.place_3) FILTER (t.stack = stack_1) AS first_out_1,
    max(t.place_3) FILTER (t.stack = stack_2) AS first_out_2,
    max(t.place_3) FILTER (t.stack = stack_3) AS first_out_3,
    icm_last(stack_1, stack_2, stack_3) AS icm_first_out_1,
    icm_last(stack_2, stack_1, stack_3) AS icm_first_out_2,
    icm_last(stack_3, stack_1, stack_2) AS icm_first_out_3,
    max(t.mean_rounds) AS mean_rounds
FROM checked, tower3_by_rule AS t
WHERE t.model IN ('tower', 'all-in')
    AND t.total = list_sum([stack_1, stack_2, stack_3])
    AND t.stack_1 = greatest(stack_1, stack_2, stack_3)
    AND t.stack_3 = least(stack_1, stack_2, stack_3)
GROUP BY t.model, t.bet
ORDER BY t.model DESC, t.bet;

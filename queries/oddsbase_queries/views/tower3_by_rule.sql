-- Three players' places under each betting rule, beside ICM's.
--
-- It is tower3_variants, with the rows of tower at bet 1 for the same totals.
--
-- .model The betting rule.
-- .bet The rule's bet, in chips.
-- .total The chips in play.
-- .stack_1 Player 1's stack, in the order of tower3_variants.
-- .stack_2 .stack_3 as in tower3_seats
-- .player .stack .place_1 .place_2 .place_3 .icm_place_1 .icm_place_2 .icm_place_3 .mean_rounds as in tower3_places
CREATE VIEW tower3_by_rule AS
WITH rules AS (
    FROM tower3_variants
    UNION ALL
    SELECT
        'tower', 1, s.total, s.stack_1, s.stack_2, s.stack_3, s.player, s.place_1, s.place_2, s.place_3, s.mean_rounds
    FROM tower3_places AS s
    WHERE s.total <= largest_total('tower3_variants')
), seats AS (
    SELECT *,
        CASE s.player WHEN 1 THEN s.stack_1 WHEN 2 THEN s.stack_2 ELSE s.stack_3 END AS stack,
        CASE s.player WHEN 1 THEN s.stack_2 ELSE s.stack_1 END AS a,
        CASE s.player WHEN 3 THEN s.stack_2 ELSE s.stack_3 END AS b
    FROM rules AS s
)
SELECT
    s.model, s.bet, s.total, s.stack_1, s.stack_2, s.stack_3, s.player, s.stack, s.place_1, s.place_2, s.place_3,
    s.stack / s.total AS icm_place_1,
    s.stack / s.total * (s.a / (s.total - s.a) + s.b / (s.total - s.b)) AS icm_place_2,
    icm_last(s.stack, s.a, s.b) AS icm_place_3,
    s.mean_rounds
FROM seats AS s;

-- The three-handed deals that ICM misprices most for given prizes, the largest absolute gap first.
--
-- gap is icm_equity − ruin_equity, in the prizes' units. Both models give the same chance of
-- winning, so the gap is (prize_2 − prize_3) times ICM's error in second place.
--
-- :prize_1 first prize
-- :prize_2 second prize
-- :prize_3 third prize
-- :total the chips in play (default: the largest built)
CREATE MACRO mispriced_deals(prize_1 := 50, prize_2 := 30, prize_3 := 20, total := NULL) AS TABLE
WITH prizes AS (
    SELECT prize_1::DOUBLE AS gold, prize_2::DOUBLE AS silver, prize_3::DOUBLE AS bronze
    FROM require_number('prize_1', prize_1, 0, 1000000000000000),
        require_number('prize_2', prize_2, 0, prize_1),
        require_number('prize_3', prize_3, 0, prize_2),
        require(try_cast(prize_1 AS DOUBLE) > 0, 'prize_1 must be a number above 0.')
), deals AS (
    SELECT
        t.stack_1, t.stack_2, t.stack_3, t.player, t.stack,
        p.gold * t.place_1 + p.silver * t.place_2 + p.bronze * t.place_3 AS ruin_equity,
        p.gold * t.icm_place_1 + p.silver * t.icm_place_2 + p.bronze * t.icm_place_3 AS icm_equity,
        (p.silver - p.bronze) * (t.place_3 - t.icm_place_3) AS gap,
        gap / (p.gold + p.silver + p.bronze) AS gap_of_pool
    FROM require_total('tower3', total), prizes AS p, tower3_places AS t
    WHERE t.total = coalesce(total, largest_total('tower3'))
)
FROM deals AS d
ORDER BY abs(d.gap) DESC, d.stack_1, d.stack_2, d.player;

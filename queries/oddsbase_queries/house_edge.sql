-- Casino bets ranked by house edge, the best for the gambler first.
--
-- The edge is the mean loss on a unit stake, with pushes counted as bets. Equal edges share a rank.
--
-- :game one game's name, or all
-- .rank The bet's place by house edge, 1 being the best for the gambler.
-- .game The game.
-- .bet The bet.
-- .pays What the bet pays, as odds.
-- .house_edge The mean loss on a unit stake.
-- .house_edge_exact The same, as a fraction.
-- .probability The chance that the bet wins.
-- .sd The standard deviation of the winnings on a unit stake.
-- .verdict fair, favorable or unfair, to the gambler.
CREATE MACRO house_edge(game := 'all') AS TABLE
WITH given(game) AS (
    SELECT game::VARCHAR
    FROM require(
        game::VARCHAR IN ('all', 'chuck_a_luck', 'craps', 'high_low', 'roulette', 'roulette_european'),
        wrong_parameter('game', game, 'all, chuck_a_luck, craps, high_low, roulette or roulette_european')
    )
)
SELECT
    rank() OVER (ORDER BY b.mean DESC) AS rank,
    b.game,
    b.bet,
    b.pays,
    abs(b.mean) AS house_edge,
    ltrim(b.mean_exact, '-') AS house_edge_exact,
    b.probability,
    sqrt(b.variance) AS sd,
    b.verdict
FROM bets AS b, given AS g
WHERE g.game IN ('all', b.game)
ORDER BY b.mean DESC, b.game, b.bet;

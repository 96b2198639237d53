-- Casino bets ranked by house edge, the best for the gambler first.
--
-- The edge is the mean loss on a unit stake, with pushes counted as bets. Equal edges share a rank.
--
-- :game one game's name, or all
CREATE MACRO house_edge(game := 'all') AS TABLE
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
FROM bets AS b,
    require(
        game::VARCHAR IN ('all', 'chuck_a_luck', 'craps', 'high_low', 'roulette', 'roulette_european'),
        wrong_parameter('game', game, 'all, chuck_a_luck, craps, high_low, roulette or roulette_european')
    )
WHERE game::VARCHAR IN ('all', b.game)
ORDER BY b.mean DESC, b.game, b.bet;

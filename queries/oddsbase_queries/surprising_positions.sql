-- Snakes and Ladders positions where the roller is behind, yet the favourite.
--
-- how_surprising is the measure of Ellis (2024), win × opponent / roller. It is null from square 0.
--
-- :board the board's name
-- :rules the rule set's name
-- :threshold the win chance that the roller must be above
CREATE MACRO surprising_positions(board := 'milton-bradley', rules := 'classic', threshold := 0.55) AS TABLE
SELECT p.roller, p.opponent, p.win, p.win * p.opponent / nullif(p.roller, 0) AS how_surprising
FROM require_game('snakes_pairs', board, rules),
    require_number('threshold', threshold, 0, 1),
    snakes_pairs AS p
WHERE p.board = board AND p.rules = rules AND p.roller < p.opponent AND p.win > threshold
ORDER BY how_surprising DESC NULLS LAST, p.roller, p.opponent;

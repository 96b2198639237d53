-- The right cube action in Snakes and Ladders, for every pair of squares.
--
-- The equities are the roller's, per unit of the cube's present value.
--
-- :board the board's name
-- :rules the rule set's name
-- :cube_value 1 is the centred cube; at 2, 4, … the roller owns it
CREATE MACRO cube_actions(board := 'milton-bradley', rules := 'classic', cube_value := 1) AS TABLE
SELECT
    c.roller, c.opponent, p.win,
    CASE
        WHEN c.owner = 'centre' THEN if(c.should_double, 'Double', 'No double')
        ELSE if(c.should_double, 'Redouble', 'No redouble')
    END || if(c.should_take, ', take', ', pass') AS verdict,
    c.no_double, c.double_take, 1::DOUBLE AS double_pass, c.should_double, c.should_take
FROM require_game('snakes_pairs', board, rules),
    require(
        list_contains(built_games('snakes_cube'), [board::VARCHAR, rules::VARCHAR])
            OR NOT list_contains(built_games('snakes_pairs'), [board::VARCHAR, rules::VARCHAR]),
        concat(
            'The cube of board ', board, ' with rules ', rules, ' is not built. Unless the game is ',
            'too large for snakes_cube, `oddsbase build --board BOARD --rules RULES` adds it.'
        )
    ),
    require_whole('cube_value', cube_value, 1, 1048576),
    require_live_cube(cube_value, built_cube_limits()[
        list_position(built_games('snakes_cube'), [board::VARCHAR, rules::VARCHAR])
    ]),
    snakes_cube AS c,
    snakes_pairs AS p
WHERE c.board = board AND c.rules = rules AND p.board = board AND p.rules = rules
    AND p.roller = c.roller AND p.opponent = c.opponent
    AND c.cube_value = cube_value AND c.double_take IS NOT NULL
ORDER BY c.roller, c.opponent;

-- An error, unless this game's cube is built and can be doubled at this value.
CREATE MACRO require_cube(board, rules, cube_value) AS TABLE
SELECT true AS is_built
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
    ]);

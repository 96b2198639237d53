-- The right cube action in Snakes and Ladders, for every pair of squares.
--
-- The equities are the roller's, per unit of the cube's present value.
--
-- :board the board's name
-- :rules the rule set's name
-- :cube_value 1 is the centred cube; at 2, 4, … the roller owns it
CREATE MACRO cube_actions(board := 'milton-bradley', rules := 'classic', cube_value := 1) AS TABLE
WITH actions AS (
    SELECT c.*, p.win
    FROM require_game('snakes_cube', board, rules),
        require_game('snakes_pairs', board, rules),
        require_whole('cube_value', cube_value, 1, 1048576),
        snakes_cube AS c,
        snakes_pairs AS p
    WHERE c.board = board AND c.rules = rules AND p.board = board AND p.rules = rules
        AND p.roller = c.roller AND p.opponent = c.opponent
        AND c.cube_value = cube_value AND c.double_take IS NOT NULL
)
SELECT
    a.roller, a.opponent, a.win,
    CASE
        WHEN a.owner = 'centre' THEN if(a.should_double, 'Double', 'No double')
        ELSE if(a.should_double, 'Redouble', 'No redouble')
    END || if(a.should_take, ', take', ', pass') AS verdict,
    a.no_double, a.double_take, 1::DOUBLE AS double_pass, a.should_double, a.should_take
FROM actions AS a
-- This adds no row. It turns an empty result into an error.
UNION ALL BY NAME
SELECT NULL::BIGINT AS roller
FROM actions
HAVING CASE WHEN count(*) > 0 THEN false ELSE error(concat(
    'Nobody can double at cube_value ', cube_value,
    '. It must be 1, 2, 4, … and below the cube_limit in snakes_games.'
)) END
ORDER BY roller, opponent;

-- The right cube action in Snakes and Ladders, for every pair of squares.
--
-- The equities are the roller's, for money, per unit of the cube's present value.
--
-- :board the board's name
-- :rules the rule set's name
-- :cube_value 1 is the centred cube; at 2, 4, … the roller owns it
-- .roller The square of the player who is about to roll.
-- .opponent The other player's square.
-- .win The roller's chance of finishing first.
-- .verdict What each should do, such as Double, take.
-- .no_double The equity on rolling without a double.
-- .double_take The equity after a double and a take.
-- .double_pass The equity after a double and a pass, which is 1.
-- .should_double Whether doubling gains over 1e-9, or would be passed.
-- .should_take Whether a double should be taken. A tie is a take.
CREATE MACRO cube_actions(board := 'milton-bradley', rules := 'classic', cube_value := 1) AS TABLE
WITH given(board, rules, cube_value) AS (
    SELECT board, rules, cube_value FROM require_cube(board, rules, cube_value)
), actions AS (
    SELECT
        c.roller, c.opponent, p.win, c.owner, c.no_double, c.double_take, c.should_take,
        -- A dataset from an earlier release has no double where cashing now and later tie.
        c.should_double OR NOT c.should_take AS doubles
    FROM given AS g, snakes_cube AS c, snakes_pairs AS p
    WHERE c.board = g.board AND c.rules = g.rules AND p.board = g.board AND p.rules = g.rules
        AND p.roller = c.roller AND p.opponent = c.opponent
        AND c.cube_value = g.cube_value AND c.double_take IS NOT NULL
)
SELECT
    a.roller, a.opponent, a.win,
    CASE
        WHEN a.owner = 'centre' THEN if(a.doubles, 'Double', 'No double')
        ELSE if(a.doubles, 'Redouble', 'No redouble')
    END || if(a.should_take, ', take', ', pass') AS verdict,
    a.no_double, a.double_take, 1::DOUBLE AS double_pass, a.doubles AS should_double, a.should_take
FROM actions AS a
ORDER BY a.roller, a.opponent;

-- An error, unless a cube of this value can be doubled under this limit.
--
-- A game that isn't built has no limit, and is left for require_game to report.
CREATE MACRO require_live_cube(value, cube_limit) AS TABLE
FROM require(
    cube_limit IS NULL
        OR (bit_count(try_cast(value AS BIGINT)) = 1 AND try_cast(value AS BIGINT) < cube_limit),
    concat(
        'Nobody can double at cube_value ', value,
        '. It must be 1, 2, 4, … and below this game''s cube limit, ', cube_limit, '.'
    )
);

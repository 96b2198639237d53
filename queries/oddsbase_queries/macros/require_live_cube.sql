-- An error, unless a cube of this value can be doubled under this limit.
CREATE MACRO require_live_cube(value, cube_limit) AS TABLE
FROM require(
    bit_count(value::BIGINT) = 1 AND value::BIGINT < cube_limit,
    concat(
        'Nobody can double at cube_value ', value,
        '. It must be 1, 2, 4, … and below this game''s cube limit, ', cube_limit, '.'
    )
);

-- A number, or text such as '18/38' or '50%', as a float. NULL if it is neither.
CREATE MACRO fraction_value(value) AS coalesce(
    try_cast(value::VARCHAR AS DOUBLE),
    try_cast(regexp_extract(value::VARCHAR, '^(.+)%$', 1) AS DOUBLE) / 100,
    try_cast(regexp_extract(value::VARCHAR, '^(.+)/', 1) AS DOUBLE)
        / try_cast(regexp_extract(value::VARCHAR, '/(.+)$', 1) AS DOUBLE)
);

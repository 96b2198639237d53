-- An error, unless the value is a number from low to high.
CREATE MACRO require_number(name, value, low, high) AS TABLE
FROM require(
    regexp_matches(typeof(value), 'INT|DECIMAL|DOUBLE|FLOAT')
        AND try_cast(value AS DOUBLE) BETWEEN low AND high,
    wrong_parameter(name, value, concat('a number from ', low, ' to ', high))
);

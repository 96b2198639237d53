-- An error, unless the value is a whole number from low to high.
CREATE MACRO require_whole(name, value, low, high) AS TABLE
FROM require(
    typeof(value) LIKE '%INT%' AND try_cast(value AS HUGEINT) BETWEEN low AND high,
    wrong_parameter(name, value, concat('a whole number from ', low, ' to ', high))
);

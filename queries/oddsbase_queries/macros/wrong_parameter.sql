-- The message for a parameter that isn't what it must be.
CREATE MACRO wrong_parameter(name, value, must_be) AS concat(
    name, ' must be ', must_be, ', not ', coalesce(value::VARCHAR, 'NULL'), '.',
    CASE WHEN typeof(value) = 'BOOLEAN' THEN ' In SQL, write ' || name || ' := value.' END
);

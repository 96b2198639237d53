-- The largest total that a table has.
CREATE MACRO largest_total(table_name) AS built_totals(table_name)[-1][2];

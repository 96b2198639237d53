-- Whether a table has this total. built_totals comes from the manifest.
CREATE MACRO is_built(table_name, total) AS len(list_filter(
    built_totals(table_name), lambda span: try_cast(total AS BIGINT) BETWEEN span[1] AND span[2]
)) > 0;

-- Whether a table has this total. built_totals comes from the manifest.
CREATE MACRO is_built(table_name, total) AS len(list_filter(
    built_totals(table_name), lambda _span: try_cast(total AS BIGINT) BETWEEN _span[1] AND _span[2]
)) > 0;

-- Whether a table has some multiple of this total.
CREATE MACRO has_multiple(table_name, total) AS len(list_filter(
    built_totals(table_name), lambda _span: _span[2] // total * total >= _span[1]
)) > 0;

-- An error, unless the table has some multiple of this total.
CREATE MACRO require_multiple(table_name, total) AS TABLE
FROM require(
    len(list_filter(built_totals(table_name), lambda _span: _span[2] // total * total >= _span[1])) > 0,
    concat(
        'These stacks add up to ', total, ', and no multiple of that is built: ', table_name,
        ' stops at ', largest_total(table_name), '. Use smaller stacks, or raise its bound.'
    )
);

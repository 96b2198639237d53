-- An error, unless the table has some multiple of this total.
CREATE MACRO require_multiple(table_name, total) AS TABLE
FROM require(
    is_multiple_built(table_name, total),
    concat(
        'These stacks add up to ', total, ', and no multiple of that is built: ', table_name,
        ' stops at ', largest_total(table_name), '. Use smaller stacks, or raise its bound.'
    )
);

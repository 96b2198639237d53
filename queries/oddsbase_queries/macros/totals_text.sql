-- A table's totals in words, such as 3 to 60, 100.
CREATE MACRO totals_text(table_name) AS array_to_string(list_transform(
    built_totals(table_name),
    lambda span: concat(span[1], CASE WHEN span[1] < span[2] THEN ' to ' || span[2] END)
), ', ');

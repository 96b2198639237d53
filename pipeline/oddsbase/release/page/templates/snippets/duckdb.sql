SET VARIABLE release = '{{ base }}';
ATTACH '{{ base }}{{ catalog }}'
    AS oddsbase (READ_ONLY);
USE oddsbase;  -- every table, view and named query
FROM {{ table }};

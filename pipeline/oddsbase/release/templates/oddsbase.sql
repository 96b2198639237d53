-- The tables, views and named queries of version {{ edition.version[1:] }}, for plain DuckDB.
--
-- In the version's folder:
--
--     duckdb -init sql/oddsbase.sql
--
-- From anywhere else, first say where that folder is, as a path or an address that ends in a slash:
--
--     SET VARIABLE release = '{{ edition.address or "path/to/" ~ edition.version ~ "/" }}';

{% for name, table in tables.items() %}
CREATE VIEW {{ name }} AS FROM read_parquet(list_transform([
{% for file in table.files %}
    '{{ file.path }}'{{ "" if loop.last else "," }}
{% endfor %}
], lambda path: concat(getvariable('release'), path)), hive_partitioning := false);

{% endfor %}
{{ statements | join("\n") }}

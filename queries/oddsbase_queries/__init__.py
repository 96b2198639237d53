"""The views and named queries, one .sql file each."""

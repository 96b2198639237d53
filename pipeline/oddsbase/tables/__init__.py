"""A file a table, which owns its bound, coverage and proof."""

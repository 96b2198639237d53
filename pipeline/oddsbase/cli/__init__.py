"""The `oddsbase` program: parse, call, print."""

"""Tables too large to solve, by playing seeded games."""

"""Check stored values against the games' one-step equations, and bound their errors.

The rules are written here a second time, and no solver is imported, so that a fault in one can't
vouch for itself. A solve only proposes a correction. The bound comes from what the corrected
values still miss, so it holds however the solve went.
"""

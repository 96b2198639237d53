"""Odds, dice and casino games, in exact fractions."""

"""Snakes and Ladders: boards, rules, turns, races and the doubling cube."""

"""Chips into money: prizes, chops and rounding."""

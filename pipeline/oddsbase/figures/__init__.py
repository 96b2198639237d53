"""Rows or arrays in, a Matplotlib figure out."""

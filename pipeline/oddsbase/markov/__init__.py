"""Absorbing Markov chains, in floats and in fractions."""

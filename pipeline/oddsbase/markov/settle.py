"""The former name of `fixed_point`."""

from oddsbase.markov.fixed_point import Step, fixed_point

__all__ = ["Step", "fixed_point"]

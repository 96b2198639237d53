"""Each player's mean prize under a rule, before any rounding."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from oddsbase.ruin.answers import Equities
from oddsbase.ruin.choice import answer
from oddsbase.ruin.request import Request


def equities(request: Request, prizes: Sequence[float]) -> Equities:
    """The values lie among the prizes, and add up to the pool. The error is a part of the pool."""
    players = len(request.stacks)
    paid = (*map(float, prizes), *[0.0] * players)[:players]
    found: Equities = answer(replace(request, question="equities", prizes=paid))
    values = np.clip(found.values, min(paid), max(paid))
    room, missing = (values - min(paid)) * (max(paid) - values), sum(paid) - values.sum()
    if room.any() and abs(missing) > 1e-14 * sum(paid):
        values += missing * room / room.sum()
    return replace(found, values=tuple(values.tolist()))

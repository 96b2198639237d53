"""`oddsbase plot bubble` and `oddsbase plot score`."""

from oddsbase.cli import bubble, score

FIGURES = {"bubble": bubble.FIGURE, "score": score.FIGURE}

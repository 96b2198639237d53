"""Time ours and a peer in turn, so that both meet the same load."""

import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

T = TypeVar("T")

HEADER = "| Work | Beside | Ours | Peer | Ratio (range) | Answers |\n|---|---|--:|--:|---|---|"


class Result(NamedTuple):
    work: str
    peer: str
    ours: Sequence[float]
    """Seconds, for each round."""
    theirs: Sequence[float]
    agreement: str
    is_cost: bool = False
    """Whether the ratio is our time over the peer's, and not the reverse."""

    def __str__(self) -> str:
        pairs = zip(self.ours, self.theirs, strict=True)
        ratios = [ours / theirs if self.is_cost else theirs / ours for ours, theirs in pairs]
        low, middle, high = (_rounded(pick(ratios)) for pick in (min, median, max))
        verdict = f"{middle}× {'the time' if self.is_cost else 'faster'} ({low} to {high})"
        times = (_duration(median(seconds)) for seconds in (self.ours, self.theirs))
        return f"| {' | '.join([self.work, self.peer, *times, verdict, self.agreement])} |"


def cpu_seconds(work: Callable[[], T], at_least: float = 0.5) -> tuple[float, T]:
    """The mean CPU time of a call, over enough calls for the clock to be fine."""
    start, calls = time.process_time(), 0
    while True:
        answer, calls = work(), calls + 1
        if (spent := time.process_time() - start) >= at_least:
            return spent / calls, answer


def race(
    work: str,
    peer: str,
    ours: Callable[[], T],
    theirs: Callable[[], T],
    compare: Callable[[T, T], str],
    rounds: int,
) -> Result:
    """`compare` raises if the two answers disagree, and otherwise says how well they agree."""
    ours()  # imports are no part of the work
    timings = [(cpu_seconds(ours), cpu_seconds(theirs)) for _ in range(rounds)]
    (_, our_answer), (_, their_answer) = timings[-1]
    seconds = [[timing[side][0] for timing in timings] for side in (0, 1)]
    return Result(work, peer, seconds[0], seconds[1], compare(our_answer, their_answer))


def require(agrees: bool, what: str) -> None:
    if not agrees:
        raise SystemExit(f"The answers disagree: {what}.")


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def _duration(seconds: float) -> str:
    scale, unit = (1e6, "µs") if seconds < 1e-3 else (1e3, "ms") if seconds < 1 else (1, "s")
    return f"{_rounded(seconds * scale)} {unit}"

"""Three towers at one state, to any number of digits, for stacks of any size.

With stacks a + b + c = S, the chance that c goes out first and a wins is

    u(a, b) = h(a − b, a + b) − h(−2a − b, b) − h(a + 2b, a),
    h(t, d) = (S − 1)(2d − S)/(6S²) + 1/(3S) · Σ Re[C(θ) exp(iθt)] g(d),

summed over θ = πk/(3S) for 1 ≤ k < 3S/2, where cosh μ = 2/cos θ − cos θ, σ = (−1)^k, and

    C(θ) = exp(−iθS)·(i cot θ − 1) − i sin(θS) / (S sin²θ),
    g(d) = 2 sinh μd / (exp(μS) − σ) − σ exp(−μd).

The Brownian limit keeps the leading power of θ in each factor. Near a corner the three terms
cancel, so the work is done in ball arithmetic, with as many extra bits as that costs.
"""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import acb, arb, ctx, fmpq

from oddsbase.ruin.formulas.slow_sums import Weight, limit_sum, slow_sum

_PLAIN_TERMS = 2000  # beyond this and a few for each bit, the slow part is summed by expansion
_PRECISION_IS_GLOBAL = threading.Lock()


@dataclass(frozen=True)
class Solution:
    chances: dict[tuple[int, ...], Fraction]
    """By order of going out, with the players numbered from 1."""
    error: Fraction
    """The most that any one chance is off by."""
    expanded: bool
    """Whether an asymptotic expansion was used, which makes the error an estimate."""


def order_chances(stacks: Sequence[int], digits: int, *, limit: bool = False) -> Solution:
    """The six orders' chances, each right to `digits` digits. `limit` asks for the Brownian one."""
    total, (low, middle, _) = sum(stacks), sorted(stacks)
    cancelled = (total**3 // (low * middle * (low + middle))).bit_length()
    bits = math.ceil(digits * math.log2(10)) + cancelled + 16
    while True:
        with _PRECISION_IS_GLOBAL, ctx.workprec(bits + 32):
            solution = _solve(stacks, _Strip(total, bits, limit))
        if solution.error * 10**digits < min(solution.chances.values()):
            return solution
        bits += bits // 2


def _solve(stacks: Sequence[int], strip: "_Strip") -> Solution:
    balls: dict[tuple[int, ...], arb] = {}
    for out, second, winner in ((1, 2, 3), (2, 3, 1), (3, 1, 2)):
        a, b = stacks[winner - 1], stacks[second - 1]
        u = strip.h(a - b, a + b) - strip.h(-2 * a - b, b) - strip.h(a + 2 * b, a)
        balls[out, second, winner] = u
        balls[second, out, winner] = arb(a) / strip.total - u  # the game is fair
    return Solution(
        {order: _fraction(balls[order].mid()) for order in sorted(balls)},
        max(_fraction(ball.rad()) for ball in balls.values()),
        strip.expanded,
    )


def _fraction(exact: arb) -> Fraction:
    mantissa, exponent = exact.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def _decay_rate(theta: arb) -> arb:
    """μ, the root of cosh μ = 2/cos θ − cos θ, in a form that is stable for small θ."""
    return 2 * ((theta / 2).sin() * (2 / theta.cos() + 1).sqrt()).asinh()


class _Strip:
    """The function h for one total, to within about 2^−bits."""

    def __init__(self, total: int, bits: int, limit: bool) -> None:
        self.total, self.bits, self.limit = total, bits, limit
        self.step = arb.pi() / (3 * total)
        self.expanded = False
        self._modes: list[tuple[acb, arb, arb]] = []
        self._rows: dict[tuple[int, bool], list[acb]] = {}

    def h(self, t: int, d: int) -> arb:
        total = self.total
        if 2 * d > total:
            return -self.h(t + 3 * total, total - d)
        constant = arb((total if self.limit else total - 1) * (2 * d - total)) / (6 * total**2)
        if not self.limit and self._terms(d) <= _PLAIN_TERMS + 4 * self.bits:
            return constant + self._sum(t, d, whole=True)
        self.expanded = not self.limit
        # σ shifts the phase by 3S, and C has one source at each end of the side.
        kink = fmpq(1, 2 * total)
        slow = self._slow(Weight(kink, jump=1), t + 2 * total, d)
        slow -= self._slow(Weight(kink, jump=0), t + 4 * total, d)
        return constant + self._sum(t, d, whole=False) - slow / (3 * total)

    def _slow(self, weight: Weight, t: int, d: int) -> arb:
        half_period = 3 * self.total
        t = (t + half_period) % (2 * half_period) - half_period
        if self.limit:
            return limit_sum(weight, t, d, half_period)
        return slow_sum(weight, t, d, half_period, self.bits)

    def _sum(self, t: int, d: int, whole: bool) -> arb:
        """The series term by term, with all of g or with only its first, fast-falling part."""
        distance = d if whole else self.total - d
        if (d, whole) not in self._rows:
            self._rows[d, whole] = [self._term(k, d, whole) for k in self._range(distance)]
        period = 6 * self.total
        value = arb(0)
        for k, term in enumerate(self._rows[d, whole], start=1):
            sine, cosine = arb.sin_cos_pi_fmpq(fmpq(2 * (k * t % period), period))
            value += term.real * cosine - term.imag * sine
        return value / (3 * self.total) + arb(0, self._tail(distance))

    def _term(self, k: int, d: int, whole: bool) -> acb:
        if k > len(self._modes):
            self._modes.append(self._mode(k))
        coefficient, mu, across = self._modes[k - 1]
        fallen = (-mu * d).exp()
        g = (1 / fallen - fallen) / across
        return coefficient * (g - (-1) ** k * fallen if whole else g)

    def _mode(self, k: int) -> tuple[acb, arb, arb]:
        """C, μ and exp(μS) − σ."""
        theta = k * self.step
        if self.limit:
            sine, jump, mu = theta, acb(0, 1 / theta), arb(3).sqrt() * theta
        else:
            sine, jump, mu = theta.sin(), acb(-1, theta.cot()), _decay_rate(theta)
        turn = (acb(-k) / 3).exp_pi_i()
        coefficient = turn * jump + acb(0, turn.imag / (self.total * sine * sine))
        return coefficient, mu, (mu * self.total).exp() - (-1) ** k

    def _range(self, distance: int) -> range:
        return range(1, self._terms(distance) + 1)

    def _terms(self, distance: int) -> int:
        """How many terms matter, if they fall like exp(−μ·distance)."""
        spread = 3 * self.total / distance / (math.pi * math.sqrt(3))
        needed = math.ceil(spread * (self.bits * math.log(2) + math.log(1 + spread)))
        return needed if self.limit else min(needed, (3 * self.total - 1) // 2)

    def _tail(self, distance: int) -> arb:
        """A bound on the terms left out, from |C| ≤ S, |g| ≤ 2 exp(−μ·distance) and μ ≥ √3·θ."""
        terms = self._terms(distance)
        if not self.limit and terms == (3 * self.total - 1) // 2:
            return arb(0)
        rate = arb(3).sqrt() * self.step * distance
        return (-rate * terms).exp() / rate.expm1()

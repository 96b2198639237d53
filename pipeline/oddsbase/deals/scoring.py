"""The models against real results: how near each one's equities are to the money that was won."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from oddsbase.deals.batch import each_table
from oddsbase.deals.equity import chip_chop, equities
from oddsbase.errors import InputError, one_of
from oddsbase.markov import Floats
from oddsbase.output.rounding import Rounding
from oddsbase.progress import showing_progress
from oddsbase.results import Record, Result
from oddsbase.ruin import work
from oddsbase.ruin.request import Amount, checked_request, exact_amounts
from oddsbase.ruin.rules import MODELS
from oddsbase.values import checked_int
from oddsbase.workers import cores

CHIP_CHOP = "chip-chop"
DEFAULT_MODELS = ("icm", "irm", "tower", "all-in", CHIP_CHOP)
DEFAULT_ERROR = 2e-4

_SIZE_BANDS = np.array([1 / 4, 1 / 2, 3 / 4, 1, 3 / 2, 2])
_ESTIMATES = "versus_icm", "leader_bias", "shortest_bias"
_FEWEST_FOR_WORKERS = 64
_QUICK_WORK = work.QUICK / 100  # there may be thousands of tables


@dataclass(frozen=True, init=False)
class FinishedTable:
    """Each player's stack, place from 1, and prize. Players who tied have the better place."""

    stacks: tuple[Fraction, ...]
    places: tuple[int, ...]
    prizes: tuple[Fraction, ...]
    name: str

    def __init__(
        self,
        stacks: Iterable[Amount],
        places: Iterable[int],
        prizes: Iterable[Amount],
        name: str = "",
    ) -> None:
        fields = {
            "stacks": tuple(exact_amounts(stacks, "stack")),
            "places": tuple(checked_int(place, "place", 0, 10**9) for place in places),
            "prizes": tuple(exact_amounts(prizes, "prize")),
        }
        vars(self).update(fields, name=name)
        if len({*map(len, fields.values())}) > 1:
            raise InputError(f"{self.label} needs a stack, a place and a prize for each player.")
        if not any(self.stacks):
            raise InputError(f"{self.label} has no chips. Give each player's stack.")
        ranked = sorted(self.places)
        for index, place in enumerate(ranked):
            if place != index + 1 and (index == 0 or place != ranked[index - 1]):
                raise InputError(
                    f"{self.label} has place {place} where {index + 1} "
                    "is due. Count places from 1, and give a row for everyone who was still in."
                )

    @property
    def label(self) -> str:
        return f"Table {self.name[:60]!r}" if self.name else "A table"

    @property
    def prizes_by_place(self) -> list[Fraction]:
        """From first place down."""
        pairs = sorted(zip(self.places, self.prizes, strict=True), key=lambda x: (x[0], -x[1]))
        return [prize for _, prize in pairs]


@dataclass(frozen=True)
class ModelScore:
    """A player's error is the part of the pool won, less the model's equity.

    Each `_error` is a standard error over tables, and None if there is only one.
    """

    model: str
    tables: int
    players: int
    mean_squared_error: float
    versus_icm: float
    """The mean squared error less ICM's. Below 0, the model predicts better."""
    versus_icm_error: float | None
    leader_bias: float
    """The mean error of each table's largest stack. Above 0, leaders win more than it says."""
    leader_bias_error: float | None
    shortest_bias: float
    shortest_bias_error: float | None


class SizeBias(NamedTuple):
    """One model's mean error among players whose stacks are of about one size."""

    model: str
    size: float
    """The mean of their stacks, each over its table's average."""
    players: int
    bias: float
    bias_error: float | None


@dataclass(frozen=True)
class Scores(Result):
    models: tuple[ModelScore, ...]
    by_size: tuple[SizeBias, ...]
    left_out: dict[str, int]
    """How many tables weren't scored, by reason."""
    ties: int
    """How many tables had no one largest or smallest stack. The first listed stands for them."""
    noise: float
    """The most that the equities' own uncertainty adds to any mean squared error, on average."""
    _rounding = Rounding(errors={name: f"{name}_error" for name in _ESTIMATES})

    def _records(self) -> list[Record]:
        return [asdict(score) for score in self.models]


def score_models(
    tables: Iterable[FinishedTable],
    models: Iterable[str] = DEFAULT_MODELS,
    *,
    min_players: int = 2,
    max_players: int | None = None,
    keep_deals: bool = False,
    error: float | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: bool = False,
) -> Scores:
    """Set each model's equities against the money won at real tables.

    A model is `chip-chop`, or a name that `deal` takes. A table whose prizes rise with the place
    was settled by a deal, and is left out unless `keep_deals`. `error` is the uncertainty of a
    sampled equity, as a part of the pool. `workers`, by default every core, changes no score.
    `progress` shows progress on standard error.
    """
    given = [models] if isinstance(models, str) else [*models] or [""]
    names = list(dict.fromkeys(one_of("model", name, [*MODELS, CHIP_CHOP]) for name in given))
    checked_request([1, 1], "tower", None, error, seed)  # a bad option is no table's fault
    kept, left_out = _tables_to_score(tables, min_players, max_players, keep_deals)
    _require_small_fields(names, max(len(table.stacks) for table in kept))
    priced = list(dict.fromkeys(["icm", *names]))
    errors_of = partial(_errors, priced, error or DEFAULT_ERROR, seed)
    workers = workers or (cores() if len(kept) >= _FEWEST_FOR_WORKERS else 1)
    with showing_progress(progress):
        done = each_table(errors_of, kept, workers, "Scoring")
    errors, uncertainties = np.concatenate(done, axis=2)
    players = _Players(kept)
    by_model = {name: errors[priced.index(name)] for name in names}
    return Scores(
        tuple(players.score(name, found, errors[0]) for name, found in by_model.items()),
        tuple(bias for name, found in by_model.items() for bias in players.by_size(name, found)),
        left_out,
        int(players.ties),
        float((uncertainties**2).mean(axis=1).max()),
    )


class _Players:
    """Arrays with an entry for each player of each table."""

    def __init__(self, tables: Sequence[FinishedTable]) -> None:
        stacks = [np.array(table.stacks, float) for table in tables]
        self.table = np.repeat(np.arange(len(tables)), [*map(len, stacks)])
        self.size = np.concatenate([chips / chips.mean() for chips in stacks])
        self.leads, self.trails = (
            np.concatenate([1.0 * (np.arange(len(chips)) == edge(chips)) for chips in stacks])
            for edge in (np.argmax, np.argmin)
        )
        self.ties = sum(max((x == x.max()).sum(), (x == x.min()).sum()) > 1 for x in stacks)

    def score(self, model: str, errors: Floats, by_icm: Floats) -> ModelScore:
        return ModelScore(
            *(model, int(self.table[-1]) + 1, len(errors), float(np.mean(errors**2))),
            *self._mean(errors**2 - by_icm**2, np.ones(len(errors))),
            *self._mean(errors, self.leads),
            *self._mean(errors, self.trails),
        )

    def by_size(self, model: str, errors: Floats) -> list[SizeBias]:
        bands = np.digitize(self.size, _SIZE_BANDS)
        return [
            SizeBias(model, float(self.size[x].mean()), int(x.sum()), *self._mean(errors, 1.0 * x))
            for x in (bands == band for band in np.unique(bands))
        ]

    def _mean(self, values: Floats, weights: Floats) -> tuple[float, float | None]:
        """Players at one table aren't independent, so the standard error is over tables."""
        mean = float(values @ weights / weights.sum())
        residuals = np.bincount(self.table, weights * (values - mean))
        tables = len(np.unique(self.table[weights > 0]))
        if tables < 2:
            return mean, None
        return mean, float(np.sqrt(residuals @ residuals * tables / (tables - 1)) / weights.sum())


def _tables_to_score(
    tables: Iterable[FinishedTable], fewest: int, most: int | None, keep_deals: bool
) -> tuple[list[FinishedTable], dict[str, int]]:
    checked_int(fewest, "least number of players", 2, 10**9)
    most = 10**9 if most is None else checked_int(most, "largest number of players", fewest, 10**9)
    kept, left_out = [], Counter[str]()
    for table in tables:
        if not isinstance(table, FinishedTable):
            raise InputError("Give a list of FinishedTable. read_results(file) makes one.")
        if not fewest <= len(table.stacks) <= most:
            left_out["with too few or too many players"] += 1
        elif not any(table.prizes):
            left_out["with no prize"] += 1
        elif not keep_deals and any(b > a for a, b in pairwise(table.prizes_by_place)):
            left_out["settled by a deal, as their prizes rise with the place"] += 1
        else:
            kept.append(table)
    if not kept:
        reasons = "".join(f" Left out: {count:,} {why}." for why, count in left_out.items())
        raise InputError(f"There is no table to score.{reasons}")
    return kept, dict(left_out)


def _require_small_fields(names: Sequence[str], players: int) -> None:
    for name in (name for name in names if name != CHIP_CHOP and not MODELS[name].is_race):
        if players > (most := MODELS[name].most_priced):
            raise InputError(
                f"The model {name} prices at most {most} players, and a table has {players:,}. "
                f"Give --max-players {most}."
            )


def _errors(models: Sequence[str], error: float, seed: int, table: FinishedTable) -> Floats:
    """The errors and then the equities' uncertainties, each by model and player."""
    pool, found = sum(table.prizes), np.zeros((2, len(models), len(table.stacks)))
    won, paid = ([float(x / pool) for x in xs] for xs in (table.prizes, table.prizes_by_place))
    # Each table has its own draws, so that the noise averages out and shows in the errors.
    seed ^= zlib.crc32(repr(sorted(filter(None, table.stacks))).encode())
    for row, model in enumerate(models):
        if model == CHIP_CHOP:
            found[0, row] = won - chip_chop(table.stacks, paid)
            continue
        try:
            request = checked_request(table.stacks, model, 1, error, seed, is_deal=True)
            priced = equities(replace(request, quick_work=_QUICK_WORK), paid)
        except InputError as refusal:
            raise InputError(f"{table.label}: {refusal}") from refusal
        found[:, row] = won - priced.values[:, 0], priced.errors[:, 0]
    return found

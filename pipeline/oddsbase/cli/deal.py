"""The commands about money: `oddsbase deal`, `oddsbase bubble` and `oddsbase score`."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated

from oddsbase.cli.output import Output, PlotOption, require_picture, save_picture
from oddsbase.cli.ruin_options import DealOptions, PrizeOptions, Seed, Stack, listed
from oddsbase.deals import pricing
from oddsbase.deals.bubble import Bubble, bubble_factors
from oddsbase.deals.pricing import Comparison, Deal
from oddsbase.deals.scoring import DEFAULT_MODELS, Scores, score_models
from oddsbase.errors import InputError
from oddsbase.notation import amount_text
from oddsbase.options import option
from oddsbase.output.rounding import printable
from oddsbase.progress import notice
from oddsbase.readers.stacks import Players
from oddsbase.settings import Options

ResultsArgument = Annotated[Path, option("FILE", "A row a player: table, stack, place, prize.")]

_MOST_NAMED = 10
_COMPARE = "Show ICM, IRM, tower, all-in, uniform and two chops side by side."
_BATCH = "A sheet of tables, with stack_1 …, prize_1 … and bet."
_FACTOR_ERROR = "The uncertainty wanted in each ruin factor, where it is sampled. Default: 0.03."
_MODELS = "Repeat it for each model. Default: icm, irm, tower, all-in and chip-chop."
_DEALS = "Keep the tables whose prizes rise with the place, which were settled by a deal."
_EQUITY_ERROR = "The standard error of each sampled equity, as a part of the pool. Default: 0.02%."


def deal(
    *stacks: Stack,
    options: DealOptions = DealOptions(),
    batch: Annotated[Path | None, option("FILE", _BATCH)] = None,
    compare: Annotated[bool, option(None, _COMPARE)] = False,
    output: Output = Output(),
) -> None:
    """Split the prizes by ruin equity, by ICM and by the chip chop.

    By default, ruin equity is within 0.05% of the pool for every player in 19 deals of 20. --error
    is one standard error, as a part of the pool.
    """
    if compare and (batch or options.skill or options.model != "tower"):
        other = "--batch" if batch else "--skill" if options.skill else "--model"
        raise InputError(
            f"--compare shows every model, for one table with no skill. Leave out {other}."
        )
    if batch:
        from oddsbase.cli.deal_batch import price_sheet

        price_sheet(batch, stacks, options, output)
        return
    terms, (players, paid, read) = options.for_solver(), options.table(stacks)
    terms["hold_back"] = options.held(terms, paid.amounts[: len(players.stacks)], paid.in_percent)
    names = players.names or [f"player {seat + 1}" for seat in range(len(players.stacks))]
    percent = "%" * paid.in_percent
    if terms["skill"]:
        read += f"; skills {listed(terms['skill'])}"
    if terms["hold_back"]:
        read += f"; hold-back {amount_text(terms['hold_back'])}{percent}"
    result: Deal | Comparison
    if compare:
        del terms["model"], terms["skill"]
        result = pricing.compare_deals(players.stacks, paid.amounts, **terms)
        findings = _overpaid(names, result, terms["round_to"])
    else:
        result = pricing.deal(players.stacks, paid.amounts, **terms)
        findings = [
            f"ruin_equity is by the model {options.model}.",
            *_who_gains(names, result, options.model, terms["round_to"]),
        ]
    notice(f"{read}. To share: {result.pool:,f}{percent}.")
    output.result(result, players.names)
    for line in (*result.notices, *findings):
        notice(line)


def _who_gains(names: Sequence[str], result: Deal, model: str, unit: Fraction) -> list[str]:
    shares, ours = result.shares, "IRM" if model.lower() == "irm" else "ruin equity"
    gaps = [_if_clear(x.gap or Decimal(0), x.uncertainty, unit) for x in shares]
    chops = [_if_clear(x.chip_chop - x.icm_equity, 0, unit) for x in shares]
    return [
        *_gainers(f"ICM pays more than {ours}", names, gaps),
        *_gainers(f"{ours[0].upper()}{ours[1:]} pays more than ICM", names, [-gap for gap in gaps]),
        *_gainers("The chip chop pays more than ICM", names, chops),
    ]


def _overpaid(names: Sequence[str], result: Comparison, unit: Fraction) -> list[str]:
    lines = []
    for model in ("irm", "tower", "all-in", "uniform"):
        offers = [(x, getattr(x, model.replace("-", "_"))) for x in result.offers]
        gaps = [_if_clear(x.icm - own, x.uncertainty, unit) for x, own in offers if own is not None]
        lines += _gainers(f"ICM pays more than {model}", names, gaps) if gaps else []
    return lines


def _if_clear(gap: Decimal, uncertainty: float, unit: Fraction) -> Decimal:
    """0 for a gap that sampling could explain, or rounding, which moves each side by a unit."""
    return gap if abs(Fraction(gap)) >= 2 * max(Fraction(uncertainty), unit) else Decimal(0)


def _gainers(claim: str, names: Sequence[str], gains: Sequence[Decimal]) -> list[str]:
    ranked = sorted((x for x in zip(gains, names, strict=True) if x[0] > 0), key=lambda x: -x[0])
    named = [f"{printable(name)} (+{gain:,f})" for gain, name in ranked[:_MOST_NAMED]]
    others = ", and others" if len(ranked) > _MOST_NAMED else ""
    return [f"{claim} to {', '.join(named)}{others}."] if named else []


@dataclass(frozen=True, kw_only=True)
class BubbleOptions(PrizeOptions):
    error: Annotated[float | None, option("SIZE", _FACTOR_ERROR)] = None

    def solve(self, stacks: Sequence[str]) -> tuple[Bubble, Players]:
        players, paid, read = self.table(stacks)
        notice(f"{read}.")
        found = bubble_factors(players.stacks, paid.amounts, **self.for_solver())
        for line in (f"ruin_factor is by the model {found.model}.", *found.notices):
            notice(line)
        return found, players


def bubble(
    *stacks: Stack,
    options: BubbleOptions = BubbleOptions(),
    plot: PlotOption = None,
    output: Output = Output(),
) -> None:
    """Give every pair's bubble factor and risk premium, by ICM and by ruin.

    The factor is the equity that the player loses by losing an all-in to the opponent, over that
    gained by winning it. The premium is how much more than half the time the player must win.
    """
    require_picture(plot)
    found, players = options.solve(stacks)
    output.result(found, players.names)
    if plot:
        from oddsbase.figures.deals import heat_map

        save_picture(heat_map(found, players.names, players.stacks), plot)


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Options):
    model: Annotated[tuple[str, ...], option("NAME", _MODELS)] = ()
    min_players: Annotated[int, option("N", "Leave out smaller tables.")] = 2
    max_players: Annotated[int | None, option("N", "Leave out larger tables.")] = None
    keep_deals: Annotated[bool, option(None, _DEALS)] = False
    error: Annotated[float | None, option("PART", _EQUITY_ERROR)] = None
    seed: Seed = 0

    def score(self, file: Path) -> Scores:
        from oddsbase.readers.batch import read_results

        tables = read_results(file)
        players = sum(len(table.stacks) for table in tables)
        notice(f"Read {len(tables):,} tables of {players:,} players in all.")
        given = {name: value for name, value in self.given().items() if name != "model"}
        scores = score_models(tables, self.model or DEFAULT_MODELS, progress=True, **given)
        for why, count in scores.left_out.items():
            notice(f"Left out {count:,} {why}.")
        if scores.ties:
            notice(
                f"The largest or smallest stack is tied at {scores.ties:,} of the tables. The first"
                " listed counts in the biases, so don't sort the rows by place."
            )
        if scores.noise > 1e-15:
            notice(f"Sampling adds about {scores.noise:.1g} at most to a mean squared error.")
        return scores


def score(
    file: ResultsArgument,
    /,
    *,
    options: ScoreOptions = ScoreOptions(),
    plot: PlotOption = None,
    output: Output = Output(),
) -> None:
    """Score the models against real results: whose equities are nearest the money won?

    Errors and biases are parts of a table's pool. A versus_icm below 0 beats ICM.
    """
    require_picture(plot)
    scores = options.score(file)
    output.result(scores)
    if plot:
        from oddsbase.figures.deals import bias_by_stack

        save_picture(bias_by_stack(scores), plot)

"""The build flow: plan, solve each partition, commit, verify and publish. See `steps.py`."""

from pathlib import Path

from oddsbase.dataset.runs import Run
from oddsbase_flows.parameters import logging_refusal, parameters_of, read_settings
from oddsbase_flows.runtime.tasks import PrefectRunner, flow, post_summary
from oddsbase_flows.steps import build_dataset


@flow("oddsbase-build")
def build(
    data: Path | None = None,
    config: Path | None = None,
    max_total: int | None = None,
    max_exact_total: int | None = None,
    max_variant_total: int | None = None,
    max_tower4_total: int | None = None,
    max_tower_n_total: int | None = None,
    max_match: int | None = None,
    extra_total: list[int] | None = None,
    extra_tower4_total: list[int] | None = None,
    bounds: dict[str, int | list[int]] | None = None,
    only: list[str] | None = None,
    board: list[str | Path] | None = None,
    rules: list[str | Path] | None = None,
    size: int | None = None,
    plugin: list[str | Path] | None = None,
    workers: int | None = None,
    dask: str | None = None,
    prune: bool | None = None,
    dry_run: bool | None = None,
    verify: bool | None = None,
    publish: str | Path | None = None,
    keep: int | None = None,
    no_prove: bool | None = None,
    archive: Path | None = None,
    title: str | None = None,
    creator: str | None = None,
    licence: str | None = None,
    address: str | None = None,
    doi: str | None = None,
    repository: str | None = None,
) -> Run:
    """Bring a dataset up to date, and return the run's summary.

    The parameters are the options of `oddsbase build`. Each that is left out comes from the config
    file, or else is the default. `bounds` sets any table's bound by name, such as a plugin's.
    """
    flags, runner = dict(locals()), PrefectRunner()
    with logging_refusal(flags):
        settings = read_settings(flags)
    runner.record_parameters(parameters_of(settings))
    run = build_dataset(settings, runner)
    post_summary(runner.messages if settings.dry_run else [*runner.messages, run.summary])
    return run

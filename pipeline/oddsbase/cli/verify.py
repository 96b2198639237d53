"""`oddsbase verify`."""

from typing import Annotated

from oddsbase.cli.output import Output
from oddsbase.dataset.checks.checker import CheckResult
from oddsbase.errors import OddsbaseError
from oddsbase.options import option
from oddsbase.phrases import counted
from oddsbase.progress import notice
from oddsbase.release.verify import verify as verify_data
from oddsbase.settings import PluginOptions

_PROVE = "Also bound every value's error, and fail where a table claims a smaller one."
_PROOF_COLUMNS = ["table_name", "claimed_error", "proved_error", "error_kind"]


def verify(
    *,
    options: PluginOptions = PluginOptions(),
    prove: Annotated[bool, option(None, _PROVE)] = False,
    output: Output = Output(),
) -> None:
    """Check each file against the manifest, and each row against its invariants and equation.

    --data may also be a release's folder, address or zip, or one Parquet file.
    """
    settings = options.resolve()
    result = verify_data(settings.data, settings.plugin, prove)
    found, faults = result.checks, result.checks.faults
    if prove:
        _show_proofs(found, output)
        for fault in faults:
            notice(f"{fault.path}: {fault.problem}.")
    elif faults or not output.is_plain_table:
        output.rows(["file", "problem"], faults)
    else:
        tables = result.manifest.tables.items()
        rows = [(name, len(table.files), table.rows, table.coverage) for name, table in tables]
        output.rows(["table_name", "files", "rows", "coverage"], rows)
    if faults:
        bad = counted(len({fault.path for fault in faults}), "bad file")
        raise OddsbaseError(f"{bad}, the first {faults[0].path}. {result.remedy}")
    is_any_checked = len(found.unchecked) < len(result.manifest.tables)
    notice(f"{result.success}{', and every invariant and equation holds' * is_any_checked}.")
    _show_worst(found, prove)
    if unchecked := ", ".join(found.unchecked):
        notice(f"The rows of {unchecked} weren't checked: that needs their --plugin.")


def _show_proofs(found: CheckResult, output: Output) -> None:
    proofs = [proof for name, proof in found.proofs.items() if name not in found.unchecked]
    rows = ([getattr(p, name) for name in _PROOF_COLUMNS] for p in proofs if p.error_kind)
    output.rows(_PROOF_COLUMNS, rows)
    if unproved := [p.table_name for p in proofs if not p.error_kind]:
        notice(f"These tables are checked, but have no proof: {', '.join(unproved)}.")
    for p in proofs:
        if p.error_kind and (columns := ", ".join(p.unproved_columns)):
            notice(f"These columns of {p.table_name} are checked, but have no proof: {columns}.")


def _show_worst(found: CheckResult, prove: bool) -> None:
    reports = (report for report in found.reports if report.is_proof == prove)
    if sizes := [(r.worst, r.file.table) for r in reports if r.worst and r.worst.size]:
        (worst, table), what = max(sizes), "error is at most" if prove else "residual is"
        notice(
            f"The largest {what} {worst.rounded:g}, {worst.kind}:"
            f" {worst.column} of {table} at {worst.state}."
        )

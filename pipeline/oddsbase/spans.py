"""Runs of whole numbers, each as its first and last."""

from collections.abc import Iterable


def merged_spans(spans: Iterable[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """The same numbers as rising runs, with neighbours and overlaps joined."""
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return tuple(merged)


def spans_text(spans: Iterable[tuple[int, int]]) -> str:
    return ", ".join(f"{a} to {b}" if a < b else f"{a}" for a, b in merged_spans(spans))

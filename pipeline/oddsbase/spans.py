"""Runs of whole numbers, each as its first and last."""

from collections.abc import Iterable


def merged_spans(spans: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Join the neighbours among spans that are in rising order."""
    merged: list[list[int]] = []
    for first, last in spans:
        if merged and merged[-1][1] + 1 == first:
            merged[-1][1] = last
        else:
            merged.append([first, last])
    return merged

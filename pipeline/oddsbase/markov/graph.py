"""What a chain can and can't do, read from its graph with no arithmetic."""

from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from oddsbase.markov.arrays import Floats

Graph = Sequence[Sequence[int]]
"""For each state, the states that one step can lead to."""


def reverse(graph: Graph) -> Graph:
    sources: list[list[int]] = [[] for _ in graph]
    for state, successors in enumerate(graph):
        for successor in successors:
            sources[successor].append(state)
    return sources


def reachable(graph: Graph, origins: Iterable[int]) -> set[int]:
    """The origins, and every state that a path from one of them leads to."""
    return set(np.flatnonzero(_distances(graph, origins) < np.inf).tolist())


def leading_to(graph: Graph, targets: Iterable[int]) -> set[int]:
    """The targets, and every state from which a path leads to one of them."""
    return reachable(reverse(graph), targets)


def fewest_counted(graph: Graph, origin: int, counted: Sequence[bool]) -> dict[int, int]:
    """For each reachable state, the fewest counted states that a path from the origin enters."""
    fewest = _distances(graph, [origin], counted).tolist()
    return {state: int(count) for state, count in enumerate(fewest) if count < np.inf}


def _distances(graph: Graph, origins: Iterable[int], costs: Sequence[bool] = ()) -> Floats:
    """From the nearest origin, where it costs `costs[state]`, or else 1, to enter a state."""
    from scipy.sparse import csgraph, csr_array

    ends = np.fromiter(chain.from_iterable(graph), np.int32)
    starts = np.cumsum([0, *map(len, graph)], dtype=np.int32)
    weights = np.array(costs, float)[ends] if costs else np.ones(len(ends))
    steps = csr_array((weights, ends, starts), shape=(len(graph), len(graph)))
    return np.asarray(csgraph.dijkstra(steps, indices=list(origins), min_only=True))

"""What a chain can and can't do, read from its graph with no arithmetic."""

from collections import deque
from collections.abc import Iterable, Sequence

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
    found = set(origins)
    frontier = found
    while frontier:
        frontier = {successor for state in frontier for successor in graph[state]} - found
        found |= frontier
    return found


def leading_to(graph: Graph, targets: Iterable[int]) -> set[int]:
    """The targets, and every state from which a path leads to one of them."""
    found = set(targets)
    rest: Sequence[int] = range(len(graph))[::-1]
    # Where most steps lead to later states, two sweeps back find all, with no graph to reverse.
    for _ in range(2):
        for state in rest:
            if not found.isdisjoint(graph[state]):
                found.add(state)
        rest = [state for state in rest if state not in found]
    return reachable(reverse(graph), found) if rest else found


def fewest_counted(graph: Graph, origin: int, counted: Sequence[bool]) -> dict[int, int]:
    """For each reachable state, the fewest counted states that a path from the origin enters."""
    fewest = {origin: 0}
    queue = deque([origin])
    while queue:
        state = queue.popleft()
        for successor in graph[state]:
            if successor not in fewest:
                fewest[successor] = fewest[state] + counted[successor]
                (queue.append if counted[successor] else queue.appendleft)(successor)
    return fewest

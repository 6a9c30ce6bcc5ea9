"""Which states can end the game, and on which cycles a player can stay for ever."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from symbolic.algebra.scc import END, Part, split
from symbolic.core.errors import NoAnswer
from symbolic.methods.finite.graph import Graph


def staying(graph: Graph, nodes: Iterable[int], picks: Sequence[int] | None = None) -> set[int]:
    """The nodes from which some choices (or else `picks`) keep the game among `nodes` for ever."""
    inside = set(nodes)
    targets, steps, kinds = graph.targets, graph.steps, graph.kinds
    sources: dict[int, list[int]] = defaultdict(list)
    ways_to_stay: dict[int, int] = {}
    leaving = []
    for node in inside:
        leads = targets[node]
        if not steps[kinds[node]].sense:
            ways = int(inside.issuperset(leads))
        else:
            offered = leads if picks is None else [leads[picks[node]]]
            leads = tuple(filter(inside.__contains__, offered))
            ways = len(leads)
        if ways:
            ways_to_stay[node] = ways
            for target in leads:
                sources[target].append(node)
        else:
            leaving.append(node)
    for node in leaving:
        for source in sources.get(node, ()):
            ways_to_stay[source] -= 1
            if not ways_to_stay[source]:
                leaving.append(source)
    return inside.difference(leaving)


def traps(graph: Graph, nodes: Iterable[int]) -> list[set[int]]:
    """The largest sets within which the choosers can stay for ever and reach every node."""
    groups = [staying(graph, nodes)]
    while True:
        targets: list[Sequence[int]] = [()] * len(graph.targets)
        for group in groups:
            for node in group:
                targets[node] = [target for target in graph.targets[node] if target in group]
        parts = split(targets, sorted(node for group in groups for node in group))
        smaller = [kept for part in parts if part.cuts and (kept := staying(graph, part.nodes))]
        if sum(map(len, smaller)) == sum(map(len, groups)):
            return smaller
        groups = smaller


def ways_out(graph: Graph, nodes: Iterable[int]) -> dict[int, int]:
    """For each node from which the end can be reached, an edge that leads nearer to it."""
    sources: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for node in nodes:
        for edge, target in enumerate(graph.targets[node]):
            sources[target].append((node, edge))
    found = {END: 0}
    queue = [END]
    for node in queue:
        for source, edge in sources.get(node, ()):
            if source not in found:
                found[source] = edge
                queue.append(source)
    return found


def ending_picks(graph: Graph, nodes: Iterable[int]) -> list[int]:
    """A strategy that ends the game with probability 1, given that each node can reach the end."""
    picks = [0] * len(graph.targets)
    for node, edge in ways_out(graph, nodes).items():
        picks[node] = edge
    return picks


def sure_to_end(graph: Graph, nodes: Sequence[int]) -> Graph:
    """The game without the options after which no strategy ends it with probability 1."""
    alive = set(ways_out(graph, nodes))
    if len(alive) > len(nodes):
        return graph
    hopeless = min(node for node in nodes if node not in alive)
    sources: dict[int, list[int]] = defaultdict(list)
    for node in nodes:
        for target in graph.targets[node]:
            sources[target].append(node)
    options_left = {node: len(graph.targets[node]) for node in graph.choices(nodes)}
    lost = [node for node in nodes if node not in alive]
    while lost:
        for node in lost:
            for source in sources.get(node, ()):
                options_left[source] = options_left.get(source, 1) - 1
                if source in alive and not options_left[source]:
                    alive.remove(source)
                    lost.append(source)
        lost = list(alive.difference(ways_out(graph, alive)))
        alive.difference_update(lost)
    if graph.first not in alive:
        raise _never_ends(graph, nodes, hopeless)
    return graph.narrowed(
        graph.choices(alive),
        lambda node: tuple(i for i, target in enumerate(graph.targets[node]) if target in alive),
    )


def _never_ends(graph: Graph, nodes: Sequence[int], hopeless: int) -> NoAnswer:
    cause = "this game never ends" if hopeless == graph.first else "this game may never end"
    if graph.choices(nodes):
        cause += ", whatever the player chooses"
    return NoAnswer(
        f"{cause}, so it has no value: no `return` can be reached from {graph.describe(hopeless)}",
        "Check the condition that should leave the loop.",
    )


def require_ending(graph: Graph, trapping: Sequence[Part]) -> None:
    """A game with an opponent must end whatever both players do."""
    if trapping:
        where = graph.describe(min(traps(graph, trapping[0].nodes)[0]))
        raise NoAnswer(
            f"the two players can keep this game going for ever, through {where}",
            "A game with an opponent must end whatever both do: limit the number of rounds, "
            "or make every round carry a chance of ending it.",
        )

"""What the functions and methods of libraries give, for `kinds`."""

from symbolic.frontend.vocabulary import LIBRARY
from symbolic.rewriting import array_kinds
from symbolic.rewriting.kinds import (
    ITEM,
    KEY,
    NONE,
    NUMBER,
    TEXT,
    UNIFORM,
    Analysis,
    Kind,
    Kinds,
)
from symbolic.rewriting.libraries import ON_ITERATORS, ONE_DRAW, WRITTEN_OUT
from symbolic.rewriting.trees import REFUSED, Node

_COLLECTED = {"list": "list", "sorted": "list", "reversed": "list", "sample": "list"}
_COLLECTED |= {"choices": "list", "tuple": "tuple", "set": "set", "frozenset": "set", "d": "tuple"}
_PICKED = ("choice", "choose", "roll")


def of_function(analysis: Analysis, node: Node, full: str) -> Kinds:
    given = list(map(analysis.of, node.args))
    named = {keyword.arg: keyword.value for keyword in node.keywords}
    first = given[0] if given else set[Kind]().union(*map(analysis.of, named.values()))
    word, items = full.rpartition(".")[2], analysis.items(first)
    if full in ONE_DRAW or full in WRITTEN_OUT or full == REFUSED:
        return set()  # Known once it is written out.
    if (
        full.startswith("numpy.")
        and (found := array_kinds.of_function(analysis, node, word)) is not None
    ):
        return found
    if full not in LIBRARY:
        outside = {Kind("outside", full.partition(".")[0])}
        return set() if full in ON_ITERATORS else {NUMBER} if full[0] == "#" else outside
    if "key" in named:
        analysis.mapped(named["key"], set[Kind]().union(*given) if given[1:] else items)
    if word == "d" or word == "roll":  # Text here is dice notation.
        items = analysis.items({NUMBER if kind.tag == "text" else kind for kind in first})
    if word in _COLLECTED:
        return analysis.made(_COLLECTED[word], node, items)
    if word in _PICKED:
        return analysis.part(first, None) if word == "choice" else items
    match word:
        case "random":
            return {UNIFORM}
        case "str":
            return {TEXT}
        case "range":
            return analysis.made("tuple", node, {NUMBER})
        case "divmod":
            return analysis.row(node, [{NUMBER}, {NUMBER}])
        case "abs" | "float":
            return first if word == "abs" or UNIFORM in first else {NUMBER}
        case "sum":
            summed = {k._replace(detail=(k.detail[0], False)) for k in items if k.tag == "array"}
            return (
                summed
                | ({NUMBER} if items - summed or not summed else set())
                | analysis.copies(node, set[Kind]().union(*given[1:]))
            )
        case "min" | "max" | "next":
            others = [*given[1:], *(analysis.of(named[key]) for key in named.keys() & {"default"})]
            return (first if word != "next" and given[1:] else items).union(*others)
        case "pool":
            return analysis.made(
                "tuple", node, analysis.items(set[Kind]().union(*given[1:])) - {TEXT} | {NUMBER}
            )
        case "enumerate" | "zip":
            parts = [{NUMBER}, items] if word == "enumerate" else list(map(analysis.items, given))
            return analysis.made("list", node, analysis.row((node, ITEM), parts))
        case "map" | "filter" if len(given) == 2:
            source = analysis.items(given[1])
            mapped = analysis.mapped(node.args[0], source)
            return analysis.made("list", node, mapped if word == "map" else source)
        case "Counter":
            analysis.made("dict", node, {NUMBER}, items)
            return {Kind("dict", "counts", node)}
        case "dict":
            keys, values = analysis.part(items, 0) | items, analysis.part(items, 1)
            return analysis.made("dict", node, values | analysis.part(first, None), keys)
    if full.startswith("itertools."):
        inside = set[Kind]().union(*map(analysis.items, given))
        flat = word in ("chain", "accumulate")
        return analysis.made(
            "list", node, inside if flat else analysis.made("tuple", (node, ITEM), inside)
        )
    return {NUMBER}


def of_method(analysis: Analysis, node: Node, kind: Kind, word: str) -> Kinds:
    given = list(map(analysis.of, node.args))
    if kind.tag == "array":
        return array_kinds.of_method(analysis, node, kind, word)
    if kind.site is None:
        return {kind} if kind.tag == "outside" else {TEXT, NUMBER} if word != "join" else {TEXT}
    values, keys = analysis.held[kind.site, ITEM], analysis.held[kind.site, KEY]
    for keyword in node.keywords:
        analysis.mapped(keyword.value, values)
    match word:
        case "append" | "add" | "insert" | "appendleft" | "setdefault" if given:
            analysis.fill(kind, given[-1])
            analysis.add((kind.site, KEY), given[0] if word == "setdefault" else set())
            return values if word == "setdefault" else {NONE}
        case "extend" | "update" | "union" if given:
            more = analysis.items(given[0])
            analysis.add((kind.site, KEY if kind.tag == "dict" else ITEM), more)
            analysis.fill(kind, analysis.part(given[0], None) if kind.tag == "dict" else more)
            return analysis.copies(node, {kind}) if word == "union" else {NONE}
        case "pop" | "popleft" | "get":
            return values.union(*given[1:], {NONE} if word == "get" and not given[1:] else ())
        case "copy" | "intersection" | "difference":
            return analysis.copies(node, {kind})
        case "keys" | "values":
            return analysis.made("tuple", node, keys if word == "keys" else values)
        case "items" | "most_common":
            return analysis.made("list", node, analysis.row((node, ITEM), [keys, values]))
    return {NUMBER}

"""What each expression of a script may be: a number, a word, an object, an array, and so on.

The analysis follows calls from the game, and ignores the order of statements. A collection is known
by its site, the expression that made it, so that two names for one list have a site in common.
"""

import ast
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from symbolic.core.operations import CHANGES
from symbolic.frontend.vocabulary import LIBRARY
from symbolic.rewriting.classes import NEW
from symbolic.rewriting.libraries import RANDOM_SOURCES, SHUFFLE, canonical
from symbolic.rewriting.simulation import Simulation, arguments
from symbolic.rewriting.trees import (
    Comprehension,
    Node,
    callee,
    header,
    is_library,
    statements,
    walk,
)


class Kind(NamedTuple):
    tag: str
    detail: Any = None
    site: Any = None


Kinds = set[Kind]
NUMBER, NONE, TEXT, UNIFORM = Kind("number"), Kind("none"), Kind("text"), Kind("uniform")
MUTABLE = frozenset({"list", "set", "dict", "array"})
ITEM, KEY = "item", "key"
_CHANGING = {word[1:] for word in CHANGES} | {"pop", "popleft", "appendleft", "setdefault", "fill"}


def changed_by(node: Node) -> Node | None:
    """The expression whose value this node may change in place."""
    match node:
        case ast.Call(ast.Attribute(target, word)) if word in _CHANGING:
            return target
        case ast.Subscript(target, _, ast.Store() | ast.Del()) | ast.AugAssign(target):
            return target
    return node.args[0] if callee(node) == SHUFFLE and node.args else None


def tags(kinds: Iterable[Kind]) -> set[str]:
    return {kind.tag for kind in kinds}


class Analysis:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        self.held: dict[Hashable, Kinds] = defaultdict(set)
        """By variable, by (site, part), and by (function, "return")."""
        self.calls: dict[Hashable, tuple[list[Any], dict[str, Node] | str]] = {}
        """The arguments of each call are made once, since what they make needs a steady site."""
        self.reached = dict.fromkeys([simulation.root])
        for key in set(simulation.game.parameters) - simulation.game.defaults.keys():
            self.held[key] = {NUMBER}
        self.growing = True
        while self.growing:
            self.growing = False
            for key, value in (*simulation.constants.items(), *simulation.game.defaults.items()):
                self.add(key, self.of(value))
            for key in list(self.reached):
                for statement in statements(simulation.functions[key].body):
                    self.follow(statement, key)

    def add(self, key: Hashable, kinds: Kinds) -> None:
        if not kinds <= self.held[key]:
            self.held[key] |= kinds
            self.growing = True

    def follow(self, statement: Node, function: str) -> None:
        match statement:
            case ast.Assign(targets, value):
                for target in targets:
                    self.store(target, self.of(value))
            case ast.AugAssign(target, op, value):
                old = self.of(target)
                changed = self.operation(statement, op, old, self.of(value))
                for kind in old:
                    self.fill(kind, self.items(self.of(value)))
                self.store(
                    target, {kind for kind in changed if kind.tag not in MUTABLE & tags(old)}
                )
            case ast.For(target, source):
                self.store(target, self.items(self.of(source)))
            case ast.Return(value):
                self.add((function, "return"), self.of(value) if value else {NONE})
            case ast.Expr(ast.Yield(value)):
                self.add((function, ITEM), self.of(value) if value else {NONE})
            case ast.Match(subject, cases):
                for each in walk([case.pattern for case in cases]):
                    self.add(getattr(each, "name", None), self.of(subject))
            case ast.If(value) | ast.While(value) | ast.Expr(value) | ast.Assert(value):
                self.of(value)

    def store(self, target: Node, kinds: Kinds) -> None:
        match target:
            case ast.Name(word):
                self.add(word, kinds)
            case ast.Starred(part):
                self.store(part, self.made("list", target, kinds))
            case ast.Tuple(parts) | ast.List(parts):
                starred = any(isinstance(part, ast.Starred) for part in parts)
                for place, part in enumerate(parts):
                    self.store(part, self.items(kinds) if starred else self.part(kinds, place))
            case ast.Attribute(owner, word):
                for kind in list(self.of(owner)):
                    self.add((kind, word), kinds)
            case ast.Subscript(source, key):
                for kind in list(self.of(source)):
                    self.fill(kind, self.items(kinds) if isinstance(key, ast.Slice) else kinds)
                    self.add((kind.site, KEY), self.of(key) if kind.tag == "dict" else set())

    def fill(self, kind: Kind, items: Kinds) -> None:
        if kind.site is not None and kind.tag != "array":
            self.add((kind.site, ITEM), items)

    def made(self, tag: str, site: Any, items: Kinds, keys: Kinds | None = None) -> Kinds:
        self.add((site, ITEM), items)
        self.add((site, KEY), keys or set())
        return {Kind(tag, None, site)}

    def row(self, site: Any, parts: list[Kinds]) -> Kinds:
        """A tuple, whose parts are kept apart."""
        for place, kinds in enumerate(parts):
            self.add((site, place), kinds)
            self.add((site, ITEM), kinds)
        return {Kind("tuple", len(parts), site)}

    def part(self, kinds: Kinds, place: int | None) -> Kinds:
        """What indexing may give."""
        found: Kinds = set()
        for kind in list(kinds):
            if kind.tag == "tuple" and kind.detail and place is not None:
                found |= self.held[kind.site, place % kind.detail]
            else:
                found |= self.held[kind.site, ITEM] if kind.tag == "dict" else self.items({kind})
        return found

    def items(self, kinds: Kinds) -> Kinds:
        """What a loop over one of these may visit."""
        found: Kinds = set()
        for kind in list(kinds):
            if kind.tag == "array":
                rank, is_boolean = kind.detail
                found.add(Kind("array", (max(rank - 1, 0), is_boolean), kind.site))
            elif kind.tag == "generator":
                found |= self.held[kind.detail, ITEM]
            elif kind.site is not None:
                found |= self.held[kind.site, KEY if kind.tag == "dict" else ITEM]
            elif kind.tag != "none":
                found.add(TEXT if kind.tag == "text" else kind)
        return found

    def within(self, kinds: Kinds) -> Kinds:
        """These, with all that they may hold at any depth."""
        found: Kinds = set()
        pending = list(kinds)
        while pending:
            if (kind := pending.pop()) in found:
                continue
            found.add(kind)
            if kind.tag == "object":
                fields = (key for key in self.held if type(key) is tuple and key[0] == kind)
                pending += (each for key in fields for each in self.held[key])
            elif kind.site is not None:
                pending += self.held[kind.site, ITEM] | self.held[kind.site, KEY]
        return found

    def sites(self, kinds: Iterable[Kind]) -> set[Any]:
        """The sites of those that can change."""
        mutable = (kind for kind in kinds if kind.tag in MUTABLE)
        return {kind.site for kind in mutable if kind.tag != "array" or kind.detail[0]}

    def changed(self, root: Node) -> set[Any]:
        """The sites that a tree changes in place, apart from what the functions it calls do."""
        targets = filter(None, map(changed_by, walk(root)))
        return set[Any]().union(*(self.sites(self.of(target)) for target in targets))

    def of(self, node: Node) -> Kinds:
        match node:
            case ast.Constant(value):
                return {
                    NONE if value is None else Kind("text", value) if type(value) is str else NUMBER
                }
            case ast.Name(word):
                return self.of_name(word)
            case ast.Call():
                return self.of_call(node)
            case ast.Attribute(owner, word):
                return set[Kind]().union(*(self.field(kind, word) for kind in list(self.of(owner))))
            case ast.BinOp(left, op, right):
                return self.operation(node, op, self.of(left), self.of(right))
            case ast.UnaryOp(op, operand):
                found = self.of(operand)
                return (
                    {NUMBER} if isinstance(op, ast.Not) else self.operation(node, op, found, found)
                )
            case ast.Compare(left, ops, others):
                sides = [self.of(side) for side in (left, *others)]
                return self.operation(node, ops[0], *sides[:2])
            case ast.BoolOp(_, parts):
                return set[Kind]().union(*map(self.of, parts))
            case ast.IfExp(test, body, orelse):
                self.of(test)
                return self.of(body) | self.of(orelse)
            case ast.NamedExpr(target, value):
                self.store(target, self.of(value))
                return self.of(value)
            case ast.Starred(value):
                return self.items(self.of(value))
            case ast.Lambda():
                return {Kind("lambda", node)}
            case ast.JoinedStr():
                for part in walk(node.values):
                    self.of(part.value) if isinstance(part, ast.FormattedValue) else None
                return {TEXT}
        return self.of_collection(node)

    def of_name(self, word: str) -> Kinds:
        if word in self.simulation.classes:
            return {Kind("class", word)}
        if word in self.simulation.functions or is_library(word):
            return {Kind("function", word)}
        return self.held[word]

    def of_collection(self, node: Node) -> Kinds:
        from symbolic.rewriting import array_kinds

        match node:
            case ast.Subscript(source, key):
                found, keys = self.of(source), self.of(key)
                arrays = array_kinds.indexed(self, node, found)
                found = {kind for kind in found if kind.tag != "array"}
                if isinstance(key, ast.Slice):
                    return arrays | self.copies(node, found)
                place = key.value if isinstance(key, ast.Constant) and NUMBER in keys else None
                counted = {NUMBER} if any(kind.detail == "counts" for kind in found) else set()
                return arrays | counted | self.part(found, place if type(place) is int else None)
            case ast.Slice():
                return set[Kind]().union(*map(self.of, ast.iter_child_nodes(node)))
            case ast.Tuple(parts) if not any(isinstance(part, ast.Starred) for part in parts):
                return self.row(node, list(map(self.of, parts)))
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                items = set[Kind]().union(*map(self.of, parts))
                return self.made(type(node).__name__.lower(), node, items)
            case ast.Dict(keys, values):
                held, named = (set[Kind]().union(*map(self.of, each)) for each in (values, keys))
                return self.made("dict", node, held, named)
            case _ if isinstance(node, Comprehension):
                for loop in node.generators:
                    self.store(loop.target, self.items(self.of(loop.iter)))
                    list(map(self.of, loop.ifs))
                if isinstance(node, ast.DictComp):
                    return self.made("dict", node, self.of(node.value), self.of(node.key))
                return self.made(
                    "set" if isinstance(node, ast.SetComp) else "list", node, self.of(node.elt)
                )
        return set()

    def copies(self, site: Any, kinds: Kinds) -> Kinds:
        found: Kinds = set()
        for kind in list(kinds):
            if kind.site is None:
                found.add(TEXT if kind.tag == "text" else kind)
            else:
                self.made(kind.tag, site, self.held[kind.site, ITEM], self.held[kind.site, KEY])
                found.add(Kind(kind.tag, None if kind.tag == "tuple" else kind.detail, site))
        return found

    def operation(self, node: Node, op: Node, left: Kinds, right: Kinds) -> Kinds:
        from symbolic.rewriting import array_kinds

        arrays = array_kinds.elementwise(node, op, left, right)
        left, right = ({kind for kind in side if kind.tag != "array"} for side in (left, right))
        if isinstance(op, ast.cmpop):
            plain = (left and right) or not arrays
            return arrays | ({NUMBER} if plain else set())
        both = left | right
        if UNIFORM in both:
            return arrays | {UNIFORM}
        found = self.copies(node, {kind for kind in both if kind.tag not in ("number", "none")})
        return arrays | found | (left & right & {NUMBER})

    def field(self, kind: Kind, word: str) -> Kinds:
        simulation = self.simulation
        if kind.tag == "source":
            return {Kind("function", canonical(f"{kind.detail}.{word}"))}
        if kind.tag in ("object", "class"):
            home = simulation.classes[kind.detail]
            method = home.method(word)
            if method and "builtins.property" in simulation.functions[method].marks:
                return self.enter(method, {simulation.functions[method].parameters[0]: {kind}})
            shared = [each.variables[word] for each in home.lineage if word in each.variables]
            if kind.tag == "class":
                return {Kind("function", method)} if method else self.held[(*shared, None)[0]]
            return self.held[kind, word]
        if kind.tag == "array":
            return self.row((kind, word), [{NUMBER}]) if word == "shape" else {NUMBER}
        return {kind} if kind.tag in ("outside", "function") else set()

    def enter(self, function: str, given: dict[str, Kinds]) -> Kinds:
        if function not in self.reached:
            self.reached[function], self.growing = None, True
        for parameter, kinds in given.items():
            self.add(parameter, kinds)
        if self.simulation.functions[function].is_generator:
            return {Kind("generator", function)}
        return self.held[function, "return"]

    def apply(self, function: str, node: Node, first: Kinds | None = None) -> Kinds:
        """Call a function, with one more argument before those of `node` if `first` is given."""
        definition = self.simulation.functions[function]
        ahead = [ast.Constant(None)] * (first is not None)
        key = (node, function, bool(ahead))
        if key not in self.calls:
            self.calls[key] = (
                ahead,
                arguments(ast.Call(node.func, [*ahead, *node.args], node.keywords), definition),
            )
        ahead, given = self.calls[key]
        if isinstance(given, str):
            return set()
        kinds = {key: self.of(value) for key, value in given.items() if value not in ahead}
        return self.enter(function, kinds | ({definition.parameters[0]: first} if first else {}))

    def of_call(self, node: Node) -> Kinds:
        from symbolic.rewriting import library_kinds

        for argument in (*node.args, *(keyword.value for keyword in node.keywords)):
            self.of(argument)
        if callee(node) == NEW:
            return {Kind("object", node.args[0].value, node)}
        if not isinstance(node.func, ast.Attribute):
            targets = self.of(node.func) or (
                {Kind("function", callee(node))} if callee(node)[:1] == "#" else set()
            )
            return set[Kind]().union(*(self.called(kind, node) for kind in list(targets)))
        found: Kinds = set()
        word = node.func.attr
        for kind in list(self.of(node.func.value)):
            method = kind.tag in ("object", "class") and self.simulation.classes[
                kind.detail
            ].method(word)
            if method:
                found |= self.apply(method, node, self.receiver(method, kind))
            elif kind.tag in ("object", "class", "source"):
                for target in list(self.field(kind, word)):
                    found |= self.called(target, node)
            else:
                found |= library_kinds.of_method(self, node, kind, word)
        return found

    def receiver(self, method: str, kind: Kind) -> Kinds | None:
        marks = self.simulation.functions[method].marks
        if "builtins.classmethod" in marks:
            return {Kind("class", kind.detail)}
        return None if "builtins.staticmethod" in marks or kind.tag == "class" else {kind}

    def called(self, kind: Kind, node: Node) -> Kinds:
        from symbolic.rewriting import library_kinds

        match kind:
            case Kind("function", full) if full in self.simulation.functions:
                return self.apply(full, node)
            case Kind("function", full) if full in RANDOM_SOURCES:
                return {Kind("source", RANDOM_SOURCES[full])}
            case Kind("function", full):
                return library_kinds.of_function(self, node, full)
            case Kind("class", word):
                return self.apply(self.simulation.classes[word].maker, node)
            case Kind("object", word) if method := self.simulation.classes[word].method("__call__"):
                return self.apply(method, node, {kind})
            case Kind("lambda", function):
                for arg, value in zip(function.args.args, node.args, strict=False):
                    self.add(arg.arg, self.of(value))
                return self.of(function.body)
        return {kind} if kind.tag == "outside" else set()

    def mapped(self, function: Node, items: Kinds) -> Kinds:
        """What `key=` or the function of `map` gives."""
        if isinstance(function, ast.Lambda):
            for arg in function.args.args:
                self.add(arg.arg, items)
            return self.of(function.body)
        return {NUMBER, TEXT} | items

    def anywhere(self, root: Node) -> Kinds:
        """All that the variables in a block may hold."""
        parts = (part for statement in statements(root) for part in walk(header(statement)))
        names = {part.id for part in parts if isinstance(part, ast.Name) and part.id not in LIBRARY}
        return self.within(set[Kind]().union(*map(self.of_name, names)))

"""numpy's arrays as lists, and their arithmetic as comprehensions."""

import ast
from collections.abc import Callable

from symbolic.rewriting.array_functions import ELEMENTWISE, FUNCTIONS, OTHERS, REDUCTIONS
from symbolic.rewriting.array_kinds import MOST_DIMENSIONS, shapes_of
from symbolic.rewriting.hoisting import Hoister
from symbolic.rewriting.kinds import Analysis, tags
from symbolic.rewriting.libraries import library_function
from symbolic.rewriting.sharing import refilled
from symbolic.rewriting.simulation import Simulation
from symbolic.rewriting.slicing import has_effects
from symbolic.rewriting.trees import (
    Node,
    assign,
    call,
    callee,
    callees,
    cloned,
    code,
    expression,
    is_atom,
    loaded,
    name,
    placed,
    refusal,
    refused,
    rewrite,
    walk,
)

_CASTS = {"int": "int(A)", "int64": "int(A)", "int32": "int(A)", "bool": "bool(A)"}
_CASTS |= {"float": "A", "float64": "A"}
_ONE_PASS = ("sum", "prod", "max", "min", "any", "all", "count_nonzero", "sort", "unique")
_RENAME = "Give the array and the number names of their own."


class _Unclear(Exception):
    """An operand may have several numbers of dimensions, or too many."""


def remove_arrays(simulation: Simulation) -> None:
    game = simulation.game
    if any(each.startswith("numpy.") for each in callees(game.body)):
        game.body = _Arrays(simulation).prepared()
        arrays = _Arrays(simulation)
        game.body = rewrite(game.body, arrays.visit)


def _operands(node: Node) -> list[Node]:
    match node:
        case ast.BinOp(left, _, right) | ast.Compare(left, _, [right]) | ast.Subscript(left, right):
            return [left, right]
        case ast.Call(ast.Attribute(owner), args):
            return [owner, *args]
        case ast.Call(_, args) if callee(node).startswith("numpy."):
            return list(args)
    return []


class _Arrays:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation, self.analysis = simulation, Analysis(simulation)
        nodes = [node for node in walk(simulation.game.body) if isinstance(node, ast.expr)]
        self.kinds = {node: set(self.analysis.of(node)) for node in nodes}
        self.shapes = {node: shapes_of(self.analysis, node) for node in nodes}
        self.changed = self.analysis.changed(simulation.game.body)

    def prepared(self) -> list[Node]:
        """The body, in which no operand that will be repeated rolls."""
        repeated = set()
        for node in walk(self.simulation.game.body):
            parts = _operands(node)
            word = getattr(getattr(node, "func", None), "attr", None) or callee(node).removeprefix(
                "numpy."
            )
            rolling = [part for part in parts if has_effects(self.simulation, part)]
            tables = [part for part in parts if self.is_array(part)]
            is_once = word in (*_ONE_PASS, "array", "scalar", "tolist", "astype") or (
                rolling == tables and not word
            )
            if tables and not is_once and (not word or word in FUNCTIONS):
                repeated.update(rolling)
        return Hoister(self.simulation, repeated.__contains__).block(self.simulation.game.body)

    def is_array(self, node: Node) -> bool:
        """Whether it may be an array with at least one dimension."""
        return any(kind.tag == "array" and kind.detail[0] for kind in self.kinds.get(node, ()))

    def rank(self, node: Node) -> int:
        ranks = {rank for rank, _ in self.shapes.get(node, ())} or {0}
        if len(ranks) > 1 or max(ranks) > MOST_DIMENSIONS:
            raise _Unclear
        return ranks.pop()

    def truths(self, node: Node) -> set[bool]:
        return {truth for _, truth in self.shapes.get(node, ())}

    def visit(self, node: Node) -> Node:
        try:
            found = self.statement(node) if isinstance(node, ast.stmt) else self.value(node)
        except _Unclear:
            wrong = refusal if isinstance(node, ast.stmt) else refused
            found = wrong(node, "it is unclear how many dimensions this array has", _RENAME)
        if isinstance(found, ast.expr) and found is not node:
            self.kinds[found], self.shapes[found] = self.kinds[node], self.shapes[node]
        return found

    def formula(self, text: str, at: Node, *args: Node) -> Node:
        own = {each: self.simulation.fresh(each.lower()) for each in "IJ"}
        return expression(text, at, **dict(zip("ABC", args, strict=False)), **own)

    def mapped(self, write: Callable[..., Node], parts: list[tuple[Node, int]]) -> Node:
        """`write` of the items of operands that have these ranks. Lower ranks are repeated."""
        at, top = parts[0][0], max(rank for _, rank in parts)
        if not top:
            return write(*(part for part, _ in parts))
        sources = [part for part, rank in parts if rank == top]
        if (
            len(sources) == 1
            and isinstance(only := sources[0], ast.ListComp)
            and "random.random" in callees(only)
        ):
            only.elt = self.mapped(
                write,
                [(only.elt, top - 1) if rank == top else (part, rank) for part, rank in parts],
            )
            return only
        items = {id(part): name(self.simulation.fresh("item"), at) for part in sources}
        item = self.mapped(
            write, [(items.get(id(part), part), min(rank, top - 1)) for part, rank in parts]
        )
        if len(sources) == 1:
            return expression("[X for I in S]", at, X=item, I=items[id(sources[0])], S=sources[0])
        letters = ", ".join("abc"[: len(sources)])
        lengths = " == ".join(f"len({each})" for each in "abc"[: len(sources)])
        paired = library_function(
            self.simulation,
            "paired",
            f"({letters}):\n assert {lengths}\n return list(zip({letters}))",
            at,
        )
        target = placed(ast.Tuple(list(items.values()), ast.Load()), at)
        return expression("[X for I in S]", at, X=item, I=target, S=call(paired.name, sources, at))

    def each(self, text: str, *parts: Node) -> Node:
        return self.mapped(
            lambda *items: self.formula(text, parts[0], *items),
            [(part, self.rank(part)) for part in parts],
        )

    def operated(self, node: Node, left: Node, op: Node, right: Node) -> Node | None:
        """None if Python's own operation does the same."""
        own = [side for side in (left, right) if "array" in tags(self.kinds.get(side, ()))]
        logical = isinstance(op, ast.Add) and own and True in self.truths(left) & self.truths(right)
        if logical and self.truths(left) | self.truths(right) != {True}:
            return refused(
                node,
                "numpy adds truth values as `or`, and these may be some",
                "Write int(…) around each.",
            )
        if logical:
            return self.each("bool(A + B)", left, right)
        if not self.is_array(left) and not self.is_array(right):
            return None

        def write(a: Node, b: Node) -> Node:
            return placed(
                ast.Compare(a, [op], [b]) if isinstance(op, ast.cmpop) else ast.BinOp(a, op, b),
                node,
            )

        return self.mapped(write, [(left, self.rank(left)), (right, self.rank(right))])

    def value(self, node: Node) -> Node:
        match node:
            case ast.BinOp(left, op, right) | ast.Compare(
                left,
                [ast.Eq() | ast.NotEq() | ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() as op],
                [right],
            ):
                return self.operated(node, left, op, right) or node
            case ast.UnaryOp(ast.Invert(), part) if "array" in tags(
                self.kinds[part]
            ) and True in self.truths(part):
                if self.truths(part) != {True}:
                    raise _Unclear
                return self.each("not A", part)
            case ast.UnaryOp(ast.USub() | ast.Invert() as op, part) if self.is_array(part):
                return self.each("-A" if isinstance(op, ast.USub) else "~A", part)
            case (
                ast.UnaryOp(ast.Not(), part)
                | ast.IfExp(part)
                | ast.BoolOp(_, [part, *_])
                | ast.Compare(part, [_, _, *_])
            ) if self.is_array(part):
                return _not_a_test(node)
            case ast.Attribute(part, "size" | "shape" as word) if self.is_array(part):
                sizes = ["len(A)", "len(A[0])"][: self.rank(part)]
                return self.formula(
                    " * ".join(sizes) if word == "size" else f"({', '.join(sizes)},)", node, part
                )
            case ast.Subscript(source, key, context) if self.is_array(source):
                return self.item(node, source, key) if isinstance(context, ast.Load) else node
            case ast.Call(ast.Name("builtins.abs"), [part]) if self.is_array(part):
                return self.each("abs(A)", part)
            case ast.Call(ast.Attribute(owner, word), args) if (
                "array" in tags(self.kinds[owner])
                and word not in ("sort", "fill")
                and not tags(self.kinds[owner]) & {"list", "set", "dict"}
            ):
                return self.function(node, word, [owner, *args])
            case ast.Call(ast.Name(full), args) if full.rpartition(".")[0] == "numpy":
                return self.function(node, full.removeprefix("numpy."), args)
        return node

    def item(self, node: Node, source: Node, key: Node) -> Node:
        if isinstance(key, ast.Tuple) and len(key.elts) == 2:
            rows, column = key.elts
            if any(self.rank(part) for part in key.elts if not isinstance(part, ast.Slice)):
                raise _Unclear
            return self.formula(
                "[I[C] for I in A[B]]" if isinstance(rows, ast.Slice) else "A[B][C]",
                node,
                source,
                rows,
                column,
            )
        if isinstance(key, ast.Slice) or not self.rank(key):
            return node
        if self.truths(key) == {False}:
            return self.formula("[A[I] for I in B]", node, source, key)
        if self.truths(key) != {True} or self.rank(key) > 1:
            raise _Unclear
        return self.formula("[A[I] for I in range(max(len(A), len(B))) if B[I]]", node, source, key)

    def function(self, node: Node, word: str, args: list[Node]) -> Node:
        named = {keyword.arg: keyword.value for keyword in node.keywords}
        kind = named.pop("dtype", args.pop() if word == "astype" and args[1:] else None)
        cast = _CASTS.get(getattr(kind, "id", "").rpartition(".")[2]) if kind else "A"
        axis = named.pop("axis", args.pop() if word in REDUCTIONS and args[1:] else None)
        least = named.pop("minlength", None) if word == "bincount" else None
        if named or not cast or not args or (axis and word not in REDUCTIONS):
            return refused(
                node,
                f"this call of numpy's `{word}` is not part of the game language",
                "Write it with lists.",
            )
        if word in ("scalar", "item") or (
            word in ("array", "astype", "tolist", "copy") and len(args) == 1
        ):
            is_new = isinstance(args[0], ast.ListComp | ast.List) or not self.rank(args[0])
            return args[0] if is_new and cast == "A" else self.each(cast, args[0])
        if word in REDUCTIONS:
            return self.reduced(node, word, args[0], axis)
        if word in ELEMENTWISE and len(args) == sum(
            each in ELEMENTWISE[word].text for each in "ABC"
        ):
            return self.each(ELEMENTWISE[word].text, *args)
        formula = OTHERS.get((word, len(args)))
        counts = word in ("zeros", "ones", "full", "arange")
        if formula is None or max(map(self.rank, args)) > (word == "concatenate") + (not counts):
            return refused(
                node,
                f"this call of numpy's `{word}` is not part of the game language",
                "Write it with lists.",
            )
        text = "[*A, B]" if word == "append" and not self.rank(args[1]) else formula.text
        if least:
            text, args = (
                text.replace("max(A, default=-1) + 1", "max(max(A, default=-1) + 1, B)"),
                [*args, least],
            )
        return self.formula(text, node, *args)

    def reduced(self, node: Node, word: str, source: Node, axis: Node | None) -> Node:
        text, rank = REDUCTIONS[word].text, self.rank(source)
        along = ast.unparse(axis) if axis else "-1" if word in ("sort", "diff") else None
        if rank < 2:
            return self.formula(text, node, source if rank else self.formula("[A]", node, source))
        if along is None:
            return self.formula(text, node, self.formula("[J for I in A for J in I]", node, source))
        if along == "0" and REDUCTIONS[word].rank == 0 and not has_effects(self.simulation, source):
            source = self.formula("[[J[I] for J in A] for I in range(len(A[0]))]", node, source)
        elif along not in ("1", "-1"):
            raise _Unclear
        return self.mapped(lambda row: self.formula(text, node, row), [(source, 1)])

    def statement(self, node: Node) -> Node:
        simulation = self.simulation
        match node:
            case ast.If(test) | ast.While(test) | ast.Assert(test) if self.is_array(test):
                node.test = _not_a_test(node)
            case ast.Expr(ast.Call(ast.Attribute(owner, "fill"), [value])) if (
                self.is_array(owner) and self.rank(owner) == 1
            ):
                return refilled(simulation, owner, self.formula("[B] * len(A)", node, owner, value))
            case ast.Expr(ast.Call(ast.Attribute(owner, "sort" | "fill"))) if (
                self.is_array(owner) and self.rank(owner) > 1
            ):
                raise _Unclear
            case ast.Assign([ast.Name()], value) if self.is_array(value) and self.is_view(value):
                return refusal(
                    node, "a part of an array that changes is given a name", "Add .copy() to it."
                )
            case ast.Assign([ast.Subscript(source, key) as target], value) if self.is_array(source):
                return self.stored(target, source, key, value)
            case ast.AugAssign():
                return self.updated(node, node.target, node.op, node.value)
        return node

    def updated(self, node: Node, target: Node, op: Node, value: Node) -> Node:
        simulation = self.simulation
        old = loaded(target)
        self.kinds[old], self.shapes[old] = self.kinds[target], self.shapes[target]
        is_item = isinstance(target, ast.Subscript) and self.is_array(target.value)
        if is_item and (self.is_array(target) or isinstance(target.slice, ast.Tuple)):
            if (
                self.truths(target.slice) == {False}
                and self.rank(target.slice) == 1
                and not isinstance(target.slice, ast.Tuple)
            ):
                raise _Unclear
            old = self.item(old, target.value, target.slice)
            self.kinds[old], self.shapes[old] = self.kinds[target], self.shapes[target]
            new = self.operated(node, old, op, value) or placed(ast.BinOp(old, op, value), node)
            self.shapes[new] = self.shapes[target]
            return self.stored(target, target.value, target.slice, new)
        if "list" not in tags(self.kinds[target]) and (new := self.operated(node, old, op, value)):
            return (
                refilled(simulation, target, new) if self.is_array(target) else assign(target, new)
            )
        return node

    def is_view(self, node: Node) -> bool:
        is_part = isinstance(node, ast.Subscript)
        return is_part and bool(self.analysis.sites(self.kinds[node]) & self.changed)

    def stored(self, target: Node, source: Node, key: Node, value: Node) -> Node:
        simulation = self.simulation
        if isinstance(key, ast.Tuple):
            if len(key.elts) != 2 or any(
                isinstance(p, ast.Slice) or self.rank(p) for p in key.elts
            ):
                raise _Unclear
            return assign(self.formula("A[B][C]", target, source, *key.elts), value)
        if self.rank(source) > 1 or self.rank(value) > 1:
            raise _Unclear
        if not isinstance(key, ast.Slice) and not self.rank(key):
            return assign(target, value)
        places = "[I for I in range(len(A)) if B[I]]" if self.truths(key) == {True} else "list(B)"
        places = "list(range(len(A)))[B]" if isinstance(key, ast.Slice) else places
        held, where, k = map(simulation.fresh, ("value", "places", "k"))
        new = (
            "assert len(V) == len(P)\nfor K in range(len(P)): L[P[K]] = V[K]"
            if self.rank(value)
            else "for K in P: L[K] = V"
        )
        if self.rank(value) and is_atom(value):
            value = self.formula("list(A)", target, value)
        parts = {"V": held, "P": where, "K": k, "L": cloned(source), "X": value}
        return code(
            f"V = X\nP = W\n{new}", target, W=self.formula(places, target, source, key), **parts
        )


def _not_a_test(node: Node) -> Node:
    return refused(node, "an array is neither true nor false", "Add .any() or .all().")

"""What an expression is to the trials of a script, and what it is if there is only one.

A value is fixed, or a total over the trials, or has one item for each. A total or a count has
degree 1, and their ratio has degree 0.
"""

import ast
from typing import NamedTuple

from symbolic.rewriting.kinds import Analysis, changed_by
from symbolic.rewriting.libraries import ARRAY, SCALAR, is_draw
from symbolic.rewriting.printing import random_variables
from symbolic.rewriting.simulation import Simulation, value_of
from symbolic.rewriting.trees import (
    Block,
    Node,
    assign,
    assigned,
    call,
    callee,
    cloned,
    constant,
    expression,
    placed,
    reads,
    same,
    walk,
)
from symbolic.rewriting.trial_loops import (
    range_of,
    runs_once,
)


class Role(NamedTuple):
    kind: str
    """`fixed`, `total`, `totals` (a table of them), `list` or `array` (one item for each trial)."""
    degree: int = 0
    """For an array, the number of dimensions of one trial's part."""


FIXED, COUNT, TOTAL, MEAN, OTHER = (
    Role("fixed"),
    Role("fixed", 1),
    Role("total", 1),
    Role("total"),
    Role("other"),
)
RATIO = Role("ratio")
"""One total divided by another."""
Read = tuple[Node, Role]


class Roles:
    def __init__(self, simulation: Simulation, count: Node) -> None:
        self.simulation, self.count, self.analysis = simulation, count, Analysis(simulation)
        self.varying = random_variables(simulation, simulation.game.body)
        self.roles: dict[str, Role] = {}
        self.starts: dict[str, Node] = {}
        """The last value that each variable was given outside the trials."""
        self.steps: dict[str, tuple[Node, set[Node]]] = {}
        """For a variable that only counts, its loop and the statements that add 1 to it."""
        self.renamed: dict[str, str] = {}
        """The variable that holds the one trial's item of each list."""
        self.before: Block = []

    def is_count(self, node: Node) -> bool:
        match node:
            case ast.Call(ast.Name("builtins.float" | "builtins.int"), [inside]):
                return same(node, self.count) or self.is_count(inside)
            case ast.Constant(value):
                return isinstance(self.count, ast.Constant) and value == self.count.value
        return same(node, self.count)

    def is_trial(self, source: Node) -> bool:
        return (count := range_of(source)) is not None and same(count, self.count)

    def read_plain(self, root: Node, own: frozenset[str] = frozenset()) -> Role:
        names = reads(root) - own
        is_random = any(
            is_draw(each) or (each in self.varying and each in self.simulation.functions)
            for each in names
        )
        return (
            FIXED
            if not is_random and all(self.roles.get(each, FIXED) == FIXED for each in names)
            else OTHER
        )

    def is_independent(self, root: Node, own: set[str]) -> bool:
        """Whether one trial reads, of what is outside it, only what is fixed."""
        outside = (each for each in reads(root) - own)
        return all(self.roles.get(each, FIXED) == FIXED for each in outside)

    def read(self, node: Node) -> Read:
        """The expression for one trial, and its role."""
        if self.is_count(node):
            return constant(1, node), COUNT
        match node:
            case ast.Name(word):
                role = self.roles.get(word, FIXED)
                is_each = role.kind in ("list", "array")
                return (cloned(node, self.renamed) if is_each else node), role
            case ast.BinOp(left, op, right):
                return self.operation(node, left, op, right)
            case ast.Compare(left, [op], [right]) if not isinstance(op, ast.In | ast.NotIn):
                return self.operation(node, left, op, right)
            case ast.UnaryOp(ast.USub() | ast.Invert() as op, part):
                new, role = self.read(part)
                if role.kind == "array" or (role.kind == "total" and isinstance(op, ast.USub)):
                    return placed(ast.UnaryOp(op, new), node), role
            case ast.Subscript(source, key):
                new, role = self.read(source)
                if (
                    role.kind == "totals"
                    and self.read_plain(key) == FIXED
                    and not isinstance(key, ast.Slice)
                ):
                    return node, TOTAL
                match key:
                    case ast.Tuple([ast.Slice(None, None, None), part]) if (
                        role == Role("array", 1) and self.read_plain(part) == FIXED
                    ):
                        return expression("A[K]", node, A=new, K=part), Role(
                            "array", int(isinstance(part, ast.Slice))
                        )
            case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]):
                if found := self.listed(item, loop):
                    return found if not loop.ifs else (node, Role("some"))
            case ast.Call() if found := self.called(node):
                return found
        return node, self.read_plain(node)

    def listed(self, item: Node, loop: Node) -> Read | None:
        own = assigned([*[assign(loop.target, item)]])
        if self.is_trial(loop.iter):
            is_plain = not own & reads([item, *loop.ifs]) and self.is_independent(
                [item, *loop.ifs], own
            )
            changes = any(changed_by(part) for part in walk([item, *loop.ifs]))
            return (item, Role("list")) if is_plain and not changes else None
        source, role = self.read(loop.iter)
        if role.kind not in ("list", "array") or not self.is_independent([item, *loop.ifs], own):
            return None
        self.before.append(assign(cloned(loop.target), source))
        return item, Role("list")

    def called(self, node: Node) -> Read | None:
        is_method = isinstance(node.func, ast.Attribute)
        word = node.func.attr if is_method else callee(node).rpartition(".")[2]
        args = [node.func.value, *node.args] if is_method else node.args
        named = {keyword.arg: keyword.value for keyword in node.keywords}
        if not args or (not is_method and "#" in callee(node)):
            return None
        first = args[0]
        if (
            word in ("sum", "len")
            and isinstance(first, ast.ListComp | ast.GeneratorExp)
            and len(first.generators) == 1
            and first.generators[0].ifs
        ):
            loop = first.generators[0]
            if self.listed(first.elt, loop) and len(args) == 1:
                test = (
                    placed(ast.BoolOp(ast.And(), loop.ifs), node) if loop.ifs[1:] else loop.ifs[0]
                )
                return expression(
                    "X if T else 0",
                    node,
                    X=first.elt if word == "sum" else constant(1, node),
                    T=test,
                ), TOTAL
        new, role = self.read(first)
        if role.kind == "some" and word in ("sum", "len", "mean"):
            return node, RATIO if word == "mean" else TOTAL
        if (
            role.kind == "totals"
            and word == "get"
            and self.read_plain(args[1:]) == FIXED
            and all(value_of(each) == 0 for each in args[2:])
        ):
            return node, TOTAL
        if role.kind in ("total", "fixed") and word in ("float", "Fraction") and len(args) == 1:
            return new, role
        if role.kind not in ("list", "array"):
            return None
        return self.over_trials(node, word, new, role, args[1:], named)

    def over_trials(
        self,
        node: Node,
        word: str,
        one: Node,
        role: Role,
        rest: list[Node],
        named: dict[str | None, Node],
    ) -> Read | None:
        """A function of something that has an item for each trial."""
        is_numpy = role.kind == "array" or callee(node).startswith("numpy.")
        is_row = any(
            kind.tag in ("list", "tuple") or (kind.tag == "array" and kind.detail[0])
            for kind in self.analysis.of(one)
        )
        rank = role.degree if role.kind == "array" else int(is_row)
        if callee(node) == ARRAY and not rest and not named:
            return call(ARRAY if rank else SCALAR, [one], node), Role("array", rank)
        if word == "len":
            return constant(1, node), COUNT
        if word in ("list", "tuple", "tolist"):
            return one, Role("list")
        if word == "count" and len(rest) == 1 and self.read_plain(rest) == FIXED:
            return expression("X == V", node, X=one, V=rest[0]), TOTAL
        if word == "Counter" and not rest:
            return expression("collections.Counter([X])", node, X=one), Role("totals")
        axis = named.get(
            "axis",
            rest[0]
            if rest
            and word
            not in ("where", "maximum", "minimum", "logical_and", "logical_or", "astype", "isin")
            else None,
        )
        if (
            is_numpy
            and axis is not None
            and ast.unparse(axis) in ("1", "-1")
            and rank == 1
            and len(named) + len(rest) == 1
        ):
            return call(f"numpy.{word}", [one], node), Role(
                "array", int(word in ("sort", "cumsum", "diff"))
            )
        if (
            word in ("sum", "mean", "count_nonzero")
            and not rest
            and not named
            and (not rank or callee(node) != "builtins.sum")
        ):
            text = "X != 0" if word == "count_nonzero" else "0 + X"
            whole = call(f"numpy.{word}", [one], node) if rank else expression(text, node, X=one)
            return whole, MEAN if word == "mean" else TOTAL
        if (
            is_numpy
            and word
            in (
                "where",
                "maximum",
                "minimum",
                "logical_and",
                "logical_or",
                "logical_not",
                "abs",
                "astype",
            )
            and not named
        ):
            others = [(each, FIXED) if word == "astype" else self.read(each) for each in rest]
            if all(
                other == Role("array", rank) or (other == FIXED and self.is_scalar(each))
                for each, other in others
            ):
                new = cloned(node)
                if isinstance(new.func, ast.Attribute):
                    new.func.value, new.args = one, [each for each, _ in others]
                else:
                    new.args = [one, *(each for each, _ in others)]
                return new, Role("array", rank)
        return None

    def is_scalar(self, node: Node) -> bool:
        return not self.analysis.sites(kinds := self.analysis.of(node)) and all(
            k.tag != "tuple" for k in kinds
        )

    def operation(self, node: Node, left: Node, op: Node, right: Node) -> Read:
        if isinstance(op, ast.Add) and self.counts_trials(node):
            return constant(1, node), COUNT
        (a, first), (b, second) = self.read(left), self.read(right)
        new = placed(
            ast.Compare(a, [op], [b]) if isinstance(op, ast.cmpop) else ast.BinOp(a, op, b), node
        )
        kinds = {first.kind, second.kind}
        if "array" in kinds:
            fits = first == second or any(
                role == FIXED and self.is_scalar(side) for side, role in ((a, first), (b, second))
            )
            return new, (first if first.kind == "array" else second) if fits else OTHER
        if RATIO in (first, second) and kinds <= {"ratio", "fixed"}:
            return node, RATIO
        if first == second == FIXED:
            return node, FIXED
        if not kinds <= {"fixed", "total"}:
            return node, OTHER
        kind = "total" if "total" in kinds else "fixed"
        match op:
            case ast.Add() | ast.Sub() if first.degree == second.degree:
                return new, Role(kind, first.degree)
            case ast.Mult() if "fixed" in kinds:
                return new, Role(kind, first.degree + second.degree)
            case ast.Div() if second.kind == "fixed":
                return (a if getattr(b, "value", 0) == 1 else new), Role(
                    kind, first.degree - second.degree
                )
            case ast.Div() if first.kind == "total":
                return node, RATIO
        return node, OTHER

    def counts_trials(self, node: Node) -> bool:
        """Whether this is a sum of counters of which just one goes up in each trial."""
        parts = [part for part in walk(node) if isinstance(part, ast.expr)]
        words = [part.id for part in parts if isinstance(part, ast.Name)]
        is_sum = all(
            isinstance(part, ast.Name) or isinstance(getattr(part, "op", None), ast.Add)
            for part in parts
        )
        if not is_sum or len(set(words)) < len(words) or not self.steps.keys() >= set(words):
            return False
        loops = {self.steps[word][0] for word in words}
        return len(loops) == 1 and runs_once(
            loops.pop(), set[Node]().union(*(self.steps[w][1] for w in words))
        )

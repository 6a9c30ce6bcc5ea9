"""An average over many independent trials has the mean of one trial, so only one is played.

The outermost statements are read in order. Each value is found to be fixed, or a total over the
trials, or one item for each trial; a total or a count has degree 1, and their ratio degree 0. A
result that is linear in totals and has degree 0 keeps its mean when the number of trials is 1.
"""

import ast
from typing import NamedTuple

from symbolic.rewriting.kinds import Analysis, changed_by
from symbolic.rewriting.libraries import ARRAY, SCALAR, SHUFFLE, is_draw
from symbolic.rewriting.liveness import Liveness, overwrites, uses
from symbolic.rewriting.printing import random_variables
from symbolic.rewriting.simulation import Simulation, value_of
from symbolic.rewriting.trees import (
    Block,
    Loop,
    Node,
    assign,
    assigned,
    base_of,
    blocks,
    call,
    callee,
    cloned,
    code,
    constant,
    exits,
    expression,
    header,
    is_endless,
    placed,
    reads,
    refused,
    rewrite,
    same,
    spelled,
    statements,
    walk,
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
_MEANS = ("numpy.mean", "statistics.mean")
_CONDITIONING = (
    "To condition on an event, write a game that repeats one trial until the event happens, "
    "and returns that trial's result."
)


def play_one_trial(simulation: Simulation, least: int) -> bool:
    """Says whether it did. Fewer than `least` repetitions are taken for a part of the game."""
    game = simulation.game
    if (
        not game.body
        or sum(isinstance(node, ast.Return) for node in walk(game.body)) != 1
        or not isinstance(game.body[-1], ast.Return)
    ):
        return False
    body = _with_counted_loops(cloned(game.body))
    for count in _counts(body):
        trials = _Trials(simulation, count)
        size = value_of(trials.spelt_out(count))
        is_open = size is None and all(
            each in game.parameters and each not in game.defaults
            for each in reads(trials.spelt_out(count))
            if "#" in each
        )
        if (is_open or (type(size) is int and size >= least)) and (
            found := trials.run(cloned(body))
        ):
            game.body = found
            many = "the" if size is None else f"the {size:,}"
            simulation.notes.append(
                f"one of {many} trials of line {count.lineno} is played, which has the same mean"
            )
            return True
    return False


def _range_of(source: Node) -> Node | None:
    match source:
        case ast.Call(ast.Name("builtins.range"), [count] | [ast.Constant(0), count], []):
            return count
        case ast.Call(
            ast.Name("builtins.range"),
            [ast.Constant(1), ast.BinOp(count, ast.Add(), ast.Constant(1))],
            [],
        ):
            return count
    return None


def _counts(body: Block) -> list[Node]:
    outermost = (part for node in body for part in ([node] if blocks(node) else walk(node)))
    loops = (part for part in outermost if isinstance(part, ast.For | ast.comprehension))
    return list(filter(None, (_range_of(loop.iter) for loop in loops)))


def _with_counted_loops(body: Block) -> Block:
    """`i = 0; while i < n: …; i += 1` as a `for` loop."""
    for place, node in enumerate(body):
        match node:
            case ast.While(
                ast.Compare(ast.Name(word), [ast.Lt() | ast.NotEq() | ast.LtE() as op], [count]),
                inside,
                [],
            ):
                setting = [
                    each for each in statements(body[:place]) if word in assigned(header(each))
                ]
                steps = [each for each in statements(inside) if word in assigned(header(each))]
                start = code(f"X = {int(isinstance(op, ast.LtE))}", node, X=word)
                is_counted = (
                    list(map(ast.dump, steps)) == list(map(ast.dump, code("X += 1", node, X=word)))
                    and steps[0] in inside
                )
                if (
                    is_counted
                    and list(map(ast.dump, setting)) == list(map(ast.dump, start))
                    and setting[0] in body
                    and not exits(node, ast.Continue)
                    and not reads(count) & assigned(inside)
                ):
                    body[place] = code("for _ in range(N): B", node, _="_#0", N=count, B=inside)[0]
    return body


def times_run(
    block: Block, wanted: set[Node], so_far: set[int]
) -> tuple[set[int], set[int], set[int]]:
    """How often the wanted statements may have run: at the end, at a `break`, at a `continue`."""
    broken, continued = set[int](), set[int]()
    for node in block:
        if node in wanted:
            so_far = {min(n + 1, 2) for n in so_far}
        elif isinstance(node, ast.Break | ast.Continue):
            (broken if isinstance(node, ast.Break) else continued).update(so_far)
            so_far = set()
        elif isinstance(node, Loop):
            head, size = set(so_far), 0
            while size != (size := len(head)):
                end, left, again = times_run(node.body, wanted, head)
                head |= end | again
            done, *outer = times_run(node.orelse, wanted, set() if is_endless(node) else head)
            so_far, broken, continued = left | done, broken | outer[0], continued | outer[1]
        elif inner := blocks(node):
            ways = [
                times_run(each, wanted, so_far)
                for each in (*inner, *[[]] * isinstance(node, ast.Match))
            ]
            so_far, left, again = (set[int]().union(*column) for column in zip(*ways, strict=True))
            broken, continued = broken | left, continued | again
    return so_far, broken, continued


def _once(loop: Node, wanted: set[Node]) -> bool:
    end, _, continued = times_run(loop.body, wanted, {0})
    return end | continued == {1}


class _Trials:
    def __init__(self, simulation: Simulation, count: Node) -> None:
        self.simulation, self.count, self.analysis = simulation, count, Analysis(simulation)
        self.varying = random_variables(simulation, simulation.game.body)
        self.roles: dict[str, Role] = {}
        self.starts: dict[str, Node] = {}
        """The last value that each variable was given outside the trials."""
        self.steps: dict[str, tuple[Node, set[Node]]] = {}
        """For a variable that only counts, its loop and the statements that add 1 to it."""
        self.before: Block = []

    def spelt_out(self, node: Node) -> Node:
        game = self.simulation.game
        known = dict(game.defaults)
        for each in game.body:
            if isinstance(each, ast.Assign) and isinstance(each.targets[0], ast.Name):
                word = each.targets[0].id
                if sum(word in assigned(header(other)) for other in statements(game.body)) == 1:
                    known[word] = cloned(each.value, known)
        return cloned(node, known)

    def is_count(self, node: Node) -> bool:
        match node:
            case ast.Call(ast.Name("builtins.float" | "builtins.int"), [inside]):
                return same(node, self.count) or self.is_count(inside)
            case ast.Constant(value):
                return isinstance(self.count, ast.Constant) and value == self.count.value
        return same(node, self.count)

    def is_trial(self, source: Node) -> bool:
        return (count := _range_of(source)) is not None and same(count, self.count)

    def run(self, body: Block) -> Block | None:
        out: Block = []
        for node in body[:-1]:
            self.before = []
            new = self.statement(node)
            out += [*self.before, *new]
        self.before, end = [], body[-1]
        several = isinstance(end.value, ast.Tuple)
        results = [
            self.read(_unrounded(each)) for each in (end.value.elts if several else [end.value])
        ]
        labels = getattr(end.value, "labels", None) or [
            spelled(each) for each in (end.value.elts if several else [end.value])
        ]
        kept = [place for place, (_, role) in enumerate(results) if role == MEAN]
        if not kept and any(role == RATIO for _, role in results):
            return [
                placed(
                    ast.Return(
                        refused(
                            end,
                            "the result is one total over the trials divided by another",
                            _CONDITIONING,
                        )
                    ),
                    end,
                )
            ]
        if not kept:
            return None
        if left := [
            label
            for label, (_, role) in zip(labels, results, strict=True)
            if role.kind != "fixed" and role != MEAN
        ]:
            self.simulation.notes.append(
                f"{', '.join(f'`{each}`' for each in left)} {'is' if len(left) == 1 else 'are'} left out, being no average over the trials"
            )
        end.value = placed(ast.Tuple([results[place][0] for place in kept], ast.Load()), end)
        end.value.labels, end.value.is_printed = [labels[place] for place in kept], True
        return [*out, *self.before, end]

    def statement(self, node: Node) -> Block:
        match node:
            case ast.For(_, source, _, []) if not exits(node, ast.Break) and (
                found := self.loop(node, source)
            ):
                return found
            case ast.Assign(targets, value) if all(isinstance(each, ast.Name) for each in targets):
                new, role = self.read(_unrounded(value))
                role = (
                    OTHER
                    if role == FIXED
                    and _unrounded(value) is not value
                    and reads(value) & self.varying
                    else role
                )
                for word in assigned(targets):
                    self.roles[word], self.starts[word] = role, value
                    self.steps.pop(word, None)
                if role not in (FIXED, OTHER):
                    node.value = new
                return [node]
            case ast.AugAssign(ast.Name(word) as target, op, value) if (
                self.roles.get(word, FIXED) != FIXED
            ):
                return self.statement(
                    assign(
                        target, placed(ast.BinOp(expression("X", node, X=word), op, value), node)
                    )
                )
        is_fixed = self.read_plain(node) == FIXED
        changed = {getattr(base_of(each), "id", "") for each in map(changed_by, walk(node)) if each}
        for word in assigned(node) | changed:
            self.roles[word] = FIXED if is_fixed else OTHER
            self.starts.pop(word, None)
        return [node]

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

    def loop(self, node: Node, source: Node) -> Block | None:
        over, role = (source, FIXED) if self.is_trial(source) else self.read(source)
        if role.kind not in ("list", "array") and not self.is_trial(source):
            return None
        is_range, body = self.is_trial(source), node.body
        index = getattr(node.target, "id", "") if is_range else ""
        gathered: dict[str, dict[Node, str]] = {}
        for each in statements(body):
            if found := _gathering(each, index):
                gathered.setdefault(found[0], {})[each] = found[1]
        for word, steps in list(gathered.items()):
            mentions = sum(getattr(part, "id", "") == word for part in walk(body))
            own = sum(
                2 if isinstance(each, ast.Assign) and way == "total" else 1
                for each, way in steps.items()
            )
            if mentions != own or len(set(steps.values())) > 1 or word not in self.starts:
                del gathered[word]

        def used(statement: Node) -> set[str]:
            found = _gathering(statement, index)
            skipped = (
                {found[0], *[index] * (found[1] == "slot")}
                if found and found[0] in gathered
                else set()
            )
            return uses(statement) - skipped

        changes = [
            (each, getattr(base_of(changed_by(each)), "id", ""))
            for each in walk(body)
            if changed_by(each)
        ]
        written = assigned(body) | {word for each, word in changes if callee(each) != SHUFFLE}
        shuffled = {word for each, word in changes if callee(each) == SHUFFLE}
        carried = Liveness(body, used).at_start - (set() if is_range else assigned(node.target))
        fresh = Liveness(
            body,
            lambda s: set() if _is_shuffle(s) else used(s),
            lambda s: overwrites(s) | (reads(s) if _is_shuffle(s) else set()),
        ).at_start
        if (
            carried & (written | {index})
            or fresh & shuffled
            or any(self.roles.get(each, FIXED) != FIXED for each in carried)
        ):
            return None
        roles = {word: self.gathered(node, word, steps) for word, steps in gathered.items()}
        self.roles |= dict.fromkeys(written | shuffled | assigned(node.target), OTHER) | roles

        def single(each: Node) -> Node:
            found = _gathering(each, index)
            if not found or roles.get(found[0], OTHER).kind not in ("list", "array"):
                return each
            value = each.value if found[1] == "slot" else each.value.args[0]
            return assign(trial[found[0]], value)

        trial = {
            word: self.simulation.fresh(word)
            for word, role in roles.items()
            if role.kind in ("list", "array")
        }
        self.renamed = getattr(self, "renamed", {}) | trial
        body = rewrite(body, single)
        opening = [] if is_range else [assign(node.target, over)]
        if exits(node, ast.Continue):
            body = code("for _ in range(1): B", node, _=self.simulation.fresh("_"), B=body)
        return [*opening, *body]

    def gathered(self, loop: Node, word: str, steps: dict[Node, str]) -> Role:
        way, start = next(iter(steps.values())), self.starts[word]
        if way == "total" and value_of(start) == 0 and self.roles[word] == FIXED:
            if all(_adds_one(each) for each in steps):
                self.steps[word] = (loop, set(steps))
                return COUNT if _once(loop, set(steps)) else TOTAL
            return TOTAL
        if way == "table" and _is_zeros(start):
            return Role("totals")
        is_empty = (
            ast.unparse(start) in ("[]", "builtins.list()")
            if way == "list"
            else way == "slot"
            and any(same(part, self.count) for part in walk(start) if isinstance(part, ast.expr))
        )
        if is_empty and _once(loop, set(steps)):
            return Role("array" if callee(start).startswith("numpy.") else "list")
        return Role("some") if is_empty else OTHER

    def read(self, node: Node) -> Read:
        """The expression for one trial, and its role."""
        if self.is_count(node):
            return constant(1, node), COUNT
        match node:
            case ast.Name(word):
                role = self.roles.get(word, FIXED)
                is_each = role.kind in ("list", "array")
                return (cloned(node, getattr(self, "renamed", {})) if is_each else node), role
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
        return len(loops) == 1 and _once(
            loops.pop(), set[Node]().union(*(self.steps[w][1] for w in words))
        )


def _is_shuffle(statement: Node) -> bool:
    return isinstance(statement, ast.Expr) and callee(statement.value) == SHUFFLE


def _unrounded(node: Node) -> Node:
    """A result that is rounded to some decimal places is only formatted."""
    return node.args[0] if callee(node) == "builtins.round" and len(node.args) == 2 else node


def _gathering(node: Node, index: str) -> tuple[str, str] | None:
    """The variable in which a statement may gather a trial's result, and how it does."""
    match node:
        case ast.AugAssign(ast.Name(word), ast.Add() | ast.Sub()):
            return word, "total"
        case ast.Assign([ast.Name(word)], ast.BinOp(ast.Name(again), ast.Add() | ast.Sub())) if (
            word == again
        ):
            return word, "total"
        case ast.AugAssign(ast.Subscript(ast.Name(word)), ast.Add() | ast.Sub()):
            return word, "table"
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(word), "append"), [_])):
            return word, "list"
        case ast.Assign([ast.Subscript(ast.Name(word), ast.Name(place))], value) if (
            place == index and index not in reads(value)
        ):
            return word, "slot"
    return None


def _adds_one(node: Node) -> bool:
    step = node.value if isinstance(node, ast.Assign) else node
    amount = step.right if isinstance(node, ast.Assign) else step.value
    return isinstance(step.op, ast.Add) and getattr(amount, "value", 0) == 1


def _is_zeros(node: Node) -> bool:
    match node:
        case ast.Call(ast.Name("collections.Counter"), [], []) | ast.Call(ast.Name("numpy.zeros")):
            return True
        case ast.List(items) | ast.Dict(_, items):
            return all(value_of(item) == 0 for item in items)
        case ast.ListComp(item) | ast.DictComp(_, item) | ast.BinOp(ast.List([item]), ast.Mult()):
            return value_of(item) == 0
    return False

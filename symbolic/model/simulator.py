"""Play a game by running its validated source on Python's own lists, sets and dicts.

Nothing here goes through the compiler, so agreement with the exact value checks it.
"""

import ast
import itertools
import math
import operator
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from typing import Any, Protocol

from symbolic.core import budget
from symbolic.core.dice import Die, flips, pool_size
from symbolic.core.errors import BadInput, DiceproofError, LimitReached
from symbolic.core.ir import Value
from symbolic.core.limits import METER, exceeded, limits, spend
from symbolic.core.numbers import Number, bounded
from symbolic.core.operations import ARITHMETIC, FUNCTIONS, OPERATIONS, make_die
from symbolic.core.values import Row, Table, ascending, check_length, length, number
from symbolic.frontend.expressions import OPERATORS
from symbolic.frontend.importing import exact_value
from symbolic.frontend.syntax import call, refuse
from symbolic.model.codegen import FAULTS, explained
from symbolic.model.machine import rolled
from symbolic.reading.game import Game

_FILE = "<simulated game>"
_ON_NUMBERS = {
    "builtins": ("abs", "divmod", "int", "range", "str"),
    "math": ("ceil", "comb", "factorial", "floor", "gcd", "isqrt", "lcm", "perm"),
}


class Player(Protocol):
    """Supplies the random numbers and the choices, and is told of every outcome."""

    def below(self, bound: int) -> int: ...
    def saw(self, outcome: Any) -> None: ...
    def choose(self, options: list[Any]) -> Any: ...


class DirectGame:
    def __init__(
        self, game: Game, values: Mapping[str, Value], policy: str | None, player: Player
    ) -> None:
        self.file, self.values, self.player = game.file, values, player
        script = game.script(policy)
        namespace = {"__builtins__": {"AssertionError": AssertionError}, **_library()}
        namespace |= self._effects()
        definitions: list[ast.stmt] = [*script.functions.values()]
        for name, value in script.constants.items():
            constant = ast.Assign([ast.Name(name, ast.Store())], value)
            definitions.append(ast.copy_location(constant, value))
        self._define([_Exact(namespace).visit(node) for node in definitions], namespace)
        self._rules = namespace[script.name]
        self._positional = [arg.arg for arg in script.functions[script.name].args.posonlyargs]

    def _define(self, definitions: list[ast.stmt], namespace: dict[str, Any]) -> None:
        """Run each definition once those that it needs have run."""
        for _ in range(len(definitions)):
            waiting = []
            for node in definitions:
                module = ast.fix_missing_locations(ast.Module([node], []))
                try:
                    exec(compile(module, _FILE, "exec"), namespace)
                except NameError:
                    waiting.append(node)
                except (*FAULTS, SyntaxError) as error:
                    raise self._placed(error) from None
            definitions = waiting

    def play(self) -> Number:
        try:
            return number(exact_value(self.result(), "the payoff"), "the payoff")
        except FAULTS as error:
            raise self._placed(error) from None

    def result(self) -> Any:
        METER.used = 0
        values = {name: native(value) for name, value in self.values.items()}
        try:
            return self._rules(*map(values.pop, self._positional), **values)
        except (*FAULTS, AssertionError, AttributeError, NameError) as error:
            raise self._placed(error) from None

    def _placed(self, error: Exception) -> DiceproofError:
        trace, line = error.__traceback__, getattr(error, "lineno", None)
        while trace:
            line = trace.tb_lineno if trace.tb_frame.f_code.co_filename == _FILE else line
            trace = trace.tb_next
        found = explained(error)
        if isinstance(error, AssertionError):
            found = BadInput("the game reached a failed `assert`, or a `raise`")
        if isinstance(error, LimitReached) and METER.used > limits().steps:
            found = exceeded("steps", "one play of the game did not end")
        found.file, found.line = self.file, found.line or line
        return found

    def _effects(self) -> dict[str, Any]:
        player = self.player

        def face(die: Die) -> Any:
            ticket = player.below(die.total)
            return die.faces[bisect_right(_running(die), ticket) if die.uneven else ticket]

        def seen(outcome: Value) -> Any:
            used = METER.used  # The limit is on the whole play, whatever the player computes.
            budget.spend("arithmetic", 4)
            player.saw(outcome)
            METER.used = used
            return native(outcome)

        def pool(count: Any, die: Any) -> Any:
            check_length(pool_size(count))
            return seen(tuple(ascending(face(rolled(die)) for _ in range(count))))

        def flip(p: Any) -> Any:
            total = flips(p)[0]
            return seen(player.below(total) < p * total)

        def choose(options: Any, opponent: Any) -> Any:
            used, option = METER.used, player.choose(list(_ordered(options)))
            METER.used = used
            return option

        return {
            "symbolic.roll": lambda die: seen(face(rolled(die))),
            "symbolic.pool": pool,
            "symbolic.flip": flip,
            "symbolic.choose": choose,
        }


@lru_cache(maxsize=64)
def _running(die: Die) -> list[int]:
    return list(itertools.accumulate(die.weights))


def native(value: Value) -> Any:
    """A game's value as the Python object that its source expects."""
    if type(value) is int:
        return value
    if isinstance(value, tuple):
        return (list if isinstance(value, Row) else tuple)(map(native, value))
    if isinstance(value, Table):
        plain = {key: native(item) for key, item in value.pairs}
        return Counter(plain) if value.counts else plain
    return set(value) if isinstance(value, frozenset) else value


def _ordered(value: Any) -> Any:
    """A collection as the language visits it: within the limits, and a set in ascending order."""
    if isinstance(value, range | list | tuple):
        check_length(length(value) if isinstance(value, range) else len(value))
    return ascending(value) if isinstance(value, set | frozenset) else value


def _metered(values: Any) -> Iterator[Any]:
    for value in values if isinstance(values, range) else _ordered(values):
        spend(1)
        yield value


def _arithmetic(name: str, on_collections: Callable[..., Any]) -> Callable[..., Any]:
    on_numbers = ARITHMETIC[name]

    def apply(a: Any, b: Any) -> Any:
        if type(a) is type(b) is int:
            return on_numbers(a, b)
        if not isinstance(a, list | set | frozenset) and not isinstance(b, list):
            return on_numbers(a, b)
        sizes = [len(side) if hasattr(side, "__len__") else side for side in (a, b)]
        check_length(math.prod(sizes) if name == "*" else sum(sizes))
        return on_collections(a, list(b) if name == "+" else b)

    return apply


def _library() -> dict[str, Any]:
    def over_items(function: Callable[..., Any], lazy: bool = False) -> Callable[..., Any]:
        def apply(*args: Any, **named: Any) -> Any:
            single = len(args) == 1 or function not in (min, max)
            result = function(*(map(_ordered, args) if single else args), **named)
            if lazy:
                return list(_metered(result))
            return bounded(result) if isinstance(result, Fraction) else result

        return apply

    def through(operation: str) -> Callable[..., Any]:
        return lambda *args: native(OPERATIONS[operation](*exact_value(args, "an argument")))

    def population(source: Any, drawer: str) -> Any:
        if isinstance(source, Counter) and drawer != "sample":
            return [source[place] for place in range(len(source))]
        is_unordered = isinstance(source, dict | set | frozenset)
        return through("population")(source, drawer) if is_unordered else source

    def rounded(value: Any, ndigits: Any = 0) -> Any:
        return FUNCTIONS["round"](value, ndigits)

    eager = (all, any, bool, dict, frozenset, list, max, min, next, set, sorted, sum, tuple)
    lazy = (enumerate, filter, map, reversed, zip)
    iterators = ("accumulate", "chain", "combinations", "combinations_with_replacement")
    table: dict[str, Any] = {f"builtins.{f.__name__}": over_items(f) for f in eager}
    table |= {f"builtins.{f.__name__}": over_items(f, lazy=True) for f in lazy}
    for name in (*iterators, "pairwise", "permutations", "product"):
        table[f"itertools.{name}"] = over_items(getattr(itertools, name), lazy=True)
    for module, names in _ON_NUMBERS.items():
        table |= {f"{module}.{name}": FUNCTIONS[name] for name in names}
    return table | {
        "builtins.len": lambda value: length(value) if isinstance(value, range) else len(value),
        "builtins.round": rounded,
        "builtins.float": FUNCTIONS["Fraction"],
        "builtins.pow": ARITHMETIC["**"],
        "math.pow": ARITHMETIC["**"],
        "math.trunc": FUNCTIONS["int"],
        "math.prod": lambda values: FUNCTIONS["prod"](tuple(_ordered(values))),
        "fractions.Fraction": FUNCTIONS["Fraction"],
        "collections.Counter": over_items(Counter),
        "symbolic.d": lambda faces: make_die(exact_value(faces, "a die")),
        "symbolic.uniform": through("uniform"),
        "symbolic.population": population,
        "symbolic.option": through("option"),
        "run.metered": _metered,
        "run.spend": spend,
        "run.join": lambda glue, parts: OPERATIONS[".join"](glue, tuple(_ordered(parts))),
        **{f"run.{name}": operation for name, operation in ARITHMETIC.items()},
        "run.+": _arithmetic("+", operator.add),
        "run.-": _arithmetic("-", operator.sub),
        "run.*": _arithmetic("*", operator.mul),
    }


class _Exact(ast.NodeTransformer):
    """Makes arithmetic exact, and every loop count its steps."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.namespace = namespace

    def visit_Constant(self, node: ast.Constant) -> ast.expr:
        value: object = node.value
        if not isinstance(value, Fraction):
            return node
        name = f"run.number{len(self.namespace)}"
        self.namespace[name] = value
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if f".{node.attr}" not in OPERATIONS and node.attr != "pop":
            refuse(node, f"`.{node.attr}` is not part of the game language")
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        match node.func:
            case ast.Attribute(_, "keys" | "values" | "items"):
                return ast.copy_location(call("builtins.list", node), node)
            case ast.Attribute(glue, "join"):
                return ast.copy_location(call("run.join", glue, *node.args), node)
            case ast.Attribute(_, "extend" | "update" | "union" | "difference" | "intersection"):
                node.args = [call("builtins.list", arg) for arg in node.args]
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = call("builtins.list", node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        operands = map(self.visit, (node.left, node.right))
        return ast.copy_location(call(f"run.{OPERATORS[type(node.op)]}", *operands), node)

    def visit_MatchValue(self, node: ast.MatchValue) -> ast.AST:
        """A pattern cannot hold a fraction or a bare name, but it can hold an attribute."""
        signed = node.value
        value = getattr(getattr(signed, "operand", signed), "value", None)
        if isinstance(value, Fraction):
            name = f"run.number{len(self.namespace)}"
            self.namespace[name] = -value if isinstance(signed, ast.UnaryOp) else value
            node.value = ast.Attribute(ast.Name(name, ast.Load()), "real", ast.Load())
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        old: ast.expr
        if isinstance(target := node.target, ast.Subscript):
            key = ast.NamedExpr(ast.Name("run.key", ast.Store()), target.slice)
            old = ast.Subscript(target.value, key, ast.Load())
            target.slice = ast.Name("run.key", ast.Load())
        else:
            old = ast.Name(getattr(target, "id", ""), ast.Load())
        changed = ast.copy_location(ast.BinOp(old, node.op, node.value), node)
        return self.generic_visit(ast.copy_location(ast.Assign([target], changed), node))

    def counted(self, node: ast.While | ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.copy_location(ast.Expr(call("run.spend", ast.Constant(1))), node))
        return node

    def iterated(self, node: ast.For | ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = call("run.metered", node.iter)
        return node

    visit_While = visit_FunctionDef = counted
    visit_For = visit_comprehension = iterated

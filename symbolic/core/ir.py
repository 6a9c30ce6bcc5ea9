"""The compiled form of a game: pure expressions, and a graph of instructions over them.

Rolls and choices are instructions, so evaluating an expression has no effect. Tallies have become
`Earn` instructions: the payoff is all that was earned, plus what `Return` gives. Names that the
compiler made up contain `#`, so they cannot clash with the user's.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

Value = Any
"""int, Fraction, bool, str, None, tuple, frozenset, range, Die, or a Row or Table of values.py."""

Goal = Literal["max", "min"]
DrawKind = Literal["roll", "pool", "flip"]


@dataclass(frozen=True)
class Const:
    value: Value


@dataclass(frozen=True)
class Var:
    """A variable or a parameter."""

    name: str


@dataclass(frozen=True)
class Op:
    """An entry of `operations.OPERATIONS`, or one of the lazy `and`, `or` and `if`.

    Operators have their Python spelling (`+ - * / // % ** < <= > >= == != in not`, and `neg`),
    built-ins their names (`min`, `sum`, `range`, `d`), and methods a dot (`.count`). `if` takes
    (test, then, otherwise), `index` takes (items, i), `slice` takes (items, start, stop, step) with
    None for an omitted part, and `()`, `[]` and `{}` build a tuple, a list and a set.
    """

    op: str
    args: tuple[Expr, ...]


@dataclass(frozen=True)
class Each:
    """The list `[item for name in source if test]`."""

    name: str
    source: Expr
    test: Expr
    item: Expr


@dataclass(frozen=True)
class Apply:
    """A call of a pure helper in `Program.helpers`."""

    helper: str
    args: tuple[Expr, ...]


Expr = Const | Var | Op | Each | Apply


@dataclass(frozen=True)
class Assign:
    line: int
    name: str
    value: Expr
    next: int


@dataclass(frozen=True)
class Earn:
    line: int
    value: Expr
    next: int


@dataclass(frozen=True)
class Branch:
    line: int
    test: Expr
    next: int
    otherwise: int


@dataclass(frozen=True)
class Draw:
    """Set `name` by chance. The arguments are (die,), (count, die) or (chance,), by kind."""

    line: int
    name: str
    kind: DrawKind
    args: tuple[Expr, ...]
    next: int


@dataclass(frozen=True)
class Choose:
    """Let the player, or the opponent if `opponent` is true, set `name` to one of `options`."""

    line: int
    name: str
    options: Expr
    opponent: Expr
    next: int


@dataclass(frozen=True)
class Return:
    line: int
    value: Expr


@dataclass(frozen=True)
class Fail:
    """Reaching this is an error in the game, such as ending without `return`."""

    line: int
    message: str


Instruction = Assign | Earn | Branch | Draw | Choose | Return | Fail


@dataclass(frozen=True, eq=False)
class Routine:
    """Instructions that start at `code[0]`. `live[point]` names the variables needed there."""

    name: str
    parameters: tuple[str, ...]
    code: tuple[Instruction, ...]
    live: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class Program(Routine):
    """A compiled game, with any policy built in.

    A parameter that the game never assigns is a constant, and is in no `live` entry. One that it
    does assign is an ordinary variable, which holds the parameter's value at point 0.
    """

    goal: Goal
    defaults: Mapping[str, Value]
    helpers: Mapping[str, Routine]
    tallies: tuple[str, ...]
    policy: str | None
    source: str
    file: str

    @property
    def has_choices(self) -> bool:
        return any(isinstance(here, Choose) for here in self.code)


def successors(instruction: Instruction) -> tuple[int, ...]:
    match instruction:
        case Branch():
            return (instruction.next, instruction.otherwise)
        case Return() | Fail():
            return ()
    return (instruction.next,)


def loop_heads(routine: Routine) -> frozenset[int]:
    """The points that are jumped back to. Every cycle passes through one."""
    return frozenset(
        target
        for point, instruction in enumerate(routine.code)
        for target in successors(instruction)
        if target <= point
    )


def constant_parameters(routine: Routine) -> frozenset[str]:
    """The parameters that are never assigned."""
    assigned = {here.name for here in routine.code if isinstance(here, Assign | Draw | Choose)}
    return frozenset(routine.parameters) - assigned


def operands(instruction: Instruction) -> tuple[Expr, ...]:
    """The expressions that an instruction evaluates."""
    match instruction:
        case Branch():
            return (instruction.test,)
        case Draw():
            return instruction.args
        case Choose():
            return (instruction.options, instruction.opponent)
        case Fail():
            return ()
    return (instruction.value,)


def children(expr: Expr) -> tuple[Expr, ...]:
    match expr:
        case Op() | Apply():
            return expr.args
        case Each():
            return (expr.source, expr.test, expr.item)
    return ()


def walk(expr: Expr) -> Iterator[Expr]:
    yield expr
    for child in children(expr):
        yield from walk(child)


def free_names(*exprs: Expr) -> frozenset[str]:
    names: set[str] = set()
    for expr in exprs:
        match expr:
            case Var(name):
                names.add(name)
            case Each(name, source, test, item):
                names |= free_names(source) | (free_names(test, item) - {name})
            case _:
                names |= free_names(*children(expr))
    return frozenset(names)


def nested_reads(expr: Each) -> tuple[str, ...]:
    """The free names of a comprehension that holds another, and else none."""
    is_nested = any(isinstance(part, Each) for part in walk(expr.item))
    return tuple(sorted(free_names(expr))) if is_nested else ()


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free variables, all at once. Bound names are unique, so none is captured."""
    match expr:
        case Var(name):
            return values.get(name, expr)
        case Op(op, args):
            return Op(op, tuple(substitute(arg, values) for arg in args))
        case Apply(helper, args):
            return Apply(helper, tuple(substitute(arg, values) for arg in args))
        case Each(name, source, test, item):
            inner = {key: value for key, value in values.items() if key != name}
            source = substitute(source, values)
            return Each(name, source, substitute(test, inner), substitute(item, inner))
    return expr

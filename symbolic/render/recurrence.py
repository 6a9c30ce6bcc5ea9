"""A game's own equations: one for the mean payoff still to come at each roll and each choice."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.ir import Const, Expr, Op, Var
from symbolic.core.rounds import Choose, End, Go, Roll, Round, Test
from symbolic.core.values import Unset, literal
from symbolic.model.stages import ZERO, Stage, stages
from symbolic.render.document import Row
from symbolic.render.formula import RELATIONS, cases_latex, name_latex, number_latex, text_latex

_OR, _AND, _COMPARE, _SUM, _PRODUCT, _POWER, _ATOM = range(7)
_INFIX = {
    "or": (r"\text{ or }", _OR),
    "and": (r"\text{ and }", _AND),
    **{op: (RELATIONS[op], _COMPARE) for op in ("<", "<=", ">", ">=", "==", "!=", "in")},
    "+": ("+", _SUM),
    "-": ("-", _SUM),
    "*": (r"\cdot", _PRODUCT),
    "%": (r"\bmod", _PRODUCT),
}
_BRACKETS = {
    "()": ("(", ")"),
    "[]": ("[", "]"),
    "{}": (r"\{", r"\}"),
    "abs": ("|", "|"),
    "len": ("|", "|"),
    "floor": (r"\lfloor ", r"\rfloor "),
    "ceil": (r"\lceil ", r"\rceil "),
}
_WORDS = {"|": "or", "&": "and", "^": "xor", "~": "invert", "<<": "shl", ">>": "shr"}
_LONGEST_NAME = 24


@dataclass(frozen=True)
class WrittenRecurrence:
    """`rows[0]` gives the game's value V. `places` says where each other function belongs."""

    rows: list[Row]
    places: list[tuple[str, str, int]]
    """A function's symbol, "roll", "choice" or "loop", and the line of the source."""


def recurrence(program: ir.Program) -> WrittenRecurrence:
    events = (ir.Draw, ir.Choose)
    cuts = frozenset(point for point, step in enumerate(program.code) if isinstance(step, events))
    return _RecurrenceWriter(program, dict(stages(program, cuts))).recurrence()


class _RecurrenceWriter:
    def __init__(self, program: ir.Program, stages: dict[int, Stage]) -> None:
        self.program, self.stages = program, stages
        self.passed = {p: s.tree for p, s in stages.items() if p and _only_passes_on(s)}
        shown = [point for point in stages if point and point not in self.passed]
        self.names = {point: f"V_{{{number}}}" for number, point in enumerate(shown, 1)}

    def recurrence(self) -> WrittenRecurrence:
        rows, places = [Row("V", "=", self.body(self.stages[0].tree))], []
        for point, name in self.names.items():
            stage, step = self.stages[point], self.program.code[point]
            left = _applied(name, [_variable(variable) for variable in stage.variables])
            rows.append(Row(left, "=", self.body(stage.tree)))
            kind = {ir.Draw: "roll", ir.Choose: "choice"}.get(type(step), "loop")
            places.append((name, kind, step.line))
        return WrittenRecurrence(rows, places)

    def body(self, node: Round[Expr]) -> str:
        match node:
            case Roll(name, "flip", (chance,), then):
                heads, tails = (self.term(_given(then, name, side)) for side in (True, False))
                against = _printed(Op("-", (Const(1), chance)), _POWER)
                return rf"{_printed(chance, _PRODUCT)} \cdot {heads} + {against} \cdot {tails}"
            case Roll(name, "roll", (Op("d", (size,)),), then) if self.is_size(size):
                top, face = _printed(size), _variable(name)
                return rf"\frac{{1}}{{{top}}} \sum_{{{face} = 1}}^{{{top}}} {self.term(then)}"
            case Roll(name, kind, args, then):
                law = _printed(Op("pool", args) if kind == "pool" else args[0])
                return rf"\mathrm{{E}}_{{{_variable(name)} \sim {law}}} {self.term(then)}"
            case Choose():
                return self.choice(node)
        rows = list(self.cases(node, None))
        return rows[0][0] if len(rows) == 1 else cases_latex([*rows[:-1], (rows[-1][0], "")])

    def is_size(self, size: Expr) -> bool:
        if isinstance(size, Var) and size.name in self.program.defaults:
            return isinstance(self.program.defaults[size.name], int)
        arithmetic = isinstance(size, Op) and size.op in ("+", "-")
        return arithmetic or (isinstance(size, Const) and isinstance(size.value, int))

    def choice(self, node: Choose[Expr]) -> str:
        mine, theirs = (r"\max", r"\min") if self.program.goal == "max" else (r"\min", r"\max")
        if listed := _literals(node.options):
            values = [_given(node.then, node.name, option) for option in listed]
            rest = r"\left\{" + r",\ ".join(map(self.body, values)) + r"\right\}"
        else:
            rest = (
                rf"_{{{_variable(node.name)} \in {_printed(node.options)}}} {self.term(node.then)}"
            )
        if isinstance(node.opponent, Const):
            return (theirs if node.opponent.value else mine) + rest
        return cases_latex([(theirs + rest, _printed(node.opponent)), (mine + rest, "")])

    def term(self, node: Round[Expr]) -> str:
        """The body, in brackets if it is a sum."""
        match node:
            case End(payoff):
                return _printed(payoff, _PRODUCT)
            case Go(reward=reward) if _without_zeros(reward) != ZERO:
                return rf"\left({self.body(node)}\right)"
        return self.body(node)

    def cases(self, node: Round[Expr], test: Expr | None) -> Iterator[tuple[str, str]]:
        """Values with their conditions. The first one that holds applies."""
        condition = _printed(test) if test else ""
        match node:
            case Test():
                both = Op("and", (test, node.test)) if test else node.test
                yield from self.cases(node.then, both)
                yield from self.cases(node.otherwise, test)
            case End(Op("if", (inner, then, otherwise))):
                yield from self.cases(Test(inner, End(then), End(otherwise)), test)
            case End(payoff):
                yield _printed(payoff), condition
            case Go(point, values, reward):
                while point in self.passed:
                    point = getattr(self.passed[point], "point", point)
                onward = _applied(self.names[point], list(map(_printed, values)))
                reward = _without_zeros(reward)
                yield (
                    (onward if reward == ZERO else f"{_printed(reward)} + {onward}"),
                    condition,
                )
            case _:
                yield text_latex("undefined"), condition


def _without_zeros(reward: Expr) -> Expr:
    """A tally that is paid at a rate opens by earning 0 times that rate, which is not shown."""
    match reward:
        case Op("*" | "/" | "neg", (first, *_)) if _without_zeros(first) == ZERO:
            return ZERO
        case Op("+", terms):
            left = tuple(term for term in map(_without_zeros, terms) if term != ZERO)
            return Op("+", left) if len(left) == 2 else next(iter(left), ZERO)
    return reward


def _literals(options: Expr) -> list[ir.Value]:
    """The options, if they are written out as constants."""
    if not isinstance(options, Op) or options.op not in ("[]", "()", "{}"):
        return []
    values = [option.value for option in options.args if isinstance(option, Const)]
    return values if len(values) == len(options.args) else []


def _only_passes_on(stage: Stage) -> bool:
    node = stage.tree
    same = tuple(map(Var, stage.variables))
    return isinstance(node, Go) and node == Go(max(node.point, stage.point + 1), same, ZERO)


def _given(node: Round[Expr], name: str, value: ir.Value) -> Round[Expr]:
    """A tree with the outcome `name` known, and the tests that this settles taken away."""

    def known(expr: Expr) -> Expr:
        return _settled(ir.substitute(expr, {name: Const(value)}))

    match node:
        case Test():
            test = known(node.test)
            then, otherwise = _given(node.then, name, value), _given(node.otherwise, name, value)
            if isinstance(test, Const):
                return then if test.value else otherwise
            return Test(test, then, otherwise)
        case Go(point, values, reward):
            return Go(point, tuple(map(known, values)), known(reward))
        case End(payoff):
            return End(known(payoff))
    return node


def _settled(expr: Expr) -> Expr:
    if not isinstance(expr, Op):
        return expr
    match expr.op, tuple(map(_settled, expr.args)):
        case "==" | "!=" as op, (Const(a), Const(b)):
            return Const((a == b) == (op == "=="))
        case "not", (Const(a),):
            return Const(not a)
        case "if", (Const(test), then, otherwise):
            return then if test else otherwise
        case op, args:
            return Op(op, args)
    return expr


def _variable(name: str) -> str:
    stem, _, mark = name.replace("#at", "#").partition("#")
    stem = {"_": "round", "roll": "f", "pool": "h", "choice": "c", "item": "i"}.get(stem, stem)
    stem = stem if len(stem) <= _LONGEST_NAME else stem[: _LONGEST_NAME - 3] + "..."
    return name_latex(stem) + "'" * (bool(mark) and len(stem) == 1 and "#at" not in name)


def _applied(function: str, args: list[str]) -> str:
    return rf"{function}\left({', '.join(args)}\right)" if args else function


def _printed(expr: Expr, least: int = _OR) -> str:
    """An expression, in brackets if it binds more loosely than `least`."""
    text, level = _parts(expr)
    return text if level >= least else rf"\left({text}\right)"


def _parts(expr: Expr) -> tuple[str, int]:
    match expr:
        case Const(value) if isinstance(value, int | Fraction) and not isinstance(value, bool):
            return number_latex(value), _SUM if value < 0 else _ATOM if value == int(
                value
            ) else _PRODUCT
        case Const(value):
            return text_latex("–" if isinstance(value, Unset) else literal(value)[:40]), _ATOM
        case Var(name):
            return _variable(name), _ATOM
        case ir.Apply(name, args):
            return _applied(text_latex(name), list(map(_printed, args))), _ATOM
        case ir.Each(name, source, test, item):
            condition = "" if test == Const(True) else rf",\ {_printed(test)}"
            inside = rf"{_printed(item)} : {_variable(name)} \in {_printed(source)}{condition}"
            return rf"\left[{inside}\right]", _ATOM
    return _operation(expr.op, expr.args)


def _operation(op: str, args: tuple[Expr, ...]) -> tuple[str, int]:
    plain = list(map(_printed, args))
    if op in _INFIX:
        sign, level = _INFIX[op]
        right = level + (op not in ("and", "or"))
        return f"{_printed(args[0], level)} {sign} {_printed(args[1], right)}", level
    if op in _BRACKETS:
        return r"\left{}{}\right{}".format(
            _BRACKETS[op][0], ", ".join(plain), _BRACKETS[op][1]
        ), _ATOM
    match op:
        case "/":
            return rf"\frac{{{plain[0]}}}{{{plain[1]}}}", _PRODUCT
        case "//":
            return _operation("floor", (Op("/", args),))
        case "**":
            return f"{{{_printed(args[0], _ATOM)}}}^{{{plain[1]}}}", _POWER
        case "neg":
            return f"-{_printed(args[0], _PRODUCT)}", _SUM
        case "not":
            return rf"\text{{not }} {_printed(args[0], _SUM)}", _COMPARE
        case "if":
            return cases_latex([(plain[1], plain[0]), (plain[2], "")]), _SUM
        case "index" | "slice":
            ends = ["" if arg == Const(None) else _printed(arg) for arg in args[1:]]
            inside = "{:}".join(ends).removesuffix("{:}")
            return rf"{_printed(args[0], _ATOM)}\left[{inside}\right]", _ATOM
        case "option":
            return _parts(args[0])
    return _applied(
        rf"\operatorname{{{_WORDS.get(op) or op.strip('.').replace('_', '')}}}", plain
    ), _ATOM

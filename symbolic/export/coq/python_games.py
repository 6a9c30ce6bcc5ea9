"""A game with any kind of state, defined over Python's values from its compiled rules."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction

from symbolic.core import ir
from symbolic.core.numbers import Number
from symbolic.core.operations import options
from symbolic.core.rounds import Choose, End, Go, Mix, Roll, Round, Test
from symbolic.export.coq.definitions import Definition, numeric_parameters
from symbolic.export.coq.expressions import CoqExpressions, Names, bind, constant
from symbolic.export.coq.syntax import Text, binders, call, numeral, rational, refuse, word, wrapped
from symbolic.export.coq.tables import Key, pick_of
from symbolic.export.coq.terms import Show
from symbolic.kernel.games import Play
from symbolic.kernel.terms import Term, is_natural
from symbolic.model.machine import LAWS, Machine
from symbolic.model.stages import stages

PYTHON_SCOPES = """\
Import Values Dice Values.Python.
Local Open Scope Z_scope. Local Open Scope string_scope. Local Open Scope python_scope."""


class PythonGame(Definition):
    """The definition has a rational parameter for each that is a number."""

    def __init__(self, name: str, play: Play) -> None:
        self.stages = stages(play.program)
        super().__init__(name, play.program, numeric_parameters(play), self.stages)
        self._helpers: dict[str, str] = {}

    def argument(self, term: Term, show: Show) -> Text:
        return numeral(term.data) if is_natural(term) else rational(term.data)

    def source(self) -> str:
        names: Names = {}
        for parameter in self.program.parameters:
            names = bind(parameter, names)
        given = [names[each] for each in self.parameters]
        fixed = [
            wrapped(f"let {names[each]} : object := {constant(default)} in", 2)
            for each, default in self.program.defaults.items()
            if each not in self.parameters
        ]
        constructors, branches = [], []
        for point, stage in self.stages.items():
            local, variables = _entered(stage.variables, names)
            constructors.append(f"| {self.labels[point]}{binders(variables, 'object')}")
            branches.append(f"  | {' '.join([self.labels[point], *variables])} =>")
            branches += self._round(stage.tree, local, 6)
        rules = " ".join([f"{self.module}.rules", *(f"(Values.number {each})" for each in given)])
        return "\n".join([
            f"Module {self.module}.\n{PYTHON_SCOPES}",
            "\nInductive state :=",
            "\n".join(constructors) + ".\n",
            *self._helper_source(),
            f"Definition rules{binders(given, 'object')} (here : state) : draft state :=",
            *fixed,
            "  match here with",
            *branches,
            f"  end.\n\nEnd {self.module}.\n",
            f"Definition {self.name}{binders(given, 'Q')} : game {self.module}.state :=",
            wrapped(f"exact_game {self.aim} {self.constructor(0)} ({rules}).", 2),
        ])  # fmt: skip

    def _helper(self, name: str) -> str:
        return self._helpers.setdefault(name, f"{word(name)}'{len(self._helpers)}")

    def _round(self, node: Round[ir.Expr], names: Names, indent: int) -> list[str]:
        def show(expr: ir.Expr) -> Text:
            return CoqExpressions(lambda name: f"{self._helper(name)} patience")(expr, names)

        match node:
            case Test(test, then, otherwise):
                return [
                    wrapped(f"if truth {show(test).bracketed} then", indent),
                    *self._round(then, names, indent + 2),
                    wrapped("else", indent),
                    *self._round(otherwise, names, indent + 2),
                ]
            case Go(point, values, reward):
                leaf = call("earn", show(reward), call(self.labels[point], *map(show, values)))
                return [wrapped(leaf.text, indent)]
            case End(payoff):
                return [wrapped(call("finish", show(payoff)).text, indent)]
            case Roll(kind=kind, args=args):
                head = call(kind, *map(show, args if kind == "flip" else _with_die(args)))
            case Choose(opponent=ir.Const(False)):
                head = call("choose", show(node.options))
            case Choose():
                head = call("choose_by", show(node.opponent), show(node.options))
            case _:
                return [wrapped("stuck", indent)]
        inner = bind(node.name, names)
        *lines, last = self._round(node.then, inner, indent)
        return [wrapped(f"{head} (fun {inner[node.name]} =>", indent), *lines, f"{last})"]

    def _helper_source(self) -> list[str]:
        """The helpers with loops or recursion, as one function for each loop, that share fuel."""
        done: dict[str, list[str]] = {}
        while waiting := [name for name in self._helpers if name not in done]:
            done[waiting[0]] = self._helper_functions(waiting[0])
        functions = [each for listed in done.values() for each in listed]
        return ["Fixpoint " + "\nwith ".join(functions) + ".\n"] if functions else []

    def _helper_functions(self, name: str) -> list[str]:
        helper = self.program.helpers[name]
        show = CoqExpressions(lambda other: f"{self._helper(other)} fuel")

        def label(point: int) -> str:
            return self._helper(name) + (f"_from_{point}" if point else "")

        def body(node: Round[ir.Expr], names: Names) -> Text:
            match node:
                case Test(test, then, otherwise):
                    branches = f"then {body(then, names)} else {body(otherwise, names)}"
                    return Text(f"(if truth {show(test, names).bracketed} {branches})")
                case Go(point, values):
                    return call(f"{label(point)} fuel", *(show(each, names) for each in values))
                case End(payoff):
                    return show(payoff, names)
            return Text("Error")

        functions = []
        routine = replace(self.program, code=helper.code, live=helper.live)
        for point, stage in stages(routine).items():
            names, variables = _entered(stage.variables if point else helper.parameters, {})
            head = f"{label(point)} (fuel : nat){binders(variables, 'object')} {{struct fuel}}"
            rest = f"match fuel with O => Error | S fuel => {body(stage.tree, names)} end"
            functions.append(f"{head} : object :=\n{wrapped(rest, 2)}")
        return functions

    def explorer(self, machine: Machine) -> Callable[[Key], Round[Number]]:
        """What the round from each state can come to, in numbers."""

        def visit(node: Round[ir.Expr], known: Mapping[str, ir.Value]) -> Round[Number]:
            def value(expr: ir.Expr) -> ir.Value:
                return machine.evaluate(expr, known)

            match node:
                case Test(test, then, otherwise):
                    return visit(then if value(test) else otherwise, known)
                case Roll(name, kind, args, then):
                    total, outcomes = LAWS[kind](*map(value, args))
                    return Mix(tuple(
                        (Fraction(weight, total), visit(then, {**known, name: outcome}))
                        for outcome, weight in outcomes
                        if weight
                    ))  # fmt: skip
                case Choose(name=name, then=then):
                    offered = options(value(node.options))
                    return pick_of([visit(then, {**known, name: each}) for each in offered])
                case Go(point, values, reward):
                    return Go(point, tuple(map(value, values)), value(reward))
                case End(payoff):
                    return End(value(payoff))
            refuse("a game that can fail")

        def expand(key: Key) -> Round[Number]:
            stage = self.stages[key[0]]
            return visit(stage.tree, dict(zip(stage.variables, key[1], strict=True)))

        return expand


def _entered(variables: tuple[str, ...], names: Names) -> tuple[Names, list[str]]:
    for variable in variables:
        names = bind(variable, names)
    return names, [names[each] for each in variables]


def _with_die(args: tuple[ir.Expr, ...]) -> tuple[ir.Expr, ...]:
    """The arguments of a roll or a pool, with dice notation read as a die."""
    *count, die = args
    is_notation = isinstance(die, ir.Const) and isinstance(die.value, str)
    return (*count, ir.Op("d", (die,))) if is_notation else args

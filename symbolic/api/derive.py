"""`derive`: closed forms, with parameters left symbolic."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from textwrap import fill, wrap
from typing import Any

import sympy

from symbolic.api.files import spare_inputs
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.policies import listed_policies, told_policies
from symbolic.api.results import Result, Results, Status
from symbolic.api.shortening import by_mean, is_moment, shortened
from symbolic.api.solve import solve
from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.engine.facts import Answer, Fact
from symbolic.engine.orders import on_request
from symbolic.equations.assumptions import Requests
from symbolic.kernel.theorem import Theorem
from symbolic.methods.formulas import derive_formulas, later_answers
from symbolic.methods.initial_values import widened
from symbolic.methods.table import GUESS
from symbolic.reading.game import Game
from symbolic.render.naming import named
from symbolic.render.plain import formula_text, readable_text, symbol_names

WIDTH = 100
MOST_MOMENTS = 12


class Formulas(Results):
    """The closed forms that apply, as sympy objects in plain symbols named as in the game.

    `conditions` are those of the first formula on the parameters. Each result has all its own.
    `derivation`, `stated` and `shown` are for other parts of the package, and may change.
    """

    def __init__(
        self,
        results: Mapping[str, Result],
        method: str,
        derivation: Answer | None,
        formulas: Mapping[str, Fact],
        missing: Iterable[str] = (),
    ) -> None:
        super().__init__(results)
        self.missing = tuple(missing)
        self.method, self.derivation, self.stated = method, derivation, formulas
        self.checks = derivation.checks if derivation else ()
        first = next(iter(formulas.values()), None)
        symbols = derivation.setting.witness.keys() if derivation else set()
        where = first.where if first else ()
        self.conditions = tuple(_plain(each) for each in where if each.free_symbols <= symbols)

    def json(self) -> dict[str, Any]:
        found = {name: {"symbols": [], **entry} for name, entry in super().json().items()}
        missing = {"missing": list(self.missing)} if self.missing else {}
        return {**found, "method": self.method, "checked_at": list(self.checks), **missing}

    def explanation(self) -> str:
        """Why each earlier method did not apply, and why each formula without a proof has none."""
        declined = self.derivation.declined if self.derivation else {}
        lines = [f"not by {method}: {reason}" for method, reason in declined.items()]
        unproved = {name: result.json().get("unproved") for name, result in self.items()}
        lines += [f"{name} is not proved: {why}" for name, why in unproved.items() if why]
        return "\n".join(lines)

    def shown(self, name: str, mean: sympy.Expr) -> sympy.Basic:
        """A result as people should see it: a long moment is put in terms of the mean."""
        later = name != "mean" and is_moment(name) and f"{name}_by_mean" not in self.stated
        if later and self.derivation:
            hole = sympy.Symbol("#mean")
            if (short := by_mean(self.derivation, self.stated, hole, name)) is not None:
                return _plain(short).xreplace({hole: mean})
        return self[name].exact

    def _lines(self, name: str) -> list[str]:
        """The formula and its status, and then what each of its new letters stands for."""
        result = self[name]
        if name not in self.stated or self.derivation is None or result.fraction is not None:
            return [repr(result)]
        setting = self.derivation.setting
        short = named(self.shown(name, sympy.Symbol(setting.unused("mean"))), setting.unused)
        meanings = (f"with {letter} = {readable_text(part)}" for letter, part in short.names)
        told = told_policies(self.stated[name])
        policies = (row for each in told for row in wrap(each, WIDTH - 20, subsequent_indent="   "))
        return [f"{readable_text(short.expr)}  [{result.status}]", *meanings, *policies]

    def text(self) -> str:
        margin = " " * (2 + max(map(len, [*self, "checked"])))
        common = _where(next(iter(self.stated.values()), None), self.derivation)
        rows = []
        for name, result in self.items():
            first, *meanings = self._lines(name)
            rows += [f"{name:<{len(margin)}}{first}", *(margin + line for line in meanings)]
            formula = self.stated.get(name)
            note = result.note
            if formula and _where(formula, self.derivation) == common:
                note = _described(formula)
            rows += [fill(note, WIDTH, initial_indent=margin, subsequent_indent=margin)] * bool(
                note
            )
        cites = sorted({name for result in self.values() for name in result.cites})
        checks = f"against the exact solver at {'; '.join(self.checks)}" if self.checks else ""
        if self.derivation and not checks:
            checks = "not at any size: the exact solver could not take this game"
        notes = {
            "hint": "" if self.derivation else "for a formula, leave a parameter symbolic",
            "missing": f"no formula for {', '.join(self.missing)}" if self.missing else "",
            "where": common,
            "method": self.method,
            "checked": checks,
            "cites": ", ".join(cites),
        }
        return "\n".join(
            rows + [f"{key:<{len(margin)}}{text}" for key, text in notes.items() if text]
        )


def derive(
    game: GameLike,
    *symbols: str | sympy.Symbol,
    parameters: Mapping[str, Any] | None = None,
    policy: str | None = None,
    prove: bool = True,
    certificate: str | PathLike[str] | None = None,
    moments: int | None = None,
    pgf: bool | None = None,
    **more_parameters: Any,
) -> Formulas:
    """The closed forms of a game, with the parameters named in `symbols` left symbolic.

    Other parameters are set by keyword, as in `derive(game, "faces", minimum=0)`, or in the mapping
    `parameters`. A value given to a symbol says which range of it the formulas should cover.
    `moments=4` adds the moments up to that order, and `pgf=True` the generating function. If the
    game has a parameter of either name, the keyword sets that parameter.

    >>> derive("mlynar", "n")["variance_by_mean"]
    -mean**2 - mean + 2*n  [proved]
    """
    game = load_game(game)
    names = _names(game, symbols)
    asked = {"moments": moments, "pgf": pgf}
    own = {key: x for key, x in asked.items() if key in game.compile().parameters and x is not None}
    values = game.bind({**(parameters or {}), **more_parameters, **own})
    wanted = requests(**{key: x for key, x in asked.items() if key not in own and x is not None})
    return derive_with(game, names, values, wanted, policy, prove, certificate)


def requests(moments: object = 2, pgf: object = False) -> Requests:
    if type(moments) is not int or not 1 <= moments <= MOST_MOMENTS:
        cure = f"Give a whole number from 1 to {MOST_MOMENTS}."
        raise BadInput(f"{moments!r} is not an order of moments", cure)
    if not isinstance(pgf, bool):
        raise BadInput(f"`pgf` is {pgf!r}", "Give True or False.")
    return Requests(max(moments, 2), pgf)


def derive_with(
    game: Game,
    symbols: Iterable[str],
    values: Mapping[str, ir.Value],
    wanted: Requests,
    policy: str | None,
    prove: bool,
    certificate: str | PathLike[str] | None,
) -> Formulas:
    """`derive`, where no name of a parameter can be taken for that of an option."""
    names = _names(game, tuple(symbols))
    spare_inputs(certificate, game.file)
    if certificate is not None and not prove:
        raise BadInput("a certificate needs a proof", "Ask for one of the two only.")
    program = game.compile(policy)
    derivation = _derivation(program, values, names, wanted)
    theorems, unproved = _proofs(derivation, prove) if derivation else ({}, {})
    formulas: dict[str, Fact] = {}
    if derivation and prove:
        derivation, theorems, unproved = _proved_otherwise(derivation, theorems, unproved)
    if derivation:
        formulas, theorems = shortened(derivation, _strongest(derivation, theorems), theorems)
    results = {
        name: _result(fact, derivation, theorems.get(name), unproved.get(name, ""))
        for name, fact in formulas.items()
    }
    method = derivation.method if derivation else ""
    if not names and "mean" not in results:
        try:
            solution = solve(game, values, policy=policy, prove=prove)
        except NoAnswer:
            if not results:
                raise
        else:
            method, results["mean"] = method or solution.method, solution["value"]
            theorems |= {"mean": solution.theorem} if solution.theorem else {}
            if derivation is None and "variance" in solution:
                results["variance"] = solution["variance"]
    if certificate is not None:
        _certify(certificate, theorems)
    missing = [name for name in on_request(*wanted) if name not in results]
    return Formulas(results, method, derivation, formulas, missing)


def _names(game: Game, symbols: tuple[Any, ...]) -> tuple[str, ...]:
    if not all(isinstance(symbol, str | sympy.Symbol) for symbol in symbols):
        raise BadInput("symbols are given by name, one at a time", 'Write derive(game, "n", "p").')
    names = tuple(name for symbol in symbols for name in str(symbol).replace(",", " ").split())
    for name in names:
        game.check_parameter(name)
    return names


def _derivation(
    program: ir.Program, values: Mapping[str, ir.Value], names: tuple[str, ...], wanted: Requests
) -> Answer | None:
    """With no symbols, a game that has no structure to show still has its exact value."""
    try:
        return derive_formulas(program, values, names, *wanted)
    except NoAnswer:
        if names:
            raise
        return None


def _proofs(derivation: Answer, wanted: bool) -> tuple[dict[str, Theorem], dict[str, str]]:
    if not wanted:
        return {}, dict.fromkeys(derivation.facts, "no proof was asked for")
    from symbolic.prove.certify import Certifier

    return Certifier(derivation).all()


def _proved_otherwise(
    derivation: Answer, theorems: dict[str, Theorem], unproved: dict[str, str]
) -> tuple[Answer, dict[str, Theorem], dict[str, str]]:
    """A moment that has a witness and no proof may be proved from the next method's witness."""
    facts = dict(derivation.facts)
    names = [name for name in unproved if is_moment(name) and facts[name].witness is not None]
    if names and (later := next(later_answers(derivation, but=[GUESS]), None)):
        known = derivation.setting.facts
        wide = {
            name: fact
            for name, fact in later.facts.items()
            if name in names and later.setting.facts.includes(known)
        }
        more = _proofs(replace(later, facts=wide), True)[0]
        facts |= {name: wide[name] for name in more}
        theorems = {name: each for name in facts if (each := (theorems | more).get(name))}
        unproved = {name: reason for name, reason in unproved.items() if name not in more}
    return replace(derivation, facts=facts), theorems, unproved


def _strongest(derivation: Answer, theorems: Mapping[str, Theorem]) -> dict[str, Fact]:
    """A proved formula is given as it was proved. The others are taken down to the least size."""
    if theorems.keys() >= derivation.facts.keys():
        return dict(derivation.facts)
    wide = widened(derivation).facts
    return {name: f if name in theorems else wide[name] for name, f in derivation.facts.items()}


def _result(
    formula: Fact, derivation: Answer | None, theorem: Theorem | None, unproved: str
) -> Result:
    status = (
        Status.PROVED if theorem else Status.CONJECTURED if formula.guessed else Status.COMPUTED
    )
    expr, where = _plain(formula.everywhere), _where(formula, derivation)
    conditions = [*formula.where]
    return Result(
        status,
        expr,
        cites=tuple(theorem.cites) if theorem else (),
        theorem=theorem,
        note=_described(formula) + (f"; where {where}" if where else ""),
        chains=formula.working,
        conditions=tuple(map(_plain, conditions)),
        extra={
            "symbols": symbol_names(expr, *conditions),
            "conditions": list(map(formula_text, conditions)),
            "integers": _integers(formula, derivation),
            **({"unproved": unproved} if unproved else {}),
            **({"policies": listed_policies(formula)} if formula.policies else {}),
        },
    )


def _plain(expr: sympy.Basic) -> sympy.Basic:
    """In symbols without assumptions, so that `subs("n", 6)` and `Symbol("n")` find them."""
    symbols = {symbol: sympy.Symbol(symbol.name) for symbol in expr.atoms(sympy.Symbol)}
    for hidden, other in ((sympy.floor, sympy.ceiling), (sympy.ceiling, sympy.floor)):
        if sympy.Symbol(hidden.__name__) in symbols.values():  # The name no longer reads back.
            expr = expr.replace(hidden, lambda inner, other=other: -other(-inner))
    return expr.xreplace(symbols)


def _described(formula: Fact) -> str:
    return formula.meaning + (f", for {formula.valid}" if formula.valid else "")


def _integers(formula: Fact, derivation: Answer | None) -> list[str]:
    return [symbol.name for symbol in derivation.integers(formula)] if derivation else []


def _where(formula: Fact | None, derivation: Answer | None) -> str:
    if formula is None:
        return ""
    whole = [f"{name} is whole" for name in _integers(formula, derivation)]
    return ", ".join([*whole, *map(formula_text, formula.where)])


def _certify(path: str | PathLike[str], theorems: Mapping[str, Theorem]) -> None:
    from symbolic.api.check import write_certificate

    if not theorems:
        cause = "none of this game's formulas was proved, so there is no certificate to write"
        raise NoAnswer(cause, "Ask for the formulas without a certificate.")
    write_certificate(path, theorems)

"""`derive`: closed forms, with parameters left symbolic."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from textwrap import fill
from typing import Any

import sympy

from symbolic.api.files import spare_inputs
from symbolic.api.libraries import GameLike, load_game
from symbolic.api.results import Result, Results, Status
from symbolic.api.solve import solve
from symbolic.core import ir
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.engine.formula import Derivation, Formula
from symbolic.frontend.game import Game
from symbolic.kernel.theorem import Theorem
from symbolic.methods.derivation import derive_formulas
from symbolic.methods.initial_values import widened
from symbolic.render.plain import formula_text, symbol_names

WIDTH = 100


class Formulas(Results):
    """The closed forms that apply, as sympy objects in plain symbols named as in the game.

    `conditions` are those of the first formula; `result.note` and the JSON give each one's own.
    `derivation` and `stated` are for other parts of the package, and may change.
    """

    def __init__(
        self,
        results: Mapping[str, Result],
        method: str,
        derivation: Derivation | None,
        formulas: Mapping[str, Formula],
    ) -> None:
        super().__init__(results)
        self.method, self.derivation, self.stated = method, derivation, formulas
        self.checks = derivation.checks if derivation else ()
        first = next(iter(formulas.values()), None)
        self.conditions = tuple(map(_plain, first.conditions)) if first else ()

    def json(self) -> dict[str, Any]:
        found = {name: {"symbols": [], **entry} for name, entry in super().json().items()}
        return {**found, "method": self.method, "checked_at": list(self.checks)}

    def text(self) -> str:
        margin = " " * (2 + max(map(len, [*self, "checked"])))
        common = _where(next(iter(self.stated.values()), None), self.derivation)
        rows = []
        for name, result in self.items():
            rows.append(f"{name:<{len(margin)}}{result!r}")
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
    **more_parameters: Any,
) -> Formulas:
    """The closed forms of a game, with the parameters named in `symbols` left symbolic.

    Other parameters are set by keyword, as in `derive(game, "faces", minimum=0)`, or in the mapping
    `parameters`. A value given to a symbol says which range of it the formulas should cover.

    >>> derive("mlynar", "n")["variance_by_mean"]
    -mean**2 - mean + 2*n  [proved]
    """
    game = load_game(game)
    names = _names(game, symbols)
    values = game.bind({**(parameters or {}), **more_parameters})
    spare_inputs(certificate, game.file)
    if certificate is not None and not prove:
        raise BadInput("a certificate needs a proof", "Ask for one of the two only.")
    program = game.compile(policy)
    derivation = _derivation(program, values, names)
    theorems = _proofs(derivation) if derivation and prove else {}
    formulas = _strongest(derivation, theorems) if derivation else {}
    results = {name: _result(f, derivation, theorems.get(name)) for name, f in formulas.items()}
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
    return Formulas(results, method, derivation, formulas)


def _names(game: Game, symbols: tuple[Any, ...]) -> tuple[str, ...]:
    if not all(isinstance(symbol, str | sympy.Symbol) for symbol in symbols):
        raise BadInput("symbols are given by name, one at a time", 'Write derive(game, "n", "p").')
    names = tuple(name for symbol in symbols for name in str(symbol).replace(",", " ").split())
    for name in names:
        game.check_parameter(name)
    return names


def _derivation(
    program: ir.Program, values: Mapping[str, ir.Value], names: tuple[str, ...]
) -> Derivation | None:
    """With no symbols, a game that has no structure to show still has its exact value."""
    try:
        return derive_formulas(program, values, names)
    except NoAnswer:
        if names:
            raise
        return None


def _proofs(derivation: Derivation) -> dict[str, Theorem]:
    from symbolic.prove.games.deriving import prove_formulas

    found = prove_formulas(derivation)
    return {name: found[name] for name in found if not derivation.formulas[name].exceptions}


def _strongest(derivation: Derivation, theorems: Mapping[str, Theorem]) -> dict[str, Formula]:
    """A proved formula is given as it was proved. The others are taken down to the least size."""
    if theorems.keys() >= derivation.formulas.keys():
        return dict(derivation.formulas)
    wide = widened(derivation).formulas
    return {name: f if name in theorems else wide[name] for name, f in derivation.formulas.items()}


def _result(formula: Formula, derivation: Derivation | None, theorem: Theorem | None) -> Result:
    status = (
        Status.PROVED if theorem else Status.CONJECTURED if formula.guessed else Status.COMPUTED
    )
    expr, where = _plain(formula.everywhere), _where(formula, derivation)
    conditions = [*formula.conditions]
    return Result(
        status,
        expr,
        cites=tuple(theorem.cites) if theorem else (),
        theorem=theorem,
        note=_described(formula) + (f"; where {where}" if where else ""),
        chains=formula.chains,
        extra={
            "symbols": symbol_names(expr, *conditions),
            "conditions": list(map(formula_text, conditions)),
            "integers": _integers(derivation),
        },
    )


def _plain(expr: sympy.Basic) -> sympy.Basic:
    """In symbols without assumptions, so that `subs("n", 6)` and `Symbol("n")` find them."""
    symbols = {symbol: sympy.Symbol(symbol.name) for symbol in expr.atoms(sympy.Symbol)}
    for hidden, other in ((sympy.floor, sympy.ceiling), (sympy.ceiling, sympy.floor)):
        if sympy.Symbol(hidden.__name__) in symbols.values():  # The name no longer reads back.
            expr = expr.replace(hidden, lambda inner, other=other: -other(-inner))
    return expr.xreplace(symbols)


def _described(formula: Formula) -> str:
    return formula.meaning + (f", for {formula.valid}" if formula.valid else "")


def _integers(derivation: Derivation | None) -> list[str]:
    symbols = derivation.setting.symbols if derivation else {}
    return [name for name, symbol in symbols.items() if symbol.is_integer]


def _where(formula: Formula | None, derivation: Derivation | None) -> str:
    whole = [f"{name} is whole" for name in _integers(derivation)]
    return ", ".join([*whole, *map(formula_text, formula.conditions)]) if formula else ""


def _certify(path: str | PathLike[str], theorems: Mapping[str, Theorem]) -> None:
    from symbolic.api.check import write_certificate

    if not theorems:
        cause = "none of this game's formulas was proved, so there is no certificate to write"
        raise NoAnswer(cause, "Ask for the formulas without a certificate.")
    write_certificate(path, theorems)

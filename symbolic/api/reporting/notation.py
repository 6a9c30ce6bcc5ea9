"""The kernel's terms in the notation of one document, which says what each letter stands for."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import chain, count
from typing import Any

import sympy

from symbolic.algebra.conditions import needed
from symbolic.api.reporting.blocks import in_brief
from symbolic.core import ir
from symbolic.engine.binomials import as_binomial
from symbolic.engine.translate import with_notation
from symbolic.kernel import games, rules
from symbolic.kernel.games import Play
from symbolic.kernel.terms import (
    INTEGER,
    ONE,
    PROPOSITION,
    ZERO,
    Term,
    fresh,
    fun,
    real,
)
from symbolic.prove.arithmetic.arith import attempt
from symbolic.prove.arithmetic.definitions import is_plain
from symbolic.prove.logic.steps import guards
from symbolic.prove.matching import is_same, values_for
from symbolic.prove.outline import Abbreviation, Grid
from symbolic.render import document as doc
from symbolic.render.formula import (
    RELATIONS,
    bracketed,
    cases_latex,
    conditions_latex,
    latex,
    name_latex,
)
from symbolic.render.letters import Letters
from symbolic.render.markup import marked
from symbolic.render.naming import named, with_complements

_SIGNS = {"=": "=", "<=": r"\le", "<": "<"}
_TURNED = {"=": "=", r"\le": r"\ge", "<": ">", r"\ne": r"\ne"}
_JOINTS = {"and": r" \text{ and } ", "or": r" \text{ or } ", "iff": r" \iff "}
_PAYOFF = real("payoff#")
_SPECIAL = {
    sympy.harmonic: r"Write $H_n$ for the harmonic number $1 + 1/2 + \dots + 1/n$.",
    sympy.uppergamma: r"Write $\Gamma(a, z)$ for the incomplete gamma function, which is "
    r"$\int_z^\infty t^{a-1} e^{-t} \, dt$.",
}
_HARMONIC_OF_ORDER = r"Write $H_n^{(r)}$ for $1 + 1/2^r + \dots + 1/n^r$."


class _Set(sympy.Symbol):  # type: ignore[misc]
    """A part that is already LaTeX. In a product it stands where a function would."""

    __slots__ = ()

    def _latex(self, printer: Any) -> str:
        return str(self.name)

    @classmethod
    def class_key(cls) -> tuple[int, int, str]:
        return 4, 10**4, "Set"


@dataclass(frozen=True)
class _Game:
    """A game, a policy and a start, with its letter and the parameters that go without saying."""

    letter: str
    settled: Mapping[str, Term]


class Notation:
    """Writes terms, and keeps the definitions that the reader has yet to be given."""

    def __init__(self, letters: Letters) -> None:
        self.letters = letters
        self._abbreviations: dict[Abbreviation, str] = {}
        self._games: dict[tuple[str, str | None, int], _Game] = {}
        self._introduced: set[object] = set()
        self._owed: list[doc.Block] = []
        self._names: dict[str, None] = {}
        self._defining: list[Abbreviation] = []
        self._payoff = "G"

    def know_game(self, program: ir.Program, letter: str, settled: Mapping[str, Term]) -> None:
        """The document has said already that this letter is the game's payoff."""
        self._games[program.source, program.policy, 0] = _Game(letter, settled)

    def know_names(self, names: Iterable[str]) -> None:
        self._introduced.update(names)

    def learn(self, abbreviations: Iterable[Abbreviation]) -> None:
        for each in abbreviations:
            if not any(is_same(each, other) for other in self._abbreviations):
                self._abbreviations[each] = self._free(name_latex(each.letter))

    def introduce(self, *abbreviations: Abbreviation) -> list[doc.Block]:
        self.learn(abbreviations)
        for each in abbreviations:
            self.formula(each.body)
        return self.owed()

    def owed(self) -> list[doc.Block]:
        """The definitions of the letters that were first written since the last call."""
        new = [name for name in self._names if name not in self._introduced]
        self._introduced.update(new)
        legend = self.letters.legend([name for name in new if "#" not in name]) if new else ()
        blocks, self._owed = self._owed, []
        return [*([doc.Paragraph(legend)] if legend else []), *blocks]

    def letter_for(self, part: Term) -> str | None:
        """The letter of the abbreviation that the term is an instance of."""
        found = (letter for each, letter in self._abbreviations.items() if values_for(each, part))
        return next(found, None)

    def formula(self, whole: Term) -> str:
        if whole.sort is not PROPOSITION:
            return latex(self.expression(whole))
        return r" \text{ and } ".join(" ".join(filter(None, row)) for row in self._rows(whole))

    def expression(self, whole: Term) -> sympy.Basic:
        return self._introducing(with_notation(whole, self._special))

    def rows(self, whole: Term) -> list[doc.Row]:
        """A display. Each part of a conjunction has a row."""
        if whole.sort is not PROPOSITION:
            return [doc.Row("", "", self.formula(whole))]
        *first, last = self._rows(whole)
        return [*(doc.Row(a, sign, f"{b},") for a, sign, b in first), doc.Row(*last)]

    def lettered(self, expr: sympy.Basic) -> str:
        """An expression of sympy, in this document's letters."""
        return latex(self._introducing(sympy.S(expr)), self._variable)

    def lettered_conditions(self, conditions: Iterable[sympy.Basic]) -> str:
        return conditions_latex(needed(conditions), self._variable)

    def equation(self, left: str, right: Term | sympy.Basic) -> list[doc.Row]:
        """A display of `left = right`, and of the letters that a long formula gives its parts."""
        is_term = isinstance(right, Term)
        whole = self.expression(right) if isinstance(right, Term) else self._introducing(right)
        short, show = named(whole, self._local), latex if is_term else self.lettered
        rows = [doc.Row(left, "=", show(short.expr))]
        for place, (letter, part) in enumerate(short.names):
            lead = r"\text{where }" if place == 0 else r"\text{and }"
            rows.append(doc.Row(f"{lead} {latex(letter)}", "=", show(part)))
        marks = [","] * (len(rows) - 1) + ["."]
        return [replace(row, right=row.right + end) for row, end in zip(rows, marks, strict=True)]

    def _local(self, wish: str) -> str | None:
        return wish if self._is_free(wish) else None

    def _is_free(self, letter: str) -> bool:
        taken = {*self._abbreviations.values(), *(game.letter for game in self._games.values())}
        return letter not in taken and self.letters.is_free(letter)

    def _introducing(self, expr: sympy.Basic) -> sympy.Basic:
        """With q for 1 − p. That, and each special function, is owed its definition once."""
        short = with_complements(expr, self._local)
        said = [f"Write ${latex(q)}$ for ${latex(part)}$." for q, part in short.names]
        said += [text for function, text in _SPECIAL.items() if expr.has(function)]
        if any(len(each.args) > 1 for each in expr.atoms(sympy.harmonic)):
            said.append(_HARMONIC_OF_ORDER)
        self._owed += [doc.Paragraph(marked(t)) for t in said if t not in self._introduced]
        self._introduced.update(said)
        return short.expr

    def lines(self, lines: Sequence[tuple[sympy.Basic, str, sympy.Basic]]) -> list[doc.Row]:
        marks = [","] * (len(lines) - 1) + [""]
        return [
            doc.Row(self.lettered(left), RELATIONS[sign], self.lettered(right) + mark)
            for (left, sign, right), mark in zip(lines, marks, strict=True)
        ]

    def table(self, grid: Grid) -> doc.Table:
        def cell(hole: Any) -> doc.Text:
            if isinstance(hole, int | Fraction):
                return in_brief(Fraction(hole))
            return hole if isinstance(hole, str) else doc.Math(self.lettered(hole))

        return doc.Table(list(map(cell, grid.columns)), [list(map(cell, r)) for r in grid.rows])

    def conditions(self, conditions: Sequence[Term]) -> str:
        """Less any that the others imply."""
        kept = list(dict.fromkeys(_conjuncts(conditions)))
        for each in [*kept]:
            others = [rules.assume(other) for other in kept if other is not each]
            if is_plain(each) and attempt(each, *others, degree=1, unfold=False):
                kept.remove(each)
        return r",\ ".join(" ".join(filter(None, row)) for row in self._conjunction(kept))

    def _rows(self, claim: Term) -> list[tuple[str, str, str]]:
        match claim.op, claim.args:
            case "and", parts:
                return self._conjunction(parts)
            case "not", (inside,) if inside.op == "=":
                return [self._compared(inside.args[0], r"\ne", inside.args[1])]
            case "not", (inside,) if inside.op in _SIGNS:
                sign = "<" if inside.op == "<=" else r"\le"
                return [self._compared(inside.args[1], sign, inside.args[0])]
            case "not", (inside,):
                return [("", "", rf"\text{{not }} \left({self.formula(inside)}\right)")]
            case op, (left, right) if op in _SIGNS:
                return [self._compared(left, _SIGNS[op], right)]
            case "or" | "iff", parts:
                return [("", "", _JOINTS[claim.op].join(self._inner(p, claim) for p in parts))]
            case "implies", _:
                supposed, rest = guards(claim)
                given = self.conditions(supposed)
                return (
                    [(given, r"\implies", self._inner(rest, claim))] if given else self._rows(rest)
                )
            case "forall", (function,):
                name = fresh("k" if function.data is INTEGER else "x", function.data, claim)
                kind = "integer" if function.data is INTEGER else "real"
                body = self.formula(function(name))
                return [("", "", rf"{body} \text{{ for every {kind} }} {self.formula(name)}")]
            case "game", (*_, function):
                size = games.expectation(claim, fun(_PAYOFF, abs(function(_PAYOFF))))
                return [(self.formula(size), "<", r"\infty")]
            case "tends_to", (function, limit):
                name = fresh("n", INTEGER, claim)
                expr = self.expression(function(name))
                shown = rf"\left({latex(expr)}\right)" if expr.is_Add else latex(expr)
                lim = rf"\lim_{{{self.formula(name)} \to \infty}} {shown}"
                return [(lim, "=", self.formula(limit))]
        return [("", "", rf"\text{{{claim.op}}}")]

    def _inner(self, part: Term, outer: Term) -> str:
        text = self.formula(part)
        loose = part.op in ("implies", "iff", "forall") or (outer.op == "or" and "{ and }" in text)
        return rf"\left({text}\right)" if loose else text

    def _compared(self, left: Term, sign: str, right: Term) -> tuple[str, str, str]:
        low, high = self.expression(left), self.expression(right)
        if (low.is_number and not high.is_number) or _PAYOFF in right.free - left.free:
            return latex(high), _TURNED[sign], latex(low)
        return latex(low), sign, latex(high)

    def _conjunction(self, claims: Sequence[Term]) -> list[tuple[str, str, str]]:
        """Each part once. a ≤ x and x ≤ b make one chain, or a bound on a distance."""
        parts, rows = list(dict.fromkeys(_conjuncts(claims))), []
        while parts:
            part = parts.pop(0)
            pairs = ((a, b) for o in parts for a, b in ((part, o), (o, part)) if _link(a, b))
            if (pair := next(pairs, None)) is not None:
                parts.remove(pair[pair[0] is part])
                rows.append(self._between(*pair))
            elif part.op in ("or", "implies", "iff") and (rows or parts):
                rows.append(("", "", rf"\left({self.formula(part)}\right)"))
            else:
                rows += self._rows(part)
        return rows

    def _between(self, lower: Term, upper: Term) -> tuple[str, str, str]:
        low, (middle, high) = lower.args[0], upper.args
        if lower.op == upper.op and (low.op, high.op) == ("-", "+") and low.args == high.args:
            centre, radius = map(self.expression, low.args)
            if not radius.is_Integer:
                distance = latex(self.expression(middle))
                if centre != 0:
                    distance += f" - {_subtrahend(centre)}"
                return rf"\left|{distance}\right|", _SIGNS[upper.op], latex(radius)
        rest = f"{self.formula(middle)} {_SIGNS[upper.op]} {self.formula(high)}"
        return self.formula(low), _SIGNS[lower.op], rest

    def _special(self, part: Term) -> sympy.Basic | None:
        if part is _PAYOFF:
            return _Set(self._payoff)
        if part.op == "variable":
            return sympy.Symbol(self._variable(part.data[0]))
        for each in sorted(self._abbreviations, key=lambda each: -each.body.depth):
            if each not in self._defining and (values := values_for(each, part)) is not None:
                return _Set(self._abbreviated(each, [values[name] for name in each.variables]))
        match part.op, part.args:
            case "game", _:
                return _Set(self._quantity(part))
            case "if", (_, _, inside) if part is not abs(inside) and not as_binomial(part):
                return _Set(self._choice(part))
            case "gauss", (end,):
                return _Set(rf"\int_0^{{{self.formula(end)}}} e^{{-u^2/2}} \, du")
        return None

    def _variable(self, name: str) -> str:
        """A variable of a tactic's own, such as `j#survival` or `k_`, goes by its stem."""
        stem = name.partition("#")[0]
        if len(stem.rstrip("_")) == 1:
            return stem[:2]
        self._names[name] = None
        return self.letters.of(name)

    def _choice(self, part: Term) -> str:
        test, then, otherwise = part.args
        if (then, otherwise) == (ONE, ZERO):
            return rf"\left[{self.formula(test)}\right]"
        if test.op in ("<", "<=") and set(test.args) == {then, otherwise}:
            name = r"\min" if then is test.args[0] else r"\max"
            return rf"{name}\left({self.formula(then)}, {self.formula(otherwise)}\right)"
        rows = []
        while part.op == "if":
            rows.append((self.formula(part.args[1]), self.formula(part.args[0])))
            part = part.args[2]
        return cases_latex([*rows, (self.formula(part), "")])

    def _abbreviated(self, each: Abbreviation, values: Sequence[Term]) -> str:
        letter = self._abbreviations[each]
        if each not in self._introduced:
            self._introduced.add(each)
            if each.meaning and each.body.op == "game" and Play.of(each.body).start:
                left = doc.Math(self._applied(letter, each.variables))
                self._owed.append(
                    doc.paragraph("Write ", left, " for ", *marked(each.meaning), ".")
                )
                return self._applied(letter, values)
            self._defining.append(each)
            right = self.formula(each.body)
            self._defining.pop()
            self._owed += _definition(self._applied(letter, each.variables), right, each.meaning)
        return self._applied(letter, values)

    def _applied(self, letter: str, values: Sequence[Term]) -> str:
        return f"{letter}{bracketed(', '.join(map(self.formula, values)))}" if values else letter

    def _free(self, letter: str) -> str:
        others = (f"{letter}_{{{number}}}" for number in count(1))
        return next(filter(self._is_free, chain([letter], others)))

    def _quantity(self, part: Term) -> str:
        play, about = Play.of(part), part.data
        game = self._game(part, play)
        named = (
            f"{self.formula(real(name))} = {self.formula(value)}"
            for name, value in play.arguments.items()
            if value is not game.settled.get(name) and value.data != (name, value.sort)
        )
        payoff = game.letter
        if changed := ", ".join(named):
            payoff = f"{{{payoff}}}_{{{changed}}}" if "_" in payoff else f"{payoff}_{{{changed}}}"
        payoff, own = self._applied(payoff, play.values), part.args[len(about.parameters) :]
        match about.quantity:
            case "value" if play.program.has_choices:
                return payoff if play.start else f"v{payoff.removeprefix(game.letter[0])}"
            case "value":
                return rf"\mathrm{{E}}{bracketed(payoff)}"
            case "variance":
                return rf"\operatorname{{Var}}{bracketed(payoff)}"
            case "pmf" | "cdf":
                sign = "=" if about.quantity == "pmf" else r"\le"
                return rf"\mathrm{{P}}{bracketed(f'{payoff} {sign} {self.formula(own[0])}')}"
        outer, self._payoff = self._payoff, payoff
        body = own[0](_PAYOFF)
        is_event = body.op == "if" and body.args[1:] == (ONE, ZERO)
        inside = self.formula(body.args[0] if is_event else body)
        self._payoff = outer
        return rf"\mathrm{{{'P' if is_event else 'E'}}}{bracketed(inside)}"

    def _game(self, part: Term, play: Play) -> _Game:
        program = play.program
        key = (program.source, program.policy, play.start)
        if key not in self._games:
            numbers = {name: value for name, value in play.arguments.items() if not value.free}
            later = play.start and program.has_choices
            game = self._games[key] = _Game(self._free("U" if later else "G"), numbers)
            state = [real(name) for name in program.live[play.start]] if play.start else []
            letter = self._applied(game.letter, state)
            if program.has_choices:
                letter = letter if later else f"v{letter[1:]}"
            what = "the best mean payoff" if program.has_choices else "the payoff"
            said: list[doc.Span] = ["Let ", doc.Math(letter), f" be {what} of the game "]
            said.append(doc.Mono(program.name))
            if numbers:
                pairs = (f"{self.formula(real(k))} = {self.formula(v)}" for k, v in numbers.items())
                said += [" with ", doc.Math(r",\ ".join(pairs))]
            if play.start:
                said.append(f", played on from line {program.code[play.start].line}")
            if program.policy:
                said += [", under the policy ", doc.Mono(program.policy)]
            self._owed.append(doc.paragraph(*said, "."))
        return self._games[key]


def _subtrahend(expr: sympy.Basic) -> str:
    text = latex(expr)
    return rf"\left({text}\right)" if expr.is_Add or text.startswith("-") else text


def _definition(left: str, right: str, meaning: str) -> list[doc.Block]:
    if meaning:
        lead = doc.paragraph("Write ", doc.Math(left), " for ", *marked(meaning), ":")
    else:
        lead = doc.paragraph("Put")
    return [lead, doc.Equations([doc.Row(left, "=", f"{right}.")])]


def _conjuncts(claims: Iterable[Term]) -> Iterable[Term]:
    for claim in claims:
        yield from _conjuncts(claim.args) if claim.op == "and" else [claim]


def _link(lower: Term, upper: Term) -> bool:
    ordered = lower.op in ("<", "<=") and upper.op in ("<", "<=")
    return ordered and lower.args[1] is upper.args[0] and lower.args[1].op != "number"

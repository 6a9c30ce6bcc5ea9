"""The one formula printer: sympy objects, numbers and names to LaTeX."""

import re
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import groupby, pairwise, permutations
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.printing.latex import LatexPrinter, greek_letters_set

from symbolic.algebra.arranging import arranged, terms_in_order
from symbolic.core.numbers import Number, number_text

RELATIONS = {
    "=": "=",
    "<": "<",
    ">": ">",
    "<=": r"\le",
    ">=": r"\ge",
    "==": "=",
    "!=": r"\ne",
    "~": r"\sim",
    "->": r"\to",
    "<=>": r"\iff",
    "in": r"\in",
}
_GREEK = {*greek_letters_set, "Gamma", "Delta", "Theta", "Lambda", "Sigma", "Phi", "Psi", "Omega"}
_FUNCTIONS = {"P": r"\mathrm{P}", "E": r"\mathrm{E}", "log": r"\log"}
_SIGNS = {sign: f"\\{sign}" for sign in "#$%&_{}"} | {"<": "<", ">": ">", "|": r"\vert"}
_SIGNS |= {"\\": r"\backslash", "^": r"\wedge", "~": r"\sim", "`": r"\grave{}"}
_CONNECTIVES = (sympy.And, sympy.Or, sympy.Implies, sympy.Equivalent, sympy.Xor)
_ROUND_ZEROS = 12
"""A number that ends in this many zeros is written with a power of ten."""


def text_latex(text: str, command: str = r"\text") -> str:
    """Words inside a formula. A sign that means something to TeX is set as mathematics."""
    runs = groupby(re.sub(r"\s", " ", text), key=_SIGNS.__contains__)
    parts = (
        "".join(f"{{{_SIGNS[sign]}}}" for sign in run) if signs else f"{command}{{{''.join(run)}}}"
        for signs, run in runs
    )
    return "".join(parts)


def is_letter(name: str) -> bool:
    """Whether a name is set as one letter, Latin or Greek, perhaps with an index or a prime."""
    return not name_latex(name).startswith((r"\mathit", r"\textit", "{"))


def name_latex(name: str) -> str:
    """A variable's name: a letter, a Greek letter, either with an index, or a word in italics."""
    stem = name.rstrip("0123456789")
    index = name[len(stem) :]
    stem = stem.removesuffix("_") if index else stem
    if stem in _GREEK - {"omicron"}:
        letter = f"\\{stem}"
    elif len(stem) == 1 and stem.isascii() and stem.isalpha():
        letter = stem
    elif re.fullmatch(r"[A-Za-z]_", name):
        return f"{name[0]}'"
    elif re.fullmatch(r"\w+", name, re.ASCII):
        return r"\mathit{" + name.replace("_", r"\_") + "}"
    else:
        return text_latex(name, r"\textit")
    return f"{letter}_{{{index}}}" if index else letter


def number_latex(number: Number) -> str:
    sign, top = "-" * (number < 0), whole_latex(abs(number.numerator))
    if number.denominator == 1:
        return sign + top
    return rf"{sign}\frac{{{top}}}{{{whole_latex(number.denominator)}}}"


def whole_latex(number: int) -> str:
    digits = number_text(number)
    figures = digits.rstrip("0")
    zeros = len(digits) - len(figures)
    if zeros < _ROUND_ZEROS or len(figures) > zeros:
        return digits
    return f"10^{{{zeros}}}" if figures == "1" else rf"{figures} \cdot 10^{{{zeros}}}"


def decimal_latex(text: str) -> str:
    """A decimal such as `1.5e-20`, or `inf`."""
    figures, _, power = text.partition("e")
    if not power:
        return text.replace("inf", r"\infty")
    return rf"{figures} \cdot 10^{{{int(power)}}}".removeprefix(r"1 \cdot ")


def interval_latex(lower: str, upper: str) -> str:
    return rf"\left[{decimal_latex(lower)},\ {decimal_latex(upper)}\right]"


class _Printer(LatexPrinter):  # type: ignore[misc]
    def __init__(self, letter: Callable[[str], str] = str) -> None:
        super().__init__()
        self._letter = letter

    def _print_Symbol(self, expr: sympy.Symbol, style: str = "plain") -> str:
        return name_latex(self._letter(expr.name))

    _print_Dummy = _print_Symbol

    def _print_Rational(self, expr: sympy.Rational) -> str:
        if expr.q == 1:
            return number_text(expr.p)
        return number_latex(Fraction(expr.p, expr.q))

    def _hprint_Function(self, func: str) -> str:
        quantity, _, game = func.partition("_")
        if game:
            name, comma, details = game.partition(",")
            about = text_latex(re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", name) + comma + details)
            return f"{self._hprint_Function(quantity)}_{{{about}}}"
        return _FUNCTIONS.get(func) or name_latex(func).replace(r"\mathit", r"\operatorname")

    def _print_AppliedUndef(self, expr: AppliedUndef, exp: Any = None) -> str:
        name, inside = self._hprint_Function(expr.func.__name__), map(self._print, expr.args)
        applied = name + bracketed(", ".join(inside)) * bool(expr.args)
        return applied if exp is None else f"{applied}^{{{exp}}}"

    def _print_ExpBase(self, expr: sympy.Basic, exp: Any = None) -> str:
        inside = self._print(expr.args[0])
        if r"\frac" not in inside and r"\sum" not in inside:
            return str(super()._print_ExpBase(expr, exp))
        return str(self._do_exponent(rf"\exp\left({inside}\right)", exp))

    def _print_RootSum(self, total: sympy.RootSum) -> str:
        (root,), body = total.fun.variables, total.fun.expr
        poly = total.poly.as_expr(root)
        return rf"\sum_{{{self._print(poly)} = 0}} {self._bracketed(body, body.is_Add)}"

    def _print_harmonic(self, expr: sympy.harmonic, exp: Any = None) -> str:
        last, *order = map(self._print, expr.args)
        letter = f"H_{{{last}}}" + "".join(f"^{{({each})}}" for each in order if each != "1")
        return (
            str(self._do_exponent(letter, exp)) if exp is None or order else f"{letter}^{{{exp}}}"
        )

    def _print_Mod(self, expr: sympy.Mod, exp: Any = None) -> str:
        left, right = (self._bracketed(part, not part.is_Atom) for part in expr.args)
        return str(self._do_exponent(rf"{left} \bmod {right}", exp))

    def _print_Order(self, expr: sympy.Order) -> str:
        return rf"O\left({self._print(expr.expr)}\right)"

    def _print_Add(self, expr: sympy.Add, order: Any = None) -> str:
        parts = (self._bracketed(term, term.is_Add) for term in terms_in_order(expr))
        signed = (f"- {part[1:].lstrip()}" if part[0] == "-" else f"+ {part}" for part in parts)
        return " ".join(signed).removeprefix("+ ")

    def _print_Mul(self, expr: sympy.Mul) -> str:
        if any(factor.is_Number or factor.is_Mul for factor in expr.args[1:]):
            return str(super()._print_Mul(expr))
        parts = arranged(expr)
        rest = [self._bracketed(factor, factor is not parts.big[-1]) for factor in parts.big]
        if parts.root != (1, 1):
            above, below = map(self._print, parts.root)
            rest.insert(0, rf"\sqrt{{{above if below == '1' else _fraction(above, below)}}}")
        if parts.bottom:
            front = _fraction(
                self._factors(parts.top, True) or "1", self._factors(parts.bottom, True)
            )
        else:
            front = self._factors(parts.top, alone=not rest and not parts.negative)
        return "-" * parts.negative + " ".join(filter(None, [front, *rest]))

    def _factors(self, factors: list[sympy.Expr], alone: bool) -> str:
        bare = alone and len(factors) == 1
        parts = [self._bracketed(factor, factor.is_Add and not bare) for factor in factors]
        return "".join(parts[:1] + [_times(a, b) + b for a, b in pairwise(parts)])

    def _print_Pow(self, expr: sympy.Pow) -> str:
        if isinstance(expr.base, sympy.RootSum):
            return rf"{self._bracketed(expr.base, True)}^{{{self._print(expr.exp)}}}"
        base, power = expr.args
        if isinstance(base, AppliedUndef) and power.is_Integer and power > 0:
            return f"{self._print(base)}^{{{power}}}"
        if power.is_Rational and power.p > 1 and power.q > 1:
            return f"{self._bracketed(base, not base.is_Symbol)}^{{{power}}}"
        return str(super()._print_Pow(expr))

    def _bracketed(self, expr: sympy.Basic, needed: bool) -> str:
        text = str(self._print(expr))
        return rf"\left({text}\right)" if needed else text

    def _print_And(self, expr: sympy.Basic) -> str:
        return r" \text{ and } ".join(self.conjuncts(list(sympy.ordered(expr.args))))

    def _print_Or(self, expr: sympy.Basic) -> str:
        parts = sympy.ordered(expr.args)
        return r" \text{ or } ".join(self._bracketed(p, isinstance(p, _CONNECTIVES)) for p in parts)

    def conjuncts(self, parts: list[sympy.Basic]) -> list[str]:
        """Each part, with `a <= x` and `x <= b` joined into one chain."""
        ordering = (sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt)
        for low, high in permutations([part for part in parts if isinstance(part, ordering)], 2):
            if low.gts == high.lts and not low.gts.is_Number:
                signs = [r"\le" if "=" in part.rel_op else "<" for part in (low, high)]
                sides = list(map(self._print, (low.lts, low.gts, high.gts)))
                chain = f"{sides[0]} {signs[0]} {sides[1]} {signs[1]} {sides[2]}"
                return [chain, *self.conjuncts([part for part in parts if part not in (low, high)])]
        parts = [p.reversed if isinstance(p, ordering) and p.lhs.is_number else p for p in parts]
        return [self._bracketed(part, isinstance(part, _CONNECTIVES)) for part in parts]

    def _print_Piecewise(self, expr: sympy.Piecewise) -> str:
        rows = [(self._print(e), "" if c is sympy.true else self._print(c)) for e, c in expr.args]
        return cases_latex(rows)


def _times(left: str, right: str) -> str:
    """What stands between two factors: a dot where they would run together."""
    words = left.startswith(r"\mathit") or right.startswith(r"\mathit")
    if right[0].isdigit() or (words and not left.isdigit() and r"\left" not in left + right):
        return r" \cdot "
    apart = words or left.endswith(("}", "!"))
    return r"\, " if apart and not right.startswith(r"\left") else " "


def bracketed(inside: str) -> str:
    """In round brackets, which grow only if they must."""
    tall = any(word in inside for word in (r"\frac", r"\left", r"\sum"))
    return rf"\left({inside}\right)" if tall else f"({inside})"


def _fraction(top: str, bottom: str) -> str:
    return rf"\frac{{{top}}}{{{bottom}}}"


def cases_latex(rows: list[tuple[str, str]]) -> str:
    """Values, each with its condition. An empty condition reads "otherwise"."""
    lines = (
        rf"\displaystyle {value} & " + (rf"\text{{if }} {test}" if test else r"\text{otherwise}")
        for value, test in rows
    )
    return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"


def latex(expr: Any, letter: Callable[[str], str] = str) -> str:
    """`letter` gives the name under which each symbol is set."""
    if isinstance(expr, int | Fraction):
        return number_latex(expr)
    if isinstance(expr, sympy.Rational):
        return number_latex(Fraction(expr.p, expr.q))
    return str(_Printer(letter).doprint(expr))


def conditions_latex(conditions: Iterable[sympy.Basic], letter: Callable[[str], str] = str) -> str:
    return r",\ ".join(_Printer(letter).conjuncts(list(conditions)))


def integers_latex(symbols: Iterable[sympy.Symbol]) -> str:
    """That these are integers, or nothing if there are none."""
    names = ", ".join(map(latex, sorted(symbols, key=str)))
    return names and names + r" \in \mathbb{Z}"

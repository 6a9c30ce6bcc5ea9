"""The kernel's terms in Coq's syntax.

A replayed proof has every number in R, so that substitution in the kernel is substitution in Coq.
A headline has its integers in Z. A table is checked in Q.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from symbolic.export.coq.syntax import (
    BINDER,
    COMPARISON,
    IMPLICATION,
    NOT,
    POWER,
    PRODUCT,
    SUM,
    Text,
    binders,
    call,
    identifier,
    infix,
    negative,
    numeral,
    rational,
    refuse,
    word,
)
from symbolic.kernel.terms import FUNCTION, INTEGER, Term, fresh, is_natural, subterms

LONGEST_TERM = 200_000
LONGEST_UNNAMED = 70

_INFIX = {
    "+": ("+", SUM, "left"),
    "-": ("-", SUM, "left"),
    "*": ("*", PRODUCT, "left"),
    "/": ("/", PRODUCT, "left"),
    "=": ("=", COMPARISON, "none"),
    "<=": ("<=", COMPARISON, "none"),
    "<": ("<", COMPARISON, "none"),
    "and": ("/\\", 80, "right"),
    "or": ("\\/", 85, "right"),
    "iff": ("<->", 95, "none"),
    "implies": ("->", IMPLICATION, "right"),
}
_CALLS = {
    "true": "True",
    "false": "False",
    "if": "If",
    "exp": "exp",
    "sqrt": "sqrt",
    "pi": "PI",
    "gauss": "gauss",
    "sum": "sum_over",
    "product": "product_over",
    "tends_to": "has_limit",
}

Show = Callable[[Term], Text]
ShowGame = Callable[[Term, Show, bool], Text]
"""Writes a game term, given how to write its arguments and whether it is for a headline."""


def no_games(term: Term, show: Show, headline: bool) -> Text:
    refuse("a game whose rules speak of another game")


def opened(function: Term, hint: str = "k") -> tuple[Term, Term]:
    """A variable for a binder, and its body. The variable's name is not free in the binder."""
    variable = fresh(hint if function.data is INTEGER else "x", function.data, function)
    return variable, function(variable)


def in_order(variables: Iterable[Term]) -> list[Term]:
    return sorted(variables, key=lambda variable: variable.data)


class Reals:
    """Writes terms over R. Where an integer is needed, `Int_part` recovers it."""

    def __init__(self, names: Mapping[Term, Text] | None = None, games: ShowGame = no_games):
        self.known: dict[Term, Text] = dict(names or {})
        self.games = games
        self.taken = {name.text for name in self.known.values()}

    def __call__(self, term: Term) -> Text:
        if term not in self.known:
            self.known[term] = self.written(term)
            if len(self.known[term].text) > LONGEST_TERM:
                refuse("a formula this long")
        return self.known[term]

    def name(self, variable: Term) -> str:
        found = identifier(variable.data[0], self.taken)
        self.taken.add(found)
        return found

    def integer(self, term: Term) -> Text:
        return call("Int_part", self(term))

    def bind(self, variable: Term) -> str:
        """What follows `fun` or `forall` for this variable."""
        return f"{self(variable)} : R"

    def written(self, term: Term) -> Text:
        match term.op, term.args:
            case "number", _:
                return numeral(term.data)
            case "variable", _:
                return Text(self.name(term))
            case "game", _:
                return self.games(term, self, False)
            case "neg", (inside,):
                return negative(self(inside))
            case "not", (inside,):
                return Text(f"~ {self(inside).at(NOT)}", NOT)
            case "^", (base, exponent):
                return call("powerRZ", self(base), self.integer(exponent))
            case "floor", (inside,):
                return call("IZR", call("Int_part", self(inside)))
            case "factorial" | "upper_gamma", (order, *others):
                return call(term.op, self.integer(order), *map(self, others))
            case "fun", _:
                variable, body = opened(term)
                return Text(f"fun {self.bind(variable)} => {self(body)}", BINDER)
            case "forall", (function,):
                return self.for_all(*opened(function))
            case op, args if op in _INFIX:
                symbol, level, grouping = _INFIX[op]
                return infix(symbol, level, [self(arg) for arg in args], grouping)
            case op, args if op in _CALLS:
                return call(_CALLS[op], *map(self, args))
        refuse(f"the operation `{term.op}`")

    def for_all(self, variable: Term, body: Term) -> Text:
        guard = f"whole {self(variable)} -> " if variable.sort is INTEGER else ""
        return Text(f"forall {self.bind(variable)}, {guard}{self(body).at(IMPLICATION)}", BINDER)


class ProofTerms(Reals):
    """Writes the terms of a proof. Each long one is defined once, as the kernel shares it."""

    def __init__(self, games: ShowGame, define: Callable[[str], None] | None) -> None:
        super().__init__(games=games)
        self.define = define

    def name(self, variable: Term) -> str:
        found = f"{'i' if variable.sort is INTEGER else 'r'}_{word(variable.data[0])}"
        while found in self.taken:
            found += "'"
        self.taken.add(found)
        return found

    def written(self, term: Term) -> Text:
        text = super().written(term)
        kept = term.sort in (INTEGER, FUNCTION) or len(text.text) <= LONGEST_UNNAMED
        if kept or self.define is None:
            return text
        name, variables = f"t{len(self.known)}", [self(each) for each in in_order(term.free)]
        self.define(f"Definition {name}{binders(map(str, variables), 'R')} := {text}.")
        return call(name, *variables)

    def whole(self, term: Term) -> Text:
        """A proof that a term of the kernel's sort INTEGER is whole."""
        match term.op, term.args:
            case "variable", _:
                return Text(f"w{self(term)}")
            case "+" | "*" | "-", (first, *others):
                lemma = {"+": "whole_plus", "*": "whole_times", "-": "whole_minus"}[term.op]
                proof = self.whole(first)
                for other in others:
                    proof = call(lemma, proof, self.whole(other))
                return proof
            case "neg", (inside,):
                return call("whole_opposite", self.whole(inside))
            case "^", (base, exponent):
                return call("whole_power", Text(f"{self(exponent)}%N"), self.whole(base))
            case "if", (test, yes, no):
                return call(
                    "@whole_If", self(test), Text("_"), Text("_"), self.whole(yes), self.whole(no)
                )
        value = self(term) if term.op == "number" else call("Int_part", self(term.args[0]))
        return call("whole_IZR", value)

    def introduce(self, variable: Term) -> str:
        """The binders of a variable, and of the fact that it is whole if it is an integer."""
        guard = f" ({self.whole(variable)} : whole {self(variable)})"
        return f"({self.bind(variable)}){guard if variable.sort is INTEGER else ''}"

    def supply(self, variable: Term) -> list[Text]:
        """What to pass for a variable that `introduce` binds."""
        return [self(variable), self.whole(variable)][: 1 + (variable.sort is INTEGER)]


class Headline(Reals):
    """Writes a statement as a user of Coq would: integers in Z, and literal powers with `^`."""

    def __init__(self, games: ShowGame, taken: Iterable[str], free: Iterable[Term]) -> None:
        super().__init__(games=games)
        self.taken = set(taken)
        self.names: dict[Term, str] = {}
        self.around = [self.name(variable) for variable in free]

    def name(self, variable: Term) -> str:
        if variable not in self.names:
            self.names[variable] = super().name(variable)
        return self.names[variable]

    def bind(self, variable: Term) -> str:
        return f"{self.name(variable)} : {'Z' if variable.sort is INTEGER else 'R'}"

    def integer(self, term: Term) -> Text:
        match term.op, term.args:
            case "number", _:
                return numeral(term.data)
            case "variable", _:
                return Text(self.name(term))
            case "neg", (inside,):
                return negative(self.integer(inside))
            case "^", args:
                return infix("^", POWER, [self.integer(arg) for arg in args], "none")
            case "+" | "-" | "*", args:
                return infix(*_INFIX[term.op][:2], [self.integer(arg) for arg in args])
        inside = term.args[0] if term.op == "floor" else term
        compares = any(part.op == "if" for part in subterms(inside))
        return call("Int_part", Text(f"({self(inside)})%R") if compares else self(inside))

    def written(self, term: Term) -> Text:
        match term.op, term.args:
            case "variable", _ if term.sort is INTEGER:
                return call("IZR", self.integer(term))
            case "game", _:
                return self.games(term, self, True)
            case "^", (base, exponent) if is_natural(exponent):
                return infix("^", POWER, [self(base), self(exponent)], "none")
            case "=" | "<=" | "<", args if all(arg.sort is INTEGER for arg in args):
                sides = [self.integer(arg) for arg in args]
                return Text(f"({infix(term.op, COMPARISON, sides, 'none')})%Z")
            case "sum" | "product", (function, low, high):
                ends = self.integer(low), self.integer(high)
                return call(term.op.title(), *ends, self.sequence(function, "kjilm"))
            case "tends_to", (function, limit):
                return call("tends_to", self.sequence(function, "nmk"), self(limit))
        return super().written(term)

    def sequence(self, function: Term, letters: str) -> Text:
        """A function of an index, which takes the first letter that is not in use around it."""
        letter = next((each for each in letters if each not in self.around), letters[0])
        variable, body = opened(function, letter)
        self.around.append(letter)
        text = Text(f"fun {self.bind(variable)} => {self(body)}", BINDER)
        self.around.pop()
        return text

    def for_all(self, variable: Term, body: Term) -> Text:
        return Text(f"forall {self.bind(variable)}, {self(body).at(IMPLICATION)}", BINDER)


class Rationals(Reals):
    """Writes numbers in Q and propositions as booleans, for Coq to compute with."""

    def written(self, term: Term) -> Text:
        if term.op not in ("variable", "fun"):
            args = [self(arg) for arg in term.args]
            match term.op, args:
                case "number", _:
                    return rational(term.data)
                case "+" | "-" | "*" | "/", _:
                    return Text(f"({super().written(term)})%Q")
                case "neg", [inside]:
                    return call("Qopp", inside)
                case "^", [base, exponent]:
                    return call("Qpower", base, call("Qfloor", exponent))
                case "floor", [inside]:
                    return Text(f"(Qfloor {inside.bracketed} # 1)")
                case "if", [test, yes, no]:
                    return Text(f"if {test} then {yes} else {no}", BINDER)
                case "<", [low, high]:
                    return call("negb", call("Qle_bool", high, low))
                case "and" | "or", [*others, joined]:
                    for other in reversed(others):
                        joined = call(f"{term.op}b", other, joined)
                    return joined
                case op, _ if op in _BOOLEANS:
                    return call(_BOOLEANS[op], *args)
        refuse("a table next to a region that is not given by arithmetic")


_BOOLEANS = {
    "true": "true",
    "false": "false",
    "not": "negb",
    "implies": "implb",
    "=": "Qeq_bool",
    "<=": "Qle_bool",
}

"""Dice notation, such as `4d6kh3 + 2`. Text that tools read in different ways is refused."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NoReturn

from symbolic.core import dice_sums
from symbolic.core.dice import Die
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.core.limits import exceeded, limits
from symbolic.core.values import items

LONGEST = 1000
_TOKEN = re.compile(
    r"\s*([0-9]+|drop|keep|highest|lowest|high|low|best|worst|the|[kd][hl]|ro|\.\.\.?|!!|[<>]=?|\S)"
)
_SIGNS = str.maketrans({"−": "-", "‐": "-", "—": "–", "×": "*", "x": "*", "·": "*", "⋅": "*"})
_HIGH, _LOW = ("highest", "high", "best"), ("lowest", "low", "worst")


@dataclass(frozen=True)
class Dice:
    """`count` dice, of which the `keep` highest (or lowest) are added up."""

    count: int
    faces: range | tuple[int, ...]
    keep: int
    highest: bool = True
    explodes: bool = False

    def __str__(self) -> str:
        faces = self.faces
        if isinstance(faces, range):
            named = f"{faces.start} to {faces.stop - 1}"
        else:
            named = ", ".join(map(str, faces))
        text = f"{self.count} {'die' if self.count == 1 else 'dice'} with faces {named}"
        if self.explodes:
            text += f", where each {top_face(self)} is rolled again and added, without limit"
        if self.keep < self.count:
            return f"the sum of the {self.keep} {'highest' if self.highest else 'lowest'} of {text}"
        return text if self.count == 1 else f"the sum of {text}"


@dataclass(frozen=True)
class Notation:
    """A constant, plus multiples of independent groups of dice."""

    constant: int = 0
    terms: tuple[tuple[int, Dice], ...] = ()

    @property
    def explodes(self) -> bool:
        return any(dice.explodes for _, dice in self.terms)

    def plus(self, other: Notation) -> Notation:
        return Notation(self.constant + other.constant, self.terms + other.terms)

    def times(self, factor: int) -> Notation:
        return Notation(self.constant * factor, tuple((k * factor, d) for k, d in self.terms))

    def reading(self) -> str:
        """How the text was understood, in words."""
        parts = [(k, f"{abs(k)} times " * (abs(k) != 1) + str(dice)) for k, dice in self.terms]
        if self.constant or not parts:
            parts.append((self.constant, str(abs(self.constant))))
        text = "; ".join(f"{'minus' if sign < 0 else 'plus'} {part}" for sign, part in parts)
        return text.removeprefix("plus ")

    def die(self) -> Die:
        if self.explodes:
            raise NoAnswer(
                "an exploding die has infinitely many faces, so it can only be rolled by name",
                'Write its notation in the call itself, as in roll("1d6!").',
            )
        total = {self.constant: 1}
        for factor, dice in self.terms:
            total = dice_sums.add(total, dice_sums.scale(_weights(dice), factor))
        return Die.weighted(total)


def top_face(dice: Dice) -> int:
    return dice.faces[-1]


def _weights(dice: Dice) -> dice_sums.Weights:
    weights = dict(Counter(items(dice.faces)))
    if dice.keep == dice.count:
        return dice_sums.repeat(weights, dice.count)
    sign = 1 if dice.highest else -1
    return dice_sums.scale(
        dice_sums.keep_highest(dice_sums.scale(weights, sign), dice.count, dice.keep), sign
    )


@lru_cache(maxsize=64)
def notation_die(text: str) -> Die:
    return parse_notation(text).die()


def parse_notation(text: str) -> Notation:
    if len(text) > LONGEST:
        raise BadInput(f"dice notation may have at most {LONGEST} characters")
    parser = _Parser(text)
    notation = parser.sum(0)
    if parser.peek():
        parser.unexpected()
    return notation


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text.strip()
        if any(unicodedata.category(letter) == "No" for letter in text):
            self.refuse("has a raised digit or a fraction")
        plain = unicodedata.normalize("NFKC", self.text).lower().translate(_SIGNS)
        self.tokens: list[str] = _TOKEN.findall(plain)
        self.position = 0

    def peek(self) -> str:
        return self.tokens[self.position] if self.position < len(self.tokens) else ""

    def take(self, *choices: str) -> str:
        token = self.peek()
        self.position += token in choices
        return token if token in choices else ""

    def number(self) -> int | None:
        token = self.peek()
        return int(self.take(token)) if token.isascii() and token.isdigit() else None

    def refuse(self, cause: str, cure: str = "") -> NoReturn:
        raise BadInput(f"the dice notation `{self.text}` {cause}", cure)

    def ambiguous(self, *readings: str) -> NoReturn:
        self.refuse("is ambiguous", f"It can mean {'; or '.join(readings)}.")

    def unexpected(self) -> NoReturn:
        token = self.peek()
        if token[:1] in ("<", ">"):
            self.ambiguous(
                "a count of the dice that pass: write a die of zeros and ones, such as "
                "5d{0,0,0,0,0,0,0,1,1,1}",
                'a comparison of their sum: in a game, write roll("5d10") > 7',
            )
        if token == "/":
            self.ambiguous(
                'a quotient rounded down: in a game, write roll("1d6") // 2',
                'an exact one: write roll("1d6") / 2',
            )
        cause = f"cannot be read at `{token}`" if token else "ends too early"
        self.refuse(cause, "Write it like d6, 2d6+1, 4d6kh3, 4dF, d{1,2,4,4} or 1d10!.")

    def sum(self, depth: int) -> Notation:
        total = self.product(depth)
        while sign := self.take("+", "-", "–"):
            term = self.product(depth)
            if sign == "–" and term.terms:
                self.ambiguous(
                    "a difference: write it with a hyphen, as in 1d4-1d8",
                    "a range of dice, from one to the other: ask about each by itself",
                )
            total = total.plus(term if sign == "+" else term.times(-1))
        return total

    def product(self, depth: int) -> Notation:
        total = self.factor(depth)
        while self.take("*"):
            other = self.factor(depth)
            if total.terms and other.terms:
                self.refuse("multiplies dice by dice", "In a game, write roll(…) * roll(…).")
            total = other.times(total.constant) if other.terms else total.times(other.constant)
        return total

    def factor(self, depth: int) -> Notation:
        if depth > limits().nesting:
            raise exceeded("nesting", "the dice notation is nested too deeply")
        if sign := self.take("+", "-"):
            return self.factor(depth + 1).times(1 if sign == "+" else -1)
        if self.take("("):
            inside = self.sum(depth + 1)
            return inside if self.take(")") else self.unexpected()
        count = self.number()
        if not self.take("d", "w"):
            return self.unexpected() if count is None else Notation(count)
        count = 1 if count is None else count
        return Notation(0, ((1, self.modified(Dice(count, self.faces(), count))),))

    def faces(self) -> range | tuple[int, ...]:
        if self.take("%"):
            return range(1, 101)
        if self.take("f"):
            return range(-1, 2)
        if self.take("{"):
            return self.listed_faces()
        size = self.number()
        if size is None:
            self.unexpected()
        if size in (66, 666):
            digits = "10*d6+d6" if size == 66 else "100*d6+10*d6+d6"
            self.ambiguous(
                f"six-sided dice read as digits: write {digits}",
                f"one die with {size} faces: write d{{1..{size}}}",
            )
        return range(1, size + 1) if size else self.refuse("has a die with no faces")

    def listed_faces(self) -> range | tuple[int, ...]:
        runs: list[range] = []
        while not runs or self.take(","):
            first = self.face()
            runs.append(range(first, (self.face() if self.take("..", "...") else first) + 1))
            if not runs[-1]:
                self.refuse("has a range of faces that runs backwards")
        if not self.take("}"):
            self.unexpected()
        return runs[0] if len(runs) == 1 else tuple(sorted(f for run in runs for f in items(run)))

    def face(self) -> int:
        sign = -1 if self.take("+", "-", "–") in ("-", "–") else 1
        size = self.number()
        return self.unexpected() if size is None else sign * size

    def modified(self, dice: Dice) -> Dice:
        if self.take("r", "ro"):
            self.ambiguous(
                "rerolling the faces below the number: for 4d6r<2 write 4d{2..6}",
                "rerolling the faces up to it: write 4d{3..6}",
                "rerolling only once: write that as an `if` in a game",
            )
        if self.take("!!") or self.tokens[self.position : self.position + 2] == ["!", "!"]:
            self.ambiguous(
                "an explosion without limit, added into one die: write a single !, as in 1d6!",
                "an explosion that happens only once: write that as an `if` in a game",
            )
        explodes = bool(self.take("!"))
        dice = replace(self.kept(dice), explodes=explodes or bool(self.take("!")))
        if dice.explodes and dice.keep < dice.count:
            self.ambiguous(
                "keeping among all the dice, extra ones included: loop over them in a game, with "
                "best = sorted(best + [x])[-3:]",
                "keeping among the exploded totals: write "
                'sum(sorted(roll("1d10!") for _ in range(6))[-3:])',
            )
        if dice.explodes and dice.faces[0] == top_face(dice):
            self.refuse("explodes on every face, so it never ends")
        return dice

    def kept(self, dice: Dice) -> Dice:
        word = self.take("kh", "kl", "k", "dh", "dl", "d", "keep", "drop")
        if not word:
            return dice
        self.take("the")
        amount = self.number()
        end = self.take(*_HIGH, *_LOW, "h", "l") or word[1:]
        amount = self.number() if amount is None else amount
        amount = 1 if amount is None else amount
        if amount > dice.count:
            self.refuse(f"keeps or drops {amount} of only {dice.count} dice")
        if word.startswith("k"):
            return replace(dice, keep=amount, highest=end not in ("l", *_LOW))
        return replace(dice, keep=dice.count - amount, highest=end not in ("h", *_HIGH))

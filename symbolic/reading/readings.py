"""How a text is read: as the game file that it is, or as a script that is rewritten to one."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from symbolic.core import ir
from symbolic.core.errors import BadInput
from symbolic.core.limits import Limits
from symbolic.frontend.loading import Text, program_of

if TYPE_CHECKING:
    from symbolic.rewriting.results import Slot
    from symbolic.rewriting.translation import Translation

_GIVE_NUMBERS = {"<", "<=", ">", ">=", "==", "!=", "in", "not", "len", "sum", "-", "/", "//", "d"}
_GIVE_OTHERS = {"()", "dict", "str", ".join"}


class Part(NamedTuple):
    """One number that a game returns, or whether it returns one word."""

    slot: Slot
    word: str | None = None

    @property
    def label(self) -> str:
        if self.word is None:
            return self.slot.label
        return self.word if self.slot.key is None else f"{self.slot.label}={self.word}"


@dataclass(frozen=True, eq=False)
class Reading:
    text: Text
    translation: Translation | None = None
    spellings: dict[str, str] = field(default_factory=dict)

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.translation.slots if self.translation else ()

    @property
    def parts(self) -> list[Part]:
        return [
            Part(slot, word)
            for slot in self.slots
            for word in slot.words or [None]
            if word is not None or slot.words is None
        ]

    def part(self, label: str) -> Part:
        """By its label, by its place from 1, or as a word that the game may put together."""
        labels = [part.label for part in self.parts]
        if label in labels:
            return self.parts[labels.index(label)]
        for slot in (slot for slot in self.slots if slot.is_open):
            if slot.key is None or label.startswith(f"{slot.label}="):
                return Part(slot, label if slot.key is None else label.partition("=")[2])
        if label.isdecimal() and 1 <= int(label) <= len(labels):
            return self.parts[int(label) - 1]
        known = f"Its results are {', '.join(labels)}." if labels else "It returns one number."
        raise BadInput(f"the game has no result `{label}`", known)


@lru_cache(maxsize=256)
def read(text: Text, function: str | None, file: str, _: Limits) -> Reading:
    """A game file that the language takes as it is, and that pays a number, is never rewritten."""
    try:
        program = program_of(text, None, file)
    except BadInput:
        return _rewritten(text, function)  # This reports what is still wrong.
    if function not in (None, program.name):
        return _rewritten(text, function)
    if _may_give_others(program):
        try:
            return found if (found := _rewritten(text, function)).slots else Reading(text)
        except BadInput:
            pass  # If it does return something else than a number, playing it will say so.
    return Reading(text)


@lru_cache(maxsize=256)
def text_of(reading: Reading, part: Part) -> Text:
    assert reading.translation
    return reading.translation.written(*part).text


def _rewritten(text: Text, function: str | None) -> Reading:
    from symbolic.rewriting.translation import translate

    translation = translate(text, function)
    whole = translation.written()
    return Reading(whole.text, translation, whole.spellings)


def _may_give_others(program: ir.Program) -> bool:
    """Whether the payoff may be text, a tuple or a dict. It spares most games a rewriting."""
    sources: dict[str, list[ir.Expr]] = {}
    for here in program.code:
        if isinstance(here, ir.Assign | ir.Draw | ir.Choose):
            parts = (
                part
                for each in ir.operands(here)
                for part in (each.args if isinstance(each, ir.Op) and each.op == "d" else [each])
            )
            sources.setdefault(here.name, []).extend(parts)
    pending = [here.value for here in program.code if isinstance(here, ir.Return | ir.Earn)]
    helpers = dict(program.helpers)
    while pending:
        match pending.pop():
            case ir.Const(value) if isinstance(value, str | tuple):
                return True
            case ir.Var(name):
                pending += sources.pop(name, ())
                if isinstance(program.defaults.get(name), str):
                    return True
            case ir.Op(name, args) if name not in _GIVE_NUMBERS:
                if name in _GIVE_OTHERS:
                    return True
                pending += args
            case ir.Apply(name, args):
                pending += args
                if name in helpers:
                    pending += (
                        part for here in helpers.pop(name).code for part in ir.operands(here)
                    )
            case ir.Each(_, source, _, item):
                pending += [source, item]
    return False

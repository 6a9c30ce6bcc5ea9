"""The sections on the game as it is set: its rules and its equations."""

import re
from fractions import Fraction

from symbolic.api.reporting.study import Study
from symbolic.core.values import show
from symbolic.reading.game import Game
from symbolic.render import document as doc
from symbolic.render.formula import latex
from symbolic.render.markup import marked
from symbolic.render.recurrence import recurrence

_EQUATIONS_AT_ONCE = 6


def settings(study: Study) -> tuple[doc.Span, ...]:
    """Such as "faces = 10, minimum = 10"."""
    spans: list[doc.Span] = []
    for name, value in study.values.items():
        right = doc.Math(latex(value)) if type(value) in (int, Fraction) else doc.Mono(show(value))
        spans += [", ", doc.Math(study.letters.latex(name)), " = ", right]
    return tuple(spans[1:])


def rules(study: Study) -> doc.Section:
    game = study.game
    parts = (" ".join(part.split()) for part in game.doc.split("\n\n") if part.strip())
    body: list[doc.Block] = [doc.Paragraph(part) for part in parts]
    docstring = re.match(r'\s*""".*?"""[ \t]*\n+', game.source, re.DOTALL)
    skipped = docstring[0] if docstring else ""
    code = doc.Code(game.source.removeprefix(skipped), 1 + skipped.count("\n"))
    body += [doc.paragraph("These lines define the game."), code]
    aim: list[doc.Span] = ["The payoff ", doc.Math(study.payoff), " is what they return."]
    if study.policy:
        aim += [" The player follows the policy ", doc.Mono(study.policy), "."]
    elif study.program.has_choices:
        aim += [f" The player {game.goal}imises its mean, over the strategies that end the game."]
    if legend := study.letters.legend():
        aim += [" ", *legend]
    if study.values:
        aim += [" Numbers are for ", *settings(study), ", unless others are named."]
    return doc.Section("rules", "The rules", [*body, doc.paragraph(*aim)])


def equations(study: Study) -> doc.Section | None:
    as_printed = Game.from_source(study.game.source).compile(study.policy)
    found = study.attempt("recurrence", lambda: recurrence(as_printed, study.letters))
    if found is None:
        return None
    best = "best " * study.program.has_choices
    lead: list[doc.Span] = ["Let ", doc.Math("v"), f" be the {best}mean payoff of the game."]
    if found.places:
        lead += [f" The {best}mean of what is still to come is "]
        for number, (name, kind, line) in enumerate(found.places, 1):
            joint = "." if number == len(found.places) else ", "
            lead += [doc.Math(name), f" at the {kind} on line {line}{joint}"]
    lead += marked(" ".join(["", *found.notes]))
    if any(r"\begin{cases}" in row.right for row in found.rows):
        lead += [" Of several cases, the first that holds applies."]
    starts = range(0, len(found.rows), _EQUATIONS_AT_ONCE)
    displays = (doc.Equations(found.rows[i : i + _EQUATIONS_AT_ONCE]) for i in starts)
    return doc.Section("recurrence", "The recurrence", [doc.paragraph(*lead), *displays])

"""The one model of a document that every format is written from.

A plain `str` is always text, whoever wrote it. Only `Math` holds markup, and only the formula
printer makes that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Math:
    latex: str


@dataclass(frozen=True)
class Mono:
    """Text in a typewriter font."""

    text: str


@dataclass(frozen=True)
class Digits:
    """A long number, which may be broken anywhere."""

    text: str


@dataclass(frozen=True)
class Ref:
    """The number of the statement or the figure with this label."""

    label: str


Span = str | Math | Mono | Digits | Ref
Text = Span | tuple[Span, ...]


def spans(text: Text) -> tuple[Span, ...]:
    return text if isinstance(text, tuple) else (text,)


@dataclass(frozen=True)
class Paragraph:
    text: Text


def paragraph(*parts: Span) -> Paragraph:
    return Paragraph(parts)


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Text]


@dataclass(frozen=True)
class Code:
    """Lines of source, numbered from `first`."""

    source: str
    first: int = 1

    def numbered(self) -> str:
        lines = self.source.rstrip().split("\n")
        digits = len(str(self.first + len(lines) - 1))
        return "\n".join(
            f"{n:>{digits}}  {line}".rstrip() for n, line in enumerate(lines, self.first)
        )


@dataclass(frozen=True)
class Row:
    """`left relation right`, in LaTeX. An empty `left` continues the row above."""

    left: str
    relation: str
    right: str
    reason: Text = ""


@dataclass(frozen=True)
class Equations:
    rows: Sequence[Row]


@dataclass(frozen=True)
class Table:
    columns: Sequence[Text]
    rows: Sequence[Sequence[Text]]


@dataclass(frozen=True)
class Series:
    """Points to draw. A band runs from `y` up to `top`."""

    x: Sequence[float]
    y: Sequence[float]
    label: Text = ""
    style: Literal["line", "dashed", "dots", "stems", "steps", "band"] = "line"
    top: Sequence[float] = ()


@dataclass(frozen=True)
class Panel:
    """One pair of axes. `y_names`, if given, label the heights 0, 1, 2 and so on."""

    x_label: Text
    y_label: Text
    series: Sequence[Series]
    log_x: bool = False
    log_y: bool = False
    y_names: Sequence[str] = ()


@dataclass(frozen=True)
class Figure:
    label: str
    caption: Text
    panels: Sequence[Panel]


@dataclass(frozen=True)
class Statement:
    """A numbered result with its status."""

    label: str
    title: str
    status: str
    body: Sequence[Block]
    cites: Sequence[str] = ()

    @property
    def kind(self) -> str:
        return {"proved": "Theorem", "conjectured": "Observation"}.get(self.status, "Result")


@dataclass(frozen=True)
class Section:
    label: str
    title: str
    body: Sequence[Block]


Block = Paragraph | Bullets | Code | Equations | Table | Figure | Statement | Section


@dataclass(frozen=True)
class Document:
    """`name` is a few ASCII letters, put before every label so that documents can be combined."""

    name: str
    title: str
    abstract: Text
    body: Sequence[Block]


def walk(blocks: Sequence[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section | Statement):
            yield from walk(block.body)


def numbering(document: Document) -> dict[str, int]:
    """The number of each statement and figure, by label."""
    numbers: dict[str, int] = {}
    for kind in (Statement, Figure):
        labels = [block.label for block in walk(document.body) if isinstance(block, kind)]
        numbers |= {label: number for number, label in enumerate(labels, 1)}
    return numbers

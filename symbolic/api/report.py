"""`report`: a derivation of any game, as TeX, PDF, Markdown or HTML."""

import os
from collections.abc import Iterator, Mapping
from fractions import Fraction
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from symbolic.api.files import spare_inputs, write_atomically
from symbolic.api.libraries import GameLike, bundled_games, library_modules, library_of, load_game
from symbolic.api.reporting.blocks import slug
from symbolic.api.reporting.sections import PLAIN
from symbolic.api.reporting.statuses import statuses
from symbolic.api.reporting.study import Article, Study
from symbolic.api.reporting.theorems import module_article
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.model import progress
from symbolic.reading.game import Game
from symbolic.render import document as doc
from symbolic.render import pdf
from symbolic.render.html import to_article, to_html
from symbolic.render.markdown import to_markdown
from symbolic.render.tex import to_tex

FORMATS = (".tex", ".pdf", ".html", ".md")


class Report:
    """A derivation. It displays in a notebook, and `write` puts it in a file."""

    def __init__(self, game: Game | ModuleType, article: Article) -> None:
        if isinstance(game, ModuleType):
            name, self._input = game.__name__, getattr(game, "__file__", None) or ""
        else:
            name, self._input = game.name, game.file
        sections: list[doc.Block] = [section for section in article.sections if section]
        sections += filter(None, [statuses(sections)])
        sections += [doc.Bibliography(article.sources)] if article.sources else []
        self.title = article.title
        self.headlines = article.headlines
        self._document = doc.Document(slug(name), article.title, article.abstract, sections)

    def latex(self, *, fragment: bool = False) -> str:
        """The TeX source. It includes each figure from NAME-LABEL.pdf, which `write` makes."""
        return to_tex(self._document, self._names(self._document.name, "pdf"), fragment)

    def html(self) -> str:
        return to_html(self._document, self._images("svg"))

    def write(self, path: str | os.PathLike[str], *, fragment: bool = False) -> tuple[Path, ...]:
        """Write the format that the name's ending asks for. Returns the files written.

        For `.tex` and `.md`, the figures are written beside it.
        """
        path = checked_path(path, fragment)
        match path.suffix.lower():
            case ".html":
                return self._written({path: self.html()})
            case ".pdf":
                return self._write_pdf(path)
        kind = "svg" if path.suffix.lower() == ".md" else "pdf"
        names = self._names(slug(path.stem), kind)
        files: dict[Path, str | bytes] = {
            path.with_name(names[label]): image for label, image in self._images(kind).items()
        }
        document = self._document
        files[path] = (
            to_markdown(document, names) if kind == "svg" else to_tex(document, names, fragment)
        )
        return self._written(files)

    def _write_pdf(self, path: Path) -> tuple[Path, ...]:
        try:
            if not pdf.has_pdflatex():
                raise NoAnswer("pdflatex is not installed", pdf.INSTALL)
            return self._written({path: self._typeset().pdf})
        except NoAnswer as error:
            source = self.write(path.with_suffix(".tex"))[-1]
            raise NoAnswer(f"{error.cause}, so only {source} was written", error.cure) from None

    def _written(self, files: Mapping[Path, str | bytes]) -> tuple[Path, ...]:
        for path in files:
            spare_inputs(path, self._input)
        for path, content in files.items():
            write_atomically(path, content)
        return tuple(files)

    def _typeset(self) -> pdf.Typeset:
        names = self._names(self._document.name, "pdf")
        return pdf.typeset(self.latex(), {names[k]: v for k, v in self._images("pdf").items()})

    def _figures(self) -> list[doc.Figure]:
        return [block for block in doc.walk(self._document.body) if isinstance(block, doc.Figure)]

    def _names(self, stem: str, kind: str) -> dict[str, str]:
        return {figure.label: f"{stem}-{figure.label}.{kind}" for figure in self._figures()}

    def _images(self, kind: str) -> dict[str, bytes]:
        from symbolic.render.figures import image

        return {figure.label: image(figure.panels, kind) for figure in self._figures()}

    def _repr_html_(self) -> str:
        return to_article(self._document, self._images("svg"))

    def __repr__(self) -> str:
        return f"<report: {self.title}>"


def checked_path(name: str | os.PathLike[str], fragment: bool) -> Path:
    """The file to write, refused now if it would be refused after all the work."""
    path = Path(name)
    if path.suffix.lower() not in FORMATS:
        raise BadInput(
            f"cannot tell the format of `{path}`", f"End it in one of {', '.join(FORMATS)}."
        )
    if fragment and path.suffix.lower() != ".tex":
        raise BadInput("only a .tex file can be a fragment")
    if not path.parent.is_dir():
        raise BadInput(f"there is no folder `{path.parent}`", "Make it first.")
    return path


def report(
    game: GameLike | ModuleType,
    *symbols: str,
    parameters: Mapping[str, Any] | None = None,
    policy: str | None = None,
    **more_parameters: Any,
) -> Report:
    """The derivation of a game, with formulas in `symbols`: by default, in its first parameter.

    A bundled game with its defaults gets its library's article, if the library has one. Given a
    module of theorems, the report has them all, with their proofs.

    >>> report("last_roll").write("last_roll.html")[0].name
    'last_roll.html'
    """
    if isinstance(game, ModuleType):
        if symbols or parameters or policy or more_parameters:
            raise BadInput("a report on theorems takes no symbols, parameters or policy")
        return Report(game, module_article(game))
    game = load_game(game)
    values = game.bind({**(parameters or {}), **more_parameters})
    names = tuple(map(str, symbols))
    for name in names:
        game.check_parameter(name)
    writer = _article_module(game) if values == game.defaults and policy is None else None
    if writer and names in ((), writer.SYMBOLS):
        return Report(game, writer.article(Study(game, values, writer.SYMBOLS)))
    numeric = (name for name, value in values.items() if type(value) in (int, Fraction))
    study = Study(game, values, names or tuple(numeric)[:1], policy)
    if study.solution is None and study.formulas is None:
        raise NoAnswer(f"there is nothing to report: {study.missing['value']}")
    return Report(game, _plain_article(study, asked=bool(names)))


def _article_module(game: Game) -> Any:
    library = library_of(game)
    name = library and f"{library.__name__}.article"
    module = import_module(name) if name and find_spec(name) else None
    return module if module and game.name == module.GAME else None


def _plain_article(study: Study, asked: bool) -> Article:
    sections = []
    for done, write in enumerate(PLAIN.values()):
        progress.report("writing the report", done, len(PLAIN))
        sections.append(write(study))
    abstract: doc.Text = ""
    if asked and "formulas" in study.missing:
        abstract = study.prose(f"No closed form was found: {study.missing['formulas']}.")
    title = study.game.name.replace("_", " ").strip()
    return Article(title[:1].upper() + title[1:], abstract, sections)


def studies() -> Iterator[tuple[str, Report]]:
    """The article of every library that has one, by the name of its game."""
    for module in library_modules().values():
        if find_spec(f"{module}.article"):
            name = import_module(f"{module}.article").GAME
            yield name, report(bundled_games()[name][1])

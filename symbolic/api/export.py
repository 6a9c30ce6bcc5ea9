"""`to_coq` and `to_prism`: theorems and games for other systems to check and to use."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any

from symbolic.api.files import spare_games, spare_inputs, write_atomically
from symbolic.api.libraries import GameLike, library_of, load_game
from symbolic.api.theorem import Theorem
from symbolic.core.errors import BadInput, NoAnswer
from symbolic.export.coq.project import MARK, Stated, project
from symbolic.kernel.terms import subterms
from symbolic.prove.logic.steps import Proof
from symbolic.reading.game import Game


@dataclass(frozen=True)
class CoqProject:
    """A folder that `make` builds. A user's file says `From <library> Require Import Theorems.`"""

    folder: Path
    library: str
    theorems: tuple[str, ...]
    unproved: tuple[str, ...] = ()
    """The results of `derive` that the kernel did not prove, and that are therefore left out."""

    def json(self) -> dict[str, Any]:
        return {
            "folder": str(self.folder),
            "library": self.library,
            "theorems": list(self.theorems),
            "unproved": list(self.unproved),
        }

    def text(self) -> str:
        lines = {
            "wrote": f"{self.folder}, which `make` builds",
            "import": f"From {self.library} Require Import Theorems.",
            "theorems": fill(", ".join(self.theorems), 90).replace("\n", "\n" + " " * 10),
            "left out": self.unproved and f"{', '.join(self.unproved)}: not proved by the kernel",
        }
        return "\n".join(f"{name:<10}{text}" for name, text in lines.items() if text)


def to_coq(
    subject: GameLike | Theorem | Proof | Sequence[Theorem | Proof],
    folder: str | os.PathLike[str],
    *symbols: str,
    parameters: Mapping[str, Any] | None = None,
    policy: str | None = None,
) -> CoqProject:
    """Write a Coq project that proves a theorem, several theorems, or the theorems of a game.

    A bundled game brings its library's theorems, unless parameters or a policy are given. Any other
    brings the value that `solve` proves or, with `symbols`, the formulas that `derive` proves.

    >>> to_coq("craps", "craps").theorems
    ('value_eq',)
    """
    target = _checked_folder(folder)
    unproved: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    if isinstance(subject, Theorem | Proof | list | tuple):
        if symbols or parameters or policy:
            raise BadInput("a theorem takes no symbols, parameters or policy", "Write thm(n=6).")
        theorems = _given(subject if isinstance(subject, list | tuple) else [subject])
        name = _name_for(theorems)
    else:
        game = load_game(subject)  # type: ignore[arg-type]
        name, inputs = game.name, (game.file,)
        theorems = [] if parameters or policy else _of_library(game, symbols)
        if not theorems:
            theorems, unproved = _proved_now(game, symbols, parameters or {}, policy)
    made = project(name, theorems)
    sources = {source for each in theorems for source in _sources(each)}
    for file in made.files:
        spare_inputs(target / file, *inputs)
        spare_games(target / file, sources)
    _write_folder(target, made.files)
    return CoqProject(target, made.library, made.theorems, unproved)


def to_prism(
    game: GameLike,
    path: str | os.PathLike[str],
    *,
    parameters: Mapping[str, Any] | None = None,
    policy: str | None = None,
) -> tuple[str, ...]:
    """Write a finite game as a model for PRISM or Storm. Returns the warnings that stand in it.

    >>> to_prism("craps", "craps.prism")
    ()
    """
    from symbolic.export.prism import model

    loaded = load_game(game)
    spare_inputs(path, loaded.file)
    made = model(loaded.compile(policy), loaded.bind(parameters or {}))
    write_atomically(path, made.text)
    return made.warnings


def _given(theorems: Sequence[Any]) -> list[Stated]:
    if not theorems or not all(isinstance(each, Theorem | Proof) for each in theorems):
        raise BadInput("give a game, a theorem, or a list of one or more theorems")
    named = [each if isinstance(each, Theorem) else Theorem.of(each) for each in theorems]
    return [Stated(each.name, each.proof, each.doc) for each in named]


def _sources(theorem: Stated) -> list[str]:
    return [part.data.source for part in subterms(theorem.proof.conclusion) if part.op == "game"]


def _name_for(theorems: Sequence[Stated]) -> str:
    """The name of the first game that is spoken of, or else of the first theorem."""
    sources = [source for each in theorems for source in _sources(each)]
    return Game.from_source(sources[0]).name if sources else theorems[0].name


def _of_library(game: Game, symbols: Sequence[str]) -> list[Stated]:
    """The library's theorems about this game, with its lemmas, if they cover these symbols."""
    library = library_of(game)
    names = getattr(library, "THEOREMS", ())
    found = [getattr(library, name) for name in names]
    every = [Stated(name, each.proof, each.doc) for name, each in zip(names, found, strict=True)]
    about = [each for each in every if game.source in _sources(each)]
    covered = {variable.data[0] for each in about for variable in each.proof.conclusion.free}
    if not about or not set(symbols) <= covered & set(game.defaults):
        return []
    return [each for each in every if each in about or not _sources(each)]


def _proved_now(
    game: Game, symbols: Sequence[str], parameters: Mapping[str, Any], policy: str | None
) -> tuple[list[Stated], tuple[str, ...]]:
    """What the kernel proves of a game, and the names of the results that it does not."""
    if not symbols:
        from symbolic.api.solve import solve

        solution = solve(game, parameters, policy=policy)
        if solution.theorem is None:
            raise NoAnswer(f"there is no proof to export: {solution.unproved}")
        return [Stated("value_eq", solution.theorem)], ()
    from symbolic.api.derive import derive

    results = derive(game, *symbols, parameters=parameters, policy=policy)
    proved = [Stated(f"{name}_eq", r.theorem, r.note) for name, r in results.items() if r.theorem]
    if not proved:
        cause = "there is no proof to export: the kernel proved none of this game's formulas"
        raise NoAnswer(cause, "Export its value at one size, without a symbol.")
    return proved, tuple(name for name, result in results.items() if not result.theorem)


def _checked_folder(folder: str | os.PathLike[str]) -> Path:
    """A new or an empty folder, or one that an export has written: nothing else is overwritten."""
    if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
        raise BadInput("a Coq project needs the name of a folder")
    path = Path(folder)
    try:
        if not path.exists() or not any(path.iterdir()):
            return path
        listing = path / "_CoqProject"
        if listing.is_file() and listing.read_bytes().startswith(f"# {MARK}".encode()):
            return path
    except (OSError, ValueError) as error:
        raise _unwritable(path, error) from None
    cure = "Name a new or an empty folder, or one that holds an earlier export."
    raise BadInput("this folder holds other files", cure, file=str(path))


def _write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Write everything aside first. A file that is unchanged is left alone, and is not rebuilt."""
    try:
        home = folder if folder.exists() else folder.parent
        with tempfile.TemporaryDirectory(prefix=".diceproof-", dir=home) as scratch:
            draft = Path(scratch, "project")
            for name, text in files.items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_bytes(text.encode())
            if not folder.exists():
                draft.rename(folder)
                return
            for name, text in files.items():
                target = folder / name
                if not (target.is_file() and target.read_bytes() == text.encode()):
                    target.parent.mkdir(exist_ok=True)
                    (draft / name).replace(target)
    except (OSError, ValueError) as error:
        raise _unwritable(folder, error) from None


def _unwritable(folder: Path, error: Exception) -> BadInput:
    cause = f"cannot write this folder ({getattr(error, 'strerror', error)})"
    return BadInput(cause, "Name one inside a folder that you may write to.", file=str(folder))

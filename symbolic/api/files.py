"""Writing a file: never over an input, and never half of it in place of a good one."""

import os
import shutil
from collections.abc import Container, Mapping
from pathlib import Path

from symbolic.core.errors import BadInput, DiceproofError


def spare_inputs(output: str | os.PathLike[str] | None, *inputs: str) -> None:
    """Refuse an output that is one of these files, under any name or through any link."""
    if output is None or not os.path.isfile(output):
        return
    for name in filter(os.path.isfile, inputs):
        if os.path.samefile(output, name):
            raise _replacing(output, f"the input `{name}`")


def check_outputs(outputs: Mapping[str, str | None], *inputs: str) -> None:
    """Refuse, before any work is done, a `csv` or a `plot` that could not be written."""
    named = [path for path in outputs.values() if path]
    for path in named:
        spare_inputs(path, *inputs)
    if len(set(map(os.path.abspath, named))) < len(named):
        raise BadInput("the table and the chart would go to one file", "Give each its own name.")
    if chart := outputs.get("plot"):
        chart_kind(chart)


def chart_kind(path: str | os.PathLike[str]) -> str:
    if (kind := Path(path).suffix.lower().removeprefix(".")) not in ("svg", "png", "pdf"):
        raise BadInput(
            f"`{path}` does not say what kind of chart to draw", "End it in .svg, .png or .pdf."
        )
    return kind


def spare_games(output: str | os.PathLike[str], sources: Container[str]) -> None:
    """Refuse an output that holds one of these games. A theorem knows its games' text only."""
    from symbolic.reading.game import Game

    try:
        held = Game.from_file(Path(output)).source if os.path.isfile(output) else ""
    except DiceproofError:
        return  # What is there is not a game.
    if held in sources:
        raise _replacing(output, "the game that it is about")


def _replacing(output: str | os.PathLike[str], what: str) -> BadInput:
    return BadInput(f"this output would replace {what}", "Name another file.", file=str(output))


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file whole, or not at all. Text is written as UTF-8."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            Path(path).write_bytes(data)  # A pipe or a device is written to, never replaced.
        else:
            _replace(Path(os.path.realpath(path)), data)
    except (OSError, ValueError) as error:
        raise BadInput(
            f"cannot write this file ({reason(error)})",
            "Name a file in a folder that exists and that you may write to.",
            file=str(path),
        ) from None


def reason(error: OSError | ValueError) -> str:
    """Why a file could not be used. A name that no file can have gives a ValueError."""
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


def _replace(target: Path, data: bytes) -> None:
    draft = target.parent / f".diceproof-{os.urandom(8).hex()}"
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)

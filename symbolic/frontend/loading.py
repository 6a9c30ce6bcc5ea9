"""The text of a game file to its program."""

import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from symbolic.core import ir
from symbolic.core.errors import DiceproofError
from symbolic.core.limits import Limits, exceeded, limits
from symbolic.frontend.compiler import compile_script
from symbolic.frontend.names import resolve
from symbolic.frontend.script import Script, read_script
from symbolic.frontend.syntax import plain_text

Text = tuple[str, tuple[int, ...]]
"""A game's source and, if it was put together from pieces, the line that each line came from."""


def clean_source(text: str) -> str:
    source = plain_text(text)
    first = next((line for line in source.split("\n") if line.strip()), "")
    return textwrap.dedent(source) if first[:1].isspace() else source


def script_of(text: Text, policy: str | None) -> Script:
    return resolve(read_script(*text), policy)


def program_of(text: Text, policy: str | None, file: str = "<string>") -> ir.Program:
    with inside(file):
        return _compiled(text, policy, file, limits())


@contextmanager
def inside(file: str) -> Iterator[None]:
    """Errors raised here are about this file."""
    try:
        yield
    except RecursionError:
        raise exceeded("nesting", f"{file} is nested too deeply") from None
    except DiceproofError as error:
        error.file = error.file or file
        raise


@lru_cache(maxsize=256)
def _compiled(text: Text, policy: str | None, file: str, _: Limits) -> ir.Program:
    return compile_script(script_of(text, policy), policy, text[0], file)

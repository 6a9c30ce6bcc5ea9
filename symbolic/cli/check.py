"""`diceproof check`."""

from typing import Annotated

import typer

from symbolic.cli.common import JsonOption, LimitOption, emit


def command(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A certificate.")],
    as_json: JsonOption = False,
    limit: LimitOption = None,
) -> None:
    """Replay a certificate, and print what it proves."""
    from symbolic.api.check import check

    checked = check(file)
    emit(as_json, checked.json(), checked.text())

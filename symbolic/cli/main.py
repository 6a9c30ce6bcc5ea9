"""The `diceproof` command: finds the subcommand, and turns every failure into one message."""

import gc
import json
import os
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from symbolic.cli.options import SingleValued
from symbolic.cli.progress import showing_progress
from symbolic.cli.scripts import with_script_options
from symbolic.cli.streams import Unwritable, prepare_streams
from symbolic.cli.timeout import with_timeout
from symbolic.core.errors import BadInput, DiceproofError, NoAnswer

COMMANDS = {
    "solve": "solve",
    "derive": "derive",
    "expand": "expand",
    "verify": "verify",
    "simulate": "simulate",
    "check": "check",
    "report": "report",
    "studies": "studies",
    "export": "export",
    "dice": "dice",
    "show": "show",
    "list": "listing",
}
"""Each command, and the module of this package that holds its function `command`."""

BUG = 70
INTERRUPTED = 130
BROKEN_PIPE = 141


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"diceproof {version('diceproof')}")
        raise typer.Exit


def _about(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Exact values, strategies, formulas and proofs for dice games.

    Exit status: 0 done, 1 the claim or certificate is false, 2 bad input, 3 no answer.
    """


YOUNG_OBJECTS = 100_000
"""Imports and terms make many objects and little garbage, so the collector can wait."""


def application(arguments: Sequence[str], watched: bool = False) -> typer.Typer:
    """The command line. If the first argument names a command, only that one is loaded."""
    first = arguments[0] if arguments else ""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_about)
    for name in [first] if first in COMMANDS else COMMANDS:
        module = import_module(f"symbolic.cli.{COMMANDS[name]}")
        command = with_timeout(
            with_script_options(module.command, name == "solve"), arguments, watched
        )
        settings = getattr(module, "SETTINGS", None)
        app.command(name, cls=SingleValued, context_settings=settings)(command)
    return app


def run(arguments: Sequence[str], watched: bool = False) -> int:
    """Run one command, and return its exit status. If `watched`, its parent keeps the time."""
    try:
        with showing_progress():
            application(arguments, watched)(list(arguments), prog_name="diceproof")
    except SystemExit as done:
        return int(done.code or 0)
    except KeyboardInterrupt:
        return INTERRUPTED
    except MemoryError:
        return _fail(NoAnswer("there is not enough memory", "Try a smaller size."), arguments)
    except DiceproofError as error:
        return _fail(error, arguments)
    return 0


def _parts(error: DiceproofError) -> dict[str, object]:
    return {"cause": error.cause, "cure": error.cure, "file": error.file, "line": error.line}


def _fail(error: DiceproofError, arguments: Sequence[str]) -> int:
    print(f"diceproof: {error}", file=sys.stderr)
    if "--explain" in arguments:
        for method, reason in error.reasons.items():
            print(f"not by {method}: {reason}", file=sys.stderr)
    if "--json" in arguments:
        parts = _parts(error)
        others = list(map(_parts, getattr(error, "others", ())))
        parts |= {"others": others} if others else {}
        parts |= {"reasons": error.reasons} if error.reasons else {}
        print(json.dumps({"error": parts}, indent=2))
    return error.exit_status


def main(watched: bool = False) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Short vectors only lose by more.
    try:
        prepare_streams()
        status = run(sys.argv[1:], watched)
        sys.stdout.flush()
    except Unwritable as error:
        status = BROKEN_PIPE if error.reader_left else BadInput.exit_status
        if not error.reader_left:
            print(f"diceproof: cannot write the output ({error})", file=sys.stderr)
    except Exception:  # Python's own status for it would be 1, which says that a claim is false.
        traceback.print_exc()
        print("diceproof: this is a bug in diceproof. Please report it.", file=sys.stderr)
        status = BUG
    if status == INTERRUPTED and not watched:
        print("diceproof: interrupted", file=sys.stderr)
    sys.exit(status)

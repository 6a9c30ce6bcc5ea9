"""`--timeout`: the command runs in a child process, which is ended when the time is up.

The child reads no clock, so the time cannot change which method it takes. It can be ended even
inside a long call to FLINT or GMP, where no signal handler or thread would get a turn.
"""

import os
import signal
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from typing import Annotated, Any

import typer

from symbolic.cli.options import with_options
from symbolic.core.errors import BadInput, NoAnswer

_OPTION = Annotated[
    float | None, typer.Option(metavar="SECONDS", help="Give up after this long, with status 3.")
]
_CHILD = "from symbolic.cli.main import main; main(watched=True)"
_LONGEST = 10**6
_WIPE_PROGRESS = "\r\x1b[K\x1b[?25h"


def with_timeout(
    command: Callable[..., None], arguments: Sequence[str], watched: bool
) -> Callable[..., None]:
    """The command with the option `--timeout`. `arguments` is the whole command line."""

    @wraps(command)
    def timed(timeout: float | None = None, **options: Any) -> None:
        if timeout is not None and not watched:
            raise typer.Exit(_watch(arguments, timeout))
        command(**options)

    return with_options(timed, command, timeout=_OPTION)


def _watch(arguments: Sequence[str], seconds: float) -> int:
    """The child's exit status. If this process is interrupted or ended, so is the child."""
    import subprocess

    if not 0 < seconds <= _LONGEST:
        raise BadInput(f"`--timeout` takes a number of seconds above 0, and at most {_LONGEST:,}")
    before = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        status = subprocess.call(
            [sys.executable, "-P", "-c", _CHILD, *arguments],
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            close_fds=False,  # The game may come through a pipe, as /dev/fd/63.
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        sys.stderr.write(_WIPE_PROGRESS * sys.stderr.isatty())
        cause = f"no answer within the timeout of {seconds:g} s"
        raise NoAnswer(cause, "Allow longer, or try a smaller size.") from None
    finally:
        signal.signal(signal.SIGTERM, before)
    return status if status >= 0 else 128 - status

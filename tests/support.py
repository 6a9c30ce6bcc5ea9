"""What tests of every layer share."""

import contextlib
import io
import json
import os
from dataclasses import dataclass

import pytest

from symbolic.api.libraries import load_game
from symbolic.cli import main


def bundled(name):
    return load_game(name)


def require(condition, reason):
    """Skip where an optional program is missing. CI installs them all, so there it fails."""
    if not condition:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


@dataclass
class Run:
    exit_code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)


def run(*arguments):
    """Run the command line in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = main.run([str(argument) for argument in arguments])
    return Run(status, out.getvalue(), err.getvalue())

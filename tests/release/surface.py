"""What a build offers to programs: public names, flags and JSON keys."""

import contextlib
import inspect
import re
import tempfile
from importlib import import_module
from pathlib import Path

from tests.support import run

MODULES = ["symbolic", "symbolic.proving", "proofs.mlynar", "proofs.push_your_luck"]
MODULES += ["proofs.maximum_dice"]
COMMANDS = "solve derive expand verify simulate check report studies export dice list"
CERTIFICATES = Path(__file__).parent / "certificates"


def public_names():
    """Each name, with a function's parameters or a class's members."""
    names = {}
    for module in map(import_module, MODULES):
        for name in [*getattr(module, "__all__", ()), *getattr(module, "THEOREMS", ())]:
            thing, parts = getattr(module, name), []
            if inspect.isfunction(thing):
                parts = list(inspect.signature(thing).parameters)
            elif inspect.isclass(thing):
                parts = [member for member in vars(thing) if not member.startswith("_")]
            names[f"{module.__name__}.{name}"] = parts
    return names


def flags():
    helps = {command: run(command, "--help").stdout for command in COMMANDS.split()}
    return {name: sorted(set(re.findall(r"--[a-z][a-z-]+", text))) for name, text in helps.items()}


def json_keys(command):
    """The path of every key in what a command prints."""
    words = [CERTIFICATES / "craps.json" if w == "CERTIFICATE" else w for w in command.split()]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return set(_paths(run(*words, "--json").json, ""))


def _paths(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from _paths(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _paths(inner, f"{path}[]")

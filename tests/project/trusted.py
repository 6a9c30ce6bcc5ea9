"""Count the lines that each claim of a certificate rests on: `python -m tests.project.trusted`."""

import ast
import subprocess
import sys
from pathlib import Path

PACKAGE = Path(__file__).parents[2] / "symbolic"
_LIST = "; import sys; print(*(m.__file__ for n, m in sys.modules.items() if 'symbolic.' in n))"


def loaded(*modules):
    """The files that a fresh process loads for these modules."""
    command = [sys.executable, "-c", f"import {', '.join(modules)}{_LIST}"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=PACKAGE.parent)
    return {
        Path(name).resolve().relative_to(PACKAGE.resolve()).as_posix()
        for name in done.stdout.split()
    }


def trusted():
    """The files for "the theorem holds of the model", and those for "the model is this source"."""
    proof = loaded("symbolic.kernel.certificate", "symbolic.kernel.printing") - {"lazy.py"}
    return proof | {"api/check.py"}, loaded("symbolic.kernel.games.sources") - proof - {"lazy.py"}


def lines(name):
    """All the lines of a file, and those that are not blank, a comment or a docstring."""
    text = (PACKAGE / name).read_text(encoding="utf-8")
    prose = set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            prose.update(range(node.lineno, node.end_lineno + 1))
    rows = [row.strip() for row in text.splitlines()]
    return len(rows), sum(row[:1] not in "#" and n not in prose for n, row in enumerate(rows, 1))


def table():
    """(place, lines, lines of code) for each row of the table in docs/theory/trust.md."""
    rows = []
    for files in trusted():
        places = {}
        for name in sorted(files, key=lambda name: (name.startswith("api"), name.count("/"), name)):
            alone = name in ("api/check.py", "kernel/games/sources.py")
            places.setdefault(name if alone else f"{name.rpartition('/')[0]}/", []).append(name)
        for place, names in (*places.items(), ("In all", files)):
            rows.append((place, *map(sum, zip(*map(lines, names), strict=True))))
    return rows


if __name__ == "__main__":
    for row in table():
        print("{:25}{:7,}{:7,}".format(*row))

"""Cut a game down, a statement at a time, for as long as it shows a fault."""

import ast
from dataclasses import replace

from tests.generator.oracle import Endless, Oracle
from tests.generator.playing import Faulty


def _shorter(source):
    """The source without one of its statements, or with one branch in place of an `if`."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        for lines in (getattr(node, "body", None), getattr(node, "orelse", None)):
            if not isinstance(lines, list):
                continue
            whole = lines[:]
            for place, line in enumerate(whole):
                branches = [line.body, line.orelse] if isinstance(line, ast.If) else []
                for rest in [[], *filter(None, branches)]:
                    lines[:] = whole[:place] + rest + whole[place + 1 :]
                    if lines and (node is not tree or line is not whole[-1]):
                        yield ast.unparse(tree) + "\n"
            lines[:] = whole


def _plays(sample):
    try:
        Oracle(sample.source, sample.values)
    except (Faulty, Endless):
        return False
    return True


def shrunk(sample, shows_fault):
    """A game that Python can play stays one, so that the fault is not traded for another."""
    plays = _plays(sample)
    while True:
        shorter = (replace(sample, source=source) for source in _shorter(sample.source))
        found = next((s for s in shorter if _plays(s) == plays and shows_fault(s)), None)
        if found is None:
            return sample
        sample = found

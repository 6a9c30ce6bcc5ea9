"""The source reads no clock, and has no handler that could take a bug for a refusal."""

import ast
import builtins
from pathlib import Path

ROOT = Path(__file__).parents[2]
TREES = {
    path.relative_to(ROOT).as_posix().removeprefix("symbolic/"): ast.parse(path.read_bytes())
    for package in ("symbolic", "proofs")
    for path in (ROOT / package).rglob("*.py")
}

CLOCKS = {"time", "timeit", "datetime", "sched", "resource", "signal", "ctypes", "multiprocessing"}
MAY_READ_A_CLOCK = {"cli/timeout.py", "cli/progress.py"}

NEVER_A_BUG = {"OSError", "ImportError", "SyntaxError", "UnicodeError", "UnicodeDecodeError"}
NEVER_A_BUG |= {"MemoryError", "KeyboardInterrupt", "SystemExit", "StopIteration"}
MAY_BE_A_BUG = {name for name in vars(builtins) if name.endswith(("Error", "Exception"))}
MAY_BE_A_BUG = MAY_BE_A_BUG - NEVER_A_BUG | {"InternalError", "FAULTS"}

AT_THE_CALL = {
    "algebra/elimination.py": {"RuntimeError"},  # scipy, of a singular matrix
    "algebra/rational_functions.py": {"ZeroDivisionError"},  # FLINT; a singular system
    "api/check.py": {"ValueError"},  # open, of a path with a null
    "api/export.py": {"ValueError"},
    "api/files.py": {"ValueError"},
    "api/libraries.py": {"Exception"},  # importing another package; reported, with its type
    "api/modules.py": {"Exception"},  # running the user's module; reported, with its type
    "api/plots.py": {"OverflowError"},  # float
    "asymptotics/scaling.py": {"ValueError", "NotImplementedError"},  # sympy's leadterm
    "cli/main.py": {"Exception"},  # printed with its traceback
    "core/exact.py": {"RecursionError"},
    "core/interpreter.py": {
        "ArithmeticError",
        "TypeError",
        "ValueError",
        "LookupError",
        "ZeroDivisionError",
    },
    "core/numbers.py": {"ZeroDivisionError"},
    "core/operations.py": {"IndexError", "TypeError"},  # the game's own indexing
    "export/coq/project.py": {"RecursionError"},
    "export/scipy_stats.py": {"OverflowError"},  # float
    "export/sympy_stats.py": {"NotImplementedError"},  # sympy's as_set
    "frontend/calls.py": {"TypeError"},  # Signature.bind
    "reading/capture.py": {"TypeError", "ValueError"},  # getsourcelines; an empty cell
    "frontend/loading.py": {"RecursionError"},
    "frontend/syntax.py": {"LookupError", "RecursionError", "ValueError"},  # decode and parse
    "kernel/certificate.py": {"RecursionError"},
    "kernel/documents.py": {"RecursionError"},  # json
    "methods/arrays/sweeps.py": {"RuntimeError"},  # scipy, of a singular matrix
    "methods/finite/enclosure.py": {"ArithmeticError"},  # floating point, which only proposes
    "methods/pools/order_statistics.py": {"RecursionError"},
    "methods/reference.py": {"TypeError", "ZeroDivisionError"},  # sympy, at a pole
    "methods/tail/lyapunov.py": {"ZeroDivisionError"},  # a singular system
    "methods/tail/tail_domain.py": {"ZeroDivisionError"},  # the game's own division
    "model/simulator.py": {"NameError"},  # a definition that waits for a later one
    "prove/evaluation.py": {"ZeroDivisionError"},
    "verification/parsing.py": {"ValueError", "RecursionError"},  # ast.parse
}
"""The errors of Python that each file may catch. Do not add one for a method's own code."""


def names(node):
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def caught(tree):
    """What the handlers name, but for those that hand the error to `explained`, which sorts it."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ExceptHandler):
            calls = [ast.unparse(n.func) for n in ast.walk(node) if isinstance(n, ast.Call)]
            if not {"explained", "self._placed"} & set(calls):
                yield from names(node.type) if node.type else ["BaseException"]
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("suppress"):
            yield from names(node)


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield (node.module or "").partition(".")[0]


def test_only_the_timeout_and_the_progress_display_read_a_clock():
    assert {
        file for file, tree in TREES.items() if CLOCKS & set(imported(tree))
    } == MAY_READ_A_CLOCK


def test_nothing_else_waits_with_a_timeout():
    nodes = ((file, node) for file, tree in TREES.items() for node in ast.walk(tree))
    waiting = {f for f, node in nodes if isinstance(node, ast.keyword) and node.arg == "timeout"}
    assert waiting <= MAY_READ_A_CLOCK


def test_no_thread_is_started_but_to_sweep_arrays():
    starting = ("Thread", "Timer", "ThreadPoolExecutor")
    calls = [(f, n) for f, tree in TREES.items() for n in ast.walk(tree) if isinstance(n, ast.Call)]
    files = [file for file, call in calls if ast.unparse(call.func).endswith(starting)]
    assert files == ["methods/arrays/staged_solver.py"]


def test_no_handler_can_hide_a_bug():
    wide = {
        file: extra
        for file, tree in TREES.items()
        if (extra := set(caught(tree)) & MAY_BE_A_BUG - AT_THE_CALL.get(file, set()))
    }
    assert wide == {}


def test_the_scan_sees_each_way_to_catch():
    source = """
try: f()
except: pass
try: f()
except (Declined, KeyError): pass
with contextlib.suppress(TypeError): f()
"""
    assert set(caught(ast.parse(source))) >= {"BaseException", "KeyError", "TypeError"}

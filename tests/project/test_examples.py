"""Each public function's docstring has an example, which runs and prints what it shows."""

import doctest
import inspect
from importlib import import_module

import pytest

from symbolic.proving import integer, real

MODULES = [import_module(name) for name in ("symbolic", "symbolic.proving", "symbolic.numerics")]
PUBLIC = {name: getattr(module, name) for module in MODULES for name in module.__all__}
VARIABLES = {"k": integer("k"), "n": integer("n"), "x": real("x")}


def has_example(thing):
    return ">>>" in (thing.__doc__ or "")


def test_every_public_function_has_an_example():
    assert [n for n, f in PUBLIC.items() if inspect.isfunction(f) and not has_example(f)] == []


@pytest.mark.parametrize("name", [name for name, thing in PUBLIC.items() if has_example(thing)])
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names, failures = {**PUBLIC, **VARIABLES, "__name__": "example"}, []
    test = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, 0)
    doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, out=failures.append)
    assert not failures, "".join(failures)

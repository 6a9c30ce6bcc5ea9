"""Lets a package offer names whose modules are imported only when they are asked for."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def lazily(
    package: str, homes: Mapping[str, str]
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """A package's `__getattr__` and `__dir__`. `homes` gives the submodule of each name.

    >>> attribute, _ = lazily("proofs.mlynar", {"variance_eq": "moments"})
    >>> attribute("variance_eq").name
    'variance_eq'
    """

    def attribute(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{homes[name]}"), name)

    return attribute, lambda: sorted({*homes, *vars(sys.modules[package])})

"""The domain of exact values, held to the limits on work and size."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from symbolic.core import ir
from symbolic.core.interpreter import Domain, Fault, Scope
from symbolic.core.ir import Value
from symbolic.core.limits import METER, exceeded, limits, spend
from symbolic.core.values import size, spelling, stored

_ENTRY_WORDS = 20
_FRAMES = 60
"""The room on Python's stack for each open call of a helper."""


@dataclass
class _Calls:
    results: dict[tuple[Value, ...], Value] = field(default_factory=dict)
    words: int = 0
    depth: int = 0

    def keep(self, key: tuple[Value, ...], result: Value, words: int) -> None:
        self.words += words + size(result) + _ENTRY_WORDS
        if self.words > 4 * limits().items:
            self.results, self.words = {}, 0
        self.results[key] = result


@dataclass(frozen=True)
class Exact(Domain):
    """A step is a round of a loop, a call, or an item that a comprehension visits."""

    calls: _Calls = field(default_factory=_Calls)
    seen: dict[int, ir.Expr] = field(default_factory=dict)
    """Each expression met so far, by its `id`, which no other can take while it is kept here."""
    closed: dict[int, Value] = field(default_factory=dict)
    """The values of those that have no variables."""
    nested: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def tick(self) -> None:
        """An instruction that does not loop is free."""

    def repeat(self) -> None:
        spend(1)

    def keep(self, value: Value) -> Value:
        return value if type(value) is int else stored(value)

    def evaluate(self, expr: ir.Expr, scope: Scope) -> Value:
        if (key := id(expr)) in self.closed:
            return self.closed[key]
        value = Domain.evaluate(self, expr, scope)
        if key not in self.seen:
            self.seen[key] = expr
            if not ir.free_names(expr):
                self.closed[key] = value
        return value

    def each(self, expr: ir.Each, source: Value, scope: Scope) -> Value:
        """A comprehension that holds another is remembered like a helper."""
        if (names := self.nested.get(id(expr))) is None:
            self.seen[-id(expr)] = expr
            names = self.nested[id(expr)] = ir.nested_reads(expr)
        if not names or not all(name in scope for name in names):
            return super().each(expr, source, scope)
        args = tuple(scope[name] for name in names)
        key = (id(expr), *args, spelling(args))
        if key not in self.calls.results:
            self.calls.keep(key, super().each(expr, source, scope), sum(map(size, args)))
        return self.calls.results[key]

    def call(self, name: str, args: Sequence[Value]) -> Value:
        """A helper is pure, so its results are remembered, up to a total size."""
        calls, words, key = self.calls, sum(map(size, args)), (name, *args, spelling(tuple(args)))
        spend(1)
        if key in calls.results:
            return calls.results[key]
        if name not in self.program.helpers:
            raise Fault(f"a constant that `{name}` uses is itself defined by `{name}`")
        if calls.depth > limits().nesting:
            raise exceeded("nesting", f"the calls of `{name}` are nested too deeply")
        calls.depth += 1
        sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES * calls.depth))
        try:
            result = super().call(name, args)
        except RecursionError:
            raise exceeded("nesting", "helpers or collections are nested too deeply") from None
        finally:
            calls.depth -= 1
        calls.keep(key, result, words)
        return result


def constant_value(expr: ir.Expr, helpers: Mapping[str, ir.Routine]) -> Value:
    """The value of an expression that has no variables."""
    METER.used = 0
    no_game = ir.Program("", (), (), (), "max", {}, helpers, (), None, "", "")
    return Exact(no_game).evaluate(expr, {})

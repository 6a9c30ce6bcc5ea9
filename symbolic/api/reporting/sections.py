"""The sections of the plain report, by name and in their order."""

from collections.abc import Callable
from functools import partial

from symbolic.api.reporting import asymptotics, checking, deriving, playing, valuing
from symbolic.api.reporting.study import Study
from symbolic.core.errors import BadInput
from symbolic.render.document import Section

PLAIN: dict[str, Callable[[Study], Section | None]] = {
    "rules": playing.rules,
    "equations": playing.equations,
    "value": valuing.value,
    "law": valuing.law,
    "formulas": deriving.closed_forms,
    "asymptotics": asymptotics.asymptotics,
    "checks": checking.checks,
}
_NAMED: dict[str, Callable[[Study], Section | None]] = PLAIN | {
    "asymptotics without a figure": partial(asymptotics.asymptotics, draws=False),
    "checks without simulation": partial(checking.checks, simulated=False),
    "mean": deriving.mean_alone,
}


def sections(study: Study, *names: str) -> list[Section]:
    """These sections of the plain report, less those that have nothing to say of the game."""
    for name in names:
        if name not in _NAMED:
            raise BadInput(f"a report has no section {name!r}", f"It has: {', '.join(_NAMED)}.")
    return [found for name in names if (found := _NAMED[name](study))]

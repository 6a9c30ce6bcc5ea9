"""One result of a numerical study, in a form that a report can typeset."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from symbolic.engine.working import Chain


@dataclass(frozen=True)
class Finding:
    """Plain sentences, then any working and a table. `values` has the numbers behind them."""

    title: str
    status: Literal["computed", "enclosed", "conjectured"]
    text: str
    chains: tuple[Chain, ...] = ()
    columns: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] = ()
    values: Mapping[str, Any] = field(default_factory=dict)

"""One result of a numerical study, in a form that a report can typeset."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from symbolic.articles import Block, Chain, Statement, Table, chain_blocks, paragraph, prose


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

    def blocks(self) -> list[Block]:
        label = "-".join(re.findall("[a-z0-9]+", self.title.lower()))
        said = Statement(label, self.title, self.status, [paragraph(*prose(self.text))])
        table = Table(list(map(prose, self.columns)), [list(map(prose, row)) for row in self.rows])
        return [said, *chain_blocks(self.chains), *([table] if self.rows else [])]

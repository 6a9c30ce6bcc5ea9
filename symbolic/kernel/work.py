"""The kernel's account with the meter, so that no step and no certificate runs without end."""

from contextlib import AbstractContextManager
from functools import partial

from symbolic.core import budget
from symbolic.core.limits import exceeded

spend = partial(budget.spend, "proof")


def metered(what: str, allowed: int) -> AbstractContextManager[None]:
    """Allow this much work inside the block. A unit is about one operation on small numbers."""
    cause = f"{what} takes more than {allowed:,} units of work"
    return budget.allowing("proof", allowed, lambda: exceeded("proof_work", cause))

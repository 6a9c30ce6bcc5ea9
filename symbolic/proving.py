"""All that is needed to state and prove theorems about games.

docs/tutorial/proving.md is the guide.
The names in `__all__` are public. Importing this loads no sympy. In the
examples, `k` and `n` are integer variables and `x` is a real one.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from symbolic.api.libraries import GameLike, load_game
from symbolic.api.probability import (
    as_expectation,
    chebyshev,
    linearity,
    markov,
    mean_nonneg,
    moment_inequality,
    monotonicity,
    tail_chance,
    variance_nonneg,
)
from symbolic.api.rayleigh import Rayleigh
from symbolic.api.tactics import OneChoice, by_formula, by_solver
from symbolic.api.theorem import Theorem, theorem
from symbolic.engine.binomials import binomial
from symbolic.kernel import games
from symbolic.kernel.rules import assume, cite
from symbolic.kernel.terms import (
    PI,
    Like,
    Term,
    all_of,
    equal,
    exp,
    factorial,
    floor,
    forall,
    gauss,
    if_else,
    iff,
    implies,
    integer,
    product_over,
    real,
    sqrt,
    sum_over,
    tends_to,
    term,
    upper_gamma,
)
from symbolic.lazy import lazily
from symbolic.prove.analysis import converges, exp_lipschitz, exp_monotone, within
from symbolic.prove.arithmetic.arith import arith
from symbolic.prove.failure import Unproved
from symbolic.prove.games.stopping import Payoff, Rounds
from symbolic.prove.limits import limit
from symbolic.prove.logic.steps import Proof
from symbolic.prove.logic.structure import calc, induct, rewrite, use
from symbolic.prove.outline import define, remark
from symbolic.prove.sums.closed_sums import closed_sum
from symbolic.prove.sums.finite_sums import shift, split, sum_arith

if TYPE_CHECKING:
    from symbolic.engine.translate import from_sympy, to_sympy
    from symbolic.prove.sums.telescoping import telescope

__all__ = [
    "PI",
    "OneChoice",
    "Payoff",
    "Proof",
    "Rayleigh",
    "Rounds",
    "Term",
    "Theorem",
    "Unproved",
    "all_of",
    "arith",
    "as_expectation",
    "assume",
    "binomial",
    "by_formula",
    "by_solver",
    "calc",
    "chebyshev",
    "cite",
    "closed_sum",
    "converges",
    "define",
    "equal",
    "exp",
    "exp_lipschitz",
    "exp_monotone",
    "factorial",
    "floor",
    "forall",
    "from_sympy",
    "gauss",
    "if_else",
    "iff",
    "implies",
    "induct",
    "integer",
    "lazily",
    "limit",
    "linearity",
    "markov",
    "mean_nonneg",
    "moment_inequality",
    "monotonicity",
    "payoff",
    "product_over",
    "real",
    "remark",
    "rewrite",
    "shift",
    "split",
    "sqrt",
    "sum_arith",
    "sum_over",
    "tail_chance",
    "telescope",
    "tends_to",
    "term",
    "theorem",
    "to_sympy",
    "upper_gamma",
    "use",
    "variance_nonneg",
    "within",
]  # fmt: skip

_WITH_SYMPY = {
    "telescope": "prove.sums.telescoping",
    "from_sympy": "engine.translate",
    "to_sympy": "engine.translate",
}


def payoff(game: GameLike, policy: str | None = None, /, **parameters: Like) -> Payoff:
    """The terms for a game's payoff. A parameter that is not given has its default.

    >>> to_sympy(payoff("mlynar", n=n).pmf(1))
    pmf_mlynar(n, 1)
    """
    loaded = load_game(game)
    loaded.bind(dict.fromkeys(parameters, 1))  # Refuses a name that is no parameter.
    ordered = {name: parameters[name] for name in loaded.defaults if name in parameters}
    return Payoff(games.value(loaded.source, ordered, policy))


def __getattr__(name: str) -> Any:
    if name not in _WITH_SYMPY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"symbolic.{_WITH_SYMPY[name]}"), name)

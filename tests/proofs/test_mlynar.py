"""The identities for Mlynář's game: proved for every n, and true of the solver's exact answers."""

import subprocess
import sys

import pytest
import sympy

from proofs import mlynar
from proofs.mlynar import law, mode, moments
from symbolic import solve
from symbolic.kernel.certificate import replay
from symbolic.kernel.writing import dumps
from symbolic.proving import Theorem
from tests.tactics.oracle import check_instances

IDENTITIES = sorted(
    {
        t.name
        for module in (law, mode, moments)
        for t in vars(module).values()
        if isinstance(t, Theorem)
    }
)
RATIONAL = [name for name in IDENTITIES if name != "mean_eq_upper_gamma"]


def test_every_identity_is_listed():
    assert set(IDENTITIES) <= set(mlynar.THEOREMS)


@pytest.mark.parametrize("name", RATIONAL)
def test_identity_agrees_with_the_solver(name):
    theorem = getattr(mlynar, name)
    assert (theorem.status, theorem.cites) == ("proved", ())
    check_instances(theorem.proof, n=range(1, 8))


@pytest.mark.parametrize("n", range(1, 7))
def test_the_gamma_form_agrees_with_the_solver(n):
    theorem = mlynar.mean_eq_upper_gamma(n=n)
    assert theorem.cites == ("exp_add", "upper_gamma_sum")
    assert theorem.hypotheses == ()
    assert sympy.expand(theorem.to_sympy().rhs.doit()) == solve("mlynar", n=n, prove=False).value


def test_the_headline_identities_need_only_a_die():
    for name in ("sum_pmf_eq_one", "pmf_eq_pmf_mode_iff", "mean_eq_sum", "variance_eq"):
        assert getattr(mlynar, name).hypotheses == (law.n >= 1,)


def test_the_identities_replay():
    proofs = {name: getattr(mlynar, name).proof for name in IDENTITIES}
    replayed = replay(dumps(proofs))
    assert all(replayed[name].conclusion is proofs[name].conclusion for name in IDENTITIES)


def test_importing_proves_nothing_and_needs_no_sympy():
    code = (
        "import sys; from proofs.mlynar import variance_eq as t;"
        "sys.exit('sympy' in sys.modules or 'proof' in vars(t))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

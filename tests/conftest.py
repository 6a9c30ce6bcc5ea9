"""Fixtures that several folders of tests share."""

import pytest

from symbolic.core.errors import Declined


@pytest.fixture
def no_guess(monkeypatch):
    """For tests of other facts, in games whose mean is slow to guess at and has no formula."""

    def decline(_):
        raise Declined("no guess is made in this test")

    monkeypatch.setattr("symbolic.methods.guess.derive_fit", decline)

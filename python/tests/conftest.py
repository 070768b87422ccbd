"""The tests run against the installed wheel."""

from pathlib import Path

import pytest

import pomcheck
from pomcheck._call import Call

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def unlimited_budget(monkeypatch):
    """A call that is given no budget has no deadline, so that a busy machine gives the same answers."""

    def without_deadline(method):
        def wrapped(call, **more):
            if not call.keywords.get("budget"):
                call.add("budget", "unlimited")
            return method(call, **more)

        return wrapped

    # A call is packed before it goes to another process.
    for name in ["run", "packed"]:
        monkeypatch.setattr(Call, name, without_deadline(getattr(Call, name)))


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def slow_model():
    """Its exact value takes far longer than any test."""
    return pomcheck.Model.family("dense", states=12, actions=4, observations=8, horizon=40)

"""The tests run against the installed wheel."""

from pathlib import Path

import pytest

import pomcheck

ROOT = Path(__file__).parents[2]


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def slow_model():
    """Its exact value takes far longer than any test."""
    return pomcheck.Model.family("dense", states=12, actions=4, observations=8, horizon=40)

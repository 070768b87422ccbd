"""A function as a family, and a user's bound."""

import functools
from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import pytest

import pomcheck
from pomcheck import InputError, Model

HALF = Fraction(1, 2)


def sensor(eps: Fraction = Fraction(1, 10), H: int = 3) -> Model:
    assert isinstance(H, int)
    stay = [[1, 0], [0, 1]]
    emission = [[HALF + eps, HALF - eps], [HALF - eps, HALF + eps]]
    return Model(horizon=H, initial=[HALF, HALF], emission=emission, transition=[stay, stay], reward=stay)


def column(family: Callable[..., Model], over: dict[str, str], name: str) -> list[Fraction]:
    return [point[name] for point in pomcheck.sweep(family, over=over, show=name).points]


def test_a_function_is_a_family() -> None:
    assert Model.family(sensor, eps=0.25, H=5).horizon == 5
    assert column(sensor, {"eps": "1/10,1/2"}, "gamma / eps") == [2, 2]
    assert column(sensor, {"horizon": "2,4"}, "value") == [2, 4]
    assert column(lambda n: sensor(Fraction(1, n)), {"n": "2,4"}, "gamma") == [1, HALF]
    rows = {row["id"]: row for row in pomcheck.bounds(sensor, eps=0.25)["bounds"]}
    assert rows["porl2.theorem-10"]["inputs"]["gamma"] == HALF


def test_a_search_stays_among_the_members() -> None:
    found = pomcheck.refute("gamma < 9/10 or H < 2", family=sensor)
    assert found["witness"]["source"] == "`<sensor> eps=1/2 H=2`"
    assert pomcheck.refute("H == 4", family=functools.partial(sensor, H=4), random=50).tested == 50


def test_a_bad_member_is_refused_and_a_bug_is_raised() -> None:
    with pytest.raises(InputError, match=r"at eps=1.*emission"):
        column(sensor, {"eps": "1"}, "gamma")
    with pytest.raises(InputError, match="whole number"):
        column(sensor, {"H": "3/2"}, "gamma")
    with pytest.raises(InputError, match="no default"):
        pomcheck.refute("gamma > 0", family=lambda n: sensor())

    def faulty(eps: Fraction = HALF) -> Model:
        if eps != HALF:
            raise RuntimeError("a bug")
        return sensor(eps)

    with pytest.raises(RuntimeError, match="a bug"):
        pomcheck.refute("gamma >= 0", family=faulty)


def test_a_bound_is_ranked(tmp_path: Path) -> None:
    file = tmp_path / "mine.lemma"
    file.write_text("bound mine: given M: pomdp episodes M.H / M.gamma")
    row = pomcheck.bounds(sensor, bound=file)["bounds"][-1]
    assert (row["id"], row["episodes"], row["rank"]) == ("mine", 15, 1)

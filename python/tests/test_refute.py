import functools
import math
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest

import pomcheck
from pomcheck import InputError, Interval, Model, refute

LOCK = Model.family("lock", p=0.1, horizon=3)


def on_lock(conjecture, **options):
    return refute(conjecture, model=LOCK, **options)


def test_a_formula_is_refuted_by_a_model_that_can_be_analysed():
    found = refute("alpha(1) >= gamma / 2", assume="gamma > 0")
    assert (found.verdict, found.exit_status) == ("violated", 1)
    again = pomcheck.analyze(found.witness.model, only=["alpha", "gamma"], m=1)
    assert found.witness.left == again.alpha < again.gamma / 2 == found.witness.right
    with pytest.raises(TypeError, match="verdict"):
        bool(found)


def assumed_inside(q):
    q.assume(q.gamma > 0)
    return q.prediction_error(1) <= q.belief_error(1)


@pytest.mark.parametrize(
    ("function", "options", "formula", "assume"),
    [
        (lambda q: q.alpha(1) >= q.gamma / 2, {"assume": "gamma > 0"}, "alpha(1) >= gamma / 2", "gamma > 0"),
        (assumed_inside, {}, "prediction_error(1) <= belief_error(1)", "gamma > 0"),
        (
            lambda q: q.value - q.other.value <= q.distance / 4,
            {"needs": "other"},
            "value - other.value <= distance / 4",
            [],
        ),
        (lambda q: q.regret <= q.H / 2, {"needs": ["policy"]}, "regret <= H / 2", []),
    ],
)
def test_a_function_gets_the_search_of_its_formula(function, options, formula, assume):
    found = refute(function, **options, random=150)
    expected = refute(formula, assume=assume, random=150)
    for key in expected.keys() - {"conjecture", "assumptions"}:
        assert found[key] == expected[key], key


def test_a_witness_has_its_second_model_and_policy():
    witness = refute("policy_value <= other.value").witness
    assert pomcheck.value(witness.model, policy=witness.policy).value == witness.left
    assert pomcheck.value(witness.other).value == witness.right < witness.left


def test_a_loop_over_steps_names_the_step_that_fails():
    found = on_lock(lambda q: all(q.gamma[h] <= 0.5 for h in range(1, q.H + 1)))
    assert (found.verdict, found.witness.comparison, found.witness.left) == ("violated", "gamma[3] <= 0.5", 1)
    assert on_lock(lambda q: all(q.gamma[h] >= 0.09 for h in range(3, 1, -1))).tightest.comparison == "gamma[2] >= 0.09"


TRUE_OF_THE_LOCK = [
    lambda q: q.gamma + 0.2 == 0.3,
    lambda q: 1 / q.H * 3 == 1,
    lambda q: q.H - (q.H - q.S) == 2 == q.H / (q.H / q.S),
    lambda q: q.gamma / F(1, 10) == 1 == np.float32(10) * q.gamma * Decimal("1E+7") * 1e-7,
    lambda q: -(q.H**2) == -9 and (-q.H) ** 2 == 9 and (-2) ** q.H == -8 and (q.S**q.S) ** q.H == 64 == q.S**q.H * 8,
    lambda q: q.H - -q.S == 5 == -(-q.H - q.S) and q.H**-1 == F(1, 3) == q.number(1) / 3,
    lambda q: q.sqrt(q.gamma) ** 2 == q.gamma and q.gamma**0.5 > 0.316 and q.ln(q.exp(q.H)) == 3,
    lambda q: math.floor(q.H / 2) == q.H // 2 == 1 == 5 // q.H and math.ceil(q.gamma) == abs(q.S - q.H),
    lambda q: sum(q.gamma[h] for h in range(1, q.H + 1)) == 1.2 and max(q.S, q.H) == q.max(q.S, q.H) == 3,
    lambda q: q.gamma.fraction() == F(1, 10) and isinstance(q.sqrt(2).enclosure(), Interval),
    lambda q: q.belief_error(1, "reachable") <= 2 and q.formula("for every h: gamma[h] > 0"),
    lambda q: not q.exists(q.gamma[4]) and not q.gamma - 0.1,
    lambda q: q.model.to_dict()["emission"][0][0][0] == pomcheck.analyze(q.model, only="gamma").gamma,
    lambda q: np.all(np.array(q.model.to_dict()["initial"]) >= 0),
]


@pytest.mark.parametrize("statement", TRUE_OF_THE_LOCK)
def test_arithmetic_is_exact(statement):
    assert on_lock(statement).verdict == "holds"
    assert on_lock(lambda q: not statement(q)).verdict == "violated"


def swallows(q):
    try:
        return q.gamma[4] >= 0
    except BaseException:
        return True


@pytest.mark.parametrize("conjecture", [lambda q: q.gamma[4] >= 0, lambda q: 1 / (q.H - 3) > 0, swallows])
def test_what_does_not_exist_is_skipped_and_never_holds(conjecture):
    found = on_lock(conjecture)
    assert (found.verdict, found.tested, found.skipped) == ("hypothesis-not-met", 0, 1)


def test_what_is_not_known_is_undecided(slow_model):
    assert on_lock(lambda q: q.sqrt(2).fraction() > 1).verdict == "undecided"
    found = refute(lambda q: True, assume="value == memory_value(39)", model=slow_model, budget=0.3)
    assert found.verdict == "undecided"


def test_a_function_is_not_called_where_an_assumption_fails():
    found = on_lock(lambda q: 1 / 0, assume="gamma > 1/2")
    assert (found.verdict, found.hypothesis_not_met) == ("hypothesis-not-met", 1)


def test_a_rounded_float_is_pointed_out():
    with pytest.warns(UserWarning, match="0.3333333333333333 is read as it stands"):
        assert on_lock(lambda q: 1 / q.H <= 1 / 3).verdict == "violated"


@pytest.mark.parametrize(
    ("conjecture", "error", "message"),
    [
        (lambda q: {}["mine"], KeyError, "mine"),
        (lambda q: None, TypeError, "found NoneType"),
        (lambda q: q.gamma, TypeError, "found Term"),
        (lambda q: math.sqrt(q.S) > 1, TypeError, "a float could decide wrongly"),
        (lambda q: min(q.gamma) > 0, TypeError, "one by one"),
        (lambda q: q.alpha(1) is not None, TypeError, "q.exists"),
        (lambda q: q.gama > 0, InputError, "did you mean `gamma`"),
        (lambda q: q.distance > 0, InputError, 'needs "other"'),
        (lambda q: bool(q.policy), InputError, 'needs "policy"'),
        ("gamma >", InputError, "column"),
    ],
)
def test_an_error_ends_the_search(conjecture, error, message):
    with pytest.raises(error, match=message):
        refute(conjecture, random=10**9, budget=3600)


def test_the_shards_of_a_function_merge_and_those_of_another_do_not():
    def first(q):
        return q.S <= 100

    def second(q):
        return q.S <= 200

    second.__name__ = "first"
    shards = [refute(first, random=300, shard=(i, 2)) for i in [1, 2]]
    assert pomcheck.merge(shards).to_json() == refute(first, random=300).to_json()
    with pytest.raises(InputError, match="has function"):
        pomcheck.merge([shards[0], refute(second, random=300, shard=(2, 2))])


def test_values_bound_into_a_function_tell_its_shards_apart():
    def bounded(q, most):
        return q.S <= most

    def closed(most):
        return lambda q: q.S <= most

    for make in [closed, lambda most: functools.partial(bounded, most=most)]:
        with pytest.raises(InputError, match="has function"):
            pomcheck.merge([refute(make(100 * i), random=2, shard=(i, 2)) for i in [1, 2]])


def test_no_models_are_not_taken_for_all_models():
    with pytest.raises(InputError, match="empty list"):
        refute("gamma >= 0", model=[])


def test_revealing_takes_the_length_of_its_futures() -> None:
    found = refute(lambda q: q.revealing(3) == F(7, 10) and q.revealing(1) == 0, model="tiger")
    assert found.verdict == "holds"
    assert pomcheck.analyze("tiger", only=["revealing"], m=3).revealing == F(7, 10)
    assert pomcheck.sweep("tiger", over={"horizon": [5]}, show="revealing(3)").rows[0]["revealing(3)"] == F(7, 10)

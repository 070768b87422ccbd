import json
import pickle
import shutil
from decimal import Decimal
from fractions import Fraction as F

import numpy as np
import pytest

import pomcheck
from pomcheck import InputError, Model, ModelWarning

TABLES = {
    "initial": [0.5, 0.5],
    "emission": [[0.9, 0.1], [0.3, 0.7]],
    "transition": [[[1, 0], [0, 1]], [[0.2, 0.8], [0.6, 0.4]]],
    "reward": [[1, 0], [0, 1e-7]],
}


def model(**changes):
    return Model(horizon=3, **TABLES | changes)


def test_a_float_is_read_as_its_shortest_decimal():
    tables = model().to_dict()
    assert tables["emission"] == [[F(9, 10), F(1, 10)], [F(3, 10), F(7, 10)]]
    assert tables["reward"][1][1] == F(1, 10**7)
    assert pomcheck.analyze(model(), only="gamma").gamma == F(3, 5)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.longdouble, object, str])
def test_arrays_of_any_width_give_the_same_model(dtype):
    spelled = {key: np.array(table).astype(str) for key, table in TABLES.items()}
    assert model(**{key: table.astype(dtype) for key, table in spelled.items()}) == model()


def test_numbers_and_rows_of_every_kind():
    emission = [(F(9, 10), Decimal("0.1")), np.array(["3/10", "0.7"])]
    transition = [np.eye(2, dtype=bool), [{0: np.float32(0.2), np.int64(1): 0.8}, [0.6, 0.4]]]
    assert model(emission=emission, transition=transition, states=np.int64(2)) == model()
    assert model(transition=np.array([TABLES["transition"]] * 2)).to_dict()["transition"][1][1][0] == [F(1, 5), F(4, 5)]


def test_thirds_are_repaired_with_a_warning_unless_strict():
    thirds = {"horizon": 1, "initial": np.ones(3) / 3, "emission": np.eye(3), "transition": [], "actions": 1}
    with pytest.warns(ModelWarning, match="sum") as caught:
        assert Model(**thirds).to_dict()["initial"] == [F(1, 3)] * 3
    assert caught[0].filename == __file__
    with pytest.raises(InputError, match="initial"):
        Model(**thirds, strict=True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"emission": [[0.9, 0.1], [0.3, 0.6]]}, r"^emission\[1\]: .*sum"),
        ({"emission": [[0.9, 0.1], [1]]}, r"^emission\[1\]: .*length 1"),
        ({"transition": [np.eye(2), [[0.2, 0.8], [np.nan, 1]]]}, r"^transition\[1\]\[1\]: `nan` is not a number"),
        ({"initial": [1.5, -0.5]}, "^initial: .*negative"),
        ({"emission": [{0: 1}, {1: 1}], "reward": None}, "give `observations`"),
        ({"states": 3}, "length 2, but needs 3"),
    ],
)
def test_an_error_names_its_place_in_the_tables(changes, message):
    with pytest.raises(InputError, match=message):
        model(**changes)


def test_what_is_no_number_is_a_type_error():
    for row in [[1j, 0], [None, 1], {0.5}]:
        with pytest.raises(TypeError, match="expected a number"):
            model(initial=row)


def test_files_texts_and_families_agree(tmp_path):
    tiger = Model.family("tiger", horizon=4, accuracy=0.85)
    tiger.save(tmp_path / "tiger.json")
    assert Model.load(tmp_path / "tiger.json") == Model.load("tiger", horizon=4) == tiger
    assert Model.parse(tiger.to_cassandra()) == Model(**tiger.to_dict()) == pickle.loads(pickle.dumps(tiger)) == tiger
    assert (tiger.states, tiger.actions, tiger.observations, tiger.horizon) == (2, 3, 2, 4)
    assert Model.family("lock", secret=[0, 1, 0]) != Model.family("lock", secret=[1, 1, 0])
    assert Model.family("dense", seed=1) != Model.family("dense", seed=2)


def test_wide_tables_come_back_in_full():
    wide = Model(horizon=2, initial={39: 1}, emission=np.eye(40), transition=[np.eye(40)])
    assert "{" in wide.to_json()[1:]
    assert wide.to_dict()["emission"] == np.eye(40).tolist()


def test_a_psr_has_no_states(root):
    psr = Model.load(root / "tests/fixtures/psr-1.json")
    assert psr.states is None
    assert pomcheck.analyze(psr, tests=root / "tests/fixtures/tests-1.json", only="alpha").alpha == F(1, 3)


def test_bad_files_are_named(tmp_path):
    (tmp_path / "bad.pomdp").write_text("states: 2\nactions: two three two\n")
    with pytest.raises(InputError, match="bad.pomdp, line 2"):
        Model.load(tmp_path / "bad.pomdp")
    for name, cause in [("--help", "no such file"), ("-", "standard input")]:
        with pytest.raises(InputError, match=cause):
            Model.load(name)
    with pytest.raises(OSError, match="cannot be written"):
        model().save(tmp_path / "nowhere" / "model.json")


@pytest.mark.filterwarnings("ignore::pomcheck.ModelWarning")
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_large_model_of_floats_is_the_same_from_arrays_and_from_json(dtype):
    rng = np.random.default_rng(0)
    weights = {"initial": 80, "emission": (80, 4), "transition": (10, 80, 80)}
    weights = {key: rng.random(shape, dtype) for key, shape in weights.items()}
    tables = {key: table / table.sum(-1, keepdims=True) for key, table in weights.items()}
    lists = {key: np.vectorize(lambda x: float(str(x)))(table.astype(str)).tolist() for key, table in tables.items()}
    file = {"format": "pomdp/1", "horizon": 2, "states": 80, "actions": 10, "observations": 4} | lists
    assert Model(horizon=2, **tables) == Model.parse(json.dumps(file))


def test_a_tolerance_repairs_rows_that_are_further_off(root):
    path = root / "tests/inputs/three-digit-start.pomdp"
    with pytest.raises(InputError, match="^initial: .*--tolerance 0.01"):
        model(initial=[0.495, 0.495])
    with pytest.warns(ModelWarning, match="divided by its sum"):
        assert model(initial=[0.495, 0.495], tolerance=0.01) == model()
        loaded = Model.load(path, horizon=2, tolerance="1e-3")
        assert loaded == Model.parse(path.read_text(), horizon=2, tolerance=F(1, 1000))
        assert pomcheck.value(path, horizon=2, tolerance=1e-2).value == 2


def test_a_released_checkpoint_goes_on_with_a_model_of_floats(root, tmp_path):
    released = root / "tests/inputs/released"
    checkpoint = shutil.copy(released / "checkpoint.bin", tmp_path)
    tables = json.loads((released / "floats.json").read_text())
    with pytest.warns(ModelWarning) as caught:
        given = Model(horizon=3, **{key: np.array(tables[key]) for key in TABLES})
        loaded = Model.load(released / "floats.json")
        found = pomcheck.learn("porl2", given, class_=[loaded], batch=4, episodes=600, checkpoint=checkpoint)
    assert any("as release 0.1.0 did" in str(warning.message) for warning in caught)
    assert found.runs[0].end == "ceiling"

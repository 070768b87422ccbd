"""Lemma files, as texts and as paths."""

import pickle
from fractions import Fraction as F
from pathlib import Path

import pytest

import pomcheck
from pomcheck import InputError, ModelWarning
from pomcheck._call import Call

TEXT = """
lemma square:
  given x: real in [0, 1]
  claim x^2 <= x

lemma starts_surely:
  given M: pomdp
  let b = M.initial
  claim for every s in M.S: b[s] * (1 - b[s]) == 0

lemma scaled:
  given n: integer in 1..3
  constant C
  claim n <= C

family coin(p = 1/4):
  horizon 1 states 2 actions 1 observations 2
  initial(s) = if s == 0 then p else 1 - p
  emission(h, s, o) = if s == o then 1 else 0
  transition(h, a, s, t) = 1/2
  reward(h, o, a) = o
"""
VERDICTS = {"square": "holds", "starts_surely": "violated"}


@pytest.fixture
def path(tmp_path: Path) -> Path:
    path = tmp_path / "my own.lemma"
    path.write_text(TEXT)
    return path


def test_a_lemma_is_a_text_or_a_file(path: Path) -> None:
    for source in [TEXT, path, str(path)]:
        assert pomcheck.check(source, random=50).verdicts == VERDICTS
    mixed = pomcheck.check(f"{path}:square", "lemma a: claim 1 < 2", "lemma b: claim 2 < 1", "porl2.lemma-17", random=2)
    assert mixed.verdicts == {"porl2.lemma-17": "holds", "square": "holds", "a": "holds", "b": "violated"}
    assert [lemma.id for lemma in mixed.lemmas] == ["square", "a", "b"] and mixed.exit_status == 1


def test_results_are_typed() -> None:
    found = pomcheck.check(TEXT, random=50)
    (square, violated), (constant,) = found.lemmas, found.constants
    witness = violated.witness
    assert square.witness is None and isinstance(witness, pomcheck.Instance)
    chance = witness.lets.b[int(witness.variables.s)]
    assert witness.left == chance * (1 - chance) != witness.right == 0
    assert witness.model("M").to_dict()["initial"] == witness.lets.b
    assert F(299, 100) < constant.at_least <= 3 and constant.witness.givens.n == 3 and constant.verdict is None
    for result in [square, constant, witness]:
        assert all(kind.__dict__.get("__annotations__", {}).keys() <= result.keys() for kind in type(result).__mro__)
    assert pickle.loads(pickle.dumps(found)) == found


def test_errors_and_warnings_are_those_of_the_command(path: Path) -> None:
    with pytest.raises(InputError, match=r"(?s)unknown name `y`.*:2:9"):
        pomcheck.check("lemma a:\n  claim y < 1")
    with pytest.raises(InputError, match="No such file"):
        pomcheck.check(path.with_name("missing.lemma"))
    with pytest.warns(ModelWarning, match="`x`"):
        pomcheck.check("lemma a: given x: real claim 1 < 2", random=1)


def test_shards_merge_and_carry_their_files(path: Path) -> None:
    shards = [pomcheck.check(TEXT, random=500, shard=(i, 2)) for i in [1, 2]]
    assert pomcheck.merge(shards).to_json() == pomcheck.check(TEXT, random=500).to_json()
    call = Call("check").statements(f"{path}:starts_surely").options({"model": f"{path}:coin"}).packed()
    path.unlink()
    assert pickle.loads(pickle.dumps(call)).run().status == 1


def test_a_family_of_a_file_is_a_model(path: Path) -> None:
    assert pomcheck.value(f"{path}:coin").value == F(3, 4)
    certain = pomcheck.Model.family(f"{path}:coin", p=1)
    assert pomcheck.check(f"{path}:starts_surely", model=certain).verdicts == {"starts_surely": "holds"}
    rows = pomcheck.sweep(f"{path}:coin", over={"p": [0.1, 0.5]}, show=["value", "max(value, 2 * p)"]).rows
    assert [(row["value"], row["max(value, 2 * p)"]) for row in rows] == [(F(9, 10), F(9, 10)), (F(1, 2), 1)]


def test_tex_is_a_string(path: Path) -> None:
    assert r"\le" in pomcheck.check(f"{path}:square", tex=True)
    with pytest.raises(InputError, match="no `shard`"):
        pomcheck.check(path, tex=True, shard=(1, 2))


def test_a_bound_is_a_text_or_a_file(tmp_path: Path) -> None:
    text = "bound mine: given H, A: size episodes A^H"
    (tmp_path / "mine.lemma").write_text(text)
    for bound in [text, tmp_path / "mine.lemma", [f"{tmp_path}/mine.lemma:mine"]]:
        rows = pomcheck.bounds(H=3, A=2, bound=bound).bounds
        assert [row.episodes for row in rows if row.id == "mine"] == [8]

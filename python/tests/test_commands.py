import json
import pickle
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest

import pomcheck
from pomcheck import InputError, Interval, Model, Undecided, _options
from pomcheck._call import Call


def test_the_wheel_is_what_is_tested():
    package = Path(pomcheck.__file__).parent
    assert package.parent.name == "site-packages"
    assert (package / "py.typed").exists()


def test_the_versions_agree(root):
    assert f'\nversion = "{pomcheck.__version__}"' in (root / "Cargo.toml").read_text()


def test_analyze_gives_fractions_intervals_and_none():
    found = pomcheck.analyze("tiger", horizon=4)
    assert type(found.alpha) is F and found.alpha == F(147, 649)
    assert (found.psr_rank, found["m"], found.decodable_length) == ([1, 2, 3, 2], 2, None)
    assert isinstance(found.revealing, Interval)
    assert found.revealing.lower**2 < F(49, 200) < found.revealing.upper**2
    assert {check.verdict for check in found.checks} >= {"holds", "violated"}
    assert pomcheck.Analysis.__annotations__.keys() <= found.keys()
    assert pickle.loads(pickle.dumps(found)) == found


def test_analyze_agrees_with_brute_force(root):
    cases = [json.loads(line) for line in (root / "tests/cases/expected.jsonl").read_text().splitlines()]
    assert cases
    for case in cases[:6]:
        path = root / "tests/cases" / case["model"]
        found = pomcheck.analyze(Model.load(path), only=["value", "psr_rank"])
        assert (found.value, found.psr_rank) == (F(case["value"]), case["psr_rank"])


def test_what_is_undecided_is_never_none():
    found = pomcheck.analyze("tiger", only="psr_rank", budget=0)
    assert found.undecided == ["psr_rank"] and "psr_rank" not in found
    for read in [lambda: found.psr_rank, lambda: found["psr_rank"], lambda: found.get("psr_rank")]:
        with pytest.raises(Undecided, match="budget"):
            read()
    assert not hasattr(found, "gamma")


def test_value_and_policies(tmp_path):
    best = pomcheck.value("tiger", horizon=3, policy_out=tmp_path / "policy.json")
    assert best.value == pomcheck.value("tiger", horizon=3, policy=tmp_path / "policy.json").value == F(11549, 5000)


def test_a_policy_may_be_randomised_and_its_memory_limited():
    policy = {"format": "policy/2", "window": 1, "steps": [{"-": {"listen": F(2, 3), "open-left": F(1, 3)}}]}
    assert pomcheck.value("tiger", horizon=1, policy=policy).value == F(-2, 3) - 15
    found = pomcheck.analyze("tiger", horizon=3, window=1, only=["memory_value", "mdp_value"])
    assert found.memory_value == pomcheck.value("tiger", horizon=3, memory=1).value == F("-2.8525")
    assert found.mdp_value == F("28.525")


def test_check_gives_verdicts_and_witnesses():
    found = pomcheck.check("porl2.lemma-17b", "porl2.lemma-17b.corrected", random=20)
    assert found.verdicts == {"porl2.lemma-17b": "violated", "porl2.lemma-17b.corrected": "holds"}
    assert found.exit_status == 1 and found.checks[0].witness.left > found.checks[0].witness.right
    with pytest.raises(TypeError, match="verdicts"):
        bool(found)
    lock = Model.family("lock", p=0.1)
    verdicts = [pomcheck.check("porl2.assumption-6", model=lock, gamma=g).checks[0].verdict for g in [0.1, 0.11]]
    assert verdicts == ["holds", "violated"]
    assert pomcheck.claims("porl2.lemma-17").claims[0].status == "confirmed"


def test_models_of_one_name_stay_apart():
    members = [Model.family("lock", horizon=2, secret=[action]) for action in [0, 1]]
    shards = [
        pomcheck.check("crane.def-1", model=members[0], class_=[members[0], member], shard=(i + 1, 2))
        for i, member in enumerate(members)
    ]
    with pytest.raises(InputError, match="has model"):
        pomcheck.merge(shards)


def test_bounds_of_a_model_or_of_keys():
    def theorem(found):
        return next(bound for bound in found.bounds if bound.id == "porl2.theorem-5")

    keys = pomcheck.bounds(H=4, A=2, L=3, d=2, m=1, class_size=8, epsilon=0.05)
    assert theorem(keys).inputs.epsilon == F(1, 20)
    assert theorem(pomcheck.bounds("lock", class_size=8, epsilon=F(1, 20))).episodes == theorem(keys).episodes


def test_numbers_may_be_longer_than_python_prints():
    reward = F(10**4400 + 1, 3)
    assert (
        pomcheck.value(Model(horizon=1, initial=[1], emission=[[1]], transition=[], reward=[[reward]])).value == reward
    )


def test_learn_gives_a_policy_with_its_exact_value(tmp_path):
    lock = Model.family("lock", horizon=2, p=0.5)
    found = pomcheck.learn("porl2", lock, episodes=1000, device="cpu", policy_out=tmp_path / "policy.json")
    assert 0 < found.episodes <= 1000 and found.device == "cpu" and "<table>" in found._repr_html_()
    assert pomcheck.value(lock, policy=tmp_path / "policy.json").value == found.optimum == found.return_ == 1
    assert [run.seed for run in pomcheck.learn("porl2", lock, episodes=100, seed_list=[5, 3]).runs] == [5, 3]


@pytest.mark.parametrize("command", ["analyze", "value", "bounds", "check", "refute", "sweep", "merge", "learn"])
def test_every_typed_keyword_is_a_flag(command):
    for keyword in getattr(_options, f"{command.title()}Options").__annotations__:
        # The first unknown keyword is refused before any value is.
        with pytest.raises(InputError, match="unexpected argument '--no-such-flag'"):
            Call(command).options({keyword: "1", "no_such_flag": True}).run()


def test_a_counterexample_comes_as_latex():
    assert r"\gamma(M)" in pomcheck.refute("gamma > 0", random=50).to_latex()
    assert r"\textbf{Counterexample.}" in pomcheck.check("porl2.lemma-15").to_latex()


def test_sweep_rows_and_shards(tmp_path):
    grid = {"over": {"p": np.array([0.1, 0.2, 0.3]), "horizon": range(2, 4)}, "show": "gamma", "fixed": {"actions": 3}}
    whole = pomcheck.sweep("lock", **grid, svg=tmp_path / "whole.svg", log_x=False)
    assert whole.rows[4] == {"p": F(1, 5), "horizon": 3, "gamma": F(1, 5), "undecided": []}
    first, second = (pomcheck.sweep("lock", **grid, shard=(i, 2)) for i in [1, 2])
    second.save(tmp_path / "2.json")
    merged = pomcheck.merge([tmp_path / "2.json", first], svg=tmp_path / "merged.svg", log_x=False)
    assert (merged.to_json(), merged.to_csv()) == (whole.to_json(), whole.to_csv())
    assert (tmp_path / "merged.svg").read_text() == (tmp_path / "whole.svg").read_text()
    with pytest.raises(InputError, match="shard 2/2 is missing"):
        pomcheck.merge([first])


def test_tables_show_in_a_notebook_and_names_stay_text(capfd):
    tables = Model.family("lock").to_dict() | {"states": ["<script>", "b&b"]}
    found = pomcheck.analyze(Model(**tables, name="<img>"), only=["gamma", "decodable_length"])
    html = found._repr_html_()
    assert "<table>" in html and "&lt;script&gt;" in html and "<script>" not in html and "<img>" not in html
    assert "1/10 = 0.1" in repr(found) and "| --- |" in found.to_markdown() and "tabular" in found.to_latex()
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pomcheck.analyze("tiger", horizn=3), "unexpected argument '--horizn'"),
        (lambda: pomcheck.analyze("tiger", only="alpah"), "did you mean `alpha`"),
        (lambda: pomcheck.analyze("tiger", budget=-1), "cannot be negative"),
        (lambda: pomcheck.bounds(H=2, gama=0.5), "did you mean `gamma`"),
        (lambda: pomcheck.check("porl2.lemma-17", shard=(0, 2)), "count from 1"),
        (lambda: pomcheck.analyze("tiger", horizon=[2, 3]), "'--horizon <H>' cannot be used multiple times"),
        (lambda: pomcheck.analyze("tiger", m=1, tests="t.json"), "'--m <M>' cannot be used with '--tests <FILE>'"),
        (lambda: pomcheck.check("crane.def-1", alpha=1), "not provided: --model <MODEL>"),
        (lambda: pomcheck.learn("crain", "lock"), "invalid value 'crain' for '<ALGORITHM>'"),
        (lambda: pomcheck.merge([]), "not provided: <SHARD>"),
    ],
)
def test_bad_arguments_raise(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_an_infinite_horizon_is_a_word_or_a_float():
    for horizon in ("inf", float("inf")):
        found = pomcheck.value("tiger", horizon=horizon, precision="1e-6")
        assert 19.371367 < found.value.lower <= found.value.upper < 19.371370
        assert found.horizon == "inf" and found.precision_met


def test_filters_choose_statements():
    chosen = pomcheck.claims(paper=["omle", "crane"], status="confirmed", proof="proved", word="block")
    assert "omle.block-mdp" in [claim.id for claim in chosen.claims]
    assert {(claim.status, claim.proof) for claim in chosen.claims} == {("confirmed", "proved")}
    found = pomcheck.check(status="false-as-printed", paper="porl2")
    assert found.exit_status == 0 and set(found.verdicts.values()) == {"violated"}
    assert list(found.verdicts) == [
        claim.id for claim in pomcheck.claims(status="false-as-printed", paper="porl2").claims
    ]
    for bad, cause in [({"status": "wrong"}, "possible values"), ({"word": "zebra"}, "the word `zebra`")]:
        with pytest.raises(pomcheck.InputError, match=cause):
            pomcheck.claims(**bad)


def test_a_result_prints_as_a_summary_and_says_how_to_see_more():
    short, full = repr(pomcheck.claims()), repr(pomcheck.claims(verbose=True))
    assert len(short.splitlines()) <= 30 and short.endswith("call it again with verbose=True.")
    assert "omle.block-mdp" in full and "omle.block-mdp" not in short
    assert repr(pomcheck.claims("omle.block-mdp")).endswith('pomcheck.check("omle.block-mdp")')


def test_a_theorem_is_run_and_its_stored_shard_is_merged():
    options = {"horizon": 3, "class_": ["lock"], "episodes": 600, "seeds": 2}
    found = pomcheck.learn("porl2", "lock", as_proved=True, **options)
    assert (found["theorem"]["rounds"], found["theorem"]["within_bound"]) == (100, True)
    merged = pomcheck.merge([Path(__file__).parents[2] / "tests/fixtures/shard-1-learn.json"])
    assert isinstance(merged, pomcheck.Learning) and merged["theorem"]["bound"] == found["theorem"]["bound"]

import json

import pytest

import pomcheck


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    assert not (tmp_path / "-").exists()


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda: pomcheck.value("lock", policy_out="-"), "policy/1"),
        (lambda: pomcheck.analyze("lock", only="gamma", certificate="-"), "certificate/1"),
        (lambda: pomcheck.refute("S == 0", model="lock", witness="-"), "pomdp/1"),
        (lambda: pomcheck.learn("porl2", "lock", episodes=200, no_exact=True, policy_out="-"), "policy/1"),
        (lambda: pomcheck.Model.family("lock").save("-"), "pomdp/1"),
    ],
)
def test_a_dash_is_sys_stdout(call, expected, capsys):
    call()
    printed = capsys.readouterr()
    assert (json.loads(printed.out)["format"], printed.err) == (expected, "")


def test_a_call_that_prints_a_file_still_has_its_result(capsys):
    assert pomcheck.value("lock", policy_out="-").value == 1
    capsys.readouterr()
    assert pomcheck.value("lock").value == 1 and capsys.readouterr().out == ""


def test_a_read_only_file_is_kept(tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("earlier")
    kept.chmod(0o444)
    with pytest.raises(pomcheck.InputError, match="read-only"):
        pomcheck.value("lock", policy_out=kept)
    with pytest.raises(OSError, match="read-only"):
        pomcheck.Model.family("lock").save(kept)
    assert kept.read_text() == "earlier"

"""The guard fails when a promise is broken, and not for an addition. `POMCHECK` names the command."""

import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

import guard
import python_api
import stored
from baseline import Baseline
from command import Command

BINARY = Path(os.environ["POMCHECK"]).resolve()
VALUE = "value tiger --horizon 3 --json"
CLAIMS = "claims --json"


def faults(part: str, title: str, subject: Command | ModuleType) -> list[str]:
    words = Baseline.read(guard.BASELINES / f"{part}.txt").sections[title]
    return [fault.partition("]: ")[2] for fault in guard.broken(part, subject, {title: words})]


def wrapped(folder: Path, script: str) -> Command:
    """The command behind a shell script, which finds it in `$real`."""
    wrapper = folder / "pomcheck"
    wrapper.write_text(f"#!/bin/sh\nreal='{BINARY}'\n{script}\n")
    wrapper.chmod(0o755)
    return Command(wrapper)


def without(folder: Path, word: str) -> Command:
    """It meets this word as it would one that it does not know."""
    unknown = "--gone" if word.startswith("-") else "gone"
    replace = f'for word; do shift; [ "$word" = {word} ] && word={unknown}; set -- "$@" "$word"; done'
    return wrapped(folder, f'{replace}; exec "$real" "$@"')


def changing(folder: Path, statement: str) -> Command:
    """Its JSON is changed by a Python statement about `r`."""
    program = f"import json, sys; r = json.load(sys.stdin); {statement}; print(json.dumps(r))"
    return wrapped(folder, f"\"$real\" \"$@\" | '{sys.executable}' -c '{program}'")


def test_a_removed_command_flag_value_or_name_is_found(tmp_path: Path) -> None:
    for title, word in [
        ("{} --help", "lower-bound"),
        ("value {} --help", "--strict"),
        ("value {} --help", "--policy-out=1"),
        ("value {} --help", "-v"),
        ("refute S>0 {} --help", "--strict"),
        ("completions {} --help", "fish"),
        ("analyze lock --horizon 2 --only {}", "separation"),
        ("check {...} --random 0", "crane.lemma-16:no-alpha"),
    ]:
        assert [fault.split()[0] for fault in faults("arguments", title, without(tmp_path, word))] == [word]


def test_a_command_that_accepts_anything_does_not_pass(tmp_path: Path) -> None:
    assert "nothing is guarded" in faults("arguments", "value {} --help", wrapped(tmp_path, "exit 0"))[0]


def test_a_field_that_is_removed_or_changes_its_type_is_found(tmp_path: Path) -> None:
    for title, statement, word in [
        (VALUE, 'del r["horizon"]', "horizon:integer"),
        (VALUE, 'r["horizon"] = "3"', "horizon:integer"),
        (VALUE, 'del r["value"]["approx"]', "value:number"),
        (VALUE, 'r["format"] = "value/2"', "format=value/1"),
        (CLAIMS, 'del r["claims"][0]["erratum"]', "claims[].erratum:string"),
    ]:
        assert faults("fields", title, changing(tmp_path, statement)) == [f"{word} is not in the result"]


def test_additions_and_corrections_pass(tmp_path: Path) -> None:
    assert faults("fields", VALUE, changing(tmp_path, 'r["new"] = r["value"]["new"] = 1')) == []
    assert faults("fields", CLAIMS, changing(tmp_path, 'r["claims"][0].update(status="misprint", title="new")')) == []


def test_a_stored_file_that_is_changed_or_no_longer_opens_is_found(tmp_path: Path) -> None:
    assert list(stored.broken(Command(BINARY), "pomdp-1.json", ["0" * 16])) == ["the file is gone, or has changed"]
    witnesses = "witness-1-release-0.1.0.jsonl"
    assert len(faults("stored", witnesses, wrapped(tmp_path, "exit 2"))) == 119
    assert len(faults("stored", witnesses, wrapped(tmp_path, "exit 0"))) == 96
    title = "value tiger --horizon 3 --policy policy-1-graph.json --json"
    assert "refused" in faults("fields", title, without(tmp_path, "policy-1-graph.json"))[0]


def test_a_python_function_may_gain_but_not_lose() -> None:
    package = ModuleType("pomcheck")
    vars(package).update(vars(importlib.import_module("pomcheck")))

    def with_claims(parameters: str) -> list[str]:
        exec(f"def claims({parameters}) -> Claims: ...", vars(package))
        promised = ["id@0", "requires()", "returns:Claims"]
        return [fault.split()[0] for fault in python_api.broken(package, "claims", promised)]

    assert with_claims("id=None") == with_claims("id=None, paper=None, *, verbose=False") == []
    assert with_claims("") == with_claims("name=None") == with_claims("*, id=None") == ["id@0"]
    assert with_claims("id") == with_claims("id=None, *, paper") == ["requires()"]
    del vars(package)["claims"]
    assert faults("python", "claims", package) == ["it is not exported"]

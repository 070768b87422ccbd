"""The audit on a project of one lemma, and the proof in the book. POMCHECK names the binary."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from audit import Failure, audit, marked

PROOFS = Path(__file__).resolve().parent.parent
LEMMA = "lemma square:\n  given x: real in [0, 1]\n  claim x * x <= x\n"
PROOF = """From Coq Require Import Psatz.
From Pomcheck Require Import Statements.
{before}
Theorem square_proved : {statement}.
Proof. {script}
"""
SCRIPT = "intros x [Hlow Hhigh]. unfold square_claims. nra. Qed."


def prove(root, before="", statement="square_statement", script=SCRIPT):
    (root / "square.v").write_text(PROOF.format(before=before, statement=statement, script=script))


def check(root, proof="proved", update=False):
    return audit(root, os.environ["POMCHECK"], ["square.lemma"], {"square": proof}, update)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("proofs")
    for folder in ["language", "library", "compute"]:
        shutil.copytree(PROOFS / folder, root / folder)
    (root / "generated").mkdir()
    (root / "square.lemma").write_text(LEMMA)
    prove(root)
    check(root, update=True)
    return root


@pytest.fixture
def root(built, tmp_path):
    return shutil.copytree(built, tmp_path / "proofs")


def test_a_proof_passes_on_the_axioms_of_the_reals(root):
    assert "Coq.Reals.ClassicalDedekindReals.sig_forall_dec" in check(root)


def test_an_admitted_proof_fails(root):
    prove(root, script="Admitted.")
    with pytest.raises(Failure, match="square.v has `Admitted`"):
        check(root)


def test_a_new_axiom_fails(root):
    prove(root, before="Axiom given : square_statement.", script="exact given. Qed.")
    with pytest.raises(Failure, match="square.v has `Axiom`"):
        check(root)


def test_an_axiom_fails_under_another_keyword_and_a_listed_name(root):
    before = "Module Classical_Prop. Hypothesis classic : square_statement. End Classical_Prop."
    prove(root, before=before, script="exact Classical_Prop.classic. Qed.")
    with pytest.raises(Failure, match="rest on Pomcheck.square.Classical_Prop.classic"):
        check(root)


def test_a_theorem_of_another_statement_fails(root):
    prove(root, before="Definition square_statement := True.", script="exact I. Qed.")
    with pytest.raises(Failure, match="`coqc` failed"):
        check(root)


def test_a_field_without_its_theorem_fails(root):
    with pytest.raises(Failure, match="there is no `Theorem square_refuted`"):
        check(root, "refuted")


def test_an_entry_that_is_proved_in_part_needs_a_proof_of_its_text():
    entries = [("part", None, "the rest"), ("false", "refuted", None), ("tested", None, None)]
    claims = [{"id": name, "proof": proof, "unproved_part": part} for name, proof, part in entries]
    assert marked(claims) == {"part": "proved", "false": "refuted"}


def test_a_changed_text_fails_and_so_does_its_old_proof(root):
    (root / "square.lemma").write_text(LEMMA.replace("x * x <= x", "x * x < x + 1 / (1 + x)"))
    with pytest.raises(Failure, match="is stale"):
        check(root)
    with pytest.raises(Failure, match="`make` failed"):
        check(root, update=True)


def test_the_proof_in_the_book_is_accepted(tmp_path):
    examples = PROOFS.parent / "book" / "examples"
    subprocess.run([os.environ["POMCHECK"], "check", examples / "contraction.lemma", "--coq", tmp_path], check=True)
    (tmp_path / "proof").mkdir()
    folders = ["language", "library"]
    library = [word for folder in folders for word in ["-R", PROOFS / folder, f"Pomcheck.{folder}"]]
    for path in [tmp_path / "Statements.v", examples / "contraction.v"]:
        shutil.copy(path, tmp_path / "proof")
        subprocess.run(["coqc", *library, "-R", ".", "Pomcheck", path.name], cwd=tmp_path / "proof", check=True)

"""Builds the proofs, and checks that Coq accepts what the catalogue says is proved or refuted.

Usage: audit.py POMCHECK [update]
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# The axioms of Coq's real numbers, and of classical logic with choice. All are the standard library's.
AXIOMS = {
    "Coq.Reals.ClassicalDedekindReals.sig_forall_dec",
    "Coq.Reals.ClassicalDedekindReals.sig_not_dec",
    "Coq.Logic.FunctionalExtensionality.functional_extensionality_dep",
    "Coq.Logic.Classical_Prop.classic",
    "Coq.Logic.ClassicalEpsilon.constructive_indefinite_description",
    "Coq.Logic.Epsilon.epsilon_statement",
}
# What no file may hold, even where no theorem rests on it.
FORBIDDEN = re.compile(
    r"\b(Admitted|admit|Admit|Axioms?|Parameters?\s+\w+\s*:|Conjectures?|bypass_check|Unset\s+\w+\s+Checking)\b"
)
# For each value of a `proof` field, the endings of the theorems that back it, each with what it must state.
BACKING = {
    "proved": {"_proved": "{}_statement", "_instance": "{}_nonvacuous"},
    "refuted": {"_refuted": "~ {}_statement"},
}
STATEMENTS = "Statements.v"
WARNINGS = ["-arg", "-w", "-arg", "-notation-overridden,-ambiguous-paths"]


class Failure(Exception):
    """Why the proofs do not back the catalogue."""


def run(command: list[str], folder: Path, statuses: tuple[int, ...] = (0,)) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode not in statuses:
        raise Failure(f"`{Path(command[0]).name}` failed:\n{done.stderr[-4000:]}")
    return done.stdout


def write_if_changed(path: Path, text: str) -> None:
    """A file that keeps its time is not built again."""
    if not path.exists() or path.read_text() != text:
        path.write_text(text)


def generate(root: Path, pomcheck: str, lemmas: list[str], update: bool) -> None:
    """Brings `generated` up to date. The statements are committed, so they may change only on request."""
    with tempfile.TemporaryDirectory() as folder:
        # A violated or undecided lemma is no failure here.
        run([pomcheck, "check", *lemmas, "--budget", "600", "--coq", folder], root, statuses=(0, 1, 3))
        fresh = {path.name: path.read_text() for path in Path(folder).glob("*.v")}
    own = {path.name: path for path in root.rglob("*.v") if path.parent.name != "generated"}
    for name in fresh.keys() & own.keys():
        if fresh.pop(name) != own[name].read_text():
            raise Failure(f"{pomcheck} was built with another {own[name]}")
    committed = root / "generated" / STATEMENTS
    if not update and committed.read_text() != fresh[STATEMENTS]:
        raise Failure(f"{committed} is stale: a lemma's text has changed. `proofs/run update` rewrites it")
    for path in (root / "generated").glob("*.v"):
        if path.name not in fresh:
            path.unlink()
    for name, text in fresh.items():
        write_if_changed(root / "generated" / name, text)


def sources(root: Path) -> dict[str, str]:
    """The text of each file without its comments, by its path."""
    paths = sorted(root.rglob("*.v"))
    return {str(path.relative_to(root)): re.sub(r"\(\*.*?\*\)", "", path.read_text(), flags=re.S) for path in paths}


def build(root: Path) -> None:
    files = sources(root)
    for name, text in files.items():
        if found := FORBIDDEN.search(text):
            raise Failure(f"{name} has `{found.group()}`")
    run(["coq_makefile", "-R", ".", "Pomcheck", *WARNINGS, *files, "-o", "Makefile.coq"], root)
    run(["make", "-f", "Makefile.coq", f"-j{os.cpu_count()}"], root)


def coq(root: Path, script: list[str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "Audit.v").write_text("\n".join(script) + "\n")
        return run(["coqc", "-R", str(root), "Pomcheck", "Audit.v"], Path(folder))


def backing_theorems(root: Path, proofs: dict[str, str]) -> list[tuple[str, str, str]]:
    """The module and name of each theorem that the `proofs` need, with its statement."""
    modules = {
        theorem: "Pomcheck." + path.removesuffix(".v").replace("/", ".")
        for path, text in sources(root).items()
        for theorem in re.findall(r"^(?:Theorem|  attempt) (\w+)", text, flags=re.M)
    }
    found = []
    for lemma, proof in proofs.items():
        name = re.sub(r"[-.]", "_", lemma)
        for ending, statement in BACKING[proof].items():
            if name + ending not in modules:
                raise Failure(f"{lemma} is marked as {proof}, and there is no `Theorem {name}{ending}`")
            found.append(
                (modules[name + ending], name + ending, statement.format(f"Pomcheck.generated.Statements.{name}"))
            )
    return found


def assumptions(root: Path, proofs: dict[str, str]) -> set[str]:
    """The full names of the axioms under the theorems, which must be of exactly the generated statements."""
    theorems = backing_theorems(root, proofs)
    # Nothing is imported, so that no notation of a proof's file can change what a statement reads as.
    required = [f"Require {module}." for module in dict.fromkeys(module for module, _, _ in theorems)]
    together = "".join(f"let _ : {statement} := {module}.{name} in " for module, name, statement in theorems)
    printed = coq(root, [*required, f"Definition audited := {together} I.", "Print Assumptions audited."])
    lines = [line for line in printed.splitlines() if line.strip() and not line.startswith(" ")]
    # A name is printed as briefly as it can be, so one of ours could look like one of the standard library's.
    names = [line.split()[0] for line in lines if line not in ("Axioms:", "Closed under the global context")]
    located = coq(root, [*required, *(f"Locate {name}." for name in names)])
    return set(re.findall(r"^(?:Constant|Inductive|No object of)\s+(\S+)", located, flags=re.M))


def audit(root: Path, pomcheck: str, lemmas: list[str], proofs: dict[str, str], update: bool = False) -> set[str]:
    """`lemmas` are what `pomcheck check` takes, and `proofs` says which are proved or refuted. It gives the axioms."""
    generate(root, pomcheck, lemmas, update)
    build(root)
    axioms = assumptions(root, proofs)
    if others := axioms - AXIOMS:
        raise Failure(f"the theorems rest on {', '.join(sorted(others))}")
    return axioms


def marked(claims: list[dict[str, str | None]]) -> dict[str, str]:
    """Of an entry that is proved in part, the text is proved."""
    proofs = {str(claim["id"]): "proved" if claim["unproved_part"] else claim["proof"] for claim in claims}
    return {lemma: proof for lemma, proof in proofs.items() if proof}


def main(pomcheck: str, *words: str) -> None:
    if words not in ((), ("update",)):
        raise Failure("the only argument that it takes is `update`")
    root = Path(__file__).resolve().parent.parent
    lemmas = [line for line in (root / "entries").read_text().splitlines() if not line.startswith("#")]
    claims = json.loads(run([pomcheck, "claims", "--json"], root))["claims"]
    proofs = marked(claims)
    axioms = audit(root, pomcheck, lemmas, proofs, update=bool(words))
    counts = ", ".join(f"{list(proofs.values()).count(proof)} {proof}" for proof in BACKING)
    print(f"Coq accepts every text that is marked: {counts}. They rest on these axioms:", *sorted(axioms), sep="\n  ")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except Failure as failure:
        sys.exit(f"proofs/run: {failure}")

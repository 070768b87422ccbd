"""Commands, flags and names. Each is tried on the command, so one that the help no longer lists still counts."""

import re
from collections.abc import Iterator

from baseline import Baseline
from command import Command

# Without a conjecture before it, `refute` would take an unknown flag for one.
BEFORE_FLAGS = {"refute": "refute S>0"}
# One of these suits each flag that takes a value and does not list them.
SAMPLES = ["1", "1/2", "H=1"]


def broken(command: Command, template: str, words: list[str]) -> Iterator[str]:
    def refusal(word: str) -> str | None:
        return command.run(template.replace("{}", word).replace("{...}", word)).refusal

    if not refusal("--no-such-word" if "--help" in template else "no-such-word"):
        yield "any word is accepted here, so nothing is guarded"
    if "{...}" in template and not refusal(" ".join(words)):
        return
    for word in words:
        if why := refusal(word):
            yield f"{word} is refused ({why})"


def renew(command: Command, baseline: Baseline) -> None:
    helps = {"": command.run("--help").out}
    commands = [name for name in re.findall(r"^  ([a-z-]+)  ", helps[""], re.M) if name != "help"]
    helps |= {name: command.run(f"{name} -h").out for name in commands}
    baseline.add("{} --help", commands)
    for name, text in helps.items():
        template = f"{BEFORE_FLAGS.get(name, name)} {{}} --help".strip()
        baseline.add(template, _flags(command, template, text))

    def names(text: str, after: str) -> list[str]:
        return re.split(r",\s+", re.findall(after + r":\s+((?:\w+,\s+)+\w+)", text)[0])

    baseline.add("analyze lock --horizon 2 --only {}", names(helps["analyze"], r"only\s+these"))
    bounds = [bound["id"] for bound in command.json("bounds lock")["bounds"]]
    baseline.add("sweep lock --over horizon=2 --show {}", names(helps["sweep"], r"a\s+quantity") + bounds)
    baseline.add("refute exists({}) --random 1", names(helps["refute"], "Names"))
    for family, keys in re.findall(r"^  ([a-z-]+): .*\n {6}(.*=.*)", helps["model"], re.M):
        baseline.add(f"model {family} {{}}", [key for key in keys.split() if not key.endswith("...")])
    keys = re.findall(r"^  (\w+) ", helps["bounds"].split("\nKeys")[1].split("\n\n")[0], re.M)
    baseline.add("bounds {}", [_first_accepted(command, "bounds {}", key) for key in keys])

    claims = command.json("claims")["claims"]
    baseline.add("claims {}", [claim["id"] for claim in claims])
    for claim in claims:
        variants = [f"{claim['id']}:{variant['name']}" for variant in claim["variants"]]
        baseline.add("check {...} --random 0", [claim["id"], *variants] if claim["checked"] else [])


def _flags(command: Command, template: str, text: str) -> Iterator[str]:
    """Each flag in a help, and each listed value of a flag or an argument."""
    for entry in re.findall(r"^ {2,6}([-<\[].*(?:\n {8,}.*)*)", text, re.M):
        listed = re.search(r"\[possible values: (.*?)]", " ".join(entry.split()))
        values = listed[1].split(", ") if listed else []
        flag = re.match(r"(?:(-\w), )?(--[\w-]+)( <|\[=)?", entry)
        if flag is None:
            yield from values
            continue
        short, long, takes = flag.groups()
        yield from [short] if short else []
        yield from [] if takes == " <" else [long]
        yield from (f"{long}={value}" for value in values)
        if takes and not values:
            yield _first_accepted(command, template, long)


def _first_accepted(command: Command, template: str, key: str) -> str:
    words = [f"{key}={sample}" for sample in SAMPLES]
    for word in words:
        if not command.run(template.replace("{}", word)).refusal:
            return word
    raise ValueError(f"`{template}` accepts none of {words}; add to SAMPLES")

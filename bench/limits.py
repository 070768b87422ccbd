"""Tries each limit on input under a cap on memory and time, and times files of growing size."""

import json
import multiprocessing
import resource
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from timing import Run, run, table

PROGRAM = sys.argv[1]
CAP_BYTES = 2 << 30
CAP_SECONDS = 30
MEBIBYTE = 1 << 20


def cassandra(states: int, actions: int, observations: int, body: str = "") -> str:
    return f"states: {states}\nactions: {actions}\nobservations: {observations}\nT: * identity\nO: * : * : 0 1\n{body}"


def one_state(**members: object) -> str:
    sizes = {"horizon": 1, "states": 1, "actions": 1, "observations": 1}
    return json.dumps({"format": "pomdp/1", **sizes, "initial": [1], "emission": [[1]], **members})


def rewards(numbers: list[str]) -> str:
    return cassandra(len(numbers), 1, 1, "".join(f"R: 0 : {s} : * : * {x}\n" for s, x in enumerate(numbers)))


def dense_rows(states: int, actions: int) -> str:
    """Rows that differ, of five-digit decimals."""
    share = 100_000 // states
    rest = f"{(100_000 - share * (states - 1)) / 100_000:.5f}"
    cells = [f"{share / 100_000:.5f}"] * (states - 1)
    rows = "\n".join(" ".join([*cells[:s], rest, *cells[s:]]) for s in range(states))
    return cassandra(states, actions, 1, "".join(f"T: {a}\n{rows}\n" for a in range(actions)))


def dense_json(states: int, actions: int) -> str:
    tables = {
        "initial": {"0": 1},
        "emission": [[1]] * states,
        "transition": [[[1 / states] * states] * states] * actions,
    }
    return one_state(horizon=2, states=states, actions=actions, **tables)


def single_entries(states: int) -> str:
    lines = (
        f"T: 0 : {s} : {s} 0.25\nT: 0 : {s} : {(s + 1) % states} 0.75\nR: 0 : {s} : * : * 1\n" for s in range(states)
    )
    return cassandra(states, 1, 1, "".join(lines))


def sparse_json(states: int) -> str:
    names = [f"s{s}" for s in range(states)]
    rows = [{name: 0.25, names[s - 1]: 0.75} for s, name in enumerate(names)]
    return one_state(horizon=2, states=names, initial={"s0": 1}, emission=[[1]] * states, transition=[rows])


def denominator(bits: int) -> str:
    """Powers of 2 and 3, whose least common multiple has this many bits."""
    return rewards([f"1/{3**10_000}", f"1/{2 ** (bits - (3**10_000).bit_length())}"])


def halves(bits: int) -> str:
    """A row of 1,999 states with a denominator of 2^bits."""
    return f"1/{2**bits} {2**bits - 1}/{2**bits}" + " 0" * 1997


def pomdpx(sizes: list[int], move: str = "identity", description: str = "", rewards: int = 0) -> str:
    """Hidden variables of these sizes, which start uniform and move by the keyword given, and reward functions."""

    def function(tag: str, variable: str, parent: str, entry: str) -> str:
        return f"<{tag}><Var>{variable}</Var><Parent>{parent}</Parent><Parameter>{entry}</Parameter></{tag}>"

    def entry(instance: str, table: str, tag: str = "ProbTable") -> str:
        return f"<Entry><Instance>{instance}</Instance><{tag}>{table}</{tag}></Entry>"

    states = "".join(
        f"<StateVar vnamePrev='x{i}' vnameCurr='y{i}'><NumValues>{size}</NumValues></StateVar>"
        for i, size in enumerate(sizes)
    )
    starts = "".join(function("CondProb", f"x{i}", "null", entry("-", "uniform")) for i in range(len(sizes)))
    moves = "".join(function("CondProb", f"y{i}", f"x{i}", entry("- -", move)) for i in range(len(sizes)))
    pay = function("Func", "r", "x0", entry("s0", "1", "ValueTable")) * rewards
    return (
        f"<pomdpx><Description>{description}</Description><Variable>{states}<RewardVar vname='r'/>"
        "<ActionVar vname='a'><NumValues>1</NumValues></ActionVar></Variable>"
        f"<InitialStateBelief>{starts}</InitialStateBelief><StateTransitionFunction>{moves}</StateTransitionFunction>"
        f"<RewardFunction>{pay}</RewardFunction></pomdpx>"
    )


def xml_elements(count: int) -> str:
    """A model of 25 elements, with short entries and empty descriptions that make up the count."""
    short = "<Entry><Instance>* *</Instance><ProbTable>1</ProbTable></Entry>"
    entries, rest = divmod(count - 25, 3)
    text = pomdpx([1]).replace("</Variable>", "</Variable>" + "<Description/>" * rest)
    return text.replace("<Parent>x0</Parent><Parameter>", "<Parent>x0</Parent><Parameter>" + short * entries)


# Each makes a file at its limit for 0, and one past it for 1.
FILES: dict[str, Callable[[int], str]] = {
    "File": lambda past: cassandra(1, 1, 1, "#").ljust(64 * MEBIBYTE + past, "x"),
    "Horizon": lambda past: cassandra(2, 2, 2, f"# pomcheck horizon: {1000 + past}"),
    "States": lambda past: cassandra(100_000 + past, 1, 1),
    "States × actions": lambda past: cassandra(1000, 1000 + past, 1),
    "Entries, by `uniform`": lambda past: cassandra(1999 + past, 1, 1, "T: * uniform"),
    "Entries, written out": lambda past: dense_rows(1999 + past, 1),
    "Entries, in JSON": lambda past: dense_json(1000, 4) if past else dense_json(800, 6),
    "Entries, filling the file": lambda past: cassandra(5500, 1, 1, "T: 0\n" + f"{past} " * 5500**2 + "T: 0 identity"),
    "Characters of a number": lambda past: rewards(["0." + "7" * (9998 + past)]),
    "Exponent": lambda past: rewards([f"1e-{1000 + past}"]),
    "Denominator": lambda past: denominator(40_000 + past),
    "Denominator × entries": lambda past: cassandra(1999, 1, 1, f"T: * uniform\nT: 0 : 0\n{halves(2138 + past)}"),
    "JSON nesting": lambda past: one_state(comment=json.loads("[" * (15 + past) + "]" * (15 + past))),
    "XML nesting": lambda past: pomdpx([2], description="<b>" * (15 + past) + "</b>" * (15 + past)),
    "XML entities": lambda past: "<!DOCTYPE pomdpx [<!ENTITY a 'b'>]>" * past + pomdpx([2], description="&amp;"),
    "XML elements": lambda past: xml_elements(3_000_000 + past),
    "POMDPX variables": lambda past: pomdpx([1] * (62 + past)),
    "POMDPX states": lambda past: pomdpx([10, 10, 10, 10, 10 + past]),
    "POMDPX entries": lambda past: pomdpx([37, 54 + past], move="uniform"),
    "POMDPX flattening": lambda past: pomdpx([100_000], rewards=1060 + 40 * past),
}

ARGUMENTS: dict[str, Callable[[int], list[str]]] = {
    "Class size": lambda past: ["bounds", "H=3", "A=2", "d=2", "L=1", f"F=1e{100_000 + past}"],
    "Points of a sweep": lambda past: ["sweep", "lock", "--over", f"seed=1..{10_000 + past}", "--show", "psr_rank"],
    "Shards": lambda past: ["check", "porl2.lemma-17", "--shard", f"1/{100_000 + past}"],
    "Conjecture length": lambda past: ["refute", "S >= 1".ljust(4000 + past), "--random", "10"],
    "Conjecture nesting": lambda past: ["refute", "(" * (32 + past) + "S >= 1" + ")" * (32 + past), "--random", "10"],
    "Conjecture exponent": lambda past: ["refute", f"S^{10_000 + past} >= 1", "--random", "10"],
    "Episodes": lambda past: ["learn", "porl2", "pocomblock", "--episodes", str(10**9 + past)],
    "Seeds": lambda past: ["learn", "porl2", "pocomblock", "--seeds", str(100_000 + past), "--budget", "1"],
}


def read(make: Callable[[int], str], argument: int, runs: int = 1) -> tuple[Run, int]:
    """The fastest run, and the size of the file. With no budget, `value` reads the model and stops."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        # A child's peak memory counts its parent's, so the text is made in another process.
        writer = multiprocessing.get_context("fork").Process(target=lambda: path.write_text(make(argument)))
        writer.start()
        writer.join()
        found = (run(PROGRAM, "value", path, "--budget", 0, cap=CAP_SECONDS) for _ in range(runs))
        return min(found, key=lambda each: each.seconds), path.stat().st_size


def shown(found: Run) -> str:
    outcome = {0: "taken", 2: "refused", 3: "taken"}.get(found.status, f"FAILED with {found.status}")
    return f"{outcome}, {found.seconds:.2f} s, {found.mebibytes:.0f} MiB"


def limits() -> Iterator[list[object]]:
    for name, make in FILES.items():
        yield [name, *(shown(read(make, past)[0]) for past in (0, 1))]
    for name, words in ARGUMENTS.items():
        yield [name, *(shown(run(PROGRAM, *words(past), cap=CAP_SECONDS)) for past in (0, 1))]


def growth() -> Iterator[list[object]]:
    shapes: dict[str, Callable[[int], str]] = {
        "Cassandra, matrices": lambda times: dense_rows(200, 5 * times),
        "Cassandra, single entries": lambda times: single_entries(10_000 * times),
        "JSON, dense": lambda times: dense_json(200, 5 * times),
        "JSON, sparse and named": lambda times: sparse_json(10_000 * times),
        "POMDPX, entries": lambda times: xml_elements(300_000 * times),
    }
    for name, make in shapes.items():
        (small, few), (large, many) = (read(make, times, runs=3) for times in (1, 10))
        sizes = f"{few / MEBIBYTE:.1f} to {many / MEBIBYTE:.1f}"
        ratios = [f"{large.seconds / small.seconds:.1f}", f"{large.mebibytes / small.mebibytes:.1f}"]
        yield [name, sizes, f"{small.seconds:.2f} to {large.seconds:.2f}", *ratios]


if __name__ == "__main__":
    sys.set_int_max_str_digits(0)
    resource.setrlimit(resource.RLIMIT_AS, (CAP_BYTES, CAP_BYTES))
    table(["limit", "at it", "one past it"], limits())
    table(["file", "MiB", "seconds", "ratio of times", "ratio of memory"], growth())

"""`diff` against the reference machine, on programs that are edited at random.

QVRBUILD_MUTATIONS=N sets how many programs of each kind are tried.
"""

import json
import math
import os
from collections import Counter
from dataclasses import dataclass, field
from random import Random

import mutations
import pytest
import random_deductions
import repository
from own_models import constructs
from random_programs import random_program

EDITS_OF_EACH = 6
OPEN_SIZE = 3
# No target can search, so a program with these steps has the fingerprint of its QIEC.
GRAMMAR = """deduction Chatter : A -> A [start=Talk]
    atoms Talk, word
    rule more : span(I, K, Talk), span(K, J, Talk) |- span(I, J, Talk)
    lexicon
        "u" : Talk = word
"""
PARSE = """    let words = ["u", "u", "u"]
    let chart = parse(Chatter, words)
    score parsed = chart.goal_weight()
"""


@dataclass
class Subject:
    source: str
    entry: str
    arguments: list = field(default_factory=list)
    data: dict | None = None  # made up from the contract, if there is none
    sites: dict = field(default_factory=dict)


def random_subject(seed):
    return Subject(random_program(seed), "model")


def unlowered_subject(seed):
    head, _, result = random_program(seed).rpartition("    return")
    return Subject(f"{GRAMMAR}{head}{PARSE}    return{result}", "model")


CONSTRUCTS = list(constructs())


def construct_subject(seed):
    """Handlers, functions, scans and the rest, in an order that spreads a few over all files."""
    model = CONSTRUCTS[seed * 37 % len(CONSTRUCTS)]
    return Subject(mutations.without_comments(model.source), model.entry)


def unlowered_construct_subject(seed):
    subject = construct_subject(seed + len(CONSTRUCTS) // 2)
    head, _, result = subject.source.rpartition("    return")
    return Subject(f"{GRAMMAR}{head}{PARSE}    return{result}", subject.entry)


def deduction_subject(seed):
    random = Random(seed)
    semiring = random.choice(["LogProb", "LogProb", "Viterbi", "Counting", "Boolean"])
    for _ in range(200):
        deduction = random_deductions.random_deduction(random, semiring, seed % 3 > 0)
        arguments = random_deductions.random_arguments(random, deduction)
        weights = {}
        try:
            kind, _ = random_deductions.value_of(
                deduction,
                arguments,
                lambda name, weights=weights: weights.setdefault(name, -random.uniform(1, 3)),
            )
        except random_deductions.TooHardError:
            continue
        if kind == "joined":
            break
    if not deduction.entries:
        items, values = arguments
        values = [-9.0 if value == -math.inf else value for value in values]
        arguments = [[random_deductions.show(item) for item in items], values]
    return Subject(random_deductions.source_of(deduction), "D__run", arguments, weights)


KINDS = {
    "programs": random_subject,
    "unlowered programs": unlowered_subject,
    "constructs": construct_subject,
    "unlowered constructs": unlowered_construct_subject,
    "deductions": deduction_subject,
}


def made_up(random, value, sizes):
    """An input that fits its contract. Reals are in (0, 1), which nearly any law takes."""
    if sizes:
        return [made_up(random, value, sizes[1:]) for _ in range(sizes[0])]
    support = value.get("support", {})
    low, high = (support.get(end) for end in ("lower", "upper"))
    low = max(low, 0) if isinstance(low, int | float) else 0
    if value["element"] == "Real":
        return low + random.uniform(0.1, 0.9)
    if value["element"] == "Int":
        return random.randint(low, min(high, low + 3) if isinstance(high, int) else low + 1)
    return random.random() < 0.5


def size_of(axis):
    factors = axis.get("factors", [])
    return axis["size"] or (math.prod(map(size_of, factors)) if factors else OPEN_SIZE)


def leaves_of(value):
    if isinstance(value, list | dict):
        parts = value.values() if isinstance(value, dict) else value
        return [leaf for part in parts for leaf in leaves_of(part)]
    return [value]


def are_reals(*values):
    return all(isinstance(value, float) for value in values)


def agree(first, second):
    return len(first) == len(second) and all(
        left == right
        or (are_reals(left, right) and math.isclose(left, right, rel_tol=1e-11, abs_tol=1e-11))
        for left, right in zip(first, second, strict=True)
    )


class Bench:
    def __init__(self, qvrbuild, folder):
        self.qvrbuild, self.folder = qvrbuild, folder

    def ask(self, *arguments, **files):
        for name, text in files.items():
            (self.folder / name.replace("_", ".")).write_text(text, encoding="utf-8")
        return self.qvrbuild(*arguments, "--format=json", cwd=self.folder)

    def contracts(self, source):
        result = self.ask("schema", "new.qvr", "--to=stan", new_qvr=source)
        document = result.json if result.returncode == 0 else {}
        return document.get("schema", document).get("qvrbuild", {}).get("entries")

    def run(self, subject, source):
        """None if the source does not compile, or the run fails."""
        result = self.ask(
            *("run", "new.qvr", subject.entry, *map(json.dumps, subject.arguments)),
            *("--data-file=data.json", "--fuel=1000000"),
            *["--site-file=sites.json"] * bool(subject.sites),
            new_qvr=source,
            data_json=json.dumps(subject.data),
            sites_json=json.dumps(subject.sites),
        )
        return result.json if result.returncode == 0 else None

    def settle(self, random, subject):
        """Finds data and a point with a finite log joint, and says whether it did."""
        if subject.data is not None:
            return self.run(subject, subject.source) is not None
        contract = (self.contracts(subject.source) or {}).get(subject.entry)
        for _ in range(4 if contract else 0):
            subject.data = {
                value["name"]: made_up(random, value, [size_of(axis) for axis in value["axes"]])
                for value in contract["inputs"]
            }
            result = self.run(subject, subject.source)
            if result and math.isfinite(float(result["log_joint"])):
                subject.sites = result["sites"]
                return True
        return False

    def outcome(self, subject, source):
        result = self.run(subject, source)
        return result and leaves_of([result["value"], result.get("log_joint")])

    def changes(self, old, new):
        return repository.changes(self.ask("diff", "old.qvr", "new.qvr", old_qvr=old, new_qvr=new))


@pytest.fixture
def bench(qvrbuild, tmp_path):
    return Bench(qvrbuild, tmp_path)


@pytest.fixture
def seeds(seed, full):
    count = int(os.environ.get("QVRBUILD_MUTATIONS", "100" if full else "5"))
    first = seed * count
    return range(first, first + count)


@pytest.mark.parametrize("kind", KINDS)
def test_whatever_changes_the_log_joint_or_the_result_needs_a_refit(bench, seeds, kind):
    tally = Counter()
    for seed in seeds:
        random, subject = Random(f"{kind} {seed}"), KINDS[kind](seed)
        if not bench.settle(random, subject):
            continue
        tally["programs"] += 1
        before = bench.outcome(subject, subject.source)
        start = max(subject.source.rfind("\nprogram "), 0)
        for _ in range(EDITS_OF_EACH):
            edited = mutations.mutate(random, subject.source, start)
            after = edited and bench.outcome(subject, edited)
            if not after or agree(before, after):
                continue
            tally["changed"] += 1
            # The entry's own changes must say so, whatever those of other entries say.
            changes = bench.changes(subject.source, edited)
            impacts = {change["impact"] for change in changes if change["entry"] == subject.entry}
            assert impacts & {"refit", "breaking"}, (seed, subject.source, edited, changes)
            tally["refit"] += "breaking" not in impacts
    print(kind, dict(tally))
    assert tally["programs"] >= len(seeds) / 2 and tally["refit"] >= tally["programs"] // 4, tally


def interface_of(contracts):
    """Each program's inputs, whose order and types follow from their first uses."""
    return {
        name: [(value["name"], value["axes"], value["shareable"]) for value in contract["inputs"]]
        for name, contract in contracts.items()
        if all(value["role"] != "value" for value in contract["inputs"])
    }


def public_names(contracts):
    return {
        part
        for contract in contracts.values()
        for value in contract["inputs"] + contract["sites"] + contract["returns"]
        if value["name"] and value.get("role") != "value"
        for part in mutations.names_in(value["name"].replace("$", " "))
    }


@pytest.mark.parametrize("kind", KINDS)
def test_names_of_locals_and_the_order_of_steps_have_no_impact(bench, seeds, kind):
    tally = Counter()
    for seed in seeds:
        random, subject = Random(f"{kind} {seed}"), KINDS[kind](seed)
        source = subject.source
        contracts = bench.contracts(source)
        if contracts is None:
            continue
        edits = {
            "renamed": mutations.rename_locals(random, source, public_names(contracts)),
            "reordered": mutations.reorder_steps(random, source),
            "split": mutations.split_let(random, source),
            "respelled": mutations.respell_rules(random, source) if "rule " in source else None,
        }
        # Such a handler sees the order of the steps, unless lowering shows that it cannot tell.
        if "handle score" in source and not contracts[subject.entry]["lowers"]:
            del edits["reordered"]
        for name, edited in edits.items():
            after = edited and edited != source and bench.contracts(edited)
            if not after or interface_of(after) != interface_of(contracts):
                continue
            tally[name] += 1
            changes = bench.changes(source, edited)
            assert changes == [], (seed, name, source, edited)
            entry = subject.entry
            assert after[entry]["fingerprint"] == contracts[entry]["fingerprint"], (seed, name)
    print(kind, dict(tally))
    assert tally.total() >= len(seeds) / 2, tally

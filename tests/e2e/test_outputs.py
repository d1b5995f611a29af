"""What holds of every target's outputs without running them."""

import dataclasses
import re

import pytest
from harness import TARGETS, run_qvrbuild
from hostile_names import hostile_models
from own_models import Model, constructs, every_cell, own_models, write_project
from random_programs import random_program
from sandbox import codes, model, places

MODELS = [*own_models(), *hostile_models()]
MODELS += [Model(f"random/seed_{seed}", random_program(seed)) for seed in range(10)]


def build(folder, models, *options):
    """The text of each output, by its target and its module."""
    write_project(folder, every_cell(models, TARGETS))
    env = {"QVRBUILD_CACHE_DIR": None}
    run_qvrbuild("all", "--no-check", *options, cwd=folder, env=env, status=0)
    outputs = {}
    for path in folder.glob("qvr-out/*/*/*"):
        target, group = path.parts[-3:-1]
        if target != "schema":
            outputs[target, f"{group}/{path.stem.removesuffix('_model')}"] = path.read_bytes()
    return outputs


@pytest.fixture(scope="module")
def folder(binary, tmp_path_factory):
    return tmp_path_factory.mktemp("outputs")


@pytest.fixture(scope="module")
def outputs(folder):
    return build(folder, MODELS)


@pytest.mark.parametrize("subject", MODELS, ids=lambda subject: subject.name)
def test_transpile_and_check_agree_with_all(folder, outputs, subject):
    arguments = [f"{subject.name}.qvr", "--format=json"]
    arguments += ["--entry", subject.entry] if subject.entry else []
    transpiled = run_qvrbuild("transpile", "--to-all", *arguments, cwd=folder)
    texts = {output["target"]: output["text"].encode() for output in transpiled.json["outputs"]}
    built = {target: text for (target, name), text in outputs.items() if name == subject.name}
    assert texts == built
    checked = run_qvrbuild("check", "--target=all", *arguments, cwd=folder)
    assert checked.json["diagnostics"] == transpiled.json["diagnostics"]
    assert checked.returncode == transpiled.returncode == (len(texts) < len(TARGETS))


def test_outputs_depend_on_neither_the_place_nor_the_layout(outputs, tmp_path):
    def relaid(subject):
        source = "\ufeff# moved\n\n" + subject.source
        return dataclasses.replace(subject, source=source.replace("\n", "\r\n"))

    assert build(tmp_path, list(map(relaid, reversed(MODELS))), "-j1") == outputs


def test_outputs_are_plain_text(outputs):
    flaws = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029]| \n|[^\n]\Z")
    assert [cell for cell, text in outputs.items() if flaws.search(text.decode())] == []


@pytest.mark.parametrize("target", TARGETS)
def test_the_doc_comment_is_kept(outputs, target):
    assert b"a class for each row" in outputs[target, "constructs/by_row"]


def without_numbers(text):
    return re.sub(rb"Fingerprint: \w+|[\d\s]", b"", text)


def test_size_does_not_grow_with_an_extent(tmp_path):
    # These have a table, a window or a literal matrix that would have to grow too.
    fixed = ("tables", "matrices", "factorisation")
    free = [each for each in constructs() if each.entry not in fixed]
    extent = re.compile(r"(?<=FinSet )(?=[2-9](?! # must stay))")

    def sizes(tens):
        grown = [dataclasses.replace(m, source=extent.sub(str(tens), m.source)) for m in free]
        texts = build(tmp_path / str(tens), grown)
        return {cell: len(without_numbers(text)) for cell, text in texts.items()}

    small, large = sizes(10), sizes(99)
    # JAGS and BUGS have no functions.
    recursive = sum("recursion" in each.entry for each in free)
    assert len(small) > 0.97 * (len(free) * len(TARGETS) - 2 * recursive)
    assert small == large


SCANNED = """\
object Day : FinSet {length}
object State : FinSet 3
object Val : Real 1
program drift(x, before) : Val * Val -> Val
    let centre = 0.5 * before + x
    sample level <- Normal(loc=centre, scale=1.0)
    return level
program switch(x, before) : Val * State -> State
    marginalize state : State <- Categorical(probs=moves[before])
        let rate = rates[state] * exp(x[0])
        observe count <- Poisson(rate=rate)
    return state
define levels = scan(drift, outputs=all)
define path = scan(switch, init=start)
program p(push : Tensor[Real]([Day, 1])) : Day -> Val
    sample start <- Dirichlet(concentration=1.0) [over=State]
    sample moves <- Dirichlet(concentration=1.0) [over=State, iid_over=State]
    sample rates : State <- Exponential(rate=1.0)
    sample trend <- levels(push)
    sample states <- path(trend)
    return rates
"""


def test_size_does_not_grow_with_the_length_of_a_scan(tmp_path):
    def undigited(length):
        texts = build(tmp_path / str(length), [Model("scans/a", SCANNED.format(length=length))])
        return {cell: without_numbers(text) for cell, text in texts.items()}

    short = undigited(10)
    assert len(short) == len(TARGETS)
    assert short == undigited(10_000)


def test_a_stand_in_is_warned_of_by_every_command(empty):
    source = model().replace("Normal(loc=0.0, scale=1.0)", "Gumbel(loc=0.0, scale=1.0)")
    empty.write("models/a.qvr", source)
    empty.write("project.yaml", "targets: [jags]\nmodules: [models]\n")
    results = [
        empty.json("check", "--target=jags"),
        empty.json("transpile", "--to=jags", "models/a.qvr"),
        empty.build(),
        empty.build(),
    ]
    assert results[-1].json["cached"] == 1
    for result in results:
        assert (codes(result), places(result)) == (["no-forward-draws"], [("models/a.qvr", 5, 5)])
    empty.write("models/a.qvr", "\n" + source)
    assert places(empty.build("--deny-warnings", status=1)) == [("models/a.qvr", 6, 5)]

"""`explain` names what changed, agrees with what `all` then does, and changes nothing."""

import random
import shutil

import pytest
from repository import GRAMMAR, OTHER_WORDS, WORDS
from sandbox import BROKEN, DISCRETE, PROJECT, TWO_PROGRAMS, Sandbox, model, write_models

STAN, NUMPYRO, SCHEMA = "stan/models/a.stan", "numpyro/models/a.py", "schema/models/a.json"


def reasons(project, *arguments):
    """By stale module: the part of each reason, with its output if it has one."""
    return {
        module["name"]: [
            (reason["part"], reason["output"]) if reason["output"] else reason["part"]
            for reason in module["reasons"]
        ]
        for module in project.json("explain", *arguments).json["modules"]
        if module["stale"]
    }


def explained(project, *arguments):
    """The reasons, once a build has borne them out."""
    before = project.stamps()
    project.starts("stanc")
    found = reasons(project, *arguments)
    modules = project.json("explain", *arguments).json["modules"]
    assert project.stamps() == before
    assert set(project.starts("stanc")) <= {"--version"}
    assert not list(project.scratch.iterdir())

    names = project.build(*arguments, status=None).json["names"]
    assert set(names["compiled"]) <= {module["name"] for module in modules if module["compiles"]}
    touched = {name.split("/", 1)[1].rsplit(".", 1)[0] for name in names["written"]}
    assert touched <= set(found)
    assert reasons(project, *arguments) == {}
    return found


def configure(project, settings):
    project.write("project.yaml", PROJECT + f"  - {{path: models/a.qvr, {settings}}}\n")


def test_modules_are_new_and_then_up_to_date(project):
    assert project.json("explain").json["since"] is None
    assert explained(project) == {"models/a": ["new"], "models/b": ["new"]}
    assert project.run("explain").stdout == "modules: 0 stale, 2 up to date\n"
    assert project.run("explain", "models/a.qvr").stdout.startswith("models/a: up to date\n")
    assert "unknown-module" in project.run("explain", "models/c", status=2).stderr


def test_the_text_gives_each_reason(built):
    configure(built, "save: [doubled]")
    built.write("models/a.qvr", model(3.5))
    (built.out / "stan/models/b.stan").unlink()
    assert built.run("explain").stdout == (
        "models/a: stale, and will be compiled\n"
        "  source     `models/a.qvr` has changed\n"
        "  save       `save` was not set, and is now `doubled`\n"
        "models/b: stale, but need not be compiled\n"
        "  missing    `stan/models/b.stan` is missing\n"
        "modules: 2 stale, 0 up to date\n"
    )


@pytest.mark.parametrize(
    ("settings", "wanted"),
    [
        ("language: '0.70'", ["release"]),
        ("entry: other", ["entry"]),
        ("save: [doubled]", ["save"]),
        ("generate: [log-lik]", ["generate"]),
        ("targets: [stan, numpyro, pyro]", ["target"]),
        ("targets: [stan]", ["target"]),
        ("data: a.json", ["data"]),
        ("entry: other, generate: [predict]", ["entry", "generate"]),
    ],
)
def test_each_setting_is_named(project, settings, wanted):
    project.write("models/a.qvr", TWO_PROGRAMS)
    project.write("a.json", '{"y": [1, 2, 3]}')
    project.build()
    configure(project, settings)
    assert explained(project) == {"models/a": wanted}


def test_an_edit_of_the_data(project):
    configure(project, "data: a.json")
    project.write("a.json", '{"y": [1, 2, 3]}')
    project.build()
    project.write("a.json", '{"y": [1, 2, 4]}')
    assert "`a.json` has changed" in project.run("explain").stdout
    assert explained(project) == {"models/a": ["data"]}


def test_an_edit_of_a_lexicon_file(project):
    project.write("models/a.qvr", GRAMMAR)
    project.write("models/words.tsv", WORDS)
    project.build(status=None)
    project.write("models/words.tsv", OTHER_WORDS)
    assert "`models/words.tsv` has changed" in project.run("explain").stdout
    assert explained(project) == {"models/a": ["lexicon"]}
    (project.root / "models/words.tsv").unlink()
    assert "`models/words.tsv` cannot be read" in project.run("explain").stdout


def test_another_build_of_qvrbuild(project, other_build):
    other_build(project)
    assert explained(project) == {"models/a": ["build"], "models/b": ["build"]}


def test_a_new_checker_and_outputs_that_were_never_checked(project):
    project.build("--no-check")
    assert reasons(project, "--no-check") == {}
    assert explained(project)["models/a"] == [("unchecked", STAN), ("unchecked", NUMPYRO)]
    project.build("--no-check")
    project.install_stanc("2.0")
    assert "`stanc3 v1.0`, and stanc is now `stanc3 v2.0`" in project.run("explain").stdout
    project.write("models/b.qvr", model(3.5))
    assert explained(project) == {
        "models/a": [("checker", STAN)],
        "models/b": ["source", ("checker", "stan/models/b.stan")],
    }


@pytest.mark.parametrize("also", [[], ["source"]], ids=["alone", "with the source"])
def test_edited_and_missing_outputs(built, also):
    built.write(built.out / STAN, "// mine")
    (built.out / SCHEMA).unlink()
    if also:
        built.write("models/a.qvr", model(3.5))
    assert explained(built) == {"models/a": [*also, ("missing", SCHEMA), ("edited", STAN)]}


def test_an_output_that_a_partial_build_passed_over(built):
    built.write("models/a.qvr", model(3.5))
    assert explained(built, "--target", "stan") == {"models/a": ["source"]}
    assert explained(built, "--no-check") == {"models/a": [("outdated", NUMPYRO)]}


def test_a_partial_build_keeps_what_is_known_of_other_modules(built):
    write_models(built, 1)
    built.write("models/b.qvr", model(3.5))
    built.build("models/m0")
    assert explained(built) == {"models/b": ["source"]}


def test_an_edit_that_is_undone_needs_no_compile_and_is_no_later_reason(built):
    for text in [model(3.5), model(1.5), "# A remark.\n" + model(1.5)]:
        built.write("models/a.qvr", text)
        module = built.json("explain", "models/a").json["modules"][0]
        assert module["compiles"] == (text != model(1.5))
        assert explained(built) == {"models/a": ["source"]}
    built.write("models/a.qvr", model(1.5))
    assert explained(built) == {}
    configure(built, "save: [doubled]")
    assert explained(built) == {"models/a": ["save"]}


def test_outputs_that_will_be_removed(built):
    for text in [DISCRETE, model(1.5)]:
        built.write("models/a.qvr", text)
        built.build(status=None)
    built.write("models/a.qvr", DISCRETE)
    (built.root / "models/b.qvr").unlink()
    orphans = built.json("explain").json["orphans"]
    assert sorted(orphans) == [name for name in built.outputs() if "/b." in name]
    assert explained(built) == {"models/a": ["source", ("unwanted", STAN)]}


def test_a_module_that_fails_is_not_stale(built):
    built.write("models/a.qvr", BROKEN)
    assert explained(built) == {"models/a": ["source"]}
    built.write("models/a.qvr", model(3.5))
    assert explained(built) == {"models/a": ["source"]}


def test_a_file_in_the_way(built):
    built.write("models/c.qvr", model(1.5))
    built.write("qvr-out/stan/models/c.stan", "// mine")
    assert ("blocked", "stan/models/c.stan") in reasons(built)["models/c"]


def test_evicted_records(empty):
    write_models(empty, 12)
    empty.build("--no-check", "--cache-size", "100K")
    found = explained(empty, "--no-check")
    assert found
    assert all(parts == ["cache"] for parts in found.values())


def test_each_checkout_of_a_shared_cache_has_its_own_past(tmp_path, binary):
    first, second = (Sandbox(tmp_path / name) for name in "ab")
    for checkout in (first, second):
        checkout.env["QVRBUILD_CACHE_DIR"] = tmp_path / "cache"
        checkout.write("models/a.qvr", model(1.5))
    first.build()
    second.write("models/a.qvr", model(2.5))
    assert second.json("explain").json["since"] == "another checkout"
    assert "in another" in second.run("explain").stderr
    assert explained(second) == {"models/a": ["source"]}

    assert first.json("explain").json["since"] == "this checkout"
    assert reasons(first) == {}
    configure(first, "save: [doubled]")
    assert explained(first) == {"models/a": ["save"]}
    shutil.rmtree(second.out / "stan")
    assert explained(second) == {"models/a": [("missing", STAN)]}


def test_after_random_changes_it_agrees_with_the_build(empty, seed, full):
    chance = random.Random(seed)
    empty.write("models/a.qvr", model())
    sources = [model(1.5), model(2.5), "# A remark.\n" + model(1.5), BROKEN, DISCRETE, model(666.0)]
    settings = ["save: [doubled]", "targets: [stan]", "data: a.json", "checks: off", "entry: level"]
    changes = [
        lambda: empty.write(f"models/{chance.choice('abc')}.qvr", chance.choice(sources)),
        lambda: configure(empty, ", ".join(chance.sample(settings, 2))),
        lambda: empty.write("a.json", f'{{"y": [1, 2, {chance.randrange(3)}]}}'),
        lambda: empty.install_stanc(chance.randrange(3)),
        lambda: [(empty.out / name).write_text("?") for name in empty.outputs()[:1]],
        lambda: [(empty.out / name).unlink() for name in empty.outputs()[-1:]],
    ]
    changes[2]()
    for _ in range(150 if full else 12):
        for change in chance.choices(changes, k=2):
            change()
        explained(empty, *chance.choice([[], [], ["--no-check"], ["--target=stan"], ["models/a"]]))

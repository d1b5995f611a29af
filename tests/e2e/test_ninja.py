"""The manifest of `qvrbuild ninja`, in the real Ninja: $QVRBUILD_NINJA, or the one on PATH."""

import os
import random
import re
import shutil
import subprocess
import time

import pytest
from harness import BINARY, run_qvrbuild
from sandbox import (
    BROKEN,
    DISCRETE,
    PROJECT,
    TWO_PROGRAMS,
    WARNED,
    Sandbox,
    codes,
    model,
    write_models,
)

NINJA = os.environ.get("QVRBUILD_NINJA", "ninja")
LIBRARY = "object Row : FinSet 3\n"
GRAMMAR = """\
object Term : FinSet 4

deduction Words : Term -> Term [semiring=LogProb, start=S, depth=4]
    atoms S, span
    lexicon from "words.tsv"
"""
ODD_NAMES = [
    "a b",
    "$HOME",
    "c:d",
    "e|f",
    "it's",
    'q"q',
    "-rf",
    "$(touch hit)",
    "x;touch hit",
    "#=",
]


def tick():
    """Ninja cannot order two writes within one tick of the file system's clock."""
    time.sleep(0.02)


def ninja(sandbox, *arguments, status=0, cwd=None):
    """Gives the steps that ran, and all that was printed."""
    tick()
    result = subprocess.run(
        [NINJA, *arguments],
        cwd=cwd or sandbox.out,
        env={**sandbox.environment(), "NINJA_STATUS": "step "},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    tick()
    assert result.returncode == status, result.stdout
    steps = re.findall(r"(?m)^step (?:QVR )?(.*)", result.stdout)
    return sorted(re.sub("^plan .*", "plan", step) for step in steps), result.stdout


def settle(sandbox, *arguments, cwd=None):
    """Builds, and shows that a second run does nothing. Gives the steps of the first."""
    steps, _ = ninja(sandbox, *arguments, cwd=cwd)
    assert "no work to do" in ninja(sandbox, "-d", "explain", *arguments, cwd=cwd)[1]
    return steps


def products(folder):
    """With the list of outputs, and without what only a manifest has."""
    names = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
    return {
        name: (folder / name).read_bytes()
        for name in names
        if not name.startswith((".qvr-ninja", "build.ninja"))
    }


def models(sandbox):
    return sorted(name for name in products(sandbox.out) if name[0] != ".")


def assert_equals_all(sandbox, status=0, out=None):
    clean = sandbox.folder / "clean"
    shutil.rmtree(clean, ignore_errors=True)
    env = {**sandbox.env, "QVRBUILD_CACHE_DIR": clean / "cache"}
    arguments = ["all", "--no-check", "--out", clean / "out"]
    run_qvrbuild(*arguments, cwd=sandbox.root, env=env, status=status)
    assert products(out or sandbox.out) == products(clean / "out")


@pytest.fixture
def planned(project):
    project.run("ninja")
    settle(project)
    return project


def test_it_writes_no_output_until_ninja_runs(project):
    result = project.json("ninja").json
    assert [result[key] for key in ("manifest", "changed", "modules", "outputs")] == [
        *("qvr-out/build.ninja", True, 2, 6)
    ]
    assert models(project) == []
    assert not project.json("ninja").json["changed"]
    assert settle(project, "qvr:outputs") == ["build models/a", "build models/b"]
    assert set(project.starts("stanc")) == {"--version"}
    assert settle(project) == ["check models/a", "check models/b"]
    assert len(project.starts("stanc")) == 2
    assert_equals_all(project)


def test_the_examples_equal_those_of_all(empty, root):
    shutil.copytree(root / "examples", empty.root / "examples")
    shutil.copy(root / "project.yaml", empty.root)
    empty.run("ninja", "--no-check")
    settle(empty)
    assert len(models(empty)) > 100
    assert_equals_all(empty)


def test_every_setting_reaches_the_step(project):
    project.write("two.qvr", TWO_PROGRAMS)
    project.write(
        "project.yaml",
        PROJECT
        + "  - {path: two.qvr, name: x/y, entry: other, save: [doubled], language: '0.25',\n"
        "     generate: [log-lik, predict], targets: [stan, pyro]}\n"
        "  - {path: two.qvr, name: unchecked, targets: [stan], checks: off}\n"
        "  - {path: two.qvr, name: nowhere, targets: []}\n",
    )
    project.run("ninja")
    assert "check unchecked" not in settle(project)
    assert_equals_all(project)


def test_all_and_ninja_take_turns(built):
    built.run("ninja")
    before = {name: (built.out / name).stat().st_mtime_ns for name in models(built)}
    settle(built)
    assert before == {name: (built.out / name).stat().st_mtime_ns for name in models(built)}
    built.write("models/a.qvr", model(4.5))
    built.write("models/c.qvr", model(5.0))
    settle(built)
    result = built.build().json
    assert (result["compiled"], result["written"], result["removed"]) == (0, 0, 0)
    assert ninja(built)[0] == []
    (built.root / "models/c.qvr").unlink()
    built.write("models/d.qvr", model(6.0))
    assert built.build().json["removed"] == 3
    settle(built)
    assert_equals_all(built)


def test_all_and_ninja_at_once(project):
    write_models(project, 20, first=1.0)
    project.run("ninja", "--no-check")
    command = [NINJA, "-C", project.out, "-j4"]
    with subprocess.Popen(command, env=project.environment(), stdout=subprocess.DEVNULL) as other:
        project.build("--no-check")
    assert other.returncode == 0
    assert ninja(project)[0] == []
    assert_equals_all(project)


def test_the_output_folder_may_be_a_link(project):
    (project.folder / "disk").mkdir()
    project.out.symlink_to("../disk")
    project.run("ninja")
    project.write("models/c.qvr", model())
    assert "build models/c" in settle(project, "-f", "qvr-out/build.ninja", cwd=project.root)
    assert_equals_all(project)


@pytest.mark.parametrize("command", ["all", "ninja"])
def test_an_empty_out_is_refused(project, command):
    assert codes(project.json(command, "--out=", status=2)) == ["usage"]


def test_an_edit_runs_only_what_it_changes(planned):
    planned.write("models/a.qvr", "# A comment.\n" + model(1.5))
    assert settle(planned) == ["build models/a", "plan"]
    planned.write("models/a.qvr", model(9.0))
    assert settle(planned) == ["build models/a", "check models/a", "plan"]
    planned.write("project.yaml", "# A comment.\n" + PROJECT)
    assert settle(planned) == ["plan"]
    planned.write("project.yaml", PROJECT + "  - {path: models/b.qvr, targets: [stan]}\n")
    assert settle(planned) == ["build models/b", "check models/b", "plan"]
    (planned.out / "stan/models/a.stan").unlink()
    assert settle(planned) == ["build models/a", "check models/a"]
    assert_equals_all(planned)


@pytest.mark.parametrize("from_root", [False, True])
def test_it_follows_the_globbed_files(project, from_root):
    project.write("project.yaml", PROJECT + "  - later/*/main.qvr\n")
    project.run("ninja")
    how = ["-f", "qvr-out/build.ninja"] if from_root else ["-C", "qvr-out"]
    settle(project, *how, cwd=project.root)
    for name in ("models/deep/er/c", "models/deep/er/d", "later/e/main"):
        project.write(f"{name}.qvr", model(3.0))
        assert settle(project, *how, cwd=project.root) == [f"build {name}", f"check {name}", "plan"]
    shutil.rmtree(project.root / "models/deep")
    (project.root / "models/a.qvr").unlink()
    assert settle(project, *how, cwd=project.root) == ["plan"]
    assert_equals_all(project)
    assert len(list((project.out / ".qvr-ninja").glob("*.built"))) == 2


@pytest.mark.parametrize("item", ["'**/*.qvr'", ".", "'*/*.qvr'"])
def test_a_glob_may_pass_over_the_output_folder(project, item):
    project.write("project.yaml", f"targets: [stan]\nmodules: [{item}]\n")
    project.run("ninja")
    settle(project)
    project.write("more/c.qvr", model())
    assert "build more/c" in settle(project)


def test_a_source_that_is_moved_in_with_an_old_date(planned):
    old = planned.write("old.txt", model(8.0))
    os.utime(old, (1, 1))
    old.rename(planned.root / "models/a.qvr")
    assert "build models/a" in settle(planned)
    assert_equals_all(planned)


def test_a_new_qvrbuild_or_checker(project):
    program = shutil.copy(BINARY, project.folder / "own=qvrbuild")
    subprocess.run([program, "ninja"], cwd=project.root, env=project.environment(), check=True)
    settle(project)
    program.touch()
    assert len(settle(project)) == 5
    project.starts("stanc")
    project.install_stanc("2.0")
    assert settle(project) == ["check models/a", "check models/b", "plan"]
    assert len(project.starts("stanc")) == 3


def test_lexicons_and_data_are_inputs(planned):
    planned.write("models/words.tsv", "dog\tS\tS\n")
    planned.write("y.json", '{"y": [1, 2, 3]}')
    planned.write("models/b.qvr", GRAMMAR)
    planned.write("project.yaml", PROJECT + "  - {path: models/a.qvr, data: y.json}\n")
    settle(planned)
    planned.write("models/words.tsv", "cat\tS\tS\n")
    assert settle(planned) == ["build models/b", "plan"]
    assert_equals_all(planned)
    planned.write("y.json", '{"y": [1, 2]}')
    assert "models/a.qvr:7:" in ninja(planned, status=1)[1]
    (planned.root / "y.json").unlink()
    (planned.root / "models/words.tsv").unlink()
    text = ninja(planned, "-k", "0", status=1)[1]
    assert "project.yaml:4:" in text
    assert "models/b.qvr:5:" in text
    planned.write("y.json", '{"y": [1, 2, 3]}')
    planned.write("models/words.tsv", "cat\tS\tS\n")
    settle(planned)
    assert_equals_all(planned)


def test_refusals_and_libraries_leave_no_work_and_no_old_output(planned):
    planned.write("project.yaml", "on-refusal: warn\n" + PROJECT)
    planned.write("models/a.qvr", DISCRETE)
    planned.write("models/b.qvr", LIBRARY)
    assert ninja(planned)[1].count("warning[") == 1
    assert ninja(planned)[0] == []
    assert models(planned) == [
        "numpyro/models/a.py",
        "schema/models/a.json",
        "schema/models/b.json",
    ]
    planned.write("models/a.qvr", model())
    planned.write("models/b.qvr", model())
    settle(planned)
    assert_equals_all(planned)


@pytest.mark.parametrize("source", [BROKEN, DISCRETE], ids=["broken", "refused"])
def test_a_failure_is_shown_until_it_is_mended(planned, source):
    planned.write("models/a.qvr", source)
    planned.write("models/b.qvr", model(6.0))
    ninja(planned, "-k", "0", status=1)
    assert_equals_all(planned, status=1)
    steps, text = ninja(planned, planned.out / "stan/models/a.stan", status=1)
    assert steps == ["build models/a"]
    assert re.search(r"models/a.qvr:\d+:\d+: error", text)
    planned.write("models/a.qvr", model(1.5))
    settle(planned)
    assert_equals_all(planned)


def test_a_rejected_output_fails_its_check(planned):
    planned.write("models/a.qvr", model(666.0))
    ninja(planned, status=1)
    steps, text = ninja(planned, status=1)
    assert steps == ["check models/a"]
    assert re.search(r"models/a.qvr:5:\d+: error\[check-failed\]", text)


def test_a_warning_is_shown_once_and_can_be_denied(planned):
    planned.write("models/a.qvr", WARNED)
    assert ninja(planned)[1].count("warning[") == 1
    planned.run("ninja", "--deny-warnings")
    planned.write("models/c.qvr", model())
    ninja(planned, status=1)
    assert "warning[" in ninja(planned, status=1)[1]


def test_a_read_only_cache_stays_so(project):
    project.run("ninja", "--cache-read-only", "--cache-size=1G")
    tick()
    project.write("models/c.qvr", model(3.0))
    settle(project)
    assert not project.store.parent.exists()
    assert_equals_all(project)


def test_a_missing_checker(project):
    project.env["QVRBUILD_STANC"] = "absent"
    assert "checks of stan outputs were skipped" in project.run("ninja").stderr
    settle(project)
    project.write("project.yaml", "checks: required\n" + PROJECT)
    assert codes(project.json("ninja", status=2)) == ["tool-missing"]


def test_a_bad_project_file_stops_the_build_and_removes_nothing(planned):
    planned.write("project.yaml", "target: [stan]\n")
    assert "project-unknown-key" in ninja(planned, status=1)[1]
    assert len(models(planned)) == 6
    planned.write("project.yaml", PROJECT)
    assert settle(planned) == ["plan"]


def test_other_files_are_never_touched(project):
    mine = project.write("qvr-out/stan/models/a.stan", "mine")
    project.run("ninja")
    assert "output-in-the-way" in ninja(project, "-k", "0", status=1)[1]
    ninja(project, "-t", "clean")
    assert mine.read_text() == "mine"
    mine.unlink()
    settle(project)
    assert_equals_all(project)
    project.write("qvr-out/build.ninja", "# Mine.\n")
    assert codes(project.json("ninja", status=1)) == ["output-in-the-way"]


@pytest.mark.parametrize("name", ["stan", ".qvr-ninja"])
def test_nothing_goes_through_a_link(project, name):
    project.write("elsewhere/kept", "")
    project.out.mkdir()
    (project.out / name).symlink_to("../elsewhere")
    if name == "stan":
        project.run("ninja")
        assert "output-through-link" in ninja(project, "-k", "0", status=1)[1]
    else:
        assert codes(project.json("ninja", status=2)) == ["file-unwritable"]
    assert os.listdir(project.root / "elsewhere") == ["kept"]


def test_two_modules_that_want_one_file(planned):
    planned.write("models/x-y.qvr", model())
    rival = planned.write("models/x_y.qvr", model())
    assert ninja(planned, "-k", "0", status=1)[1].count("output-clash") == 4
    assert_equals_all(planned, status=1)
    rival.unlink()
    settle(planned)
    assert_equals_all(planned)


@pytest.mark.parametrize("options", [[], ["--relative-to=."]], ids=["absolute", "relative"])
def test_odd_paths_stay_text(tmp_path, binary, options):
    sandbox = Sandbox(tmp_path / "-".join(ODD_NAMES))
    sandbox.out = sandbox.root / "-o |$ut"
    sandbox.write("project.yaml", "out: -o |$ut\ntargets: [stan, numpyro]\nmodules: ['*/*.qvr']\n")
    for name in ODD_NAMES:
        sandbox.write(f"{name}/{name}.qvr", model())
    sandbox.run("ninja", *options)
    how = ["-f", "./-o |$ut/build.ninja"]
    settle(sandbox, *how, cwd=sandbox.root)
    shutil.rmtree(sandbox.root / "e|f")
    sandbox.write("-rf/`touch hit`\\*.qvr", model())
    assert len(settle(sandbox, *how, cwd=sandbox.root)) == 3
    assert len(models(sandbox)) == 3 * len(ODD_NAMES)
    assert_equals_all(sandbox)
    assert list(tmp_path.rglob("hit")) == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("a\nb", "line break"),
        ("a\rb", "line break"),
        ("a\tb", "tab"),
        ("d/" * 60 + "m", "60 parts"),
    ],
    ids=["newline", "return", "tab", "deep"],
)
def test_what_ninja_cannot_express_is_refused(project, name, cause):
    project.write(f"models/{name}.qvr", model())
    result = project.json("ninja", status=2)
    assert codes(result) == ["ninja-inexpressible"]
    assert cause in result.json["diagnostics"][0]["message"]
    assert not (project.out / "build.ninja").exists()
    assert project.build().json["written"] == 9


LARGER_BUILD = """\
pool qvr_checks
  depth = 1
rule qvr_build
  command = cat $in > $out
  description = join
step = false
qvrbuild_scope = one/
subninja qvr/one/build.ninja
qvrbuild_scope = two/
subninja qvr/two/build.ninja
build build.ninja: phony one/qvr$:plan two/qvr$:plan data
build data: phony ../one/y.json
build ../one/y.json: qvr_build y.in
build both: qvr_build {base}qvr/one/stan/common/a.stan {base}qvr/two/stan/common/a.stan
build all: phony both
"""


@pytest.mark.parametrize("relative", [False, True], ids=["absolute", "relative"])
def test_two_projects_in_a_larger_build(empty, relative):
    empty.write("common/a.qvr", model())
    empty.write("one/project.yaml", "modules: [../common, {path: ../common/a.qvr, data: y.json}]\n")
    empty.write("two/project.yaml", "targets: [stan]\nmodules: [../common]\n")
    empty.write("build/y.in", '{"y": [1, 2, 3]}')
    build = empty.root / "build"
    empty.write("build/build.ninja", LARGER_BUILD.format(base="" if relative else f"{build}/"))
    for name in ("one", "two"):
        options = ["--relative-to=../build"] if relative else []
        empty.run("-C", name, "ninja", f"--out=../build/qvr/{name}", *options)
    ninja(empty, cwd=build)
    settle(empty, cwd=build)
    assert (build / "both").read_text().count("parameters {") == 2
    if relative:
        empty.root = empty.root.rename(empty.folder / "moved")
        build = empty.root / "build"
        assert ninja(empty, cwd=build)[0] == []
    empty.write("common/a.qvr", "# A comment.\n" + model())
    assert "join" not in settle(empty, cwd=build)
    empty.write("common/a.qvr", model(2.0))
    assert "join" in settle(empty, "all", cwd=build)
    empty.write("common/b.qvr", model())
    assert settle(empty, cwd=build).count("build common/b") == 2
    (empty.root / "common/b.qvr").unlink()
    assert settle(empty, cwd=build) == ["plan", "plan"]
    assert list(build.rglob("b.stan")) == []


def test_a_bare_subninja_keeps_the_default_targets(planned):
    lines = "rule touch\n  command = touch $out\nbuild mine: touch\n"
    top = planned.write("top/build.ninja", lines + "subninja ../qvr-out/build.ninja\n").parent
    planned.write("models/c.qvr", model())
    assert {"touch mine", "build models/c"} <= set(settle(planned, cwd=top))


def test_any_history_ends_as_a_clean_build(project, full):
    chance = random.Random(3)
    project.write("project.yaml", "on-refusal: warn\n" + PROJECT)
    project.run("ninja", "--no-check")
    sources = {"a": "", "b": ""}
    for _ in range(200 if full else 12):
        name = chance.choice(["a", "x/c", "x/y/d"])
        source = chance.choice([model(2.0), model(3.0), BROKEN, DISCRETE, LIBRARY, None])
        sources[name] = source
        path = project.write(f"models/{name}.qvr", source or "")
        if source is None:
            path.unlink()
        status = int(BROKEN in sources.values())
        if chance.random() < 0.3:
            project.run("all", "--no-check", status=status)
        elif status == 0:
            settle(project)
        else:
            ninja(project, "-k", "0", status=1)
        assert_equals_all(project, status=status)

"""Outputs go to the targets' own checkers, once each."""

import re
import sys

import pytest
from sandbox import PROJECT, codes, model, places, write_models


def checks(result):
    return tuple(result.json["checks"][key] for key in ["passed", "failed", "skipped"])


def test_python_starts_once_for_many_outputs(empty):
    write_models(empty, 30)
    empty.spy_on("QVRBUILD_PYTHON", sys.executable)
    assert checks(empty.build("--target", "numpyro")) == (30, 0, 0)
    assert empty.starts("QVRBUILD_PYTHON") == ["--version", "-I"]


def test_equal_outputs_are_checked_once(project):
    project.write("models/b.qvr", model(1.5))
    assert checks(project.build("--target", "stan")) == (2, 0, 0)
    assert len(project.starts("stanc")) == len(["--version", "the output"])


def test_a_rejection_is_traced_to_its_step_and_remembered(project):
    # A blank line moves the step, and leaves the output and so the verdict as they were.
    for blank_lines, starts in [(0, 3), (0, 0), (2, 0)]:
        project.write("models/a.qvr", "\n" * blank_lines + model(666.0))
        result = project.build(status=1)
        assert (checks(result), len(project.starts("stanc"))) == ((3, 1, 0), starts)
        assert places(result) == [("models/a.qvr", 5 + blank_lines, 5)]
    message = result.json["diagnostics"][0]["message"]
    output = re.search(r"module `models/a`, at (\S+):(\d+):4: An unlucky number\.$", message)
    line = (project.root / output[1]).read_text().splitlines()[int(output[2]) - 1]
    assert "666" in line and line in project.run("all", status=1).stderr


def test_only_a_new_version_checks_again(built):
    for version, starts in [("1.0", 1), ("2.0", 3)]:
        built.starts("stanc")
        built.install_stanc(version)
        built.build()
        assert len(built.starts("stanc")) == starts


def spoil(line):
    """Shell text that adds a line to the file that a checker is about to read."""
    return f'for last; do :; done; [ "$1" = --version ] || echo "{line}" >> "$last"'


def test_python_really_compiles(project):
    # Only the compiler sees this fault: the text parses.
    project.spy_on("QVRBUILD_PYTHON", sys.executable, spoil("def f(x, x): pass"))
    result = project.build("--target", "numpyro", status=1)
    assert checks(result) == (1, 1, 0)
    assert "duplicate argument" in result.json["diagnostics"][0]["message"]


def test_the_real_stanc_passes_outputs_and_is_understood(project, stanc):
    project.env.update(QVRBUILD_STANC=None, CMDSTAN=stanc.parent.parent)
    assert checks(project.build()) == (4, 0, 0)
    project.write("models/a.qvr", model(3.5))
    project.spy_on("QVRBUILD_STANC", stanc, spoil("nonsense"))
    result = project.build(status=1)
    assert codes(result) == ["check-failed"]
    assert "batch" not in result.json["diagnostics"][0]["message"]


def test_a_checker_that_breaks_down_gives_no_verdict(project):
    body = '[ "$1" = --version ] && echo "stanc3 v1.0" && exit; echo "out of memory"; exit 3'
    project.script("stanc", body)
    result = project.build(status=1)
    assert codes(result) == ["checker-broke"] * 2
    assert "out of memory" in result.json["diagnostics"][0]["message"]
    project.install_stanc("1.0")
    assert checks(project.build()) == (4, 0, 0)


@pytest.mark.parametrize(
    ("fault", "words"), [("kill -SEGV $$", "status 139"), ("sleep 600 & wait", "time limit")]
)
def test_an_output_that_breaks_the_checker_fails_alone(project, fault, words):
    project.write("models/c.qvr", model(777.0))
    trap = f'for file; do grep -qs 777 -- "$file" && {{ {fault}; }}; done'
    project.spy_on("QVRBUILD_PYTHON", sys.executable, trap)
    result = project.build("--target", "numpyro", "--time-limit", 2, status=1)
    assert (checks(result), codes(result)) == ((2, 1, 0), ["checker-broke"])
    assert result.json["diagnostics"][0]["file"] == "qvr-out/numpyro/models/c.py"
    assert words in result.json["diagnostics"][0]["message"]


def test_the_python_targets_share_their_starts(project):
    project.write("project.yaml", PROJECT.replace("stan,", "pyro, pymc, edward2,"))
    project.spy_on("QVRBUILD_PYTHON", sys.executable)
    assert checks(project.build()) == (8, 0, 0)
    assert project.starts("QVRBUILD_PYTHON") == ["--version", "-I"]


@pytest.mark.parametrize("state", ["absent", "failing"])
def test_a_missing_checker_is_skipped_unless_required(project, state):
    project.env["QVRBUILD_STANC"] = "absent" if state == "absent" else project.script("s", "exit 1")
    assert checks(project.build("--deny-warnings")) == (2, 0, 2)
    assert "checks of stan outputs were skipped" in project.run("all").stderr

    project.write("project.yaml", PROJECT + "checks: required\n")
    result = project.build(status=2)
    assert (codes(result), places(result)) == (["tool-missing"], [("project.yaml", 4, 9)])
    assert checks(result) == (2, 0, 2)
    assert len(project.outputs()) == 6


def test_checks_can_be_turned_off(project):
    assert checks(project.build("--no-check")) == (0, 0, 4)
    project.write("project.yaml", PROJECT + "checks: off\n")
    assert checks(project.build()) == (0, 0, 4)
    assert project.starts("stanc") == []
    project.write("project.yaml", PROJECT + "  - {path: models/a.qvr, checks: off}\n")
    assert checks(project.build()) == (2, 0, 2)

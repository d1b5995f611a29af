"""The command line: usage, reports, and the commands other than `all`."""

import re
import shlex
import shutil
import subprocess

import pytest
from harness import TARGETS
from sandbox import BROKEN, DISCRETE, TWO_PROGRAMS, WARNED, codes, model, places


def test_every_command_has_help_whose_examples_are_accepted(qvrbuild):
    overview = qvrbuild("--help", status=0).stdout
    commands = re.findall(r"^  ([a-z]+) ", overview.split("\nOptions")[0], re.M)
    assert {"init", "all", "check", "transpile", "dump", "targets"} <= set(commands)
    for command in commands:
        usage, examples = qvrbuild(command, "--help", status=0).stdout.split("Examples:")
        assert usage.startswith(f"Usage: qvrbuild {command} ")
        for example in re.findall(r"qvrbuild (.*?)(?:  | && |$)", examples, re.M):
            qvrbuild("--help", *shlex.split(example), status=0)


def test_version(qvrbuild):
    assert re.fullmatch(r"qvrbuild [\d.]+ \(QVR 0.70, build \w+\)\n", qvrbuild("--version").stdout)


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("", "usage", "wanted a command"),
        ("chekc", "usage", "did you mean `check`?"),
        ("all --no-chek", "usage", "did you mean `--no-check`?"),
        ("all --target", "usage", "wanted TARGET"),
        ("all --check=yes", "usage", "no value"),
        ("all -j0", "usage", "from 1 to"),
        ("all --shard 3/2", "usage", "I/N"),
        ("all --format xml", "usage", "`text`, `json`, `github`"),
        ("all -C absent", "usage", "`absent`"),
        ("check --language 0.25.2.1", "unknown-language", "0.25.2.1"),
        ("check --language 1.0", "unknown-language", "up to 0.70"),
        ("check absent.qvr", "file-missing", "absent.qvr:1:1:"),
        ("transpile models/a.qvr", "usage", "--to TARGET"),
        ("transpile --to stan", "usage", "FILE"),
        ("transpile --to stan a b", "usage", "too many"),
        ("transpile --to stna models/a.qvr", "unknown-target", "did you mean `stan`?"),
        ("transpile --to stan models", "file-unreadable", "models:1:1:"),
        ("transpile --to stan models/a.qvr -o models", "file-unwritable", "`models`"),
        ("transpile --to stan models/a.qvr -o ./models/a.qvr", "usage", "replace the source"),
        ("dump models/a.qvr --stage tree", "usage", "`qiec`"),
    ],
)
def test_wrong_usage(project, line, code, words):
    result = project.run(*line.split(), status=2)
    assert f"error[{code}]" in result.stderr
    assert words in result.stderr
    assert result.stdout == ""


def test_wrong_usage_is_json_when_asked(project):
    result = project.run("all", "--bogus", "--format=json", status=2)
    assert (codes(result), result.stderr) == (["usage"], "")


def test_a_diagnostic_shows_its_line_and_a_caret(project):
    project.write("bad.qvr", BROKEN)
    heading, line, caret = project.run("check", "bad.qvr", status=1).stderr.splitlines()
    assert re.fullmatch(r"bad\.qvr:6:25: error\[[a-z-]+\]: .+", heading)
    assert line.endswith("let doubled = 2.0 * * mu")
    assert caret.index("^") == line.rindex("*")
    (diagnostic,) = project.json("check", "bad.qvr", status=1).json["diagnostics"]
    assert list(diagnostic) == ["file", "line", "column", "severity", "code", "message"]
    assert heading == "{file}:{line}:{column}: {severity}[{code}]: {message}".format(**diagnostic)


def test_control_characters_do_not_reach_the_terminal(project):
    project.write("\x1b[31m.qvr", b"object \x1b[2J\x07\xff\x00 : " + b"x" * 100_000)
    errors = project.run("check", "\x1b[31m.qvr", status=1).stderr
    assert errors.replace("\n", "").isprintable()
    assert len(errors) < 2000
    assert places(project.json("check", "\x1b[31m.qvr", status=1))[0][0] == "\x1b[31m.qvr"


def test_a_source_past_the_limit_is_refused(project):
    with open(project.root / "huge.qvr", "wb") as file:
        file.truncate(64 * 1024 * 1024 + 1)
    assert codes(project.json("check", "huge.qvr", status=1)) == ["file-too-large"]


def test_check_takes_files_folders_or_the_project(project):
    listing = "OK models/a.qvr\nOK models/b.qvr\n"
    before = project.stamps()
    for paths in [[], ["models/"], ["models/a.qvr", "models/b.qvr"]]:
        assert project.run("check", *paths).stdout == listing
    assert project.stamps() == before


def test_check_has_upstreams_json(project):
    project.write("bad.qvr", BROKEN)
    document = project.run("check", "--json", "bad.qvr", "models/a.qvr", status=1).json
    assert (document["ok"], document["files"]) == (False, ["bad.qvr", "models/a.qvr"])
    assert [(d["line"], d["col"]) for d in document["diagnostics"]] == [(6, 24)]


def test_warnings_are_findings_only_when_denied(project):
    project.write("w.qvr", WARNED)
    assert re.match(r"w\.qvr:5:\d+: warning\[", project.run("check", "w.qvr").stderr)
    project.run("check", "w.qvr", "--deny-warnings", status=1)


def test_check_with_a_target_gives_the_refusals_of_transpile(project):
    project.write("d.qvr", DISCRETE)
    project.run("check", "d.qvr")
    project.run("check", "d.qvr", "--target", "numpyro")
    refused = project.run("transpile", "--to", "stan", "d.qvr", "-o", "d.stan", status=1)
    assert project.run("check", "d.qvr", "--target", "stan", status=1).stderr == refused.stderr
    assert not (project.root / "d.stan").exists()


def test_transpile_writes_where_it_is_told(project, qvrbuild):
    text = project.run("transpile", "--to", "stan", "models/a.qvr").stdout
    assert qvrbuild("transpile", "--to=stan", "/dev/stdin", stdin=model(1.5)).stdout == text
    project.run("transpile", "--to", "stan", "models/a.qvr", "-o", "new/x.stan")
    project.run("transpile", "--to", "stan", "models/a.qvr", "-d", "new")
    project.run("transpile", "--to-all", "models/a.qvr", "-d", "new")
    written = {path.name: path.read_text() for path in (project.root / "new").iterdir()}
    assert len(written) == 2 + len(TARGETS) and "a.numpyro.py" in written
    in_stan = {name for name in written if written[name] == text}
    assert in_stan == {"x.stan", "a.stan", "a.stan.stan"}
    assert (
        project.json("transpile", "--to", "stan", "models/a.qvr").json["outputs"][0]["text"] == text
    )
    assert project.run("transpile", "--list-targets").stdout.splitlines() == TARGETS


def test_transpile_takes_an_entry(project):
    project.write("two.qvr", TWO_PROGRAMS)
    command = ["transpile", "--to", "stan", "two.qvr"]
    assert "1.5" in project.run(*command).stdout
    assert "2.5" in project.run(*command, "--entry", "other").stdout
    assert "did you mean `other`?" in project.run(*command, "--entry", "otehr", status=1).stderr
    project.write("two.qvr", "object Row : FinSet 3\n")
    assert codes(project.json(*command, "-o", "two.stan", status=1)) == ["no-entry"]


def test_a_full_standard_output_is_an_error(project, binary):
    with open("/dev/full", "w") as full:
        command = [binary, "transpile", "--to", "stan", project.root / "models/a.qvr"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, b"file-unwritable" in done.stderr) == (2, True)


@pytest.mark.parametrize("stage", ["syntax", "qiec", "ir"])
def test_dump(project, stage):
    assert "mu" in project.run("dump", "models/a.qvr", "--stage", stage).stdout
    document = project.run("dump", "models/a.qvr", "--stage", stage, "--json").json
    assert "'mu'" in str(document[stage])


def test_init_makes_a_project_that_builds(empty):
    shutil.rmtree(empty.root)
    empty.root.mkdir()
    empty.run("init")
    assert empty.build("--deny-warnings").json["written"] == len(TARGETS) + 1
    before = empty.stamps()
    assert codes(empty.json("init", status=2)) == ["file-exists"]
    assert empty.stamps() == before


def test_init_takes_in_the_models_that_are_there(project):
    (project.root / "project.yaml").unlink()
    assert project.json("init").json["created"] == ["project.yaml"]
    assert project.build().json["names"]["compiled"] == ["models/a", "models/b"]


def test_targets_lists_tools_and_their_settings(project):
    project.env["QVRBUILD_PYTHON"] = "absent"
    document = project.json("targets").json
    assert [target["name"] for target in document["targets"]] == TARGETS
    tools = {tool["settings"][0]: tool for tool in document["tools"]}
    assert tools["QVRBUILD_PYTHON"]["path"] is None
    assert tools["QVRBUILD_STANC"]["version"] == "stanc3 v1.0"
    assert tools["QVRBUILD_STANC"]["settings"] == ["QVRBUILD_STANC", "CMDSTAN"]
    for service in ("checks", "verifies"):
        assert sorted(name for tool in tools.values() for name in tool[service]) == TARGETS
    assert "$QVRBUILD_NINJA" in project.run("targets").stdout

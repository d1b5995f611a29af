"""Annotations, SARIF and JUnit. numeric/test_ci.py gives them to readers that we did not write."""

import json
import re
import shutil
import sys

import pytest
from ci_reports import (
    ODDER_NAMES,
    annotations,
    harmless,
    junit_cases,
    junit_statuses,
    sarif_place,
    sarif_run,
    sarif_text,
    write_each_outcome,
    write_odd_names,
)
from coin import CLOSED_FORM, COIN
from old_sources import positional
from sandbox import BROKEN, DISCRETE, PROJECT, WARNED, model

FORMATS = ["github", "sarif", "junit"]


def reports(project, *arguments, status, cwd="."):
    """All three from one run, by format."""
    paths = {format: project.folder / "reports" / format for format in FORMATS}
    options = [f"--report={format}={path}" for format, path in paths.items()]
    project.run(*arguments, *options, status=status, cwd=cwd)
    return {format: path.read_bytes().decode() for format, path in paths.items()}


def junit(project, *arguments, status):
    return project.run(*arguments, "--format=junit", status=status).stdout


@pytest.fixture
def mixed(project):
    write_each_outcome(project)
    return project


@pytest.mark.parametrize(
    "command",
    [
        "all",
        "check",
        "verify models/broken",
        "transpile --to stan models/broken.qvr",
        "run models/broken.qvr",
        "data models/broken.qvr --simulate",
        "schema models/broken.qvr",
        "dump models/broken.qvr --stage ir",
        "graph models/broken.qvr",
        "migrate --check --from 0.19 models/broken.qvr",
        "rename models/broken.qvr mu nu",
        "diff models/a.qvr models/broken.qvr",
    ],
)
def test_each_report_has_the_diagnostics_of_json(mixed, command):
    said = [
        (d["file"], d["line"], d["column"], d["severity"], d["code"], d["message"])
        for d in mixed.json(*command.split(), status=1).json["diagnostics"]
    ]
    assert said
    texts = reports(mixed, *command.split(), status=1)
    marked = [
        (a.get("file"), a.get("line"), a.get("col"), a["level"], a["title"], a["message"])
        for a in annotations(texts["github"])
    ]
    results = [
        (*sarif_place(r)[:3], r["level"], r["properties"].get("code"), sarif_text(r["message"]))
        for r in sarif_run(texts["sarif"])["results"]
    ]
    failures = "".join(v.text for v in junit_cases(texts["junit"]).values() if v is not None)
    for file, line, column, severity, code, message in said:
        assert (file, str(line), str(column), severity, code, message) in marked
        assert (file, line, column, severity, code, message) in results
        heading = f"{file}:{line}:{column}: {severity}[{code}]: {message}\n"
        assert severity == "warning" or heading in failures


@pytest.mark.parametrize("format", FORMATS)
def test_a_format_prints_what_its_file_holds_and_nothing_else(mixed, format):
    result = mixed.run("all", "--format", format, status=1)
    tally = "13 passed, 3 failed, 3 skipped\n" if format == "github" else ""
    assert result.stdout == reports(mixed, "all", status=1)[format] + tally
    assert result.stderr == ""


def test_files_leave_the_text_and_the_json_as_they_are(mixed):
    for format in ("text", "json"):
        plain = mixed.run("check", "--format", format, status=1)
        both = mixed.run("check", "--format", format, "--report", "junit=r.xml", status=1)
        assert (both.stdout, both.stderr) == (plain.stdout, plain.stderr)
        assert (mixed.root / "r.xml").read_text() == junit(mixed, "check", status=1)


def test_a_build_has_a_case_for_each_module_and_each_check(mixed):
    expected = {
        "a": "passed passed passed",
        "b": "passed passed passed",
        "broken": "failure skipped skipped",
        "library": "passed",
        "refused": "failure skipped passed",
        "rejected": "passed failure passed",
        "warned": "passed passed passed",
    }
    text = junit(mixed, "all", status=1)
    assert junit_statuses(text) == {
        (group, f"models/{name}"): status
        for name, statuses in expected.items()
        for group, status in zip(
            ["compile", "check.stan", "check.numpyro"], statuses.split(), strict=False
        )
    }
    assert junit_cases(text)["check.stan", "models/rejected"].get("type") == "check-failed"
    assert "warning[unused-site]" in text


@pytest.mark.parametrize(
    ("setting", "option", "tool", "reason", "status"),
    [
        ("", "--no-check", None, "checks are off", 0),
        ("checks: off\n", "-j1", None, "checks are off", 0),
        ("", "-j1", "absent", "QVRBUILD_STANC", 0),
        ("checks: required\n", "-j1", "absent", "QVRBUILD_STANC", 2),
    ],
)
def test_a_check_that_did_not_run_is_skipped(built, setting, option, tool, reason, status):
    """Even though the cache has a pass for it."""
    built.write("project.yaml", PROJECT + setting)
    built.env["QVRBUILD_STANC"] = tool or built.env["QVRBUILD_STANC"]
    verdict = junit_cases(junit(built, "all", option, status=status))["check.stan", "models/a"]
    assert verdict.tag == "skipped"
    assert reason in verdict.get("message")


def test_a_checker_that_breaks_is_an_error(project):
    project.env["QVRBUILD_STANC"] = project.script(
        "bad", '[ "$1" = --version ] || kill $$\necho 1\n'
    )
    assert junit_statuses(junit(project, "all", status=1))["check.stan", "models/a"] == "error"


def test_a_module_that_was_not_compiled_does_not_pass(project):
    project.env["QVRBUILD_NINJA"] = "absent"
    statuses = junit_statuses(junit(project, "all", status=2))
    assert statuses.pop(("all", "project.yaml")) == "error"
    assert set(statuses.values()) == {"skipped"}


@pytest.mark.parametrize("command", ["all", "check"])
def test_a_module_whose_files_are_missing_fails(project, command):
    project.write("project.yaml", PROJECT + "  - gone.qvr\n  - {path: models/a.qvr, data: gone}\n")
    statuses = junit_statuses(junit(project, command, status=1))
    names = ["gone", "models/a", "models/b"]
    assert [statuses["compile", name] for name in names] == ["failure", "failure", "passed"]


@pytest.mark.parametrize(
    ("command", "status", "worst"),
    [
        ("check", 0, "passed"),
        ("check --deny-warnings", 1, "failure"),
        ("all --check", 1, "failure"),
        ("all --shard 1000/1000", 0, "passed"),
        ("transpile --to stan models/a.qvr", 0, "passed"),
        ("transpile --to stan models/a.qvr --deny-warnings", 1, "failure"),
        ("check absent.qvr", 2, "error"),
        ("all --bogus", 2, "error"),
        ("bogus", 2, "error"),
    ],
)
def test_junit_agrees_with_the_exit_status(project, command, status, worst):
    project.write("models/a.qvr", WARNED)
    statuses = junit_statuses(junit(project, *command.split(), status=status)).values()
    assert max(statuses, key=["skipped", "passed", "failure", "error"].index) == worst


def test_verify_has_a_case_for_each_result(empty):
    def verify(runtime, status):
        script = empty.write("python", f"#!{sys.executable} -S\n{runtime}")
        script.chmod(0o755)
        empty.env |= {"QVRBUILD_PYTHON": script, "QVRBUILD_STANC": "absent", "CMDSTAN": None}
        return reports(empty, "verify", status=status)

    empty.write("models/coin.qvr", COIN)
    empty.write("count.qvr", DISCRETE)
    empty.write(
        "project.yaml", PROJECT + "  - {path: count.qvr, targets: stan, on-refusal: warn}\n"
    )
    assert junit_statuses(verify(CLOSED_FORM, 0)["junit"]) == {
        ("compile", "count"): "passed",
        ("compile", "models/coin"): "passed",
        ("verify.stan", "count"): "skipped",
        ("verify.stan", "models/coin"): "skipped",
        ("verify.numpyro", "models/coin"): "passed",
    }
    texts = verify(CLOSED_FORM.replace("6 * bias", "6 * bias * bias"), 1)
    assert junit_statuses(texts["junit"])["verify.numpyro", "models/coin"] == "failure"
    (error,) = [one for one in annotations(texts["github"]) if one["level"] == "error"]
    assert (error["title"], error["file"]) == ("verify-failed", "models/coin.qvr")


def test_migrate_marks_the_files_that_it_would_rewrite(project):
    project.write("project.yaml", PROJECT + '  - {path: old.qvr, language: "0.19"}\n')
    project.write("old.qvr", positional())
    texts = reports(project, "migrate", "--check", status=1)
    assert [(a["title"], a["file"]) for a in annotations(texts["github"])] == [
        ("not-migrated", "old.qvr")
    ]
    statuses = junit_statuses(texts["junit"])
    assert statuses["migrate", "old.qvr"] == "failure"
    assert statuses["migrate", "models/a.qvr"] == "passed"


def test_diff_has_a_case_for_each_module_that_it_compared(repo):
    accepted = "accept: {module: models/b, rule: module-removed, reason: It is retired.}\n"
    repo.commit(
        {"project.yaml": PROJECT + accepted, "models/a.qvr": model(15.0), "models/b.qvr": None}
    )
    texts = reports(repo, "diff", "HEAD~1", "--fail-on=refit", status=1)
    assert junit_statuses(texts["junit"]) == {
        ("diff", "models/a"): "failure",
        ("diff", "models/b"): "passed",
    }
    results = sarif_run(texts["sarif"])["results"]
    waiver = {"kind": "external", "status": "accepted", "justification": "It is retired."}
    assert [(r["ruleId"], r["level"], r["suppressions"]) for r in results] == [
        ("module-removed", "note", [waiver]),
        ("prior-changed", "error", []),
    ]
    repo.commit({"models/a.qvr": "# a note\n" + model(15.0)})
    text = junit(repo, "diff", "HEAD~1", "--fail-on=none", status=1)
    assert junit_statuses(text) == {("diff", "models/a"): "failure"}


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_columns_count_code_points_and_end_past_the_last(empty, start, end):
    line = "object Row : #{ é😀\t}# Absent"
    empty.write("models/m.qvr", start + line + end)
    texts = reports(empty, "check", status=1)
    run = sarif_run(texts["sarif"])
    _, first, column, last, end_column = sarif_place(run["results"][0])
    assert run["columnKind"] == "unicodeCodePoints"
    assert (first, last, line[column - 1 : end_column - 1]) == (1, 1, "Absent")
    marked = annotations(texts["github"])[0]
    assert (marked["col"], marked["endColumn"]) == (str(column), str(end_column))


def test_an_annotation_of_several_lines_has_no_columns(empty):
    empty.write("project.yaml", "checks: not\n  known\n" + PROJECT)
    texts = reports(empty, "check", status=2)
    assert sarif_place(sarif_run(texts["sarif"])["results"][0])[1:] == (1, 9, 2, 8)
    (marked,) = annotations(texts["github"])
    assert (marked["line"], marked["endLine"], "col" in marked) == ("1", "2", False)


def paths(texts):
    """Of the one error, as each report gives it."""
    (marked,) = annotations(texts["github"])
    (result,) = sarif_run(texts["sarif"])["results"]
    (file,) = re.findall(r'file="([^"]*)">\s*<failure', texts["junit"])
    return {marked["file"], sarif_place(result)[0], file}


@pytest.mark.parametrize(
    ("cwd", "arguments"),
    [
        (".", "-C team/stats check"),
        ("team/stats", "all"),
        ("team/stats/models", "check"),
        ("models", "check ../team/./stats/models/m.qvr"),
        ("models", "check {root}/team/stats/models/m.qvr"),
        (".", "check link.qvr"),
        ("team", "dump --stage ir stats/models/m.qvr"),
    ],
)
def test_paths_start_at_the_top_of_the_repository(repo, cwd, arguments):
    repo.write("team/stats/project.yaml", PROJECT)
    repo.write("team/stats/models/m.qvr", BROKEN)
    repo.link("link.qvr", "team/stats/models/m.qvr")
    texts = reports(repo, *arguments.format(root=repo.root).split(), status=1, cwd=cwd)
    assert paths(texts) == {"team/stats/models/m.qvr"}
    assert "dump" in arguments or str(repo.root) not in texts["sarif"] + texts["github"]


def test_paths_in_a_linked_work_tree(repo):
    repo.commit({"models/a.qvr": BROKEN})
    repo.git("worktree", "add", "-q", "trees/other")
    assert paths(reports(repo, "check", status=1, cwd="trees/other/models")) == {"models/a.qvr"}


@pytest.mark.parametrize("variable", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
def test_paths_without_a_repository(project, variable):
    project.write("models/a.qvr", BROKEN)
    project.env[variable] = project.scratch
    assert paths(reports(project, "check", status=1)) == {"models/a.qvr"}
    project.env[variable] = project.folder
    assert paths(reports(project, "check", status=1)) == {"project/models/a.qvr"}


def test_a_file_outside_the_repository_has_its_absolute_path(repo):
    outside = repo.write("../outside.qvr", BROKEN).resolve()
    texts = reports(repo, "check", "../outside.qvr", status=1)
    assert paths(texts) == {str(outside), f"file://{outside}"}
    assert "uriBaseId" not in texts["sarif"]


def test_equal_runs_give_equal_reports_in_any_folder(mixed):
    first = reports(mixed, "all", status=1)
    mixed.root = shutil.move(mixed.root, mixed.folder / "moved")
    assert reports(mixed, "all", status=1) == first


def test_a_diagnostic_with_no_file(project):
    texts = reports(project, "all", "--target=stam", status=2)
    (marked,) = annotations(texts["github"])
    assert set(marked) == {"level", "title", "message"}
    run = sarif_run(texts["sarif"])
    (invocation,) = run["invocations"]
    (notification,) = invocation["toolExecutionNotifications"]
    assert (run["results"], invocation["executionSuccessful"]) == ([], False)
    assert notification["descriptor"]["id"] == marked["title"]
    assert junit_statuses(texts["junit"]) == {("all", "qvrbuild"): "error"}


def test_a_file_named_like_the_command_is_a_file(project):
    project.write("qvrbuild", BROKEN)
    assert paths(reports(project, "check", "qvrbuild", status=1)) == {"qvrbuild"}


def test_rules_are_described_as_in_the_manual(mixed, root):
    mixed.write("models/other.qvr", DISCRETE.replace("level", "other"))
    run = sarif_run(reports(mixed, "all", status=1)["sarif"])
    rules = run["tool"]["driver"]["rules"]
    assert [rules[r["ruleIndex"]]["id"] for r in run["results"]] == [
        r["ruleId"] for r in run["results"]
    ]
    assert [rule["id"] for rule in rules] == [
        "syntax-error",
        "qiec:capability:sample:discrete-latent",
        "check-failed",
        "unused-site",
    ]
    manual = (root / "docs/diagnostics.md").read_text().replace(":<entry>", "").lower()
    for rule in rules:
        level, cause = rule["defaultConfiguration"]["level"], rule["shortDescription"]["text"]
        assert f"| `{rule['id']}` | {level} | {cause[:-1].lower()} |" in manual


def test_odd_paths_stay_text(empty):
    write_odd_names(empty)
    texts = reports(empty, "check", status=1)
    files = [f"models/{name}.qvr" for name in ODDER_NAMES]
    assert {sarif_place(r)[0] for r in sarif_run(texts["sarif"])["results"]} == set(files)
    marked = annotations(texts["github"])
    assert texts["github"].count("\n") == len(marked) == len(files)
    assert {one["file"] for one in marked} == set(map(harmless, files))
    names = {name for _, name in junit_cases(texts["junit"])}
    expected = {harmless(f"models/{name}").replace("\uffff", "\ufffd") for name in ODDER_NAMES}
    assert names == expected | {"models/latin\ufffd (2)"}
    assert not any("[[ATTACHMENT|" in v.text for v in junit_cases(texts["junit"]).values())


def test_odd_messages_stay_text(project):
    keys = [name for name in ODDER_NAMES if "\udce8" not in name and "\udce9" not in name]
    lines = [f"{json.dumps(key, ensure_ascii=False)}: 1\n" for key in keys]
    project.write("project.yaml", PROJECT + "".join(lines).replace("\uffff", "\\uffff"))
    said = [harmless(d["message"]) for d in project.json("check", status=2).json["diagnostics"]]
    assert all(harmless(key) in message for key, message in zip(keys, said, strict=True))
    texts = reports(project, "check", status=2)
    assert [one["message"] for one in annotations(texts["github"])] == said
    assert [sarif_text(r["message"]) for r in sarif_run(texts["sarif"])["results"]] == said
    (verdict,) = junit_cases(texts["junit"]).values()
    assert all(m in verdict.text for m in said if not re.search("ATTACHMENT|\uffff", m))


def test_text_beside_annotations_holds_no_command(empty):
    write_odd_names(empty)
    for name in ("::error::x.qvr", " \u00a0:::warning::y.qvr"):
        empty.write(name, BROKEN)
    empty.write("project.yaml", "modules: ['**/*.qvr']\n")
    empty.write("models/##[error]fine.qvr", model())
    result = empty.run("check", "--report", "github", status=1)
    annotated = reports(empty, "check", status=1)["github"]
    assert result.stdout.endswith(annotated)
    text = result.stdout.removesuffix(annotated) + result.stderr
    assert text.count("error[syntax-error]") == len(ODDER_NAMES) + 2
    assert not re.search(r"(?m)##\[|^\s*::", text)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--report html=r", "wanted `github`, `sarif=FILE`"),
        ("--report sarif", "wanted `sarif=FILE`"),
        ("--report junit=", "wanted `junit=FILE`"),
        ("--report sarif=r --report junit=./r", "no other report"),
        ("--report github --report github", "no other report"),
        ("--report github --format json", "standard output is taken"),
    ],
)
def test_a_wrong_report_stops_the_command(project, options, words):
    before = project.stamps()
    result = project.run("all", *options.split(), status=2)
    assert words in result.stdout + result.stderr
    assert project.stamps() == before


def test_a_report_that_cannot_be_written_fails_the_command(project):
    result = project.run("check", "--format=github", "--report=junit=project.yaml/r", status=2)
    assert [one["title"] for one in annotations(result.stdout)] == ["file-unwritable"]
    project.run("check", "models/a.qvr", "--report=junit=models/a.qvr", status=2)
    assert (project.root / "models/a.qvr").read_text() == model(1.5)


def test_help_is_text_in_any_format(project):
    assert project.run("all", "--format=sarif", "--help").stdout.startswith("Usage:")

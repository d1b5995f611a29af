"""The reports of `diff`, in which users' text stays text."""

import re

import pytest
from ci_reports import ANNOTATION, ODD_NAMES, annotation, harmless
from repository import changes
from sandbox import BROKEN, PROJECT, model

# As CommonMark reads one: a run of backticks, up to the next run of just that length.
CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")


def report(repo, format, *arguments, status=1, cwd="."):
    return repo.run("diff", "HEAD~1", "--format", format, *arguments, status=status, cwd=cwd)


def annotations(result):
    """As the runner reads them. Only the last line may be anything else."""
    assert result.stderr == ""
    *lines, last = result.stdout.removesuffix("\n").split("\n")
    assert re.fullmatch(r"The impact is [\w :;,()]+\.", last)
    return [annotation(line) for line in lines]


@pytest.fixture
def mixed(repo):
    """A commit with a module of each impact, and an accepted break."""
    repo.commit({"models/c.qvr": model(3.5), "models/d.qvr": model(4.5)})
    accepted = "accept: {module: models/d, rule: module-removed, reason: It is retired.}\n"
    repo.commit(
        {
            "project.yaml": PROJECT + accepted,
            "models/a.qvr": model(15.0),
            "models/b.qvr": "# a note\n" + model(2.5),
            "models/c.qvr": None,
            "models/d.qvr": None,
            "models/e.qvr": model(5.5),
        }
    )
    return repo


@pytest.fixture
def odd(repo):
    """Each name is that of a module that is removed, and of one that does not compile."""
    repo.commit({f"models/{name}.qvr": model() for name in ODD_NAMES})
    reasons = [f"  - {{module: '*', rule: module-removed, reason: '{n}'}}\n" for n in ODD_NAMES[:6]]
    repo.commit(
        {f"models/{name}.qvr": None for name in ODD_NAMES}
        | {f"models/new/{name} .qvr": BROKEN + "# ##[error]five\n" for name in ODD_NAMES}
        | {"project.yaml": PROJECT + "accept:\n" + "".join(reversed(reasons[2:]))}
    )
    return repo


def test_json_gives_the_place_and_both_values(mixed):
    result = mixed.diff("HEAD~1", status=1)
    assert [list(module)[:2] for module in result.json["modules"]] == [["name", "impact"]] * 5
    change = changes(result)[0]
    assert (change["file"], change["line"], change["side"]) == ("models/a.qvr", 5, "new")
    assert "1.5" in change["old"]
    assert "15" in change["new"]
    assert (change["impact"], change["entry"], change["accepted"]) == ("refit", "level", False)


def test_the_terminal(mixed):
    result = report(mixed, "text")
    first = changes(mixed.diff("HEAD~1", status=1))[0]
    assert result.stdout.splitlines() == [
        "models/a: refit",
        "  models/a.qvr:{line}:{column}: refit[{rule}]: {message}".format(**first),
        "models/b: none",
        "models/c: breaking",
        "  models/c.qvr:1:1 (old): breaking[module-removed]: the module `models/c` is gone: its "
        "callers break",
        "models/d: breaking",
        "  models/d.qvr:1:1 (old): breaking[module-removed]: the module `models/d` is gone: its "
        "callers break",
        "    accepted: It is retired.",
        "models/e: compatible",
        "  models/e.qvr:1:1: compatible[module-added]: the module `models/e` is new",
        "From HEAD~1 to the working tree the impact is breaking: 5 modules compared (2 breaking, "
        "1 refit, 1 compatible, 1 none), 0 unchanged; 1 change accepted; fails on breaking.",
    ]
    assert result.stderr == ""


def test_the_terminal_gets_no_control_character(odd):
    result = report(odd, "text")
    assert harmless(result.stdout + result.stderr).count("\ufffd") > 0
    assert not re.search("[\r\x1b\u202e]|\n::", result.stdout + result.stderr)


def test_markdown_has_the_gravest_first(mixed):
    lines = report(mixed, "markdown", cwd="models").stdout.splitlines()
    assert [line for line in lines if line.startswith("#")] == [
        "## Impact on the models: breaking",
        "### `models/c`: breaking",
        "### `models/d`: breaking",
        "### `models/a`: refit",
        "### `models/e`: compatible",
    ]
    at = lines.index("  - Reason: It is retired.")
    assert lines[at - 1] == (
        "- **breaking**, accepted: the module `models/d` is gone: its callers break "
        "(`module-removed`, was at `models/d.qvr:1`)"
    )


def test_markdown_keeps_users_text_in_code(odd):
    lines = report(odd, "markdown").stdout.splitlines()
    headings = [CODE_SPAN.search(line)[2].strip() for line in lines if line.startswith("### ")]
    assert {harmless(f"models/{name}") for name in ODD_NAMES} <= set(headings)
    for line in lines:
        prose = re.sub(r"^(###? |- \*\*\w+\*\*|  - )", "", CODE_SPAN.sub("", line))
        assert re.fullmatch(r"[a-zA-Z0-9\ufffd ,.;:()'-]*", prose), line
        assert not re.search(r"[.:][a-z]", prose), line


def test_markdown_fits_a_comment(repo):
    repo.commit({f"models/{'long' * 40}{n}.qvr": model(n + 3.0) for n in range(300)})
    repo.git("revert", "--no-edit", "HEAD")
    text = report(repo, "markdown").stdout
    assert 50_000 < len(text) < 65_536
    assert f"no room for {300 - text.count('- **breaking**')} more changes" in text


def test_annotations_are_errors_where_they_fail_the_gate(mixed):
    found = annotations(report(mixed, "github", cwd="models"))
    assert [(one["level"], one["file"], one.get("line")) for one in found] == [
        ("error", "models/c.qvr", None),
        ("notice", "models/d.qvr", None),
        ("warning", "models/a.qvr", "5"),
        ("notice", "models/e.qvr", "1"),
    ]
    stricter = annotations(report(mixed, "github", "--fail-on=refit"))
    assert [one["level"] for one in stricter] == ["error", "notice", "error", "notice"]


def test_annotations_give_users_text_back(odd):
    found = annotations(report(odd, "github"))
    said = {(one["file"], one["message"]) for one in found}
    document = odd.diff("HEAD~1", status=1)
    for item in changes(document) + document.json["diagnostics"]:
        assert (harmless(item["file"]), harmless(item["message"])) in said


def test_a_diff_that_cannot_be_made_is_annotated(repo):
    result = repo.run("diff", "absent", "--format=github", status=2)
    assert ANNOTATION.fullmatch(result.stdout.strip())[2] == "title=unknown-revision"
    assert repo.run("diff", "absent", "--format=markdown", status=2).stdout == ""


def test_only_diff_has_markdown(repo):
    assert "`github`" in repo.run("diff", "HEAD", "--format=html", status=2).stderr
    repo.run("check", "--format=markdown", status=2)

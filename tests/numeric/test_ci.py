"""The reports, workflows and hooks for CI, judged by tools that we did not write."""

import json
import os
import re
import shutil
import subprocess
from collections import Counter

import pytest
from ci_reports import annotations, junit_statuses, write_each_outcome, write_odd_names
from harness import BINARY, INSTALLED, ROOT
from repository import Repository
from sandbox import BROKEN, PROJECT, model, tree

TOOLS = INSTALLED / "runtimes/ci"
SARIF_SCHEMA = TOOLS / "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
EXAMPLES = ROOT / "examples/ci"
MODULES = [f"models/m{number}" for number in range(12)]

READ_JUNIT = """
import json, sys, junitparser
(suite,) = junitparser.JUnitXml.fromfile(sys.argv[1])
stated = suite.tests, suite.failures, suite.errors, suite.skipped
suite.update_statistics()
assert stated == (suite.tests, suite.failures, suite.errors, suite.skipped)
def status(case):
    return "passed" if case.is_passed else type(case.result[0]).__name__.lower()
print(json.dumps([[case.classname, case.name, status(case)] for case in suite]))
"""


def tool(name, *arguments, status=0):
    done = subprocess.run(
        [TOOLS / "bin" / name, *arguments], capture_output=True, text=True, check=False
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout


def load_yaml(path):
    code = "import json, sys, yaml; print(json.dumps(yaml.safe_load(open(sys.argv[1]))))"
    return json.loads(tool("python", "-c", code, path))


def read_junit(path):
    cases = json.loads(tool("python", "-c", READ_JUNIT, path))
    return {(group, name): status for group, name, status in cases}


def shell(repo, script, **variables):
    """As both forges run a script: it stops at the first command that fails."""
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        cwd=repo.root,
        env=repo.environment() | {name: str(value) for name, value in variables.items()},
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.fixture
def repo(tmp_path, binary):
    """Its project is in stats/, as in the examples."""
    repo = Repository(tmp_path)
    repo.env["PATH"] = os.pathsep.join([str(BINARY.parent), os.environ["PATH"]])
    repo.env["PRE_COMMIT_HOME"] = tmp_path / "pre-commit"
    repo.env["QVRBUILD_STANC"] = repo.script("stanc", 'echo "$1" >> "$0.log"; echo stanc3\n')
    files = {f"stats/{name}.qvr": model(1.0 + n) for n, name in enumerate(MODULES)}
    repo.commit(files | {"project.yaml": None, "stats/project.yaml": PROJECT})
    return repo


@pytest.fixture(autouse=True)
def _installed():
    if not SARIF_SCHEMA.exists():
        pytest.skip("no tools for CI's files: run ./dev runtimes")


def test_reports_are_valid_sarif_and_junit(repo):
    repo.commit({"project.yaml": PROJECT, "models/a.qvr": model(), "models/b.qvr": model(2.0)})
    repo.install_stanc("1.0")
    write_each_outcome(repo)
    write_odd_names(repo)
    accepted = "accept: {module: models/b, rule: module-removed, reason: '<b>{0}</b>'}\n"
    repo.commit({"project.yaml": PROJECT + accepted, "models/b.qvr": None})
    repo.write("../outside file.qvr", BROKEN)
    runs = [
        (["all"], 1),
        (["check", "stats"], 0),
        (["check", "../outside file.qvr", "absent \udcff.qvr"], 2),
        (["verify", "models/a", "--target", "stan"], 0),
        (["diff", "HEAD~1"], 1),
        (["diff", "absent"], 2),
    ]
    repo.env["CMDSTAN"] = None
    for number, (arguments, status) in enumerate(runs):
        stem = repo.folder / str(number)
        repo.env["QVRBUILD_STANC"] = "absent" if number > 0 else repo.env["QVRBUILD_STANC"]
        options = [f"--report=sarif={stem}.json", f"--report=junit={stem}.xml"]
        repo.run(*arguments, *options, status=status)
        path = stem.with_suffix(".xml")
        assert read_junit(path) == junit_statuses(path.read_text())
    assert set(read_junit(repo.folder / "0.xml").values()) == {"passed", "failure", "skipped"}
    logs = sorted(repo.folder.glob("*.json"))
    # One of the schema's patterns has a stray bracket, which Unicode mode forbids.
    validate = ["check-jsonschema", "--regex-variant=nonunicode", "--schemafile", SARIF_SCHEMA]
    tool(*validate, *logs)

    # The validator is awake.
    logs[0].write_text(logs[0].read_text().replace('"level": "warning"', '"level": "notice"'))
    assert "'notice' is not one of" in tool(*validate, logs[0], status=1)


def test_the_github_workflow_is_clean():
    assert tool("actionlint", EXAMPLES / "github.yml") == ""


def test_the_gitlab_pipeline_fits_its_schema():
    tool("check-jsonschema", "--builtin-schema", "gitlab-ci", EXAMPLES / "gitlab.yml")


def break_a_contract(repo):
    """On a branch, while main moves on. Gives the commit that both start from."""
    base = repo.git("rev-parse", "HEAD")
    repo.commit({"stats/models/m1.qvr": None})
    repo.git("checkout", "-q", "-b", "request", base)
    repo.commit({"stats/models/m0.qvr": model().replace("observe y", "observe z")})
    return base


class GitHub:
    """Runs the steps of the example that are shell scripts, but for those that install."""

    def __init__(self):
        self.workflow = load_yaml(EXAMPLES / "github.yml")

    def run(self, repo, name, temporary, **context):
        job = self.workflow["jobs"][name]
        temporary.mkdir(exist_ok=True)
        variables = {
            key: re.sub(r"\$\{\{ (.*?) \}\}", lambda match: evaluate(match[1], context), value)
            for key, value in (self.workflow["env"] | job.get("env", {})).items()
        }
        added = temporary / "env"
        added.write_text("")
        results = []
        for step in job["steps"]:
            if "run" in step and "apt-get" not in step["run"]:
                variables |= dict(line.split("=", 1) for line in added.read_text().splitlines())
                files = {"GITHUB_ENV": added, "GITHUB_STEP_SUMMARY": temporary / "summary"}
                results.append(
                    shell(repo, step["run"], RUNNER_TEMP=temporary, **files, **variables)
                )
        return results

    def path(self, action, key, temporary):
        """Where a step of the build looks for its files."""
        (step,) = [
            s for s in self.workflow["jobs"]["build"]["steps"] if action in s.get("uses", "")
        ]
        return temporary / step["with"][key].removeprefix("${{ runner.temp }}/")


def evaluate(expression, context):
    """GitHub's `&&` and `||` give an operand, as Python's do."""
    python = re.sub(r"\w+\.[\w-]+", lambda name: repr(context[name[0].split(".")[1]]), expression)
    return str(eval(python.replace("&&", "and").replace("||", "or")))


def test_the_github_build(repo):
    github = GitHub()
    shards = github.workflow["jobs"]["build"]["strategy"]["matrix"]["shard"]

    def build(repo, event):
        found, marks, statuses = Counter(), [], set()
        for shard in shards:
            temporary = repo.folder / f"runner-{shard}"
            context = {"shard": shard, "job-total": len(shards), "event_name": event}
            *_, result = github.run(repo, "build", temporary, **context)
            assert "modules: " in result.stdout
            assert github.path("upload-sarif", "sarif_file", temporary).is_file()
            assert tree(github.path("cache/save", "path", temporary))
            (report,) = github.path("upload-artifact", "path", temporary).glob("*.xml")
            found.update(junit_statuses(report.read_text()).items())
            marks += annotations(result.stdout)
            statuses.add(result.returncode)
        return found, marks, statuses

    def caches():
        folders = [repo.folder / f"runner-{shard}" for shard in shards]
        return [tree(github.path("cache/restore", "path", folder)) for folder in folders]

    found, marks, statuses = build(repo, "push")
    assert [found[("check.stan", name), "passed"] for name in MODULES] == [1] * len(MODULES)
    assert (marks, statuses) == ([], {0})
    saved = caches()
    repo.starts("stanc")

    repo.commit({"stats/models/m3.qvr": BROKEN})
    found, marks, statuses = build(repo.clone(), "pull_request")
    assert found[("compile", "models/m3"), "failure"] == 1
    assert ([mark["file"] for mark in marks], statuses) == (["stats/models/m3.qvr"], {0, 1})
    assert repo.starts("stanc") == []
    assert caches() == saved


def test_the_github_gate(repo):
    break_a_contract(repo)
    repo.git("checkout", "-q", "-b", "merged", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "request")
    github = GitHub()
    depth = github.workflow["jobs"]["impact"]["steps"][0]["with"]["fetch-depth"]
    gate, summary = github.run(repo.clone(f"--depth={depth}"), "impact", repo.folder / "runner")
    assert (gate.returncode, summary.returncode) == (1, 0)
    marks = annotations(gate.stdout)
    assert {(mark["level"], mark["file"]) for mark in marks} == {("error", "stats/models/m0.qvr")}
    assert "### `models/m0`: breaking" in (repo.folder / "runner/summary").read_text()


def gitlab_job(pipeline, name):
    job = pipeline[name]
    parent = gitlab_job(pipeline, job["extends"]) if "extends" in job else {"variables": {}}
    return parent | job | {"variables": parent["variables"] | job.get("variables", {})}


def run_gitlab(repo, pipeline, name, **given):
    """The job's exit status, and the cases of the report that it uploads."""
    job = gitlab_job(pipeline, name)
    variables = {
        key: value.replace("$CI_PROJECT_DIR", str(repo.root))
        for key, value in (pipeline["variables"] | job["variables"]).items()
    }
    result = shell(repo, "\n".join(job["script"]), CI_PROJECT_DIR=repo.root, **variables, **given)
    report = repo.root / job["artifacts"]["reports"]["junit"]
    return result.returncode, junit_statuses(report.read_text())


def test_the_gitlab_build(repo):
    pipeline = load_yaml(EXAMPLES / "gitlab.yml")
    total = gitlab_job(pipeline, "build")["parallel"]

    def build(repo, name):
        found = Counter()
        for index in range(1, total + 1):
            _, cases = run_gitlab(repo, pipeline, name, CI_NODE_INDEX=index, CI_NODE_TOTAL=total)
            found.update(cases.items())
        return found

    found = build(repo, "build")
    assert [found[("check.stan", name), "passed"] for name in MODULES] == [1] * len(MODULES)
    repo.starts("stanc")

    repo.write("stats/models/m3.qvr", BROKEN)
    repo.git("commit", "-qam", "a change")
    clone = repo.clone()
    (cache,) = pipeline["build-request"]["cache"]
    assert cache["key"] in [each["key"] for each in pipeline["build"]["cache"]]
    restored = shutil.copytree(repo.root / cache["paths"][0], clone.root / cache["paths"][0])
    saved = tree(restored)
    assert build(clone, "build-request")[("compile", "models/m3"), "failure"] == 1
    assert repo.starts("stanc") == []
    assert tree(restored) == saved


@pytest.mark.parametrize("is_merged", [False, True])
def test_the_gitlab_gate(repo, is_merged):
    given = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": break_a_contract(repo)}
    if is_merged:
        given["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = repo.git("rev-parse", "main")
        repo.git("merge", "-q", "--no-edit", "main")
    pipeline = load_yaml(EXAMPLES / "gitlab.yml")
    outcome = run_gitlab(repo.clone("--depth=1"), pipeline, "impact", **given)
    assert outcome == (1, {("diff", "models/m0"): "failure"})


def configure_copy(repo):
    shutil.copy(EXAMPLES / "pre-commit-config.yaml", repo.root / ".pre-commit-config.yaml")
    (repo.root / "tools").mkdir()
    shutil.copy(EXAMPLES / "check-staged.sh", repo.root / "tools")


def configure_reference(repo):
    """To a repository that has the two files of ours that pre-commit reads."""
    ours = repo.at("ours")
    shutil.copytree(EXAMPLES, ours.root / "examples/ci")
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", ours.root)
    ours.git("init", "-q")
    hooks = [{"id": "qvrbuild-check", "args": ["stats"]}]
    source = {"repo": str(ours.root), "rev": ours.commit(), "hooks": hooks}
    repo.write(".pre-commit-config.yaml", json.dumps({"repos": [source]}))


@pytest.mark.parametrize("configure", [configure_copy, configure_reference])
def test_the_hook_under_pre_commit(repo, configure):
    configure(repo)
    repo.commit({"stats/project.yaml": PROJECT + "  - models/m0.qvr\n"})
    repo.shell([TOOLS / "bin/pre-commit", "install"])

    repo.write("stats/models/m1.qvr", BROKEN)
    repo.git("add", "-A")
    repo.write("stats/models/m1.qvr", model())
    result = shell(repo, "git commit -m staged")
    assert result.returncode == 1
    assert "models/m1.qvr:6:" in result.stderr

    repo.git("add", "-A")
    repo.write("stats/models/untracked.qvr", BROKEN)
    assert shell(repo, "git commit -m mended").returncode == 0

    repo.git("rm", "-q", "stats/models/m0.qvr")
    assert "models/m0.qvr" in shell(repo, "git commit -m deleted").stderr
    repo.git("commit", "-q", "--no-verify", "-m", "deleted")
    assert shell(repo, f"'{TOOLS}/bin/pre-commit' run --all-files").returncode == 1

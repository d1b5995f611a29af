"""examples/ci/check-staged.sh as a plain git hook. numeric/test_ci.py has it under pre-commit."""

import os
import shutil
import subprocess

import pytest
from harness import BINARY, ROOT
from sandbox import BROKEN, PROJECT, model

SCRIPT = ROOT / "examples/ci/check-staged.sh"


def install(repo, arguments=None):
    repo.env["PATH"] = f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}"
    if arguments is None:
        (repo.root / ".git/hooks").mkdir(exist_ok=True)
        shutil.copy(SCRIPT, repo.root / ".git/hooks/pre-commit")
    else:
        hook = f'#!/bin/sh\nexec "{SCRIPT}" {arguments}\n'
        repo.write(".git/hooks/pre-commit", hook).chmod(0o755)


def objection(repo, *options):
    """What stopped the commit, or None if it was made."""
    command = ["git", "commit", "-q", "-m", "a change", *options]
    done = subprocess.run(
        command, cwd=repo.root, env=repo.environment(), capture_output=True, text=True, check=False
    )
    assert list(repo.scratch.iterdir()) == []
    return done.stderr if done.returncode != 0 else None


@pytest.fixture
def hooked(repo):
    install(repo)
    return repo


def test_a_staged_error_stops_the_commit_though_the_file_is_mended(hooked):
    hooked.write("models/a.qvr", BROKEN)
    hooked.git("add", "-A")
    hooked.write("models/a.qvr", model())
    assert objection(hooked).startswith("models/a.qvr:6:")
    assert hooked.git("status", "--short") == "MM models/a.qvr"
    assert objection(hooked, "-a") is None


def test_an_error_that_is_not_staged_does_not(hooked):
    hooked.write("models/a.qvr", model())
    hooked.git("add", "-A")
    for name in ("a", "untracked", "announced"):
        hooked.write(f"models/{name}.qvr", BROKEN)
    hooked.git("add", "-N", "models/announced.qvr")
    assert objection(hooked) is None
    assert "syntax-error" in objection(hooked, "-a")
    assert "syntax-error" in objection(hooked, "models/a.qvr")


def test_a_file_that_was_not_added_is_missed(hooked):
    hooked.write("project.yaml", PROJECT + "  - extra.qvr\n")
    hooked.write("extra.qvr", model())
    assert "extra.qvr" in objection(hooked, "-a")


def test_the_first_commit(unborn):
    install(unborn)
    unborn.write("models/b.qvr", BROKEN)
    unborn.git("add", "-A")
    assert "syntax-error" in objection(unborn)
    unborn.git("rm", "-qf", "models/b.qvr")
    assert objection(unborn) is None


def test_a_sparse_checkout_is_judged_whole(repo):
    repo.commit({"project.yaml": PROJECT + "  - far/c.qvr\n", "far/c.qvr": model()})
    repo.git("sparse-checkout", "set", "models")
    install(repo)
    repo.write("models/a.qvr", model())
    assert objection(repo, "-a") is None
    assert not (repo.root / "far").exists()


def test_a_project_in_a_subfolder(repo):
    repo.commit({"my [stats]/project.yaml": "modules: [../models]\n"})
    install(repo, "'my [stats]' models")
    repo.write("models/a.qvr", BROKEN)
    assert objection(repo, "-a").startswith("../models/a.qvr:6:")
    assert objection(repo, "-a", "--no-verify") is None
    repo.write("project.yaml", "# another team's\n")
    assert objection(repo, "-a") is None


def test_a_wrong_folder_is_not_a_pass(repo):
    install(repo, "absent")
    repo.write("models/a.qvr", model())
    assert "absent/project.yaml is not staged" in objection(repo, "-a")

"""Times `diff` beside `git status`, in a repository where few of many modules have changed."""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BINARY
from large_models import SMALL_MODEL
from tables import row, table

MODULES = 10_000
CHANGED = 10
FOLDERS = 100
ROUNDS = 31

ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("GIT_")},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
}
COMMITTER = ("-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "gc.auto=0")


def output(root, *command):
    return subprocess.run(
        command, cwd=root, env=ENVIRONMENT, stdout=subprocess.PIPE, check=True
    ).stdout


def write_module(root, number, scale):
    path = root / f"models/group_{number % FOLDERS}/model_{number}.qvr"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"# Model {number}.\n" + SMALL_MODEL.replace("scale=1.0", f"scale={scale}", 1))


def commit(root):
    output(root, "git", "add", "-A")
    output(root, "git", *COMMITTER, "commit", "-q", "-m", "a change")


def make_history(root):
    """With no `targets`, each module must go on building for all eleven."""
    output(root, "git", "init", "-q", "-b", "main")
    (root / "project.yaml").write_text("modules: models/**/*.qvr\n")
    for number in range(MODULES):
        write_module(root, number, 2.0)
    commit(root)
    for number in range(0, MODULES, MODULES // CHANGED + 1):
        write_module(root, number, 3.0)
    commit(root)
    output(root, "git", "repack", "-adq")
    # git reads again each file that is as new as its index, until it has written a later one.
    time.sleep(1.1)
    output(root, "git", "status")


def seconds(root, command):
    """Of the processor, for the process and all that it starts; and elapsed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    output(root, *command)
    elapsed = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, elapsed


def time_beside_status(root, name, *revisions):
    diff = (BINARY, "diff", *revisions)
    result = json.loads(output(root, *diff, "--format=json"))
    found = (result["impact"], result["compiled"], result["unchanged"])
    if found != ("refit", CHANGED, MODULES - CHANGED):
        sys.exit(f"`diff` gives {found} as the impact, the modules compiled and those unchanged")
    rounds = [(*seconds(root, diff), *seconds(root, ("git", "status"))) for _ in range(ROUNDS)]
    ours, our_wait, theirs, their_wait = map(statistics.median, zip(*rounds, strict=True))
    times = (f"{ours * 1e3:.1f} ms", f"{theirs * 1e3:.1f} ms")
    row(name, *times, f"{ours / theirs:.1f}", f"{our_wait / their_wait:.1f}")


def compare_diff():
    title = f"Comparing revisions, with {CHANGED} of {MODULES:,} modules changed"
    table(title, "Command", "qvrbuild", "`git status`", "Ratio", "Ratio of elapsed times")
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        make_history(root)
        time_beside_status(root, "`diff HEAD~1`", "HEAD~1")
        time_beside_status(root, "`diff HEAD~1 HEAD`", "HEAD~1", "HEAD")
        (root / "README").write_text("Any other file might be a lexicon.\n")
        commit(root)
        time_beside_status(root, "`diff HEAD~2`, past a new README", "HEAD~2")
        time_beside_status(root, "`diff HEAD~2 HEAD`, likewise", "HEAD~2", "HEAD")

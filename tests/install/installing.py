"""What the tests of an installed qvrbuild share."""

import os
import subprocess

from harness import BINARY

BUILD = BINARY.parent.parent
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith("QVRBUILD")},
    "LC_ALL": "C.UTF-8",
}


def run(*command, cwd=None, env=None, fails=False):
    """Gives all that it printed."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**ENVIRONMENT, **(env or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert (done.returncode != 0) == fails, f"{done.args}\n{done.stdout[-4000:]}"
    return done.stdout


def rows(text, title):
    """The lines under a title of --help."""
    return text.partition(f"\n{title}:\n")[2].split("\n\n")[0].splitlines()


def commands():
    """The long options of each command, its own and the common ones, as --help lists them."""
    table = {}
    for row in rows(run(BINARY, "--help"), "Commands"):
        text = run(BINARY, row.split()[0], "--help")
        options = rows(text, "Options") + rows(text, "Options of every command")
        table[row.split()[0]] = [option[6:].split()[0] for option in options]
    assert {"all", "ninja"} <= set(table)
    assert {"--shard", "--directory"} <= set(table["all"])
    return table

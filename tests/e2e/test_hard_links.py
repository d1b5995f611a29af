"""An output folder that shares its files with another, as after `cp -al`."""

import os
import shutil

import pytest
from mishaps import assert_recovers, contents
from sandbox import model


def link_copy(project):
    copy = project.folder / "copy"
    shutil.copytree(project.out, copy, copy_function=os.link)
    return copy


def state(folder):
    """A file that is added to and then cut back has its old bytes, but not its old time."""
    times = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    return contents(folder), times


@pytest.mark.parametrize("command", ["all", "ninja"])
@pytest.mark.parametrize("module", ["a", "added"])
def test_a_build_writes_nothing_through_a_hard_link(built, command, module):
    copy = link_copy(built)
    os.utime(copy / ".qvr-outputs", (0, 0))
    before = state(copy)
    built.write(f"models/{module}.qvr", model(3.5))
    built.run(command)
    assert state(copy) == before
    built.build()
    assert (built.out / ".qvr-outputs").read_text().split() == [
        name for name in built.outputs() if name != "build.ninja"
    ]


def test_a_step_of_ninja_lists_its_outputs_in_a_copy(built):
    copy = link_copy(built)
    before = state(copy)
    source = built.write("models/added.qvr", model(3.5))
    built.run(
        "ninja-step",
        *("--root=.", "--out=qvr-out", f"--stamp={built.folder}/stamp", "--targets=stan"),
        *("--name=models/added", f"--source={source}"),
    )
    assert state(copy) == before
    assert (built.out / ".qvr-outputs").read_text().split() == [
        *(copy / ".qvr-outputs").read_text().split(),
        "stan/models/added.stan",
        "schema/models/added.json",
    ]
    assert_recovers(built)

"""A build that is killed or interrupted leaves nothing running, and the next makes it good."""

import itertools
import os
import random
import shutil
import signal
import time

import pytest
from mishaps import (
    assert_recovers,
    clean_outcome,
    finish,
    outcome,
    start,
    survivors,
    wait_until,
    with_fault,
    worker_script,
)
from sandbox import WARNED, model, write_models

# Its child ignores Ctrl-C, as all that a shell starts in the background does.
HANGING = '[ "$1" = --version ] && exit; {first}\nsleep 600 & touch "$0.started"; wait'


def lay_out(project, edition, modules):
    """Editions differ by edited, new and deleted modules, and a folder of their own."""
    shutil.rmtree(project.root / "models", ignore_errors=True)
    write_models(project, modules)
    write_models(project, modules // 2, first=1000.5 * (edition + 1))
    project.write(f"models/only{edition}/deep/extra.qvr", "\n" * edition + WARNED)


def forget(project):
    for folder in [project.out, project.store.parent]:
        shutil.rmtree(folder, ignore_errors=True)


def timed_build(project):
    began = time.monotonic()
    project.build()
    return time.monotonic() - began


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["parent", "group"])
@pytest.mark.parametrize("is_cold", [True, False], ids=["cold", "incremental"])
def test_kill_9_at_random_moments(empty, request, seed, full, kill, is_cold):
    chance = random.Random(f"{request.node.name} {seed}")
    modules, wanted = 16, []
    for edition in range(2):
        lay_out(empty, edition, modules)
        wanted.append(clean_outcome(empty))
    lay_out(empty, 0, modules)
    duration = timed_build(empty)
    before = empty.folder / "before"
    shutil.copytree(empty.root, before)
    kills = 0
    while kills < (50 if full else 3):
        shutil.rmtree(empty.root)
        shutil.copytree(before, empty.root)
        if is_cold:
            forget(empty)
        lay_out(empty, 1, modules)
        build = start(empty)
        moment = chance.uniform(0, duration)
        time.sleep(moment)
        kill(build.pid, signal.SIGKILL)
        build.communicate()
        if build.returncode == 0:
            duration = (duration + moment) / 2  # too late, so it is no trial
            continue
        assert build.returncode == -signal.SIGKILL
        kills += 1
        # The next build starts at once, on those sources or on the ones before.
        edition = chance.randrange(2)
        lay_out(empty, edition, modules)
        assert outcome(empty) == wanted[edition], f"killed after {moment} s"
        wait_until(lambda build=build: not survivors(build))


@pytest.mark.parametrize("fault", ["kill", "full"])
@pytest.mark.parametrize("is_cold", [True, False], ids=["cold", "incremental"])
def test_a_kill_or_a_full_disk_at_each_step_of_writing(empty, seed, full, fault, is_cold):
    """The steps are the writes, renames and removals of outputs, scratch files and the cache."""
    wanted = []
    for edition in range(2):
        lay_out(empty, edition, 2)
        wanted.append(clean_outcome(empty, "--no-check"))
    lay_out(empty, 0, 2)
    if not is_cold:
        empty.build("--no-check")
    before = empty.folder / "before"
    shutil.copytree(empty.root, before)
    stride = 1 if full else 7
    for step in itertools.count(1 + seed % stride, stride):
        for edition in range(2) if full else [step % 2]:
            shutil.rmtree(empty.root)
            shutil.copytree(before, empty.root)
            lay_out(empty, 1, 2)
            build = start(empty, "--no-check", env=with_fault(empty, f"{fault} {step}"))
            errors = build.communicate()[1]
            assert build.returncode in ((0, -signal.SIGKILL) if fault == "kill" else (0, 2)), errors
            assert build.returncode != 2 or "No space left" in errors
            if build.returncode == 0:
                assert empty.files() == {k: v for k, v in wanted[1][2].items() if v is not None}
            lay_out(empty, edition, 2)
            assert outcome(empty, "--no-check") == wanted[edition], f"step {step}"
        if build.returncode == 0 and "note: the cache" not in errors:
            break
    assert step > 30


def test_a_half_written_output_is_cleared_though_the_old_one_is_right_again(built):
    for step in itertools.count(1):
        built.write("models/a.qvr", model(step + 10.5))
        finish(start(built, "--no-check", env=with_fault(built, f"kill {step}")), -signal.SIGKILL)
        if list(built.out.rglob(".a.*.qvr-new")):
            break
    built.write("models/a.qvr", model(1.5))
    assert_recovers(built)


@pytest.mark.parametrize(
    ("send", "number", "first"),
    [
        (os.killpg, signal.SIGINT, ""),
        (os.killpg, signal.SIGINT, "trap '' INT TERM"),
        (os.kill, signal.SIGTERM, ""),
        (os.kill, signal.SIGHUP, ""),
    ],
    ids=["ctrl-c", "ctrl-c ignored", "terminate", "hang up"],
)
def test_an_interrupt_leaves_no_child_and_no_scratch(project, send, number, first):
    project.script("stanc", HANGING.format(first=first))
    # A shell that runs the tests in the background has them ignore these.
    build = start(project, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    wait_until((project.folder / "stanc.started").exists)
    send(build.pid, number)
    finish(build, -number)
    wait_until(lambda: not survivors(build))
    assert not list(project.scratch.iterdir())
    project.install_stanc("1.0")
    assert_recovers(project)


def test_ctrl_c_while_compiling(project):
    worker = worker_script(project, 'touch "$0.started"; exec sleep 600')
    build = start(
        project, invoked_as=worker, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )
    wait_until((project.folder / "worker.started").exists)
    os.killpg(build.pid, signal.SIGINT)
    finish(build, -signal.SIGINT)
    wait_until(lambda: not survivors(build))
    assert not list(project.scratch.iterdir())
    assert_recovers(project)


def test_an_interrupt_while_no_child_runs_leaves_no_scratch(project):
    wanted = clean_outcome(project, "--no-check")
    with_scratch = 0
    for step in itertools.count(1, 5):
        forget(project)
        build = start(project, "--no-check", env=with_fault(project, f"stop {step}"))
        ended = os.waitid(os.P_PID, build.pid, os.WEXITED | os.WSTOPPED | os.WNOWAIT)
        if ended.si_code != os.CLD_STOPPED:
            finish(build)
            break
        with_scratch += any(project.scratch.iterdir())
        build.terminate()
        build.send_signal(signal.SIGCONT)
        finish(build, -signal.SIGTERM)
        assert not list(project.scratch.iterdir())
        assert outcome(project, "--no-check") == wanted
    assert with_scratch > 0


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["parent", "group"])
def test_kill_9_ends_a_hanging_checker_and_the_next_build_clears_the_scratch(project, kill):
    mine = project.scratch / "qvrbuild-123456"
    mine.mkdir()
    project.script("stanc", HANGING.format(first=""))
    build = start(project)
    wait_until((project.folder / "stanc.started").exists)
    kill(build.pid, signal.SIGKILL)
    finish(build, -signal.SIGKILL)
    wait_until(lambda: not survivors(build))
    project.install_stanc("1.0")
    assert_recovers(project)
    assert list(project.scratch.iterdir()) == [mine]

"""What goes wrong around a build: the cache, workers, tools, other builds, the output folder."""

import contextlib
import fcntl
import json
import os
import pty
import random
import resource
import shlex
import shutil
import signal
import sqlite3
import subprocess
import time

import pytest
from sandbox import Sandbox, codes, model, places, totals


def start(project, binary, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
    command = [options.pop("invoked_as", binary), "all", *arguments]
    return subprocess.Popen(
        command,
        executable=binary,
        cwd=project.root,
        env=project.environment(),
        text=True,
        **options,
    )


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: b"not a database" * 99],
    ids=["emptied", "truncated", "overwritten"],
)
def test_a_damaged_cache_is_replaced(built, damage):
    wanted = built.files()
    built.store.write_bytes(damage(built.store.read_bytes()))
    shutil.rmtree(built.out)
    assert codes(built.build("--deny-warnings")) == []
    assert built.files() == wanted
    assert totals(built.build()) == {"cached": 2}


def test_any_one_record_can_be_lost(built):
    wanted, store = built.files(), built.store.read_bytes()
    with contextlib.closing(sqlite3.connect(built.store)) as database:
        rows = database.execute("SELECT rowid FROM records").fetchall()
    for row in rows:
        built.store.write_bytes(store)
        with contextlib.closing(sqlite3.connect(built.store)) as database, database:
            database.execute("DELETE FROM records WHERE rowid = ?", row)
        shutil.rmtree(built.out)
        assert built.build().json["checks"]["passed"] == 4
        assert built.files() == wanted


def test_a_build_needs_no_cache(built):
    wanted = built.files()
    shutil.rmtree(built.out)
    built.env["QVRBUILD_CACHE_DIR"] = built.root / "project.yaml/cannot be"
    assert "note: the cache" in built.run("all", "--deny-warnings").stderr
    assert built.files() == wanted


def test_a_full_cache_is_done_without(built, binary):
    for index in range(10):
        built.write(f"models/m{index}.qvr", model(index + 10.5))
    built.build("--no-check")
    size = built.store.stat().st_size
    for index in range(5):
        built.write(f"models/m{index}.qvr", model(index + 30.5))

    def forbid_growth():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    build = start(built, binary, "--no-check", preexec_fn=forbid_growth)
    assert "note: the cache" in build.communicate()[1]
    assert build.returncode == 0
    assert totals(built.build("--no-check")) == {"compiled": 5, "cached": 7}


def test_a_locked_cache_is_done_without(built):
    with contextlib.closing(sqlite3.connect(built.store, isolation_level=None)) as database:
        database.execute("BEGIN EXCLUSIVE")
        assert totals(built.build()) == {"compiled": 2}
    assert totals(built.build()) == {"cached": 2}


def test_builds_at_once_share_a_cache(tmp_path, binary):
    projects = [Sandbox(tmp_path / name) for name in "abc"]
    for project in projects:
        project.env["QVRBUILD_CACHE_DIR"] = tmp_path / "cache"
        for index in range(20):
            project.write(f"models/m{index}.qvr", model(index + 1.5))
    builds = [start(project, binary, "--no-check") for project in projects * 2]
    for build in builds:
        errors = build.communicate()[1]
        assert build.returncode == 0, errors
    assert len(projects[0].outputs()) == 60
    assert projects[0].files() == projects[1].files() == projects[2].files()


def test_a_build_waits_for_the_lock(built, binary):
    built.write("models/c.qvr", model())
    with open(built.out / ".qvr-lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        build = start(built, binary)
        assert "waiting for another build" in build.stderr.readline()
        assert len(built.outputs()) == 6
    build.communicate()
    assert (build.returncode, len(built.outputs())) == (0, 9)


def test_a_crashed_batch_is_retried_module_by_module(project, binary):
    project.write("models/ab.qvr", "# FATAL\n" + model())
    # Workers are started by the name that the build was.
    body = f'grep -q FATAL "$3" && kill -KILL $$\nexec {shlex.quote(str(binary))} "$@"\n'
    build = start(project, binary, "--format", "json", invoked_as=project.script("worker", body))
    (diagnostic,) = json.loads(build.communicate()[0])["diagnostics"]
    assert (build.returncode, diagnostic["code"]) == (1, "worker-failed")
    assert diagnostic["file"] == "models/ab.qvr"
    assert len(project.outputs()) == 6
    assert totals(project.build()) == {"compiled": 1, "cached": 2, "written": 3}


def test_workers_run_side_by_side(empty, binary):
    # Of three batches, the first goes on only when the last has started.
    for index in range(201):
        empty.write(f"models/m{index}.qvr", model())
    gate = 'touch "$0.$3"; [ "$3" != batch1 ] || until [ -e "$0.batch3" ]; do sleep 0.01; done'
    worker = empty.script("worker", f'{gate}\nexec {shlex.quote(str(binary))} "$@"\n')
    build = start(empty, binary, "-j2", "--no-check", invoked_as=worker)
    try:
        build.communicate(timeout=60)
    finally:
        (empty.folder / "worker.batch3").touch()
    assert build.returncode == 0


def test_a_source_saved_in_mid_build_is_built_next_time(project):
    source, edited = project.root / "models/a.qvr", project.write("edited", model(9.5))
    project.spy_on("QVRBUILD_NINJA", "ninja", shlex.join(["cp", str(edited), str(source)]))
    project.build("--no-check")
    assert b"1.5" in project.files()["stan/models/a.stan"]
    assert project.build("--no-check").json["names"]["compiled"] == ["models/a"]
    assert b"9.5" in project.files()["stan/models/a.stan"]


def test_an_interrupt_leaves_no_child_and_no_scratch(project, binary):
    project.script("stanc", '[ "$1" = --version ] && exit; echo $$ > "$0.pid"; exec sleep 600')
    noted = project.folder / "stanc.pid"
    build = start(project, binary)
    wait_until(lambda: noted.exists() and noted.read_text().endswith("\n"))
    build.terminate()
    build.communicate(timeout=60)
    assert build.returncode == -signal.SIGTERM
    assert not list(project.scratch.iterdir())
    with pytest.raises(ProcessLookupError):
        wait_until(lambda: os.kill(int(noted.read_text()), 0))


def test_a_killed_build_is_made_good_by_the_next(empty, binary):
    for index in range(150):
        empty.write(f"models/m{index}.qvr", model(index + 1.5))
    began = time.monotonic()
    empty.build("--no-check")
    duration, wanted = time.monotonic() - began, empty.files()
    chance = random.Random(1)
    for _ in range(8):
        shutil.rmtree(empty.out)
        shutil.rmtree(empty.store.parent)
        extra = empty.write("models/extra.qvr", model())
        build = start(empty, binary, "--no-check")
        time.sleep(chance.uniform(0, duration))
        build.kill()
        build.communicate()
        extra.unlink()
        empty.build("--no-check")
        assert empty.files() == wanted


def test_what_a_killed_write_left_is_cleared(built):
    for name in ["a", "b"]:
        output = built.out / f"stan/models/{name}.stan"
        output.rename(output.with_name(f".{name}.stan.qvr-new"))
    (built.root / "models/b.qvr").unlink()
    built.build()
    assert [name for name in built.files() if name.startswith("stan/")] == ["stan/models/a.stan"]


def test_without_ninja_the_outputs_stay(built):
    wanted = built.files()
    built.env["QVRBUILD_NINJA"] = "absent"
    built.build()
    built.write("models/a.qvr", model(3.5))
    result = built.build(status=2)
    assert (codes(result), places(result)) == (["tool-missing"], [("project.yaml", 1, 1)])
    built.env["QVRBUILD_NINJA"] = built.script("ninja", "echo 'ninja: fatal: no room'; exit 1")
    assert "no room" in built.run("all", status=2).stderr
    assert built.files() == wanted
    assert not list(built.scratch.iterdir())


def test_unusable_folders_are_the_environment(project):
    project.env["TMPDIR"] = project.folder / "absent"
    assert codes(project.build(status=2)) == ["file-unwritable"]
    shutil.rmtree(project.out)
    project.write("qvr-out", "a file")
    assert codes(project.build(status=2)) == ["file-unwritable"]


def test_an_unlisted_file_is_never_touched(project):
    mine = [project.write(f"qvr-out/stan/models/{name}.stan", "// mine") for name in ["a", "old"]]
    result = project.build(status=1)
    assert (codes(result), result.json["written"]) == (["output-in-the-way"], 5)
    (project.root / "models/a.qvr").unlink()
    project.build()
    assert [path.read_text() for path in mine] == ["// mine"] * 2


def test_equal_files_are_listed_again(built):
    wanted = built.files()
    (built.out / ".qvr-outputs").unlink()
    assert totals(built.build()) == {"cached": 2}
    assert built.files() == wanted


def test_nothing_outside_the_output_folder_is_written_or_removed(built):
    outside = built.write("elsewhere/a.stan", "// mine")
    (built.out / "numpyro/models/a.py").unlink()
    (built.out / "numpyro/models/a.py").symlink_to(outside)
    shutil.rmtree(built.out / "stan/models")
    (built.out / "stan/models").symlink_to(outside.parent)
    with open(built.out / ".qvr-outputs", "a") as listed:
        listed.write(f"../elsewhere/a.stan\n{outside}\n")
    assert codes(built.build(status=1)) == ["output-through-link"] * 2
    (built.root / "models/a.qvr").unlink()
    built.build(status=1)
    assert [path.read_text() for path in outside.parent.iterdir()] == ["// mine"]


def test_progress_shows_only_on_a_terminal(project, binary):
    project.env["TERM"] = "xterm"
    terminal, its_end = pty.openpty()
    start(project, binary, stderr=its_end).communicate()
    os.close(its_end)
    shown = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(terminal, 4096):
            shown += chunk
    os.close(terminal)
    assert b"[2/2] compiling" in shown
    assert b"[4/4] checking" in shown
    assert shown.endswith(b"\r\x1b[K")
    project.write("models/a.qvr", model(3.5))
    assert project.run("all").stderr == ""

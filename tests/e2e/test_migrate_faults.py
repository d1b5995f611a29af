"""`migrate` under kills, a full disk and read-only files; and what it keeps of a file."""

import contextlib
import itertools
import os
import resource
import shutil
import signal
import struct
import subprocess

import pytest
from mishaps import fault_settings
from old_sources import HALVED, KERNEL, UNCHECKED, fates, positional
from sandbox import codes, model, tree

SOURCES = {"a.qvr": HALVED, "b.qvr": KERNEL, "deep/c.qvr": positional(), "held.qvr": UNCHECKED}


@pytest.fixture
def start(empty, binary):
    """Starts a migration with a fault of e2e/faults.c."""

    def start_with(fault, *arguments):
        return subprocess.Popen(
            [binary, "migrate", *arguments],
            cwd=empty.root,
            env=empty.environment() | fault_settings(fault),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    return start_with


def lay_out(box, has_project=True):
    shutil.rmtree(box.root)
    for name, text in SOURCES.items():
        box.write(f"models/{name}", text)
    if has_project:
        box.write("project.yaml", "language: '0.15' # ours\nmodules:\n  - models\n")
    return tree(box.root)


def meanings(box):
    """The tree that each file is read as, without its comments."""
    names = [name for name in SOURCES if name != "held.qvr"]
    dumps = [box.run("dump", f"models/{name}", "--stage", "syntax").stdout for name in names]
    return [dump.split("comment line=")[0] for dump in dumps]


def assert_old_or_new(box, before, after):
    for name, text in tree(box.root).items():
        if name.endswith(".qvr"):
            assert text in (before[name], after[name])


@pytest.mark.parametrize("has_project", [True, False], ids=["project", "folder"])
@pytest.mark.parametrize("kind", ["kill", "full", "fail"])
def test_a_fault_at_any_step_is_made_good_by_the_next_run(empty, start, kind, has_project):
    arguments = () if has_project else ("--from", "0.15", "models")
    before = lay_out(empty, has_project)
    meant = has_project and meanings(empty)
    empty.run("migrate", *arguments, status=1)
    after = tree(empty.root)
    spoiled = 0
    for step in range(1, 20):
        lay_out(empty, has_project)
        spoiled += start(f"{kind} {step}", *arguments).wait() in (2, -signal.SIGKILL)
        assert_old_or_new(empty, before, after)
        assert not has_project or meanings(empty) == meant, step
        empty.run("migrate", *arguments, status=1)
        now = tree(empty.root)
        # A file that was held back for a while keeps its own item.
        if kind == "fail" and has_project:
            assert meanings(empty) == meant
            now["project.yaml"] = after["project.yaml"]
        assert now == after, step
    assert 10 <= spoiled < 19


def test_the_run_that_takes_over_may_be_killed_too(empty, start):
    lay_out(empty)
    empty.run("migrate", status=1)
    after = tree(empty.root)
    for first, second in itertools.product((4, 5, 8, 10, 11), range(1, 14, 2)):
        lay_out(empty)
        assert start(f"kill {first}").wait() == -signal.SIGKILL
        start(f"kill {second}").wait()
        empty.run("migrate", status=1)
        assert tree(empty.root) == after, (first, second)


def test_an_unfinished_run_is_reported_and_survives_a_move(empty, start):
    lay_out(empty)
    meant = meanings(empty)
    start("kill 7").wait()
    empty.root = empty.root.rename(empty.folder / "moved")
    for command in (("check",), ("migrate", "--check")):
        assert "migration-unfinished" in codes(empty.json(*command, status=1))
    # A run over other files still records what the first one did.
    empty.run("migrate", "models/deep")
    assert "migration-unfinished" not in codes(empty.json("check", status=1))
    assert meanings(empty) == meant


@contextlib.contextmanager
def paused(start, step):
    process = start(f"stop {step}")
    os.waitpid(process.pid, os.WUNTRACED)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)
        process.wait()


def test_two_runs_do_not_share_a_project(empty, start):
    lay_out(empty)
    with paused(start, 4):
        assert codes(empty.json("migrate", status=2)) == ["migration-running"]
    assert empty.json("migrate", status=1).json["migrated"] == 0


@pytest.mark.parametrize("name", ["models/deep/c.qvr", "project.yaml"])
def test_what_is_saved_meanwhile_is_not_lost(empty, start, name):
    saved = lay_out(empty)[name] + b"# saved meanwhile\n"
    with paused(start, 2):
        path = empty.write(name, saved)
    assert path.read_bytes() == saved
    assert empty.json("migrate", status=1).json["held_back"] == 1
    assert path.read_bytes().endswith(b"# saved meanwhile\n")


def test_a_limit_on_file_size_holds_back_the_file_that_passes_it(empty, binary):
    lay_out(empty)
    large = empty.write("models/large.qvr", positional() + "# filler\n" * 500)
    before = large.read_bytes()
    done = subprocess.run(
        [binary, "migrate"],
        cwd=empty.root,
        capture_output=True,
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)),
    )
    assert (done.returncode, large.read_bytes()) == (2, before)
    assert empty.json("migrate", status=1).json["migrated"] == 1


def test_a_read_only_source_is_held_back(empty):
    before = lay_out(empty)
    meant = meanings(empty)
    (empty.root / "models/a.qvr").chmod(0o444)
    assert fates(empty.json("migrate", status=2))["models/b.qvr"] == "migrated"
    assert tree(empty.root)["models/a.qvr"] == before["models/a.qvr"]
    assert meanings(empty) == meant
    (empty.root / "models/a.qvr").chmod(0o644)
    assert fates(empty.json("migrate", status=1))["models/a.qvr"] == "migrated"
    assert meanings(empty) == meant


def test_a_read_only_project_file_stops_it_before_any_write(empty):
    before = lay_out(empty)
    (empty.root / "project.yaml").chmod(0o444)
    assert codes(empty.json("migrate", status=2))[-1] == "file-unwritable"
    assert tree(empty.root) == before


def test_permissions_owners_and_links_survive(empty):
    real = empty.write("store/real.qvr", positional())
    real.chmod(0o751)
    if os.geteuid() == 0:
        os.chown(real, 1234, 5678)
    before = real.stat()
    settings = empty.write("store/settings", "language: '0.23'\nmodules: [one.qvr, linked]\n")
    settings.chmod(0o600)
    links = {"project.yaml": "store/settings", "one.qvr": "store/real.qvr", "linked": "store"}
    (empty.root / "project.yaml").unlink()
    for name, target in links.items():
        (empty.root / name).symlink_to(target)
    assert empty.json("migrate").json["migrated"] == 1
    assert {name: os.readlink(empty.root / name) for name in links} == links
    assert real.read_text() == model()
    after = real.stat()
    assert (after.st_mode, after.st_uid, after.st_gid) == (0o100751, before.st_uid, before.st_gid)
    assert ("0.70" in settings.read_text(), settings.stat().st_mode) == (True, 0o100600)


def test_an_access_list_survives(empty):
    path = empty.write("m.qvr", positional())
    # The owner, the user 1234, the group, the mask and the others.
    rows = [(0x01, 6, -1), (0x02, 4, 1234), (0x04, 0, -1), (0x10, 4, -1), (0x20, 0, -1)]
    access = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *row) for row in rows)
    try:
        os.setxattr(path, "system.posix_acl_access", access)
    except OSError:
        pytest.skip("this file system has no access lists")
    empty.run("migrate", "m.qvr")
    assert path.read_text() == model()
    assert os.getxattr(path, "system.posix_acl_access") == access


def test_the_longest_name_can_be_migrated(empty):
    path = empty.write("m" * 251 + ".qvr", positional())
    empty.run("migrate", path.name)
    assert path.read_text() == model()

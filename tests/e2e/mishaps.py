"""Ways to disturb a build, and the test that each must pass: the next build equals a clean one."""

import contextlib
import ctypes
import os
import shlex
import shutil
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BINARY, SANITIZERS
from sandbox import Sandbox

PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def start(project, *arguments, command="all", invoked_as=BINARY, env=None, **options):
    """Starts a build, in a session of its own."""
    return subprocess.Popen(
        [invoked_as, command, *arguments],
        executable=BINARY,
        cwd=project.root,
        env=project.environment() | SANITIZERS | (env or {}),
        text=True,
        start_new_session=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options},
    )


def finish(build, status=0):
    """What it printed on standard error."""
    errors = build.communicate(timeout=300)[1]
    assert build.returncode == status, errors
    return errors


def fault_settings(fault):
    """The environment for a fault of faults.c."""
    return {
        "LD_PRELOAD": str(BINARY.parent / "faults.so"),
        "QVRBUILD_FAULT": fault,
        "ASAN_OPTIONS": SANITIZERS["ASAN_OPTIONS"] + ":verify_asan_link_order=0",
    }


def with_fault(project, fault):
    """The same for a build, whose Ninja and workers are spared."""
    ninja = shlex.quote(shutil.which("ninja"))
    spared = project.script("spared", f'unset LD_PRELOAD; exec {ninja} "$@"')
    return fault_settings(fault) | {"QVRBUILD_NINJA": str(spared)}


def worker_script(project, before):
    """For `invoked_as`: workers are started by the name that the build was. $3 is the batch."""
    return project.script("worker", f'{before}\nexec {shlex.quote(str(BINARY))} "$@"\n')


def obey_permissions():
    """For `preexec_fn`: root gives up its right to write whatever a file's mode is."""
    if os.geteuid() == 0 and ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0):
        raise OSError("cannot drop CAP_DAC_OVERRIDE")


@contextlib.contextmanager
def write_protected(*paths):
    """Holds for processes that are started with `obey_permissions`, as this makes sure."""
    modes = {path: path.stat().st_mode for path in paths}
    try:
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
            attempt = ["sh", "-c", ': >> "$0"', path / "new" if path.is_dir() else path]
            tried = subprocess.run(
                attempt, preexec_fn=obey_permissions, capture_output=True, check=False
            )
            assert tried.returncode != 0, f"{path} can still be written"
        yield
    finally:
        for path, mode in modes.items():
            path.chmod(mode)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def survivors(build):
    """The names of the processes that still run in its session."""
    names = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            name, _, fields = path.read_text(errors="replace").rpartition(") ")
            state, _, _, session = fields.split()[:4]
            if int(session) == build.pid and state not in "ZX":
                names.append(name)
    return names


def keep_size_and_date(path):
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"1.5", b"9.5"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def database(project):
    return contextlib.closing(sqlite3.connect(project.store, isolation_level=None))


def contents(folder):
    """All that is below it: a file's bytes, a link's target, and None for a folder."""
    return {
        str(path.relative_to(folder)): (
            os.readlink(path) if path.is_symlink() else None if path.is_dir() else path.read_bytes()
        )
        for path in folder.rglob("*")
    }


def outcome(project, *arguments):
    """Builds, and gives all that a cache must have no effect on."""
    result = project.build(*arguments, status=None)
    report = {key: result.json[key] for key in ["diagnostics", "checks", "refused"]}
    return result.returncode, report, contents(project.out)


def clean_outcome(project, *arguments):
    """That of the same sources, in a new folder with no cache."""
    with tempfile.TemporaryDirectory(dir=project.folder) as folder:
        clean = Sandbox(Path(folder))
        made = shutil.ignore_patterns(project.out.name, ".qvr-cache", ".git")
        shutil.copytree(project.root, clean.root, ignore=made, dirs_exist_ok=True)
        clean.out = clean.root / project.out.relative_to(project.root)
        return outcome(clean, *arguments)


def assert_recovers(project, *arguments, wanted=None):
    """The next build equals a clean one, and leaves nothing for the one after it to do."""
    assert outcome(project, *arguments) == (wanted or clean_outcome(project, *arguments))
    again = project.build(*arguments, status=None).json
    assert (again["compiled"], again["written"], again["removed"]) == (0, 0, 0)

"""What goes wrong around a build: workers, tools, sources, the output folder.

test_faults_cache.py has the cache, and test_faults_signals.py kills, interrupts and a full disk.
"""

import contextlib
import fcntl
import json
import os
import pty
import shlex
import shutil

import pytest
from mishaps import (
    assert_recovers,
    clean_outcome,
    contents,
    finish,
    keep_size_and_date,
    obey_permissions,
    start,
    worker_script,
    write_protected,
)
from repository import GRAMMAR, OTHER_WORDS, WORDS
from sandbox import PROJECT, Sandbox, codes, model, places, totals


def test_a_build_waits_for_the_lock(built):
    built.write("models/c.qvr", model())
    with open(built.out / ".qvr-lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        build = start(built)
        assert "waiting for another build" in build.stderr.readline()
        assert len(built.outputs()) == 6
    build.communicate()
    assert (build.returncode, len(built.outputs())) == (0, 9)


@pytest.mark.parametrize("crash", ["kill -KILL $$", "kill -SEGV $$", 'echo 1 > "$4"; exit'])
def test_a_crashed_batch_is_retried_module_by_module(project, crash):
    project.write("models/ab.qvr", "# FATAL\n" + model())
    worker = worker_script(project, f'ulimit -c 0; if grep -q FATAL "$3"; then {crash}; fi')
    build = start(project, "--format", "json", invoked_as=worker)
    (diagnostic,) = json.loads(build.communicate()[0])["diagnostics"]
    assert (build.returncode, diagnostic["code"]) == (1, "worker-failed")
    assert diagnostic["file"] == "models/ab.qvr"
    assert len(project.outputs()) == 6
    assert totals(project.build()) == {"compiled": 1, "cached": 2, "written": 3}
    assert_recovers(project)


@pytest.mark.parametrize("kind", ["compile", "check"])
def test_a_worker_that_crashes_once_changes_no_result(project, kind):
    once = f'[ "$2" = {kind} ] && mkdir "$0.crashed" 2>/dev/null && kill -KILL $$'
    finish(start(project, invoked_as=worker_script(project, once)))
    assert (project.folder / "worker.crashed").exists()
    assert contents(project.out) == clean_outcome(project)[2]
    assert_recovers(project)


@pytest.mark.parametrize("kind", ["compile", "check"])
def test_a_worker_without_room_blames_the_disk_and_not_the_modules(built, kind):
    before = built.outputs()
    built.write("models/a.qvr", model(3.5))
    built.write("models/b.qvr", model(4.5))
    cramped = worker_script(built, f"trap '' XFSZ; [ $2 != {kind} ] || ulimit -f 1")
    build = start(built, "--format", "json", invoked_as=cramped)
    (diagnostic,) = json.loads(build.communicate()[0])["diagnostics"]
    assert (build.returncode, diagnostic["code"]) == (2, "file-unwritable")
    assert built.outputs() == before
    assert_recovers(built)


def test_workers_run_side_by_side(empty):
    # Of three batches, the first goes on only when the last has started.
    for index in range(201):
        empty.write(f"models/m{index}.qvr", model())
    gate = 'touch "$0.$3"; [ "$3" != batch1 ] || until [ -e "$0.batch3" ]; do sleep 0.01; done'
    build = start(empty, "-j2", "--no-check", invoked_as=worker_script(empty, gate))
    try:
        build.communicate(timeout=60)
    finally:
        (empty.folder / "worker.batch3").touch()
    assert build.returncode == 0


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("models/a.qvr", model(9.5)),
        ("models/a.qvr", model(9.5)[:80]),
        ("models/words.tsv", OTHER_WORDS),
        ("a.json", '{"y": [1]}'),
        ("project.yaml", PROJECT + "generate: [log-lik]\n"),
    ],
    ids=["source", "half a source", "lexicon", "data", "project"],
)
def test_a_file_saved_in_mid_build_is_built_next_time(project, name, text):
    project.write("models/grammar.qvr", GRAMMAR)
    project.write("models/words.tsv", WORDS)
    project.write("a.json", '{"y": [1, 2, 3]}')
    project.write("project.yaml", PROJECT + "  - {path: models/a.qvr, data: a.json}\n")
    before, wanted = (project.root / name).read_text(), clean_outcome(project)
    saving = shlex.join(["cp", str(project.write("saved", text)), str(project.root / name)])
    start(project, invoked_as=worker_script(project, saving)).communicate()
    assert (project.root / name).read_text() == text
    assert contents(project.out) == wanted[2]
    assert_recovers(project)
    # Nothing of the new text was stored under the old one's key.
    project.write(name, before)
    assert_recovers(project, wanted=wanted)


@pytest.mark.parametrize(
    "edit",
    [
        keep_size_and_date,
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n")),
        lambda path: (path.write_text("// mine"), path.chmod(0o444)),
        lambda path: shutil.copy(path.with_name("b.stan"), path),
        lambda path: (path.unlink(), path.symlink_to("b.stan")),
        lambda path: (path.unlink(), os.mkfifo(path)),
        lambda path: shutil.rmtree(path.parent.parent),
    ],
    ids=["slyly", "emptied", "CRLF", "protected", "swapped", "link", "pipe", "folder gone"],
)
def test_an_output_edited_by_hand_is_restored(built, edit):
    wanted = contents(built.out)
    edit(built.out / "stan/models/a.stan")
    assert "output-stale" in codes(built.build("--check", status=1))
    finish(start(built, preexec_fn=obey_permissions))
    assert contents(built.out) == wanted


@pytest.mark.parametrize("folder", [".", "stan/models"])
def test_a_write_protected_output_folder_is_an_error_that_passes(built, folder):
    built.write("models/c.qvr", model(3.5))
    with write_protected(built.out / folder):
        assert "Permission denied" in finish(start(built, preexec_fn=obey_permissions), 2)
    assert_recovers(built)


@pytest.mark.parametrize(
    "odd", ["$HOME $(touch x) `touch x`", "a:b", "a|touch x", " a  b ", 'it\'s "so"', "-j", "--"]
)
def test_odd_paths_work_everywhere_and_reach_no_shell(tmp_path, binary, odd):
    """As the project, its sources, data and outputs, the cache, the scratch and every program."""
    project = Sandbox(tmp_path / odd)
    project.out = project.root / f"{odd} out"
    module = {"path": f"{odd}/{odd}.qvr", "data": f"{odd}.json"}
    settings = {"targets": ["stan", "numpyro"], "out": project.out.name, "modules": [module]}
    project.write("project.yaml", json.dumps(settings))
    project.write(module["path"], model(1.5))
    project.write(module["data"], '{"y": [1, 2, 3]}')
    project.env["QVRBUILD_CACHE_DIR"] = f"{odd} cache"
    project.spy_on("QVRBUILD_NINJA", shutil.which("ninja"))
    finish(start(project, invoked_as=worker_script(project, "")))
    assert project.build().json["checks"] == {"passed": 2, "failed": 0, "skipped": 0}
    assert_recovers(project)
    assert ": up to date" in project.run("explain", "--", module["path"]).stdout
    project.env["QVRBUILD_CACHE_DIR"] = None
    project.run("cache", "merge", "--", f"{odd} cache")
    assert totals(project.build()) == {"cached": 1}
    assert not list(tmp_path.rglob("x"))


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


def test_a_listed_name_that_no_output_could_have_is_not_removed(built):
    mine = [built.write(f"qvr-out/{name}", "mine") for name in ("notes/a.stan", "notes/b", "c.md")]
    with open(built.out / ".qvr-outputs", "a") as listed:
        listed.write("notes/a.stan\nnotes/b\nc.md\n")
    built.build()
    assert [path.read_text() for path in mine] == ["mine"] * 3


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


@pytest.mark.parametrize(
    "name",
    [
        "stan",
        "schema/models",
        ".qvr-outputs",
        ".qvr-lock",
        "..qvr-outputs.qvr-new",
        "stan/models/a.stan",
        "stan/models/.a.stan.qvr-new",
        "stan/models/b.stan",
    ],
)
@pytest.mark.parametrize("target", ["elsewhere", "elsewhere/a.stan", "elsewhere/absent"])
def test_no_link_in_the_output_folder_is_written_or_removed_through(built, name, target):
    for leaf in ["a.stan", "b.json", "models/a.stan", "models/b.stan", "models/.a.stan.qvr-new"]:
        built.write(f"elsewhere/{leaf}", "// mine")
    before = contents(built.root / "elsewhere")
    with open(built.out / ".qvr-outputs", "a") as listed:
        listed.write("\n")  # as after a kill
    link = built.out / name
    shutil.rmtree(link) if link.is_dir() else link.unlink(missing_ok=True)
    link.symlink_to(built.root / target)
    built.write("models/a.qvr", model(3.5))
    (built.root / "models/b.qvr").unlink()
    built.build(status=None)
    assert contents(built.root / "elsewhere") == before
    shutil.rmtree(built.out)
    assert_recovers(built)


@pytest.mark.parametrize("name", ["../x", "a/../../../x", "{folder}/x", "..", ".", "a\n../../x"])
def test_no_module_name_leads_out_of_the_output_folder(project, name):
    module = {"path": "models/a.qvr", "name": name.format(folder=project.folder)}
    project.write("project.yaml", json.dumps({"targets": ["stan"], "modules": [module]}))
    before = contents(project.folder)
    assert codes(project.build(status=2)) == ["project-bad-value"]
    assert contents(project.folder) == before


def test_sources_outside_the_project_are_written_inside_it(empty):
    outside = empty.write("../outside/m.qvr", model())
    empty.write("line\n..qvr", model())
    (empty.root / "linked").symlink_to(outside.parent)
    modules = ["../outside/m.qvr", "linked/m.qvr", str(outside.resolve()), "line*.qvr"]
    empty.write("project.yaml", json.dumps({"targets": ["stan"], "modules": modules}))
    before = contents(empty.folder)
    assert empty.build("--no-check").json["written"] == 8
    empty.write("project.yaml", "modules: []")
    assert empty.build("--no-check").json["removed"] == 8
    for made in [empty.out, empty.store.parent]:
        shutil.rmtree(made)
    assert contents(empty.folder).keys() == before.keys()


def test_progress_shows_only_on_a_terminal(project):
    project.env["TERM"] = "xterm"
    terminal, its_end = pty.openpty()
    start(project, stderr=its_end).communicate()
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

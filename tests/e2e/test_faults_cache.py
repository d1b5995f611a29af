"""No state of the cache fails a build or changes its result."""

import random
import resource
import shutil
import signal

import pytest
from mishaps import (
    assert_recovers,
    clean_outcome,
    contents,
    database,
    finish,
    obey_permissions,
    outcome,
    start,
    with_fault,
    worker_script,
    write_protected,
)
from sandbox import BROKEN, DISCRETE, PROJECT, WARNED, Sandbox, model, totals, write_models


@pytest.fixture
def varied(project):
    """Built, with a record of each kind: a warning, an error, a refusal, a complaint and data."""
    sources = {"warned": WARNED, "broken": BROKEN, "discrete": DISCRETE, "unlucky": model(666.0)}
    for name, text in sources.items():
        project.write(f"models/{name}.qvr", text)
    project.write("a.json", '{"y": [1, 2]}')
    project.write("project.yaml", PROJECT + "  - {path: models/a.qvr, data: a.json}\n")
    project.build(status=1)
    return project


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:50],
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1000],
        lambda data: b"not a database" * 99,
    ],
    ids=["emptied", "cut in its header", "halved", "cut in its last page", "overwritten"],
)
def test_a_truncated_cache_is_made_good(varied, damage):
    varied.store.write_bytes(damage(varied.store.read_bytes()))
    shutil.rmtree(varied.out)
    wanted = clean_outcome(varied)
    # Damage that shows late in this build costs the next one the records from before it.
    assert outcome(varied) == wanted
    assert_recovers(varied, wanted=wanted)


def test_flipped_bits_change_no_result(varied, seed, full):
    wanted, sound = clean_outcome(varied), varied.store.read_bytes()
    chance = random.Random(seed)
    for trial in range(150 if full else 9):
        damaged = bytearray(sound)
        for _ in range([1, 10, 100][trial % 3]):
            damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        varied.store.write_bytes(damaged)
        shutil.rmtree(varied.out)
        assert outcome(varied) == wanted, f"trial {trial}"


def test_any_one_record_can_be_lost(built):
    wanted, store = outcome(built), built.store.read_bytes()
    with database(built) as opened:
        rows = opened.execute("SELECT rowid FROM records").fetchall()
    for row in rows:
        built.store.write_bytes(store)
        with database(built) as opened:
            opened.execute("DELETE FROM records WHERE rowid = ?", row)
        shutil.rmtree(built.out)
        assert outcome(built) == wanted


def test_records_can_be_lost_in_mid_build(built, binary):
    # The job is for the new target alone, but the schema needs what the others gave.
    built.write("project.yaml", PROJECT.replace("stan,", "stan, pyro,"))
    gc = f"'{binary}' -C '{built.root}' cache gc --cache-size 0K >&2"
    finish(start(built, invoked_as=worker_script(built, gc)))
    assert contents(built.out) == clean_outcome(built)[2]


def test_a_build_needs_no_cache(built):
    wanted = contents(built.out)
    shutil.rmtree(built.out)
    built.env["QVRBUILD_CACHE_DIR"] = built.root / "project.yaml/cannot be"
    assert "note: the cache" in built.run("all", "--deny-warnings").stderr
    assert contents(built.out) == wanted


def test_a_full_cache_is_done_without(built):
    write_models(built, 10, first=10.5)
    built.build("--no-check")
    size = built.store.stat().st_size
    write_models(built, 5, first=30.5)

    def forbid_growth():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    assert "note: the cache" in finish(start(built, "--no-check", preexec_fn=forbid_growth))
    assert contents(built.out) == clean_outcome(built)[2]
    assert totals(built.build("--no-check")) == {"compiled": 5, "cached": 7}


@pytest.mark.parametrize(
    ("lock", "compiled"),
    [("BEGIN EXCLUSIVE", 2), ("BEGIN IMMEDIATE", 1), ("BEGIN", 1)],
    ids=["against all", "by a writer", "by a reader"],
)
def test_a_locked_cache_is_done_without(built, lock, compiled):
    built.write("models/a.qvr", model(3.5))
    wanted = clean_outcome(built)
    with database(built) as opened:
        opened.execute(lock)
        opened.execute("SELECT count(*) FROM records").fetchall()
        result = built.run("all")
    assert f"{compiled} compiled" in result.stdout
    assert "database is locked" in result.stderr
    assert contents(built.out) == wanted[2]
    assert_recovers(built, wanted=wanted)


@pytest.mark.parametrize("parts", [["file"], ["folder"], ["file", "folder"]], ids=" and ".join)
def test_a_write_protected_cache_is_still_read(built, parts):
    paths = {"file": built.store, "folder": built.store.parent}
    before = contents(built.store.parent)
    with write_protected(*(paths[part] for part in parts)):
        assert finish(start(built, "models/a", preexec_fn=obey_permissions)) == ""
        built.write("models/a.qvr", model(3.5))
        build = start(built, preexec_fn=obey_permissions)
        printed, errors = build.communicate()
        gc = start(built, "gc", "--cache-size=0K", command="cache", preexec_fn=obey_permissions)
        assert "cache-unusable" in finish(gc, 2)
    assert contents(built.store.parent) == before
    assert (build.returncode, "note: the cache" in errors) == (0, True)
    assert "1 compiled, 1 cached" in printed
    assert contents(built.out) == clean_outcome(built)[2]
    assert_recovers(built)


def test_a_cache_that_was_killed_in_a_write_is_left_alone_by_a_reader(built):
    journal = built.store.with_name(built.store.name + "-journal")
    step = 0
    while not (journal.exists() and journal.stat().st_size > 8192):
        step += 1
        built.write("models/a.qvr", model(step + 10.5))
        finish(start(built, "--no-check", env=with_fault(built, f"kill {step}")), -signal.SIGKILL)
    wanted, before = clean_outcome(built), contents(built.store.parent)
    assert outcome(built, "--cache-read-only") == wanted
    assert contents(built.store.parent) == before
    assert_recovers(built, wanted=wanted)


@pytest.mark.parametrize("layout", [1, 3])
def test_a_store_of_another_layout_is_never_read(built, layout):
    # Its tables and checksums are like today's, so only its number can tell.
    with database(built) as opened:
        opened.execute(f"PRAGMA user_version = {layout}")
    beside = built.store.with_name(f"store-{layout}.sqlite")
    shutil.copy(built.store, beside)
    before = beside.read_bytes()
    assert totals(built.build("--cache-read-only")) == {"compiled": 2}
    assert totals(built.build()) == {"compiled": 2}
    assert_recovers(built)
    assert beside.read_bytes() == before


def test_a_cache_from_another_build_of_qvrbuild_gives_only_verdicts(project, other_build):
    other_build(project)
    project.starts("stanc")
    assert totals(project.build()) == {"compiled": 2}
    assert project.starts("stanc") == []
    assert_recovers(project)
    assert other_build(project)["compiled"] == 0


def test_a_link_in_place_of_the_store_is_not_followed(built):
    outside = built.write("elsewhere/empty", "")
    for target in [outside, outside.with_name("absent")]:
        built.store.unlink()
        built.store.symlink_to(target)
        assert_recovers(built)
        assert contents(outside.parent) == {"empty": b""}


@pytest.mark.parametrize("limit", ["5G", "100K"], ids=["roomy", "evicting"])
def test_eight_builds_at_once_on_one_cache(tmp_path, binary, limit):
    """Two in each of four checkouts, which have some modules in common."""
    projects = [Sandbox(tmp_path / name) for name in "abcd"]
    for number, project in enumerate(projects):
        project.env |= {
            "QVRBUILD_CACHE_DIR": tmp_path / "cache",
            "QVRBUILD_CACHE_SIZE": limit,
            "TMPDIR": projects[0].scratch,
        }
        write_models(project, 12, first=1.5 + 4 * number)
    for build in [start(project) for project in projects * 2]:
        finish(build)
    for project in projects:
        wanted = clean_outcome(project)
        assert contents(project.out) == wanted[2]
        assert outcome(project) == wanted
    projects[0].store = tmp_path / "cache" / projects[0].store.name
    with database(projects[0]) as opened:
        assert opened.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    assert not list(projects[0].scratch.iterdir())

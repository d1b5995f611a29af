"""The cache as CI uses it: its limit, its command, read-only builds, clones and shards."""

import os
import shutil
import sys
import time

import pytest
from coin import CLOSED_FORM, COIN
from mishaps import assert_recovers, clean_outcome, contents, database, outcome
from sandbox import BROKEN, PROJECT, Sandbox, codes, model, totals, write_models

KIB = 1024


def compiled(project, *arguments):
    """The modules that the cache lacks. Asking is no use of it."""
    shutil.rmtree(project.out, ignore_errors=True)
    return project.build("--cache-read-only", "--no-check", *arguments).json["names"]["compiled"]


def write_group(project, name, first):
    for index in range(10):
        project.write(f"models/{name}/m{index}.qvr", model(first + index))


def test_stats_tell_of_the_folder_and_make_nothing(project):
    before = project.stamps()
    stats = project.json("cache", "stats").json
    assert (stats["size"], stats["records"], stats["limit"]) == (0, 0, 5 * KIB**3)
    for action in ["gc", "clear"]:
        assert project.json("cache", action).json["freed"] == 0
    assert project.stamps() == before

    project.build()
    project.write("project.yaml", "not: a project")
    before = project.stamps()
    stats = project.json("cache", "stats").json
    with database(project) as opened:
        assert [(stats["records"],)] == opened.execute("SELECT count(*) FROM records").fetchall()
    assert stats["size"] == stats["store_size"] == project.store.stat().st_size
    assert f"records: {stats['records']}, in " in project.run("cache", "stats", cwd="models").stdout
    assert project.stamps() == before


def test_outside_a_project_the_folder_must_be_named(built):
    assert "project-missing" in built.run("cache", "stats", cwd="..", status=2).stderr
    built.env["QVRBUILD_CACHE_DIR"] = built.store.parent
    assert "records: 0," not in built.run("cache", "stats", cwd="..").stdout


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "wanted stats|gc|clear"),
        (["stat"], "did you mean `stats`?"),
        (["clear", "now"], "one operand too many"),
        (["merge"], "wanted the folder"),
        (["merge", "models"], "cannot read the cache in `models`"),
    ],
)
def test_wrong_use_of_the_command(built, arguments, words):
    assert words in built.run("cache", *arguments, status=2).stderr
    assert totals(built.build()) == {"cached": 2}


def test_a_size_needs_a_unit(project):
    sizes = {"0k": 0, "800M": 800 * KIB**2, "1.5 GiB": 3 * KIB**3 // 2, "2tb": 2 * KIB**4}
    project.env["QVRBUILD_CACHE_SIZE"] = "7K"
    assert project.json("cache", "stats").json["limit"] == 7 * KIB
    for text, size in sizes.items():
        assert project.json("cache", "stats", "--cache-size", text).json["limit"] == size
    for text in ["500", "G", "-1G", "1.2.3G", ".G", "1e3K", "5X", "5 gigs", "9" * 30 + "T"]:
        project.env["QVRBUILD_CACHE_SIZE"] = text
        assert "in QVRBUILD_CACHE_SIZE" in project.run("all", status=2).stderr
    assert not project.out.exists()


@pytest.mark.parametrize("by", ["gc", "build"])
@pytest.mark.parametrize("order", ["abc", "cba", "bca"])
def test_what_was_used_longest_ago_goes_first(empty, by, order):
    for number, name in enumerate("abc"):
        write_group(empty, name, 100.5 * (number + 1))
        empty.build("--no-check", f"models/{name}")
    # These have nothing to do and read no output's text, yet they keep all of a module.
    for name in order:
        assert totals(empty.build("--no-check", f"models/{name}")) == {"cached": 10}
    limit = empty.store.stat().st_size * 9 // 10 // KIB
    command = ["cache", "gc"] if by == "gc" else ["all", "--no-check", f"models/{order[-1]}"]
    assert empty.run(*command, "--cache-size", f"{limit}K").stderr == ""
    assert empty.store.stat().st_size <= limit * KIB
    assert {name.split("/")[1] for name in compiled(empty)} == {order[0]}


def test_the_file_stays_within_its_limit_as_a_project_changes(empty):
    write_group(empty, "kept", 1.5)
    write_group(empty, "edited", 50.5)
    empty.build("--no-check")
    # Barely enough, so that each build must evict all that the one before made obsolete.
    limit = empty.store.stat().st_size * 108 // 100 // KIB
    empty.env["QVRBUILD_CACHE_SIZE"] = f"{limit}K"
    for edition in range(1, 6):
        write_group(empty, "edited", 100.5 * edition)
        assert empty.build("--no-check").json["compiled"] == 10
        assert empty.store.stat().st_size <= limit * KIB
    assert compiled(empty) == []


@pytest.mark.parametrize("limit", ["0K", "80K"])
def test_a_limit_below_one_build_changes_no_result(empty, limit):
    write_models(empty, 12)
    empty.write("models/broken.qvr", BROKEN)
    wanted = clean_outcome(empty)
    for _ in range(2):
        assert outcome(empty, "--cache-size", limit) == wanted
    assert "limit of" in empty.run("all", "--cache-size", limit, status=1).stderr
    assert empty.store.stat().st_size <= 80 * KIB


def test_a_build_with_nothing_to_do_rewrites_no_record(empty):
    write_models(empty, 60)
    empty.build("--no-check")
    empty.write("models/m0.qvr", model(0.5))
    empty.build("--no-check")
    time.sleep(0.05)  # Stamps are kept only once they are older than a tick of the clock.
    for _ in range(2):
        empty.build("--no-check")
    before = empty.stamps()
    empty.build("--no-check")
    assert empty.stamps() == before


def lay_extras(project):
    """A store of an earlier layout, two compiled probes, and files that are not ours."""
    sizes = {"store-1.sqlite": 30, "probes/stan/old": 100, "probes/stan/new": 100}
    paths = [project.write(f".qvr-cache/{name}", b"x" * size * KIB) for name, size in sizes.items()]
    os.utime(paths[1], (1e9, 1e9))
    names = [".qvr-cache/notes.txt", ".qvr-cache/probes/mine/a", "elsewhere/a"]
    others = [project.write(name, "mine") for name in names]
    (project.store.parent / "probes/jags").symlink_to(project.root / "elsewhere")
    return paths, others


def test_gc_removes_older_layouts_and_the_probes_that_do_not_fit(built):
    ours, others = lay_extras(built)
    stats = built.json("cache", "stats").json
    assert (stats["unused_size"], stats["probes_size"]) == (30 * KIB, 200 * KIB)
    assert built.json("cache", "gc").json["freed"] == 30 * KIB
    built.run("cache", "gc", "--cache-size", f"{stats['store_size'] // KIB + 150}K")
    assert [path.exists() for path in ours + others] == [False, False, True, True, True, True]
    assert compiled(built) == []


def test_clear_removes_all_that_is_ours_and_nothing_else(built):
    ours, others = lay_extras(built)
    size = built.json("cache", "stats").json["size"]
    cleared = built.json("cache", "clear").json
    assert (cleared["freed"], cleared["size"]) == (size, 0)
    assert [path.exists() for path in [built.store, *ours, *others]] == [False] * 4 + [True] * 3
    assert totals(built.build()) == {"compiled": 2}


def test_a_locked_cache_is_not_cleared(built):
    with database(built) as opened:
        opened.execute("BEGIN IMMEDIATE")
        assert codes(built.json("cache", "clear", status=2)) == ["cache-unusable"]
    assert totals(built.build()) == {"cached": 2}


@pytest.mark.parametrize("setting", [None, "1", "True"])
def test_a_read_only_cache_stays_byte_for_byte(repo, setting):
    repo.build()
    lay_extras(repo)
    repo.write("models/a.qvr", model(3.5))
    repo.write("models/c.qvr", model(4.5))
    wanted = clean_outcome(repo)
    flags = ["--cache-read-only"] if setting is None else []
    repo.env |= {"QVRBUILD_CACHE_READ_ONLY": setting, "QVRBUILD_CACHE_SIZE": "0K"}

    def state():
        folder = repo.store.parent
        return contents(folder), folder.stat().st_mtime_ns, repo.store.stat().st_mtime_ns

    before = state()
    assert totals(repo.build(*flags)) == {"compiled": 2, "cached": 1, "written": 6}
    assert outcome(repo, *flags) == wanted
    for command in [["diff", "HEAD"], ["explain"], ["check"], ["cache", "stats"], ["ninja"]]:
        repo.run(*command, *flags)
    for action in [["gc"], ["clear"], ["merge", "."]]:
        assert codes(repo.json("cache", *action, *flags, status=2)) == ["cache-unusable"]
    assert state() == before


def test_a_read_only_cache_is_neither_made_nor_mended(project):
    assert project.run("all", "--cache-read-only").stderr == ""
    assert not project.store.parent.exists()
    project.write(project.store, "not a database" * 99)
    assert "could not be read" in project.run("all", "--cache-read-only").stderr
    assert contents(project.store.parent) == {project.store.name: b"not a database" * 99}


def test_a_doubtful_answer_does_not_let_a_build_write(project):
    project.env["QVRBUILD_CACHE_READ_ONLY"] = "ture"
    assert codes(project.build(status=2)) == ["usage"]
    assert not project.store.parent.exists()
    project.env["QVRBUILD_CACHE_READ_ONLY"] = "false"
    assert_recovers(project)


def test_verify_reads_a_read_only_cache_and_adds_nothing(empty):
    empty.write("models/coin.qvr", COIN)
    empty.write("project.yaml", PROJECT.replace("stan, ", ""))
    empty.write(".qvr-cache/probes/numpyro/earlier", "kept")
    keeping = (
        "import pathlib, sys\n"
        "if len(sys.argv) > 4:\n"
        "    kept = pathlib.Path(sys.argv[3])\n"
        "    assert (kept / 'earlier').read_text() == 'kept'\n"
        "    (kept / 'later').touch()\n"
    )
    runtime = empty.write("runtime", f"#!{sys.executable}\n{keeping}{CLOSED_FORM}")
    runtime.chmod(0o755)
    empty.env["QVRBUILD_PYTHON"] = runtime
    for flags, names in [(["--cache-read-only"], ["earlier"]), ([], ["earlier", "later"])]:
        assert empty.json("verify", *flags).json["results"][0]["status"] == "pass"
        assert sorted(contents(empty.store.parent / "probes/numpyro")) == names


def test_a_cache_restored_into_a_fresh_clone_compiles_and_checks_nothing(unborn):
    unborn.write("a.json", '{"y": [1, 2, 3]}')
    unborn.write("project.yaml", PROJECT + "  - {path: models/a.qvr, data: a.json}\n")
    unborn.commit({".gitignore": "qvr-out\n"})
    wanted = outcome(unborn)
    assert unborn.git("status", "--porcelain") == ""
    unborn.shell(["tar", "cf", unborn.folder / "cache.tar", ".qvr-cache"])
    # As on another machine, where even the checker is another file.
    runner = Sandbox(unborn.folder / "another machine")
    shutil.rmtree(runner.root)
    unborn.git("clone", "-q", unborn.root.as_uri(), runner.root)
    unborn.shell(["tar", "xf", unborn.folder / "cache.tar", "-C", runner.root])
    runner.spy_on("QVRBUILD_NINJA", "ninja")
    assert totals(runner.build()) == {"cached": 2, "written": 6}
    assert (runner.starts("QVRBUILD_NINJA"), runner.starts("stanc")) == ([], ["--version"])
    assert outcome(runner) == wanted


def test_the_outputs_and_caches_of_shards_merge(empty):
    write_models(empty, 12)
    wanted = clean_outcome(empty)
    shards = [Sandbox(empty.folder / f"shard {number}") for number in (1, 2, 3)]
    for number, shard in enumerate(shards, 1):
        write_models(shard, 12)
        shard.build("--shard", f"{number}/3")
        shutil.copytree(shard.out, empty.out, dirs_exist_ok=True)
    caches = [shard.store.parent for shard in shards]
    before = [contents(cache) for cache in caches]
    assert empty.json("cache", "merge", *caches).json["added"] > 12
    assert empty.json("cache", "merge", *caches, ".qvr-cache").json["added"] == 0
    assert [contents(cache) for cache in caches] == before
    empty.spy_on("QVRBUILD_NINJA", "ninja")
    empty.build("--check")
    assert totals(empty.build()) == {"cached": 12}
    assert outcome(empty) == wanted
    # The merged caches are enough.
    shutil.rmtree(empty.out)
    assert outcome(empty) == wanted
    assert empty.starts("QVRBUILD_NINJA") == []


def test_a_merge_leaves_damaged_records_behind(built, tmp_path):
    with database(built) as opened:
        opened.execute("UPDATE records SET record = replace(record, '1.5', '9.5')")
    other = Sandbox(tmp_path / "other")
    shutil.copytree(built.root / "models", other.root / "models")
    other.run("cache", "merge", built.store.parent)
    assert_recovers(other)


def test_the_shards_of_a_check_find_all_that_one_run_does(empty):
    write_models(empty, 12)
    empty.build()
    write_models(empty, 4, first=50.5)
    for index in range(8, 12):
        (empty.root / f"models/m{index}.qvr").unlink()

    def stale(*arguments):
        found = empty.build("--check", *arguments, status=None).json["diagnostics"]
        return [diagnostic["file"] for diagnostic in found]

    by_shards = [name for number in (1, 2, 3) for name in stale("--shard", f"{number}/3")]
    assert sorted(by_shards) == stale()
    assert len(by_shards) == 24

"""`all` does only what is stale, and what it leaves equals a clean build."""

import os
import shutil
import time

import pytest
from mishaps import keep_size_and_date
from sandbox import (
    BROKEN,
    DISCRETE,
    PROJECT,
    TWO_PROGRAMS,
    WARNED,
    Sandbox,
    codes,
    model,
    totals,
    write_models,
)

A = ["numpyro/models/a.py", "schema/models/a.json", "stan/models/a.stan"]
B = ["numpyro/models/b.py", "schema/models/b.json", "stan/models/b.stan"]


def test_a_first_build_writes_what_transpile_prints(project):
    assert totals(project.build()) == {"compiled": 2, "written": 6}
    assert project.outputs() == sorted(A + B)
    for target, name in zip(["numpyro", "stan"], A[::2], strict=True):
        printed = project.run("transpile", "--to", target, "models/a.qvr").stdout
        assert (project.out / name).read_text() == printed
    assert not list(project.scratch.iterdir())


def test_a_second_build_starts_nothing_and_writes_nothing(built):
    built.spy_on("QVRBUILD_NINJA", "ninja")
    built.starts("stanc")
    before = built.stamps()
    result = built.build()
    assert totals(result) == {"cached": 2}
    assert result.json["checks"] == {"passed": 4, "failed": 0, "skipped": 0}
    assert built.stamps() == before
    assert built.starts("QVRBUILD_NINJA") == built.starts("stanc") == []


def test_touching_changes_nothing(built):
    for path in [*built.root.glob("models/*"), built.root / "project.yaml", built.out / A[0]]:
        os.utime(path, (2e9, 2e9))
    assert totals(built.build()) == {"cached": 2}


def test_a_comment_edit_writes_and_checks_nothing(built):
    built.write("models/a.qvr", "# A remark.\n\n" + model(1.5))
    built.starts("stanc")
    assert totals(built.build()) == {"compiled": 1, "cached": 1}
    assert built.starts("stanc") == []


def test_an_edit_with_an_old_date_rebuilds_that_module_alone(built):
    before = (built.root / "models/a.qvr").stat()
    os.utime(built.write("models/a.qvr", model(3.5)), ns=(before.st_atime_ns, before.st_mtime_ns))
    names = built.build().json["names"]
    assert (names["compiled"], names["written"]) == (["models/a"], A)
    assert b"3.5" in built.files()[A[2]]


def test_an_undone_edit_or_a_moved_file_compiles_nothing(built):
    built.write("models/a.qvr", model(3.5))
    built.build()
    built.write("models/a.qvr", model(1.5))
    (built.root / "models/b.qvr").rename(built.root / "models/c.qvr")
    assert totals(built.build()) == {"cached": 2, "written": 6, "removed": 3}


def test_a_deleted_module_loses_its_outputs_and_their_folder(built):
    source = built.write("models/deep/c.qvr", model())
    built.build()
    source.unlink()
    shutil.rmtree(built.store.parent)
    assert built.build().json["removed"] == 3
    assert built.outputs() == sorted(A + B)
    assert not (built.out / "stan/models/deep").exists()


def test_a_dropped_target_loses_its_outputs(built):
    built.write("project.yaml", PROJECT.replace("stan, ", ""))
    assert totals(built.build()) == {"cached": 2, "written": 2, "removed": 2}
    assert built.outputs() == sorted(A[:2] + B[:2])


def test_a_failed_module_loses_its_outputs_and_others_still_build(built):
    built.write("models/a.qvr", BROKEN)
    built.write("models/b.qvr", model(4.5))
    assert totals(built.build(status=1)) == {"compiled": 2, "written": 3, "removed": 3}
    assert built.outputs() == B
    assert totals(built.build(status=1)) == {"cached": 2}


@pytest.mark.parametrize("modules", [2, 40, 120], ids=["read", "stamped", "surveyed"])
def test_edited_and_missing_outputs_are_restored(empty, modules):
    write_models(empty, modules)
    empty.build("--no-check")
    time.sleep(0.05)  # Stamps are kept only once they are older than a tick of the clock.
    empty.build("--no-check")
    wanted = empty.files()
    keep_size_and_date(empty.out / "stan/models/m0.stan")
    (empty.out / "numpyro/models/m1.py").unlink()
    assert totals(empty.build("--no-check", "-j2")) == {"cached": modules, "written": 2}
    assert empty.files() == wanted


def test_a_stamp_vouches_only_for_its_own_file_and_text(empty):
    write_models(empty, 120)
    empty.build("--no-check")
    time.sleep(0.05)
    empty.build("--no-check")
    # Every line of the list moves.
    empty.write("models/a.qvr", model(0.5))
    empty.write("models/m99.qvr", model(0.25))
    assert totals(empty.build("--no-check", "-j2")) == {"compiled": 2, "cached": 119, "written": 6}
    empty.write("models/m99.qvr", model(100.5))
    assert totals(empty.build("--no-check", "-j2")) == {"cached": 121, "written": 3}

    # Behind a link, the files keep their stamps.
    (empty.out / "stan/models").rename(empty.folder / "elsewhere")
    (empty.out / "stan/models").symlink_to(empty.folder / "elsewhere")
    assert codes(empty.build("--no-check", "-j2", status=1)) == ["output-through-link"] * 121


@pytest.mark.parametrize(
    "spoil",
    [
        lambda lines: lines[::-1],
        lambda lines: lines + lines[:2],
        lambda lines: [line.replace("\n", "\r\n") for line in lines],
        lambda lines: [*lines[:-1], lines[-1].strip()],
        lambda lines: [*lines, "stan/models/..\n"],
        lambda lines: ["\ufeff", *lines[::-1]],
    ],
    ids=["unsorted", "repeats", "crlf", "unended", "outside", "marked"],
)
def test_an_untidy_list_of_outputs_is_understood_and_tidied(built, spoil):
    wanted = built.files()
    lines = wanted[".qvr-outputs"].decode().splitlines(keepends=True)
    built.write("qvr-out/.qvr-outputs", "".join(spoil(lines)))
    (built.out / "stan/models/b.stan").write_text("edited")
    assert totals(built.build()) == {"cached": 2, "written": 1}
    assert built.files() == wanted


def test_a_cached_build_equals_a_clean_one_warnings_included(project, tmp_path):
    sources = {"warned": WARNED, "broken": BROKEN, "discrete": DISCRETE, "unlucky": model(666.0)}
    for name, text in sources.items():
        project.write(f"models/{name}.qvr", text)
    # One target at a time, so that the second is rendered from the cached IR.
    for targets in ["numpyro", "stan, numpyro"]:
        project.write("project.yaml", PROJECT.replace("stan, numpyro", targets))
        project.build(status=1)
    # The IR stays the same, but every diagnostic moves.
    for name, text in sources.items():
        project.write(f"models/{name}.qvr", "# Moved down.\n" + text)
    project.build(status=1)
    cached = project.run("all", status=1)

    clean = Sandbox(tmp_path / "elsewhere")
    shutil.copytree(project.root / "models", clean.root / "models")
    assert "0 compiled" in cached.stdout
    assert clean.run("all", status=1).stderr == cached.stderr
    assert "models/warned.qvr:6:" in cached.stderr
    assert "models/discrete.qvr:6:" in cached.stderr
    assert clean.files() == project.files()


def test_every_example_is_the_same_from_each_cached_stage(empty, root):
    for_machine_only = shutil.ignore_patterns("grammars", "structural")
    shutil.copytree(root / "examples", empty.root / "models", ignore=for_machine_only)
    empty.build("--no-check")
    wanted = empty.files()
    for first, second in [("stan", "numpyro"), ("numpyro", "stan")]:
        shutil.rmtree(empty.store.parent)
        empty.write("project.yaml", PROJECT.replace("stan, numpyro", first))
        empty.build("--no-check")
        empty.write("project.yaml", PROJECT)
        empty.build("--no-check", "--target", second)
        assert empty.files() == wanted
    # Naming the entry changes its keys, and no output.
    entries = []
    for path in (empty.root / "models").glob("*.qvr"):
        entry = path.read_text().rsplit("export ", 1)[1].strip()
        entries.append(f"  - {{path: models/{path.name}, entry: {entry}}}")
    empty.write("project.yaml", PROJECT + "\n".join(entries))
    assert totals(empty.build("--no-check")) == {"compiled": len(entries)}
    assert empty.files() == wanted


def test_the_entry_and_saved_lets_are_part_of_the_key(empty):
    empty.write("two.qvr", TWO_PROGRAMS)
    seen = set()
    for settings in ["", ", entry: other", ", entry: other, save: [doubled]"]:
        empty.write("project.yaml", f"modules: [{{path: two.qvr{settings}}}]")
        empty.build()
        seen.add(empty.files()["stan/two.stan"])
    assert len(seen) == 3


def test_a_cache_serves_a_copy_at_another_path(built, tmp_path):
    copy = Sandbox(tmp_path / "other place")
    shutil.copytree(built.root / "models", copy.root / "models")
    copy.env["QVRBUILD_CACHE_DIR"] = built.store.parent
    assert totals(copy.build()) == {"cached": 2, "written": 6}
    assert copy.starts("stanc") == ["--version"]
    assert not copy.store.parent.exists()


@pytest.mark.parametrize("operand", ["models/a", "models/a.qvr", "./models/../models/a.qvr"])
def test_one_module_can_be_picked(project, operand):
    project.build(operand)
    assert project.outputs() == A


def test_a_folder_picks_its_modules_from_anywhere(project):
    project.write("models/deep/c.qvr", model())
    project.run("all", ".", "--target", "stan", cwd="models/deep")
    assert project.outputs() == ["schema/models/deep/c.json", "stan/models/deep/c.stan"]


def test_an_unknown_module_is_wrong_usage(project):
    result = project.run("all", "a", status=2)
    assert "error[unknown-module]" in result.stderr
    assert "did you mean `models/a`?" in result.stderr


@pytest.mark.parametrize("part", [["models/a"], ["--target", "stan"], ["--shard", "1/2"]])
def test_a_partial_build_removes_nothing_else(built, part):
    (built.root / "models/b.qvr").unlink()
    built.build(*part)
    assert built.outputs() == sorted(A + B)
    assert built.build().json["names"]["removed"] == B


def test_shards_divide_the_modules(empty):
    write_models(empty, 20)
    shards = [empty.build("--no-check", "--shard", f"{i}/3").json["names"] for i in (1, 2, 3)]
    assert all(names["compiled"] for names in shards)
    assert sum(len(names["compiled"]) for names in shards) == 20
    assert totals(empty.build("--no-check")) == {"cached": 20}


def test_check_writes_nothing_and_fails_if_an_output_would_change(project):
    before = project.stamps()
    assert codes(project.build("--check", status=1)) == ["output-stale"] * 6
    assert project.stamps() == before

    project.build()
    project.build("--check")
    project.write("models/a.qvr", "# A remark.\n" + model(1.5))
    project.build("--check")
    (project.root / "models/b.qvr").unlink()
    before = project.stamps()
    stale = project.build("--check", status=1).json["diagnostics"]
    assert [diagnostic["file"] for diagnostic in stale] == [f"qvr-out/{name}" for name in B]
    assert project.stamps() == before


@pytest.mark.parametrize(("policy", "status"), [("error", 1), ("warn", 0)])
def test_a_refusal_costs_only_that_output(built, policy, status):
    built.write("project.yaml", PROJECT + f"on-refusal: {policy}\n")
    built.write("models/a.qvr", DISCRETE)
    for _ in ["compiled", "cached"]:
        result = built.build(status=status)
        (refusal,) = result.json["diagnostics"]
        assert (refusal["line"], refusal["severity"][:4]) == (5, policy[:4])
        assert result.json["names"]["refused"] == [A[2]]
        assert built.outputs() == sorted(A[:2] + B)
    built.build("--deny-warnings", status=1)


def test_on_refusal_does_not_soften_errors(project):
    for text, settings in [(BROKEN, ""), (model(), "entry: absent"), (model(), "save: absent")]:
        project.write("c.qvr", text)
        project.write("project.yaml", f"on-refusal: warn\nmodules: [{{path: c.qvr, {settings}}}]")
        assert project.build(status=1).json["refused"] == 0

"""`diff` finds its two sides in repositories as people have them."""

import os
import shutil

import pytest
from harness import BINARY
from repository import GRAMMAR, OTHER_WORDS, WORDS, change_of, changes, impacts, rules
from sandbox import PROJECT, model

A_REFIT = {"models/a": "refit"}
BOTH_ADDED = {"models/a": "compatible", "models/b": "compatible"}


@pytest.fixture
def edited(repo):
    """A second commit changes a prior of models/a."""
    repo.commit({"models/a.qvr": model(15.0)}, "widen the prior")
    return repo


@pytest.fixture
def forked(repo):
    """Since they parted, `topic` has changed models/a, and `main` models/b."""
    repo.git("branch", "topic")
    repo.commit({"models/b.qvr": model(25.0)})
    repo.git("checkout", "-q", "topic")
    repo.commit({"models/a.qvr": model(15.0)})
    return repo


def test_nothing_changed(repo):
    result = repo.diff("HEAD").json
    assert (result["impact"], result["modules"], result["diagnostics"]) == ("none", [], [])
    assert (result["compiled"], result["unchanged"]) == (0, 2)


@pytest.mark.parametrize(
    "operands",
    ["HEAD~1", "HEAD^ HEAD", "HEAD~..HEAD", "@~1..", "v1 main", "v1...", "HEAD@{1}", "v1 :/widen"],
)
def test_spellings_of_revisions(edited, operands):
    edited.git("tag", "-a", "-m", "one", "v1", "HEAD~1")
    result = edited.diff(*operands.split())
    assert impacts(result) == A_REFIT
    assert result.json["old"]["commit"] == edited.git("rev-parse", "HEAD~1")


@pytest.mark.parametrize("operand", ["main...topic", "topic...main", "main..topic", "main..."])
def test_ranges_mean_what_they_do_to_git(forked, operand):
    files = forked.git("diff", "--name-only", operand).split()
    assert [f"{name}.qvr" for name in impacts(forked.diff(operand))] == files


def test_several_merge_bases_are_noted(forked):
    tip = forked.git("rev-parse", "topic")
    forked.git("merge", "-q", "--no-edit", "main")
    forked.git("checkout", "-q", "main")
    forked.git("merge", "-q", "--no-edit", tip)
    result = forked.diff("main...topic")
    assert "2 merge bases" in result.json["notes"][0]
    assert result.json["old"]["commit"] == forked.git("merge-base", "main", "topic")


def test_histories_that_never_meet(repo):
    repo.git("checkout", "-q", "--orphan", "other")
    repo.commit({"models/a.qvr": model(15.0)})
    assert "`qvrbuild diff main other`" in repo.refused("main...other", code="no-merge-base")
    assert impacts(repo.diff("main", "other")) == A_REFIT


def test_two_revisions_heed_nothing_on_disk(edited):
    edited.write("models/a.qvr", "not QVR")
    edited.write("project.yaml", "not: [yaml")
    assert impacts(edited.diff("HEAD~1", "HEAD")) == A_REFIT


def test_the_working_tree_has_staged_unstaged_and_untracked_files(repo):
    repo.commit({f"models/{name}.qvr": model(3.0) for name in ("gone", "undone", "unindexed")})
    repo.write("models/a.qvr", model(15.0))
    repo.write("models/undone.qvr", model(15.0))
    repo.write("models/staged.qvr", model(4.0))
    repo.git("add", "-A")
    repo.write("models/undone.qvr", model(3.0))
    repo.git("rm", "-q", "--cached", "models/unindexed.qvr")
    repo.write("models/b.qvr", model(25.0))
    (repo.root / "models/gone.qvr").unlink()
    repo.write("models/untracked.qvr", model(5.0))
    repo.write("models/new/deep/c.qvr", model(6.0))
    repo.write(".git/info/exclude", "ignored.qvr\n")
    repo.write("models/new/ignored.qvr", model(7.0))
    repo.git("config", "status.showUntrackedFiles", "no")
    assert impacts(repo.diff("HEAD", status=1)) == {
        "models/a": "refit",
        "models/b": "refit",
        "models/gone": "breaking",
        "models/new/deep/c": "compatible",
        "models/staged": "compatible",
        "models/untracked": "compatible",
    }


def test_many_untracked_folders(repo):
    for number in range(120):
        repo.write(f"models/{number}/m.qvr", model())
    assert repo.diff("HEAD").json["compiled"] == 120


def test_a_file_and_a_folder_trade_places(repo):
    repo.commit({"models/x": "a note", "models/y/c.qvr": model(3.0)})
    (repo.root / "models/x").unlink()
    shutil.rmtree(repo.root / "models/y")
    repo.write("models/x/d.qvr", model(4.0))
    repo.write("models/y", "a note")
    wanted = {"models/x/d": "compatible", "models/y/c": "breaking"}
    assert impacts(repo.diff("HEAD", status=1)) == wanted
    repo.commit()
    assert impacts(repo.diff("HEAD~1", "HEAD", status=1)) == wanted


def test_a_merge_in_conflict_does_not_compile(forked):
    forked.commit({"models/b.qvr": model(35.0)})
    forked.shell("! git merge main")
    assert rules(forked.diff("HEAD", status=1)) == ["new-side-broken"]


def test_it_writes_nothing(edited):
    os.utime(edited.root / "models/b.qvr", (0, 0))
    before = edited.stamps()
    assert impacts(edited.diff("HEAD~1")) == A_REFIT
    assert edited.stamps() == before


@pytest.mark.parametrize("converts", ["true", "false"])
def test_line_ends_are_no_change(edited, converts):
    clone = edited.clone("-c", "core.autocrlf=true")
    clone.git("config", "core.autocrlf", converts)
    os.utime(clone.root / "models/b.qvr", (0, 0))
    assert b"\r\n" in (clone.root / "models/b.qvr").read_bytes()
    result = clone.diff("HEAD~1")
    assert (impacts(result), result.json["compiled"]) == (A_REFIT, 1)
    assert changes(result) == changes(edited.diff("HEAD~1"))


def test_a_sparse_checkout_removes_nothing(edited):
    edited.git("sparse-checkout", "set", "elsewhere")
    assert not (edited.root / "models").exists()
    assert impacts(edited.diff("HEAD~1")) == A_REFIT


def test_a_first_commit_is_compared_with_nothing(repo):
    empty_tree = repo.git("hash-object", "-t", "tree", "--stdin")
    for operands in (["HEAD~1"], ["HEAD^", "HEAD"], ["HEAD~1...HEAD"], [empty_tree]):
        result = repo.diff(*operands)
        assert (impacts(result), result.json["old"]["commit"]) == (BOTH_ADDED, None)
        assert "before the first commit" in result.json["notes"][0]
    repo.commit()
    assert impacts(repo.diff("HEAD~2")) == BOTH_ADDED


def test_before_any_commit(unborn):
    assert impacts(unborn.diff("HEAD")) == BOTH_ADDED
    unborn.refused("HEAD~1", code="unknown-revision")


@pytest.mark.parametrize(
    "name",
    [
        "mian",
        "HEAD~2",
        "HEAD^2",
        "HEAD:models",
        "HEAD:project.yaml",
        "@{u}",
        "",
        "HEAD\nHEAD",
        "a b",
    ],
)
def test_an_unknown_revision(repo, name):
    repo.obey(repo.refused(name, code="unknown-revision"))
    repo.refused("HEAD", name, code="unknown-revision")


def test_a_branch_that_only_the_remote_has(forked):
    clone = forked.clone("--single-branch")
    clone.obey(clone.refused("origin/main...HEAD", code="unknown-revision"))
    assert impacts(clone.diff("origin/main...HEAD")) == A_REFIT
    assert "did you mean `origin/main~1`?" in clone.refused("main~1", code="unknown-revision")


def test_no_repository(repo):
    shutil.rmtree(repo.root / ".git")
    repo.env |= {"LANGUAGE": "de", "LC_ALL": "C.UTF-8"}
    repo.obey(repo.refused("HEAD", code="no-repository"))
    assert impacts(repo.diff("HEAD")) == BOTH_ADDED


def test_no_git(repo):
    repo.env["QVRBUILD_GIT"] = "absent"
    assert "QVRBUILD_GIT" in repo.refused("HEAD", code="tool-missing")


@pytest.mark.parametrize("command", ["rev-parse", "ls-tree", "diff-tree", "status"])
def test_a_failure_of_git_is_never_no_change(edited, command):
    failure = f'if [ "$2" = {command} ]; then echo "fatal: a bad day" >&2; exit 128; fi'
    edited.spy_on("QVRBUILD_GIT", shutil.which("git"), before=failure)
    assert "a bad day" in edited.refused("HEAD~1", code="git-failed")


def test_a_lost_object(edited):
    blob = edited.git("rev-parse", "HEAD~1:models/a.qvr")
    (edited.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert "models/a.qvr" in edited.refused("HEAD~1", code="object-missing")


@pytest.mark.parametrize(
    ("operand", "options"),
    [("HEAD~1", []), ("origin/main...HEAD", []), ("origin/main...HEAD", ["--no-single-branch"])],
)
def test_a_shallow_clone(forked, operand, options):
    clone = forked.clone("--depth=1", *options)
    assert impacts(clone.diff("HEAD")) == {}
    clone.obey(clone.refused(operand, code="shallow-clone"))
    assert impacts(clone.diff(operand)) == A_REFIT


def test_a_shallow_clone_that_is_deep_enough(edited):
    edited.commit({"models/b.qvr": model(25.0)})
    assert impacts(edited.clone("--depth=2").diff("HEAD~1")) == {"models/b": "refit"}


def absent_objects(clone):
    lines = clone.git("rev-list", "--objects", "--missing=print", "--all").splitlines()
    return {line[1:] for line in lines if line.startswith("?")}


@pytest.mark.parametrize("kept_back", ["blob:none", "tree:0"])
def test_a_partial_clone_fetches_only_what_it_needs(repo, kept_back):
    repo.commit({"models/a.qvr": model(15.0), "draws.csv": "1"})
    repo.commit({"draws.csv": "2"})
    repo.commit({"models/a.qvr": model(150.0), "draws.csv": "3"})
    clone = repo.clone(f"--filter={kept_back}")
    assert impacts(clone.diff("HEAD~1")) == A_REFIT
    clone.git("ls-tree", "-r", "HEAD~1")
    assert repo.git("rev-parse", "HEAD~1:draws.csv") in absent_objects(clone)


def test_a_partial_clone_fetches_many_sources_at_once(repo):
    for scale in (1.0, 100.0):
        repo.commit({f"models/{n}.qvr": model(scale + n) for n in range(30)})
    clone = repo.clone("--filter=blob:none")
    packs = clone.root / ".git/objects/pack"
    before = len(list(packs.glob("*.pack")))
    assert clone.diff("HEAD~1").json["compiled"] == 30
    assert len(list(packs.glob("*.pack"))) == before + 1


def test_a_partial_clone_without_its_remote(edited):
    clone = edited.clone("--filter=blob:none")
    edited.root.rename(edited.folder / "away")
    message = clone.refused("HEAD~1", code="object-missing")
    (edited.folder / "away").rename(edited.root)
    clone.obey(message)
    shutil.rmtree(edited.root)
    assert impacts(clone.diff("HEAD~1")) == A_REFIT


@pytest.mark.parametrize(
    "name", ["--output=written", "-p", "--all", "-h", "--output=written...HEAD"]
)
def test_a_revision_that_starts_with_a_dash_is_no_option(repo, name):
    repo.spy_on("QVRBUILD_GIT", shutil.which("git"), before='printf "%s\\n" "$@" >> "$0.log"')
    repo.refused("--", name, code="unknown-revision")
    repo.refused("--", "HEAD", name, code="unknown-revision")
    given = repo.starts("QVRBUILD_GIT")
    assert "cat-file" in given
    assert not [word for word in given if word.startswith(name.split("...")[0])]


def test_a_tag_that_starts_with_a_dash(edited):
    edited.git("update-ref", "refs/tags/-old", "HEAD~1")
    assert impacts(edited.diff("--", "-old")) == A_REFIT
    assert impacts(edited.diff("--", "-old...HEAD")) == A_REFIT


@pytest.fixture
def nested(unborn):
    """The project is in `deep/er`, and also lists a module beside that."""
    (unborn.root / "deep/er").mkdir(parents=True)
    unborn.shell("mv models project.yaml deep/er")
    listed = PROJECT + "  - ../lib\n"
    unborn.commit({"deep/er/project.yaml": listed, "deep/lib/c.qvr": model(), "z.qvr": model()})
    edits = ("deep/er/models/a.qvr", "deep/lib/c.qvr", "z.qvr")
    unborn.commit(dict.fromkeys(edits, model(15.0)))
    return unborn


@pytest.mark.parametrize("operands", [["HEAD~1"], ["HEAD~1", "HEAD"]])
@pytest.mark.parametrize("folder", ["deep/er", "deep/er/models"])
def test_a_project_in_a_subfolder(nested, folder, operands):
    nested.git("config", "diff.relative", "true")
    result = nested.diff(*operands, cwd=folder)
    assert impacts(result) == {"lib/c": "refit", **A_REFIT}
    assert all((nested.root / folder / change["file"]).exists() for change in changes(result))
    assert impacts(nested.diff("-C", folder, *operands)) == impacts(result)


def test_a_project_that_moved(nested):
    nested.git("mv", "deep/er", "deep/est")
    result = nested.diff("HEAD~1", cwd="deep/est")
    assert impacts(result) == {"lib/c": "refit", **A_REFIT}
    assert "deep/er/project.yaml" in result.json["notes"][0]


def test_a_project_that_comes_or_goes(repo):
    repo.commit({"project.yaml": None})
    gone = repo.diff("HEAD~1", status=1, cwd="models")
    assert rules(gone) == ["module-removed"] * 2
    repo.refused("HEAD", code="project-missing")
    repo.write("project.yaml", PROJECT)
    assert impacts(repo.diff("HEAD")) == BOTH_ADDED


def test_a_linked_work_tree(edited):
    edited.git("worktree", "add", "-q", "--detach", edited.folder / "linked", "HEAD~1")
    linked = edited.at("linked")
    linked.write("models/b.qvr", model(25.0))
    assert impacts(linked.diff("HEAD")) == {"models/b": "refit"}
    assert impacts(linked.diff("HEAD", "main")) == A_REFIT


def test_as_a_hook_of_a_linked_work_tree(nested):
    """There git sets GIT_DIR, under which a subfolder would pass for the top."""
    command = f"'{BINARY}' -C deep/er diff HEAD --fail-on refit > '{nested.scratch}/said'"
    nested.write(".git/hooks/pre-commit", f"#!/bin/sh\n{command}\n").chmod(0o755)
    nested.git("worktree", "add", "-q", nested.folder / "linked")
    linked = nested.at("linked")
    linked.write("deep/er/models/b.qvr", model(25.0))
    linked.shell("! git commit -a -m widen")
    assert "1 module compared (1 refit), 2 unchanged" in (nested.scratch / "said").read_text()


def test_a_bare_repository(edited):
    bare = edited.clone("--bare")
    assert impacts(bare.diff("HEAD~1", "HEAD")) == A_REFIT
    bare.refused("HEAD~1", code="no-working-tree")


def test_a_repository_of_sha_256(unborn):
    shutil.rmtree(unborn.root / ".git")
    unborn.git("init", "-q", "--object-format=sha256")
    unborn.commit()
    unborn.commit({"models/a.qvr": model(15.0)})
    assert impacts(unborn.diff("HEAD~1")) == A_REFIT


ODD_NAMES = [
    "a b",
    "modèle",
    "-rf",
    'say "x"',
    "back\\slash",
    "tab\t",
    "two\nlines",
    "st*r",
    ":(top)",
]


def test_odd_file_names(repo):
    names = [f"models/{name}/{name}" for name in [*ODD_NAMES, os.fsdecode(b"caf\xe9")]]
    shown = {name.replace("\udce9", "\ufffd") for name in names}
    for scale, impact in ((1.0, "compatible"), (2.0, "refit")):
        for name in names:
            repo.write(f"{name}.qvr", model(scale))
        assert impacts(repo.diff("HEAD")) == dict.fromkeys(shown, impact)
        repo.commit()
        assert impacts(repo.diff("HEAD~1", "HEAD")) == dict.fromkeys(shown, impact)


def test_names_that_sort_around_a_slash(repo):
    names = ["models/m-1", "models/m.x/n", "models/m/n", "models/m", "models/m0/n"]
    for scale in (1.0, 2.0):
        repo.commit({f"{name}.qvr": model(scale) for name in names})
    assert impacts(repo.diff("HEAD~1", "HEAD")) == dict.fromkeys(names, "refit")


def test_the_repository_has_an_odd_path(edited):
    moved = edited.at("a b\nç")
    edited.root.rename(moved.root)
    assert impacts(moved.diff("HEAD~1", cwd="models")) == A_REFIT


def both_ways(repo, status=0):
    """The uncommitted changes, which must come out the same once they are committed."""
    before = repo.diff("HEAD", status=status)
    repo.commit()
    assert repo.diff("HEAD~1", "HEAD", status=status).json["modules"] == before.json["modules"]
    return before


def test_links_lead_where_they_did_on_each_side(repo):
    repo.write("v1/m.qvr", model(1.0))
    repo.write("v2/m.qvr", model(2.0))
    repo.link("live", "v1")
    repo.link("models/file.qvr", "../live/m.qvr")
    repo.link("models/absolute.qvr", repo.root / "v2/m.qvr")
    repo.link("models/roundabout.qvr", "../../project/v2/m.qvr")
    repo.link("models/loop.qvr", "loop.qvr")
    repo.link("models/dangling.qvr", "nowhere")
    repo.link("models/unfollowed", "../v1")
    repo.commit({"project.yaml": PROJECT + "  - live\n"})
    repo.link("live", "v2")
    assert impacts(both_ways(repo)) == {"live/m": "refit", "models/file": "refit"}
    repo.write("v2/m.qvr", model(3.0))
    changed = ["live/m", "models/absolute", "models/file", "models/roundabout"]
    assert impacts(both_ways(repo)) == dict.fromkeys(changed, "refit")


def test_a_file_that_becomes_a_link_to_its_text(repo):
    (repo.root / "models/a.qvr").rename(repo.root / "a.txt")
    repo.link("models/a.qvr", "../a.txt")
    assert impacts(both_ways(repo)) == {}


def test_files_outside_the_repository_have_no_history(repo):
    (repo.folder / "outside.qvr").write_text(model())
    repo.link("models/c.qvr", repo.folder / "outside.qvr")
    repo.commit({"project.yaml": PROJECT + "  - ../*.qvr\n"})
    result = repo.diff("HEAD")
    assert (result.json["unchanged"], result.json["modules"]) == (4, [])
    assert "no history" in result.json["notes"][0]


def test_an_ignored_lexicon_is_read_from_the_disk(repo):
    repo.commit({".gitignore": "*.tsv\n", "models/g.qvr": GRAMMAR, "models/words.tsv": WORDS})
    repo.write("models/g.qvr", "# a note\n" + GRAMMAR)
    result = repo.diff("HEAD")
    assert impacts(result) == {"models/g": "none"}
    assert "models/words.tsv" in result.json["notes"][0]


def test_a_lexicon_behind_a_pointer_of_git_lfs(repo):
    """The filter here keeps the rows in the pointer, where the real one keeps their hash."""
    repo.git("config", "filter.lfs.clean", "echo version https://git-lfs.github.com/spec/v1; cat")
    repo.git("config", "filter.lfs.smudge", "tail -n +2")
    repo.write(".gitattributes", "*.tsv filter=lfs\n")
    repo.commit({"models/g.qvr": GRAMMAR, "models/words.tsv": WORDS})
    repo.write("models/words.tsv", "# a note\n" + WORDS)
    assert impacts(both_ways(repo)) == {"models/g": "none"}


@pytest.fixture
def with_submodule(repo):
    library = repo.at("library")
    library.write("c.qvr", model(1.0))
    library.git("init", "-q")
    library.commit({"g.qvr": GRAMMAR, "words.tsv": WORDS})
    repo.git("submodule", "add", "-q", library.root.as_uri(), "models/lib")
    repo.commit()
    return repo


def test_a_submodule(with_submodule):
    repo, inner = with_submodule, with_submodule.at("project/models/lib")
    inner.write("c.qvr", model(2.0))
    inner.write("words.tsv", OTHER_WORDS)
    dirty = repo.diff("HEAD", "--fail-on=never")
    assert list(impacts(dirty)) == ["models/lib/c", "models/lib/g"]
    assert "none" not in impacts(dirty).values()
    inner.commit()
    repo.commit()
    assert impacts(repo.diff("HEAD~1", "HEAD", "--fail-on=never")) == impacts(dirty)


def test_a_submodule_that_is_not_checked_out(with_submodule):
    clone = with_submodule.clone()
    assert "has not changed" in clone.diff("HEAD").json["notes"][0]
    clone.obey(clone.refused("HEAD~1", code="submodule-missing"))
    assert rules(clone.diff("HEAD~1")) == ["module-added"] * 2


def test_a_blob_past_the_limit(repo):
    repo.commit({"models/a.qvr": b"#" * (64 * 1024 * 1024 + 1), "models/b.qvr": model(25.0)})
    result = repo.diff("HEAD~1", "HEAD", status=1)
    assert impacts(result) == {"models/a": "breaking", "models/b": "refit"}
    assert "file-too-large" in change_of(result, "new-side-broken")["message"]

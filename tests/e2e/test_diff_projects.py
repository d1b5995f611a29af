"""What `diff` makes of a project: its modules, their settings, and the gate."""

import shutil

import pytest
from old_sources import BRACED, HALVED, positional
from repository import GRAMMAR, OTHER_WORDS, WORDS, change_of, changes, impacts, rules
from sandbox import BROKEN, DISCRETE, PROJECT, TWO_PROGRAMS, codes, model, places


def with_a(*settings):
    """The project, with these settings for models/a on its lines from the fifth on."""
    return PROJECT + "  - path: models/a.qvr\n" + "".join(f"    {line}\n" for line in settings)


def place(change):
    return change["file"], change["line"], change["side"]


def test_only_the_changed_modules_are_compiled_or_even_read(repo):
    """The others would not compile, and git is asked for none of them."""
    repo.commit({f"models/{n % 7}/{n}.qvr": f"{BROKEN}# {n}\n" for n in range(200)})
    repo.commit({"models/a.qvr": model(15.0), "qvr-out/stan/models/a.stan": "// an output"})
    asked = repo.scratch / "asked"
    git = shutil.which("git")
    spy = f'if [ "$2" = cat-file ]; then tee -a "{asked}" | "{git}" "$@"; exit; fi'
    repo.spy_on("QVRBUILD_GIT", git, before=spy)
    for operands in (["HEAD~1"], ["HEAD~1", "HEAD"]):
        result = repo.diff(*operands)
        assert (result.json["compiled"], result.json["unchanged"]) == (1, 201)
        assert (impacts(result), codes(result)) == ({"models/a": "refit"}, [])
        assert len(repo.starts("QVRBUILD_GIT")) <= 5
    assert len(asked.read_text().splitlines()) <= 12


def test_added_and_removed(repo):
    repo.commit({"models/b.qvr": None, "models/c.qvr": model(3.5)})
    result = repo.diff("HEAD~1", status=1)
    assert impacts(result) == {"models/b": "breaking", "models/c": "compatible"}
    assert place(change_of(result, "module-removed")) == ("models/b.qvr", 1, "old")
    assert place(change_of(result, "module-added")) == ("models/c.qvr", 1, "new")


def test_a_move_that_keeps_the_name_breaks_nobody(repo):
    repo.git("mv", "models/a.qvr", "first.qvr")
    repo.commit({"project.yaml": PROJECT + "  - {path: first.qvr, name: models/a}\n"})
    result = repo.diff("HEAD~1")
    assert (impacts(result), rules(result)) == ({"models/a": "none"}, ["module-moved"])


def test_the_name_decides_before_the_path(repo):
    listed = "modules: [{{path: models/a.qvr, name: {}}}, {{path: models/b.qvr, name: {}}}]"
    repo.commit({"project.yaml": listed.format("x", "y")})
    repo.commit({"project.yaml": listed.format("y", "x")})
    assert impacts(repo.diff("HEAD~1")) == {"x": "refit", "y": "refit"}


def test_the_path_decides_before_the_content(repo):
    renamed = with_a("name: first")
    repo.commit({"project.yaml": renamed, "models/a.qvr": model(9.0), "models/c.qvr": model(1.5)})
    result = repo.diff("HEAD~1", status=1)
    assert impacts(result) == {"first": "breaking", "models/c": "compatible"}
    change = change_of(result, "module-renamed")
    assert (change["old"], change["new"]) == ("models/a", "first")
    assert place(change) == ("project.yaml", 5, "new")
    assert "refit" in [change["impact"] for change in changes(result)]


def moves(result):
    return {c["old"]: c["new"] for c in changes(result) if c["rule"] == "module-moved"}


def test_a_move_is_known_by_its_content(repo):
    (repo.root / "models/a.qvr").unlink()
    repo.write("models/sub/z.qvr", model(1.5).replace("\n", "\r\n"))
    result = repo.diff("HEAD", status=1)
    assert rules(result) == ["module-moved"]
    assert moves(result) == {"models/a.qvr": "models/sub/z.qvr"}
    assert result.json["modules"][0]["old"] == {"name": "models/a", "path": "models/a.qvr"}


def test_copies_that_move_keep_to_their_file_names(repo):
    repo.commit({"models/b.qvr": model(1.5)})
    gone = {"models/a.qvr": None, "models/b.qvr": None}
    repo.commit({**gone, "models/y/b.qvr": model(1.5), "models/z/a.qvr": model(1.5)})
    assert moves(repo.diff("HEAD~1", status=1)) == {
        "models/a.qvr": "models/z/a.qvr",
        "models/b.qvr": "models/y/b.qvr",
    }


def test_a_file_that_is_edited_as_it_moves(repo):
    gone = {"models/a.qvr": None, "models/b.qvr": None}
    other = GRAMMAR.replace('from "words.tsv"', '\n        "a" : S = leaf')
    repo.commit({**gone, "models/sub/a.qvr": model(15.0), "models/sub/b.qvr": other})
    result = repo.diff("HEAD~1", status=1)
    assert moves(result) == {"models/a.qvr": "models/sub/a.qvr"}
    assert "refit" in [change["impact"] for change in changes(result)]
    assert {"module-added", "module-removed"} <= set(rules(result))


def test_another_entry_for_the_same_source(repo):
    repo.commit({"models/a.qvr": TWO_PROGRAMS})
    repo.commit({"project.yaml": with_a("entry: level")})
    assert impacts(repo.diff("HEAD~1")) == {"models/a": "none"}
    repo.commit({"project.yaml": with_a("entry: other")})
    assert impacts(repo.diff("HEAD~1", "--fail-on=refit", status=1)).keys() == {"models/a"}


def test_saved_lets(repo):
    repo.commit({"project.yaml": with_a("save: [doubled]")})
    added = repo.diff("HEAD~1")
    assert (impacts(added), rules(added)) == ({"models/a": "compatible"}, ["save-added"])
    assert place(changes(added)[0]) == ("project.yaml", 5, "new")
    assert rules(repo.diff("HEAD", "HEAD~1", status=1)) == ["save-removed"]


def test_a_saved_let_that_the_density_does_not_read(repo):
    source = model().replace("    return", "    let {} = {}\n    return")
    saved = with_a("save: [report]")
    repo.commit({"project.yaml": saved, "models/a.qvr": source.format("report", "exp(mu)")})
    repo.write("models/a.qvr", source.format("raised = exp(mu)\n    let report", "raised"))
    assert impacts(repo.diff("HEAD")) == {"models/a": "none"}
    repo.write("models/a.qvr", source.format("report", "exp(doubled)"))
    change = change_of(repo.diff("HEAD"), "save-changed")
    assert (change["impact"], place(change)) == ("refit", ("models/a.qvr", 8, "new"))
    repo.write("models/a.qvr", source.format("report", "[mu, mu]"))
    change = change_of(repo.diff("HEAD", status=1), "save-reshaped")
    assert (change["old"], change["new"]) == ("Real", "Real[2]")
    repo.write("models/a.qvr", source.format("renamed", "exp(mu)"))
    assert codes(repo.diff("HEAD", status=1)) == ["unknown-save"]


def test_listed_targets(repo):
    repo.commit({"project.yaml": with_a("targets: [numpyro, stan]")})
    assert repo.diff("HEAD~1").json["compiled"] == 0
    repo.commit({"project.yaml": with_a("targets: [numpyro, pyro, jags]")})
    result = repo.diff("HEAD~1", status=1)
    assert impacts(result) == {"models/a": "breaking"}
    assert change_of(result, "target-removed")["old"] == "stan"
    added = change_of(result, "target-added")
    assert (added["new"], added["impact"]) == ("jags, pyro", "compatible")


def test_a_module_that_stops_building_for_a_target(repo):
    repo.commit({"models/a.qvr": DISCRETE})
    change = change_of(repo.diff("HEAD~1", status=1), "target-stopped")
    assert (change["impact"], change["old"], change["line"]) == ("breaking", "stan", 5)
    assert "target-stopped" not in rules(repo.diff("HEAD", "HEAD~1", "--fail-on=never"))


def test_a_target_that_never_built_is_no_loss(repo):
    repo.commit({"models/a.qvr": DISCRETE})
    repo.commit({"models/a.qvr": "# a note\n" + DISCRETE})
    assert impacts(repo.diff("HEAD~1")) == {"models/a": "none"}
    repo.commit({"project.yaml": with_a("targets: numpyro")})
    assert impacts(repo.diff("HEAD~1")) == {"models/a": "none"}
    assert "refused" in change_of(repo.diff("HEAD", "HEAD~1"), "target-added")["message"]


def test_another_release_for_the_same_source(repo):
    """From 0.19 on, 1 / 2 is zero."""
    repo.commit({"models/a.qvr": HALVED, "models/b.qvr": None})
    repo.commit({"project.yaml": with_a('language: "0.18"')})
    repo.commit({"project.yaml": with_a('language: "0.19"')})
    result = repo.diff("HEAD~1")
    assert impacts(result) == {"models/a": "refit"}
    change = change_of(result, "language-changed")
    assert (change["old"], change["new"]) == ("0.18", "0.19")
    assert repo.diff("HEAD~1", "--language", "0.18").json["compiled"] == 0
    assert repo.diff("HEAD~1", "--from", "0.19").json["compiled"] == 0


@pytest.mark.parametrize(
    ("release", "source"),
    [("0.10", BRACED), ("0.18", HALVED), ("0.19", HALVED), (None, BRACED), (None, positional())],
)
def test_a_commit_that_only_ran_migrate(repo, release, source):
    listed = PROJECT + (f'language: "{release}"\n' if release else "")
    repo.commit({"project.yaml": listed, "models/a.qvr": source, "models/b.qvr": None})
    repo.run("migrate")
    assert (repo.root / "models/a.qvr").read_text() != source
    assert impacts(repo.diff("HEAD", "--fail-on=compatible")) == {"models/a": "none"}
    repo.commit()
    assert impacts(repo.diff("HEAD~1", "HEAD", "--fail-on=compatible")) == {"models/a": "none"}


@pytest.mark.parametrize("operands", [["HEAD~1"], ["HEAD~1", "HEAD"]])
def test_each_side_has_its_own_lexicon(repo, operands):
    elsewhere = GRAMMAR.replace("words.tsv", "../../words.tsv")
    grammars = {"models/g.qvr": GRAMMAR, "models/sub/h.qvr": elsewhere}
    repo.commit({**grammars, "models/words.tsv": WORDS, "words.tsv": WORDS})
    repo.commit({"words.tsv": OTHER_WORDS})
    assert impacts(repo.diff(*operands, "--fail-on=refit", status=1)).keys() == {"models/sub/h"}
    repo.commit({"models/words.tsv": "# a note\n" + WORDS, "README": "more"})
    assert impacts(repo.diff(*operands)) == {"models/g": "none"}
    repo.commit({"models/words.tsv": None})
    assert codes(repo.diff(*operands, status=1)) == ["lexicon-file"]


def test_a_lexicon_may_have_any_name(repo):
    grammar = GRAMMAR.replace("words.tsv", "../words.qvr")
    repo.commit({"models/g.qvr": grammar, "words.qvr": WORDS})
    repo.commit({"words.qvr": OTHER_WORDS})
    assert impacts(repo.diff("HEAD~1", "--fail-on=refit", status=1)).keys() == {"models/g"}


def test_a_new_side_that_does_not_compile(repo):
    accepted = PROJECT + "accept: {module: models/a, rule: new-side-broken}\n"
    repo.commit({"models/a.qvr": BROKEN, "models/b.qvr": model(25.0), "project.yaml": accepted})
    result = repo.diff("HEAD~1", "--fail-on=never", status=1)
    assert impacts(result) == {"models/a": "breaking", "models/b": "refit"}
    assert place(change_of(result, "new-side-broken")) == ("models/a.qvr", 6, "new")
    assert codes(result) == ["syntax-error", "accept-unused"]


def test_an_old_side_that_does_not_compile(repo):
    repo.commit({"models/a.qvr": BROKEN})
    repo.write("models/a.qvr", model())
    result = repo.diff("HEAD", status=1)
    assert (impacts(result), codes(result)) == ({"models/a": "breaking"}, [])
    change = change_of(result, "old-side-broken")
    assert place(change) == ("models/a.qvr", 6, "old")
    assert "syntax-error" in change["message"]
    repo.write("project.yaml", PROJECT + "accept: {module: models/a, rule: old-side-broken}\n")
    repo.diff("HEAD", "--deny-warnings")


def test_neither_side_compiles(repo):
    repo.commit({"models/a.qvr": BROKEN})
    repo.commit({"models/a.qvr": BROKEN + "# a note\n"})
    assert rules(repo.diff("HEAD~1", status=1)) == ["old-side-broken", "new-side-broken"]


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"models/c.qvr": BROKEN}, "syntax-error"),
        ({"project.yaml": with_a("entry: absent")}, "unknown-entry"),
        ({"project.yaml": with_a(), "models/a.qvr": None}, "file-missing"),
    ],
)
def test_other_ways_not_to_compile(repo, files, code):
    repo.commit(files)
    result = repo.diff("HEAD~1", status=1)
    assert (result.json["impact"], codes(result)) == ("breaking", [code])
    assert code in change_of(result, "new-side-broken")["message"]


def test_a_project_file_with_faults_is_shown_for_its_side(repo):
    repo.commit({"project.yaml": PROJECT + "target: stan\n"})
    assert places(repo.diff("HEAD~1", status=2)) == [("project.yaml", 4, 1)]
    repo.commit({"project.yaml": PROJECT})
    assert places(repo.diff("HEAD~1", status=2)) == [("HEAD~1:project.yaml", 4, 1)]


IMPACTS = ["none", "compatible", "refit", "breaking"]
EDITS = {
    "none": {"models/a.qvr": "# a note\n" + model(1.5)},
    "compatible": {"models/c.qvr": model()},
    "refit": {"models/a.qvr": model(15.0)},
    "breaking": {"models/a.qvr": None},
}


@pytest.mark.parametrize("impact", IMPACTS)
def test_the_gate(repo, impact):
    repo.diff("HEAD", "--fail-on=none")
    repo.commit(EDITS[impact])
    assert repo.diff("HEAD~1", status=int(impact == "breaking")).json["impact"] == impact
    repo.diff("HEAD~1", "--fail-on=never")
    for gate in IMPACTS:
        stops = IMPACTS.index(impact) >= IMPACTS.index(gate)
        repo.diff("HEAD~1", "--fail-on", gate, status=int(stops))


def test_an_accepted_break_passes_and_keeps_its_impact(repo):
    item = "accept:\n  - module: models/a\n    rule: module-removed\n    reason: retired\n"
    repo.commit({"models/a.qvr": None, "project.yaml": PROJECT + item})
    result = repo.diff("HEAD~1", "--deny-warnings")
    change = change_of(result, "module-removed")
    assert result.json["impact"] == "breaking"
    assert (change["accepted"], change["reason"]) == (True, "retired")
    repo.run("all")
    (repo.root / "models/b.qvr").unlink()
    assert [c["accepted"] for c in changes(repo.diff("HEAD~1", status=1))] == [True, False]


def test_only_the_new_side_accepts(repo):
    repo.commit({"project.yaml": PROJECT + "accept: {module: models/a, rule: module-removed}\n"})
    repo.commit({"project.yaml": PROJECT + "accept:\n", "models/a.qvr": None})
    assert codes(repo.diff("HEAD~1", status=1)) == []


def test_an_acceptance_of_several_modules_and_rules(repo):
    item = "accept: [{module: models/*, rule: [target-removed, module-moved]}]\n"
    repo.git("mv", "models/a.qvr", "a.qvr")
    repo.commit({"project.yaml": "targets: stan\nmodules: .\n" + item})
    assert len(changes(repo.diff("HEAD~1", "--deny-warnings"))) == 3


@pytest.mark.parametrize(
    ("module", "rule", "hint"),
    [
        ("models/a", "module-remove", "did you mean `module-removed`?"),
        ("model/a", "module-removed", "did you mean `models/a`?"),
        ("elsewhere", "module-removed", "delete the item"),
    ],
)
def test_an_acceptance_that_matches_nothing(repo, module, rule, hint):
    item = f"accept:\n  - module: {module}\n    rule: {rule}\n"
    repo.commit({"models/a.qvr": None, "project.yaml": PROJECT + item})
    result = repo.diff("HEAD~1", status=1)
    assert (codes(result), places(result)) == (["accept-unused"], [("project.yaml", 6, 11)])
    assert hint in result.json["diagnostics"][0]["message"]
    repo.diff("HEAD")
    repo.diff("HEAD", "--deny-warnings", status=1)


@pytest.mark.parametrize(
    ("item", "code"),
    [
        ("[models/a]", "project-bad-value"),
        ("{module: a}", "project-missing-key"),
        ("{rule: a}", "project-missing-key"),
        ("{module: a, rules: b}", "project-unknown-key"),
        ("{module: [a], rule: b}", "project-bad-value"),
        ("{module: a, rule: [[b]]}", "project-bad-value"),
        ("{module: a, rule: b, rule: c}", "project-repeated-key"),
    ],
)
def test_a_malformed_acceptance(repo, item, code):
    repo.write("project.yaml", f"{PROJECT}accept: {item}\n")
    repo.refused("HEAD", code=code)


def test_two_files_need_no_repository(project):
    files = ("diff", "models/a.qvr", "models/b.qvr")
    assert impacts(project.json(*files)) == {"models/b": "refit"}
    project.write("models/b.qvr", DISCRETE)
    assert "target-stopped" not in rules(project.json(*files, status=1))
    assert "target-stopped" in rules(project.json(*files, "--target=stan", status=1))
    project.write("models/a.qvr", BROKEN)
    assert rules(project.json(*files, status=1)) == ["old-side-broken"]


def test_two_files_of_two_releases(project):
    project.write("models/a.qvr", HALVED)
    project.write("models/b.qvr", HALVED)
    files = ("diff", "models/a.qvr", "models/b.qvr")
    assert project.json(*files, "--language=0.19").json["impact"] == "none"
    assert project.json(*files, "--language=0.19", "--from=0.18").json["impact"] == "refit"


def test_a_file_may_be_a_pipe(project, qvrbuild):
    arguments = ("diff", "/dev/stdin", "models/a.qvr", "--format=json")
    assert qvrbuild(*arguments, cwd=project.root, stdin=model(1.5)).json["impact"] == "none"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("", "usage"),
        ("HEAD HEAD HEAD", "usage"),
        ("models/a.qvr", "usage"),
        ("HEAD models/a.qvr", "usage"),
        ("HEAD --entry level", "usage"),
        ("HEAD --fail-on always", "usage"),
        ("HEAD --from 9", "unknown-language"),
        ("models/a.qvr models/z.qvr", "file-missing"),
    ],
)
def test_wrong_usage(repo, arguments, code):
    repo.refused(*arguments.split(), code=code)

"""`migrate`: its options, its patches, and what it makes of project.yaml."""

import itertools
import os
import subprocess

import pytest
from old_sources import BRACED, HALVED, KERNEL, UNCHECKED, commented, fates, positional
from sandbox import BROKEN, Sandbox, codes, model, places, tree

SETTINGS = "# pricing\nlanguage: '0.23'  # as deployed\n\nmodules:\n  - models/**/*.qvr\n"
FINDING = "kernel-no-longer-learned"
NEEDS_CONSENT = (
    "object Pair : Real 2\n"
    "morphism tail : Pair -> Pair [role=kernel] ~ GeneralizedPareto(0.0, 1.0, 0.5)\n"
)


@pytest.fixture
def old(empty):
    empty.write("project.yaml", SETTINGS)
    empty.write("models/a.qvr", commented(positional(1.5)))
    empty.write("models/deep/b.qvr", positional(2.5))
    return empty


@pytest.fixture
def loose(empty):
    (empty.root / "project.yaml").unlink()
    return empty


def test_a_project_is_migrated_once(old):
    assert old.run("migrate").stdout == (
        "migrated models/a.qvr\n"
        "migrated models/deep/b.qvr\n"
        "updated `language` in project.yaml\n"
        "2 files migrated to 0.70, 0 unchanged, 0 held back\n"
    )
    assert tree(old.root) == {
        "models/a.qvr": commented(model(1.5)).encode(),
        "models/deep/b.qvr": model(2.5).encode(),
        "project.yaml": SETTINGS.replace("0.23", "0.70").encode(),
    }
    stamps = old.stamps()
    for options in ((), ("--check",), ("--from", "0.23"), ("--to", "HEAD")):
        assert old.json("migrate", *options).json["unchanged"] == 2
    assert old.stamps() == stamps


def test_the_json_says_what_became_of_each_file(old):
    old.write("models/c.qvr", UNCHECKED)
    result = old.json("migrate", status=1).json
    assert [result[key] for key in ("migrated", "unchanged", "held_back")] == [2, 0, 1]
    assert result["projects"] == ["project.yaml"]
    assert result["files"][1] == {
        "path": "models/c.qvr",
        "status": "held-back",
        "from": "0.23",
        "language": "0.23",
        "detected": False,
        "reasons": [result["diagnostics"][0]["code"]],
        "accepted": [],
    }


@pytest.mark.parametrize(("option", "status"), [("--check", 1), ("--dry-run", 0), ("--diff", 0)])
def test_options_that_only_tell_write_nothing(old, option, status):
    stamps = old.stamps()
    result = old.run("migrate", option, status=status)
    assert "would migrate models/a.qvr\n" in (
        result.stderr if option == "--diff" else result.stdout
    )
    assert old.stamps() == stamps


def test_check_fails_for_a_stale_language_and_not_for_an_absent_one(project):
    project.run("migrate", "--check")
    project.write("project.yaml", "language: '0.62'\nmodules: models\n")
    assert project.json("migrate", "--check", status=1).json["projects"] == ["project.yaml"]


def as_saved(text):
    crlf = text.replace("\n", "\r\n")
    mixed = text.replace("\n", "\r\n", 5)
    return [text, crlf, mixed, "\ufeff" + crlf, text.rstrip("\n"), crlf.rstrip("\r\n")]


def test_line_ends_and_byte_order_marks_stay(loose):
    for index, text in enumerate(as_saved(commented(positional()))):
        loose.write(f"{index}.qvr", text)
    loose.run("migrate", ".")
    assert list(tree(loose.root).values()) == [
        text.encode() for text in as_saved(commented(model()))
    ]


ODD_NAMES = [
    "a b",
    "tab\t",
    'q"uote',
    "back\\slash",
    "modèle",
    "-dash",
    "new\nline",
    "[x]*",
    "#: x",
]


def git(*arguments, cwd, patch=None):
    settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(
        ["git", *arguments], cwd=cwd, input=patch, check=True, env={**os.environ, **settings}
    )


def patch_of(binary, *arguments, cwd):
    """As bytes, since reading text would change its line ends."""
    command = [binary, "migrate", "--diff", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, check=False).stdout


@pytest.mark.parametrize("repository", [None, ".", ".."])
@pytest.mark.parametrize("cwd", [".", "models"])
def test_the_patch_gives_what_migrating_gives(tmp_path, binary, repository, cwd):
    sources = [*as_saved(commented(positional())), *as_saved(BRACED), BRACED.split("\n\nexport")[0]]
    pair = [Sandbox(tmp_path / name) for name in ("patched", "migrated")]
    for box in pair:
        box.write("project.yaml", "# ours\r\ntargets: stan\r\nmodules:\r\n  - models")
        for index, (name, text) in enumerate(zip(itertools.cycle(ODD_NAMES), sources)):
            box.write(f"models/{name}{index}.qvr", text).chmod(0o755)
        box.write("models/held #1.qvr", UNCHECKED)
        box.write("elsewhere/real.qvr", positional())
        (box.root / "models/link.qvr").symlink_to("../elsewhere/real.qvr")
    patched, migrated = pair
    if repository:
        git("init", "-q", cwd=patched.root / repository)
    where = patched.root / (".." if (repository, cwd) == ("..", "models") else ".")
    git("apply", "--whitespace=nowarn", cwd=where, patch=patch_of(binary, cwd=patched.root / cwd))
    assert migrated.json("migrate", status=1).json["migrated"] == len(sources) + 1
    assert tree(patched.root) == tree(migrated.root)
    assert os.access(patched.root / "models/a b0.qvr", os.X_OK)


def test_the_patch_has_only_the_lines_that_change(loose, binary):
    name = os.fsdecode(b"caf\xe9.qvr")
    path = loose.write(name, positional() + "# filler\n" * 20)
    patch = patch_of(binary, name, cwd=loose.root)
    assert [line[:1] for line in patch.splitlines()[3:]] == [bytes([c]) for c in b"   -+ -+   "]
    git("apply", cwd=loose.root, patch=patch)
    assert path.read_text() == model() + "# filler\n" * 20


def test_output_takes_every_file_and_changes_none(loose):
    loose.write("in/deep/a.qvr", positional()).chmod(0o640)
    loose.write("in/b.qvr", model())
    loose.write("more/c.qvr", positional(3.0))
    before = tree(loose.root)
    for _ in range(2):
        result = loose.run("migrate", "in", "more/c.qvr", "--output", "in/new")
        assert "copied in/b.qvr\n" in result.stdout
        written = {"deep/a.qvr": model(), "b.qvr": model(), "c.qvr": model(3.0)}
        assert tree(loose.root) == before | {f"in/new/{n}": t.encode() for n, t in written.items()}
    assert (loose.root / "in/new/deep/a.qvr").stat().st_mode & 0o777 == 0o640


def test_the_output_of_a_project_is_a_project(old):
    before = tree(old.root)
    old.run("migrate", "--output", "../new")
    assert tree(old.root) == before
    old.run("migrate")
    assert tree(old.folder / "new") == tree(old.root)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("--from 1.2", "unknown-language"),
        ("--to next", "unknown-language"),
        ("--from 0.23 --to 0.15", "usage"),
        ("--from 0.23 --language 0.15", "usage"),
        ("--unchecked", "usage"),
        ("models absent.qvr", "file-missing"),
        ("models project.yaml", "usage"),
        ("nothing", "usage"),
        ("models --output models", "usage"),
        ("--output .", "usage"),
        ("models/a.qvr --output models", "usage"),
        ("models/a.qvr other/a.qvr --output new", "usage"),
    ],
)
def test_wrong_usage_changes_nothing(old, arguments, code):
    old.write("other/a.qvr", positional())
    (old.root / "nothing").mkdir()
    stamps = old.stamps()
    assert codes(old.json("migrate", *arguments.split(), status=2))[-1] == code
    assert old.stamps() == stamps


def test_a_project_must_be_there_and_sound(loose):
    loose.write("m.qvr", positional())
    assert codes(loose.json("migrate", status=2)) == ["project-missing"]
    loose.write("project.yaml", "language: '0.23'\nmodules: [m.qvr]\ntarget: stan\n")
    for operands in ((), ("m.qvr",)):
        assert codes(loose.json("migrate", *operands, status=2)) == ["project-unknown-key"]


BAD_INPUT = {
    "syntax": (BROKEN.replace("loc=", "").replace("scale=", ""), 6),
    "half migrated": (model().replace("loc=doubled, scale=1.0", "doubled, 1.0"), 7),
    "gate": (UNCHECKED, 6),
    "another release": (BRACED, 2),
    "Latin-1": (positional().encode() + b"# caf\xe9\n", 11),
    "UTF-16": (positional().encode("utf-16"), 1),
    "nesting": (positional().replace("2.0 * mu", "(" * 50_000 + "mu" + ")" * 50_000), 6),
}


@pytest.mark.parametrize(("source", "line"), BAD_INPUT.values(), ids=BAD_INPUT)
def test_a_bad_file_stays_and_gets_a_located_reason(old, source, line):
    before = old.write("models/bad.qvr", source).read_bytes()
    result = old.json("migrate", status=1)
    lines = [number for file, number, _ in places(result) if file == "models/bad.qvr"]
    assert lines[0] == line
    assert (old.root / "models/bad.qvr").read_bytes() == before
    assert result.json["migrated"] == 2
    after = tree(old.root)
    assert b'path: "models/bad.qvr"\n    language: "0.23"' in after["project.yaml"]
    old.run("migrate", status=1)
    assert tree(old.root) == after


def test_unchecked_shows_what_the_gate_refused(loose):
    loose.write("m.qvr", UNCHECKED)
    assert loose.run("migrate", "m.qvr", "--diff", status=1).stdout == ""
    assert (
        "+    sample mu" in loose.run("migrate", "m.qvr", "--diff", "--unchecked", status=1).stdout
    )


def test_a_finding_holds_a_file_back_until_it_is_accepted(old):
    old.write("project.yaml", SETTINGS.replace("0.23", "0.18"))
    old.write("models/c.qvr", NEEDS_CONSENT)
    result = old.run("migrate", "--accept", "mistyped", status=1)
    assert f"held back models/c.qvr: needs --accept {FINDING}\n" in result.stdout
    assert "no file has the finding `mistyped`" in result.stderr
    assert FINDING in codes(old.json("check", status=1))
    assert f"review models/c.qvr: {FINDING}" in old.run("migrate", "--accept", FINDING).stdout
    assert b"0.18" not in tree(old.root)["project.yaml"]
    old.run("check")


def test_stopping_on_the_way_leads_to_the_same_files(tmp_path, binary):
    direct, staged = [Sandbox(tmp_path / name) for name in ("direct", "staged")]
    for box in (direct, staged):
        box.write("project.yaml", 'language: "0.10"\nmodules: models\n')
        box.write("models/m.qvr", BRACED)
    direct.run("migrate")
    for release in ("0.11", "0.15", "0.24", "0.70"):
        staged.run("migrate", "--to", release)
        assert f'language: "{release}"' in (staged.root / "project.yaml").read_text()
        staged.run("check")
    assert tree(staged.root) == tree(direct.root)


@pytest.mark.parametrize(
    ("source", "release"), [(KERNEL, "0.15"), (HALVED, "0.18"), (BRACED, "0.4")]
)
def test_the_same_command_twice_applies_no_hop_twice(loose, source, release):
    path = loose.write("m.qvr", source)
    assert fates(loose.json("migrate", "--from", release, path.name)) == {"m.qvr": "migrated"}
    once = path.read_bytes()
    assert fates(loose.json("migrate", "--from", release, path.name)) == {"m.qvr": "unchanged"}
    assert path.read_bytes() == once


def test_a_result_that_shows_no_release_is_marked(loose):
    path = loose.write("m.qvr", "signature Tree {\r\n    sorts { Node : object dim 4 }\r\n}")
    for fate in ("migrated", "unchanged"):
        assert fates(loose.json("migrate", "--from", "0.10", "m.qvr")) == {"m.qvr": fate}
        assert path.read_bytes().endswith(b"[dim=4]\r\n\r\n# Migrated to Quivers 0.70\r\n")


def test_a_stop_that_would_change_the_model_is_refused(loose):
    """Only in 0.18 did each row of a group have a class of its own."""
    source = (
        "object Row : FinSet 6\nobject Page : FinSet 2\nobject Kind : FinSet 3\n"
        "program p : Row -> Row\n"
        "    sample mix : Page <- Dirichlet(1.0) [over=Kind, iid_over=Page]\n"
        "    sample mu : Kind <- Normal(0.0, 1.0)\n"
        "    marginalize z : Kind <- Categorical(mix) [over=Page]\n"
        "        observe y : Row <- Normal(mu[z], 1.0) [via=page]\n"
        "    return mu\n"
    )
    path = loose.write("m.qvr", source)
    result = loose.json("migrate", "--from", "0.17", "--to", "0.18", "m.qvr", status=1)
    assert result.json["files"][0]["reasons"] == ["migrate-cannot-stop"]
    assert path.read_text() == source
    loose.run("migrate", "--from", "0.17", "--to", "0.24", "m.qvr")


def test_index_data_gets_a_warning_only_for_one_based_targets(empty):
    source = positional().replace("let doubled = 2.0 * mu", "let doubled = mu[group]")
    empty.write("m.qvr", source.replace("sample mu <-", "sample mu : Row <-"))
    for target, warns in (("stan", True), ("numpyro", False)):
        empty.write("project.yaml", f"language: '0.23'\ntargets: {target}\nmodules: m.qvr\n")
        assert ("index-data-from-zero" in codes(empty.json("migrate", "--dry-run"))) == warns


# Each layout before and after models/a.qvr is migrated and models/held.qvr is not.
LAYOUTS = {
    "glob with settings": (
        "language: 0.23 # old\nmodules:\n    # ours\n    - path: models/*.qvr  # all\n"
        "      targets:\n        - stan  # only\n\n# the end\n",
        'language: "0.70" # old\nmodules:\n    # ours\n    - path: models/*.qvr  # all\n'
        '      targets:\n        - stan  # only\n    - path: "models/held.qvr"\n'
        '      language: "0.23"\n      targets: ["stan"]\n\n# the end\n',
    ),
    "paths": (
        "modules:\n- models/a.qvr # one\n- models/held.qvr # two\nlanguage: '0.23'",
        'modules:\n- models/a.qvr # one\n- path: models/held.qvr # two\n  language: "0.23"\n'
        "language: '0.70'",
    ),
    "mappings": (
        "language: '0.23'\nmodules:\n- {path: models/a.qvr, language: v0.19.0}\n"
        "-   name: h # short\n    path: models/held.qvr\n",
        "language: '0.23'\nmodules:\n- {path: models/a.qvr, language: \"0.70\"}\n"
        "-   name: h # short\n    path: models/held.qvr\n",
    ),
    "no key": (
        "# top\nname: é # ours\nmodules: [models/a.qvr, models/held.qvr] # both\n",
        '# top\nname: é # ours\nlanguage: "0.70"\n'
        'modules: [models/a.qvr, {path: "models/held.qvr", language: "0.23"}] # both\n',
    ),
    "one glob": (
        "\ufeffmodules: models/[ah]*.qvr # all\r\n",
        '\ufefflanguage: "0.70"\r\n'
        'modules: ["models/[ah]*.qvr", {path: "models/held.qvr", language: "0.23"}] # all\r\n',
    ),
    "one mapping": (
        "modules:\n  path: models\n  language: '0.23'\n",
        "modules:\n  - path: models\n    language: '0.70'\n"
        '  - path: "models/held.qvr"\n    language: "0.23"\n',
    ),
    "JSON": (
        '{"modules": [{"path": "models"}], "language": "0.23"}',
        '{"modules": [{"path": "models"}, {path: "models/held.qvr", language: "0.23"}], '
        '"language": "0.70"}',
    ),
    "anchors": (
        "language: &old '0.23'\nmodules:\n- models\n- path: models/held.qvr\n  language: *old\n",
        "language: &old '0.70'\nmodules:\n- models\n- path: models/held.qvr\n"
        '  language: "0.23"\n',
    ),
}


@pytest.mark.parametrize(("before", "after"), LAYOUTS.values(), ids=LAYOUTS)
def test_project_yaml_keeps_its_layout(empty, before, after):
    settings = empty.write("project.yaml", before)
    empty.write("models/a.qvr", positional())
    empty.write("models/held.qvr", UNCHECKED)
    for _ in range(2):
        empty.run("migrate", status=1)
        assert settings.read_bytes().decode() == after
    empty.write("models/held.qvr", positional())
    assert empty.json("migrate").json["migrated"] == 1
    empty.run("migrate", "--check")
    empty.run("check")


def test_migrating_part_of_a_project_leaves_the_rest_old(old):
    old.run("migrate", "deep", cwd="models")
    pinned = SETTINGS + '  - path: "models/deep/b.qvr"\n    language: "0.70"\n'
    assert (old.root / "project.yaml").read_text() == pinned
    old.run("check")
    old.run("migrate", "project/models/a.qvr", cwd="..")
    assert (old.root / "project.yaml").read_text() == pinned.replace("0.23", "0.70")


def test_a_file_of_unknown_release_is_not_declared_current(old):
    settings = old.write("project.yaml", "modules: models\n")
    old.write("models/c.qvr", HALVED)
    assert codes(old.json("migrate", status=1)) == ["release-ambiguous"]
    assert settings.read_text() == "modules: models\n"
    old.run("migrate", "--from", "0.18", "models/c.qvr")
    old.run("check")


def test_one_file_cannot_be_of_two_releases(old):
    old.write("project.yaml", SETTINGS + "  - {path: twin.qvr, language: '0.14'}\n")
    (old.root / "twin.qvr").symlink_to("models/a.qvr")
    assert codes(old.json("migrate", status=1)) == ["release-disputed"]
    assert codes(old.json("check")) == []


def test_a_language_that_cannot_be_recorded_stops_the_migration(old):
    old.write(os.fsdecode(b"models/caf\xe9.qvr"), UNCHECKED)
    stamps = old.stamps()
    assert codes(old.json("migrate", status=2))[-1] == "project-uneditable"
    assert old.stamps() == stamps

"""`dump --stage qiec`, and loading its JSON back."""

import json
import re

import pytest
from harness import ROOT
from round_trip import assert_round_trip, dump
from sandbox import codes, places

EFFECTS = ROOT / "tests/dumps/effects.qvr"


@pytest.mark.parametrize("folder", ["examples", "tests/dumps", "tests/models"])
def test_our_own_models_survive(binary, folder, tmp_path):
    sources = sorted((ROOT / folder).rglob("*.qvr"))
    assert sources and [path for path in sources if not assert_round_trip(path, tmp_path)] == []


def test_the_json_does_not_depend_on_the_path(binary, tmp_path):
    (tmp_path / "é moved.qvr").write_bytes(EFFECTS.read_bytes())
    dump(EFFECTS, tmp_path / "first.json")
    dump(tmp_path / "é moved.qvr", tmp_path / "second.json")
    assert (tmp_path / "first.json").read_bytes() == (tmp_path / "second.json").read_bytes()


@pytest.mark.parametrize(
    ("entry", "reached", "value"),
    [
        ("stacks", "Depth Stack total peek stacks", [2.5, 0.5]),
        ("shapes", "Packed Box Oracle unpack open last shapes", [2.0, 12.0, 6.0]),
        ("forks", "Fork State fork tally both muted counting branching forks", [28.0, 3]),
        ("escapes", "Abort giving_up even odd escapes", -2.0),
    ],
)
def test_an_entry_has_just_what_it_reaches(qvrbuild, tmp_path, entry, reached, value):
    module = dump(EFFECTS, tmp_path / "a.json", "--entry", entry)
    lists = ["sorts", "families", "effects", "instances", "handlers", "computations"]
    assert [item["name"] for key in lists for item in module[key]] == reached.split()
    assert qvrbuild("run", tmp_path / "a.json", entry, "--json", status=0).json["value"] == value


def test_the_manuals_example_runs(qvrbuild, tmp_path):
    text = re.search(
        r"```json\n(.*?)```", (ROOT / "docs/internals/qiec.md").read_text(), re.DOTALL
    )[1]
    (tmp_path / "saved").write_bytes(b"\xef\xbb\xbf\r\n" + text.replace("\n", "\r\n").encode())
    assert qvrbuild("run", tmp_path / "saved", "half", "[1, 5]", "--json").json["value"] == [
        0.5,
        2.5,
    ]


def test_the_highest_expression_loads(qvrbuild, tmp_path):
    source = f"define long(x : Real) : Real !{{}} =\n    return {' + '.join(['x'] * 1990)}\n"
    (tmp_path / "long.qvr").write_text(source)
    assert len(dump(tmp_path / "long.qvr", tmp_path / "a.json")["shared"]["values"]) > 30
    assert qvrbuild("run", tmp_path / "a.json", "long", "0.5", "--json").json["value"] == 995


def tower(height, uses):
    """A program that adds a value to itself or to 1, over and over, through `shared`."""
    real = {"element": "Real"}
    one = {"kind": "literal", "type": real, "value": 1.0}
    values = {"0": one}
    for level in range(1, height + 1):
        operands = ([str(level - 1)] * uses + [one])[:2]
        values[str(level)] = {
            "kind": "primitive",
            "primitive": "ADD",
            "type": real,
            "operands": operands,
        }
    term = {"kind": "let", "binds": {"name": "x", "type": real}, "value": str(height)}
    entry = {"name": "f", "kind": "program", "parameters": [], "row": {"instances": []}}
    entry |= {"result_type": real, "body": [term], "results": [{"variable": "x"}]}
    module = {"format": "qvrbuild-qiec", "version": 1, "entry": "f", "computations": [entry]}
    module |= {key: [] for key in ["sorts", "families", "effects", "instances", "handlers"]}
    return json.dumps({**module, "shared": {"values": values}})


def test_a_small_file_cannot_stand_for_a_vast_or_deep_value(empty):
    empty.write("a.json", tower(2990, uses=1))
    assert empty.json("run", "a.json", "f").json["value"] == 2991
    empty.run("check", "a.json", "--target", "all")
    for text, code in [
        (tower(3000, uses=1), "expression-too-deep"),
        (tower(20000, uses=1), "json-too-deep"),
        (tower(60, uses=2), "json-name"),
        (tower(3, uses=1).replace('["1",', '["3",'), "json-name"),
        ('{"a":' * 5000, "json-syntax"),
    ]:
        empty.write("a.json", text)
        assert codes(empty.json("check", "a.json", status=1)) == [code]


# The entry; the first text to replace, and its replacement; the code and words of the error; and
# what the line that it is on must hold, if not the replacement.
EDITS = [
    ("forks", '"version": 1', '"version": 2', "dump-version", "found 2", None),
    ("forks", '"qvrbuild-qiec"', '"other"', "dump-format", "other JSON", None),
    ("forks", '"kind": "perform"', '"kind" "perform"', "json-syntax", "not valid JSON", None),
    ("forks", '"kind": "perform"', '"kind": "preform"', "json-field", "mean `perform`", None),
    ("forks", '"partial": true', '"parital": true', "json-field", "mean `partial`", None),
    ("forks", '"partial": true', '"partial": null', "json-field", "true or false", None),
    ("forks", '"value": 1.5', '"amount": 1.5', "json-field", "lacks `value`", '"literal"'),
    ("forks", '"name": "seen"', '"name": "se\\nen"', "json-field", "must be a name", None),
    ("forks", '"variable": "seen"', '"variable": "sen"', "json-name", "mean `seen`", None),
    ("forks", '"callee": "branching"', '"callee": "ranching"', "json-name", "`branching`", None),
    ("forks", '"name": "second"', '"name": "first"', "json-name", "already declared", None),
    ("forks", '"resumes": "omega"', '"resumes": "1"', "resumption-grade", "2 times", "Fork.either"),
    ("forks", '"forwards": true', '"foreign": true', "json-field", "no place", '"parameters"'),
    (
        "forks",
        '"instance": "tally"',
        '"instance": "fork"',
        "core-ill-formed",
        "interface",
        "perform",
    ),
    ("forks", '"handler": "both"', '"handler": "muted"', "row-mismatch", "`fork`", '"forks"'),
    ("forks", '"variable": "text"', '"variable": "left"', "core-ill-formed", "scope", '"variable"'),
    ("forks", '"primitive": "ADD"', '"primitive": "AND"', "type-mismatch", "needs Bool", "kind"),
    ("stacks", '"arity": 1', '"arity": 2', "core-ill-formed", "each of its places", '"Push"'),
    ("stacks", '"binder": "A"', '"binder": "B"', "core-ill-formed", "a binder", '"Bottom"'),
    (
        "calling",
        '"element": "LogWeight"',
        '"element": "Int"',
        "core-ill-formed",
        "prelude",
        "Score",
    ),
    (
        "calling",
        '"kind": "program"',
        '"kind": "helper"',
        "core-ill-formed",
        "own body",
        '"observe"',
    ),
    ("calling", '"Normal(loc, scale)"', '"Normal"', "json-field", "catalogue", None),
]


@pytest.mark.parametrize("edit", EDITS, ids=[edit[2] for edit in EDITS])
def test_an_edit_is_refused_where_it_is(empty, edit):
    entry, old, new, code, words, on_line = edit
    path = empty.root / "a.json"
    dump(EFFECTS, path, "--entry", entry)
    text = path.read_text().replace(old, new, 1)
    path.write_text(text)
    for command in (["check", "a.json"], ["run", "a.json", entry]):
        result = empty.json(*command, status=1)
        error = result.json["diagnostics"][0]
        assert (error["code"], error["file"]) == (code, "a.json")
        assert words in error["message"] and "value" not in result.json
        assert (on_line or new) in text.splitlines()[error["line"] - 1]


def test_a_run_fails_at_a_place_in_the_json(empty):
    source = empty.write("a.qvr", "define half(x : Real) : Real !{} =\n    return 2.0 / x\n")
    dump(source, empty.root / "a.json")
    [(file, line, _)] = places(empty.json("run", "a.json", "half", "0", status=1))
    assert '"kind": "primitive"' in (empty.root / file).read_text().splitlines()[line - 1]
    assert codes(empty.json("dump", "a.json", "--stage", "syntax", status=2)) == ["usage"]


def test_a_project_builds_a_dump(built):
    dump(built.root / "models/a.qvr", built.root / "a.json")
    before = built.files()["stan/models/a.stan"]
    built.write("project.yaml", "targets: [stan]\nmodules:\n  - {path: a.json, name: again}\n")
    built.build()
    assert built.files()["stan/again.stan"] == before

"""Schemas beside upstream's, and as the real panproto reads them."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from cases import each
from harness import PANPROTO_PYTHON, ROOT, SHARED, run_qvrbuild
from schemas import PROTOCOLS, Schema, definition

CASES = sorted(SHARED.glob("cases/schemas/*.json"))
COUNTED = re.compile(r"[a-z_]+_\d+")
# What either compiler generates for a deduction or a `marginalize`.
GENERATED = re.compile(r"__|_marginal|effect_decl::(Weight|Search)")


def describe(kinds, edges, constraints):
    """A set of facts, in which a counted vertex goes by what points at it."""
    kinds = {name: kind for name, kind in kinds.items() if not GENERATED.search(name)}
    edges = [edge for edge in edges if edge[0] in kinds and edge[2] in kinds]
    own = {name: [] for name in kinds}
    for name, sort, value in constraints:
        if name in kinds and (kinds[name], sort) != ("finset", "name"):
            own[name].append((sort, value.replace("fibration", "index_map")))

    def named(vertex):
        if not COUNTED.fullmatch(vertex):
            return vertex
        sources = sorted((str(named(source)), kind) for source, kind, to in edges if to == vertex)
        return (kinds[vertex], tuple(sorted(own[vertex])), tuple(sources))

    facts = [(named(name), "kind", kind) for name, kind in kinds.items()]
    facts += [(named(name), *constraint) for name in kinds for constraint in own[name]]
    facts += [(named(source), kind, named(target)) for source, kind, target in edges]
    return sorted(map(str, facts))


@each("path", CASES, lambda path: path.stem)
def test_a_schema_is_upstreams(qvrbuild, path):
    """Identities are compared too, except those that upstream's release had none of."""
    wanted = json.loads(path.read_text(encoding="utf-8"))
    options = ["--deductions"] if path.stem.endswith(".deduction") else []
    options += ["--language", wanted["language"]]
    found = Schema(qvrbuild("schema", SHARED / wanted["source"], *options, status=0).json)
    constraints = [
        (name, sort, value)
        for name, kind in found.kinds.items()
        for sort, value in found.constraints(name)
        if (kind, sort) != ("deduction_rule", "identity")
    ]
    assert describe(found.kinds, found.edges, constraints) == describe(
        dict(wanted["vertices"]),
        [(source, kind, target) for source, kind, _, target in wanted["edges"]],
        wanted["constraints"],
    )


def ask_panproto(paths):
    if not PANPROTO_PYTHON.exists():
        pytest.skip("no panproto: run ./dev runtimes")
    protocols = {name: definition(name) for name in PROTOCOLS}
    done = subprocess.run(
        [PANPROTO_PYTHON, Path(__file__).with_name("panproto_worker.py")],
        input=json.dumps({"protocols": protocols, "paths": list(map(str, paths))}),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return json.loads(done.stdout)


def write_schemas(sources, folder):
    """Both schemas of each source, even if it has errors."""
    for number, source in enumerate(sources):
        for options in [["--to=stan"], ["--deductions", "--format=json"]]:
            path = folder / f"{number}{options[0]}.json"
            path.write_text(run_qvrbuild("schema", source, *options).stdout, encoding="utf-8")
            yield path


def assert_panproto_agrees(paths):
    for path, answer in zip(paths, ask_panproto(paths), strict=True):
        schema = Schema(json.loads(path.read_text(encoding="utf-8")))
        edges = sorted(map(list, schema.edges))
        assert answer == {
            "faults": [],
            "kinds": schema.kinds,
            "constraints": {
                name: list(map(list, schema.constraints(name))) for name in schema.kinds
            },
            "edges": edges,
            "outgoing": {name: [e for e in edges if e[0] == name] for name in schema.kinds},
            "incoming": {name: [e for e in edges if e[2] == name] for name in schema.kinds},
        }, path


def test_panproto_takes_every_example(binary, tmp_path):
    sources = sorted([*ROOT.glob("examples/**/*.qvr"), *ROOT.glob("tests/schema/*.qvr")])
    assert len(sources) > 10
    assert_panproto_agrees(list(write_schemas(sources, tmp_path)))


def test_panproto_takes_the_gallery(binary, shared, tmp_path):
    sources = sorted(shared.glob("corpus/gallery/*.qvr"))
    assert len(sources) > 40
    assert_panproto_agrees(list(write_schemas(sources, tmp_path)))


@pytest.mark.parametrize(
    ("right", "wrong"),
    [('"finset"', '"set"'), ('"cardinality"', '"size"'), ('"binds_to"', '"calls"')],
    ids=["kind", "sort", "edge"],
)
def test_both_validators_can_fail(qvrbuild, right, wrong, tmp_path):
    text = qvrbuild("schema", ROOT / "tests/schema/objects.qvr", status=0).stdout
    (tmp_path / "damaged.json").write_text(text.replace(right, wrong))
    assert ask_panproto([tmp_path / "damaged.json"])[0]["faults"]
    with pytest.raises((AssertionError, KeyError)):
        Schema(json.loads(text.replace(right, wrong)))


def test_every_file_has_valid_schemas(binary, shared, full):
    """Whatever its release, and with a gap just if it does not check or has entries withheld."""
    sources = sorted([*shared.glob("cases/**/*.qvr"), *shared.glob("corpus/**/*.qvr")])
    for source in sources[:: 1 if full else 7]:
        result = run_qvrbuild("schema", source, "--to=stan")
        gap = Schema(result.json)["program"].get("gap", "")
        assert (result.returncode == 0) == (gap == "" or " is withheld for " in gap), source
        assert Schema(run_qvrbuild("schema", source, "--deductions").json).own["gap"] == gap

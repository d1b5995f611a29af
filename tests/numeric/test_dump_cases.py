"""Every file of ../shared that checks is the same module once it is dumped and read back."""

import json

from cases import close_to, each, each_case, errors_in
from harness import SHARED
from round_trip import assert_round_trip, dump, outcome

SOURCES = sorted([*SHARED.glob("cases/**/*.qvr"), *SHARED.glob("corpus/**/*.qvr")])


def test_every_valid_file_survives(shared, binary, tmp_path, full):
    valid = []
    for source in SOURCES:
        try:
            if assert_round_trip(source, tmp_path, most_entries=1000 if full else 1):
                valid.append(source)
        except AssertionError as error:
            raise AssertionError(source) from error
    assert len(valid) > 200


def runs_of(case, folder):
    """The arguments of each run that the case describes."""
    for number, run in enumerate(case.fields.get("points", []) + case.fields.get("calls", [])):
        arguments = [json.dumps(argument) for argument in run.get("arguments", [])]
        arguments += [f"--static={name}={term}" for name, term in run.get("static", {}).items()]
        arguments += [f"--fuel={run['fuel']}"] if "fuel" in run else []
        given = {"data": run.get("data", case.fields.get("data")), "site": run.get("sites")}
        for kind, values in given.items():
            if values is not None:
                (folder / f"{kind}{number}.json").write_text(json.dumps(values))
                arguments += [f"--{kind}-file", folder / f"{kind}{number}.json"]
        yield run, arguments


def is_run(case):
    return case["language"] == "0.70" and ("points" in case or "calls" in case)


@each_case(is_run)
def test_the_dump_of_an_entry_runs_as_its_source(qvrbuild, case, tmp_path, full):
    path = tmp_path / "dump.json"
    entry = [case["entry"]] if "entry" in case else []
    if dump(case.source, path, *[f"--entry={name}" for name in entry]) is None:
        assert errors_in(qvrbuild("check", case.source, "--format", "json"))
        return
    for run, arguments in list(runs_of(case, tmp_path))[: None if full else 1]:
        found = outcome("run", path, *entry, *arguments)
        assert found == outcome("run", case.source, *entry, *arguments)
        if found["ok"] and "log_joint" in run:
            assert float(found["log_joint"]) == close_to(run["log_joint"])


def core_of(vertices, edges, constraints):
    """What a schema says of declarations of QIEC, but for hashes."""
    own = {name for name, _ in vertices if name != "program"}
    return (
        sorted(map(tuple, vertices)),
        sorted(edges),
        sorted(
            tuple(row)
            for row in constraints
            if row[0] in own and row[1] not in ("identity", "effects")
        ),
    )


def library_schemas():
    for path in sorted(SHARED.glob("cases/schemas/*.json")):
        fields = json.loads(path.read_text(encoding="utf-8"))
        kinds = {kind for _, kind in fields["vertices"]}
        if "computation_decl" in kinds and "program_entry" not in kinds:
            yield {**fields, "name": path.stem}


@each("wanted", list(library_schemas()), lambda fields: fields["name"])
def test_the_schema_of_a_library_is_upstreams(qvrbuild, wanted, tmp_path):
    (tmp_path / "library.qvr").write_bytes((SHARED / wanted["source"]).read_bytes())
    (tmp_path / "project.yaml").write_text("targets: all\nmodules: [library.qvr]\n")
    qvrbuild("all", cwd=tmp_path, env={"QVRBUILD_CACHE_DIR": None}, status=0)
    found = json.loads((tmp_path / "qvr-out/schema/library.json").read_text(encoding="utf-8"))
    assert core_of(
        [(vertex["id"], vertex["kind"]) for vertex in found["vertices"].values()],
        [(edge["src"], kind, edge["tgt"]) for edge, kind in found["edges"]],
        [
            (name, item["sort"], item["value"])
            for name, items in found["constraints"].items()
            for item in items
        ],
    ) == core_of(
        wanted["vertices"],
        [(source, kind, target) for source, kind, _, target in wanted["edges"]],
        wanted["constraints"],
    )

"""Every file of ../shared that checks is the same module once it is dumped and read back."""

import json

from cases import close_to, each_case
from harness import SHARED, errors_in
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
    return case.is_current and ("points" in case or "calls" in case)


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

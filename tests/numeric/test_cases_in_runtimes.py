"""The cases of ../shared in CmdStan and NumPyro, against the cases' own numbers.

They make one project, so that each runtime starts a few times in all. The gallery and the traps
always run; with --full, so does every other case that compiles.
"""

import json
import math
import shutil

import pytest
from cases import CASES, close_to, each_case, errors_in

TARGETS = ("stan", "numpyro")

# Where a runtime's own density is at fault. Each is expected to fail, and reported so.
RUNTIME_FAULTS = {"families/tails_half_cauchy": "its Cauchy density squares a ratio of 1e203"}


def possible_points(case):
    """A sampler never leaves a latent's support, so no output need score a point outside it."""
    return [point for point in case["points"] if math.isfinite(float(point["log_joint"]))]


def is_scored(case):
    return case["language"] == "0.70" and "points" in case and bool(possible_points(case))


@pytest.fixture(scope="module")
def chosen(qvrbuild, shared, full):
    return [
        case
        for case in filter(is_scored, CASES)
        if case.promised or (full and qvrbuild("check", case.source).returncode == 0)
    ]


@pytest.fixture(scope="module")
def project(chosen, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    modules = []
    for case in chosen:
        (folder / case.folder).mkdir(exist_ok=True)
        shutil.copyfile(case.source, folder / f"{case.name}.qvr")
        (folder / f"{case.name}.json").write_text(json.dumps(case["data"]))
        modules.append(
            {"path": f"{case.name}.qvr", "entry": case["entry"], "data": f"{case.name}.json"}
        )
    settings = {"name": "cases", "targets": TARGETS, "on-refusal": "warn", "checks": "required"}
    (folder / "project.yaml").write_text(json.dumps({**settings, "modules": modules}))
    points = {case.name: [point["sites"] for point in possible_points(case)] for case in chosen}
    (folder / "points.json").write_text(json.dumps(points))
    return folder


@pytest.fixture(scope="module")
def results(qvrbuild, runtimes, project):
    result = qvrbuild(
        "verify", "--at=points.json", "--format=json", cwd=project, env=runtimes, timeout=3600
    )
    assert not errors_in(result)
    return {(row["module"], row["target"]): row for row in result.json["results"]}


def assert_matches(row, case):
    # Everything in the gallery must build. Elsewhere a target may refuse, but may not be wrong.
    if row["status"] == "refused" and case.folder != "gallery":
        return
    assert row["status"] == "pass", row["reason"]
    found = [float(point["runtime"]) for point in row["points"]]
    assert found == [close_to(point["log_joint"]) for point in possible_points(case)]


def test_every_output_passes_its_checker(qvrbuild, runtimes, project):
    report = qvrbuild("all", "--format", "json", cwd=project, env=runtimes, status=0).json
    outputs = [path for target in TARGETS for path in project.glob(f"qvr-out/{target}/*/*")]
    assert outputs
    assert report["checks"] == {"passed": len(outputs), "failed": 0, "skipped": 0}


@pytest.mark.parametrize("target", TARGETS)
@each_case(lambda case: case.promised and is_scored(case))
def test_promised_case_matches(results, case, target):
    assert_matches(results[case.name, target], case)


@pytest.mark.full
@pytest.mark.parametrize("target", TARGETS)
@each_case(lambda case: not case.promised and is_scored(case))
def test_other_case_matches_if_it_compiles(request, results, chosen, case, target):
    if case not in chosen:
        pytest.skip("not supported yet")
    if case.name in RUNTIME_FAULTS:
        request.applymarker(pytest.mark.xfail(reason=RUNTIME_FAULTS[case.name], strict=True))
    assert_matches(results[case.name, target], case)

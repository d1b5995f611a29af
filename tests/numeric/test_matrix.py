"""Models by targets, in the real runtimes: all cells with --full, and otherwise a seeded share.

The cells that the run has selected make one project, so each is verified once and each runtime
starts a few times in all.
"""

import dataclasses
import functools
import random

import gallery
import matrix
import pytest
from cases import close_to
from harness import SHARED, TARGETS, skip_for_runtime
from support import COUNTED_GROUPS, is_listed, read_page
from target_limits import REFUSALS, UNREACHABLE, feature_of, within_reach

# The share of each target's cells that runs without --full: less of those that compile each model.
SHARES = {"stan": 0.06, "numpyro": 0.06, "pymc": 0.08, "edward2": 0.12, "webppl": 0.08}
USUAL_SHARE = 0.3
LEAST_EMITTED = 0.97
LEAST_GALLERY_CELLS = 430


@functools.cache
def every_cell():
    return matrix.all_cells()


def share_of(target, seed):
    """Some of each group, so that no tier goes untried."""
    groups = {}
    for cell in every_cell():
        if cell[1] == target:
            groups.setdefault(cell[0].group, []).append(cell)
    chooser = random.Random(f"{seed} {target}")
    share = SHARES.get(target, USUAL_SHARE)
    for cells in groups.values():
        yield from chooser.sample(cells, max(1, round(share * len(cells))))


def pytest_generate_tests(metafunc):
    if "cell" in metafunc.fixturenames:
        option = metafunc.config.getoption
        sample = (cell for target in TARGETS for cell in share_of(target, option("--seed")))
        cells = every_cell() if option("--full") else list(sample)
        metafunc.parametrize("cell", cells, ids=lambda cell: f"{cell[1]}-{cell[0].name}")


@pytest.fixture(scope="module")
def built(request, binary, tmp_path_factory):
    """What `all` and the checkers make of the selected cells."""
    return matrix.build_cells(tmp_path_factory.mktemp("built"), matrix.selected(request, "cell"))


@pytest.fixture(scope="module")
def verified(request, full, built, tmp_path_factory):
    cells = matrix.selected(request, "cell")
    rows = matrix.verify_cells(tmp_path_factory.mktemp("verified"), cells)
    if full:
        matrix.save(rows, built)
    return {(row["module"], row["target"]): row for row in rows}


def test_the_checker_accepts(built, cell):
    model, target = cell
    output = built[model.name, target]
    assert output["complaint"] is None
    if output["digest"] and not output["checked"]:
        pytest.skip(f"the checker of {target} is absent: run ./dev runtimes")


def test_the_runtime_agrees(verified, built, cell):
    model, target = cell
    row = verified[model.name, target]
    if row["status"] == "skipped":
        skip_for_runtime(row)
    if row["status"] == "refused":
        assert built[model.name, target]["refusals"]
        return
    assert row["status"] == "pass", matrix.describe(row)
    # A case's numbers come from outside this project.
    for point, wanted in zip(row["points"], within_reach(model, target).points, strict=False):
        assert float(point["runtime"]) - row["predicted_offset"] == close_to(wanted["log_joint"])


@pytest.mark.full
def test_no_point_is_left_out_that_would_pass(shared, tmp_path):
    models = {model.name: model for model, _ in every_cell()}
    cells = []
    for (target, name), (numbers, _) in UNREACHABLE.items():
        for number in numbers:
            model = models[name]
            alone = {"name": f"{name}_{target}_{number}", "points": (model.points[number - 1],)}
            cells.append((dataclasses.replace(model, **alone), target))
    rows = matrix.verify_cells(tmp_path, cells)
    assert [row["module"] for row in rows if row["status"] == "pass"] == []


@pytest.fixture(scope="module")
def emitted(binary, tmp_path_factory):
    return matrix.build_cells(tmp_path_factory.mktemp("emitted"), every_cell(), "--no-check")


def test_each_refusal_has_a_reason_in_the_target(emitted):
    unexplained = [
        (name, target, output["codes"])
        for (name, target), output in emitted.items()
        if not output["digest"]
        and not (
            output["refusals"]
            and all((target, feature_of(code)) in REFUSALS for code in output["refusals"])
        )
    ]
    assert unexplained == []


def test_nearly_every_case_is_emitted(emitted, shared):
    counted = [out for (name, _), out in emitted.items() if name.startswith(COUNTED_GROUPS)]
    assert len(counted) > len(TARGETS) * len(list(SHARED.glob("cases/families/*.qvr")))
    assert sum(bool(output["digest"]) for output in counted) >= LEAST_EMITTED * len(counted)


def test_every_gallery_program_is_emitted_unless_it_searches(emitted, shared):
    cells = [emitted[name, target] for name in gallery.modelled_names() for target in TARGETS]
    features = {feature_of(code) for cell in cells for code in cell["refusals"]}
    assert features == {"search"}
    assert sum(bool(cell["digest"]) for cell in cells) >= LEAST_GALLERY_CELLS


def test_the_support_page_has_todays_refusals(emitted, shared):
    """If this fails, run the matrix with --resume, and then support.py."""
    listed = read_page()
    today = {cell: bool(out["digest"]) for cell, out in emitted.items() if is_listed(cell[0])}
    assert listed == today

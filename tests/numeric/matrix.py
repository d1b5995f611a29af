"""Verifies models on targets: the cells of the support matrix.

As a script, it prints the failures, the refusals and a count. A model's name starts with its group.
families/, gallery/, traps/ and fixtures/ are cases of ../shared, with their own data and points.
uncased/ are the files of the gallery that have no such case, on simulated data.
constructs/, models/, examples/, names/ and random/ are the project's own.
"""

import argparse
import collections
import fnmatch
import hashlib
import json
import math
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from cases import CASES
from gallery import uncased_models
from harness import BINARY, TARGETS, run_qvrbuild, runtime_settings
from hostile_names import hostile_models, model_of_own_words
from own_models import Model, every_cell, own_models, write_project
from random_programs import random_program
from target_limits import within_reach

SAVED = BINARY.parent.parent / "matrix"
POINTS = 3
RANDOM_PROGRAMS = 24
# A start of a runtime can take long on a machine that is busy with other suites.
PATIENCE = "--time-limit=3600"
FINGERPRINT_LINE = re.compile(rb"^[#/;]+ Fingerprint: [0-9a-f]{32}\n", re.MULTILINE)


def model_of_case(case):
    """A sampler never leaves a latent's support, so no output need score a point outside it."""
    points = [point for point in case["points"] if math.isfinite(float(point["log_joint"]))]
    source = case.source.read_text(encoding="utf-8")
    language = None if case.is_current else case["language"]
    return Model(case.name, source, case["entry"], case["data"], tuple(points), language=language)


def case_models():
    taken = [case for case in CASES if case.is_current or case.folder == "gallery"]
    models = [model_of_case(case) for case in taken if "points" in case]
    return [model for model in models if model.points]


def all_cells(targets=TARGETS, random_programs=RANDOM_PROGRAMS):
    models = [*case_models(), *uncased_models(), *own_models(), *hostile_models()]
    models += [
        Model(f"random/seed_{seed}", random_program(seed)) for seed in range(random_programs)
    ]
    own_words = [(model_of_own_words(target), target) for target in targets]
    return every_cell(models, targets) + own_words


def run_in(folder, *arguments):
    return run_qvrbuild(
        *arguments, "--format=json", cwd=folder, env=runtime_settings(), timeout=None
    ).json


def verify_cells(folder, cells, points=None, options=()):
    """The results of `verify`, each with the diagnostics of its module."""
    names = {within_reach(model, target).name: model.name for model, target in cells}
    cells = [(within_reach(model, target), target) for model, target in cells]
    write_project(folder, cells)
    given = {
        model.name: [point["sites"] for point in model.points[:points]]
        for model, _ in cells
        if model.points
    }
    (folder / "points.json").write_text(json.dumps(given))
    count = f"--points={points or POINTS}"
    report = run_in(folder, "verify", "--at=points.json", count, PATIENCE, *options)
    assert "results" in report, report["diagnostics"]
    by_file = collections.defaultdict(list)
    for diagnostic in report["diagnostics"]:
        by_file[diagnostic["file"]].append(diagnostic)
    for row in report["results"]:
        row["diagnostics"] = by_file[f"{row['module']}.qvr"] + by_file[f"{row['module']}.json"]
        row["module"] = names[row["module"]]
    return report["results"]


def verify(folder, models, targets, points=None, options=()):
    return verify_cells(folder, every_cell(models, targets), points, options)


def digest_of(module):
    """Of the output for the module at this path, whose stem a target may respell; or None.

    The line that names the fingerprint is left out, since no runtime reads it.
    """
    stems = (module.name, module.name.replace("-", "_"), f"{module.name}_model")
    paths = [path for stem in stems for path in module.parent.glob(f"{stem}.*")]
    if not paths:
        return None
    return hashlib.sha256(FINGERPRINT_LINE.sub(b"", paths[0].read_bytes(), count=1)).hexdigest()


def build_target(folder, target, *options):
    """What `all` makes of each module of the project for one target.

    That is its output's digest or else its refusals, its warnings, and its checker's complaints.
    """
    report = run_in(folder, "all", "--target", target, PATIENCE, *options)
    listed = json.loads((folder / "project.yaml").read_text())["modules"]
    unchecked = report["checks"]["skipped"] > 0
    # This is placed in an output, not in a module, so it counts against them all.
    broke = next(
        (d["message"] for d in report["diagnostics"] if d["code"] == "checker-broke"), None
    )
    built = {}
    for module in (module for module in listed if target in module["targets"]):
        name = module["path"].removesuffix(".qvr")
        said = {
            d["code"]: d["message"] for d in report["diagnostics"] if d["file"] == module["path"]
        }
        complaint = said.get("check-failed") or broke
        built[name] = {
            "digest": digest_of(folder / "qvr-out" / target / name),
            "refusals": {code: text for code, text in said.items() if code.startswith("qiec:")},
            "codes": sorted(said),
            "complaint": complaint,
            "checked": not unchecked and not complaint,
        }
    return built


def build_cells(folder, cells, *options):
    """build_target for each cell, by the model's name and the target."""
    write_project(folder, cells)
    return {
        (name, target): built
        for target in sorted({target for _, target in cells})
        for name, built in build_target(folder, target, *options).items()
    }


def load_saved(target):
    path = SAVED / f"{target}.json"
    return json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}


def save(rows, built):
    """Adds to the results that support.py reads."""
    SAVED.mkdir(exist_ok=True)
    for target in {row["target"] for row in rows}:
        saved = load_saved(target)
        for row in (row for row in rows if row["target"] == target):
            kept = {key: row[key] for key in ("status", "evidence", "gradient", "draw", "reason")}
            saved[row["module"]] = kept | built[row["module"], target]
        (SAVED / f"{target}.json").write_text(json.dumps(saved, indent=1, sort_keys=True))


def unsettled(cells, built):
    """Those whose output, as it is now, has no pass saved."""
    saved = {target: load_saved(target) for target in TARGETS}

    def is_settled(name, target):
        row = saved[target].get(name, {})
        return row.get("status") == "pass" and row["digest"] == built[name, target]["digest"]

    return [(model, target) for model, target in cells if not is_settled(model.name, target)]


def selected(request, argument):
    """Each value of an argument, once, among the tests that will run from a fixture's file."""
    items = [item for item in request.session.items if item.path == request.path]
    given = [item.callspec.params for item in items if hasattr(item, "callspec")]
    return list(dict.fromkeys(each[argument] for each in given if argument in each))


def describe(row):
    lines = [f"{row['status']:8}{row['target']:8} {row['module']}"]
    lines += [line[:300] for line in (row["reason"] or "").splitlines() if line][:8]
    if not row["points"]:
        lines += [f"{item['code']}: {item['message']}" for item in row["diagnostics"][:3]]
    elif row["job"]:
        lines.append(f"in {row['job']}")
    return "\n    ".join(lines)


def assert_all_pass(rows):
    failures = [describe(row) for row in rows if row["status"] != "pass"]
    assert rows and not failures, "\n".join(failures)


def print_summary(rows, built):
    """Gives whether nothing failed."""
    for row in rows:
        if row["status"] in ("fail", "refused"):
            print(describe(row))
    complaints = [cell["complaint"] for cell in built.values() if cell["complaint"]]
    skips = {f"skipped: {row['reason']}" for row in rows if row["status"] == "skipped"}
    counts = collections.Counter(row["status"] for row in rows)
    total = ", ".join(f"{counts[key]} {key}" for key in ("pass", "fail", "refused", "skipped"))
    print(*complaints, *sorted(skips), total, sep="\n")
    return counts["fail"] == 0 and not complaints


def matches(name, pattern):
    return any(fnmatch.fnmatchcase(name, form % pattern) for form in ("%s", "%s/*", "*/%s"))


def read_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("patterns", nargs="*", metavar="NAME-PATTERN", help="such as gallery, exam or 'tails_*'")
    add("--target", action="append", choices=TARGETS, help="may be repeated")
    add("--points", type=int, metavar="N", help="at most N for each model")
    add("--random", type=int, default=RANDOM_PROGRAMS, metavar="N", help="how many random programs")
    add("--keep", type=Path, metavar="DIR", help="leave the project and its jobs here")
    add("--save", action="store_true", help="run the checkers too, and save for support.py")
    add("--resume", action="store_true", help="--save, but for outputs that have a pass saved")
    add("-j", "--jobs", default="1", metavar="N", help="runtimes at once (1)")
    arguments = parser.parse_args()
    cells = all_cells(arguments.target or TARGETS, arguments.random)
    for pattern in arguments.patterns:
        if not any(matches(model.name, pattern) for model, _ in cells):
            parser.error(f"no model matches {pattern}")
    patterns = arguments.patterns or ["*"]
    return arguments, [cell for cell in cells if any(matches(cell[0].name, p) for p in patterns)]


def main():
    arguments, cells = read_arguments()
    jobs = f"--jobs={arguments.jobs}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        built = build_cells(folder, cells, jobs) if arguments.save or arguments.resume else {}
        cells = unsettled(cells, built) if arguments.resume else cells
        options = [jobs, *(["--keep=jobs"] if arguments.keep else [])]
        rows = verify_cells(folder, cells, arguments.points, options) if cells else []
    if built:
        save(rows, built)
    return 0 if print_summary(rows, built) else 1


if __name__ == "__main__":
    sys.exit(main())

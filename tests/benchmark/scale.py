"""Times `all` on large projects, beside the plain tools that do the least such work could take.

Run it with `./dev benchmark --scale`. It needs Linux, and about 8 GB under $TMPDIR.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import BINARY, SHARED, TARGETS, runtime_settings
from monorepo import module_path, module_text, write_project
from tables import row, table

COLD_ROUNDS = 3
WARM_ROUNDS = 11
ONE_TARGET = "stan"
MODULES_TO_CHECK = 200
MOST_BYTES = 300e6

ALL = (BINARY, "all")
# No file is that large, so it stats each and prints nothing.
FIND = ("find", "models", "qvr-out", "-size", "+1G")
COPY = ("cp", "-r", "qvr-out", "copy")
NINJA = ("ninja", "-C", "qvr-out")
ENVIRONMENT = {
    **os.environ,
    **{name: str(value) for name, value in runtime_settings().items()},
    "QVRBUILD_CACHE_DIR": "",
    "QVRBUILD_CACHE_READ_ONLY": "",
    "QVRBUILD_CACHE_SIZE": "",
}


class Cost(NamedTuple):
    """Of a process and all that it starts."""

    elapsed: float
    processor: float
    peak: int  # the bytes of the largest, which are never fewer than this script's own
    started_any: bool
    output: str


def measure(root, command, settings=None):
    with open(root / "output", "w+") as output, open(root / "diagnostics", "w") as diagnostics:
        start = time.perf_counter()
        variables = ENVIRONMENT | (settings or {})
        child = subprocess.Popen(
            command, cwd=root, env=variables, stdout=output, stderr=diagnostics
        )
        os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
        elapsed = time.perf_counter() - start
        faults_of_children = (
            Path(f"/proc/{child.pid}/stat").read_text().rpartition(")")[2].split()[8]
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        if child.returncode != 0:
            sys.exit(f"{command} failed:\n{(root / 'diagnostics').read_text()[-2000:]}")
        output.seek(0)
        processor = usage.ru_utime + usage.ru_stime
        started_any = faults_of_children != "0"
        return Cost(elapsed, processor, usage.ru_maxrss * 1024, started_any, output.read(1000))


def build(root, compiled, written, settings=None):
    cost = measure(root, ALL, settings)
    if (
        f"modules: {compiled} compiled" not in cost.output
        or f" {written} written" not in cost.output
    ):
        sys.exit(f"wanted {compiled} compiled and {written} written, found:\n{cost.output}")
    return cost


def combine(choose, costs):
    elapsed, processor, peaks, started, _ = zip(*costs, strict=True)
    return Cost(choose(elapsed), choose(processor), max(peaks), any(started), "")


def in_turns(runs):
    """They take turns, so that a busy spell of the machine falls on all of them."""
    costs = [{name: run() for name, run in runs.items()} for _ in range(WARM_ROUNDS)]
    return {name: combine(statistics.median, [each[name] for each in costs]) for name in runs}


def clear(root, *folders):
    subprocess.run(["rm", "-rf", *folders], cwd=root, check=True)


def check_distinct(root, count):
    fingerprints = set()
    for path in (root / "qvr-out/schema").rglob("*.json"):
        own = json.loads("{" + "".join(path.read_text().rpartition('"qvrbuild":')[1:]))["qvrbuild"]
        fingerprints.add(own["entries"][own["entry"]]["fingerprint"])
    if len(fingerprints) != count:
        sys.exit(f"{count} modules have only {len(fingerprints)} densities")


def time_project(root, count, targets, with_ninja=False):
    files = len(targets) + 1
    write_project(root, count, targets)
    revisions = iter(range(1, WARM_ROUNDS + 1))

    def cold():
        clear(root, "qvr-out", ".qvr-cache")
        os.sync()
        # A long round may push them out of memory, where a fresh checkout has them at any size.
        for number in range(count):
            module_path(root, number).read_bytes()
        return build(root, count, count * files)

    def copy():
        os.sync()
        cost = measure(root, COPY)
        clear(root, "copy")
        return cost

    def edit():
        module_path(root, count // 2).write_text(module_text(count // 2, next(revisions)))
        return build(root, 1, files)

    def quickest(run):
        return combine(min, [run() for _ in range(COLD_ROUNDS)])

    costs = {"cold": quickest(cold)}
    check_distinct(root, count)
    warm = {"same": lambda: build(root, 0, 0), "find": lambda: measure(root, FIND)}
    if len(targets) > 1:
        costs["copy"] = quickest(copy)
    os.sync()
    costs |= in_turns(warm | {"edit": edit})
    return costs | (time_ninja(root) if with_ninja else {})


def time_ninja(root):
    """The manifest's first run takes a process for each module, and is not timed."""
    measure(root, (BINARY, "ninja"))
    measure(root, NINJA)

    def idle():
        cost = measure(root, NINJA)
        if "no work to do" not in cost.output:
            sys.exit(f"Ninja has work to do:\n{cost.output}")
        return cost

    return in_turns({"ninja": idle, "beside ninja": lambda: build(root, 0, 0)})


def time_checks(root):
    """Gives our processor time in a cold build, the checkers', and the cost of the next build."""
    write_project(root, MODULES_TO_CHECK, TARGETS, checks="auto")
    log, worker, ninja = root / "checkers", root / "worker", root / "ninja"
    stopwatch = shlex.join(map(str, (BINARY.parent / "stopwatch", "children", log, BINARY)))
    worker.write_text(f'#!/bin/sh\nexec {stopwatch} "$@"\n')
    ninja.write_text(f'#!/bin/sh\nQVRBUILD_WORKER={shlex.quote(str(worker))} exec ninja "$@"\n')
    worker.chmod(0o755)
    ninja.chmod(0o755)
    written = MODULES_TO_CHECK * (len(TARGETS) + 1)
    cold = build(root, MODULES_TO_CHECK, written, {"QVRBUILD_NINJA": str(ninja)})
    theirs = sum(map(float, log.read_text().split()))
    return cold._replace(processor=cold.processor - theirs), theirs, build(root, 0, 0)


def in_new_folder(task, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        return task(Path(folder), *arguments)


def show_sizes(count):
    table("Modules", "Set", "Modules", "Mean size", "Without comments and blank lines")
    gallery = [path.read_text() for path in SHARED.glob("corpus/gallery/*.qvr")]
    for name, texts in (("Generated", map(module_text, range(count))), ("Gallery", gallery)):
        sizes = [(len(text.encode()), code_size(text)) for text in texts]
        if sizes:
            means = map(statistics.mean, zip(*sizes, strict=True))
            row(name, f"{len(sizes):,}", *(f"{mean:,.0f} B" for mean in means))


def code_size(text):
    return sum(len(line) + 1 for line in text.splitlines() if line.strip()[:1] not in ("", "#"))


def show_costs(count, targets, costs):
    times = (costs.get(name) for name in ("cold", "copy", "same", "edit", "find"))
    cells = (f"{cost.elapsed:.3f} ({cost.processor:.3f})" if cost else "" for cost in times)
    row(f"{count:,}", str(len(targets)), *cells, f"{peak_of(costs) / 1e6:.0f} MB")


def peak_of(costs):
    return max(costs[name].peak for name in ("cold", "same", "edit"))


def verdict(holds):
    return "holds" if holds else "**misses**"


def show_ratio(name, cost, measure_name, yardstick, most):
    ratio = cost.elapsed / yardstick.elapsed
    cells = (f"{ratio:.2f}", f"{cost.processor / yardstick.processor:.2f}", str(most))
    row(name, measure_name, *cells, verdict(ratio <= most))


def show_growth(targets, count, small, large):
    for name, run in (("cold", "cold"), ("no change", "same")):
        title = f"{name}, {count:,} modules by {len(targets)}"
        show_ratio(title, large[run], "a tenth of the modules", small[run], 12)


def compare_scale(count, with_largest):
    show_sizes(count)
    columns = ("Cold", "`cp -r`", "No change", "One edit", "`find`", "Peak memory")
    table("Seconds elapsed (and of the processor)", "Modules", "Targets", *columns)
    plans = [(count // 10, TARGETS), (count, TARGETS, True)]
    if with_largest:
        plans += [(count, [ONE_TARGET]), (count * 10, [ONE_TARGET])]
    results = []
    for plan in plans:
        results.append(in_new_folder(time_project, *plan))
        show_costs(*plan[:2], results[-1])

    title = f"Ratios at {count:,} modules by {len(TARGETS)} targets"
    table(title, "Run", "Beside", "Elapsed", "Processor", "At most", "Result")
    costs = results[1]
    show_ratio("cold", costs["cold"], "`cp -r` of its outputs", costs["copy"], 3)
    show_ratio("no change", costs["same"], "`find`", costs["find"], 1.5)
    ninja = f"Ninja's own, of {costs['ninja'].elapsed:.3f} s"
    show_ratio("no change", costs["beside ninja"], ninja, costs["ninja"], 1)
    show_ratio("one edit", costs["edit"], "`find`", costs["find"], 2)
    show_growth(TARGETS, count, *results[:2])
    if with_largest:
        show_growth([ONE_TARGET], count * 10, *results[2:])
    peak = max(map(peak_of, results))
    print(f"\nThe largest process of any build took {peak / 1e6:.0f} MB,", end=" ")
    print(f"where {MOST_BYTES / 1e6:.0f} MB is the most: {verdict(peak <= MOST_BYTES)}.")


def compare_checks():
    ours, theirs, second = in_new_folder(time_checks)
    counts = ours.output.splitlines()[-1].removeprefix("checks:").strip()
    print(f"\n## With checks on\n\n{MODULES_TO_CHECK} modules by {len(TARGETS)} targets: {counts}.")
    if theirs > 0:
        share = ours.processor / theirs
        print(f"A cold build takes {ours.processor:.2f} s of our own,", end=" ")
        print(f"{share:.3f} of the checkers' {theirs:.1f} s: {verdict(share < 0.1)}.")
    print(f"A second build starts no process: {verdict(not second.started_any)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--modules", type=int, default=10_000, help="the middle size (10,000)")
    parser.add_argument("--no-largest", action="store_true", help="leave out ten times that")
    parser.add_argument("--only", choices=("ratios", "checks"), help="leave out the other")
    options = parser.parse_args()
    if options.only != "checks":
        compare_scale(options.modules, not options.no_largest)
    if options.only != "ratios":
        compare_checks()


if __name__ == "__main__":
    main()

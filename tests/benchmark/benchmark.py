"""Times qvrbuild beside Quivers on the same models, and measures how it grows with its input.

Run it with `./dev benchmark`. It prints the tables of docs/performance.md.
"""

import argparse
import contextlib
import csv
import importlib.metadata
import io
import json
import math
import resource
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import BINARY, ROOT, SHARED, TARGETS, run_qvrbuild, stopwatch
from history import compare_diff
from large_models import GROWTH, SMALL_MODEL
from tables import row, table

PAIRS = """\
object Word : FinSet 1

deduction Pairs : Word -> Word [semiring=LogProb, start=S]
    atoms span, S, leaf
    rule pair : span(I, K, S), span(K, J, S) |- span(I, J, S)
    lexicon
        "a" : S = leaf
"""
LENGTHS = (10, 20, 40, 70, 100, 140, 200)
LONGEST_FOR_UPSTREAM = 40
SHORTEST_TO_FIT = 20
REPEATS = 5

OLD_RELEASE = "0.10.0"
OLD_MODEL = """\
object Row : 20

program level : Row -> Row
    mu <- Normal(0.0, 1.0)
    observe y : Row <- Normal(mu, 1.0)
    return mu

export level
"""
FILE_COUNTS = (1_000, 3_000, 10_000)


def upstream_seconds(source):
    """To parse once and emit for each target; or None if it refuses any."""
    from quivers.dsl.parser import parse
    from quivers.transpile import transpile

    start = time.process_time()
    try:
        module = parse(source)
        for target in TARGETS:
            transpile(module, target=target)
    except Exception:
        return None
    return time.process_time() - start


def compare_speed(paths):
    table("Source to all eleven targets, in process", "Model", "qvrbuild", "Quivers", "Ratio")
    # This leaves its lazy imports and the loading of its grammars out of the times.
    if upstream_seconds(SMALL_MODEL) is None:
        sys.exit("Quivers refuses the small model")
    pairs = []
    for path in paths:
        ours = stopwatch("transpile", "all", path)
        theirs = ours and upstream_seconds(path.read_text(encoding="utf-8"))
        if theirs:
            pairs.append((ours[0], theirs, theirs / ours[0]))
            speed_row(path.stem, *pairs[-1])
    if not pairs:
        sys.exit("there is no model that both emit")
    medians = map(statistics.median, zip(*pairs, strict=True))
    speed_row(f"**Median of the {len(pairs)} that both emit, of {len(paths)}**", *medians)


def speed_row(name, ours, theirs, ratio):
    row(name, f"{ours * 1e6:,.0f} us", f"{theirs * 1e3:,.0f} ms", f"{ratio:,.0f}")


def compare_processes(path, with_upstream):
    table("One process for one small model", "Program", "Time", "Peak memory")
    programs = [BINARY, *([Path(sys.executable).parent / "qvr"] if with_upstream else [])]
    for program in programs:
        seconds, peak = stopwatch("process", program, "transpile", "--to", "stan", path)
        row(program.name, f"{seconds * 1e3:,.1f} ms", f"{peak / 1e6:,.1f} MB")


def show_growth(path):
    table("Growth", "Model", "Size", "Source", "To Stan", "To NumPyro", "Peak memory")
    for name, (write, sizes) in GROWTH.items():
        for size in sizes:
            length = path.write_text(write(size))
            times, peaks = [], []
            for target in ("stan", "numpyro"):
                times.append(f"{stopwatch('transpile', target, path)[0] * 1e3:,.2f} ms")
                peaks.append(stopwatch("process", BINARY, "transpile", "--to", target, path)[1])
            row(name, f"{size:,}", f"{length / 1e3:,.1f} kB", *times, f"{max(peaks) / 1e6:.1f} MB")


def show_fingerprints(path, models):
    table("Fingerprints", "Model", "Fingerprint", "Share of one target", "Share of all eleven")

    def measure(source):
        times = [stopwatch("transpile", target, source) for target in ("stan", "all")]
        own = all(times) and stopwatch("fingerprint", source)[0]
        return own and (own, *(own / whole[0] for whole in times))

    def show(name, own, *shares):
        row(name, f"{own * 1e6:,.0f} us", *(f"{share:.1%}" for share in shares))

    measured = list(filter(None, map(measure, models)))
    if measured:
        medians = map(statistics.median, zip(*measured, strict=True))
        show(f"Median of the {len(measured)} that all targets take", *medians)
    for name in ("Chained draws", "Chained lets"):
        write, sizes = GROWTH[name]
        for size in sizes[:2]:
            path.write_text(write(size))
            show(f"{name}, {size:,}", *measure(path))


def check_parse(who, length, found, tolerance):
    """Every bracketing is a parse, so there is a Catalan number of them."""
    wanted = math.log(math.comb(2 * length - 2, length - 1) // length)
    if not math.isclose(found, wanted, rel_tol=tolerance):
        sys.exit(f"{who} gives {found} for {length} tokens, and not {wanted}")


def chart_seconds(path, data, length):
    measured = stopwatch("run", path, "Pairs__run", data) or sys.exit("the parse failed")
    check_parse("qvrbuild", length, measured[1], 1e-12)
    return measured[0]


def agenda_seconds(agenda, length):
    start = time.process_time()
    weight = agenda(["a"] * length).goal_weight()
    seconds = time.process_time() - start
    check_parse("Quivers", length, float(weight), 1e-5)
    return seconds


def load_agenda():
    import torch
    from quivers.dsl import loads

    # Idle threads would count against its processor time.
    torch.set_num_threads(1)
    return loads(PAIRS).deductions["Pairs"]


def compare_parsing(path, with_upstream):
    path.write_text(PAIRS)
    agenda = load_agenda() if with_upstream else None
    table("Parsing", "Tokens", "qvrbuild", "Peak memory", "Quivers", "Ratio")
    logs = []
    for length in LENGTHS:
        tokens = ["a"] * length
        data = json.dumps({"tokens": tokens})
        ours = min(chart_seconds(path, data, length) for _ in range(REPEATS))
        peak = stopwatch("process", BINARY, "run", path, "Pairs__run", json.dumps(tokens))[1]
        beside = ["", ""]
        if agenda is not None and length <= LONGEST_FOR_UPSTREAM:
            theirs = min(agenda_seconds(agenda, length) for _ in range(REPEATS))
            beside = [f"{theirs * 1e3:,.1f} ms", f"{theirs / ours:,.0f}"]
        row(str(length), f"{ours * 1e3:,.3f} ms", f"{peak / 1e6:.1f} MB", *beside)
        if length >= SHORTEST_TO_FIT:
            logs.append((math.log(length), math.log(ours)))
    exponent = statistics.linear_regression(*zip(*logs, strict=True)).slope
    print(f"\nFrom {SHORTEST_TO_FIT} tokens on, time grows as length to the power {exponent:.2f}.")


def our_migration_seconds(folder):
    """A whole process, which checks each file before it writes it."""
    arguments = ("migrate", "--from", OLD_RELEASE, folder)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run_qvrbuild(*arguments, status=0)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def qvr(*arguments):
    """Its exit status, in this process so that its start is not counted."""
    from quivers.cli import main as qvr_main

    sys.argv = ["qvr", *map(str, arguments)]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        return qvr_main()


def upstream_migration_seconds(folder):
    start = time.process_time()
    if qvr("migrate", "--from", f"v{OLD_RELEASE}", folder) or qvr("check", *folder.glob("*.qvr")):
        sys.exit("Quivers cannot migrate and check the old models")
    return time.process_time() - start


def old_models():
    """The public files of that release which both migrate; or else one of our own."""
    labels = SHARED / "corpus/history/LABELS.tsv"
    rows = csv.DictReader(
        labels.read_text().splitlines() if labels.exists() else [], delimiter="\t"
    )
    wanted = {"language": OLD_RELEASE, "upstream_migrate": "ok"}
    paths = [labels.parent / row["file"] for row in rows if wanted.items() <= row.items()]
    arguments = ("migrate", "--from", OLD_RELEASE, "--dry-run")
    paths = [path for path in paths if run_qvrbuild(*arguments, path).returncode == 0]
    return [path.read_text(encoding="utf-8") for path in paths] or [OLD_MODEL]


def time_migration(measure, sources, count):
    with tempfile.TemporaryDirectory() as folder:
        for index in range(count):
            (Path(folder) / f"{index}.qvr").write_text(sources[index % len(sources)], "utf-8")
        return measure(Path(folder))


def compare_migration(with_upstream):
    sources = old_models()
    title = f"Migrating {len(sources)} models of {OLD_RELEASE}, and copies of them"
    table(title, "Files", "qvrbuild", "For each file", "Quivers", "Ratio")
    for count in (len(sources), *FILE_COUNTS):
        ours = min(time_migration(our_migration_seconds, sources, count) for _ in range(3))
        beside = ["", ""]
        if with_upstream and count == len(sources):
            # The first file loads its grammars and its lazy imports.
            time_migration(upstream_migration_seconds, sources, 1)
            theirs = time_migration(upstream_migration_seconds, sources, count)
            beside = [f"{theirs * 1e3:,.0f} ms", f"{theirs / ours:,.0f}"]
        row(f"{count:,}", f"{ours * 1e3:,.1f} ms", f"{ours / count * 1e6:,.0f} us", *beside)


def default_models():
    folders = [ROOT / "examples", ROOT / "tests/models", SHARED / "corpus/gallery"]
    return [path for folder in folders for path in sorted(folder.glob("*.qvr"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="default: all that can be found")
    parser.add_argument("--alone", action="store_true", help="leave out Quivers")
    parser.add_argument("--parsing", action="store_true", help="time nothing but parsing")
    parser.add_argument("--migration", action="store_true", help="time nothing but `migrate`")
    parser.add_argument("--diff", action="store_true", help="time nothing but `diff`")
    options = parser.parse_args()
    if options.diff:
        compare_diff()
        return
    if not options.alone:
        print(f"Beside Quivers {importlib.metadata.version('quivers')}; processor time.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.qvr"
        if not options.parsing and not options.migration:
            if not options.alone:
                compare_speed(options.models or default_models())
            path.write_text(SMALL_MODEL)
            compare_processes(path, with_upstream=not options.alone)
            show_growth(path)
            show_fingerprints(path, options.models or default_models())
        if not options.migration:
            compare_parsing(path, with_upstream=not options.alone)
    if not options.parsing:
        compare_migration(with_upstream=not options.alone)
    if not options.parsing and not options.migration:
        compare_diff()


if __name__ == "__main__":
    main()

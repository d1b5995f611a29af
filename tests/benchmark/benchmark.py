"""Times qvrbuild beside Quivers on the same models, and measures how it grows with its input.

Run it with `./dev benchmark`. It prints the tables of docs/performance.md.
"""

import argparse
import importlib.metadata
import json
import math
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from harness import BINARY, ROOT, SHARED, TARGETS, stopwatch
from large_models import GROWTH, SMALL_MODEL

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


def table(title, *columns):
    print(f"\n## {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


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


def default_models():
    folders = [ROOT / "examples", ROOT / "tests/models", SHARED / "corpus/gallery"]
    return [path for folder in folders for path in sorted(folder.glob("*.qvr"))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path, help="default: all that can be found")
    parser.add_argument("--alone", action="store_true", help="leave out Quivers")
    parser.add_argument("--parsing", action="store_true", help="time nothing but parsing")
    options = parser.parse_args()
    if not options.alone:
        print(f"Beside Quivers {importlib.metadata.version('quivers')}; processor time.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.qvr"
        if not options.parsing:
            if not options.alone:
                compare_speed(options.models or default_models())
            path.write_text(SMALL_MODEL)
            compare_processes(path, with_upstream=not options.alone)
            show_growth(path)
        compare_parsing(path, with_upstream=not options.alone)


if __name__ == "__main__":
    main()

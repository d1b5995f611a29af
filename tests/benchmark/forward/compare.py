"""Times the gradient of a generated hidden Markov model beside the same one written directly.

Run it with `./dev benchmark --forward`. It prints a table of docs/performance.md.
"""

import argparse
import json
import math
import os
import resource
import runpy
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent.parent))

import direct  # noqa: E402
import jax  # noqa: E402
import numpy as np  # noqa: E402
import numpyro  # noqa: E402
from harness import ROOT, find_cmdstan, run_qvrbuild  # noqa: E402
from numpyro.infer.util import potential_energy, unconstrain_fn  # noqa: E402

LENGTHS = (1_000, 10_000)
ROUNDS = 15
STEPS_PER_ROUND = 200_000  # of a sequence, over all the gradients that one time covers


class Case(NamedTuple):
    source: Path
    name: str  # of its sequence
    sequence: np.ndarray
    point: dict

    def direct_stan_data(self):
        """By the name of each form."""
        data = {"T": len(self.sequence)}
        if self.name == "symbol":
            return {"table of logs": data | {"symbol": self.sequence + 1}}
        data["log_depth"] = self.sequence[:, 0]
        return {"normal_lpdf": data | {"form": 0}, "whole rows": data | {"form": 1}}


def cases(length):
    rng = np.random.default_rng(0)
    examples = ROOT / "examples"
    depths = json.loads((examples / "data/whale_dives.json").read_text())["log_depth"]
    truth = json.loads((examples / "data/truth.json").read_text())["whale_dives"]
    yield Case(examples / "whale_dives.qvr", "log_depth", np.resize(depths, (length, 1)), truth)
    shapes = {"start": (8,), "moves": (8, 8), "shows": (8, 20)}
    point = {name: rng.dirichlet([2] * shape[-1], shape[:-1]) for name, shape in shapes.items()}
    yield Case(HERE / "symbols.qvr", "symbol", rng.integers(20, size=length), point)


def least_times(timers):
    """They take turns, so that a busy spell of the machine falls on all of them."""
    rounds = [{name: timer() for name, timer in timers.items()} for _ in range(ROUNDS)]
    return {name: min(times[name] for times in rounds) for name in timers}


def check_agreement(results):
    """Each is a log density followed by its gradient."""
    for name, result in results.items():
        if not np.allclose(result, results["qvrbuild"], rtol=1e-7, atol=1e-7):
            sys.exit(f"the form `{name}` is another model")


def time_numpyro(case, folder):
    output = folder / "generated.py"
    run_qvrbuild("transpile", "--to", "numpyro", case.source, "-o", output, status=0)
    models = {"qvrbuild": runpy.run_path(str(output))["model"]} | direct.forms_of(case.source.stem)
    data = {case.name: case.sequence}
    point = {name: jax.numpy.asarray(value) for name, value in case.point.items()}
    point = unconstrain_fn(models["qvrbuild"], (), data, point)
    count = math.ceil(STEPS_PER_ROUND / len(case.sequence))

    def compiled(model):
        return jax.jit(jax.value_and_grad(lambda at: potential_energy(model, (), data, at)))

    def timer(gradient):
        start = time.process_time()
        for _ in range(count):
            jax.block_until_ready(gradient(point))
        return (time.process_time() - start) / count

    gradients = {name: compiled(model) for name, model in models.items()}
    results = {name: jax.tree.leaves(each(point)) for name, each in gradients.items()}
    check_agreement({name: np.hstack(list(map(np.ravel, each))) for name, each in results.items()})
    return least_times({name: lambda g=each: timer(g) for name, each in gradients.items()})


def build_stan(program):
    """With CmdStan's default options. Its make does nothing if the executable is up to date."""
    cmdstan = find_cmdstan() or sys.exit("no CmdStan: run ./dev runtimes, or set CMDSTAN")
    # conda's CmdStan links only with the compiler that is installed beside it.
    for compiler in cmdstan.parent.glob("*-conda-*-c++"):
        os.environ["CXX"] = str(compiler)
    executable = program.with_suffix("")
    subprocess.run(["make", "-s", executable], cwd=cmdstan, check=True, stdout=subprocess.DEVNULL)
    return executable


def write_if_new(path, text):
    if not path.exists() or path.read_text() != text:
        path.write_text(text)
    return path


def write_json(path, values):
    path.write_text(json.dumps(values, default=np.ndarray.tolist))
    return path


def run_stan(executable, data, *method):
    """The processor time of the whole process, and the last row of its output."""
    output = executable.with_suffix(".csv")
    command = [executable, *method, "data", f"file={data}", "output", f"file={output}"]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*command, "sig_figs=15"], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    rows = [row for row in output.read_text().splitlines() if row and not row.startswith("#")]
    return sum(after[:2]) - sum(before[:2]), [float(cell) for cell in rows[-1].split(",")]


def time_stan(case, folder):
    """One trajectory of static HMC, whose steps are so short that it stays at the point."""
    stem = case.source.stem
    generated = run_qvrbuild("transpile", "--to", "stan", case.source, status=0).stdout
    ours = build_stan(write_if_new(folder / f"{stem}_generated.stan", generated))
    theirs = build_stan(write_if_new(folder / f"{stem}.stan", (HERE / f"{stem}.stan").read_text()))
    point = write_json(folder / "point.json", case.point)
    own_data = {case.name: case.sequence, f"{case.name}_extent": len(case.sequence)}
    runs = {"qvrbuild": (ours, write_json(folder / "data.json", own_data))}
    for number, (name, data) in enumerate(case.direct_stan_data().items()):
        runs[name] = (theirs, write_json(folder / f"data-{number}.json", data))
    scoring = ("log_prob", f"constrained_params={point}")
    check_agreement({name: run_stan(*run, *scoring)[1] for name, run in runs.items()})

    def timer(run, steps):
        method = ["sample", "num_warmup=0", "num_samples=1", "adapt", "engaged=0", "algorithm=hmc"]
        method += ["engine=static", f"int_time={(steps + 0.5) * 1e-9}", "stepsize=1e-9"]
        return lambda: run_stan(*run, *method, f"init={point}")[0]

    count = math.ceil(STEPS_PER_ROUND / len(case.sequence))
    pairs = [(name, steps) for name in runs for steps in (1, 1 + count)]
    times = least_times({(name, steps): timer(runs[name], steps) for name, steps in pairs})
    return {name: (times[name, 1 + count] - times[name, 1]) / count for name in runs}


def show(target, title, case, times):
    ours = times.pop("qvrbuild")
    others = ", ".join(f"{name} {each * 1e6:,.0f}" for name, each in times.items())
    cells = (target, title, f"{len(case.sequence):,}", f"{ours * 1e6:,.0f}", others)
    print("|", " | ".join(cells), f"| {ours / min(times.values()):.2f} |", flush=True)


def with_a_barred_move(case):
    """The outputs then take their loops in logs."""
    switching = np.array(case.point["switching"])
    switching[0] = [1e-100, 0.9, 0.1]
    return case._replace(point=case.point | {"switching": switching})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="build in this folder, and reuse what is there")
    parser.add_argument("--target", choices=("Stan", "NumPyro"), help="time only this one")
    options = parser.parse_args()
    numpyro.enable_x64()
    folder = (options.keep or Path(tempfile.mkdtemp())).resolve()
    folder.mkdir(exist_ok=True)
    print("\n## The gradient of a hidden Markov model\n")
    print("| Target | Model | Length | qvrbuild, us | Written directly, us | Ratio |")
    print("| --- " * 6 + "|")
    try:
        for target, measure in (("Stan", time_stan), ("NumPyro", time_numpyro)):
            if options.target not in (None, target):
                continue
            for case in (case for length in LENGTHS for case in cases(length)):
                show(target, case.source.stem, case, measure(case, folder))
            case = with_a_barred_move(next(cases(LENGTHS[0])))
            show(target, f"{case.source.stem}, one move barred", case, measure(case, folder))
    finally:
        if options.keep is None:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main()

"""Times one gradient of a log density, in CmdStan and in NumPyro."""

import hashlib
import json
import os
import resource
import runpy
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import jax
import numpy as np
from harness import INSTALLED, find_cmdstan
from numpyro.infer.util import potential_energy, unconstrain_fn

ROUNDS = 15
PROGRAMS = INSTALLED / "benchmark"


def least_times(timers, rounds=ROUNDS):
    """They take turns, so that a busy spell of the machine falls on all of them."""
    times = [{name: timer() for name, timer in timers.items()} for _ in range(rounds)]
    return {name: min(each[name] for each in times) for name in timers}


def agree(result, wanted, slack=1e-7):
    return np.shape(result) == np.shape(wanted) and np.allclose(result, wanted, 1e-7, slack)


def check_agreement(results, slack=1e-7):
    """Each is a log density followed by its gradient."""
    for name, result in results.items():
        if not agree(result, results["qvrbuild"], slack):
            sys.exit(f"the form `{name}` is another model")


def load_numpyro(text, folder):
    (folder / "model.py").write_text(text)
    return runpy.run_path(str(folder / "model.py"))["model"]


class NumPyroGradient:
    """That of the potential energy, compiled with the data as constants, as NUTS has it."""

    def __init__(self, model, data):
        self.model, self.data = model, data
        self.compiled = jax.jit(
            jax.value_and_grad(lambda at: potential_energy(model, (), data, at))
        )

    def unconstrained(self, point):
        point = {name: jax.numpy.asarray(value) for name, value in point.items()}
        return unconstrain_fn(self.model, (), self.data, point)

    def score(self, point):
        parts = jax.tree.leaves(self.compiled(self.unconstrained(point)))
        return np.hstack(list(map(np.ravel, parts)))

    def timers(self, point, count):
        """The time of `count` gradients, and what is to be taken off it."""
        point = self.unconstrained(point)

        def timer():
            start = time.process_time()
            for _ in range(count):
                jax.block_until_ready(self.compiled(point))
            return time.process_time() - start

        return timer, lambda: 0.0


def build_stan(text):
    """With CmdStan's default options. A program is kept under the hash of its text."""
    cmdstan = find_cmdstan() or sys.exit("no CmdStan: run ./dev runtimes, or set CMDSTAN")
    # conda's CmdStan links only with the compiler that is installed beside it.
    for compiler in cmdstan.parent.glob("*-conda-*-c++"):
        os.environ["CXX"] = str(compiler)
    version = subprocess.check_output([cmdstan / "bin/stanc", "--version"], text=True)
    executable = PROGRAMS / f"m{hashlib.sha256((version + text).encode()).hexdigest()[:24]}"
    if not executable.exists():
        PROGRAMS.mkdir(parents=True, exist_ok=True)
        executable.with_suffix(".stan").write_text(text)
        subprocess.run(["make", "-s", executable], cwd=cmdstan, check=True, capture_output=True)
    return executable


def write_json(values, folder):
    text = json.dumps(values, default=np.ndarray.tolist)
    path = folder / f"{hashlib.sha256(text.encode()).hexdigest()}.json"
    path.write_text(text)
    return path


class StanGradient(NamedTuple):
    executable: Path
    data: Path

    @classmethod
    def of(cls, text, data, folder):
        return cls(build_stan(text), write_json(data, folder))

    def run(self, *method):
        """The processor time of the whole process, and the last row of its output."""
        output = self.data.with_name("output.csv")
        command = [self.executable, *method, "data", f"file={self.data}", "output"]
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run([*command, f"file={output}", "sig_figs=15"], check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        rows = [row for row in output.read_text().splitlines() if row and not row.startswith("#")]
        return sum(after[:2]) - sum(before[:2]), np.array(rows[-1].split(","), float)

    def score(self, point):
        return self.run("log_prob", f"constrained_params={write_json(point, self.data.parent)}")[1]

    def timers(self, point, count):
        """Two trajectories of static HMC, whose steps are so short that they stay at the point."""
        start = f"init={write_json(point, self.data.parent)}"
        method = ["sample", "num_warmup=0", "num_samples=1", "adapt", "engaged=0", "algorithm=hmc"]
        method += ["engine=static"]

        def timer(steps):
            length = (f"int_time={(steps + 0.5) * 1e-9}", "stepsize=1e-9")
            return lambda: self.run(*method, *length, start)[0]

        return timer(1 + count), timer(1)


def gradient_times(gradients, point, counts, rounds=ROUNDS):
    """The seconds that one gradient takes. `counts` says how many each time is to cover."""
    timers = {
        (name, is_overhead): timer
        for name, gradient in gradients.items()
        for is_overhead, timer in enumerate(gradient.timers(point, counts[name]))
    }
    times = least_times(timers, rounds)
    return {name: (times[name, 0] - times[name, 1]) / counts[name] for name in gradients}

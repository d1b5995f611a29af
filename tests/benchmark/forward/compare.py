"""Times the gradient of a generated hidden Markov model beside the same one written directly.

Run it with `./dev benchmark --forward`. It prints a table of docs/performance.md.
"""

import argparse
import json
import math
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path[:0] = map(str, HERE.parents[:2])

import direct  # noqa: E402
import numpy as np  # noqa: E402
import numpyro  # noqa: E402
import timing  # noqa: E402
from harness import ROOT, run_qvrbuild  # noqa: E402
from tables import row, table  # noqa: E402

LENGTHS = (1_000, 10_000)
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


def numpyro_gradients(case, folder):
    generated = run_qvrbuild("transpile", "--to", "numpyro", case.source, status=0).stdout
    models = {"qvrbuild": timing.load_numpyro(generated, folder)}
    models |= direct.forms_of(case.source.stem)
    data = {case.name: case.sequence}
    return {name: timing.NumPyroGradient(model, data) for name, model in models.items()}


def stan_gradients(case, folder):
    generated = run_qvrbuild("transpile", "--to", "stan", case.source, status=0).stdout
    written = (HERE / f"{case.source.stem}.stan").read_text()
    own_data = {case.name: case.sequence, f"{case.name}_extent": len(case.sequence)}
    runs = {"qvrbuild": (generated, own_data)}
    runs |= {name: (written, data) for name, data in case.direct_stan_data().items()}
    return {name: timing.StanGradient.of(*run, folder) for name, run in runs.items()}


def measure(case, gradients):
    timing.check_agreement({name: each.score(case.point) for name, each in gradients.items()})
    count = math.ceil(STEPS_PER_ROUND / len(case.sequence))
    return timing.gradient_times(gradients, case.point, dict.fromkeys(gradients, count))


def show(target, title, case, times):
    ours = times.pop("qvrbuild")
    others = ", ".join(f"{name} {each * 1e6:,.0f}" for name, each in times.items())
    cells = (target, title, f"{len(case.sequence):,}", f"{ours * 1e6:,.0f}", others)
    row(*cells, f"{ours / min(times.values()):.2f}")


def with_a_barred_move(case):
    """The outputs then take their loops in logs."""
    switching = np.array(case.point["switching"])
    switching[0] = [1e-100, 0.9, 0.1]
    return case._replace(point=case.point | {"switching": switching})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", choices=("Stan", "NumPyro"), help="time only this one")
    options = parser.parse_args()
    numpyro.enable_x64()
    columns = ("Target", "Model", "Length", "qvrbuild, us", "Written directly, us", "Ratio")
    table("The gradient of a hidden Markov model", *columns)
    with tempfile.TemporaryDirectory() as folder:
        for target, build in (("Stan", stan_gradients), ("NumPyro", numpyro_gradients)):
            if options.target not in (None, target):
                continue
            for case in (case for length in LENGTHS for case in cases(length)):
                show(target, case.source.stem, case, measure(case, build(case, Path(folder))))
            case = with_a_barred_move(next(cases(LENGTHS[0])))
            times = measure(case, build(case, Path(folder)))
            show(target, f"{case.source.stem}, one move barred", case, times)


if __name__ == "__main__":
    main()

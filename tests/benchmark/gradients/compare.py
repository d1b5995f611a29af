"""Times the gradients of six generated models beside the same written directly, and Quivers's.

Run it with `./dev benchmark --gradients`. It prints a table of docs/performance.md.
"""

import argparse
import functools
import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = map(str, HERE.parents[:2])

import direct  # noqa: E402
import numpy as np  # noqa: E402
import numpyro  # noqa: E402
import timing  # noqa: E402
from harness import INSTALLED, run_qvrbuild  # noqa: E402
from tables import row, table  # noqa: E402

ROWS = 10_000
SECONDS_PER_TIME = 0.15
SLACK = 1e-6 * ROWS  # JAX's betaln, in NegativeBinomial2, is off by up to 1e-6 for each row
OURS, UPSTREAM = "qvrbuild", "Quivers"


def cases():
    """For each model, data and the point that they are drawn at."""
    rng = np.random.default_rng(0)
    x, slope = rng.normal(size=(ROWS, 5)), np.array([0.5, -0.4, 0.3, 0.2, -0.1])
    effect, line = x @ slope, {"level": 0.8, "slope": slope}

    group, level = rng.integers(100, size=ROWS), rng.normal(1.0, 0.5, 100)
    data = {"x": x, "group": group, "y": rng.normal(level[group] + effect, 0.7)}
    yield "linear", data, line | {"centre": 1.0, "spread": 0.5, "level": level, "noise": 0.7}

    yield "logistic", {"x": x, "y": (rng.logistic(0.8 + effect) > 0).astype(int)}, line

    exposure = rng.uniform(0.5, 5.0, ROWS)
    y = rng.negative_binomial(3.0, 3.0 / (3.0 + exposure * np.exp(0.8 + effect)))
    yield "counts", {"x": x, "exposure": exposure, "y": y}, line | {"dispersion": 3.0}

    share, centre, spread = np.array([[0.2, 0.5, 0.3], [-3.0, 0.0, 4.0], [0.7, 1.0, 1.5]])
    z = rng.choice(3, ROWS, p=share)
    data = {"y": rng.normal(centre[z], spread[z])}
    yield "mixture", data, {"share": share, "centre": centre, "spread": spread}

    gap = np.array([1.0, 0.8, 1.2])
    y = np.searchsorted(np.cumsum([-1.5, *gap]), rng.logistic(effect))
    yield "ordinal", {"x": x, "y": y}, {"slope": slope, "first": -1.5, "gap": gap}

    event, end = np.exp(0.8 + effect) * rng.weibull(1.4, ROWS), rng.uniform(0.5, 8.0, ROWS)
    data = {"x": x, "censored": (end < event).astype(int), "y": np.minimum(event, end)}
    yield "survival", data, line | {"shape": 1.4}


def nearby(point):
    """Another point, since versions may differ by a constant."""
    return {name: value[::-1] if np.ndim(value) else 1.1 * value for name, value in point.items()}


def upstream_outputs():
    command = [INSTALLED / "upstream/bin/python", HERE / "upstream.py", str(ROWS)]
    return json.loads(subprocess.check_output([*command, *HERE.glob("*.qvr")]))


def upstream_data(data, text, first_index):
    data = data | {f"x{k}": column for k, column in enumerate(data.get("x", np.empty(0)).T)}
    if "group" in data:
        data["group"] = data["group"] + first_index
    return {name: value for name, value in data.items() if name != "x" and name in text}


class Stan:
    name = "Stan"

    def __init__(self, folder):
        self.folder = folder

    def generated(self, text, data):
        return timing.StanGradient.of(text, data | {"Row": ROWS}, self.folder)

    def direct(self, model, data):
        """The first line of each program lists the forms that `form` chooses among."""
        text = (HERE / f"{model}.stan").read_text()
        forms = text.splitlines()[0].removeprefix("// forms: ").split(", ")
        return {form: self.generated(text, data | {"form": n}) for n, form in enumerate(forms)}

    def upstream(self, text, data):
        return self.generated(text, upstream_data(data, text, 1))


class NumPyro:
    name = "NumPyro"

    def __init__(self, folder):
        self.folder = folder

    def generated(self, text, data):
        return timing.NumPyroGradient(timing.load_numpyro(text, self.folder), data)

    def direct(self, model, data):
        return {
            form: timing.NumPyroGradient(functools.partial(getattr(direct, model), form), data)
            for form in direct.FORMS[model]
        }

    def upstream(self, text, data):
        return self.generated(text, upstream_data(data, text, 0))


def signature(gradient, point):
    """What is the same for all versions of a model: two gradients, and the rise between them."""
    here, there = gradient.score(point), gradient.score(nearby(point))
    return np.hstack([there[0] - here[0], here[1:], there[1:]])


def try_upstream(target, text, data, point, wanted):
    """Its gradient, or else the words for why there is none."""
    if text is None:
        return "refuses"
    try:
        gradient = target.upstream(text, data)
        found = signature(gradient, point)
    except (subprocess.CalledProcessError, TypeError):
        return "does not run"
    return gradient if timing.agree(found, wanted, SLACK) else "another density"


def measure(gradients, point, rounds):
    """A first, rough time says how many gradients each of the others is to cover."""
    rough = timing.gradient_times(gradients, point, dict.fromkeys(gradients, 200), rounds=1)
    counts = {name: math.ceil(SECONDS_PER_TIME / max(each, 2e-5)) for name, each in rough.items()}
    return timing.gradient_times(gradients, point, counts, rounds)


def compare(target, model, data, point, outputs, rounds):
    source, name = HERE / f"{model}.qvr", target.name.lower()
    text = run_qvrbuild("transpile", "--to", name, source, status=0).stdout
    gradients = {OURS: target.generated(text, data)} | target.direct(model, data)
    signatures = {form: signature(each, point) for form, each in gradients.items()}
    timing.check_agreement(signatures, SLACK)
    upstream = "not timed"
    if outputs is not None:
        upstream = try_upstream(target, outputs[name][model], data, point, signatures[OURS])
    if not isinstance(upstream, str):
        gradients[UPSTREAM] = upstream
    times = {form: 1e6 * each for form, each in measure(gradients, point, rounds).items()}
    ours, theirs = times.pop(OURS), times.pop(UPSTREAM, None)
    best = min(times.values())
    written = ", ".join(f"{form} {each:,.0f}" for form, each in times.items())
    upstream = upstream if theirs is None else f"{theirs / best:.2f}"
    row(target.name, model, f"{ours:,.0f}", written, f"{ours / best:.2f}", upstream)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=", ".join(direct.FORMS))
    parser.add_argument("--target", choices=("Stan", "NumPyro"), help="time only this one")
    parser.add_argument("--alone", action="store_true", help="leave out Quivers")
    parser.add_argument("--rounds", type=int, default=timing.ROUNDS)
    options = parser.parse_args()
    if unknown := set(options.models) - set(direct.FORMS):
        parser.error(f"no model is called {min(unknown)}")
    numpyro.enable_x64()
    outputs = None if options.alone else upstream_outputs()
    columns = (
        "Target",
        "Model",
        "qvrbuild, us",
        "Written directly, us",
        "Ratio",
        "Quivers's ratio",
    )
    table("The gradients of six models", *columns)
    with tempfile.TemporaryDirectory() as folder:
        for target in (Stan(Path(folder)), NumPyro(Path(folder))):
            for model, data, point in cases():
                if options.target in (None, target.name) and model in (options.models or [model]):
                    compare(target, model, data, point, outputs, options.rounds)


if __name__ == "__main__":
    main()

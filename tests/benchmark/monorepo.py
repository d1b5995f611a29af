"""Writes a project of many modules, as large as the gallery's and each of its own density."""

import random
import re
import textwrap

from harness import ROOT

MODULES_IN_FOLDER = 100
# The gallery's modules have a mean of 2.3 kB, over half of it in comments.
MEAN_BYTES = 2330

EXAMPLES = [path.read_text() for path in sorted((ROOT / "examples").glob("*.qvr"))]
WORDS = sorted(set(re.findall(r"\b[a-z]{4,}\b", "".join(EXAMPLES))))
SCALE = re.compile(r"(?<=scale=)\d+\.\d+")

INSTRUMENTS = ("gauge", "meter", "probe", "sensor", "assay", "survey", "camera", "scanner")
NOISE_PRIORS = ("HalfNormal(scale={})", "Exponential(rate={})", "HalfCauchy(scale={})")
ERRORS = ("Normal(", "Laplace(", "Cauchy(", "StudentT(df=5.0, ")
# The examples have a third less code than the gallery, which this makes up.
CALIBRATION = """\
    sample {name}_offset <- Normal(loc={offset}, scale=1.0)
    sample {name}_gain <- LogNormal(loc=0.0, scale=0.5)
    sample {name}_noise <- {noise}
    let {name}_mean = {name}_offset + {name}_gain * {name}_standard
    observe {name}_reading : Calibration <- {errors}loc={name}_mean, scale={name}_noise)
"""


def module_text(number, revision=0):
    """An example with other priors and more steps. No two numbers or revisions share a density."""
    chance = random.Random(number)
    before, _, ending = EXAMPLES[number % len(EXAMPLES)].rpartition("    return ")
    steps = CALIBRATION.format(
        name=chance.choice(INSTRUMENTS),
        offset=f"{revision}.{number:06}",
        noise=chance.choice(NOISE_PRIORS).format(chance.randint(1, 40) / 10),
        errors=chance.choice(ERRORS),
    )
    axis = f"object Calibration : FinSet {chance.randint(5, 500)}"
    code = f"{axis}\n\n{before}{steps}    return {ending}"
    code = SCALE.sub(lambda _: str(chance.randint(20, 400) / 100), code)
    room = int((MEAN_BYTES - len(code)) * chance.uniform(0.2, 1.8))
    prose = " ".join(chance.choices(WORDS, k=max(room, 0) // 8))
    return textwrap.fill(prose, 100, initial_indent="# ", subsequent_indent="# ") + "\n\n" + code


def module_path(root, number):
    return root / f"models/team_{number // MODULES_IN_FOLDER}/model_{number}.qvr"


def write_project(root, count, targets, checks="off"):
    for number in range(count):
        path = module_path(root, number)
        if number % MODULES_IN_FOLDER == 0:
            path.parent.mkdir(parents=True)
        path.write_text(module_text(number))
    listed = ", ".join(targets)
    (root / "project.yaml").write_text(
        f'language: "0.70"\ntargets: [{listed}]\nchecks: {checks}\nmodules: models/**/*.qvr\n'
    )

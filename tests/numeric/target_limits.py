"""What the suites excuse, each for a reason in the target itself. docs/support.md prints it all."""

import dataclasses

from harness import TARGETS

# The refusals that are accepted, by target and feature.
REFUSALS = {
    ("stan", "sample:discrete-latent"): "Stan has no integer parameters. Use `marginalize`.",
    ("bugs", "call:graph"): "A BUGS model is a fixed graph, and cannot define a function.",
    ("jags", "call:graph"): "A JAGS model is a fixed graph, and cannot define a function.",
    ("numpyro", "call:latent-condition"): "JAX cannot trace recursion that a latent steers.",
    ("pymc", "call:latent-condition"): "PyTensor's graphs hold no recursion that a latent steers.",
}
REFUSALS |= {(target, "search"): "It has no chart to search with." for target in TARGETS}

PRECISION = "`dnorm` and `dt` take a precision, which overflows for a scale past 1e±154."

# Points of a case that a runtime's own arithmetic cannot reach, counted from 1, and why. The cell
# is verified at its other points, and test_matrix.py shows that each of these does fail.
UNREACHABLE = {
    ("bugs", "families/tails_normal"): ((2, 3), PRECISION),
    ("jags", "families/tails_normal"): ((2, 3), PRECISION),
    ("jags", "families/tails_half_normal"): ((3,), PRECISION),
    ("jags", "families/tails_half_cauchy"): ((3,), PRECISION),
}

STAND_IN = (
    "Church has no draw with heavy tails, and at 1e200 an exponential's score swamps the rest."
)
UNREACHABLE["church", "families/tails_normal"] = ((3,), STAND_IN)
UNREACHABLE["church", "families/tails_half_cauchy"] = ((2,), STAND_IN)


def within_reach(model, target):
    """The model as it is verified on the target: under a name of its own, if it loses points."""
    if (target, model.name) not in UNREACHABLE:
        return model
    numbers, _ = UNREACHABLE[target, model.name]
    kept = [point for number, point in enumerate(model.points, 1) if number not in numbers]
    return dataclasses.replace(model, name=f"{model.name}_on_{target}", points=tuple(kept))


def feature_of(code):
    return code.removeprefix("qiec:capability:").rpartition(":")[0]

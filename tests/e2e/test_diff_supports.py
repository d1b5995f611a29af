"""A new law breaks its callers unless `diff` can show that its support contains the old one."""

import pytest
from diff_models import GRAMMAR, TRIALS, WALK


def uniform(low, high):
    return f"Uniform(low={low}, high={high})"


def mixture(*components, weights="0.4, 0.6"):
    return f"Mixture(weights=[{weights}], components=[{', '.join(components)}])"


GAMMA = "Gamma(concentration=2.0, rate=1.0)"
HURDLE = mixture("PointMass(value=0.0)", GAMMA)
APART = mixture(uniform(0.0, 1.0), uniform(2.0, 3.0))


@pytest.mark.parametrize("lowers", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "is_contained"),
    [
        (uniform(0.0, 3.0), APART, False),
        (APART, "Exponential(rate=1.0)", "if it lowers"),
        (APART, mixture(uniform(0.0, 1.0), uniform(2.0, 3.0), weights="0.9, 0.1"), True),
        (APART, mixture(uniform(0.0, 0.5), uniform(2.0, 3.0)), False),
        (uniform(-9.0, 9.0), mixture(uniform(0.0, 1.0), "Normal(loc=0.0, scale=1.0)"), True),
        (GAMMA, HURDLE, True),
        (HURDLE, HURDLE.replace("rate=1.0", "rate=3.0"), True),
        (HURDLE, "LogNormal(loc=0.0, scale=1.0)", False),
        ("Poisson(rate=2.0)", "LogNormal(loc=0.0, scale=1.0)", False),
        ("Poisson(rate=2.0)", "Normal(loc=0.0, scale=1.0)", True),
        ("Poisson(rate=2.0)", "Binomial(total_count=9, probs=0.5)", False),
        ("Binomial(total_count=9, probs=0.5)", "Poisson(rate=2.0)", True),
        ("Categorical(probs=[0.5, 0.5])", "Categorical(probs=[0.2, 0.3, 0.5])", True),
        ("Categorical(probs=[0.2, 0.3, 0.5])", "Categorical(probs=[0.5, 0.5])", False),
        (
            "Uniform(low=0.0, high=top)",
            "TruncatedNormal(mu=0.0, sigma=1.0, low=0.0, high=top)",
            True,
        ),
        ("Uniform(low=0.0, high=top)", "Uniform(low=0.0, high=other)", False),
        ("Dirichlet(concentration=[1.0, 2.0])", "Dirichlet(concentration=[3.0, 2.0])", True),
        (
            "Dirichlet(concentration=[1.0, 2.0])",
            "Beta(concentration1=2.0, concentration0=2.0) [over=Two]",
            True,
        ),
        (
            "Beta(concentration1=2.0, concentration0=2.0) [over=Two]",
            "Dirichlet(concentration=[1.0, 2.0])",
            False,
        ),
    ],
)
def test_a_support_must_be_shown_to_contain_the_old_one(diff, old, new, is_contained, lowers):
    steps = f"    sample top <- {GAMMA}\n    sample other <- {GAMMA}\n    sample z <- {old}\n"
    source = ("object Two : FinSet 2\n" + (TRIALS if lowers else GRAMMAR)).replace(
        "    return", steps + "    return"
    )
    impacts = {change["impact"] for change in diff(source, {f"z <- {old}": f"z <- {new}"})}
    is_contained = lowers if is_contained == "if it lowers" else is_contained
    assert impacts - {"compatible"} == ({"refit"} if is_contained else {"refit", "breaking"})


def test_a_bound_that_reads_a_scans_state_moves_with_the_recurrence(diff):
    source = WALK.replace("Normal(loc=mean, scale=0.8)", "Pareto(scale=floor, alpha=3.0)").replace(
        "    sample level", "    let floor = exp(before)\n    sample level"
    )
    source = source.replace("return level", "let after = mean + level\n    return after")
    narrowed = [change for change in diff(source, {"0.9": "0.8"}) if change["impact"] == "breaking"]
    assert [(change["rule"], change["entry"]) for change in narrowed] == [
        ("support-narrowed", "drift")
    ]

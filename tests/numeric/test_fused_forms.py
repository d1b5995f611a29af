"""The fused forms at the edges of what they take, in the real runtimes."""

import json
import runpy

import pytest
from harness import runtime_settings, skip_for_runtime, transpiled
from stan_models import compile_stan

np = pytest.importorskip("numpy")
special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")

HEADING = """object Row : FinSet _
object Class : FinSet 3
object Value : Real 1
program p{} : Row -> Value
    sample a <- Normal(loc=0.0, scale=1.0)
    sample b <- Normal(loc=0.0, scale=1.0)
"""


def program(steps, parameters=""):
    return HEADING.format(parameters) + steps + "    return a\nexport p\n"


LOGISTIC = program("""    let chance = sigmoid(a + b * u + v)
    observe y : Row <- Bernoulli(probs=chance)
""")
TRIALS = program("""    let log_odds = a + b * u
    observe y : Row <- Binomial(total_count=5, logits=log_odds)
    observe w : Row <- NegativeBinomial(total_count=2.5, logits=log_odds)
""")
SURVIVAL = program("""    let scale = exp(a + b * u)
    let shape = exp(b)
    let rate = exp(a * u)
    observe y : Row <- Weibull(scale=scale, concentration=shape) [cens=lost]
    observe w : Row <- Exponential(rate=rate) [cens=lost]
""")
MIXTURE = program(
    """    let centre = [a, b, 0.0]
    marginalize z : Class <- Categorical(probs=share) [over=Row]
        let middle = centre[z]
        let width = exp(log_width[z])
        observe y : Row <- Normal(loc=middle, scale=width)
        observe w : Row <- Normal(loc=middle, scale=width)
""",
    "(share : Tensor[Real]([Class]), log_width : Tensor[Real]([Class]))",
)
ORDINAL = program("""    let cutpoints = [a, b, 2.0]
    let leaning = b * u
    observe y : Row <- OrderedLogistic(predictor=leaning, cutpoints=cutpoints)
""")
COUNTS = program("""    let count = exp(a)
    let log_odds = a + b * u - log(count)
    observe y : Row <- NegativeBinomial(total_count=count, logits=log_odds)
""")

U = [0.5, -1.0, 2.0]
POINTS = [{"a": -0.4, "b": 0.7}, {"a": 0.3, "b": 1.2}]


def lives(times, lost):
    return SURVIVAL, {"u": U, "y": times, "w": times, "lost": lost}, POINTS


def mixed(y, share=(0.2, 0.3, 0.5), log_width=(0, 0, 0)):
    return MIXTURE, {"y": y, "w": y, "share": share, "log_width": log_width}, POINTS


EDGES = {
    "infinite_logits": (LOGISTIC, {"u": U, "v": ["inf", "-inf", 0], "y": [1, 0, 1]}, POINTS),
    "logits_of_zero": (LOGISTIC, {"u": U, "v": [0, 0, 0], "y": [1, 0, 1]}, [{"a": 0, "b": 0}]),
    "even_odds": (TRIALS, {"u": U, "y": [1, 0, 5], "w": [4, 0, 1]}, [{"a": 0, "b": 0}]),
    "one_row": (LOGISTIC, {"u": [2], "v": [0], "y": [0]}, POINTS),
    "some_censored": lives([0.5, 2, 3], [0, 1, 0]),
    "none_censored": lives([0.5, 2, 3], [0, 0, 0]),
    "all_censored": lives([0.5, 2, 3], [1, 1, 1]),
    "left_censored": lives([0.5, 2, 3], [0, 1, -1]),
    "censored_at_zero": lives([0.5, 0, -1], [0, 1, 1]),
    "far_from_every_class": mixed([0.1, 1e3, -2]),
    "impossible_classes": mixed([0.1, 1, -2], share=(0, 1, 0)),
    "overflowing_class": mixed([0, 0, 0], log_width=(0, 0, -320)),
    "many_classes": (
        MIXTURE.replace("FinSet 3", "FinSet 17").replace("[a, b, 0.0]", "a + b * share"),
        mixed([0.1, 1e3, -2], share=[0, *range(16)], log_width=[0.1] * 17)[1],
        POINTS,
    ),
    "far_from_the_cutpoints": (ORDINAL, {"u": [900, -900, 80, -80], "y": [0, 3, 1, 2]}, POINTS),
    "extreme_odds": (COUNTS, {"u": [200, -200, 0], "y": [0, 3, 0]}, POINTS),
}


@pytest.mark.parametrize("target", ["stan", "numpyro"])
def test_the_edges_are_verified(qvrbuild, tmp_path, target):
    project = f"name: edges\ntargets: [{target}]\nmodules:\n"
    for name, (source, data, _) in EDGES.items():
        (tmp_path / f"{name}.qvr").write_text(source)
        (tmp_path / f"{name}.json").write_text(json.dumps(data))
        project += f"  - path: {name}.qvr\n    data: {name}.json\n"
    (tmp_path / "project.yaml").write_text(project)
    (tmp_path / "at.json").write_text(json.dumps({name: each[2] for name, each in EDGES.items()}))
    command = ("verify", "--at", "at.json", "--format", "json")
    results = qvrbuild(*command, cwd=tmp_path, env=runtime_settings()).json["results"]
    if results[0]["status"] == "skipped":
        skip_for_runtime(results[0])
    assert {each["module"]: each["reason"] for each in results if each["status"] != "pass"} == {}
    assert len(results) == len(EDGES)


def test_verify_avoids_points_where_the_machine_rounds(qvrbuild, tmp_path, numpyro_python):
    """At a logit of 30, log(1 - sigmoid) has three digits, and the output has all of them."""
    data = {"u": [0] * 50 + [25], "v": [0] * 51, "y": [0, 1] * 25 + [0]}
    (tmp_path / "p.qvr").write_text(LOGISTIC)
    (tmp_path / "p.json").write_text(json.dumps(data))
    (tmp_path / "project.yaml").write_text(
        "name: p\ntargets: [numpyro]\nmodules:\n  - path: p.qvr\n    data: p.json\n"
    )
    qvrbuild("verify", "--points", "60", cwd=tmp_path, env=runtime_settings(), status=0)


@pytest.mark.parametrize("b", [-1.0, 0.0, 3.0])
def test_unordered_cutpoints_have_no_density_in_numpyro(binary, tmp_path, b):
    util = pytest.importorskip("numpyro.infer.util")
    model = runpy.run_path(transpiled(tmp_path / "p.py", "numpyro", ORDINAL))["model"]
    data = {"u": U, "y": [0, 0, 3]}
    assert np.isnan(util.log_density(model, (), data, {"a": 0.0, "b": b})[0])


ALL_COUNTS = program("""    let rate = exp(a + b * u + log(exposure))
    observe visits : Row <- Poisson(rate=rate)
    let chance = sigmoid(b * u + log(exposure))
    observe wins : Row <- Binomial(total_count=9, probs=chance)
    let count = exp(a)
    let log_odds = b * u
    observe claims : Row <- NegativeBinomial(total_count=count, logits=log_odds)
    let tilt = a * u
    observe waits : Row <- NegativeBinomial(total_count=2.5, logits=tilt)
""")
SEEN = {"u": U, "visits": [4, 0, 7], "wins": [3, 0, 8], "claims": [5, 0, 2], "waits": [1, 6, 3]}


def counts_log_joint(a, b, exposure):
    u, odds = np.array(U), exposure * np.exp(b * np.array(U))
    return (
        stats.norm.logpdf([a, b]).sum()
        + stats.poisson.logpmf(SEEN["visits"], np.exp(a) * odds).sum()
        + stats.binom.logpmf(SEEN["wins"], 9, odds / (1 + odds)).sum()
        + stats.nbinom.logpmf(SEEN["claims"], np.exp(a), special.expit(-b * u)).sum()
        + stats.nbinom.logpmf(SEEN["waits"], 2.5, special.expit(-a * u)).sum()
    )


@pytest.fixture(scope="module")
def counts(binary, cmdstan, tmp_path_factory):
    path = transpiled(tmp_path_factory.mktemp("counts") / "p.stan", "stan", ALL_COUNTS)
    assert path.read_text().count("_glm_lupmf(") == 3
    return compile_stan(cmdstan, path, optimisation=0)


@pytest.mark.full
@pytest.mark.parametrize("exposure", [[1, 2, 0.5], [1, 0, 0.5]])
def test_stan_keeps_the_constants_that_it_would_drop(counts, exposure):
    data = SEEN | {"Row": 3, "exposure": exposure}
    found = counts.log_prob(POINTS[0], data, sig_figs=18).to_numpy()[0]
    place = np.array(list(POINTS[0].values()))
    assert found[0] == pytest.approx(counts_log_joint(*place, exposure), rel=1e-12)
    if 0 not in exposure:
        ends = [(place + h, place - h) for h in 1e-6 * np.eye(2)]
        rises = [counts_log_joint(*p, exposure) - counts_log_joint(*q, exposure) for p, q in ends]
        assert found[1:] == pytest.approx(np.array(rises) / 2e-6, rel=1e-6)


@pytest.mark.full
def test_stan_does_not_count_them_twice_where_it_drops_none(counts):
    """The variational method reports such a density for each draw."""
    data = SEEN | {"Row": 3, "exposure": [1, 2, 0.5]}
    fit = counts.variational(data, seed=1, draws=5, sig_figs=18, require_converged=False)
    draws = fit.variational_sample_pd
    wanted = [
        counts_log_joint(a, b, data["exposure"]) for a, b in zip(draws.a, draws.b, strict=True)
    ]
    assert list(draws["log_p__"]) == pytest.approx(wanted, rel=1e-10)

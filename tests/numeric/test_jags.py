"""JAGS and BUGS outputs as their users meet them, in the `jags` program; and their densities where
JAGS's own arithmetic is most likely to fail."""

import itertools
import math
import statistics
import subprocess

import matrix
import pytest
from classic_bugs import check_data, check_model
from harness import ROOT, transpiled
from jags_runs import Stopped, monitored, run_chain
from own_models import Model
from python_models import program
from sequences import HIDDEN_MARKOV, RANDOM_WALK, WALK_LENGTH, WALK_VARIANCES

OBJECTS = "object Row : FinSet 4\nobject Group : FinSet 3\nobject Out : Real 1\n"
NORMAL = "Normal(loc=0.0, scale=1.0)"

both = pytest.mark.parametrize("target", ["jags", "bugs"])


def source(*steps, header=""):
    return program(*steps, header=header, objects=OBJECTS)


def dumped(row):
    """A list of numbers in R; a string is in R already."""
    return row if isinstance(row, str) else f"c({', '.join(map(str, row))})"


@pytest.fixture
def fit(jags, tmp_path):
    def run(target, text, node, data=None, zeros=None, turns=4000, warmup=500):
        """The draws of a scalar node. `zeros` gives the length of each that BUGS needs."""
        model = transpiled(tmp_path / "m", target, text)
        given = {name: [0] * size for name, size in (zeros or {}).items() if target == "bugs"}
        lines = [f"{name} <- {dumped(row)}\n" for name, row in (given | (data or {})).items()]
        commands = f"update {warmup}", f"monitor {node}", f"update {turns}"
        run_chain(jags, model, "".join(lines) or "unused <- 0\n", *commands)
        return monitored(tmp_path)

    return run


def assert_moments(draws, mean, deviation):
    assert statistics.fmean(draws) == pytest.approx(mean, abs=0.1 * deviation)
    assert statistics.stdev(draws) == pytest.approx(deviation, rel=0.15)


@both
def test_a_large_score_tilts_the_posterior(fit, target):
    text = source(f"sample m <- {NORMAL}", "score s = 50000.0 + 3.0 * m - m * m", "return m")
    assert_moments(fit(target, text, "m_value", zeros={"zero_s": 1}), 1, 3**-0.5)


@both
def test_a_stand_in_reaches_large_values(fit, target):
    text = source(
        "sample v <- InverseGamma(concentration=10.0, rate=50000.0)",
        "let deviation = sqrt(v)",
        "observe y : Row <- Normal(loc=0.0, scale=deviation)",
        "return v",
    )
    draws = fit(target, text, "v", {"y": [100, -100, 100, 100]}, {"zero_v_prior": 1})
    assert_moments(draws, 70000 / 11, 70000 / 11 / math.sqrt(10))


@both
def test_a_count_stand_in_reaches_large_values(fit, target):
    text = source("sample k <- NegativeBinomial(total_count=200.0, logits=1.0)", "return k")
    mean = 200 * math.e
    draws = fit(target, text, "k", zeros={"zero_k_prior": 1})
    assert_moments(draws, mean, math.sqrt(mean * (1 + math.e)))


def weighted_moments(values, weights):
    mean = statistics.fmean(values, weights)
    return mean, math.sqrt(statistics.fmean([(value - mean) ** 2 for value in values], weights))


@both
def test_a_drawn_class_counts_from_zero(fit, target):
    text = source(
        "sample z <- Categorical(probs=[2.0, 3.0, 5.0])",
        "let centre = real(z)",
        "observe y <- Normal(loc=centre, scale=1.0)",
        "return z",
    )
    weights = [prior * math.exp(-((0.5 - z) ** 2) / 2) for z, prior in enumerate([2, 3, 5])]
    assert_moments(fit(target, text, "z", {"y": [0.5]}), *weighted_moments([0, 1, 2], weights))


GROUPED = source(
    "sample p <- Uniform(low=0.0, high=1.0)",
    "marginalize on <- Bernoulli(probs=p) [over=Group]",
    "    let rate = 1.0 + 3.0 * real(on)",
    "    observe y : Row <- Poisson(rate=rate) [via=group]",
    "return p",
)
GROUPED_DATA = {"group": [2, 0, 2, 2], "y": [5, 0, 3, 4]}


@both
def test_groups_may_be_empty_and_out_of_order(fit, target):
    def likelihood(p, counts):
        return sum(
            share * math.prod(rate**y * math.exp(-rate) for y in counts)
            for share, rate in [(1 - p, 1), (p, 4)]
        )

    grid = [(n + 0.5) / 1000 for n in range(1000)]
    weights = [likelihood(p, [0]) * likelihood(p, [5, 3, 4]) for p in grid]
    draws = fit(target, GROUPED, "p", GROUPED_DATA, {"zero_on": 3})
    assert_moments(draws, *weighted_moments(grid, weights))


@both
def test_a_negative_scale_is_rejected(fit, target):
    text = source(
        "sample s <- Normal(loc=0.5, scale=2.0)",
        "observe y <- Normal(loc=0.0, scale=s)",
        "return s",
    )
    assert min(fit(target, text, "s", {"y": [0.1]})) > 0


@both
@pytest.mark.parametrize("start", [0.01, 1.0], ids=["at once", "on the way"])
def test_a_weight_out_of_range_is_an_error(fit, target, start):
    text = source(
        f"sample s <- LogNormal(loc={math.log(start)}, scale=1.0)",
        "observe y : Row <- Normal(loc=0.0, scale=s) [weights=1000.0]",
        "return s",
    )
    with pytest.raises(Stopped, match=r"zero_y.* log density"):
        fit(target, text, "s", {"y": [0.01] * 4}, {"zero_y": 4})


@both
@pytest.mark.parametrize("group", [3, -1, 0.5])
def test_a_group_out_of_range_is_an_error(fit, target, group):
    with pytest.raises(Stopped, match=r"group_valid|out of range|non-integer"):
        fit(target, GROUPED, "p", GROUPED_DATA | {"group": [0, group, 1, 2]}, {"zero_on": 3})


@both
def test_a_datum_on_an_open_end_is_an_error(fit, target):
    text = source(
        "sample r <- Exponential(rate=1.0)",
        "observe y : Row <- Gamma(concentration=1.0, rate=r)",
        "return r",
    )
    with pytest.raises(Stopped, match="y_valid"):
        fit(target, text, "r", {"y": [1, 2, 0, 3]})


def test_jags_refuses_an_array_that_is_too_long(fit):
    with pytest.raises(Stopped, match="Dimensions of y"):
        fit("jags", GROUPED, "p", GROUPED_DATA | {"y": [1] * 5})


def test_bugs_refuses_data_without_the_zeros(fit):
    with pytest.raises(Stopped, match="Unknown variable zero_on"):
        fit("bugs", GROUPED, "p", GROUPED_DATA)


@both
@pytest.mark.parametrize("node", WALK_VARIANCES)
def test_forward_draws_of_a_random_walk_have_its_variance(fit, target, node):
    pushes = f"structure({dumped([0] * WALK_LENGTH)}, .Dim = c({WALK_LENGTH}, 1))"
    draws = fit(target, RANDOM_WALK, node, {"pushes": pushes, "pushes_extent": [WALK_LENGTH]})
    assert statistics.variance(draws) == pytest.approx(WALK_VARIANCES[node], rel=0.07)
    # A sampler's draws would follow one another.
    assert abs(statistics.correlation(draws[1:], draws[:-1])) < 0.05


def fit_words(fit, target, length, **options):
    data = {"words": [0, 1, 1, 0, 0, 1, 1, 1] * (length // 8), "words_extent": [length]}
    return fit(target, HIDDEN_MARKOV, "chance", data, {"zero_path": length}, **options)


@both
def test_a_chain_with_structural_zeros_has_its_posterior(fit, target):
    a, b = 1 + 15, 1 + 5
    deviation = math.sqrt(a * b / (a + b + 1)) / (a + b)
    assert_moments(fit_words(fit, target, 40), a / (a + b), deviation)


@pytest.mark.full
def test_a_chain_of_ten_thousand_steps_fits_the_usual_stack(fit):
    draws = fit_words(fit, "jags", 10_000, turns=30, warmup=20)
    assert statistics.fmean(draws) == pytest.approx(0.75, abs=0.01)


@both
def test_an_empty_sequence_is_refused_by_name(fit, target):
    with pytest.raises(Stopped, match=r"(node|for) pushes"):
        fit(
            target,
            RANDOM_WALK,
            "level",
            {"pushes": "structure(0, .Dim = c(1, 1))", "pushes_extent": [0]},
        )


def test_the_checker_gives_a_line_for_each_model(jags, tmp_path):
    bodies = ["a <- n", "a <- unknown(n)", "a <- <- n", "a <- m"]
    paths = [tmp_path / f'it\'s "{number}" $HOME' for number in range(len(bodies))]
    for path, body in zip(paths, bodies, strict=True):
        path.write_text(f"model {{\n  b <- 1\n  {body}\n}}\n")
        path.with_name(f"{path.name}.data").write_text("n <- 2\n")
    command = ["/bin/sh", ROOT / "renderers/common/graph/checker.sh", jags, *paths]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert lines[:2] == ["ok", "3 1 Unknown function: unknown"]
    assert lines[2].startswith("3 1 syntax error")
    assert "Unknown variable m" in lines[3]


def at_points(name, law, y, option, **values):
    """One observation, whose parameters are latents with a flat prior."""
    steps = [f"sample {key} <- Uniform(low=0.0, high=100000000.0)" for key in values]
    text = source(*steps, f"observe y <- {law} {option}", "return y")
    rows = itertools.product(*values.values())
    points = tuple({"sites": dict(zip(values, row, strict=True))} for row in rows)
    return Model(f"edges/{name}", text, data={"y": y}, points=points)


SHAPES = [1e-7, 0.02, 0.6, 1.0, 3.0, 4.5, 11.0, 40.0, 900.0, 40000.0]
RATES = [1e-200, 1e-9, 0.01, 0.4, 2.0, 5.5, 17.0, 26.0, 80.0, 760.0, 1050.0, 39000.0, 41000.0, 1e7]
GAMMA, BETA = "Gamma(concentration=a, rate=b)", "Beta(concentration1=a, concentration0=b)"
TAILS = [
    at_points("gamma_below", GAMMA, 1.0, "[cens=-1]", a=SHAPES, b=RATES),
    at_points("gamma_above", GAMMA, 1.0, "[cens=1]", a=SHAPES, b=RATES),
    *(
        at_points(f"beta_{number}", BETA, y, "[cens=-1]", a=SHAPES[1:], b=SHAPES[1:])
        for number, y in enumerate([1e-12, 0.03, 0.49, 0.9, 0.9995])
    ),
    at_points("no_events", "Poisson(rate=a)", 2, "[cens=-1]", a=[0.0, 900.0]),
]
SIZES, CHANCES = [1e-100, 0.01, 1.0, 700.0], [1e-100, 0.3, 1 - 1e-12]
NATIVES = [
    at_points("weibull", "Weibull(scale=a, concentration=b)", 99.0, "", a=[100.0], b=[0.01, 400.0]),
    at_points("student", "StudentT(df=a, loc=0.0, scale=b)", 1e90, "", a=[0.01, 1e7], b=SIZES),
    at_points("cauchy", "Cauchy(loc=0.0, scale=a)", 1e50, "", a=SIZES),
    at_points("logistic", "Logistic(loc=0.0, scale=a)", -900.0, "", a=SIZES),
    at_points("pareto", "Pareto(scale=a, alpha=b)", 700.0, "", a=SIZES, b=SIZES),
    at_points("fisher", "FisherSnedecor(df1=a, df2=b)", 1e-9, "", a=SIZES[1:], b=SIZES[1:]),
    at_points("beta", BETA, 1 - 1e-13, "", a=SHAPES, b=SHAPES),
    at_points("binomial", "Binomial(total_count=9, probs=a)", 4, "", a=CHANCES),
    at_points("geometric", "Geometric(probs=a)", 40, "", a=CHANCES),
    at_points("negative", "NegativeBinomial(total_count=a, probs=b)", 3, "", a=SIZES, b=CHANCES),
]
ARITHMETIC = [
    Model(
        "edges/tiny_literals",
        source(
            "sample a <- Uniform(low=0.0, high=1.0)",
            "score s = log(a + 0.0) + log(a + 1e-20) + 2.0 * log(a + 3e-30) + 1e-299 * (a + 2e300)",
            "return a",
        ),
        points=({"sites": {"a": 1e-40}},),
    ),
    Model(
        "edges/infinite_arms",
        source(
            "sample a <- Uniform(low=0.0, high=1.0)",
            "let b = max(a - 0.75, 0.0)",
            "score s = select(b > 0.0, log(b) - lgamma(b), lgamma(-a))",
            "return a",
        ),
        points=tuple({"sites": {"a": a}} for a in (0.5, 0.9)),
    ),
    Model(
        "edges/drawn_groups",
        GROUPED.replace(
            "    marginalize",
            "    sample group : Row <- Categorical(probs=[1.0, 2.0, 3.0])\n    marginalize",
        ),
    ),
    Model(
        "edges/extreme_data",
        source(
            f"sample a <- {NORMAL}",
            "score s = a * sum(log(abs(x * 1e150)))",
            "return a",
            header="(x : Tensor[Real]([Row]))",
        ),
        data={"x": [-1.25e-150, 3e-12, 7.5e120, 1e100]},
    ),
]


def assert_verified(folder, models, targets):
    rows = matrix.verify(folder, models, targets, points=200, options=["--keep=jobs"])
    assert len(rows) == len(models) * len(targets)
    matrix.assert_all_pass(rows)


def test_incomplete_functions_hold_in_the_bulk_and_the_tails(jags, tmp_path):
    assert_verified(tmp_path, TAILS, ["jags"])


def test_native_laws_hold_at_their_edges(jags, tmp_path):
    assert_verified(tmp_path, NATIVES, ["jags", "bugs"])


def test_arithmetic_holds_with_a_classic_list_as_data(jags, tmp_path):
    assert_verified(tmp_path, ARITHMETIC, ["jags", "bugs"])
    jobs = list(tmp_path.glob("jobs/*/bugs/*/description"))
    assert len(jobs) == len(ARITHMETIC)
    for path in jobs:
        data = check_data(path.read_text().split("#")[1])
        check_model(path.with_name("model.bugs").read_text(), data)

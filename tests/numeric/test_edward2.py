"""Edward2 outputs as their users meet them: called with JSON, traced to graphs, fitted and drawn.

Densities at ordinary points are left to `verify`. These are the things that it does not see.
"""

import math

import pytest
from edward2_client import ModelError
from harness import ROOT, transpiled
from own_models import constructs
from python_models import (
    CROP_DATA,
    EDGE_DATA,
    EDGES,
    EXAMPLES,
    IMPOSSIBLE,
    KNOWN_POSTERIOR,
    LOOK,
    OBJECTS,
    ON_EDGES,
    ONE_SIDED,
    SKEWED,
    WRONG_CROP_DATA,
    example_of,
    impossible,
    program,
)

np = pytest.importorskip("numpy")
special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")


@pytest.fixture
def output(binary, tmp_path):
    return lambda source, *options: str(transpiled(tmp_path / "m.py", "edward2", source, *options))


def test_literals_and_plain_data_have_64_bits(ask, output):
    steps = ("sample z <- Normal(loc=0.1, scale=c)", "score s = 0.7", "return z")
    path = output(program(*steps, header="(c : Real)"))
    expected = stats.norm.logpdf(0.2, 0.1, 0.3) + 0.7
    assert ask("score", path, {"c": 0.3}, {"z": 0.2})[0] == pytest.approx(expected, rel=1e-14)
    found = ask("score_by_edward2", path, {"c": 0.3, "z": 0.2, "s": 0})
    assert found == pytest.approx(expected, rel=1e-14)


def test_edges_keep_their_value_and_gradient(ask, output):
    density, slopes = ask("score", output(ON_EDGES), EDGE_DATA, {"a": 2.0})
    assert density == pytest.approx(-2 + sum(np.log(chance) for *_, chance in EDGES))
    assert slopes == {"a": pytest.approx(-1)}


def check_in_a_graph(ask, path, data):
    point = ask("draw", path, data, {})
    (eager, slopes), (traced, traced_slopes) = (
        ask("score", path, data, point, in_graph) for in_graph in (False, True)
    )
    assert math.isfinite(eager)
    assert traced == pytest.approx(eager, rel=1e-12)
    for name, slope in slopes.items():
        np.testing.assert_allclose(traced_slopes[name], slope, rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize(
    ("entry", "data"),
    [
        ("recursion_on_latent", {}),
        ("recursion_over_vector", {"start": 1}),
        ("recursion_with_values", {"turns": 1}),
    ],
)
def test_recursion_is_the_same_in_a_graph(ask, output, entry, data):
    source = next(model.source for model in constructs() if model.entry == entry)
    check_in_a_graph(ask, output(source), {**data, "y": [0.5, 1.25, -0.75]})


@pytest.mark.full
@pytest.mark.parametrize("name", EXAMPLES)
def test_example_is_the_same_in_a_graph(ask, output, name):
    source, data = example_of(name)
    check_in_a_graph(ask, output(source), data)


def test_loops_gathers_and_awkward_names_are_the_same_in_a_graph(ask, output):
    source = program(
        "sample _rate <- Kumaraswamy(concentration1=2.0, concentration0=3.0)",
        "sample m <- Normal(loc=0.0, scale=1.0) [iid_over=[Row, Row]]",
        "let last = fold(m[g, g], 0.5, state -> item -> max(0.1, _rate * state + item))",
        "let a <- look(y, last)",
        "let b <- look(y, 2.0)",
        "return last",
        header="(g : Tensor[Int]([Row]))",
        objects=OBJECTS + LOOK,
    )
    check_in_a_graph(ask, output(source + "export p\n"), {"g": [2, 0, 0], "y": 0.3})


@pytest.mark.full
def test_hmc_finds_a_posterior_that_is_known(ask, output):
    draws = ask("fit", output(KNOWN_POSTERIOR), {"y": [1, 4, 2]}, "r", 1500)
    assert stats.kstest(draws[::5], stats.gamma(9, scale=1 / 4).cdf).pvalue > 0.001


@pytest.mark.parametrize(("law", "y"), IMPOSSIBLE)
def test_an_impossible_observation_scores_minus_infinity(ask, output, law, y):
    assert ask("score", output(impossible(law)), {"y": y}, {"a": 2.0})[0] == -math.inf


@pytest.mark.parametrize(
    "law",
    [
        "Binomial(total_count=n, probs=0.5)",
        "Binomial(total_count=n, logits=0.5)",
        "BetaBinomial(total_count=n, concentration1=2.0, concentration0=1.0)",
    ],
)
def test_a_count_past_its_total_scores_minus_infinity(ask, output, law):
    path = output(program(f"observe y <- {law}", "return y", header="(n : Int)"))
    for y in 3, 4, 30:
        assert ask("score", path, {"n": 2, "y": y}, {})[0] == -math.inf


@pytest.mark.parametrize(("change", "message"), WRONG_CROP_DATA)
def test_wrong_data_is_refused(ask, output, change, message):
    with pytest.raises(ModelError, match=message):
        ask("draw", output(example_of("crop_yield")[0]), CROP_DATA | change, {})


@pytest.mark.parametrize("in_graph", [False, True])
def test_a_computed_subscript_is_checked(ask, output, in_graph):
    header = "(x : Tensor[Real]([Row]), i : Int)"
    path = output(program("score s = x[i * i - 2]", "return s", header=header))
    assert ask("score", path, {"x": [1, 2, 5], "i": 2}, {}, in_graph)[0] == 5
    with pytest.raises(ModelError, match="subscript of x"):
        ask("score", path, {"x": [1, 2, 5], "i": 1}, {}, in_graph)


def test_an_observation_that_is_left_out_is_predicted_for_new_rows(ask, output):
    data = {"x": [[1, 0], [0, 1]], "farm": [3, 7]}
    known = {"slope": [1, -2], "farm_mean": list(range(12)), "noise": 1e-6}
    tape = ask("draw", output(example_of("crop_yield")[0]), data, known)
    np.testing.assert_allclose(tape["harvest"], [4, 5], atol=1e-4)


def test_a_saved_let_is_on_the_tape_and_adds_nothing(ask, output):
    path = output((ROOT / "tests/golden/edward2/tides.qvr").read_text(), "--save", "expected")
    data = {"hour": [0.0], "height": [0.5], "lambda": 1.0}
    point = {"level": 1.0, "amplitude": 2.0, "noise": 1.0}
    assert ask("draw", path, data, point)["expected"] == [3]
    expected = stats.norm.logpdf([1, 2.5]).sum() + stats.halfcauchy.logpdf(2) - 1
    assert ask("score", path, data, point)[0] == pytest.approx(expected)


def test_a_defined_law_is_drawn_from_in_its_plate(ask, output):
    m = np.linspace(-50, 50, 4000)
    draws = ask("draw", output(SKEWED), {"m": m.tolist()}, {})["y"]
    assert stats.kstest(draws - m, stats.skewnorm(-3, scale=2).cdf).pvalue > 0.001


@pytest.mark.parametrize("k", [-0.4, 0.0, 0.4])
def test_samplers_see_all_of_a_support_with_an_infinite_end(ask, output, k):
    free = np.arange(-12, 30, 0.25)
    densities, again = ask("on_the_line", output(ONE_SIDED), {"k": k}, "z", free.tolist())
    assert np.nansum(np.exp(densities)) * 0.25 == pytest.approx(1, abs=1e-4)
    np.testing.assert_allclose(again, free, atol=1e-9)


@pytest.mark.parametrize(
    ("law", "size"),
    [
        ("Wishart(df=5.0, scale_tril=[[1.0, 0.0], [0.5, 2.0]])", 3),
        ("RelaxedOneHotCategorical(temperature=1.0, probs=[0.2, 0.3, 0.5])", 2),
        ("LKJCorrelationFactor(concentration=2.0) [over=[Row, Row]]", 3),
    ],
)
def test_a_defined_law_of_vectors_or_matrices_has_a_bijector(ask, output, law, size):
    free = [np.linspace(-1, 1, size).tolist()]
    path = output(program(f"sample z <- {law}", "return z"))
    densities, again = ask("on_the_line", path, {}, "z", free)
    assert np.isfinite(densities).all()
    np.testing.assert_allclose(again, free, atol=1e-9)


@pytest.mark.parametrize(
    "subscripts",
    [
        np.s_[[1, 0], [2, 1]],
        np.s_[:, [[2], [0]], [1, 3, 3]],
        np.s_[[1, 0, 1], 1:3, [3, 0, 2]],
        np.s_[1, :, [3, 0]],
        np.s_[:1, :, [3, 0]],
        np.s_[:, 1:, 2, [4, 0]],
    ],
)
def test_gathers_are_laid_out_as_numpy_s(ask, subscripts):
    array = np.arange(120).reshape(2, 3, 4, 5)
    given = [{"slice": [s.start, s.stop]} if isinstance(s, slice) else s for s in subscripts]
    assert ask("take", array.tolist(), given) == array[subscripts].tolist()


@pytest.mark.parametrize(
    ("name", "x", "options", "reference"),
    [
        ("_log_ndtr", [-1e6, -40, -1, 0, 0.5, 9, 30, 1e6], {}, special.log_ndtr),
        ("_logsumexp", [[-np.inf] * 2, [-np.inf, 1], [900, 900]], {"axis": -1}, special.logsumexp),
    ],
)
def test_helpers_are_exact_and_have_finite_gradients(ask, name, x, options, reference):
    values, slopes = ask("helper", name, x, options)
    np.testing.assert_allclose(values, reference(x, **options), rtol=1e-12)
    assert np.isfinite(slopes).all()

"""PyMC outputs as their users meet them: called with JSON, rewritten, fitted, and drawn from.

Densities at ordinary points are left to `verify`. These are the things that it does not see.
"""

import math
import os
import runpy
from types import SimpleNamespace

import pytest
from harness import ROOT
from python_models import (
    CROP_DATA,
    EDGE_DATA,
    EDGES,
    EXAMPLES,
    IMPOSSIBLE,
    KNOWN_POSTERIOR,
    ON_EDGES,
    ONE_SIDED,
    SEEN_TWICE,
    SKEWED,
    WRONG_CROP_DATA,
    example_of,
    impossible,
    load_model,
    program,
)

# Compiling C would take a minute. No flag here changes a type.
os.environ["PYTENSOR_FLAGS"] = "cxx="
pm = pytest.importorskip("pymc")
pytensor = pytest.importorskip("pytensor")
pt = pytest.importorskip("pytensor.tensor")
np = pytest.importorskip("numpy")
special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")

prelude = SimpleNamespace(**runpy.run_path(str(ROOT / "renderers/pymc/prelude.py")))
AS_BUILT = pytensor.compile.Mode("py", None)


@pytest.fixture
def load(binary, tmp_path):
    return lambda source: load_model("pymc", source, tmp_path, "build_model")


def evaluate(outputs, point, mode=AS_BUILT):
    return pm.compile(list(point), outputs, mode=mode, on_unused_input="ignore")(*point.values())


def log_joint(model, **values):
    """The values are those that samplers see, but no Jacobian is added."""
    point = {each: np.asarray(values[each.name], each.dtype) for each in model.value_vars}
    return evaluate(model.logp(jacobian=False), point)


def draw(variable, **options):
    return pm.draw(variable, random_seed=0, mode=AS_BUILT, **options)


def test_literals_have_64_bits_without_any_flag(load):
    source = program(
        "let sizes = [100, 100]",
        "let mean = real(sum(sizes + sizes) / 2)",
        "let scale = log(3.0)",
        "sample z <- Normal(loc=mean, scale=scale)",
        "return z",
    )
    model = load(source)()
    assert pytensor.config.cast_policy == "custom"
    assert log_joint(model, z=199) == pytest.approx(stats.norm.logpdf(199, 200, np.log(3)), 1e-14)


def test_edges_keep_their_value_and_gradient_through_the_rewrites_that_nuts_uses(load):
    model = load(ON_EDGES)(**EDGE_DATA)
    point = {model.value_vars[0]: np.log(2)}
    density, slope = evaluate([model.logp(), model.dlogp()], point, mode=None)
    assert density == pytest.approx(np.log(2) - 2 + sum(np.log(chance) for *_, chance in EDGES))
    assert slope == pytest.approx([-1])


@pytest.mark.full
@pytest.mark.parametrize("name", EXAMPLES)
def test_example_starts_well_and_is_unchanged_by_the_default_rewrites(load, name):
    source, data = example_of(name)
    model = load(source)(**data)
    start = model.initial_point(random_seed=0)
    point = {each: start[each.name] + 0.1 for each in model.value_vars}
    density, slope = evaluate([model.logp(), model.dlogp()], point, mode=None)
    built = evaluate([model.logp(), *pytensor.grad(model.logp(), list(point))], point)
    assert density == pytest.approx(built[0], rel=1e-12)
    np.testing.assert_allclose(slope, np.concatenate([np.ravel(each) for each in built[1:]]), 1e-8)
    assert np.isfinite([density, *slope]).all()


def sample(model, draws):
    options = {"chains": 1, "progressbar": False, "compute_convergence_checks": False}
    return pm.sample(draws, tune=200, model=model, random_seed=0, **options)


@pytest.mark.full
def test_nuts_finds_a_posterior_that_is_known(load):
    draws = sample(load(KNOWN_POSTERIOR)(y=[1, 4, 2]), 1500).posterior["r"].values[0, ::5]
    assert stats.kstest(draws, stats.gamma(9, scale=1 / 4).cdf).pvalue > 0.001


@pytest.mark.full
def test_metropolis_can_propose_a_class_that_would_be_no_subscript(load):
    steps = (
        "sample z <- Categorical(logits=[0.0, 0.0, 0.0])",
        "let w = [1.0, 2.0, 5.0]",
        "score s = log(w[z])",
    )
    draws = sample(load(program(*steps, "return z"))(), 4000).posterior["z"].values[0]
    np.testing.assert_allclose(np.bincount(draws) / 4000, [1 / 8, 2 / 8, 5 / 8], atol=0.05)


@pytest.mark.parametrize(("law", "y"), IMPOSSIBLE)
def test_an_impossible_observation_scores_minus_infinity(load, law, y):
    assert log_joint(load(impossible(law))(y), a_log__=math.log(2)) == -math.inf


@pytest.mark.parametrize(("change", "message"), WRONG_CROP_DATA)
def test_wrong_data_is_refused(load, change, message):
    with pytest.raises((TypeError, ValueError), match=message):
        load(example_of("crop_yield")[0])(**CROP_DATA | change)


def test_a_computed_subscript_is_checked(load):
    header = "(x : Tensor[Real]([Row]), i : Int)"
    build = load(program("score s = x[i * i - 2]", "return s", header=header))
    assert log_joint(build([1, 2, 5], 2)) == 5
    with pytest.raises(ValueError, match="subscript of x"):
        log_joint(build([1, 2, 5], 1))


def test_a_second_look_at_an_observation_works_whether_it_is_given_or_drawn(load):
    build = load(SEEN_TWICE)
    expected = stats.norm.logpdf(0.3, 0, [1, 2]).sum()
    assert log_joint(build(y=0.3)) == pytest.approx(expected)
    drawn = build()
    assert log_joint(drawn, **{drawn.free_RVs[0].name: 0.3}) == pytest.approx(expected)


def test_names_that_arviz_keeps_for_itself_are_avoided(load):
    objects = "object Row : FinSet 3\nobject chain : FinSet 2\nobject Out : Real 1\n"
    steps = (
        "sample draw : chain <- Normal(loc=0.0, scale=1.0)",
        "sample s <- HalfNormal(scale=1.0)",
        "sample s_log__ <- Normal(loc=0.0, scale=1.0)",
        "sample c : Row <- LKJCholesky(concentration=2.0)",
    )
    model = load(program(*steps, "return draw", objects=objects))()
    options = {"model": model, "random_seed": 0, "compile_kwargs": {"mode": AS_BUILT}}
    prior = pm.sample_prior_predictive(4, **options).prior
    assert {name: prior[name].dims[2:] for name in prior} == {
        "draw_": ("chain_dim",),
        "s": (),
        "s_log__v": (),
        "c": ("Row", "Row_dim"),
        "draw_value": ("chain_dim",),
    }


def test_an_observation_that_is_left_out_is_predicted_for_new_rows(load):
    model = load(example_of("crop_yield")[0])(x=[[1, 0], [0, 1]], farm=[3, 7])
    known = pm.do(model, {"slope": [1.0, -2.0], "farm_mean": np.arange(12.0), "noise": 1e-6})
    np.testing.assert_allclose(draw(known["harvest"]), [4, 5], atol=1e-4)


def test_a_defined_law_is_drawn_from_in_its_plate(load):
    m = np.linspace(-50, 50, 4000)
    draws = draw(load(SKEWED)(m=m)["y"])
    assert stats.kstest(draws - m, stats.skewnorm(-3, scale=2).cdf).pvalue > 0.001


@pytest.mark.parametrize("law", ["Horseshoe(scale=1.0)", "HalfStudentT(df=4.0, scale=1.0)"])
def test_a_defined_law_starts_where_its_density_is_finite(load, law):
    model = load(program(f"sample z <- {law}", "return z"))()
    start = model.initial_point(random_seed=0)
    assert math.isfinite(evaluate([model.logp()], {z: start[z.name] for z in model.value_vars})[0])


@pytest.mark.full
@pytest.mark.parametrize("k", [-0.4, 0.0, 0.4])
def test_samplers_see_all_of_a_support_with_an_infinite_end(load, k):
    model = load(ONE_SIDED)(k)
    density = model.logp()
    slope = pytensor.grad(density, model.value_vars[0])
    both = pm.compile(model.value_vars, [density, slope], mode=AS_BUILT)
    densities = np.array([both(free)[0] for free in np.arange(-12, 30, 0.25)])
    assert np.nansum(np.exp(densities)) * 0.25 == pytest.approx(1, abs=1e-4)
    assert math.isfinite(both(0.3)[1])


@pytest.mark.parametrize(
    ("name", "diagonal"), [("_CorrelationFactor", -1), ("_PositiveDefinite", 0)]
)
def test_a_matrix_transform_has_its_inverse_and_jacobian(name, diagonal):
    transform, free = getattr(prelude, name)(3), pt.vector()
    entries = np.tril_indices(3, diagonal)
    matrix, at = transform.backward(free), np.linspace(-1, 1.5, len(entries[0]))
    outputs = [matrix[entries], transform.forward(matrix), transform.log_jac_det(free)]
    run = pm.compile([free], outputs, mode=AS_BUILT)
    jacobian = [(run(at + step)[0] - run(at - step)[0]) / 2e-6 for step in 1e-6 * np.eye(len(at))]
    np.testing.assert_allclose(run(at)[1], at, atol=1e-12)
    assert run(at)[2] == pytest.approx(np.linalg.slogdet(jacobian)[1], abs=1e-7)


@pytest.mark.full
def test_every_correlation_of_an_lkj_draw_has_its_beta_law():
    factors = draw(prelude._LKJCholesky.dist(np.float64(0.7), side=4, size=(4000,)))
    marginal = stats.beta(0.7 + 1, 0.7 + 1, loc=-1, scale=2)
    for row, column in zip(*np.tril_indices(4, -1), strict=True):
        assert stats.kstest((factors @ factors.mT)[:, row, column], marginal.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("function", "x", "reference"),
    [
        (prelude._log_ndtr, [-1e6, -40, -1, 0, 0.5, 9, 30, 1e6], special.log_ndtr),
        (
            lambda x: prelude._logsumexp(x, axis=-1),
            [[-np.inf, -np.inf], [-np.inf, 1], [900, 900]],
            lambda x: special.logsumexp(x, axis=-1),
        ),
    ],
)
def test_helpers_are_exact_and_have_finite_gradients(function, x, reference):
    given = pt.tensor(shape=np.shape(x))
    values = function(given)
    slope = pytensor.grad(pt.sum(pt.where(pt.isinf(values), 0.0, values)), given)
    found, slopes = evaluate([values, slope], {given: x})
    np.testing.assert_allclose(found, reference(x), rtol=1e-12)
    assert np.isfinite(slopes).all()

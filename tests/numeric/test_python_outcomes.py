"""Pointwise terms and predictions on the Python targets, against SciPy and closed forms."""

import json
import math
import re
import runpy

import pytest
from edward2_client import ModelError
from harness import run_qvrbuild
from own_models import own_models
from python_libraries import LIBRARIES, az, jax, np, numpyro, pm, pointwise, predict, pyro, torch
from python_models import load_model, program

special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")

OBJECTS = """\
object Row : FinSet _
object Group : FinSet _
object Class : {low, high}
object Out : Real 1
"""
CENTRE, SHARE, MANY = np.array([-2.0, 3.0]), np.array([0.3, 0.7]), 4000
POINT = {"centre": CENTRE.tolist(), "share": SHARE.tolist()}
PRIORS = (
    "sample centre : Class <- Normal(loc=0.0, scale=5.0)",
    "sample share <- Dirichlet(concentration=2.0) [over=Class]",
)
Y = np.array([-1.0, 0.5, 2.0, 4.0])


def mixture(over, *body):
    block = f"marginalize z : Class <- Categorical(probs=share) [over={over}]"
    return program(*PRIORS, block, *(f"    {s}" for s in body), "return share", objects=OBJECTS)


def alone(law):
    steps = ("sample m <- Normal(loc=0.0, scale=1.0)", f"observe y : Row <- {law}", "return m")
    return program(*steps, objects=OBJECTS)


SEE_Y = "observe y : Row <- Normal(loc=centre[z], scale=1.0)"
BY_ROW = mixture("Row", SEE_Y)
BY_GROUP = mixture("Group", f"{SEE_Y} [via=group]")
TWO_SITES = mixture(
    "Row",
    "let rate = exp(centre[z])",
    "observe n : Row <- NegativeBinomial(total_count=rate, probs=0.5)",
    SEE_Y,
)
TILTED = mixture("Row", "score tilt = 0.25 * centre[z]", SEE_Y).replace(" [over=Row]", "")


class Output:
    """One model on one target."""

    def __init__(self, target, folder, request):
        self.target, self.folder = target, folder
        self.ask = request.getfixturevalue("ask") if target == "edward2" else None

    def __call__(self, source, generate="[]"):
        (self.folder / "m.qvr").write_text(source)
        project = f"targets: {self.target}\nchecks: off\ngenerate: {generate}\nmodules: m.qvr\n"
        (self.folder / "project.yaml").write_text(project)
        run_qvrbuild("all", cwd=self.folder, status=0)
        self.path = str(self.folder / f"qvr-out/{self.target}/m.py")
        if self.ask is None:
            names = runpy.run_path(self.path)
            self.model = names.get("build_model") or names["model"]
        return self

    def from_edward2(self, question, point, data):
        data = {name: np.asarray(value).tolist() for name, value in data.items()}
        found = self.ask(question, self.path, data, point)
        return {name: np.asarray(value) for name, value in found.items() if name not in point}

    def terms(self, point, **data):
        if self.ask:
            return self.from_edward2("terms", point, data)
        return pointwise(self.target, self.model, point, **data)

    def draws(self, point, **data):
        if self.ask:
            return self.from_edward2("draw_in_graph", point, data)
        return predict(self.target, self.model, point, **data)


@pytest.fixture(params=[*LIBRARIES, "edward2"])
def output(request, binary, tmp_path):
    return Output(request.param, tmp_path, request)


def assert_terms(found, **expected):
    assert set(found) == set(expected)
    for name, terms in expected.items():
        np.testing.assert_allclose(found[name], terms, rtol=1e-10, strict=True)


def follows(draws, cdf):
    return stats.kstest(draws, cdf).pvalue > 0.001


def mixed_cdf(share):
    return lambda y: stats.norm.cdf(y[:, None], CENTRE) @ share


def by_class(y):
    return stats.norm.logpdf(y[:, None], CENTRE)


def summed_out(terms):
    return special.logsumexp(np.log(SHARE) + terms, axis=-1)


def test_a_mixture_has_a_term_and_a_draw_for_each_row(output):
    model = output(BY_ROW)
    assert_terms(model.terms(POINT, y=Y), y=summed_out(by_class(Y)))
    assert follows(model.draws(POINT, Row=MANY)["y"], mixed_cdf(SHARE))


def test_a_group_has_one_term_and_its_rows_share_a_class(output):
    model, group = output(BY_GROUP), np.array([2, 0, 2, 0])
    totals = (group == np.arange(3)[:, None]) @ by_class(Y)
    np.testing.assert_allclose(
        model.terms(POINT, y=Y, group=group)["y"], summed_out(totals), atol=1e-12, strict=True
    )
    pairs = model.draws(POINT, group=np.arange(MANY) // 2)["y"].reshape(-1, 2)
    assert follows(pairs[:, 0], mixed_cdf(SHARE))
    assert follows(pairs[:, 0] - pairs[:, 1], stats.norm(0, np.sqrt(2)).cdf)


def test_a_second_observation_is_scored_and_drawn_given_the_first(output):
    model, n = output(TWO_SITES), np.array([0, 3, 20, 1])
    counts = stats.nbinom.logpmf(n[:, None], np.exp(CENTRE), 0.5)
    first, both = summed_out(counts), summed_out(counts + by_class(Y))
    assert_terms(model.terms(POINT, n=n, y=Y), n=first, y=both - first)

    given_five = special.softmax(np.log(SHARE) + stats.nbinom.logpmf(5, np.exp(CENTRE), 0.5))
    assert follows(model.draws(POINT, n=[5] * MANY)["y"], mixed_cdf(given_five))
    drawn = model.draws(POINT, Row=MANY)
    assert follows(drawn["y"], mixed_cdf(SHARE))
    assert follows(drawn["y"][drawn["n"] == 0], stats.norm(CENTRE[0]).cdf)


def test_a_plain_observation_is_predicted_from_one_that_is_given(output):
    steps = (
        "sample m <- Normal(loc=0.0, scale=1.0)",
        "observe x : Row <- Normal(loc=m, scale=1.0)",
        "observe y : Row <- Normal(loc=x, scale=1e-9)",
    )
    drawn = output(program(*steps, "return m", objects=OBJECTS)).draws({"m": 0.5}, x=Y)
    np.testing.assert_allclose(drawn["y"], Y, atol=1e-7)


def test_old_draws_of_more_groups_are_refused(output):
    steps = (
        "sample a : Group <- Normal(loc=0.0, scale=1.0)",
        "let mean = a[group]",
        "observe y : Row <- Normal(loc=mean, scale=1e-9)",
    )
    model, point = output(program(*steps, "return a", objects=OBJECTS)), {"a": [5.0, 6.0, 7.0]}
    with pytest.raises((TypeError, ValueError, ModelError), match=r"\(3,\)"):
        model.draws(point, group=[1, 0])
    np.testing.assert_allclose(model.draws(point, group=[1, 0], Group=3)["y"], [6, 5], atol=1e-7)


def test_a_score_in_the_block_is_no_part_of_the_likelihood(output):
    terms, tilted = output(TILTED).terms(POINT, y=Y), np.log(SHARE) + CENTRE / 4
    expected = special.logsumexp(special.log_softmax(tilted) + by_class(Y).sum(0))
    assert terms["y"] == pytest.approx(expected)
    if output.target != "pymc":
        assert terms["z"] == pytest.approx(special.logsumexp(tilted))


def test_a_censored_observation_is_drawn_as_it_would_be_seen_in_full(output):
    model, law = output(alone("Normal(loc=m, scale=2.0) [cens=status]")), stats.norm(0.5, 2)
    expected = [law.logpdf(Y[0]), law.logsf(Y[1]), law.logcdf(Y[2]), law.logpdf(Y[3])]
    assert_terms(model.terms({"m": 0.5}, y=Y, status=[0, 1, -1, 0]), y=np.array(expected))
    assert follows(model.draws({"m": 0.5}, status=[1] * MANY)["y"], law.cdf)


def test_a_truncated_observation_is_drawn_within_its_bounds(output):
    model = output(alone("Normal(loc=m, scale=2.0) [trunc_lower=-1.5, trunc_upper=4.5]"))
    law = stats.truncnorm(-1, 2, 0.5, 2)
    assert_terms(model.terms({"m": 0.5}, y=Y), y=law.logpdf(Y))
    assert follows(model.draws({"m": 0.5}, Row=MANY)["y"], law.cdf)


def test_weights_scale_the_terms_and_not_the_draws(output):
    model, law = output(alone("Normal(loc=m, scale=2.0) [weights=w]")), stats.norm(0.5, 2)
    w = np.array([2.0, 0.0, 0.5, 1.0])
    assert_terms(model.terms({"m": 0.5}, y=Y, w=w), y=w * law.logpdf(Y))
    assert follows(model.draws({"m": 0.5}, w=[9.0] * MANY)["y"], law.cdf)


def test_an_observation_that_no_draw_would_follow_is_scored_but_required(output):
    steps = (
        "sample m <- Normal(loc=0.0, scale=1.0)",
        "observe y : Row <- Normal(loc=m, scale=1.0) [weights=w]",
        "score pull = m * sum(y)",
    )
    model = output(program(*steps, "return m", objects=OBJECTS))
    terms = model.terms({"m": 0.5}, y=Y, w=[2.0] * 4)
    np.testing.assert_allclose(terms["y"], 2 * stats.norm.logpdf(Y, 0.5))
    with pytest.raises((TypeError, ModelError), match="y must be given"):
        model.draws({"m": 0.5}, w=[2.0] * 4)


def test_class_probabilities_are_in_the_draws_if_asked_for(output):
    assert "z_probs" not in output(BY_ROW).draws(POINT, y=Y)
    found = output(BY_ROW, generate="[classes]").draws(POINT, y=Y)["z_probs"]
    np.testing.assert_allclose(found.reshape(4, 2), special.softmax(np.log(SHARE) + by_class(Y), 1))
    schema = json.loads((output.folder / "qvr-out/schema/m.json").read_text())
    assert schema["qvrbuild"]["arviz"][output.target]["dims"]["z_probs"] == ["Row", "Class"]


ALWAYS = ["examples/occupancy"]
# The first three have no terms, and `data --simulate` cannot censor as the others do.
LEFT_OUT = ["reduced_by_sum", "reduced_by_mean", "in_log_space", "censoring"]
SCORED = [
    pytest.param(model, id=model.name, marks=[] if model.name in ALWAYS else pytest.mark.full)
    for model in own_models()
    if re.search(r"marginalize |cens=|weights=|trunc_", model.source.split("\n#! ")[-1])
    and (model.group != "models" or "marginalize" in model.name)
    and model.entry not in LEFT_OUT
]


@pytest.mark.parametrize("model", SCORED)
def test_terms_are_the_machines_and_draws_are_possible(output, model):
    def machine(*arguments):
        return run_qvrbuild(*arguments, cwd=output.folder, status=0).json

    def run(data, *options):
        (output.folder / "d.json").write_text(json.dumps(data))
        return machine("run", "m.qvr", "--data-file=d.json", "--format=json", "--terms", *options)

    output(model.source)
    data = model.data or machine("data", "m.qvr", "--simulate", "--latents=s.json")
    ran = run(data) if model.data else run(data, "--site-file=s.json")
    (output.folder / "s.json").write_text(json.dumps(ran["sites"]))
    point = {name.replace("$", "__"): value for name, value in ran["sites"].items()}
    expected = {step["name"]: step["terms"] for step in ran["terms"] if step["kind"] == "observe"}
    found = output.terms(point, **data)
    assert expected
    for name, terms in expected.items():
        np.testing.assert_allclose(found[name.replace("$", "__")], terms, rtol=1e-8, atol=1e-10)

    sizes = machine("data", "m.qvr", "d.json")
    drawn = output.draws(point, **{k: v for k, v in sizes.items() if k not in expected})
    replica = {
        name: drawn[name]
        .reshape(np.shape(data[name]))
        .astype(np.asarray(data[name]).dtype)
        .tolist()
        for name in expected
    }
    assert math.isfinite(float(run(data | replica, "--site-file=s.json")["log_joint"]))


@pytest.mark.parametrize("target", LIBRARIES)
def test_a_grouped_model_is_sampled_and_arviz_sees_its_groups(request, binary, tmp_path, target):
    model = Output(target, tmp_path, request)(BY_GROUP).model
    data = {"y": Y, "group": [2, 0, 2, 1]}
    schema = json.loads((tmp_path / "qvr-out/schema/m.json").read_text())
    labels = schema["qvrbuild"]["arviz"][target]
    if target == "numpyro":
        options = {"num_warmup": 5, "num_samples": 10, "progress_bar": False}
        mcmc = numpyro.infer.MCMC(numpyro.infer.NUTS(model), **options)
        mcmc.run(jax.random.key(0), **data)
        fit = az.from_numpyro(mcmc, **labels)
    elif target == "pyro":
        mcmc = pyro.infer.MCMC(
            pyro.infer.NUTS(model, max_tree_depth=3), 10, 5, disable_progbar=True
        )
        mcmc.run(**data)
        fit = az.from_pyro(mcmc, log_likelihood=False, **labels)
    else:
        options = {"progressbar": False, "idata_kwargs": {"log_likelihood": True}}
        fit = pm.sample(10, tune=5, chains=1, random_seed=0, model=model(**data), **options)
    assert fit.observed_data["y"].shape == (4,)
    assert fit.posterior["centre"].dims[2:] == ("Class",)
    assert target == "pyro" or fit.log_likelihood["y"].shape == (1, 10, 3)


def test_pyro_fits_grouped_terms_by_svi(binary, tmp_path):
    model, data = load_model("pyro", BY_GROUP, tmp_path), {"y": Y, "group": [2, 0, 2, 0]}
    guide = pyro.infer.autoguide.AutoDelta(model)
    loss = pyro.infer.Trace_ELBO().loss(model, guide, **data)
    point = {name: value.numpy() for name, value in guide.median(**data).items()}
    pyro.clear_param_store()
    prior = stats.norm.logpdf(point["centre"], 0, 5).sum() + stats.beta.logpdf(
        point["share"][0], 2, 2
    )
    assert -loss == pytest.approx(prior + pointwise("pyro", model, point, **data)["y"].sum())


def test_pyro_still_sums_over_a_discrete_latent_of_a_censored_observation(binary, tmp_path):
    steps = (
        "sample m <- Normal(loc=0.0, scale=1.0)",
        "sample on : Row <- Bernoulli(probs=0.3)",
        "let mean = m + real(on)",
        "observe y : Row <- Normal(loc=mean, scale=1.0) [cens=status]",
    )
    model = load_model("pyro", program(*steps, "return m", objects=OBJECTS), tmp_path)
    data = {"y": Y, "status": [1] * 4}
    energy = pyro.infer.mcmc.util.initialize_model(model, model_kwargs=data)[1]
    expected = np.log(stats.norm.sf(Y[:, None], [0.5, 1.5]) @ [0.7, 0.3]).sum()
    assert -energy({"m": torch.tensor(0.5)}) == pytest.approx(expected + stats.norm.logpdf(0.5))

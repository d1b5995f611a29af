"""Recursive computations against closed forms, and as each library's samplers run them.

The matrix holds every target to the reference machine. These are the things that it does not see.
"""

import json
import math

import matrix
import pytest
from harness import run_qvrbuild, skip_for_runtime
from own_models import Model, constructs
from python_models import load_model, program

np = pytest.importorskip("numpy")
special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")

SOURCES = {model.entry: model.source for model in constructs()}
Y = [0.5, 1.25, -0.75]
M = np.array([[0.3, -1.0, 0.5], [1.5, 0.2, -0.4], [-0.7, 0.9, 0.1]])


def seen(centre):
    return stats.norm.logpdf(Y, centre, 1.5).sum()


def series(ratio, terms):
    return (1 - ratio**terms) / (1 - ratio)


def evolved(step, times):
    state = np.array([0.1, 0.2, 0.3])
    for _ in range(times):
        state = special.softmax(step @ state)
    return state


def standard(x):
    return stats.norm.logpdf(x).sum()


BY_CLASS = [seen(series(0.4, z + 2) * evolved(M / 2**z, z + 1)) for z in range(2)]

# By entry: its data but for y, a point, and the log joint there.
CLOSED_FORMS = {
    "recursion_on_data": (
        {"terms": 5},
        {"ratio": 0.4},
        stats.beta.logpdf(0.4, 2, 3) + seen(series(0.4, 6)),
    ),
    "mutual_recursion": ({"count": 2}, {"u": 0.8}, standard(0.8) + seen(-0.8 / math.factorial(4))),
    "recursion_on_latent": (
        {},
        {"u": 11.0},
        stats.norm.logpdf(11, 9, 4) + seen(math.frexp(11)[0]),
    ),
    "recursion_over_vector": (
        {"start": 1},
        {"u": M[0].tolist()},
        standard(M[0]) + seen(M[0, 1:].sum() * M[0]),
    ),
    "recursion_on_tensors": (
        {"times": 1},
        {"m": M.tolist()},
        standard(M) + seen(evolved(M / 4, 2)),
    ),
    "recursion_on_tuples": (
        {"years": 3},
        {"rate": 0.1},
        stats.norm.logpdf(0.1, 0, 0.2) + seen(1.1**4 / 5),
    ),
    "recursion_on_class": (
        {},
        {"ratio": 0.4, "m": M.tolist()},
        stats.beta.logpdf(0.4, 2, 3)
        + standard(M)
        + special.logsumexp(BY_CLASS, b=special.softmax([0, 1])),
    ),
}


@pytest.mark.parametrize("entry", CLOSED_FORMS)
def test_the_machine_gives_the_closed_form(binary, tmp_path, entry):
    data, point, wanted = CLOSED_FORMS[entry]
    (tmp_path / "m.qvr").write_text(SOURCES[entry])
    (tmp_path / "data.json").write_text(json.dumps({**data, "y": Y}))
    (tmp_path / "sites.json").write_text(json.dumps(point))
    options = ("--data-file=data.json", "--site-file=sites.json", "--format=json")
    report = run_qvrbuild("run", "m.qvr", *options, cwd=tmp_path, status=0).json
    assert report["log_joint"] == pytest.approx(wanted, rel=1e-12)


# Deeper than Python's own stack allows, and to a depth that the model computes from its data.
DEPTH = 3000
DEEP = program(
    "sample u <- Normal(loc=0.0, scale=1.0)",
    "let steps = fold(counts, 0, sofar -> count -> sofar + count) + int(sum(softmax(y)) / 2.0)",
    "let total <- triangle(steps)",
    "let centre = u * real(total) / real(steps * (steps + 1) / 2)",
    "observe y : Row <- Normal(loc=centre, scale=1.5)",
    "return u",
    header="(counts : Tensor[Int]([Row]))",
    objects="""object Row : FinSet 3
object Out : Real 1
define triangle(n : Int) : Int !{} =
    if n == 0 then
        return 0
    else
        let below <- triangle(n - 1)
        return below + n
""",
)
DEEP_DATA = {"counts": [DEPTH - 3, 1, 2], "y": Y}
AT_HALF = standard(0.5) + seen(0.5)


def test_numpyro_unrolls_under_jit(binary, tmp_path):
    jax, numpyro = pytest.importorskip("jax"), pytest.importorskip("numpyro")
    numpyro.enable_x64()
    model = load_model("numpyro", DEEP, tmp_path)
    density = jax.jit(lambda u: numpyro.infer.util.log_density(model, (), DEEP_DATA, {"u": u})[0])
    assert density(0.5) == pytest.approx(AT_HALF)


def test_numpyro_samples_through_a_function(binary, tmp_path):
    jax, numpyro = pytest.importorskip("jax"), pytest.importorskip("numpyro")
    numpyro.enable_x64()
    model = load_model("numpyro", SOURCES["mutual_recursion"], tmp_path)
    kernel = numpyro.infer.NUTS(model)
    sampler = numpyro.infer.MCMC(kernel, num_warmup=200, num_samples=800, progress_bar=False)
    sampler.run(jax.random.key(0), count=0, y=[9.0, 9.0, 9.0])
    # The mean of y is -u / 2, so u has the precision 1 + 3 / 9 and the mean -6 over that.
    assert sampler.get_samples()["u"].mean() == pytest.approx(-4.5, abs=0.2)


@pytest.mark.filterwarnings("ignore")
def test_pyro_recurs_deeply_but_not_in_a_trace(binary, tmp_path):
    torch, pyro = pytest.importorskip("torch"), pytest.importorskip("pyro")
    torch.set_default_dtype(torch.float64)
    model = load_model("pyro", DEEP, tmp_path)

    def density(u):
        conditioned = pyro.condition(model, {"u": u})
        return pyro.poutine.trace(conditioned).get_trace(**DEEP_DATA).log_prob_sum()

    assert density(torch.tensor(0.5)).item() == pytest.approx(AT_HALF)
    with pytest.raises(RuntimeError, match="jit_compile"):
        torch.jit.trace(density, torch.tensor(0.5))


def test_pymc_leaves_no_graph_of_a_recursion_on_data(binary, tmp_path):
    pytensor = pytest.importorskip("pytensor")
    pytest.importorskip("pymc")
    build = load_model("pymc", DEEP, tmp_path, "build_model")
    shallow, model = (build(counts=[count, 1, 2], y=Y) for count in (1, 40))
    sizes = {len(list(pytensor.graph.ancestors([each["y"]]))) for each in (shallow, model)}
    assert len(sizes) == 1
    density = model.compile_logp(mode=pytensor.compile.Mode("py", None))
    assert density({"u": 0.5}) == pytest.approx(AT_HALF)


@pytest.mark.full
def test_stan_stops_where_an_int_would_wrap(binary, tmp_path):
    source = SOURCES["mutual_recursion"].replace("count % 3 + 2", "count")
    models = [Model(f"own/to_{n}", source, data={"count": n, "y": Y}) for n in (12, 13)]
    fits, wraps = matrix.verify(tmp_path, models, ["stan"], points=1)
    if fits["status"] == "skipped":
        skip_for_runtime(fits)
    assert (fits["status"], wraps["status"]) == ("pass", "fail")
    assert "does not fit an int" in wraps["reason"]

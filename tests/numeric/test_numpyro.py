"""NumPyro outputs as their users meet them: called with JSON, differentiated, and drawn from.

Densities at ordinary points are left to `verify`. These are the things that it does not see.
"""

import inspect
import json
import math
import random

import pytest
from harness import ROOT

numpyro = pytest.importorskip("numpyro")
jax = pytest.importorskip("jax")
np = pytest.importorskip("numpy")
stats = pytest.importorskip("scipy.stats")
infer = pytest.importorskip("numpyro.infer")

numpyro.enable_x64()
EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.qvr"))
OBJECTS = "object Row : FinSet 3\nobject Out : Real 1\n"


def program(*steps, header="", objects=OBJECTS):
    return f"{objects}program p{header} : Row -> Out\n" + "".join(f"    {s}\n" for s in steps)


@pytest.fixture
def load(qvrbuild, tmp_path):
    """The `model` that is generated from a source, imported from the bytes of its file."""

    def load(source):
        (tmp_path / "m.qvr").write_text(source, encoding="utf-8")
        qvrbuild("transpile", "--to", "numpyro", "m.qvr", "-o", "m.py", cwd=tmp_path, status=0)
        names = {}
        exec(compile((tmp_path / "m.py").read_bytes(), "m.py", "exec"), names)
        return names["model"]

    return load


@pytest.fixture
def example(load):
    def example(name):
        folder = ROOT / "examples"
        data = json.loads((folder / f"data/{name}.json").read_text())
        return load((folder / f"{name}.qvr").read_text()), data

    return example


def log_joint(model, data, latents):
    return infer.util.log_density(model, (), data, latents)[0]


def value_and_gradient(model, data, **latents):
    return jax.jit(jax.value_and_grad(lambda point: log_joint(model, data, point)))(latents)


def trace_of(model, *arguments, **data):
    return numpyro.handlers.trace(numpyro.handlers.seed(model, 0)).get_trace(*arguments, **data)


def drawn_shapes(model, **data):
    """The shape of each site that is not given, found by tracing the model as jit does."""

    def draws():
        sites = trace_of(model, **data).values()
        return {
            s["name"]: s["value"] for s in sites if s["type"] == "sample" and not s["is_observed"]
        }

    return {name: draw.shape for name, draw in jax.eval_shape(draws).items()}


def check_gradient(model, data):
    """At a random point, the slope that NUTS sees in a random direction is the density's."""

    def shapes():
        return {
            name: numpyro.distributions.biject_to(site["fn"].support).inv(site["value"])
            for name, site in trace_of(model, **data).items()
            if site["type"] == "sample" and not site["is_observed"]
        }

    rng = np.random.default_rng(0)
    sites = jax.eval_shape(shapes)
    point, direction = (jax.tree.map(lambda s: rng.uniform(-1, 1, s.shape), sites) for _ in "12")

    @jax.jit
    @jax.value_and_grad
    def along(step):
        moved = jax.tree.map(lambda x, d: x + step * d, point, direction)
        return infer.util.potential_energy(model, (), data, moved)

    difference = (along(1e-5)[0] - along(-1e-5)[0]) / 2e-5
    assert math.isfinite(difference)
    assert along(0.0)[1] == pytest.approx(difference, rel=1e-5)


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_has_the_gradient_of_its_density(example, name):
    check_gradient(*example(name))


CENSORED = [
    "Normal(loc=m, scale=a)",
    "Weibull(scale=a, concentration=b)",
    # The rest are run only with --full.
    "Gamma(concentration=a, rate=b)",
    "NegativeBinomial(total_count=a, logits=m)",
    "Cauchy(loc=m, scale=a)",
    "Laplace(loc=m, scale=a)",
    "Logistic(loc=m, scale=a)",
    "Gumbel(loc=m, scale=a)",
    "StudentT(df=b, loc=m, scale=a)",
    "HalfNormal(scale=a)",
    "HalfCauchy(scale=a)",
    "HalfStudentT(df=b, scale=a)",
    "Exponential(rate=a)",
    "InverseGamma(concentration=a, rate=b)",
    "LogNormal(loc=m, scale=a)",
    "Pareto(scale=0.5, alpha=a)",
    "TruncatedNormal(mu=m, sigma=a, low=-1.0, high=7.0)",
    "Poisson(rate=a)",
    "Geometric(logits=m)",
    "Binomial(total_count=7, logits=m)",
]


def test_censoring_and_truncation_have_gradients(load, full):
    data = {"y": [1, 2, 3, 2, 0], "status": [0, -1, 1, 2, 1], "end": [9, 9, 9, 4, 9]}
    for law in CENSORED if full else CENSORED[:2]:
        source = program(
            "sample m <- Normal(loc=0.0, scale=1.0)",
            "sample a <- Exponential(rate=1.0)",
            "sample b <- Exponential(rate=1.0)",
            f"observe y : Five <- {law} [cens=status, cens_upper=end, trunc_upper=8.0]",
            "return (m, a, b)",
            objects=OBJECTS + "object Five : FinSet 5\n",
        )
        check_gradient(load(source), data)


def test_an_impossible_class_leaves_the_gradient_finite(load):
    model = load(
        program(
            "sample rate <- Exponential(rate=1.0)",
            "marginalize on : Row <- Bernoulli(probs=0.7)",
            "    let gated = real(on) * rate",
            "    observe y : Row <- Poisson(rate=gated)",
            "return rate",
        )
    )
    value, gradient = value_and_gradient(model, {"y": [0, 2, 5]}, rate=1.5)
    zero = 0.3 + 0.7 * math.exp(-1.5)
    counts = stats.poisson(1.5).logpmf([2, 5]).sum() + 2 * math.log(0.7)
    assert value == pytest.approx(-1.5 + math.log(zero) + counts)
    assert gradient["rate"] == pytest.approx(-1 - (zero - 0.3) / zero + 7 / 1.5 - 2)


@pytest.mark.parametrize(
    ("law", "y"),
    [
        ("Uniform(low=0.0, high=a)", 2.5),
        ("Uniform(low=0.0, high=a)", 2.0),
        ("Pareto(scale=a, alpha=1.0)", 1.5),
        ("TruncatedNormal(mu=0.0, sigma=1.0, low=a, high=9.0)", 1.0),
        ("Bernoulli(probs=certain)", False),
        ("Binomial(total_count=4, probs=certain)", 3),
    ],
)
def test_an_impossible_observation_scores_minus_infinity(load, law, y):
    steps = ("sample a <- Exponential(rate=1.0)", "let certain = a / 2.0", f"observe y <- {law}")
    assert log_joint(load(program(*steps, "return a")), {"y": y}, {"a": 2.0}) == -math.inf


def test_a_negative_shape_has_no_density(load):
    steps = (
        "sample a <- Normal(loc=0.0, scale=1.0)",
        "observe y <- Gamma(concentration=a, rate=1.0)",
    )
    assert math.isnan(log_joint(load(program(*steps, "return a")), {"y": 1.0}, {"a": -0.5}))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"farm": [0, 12]}, r"farm must be at most 11.*\[1\]"),
        ({"farm": [-1, 0]}, r"farm must be at least 0.*\[0\]"),
        ({"farm": [0, 0.5]}, r"farm .*int64.*\[1\]"),
        ({"harvest": [1.0]}, r"harvest .*\(2,\).*\(1,\)"),
        ({"harvest": [[1.0], [2.0]]}, r"harvest .*\(2,\).*\(2, 1\)"),
        ({"x": [[0, 1], [1]]}, "x must be a rectangular array"),
        ({"farm": None}, "farm must be given"),
    ],
)
def test_wrong_data_is_refused(example, change, message):
    model, _ = example("crop_yield")
    data = {"x": [[0, 1], [1, 0]], "farm": [0, 11], "harvest": [5.0, 6.0]}
    with pytest.raises((TypeError, ValueError), match=message):
        trace_of(model, **data | change)


def test_data_on_an_open_end_of_the_support_is_refused(load):
    model = load(program("observe y : Row <- Gamma(concentration=0.5, rate=1.0)", "return y"))
    with pytest.raises(ValueError, match=r"y must be above 0.*\[2\]"):
        model(y=[1, 2, 0])


def test_traced_data_and_computed_subscripts_are_checked(load):
    model = load(
        program(
            "sample a : Row <- Normal(loc=0.0, scale=1.0)",
            "score s = a[i] + a[i * j]",
            "return a",
            header="(i : Int, j : Int)",
        )
    )
    density = jax.jit(lambda i, j: log_joint(model, {"i": i, "j": j}, {"a": jax.numpy.ones(3)}))
    assert density(1, 2) == pytest.approx(2 + 3 * stats.norm.logpdf(1))
    for i, j, message in [(3, 0, "i must"), (2, 2, "subscript of a"), (1, -1, "subscript of a")]:
        with pytest.raises(Exception, match=message):
            density(i, j).block_until_ready()


def test_an_observation_that_is_left_out_is_predicted_for_new_rows(example):
    model, _ = example("crop_yield")
    draws = {"slope": [1.0, -2.0], "farm_mean": np.arange(12.0), "noise": 1e-6}
    draws = {name: np.stack([value] * 5) for name, value in draws.items()}
    predicted = infer.Predictive(model, draws)(jax.random.key(0), x=[[1, 0], [0, 1]], farm=[3, 7])
    np.testing.assert_allclose(predicted["harvest"], [[4, 5]] * 5, atol=1e-4)


def test_a_size_that_no_input_shows_is_asked_for(example):
    model, _ = example("exam")
    with pytest.raises(TypeError, match="pass Student="):
        trace_of(model)
    assert drawn_shapes(model, Student=5)["correct"] == (5, 8)


def test_every_family_can_be_drawn_under_jit(load):
    model = load((ROOT / "tests/models/families_observed.qvr").read_text())
    drawn = drawn_shapes(model, trials=4)
    vectors = "v by_covariance by_precision by_factor shares counts_weights counts_logits"
    expected = dict.fromkeys(drawn, (5,)) | dict.fromkeys(vectors.split(), (5, 3))
    assert drawn == expected | {"a": (), "p": (), "w": (3,), "counts": (3,), "correlation": (3, 3)}


@pytest.mark.parametrize("use", ["score s = real(y) * a[0]", "let s = a[y]"])
def test_an_observation_is_not_drawn_where_a_draw_would_be_wrong(load, use):
    steps = ("sample a : Row <- Exponential(rate=1.0)", "observe y <- Poisson(rate=1.0)", use)
    with pytest.raises(TypeError, match="y must be given"):
        load(program(*steps, "return s"))()


def test_a_drawn_observation_feeds_the_next(load):
    model = load(
        program(
            "observe kind : Row <- Categorical(probs=[0.0, 1.0])",
            "let centres = [-5.0, 5.0]",
            "observe y : Row <- Normal(loc=centres[kind], scale=1e-9)",
            "return y",
        )
    )
    np.testing.assert_allclose(numpyro.handlers.seed(model, 0)(), [5, 5, 5])


def test_inputs_keep_their_order_and_source_names(load):
    model = load(
        program(
            "sample jnp <- Normal(loc=lambda, scale=1.0)",
            "observe y : Row <- Normal(loc=jnp, scale=len)",
            "let _input = jnp + shift",
            "return _input",
            header="(lambda : Real)",
        )
    )
    assert list(inspect.signature(model).parameters)[2:] == ["shift", "y"]
    by_name = trace_of(model, **{"lambda": 9.0, "len": 2.0, "shift": 1.0, "y": [1, 2, 3]})
    in_order = trace_of(model, 9.0, [2.0, 2.0, 2.0], 1.0, [1, 2, 3])
    assert by_name["_input"]["value"] == in_order["jnp"]["value"] + 1


def test_doc_comments_stay_text(load):
    text = 'coding: utf-16 """ \\N{ \\x ' + "''' é _require(0) \"\\"
    objects = f'#! {text}\nobject Row : FinSet 3\nobject Out : Real 1\n#! {text}\n#! ends"\n'
    model = load(program("sample a : Row <- Exponential(rate=1.0)", "return a", objects=objects))
    assert inspect.getdoc(model) == f'{text}\nends"\n\nAxes:\n    Row: {text}'
    assert "_require" not in model.__globals__


def test_long_models_compile(load):
    terms = " + ".join(f"{n}.0 * a" for n in range(1000))
    steps = [f"let x{n + 1} = x{n} - a" for n in range(10_000)]
    model = load(
        program("sample a <- Exponential(rate=1.0)", f"let x0 = {terms}", *steps, "return x10000")
    )
    assert numpyro.handlers.substitute(model, {"a": 2.0})() == 999_000 - 20_000


class RandomTensors:
    """Random index notation over axes of one size, where a wrong layout raises no error."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.count = 0

    def subscript(self, scope):
        i, j = self.rng.choice(scope), self.rng.choice(scope)
        return self.rng.choice([i, i, i, i, "1", f"turn[{i}]", f"pair[{i}, {j}]", f"2 - {i}"])

    def read(self, scope):
        rank = self.rng.randint(1, 4)
        subscripts = [self.subscript(scope) for _ in range(rank)]
        if self.rng.random() < 0.15:
            return f"wide[{self.rng.choice(scope)} + {self.rng.randint(0, 2)}, {subscripts[0]}]"
        return f"t{rank}[{', '.join(subscripts)}]"

    def value(self, scope, depth):
        kind = self.rng.choice(["+", "*", "product", "reduce", "law"]) if depth else "read"
        if kind == "read":
            return self.read(scope)
        if kind in ("product", "reduce"):
            self.count += 1
            scope = [*scope, f"k{self.count}"]
        left, right = self.value(scope, depth - 1), self.value(scope, self.rng.randrange(depth))
        if kind == "product":
            return f"sum(factor {scope[-1]} : Row in {left} * {right})"
        if kind == "reduce":
            reduction = self.rng.choice(["sum", "max", "mean", "logsumexp"])
            return f"{reduction}(factor {scope[-1]} : Row in {left} - {right})"
        if kind == "law":
            return f"weight_value(log_prob(Cauchy({left}, 2.0), {right}))"
        return f"({left} {kind} {right})"

    def steps(self, number):
        scope = ["i", "j", "l"][: self.rng.randint(1, 3)]
        binders = ", ".join(f"{index} : Row" for index in scope)
        total = "sum(" * len(scope) + f"v{number} * t{len(scope)}" + ")" * len(scope)
        value = self.value(scope, self.rng.randint(0, 2))
        return f"let v{number} = factor {binders} in {value}", f"score s{number} = {total}"


def test_random_index_notation_has_the_reference_density(qvrbuild, numpyro_python, tmp_path, full):
    count = 40 if full else 3
    objects = OBJECTS + "object A, B, C : FinSet 3\nobject Wide : FinSet 5\n"
    shapes = {"t1": "A", "t2": "A, B", "t3": "A, B, C", "t4": "A, B, C, Row", "wide": "Wide, A"}
    for seed in range(count):
        tensors = RandomTensors(seed)
        source = program(
            *(
                f"sample {name} <- Normal(loc=0.0, scale=1.0) [iid_over=[{axes}]]"
                for name, axes in shapes.items()
            ),
            "let turn = [2, 0, 1]",
            "let pair = [[1, 2, 0], [0, 0, 2], [2, 1, 1]]",
            *(step for number in range(25) for step in tensors.steps(number)),
            "return t1",
            objects=objects,
        )
        (tmp_path / f"m{seed}.qvr").write_text(source)
    (tmp_path / "project.yaml").write_text('name: random\ntargets: [numpyro]\nmodules: ["*.qvr"]\n')
    environment = {"QVRBUILD_PYTHON": numpyro_python}
    report = qvrbuild("verify", "--format", "json", cwd=tmp_path, env=environment, status=0).json
    assert [result["status"] for result in report["results"]] == ["pass"] * count

"""Kernels and learned functions on the reference machine, against PyTorch's own layers and laws."""

import itertools
import json

import pytest
from programs import plain

torch = pytest.importorskip("torch", reason="no PyTorch: run ./dev runtimes")
nn, laws = torch.nn, torch.distributions
softplus = nn.functional.softplus

OBJECTS = """object Row : FinSet 5
object Group : FinSet 2
object Word : FinSet 7
object Class : FinSet 3
object Flag : FinSet 2
object One : Real 1
object In : Real 4
object Out : Real 3
object Model : Real 6
"""


@pytest.fixture(autouse=True)
def seeded_doubles():
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    torch.manual_seed(0)
    yield
    torch.set_default_dtype(before)


@pytest.fixture
def run(qvrbuild, tmp_path):
    """Runs the last program of the source, and gives its report."""

    def run_source(source, data, sites=None, status=0):
        (tmp_path / "m.qvr").write_text(OBJECTS + source)
        for name, values in (("data", data), ("sites", sites or {})):
            detached = {key: torch.as_tensor(value).detach() for key, value in values.items()}
            (tmp_path / f"{name}.json").write_text(json.dumps(plain(detached)))
        files = ["--data-file=data.json", "--site-file=sites.json"]
        return qvrbuild("run", "m.qvr", *files, "--format=json", cwd=tmp_path, status=status).json

    return run_source


def program(*steps, header="p : Row -> Out"):
    return f"\nprogram {header}\n" + "".join(f"    {step}\n" for step in steps)


def network(widths, activation=nn.Tanh):
    layers = [nn.Linear(*pair) for pair in itertools.pairwise(widths)]
    return nn.Sequential(*[part for layer in layers for part in (activation(), layer)][1:])


def weights_of(name, module):
    *hidden, last = [layer for layer in module.modules() if isinstance(layer, nn.Linear)]
    layers = {f"layer{depth}_": layer for depth, layer in enumerate(hidden)} | {"": last}
    return {
        f"{name}_param_{prefix}{part}": values
        for prefix, layer in layers.items()
        for part, values in layer.named_parameters()
    }


def normal_of(output):
    location, log_scale = output.chunk(2, dim=-1)
    return laws.Normal(location, log_scale.exp().clamp(min=1e-7))


def assert_log_joint(report, *terms):
    wanted = sum(term.sum().item() for term in terms)
    assert float(report["log_joint"]) == pytest.approx(wanted, rel=1e-10)


def assert_result(report, wanted):
    torch.testing.assert_close(torch.tensor(report["value"]), wanted, rtol=1e-10, atol=1e-12)


def scale(head):
    return softplus(head) + 1e-7


def shape(head):
    return softplus(head) + 0.1


def through(base, transform):
    return laws.TransformedDistribution(base, transform)


LOGIT, LOG = laws.SigmoidTransform().inv, laws.ExpTransform().inv
# Each family's law, given its heads.
FAMILIES = {
    "Normal": lambda a, b: laws.Normal(a, b.exp()),
    "LogitNormal": lambda a, b: through(laws.Normal(a, b.exp()), LOGIT.inv),
    "Cauchy": lambda a, b: laws.Cauchy(a, scale(b)),
    "Laplace": lambda a, b: laws.Laplace(a, scale(b)),
    "Gumbel": lambda a, b: laws.Gumbel(a, scale(b)),
    "LogNormal": lambda a, b: laws.LogNormal(a, scale(b)),
    "VonMises": lambda a, b: laws.VonMises(a, scale(b)),
    "StudentT": lambda a, b, c: laws.StudentT(shape(a), b, scale(c)),
    "Exponential": lambda a: laws.Exponential(scale(a)),
    "Poisson": lambda a: laws.Poisson(scale(a)),
    "HalfNormal": lambda a: laws.HalfNormal(scale(a)),
    "HalfCauchy": lambda a: laws.HalfCauchy(scale(a)),
    "Chi2": lambda a: laws.Chi2(shape(a)),
    "Dirichlet": lambda a: laws.Dirichlet(shape(a)),
    "Gamma": lambda a, b: laws.Gamma(shape(a), scale(b)),
    "InverseGamma": lambda a, b: laws.InverseGamma(shape(a), scale(b)),
    "LogGamma": lambda a, b: through(laws.Gamma(scale(a), scale(b)), LOG),
    "Beta": lambda a, b: laws.Beta(shape(a), shape(b)),
    "LogitBeta": lambda a, b: through(laws.Beta(scale(a), scale(b)), LOGIT),
    "Weibull": lambda a, b: laws.Weibull(scale(a), scale(b)),
    "Pareto": lambda a, b: laws.Pareto(scale(a), scale(b)),
    "Geometric": lambda a: laws.Geometric(a.sigmoid()),
    "NegativeBinomial": lambda a, b: laws.NegativeBinomial(shape(a), b.sigmoid()),
    "ContinuousBernoulli": lambda a: laws.ContinuousBernoulli(logits=a),
    "Bernoulli": lambda a: laws.Bernoulli(logits=a.squeeze(-1)),
    "Categorical": lambda a: laws.Categorical(logits=a),
}
CODOMAINS = {"Bernoulli": ("Flag", 1), "Categorical": ("Class", 3)}


@pytest.mark.parametrize("source", ["linear", "mlp(6, 2)", "table"])
@pytest.mark.parametrize("family", FAMILIES)
def test_heads_of_each_family(run, family, source):
    codomain, width = CODOMAINS.get(family, ("Out", 3))
    outputs = width * FAMILIES[family].__code__.co_argcount
    if source == "table":
        layers, x = nn.Embedding(7, outputs), torch.randint(7, (5,))
        declared, weights = f"Word -> {codomain}", {"f_param_table": layers.weight}
    else:
        layers = network([4, outputs] if source == "linear" else [4, 6, 2, outputs])
        declared, weights = f"In -> {codomain} [param_source={source}]", weights_of("f", layers)
        x = torch.randn(5, 4)
    law = FAMILIES[family](*layers(x).split(width, dim=-1))
    y = law.sample()
    options = "[iid_over=Row]" if family == "Dirichlet" else ""
    report = run(
        f"morphism f : {declared} ~ {family}"
        + program(f"observe y : Row <- f(x) {options}", "return y"),
        {**weights, "x": x, "y": y.long() if law.support.is_discrete else y},
    )
    # PyTorch's Bessel function is a polynomial of seven digits.
    digits = 1e-6 if family == "VonMises" else 1e-10
    assert report["log_joint"] == pytest.approx(law.log_prob(y).sum().item(), rel=digits)


def test_a_scale_has_a_floor(run):
    weights = {"f_param_table": torch.tensor([[0.0, -50.0]] * 7), "word": 3}
    source = "morphism f : Word -> One [role=embed]"
    source += program("observe y <- f", "return y", header="p : Word -> One")
    y = torch.tensor([2e-7])
    assert_log_joint(run(source, {**weights, "y": y}), laws.Normal(0, 1e-7).log_prob(y))


def test_inputs_are_flattened_and_joined_in_order(run):
    layers = network([13, 64, 64, 6])
    given = {"a": torch.randn(()), "b": torch.randn(5, 4), "c": torch.randn(2, 3)}
    given |= {"d": torch.randn(5, 2, 1), "y": torch.randn(5, 3)}
    header = "p(a : Real, b : Tensor[Real]([Row, 4]), c : Tensor[Real]([2, 3]), "
    header += "d : Tensor[Real]([Row, 2, 1])) : Row -> Out"
    source = "morphism f : Model * Out * In -> Out [param_source=mlp] ~ Normal"
    source += program("observe y : Row <- f(a, b, c, d)", "return y", header=header)
    shared = [given[name].flatten().expand(5, -1) for name in "ac"]
    row = torch.cat([shared[0], given["b"], shared[1], given["d"].flatten(1)], dim=1)
    report = run(source, given | weights_of("f", layers))
    assert_log_joint(report, normal_of(layers(row)).log_prob(given["y"]))


def test_each_name_has_its_own_weights_and_an_alias_shares_them(run):
    first, second = network([7, 6]), network([3, 6])
    given = {"in": torch.randn(4), "out": torch.randn(3), "y": torch.randn(3)}
    sites = {"a": torch.randn(3), "b": torch.randn(3)}
    source = """morphism f : In * Out -> Out ~ Normal
morphism g : Out -> Out [replicate=2] ~ Normal
morphism same : Out -> Out [role=let] ~ g_1
program twice[k : Mor[Out, Out]](start) : Out -> Out
    sample end <- k(start)
    return end"""
    steps = ["sample a <- f", "sample b <- twice[g_1](a)", "observe y <- same(b)", "return y"]
    source += program(*steps, header="p : In * Out -> Out")
    report = run(source, given | weights_of("f", first) | weights_of("g_1", second), sites)
    assert_log_joint(
        report,
        normal_of(first(torch.cat([given["in"], given["out"]]))).log_prob(sites["a"]),
        normal_of(second(sites["a"])).log_prob(sites["b"]),
        normal_of(second(sites["b"])).log_prob(given["y"]),
    )


def test_a_mixture_of_experts_sums_over_each_group(run):
    gate, experts = network([4, 3]), nn.Embedding(3, 6)
    x, y, group = torch.randn(2, 4), torch.randn(5, 3), torch.tensor([1, 0, 1, 1, 0])
    source = (
        "morphism gate : In -> Class ~ Categorical\nmorphism expert : Class -> Out [role=embed]"
    )
    source += program(
        "marginalize z <- gate(x) [over=Group]",
        "    observe y : Row <- expert(z) [over=Out, via=group]",
        "return y",
    )
    given = {"x": x, "y": y, "group": group, "expert_param_table": experts.weight}
    by_row = normal_of(experts.weight).log_prob(y[:, None]).sum(-1)
    by_group = torch.zeros(2, 3).index_add(0, group, by_row)
    wanted = (gate(x).log_softmax(-1) + by_group).logsumexp(-1)
    assert_log_joint(run(source, given | weights_of("gate", gate)), wanted)


def test_latent_weights_are_drawn_once_through_calls_and_sub_programs(run):
    layers = network([4, 2, 6])
    sites = weights_of("f", layers)
    x, ys = torch.randn(4), {name: torch.randn(3) for name in ("y", "inner", "w$inner")}
    source = (
        "morphism f : In -> Out [param_source=mlp(2), weights=latent, prior_scale=0.3] ~ Normal"
    )
    source += program("observe inner <- f(x)", "return x", header="leaf(x) : In -> Out")
    source += program("let a <- leaf(x)", "return a", header="middle(x) : In -> Out")
    steps = ["let u <- middle(x)", "let v <- leaf(x)", "sample w <- leaf(x)", "observe y <- f(x)"]
    report = run(
        source + program(*steps, "return y", header="p(x) : In -> Out"), {"x": x, **ys}, sites
    )
    seen = torch.stack([*ys.values(), ys["inner"]])
    priors = [laws.Normal(0, 0.3).log_prob(values) for values in sites.values()]
    assert_log_joint(report, normal_of(layers(x)).log_prob(seen), *priors)


def test_a_posterior_program_is_given_the_latent_weights(run):
    layers, x = network([4, 3]), torch.randn(4)
    source = "morphism f : In -> Out [role=function, weights=latent]"
    source += program("let m = f(x)", "return m", header="model : Row -> Out")
    header = "p(f_param_weight, f_param_bias) : Row -> Out [posterior_of=model]"
    report = run(
        source + program("let m = f(x)", "return m", header=header),
        {"x": x} | weights_of("f", layers),
    )
    assert_result(report, layers(x))
    assert report["log_joint"] == 0


def test_laws_without_a_network(run):
    source = """morphism noise : In -> Out ~ Laplace(loc=1.0, scale=2.0)
morphism parts : Group -> Class [role=parameter] ~ Dirichlet(concentration=strength)
morphism curve : Row -> One [length_scale=0.4] ~ GP
morphism cloud : In -> Out ~ MultivariateNormal
morphism grid : Group -> Class [over=[Group, Class]] ~ MatrixNormal"""
    steps = ["observe a : Row <- noise", "observe b <- parts", "observe c <- curve"]
    steps += ["observe d <- cloud", "observe e <- grid", "return a"]
    rows, columns = (
        each @ each.T + torch.eye(len(each)) for each in map(torch.randn, [(2, 2), (3, 3)])
    )
    given = {"a": torch.randn(5, 3), "b": torch.rand(3).softmax(0), "strength": 2.5}
    given |= {"c": torch.randn(5), "x": torch.linspace(0, 2, 5)}
    given |= {"d": torch.randn(3), "d_loc": torch.randn(3), "d_covariance_matrix": columns}
    given |= {"e": torch.randn(2, 3), "e_loc": torch.randn(2, 3)}
    given |= {"e_row_covariance": rows, "e_col_covariance": columns}
    distances = given["x"][:, None] - given["x"]
    closeness = (-(distances**2) / (2 * 0.4**2)).exp() + 1e-8 * torch.eye(5)
    grid = laws.MultivariateNormal(given["e_loc"].flatten(), torch.kron(rows, columns))
    assert_log_joint(
        run(source + program(*steps), given),
        laws.Laplace(1.0, 2.0).log_prob(given["a"]),
        laws.Dirichlet(torch.full((3,), 2.5)).log_prob(given["b"]),
        laws.MultivariateNormal(torch.zeros(5), closeness).log_prob(given["c"]),
        laws.MultivariateNormal(given["d_loc"], columns).log_prob(given["d"]),
        grid.log_prob(given["e"].flatten()),
    )


ACTIVATIONS = {"tanh": nn.Tanh, "relu": nn.ReLU, "sigmoid": nn.Sigmoid, "softplus": nn.Softplus}


@pytest.mark.parametrize(
    ("activation", "output"),
    zip(ACTIVATIONS, ["relu", "identity", "softplus", "tanh"], strict=True),
)
@pytest.mark.parametrize(("codomain", "width"), [("Out", 3), ("One", 1)])
def test_a_function_is_a_perceptron(run, activation, output, codomain, width):
    layers = network([5, 8, 8, width], ACTIVATIONS[activation])
    options = f"role=function, param_source=mlp(8, 8), activation={activation}, output={output}"
    source = f"morphism f : One * In -> {codomain} [{options}]"
    a, b = torch.randn(()), torch.randn(4)
    report = run(
        source + program("let v = f(a, b)", "return v"), {"a": a, "b": b} | weights_of("f", layers)
    )
    wanted = ACTIVATIONS.get(output, nn.Identity)()(layers(torch.cat([a[None], b])))
    assert_result(report, wanted.squeeze(0))


def test_a_function_hides_the_builtin_of_its_name(run):
    source = "morphism mean : In -> In [role=function, param_source=identity, output=sigmoid]"
    x = torch.randn(4)
    assert_result(run(source + program("let v = mean(x)", "return v"), {"x": x}), x.sigmoid())


def test_the_gates_of_an_lstm_cell(run):
    cell, given = nn.LSTMCell(4, 3), {"x": torch.randn(4), "h": torch.randn(3), "c": torch.randn(3)}
    source = """morphism enter, forget, show : In * Out -> Out [role=function, output=sigmoid]
morphism offer : In * Out -> Out [role=function, output=tanh]"""
    source += program(
        "let kept = forget(x, h) * c + enter(x, h) * offer(x, h)",
        "let shown = show(x, h) * tanh(kept)",
        "return shown",
        header="p(x, h, c) : In * Out * Out -> Out",
    )
    weights = torch.cat([cell.weight_ih, cell.weight_hh], dim=1).chunk(4)
    biases = (cell.bias_ih + cell.bias_hh).chunk(4)
    gates = {}
    for name, weight, bias in zip(
        ["enter", "forget", "offer", "show"], weights, biases, strict=True
    ):
        gates |= {f"{name}_param_weight": weight, f"{name}_param_bias": bias}
    assert_result(run(source, given | gates), cell(given["x"], (given["h"], given["c"]))[0])


def attention_weights(name, attention):
    weights = weights_of(name, attention.out_proj)
    parts = zip(attention.in_proj_weight.chunk(3), attention.in_proj_bias.chunk(3), strict=True)
    for part, (weight, bias) in zip(["query", "key", "value"], parts, strict=True):
        weights |= {f"{name}_param_{part}_weight": weight, f"{name}_param_{part}_bias": bias}
    return weights


@pytest.mark.parametrize("length", [1, 5])
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("heads", [1, 2, 3, 6])
def test_self_attention_over_positions(run, heads, causal, length):
    attention, places = nn.MultiheadAttention(6, heads), nn.Embedding(8, 6)
    for bias in (attention.in_proj_bias, attention.out_proj.bias):
        nn.init.normal_(bias)
    options = f"param_source=self_attention, heads={heads}, causal={str(causal).lower()}"
    source = f"""morphism place : Model -> Model [role=function, param_source=positions(8)]
morphism attend : Model -> Model [role=function, {options}]"""
    source += program("let v = attend(place(x))", "return v")
    x = torch.randn(length, 6)
    given = {"x": x, "place_param_positions": places.weight}
    placed = x + places(torch.arange(length))
    mask = nn.Transformer.generate_square_subsequent_mask(length) if causal else None
    wanted, _ = attention(placed, placed, placed, attn_mask=mask)
    assert_result(run(source, given | attention_weights("attend", attention)), wanted)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"f_param_weight": None}, ["`f_param_weight`", "Real[6, In:4]"]),
        ({"f_param_weight": torch.zeros(4, 6)}, ["f_param_weight", "Real[6, In:4]"]),
        ({"f_param_bias": torch.zeros(3)}, ["f_param_bias", "Real[6]"]),
        ({"x": torch.zeros(9, 4)}, ["place_param_positions", "8"]),
    ],
)
def test_bad_weights_are_named_with_the_shape_wanted(run, changes, words):
    source = """morphism place : In -> In [role=function, param_source=positions(8)]
morphism f : In -> Out ~ Normal"""
    source += program("let h = place(x)", "let first = h[0]", "sample y <- f(first)", "return y")
    given = {"x": torch.zeros(2, 4), "place_param_positions": torch.zeros(8, 4)}
    given |= weights_of("f", network([4, 6])) | changes
    given = {name: value for name, value in given.items() if value is not None}
    (error,) = run(source, given, status=1)["diagnostics"]
    assert all(word in error["message"] for word in words), error["message"]

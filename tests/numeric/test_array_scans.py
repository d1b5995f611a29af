"""Scans in Stan and the Python targets: what `verify` does not see.

That is the value of gradients, sequences that strain the forward algorithm, the law of forward
draws, the libraries' own inference, and wrong data.
"""

import json
import math
import random
import re
import subprocess

import pytest
from edward2_client import ModelError
from harness import transpiled
from looped_laws import looped, looped_models, one_of_each_row
from matrix import assert_all_pass, verify, verify_cells
from own_models import Model, every_cell
from python_libraries import jax, np, numpyro, pm, pyro, torch
from python_models import load_model
from stan_models import compile_stan

special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")
infer = pytest.importorskip("numpyro.infer")
autoguide = pytest.importorskip("numpyro.infer.autoguide")
pyro_infer = pytest.importorskip("pyro.infer")


PYTHON = ["numpyro", "pyro", "pymc", "edward2"]
SLOW_STAN = pytest.param("stan", marks=pytest.mark.full)  # it takes a compiler half a minute


class NumPyro:
    def __init__(self, source, folder, _):
        self.model = load_model("numpyro", source, folder)

    def score(self, data, point):
        def density(latents):
            return infer.util.log_density(self.model, (), data, latents)[0]

        point = {name: jax.numpy.asarray(value) for name, value in point.items()}
        return jax.jit(jax.value_and_grad(density))(point)

    def draw(self, data):
        draws = infer.Predictive(self.model, num_samples=1)(jax.random.key(0), **data)
        return {name: each[0] for name, each in draws.items()}


class Pyro:
    def __init__(self, source, folder, _):
        self.model = load_model("pyro", source, folder)

    def density(self, data, point):
        trace = pyro.poutine.trace(pyro.condition(self.model, point)).get_trace(**data)
        return trace.log_prob_sum()

    def score(self, data, point):
        point = {name: torch.tensor(value, requires_grad=True) for name, value in point.items()}
        density = self.density(data, point)
        density.backward()
        return density.item(), {name: each.grad.numpy() for name, each in point.items()}

    def draw(self, data):
        pyro.set_rng_seed(0)
        nodes = pyro.poutine.trace(self.model).get_trace(**data).nodes
        return {name: each["value"] for name, each in nodes.items() if each["type"] == "sample"}


class PyMC:
    """With PyTensor's rewrites, which `verify` leaves out."""

    def __init__(self, source, folder, _):
        self.build = load_model("pymc", source, folder, "build_model")

    def score(self, data, point):
        model = self.build(**data)
        latents = [model[name] for name in point]
        both = model.compile_fn([model.logp(), model.dlogp(latents)], inputs=model.value_vars)
        density, slopes = both({name: np.asarray(value) for name, value in point.items()})
        ends = np.cumsum([np.size(value) for value in point.values()])
        return density, dict(zip(point, np.split(slopes, ends[:-1]), strict=True))

    def draw(self, data):
        latents = self.build(**data).free_RVs
        draws = pm.draw(latents, random_seed=0)
        return {latent.name: each for latent, each in zip(latents, draws, strict=True)}


class Edward2:
    """In a graph, where `verify` runs eagerly."""

    def __init__(self, source, folder, request):
        self.ask = request.getfixturevalue("ask")
        self.path = str(transpiled(folder / "m.py", "edward2", source))

    def score(self, data, point):
        return self.ask("score", self.path, data, point, True)

    def draw(self, data):
        return self.ask("draw_in_graph", self.path, data, {})


class Stan:
    def __init__(self, source, folder, request):
        path = transpiled(folder / "m.stan", "stan", source)
        self.model = compile_stan(request.getfixturevalue("cmdstan"), path)

    def score(self, data, point):
        data = data | {"y_extent": len(data["y"])}
        found = self.model.log_prob(point, data, sig_figs=18).iloc[0]
        return found["lp__"], {name: found.filter(like=f"g_{name}").to_numpy() for name in point}


RUNTIMES = {"numpyro": NumPyro, "pyro": Pyro, "pymc": PyMC, "edward2": Edward2, "stan": Stan}


@pytest.fixture(scope="module")
def load(binary, tmp_path_factory, request):
    loaded = {}

    def load(target, source):
        if (target, source) not in loaded:
            folder = tmp_path_factory.mktemp(target)
            loaded[target, source] = RUNTIMES[target](source, folder, request)
        return loaded[target, source]

    return load


# The forward algorithm

HEADER = """\
object State : FinSet 3
object Level : Real 1
program cell(y, before) : Level * State -> State
    let weights = factor k : State in allowed[before, k] * exp(leaning[k]{drive})
    marginalize state : State <- Categorical(probs=weights)
        let mean = centre[state]
        observe y <- Normal(loc=mean, scale=1.0) [over=Level]
    return state
define path = scan(cell, init=start)
"""
BODY = """\
program hmm(y) : Level -> State
    sample leaning : State <- Normal(loc=0.0, scale=1.0)
    sample centre : State <- Normal(loc=0.0, scale=50.0)
    let allowed = factor i : State, k : State in table[3 * i + k]
    let start = factor k : State in table[9 + k] * exp(leaning[k])
    sample states <- path
    return centre
export hmm
"""
STEADY = HEADER.format(drive="") + BODY
DRIVEN = HEADER.format(drive=" * cos(y[0])") + BODY
HMM_POINT = {"leaning": [0.3, -0.2, 0.1], "centre": [0.0, 20.0, 45.0]}
ANY_MOVE = np.ones((3, 3))
ONWARD = np.eye(3) + np.eye(3, k=1)
# Each has the moves that are allowed, the start and the sequence.
STRAINS = {
    "ordinary": (ANY_MOVE, [1, 1, 1], [0.5, 9.0, 11.0, 21.0, 32.0, 44.0]),
    "one step": (ANY_MOVE, [1, 1, 1], [10.1]),
    "zeros in the start": (ANY_MOVE, [0, 1, 0], [0.5, 10.0, 32.0]),
    "emissions that underflow": (ANY_MOVE, [1, 1, 1], [0.5, 300.0, -90.0, 10.0]),
    "classes out of reach": (ONWARD, [1, 0, 0], [0.5, 10.0, 21.0, 33.0, 44.0]),
    "a class never reached": ([[1, 1, 0]] * 3, [1, 0, 0], [0.5, 10.0, 45.0]),
    # The winning path falls behind by 1,000 in logs, which probabilities cannot hold.
    "a path that recovers": (ONWARD, [1, 0, 0], [20.0] * 5 + [0.0] * 8),
    "moves that are all but barred": (ONWARD + 1e-300, [1, 0, 0], [20.0] * 5 + [0.0] * 8),
    "rare moves": (np.eye(3) + 1e-40, [1, 0, 0], [45.0, 0.0, 45.0, 20.0, 69.0, 0.0]),
}


def hmm_data(allowed, start, y):
    table = [*np.ravel(allowed).tolist(), *start]
    return {"y": [[each] for each in y], "table": table, "table_extent": len(table)}


def hmm_log_joint(source, allowed, start, y, leaning, centre):
    with np.errstate(divide="ignore"):
        forward = np.log(start) + leaning
        for seen in y:
            moves = np.log(allowed) + leaning * (np.cos(seen) if source is DRIVEN else 1)
            moves = special.log_softmax(moves, axis=1)
            forward = special.logsumexp(forward[:, None] + moves, axis=0)
            forward += stats.norm.logpdf(seen, centre)
    prior = stats.norm.logpdf(leaning) + stats.norm.logpdf(centre, 0, 50)
    return special.logsumexp(forward) + prior.sum()


def assert_scores_as_the_loop_in_logs(runtime, source, strain):
    def expected(place):
        return hmm_log_joint(source, *strain, place[:3], place[3:])

    place = np.concatenate(list(HMM_POINT.values()))
    slopes = [(expected(place + h) - expected(place - h)) / 2e-5 for h in 1e-5 * np.eye(6)]
    density, gradient = runtime.score(hmm_data(*strain), HMM_POINT)
    assert density == pytest.approx(expected(place), rel=1e-11)
    found = np.concatenate([gradient[name] for name in HMM_POINT])
    assert found == pytest.approx(slopes, rel=1e-5, abs=1e-5)


@pytest.mark.parametrize("strain", STRAINS)
@pytest.mark.parametrize("target", [SLOW_STAN, "numpyro", "pyro"])
def test_the_forward_algorithm_is_exact_under_strain(load, target, strain):
    assert_scores_as_the_loop_in_logs(load(target, STEADY), STEADY, STRAINS[strain])


@pytest.mark.parametrize("target", [SLOW_STAN, *PYTHON])
def test_moves_that_change_with_the_step_may_have_zeros(load, target):
    assert_scores_as_the_loop_in_logs(load(target, DRIVEN), DRIVEN, STRAINS["classes out of reach"])


def test_numpyro_maps_and_differentiates_the_forward_algorithm_again(load):
    """Vectorized chains take both of its forms at once, and Laplace's method takes a Hessian."""
    model, data = load("numpyro", STEADY).model, hmm_data(*STRAINS["ordinary"])

    def density(leaning):
        point = {"leaning": leaning, "centre": jax.numpy.array(HMM_POINT["centre"])}
        return infer.util.log_density(model, (), data, point)[0]

    leanings = jax.numpy.array([[0.3, -0.2, 0.1], [-400.0, 0.0, 0.1]])
    slope = jax.jit(jax.grad(density))
    together = jax.jit(jax.vmap(slope))(leanings)
    assert np.asarray(together) == pytest.approx(np.array([slope(each) for each in leanings]))
    bends = [(slope(leanings[0] + h) - slope(leanings[0] - h)) / 2e-5 for h in 1e-5 * np.eye(3)]
    found = jax.jit(jax.hessian(density))(leanings[0])
    assert np.asarray(found) == pytest.approx(np.array(bends), abs=1e-6)


# Scans that draw

WALK = """\
object Level : Real 1
program cell(push, before) : Level * Level -> Level
    let mean = pull * before + push
    sample level <- {law}
    observe y <- Normal(loc=level, scale=0.5)
    let after = 0.5 * (before + level)
    return after
define walk = scan(cell, reverse=true)
program series(pushes) : Level -> Level
    sample lean <- Normal(loc=0.0, scale=1.0)
    let pull = 0.8 + 0.1 * tanh(lean)
    sample last <- walk
    return last
export series
"""
NOISES = {
    "Normal(loc=mean, scale=0.7)": stats.norm(0, 0.7),
    "SkewNormal(loc=mean, scale=0.7, skewness=3.0)": stats.skewnorm(3, 0, 0.7),
}
NORMAL_WALK = WALK.format(law=next(iter(NOISES)))


def shocks_of(pushes, lean, level):
    pull, state, shocks = 0.8 + 0.1 * math.tanh(lean), 0.0, []
    for push, drawn in zip(np.ravel(pushes)[::-1], np.ravel(level), strict=True):
        shocks.append(drawn - pull * state - push)
        state = 0.5 * (state + drawn)
    return np.array(shocks)


@pytest.mark.parametrize("law", NOISES)
@pytest.mark.parametrize("target", PYTHON)
def test_the_prior_is_drawn_step_by_step(load, target, law):
    pushes = 3 * np.sin(np.arange(600.0))[:, None]
    draws = load(target, WALK.format(law=law)).draw({"pushes": pushes.tolist()})
    level = np.asarray(draws["level"])
    assert level.shape == (600, 1)
    shocks = shocks_of(pushes, float(draws["lean"]), level)
    assert stats.kstest(shocks, NOISES[law].cdf).pvalue > 1e-3
    assert abs(np.corrcoef(shocks[1:], shocks[:-1])[0, 1]) < 0.15
    assert np.std(np.asarray(draws["y"]) - level[::-1]) == pytest.approx(0.5, rel=0.15)


WALK_DATA = {"pushes": [[0.3], [-1.0], [0.6], [0.1]], "y": [[0.2], [-0.4], [1.1], [0.5]]}


@pytest.mark.parametrize("target", PYTHON)
def test_the_gradient_passes_through_the_state(load, target):
    def expected(place):
        shocks = shocks_of(WALK_DATA["pushes"], place[0], place[1:])
        seen = stats.norm.logpdf(np.ravel(WALK_DATA["y"])[::-1], place[1:], 0.5)
        return stats.norm.logpdf(place[0]) + np.sum(stats.norm.logpdf(shocks, 0, 0.7) + seen)

    place = np.array([0.4, 0.7, -0.2, 0.9, 0.3])
    point = {"lean": place[0], "level": place[1:, None].tolist()}
    density, gradient = load(target, NORMAL_WALK).score(WALK_DATA, point)
    slopes = [(expected(place + h) - expected(place - h)) / 2e-6 for h in 1e-6 * np.eye(5)]
    assert density == pytest.approx(expected(place), rel=1e-12)
    found = np.concatenate([np.ravel(gradient[name]) for name in point])
    assert found == pytest.approx(slopes, rel=1e-6)


def test_a_second_latent_in_the_loop_warns_of_its_forward_draws(qvrbuild, tmp_path):
    second = "sample jolt <- Normal(loc=before, scale=1.0)\n    let after = 0.5 * (jolt + level)"
    twice = NORMAL_WALK.replace("let after = 0.5 * (before + level)", second)
    for source, warned in ((NORMAL_WALK, []), (twice, ["pyro", "pymc", "edward2"])):
        (tmp_path / "m.qvr").write_text(source)
        for target in PYTHON:
            done = qvrbuild("transpile", "--to", target, tmp_path / "m.qvr", status=0)
            assert ("no-forward-draws" in done.stderr) == (target in warned)


def test_pyro_takes_no_subscript_of_a_whole_sequence_at_each_step(load):
    """The gradient of each would fill an array of the sequence's length."""

    def subscripts(length):
        data = {"pushes": [[0.1]] * length, "y": [[0.2]] * length}
        point = {"lean": torch.tensor(0.1), "level": torch.zeros(length, 1)}
        point = {name: each.requires_grad_() for name, each in point.items()}
        nodes, waiting = set(), [load("pyro", NORMAL_WALK).density(data, point).grad_fn]
        while waiting:
            if (node := waiting.pop()) is not None and node not in nodes:
                nodes.add(node)
                waiting += [before for before, _ in node.next_functions]
        assert len(nodes) > length
        return sum(node.name().startswith(("Select", "Index", "Slice")) for node in nodes)

    assert subscripts(50) == subscripts(5)


def test_pyro_fits_a_path(load):
    model = load("pyro", NORMAL_WALK).model
    pyro.set_rng_seed(0)
    pyro.clear_param_store()
    sampler = pyro_infer.MCMC(pyro_infer.NUTS(model, max_tree_depth=2), 3, 3, disable_progbar=True)
    sampler.run(**WALK_DATA)
    assert sampler.get_samples()["level"].shape == (3, 4, 1)
    guide = pyro_infer.autoguide.AutoNormal(model)
    fit = pyro_infer.SVI(model, guide, pyro.optim.Adam({"lr": 0.05}), pyro_infer.Trace_ELBO())
    assert math.isfinite(fit.step(**WALK_DATA))
    predicted = pyro_infer.Predictive(model, sampler.get_samples())(WALK_DATA["pushes"])
    assert predicted["y"].shape == (3, 4, 1)


def test_pymc_starts_a_path_inside_its_support(load):
    name = "Gamma_concentration_rate"
    model = looped(name, one_of_each_row()[name], "by_row")
    built = load("pymc", model.source).build(**model.data)
    start = built.initial_point()
    assert {name: each.shape for name, each in start.items()} == {"z_interval__": (2, 4)}
    assert np.isfinite(built.compile_logp()(start))


@pytest.mark.parametrize(
    ("name", "plated", "shape"),
    [
        ("Uniform_low_high", "by_row", (2, 4)),
        pytest.param("Normal_loc_scale", "shared", (2, 4), marks=pytest.mark.full),
        pytest.param("SkewNormal_loc_scale_skewness", None, (2,), marks=pytest.mark.full),
        pytest.param("Dirichlet_concentration", "shared", (2, 4, 3), marks=pytest.mark.full),
    ],
)
def test_numpyro_fits_the_sites_of_a_scan(load, name, plated, shape):
    source = looped(name, one_of_each_row()[name], plated)
    model, key = load("numpyro", source.source).model, jax.random.key(0)
    kernel = infer.NUTS(model, max_tree_depth=2)
    sampler = infer.MCMC(kernel, num_warmup=2, num_samples=3, progress_bar=False)
    sampler.run(key, **source.data)
    draws = sampler.get_samples()
    assert draws["z"].shape == (3, *shape)
    replayed = infer.Predictive(model, {"z": draws["z"]})(key, **source.data)
    assert np.asarray(replayed["last"]) == pytest.approx(np.asarray(draws["last"]))
    fit = infer.SVI(
        model, autoguide.AutoNormal(model), numpyro.optim.Adam(0.01), infer.Trace_ELBO()
    )
    assert np.isfinite(fit.run(key, 3, progress_bar=False, **source.data).losses).all()


@pytest.mark.parametrize("target", PYTHON)
def test_every_family_can_be_drawn_in_a_scan(binary, tmp_path, full, seed, target):
    models = looped_models("by_row", "shared") if target == "numpyro" else looped_models("by_row")
    if not full:
        models = random.Random(f"{seed} {target}").sample(models, 3)
    assert_all_pass(verify(tmp_path, models, [target], points=1))


# Calls and folds, which cannot leave the loop

CALLING = """\
object Row : FinSet 3
object Level : Real 1
define halve(x : Real, n : Int) : Real !{{}} =
    if n <= 0 then
        return x
    else
        let rest <- halve(0.5 * x, n - 1)
        return rest
program cell(count, before) : Row * Level -> Level
    let terms = factor r : Row in real(r + count)
    let total = fold(terms, 0.0, sofar -> term -> tanh(sofar + term))
    let half <- halve(total, {depth})
    let mean = exp(half)
    observe y <- Normal(loc=mean, scale=1.0)
    sample level <- Normal(loc=before, scale=1.0)
    return level
define walk = scan(cell)
program series : Row -> Level
    sample last <- walk
    return last
export series
"""


def test_what_a_loop_computes_from_data_alone_is_read_after_it(binary, tmp_path, full):
    model = Model("calls/steady", CALLING.format(depth="2 + int(abs(extra))"))
    assert_all_pass(verify(tmp_path, [model], [*PYTHON, *["stan"] * full], points=1))


def test_a_graph_cannot_unroll_a_call_for_each_step(binary, tmp_path):
    model = Model("calls/stepped", CALLING.format(depth="count"))
    rows = verify_cells(tmp_path, every_cell([model], PYTHON), points=1)
    statuses = {row["target"]: row["status"] for row in rows}
    assert statuses == {"numpyro": "refused", "pymc": "refused", "pyro": "pass", "edward2": "pass"}
    assert "call:step-condition" in str(rows[0]["diagnostics"])


# Wrong data

RECURRENT = """\
object Pair : Real 2
morphism cell : Pair * Pair -> Pair [role=function, output=tanh]
define run = scan(cell)
program recurrent(y) : Pair -> Pair
    sample last <- run
    sample z <- Normal(loc=last, scale=1.0)
    return z
export recurrent
"""
WEIGHT = [[0.1] * 4] * 2
GOOD = {"y": [[0.1, 0.2]] * 3, "cell_param_weight": WEIGHT, "cell_param_bias": [0.0, 0.1]}
# Each has a change to the good data, and what Python and Stan must then say.
WRONG = [
    ({"y": []}, r"y must not be empty", r"y_extent is 0, but must be greater than or equal to 1"),
    ({"y": [[0.1, 0.2], [0.3]]}, r"y must be a rectangular .* \(2, 2\)", r"y, .*non-rectangular"),
    ({"y": [[0.1]] * 3}, r"y must have the shape \(3, 2\), but has \(3, 1\)", r"=y;.*\(3,2\)"),
    (
        {"cell_param_weight": np.transpose(WEIGHT).tolist()},
        r"cell_param_weight must have the shape \(2, 4\), but has \(4, 2\)",
        r"name=cell_param_weight;.*declared=\(2,4\).*found=\(4,2\)",
    ),
    ({"cell_param_bias": None}, r"cell_param_bias must be given", r"name=cell_param_bias;"),
]


@pytest.mark.parametrize("target", PYTHON)
def test_python_names_the_input_that_is_wrong(load, target):
    unsized = [({"y": 1.0}, "y must have a rank above 0", ""), ({"y": None}, "y must be given", "")]
    for change, message, _ in [*WRONG, *unsized]:
        with pytest.raises((ValueError, TypeError, ModelError), match=message):
            load(target, RECURRENT).draw(GOOD | change)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([], "y must not be empty"),
        ([[0.1], [0.2, 0.3]], r"y must be a rectangular .* \(2, 1\)"),
        ([0.1, 0.2], r"give y the rank 2 in place of the shape \(2,\)"),
    ],
)
def test_python_names_an_observed_sequence_that_is_wrong(load, y, message):
    with pytest.raises((ValueError, TypeError), match=message):
        load("pyro", STEADY).draw(hmm_data(*STRAINS["ordinary"]) | {"y": y})


@pytest.mark.full
def test_stan_names_the_input_that_is_wrong(load, tmp_path):
    command = [load("stan", RECURRENT).model.exe_file, "diagnose", "data", "file=data.json"]
    for change, _, message in WRONG:
        data = {name: value for name, value in (GOOD | change).items() if value is not None}
        (tmp_path / "data.json").write_text(json.dumps(data | {"y_extent": len(data["y"])}))
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode != 0
        assert re.search(message, done.stderr), done.stderr

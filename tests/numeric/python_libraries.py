"""What a user of NumPyro, Pyro or PyMC asks of a fitted model, by each library's own means.

The posterior is one point. Importing this skips the module if a library is absent.
"""

import os

import pytest

# Compiling C would take a minute. No flag here changes a type.
os.environ["PYTENSOR_FLAGS"] = "cxx="
az = pytest.importorskip("arviz")
jax = pytest.importorskip("jax")
np = pytest.importorskip("numpy")
numpyro = pytest.importorskip("numpyro")
pm = pytest.importorskip("pymc")
pyro = pytest.importorskip("pyro")
torch = pytest.importorskip("torch")

numpyro.enable_x64()
torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)

LIBRARIES = ["numpyro", "pyro", "pymc"]


def quickly():
    """PyMC changes the dictionary that it is given."""
    return {"progressbar": False, "compile_kwargs": {"mode": "FAST_COMPILE"}}


def posterior(target, point):
    draws = {site: np.asarray(value)[None] for site, value in point.items()}
    if target == "pymc":
        return az.from_dict({site: value[None] for site, value in draws.items()})
    return jax.tree.map(torch.as_tensor if target == "pyro" else jax.numpy.asarray, draws)


def predict(target, model, point, /, **data):
    """A draw of each site that the point lacks, and the values that the draws hold."""
    draws = posterior(target, point)
    if target == "numpyro":
        run = numpyro.infer.Predictive(model, draws)
        drawn = jax.jit(lambda key: run(key, **data))(jax.random.key(0))
    elif target == "pyro":
        pyro.set_rng_seed(0)
        drawn = pyro.infer.Predictive(model, draws)(**data)
    else:
        built = model(**data)
        names = [name for name in built.named_vars if name not in point | data]
        names = [name for name in names if built[name] not in built.potentials]
        options = {"var_names": names, "predictions": True, "random_seed": 0}
        found = pm.sample_posterior_predictive(draws, built, **options, **quickly()).predictions
        drawn = {name: value.values[0] for name, value in found.items()}
    return {name: np.asarray(value[0]) for name, value in drawn.items()}


def pointwise(target, model, point, /, **data):
    """The terms of each observed site. Those of a factor are among them, except in PyMC."""
    draws = posterior(target, point)
    if target == "numpyro":
        terms = jax.jit(lambda draws: numpyro.infer.log_likelihood(model, draws, **data))(draws)
        return {name: np.asarray(value[0]) for name, value in terms.items()}
    if target == "pyro":
        given = pyro.condition(model, {name: value[0] for name, value in draws.items()})
        trace = pyro.poutine.trace(given).get_trace(**data)
        trace.compute_log_prob()
        sites = (trace.nodes[name] for name in trace.observation_nodes if name not in point)
        kept = (site for site in sites if not site["infer"].get("_deterministic"))
        return {site["name"]: site["log_prob"].numpy() for site in kept}
    terms = pm.compute_log_likelihood(draws, model=model(**data), **quickly()).log_likelihood
    return {name: value.values[0, 0] for name, value in terms.items()}

"""One example, fitted with NUTS in CmdStan and in NumPyro from the outputs as they are written."""

import json
import runpy

import pytest
from harness import ROOT
from stan_models import compile_stan

jax = pytest.importorskip("jax")
np = pytest.importorskip("numpy")
numpyro = pytest.importorskip("numpyro")
diagnostics = pytest.importorskip("numpyro.diagnostics")
infer = pytest.importorskip("numpyro.infer")

SOURCE = ROOT / "examples/crop_yield.qvr"
DATA = json.loads((ROOT / "examples/data/crop_yield.json").read_text())
TRUTH = json.loads((ROOT / "examples/data/truth.json").read_text())["crop_yield"]
CHAINS, WARMUP, DRAWS, SEED = 2, 500, 2000, 1


def columns(draws):
    """An array of chain, draw and parameter, with the parameters in the order of TRUTH."""
    return np.concatenate([np.reshape(draws[name], (CHAINS, DRAWS, -1)) for name in TRUTH], axis=-1)


@pytest.fixture(scope="module")
def stan_draws(qvrbuild, cmdstan, tmp_path_factory):
    output = tmp_path_factory.mktemp("stan") / "crop_yield.stan"
    qvrbuild("transpile", "--to", "stan", SOURCE, "-o", output, status=0)
    fit = compile_stan(cmdstan, output).sample(
        DATA | {"Plot": len(DATA["harvest"])},
        chains=CHAINS,
        iter_warmup=WARMUP,
        iter_sampling=DRAWS,
        seed=SEED,
        show_progress=False,
    )
    assert not fit.divergences.any()
    return columns(fit.stan_variables())


@pytest.fixture(scope="module")
def numpyro_draws(qvrbuild, tmp_path_factory):
    output = tmp_path_factory.mktemp("numpyro") / "crop_yield.py"
    qvrbuild("transpile", "--to", "numpyro", SOURCE, "-o", output, status=0)
    numpyro.enable_x64()
    sampler = infer.MCMC(
        infer.NUTS(runpy.run_path(str(output))["model"]),
        num_chains=CHAINS,
        num_warmup=WARMUP,
        num_samples=DRAWS,
        chain_method="vectorized",
        progress_bar=False,
    )
    sampler.run(jax.random.key(SEED), **DATA)
    assert not sampler.get_extra_fields()["diverging"].any()
    return columns(sampler.get_samples())


@pytest.mark.parametrize("runtime", ["stan_draws", "numpyro_draws"])
def test_the_true_parameters_are_recovered(request, runtime):
    draws = request.getfixturevalue(runtime)
    assert diagnostics.split_gelman_rubin(draws).max() < 1.01
    truth = np.concatenate([np.ravel(value) for value in TRUTH.values()])
    mean, spread = draws.mean(axis=(0, 1)), draws.std(axis=(0, 1))
    assert np.abs((mean - truth) / spread).max() < 3
    # A fit that ignored the data would cover the truth too: no prior's spread is below 0.6.
    assert spread.max() < 0.35


@pytest.mark.parametrize("moment", [1, 2])
def test_the_two_posteriors_agree(stan_draws, numpyro_draws, moment):
    centre = (stan_draws + numpyro_draws).mean(axis=(0, 1)) / 2
    stan, python = ((draws - centre) ** moment for draws in (stan_draws, numpyro_draws))
    variance = sum(
        x.var(axis=(0, 1)) / diagnostics.effective_sample_size(x) for x in (stan, python)
    )
    assert np.abs((stan - python).mean(axis=(0, 1)) / np.sqrt(variance)).max() < 4

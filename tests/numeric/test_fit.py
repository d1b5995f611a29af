"""Examples fitted with NUTS in CmdStan and in NumPyro from the outputs as they are written."""

import json
import runpy
from typing import NamedTuple

import pytest
from harness import ROOT
from stan_models import compile_stan

jax = pytest.importorskip("jax")
np = pytest.importorskip("numpy")
numpyro = pytest.importorskip("numpyro")
diagnostics = pytest.importorskip("numpyro.diagnostics")
infer = pytest.importorskip("numpyro.infer")

TRUTHS = json.loads((ROOT / "examples/data/truth.json").read_text())
CHAINS, WARMUP, SEED = 2, 500, 1


class Example(NamedTuple):
    name: str
    extent: str  # the size that Stan must be told
    observed: str
    # A fit that ignored the data would cover the truth too. So each posterior spread must be
    # below this, which its prior's is not.
    widest: float | tuple
    draws: int = 2000

    @property
    def source(self):
        return ROOT / f"examples/{self.name}.qvr"

    @property
    def data(self):
        return json.loads((ROOT / f"examples/data/{self.name}.json").read_text())

    def columns(self, draws):
        """An array of chain, draw and parameter, with the parameters in the order of the truth."""
        arrays = [np.reshape(draws[name], (CHAINS, self.draws, -1)) for name in TRUTHS[self.name]]
        return np.concatenate(arrays, axis=-1)


EXAMPLES = [
    Example("crop_yield", "Plot", "harvest", 0.35),
    pytest.param(
        Example("whale_dives", "log_depth_extent", "log_depth", 0.1), marks=pytest.mark.full
    ),
    pytest.param(
        Example("exchange_rate", "closed_extent", "change", (0.5, 0.3, 0.08, 0.2), draws=6000),
        marks=pytest.mark.full,
    ),
]


@pytest.fixture(scope="module", params=EXAMPLES, ids=lambda example: example.name)
def example(request):
    return request.param


@pytest.fixture(scope="module")
def stan_draws(qvrbuild, cmdstan, tmp_path_factory, example):
    output = tmp_path_factory.mktemp("stan") / f"{example.name}.stan"
    qvrbuild("transpile", "--to", "stan", example.source, "-o", output, status=0)
    fit = compile_stan(cmdstan, output).sample(
        example.data | {example.extent: len(example.data[example.observed])},
        chains=CHAINS,
        iter_warmup=WARMUP,
        iter_sampling=example.draws,
        seed=SEED,
        show_progress=False,
    )
    assert not fit.divergences.any()
    return example.columns(fit.stan_variables())


@pytest.fixture(scope="module")
def numpyro_draws(qvrbuild, tmp_path_factory, example):
    output = tmp_path_factory.mktemp("numpyro") / f"{example.name}.py"
    qvrbuild("transpile", "--to", "numpyro", example.source, "-o", output, status=0)
    numpyro.enable_x64()
    sampler = infer.MCMC(
        infer.NUTS(runpy.run_path(str(output))["model"]),
        num_chains=CHAINS,
        num_warmup=WARMUP,
        num_samples=example.draws,
        chain_method="vectorized",
        progress_bar=False,
    )
    sampler.run(jax.random.key(SEED), **example.data)
    assert not sampler.get_extra_fields()["diverging"].any()
    return example.columns(sampler.get_samples())


@pytest.mark.parametrize("runtime", ["stan_draws", "numpyro_draws"])
def test_the_true_parameters_are_recovered(request, example, runtime):
    draws = request.getfixturevalue(runtime)
    truth = np.concatenate([np.ravel(value) for value in TRUTHS[example.name].values()])
    mean, spread = draws.mean(axis=(0, 1)), draws.std(axis=(0, 1))
    assert diagnostics.split_gelman_rubin(draws).max() < 1.01
    assert np.abs((mean - truth) / spread).max() < 3
    assert (spread < example.widest).all()


@pytest.mark.parametrize("moment", [1, 2])
def test_the_two_posteriors_agree(stan_draws, numpyro_draws, moment):
    centre = (stan_draws + numpyro_draws).mean(axis=(0, 1)) / 2
    stan, python = ((draws - centre) ** moment for draws in (stan_draws, numpyro_draws))
    variance = sum(
        x.var(axis=(0, 1)) / diagnostics.effective_sample_size(x) for x in (stan, python)
    )
    assert np.abs((stan - python).mean(axis=(0, 1)) / np.sqrt(variance)).max() < 4

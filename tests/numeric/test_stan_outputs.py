"""What `verify` does not compare of a Stan output: stanc's warnings, gradients and the draws."""

import subprocess

import pytest
from harness import ROOT
from stan_models import compile_stan

np = pytest.importorskip("numpy")
special = pytest.importorskip("scipy.special")
stats = pytest.importorskip("scipy.stats")

SOURCES = sorted([*ROOT.glob("examples/*.qvr"), *ROOT.glob("tests/models/*.qvr")])
DATA = {
    "events": [0, 0, 0, 2, 1, 0, 0, 4, 0, 1, 0, 0],
    "seen": [0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0],
    "successes": [0, 0, 0, 3, 1, 0, 2, 1, 0, 0, 0, 0],
    "waits": [0, 0, 0, 5, 0, 0, 1, 2, 0, 0, 3, 0],
}


def assert_stanc_is_silent(stanc, path):
    checked = subprocess.run(
        [stanc, path, "--o=/dev/null"], capture_output=True, text=True, check=False
    )
    assert (checked.returncode, checked.stderr) == (0, "")


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.stem)
def test_stanc_has_no_warning(qvrbuild, stanc, tmp_path, source):
    qvrbuild("transpile", "--to", "stan", source, "-o", tmp_path / "output.stan", status=0)
    assert_stanc_is_silent(stanc, tmp_path / "output.stan")


def test_stanc_takes_the_golden_files(stanc):
    goldens = list(ROOT.glob("tests/golden/stan/*.stan"))
    assert goldens
    for golden in goldens:
        assert_stanc_is_silent(stanc, golden)


@pytest.fixture(scope="module")
def gates(qvrbuild, cmdstan, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gates")
    (folder / "gates.qvr").write_text((ROOT / "tests/models/marginalize_gates.qvr").read_text())
    (folder / "project.yaml").write_text(
        "name: gates\ntargets: [stan]\nmodules:\n  - path: gates.qvr\n    save: [log_rate]\n"
    )
    qvrbuild("all", "--no-check", cwd=folder, status=0)
    return compile_stan(cmdstan, folder / "qvr-out/stan/gates.stan")


def log_joint(unconstrained):
    presence, chance = special.expit(unconstrained[:2])
    rate = np.exp(unconstrained[2])
    if_present = (
        stats.poisson.pmf(DATA["events"], rate)
        * stats.bernoulli.pmf(DATA["seen"], chance)
        * stats.binom.pmf(DATA["successes"], 3, chance)
        * stats.nbinom.pmf(DATA["waits"], rate, 1 - chance)
    )
    if_absent = ~np.any(list(DATA.values()), axis=0)
    return (
        stats.beta.logpdf([presence, chance], 4, 4).sum()
        + stats.gamma.logpdf(rate, 4, scale=0.5)
        + np.log(presence * if_present + (1 - presence) * if_absent).sum()
    )


def test_the_gradient_of_a_gated_mixture_is_right(gates):
    point = {"presence": 0.6, "chance": 0.3, "rate": 1.7}
    found = gates.log_prob(point, DATA, jacobian=False, sig_figs=18).to_numpy()[0]
    place = np.array([special.logit(0.6), special.logit(0.3), np.log(1.7)])
    slopes = [(log_joint(place + h) - log_joint(place - h)) / 2e-6 for h in 1e-6 * np.eye(3)]
    assert found[0] == pytest.approx(log_joint(place), rel=1e-12)
    assert found[1:] == pytest.approx(slopes, rel=1e-6)


def test_the_draws_hold_sites_and_what_is_saved_or_returned(gates):
    fit = gates.sample(DATA, chains=1, iter_sampling=200, seed=1, sig_figs=18, show_progress=False)
    draws = fit.stan_variables()
    sites = {"presence", "chance", "rate"}
    assert set(draws) == sites | {"log_rate", "expected_value", "is_common_value", "rate_value"}
    assert draws["log_rate"] == pytest.approx(np.log(draws["rate"]))
    assert draws["expected_value"] == pytest.approx(draws["presence"] * draws["rate"])
    assert (draws["is_common_value"] == (draws["presence"] > 0.5)).all()
    assert (draws["rate_value"] == draws["rate"]).all()

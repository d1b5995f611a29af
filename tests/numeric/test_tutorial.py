"""docs/tutorial.md, run from the page itself, and judged by the truth that it simulated from.

A block belongs to the runtime and the model that its headings name, and else to all. One of `qvr`
or `yaml` is the file that its first line names. One of `console` must print what it shows.
"""

import os
import re
import subprocess
from typing import NamedTuple

import pytest
from harness import BINARY, ROOT, runtime_settings
from python_libraries import az, np
from stan_models import use_cmdstan

pytensor = pytest.importorskip("pytensor")
stats = pytest.importorskip("scipy.stats")

RUNTIMES, MODELS = ("NumPyro", "Stan", "PyMC", "Pyro"), ("regression", "mixture")
CASES = ["NumPyro", "Stan", *(pytest.param(each, marks=pytest.mark.full) for each in RUNTIMES[2:])]
PART = re.compile(r"^(#{2,3}) (.*)|^```(\w+)\n((?s:.*?))^```$", re.MULTILINE)
GIT = {
    **{f"GIT_{who}_NAME": "Reader" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "reader@example.org" for who in ("AUTHOR", "COMMITTER")},
    "GIT_CONFIG_GLOBAL": os.devnull,
}


class Block(NamedTuple):
    language: str
    text: str
    subjects: set


def blocks():
    section = title = ""
    for level, heading, language, text in PART.findall((ROOT / "docs/tutorial.md").read_text()):
        if level:
            section, title = (heading, "") if level == "##" else (section, heading)
        else:
            words = f"{section} {title}".split()
            yield Block(language, text, set(words) & {*RUNTIMES, *MODELS})


def shell(script):
    command = ["bash", "-e", "-c", script]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    done = subprocess.run(command, check=False, **options)
    assert done.returncode == 0, f"{script}\n{done.stdout}"
    return done.stdout


def follow(folder, subjects):
    """The variables of the Python session, once the page is done."""
    session = {}
    for language, text, _ in (each for each in blocks() if each.subjects <= subjects):
        first, rest = text.split("\n", 1)
        if language == "python":
            exec(compile(text, "tutorial.md", "exec"), session)
        elif language == "sh":
            shell(text)
        elif language == "console":
            assert shell(first.removeprefix("$ ")) == rest
        else:
            path = folder / first.removeprefix("# ")
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
    return session


@pytest.fixture
def tutorial(request, binary, tmp_path, monkeypatch):
    def tutorial(runtime, model):
        if runtime == "Stan":
            use_cmdstan(monkeypatch, request.getfixturevalue("cmdstan"))
            monkeypatch.setenv("O", "0")
        # The other suites run PyMC's graphs in Python, which is far too slow for sampling.
        with pytensor.config.change_flags(mode="NUMBA"):
            return follow(tmp_path, {runtime, model})

    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/qvrbuild").symlink_to(BINARY)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    for name, value in (runtime_settings() | GIT).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return tutorial


def stacked(group):
    return {name: np.concatenate(value.values) for name, value in group.items()}


def check_loo(ranking, order, fit, terms):
    """The better model wins clearly, by terms that are SciPy's for each draw and row."""
    assert list(ranking.index) == order
    assert ranking.elpd_diff.iloc[1] > 3 * ranking.dse.iloc[1]
    (found,) = stacked(fit.log_likelihood).values()
    np.testing.assert_allclose(found, terms, atol=1e-4)
    assert az.loo(fit).n_data_points == terms.shape[1]


@pytest.mark.parametrize("runtime", CASES)
def test_the_regression(tutorial, runtime):
    page = tutorial(runtime, "regression")
    data, truth, farms = page["read"]("plots.json"), page["read"]("farms.truth.json"), page["farms"]
    draws = stacked(farms.posterior)
    for name in ("slope", "noise"):
        assert abs(draws[name].mean() - truth[name]) < 3 * draws[name].std() < 0.25
    assert list(farms.posterior.Crop.values) == ["wheat", "barley", "oats"]

    def law(crop, farm, nitrogen, **_):
        mean = draws["base"][:, crop] + draws["soil"][:, farm] + np.outer(draws["slope"], nitrogen)
        return stats.norm(mean, draws["noise"][:, None])

    check_loo(page["ranking"], ["farms", "pooled"], farms, law(**data).logpdf(data["harvest"]))
    ranks = law([0, 2], [0, 3], [-1.0, 0.5]).cdf(np.asarray(page["harvest"]))
    assert stats.kstest(ranks.ravel(), "uniform").pvalue > 0.001

    assert page["read"]("carried/plots.json")["crop"] == [(2, 0, 1)[old] for old in data["crop"]]
    if runtime == "NumPyro":
        np.testing.assert_allclose(page["carried"], page["harvest"])
    if runtime == "Stan":
        new, old = page["carried"].posterior, farms.posterior
        assert farms.log_likelihood.log_lik.dims[2:] == new.harvest_rep.dims[2:] == ("Plot",)
        assert list(new.Crop.values) == ["barley", "oats", "wheat"]
        np.testing.assert_allclose(new.base.sel(Crop=old.Crop), old.base)
        np.testing.assert_allclose(new.soil_spread, old.spread)


@pytest.mark.parametrize("runtime", CASES)
def test_the_mixture(tutorial, runtime):
    page = tutorial(runtime, "mixture")
    size, draws = np.array(page["read"]("catch.json")["size"]), stacked(page["three"].posterior)
    np.testing.assert_allclose(draws["growth"].mean(0), [10, 9, 8], atol=1.2)
    law = stats.norm(draws["growth"].cumsum(1)[:, None], draws["noise"][:, None, None])
    weights = draws["share"][:, None] * law.pdf(size[:, None])

    check_loo(page["ranking"], ["three", "two"], page["three"], np.log(weights.sum(-1)))
    chances = (weights / weights.sum(-1, keepdims=True)).mean(0)
    np.testing.assert_allclose(np.asarray(page["cohorts"]), chances, atol=1e-4)
    sizes = np.asarray(page["sizes"])
    assert sizes.shape == (len(weights), 20)
    ranks = (draws["share"][:, None] * law.cdf(sizes[..., None])).sum(-1)
    assert stats.kstest(ranks.ravel(), "uniform").pvalue > 0.001

    if runtime == "NumPyro":
        np.testing.assert_allclose(page["carried"], sizes)
    if runtime == "Stan":
        np.testing.assert_allclose(
            stacked(page["carried"].posterior)["yearly_growth"], draws["growth"]
        )

"""What `data` prints from a CSV file, loaded by each runtime as its user would."""

import importlib.util
import json
import math
import statistics

import pytest
from classic_bugs import check_data
from closed_forms import log_normal
from functional_runtimes import run_text, target_of
from harness import run_qvrbuild
from jags_runs import monitored, run_chain
from stan_models import compile_stan

# It has a matrix, a shared value, levels, a truth, and `var`, which most targets must respell.
SOURCE = """\
object Tree : FinSet _
object Soil : {clay, loam, sand}
object Trait : {height, girth}
object Out : Real 1
program orchard(x : Tensor[Real]([Tree, Trait])) : Tree -> Out
    sample by_soil : Soil <- Normal(loc=0.0, scale=1.0)
    sample slope : Trait <- Normal(loc=0.0, scale=1.0)
    let level = by_soil[soil] + matmul(x, slope)
    observe weight : Tree <- Normal(loc=level, scale=var)
    observe pruned : Tree <- Bernoulli(logits=level)
    return slope
"""
SHEET = """\
\ufeffgirth;height;soil;weight;pruned\r
-1;0,5;sand;1,5;TRUE\r
0;1,25;clay;2,25;FALSE\r
2;-0,75;loam;0,125;TRUE\r
"""
SITES = {"by_soil": [0.3, -0.2, 0.7], "slope": [0.4, -0.9]}
LEVELS = [0.7 + 0.2 + 0.9, 0.3 + 0.5, -0.2 - 0.3 - 1.8]


LOG_JOINT = sum(log_normal(value) for values in SITES.values() for value in values) + sum(
    log_normal(weight, level, 2) - math.log1p(math.exp(-sign * level))
    for level, weight, sign in zip(LEVELS, [1.5, 2.25, 0.125], [1, -1, 1], strict=True)
)


@pytest.fixture
def made(binary, tmp_path):
    def make(target, *options, name="output", sheet=SHEET):
        """The paths of the output and of its data."""
        (tmp_path / "m.qvr").write_text(SOURCE)
        (tmp_path / "d.csv").write_bytes(sheet.encode())
        for words in (
            ["transpile", "m.qvr", "-o", name],
            ["data", "m.qvr", "d.csv", "--data=var=2", "-o", "data.json", *options],
        ):
            run_qvrbuild(*words, "--to", target, cwd=tmp_path, status=0)
        return tmp_path / name, tmp_path / "data.json"

    return make


def without_weights():
    return SHEET.replace("1,5", "").replace("2,25", "").replace("0,125", "")


def test_the_machine(made, tmp_path):
    made("stan")
    sites = [f"--site={name}={value}" for name, value in SITES.items()]
    words = ["run", "m.qvr", "--data-file=d.csv", "--data=var=2", *sites, "--format=json"]
    report = run_qvrbuild(*words, cwd=tmp_path, status=0).json
    assert report["log_joint"] == pytest.approx(LOG_JOINT, abs=1e-10)


@pytest.mark.full
def test_cmdstan_scores_and_predicts(made, cmdstan, tmp_path):
    model, data = made("stan", name="model.stan")
    words = ["transpile", "m.qvr", "--to=stan", "--generate=predict", "-o", model]
    run_qvrbuild(*words, cwd=tmp_path, status=0)
    compiled = compile_stan(cmdstan, model)
    found = compiled.log_prob(SITES, str(data), jacobian=False, sig_figs=17)["lp__"][0]
    assert found == pytest.approx(LOG_JOINT, abs=1e-10)

    fit = compiled.sample(
        str(data), chains=1, inits=SITES, fixed_param=True, adapt_engaged=False, seed=1
    )
    made("stan", "--predict", sheet=without_weights())
    drawn = compiled.generate_quantities(str(data), fit, seed=1).stan_variable("weight_rep")
    assert list(drawn.mean(axis=0)) == pytest.approx(LEVELS, abs=0.3)


def run_jags(jags, model, data, node, turns):
    sites = "".join(f"{name} <- c{tuple(values)}\n" for name, values in SITES.items())
    commands = f"monitor {node}", f"update {turns}"
    run_chain(jags, model, data.read_text() + sites, *commands, modules=["dic"])
    return monitored(model.parent)


def test_jags_scores(jags, made):
    [deviance] = run_jags(jags, *made("jags", name="m.jags"), "deviance", 1)
    assert -deviance / 2 == pytest.approx(LOG_JOINT, rel=1e-5)  # it prints six digits


def test_jags_predicts(jags, made):
    files = made("jags", "--predict", name="m.jags", sheet=without_weights())
    drawn = run_jags(jags, *files, "weight[3]", 2000)
    assert statistics.fmean(drawn) == pytest.approx(LEVELS[2], abs=0.2)


def test_the_list_is_classic_bugs(made):
    names = check_data(made("bugs")[1].read_text())
    assert names == {"Tree", "x", "soil", "weight", "pruned", "v_var", "zero_pruned"}


def test_numpyro_scores(made):
    numpyro = pytest.importorskip("numpyro")
    numpyro.enable_x64()
    model, data = made("numpyro", name="orchard.py")
    spec = importlib.util.spec_from_file_location("orchard", model)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    sites = {name: pytest.importorskip("numpy").array(values) for name, values in SITES.items()}
    found, _ = numpyro.infer.util.log_density(module.model, (), json.loads(data.read_text()), sites)
    assert float(found) == pytest.approx(LOG_JOINT, abs=1e-10)


CALLS = {
    "webppl": (
        "",
        "var found = Infer({method: 'MCMC', samples: 1}, function() {\n"
        "  return apply(model, model_data).length;\n});\nexpectation(found);\n",
        2,
    ),
    "guile": (
        "(define total 0.0)\n(define (factor weight) (set! total (+ total weight)))\n"
        "(define draws '(0.3 -0.2 0.7 0.4 -0.9))\n"
        "(define (gaussian mean scale)\n"
        "  (let ((value (car draws))) (set! draws (cdr draws)) value))\n",
        "(apply model model-data)\n(display total)\n",
        LOG_JOINT - sum(log_normal(value) for values in SITES.values() for value in values),
    ),
}


@pytest.mark.parametrize("runtime", CALLS)
def test_the_arguments_fit_the_function(made, tmp_path, runtime):
    before, after, wanted = CALLS[runtime]
    model, data = made(target_of(runtime))
    lines = run_text(tmp_path, runtime, before + model.read_text() + data.read_text() + after)
    assert float(lines[-1]) == pytest.approx(wanted)

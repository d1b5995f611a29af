"""What `generate` adds, in each runtime that needs it spelled out, against SciPy."""

import json
import re
import subprocess

import generated_model as packed
import numpy as np
import pytest
from classic_bugs import check_data, check_model
from functional_runtimes import run_text
from harness import NO_JULIA_LIBRARIES, find_tool, runtime_settings, skip_for_runtime
from jags_runs import run_chain
from laws import ATOMIC, CONTINUOUS, DISCRETE, VECTOR
from programs import event_objects, event_option, numbers, plain, type_of
from scipy import stats
from stan_models import compile_stan

DRAWS = 400
ABSENT = 77


def write_packed(folder):
    (folder / "packed.qvr").write_text(packed.SOURCE)
    (folder / "packed.json").write_text(json.dumps(packed.DATA))


@pytest.fixture
def output(qvrbuild, tmp_path):
    """Gives a target's text of the packed program, and its data."""
    write_packed(tmp_path)

    def output(target):
        asked = ("--to", target, "packed.qvr")
        text = qvrbuild("transpile", *asked, "--generate", packed.GENERATE, cwd=tmp_path, status=0)
        return text, qvrbuild("data", *asked, "packed.json", cwd=tmp_path, status=0).stdout

    return output


def test_run_prints_the_terms(qvrbuild, tmp_path):
    write_packed(tmp_path)
    given = ("packed.qvr", "--data-file", "packed.json", "--site", "m=0.4", "--terms")
    result = qvrbuild("run", *given, "--format", "json", cwd=tmp_path, status=0).json
    found = {step["name"]: numbers(step["terms"]) for step in result["terms"]}
    assert found.pop("m") == pytest.approx(stats.norm.logpdf(0.4, 0, 0.5))
    found["member"] += found.pop("flag")
    wanted = packed.exact(0.4)[0]
    assert list(found) == list(wanted)
    for name, terms in wanted.items():
        np.testing.assert_allclose(found[name], terms, 1e-12, 1e-12)
    assert sum(step["total"] for step in result["terms"]) == pytest.approx(result["log_joint"])


@pytest.mark.parametrize("target", ["stan", "jags", "bugs", "webppl", "church", "turing", "gen"])
def test_the_checker_and_verify_take_the_output(qvrbuild, tmp_path, target):
    write_packed(tmp_path)
    (tmp_path / "project.yaml").write_text(
        f"targets: [{target}]\ngenerate: [{packed.GENERATE}]\nchecks: required\n"
        "modules:\n  - path: packed.qvr\n    data: packed.json\n"
    )
    verified = qvrbuild("verify", "--format", "json", cwd=tmp_path, env=runtime_settings())
    (result,) = verified.json["results"]
    if result["status"] == "skipped":
        skip_for_runtime(result)
    assert result["status"] == "pass", verified.stdout
    qvrbuild("all", cwd=tmp_path, env=runtime_settings(), status=0)


@pytest.fixture(scope="module")
def stan(qvrbuild, cmdstan, tmp_path_factory):
    """The folder, the model and its fit."""
    folder = tmp_path_factory.mktemp("packed")
    write_packed(folder)
    asked = ("--to", "stan", "packed.qvr")
    generate = ("--generate", packed.GENERATE)
    qvrbuild("transpile", *asked, *generate, "-o", "packed.stan", cwd=folder, status=0)
    qvrbuild("data", *asked, "packed.json", "-o", "fit.json", cwd=folder, status=0)
    model = compile_stan(cmdstan, folder / "packed.stan", optimisation=0)
    options = {"chains": 1, "seed": 1, "sig_figs": 18, "show_progress": False}
    fit = model.sample(str(folder / "fit.json"), iter_warmup=150, iter_sampling=2000, **options)
    return folder, model, fit


def test_stan_draws_hold_what_is_asked_for_and_no_more(stan):
    draws = stan[2].stan_variables()
    others = {name for name in packed.names() if not name.startswith("log_lik")}
    assert set(draws) == {"m", "m_value", "log_lik", *others}
    packed.assert_exact(draws, 1e-10)
    packed.assert_replicas(draws)


def test_stan_terms_sum_to_its_likelihood(stan):
    fit = stan[2]
    prior = stats.norm.logpdf(fit.stan_variable("m"), 0, 0.5)
    total = fit.stan_variable("log_lik").sum(axis=1)
    np.testing.assert_allclose(total + prior, fit.method_variables()["lp__"][:, 0], 1e-10)


def test_stan_predicts_new_rows(qvrbuild, stan):
    folder, model, fit = stan
    new = {"val": [[0.0]] * 2, "g": [1, 1, 0, 2, 2, 1], "status": [0] * 6, "weight": [1.0] * 6}
    (folder / "new.json").write_text(json.dumps(new))
    asked = ("--to", "stan", "--predict", "packed.qvr", "new.json", "-o", "rows.json")
    qvrbuild("data", *asked, cwd=folder, status=0)
    predicted = model.generate_quantities(str(folder / "rows.json"), fit, seed=2, sig_figs=18)
    draws = predicted.stan_variables()
    assert draws["mixed_rep"].shape == (2000, 6)
    packed.assert_replicas(draws, new["g"])


# One of each row of the catalogue.
LAWS = CONTINUOUS + ATOMIC + DISCRETE + VECTOR
ROWS = list({(each.family, *each.arguments): each for each in reversed(LAWS)}.values())


def write_families(folder):
    """A program that observes two rows of each, with the arguments as its data."""
    inputs, steps, objects = {}, [], {"Row": 2}
    for number, each in enumerate(ROWS):
        inputs |= {f"{name}_{number}": value for name, value in each.arguments.items()}
        arguments = ", ".join(f"{name}={name}_{number}" for name in each.arguments)
        options = f"[{event_option(each)}, iid_over=Row]" if each.shape else ""
        steps.append(f"    observe y{number} : Row <- {each.family}({arguments}) {options}\n")
        objects |= event_objects(each)
    header = ", ".join(f"{name} : {type_of(value)}" for name, value in inputs.items())
    lines = [f"object {name} : FinSet {size}\n" for name, size in objects.items()]
    lines += [f"program p({header}) : Row -> Row\n", *steps, "    let one = 1.0\n    return one\n"]
    (folder / "families.qvr").write_text("".join(lines))
    (folder / "arguments.json").write_text(json.dumps(plain(inputs)))


@pytest.fixture
def families(qvrbuild, tmp_path):
    write_families(tmp_path)
    asked = ("--to", "stan", "families.qvr", "--generate", "log-lik,predict", "--deny-warnings")
    qvrbuild("transpile", *asked, "-o", "families.stan", cwd=tmp_path, status=0)
    return tmp_path / "families.stan"


def test_stanc_takes_a_draw_of_every_family(stanc, families):
    done = subprocess.run([stanc, families, "--o=/dev/null"], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def chance_of_the_gap(each, draws):
    if each.shape:
        weights = np.random.default_rng(1).normal(size=each.shape)
        others = each.reference.rvs(size=len(draws), random_state=np.random.default_rng(2))
        samples = [np.round(np.tensordot(x, weights, weights.ndim), 9) for x in (draws, others)]
        return stats.ks_2samp(*samples).pvalue
    points = np.quantile(draws, np.linspace(0.02, 0.98, 15), method="lower")
    gap = max(abs((draws <= point).mean() - each.reference.cdf(point)) for point in points)
    return stats.kstwo.sf(gap, len(draws))


def assert_families(draws, data):
    for number, each in enumerate(ROWS):
        density = getattr(each.reference, "logpmf", None) or each.reference.logpdf
        wanted = np.ravel(
            [density(np.array(point) if each.shape else point) for point in data[f"y{number}"]]
        )
        found = draws["log_lik"][0, 2 * number : 2 * number + 2]
        np.testing.assert_allclose(found, wanted, 1e-7, 1e-7, err_msg=str(each))
        replicas = draws[f"y{number}_rep"].reshape(-1, *each.shape)
        assert chance_of_the_gap(each, replicas) > packed.LEAST_P_VALUE, str(each)


@pytest.mark.full
def test_stan_scores_and_draws_every_family(qvrbuild, cmdstan, families):
    folder = families.parent
    asked = ("--to", "stan", "--simulate", "families.qvr", "arguments.json")
    data = json.loads(qvrbuild("data", *asked, cwd=folder, status=0).stdout)
    fit = compile_stan(cmdstan, families, optimisation=0).sample(
        data, chains=1, fixed_param=True, seed=1, sig_figs=18, show_progress=False
    )
    assert_families(fit.stan_variables(), data)


def read_coda(folder):
    values = np.loadtxt(folder / "CODAchain1.txt")[:, 1]
    entries = {}
    for node, first, last in map(str.split, (folder / "CODAindex.txt").read_text().splitlines()):
        name, *subscripts = re.findall(r"\w+", node)
        place = tuple(int(subscript) - 1 for subscript in subscripts)
        entries.setdefault(name, {})[place] = values[int(first) - 1 : int(last)]
    return {
        name: np.array([by_place[place] for place in sorted(by_place)]).T.reshape(
            -1, *(np.array(max(by_place), int) + 1)
        )
        for name, by_place in entries.items()
    }


@pytest.fixture
def monitor(jags, tmp_path):
    def monitor(text, data, nodes):
        (tmp_path / "m").write_text(text)
        commands = ["update 100", *(f"monitor {node}" for node in nodes), f"update {DRAWS}"]
        run_chain(jags, tmp_path / "m", data, *commands)
        return read_coda(tmp_path)

    return monitor


@pytest.mark.parametrize("target", ["jags", "bugs"])
def test_jags_monitors_them(output, monitor, target):
    text, data = output(target)[0].stdout, output("jags")[1]
    if target == "bugs":
        check_model(text, check_data(output("bugs")[1]))
        zeros = re.findall(r"^#   (zero_\w+)(?:\[(.*)\])?$", text, re.MULTILINE)
        sizes = {"Row": "4", "val_extent": "3", "": "1"}
        for name, axes in zeros:
            shape = [int(sizes.get(axis, axis)) for axis in axes.split(", ")]
            entries = ", ".join("0" * int(np.prod(shape)))
            data += f"{name} <- structure(c({entries}), .Dim = c({str(shape)[1:-1]}))\n"
    draws = monitor(text, data, ["m", *packed.names()])
    packed.assert_exact(draws, 1e-4)  # it prints six digits
    packed.assert_replicas(draws)


def test_jags_draws_an_observation_that_is_left_out(qvrbuild, monitor, tmp_path):
    (tmp_path / "p.qvr").write_text(
        "object Row : FinSet 3\nprogram p : Row -> Row\n"
        "    sample rate <- Gamma(concentration=9.0, rate=3.0)\n"
        "    observe y : Row <- Exponential(rate=rate)\n    return rate\n"
    )
    text = qvrbuild("transpile", "--to", "jags", "p.qvr", cwd=tmp_path, status=0).stdout
    draws = monitor(text, "unused <- 0\n", ["rate", "y"])
    packed.assert_uniform("y", stats.expon.cdf(draws["y"] * draws["rate"][:, None]))


def by_name(names, rows):
    columns = zip(*rows, strict=True)
    return {name: np.array(column, float) for name, column in zip(names, columns, strict=True)}


def test_webppl_returns_them_from_any_inference(output, tmp_path):
    text, data = output("webppl")
    run = """
        var show = function(options) {
          var fit = Infer(_.assign({onlyMAP: false}, options), function() {
            return apply(model, model_data);
          });
          map(function(draw) { display(JSON.stringify(draw.value)); }, fit.samples);
        };
        show({method: "MCMC", kernel: {HMC: {steps: 2, stepSize: 0.05}}, samples: 5});
        show({method: "forward", samples: %d});
    """
    lines = run_text(tmp_path, "webppl", text.stdout + data + run % DRAWS)
    rows = [json.loads(line) for line in lines if re.match(r"\[-?\d", line)]
    packed.assert_exact(by_name(["m", *packed.names()], rows[:5]), 1e-8)
    packed.assert_replicas(by_name(["m", *packed.names()], rows[5:]))


FORWARD_CHURCH = """
(set! *random-state* (seed->random-state 1))
(define (factor weight) #t)
(define (uniform low high) (+ low (* (- high low) (random:uniform))))
(define (gaussian mean deviation) (+ mean (* deviation (random:normal))))
(define (exponential rate) (/ (random:exp) rate))
(define (flip chance) (< (random:uniform) chance))
(define (multinomial items weights)
  (if (flip (/ (car weights) (apply + weights)))
      (car items)
      (multinomial (cdr items) (cdr weights))))
"""


def test_church_returns_all_but_a_poisson_draw(output, tmp_path):
    text, data = output("church")
    assert re.findall(r"`(\w+)` cannot be predicted", text.stderr) == ["count"]
    run = f"(do ((i 0 (+ i 1))) ((= i {DRAWS})) (display (apply model model-data)) (newline))"
    lines = run_text(tmp_path, "guile", FORWARD_CHURCH + text.stdout + data + run)
    spelling = str.maketrans({"(": "[", ")": "]", " ": ",", "#": "", "t": "1", "f": "0"})
    replicas = [name for name in packed.REPLICAS if name != "count"]
    rows = [json.loads(line.translate(spelling)) for line in lines]
    draws = by_name(["m", *packed.names(replicas)], rows)
    packed.assert_exact(draws, 1e-10)
    packed.assert_replicas(draws)


JULIA_FRAME = """
Base.identify_package("{library}") === nothing && exit({absent})
import Random
Random.seed!(1)
include("packed.jl")
inputs = (; {inputs})
json(x::Number) = string(Float64(x))
json(x::AbstractVector) = "[" * join(json.(x), ",") * "]"
json(x::AbstractMatrix) = json(collect(eachrow(x)))
show_draw(draw) = println("{{", join(["\\"$k\\": $(json(v))" for (k, v) in draw], ","), "}}")
"""
JULIA = {
    "turing": (
        "DynamicPPL",
        """
        @assert "grid" in string.(keys(rand(model(; inputs..., grid = missing))))
        instance = model(; inputs...)
        for _ in 1:%d
            kept = DynamicPPL.OnlyAccsVarInfo(DynamicPPL.RawValueAccumulator(true))
            start = DynamicPPL.InitFromPrior()
            _, kept = DynamicPPL.init!!(instance, kept, start, DynamicPPL.UnlinkAll())
            show_draw(pairs(DynamicPPL.get_raw_values(kept)))
        end
        """,
    ),
    "gen": (
        "Gen",
        """
        left_out = arguments(; inputs..., grid = missing)
        @assert isfinite(generate(model, left_out, constraints(left_out...))[1][(:grid, 3, 2)])
        given = arguments(; inputs...)
        for _ in 1:%d
            result = get_retval(generate(model, given, constraints(given...))[1])
            show_draw(pairs((; m = result.value, result.generated()...)))
        end
        """,
    ),
}


@pytest.mark.parametrize("target", JULIA)
def test_julia_keeps_them(output, tmp_path, target):
    julia = find_tool("QVRBUILD_JULIA", "julia") or pytest.skip("no Julia: run ./dev runtimes")
    (tmp_path / "packed.jl").write_text(output(target)[0].stdout)
    library, run = JULIA[target]
    inputs = ", ".join(f"{name} = {value}" for name, value in packed.DATA.items())
    frame = JULIA_FRAME.format(library=library, absent=ABSENT, inputs=inputs)
    (tmp_path / "script.jl").write_text(frame + run % DRAWS)
    command = [julia, "--startup-file=no", "--optimize=0", "script.jl"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    if done.returncode == ABSENT:
        pytest.skip(NO_JULIA_LIBRARIES)
    assert done.returncode == 0, done.stderr[-3000:]
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert set(rows[0]) == {"m", *packed.names()}
    draws = by_name(list(rows[0]), [row.values() for row in rows])
    packed.assert_exact(draws, 1e-10)
    packed.assert_replicas(draws)

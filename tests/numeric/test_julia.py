"""Turing and Gen outputs as their users meet them: checked, called with JSON, and fitted.

Densities at ordinary points are left to `verify`. Julia is slow to start, so each test runs one
script, whose `@test`s are its assertions. Only the checker and the input checks need no library.
"""

import itertools
import math
import os
import subprocess

import matrix
import pytest
import python_models
from harness import NO_JULIA_LIBRARIES, ROOT, find_tool, runtime_settings, skip_for_runtime
from sequences import RANDOM_WALK, WALK_LENGTH, WALK_VARIANCES

COMMON = ROOT / "renderers/common/julia"
OBJECTS = "object Row : FinSet _\nobject Dim : FinSet 3\nobject Out : Real 1\n"
INTERPRETED = ["--compile=min"]
ABSENT = 77


def program(*steps):
    return python_models.program(*steps, objects=OBJECTS)


@pytest.fixture(scope="module")
def julia():
    path = find_tool("QVRBUILD_JULIA", "julia")
    if path is None:
        pytest.skip("Julia is not installed: run ./dev runtimes")

    def start(*arguments, cwd=None, env=None):
        command = [path, "--startup-file=no", "--optimize=0", *map(str, arguments)]
        variables = os.environ | (env or {})
        return subprocess.run(
            command,
            cwd=cwd,
            env=variables,
            capture_output=True,
            text=True,
            timeout=900,
            check=False,
        )

    return start


@pytest.fixture
def script(julia, qvrbuild, tmp_path):
    """Runs a test script, after a module for the output of each source."""

    def script(text, needs=(), target=None, options=INTERPRETED, **sources):
        lines = [f'Base.identify_package("{name}") === nothing && exit({ABSENT})' for name in needs]
        for name, source in sources.items():
            (tmp_path / f"{name}.qvr").write_text(source, encoding="utf-8")
            saved = ["--save", "kept"] if "let kept" in source else []
            arguments = ["--to", target, f"{name}.qvr", "-o", f"{name}.jl", *saved]
            qvrbuild("transpile", *arguments, cwd=tmp_path, status=0)
            lines.append(f'module {name} include("{name}.jl") end')
        (tmp_path / "script.jl").write_text("\n".join([*lines, "using Test", text]), "utf-8")
        done = julia(*options, "script.jl", cwd=tmp_path)
        if done.returncode == ABSENT:
            pytest.skip(NO_JULIA_LIBRARIES)
        assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
        return done.stdout

    return script


def test_the_checker_finds_what_the_parser_lets_through(julia, tmp_path):
    cases = {
        "@model function model(x)\n    y := 1\n    x ~ Normal(y)\nend\n": "ok",
        "@gen function model()\n    {(:u, 1)} ~ normal(0, 1)\nend\n": "ok",
        "for f in (:a, :b)\n    @eval Base.$f(x::T) = $f(x)\nend\n": "ok",
        "x = 1\n@eval Base.$f(a, a) = 1\n": "2 1 function argument name not unique",
        "Base.$f(x) = 1\n": "1 1 invalid function name",
        "x = 1\ny = (2 +* 3)\n": "2 9 ",
        "x = 1\n\nfunction f()\n    x\n": "4 ",
        "x = 1\n@model function model(a, a)\nend\n": "2 1 function argument name not unique",
        "@gen function model()\n    1 = 2\nend\n": "1 1 invalid assignment location",
    }
    for number, text in enumerate(cases):
        (tmp_path / f"{number}.jl").write_text(text)
    files = [tmp_path / f"{number}.jl" for number in range(len(cases))]
    done = julia(*INTERPRETED, COMMON / "checker.jl", *files)
    assert done.returncode == 0, done.stderr
    for line, start in zip(done.stdout.splitlines(), cases.values(), strict=True):
        assert line.startswith(start)


def test_inputs_are_checked(script):
    script(f"""
        include(raw"{COMMON}/prelude.jl")
        check(value, rest...; options...) = qvr_input("v", value, rest...; options...)
        @test check(Any[Any[1, 2.5, 3], Any[4, 5, 6]], Float64, 2, 3) == [1 2.5 3; 4 5 6]
        @test check([[[1, 2]], [[3, 4]]], Int, 2, 1, 2)[2, 1, 1] === 3
        @test check([1, 0], Bool, 2) isa Vector{{Bool}}
        @test check(2, Float64) === 2.0
        @test check([1, 2], Int, 3, 2; shareable = true) == [1 2; 1 2; 1 2]
        @test check(nothing, Int, 3; optional = true) === missing
        @test_throws "v must be given" check(missing, Int, 3)
        @test_throws "v must be a rectangular array" check([[1, 2], [3]], Int, 2, 2)
        @test_throws "v must have the size (2, 3), but has (3, 2)" check(ones(3, 2), Float64, 2, 3)
        @test_throws "v must be whole, but holds 1.5" check([1, 1.5], Int, 2)
        @test_throws "v must be numeric" check([1, missing], Int, 2; optional = true)
        @test_throws "v must be true, false, 0 or 1" check(2, Bool)
        @test_throws "v must be at most 2, but holds 3" check([1, 3], Int, 2; at_most = 2)
        @test_throws "v must be at least 0" check([-1, 1], Int, 2; at_least = 0)
        @test_throws "v must be above 0.0" check([0, 1], Float64, 2; above = 0.0)
        @test_throws "simplex" check([0.5 0.5; 0.5 0.6], Float64, 2, 2; check = qvr_check_simplex)
        @test_throws "definite" check([1 2; 2 1], Float64, 2, 2; check = qvr_check_definite)
        @test_throws "factor" check([1 0; 0.6 0.7], Float64, 2, 2; check = qvr_check_factor)
        @test check([1 0; 0.6 0.8], Float64, 2, 2; check = qvr_check_factor) isa Matrix
        absent, shared = ("a", missing, 1, 1), ("s", 1.0, 1, 1)
        @test qvr_size("N", nothing, absent, shared, ("v", [[1, 2]], 2, 2)) == 2
        @test_throws "no input shows the size of N" qvr_size("N", nothing, absent)
        @test_throws "v must not be empty" qvr_size("N", nothing, ("v", [], 2, 1))
        @test_throws "v must be a rectangular" qvr_size("N", nothing, ("v", [[1], [2, 3]], 2, 1))
        @test qvr_groups("G", nothing, [0, 3], [[4]]) == 5
        @test qvr_groups("G", 9, [0, 3]) == 9
    """)


@pytest.mark.parametrize("target", ["turing", "gen"])
def test_a_missing_library_is_skipped(julia, qvrbuild, tmp_path, target):
    matrix.write_project(tmp_path, [(matrix.Model("m", CONJUGATE), target)])
    bare = runtime_settings() | {"JULIA_LOAD_PATH": "@stdlib"}
    [row] = qvrbuild("verify", "--format=json", cwd=tmp_path, env=bare).json["results"]
    assert row["status"] == "skipped"
    assert f"wanted {target.title()}" in row["reason"]


def special_cases(mpmath):
    """For each helper, its value by mpmath and the points to compare at."""

    def log_gamma(upper):
        def tail(a, x):
            return mpmath.log(mpmath.gammainc(a, *((x, mpmath.inf) if upper else (0, x)), True))

        return tail

    def log_beta_inc(a, b, x):
        return mpmath.log(mpmath.betainc(a, b, 0, x, True))

    def log_ndtr(x):
        return mpmath.log(mpmath.ncdf(x))

    gammas = [[0.01, 1, 3, 50, 2000], [1e-9, 0.4, 1.1, 4.5, 52, 1990, 2100]]
    return {
        "qvr_log_gamma_p": (log_gamma(False), gammas),
        "qvr_log_gamma_q": (log_gamma(True), gammas),
        "qvr_log_beta_inc": (log_beta_inc, [[0.1, 1, 40], [0.5, 3, 300], [1e-9, 0.2, 0.999]]),
        "qvr_log_ndtr": (log_ndtr, [[-1e3, -40, -3, 0, 2, 9]]),
        "qvr_lgamma": (lambda x: mpmath.log(abs(mpmath.gamma(x))), [[-2.5, -0.1, 1e-3, 3, 1e9]]),
        "qvr_log_choose": (lambda n, k: mpmath.log(mpmath.binomial(n, k)), [[7, 1e12], [0, 3, 7]]),
        "qvr_log1mexp": (lambda x: mpmath.log(-mpmath.expm1(x)), [[-50, -0.7, -0.6, -1e-9]]),
        "qvr_softplus": (lambda x: mpmath.log1p(mpmath.exp(x)), [[-800, -30, 0, 30, 800]]),
        "qvr_sigmoid": (mpmath.sigmoid, [[-800, -30, 0, 30, 800]]),
    }


def test_special_functions_and_their_slopes(script):
    mpmath = pytest.importorskip("mpmath")
    lines = []
    with mpmath.workdps(60):
        for name, (function, axes) in special_cases(mpmath).items():
            for point in itertools.product(*axes):
                orders = [[int(i == j) for j in range(len(point))] for i in range(len(point))]
                slopes = [float(mpmath.diff(function, point, order)) for order in orders]
                value = float(function(*map(mpmath.mpf, point)))
                lines.append(f"check({name}, Float64{list(point)}, {value}, {slopes})")
    checks = "\n".join(lines)
    script(
        f"""
        using Distributions: SpecialFunctions
        import ForwardDiff
        include(raw"{COMMON}/prelude.jl")
        function check(f, point, value, slopes)
            @test f(point...) ≈ value rtol = 1e-9 atol = 1e-11
            @test ForwardDiff.gradient(p -> f(p...), point) ≈ slopes rtol = 1e-7 atol = 1e-11
        end
        {checks}
        @test qvr_gamma_tails(2.0, 0.0) == (-Inf, 0) && qvr_gamma_tails(2.0, Inf) == (0, -Inf)
        @test qvr_log_beta_inc(2.0, 3.0, 0.0) == -Inf && qvr_log_beta_inc(2.0, 3.0, 1.0) == 0
        @test all(isnan, [qvr_log(-1.0), qvr_log1p(-2.0), qvr_sqrt(-1.0), qvr_pow(-2.0, 0.5)])
        @test qvr_pow(-2.0, 3.0) == -8 && qvr_log(0.0) == -Inf
        @test ForwardDiff.derivative(x -> qvr_logsumexp([x, log(0 * x)]), 2.0) == 1
        """,
        needs=["Distributions", "ForwardDiff"],
        options=[],
    )


# A draw takes no arithmetic, so these are bound first, from the positive latent `s`.
DERIVED = {
    "nought": "0.0 * s",
    "steep": "800.0 * s",
    "chance": "sigmoid(s)",
    "small": "1e-150 * s",
    "tiny": "1e-200 * s",
    "vast": "1e12 * s",
}

# ForwardDiff squares a divisor, which underflows here. docs/targets/turing.md states the limit.
PAST_FORWARD_DIFF = "Normal(loc=0.0, scale=tiny)"

# Each law is seen at its value.
EDGES = [
    ("Poisson(rate=nought)", 0),
    ("Poisson(rate=s)", 10**9),
    ("Bernoulli(probs=nought)", False),
    ("Bernoulli(logits=steep)", False),
    ("Binomial(total_count=5, probs=1.0)", 5),
    ("Binomial(total_count=0, probs=chance)", 0),
    ("Geometric(probs=1.0)", 0),
    ("Categorical(probs=[s, 0.0, 3.0])", 2),
    ("Exponential(rate=s)", 0.0),
    ("HalfNormal(scale=s)", 0.0),
    ("HalfCauchy(scale=s)", 1e200),
    ("Cauchy(loc=0.0, scale=s)", -1e200),
    ("Normal(loc=0.0, scale=small)", 1e-150),
    (PAST_FORWARD_DIFF, 1e-200),
    ("Logistic(loc=0.0, scale=s)", -2000.0),
    ("StudentT(df=s, loc=0.0, scale=1.0)", 1e200),
    ("StudentT(df=vast, loc=0.0, scale=1.0)", 2.0),
    ("Gamma(concentration=s, rate=2.0)", 1e-300),
    ("Weibull(scale=s, concentration=0.5)", 1e-300),
    ("Beta(concentration1=s, concentration0=0.5)", 1 - 1e-15),
    ("Pareto(scale=2.0, alpha=s)", 2.0),
    ("Uniform(low=-1.0, high=s)", -1.0),
    ("Dirichlet(concentration=[s, 1.0, 2.0])", [0.3333333, 0.3333333, 0.3333333]),
]


@pytest.mark.full
@pytest.mark.parametrize("target", ["turing", "gen"])
def test_families_keep_the_sources_density_at_their_edges(julia, tmp_path, target):
    models = []
    for number, (law, value) in enumerate(EDGES):
        lets = [f"let {name} = {text}" for name, text in DERIVED.items() if name in law]
        steps = ["sample s <- LogNormal(loc=0.0, scale=0.1)", *lets]
        steps += [f"observe y <- {law}", "return s"]
        source = program(*steps).replace("FinSet _", "FinSet 2")
        models.append(matrix.Model(f"edge_{number}", source, data={"y": value}))
    rows = matrix.verify(tmp_path, models, [target], points=2)
    if rows[0]["status"] == "skipped":
        skip_for_runtime(rows[0])
    laws = {model.name: law for model, (law, _) in zip(models, EDGES, strict=True)}
    rows = {laws[row["module"]]: row for row in rows}
    if target == "turing":
        row = rows.pop(PAST_FORWARD_DIFF)
        assert "wanted a finite gradient" in row["reason"]
        assert [point["runtime"] for point in row["points"]] == [
            pytest.approx(point["reference"], rel=1e-8) for point in row["points"]
        ]
    matrix.assert_all_pass(rows.values())


# With y = [1, 2, 3] the posterior of `mu` is Normal(1.5, 0.5), whether or not `y` is scored at a
# site. The weight then tilts it to Normal(2, 0.5).
CONJUGATE = program(
    "sample mu <- Normal(loc=0.0, scale=1.0)",
    "let kept = 2.0 * mu",
    "observe y : Row <- Normal(loc=mu, scale=1.0)",
    "score tilt = kept",
    "return mu",
)
SHARES = program(
    "sample end : Dim <- Gamma(concentration=2.0, rate=1.0)",
    "observe share : Row <- Dirichlet(concentration=end) [over=Dim, iid_over=Row]",
    "observe class : Row <- Categorical(probs=[1.0, 0.0, for])",
    "return end",
)
TURING = ["DynamicPPL", "ForwardDiff"]


def test_turing_outputs_take_old_calls_predict_and_save(script):
    script(
        """
        using DynamicPPL, DynamicPPL.Distributions
        model = Conjugate.model(Any[1, 2, 3])
        by_hand = logpdf(Normal(), 0.5) + sum(logpdf.(Normal(0.5), 1:3)) + 1
        @test logjoint(model, (mu = 0.5,)) ≈ by_hand
        @test returned(Conjugate.model(; y = [1.0]), (mu = 0.5,)) == 0.5
        saving = OnlyAccsVarInfo(RawValueAccumulator(true))
        _, run = init!!(model, saving, InitFromParams((mu = 0.5,)), UnlinkAll())
        @test get_raw_values(run)[@varname(kept)] == 1
        @test DynamicPPL.check_model(model)

        drawn = rand(Shares.model(; var"for" = 3, Row = 40))
        @test sum(drawn[@varname(share)]; dims = 2) ≈ ones(40, 1)
        @test sort(unique(drawn[@varname(class)])) == [0, 2]
        @test_throws "class must be at most 2" Shares.model(; for_ = 3, class = [3])
        """,
        TURING,
        "turing",
        Conjugate=CONJUGATE,
        Shares=SHARES,
    )


def test_a_turing_output_loads_where_only_turing_can_be_imported(script, tmp_path):
    """The stand-in for Turing does what Turing does for an output: it imports DynamicPPL."""
    (tmp_path / "packages/Turing/src").mkdir(parents=True)
    (tmp_path / "packages/Turing/src/Turing.jl").write_text(
        "__precompile__(false)\nmodule Turing\nconst DynamicPPL = Main.Loaded.DynamicPPL\nend\n"
    )
    script(
        """
        module Loaded import DynamicPPL, Random end
        copy!(LOAD_PATH, [abspath("packages"), "@stdlib"])
        @test Base.identify_package("DynamicPPL") === nothing
        module User include("Shares.jl") end
        point, data = (end_ = [1.0, 2.0, 3.0],), ([0], 3, [[0.2, 0.3, 0.5]])
        @test isdefined(User, :DynamicPPL)
        @test Loaded.DynamicPPL.logjoint(User.model(data...), point) ==
            Loaded.DynamicPPL.logjoint(Shares.model(data...), point)
        """,
        TURING,
        "turing",
        Shares=SHARES,
    )


# Priors that only the output defines, one for each kind of link. Their means are known.
LINKED = program(
    "sample part <- Kumaraswamy(concentration1=2.0, concentration0=2.0)",
    "sample above <- TruncatedNormal(mu=part, sigma=1.0, low=part, high=50.0)",
    "sample free <- MultivariateNormal(loc=[1.0, 2.0], scale_tril=[[1.0, 0.0], [0.5, 1.0]])",
    "sample share <- LogisticNormal(loc=0.0, scale=0.01) [over=Dim]",
    "sample root <- LKJCholesky(concentration=2.0) [over=[Dim, Dim]]",
    "sample spread <- Wishart(df=4.0, covariance_matrix=[[1.0, 0.3], [0.3, 0.5]])",
    "return (part, above, free, share, root, spread)",
).replace("FinSet _", "FinSet 2")


@pytest.mark.full
def test_nuts_samples_through_every_kind_of_link(script):
    """AdvancedHMC is the NUTS that Turing calls, on the density that Turing gives it."""
    script(
        f"""
        using DynamicPPL, AdvancedHMC, ForwardDiff, Random
        using DynamicPPL: ADTypes, AbstractMCMC
        using DynamicPPL.Distributions: mean
        model = Linked.model()
        adtype = ADTypes.AutoForwardDiff()
        density = LogDensityFunction(model, getlogjoint_internal, LinkAll(); adtype)
        steps = AbstractMCMC.sample(
            Xoshiro(1), AbstractMCMC.LogDensityModel(density), NUTS(0.8), 1500;
            n_adapts = 500, progress = false, verbose = false,
        )
        draws = map(steps[501:end]) do step
            start = InitFromVector(step.z.θ, density)
            first(init!!(model, OnlyAccsVarInfo(()), start, UnlinkAll()))
        end
        @test mean(first, draws) ≈ 8 / 15 atol = 0.04
        @test mean(draw -> draw[2] - draw[1], draws) ≈ {math.sqrt(2 / math.pi)} atol = 0.1
        @test mean(draw -> draw[3], draws) ≈ [1, 2] atol = 0.2
        @test mean(draw -> draw[4], draws) ≈ fill(1 / 3, 3) atol = 0.01
        @test mean(draw -> draw[5][3, 1]^2, draws) ≈ 1 / 6 atol = 0.03
        @test mean(draw -> draw[6], draws) ≈ [4 1.2; 1.2 2] atol = 0.6
        """,
        [*TURING, "AdvancedHMC"],
        "turing",
        options=[],
        Linked=LINKED,
    )


@pytest.mark.full
def test_gen_infers_from_the_generated_constraints(script):
    script(
        """
        using Gen, Random
        Random.seed!(1)
        arguments = Conjugate.arguments(; y = Any[1, 2, 3])
        observed = Conjugate.constraints(arguments...)
        @test observed[(:y, 2)] === 2.0 && has_value(observed, :qvr_factor => :tilt)

        traces, weights, _ = importance_sampling(Conjugate.model, arguments, observed, 20000)
        @test sum(exp.(weights) .* [trace[:mu] for trace in traces]) ≈ 2 atol = 0.06
        @test get_retval(traces[1]).saved.kept == 2 * get_retval(traces[1]).value

        # As a script for upstream's output does it: the argument is not read.
        chain = [first(generate(Conjugate.model, (zeros(3),), observed))]
        foreach(_ -> push!(chain, first(hmc(chain[end], select(:mu); L = 7))), 1:1500)
        @test sum(trace[:mu] for trace in chain[501:end]) / 1001 ≈ 2 atol = 0.08

        drawn = simulate(Shares.model, Shares.arguments(; var"for" = 3, Row = 40))
        @test sum(drawn[(:share, 40)]) ≈ 1
        @test sort(unique(drawn[(:class, i)] for i in 1:40)) == [0, 2]
        """,
        ["Gen"],
        "gen",
        options=[],
        Conjugate=CONJUGATE,
        Shares=SHARES,
    )


WALK_CHECKS = f"""
    Random.seed!(1)
    runs = [forward(zeros({WALK_LENGTH}, 1)) for _ in 1:3000]
    variance(draws) = sum(abs2, draws) / length(draws)
    @test variance(first.(runs)) ≈ {WALK_VARIANCES["end"]} rtol = 0.08
    @test variance(last.(runs)) ≈ {WALK_VARIANCES["since"]} rtol = 0.08
    @test all(isfinite, forward(zeros(10_000, 1)))
    @test_throws "pushes must not be empty" forward([])
    @test_throws "pushes must be a rectangular array" forward([[1.0], [1.0, 2.0]])
"""


@pytest.mark.full
def test_turing_draws_a_random_walk_into_one_variable(script):
    script(
        """
        using DynamicPPL, Random
        forward(pushes) = Walk.model(pushes)()
        @test size(rand(Walk.model(zeros(5, 1)))[@varname(level)]) == (5, 1)
        """
        + WALK_CHECKS,
        TURING,
        "turing",
        options=[],
        Walk=RANDOM_WALK,
    )


@pytest.mark.full
def test_gen_draws_a_random_walk_at_an_address_for_each_visit(script):
    script(
        """
        using Gen, Random
        forward(pushes) = get_retval(simulate(Walk.model, (pushes,)))
        trace = simulate(Walk.model, (zeros(5, 1),))
        @test first(get_retval(trace)) == trace[(:level, 5, 1)]
        """
        + WALK_CHECKS,
        ["Gen"],
        "gen",
        options=[],
        Walk=RANDOM_WALK,
    )

"""The `core` providers of `run --runtime`, against closed forms."""

import json
import math

import pytest
from closed_forms import log_normal


def foreign(name, effect, types, clauses, options=""):
    lines = "".join(f"    {clause}\n" for clause in clauses.split("; "))
    return f"handler {name} for {effect} : {types} [implementation=foreign{options}]\n{lines}"


@pytest.fixture
def run(qvrbuild, tmp_path):
    """Gives the value of `main`, or the one diagnostic's code and message."""

    def run(source, handlers, *words, status=0):
        providers = [{"name": "core", "options": {"handlers": handlers}}]
        (tmp_path / "m.qvr").write_text(source)
        (tmp_path / "r.json").write_text(json.dumps({"providers": providers}))
        command = ["run", "m.qvr", "main", *words, "--runtime", "r.json", "--format", "json"]
        result = json.loads(qvrbuild(*command, cwd=tmp_path, status=status).stdout)
        if status == 0:
            return result["value"]
        (diagnostic,) = result["diagnostics"]
        return f"{diagnostic['code']}: {diagnostic['message']}"

    return run


WALK = (
    "instance random : Random\ninstance score : Score\n"
    + foreign("draws", "Random", "Real -> Real", "sample resumes 1", ", introduces=!{score}")
    + foreign(
        "replays", "Random", "Real -> Real", "sample resumes 1",
        ", coverage=partial, introduces=!{score}",
    )
    + foreign("total", "Score", "Real -> Real * LogWeight", "add resumes 1")
    + """\
define walk(at : Real, left : Int) : Real !{random} =
    if left == 0 then
        return at
    else
        let next <- perform random.sample[Real](site("x"), Normal(at, 1.0))
        walk(next, left - 1)
define main(steps : Int) : Real * LogWeight !{} =
    handle score with total in
        handle random with draws in
            handle random with replays in
                walk(0.0, steps)
"""
)  # fmt: skip


def walk(draws="draw-scoring", **replay):
    kinds = {"draws": {"kind": draws}, "total": {"kind": "score"}}
    return kinds | {"replays": {"kind": "replay", **replay}}


def test_a_draw_is_scored_or_not_and_follows_the_seed(run):
    x, weight = run(WALK, walk(), "1", "--seed", "3")
    assert weight == pytest.approx(log_normal(x))
    assert run(WALK, walk("draw"), "1", "--seed", "3") == [x, 0]
    assert run(WALK, walk("draw"), "1", "--seed", "4")[0] != x


def test_replay_prefers_a_numbered_value(run):
    found = run(WALK, walk(values={"x": 0.5, "x@1": 2}), "3")
    assert found == pytest.approx([0.5, log_normal(0.5) + log_normal(2, 0.5) + log_normal(0.5, 2)])


@pytest.mark.parametrize("policy", ["clamp-no-score", "intervene"])
def test_replay_passes_on_what_it_has_no_value_for(run, policy):
    x, weight = run(WALK, walk(values={"x@0": 40}, policy=policy), "2")
    assert abs(x - 40) < 6
    assert weight == pytest.approx(log_normal(x, 40))


@pytest.mark.parametrize(
    ("values", "unused"),
    [
        ({"y": 1}, "y"),
        ({"x@2": 1}, "x@2"),
        ({"x@01": 1}, "x@01"),
        ({"x@0": 1, "x@1": 1, "x": 1}, "x"),
    ],
)
def test_an_unused_value_fails(run, values, unused):
    failure = run(WALK, walk(values=values), "2", status=1)
    assert failure.startswith("qiec-run-evaluation") and f"site `{unused}`" in failure


def test_a_long_run_under_providers(run):
    assert run(WALK, walk(values={"x": 0}), "100000") == pytest.approx([0, 100000 * log_normal(0)])


def enumerated(weight, answer, body, extra=""):
    return (
        f"instance random : Random\ninstance mass : Weight[{weight}]\ninstance score : Score\n"
        + foreign("each", "Random", f"(Unit * {weight}) -> {answer}", "sample resumes omega")
        + foreign("sums", f"Weight[{weight}]", f"Unit -> Unit * {weight}", "add resumes 1")
        + f"{extra}define main() : {answer} !{{}} =\n"
        + "  handle random with each in\n    handle mass with sums in\n"
        + "".join(f"      {line}\n" for line in body)
    )


def enumerate_by(**options):
    return {"each": {"kind": "enumerate", **options}, "sums": {"kind": "collect", "forkable": True}}


CLASS = 'let k <- perform random.sample[Int](site("k"), Categorical([0.2, 0.3, 0.5]))'
SHOTS = [math.log(p) + log_normal(1, k) for k, p in enumerate([0.2, 0.3, 0.5])]
MARGINAL = math.log(sum(map(math.exp, SHOTS)))


@pytest.mark.parametrize(
    ("reduction", "wanted"),
    [("logsumexp", MARGINAL), ("sum", sum(SHOTS)), ("mean", sum(SHOTS) / 3)],
)
def test_enumerate_reduces_over_the_atoms(run, reduction, wanted):
    body = [CLASS, "perform mass.add(log_prob(Normal(real(k), 1.0), 1.0))"]
    source = enumerated("LogWeight", "LogWeight", body)
    assert run(source, enumerate_by(reduction=reduction)) == pytest.approx(wanted)


def test_enumerate_nests(run):
    coin = 'let b <- perform random.sample[Bool](site("b"), Bernoulli(0.25))'
    add = "perform mass.add(log_prob(Normal(real(k), 1.0), select(b, 3.0, 1.0)))"
    source = enumerated("LogWeight", "LogWeight", [CLASS, coin, add])
    far = sum(p * math.exp(log_normal(3, k)) for k, p in enumerate([0.2, 0.3, 0.5]))
    wanted = math.log(0.25 * far + 0.75 * math.exp(MARGINAL))
    assert run(source, enumerate_by()) == pytest.approx(wanted)


PAIR = "Tensor[Real]([2])"
COINS = """\
object Row : FinSet 2
program coins : Row -> Row
    let p = [0.25, 0.5]
    sample z : Row <- Bernoulli(probs=p)
    return z
"""


def test_enumerate_takes_each_position_of_a_plate_apart(run):
    body = [
        "let z <- coins()",
        "perform mass.add([select(z[0], 1.0, 0.0), select(z[1], 2.0, 0.0)])",
    ]
    wanted = [math.log(0.75 + 0.25 * math.e), math.log(0.5 + 0.5 * math.e**2)]
    grouped = run(enumerated(PAIR, PAIR, body, COINS), enumerate_by(grouped=True))
    assert grouped == pytest.approx(wanted)
    assert run(enumerated(PAIR, "Real", body, COINS), enumerate_by()) == pytest.approx(sum(wanted))


def test_enumerate_refuses_what_it_cannot_sum_out(run):
    source = enumerated("Real", "Real", ["let z <- coins()", "perform mass.add(0.0)"], COINS)
    assert "a weight for each position" in run(source, enumerate_by(), status=1)
    body = [
        'let x <- perform random.sample[Real](site("x"), Normal(0.0, 1.0))',
        "perform mass.add(x)",
    ]
    assert "cannot enumerate" in run(enumerated("Real", "Real", body), enumerate_by(), status=1)


def searched(weight):
    return (
        "effect Pick\n  pick[a : Type, n : Nat] : Tensor[a]([n]) -> a\n"
        f"instance choice : Pick\ninstance mass : Weight[{weight}]\n"
        + foreign("tries[K : Type]", "Pick", "(Unit * K) -> K", "pick resumes omega")
        + foreign("folds[K : Type]", "Weight[K]", "Unit -> Unit * K", "add resumes 1")
        + f"""\
define main[n : Nat](left : Tensor[{weight}]([2]), right : Tensor[{weight}]([n])) : {weight} !{{}} =
    handle choice with tries[{weight}] in
        handle mass with folds[{weight}] in
            let x <- perform choice.pick[{weight}, 2](left)
            perform mass.add(x)
            let y <- perform choice.pick[{weight}, n](right)
            perform mass.add(y)
"""
    )


def search(run, weight, reduction, combine, left, right, status=0):
    kinds = {
        "tries": {"kind": "search", "reduction": reduction},
        "folds": {"kind": "collect", "combine": combine},
    }
    words = [json.dumps(left), json.dumps(right), "--static", f"n={len(right)}"]
    return run(searched(weight), kinds, *words, status=status)


@pytest.mark.parametrize(
    ("weight", "reduction", "combine", "left", "right", "wanted"),
    [
        ("Int", "sum", "mul", [2, 3], [5, 7, 11], 115),
        ("Real", "max", "add", [2, 3], [7, 5], 10),
        ("LogWeight", "logsumexp", "add", [0, 1], [0, "-inf"], math.log(1 + math.e)),
        ("Bool", "or", "and", [False, True], [True, False], True),
        ("Bool", "or", "and", [False, False], [True], False),
        ("Int", "sum", "mul", [2, 3], [], 0),
        ("Real", "logsumexp", "add", [2, 3], [], "-inf"),
    ],
)
def test_search_over_collect_is_a_semiring_sum(
    run, weight, reduction, combine, left, right, wanted
):
    assert search(run, weight, reduction, combine, left, right) == pytest.approx(wanted)


def test_weights_that_cannot_be_joined_fail(run):
    assert "overflows" in search(run, "Int", "sum", "mul", [2**40, 1], [2**40], status=1)
    assert "NaN" in search(run, "Real", "max", "add", ["inf", 1], ["-inf"], status=1)
    assert "qiec-run-provider" in search(run, "Int", "or", "mul", [1, 1], [1], status=1)


STORES = (
    "instance cell : State[String * Int]\ninstance learned : Param\n"
    + foreign(
        "holds", "State[String * Int]", "Int -> Int * (String * Int)",
        "get resumes 1; put resumes 1",
    )
    + foreign("reads", "Param", "Real -> Real", "get resumes 1")
    + """\
handler mine for Param : Real -> Real
    get[a : Type](name : String) resumes 0 =>
        return 0.0
define bump() : Int !{cell} =
    let old <- perform cell.get()
    perform cell.put((old[0], old[1] + 1))
    return old[1]
define counts() : Int * (String * Int) !{} =
    handle cell with holds in
        bump()
        bump()
define looks() : Real !{} =
    handle learned with reads in
        let w <- perform learned.get[Tensor[Real]([2])]("w")
        let b <- perform learned.get[Real]("b")
        return w[0] * w[1] + b
define main() : (Int * (String * Int)) * (Int * (String * Int)) * Real !{} =
    let first <- counts()
    let second <- counts()
    let value <- looks()
    return (first, second, value)
"""
)  # fmt: skip
HOLDS = {"holds": {"kind": "state", "initial": ["n", 5]}}


def test_each_cell_starts_afresh_and_a_missing_parameter_is_zero(run):
    found = run(STORES, HOLDS | {"reads": {"kind": "param", "values": {"w": [2, 3]}}})
    assert found == [[6, ["n", 7]], [6, ["n", 7]], 6]


@pytest.mark.parametrize(
    ("handlers", "words"),
    [
        ({"hold": {"kind": "state"}}, "no handler `hold`; did you mean `holds`"),
        ({"holds": {"kind": "cell"}}, "needs a `kind` that is one of: draw"),
        ({"holds": "state"}, "needs a `kind`"),
        ({"holds": {"kind": "state"}}, "needs an `initial`"),
        ({"holds": {"kind": "state", "intial": 0}}, "unknown key `intial`"),
        ({"holds": {"kind": "state", "initial": ["n", 0.5]}}, "`initial[1]` must be an integer"),
        ({"holds": {"kind": "draw"}}, "for the prelude's `Random`"),
        ({"reads": {"kind": "state", "initial": 0}}, "just `get : S`"),
        ({"reads": {"kind": "param", "values": [1]}}, "an object for `values`"),
        (HOLDS | {"reads": {"kind": "param", "values": {"w": 1}}}, "`w` must be an array of 2"),
        ({"mine": {"kind": "param"}}, "has clauses of its own"),
    ],
)
def test_a_binding_that_does_not_fit_says_why(run, handlers, words):
    failure = run(STORES, handlers, status=1)
    assert failure.startswith("qiec-run-provider") and words in failure


@pytest.mark.parametrize(
    ("kind", "types", "grade", "words"),
    [
        ("draw", "Real -> Int", "1", "must answer with `Real`, and not `Int`"),
        ("draw", "Real -> Real", "0", "`sample resumes 1`"),
        ("draw-scoring", "Real -> Real", "1", "`introduces`"),
        ("replay", "Real -> Real", "1", "`coverage=partial`"),
        ("enumerate", "(Unit * Real) -> Real", "1", "`sample resumes omega`"),
        ("enumerate", "Real -> Real", "omega", "a pair"),
        ("enumerate", "(Unit * Real) -> Int", "omega", "must answer with `Real`"),
    ],
)
def test_a_declaration_that_does_not_fit_says_why(run, kind, types, grade, words):
    source = foreign("h", "Random", types, f"sample resumes {grade}")
    source += "define main() : Int !{} =\n  return 0\n"
    assert words in run(source, {"h": {"kind": kind}}, status=1)


def test_a_handler_that_nothing_binds_fails_when_it_is_installed(run):
    assert run(STORES, HOLDS, status=1).startswith("qiec-run-evaluation: the handler `reads`")

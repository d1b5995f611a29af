"""Computations and handlers on the reference machine, against closed forms."""

import itertools
import json
import math

import pytest

COIN = """\
effect Coin
    flip : Int

instance coin : Coin
instance cell : State[Int]

handler both for Coin : Int -> Int
    flip resumes omega =>
        let low <- resume(0)
        let high <- resume(1)
        return low + high

handler holding for State[Int] : Int -> Int with (held : Int)
    get resumes 1 =>
        resume(held)
    put(next) resumes 1 =>
        resume() with (next)
"""

LIST = """\
family List[A : Type] : Type
    constructor Nil : List[A]
    constructor Cons : A * List[A] -> List[A]

define upto(n : Int) : List[Int] !{} =
    if n == 0 then
        return construct Nil[Int]() as List[Int]
    else
        let rest <- upto(n - 1)
        return construct Cons[Int](n, rest) as List[Int]

define total(xs : List[Int]) : Int !{} =
    case xs motive => Int
        Nil =>
            return 0
        Cons(x, rest) =>
            let others <- total(rest)
            return x + others

define triangle(n : Int) : Int !{} =
    let xs <- upto(n)
    total(xs)
"""

# The sum, over all strings of n bits, of the square of the number that they spell.
SQUARES = f"""{COIN}
define spell(n : Int) : Int !{{coin}} =
    if n == 0 then
        return 0
    else
        let bit <- perform coin.flip()
        let rest <- spell(n - 1)
        return bit + 2 * rest

define main(n : Int) : Int !{{}} =
    handle coin with both in
        let x <- spell(n)
        return x * x
"""

COUNTING = f"""{COIN}
define count(left : Int) : Int !{{cell}} =
    let old <- perform cell.get()
    if left == 0 then
        return old
    else
        perform cell.put(old + left)
        count(left - 1)

define main(n : Int) : Int !{{}} =
    handle cell with holding(0) in
        count(n)
"""


@pytest.fixture
def run(qvrbuild, tmp_path):
    def run_source(source, *words, status=0):
        (tmp_path / "m.qvr").write_text(source)
        return qvrbuild("run", "m.qvr", *words, cwd=tmp_path, status=status)

    return run_source


@pytest.fixture
def value(run):
    return lambda *words: run(*words, "--format=json").json["value"]


@pytest.fixture
def failure(run):
    def the_error(*words):
        (error,) = run(*words, "--format=json", status=1).json["diagnostics"]
        return error

    return the_error


def line_of(source, text):
    return source[: source.index(text)].count("\n") + 1


def test_recursion_and_data_go_100000_deep(value):
    assert value(LIST, "triangle", 100_000) == 100_000 * 100_001 // 2


def test_every_shot_has_its_own_variables(value):
    assert value(SQUARES, "main", 13) == sum(x * x for x in range(2**13))


def test_a_linear_clause_resumes_in_each_shot_of_an_outer_handler(value):
    source = f"""{COIN}
handler noisy for State[Int] : Int -> Int with (held : Int) [introduces=!{{coin}}]
    get resumes 1 =>
        let bit <- perform coin.flip()
        let answer <- resume(held + bit)
        return 2 * answer + bit
    put(next) resumes 1 =>
        resume() with (next)

define main(start : Int) : Int !{{}} =
    handle coin with both in
        handle cell with noisy(start) in
            let a <- perform cell.get()
            perform cell.put(10 * a)
            let b <- perform cell.get()
            return a * b
"""
    bits = itertools.product((0, 1), repeat=2)
    wanted = sum(2 * (2 * (3 + i) * (10 * (3 + i) + j) + j) + i for i, j in bits)
    assert value(source, "main", 3) == wanted


def test_values_of_every_kind_survive_collection(value):
    source = f"""{LIST}
define churn(n : Int, text : String, pairs : Tensor[Int * String]([2]), row : Tensor[Real]([3]), law : Sampleable[Real]) : String * (Int * String) * Real !{{}} =
    if n == 0 then
        return (text, pairs[1], sum(row) + weight_value(log_prob(law, 0.0)))
    else
        let xs <- upto(3)
        let table = [[0.0, 0.0, 0.0], row + 1.0]
        let first = pairs[0]
        churn(n - 1, text + "", [pairs[1], (first[0] + 1, first[1])], table[1], law)

define main(n : Int) : String * (Int * String) * Real !{{}} =
    churn(n, "a" + "b", [(0, "c" + "d"), (5, "e" + "f")], [1.0, 2.0, 3.0], Exponential(2.0))
"""  # noqa: E501
    text, pair, number = value(source, "main", 20_000)
    assert (text, pair) == ("ab", [10_005, "ef"])
    assert number == pytest.approx(60_006 + math.log(2), abs=1e-9)


@pytest.mark.parametrize(
    ("source", "small", "large"),
    [(COUNTING, 10_000, 100_000), (SQUARES, 12, 16)],
    ids=["loop", "shots"],
)
def test_memory_does_not_grow_with_the_steps(peak_of, tmp_path, source, small, large):
    (tmp_path / "m.qvr").write_text(source)
    peaks = [peak_of("run", tmp_path / "m.qvr", "main", str(size)) for size in (small, large)]
    assert peaks[1] < peaks[0] + 2e6


def test_endless_recursion_meets_its_limit_or_its_fuel(failure):
    assert failure(LIST, "upto", "--data=n=-1")["code"] == "qiec-run-depth"
    spent = failure(COUNTING, "main", "--data=n=-1", "--fuel=1000")
    assert spent["code"] == "qiec-run-fuel"
    assert spent["line"] > 1


def test_a_trace_does_not_change_the_fuel_that_is_needed(run, qvrbuild, tmp_path):
    run(COUNTING, "main", 2)

    def least_fuel(*options):
        words = ("run", tmp_path / "m.qvr", "main", 2, *options)
        return next(n for n in range(1, 99) if qvrbuild(*words, f"--fuel={n}").returncode == 0)

    assert least_fuel() == least_fuel("--trace")


def test_the_trace_follows_a_request_through_its_handler(run):
    trace = run(SQUARES, "main", 1, "--json").json["trace"]
    events = [item["event"] for item in trace if not item["event"].startswith("call.")]
    assert events == [
        "run.started",
        "handler.entered",
        "operation.requested",
        "operation.handled",
        "clause.entered",
        *["resumption.invoked", "handler.returned"] * 2,
        "clause.answered",
        "run.completed",
    ]
    shots = [item["detail"] for item in trace if item["event"] == "resumption.invoked"]
    assert shots == [{"operation": "coin.flip", "grade": "omega", "shot": n} for n in (0, 1)]


def test_constructed_values_are_written_and_read_by_name(value, failure):
    two = value(LIST, "upto", 2)
    assert (two["constructor"], two["fields"][0]) == ("Cons", 2)
    assert value(LIST, "total", json.dumps(two)) == 3
    wrong = failure(LIST, "total", '{"constructor": "Cons", "fields": [1, 2]}')
    assert "`xs.fields[1]` must be an object with a `constructor` of `List`" in wrong["message"]


def test_a_result_that_cannot_be_written_is_refused(failure):
    assert "nested more than 1000 deep" in failure(LIST, "upto", 5000)["message"]
    doubling = """\
family Tree : Type
    constructor Leaf : Tree
    constructor Fork : Tree * Tree -> Tree

define grow(n : Int, t : Tree) : Tree !{} =
    if n == 0 then
        return t
    else
        grow(n - 1, construct Fork(t, t) as Tree)
"""
    error = failure(doubling, "grow", 80, '{"constructor": "Leaf", "fields": []}')
    assert (error["code"], "too large" in error["message"]) == ("qiec-run-result", True)


POLYMORPHIC = """\
define twice[A : Type](x : A) : Tensor[A]([2]) !{} =
    return [x, x]

define sums[n : Nat](xs : Tensor[Real]([n]), ys : Tensor[Real]([nat_add(n, 1)])) : Real !{} =
    return sum(xs) + sum(ys)

define least[n : Nat](xs : Tensor[Real]([n])) : Real !{} =
    return min(xs)

define doubled[s : Shape[2]](xs : Tensor[Real](s)) : Tensor[Tensor[Real](s)]([2]) !{} =
    twice[Tensor[Real](s)](xs)
"""


def test_statics_are_closed_terms(run, value):
    assert value(POLYMORPHIC, "twice", '[1, "a"]', "--static=A=Int * String") == [[1, "a"]] * 2
    assert value(POLYMORPHIC, "doubled", "[[1, 2]]", "--static=s=[1, 2]") == [[[1, 2]]] * 2
    shown = run(POLYMORPHIC, "twice", "[1, 2, 3]", "--static=A=Tensor[Int]([3])").stdout
    assert shown == "twice = [[1, 2, 3], [1, 2, 3]] : Tensor[Int]([2, 3])\n"


def test_an_extent_is_read_from_the_arguments_or_given_and_may_be_zero(value, failure):
    assert value(POLYMORPHIC, "sums", "[1]", "[2, 3]") == 6
    assert value(POLYMORPHIC, "sums", "[]", "[2]", "--static=n=0") == 2
    assert "at least one entry" in failure(POLYMORPHIC, "least", "[]", "--static=n=0")["message"]


@pytest.mark.parametrize("statics", [[], ["A=Nope"], ["A=3"], ["A=A"], ["A=Int", "B=Int"], ["A="]])
def test_a_bad_static_is_refused(failure, statics):
    options = [f"--static={pair}" for pair in statics]
    assert failure(POLYMORPHIC, "twice", "1", *options)["code"] == "qiec-run-static"


def test_computations_are_listed_with_their_effects(run):
    assert run(COUNTING).stdout.splitlines() == [
        "computation count(left : Int) : Int !{cell : State[Int]}",
        "computation main(n : Int) : Int",
    ]


@pytest.mark.parametrize(
    ("entry", "place", "said"),
    [
        ("bare", "perform cell.put(1)", "no handler takes the request `cell.put`"),
        ("stopped", "perform cell.put(1)", "`reader`, which has no clause for it"),
        ("unbound", "handle cell with hosted", "`hosted` is foreign"),
    ],
)
def test_a_request_that_nothing_answers_fails_at_its_place(failure, entry, place, said):
    source = f"""{COIN}
handler reader for State[Int] : Int -> Int [coverage=partial]
    get resumes 1 =>
        resume(1)

handler hosted for State[Int] : Int -> Int [implementation=foreign]
    get resumes 1
    put resumes 1

define bare() : Int !{{cell}} =
    perform cell.put(1)
    return 0

define stopped() : Int !{{}} =
    handle cell with holding(0) in
        handle cell with reader in
            bare()

define unbound() : Int !{{}} =
    handle cell with hosted in
        bare()
"""
    error = failure(source, entry)
    assert (error["code"], error["line"]) == ("qiec-run-evaluation", line_of(source, place))
    assert said in error["message"]


TEMPERED = """\
object Row : FinSet 2
object Kind : FinSet 2

program model : Row -> Row
    sample rate : Row <- Exponential(rate=3.0)
    score tilt = sum(rate)
    let rates = [1.0, 2.0]
    marginalize z : Kind <- Categorical(probs=[0.25, 0.75])
        observe y <- Poisson(rate=rates[z])
    return tilt

handler halved for Score : Real -> Real [introduces=!{score}]
    add(w) resumes 1 =>
        perform score.add(weight(0.5 * weight_value(w)))
        resume()

handler counted for Random : Real -> Real [introduces=!{random, score}]
    sample[a : Type](place, law) resumes 1 =>
        let x <- perform random.sample[a](place, law)
        perform score.add(log_prob(law, x))
        resume(x)

define altered(y : Int) : Real !{random, score} =
    handle random with counted in
        handle score with halved in
            model(y)

program study : Row -> Row
    let t <- altered(0)
    return t
"""


def test_a_programs_steps_are_requests_that_a_handler_can_take(run):
    report = run(TEMPERED, "study", "--site=rate=[0.5, 1.5]", "--format=json").json
    prior = 2 * math.log(3) - 6
    scores = 2 + math.log(0.25 * math.exp(-1) + 0.75 * math.exp(-2))
    assert report["value"] == 2
    assert report["log_joint"] == pytest.approx(2 * prior + scores / 2, rel=1e-13)


def test_learned_values_come_from_the_data_and_are_zero_without_it(run, value, failure):
    source = """\
instance learned : Param

define line(x : Real) : Real !{learned} =
    let slope <- perform learned.get[Real]("slope")
    let ends <- perform learned.get[Tensor[Real]([2])]("ends")
    return slope * x + sum(ends)
"""
    assert value(source, "line", 2, "--data=slope=1.5", "--data=ends=[1, 10]") == 14
    report = run(source, "line", 2, "--data=slop=1.5", "--format=json").json
    assert (report["value"], report["diagnostics"][0]["code"]) == (0, "unused-data")
    assert failure(source, "line", 2, "--data=ends=1")["code"] == "qiec-run-argument"

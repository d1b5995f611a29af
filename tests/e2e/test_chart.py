"""The values of deductions, against closed forms and brute force, and how a chart fails."""

import json
import math
from collections import Counter
from random import Random

import pytest
import random_deductions as brute

PAIRS = """\
deduction D : T -> T [semiring={semiring}, start=S]
    atoms S, leaf
    rule pair : span(I, K, S), span(K, J, S) |- span(I, J, S) #[learnable]
    lexicon
        "a" : S = leaf #[learnable]
"""

LOOPS = """\
deduction D : T -> T [semiring={semiring}, start=Done]
    atoms A, B, C, Done
    rule ab : A |- B #[learnable]
    rule bc : B |- C #[learnable]
    rule ca : C |- A #[learnable]
    rule finish : A |- Done #[learnable]
"""

BRANCHES = """\
deduction D : T -> T
    atoms A
    rule branch : {premises} |- A #[learnable]
"""

WALKS = """\
deduction D : T -> T [semiring={semiring}, start=Done]
    atoms Done, {digits}
    rule walk : At(I), Road(I, J) |- At(J)
    rule finish : At(Town(d0, d0)) |- Done
"""

GROWTH = """\
deduction D : T -> T [semiring={semiring}{depth}]
    atoms A
    rule wrap : Has(X) |- Has({larger}) #[learnable]
"""

NORMALIZED = """\
object Text : FinSet 3
object Score : Real 1

deduction D : Text -> Text [start=S, normalize=lhs]
    atoms S, leaf
    rule pair : span(I, K, S), span(K, J, S) |- span(I, J, S) #[learnable]
    lexicon
        "a" : S = leaf #[learnable]
        "b" : S = leaf

program fit : Text -> Score
    sample p <- Dirichlet(concentration=[1.0, 1.0, 1.0])
    let chart = parse(D, text, Text, ("S", p))
    score evidence = chart.goal_weight()
    return evidence
"""

HANDLED = """
handler table for Param : LogWeight -> LogWeight [implementation=foreign]
    get resumes 1

define handled() : LogWeight !{} =
    handle params with table in
        let total <- D__run[3](["a", "a", "a"])
        return total
"""


def catalan(n):
    return math.comb(2 * n, n) // (n + 1)


def walks(semiring):
    return WALKS.format(semiring=semiring, digits=", ".join(f"d{i}" for i in range(200)))


def town(number):
    return f"Town(d{number // 200},d{number % 200})"


def plain(value):
    """With the numbers that JSON lacks as strings, and items as their display text."""
    if isinstance(value, dict):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, tuple):
        return brute.show(value)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Runner:
    def __init__(self, qvrbuild, folder):
        self.qvrbuild, self.folder = qvrbuild, folder

    def run(self, source, arguments, weights=None, flags=(), entry="D__run", status=None):
        names = ["tokens"] if len(arguments) == 1 else ["axioms", "weights"]
        data = {**dict(zip(names, arguments, strict=False)), **(weights or {})}
        (self.folder / "d.qvr").write_text(source)
        (self.folder / "d.json").write_text(json.dumps(plain(data)))
        command = ["run", "d.qvr", entry, "--data-file", "d.json", *flags]
        return self.qvrbuild(*command, cwd=self.folder, status=status)

    def value(self, source, *arguments, weights=None, flags=(), entry="D__run"):
        flags = ["--format", "json", *flags]
        value = self.run(source, arguments, weights, flags, entry, status=0).json["value"]
        return float(value) if isinstance(value, str) else value

    def failure(self, source, *arguments, weights=None, flags=()):
        return self.run(source, arguments, weights, flags, status=1).stderr


@pytest.fixture
def chart(qvrbuild, tmp_path):
    return Runner(qvrbuild, tmp_path)


def close(number, tolerance=1e-11):
    return pytest.approx(number, rel=tolerance, abs=tolerance)


def loop_weights(*weights):
    return dict(
        zip(["D.rule.ab:", "D.rule.bc:", "D.rule.ca:", "D.rule.finish:"], weights, strict=False)
    )


# Closed forms


@pytest.mark.parametrize("length", [1, 2, 7, 36])
def test_bracketings_are_counted_exactly(chart, length):
    assert chart.value(PAIRS.format(semiring="Counting"), ["a"] * length) == catalan(length - 1)


def test_weights_far_below_the_least_double_are_summed(chart):
    weights = {"D.lex.0": -900.5, "D.rule.pair:": -0.25}
    each = 60 * -900.5 + 59 * -0.25
    for semiring, total in [("Viterbi", each), ("LogProb", each + math.log(catalan(59)))]:
        source = PAIRS.format(semiring=semiring)
        assert chart.value(source, ["a"] * 60, weights=weights) == close(total, 1e-14)


@pytest.mark.parametrize("tokens", [[], ["b"], ["a", "b", "a"]])
def test_without_a_parse_the_result_is_zero(chart, tokens):
    for semiring, zero in [("LogProb", -math.inf), ("Counting", 0), ("Boolean", False)]:
        assert chart.value(PAIRS.format(semiring=semiring), tokens) == zero


@pytest.mark.parametrize(
    ("start", "loop"), [(0.5, (-0.25, 0.125, -1)), (-5000, (2000, -3000, 999)), (0, (0, 0, -1e-9))]
)
def test_a_loop_is_a_geometric_series(chart, start, loop):
    found = chart.value(
        LOOPS.format(semiring="LogProb"), ["A"], [start], weights=loop_weights(*loop)
    )
    assert found == close(start - math.log(-math.expm1(sum(loop))))


@pytest.mark.parametrize(("leaf", "branch"), [(0.3, 0.4), (1e-200, 2e199), (0.5, 0.4999)])
def test_a_branching_loop_gives_the_lesser_root(chart, leaf, branch):
    weights = {"D.rule.branch:": math.log(branch)}
    found = chart.value(BRANCHES.format(premises="A, A"), ["A"], [math.log(leaf)], weights=weights)
    assert found == close(math.log(2 * leaf / (1 + math.sqrt(1 - 4 * leaf * branch))))


@pytest.mark.parametrize("children", [2, 3, 5, 7])
def test_a_critical_branching_process_dies_out(chart, children):
    source = BRANCHES.format(premises=", ".join("A" * children))
    leaf, branch = math.log(1 - 1 / children), -math.log(children)
    assert chart.value(source, ["A"], [leaf], weights={"D.rule.branch:": branch}) == close(0, 1e-7)
    heavier = {"D.rule.branch:": branch + 1e-9}
    assert "diverges" in chart.failure(source, ["A"], [leaf], weights=heavier)


def test_walks_on_a_complete_graph(chart):
    size, step = 40, 0.02
    roads = [f"Road({town(i)},{town(j)})" for i in range(size) for j in range(size)]
    weights = [0] + [math.log(step)] * len(roads)
    found = chart.value(walks("LogProb"), [f"At({town(0)})", *roads], weights)
    assert found == close(math.log(1 + step / (1 - size * step)))


def test_a_ring_of_many_items_is_solved_or_refused_in_linear_time(chart):
    size = 30_000
    items = [f"At({town(1)})"] + [f"Road({town(i)},{town((i + 1) % size)})" for i in range(size)]
    fuel = ["--fuel", 60 * size]
    way, ring = -(size - 1) / 2**15, -size / 2**15
    for semiring, total in [("Viterbi", way), ("LogProb", way - math.log(-math.expm1(ring)))]:
        source = walks(semiring)
        assert chart.value(source, items, [0] + [-(2**-15)] * size, flags=fuel) == close(total)
        assert "diverges" in chart.failure(source, items, [2**-15] * len(items), flags=fuel)


def test_a_cycle_that_weighs_nothing_gains_nothing_by_rounding(chart):
    for start in (0, 0.7, -1e6):
        weights = loop_weights(0.1, 0.2, -0.3)
        assert (
            chart.value(LOOPS.format(semiring="Viterbi"), ["A"], [start], weights=weights) == start
        )


def test_a_cycle_behind_a_zero_is_not_summed(chart):
    source = LOOPS.format(semiring="LogProb")
    assert chart.value(source, ["A", "Done"], [0, 2], weights=loop_weights(1, 1, 1, -math.inf)) == 2
    assert chart.value(source, ["A", "Done"], [-math.inf, 2]) == 2
    assert chart.value(LOOPS.format(semiring="Counting"), ["A", "Done"], [0, 2]) == 2


@pytest.mark.parametrize("pair", [-0.5, -math.inf])
def test_a_handler_can_give_the_weights(chart, pair):
    table = {"kind": "param", "values": {"D.lex.0": 0.25, "D.rule.pair:": pair}}
    runtime = {"providers": [{"name": "core", "options": {"handlers": {"table": table}}}]}
    (chart.folder / "r.json").write_text(json.dumps(plain(runtime)))
    source = PAIRS.format(semiring="LogProb") + HANDLED
    found = chart.value(source, flags=["--runtime", "r.json"], entry="handled")
    assert found == close(math.log(2) + 3 * 0.25 + 2 * pair)


def test_groups_are_normalised(chart):
    weights = {"D.rule.pair:": math.log(2), "D.lex.0": math.log(5)}
    found = chart.value(NORMALIZED, ["a", "b", "a"], weights=weights)
    assert found == close(math.log(2 * (2 / 8) ** 2 * (5 / 8) ** 2 * (1 / 8)))
    source = NORMALIZED.replace('"b" : S = leaf', '"b" : S = leaf #[learnable]')
    weights = dict.fromkeys([*weights, "D.lex.1"], -math.inf)
    assert "`S` cannot be normalised" in chart.failure(source, ["a"], weights=weights)


@pytest.mark.parametrize("p", [[0.2, 0.3, 0.5], [0.5, 0.4, 0.1]])
def test_given_weights_score_a_table_of_sentences(chart, p):
    text = {"text": [list("aaba"), list("bbbb"), list("abab")]}
    found = chart.value(NORMALIZED, weights=text, flags=["--site", f"p={p}"], entry="fit")
    assert found == close(math.log(catalan(3) ** 3 * p[0] ** 9 * p[1] ** 5 * p[2] ** 7))


# Steps


def test_parsing_takes_one_step_for_each_split(chart):
    length = 100
    fuel = ["--fuel", length**3 // 6 + 20 * length**2]
    found = chart.value(PAIRS.format(semiring="LogProb"), ["a"] * length, flags=fuel)
    assert found == close(math.log(catalan(length - 1)))


def test_an_item_meets_only_the_rules_that_it_can_fill(chart):
    size = 2000
    lines = [
        f"deduction D : T -> T [semiring=Counting, start=C{size}]",
        "    atoms leaf, " + ", ".join(f"C{i}" for i in range(size + 1)),
        *(f"    rule r{i} : span(I, J, C{i}) |- span(I, J, C{i + 1})" for i in range(size)),
        '    lexicon\n        "a" : C0 = leaf\n',
    ]
    assert chart.value("\n".join(lines), ["a"], flags=["--fuel", 30 * size]) == 1


# Depth


def test_items_and_derivations_may_be_very_deep(chart):
    source = GROWTH.format(semiring="Counting", depth=", depth=100000", larger="Box(X)")
    assert chart.value(source, ["Has(A)"], [1]) == 100_000
    deep = "Has(" + "Box(" * 99_990 + "A" + ")" * 99_991
    assert chart.value(source, [deep], [1]) == 10


def test_a_term_that_doubles_is_never_written_out(chart):
    source = GROWTH.format(semiring="Counting", depth=", depth=500", larger="Pair(X, X)")
    assert chart.value(source, ["Has(A)"], [1]) == 500
    said = chart.failure(source.replace("Counting", "LogProb"), ["Has(A)"], [0])
    assert "d.qvr:3:" in said and "chart-limit" in said and "65536 bytes" in said
    assert len(said) < 1000


# Failures


@pytest.mark.parametrize(
    ("semiring", "start", "loop"),
    [
        ("Counting", 1, ()),
        ("LogProb", 0, ()),
        ("LogProb", 0, (0.3, -0.1, -0.2 - 1e-16)),
        ("Viterbi", 0, (0, 1e-9, 0)),
    ],
)
def test_divergence_names_an_item_and_a_rule_on_the_cycle(chart, semiring, start, loop):
    said = chart.failure(
        LOOPS.format(semiring=semiring), ["A"], [start], weights=loop_weights(*loop)
    )
    assert "d.qvr:5:" in said and "qiec-run-evaluation" in said
    assert "diverges: `A` depends on itself through the rule `ca`" in said


def test_an_overflow_names_its_item(chart):
    said = chart.failure(PAIRS.format(semiring="Counting"), ["a"] * 37)
    assert "d.qvr:3:" in said and "the count of `span(0,37,S)` overflows an Int" in said
    said = chart.failure(PAIRS.format(semiring="Viterbi"), ["a"] * 2, weights={"D.lex.0": 1e308})
    assert "the log weight of `span(0,2,S)` overflows a Real" in said
    source = GROWTH.format(semiring="Counting", depth=", depth=2", larger="Box(X)")
    assert "all goals overflows" in chart.failure(source, ["Has(A)"], [2**62])


@pytest.mark.parametrize("semiring", ["LogProb", "Viterbi"])
def test_an_overflow_inside_a_cycle_is_reported(chart, semiring):
    weights = loop_weights(1e308, -1.5e308, 0)
    said = chart.failure(LOOPS.format(semiring=semiring), ["A"], [1e308], weights=weights)
    assert "overflows a Real" in said


@pytest.mark.parametrize("weight", [math.nan, math.inf])
def test_a_weight_must_be_a_log_weight(chart, weight):
    said = chart.failure(PAIRS.format(semiring="LogProb"), ["a"], weights={"D.lex.0": weight})
    assert "d.qvr:5:" in said and f"`D.lex.0` is {weight}" in said
    said = chart.failure(LOOPS.format(semiring="Viterbi"), ["A", "B"], [0, weight])
    assert f"`weights[1]` is {weight}" in said


def test_fuel_stops_an_infinite_chart(chart):
    source = GROWTH.format(semiring="Boolean", depth="", larger="Box(X)")
    said = chart.failure(source, ["Has(A)"], [True], flags=["--fuel", 5000])
    assert "d.qvr:3:" in said and "qiec-run-fuel" in said


@pytest.mark.full
def test_the_limit_on_items_stops_an_infinite_chart(chart):
    source = GROWTH.format(semiring="Boolean", depth="", larger="Box(X)")
    said = chart.failure(source, ["Has(A)"], [True])
    assert "d.qvr:3:" in said and "chart-limit" in said and "give it a `depth`" in said


def test_a_rule_has_a_limit_on_its_premises(chart):
    weights = {"D.rule.branch:": -50}
    source = BRANCHES.format(premises=", ".join("A" * 100))
    assert chart.value(source, ["A"], [-1], weights=weights) == close(-1)
    said = chart.failure(BRANCHES.format(premises=", ".join("A" * 101)), ["A"], [-1])
    assert "chart-limit" in said and "`branch` has 101" in said


# Items as text


def show_item(chart, text, status):
    source = PAIRS.format(semiring="LogProb").replace("S = leaf", "S / Box(S) = leaf")
    return chart.run(source, [], {"item": text}, entry="D__show", status=status)


def test_an_item_is_read_back_from_its_display_text(chart):
    text = "span(-9223372036854775808,7,fwd_slash(S,Box(leaf)))"
    for given in (text, " " + text.replace(",", " ,\t").replace("(", "( ") + "\n"):
        assert f'"{text}"' in show_item(chart, given, 0).stdout


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "expected a symbol of the deduction at character 1"),
        ("Box(Noun)", "at character 5, but found `Noun`"),
        ("Box(1)", "expected a symbol"),
        ("Box", "`Box` takes 1 argument"),
        ("Box()", "expected a symbol"),
        ("S(S)", "`S` takes 0 arguments"),
        ("span(1)", "`span` takes 3 arguments"),
        ("Box(S,S)", "`Box` takes 1 argument"),
        ("span(S,1,S)", "expected a position"),
        ("span(0,9223372036854775808,S)", "expected a position"),
        ("span(0 1,S)", "expected `,`"),
        ("Box(S", "expected `)`"),
        ("S S", "expected the end"),
    ],
)
def test_a_malformed_item_is_refused(chart, text, reason):
    said = show_item(chart, text, 1).stderr
    assert "qiec-run-argument" in said and "`item` is no item" in said and reason in said


# Brute force


def random_case(random, semiring, has_lexicon):
    deduction = brute.random_deduction(random, semiring, has_lexicon)
    arguments = brute.random_arguments(random, deduction)
    weights = {}

    def read(name):
        return weights.setdefault(name, brute.random_log_weight(random))

    try:
        kind, result = brute.value_of(deduction, arguments, read)
    except brute.TooHardError:
        kind = result = None
    return kind, brute.source_of(deduction), arguments, weights, result


@pytest.mark.parametrize("has_lexicon", [False, True])
@pytest.mark.parametrize(
    ("semiring", "kinds"),
    [
        ("LogProb", ["simple", "joined", "cyclic", "divergent"]),
        ("Viterbi", ["simple", "joined", "cyclic", "divergent"]),
        ("Counting", ["simple", "joined", "divergent"]),
        ("Boolean", ["simple", "joined"]),
    ],
)
def test_random_deductions_agree_with_brute_force(chart, full, semiring, kinds, has_lexicon):
    random = Random(f"{semiring} {has_lexicon}")
    left = Counter(dict.fromkeys(kinds, 50 if full else 5))
    while left.total() > 0:
        kind, source, arguments, weights, wanted = random_case(random, semiring, has_lexicon)
        if left[kind] == 0:
            continue
        left[kind] -= 1
        case = f"{source}{plain(arguments)}\n{weights}"
        if kind == "divergent":
            assert "diverges" in chart.failure(source, *arguments, weights=weights), case
        else:
            found = chart.value(source, *arguments, weights=weights)
            assert found == (close(wanted) if isinstance(wanted, float) else wanted), case

"""Deductions and parsers from source to value, against closed forms and naive algorithms."""

import itertools
import json
import math
import os
import random

import pytest
from random_deductions import log_sum
from sandbox import codes, model, places, totals


@pytest.fixture
def run(empty):
    """run(source, entry, *arguments, data=...) gives the JSON of `qvrbuild run`."""

    def call(source, entry, *arguments, data=None, status=0):
        empty.write("g.qvr", source)
        empty.write("data.json", json.dumps(data or {}))
        words = ["run", "g.qvr", entry, *map(json.dumps, arguments), "--data-file", "data.json"]
        return empty.run(*words, "--format", "json", status=status).json

    return call


# Deductions

KEYED = r"""
deduction G : A -> A [start=S, depth=2, semiring=SEMIRING]
    atoms S, N, w
    rule apply : span(I, K, Z / A), span(K, J, A) |- span(I, J, Z) #[learnable, bounded]
    rule again : span(I, K, Z / A), span(K, J, A) |- span(I, J, Z) #[parent=apply, bounded]
    rule wrap : span(I, J, N) |- span(I, J, Box(Box(Box(N))))
    rule unwrap : span(I, J, Box(X)) |- span(I, J, N)
    lexicon
        "@\"", "f" : S / (N * N * S) = w #[learnable]
        "x" : N * N * S = w
        "x" : {N, S} = w
        "f" : S / N = w
"""
KEYED_WEIGHTS = {
    "G.lex.1": 0.3,
    "G.lex.3": -0.7,
    "G.rule.apply:product3(N,N,S)|S": 1.1,
    "G.rule.apply:N|S": -0.4,
}


def keyed_derivations():
    """Each reading of `f x` has two rules of one weight, and both count as bounded."""
    bounded = [-math.log1p(math.exp(raw)) - math.log(2) for raw in (1.1, -0.4)]
    return 2 * [0.3 + bounded[0], -0.7 + bounded[1]]


@pytest.mark.parametrize("entry", [("G__run",), ("G__enumerate", 2)])
@pytest.mark.parametrize(
    ("semiring", "total"),
    [("LogProb", log_sum), ("Viterbi", max), ("Counting", len), ("Boolean", bool)],
)
def test_chart_and_search_give_the_closed_form(run, entry, semiring, total):
    source = KEYED.replace("SEMIRING", semiring)
    data = KEYED_WEIGHTS if total in (log_sum, max) else {}
    value = run(source, entry[0], ["f", "x"], *entry[1:], data=data)["value"]
    assert value == pytest.approx(total(keyed_derivations()), rel=1e-12)


def test_a_word_stays_text_in_the_search(run):
    assert run(KEYED.replace("SEMIRING", "Counting"), "G__enumerate", ['@"', "x"], 1)["value"] == 2


FORMS = """
deduction G : A -> A [start=said, depth=9]
    atoms S, V, x, likes
    binders Lam
    rule use : span(I, K, S), span(K, J, V, F) |- said(F, I, J) #[learnable]
    lexicon
        "we" : S = 007
        "like" : V = Lam(x, Both(Lam(y, Of(x, y)), Lam(x, Of(x, likes))))

define sample() : G__Item !{} =
    let form = construct G__likes() as G__Item
    return construct G__said(form, -120, 7) as G__Item
"""
FORM = "Lam(bound(1),Both(Lam(bound(2),Of(bound(1),bound(2))),Lam(bound(3),Of(bound(3),likes))))"


@pytest.mark.parametrize("entry", [("G__run",), ("G__enumerate", 1)])
def test_a_key_has_the_forms_and_not_the_positions(run, entry):
    data = {f"G.rule.use:{FORM}|7": 1.25}
    assert run(FORMS, entry[0], ["we", "like"], *entry[1:], data=data)["value"] == 1.25


def test_the_computations_over_items(run):
    item = "span(-120,7,Of(S,Of(V,bound(4))),Lam(x,Of(x,Of(x,x))))"
    assert run(FORMS, "G__show", item)["value"] == item
    assert run(FORMS, "G__depth", item)["value"] == 2
    others = [item, item.replace("4", "5"), item.replace("V", "S"), "S"]
    assert [run(FORMS, "G__eq", item, other)["value"] for other in others] == [True] + 3 * [False]
    assert [run(FORMS, "G__goal", it)["value"] for it in (item, "said(x,0,1)")] == [False, True]


def test_a_computation_builds_axioms(run):
    source = """
define both() : Int !{} =
    let a = construct Proofs__p() as Proofs__Item
    let b = construct Proofs__q() as Proofs__Item
    let link = construct Proofs__If(a, b) as Proofs__Item
    let charted <- Proofs__run[3]([a, link, b], [2, 3, 5])
    let searched <- Proofs__enumerate[3]([a, link, b], [2, 3, 5], 1)
    return 100 * charted + searched

deduction Proofs : A -> A [semiring=Counting, start=q]
    atoms p, q
    rule ponens : If(X, Y), X |- Y
"""
    assert run(source, "both")["value"] == 101 * (2 * 3 + 5)


LABELLED = r"""
object Out : Real 1
deduction G : Out -> Out [start=S, normalize=lhs]
    atoms S, N, w
    rule one : span(I, J, (S / N) * F(N, S)) |- gap(I, J) #[learnable]
    rule two : span(I, J, N) |- gap(I, J)
    rule top : gap(I, J) |- span(I, J, S)
    lexicon
        "a", "b" : (S / N) * F(N, S) = w #[learnable]
        "a" : N = w

program fit : FinSet 1 -> Out
    let c = parse(G, s, ("gap(_, _)", [0.2, 0.8]), ("(S/N) * F(N, S)", p))
    score z = c.goal_weight()
    return z
"""


def test_groups_are_normalised_or_given(run):
    weights = {"G.rule.one:": math.log(0.25), "G.lex.0": math.log(3 / 7)}
    expected = pytest.approx(math.log(0.2 * 0.3 + 0.8))
    assert run(LABELLED, "G__run", ["a"], data=weights)["value"] == expected
    assert run(LABELLED, "G__enumerate", ["a"], 2, data=weights)["value"] == expected
    assert run(LABELLED, "fit", data={"s": ["a"], "p": [0.3, 0.7]})["log_joint"] == expected


def test_a_count_is_scored_as_it_is(run):
    source = """
object Out : Real 1
object Two : FinSet 2
deduction G : Out -> Out [semiring=Counting, start=S]
    atoms S
    rule join : span(I, K, S), span(K, J, S) |- span(I, J, S)
    lexicon
        "a" : S = S
program fit : Two -> Out
    let c = parse(G, s, Two)
    score z = c.goal_weight()
    return z
"""
    assert run(source, "fit", data={"s": 2 * [list("aaaaa")]})["log_joint"] == 14 * 14


def test_an_empty_sentence_has_no_parse(run):
    assert run(LABELLED, "G__run", [])["value"] == "-inf"
    assert run(LABELLED, "fit", data={"s": [], "p": [0.3, 0.7]})["log_joint"] == "-inf"


def test_the_example_deduction(qvrbuild, root):
    command = ["fetch", "keys", "from", "drawer"]
    words = ["run", root / "examples/grammars/errands.qvr", "Errands__run", json.dumps(command)]
    shared = 1 / 2 * (1 / 2 * 1 / 2) * (1 / 5 * 1 / 5)
    value = qvrbuild(*words, "--format", "json", status=0).json["value"]
    assert value == pytest.approx(math.log(shared * (1 / 2 + 1 / 5)))


# Lexicon files

FILED = """\
deduction G : A -> A [start=S]
    atoms S, N, w
    binders Lam
    rule up : span(I, J, N, F) |- span(I, J, S, F) #[learnable]
    lexicon from "my words/é.tsv" [learnable]
    lexicon
        "first" : S = w
"""
ROWS = "# word\tcategory\tform\nred wine\tS\tw\tremark\n\nthé\tN\tLam(x, x)\n"


@pytest.mark.parametrize(
    "saved",
    [
        ROWS,
        "\ufeff" + ROWS.replace("\n", "\r\n"),
        ROWS.rstrip(),
        ROWS.replace("\t", " \t ") + " \n",
    ],
)
def test_a_file_as_people_save_it(empty, run, saved):
    empty.write("my words/é.tsv", saved)
    data = {"G.lex.1": 0.5, "G.lex.2": 2.0, "G.rule.up:Lam(bound(1),bound(1))": 4.0}
    values = [run(FILED, "G__run", [word], data=data)["value"] for word in ("red wine", "thé")]
    assert values == [0.5, 6.0]


@pytest.mark.parametrize(
    ("saved", "code", "words"),
    [
        (ROWS + "tea N w\n", "lexicon-file", "é.tsv:5: "),
        (ROWS + "tea\tN\n", "lexicon-file", "has no form"),
        (ROWS + "tea\tV\tw\n", "unknown-atom", "é.tsv:5: `V`"),
        (ROWS + "tea\tN\tLam(x,\n", "syntax-error", "é.tsv:5: "),
        (ROWS.encode("latin-1"), "source-encoding", "é.tsv:4: "),
        (ROWS.encode("utf-16"), "source-encoding", "UTF-16"),
        (ROWS.replace("\n", "\r"), "line-ending", "é.tsv:1: "),
        (None, "lexicon-file", "no such file"),
        (os.mkfifo, "lexicon-file", "not a regular file"),
    ],
)
def test_a_faulty_file(empty, saved, code, words):
    empty.write("my words/other.tsv", "")
    if callable(saved):
        saved(empty.root / "my words/é.tsv")
    elif saved is not None:
        empty.write("my words/é.tsv", saved)
    empty.write("g.qvr", FILED)
    result = empty.run("check", "g.qvr", "--format", "json", status=1)
    assert (codes(result), places(result)) == ([code], [("g.qvr", 5, 18)])
    assert words in result.json["diagnostics"][0]["message"]


def test_a_file_is_an_input_of_the_build(empty):
    empty.write("models/g.qvr", FILED + model())
    assert codes(empty.build(status=1)) == ["lexicon-file"]
    empty.write("models/my words/é.tsv", ROWS)
    assert totals(empty.build()) == {"compiled": 1, "written": 3}
    assert totals(empty.build()) == {"cached": 1}
    empty.write("models/my words/é.tsv", ROWS + "tea\tV\tw\n")
    assert codes(empty.build(status=1)) == ["unknown-atom"]
    empty.write("models/my words/é.tsv", ROWS)
    assert totals(empty.build()) == {"cached": 1, "written": 3}


# Parsers. A category is an atom's name, or a tuple of a constructor and its parts.

MAKERS = {
    "slash": lambda old: [(way, x, y) for x in old for y in old for way in "/\\"],
    "product": lambda old: [("*", x, y) for x in old for y in old],
    "unit": lambda old: [("I",)],
    "diamond": lambda old: [("<>", x) for x in old],
    "box": lambda old: [("[]", x) for x in old],
}


def inventory(atoms, constructors, depth):
    categories = list(atoms)
    for _ in range(depth):
        made = [category for name in constructors for category in MAKERS[name](categories)]
        categories = list(dict.fromkeys(categories + made))
    return categories


def over(x, y):
    return ("/", x, y)


def under(x, y):
    return ("\\", x, y)


def modal(x):
    return ("<>", x)


# Each pass gives the premises and conclusion of its instances, for values of the variables.
PASSES = {
    "evaluation": [lambda x, y: [(over(x, y), y, x)], lambda x, y: [(y, under(x, y), x)]],
    "harmonic_composition": [
        lambda x, y, z: [(over(x, y), over(y, z), over(x, z))],
        lambda x, y, z: [(under(y, z), under(x, y), under(x, z))],
    ],
    "crossed_composition": [
        lambda x, y, z: [(over(x, y), under(y, z), under(x, z))],
        lambda x, y, z: [(over(y, z), under(x, y), over(x, z))],
    ],
    "generalized_composition": [
        lambda x, y, z: [(over(x, y), way(y, z), way(x, z)) for way in (over, under)]
    ],
    "commutative_evaluation": [
        lambda x, y: [(y, over(x, y), x)],
        lambda x, y: [(under(x, y), y, x)],
    ],
    "adjunction_units": [
        lambda x, t: [(x, over(t, under(t, x)))],
        lambda x, t: [(x, under(t, over(t, x)))],
    ],
    "tensor_introduction": [lambda x, y: [(x, y, ("*", x, y))]],
    "tensor_projection": [lambda x, y: [(("*", x, y), x)], lambda x, y: [(("*", x, y), y)]],
    "unit_introduction": [lambda x: [(("I",), x, x)], lambda x: [(x, ("I",), x)]],
    "unit_elimination": [lambda x: [(x, ("I",))]],
    "modal_introduction": [lambda x: [(x, modal(x))]],
    "modal_elimination": [lambda x: [(modal(x), x)]],
    "modal_application": [
        lambda x, y: [
            (modal(over(x, y)), modal(y), modal(x)),
            (modal(y), modal(under(x, y)), modal(x)),
        ]
    ],
    "swap": [lambda x, y: [(over(x, y), under(x, y))]],
    "pair": [lambda x: [(("*", x, x), "N", "S")]],
    "triple": [lambda x: [(("*", ("*", x, x), "N"), "S")]],
}
DECLARED = r"""
object Word : {a, b}
object Atoms : {N, S}
object Cat : FreeResiduated(Atoms, depth=0)
rule swap[X, Y] : X / Y |- X \ Y
schema pair[X : Cat] : (X * X) * N -> S
schema triple[X : Cat] : X * X * N -> S
"""


def instances(rules, categories):
    """The binary ones, then the unary, each as the positions of its categories."""
    number = {category: i for i, category in enumerate(categories)}
    parts = {part for other in categories if isinstance(other, tuple) for part in other[1:]}
    found = []
    for make in (make for rule in rules for make in PASSES[rule]):
        count = make.__code__.co_argcount
        tried = itertools.product(categories if count == 1 else parts, repeat=count)
        made = [instance for values in tried for instance in make(*values)]
        found += sorted(tuple(map(number.get, it)) for it in made if set(it) <= number.keys())
    found = list(dict.fromkeys(found))
    return [it for it in found if len(it) == 3], [it for it in found if len(it) == 2]


def inside(cells, binary, unary, start):
    """CKY over masses. `cells` has those of each token, and the rules map instances to theirs."""

    def close(masses):
        total = masses
        for _ in range(40):
            last, total = total, list(masses)
            for (premise, result), mass in unary.items():
                total[result] += mass * last[premise]
        return total

    chart = {(i, i + 1): close(cell) for i, cell in enumerate(cells)}
    for width in range(2, len(cells) + 1):
        for i in range(len(cells) - width + 1):
            masses = [0.0] * len(cells[0])
            for k in range(i + 1, i + width):
                for (left, right, result), mass in binary.items():
                    masses[result] += mass * chart[i, k][left] * chart[k, i + width][right]
            chart[i, i + width] = close(masses)
    return math.log(chart[0, len(cells)][start])


@pytest.mark.parametrize(
    ("rules", "constructors", "depth"),
    [
        ("swap evaluation harmonic_composition crossed_composition", "slash", 1),
        ("generalized_composition commutative_evaluation harmonic_composition", "slash", 1),
        ("adjunction_units evaluation", "slash", 2),
        ("pair triple tensor_introduction tensor_projection", "product", 2),
        ("unit_introduction unit_elimination evaluation", "box unit slash", 1),
        ("modal_application modal_introduction modal_elimination evaluation", "diamond slash", 2),
    ],
)
def test_a_parser_numbers_its_weights_as_documented(run, rules, constructors, depth):
    draw = random.Random(rules)
    categories = inventory("NS", constructors.split(), depth)
    binary, unary = instances(rules.split(), categories)
    binary = {it: draw.uniform(0.5, 2) for it in binary}
    unary = {it: draw.uniform(0.01, 0.05) for it in unary}
    entries = [draw.uniform(0.5, 2) for _ in 2 * categories]
    data = {f"P.lex.{i}": math.log(mass) for i, mass in enumerate(entries)}
    for kind, masses in [("binary", binary), ("unary", unary)]:
        data |= {f"P.rule.{kind}_{i}:": math.log(mass) for i, mass in enumerate(masses.values())}
    settings = (
        f"rules=[{rules.replace(' ', ', ')}], constructors=[{constructors.replace(' ', ', ')}]"
    )
    source = f"{DECLARED}define P = parser({settings}, terminal=Word, depth={depth})\n"
    a, b = entries[: len(categories)], entries[len(categories) :]
    value = run(source, "P__run", ["b", "a", "b"], data=data)["value"]
    assert value == pytest.approx(inside([b, a, b], binary, unary, 1), rel=1e-10)


def test_the_example_parser(qvrbuild, root):
    words = ["run", root / "examples/grammars/signals.qvr", "Signals__run", '["hawk", "near"]']
    # Either call is the function, and its argument is either atom.
    assert qvrbuild(*words, "--format", "json", status=0).json["value"] == pytest.approx(
        math.log(4)
    )


@pytest.mark.parametrize("has_unary", [False, True])
def test_a_fold_is_the_inside_algorithm(run, has_unary):
    source = f"""
object N : FinSet 3
object Token : FinSet 2
morphism l : N -> Token
morphism b : N -> N * N
morphism u : N -> N
define P = chart_fold(lex=l, binary=b, {"unary=u, " * has_unary}start=2)
"""
    draw = random.Random(1)
    axis = range(3)
    lex = [[draw.random(), draw.random()] for _ in axis]
    binary = [[[draw.random() for _ in axis] for _ in axis] for _ in axis]
    unary = [[draw.random() / 6 for _ in axis] for _ in axis]
    binary[2][0][1] = 0.0
    tensors = [lex, binary, unary][: 2 + has_unary]
    tokens = [1, 0, 0, 1]
    expected = inside(
        [[row[token] for row in lex] for token in tokens],
        {(y, z, x): binary[x][y][z] for x, y, z in itertools.product(axis, repeat=3)},
        {(y, x): unary[x][y] * has_unary for x, y in itertools.product(axis, repeat=2)},
        2,
    )
    assert run(source, "P__run", tokens, *tensors)["value"] == pytest.approx(expected, rel=1e-10)
    assert not run(source, "P__run", [2], *tensors, status=1)["ok"]

"""Deductions and their lexicon files, from source to value, against closed forms."""

import json
import math
import os

import pytest
from random_deductions import log_sum
from sandbox import codes, model, places, totals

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
def test_chart_and_search_give_the_closed_form(run_entry, entry, semiring, total):
    source = KEYED.replace("SEMIRING", semiring)
    data = KEYED_WEIGHTS if total in (log_sum, max) else {}
    value = run_entry(source, entry[0], ["f", "x"], *entry[1:], data=data)["value"]
    assert value == pytest.approx(total(keyed_derivations()), rel=1e-12)


def test_a_word_stays_text_in_the_search(run_entry):
    assert (
        run_entry(KEYED.replace("SEMIRING", "Counting"), "G__enumerate", ['@"', "x"], 1)["value"]
        == 2
    )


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
def test_a_key_has_the_forms_and_not_the_positions(run_entry, entry):
    data = {f"G.rule.use:{FORM}|7": 1.25}
    assert run_entry(FORMS, entry[0], ["we", "like"], *entry[1:], data=data)["value"] == 1.25


def test_the_computations_over_items(run_entry):
    item = "span(-120,7,Of(S,Of(V,bound(4))),Lam(x,Of(x,Of(x,x))))"
    assert run_entry(FORMS, "G__show", item)["value"] == item
    assert run_entry(FORMS, "G__depth", item)["value"] == 2
    others = [item, item.replace("4", "5"), item.replace("V", "S"), "S"]
    assert [run_entry(FORMS, "G__eq", item, other)["value"] for other in others] == [True] + 3 * [
        False
    ]
    assert [run_entry(FORMS, "G__goal", it)["value"] for it in (item, "said(x,0,1)")] == [
        False,
        True,
    ]


def test_a_computation_builds_axioms(run_entry):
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
    assert run_entry(source, "both")["value"] == 101 * (2 * 3 + 5)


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


def test_groups_are_normalised_or_given(run_entry):
    weights = {"G.rule.one:": math.log(0.25), "G.lex.0": math.log(3 / 7)}
    expected = pytest.approx(math.log(0.2 * 0.3 + 0.8))
    assert run_entry(LABELLED, "G__run", ["a"], data=weights)["value"] == expected
    assert run_entry(LABELLED, "G__enumerate", ["a"], 2, data=weights)["value"] == expected
    assert run_entry(LABELLED, "fit", data={"s": ["a"], "p": [0.3, 0.7]})["log_joint"] == expected


def test_a_count_is_scored_as_it_is(run_entry):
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
    assert run_entry(source, "fit", data={"s": 2 * [list("aaaaa")]})["log_joint"] == 14 * 14


def test_an_empty_sentence_has_no_parse(run_entry):
    assert run_entry(LABELLED, "G__run", [])["value"] == "-inf"
    assert run_entry(LABELLED, "fit", data={"s": [], "p": [0.3, 0.7]})["log_joint"] == "-inf"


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
def test_a_file_as_people_save_it(empty, run_entry, saved):
    empty.write("my words/é.tsv", saved)
    data = {"G.lex.1": 0.5, "G.lex.2": 2.0, "G.rule.up:Lam(bound(1),bound(1))": 4.0}
    values = [
        run_entry(FILED, "G__run", [word], data=data)["value"] for word in ("red wine", "thé")
    ]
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

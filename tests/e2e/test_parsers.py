"""`parser` and `chart_fold`, from source to value, against a naive CKY."""

import itertools
import math
import random

import pytest

# A category is an atom's name, or a tuple of a constructor and its parts.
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
def test_a_parser_numbers_its_weights_as_documented(run_entry, rules, constructors, depth):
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
    value = run_entry(source, "P__run", ["b", "a", "b"], data=data)["value"]
    assert value == pytest.approx(inside([b, a, b], binary, unary, 1), rel=1e-10)


def test_the_example_parser(qvrbuild, root):
    words = ["run", root / "examples/grammars/signals.qvr", "Signals__run", '["hawk", "near"]']
    # Either call is the function, and its argument is either atom.
    assert qvrbuild(*words, "--format", "json", status=0).json["value"] == pytest.approx(
        math.log(4)
    )


@pytest.mark.parametrize("has_unary", [False, True])
def test_a_fold_is_the_inside_algorithm(run_entry, has_unary):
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
    assert run_entry(source, "P__run", tokens, *tensors)["value"] == pytest.approx(
        expected, rel=1e-10
    )
    assert not run_entry(source, "P__run", [2], *tensors, status=1)["ok"]

"""Random expressions of the algebra of tensors, typed here as docs/language/morphisms.md says."""

import math
import random
from typing import NamedTuple

SIZES = {"A": 2, "B": 3, "C": 3}
TRANSFORMATIONS = {
    "threshold": ("product_fuzzy", "boolean"),
    "boolean_embedding": ("boolean", "product_fuzzy"),
    "expectation": ("markov", "product_fuzzy"),
    "log_prob": ("product_fuzzy", "log_prob"),
    "expectation >>> threshold": ("markov", "boolean"),
    "threshold >>> expectation": (None, None),
}
SIDES = ["A", "B", "C", "AB", "BA", "AC", "AA"]


class Tensor(NamedTuple):
    """Each side is a letter for each factor."""

    domain: str
    codomain: str
    rule: str


def size(side):
    return math.prod(SIZES[letter] for letter in side)


def written(side):
    return " * ".join(side) or "1"


def leaf(rng):
    domain, codomain, x = rng.choice(SIDES), rng.choice(SIDES), rng.choice("ABC")
    return rng.choice(
        [
            *[(f"p{domain}_{codomain}", Tensor(domain, codomain, "product_fuzzy"))] * 5,
            ("pA_C", Tensor("A", "C", "product_fuzzy")),
            (f"k{domain}_{codomain}", Tensor(domain, codomain, "markov")),
            (f"identity({x})", Tensor(x, x, "product_fuzzy")),
            (f"cup({x})", Tensor("", x + x, "product_fuzzy")),
            (f"cap({x})", Tensor(x + x, "", "product_fuzzy")),
        ]
    )


def forms(rng, f, g):
    """Each is a text over `f` and `g`, whether it is well typed, and its type if so."""
    a, b, rule = f
    x = rng.choice("ABC")
    change = rng.choice(list(TRANSFORMATIONS))
    source, target = TRANSFORMATIONS[change]
    kept = b.replace(x, "")
    return [
        ("({f} >> {g})", b == g.domain and rule == g.rule, (a, g.codomain, rule)),
        ("({g} << {f})", b == g.domain and rule == g.rule, (a, g.codomain, rule)),
        ("({f} @ {g})", True, (a + g.domain, b + g.codomain, rule)),
        ("fan({f}, {g})", a == g.domain, (a, b + g.codomain, rule)),
        ("repeat({f}, 3)", a == b, f),
        ("stack({f}, 2)", a == b, f),
        ("{f}.dagger", True, (b, a, rule)),
        ("{f}.freeze", True, f),
        (f"{{f}}.trace({x})", a[:1] == b[:1] == x, (a[1:], b[1:], rule)),
        (f"{{f}}.marginalize({x})", kept not in ("", b), (a, kept, rule)),
        ("{f}.curry_right", len(a) > 1, (a[:-1], a[-1:] + b, rule)),
        ("{f}.curry_left", len(a) > 1, (a[1:], a[:1] + b, rule)),
        (f"{{f}}.change_base({change})", rule == source, (a, b, target)),
        (
            f"{{f}}.change_base(softmax({x}))",
            rule == "product_fuzzy" and x in a + b,
            (a, b, "markov"),
        ),
        (
            "{f}.change_base(bayes_invert({g}))",
            rule == "markov" and size(g.domain + g.codomain) == size(a),
            (b, a, rule),
        ),
        (
            "overlap({f}, {g})",
            (size(a), size(b), size(g.domain), size(g.codomain)) == (2, 3, 2, 3),
            ("A", "A", "real"),
        ),
    ]


def test_types_are_those_of_the_table(qvrbuild):
    rng = random.Random(5)
    lines = [f"object {name} : FinSet {count}" for name, count in SIZES.items()]
    lines += ["object Other : FinSet 7"]
    lines += [
        'contraction overlap(f : A -> B, g : A -> B) : A -> A [rule=real, wiring="at, bt -> ab"]'
    ]
    for a in SIDES:
        for b in SIDES:
            lines += [f"morphism p{a}_{b} : {written(a)} -> {written(b)} [role=parameter]"]
            lines += [f"morphism k{a}_{b} : {written(a)} -> {written(b)}"]
    named, wanted, used = [], {}, set()
    for number in range(6000):
        (f_name, f), (g_name, g) = (
            rng.choice(named) if named and rng.random() < 0.4 else leaf(rng) for _ in "fg"
        )
        if rng.random() < 0.2:
            g_name, g = f_name, f
        if "(" in f_name + g_name:  # A contraction and `bayes_invert` take only names.
            lines += [f"define f{number} = {f_name}", f"define g{number} = {g_name}"]
            f_name, g_name = f"f{number}", f"g{number}"
        position, (text, fits, result) = rng.choice(list(enumerate(forms(rng, f, g))))
        # A `let` whose declared sides are not its own gets a warning that shows them.
        text = text.format(f=f_name, g=g_name)
        lines += [f"morphism m{number} : Other -> Other [role=let] ~ {text}"]
        wanted[len(lines)] = f"`{written(result[0])} -> {written(result[1])}`" if fits else None
        used.add((position, fits))
        if fits and len(result[0] + result[1]) <= 6:
            named.append((f"m{number}", Tensor(*result)))
    result = qvrbuild("check", "/dev/stdin", "--format", "json", stdin="\n".join(lines))
    found = {
        item["line"]: item["message"].split(", ")[-1] if item["code"] == "side-ignored" else None
        for item in result.json["diagnostics"]
    }
    assert found == wanted
    assert len(used) == 2 * 16 - 3

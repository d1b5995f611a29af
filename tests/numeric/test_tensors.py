"""The values of tensors, against NumPy.

The reference keeps a tensor as one matrix, from its flattened domain to its flattened codomain. It
folds pairwise and never regroups, so it shares neither a layout nor a shortcut with qvrbuild.
"""

import functools
import itertools
import json
import math
import random
from typing import NamedTuple

import numpy as np
import pytest
from scipy import special

SIZES = {"A": 2, "B": 3, "C": 4, "D": 2, "U": 1}
OBJECTS = "".join(f"object {name} : FinSet {size}\n" for name, size in SIZES.items())


def fold(operation):
    return lambda terms: functools.reduce(operation, np.moveaxis(terms, -1, 0))


def noisy_or(a, b):
    return a + b - a * b


def bounded_sum(a, b):
    return np.minimum(a + b, 1)


def bounded_difference(a, b):
    return np.maximum(a + b - 1, 0)


class Rule(NamedTuple):
    times: object
    join: object
    unit: float | None = None
    zero: float | None = None
    body: str = ""


RULES = {
    "product_fuzzy": Rule(np.multiply, fold(noisy_or), 1, 0),
    "lukasiewicz": Rule(bounded_difference, fold(bounded_sum), 1, 0),
    "probability": Rule(np.multiply, fold(bounded_sum), 1, 0),
    "boolean": Rule(np.multiply, fold(np.maximum), 1, 0),
    "godel": Rule(np.minimum, fold(np.maximum), 1, 0),
    "markov": Rule(np.multiply, fold(np.add), 1, 0),
    "real": Rule(np.multiply, fold(np.add), 1, 0),
    "counting": Rule(np.multiply, fold(np.add), 1, 0),
    "log_prob": Rule(np.add, fold(np.logaddexp), 0, -np.inf),
    "max_plus": Rule(np.add, fold(np.maximum), 0, -np.inf),
    "tropical": Rule(np.add, fold(np.minimum), 0, np.inf),
    "reichenbach": Rule(noisy_or, fold(np.multiply), 0, 1),
    "boolean_dual": Rule(np.maximum, fold(np.multiply), 0, 1),
    "dual_lukasiewicz": Rule(bounded_sum, fold(bounded_difference), 0, 1),
    "dual_godel": Rule(np.maximum, fold(np.minimum), 0, 1),
    "material_impl": Rule(lambda a, b: 1 - a + a * b, fold(np.multiply)),
    # It obeys no law, so it shows the order of operands and terms, and each join that is taken.
    "lawless": Rule(
        lambda a, b: np.logaddexp(a, -2 * b),
        lambda t: np.tanh(t @ np.arange(1, t.shape[-1] + 1) / t.shape[-1] ** 2) + t[..., 0] / 4,
        0.75,
        -0.5,
        """ [level=algebra]
    tensor_op(a, b) = logsumexp([a, -2.0 * b])
    join(t) = tanh(sum(cumsum(0.0 * t + 1.0) * t) / square(real(length(t)))) + t[0] / 4.0
    unit = 3.0 / 4.0
    zero = -0.5""",
    ),
    "folded": Rule(
        np.subtract,
        lambda t: functools.reduce(lambda s, x: s / 2 + x * x, np.moveaxis(t, -1, 0), 0.0) / 8,
        body=""" [level=semigroupoid]
    tensor_op(a, b) = a - b
    join(t) = fold(map(t, x -> x * x), 0.0, s -> x -> s / 2.0 + x) / 8.0""",
    ),
}


def shape(side):
    return tuple(SIZES[letter] for letter in side)


def size(side):
    return math.prod(shape(side))


def written(side):
    return " * ".join(side)


class Tensor(NamedTuple):
    """Each side has a letter for each factor."""

    text: str
    domain: str
    codomain: str
    rule: str
    matrix: np.ndarray

    @property
    def array(self):
        return self.matrix.reshape(shape(self.domain + self.codomain))

    def made(self, text, domain, codomain, entries, rule=None):
        matrix = np.reshape(entries, (size(domain), size(codomain)))
        return Tensor(text, domain, codomain, rule or self.rule, matrix)

    def __rshift__(self, other):
        rule = RULES[self.rule]
        entries = rule.join(rule.times(self.matrix[:, None, :], other.matrix.T[None]))
        return self.made(f"({self.text} >> {other.text})", self.domain, other.codomain, entries)

    def __lshift__(self, other):
        return (other >> self)._replace(text=f"({self.text} << {other.text})")

    def __matmul__(self, other):
        entries = RULES[self.rule].times(self.matrix[:, None, :, None], other.matrix[:, None, :])
        sides = self.domain + other.domain, self.codomain + other.codomain
        return self.made(f"({self.text} @ {other.text})", *sides, entries)

    def fan(self, *others):
        result = self
        for other in others:
            entries = RULES[self.rule].times(result.matrix[:, :, None], other.matrix[:, None, :])
            result = self.made("", self.domain, result.codomain + other.codomain, entries)
        return result._replace(text=f"fan({', '.join(f.text for f in (self, *others))})")

    def repeat(self, count):
        result = functools.reduce(Tensor.__rshift__, [self] * count)
        return result._replace(text=f"repeat({self.text}, {count})")

    def dagger(self):
        return self.made(f"{self.text}.dagger", self.codomain, self.domain, self.matrix.T)

    def freeze(self):
        return self._replace(text=f"{self.text}.freeze")

    def trace(self, letters, name=None):
        domain, codomain = self.domain[len(letters) :], self.codomain[len(letters) :]
        blocks = self.matrix.reshape(size(letters), size(domain), size(letters), size(codomain))
        entries = RULES[self.rule].join(np.einsum("axay->xya", blocks))
        return self.made(f"{self.text}.trace({name or letters})", domain, codomain, entries)

    def marginalize(self, letters):
        kept = "".join(letter for letter in self.codomain if letter not in letters)
        axes = [len(self.domain) + i for i, each in enumerate(self.codomain) if each in letters]
        terms = np.moveaxis(self.array, axes, range(-len(axes), 0))
        entries = RULES[self.rule].join(terms.reshape(size(self.domain), size(kept), -1))
        text = f"{self.text}.marginalize({', '.join(letters)})"
        return self.made(text, self.domain, kept, entries)

    def curry_right(self):
        sides = self.domain[:-1], self.domain[-1] + self.codomain
        return self.made(f"{self.text}.curry_right", *sides, self.matrix)

    def curry_left(self):
        blocks = self.matrix.reshape(SIZES[self.domain[0]], size(self.domain[1:]), -1)
        sides = self.domain[1:], self.domain[0] + self.codomain
        return self.made(f"{self.text}.curry_left", *sides, blocks.swapaxes(0, 1))

    def changed(self, transformation, rule, entries):
        text = f"{self.text}.change_base({transformation})"
        return self.made(text, self.domain, self.codomain, entries, rule)

    def inverted(self, prior):
        joint = self.matrix.T * prior.matrix.ravel()
        text = f"{self.text}.change_base(bayes_invert({prior.text}))"
        return self.made(text, self.codomain, self.domain, joint / joint.sum(1, keepdims=True))


class Module:
    """Declarations under one rule, with their data."""

    def __init__(self, rule, seed=0):
        self.rule = rule
        self.rng = np.random.default_rng(seed)
        self.lines = [f"composition {rule}{RULES[rule].body}", OBJECTS]
        self.data = {}

    def declare(self, domain, codomain, rest, given, entries, rule=None):
        name = f"m{len(self.lines)}"
        sides = f"{written(domain)} -> {written(codomain)}"
        self.lines.append(f"morphism {name} : {sides} {rest.format(name=name)}")
        self.data[name] = given.tolist()
        matrix = entries.reshape(size(domain), size(codomain))
        return Tensor(name, domain, codomain, rule or self.rule, matrix)

    def raw(self, side):
        # Bounded sums would be all ones, and bounded differences all zeros, without a shift.
        shift = {"probability": -1.5, "lukasiewicz": 0.3, "dual_lukasiewicz": -0.3}
        return self.rng.normal(shift.get(self.rule, 0), 1.5, shape(side))

    def parameter(self, domain, codomain):
        raw = self.raw(domain + codomain)
        return self.declare(domain, codomain, "[role=parameter]", raw, special.expit(raw))

    def kernel(self, domain, codomain):
        raw = self.raw(domain + codomain)
        entries = special.softmax(raw.reshape(size(domain), -1), axis=1)
        return self.declare(domain, codomain, "[role=kernel]", raw, entries, "markov")

    def observed(self, domain, codomain, entries):
        matrix = np.reshape(entries, (size(domain), size(codomain))).astype(float)
        rest = '[role=observed] ~ from_data("{name}")'
        return self.declare(domain, codomain, rest, matrix, matrix)

    def copy(self, parameter, suffix):
        raw = self.raw(parameter.domain + parameter.codomain)
        self.data[parameter.text + suffix] = raw.tolist()
        return parameter._replace(matrix=special.expit(raw).reshape(parameter.matrix.shape))

    def diagonal(self, keyword, letters, name=None):
        rule = RULES[self.rule]
        sides = {"identity": (letters, letters), "cup": ("", letters * 2), "cap": (letters * 2, "")}
        entries = np.where(np.eye(size(letters)), float(rule.unit), float(rule.zero))
        domain, codomain = sides[keyword]
        matrix = entries.reshape(size(domain), size(codomain))
        return Tensor(f"{keyword}({name or letters})", domain, codomain, self.rule, matrix)

    def name(self, tensor):
        name = f"d{len(self.lines)}"
        self.lines.append(f"define {name} = {tensor.text}")
        return tensor._replace(text=name)

    def contract(self, wiring, sides, *arguments, inputs=None, options=None):
        """By brute force. `inputs` are the declared sides, if not those of the arguments."""
        name, rule = f"c{len(self.lines)}", RULES[self.rule]
        inputs = inputs or [(each.domain, each.codomain) for each in arguments]
        header = ", ".join(
            f"x{i} : {written(a)} -> {written(b)}" for i, (a, b) in enumerate(inputs)
        )
        options = f', wiring="{wiring}"' if options is None else options
        self.lines.append(
            f"contraction {name}({header}) : {written(sides[0])} -> {written(sides[1])} "
            f"[rule={self.rule}{options}]"
        )
        *operands, output = wiring.replace("->", ",").replace(" ", "").split(",")
        objects = dict(zip("".join(operands), "".join(map("".join, inputs)), strict=True))
        reduced = [letter for letter in objects if letter not in output]
        arrays = [
            f.matrix.reshape(shape(a + b)) for f, (a, b) in zip(arguments, inputs, strict=True)
        ]
        terms = []
        for values in np.ndindex(shape(objects[letter] for letter in [*output, *reduced])):
            at = dict(zip([*output, *reduced], values, strict=True))
            factors = [
                array[tuple(map(at.get, each))]
                for array, each in zip(arrays, operands, strict=True)
            ]
            terms.append(functools.reduce(rule.times, factors))
        entries = np.reshape(terms, (size("".join(sides)), -1))
        text = f"{name}({', '.join(each.text for each in arguments)})"
        return arguments[0].made(
            text, *sides, rule.join(entries) if reduced else entries, self.rule
        )

    @property
    def source(self):
        return "\n".join(self.lines) + "\n"


def operations(m):
    f, g, loop = m.parameter("A", "B"), m.parameter("B", "C"), m.parameter("B", "B")
    wide, square = m.parameter("AB", "ACD"), m.parameter("AD", "AD")
    yield from [f, f >> g, g << f, f >> loop >> g, f >> (loop >> g)]
    yield from [f @ g, wide @ f, f @ m.kernel("D", "C"), wide >> m.parameter("ACD", "DB")]
    yield from [f.fan(), f.fan(m.parameter("A", "CD"), f), wide.freeze()]
    yield from [loop.repeat(1), loop.repeat(2), loop.repeat(7), square.repeat(6)]
    yield loop._replace(text=f"repeat({loop.text})")
    layers = loop >> m.copy(loop, "_copy1") >> m.copy(loop, "_copy2")
    yield layers._replace(text=f"stack({loop.text}, 3)")
    yield from [wide.marginalize("C"), wide.marginalize("DA"), (wide @ square).marginalize("A")]
    yield from [wide.curry_left(), wide.curry_right(), m.parameter("ABC", "D").curry_left()]
    m.lines.append(f"morphism flat : C -> A * D [role=observed] ~ {square.text}")
    yield square.made("flat", "C", "AD", square.matrix)
    if RULES[m.rule].unit is None:
        return
    m.lines.append("object Pair : A * D")
    cup, cap, same = (m.diagonal(keyword, "B") for keyword in ["cup", "cap", "identity"])
    yield from [cup, cap, same, m.diagonal("identity", "AD", "Pair"), f >> same]
    yield from [cup >> cap, cap >> cup, (same @ cup) >> (cap @ same), (cup >> cap).repeat(3)]
    yield from [f.dagger(), wide.dagger(), cup.dagger(), wide.trace("A"), loop.trace("B")]
    yield (square @ f).trace("AD", "Pair")


def contractions(m):
    f, g, h = m.parameter("A", "B"), m.parameter("B", "C"), m.parameter("C", "D")
    other, joint = m.parameter("A", "C"), m.parameter("BC", "D")
    yield m.contract("ab, bc, cd -> ad", ("A", "D"), f, g, h, options="")
    yield m.contract("ab, ac, bcd -> ad", ("A", "D"), f, other, joint, options="")
    yield m.contract("ab, cd -> da", ("D", "A"), f, h, options=", share=[B, C]")
    yield m.contract("at, bt -> ba", ("A", "A"), f, m.parameter("A", "B"))
    yield m.contract("ab, bc -> cab", ("CA", "B"), f, g)
    yield m.contract("bcd -> db", ("D", "B"), joint)
    yield m.contract("cd, bc, ab, ac -> bd", ("B", "D"), h, g, f, other)
    yield m.contract("bxy, xy -> by", ("B", "D"), g, m.kernel("A", "D"), inputs=[("B", "AD"), "AD"])


def transformations(m):
    f = m.parameter("AB", "CB")
    if m.rule == "product_fuzzy":
        f = m.observed("AB", "CB", np.where(f.matrix < 0.1, 0, f.matrix.round(1)))
        logs = np.log(np.maximum(f.matrix, 1e-30))
        yield f.changed("threshold", "boolean", f.matrix > 0.5)
        yield f.changed("threshold >>> boolean_embedding", m.rule, f.matrix > 0.5)
        yield f.changed("material_implication", "godel", f.matrix)
        yield from [f.changed(name, name, logs) for name in ["log_prob", "max_plus"]]
        for name, axis in [("A", 0), ("B", 1), ("C", 2)]:
            yield f.changed(f"softmax({name})", "markov", special.softmax(f.array, axis))
        m.lines.append("object Both : C * A")
        yield f.changed("softmax(Both)", "markov", special.softmax(f.array, (0, 2)))
        g, prior = m.parameter("A", "B"), m.parameter("U", "A")
        soft = g.changed("", "markov", special.softmax(g.matrix, 1))
        m.lines.append(f"define turn = softmax(B) >>> bayes_invert({prior.text})")
        yield soft.inverted(prior)._replace(text=f"{g.text}.change_base(turn)")
    elif m.rule == "real":
        entries = m.raw("ABC") * 2
        entries[1, :, 2] = 0
        f = m.observed("A", "BC", entries)
        clamped, whole = entries.clip(0, 1), np.floor(entries.clip(0))
        yield f.changed("probability_clamp", "probability", clamped)
        yield f.changed("probability_clamp >>> probability_to_real", "real", clamped)
        yield f.changed("counting_from_real", "counting", whole)
        yield f.changed("counting_from_real >>> counting_to_real", "real", whole)
        for axis, name in enumerate("ABC"):
            for norm, rule, top in [(1, "markov", entries.clip(0)), (2, "real", entries)]:
                total = np.linalg.norm(top, norm, axis, keepdims=True)
                yield f.changed(f"l{norm}_normalize({name})", rule, top / (total + (total == 0)))
    else:
        k, wide = m.kernel("A", "B"), m.kernel("AB", "CD")
        yield from [k, wide, k >> m.kernel("B", "C"), k.changed("expectation", None, k.matrix)]
        doubled = m.observed("A", "B", 2 * k.matrix)
        yield doubled.changed("expectation", "product_fuzzy", doubled.matrix.clip(0, 1))
        first, second = m.kernel("U", "A"), m.kernel("U", "B")
        yield from [k.inverted(first), wide.inverted(m.parameter("B", "A"))]
        steps = f"bayes_invert({first.text}) >>> bayes_invert({second.text})"
        yield k.changed(steps, None, k.inverted(first).inverted(second).matrix)


def random_expressions(m, rng):
    sides = ["A", "B", "AB", "BA", "AA"]
    pool = [m.parameter(a, b) for a, b in itertools.product(sides, sides)]
    pool += [m.diagonal(keyword, x) for keyword in ["identity", "cup", "cap"] for x in "AB"]
    made = []
    while len(made) < 30:
        f = rng.choice(made if made and rng.random() < 0.7 else pool)
        after = [g for g in pool + made if g.domain == f.codomain] or [f.dagger()]
        beside = [g for g in pool + made if g.domain == f.domain]
        forms = [f >> rng.choice(after), f @ rng.choice(pool), f.fan(rng.choice(beside))]
        forms += [f.dagger()]
        forms += [f.curry_left(), f.curry_right()] if len(f.domain) > 1 else []
        forms += [f.repeat(rng.randint(2, 5))] if f.domain == f.codomain else []
        forms += [f.trace(f.domain[0])] if f.domain[:1] == f.codomain[:1] != "" else []
        forms += [f.marginalize(rng.choice("AB"))] if len(set(f.codomain)) > 1 else []
        chosen = rng.choice(forms)
        if len(chosen.domain + chosen.codomain) <= 5:
            made.append(m.name(chosen))
    return made


@pytest.fixture
def check(qvrbuild, tmp_path):
    """Each tensor has its entries, run from the source and, for every third, from its dump."""

    def check(module, tensors):
        tensors = [module.name(tensor) for tensor in list(tensors)]
        (tmp_path / "m.qvr").write_text(module.source)
        (tmp_path / "data.json").write_text(json.dumps(module.data))
        for position, tensor in enumerate(tensors):
            files = ["m.qvr"]
            if position % 3 == 0:
                flags = ["--stage", "qiec", "--entry", tensor.text, "--json"]
                dump = qvrbuild("dump", "m.qvr", *flags, cwd=tmp_path, status=0)
                (tmp_path / "m.json").write_text(dump.stdout)
                files.append("m.json")
            for file in files:
                flags = ["--data-file", "data.json", "--format", "json"]
                value = qvrbuild("run", file, tensor.text, *flags, cwd=tmp_path, status=0)
                np.testing.assert_allclose(
                    np.array(value.json["value"], dtype=object).astype(float),
                    tensor.array.astype(float),
                    rtol=1e-11,
                    atol=1e-13,
                    strict=True,
                    err_msg=f"{tensor.text} of\n{module.source}",
                )

    return check


@pytest.mark.parametrize("rule", RULES)
def test_each_operation(check, rule):
    module = Module(rule)
    check(module, operations(module))


@pytest.mark.parametrize("rule", [name for name, rule in RULES.items() if not rule.body])
def test_contractions(check, rule):
    module = Module(rule)
    check(module, contractions(module))


@pytest.mark.parametrize("rule", ["product_fuzzy", "real", "markov"])
def test_transformations(check, rule):
    module = Module(rule)
    check(module, transformations(module))


@pytest.mark.parametrize("rule", ["product_fuzzy", "log_prob", "real", "lawless"])
def test_random_expressions(check, rule):
    module = Module(rule)
    check(module, random_expressions(module, random.Random(rule)))


def test_copies_within_copies_have_their_own_data(check):
    m = Module("real")
    f, g = m.parameter("B", "B"), m.parameter("B", "B")
    fixed = m.observed("B", "B", m.raw("BB"))
    copies = [m.copy(f, suffix) for suffix in ["_copy0_copy1", "_copy1", "_copy1_copy1"]]
    tail = g.freeze() >> fixed
    first = f >> copies[0] >> f >> tail
    second = copies[1] >> copies[2] >> copies[1] >> tail
    text = f"stack(stack({f.text}, 2) >> {f.text} >> {tail.text}, 2)"
    check(m, [(first >> second)._replace(text=text)])


def test_boolean_powers_are_reachability(check):
    m = Module("boolean")
    step = m.observed("C", "C", np.eye(4) + np.eye(4, k=1))
    closure = step.made(f"repeat({step.text}, 9223372036854775807)", "C", "C", np.tri(4).T)
    check(m, [closure])


def test_the_gallery_contraction(qvrbuild, shared):
    rng = np.random.default_rng(0)
    raw = [rng.normal(size=each) for each in [(4, 2), (4, 2), (2, 2, 3)]]
    names = ["pred_embed", "arg_embed", "interaction"]
    data = [f"--data={name}={each.tolist()}" for name, each in zip(names, raw, strict=True)]
    path = shared / "corpus/gallery/tensor_contraction.qvr"
    result = qvrbuild("run", path, *data, "--format", "json", status=0).json
    expected = np.einsum("ib,ic,bcs->is", *map(special.expit, raw))
    np.testing.assert_allclose(result["value"], expected, rtol=1e-13)


@pytest.mark.parametrize("categories", ["B", "AD"])
def test_a_chart_reads_its_tensors(qvrbuild, categories):
    m = Module("real")
    count = size(categories)
    lex = m.parameter(categories, "B") >> m.parameter("B", "C")
    binary = m.kernel(categories, categories * 2)
    unary = m.observed(categories, categories, m.rng.random((count, count)) / 8)
    m.lines.append(
        f"define P = chart_fold(lex={lex.text}, binary={binary.text}, unary={unary.text}, start=1)"
    )
    closure = np.linalg.inv(np.eye(count) - unary.matrix)

    def inside(tokens):
        if len(tokens) == 1:
            return closure @ lex.matrix[:, tokens[0]]
        pairs = [np.kron(inside(tokens[:k]), inside(tokens[k:])) for k in range(1, len(tokens))]
        return closure @ binary.matrix @ sum(pairs)

    tokens = [3, 0, 2, 0]
    data = [f"--data={name}={entries}" for name, entries in m.data.items()]
    flags = [tokens, *data, "--format", "json"]
    result = qvrbuild("run", "/dev/stdin", "P", *flags, stdin=m.source, status=0).json
    assert result["value"] == pytest.approx(math.log(inside(tokens)[1]), rel=1e-10)

"""Seeded, well-typed programs that combine forms as no person would.

Axes are small and often of one size, so that a renderer which confuses two of them still runs,
and gives a wrong number.
"""

import itertools
import random
from typing import NamedTuple

AXES = "ABC"
# Each index input, as (its own axis, the axis that its entries are positions on).
MAPS = [("A", "B"), ("C", "A"), ("C", "B")]
ENTRYWISE = ["tanh", "sigmoid", "softplus", "abs", "sin", "relu", "softsign", "elu", "-"]
REDUCTIONS = ["sum", "sum", "mean", "logsumexp", "max", "min"]
ROWWISE = ["softmax", "log_softmax", "cumsum", "sort", "layer_norm", "rms_norm"]
HELPER = """program shifted[G : FinSet](by : Real) : G -> G
    sample raw : G <- Normal(loc=0.0, scale=1.0)
    let moved = raw + by
    return moved"""


class Bound(NamedTuple):
    """A name in scope: a Real, or an Int whose entries are positions on the axis `classes`."""

    name: str
    shape: str
    classes: str | None = None


class Writer:
    """A shape is a string of axes. Each method for a form gives None where it does not apply."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.counter = itertools.count()
        self.sizes = {axis: self.pick([1, 3, 4] if axis == "C" else [2, 3]) for axis in AXES}
        self.open = {axis for axis in AXES if self.random.random() < 0.15}
        self.lines = []

    def pick(self, choices):
        return self.random.choice(choices)

    def fresh(self, stem):
        return f"{stem}{next(self.counter)}"

    def shape(self):
        return "".join(self.pick(AXES) for _ in range(self.pick([0, 1, 1, 2])))

    def index(self, classes, shape, scope, depth=2):
        found = [each.name for each in scope if (each.classes, each.shape) == (classes, shape)]
        if shape:
            return self.pick(found) if found else None
        if depth:
            found += [
                f"{each.name}[{self.index(each.shape, '', scope, depth - 1)}]"
                for each in scope
                if each.classes == classes and len(each.shape) == 1
            ]
        return self.pick([*found * 3, "0"])

    def value(self, shape, scope, depth):
        while True:
            form = self.pick(FORMS) if depth > 0 else Writer.name
            text = form(self, shape, scope, depth - 1)
            if text is not None:
                return text

    def name(self, shape, scope, depth):
        found = [each.name for each in scope if (each.classes, each.shape) == (None, shape)]
        if shape:
            return self.pick(found) if found else self.factor(shape, scope, depth)
        return self.pick([*found * 3, "0.5", "2.0", "(-1.25)", "1.0", "0.0"])

    def operator(self, shape, scope, depth):
        shapes = self.random.sample([shape, self.pick([shape, ""])], 2)
        left, right = (self.value(each, scope, depth) for each in shapes)
        sign = self.pick("+-*/")
        return f"({left} / (1.5 + square({right})))" if sign == "/" else f"({left} {sign} {right})"

    def entrywise(self, shape, scope, depth):
        return f"({self.pick(ENTRYWISE)}({self.value(shape, scope, depth)}))"

    def factor(self, shape, scope, depth):
        if not shape:
            return None
        binder = Bound(self.fresh("i"), "", shape[0])
        body = self.value(shape[1:], [*scope, binder], depth)
        return f"(factor {binder.name} : {shape[0]} in {body})"

    def subscript(self, shape, scope, _depth):
        found = []
        for base in (each for each in scope if each.classes is None):
            for count in range(1, len(base.shape) + 1):
                picked, rest = base.shape[:count], base.shape[count:]
                leading = shape.removesuffix(rest)
                indices = [self.index(axis, leading, scope) for axis in picked]
                if shape.endswith(rest) and any(indices):
                    pairs = zip(indices, picked, strict=True)
                    text = ", ".join(each or self.index(axis, "", scope) for each, axis in pairs)
                    found.append(f"{base.name}[{text}]")
        return self.pick(found) if found else None

    def reduction(self, shape, scope, depth):
        if len(shape) > 2:
            return None
        return f"{self.pick(REDUCTIONS)}({self.value(shape + self.pick(AXES), scope, depth)})"

    def rowwise(self, shape, scope, depth):
        return f"{self.pick(ROWWISE)}({self.value(shape, scope, depth)})" if shape else None

    def matmul(self, shape, scope, depth):
        if len(shape) > 2:
            return None
        inner, cut = self.pick(AXES), self.pick([len(shape), max(len(shape) - 1, 0)])
        left = self.value(shape[:cut] + inner, scope, depth)
        return f"matmul({left}, {self.value(inner + shape[cut:], scope, depth)})"

    def window(self, shape, scope, depth):
        if not shape or shape[-1] in self.open:
            return None
        size = self.sizes[shape[-1]]
        parts = ", ".join(self.value(shape, scope, depth) for _ in range(2))
        return f"slice(concat({parts}), {self.random.randint(0, size)}, {size})"

    def listed(self, shape, scope, depth):
        if not shape or shape[0] in self.open:
            return None
        cases = [
            f"{k} -> {self.value(shape[1:], scope, depth)}" for k in range(self.sizes[shape[0]])
        ]
        return f"(factor {self.fresh('i')} : {shape[0]} in {{{', '.join(cases)}}})"

    def select(self, shape, scope, depth):
        shapes = [self.pick([shape, ""]), shape, self.pick([shape, ""])]
        test, first, second = (self.value(each, scope, depth) for each in shapes)
        return f"select({test} > 0.123, {first}, {second})"

    def integer(self, shape, scope, _depth):
        found = [each.name for each in scope if each.classes and each.shape == shape]
        operation = self.pick(["* 2", "/ 2", "% 2"])
        return f"real(({self.pick(found)} - 3) {operation})" if found else None

    def fold(self, shape, scope, depth):
        state, item = Bound(self.fresh("t"), shape), Bound(self.fresh("e"), "")
        items, first = self.value(self.pick(AXES), scope, depth), self.value(shape, scope, depth)
        step = self.value(shape, [*scope, state, item], depth - 1)
        return f"fold({items}, {first}, {state.name} -> {item.name} -> 0.5 * {state.name} + {step})"

    def map(self, shape, scope, depth):
        if not shape:
            return None
        item = Bound(self.fresh("e"), self.pick(["", self.pick(AXES)]))
        items = self.value(shape[0] + item.shape, scope, depth)
        return f"map({items}, {item.name} -> {self.value(shape[1:], [*scope, item], depth)})"

    def step(self, text, level=1):
        self.lines.append("    " * level + text)

    def let(self, text, level=1):
        name = self.fresh("v")
        self.step(f"let {name} = {text}", level)
        return name

    def argument(self, plate, scope, form="{}"):
        shape = plate[self.random.randint(0, len(plate)) :]
        return self.let(form.format(self.value(shape, scope, 3)))

    def sample(self, scope):
        name, plate = self.fresh("s"), self.shape()
        if len(plate) == 1 and self.random.random() < 0.3:
            self.step(f"sample {name} <- shifted[{plate}]({self.argument('', scope)})")
        else:
            family = self.pick(["Normal", "Cauchy", "Laplace", "Logistic"])
            law = f"{family}(loc={self.argument(plate, scope)}, scale=1.5)"
            self.step(f"sample {name} <- {law}{options(plate)}")
        scope.append(Bound(name, plate))

    def score(self, scope):
        self.step(f"score {self.fresh('w')} = {self.value('', scope, 4)}")

    def observe(self, scope):
        plate = self.shape()
        location = self.argument(plate, scope)
        scale = self.argument(plate, scope, "0.5 + sigmoid({})")
        extra = self.pick([None, f"weights={self.fresh('k')}", f"cens={self.fresh('c')}"])
        law = f"Logistic(loc={location}, scale={scale})"
        self.step(f"observe {self.fresh('y')} <- {law}{options(plate, extra)}")

    def block(self, scope):
        """One class for all, for each row, for each group, or for each group and then each pair."""
        group, rows, via = self.pick([("", "C", ""), ("A", "A", ""), ("A", "C", "iCA")])
        classes, latent, row = self.pick("AB"), self.fresh("z"), self.fresh("r")
        logits = self.let(self.value(self.pick([classes, group + classes]), scope, 3))
        over = f" [over={group}]" if group else ""
        self.step(f"marginalize {latent} : {classes} <- Categorical(logits={logits}){over}")
        own = f"{latent}[{via}[{row}]]" if via else f"{latent}[{row}]" if group else latent
        mean, level = f"x{classes}[{own}]", 2
        if via and self.random.random() < 0.4:
            inner, level, via = self.fresh("z"), 3, "[iCA, iCB]"
            self.step(f"marginalize {inner} <- Bernoulli(probs=0.3) [over=[A, B]]", 2)
            mean += f" + real({inner}[iCA[{row}] * length(xB) + iCB[{row}]])"
        rest = self.value("", [*scope, Bound(row, "", rows), Bound(own, "", classes)], 3)
        mean = self.let(f"factor {row} : {rows} in {mean} + {rest}", level)
        law = f"Normal(loc={mean}, scale=1.2)" + (f" [via={via}]" if via else "")
        self.step(f"observe {self.fresh('y')} : {rows} <- {law}", level)

    def program(self):
        scope = [Bound(f"x{shape}", shape) for shape in [*AXES, "AB"]]
        scope += [Bound(f"i{own}{classes}", own, classes) for own, classes in MAPS]
        parameters = ", ".join(
            f"{each.name} : Tensor[{'Int' if each.classes else 'Real'}]([{', '.join(each.shape)}])"
            for each in scope
        )
        # Each map is used, so that its range is known.
        self.step("score gathered = sum(xB[iAB]) + sum(xA[iCA]) + sum(xB[iCB])")
        for _ in range(self.random.randint(2, 3)):
            self.sample(scope)
        for _ in range(self.random.randint(2, 4)):
            self.pick([self.score, self.observe, self.block])(scope)
        objects = [
            f"object {axis} : FinSet {'_' if axis in self.open else size}"
            for axis, size in self.sizes.items()
        ]
        header = f"program model({parameters}) : A -> A"
        return "\n".join([*objects, HELPER, header, *self.lines, f"    return {scope[-1].name}\n"])


FORMS = [
    *[Writer.name, Writer.operator, Writer.factor, Writer.subscript] * 3,
    *[Writer.entrywise, Writer.reduction] * 2,
    *[Writer.rowwise, Writer.matmul, Writer.window, Writer.listed, Writer.select],
    *[Writer.integer, Writer.fold, Writer.map],
]


def options(plate, extra=None):
    listed = [f"iid_over=[{', '.join(plate)}]"] * bool(plate) + [extra] * bool(extra)
    return f" [{', '.join(listed)}]" if listed else ""


def random_program(seed):
    return Writer(seed).program()

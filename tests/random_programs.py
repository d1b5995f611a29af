"""Seeded, well-typed programs that combine forms as no person would.

Axes are small and often of one size, so that a renderer which confuses two of them still runs,
and gives a wrong number.
"""

import itertools
import math
import random
from typing import NamedTuple

AXES = "ABC"
# Each index input, as (its own axis, the axis that its entries are positions on).
MAPS = [("A", "B"), ("C", "A"), ("C", "B"), ("B", "A"), ("A", "A")]
# For a block: its group, the rows that it observes, and the maps from those to the group.
GROUPINGS = [
    ("", "C", []),
    ("A", "A", []),
    ("A", "C", ["iCA"]),
    ("B", "C", ["iCB"]),
    ("B", "A", ["iAB"]),
    ("AB", "C", ["iCA", "iCB"]),
]
LOCATION_FAMILIES = ["Normal", "Normal", "Cauchy", "Laplace", "Logistic"]
ENTRYWISE = ["tanh", "sigmoid", "softplus", "abs", "sin", "relu", "softsign", "elu", "-"]
REDUCTIONS = ["sum", "sum", "mean", "logsumexp", "max", "min"]
ROWWISE = ["softmax", "log_softmax", "cumsum", "sort", "layer_norm", "rms_norm"]
# Their draws may be any real number, and so suit every later use.
KERNEL_FAMILIES = ["Normal", "Normal", "Laplace", "Cauchy", "StudentT", "LogitBeta"]
SOURCES = ["linear", "linear", "mlp(2)", "mlp(3, 3)"]
ACTIVATIONS = ["tanh", "relu", "sigmoid", "softplus"]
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
        sizes = self.pick(["333", "222", "223", "233", "323", "234", "325", "421", "331"])
        self.sizes = dict(zip(AXES, map(int, sizes), strict=True))
        self.open = {axis for axis in AXES if self.random.random() < 0.15}
        self.widths = [axis for axis in AXES if axis not in self.open]
        self.declarations = []  # cells and defines
        self.lines = []
        self.spaces = set()
        self.morphisms = []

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

    def argument(self, plate, scope, form="{}", own_axes=0):
        shape = plate[self.random.randint(0, len(plate) - own_axes) :]
        return self.let(form.format(self.value(shape, scope, 3)))

    def sample(self, scope):
        name, plate = self.fresh("s"), self.shape()
        if len(plate) == 1 and self.random.random() < 0.3:
            self.step(f"sample {name} <- shifted[{plate}]({self.argument('', scope)})")
        elif plate and self.random.random() < 0.2:
            law = f"Dirichlet(concentration={self.argument(plate[-1], scope, '2.0 + tanh({})', 1)})"
            self.step(f"sample {name} <- {law}{options(plate[:-1], f'over={plate[-1]}')}")
        elif self.random.random() < 0.2:
            shape = self.argument(plate, scope, "2.0 + tanh({})")
            law = f"Kumaraswamy(concentration1={shape}, concentration0=2.0)"
            self.step(f"sample {name} <- {law}{options(plate)}")
        else:
            family = self.pick(LOCATION_FAMILIES)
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

    def space(self, shape):
        """An object as wide as the shape has entries."""
        width = math.prod(self.sizes[axis] for axis in shape)
        self.spaces.add(width)
        return f"R{width}"

    def fixed_axis(self):
        """One of a fixed size as a shape, or the shape of a scalar if there is none."""
        return self.pick([axis for axis in AXES if axis not in self.open] or [""])

    def declare(self, domain, codomain, listed, family=None):
        name = self.fresh("m")
        law = f" ~ {family}" if family else ""
        settings = options("", ", ".join(listed))
        self.morphisms.append(f"morphism {name} : {domain} -> {codomain}{settings}{law}")
        return name

    def network(self):
        latent = self.pick([[], [], ["weights=latent", "prior_scale=0.5"]])
        return [f"param_source={self.pick(SOURCES)}", *latent]

    def kernel_use(self, rows, codomain, family, scope, flattens=False):
        """A new kernel, on inputs that have the rows, or are shared by them, or are flattened."""
        maps = [each for each in scope if each.classes and each.shape == rows]
        if maps and self.random.random() < 0.3:
            index = self.pick(maps)
            return f"{self.declare(index.classes, codomain, [], family)}({index.name})"
        shapes, names = [], []
        for _ in range(self.random.randint(1, 3)):
            own = self.fixed_axis() + (self.pick(["", self.fixed_axis()]) if flattens else "")
            leading = self.pick([rows, rows, ""]) if own else ""
            shapes.append(own)
            names.append(self.let(f"tanh({self.value(leading + own, scope, 2)})"))
        domain = " * ".join(map(self.space, shapes))
        return f"{self.declare(domain, codomain, self.network(), family)}({', '.join(names)})"

    def kernel(self, scope):
        rows, width = self.pick(["", *AXES]), self.fixed_axis()
        use = self.kernel_use(rows, self.space(width), self.pick(KERNEL_FAMILIES), scope, not rows)
        name, step = self.fresh("k"), self.pick(["sample", "observe"])
        self.step(f"{step} {name}{f' : {rows}' if rows else ''} <- {use}")
        if width:
            scope.append(Bound(self.let(f"tanh({name})"), rows + width))
        else:
            self.step(f"score {self.fresh('w')} = {'sum(' if rows else '('}sum(tanh({name})))")

    def function(self, scope):
        shapes = [self.pick(["", self.fixed_axis()]) for _ in range(self.random.randint(1, 2))]
        width = self.fixed_axis()
        listed = ["role=function", *self.network(), f"output={self.pick(ACTIVATIONS)}"]
        listed += [f"activation={self.pick(ACTIVATIONS)}"] * ("mlp" in listed[1])
        name = self.declare(" * ".join(map(self.space, shapes)), self.space(width), listed)
        value = self.let(f"{name}({', '.join(self.value(each, scope, 2) for each in shapes)})")
        scope.append(Bound(value, width if width and self.sizes[width] > 1 else ""))
        self.step(f"score {self.fresh('w')} = {'sum' if scope[-1].shape else ''}({value})")

    def attention(self, scope):
        length, width, result = self.pick(AXES), self.fixed_axis(), self.fixed_axis()
        if not width:
            return
        space, model = self.space(width), self.space(result + width)
        place = self.declare(space, space, ["role=function", "param_source=positions(12)"])
        listed = ["role=function", "param_source=self_attention"]
        listed += [f"heads={self.pick([1, self.sizes[result], self.sizes[width]])}"]
        attend = self.declare(space, model, [*listed, f"causal={self.pick(['true', 'false'])}"])
        whole = self.let(f"{attend}({place}({self.value(length + width, scope, 2)}))")
        scope.append(Bound(self.let(f"slice({whole}, 0, {self.sizes[width]})"), length + width))
        self.step(f"score {self.fresh('w')} = sum(sum(sin({whole})))")

    def prior(self, group, scope, level):
        """The words between a block's latent and its options, and its axis of classes if any."""
        own = self.pick(["", group]) if len(group) < 2 else ""
        if self.random.random() < 0.3:
            return f"<- Bernoulli(logits={self.let(self.value(own, scope, 2), level)})", None
        classes = self.pick("AB")
        if level == 1 and self.random.random() < 0.2:
            return f": {classes} <- {self.kernel_use(own, classes, 'Categorical', scope)}", classes
        keyword, form = self.pick([("logits", "{}"), ("probs", "0.1 + sigmoid({})")])
        weights = self.let(form.format(self.value(own + classes, scope, 2)), level)
        return f": {classes} <- Categorical({keyword}={weights})", classes

    def observe_in_block(self, grouping, reads, scope, level):
        """`reads` has, for each latent so far, how a row reads it and its axis of classes."""
        _, rows, maps = grouping
        inner = [Bound(read, "", classes) for read, classes in reads if classes]
        terms = [f"x{classes}[{read}]" if classes else f"real({read})" for read, classes in reads]
        rest = self.value("", [*scope, Bound("row", "", rows), *inner], 2)
        mean = self.let(f"factor row : {rows} in {' + '.join(terms)} + {rest}", level)
        law = f"{self.pick(LOCATION_FAMILIES)}(loc={mean}, scale=1.2)"
        via = f"via={listing(maps)}" if maps else None
        self.step(f"observe {self.fresh('y')} : {rows} <- {law}{options('', via)}", level)

    def block(self, scope, grouping=None, reads=(), level=1):
        """One inside it has the same groups, or a product of them, or any if this has none."""
        group, rows, maps = grouping = grouping or self.pick(GROUPINGS)
        latent = self.fresh("z")
        law, classes = self.prior(group, scope, level)
        listed = [f"over={listing(group)}"] * bool(group)
        listed += self.pick([[], [], [], [], ["reduction=sum"], ["reduction=mean"]])
        self.step(f"marginalize {latent} {law}{options('', ', '.join(listed))}", level)
        position = " * length(xB) + ".join(f"{each}[row]" for each in maps) or "row"
        reads = [*reads, (f"{latent}[{position}]" if group else latent, classes)]
        nests = level < 3 and self.random.random() < 0.55
        if not nests or self.random.random() < 0.5:
            self.observe_in_block(grouping, reads, scope, level + 1)
        if nests:
            finer = [each for each in GROUPINGS if group in each[0] and each[1] == rows]
            self.block(scope, self.pick(finer), reads, level + 1)

    def define(self, expression):
        name = self.fresh("d")
        self.declarations.append(f"define {name} = {expression}")
        return name

    def link(self, domain, codomain, families=("Normal", "Laplace", None)):
        family = self.pick(families)
        listed = self.network() + ["role=function"] * (family is None)
        sides = " * ".join(map(self.space, domain)), self.space(codomain)
        return self.declare(*sides, listed, family)

    def links(self, domain, codomain, depth):
        """A morphism expression between two spaces."""
        middle, left, right = (self.pick(self.widths) for _ in range(3))
        form = self.pick(["one", ">>", "<<", "stack", "repeat", "fan", "@"]) if depth else "one"
        if form == "one":
            return self.link(domain, codomain)
        if form in ("stack", "repeat"):
            loop = f"{form}({self.links(domain, domain, depth - 1)}, 2)"
            return f"({loop} >> {self.link(domain, codomain)})"
        first = self.links(domain, middle, depth - 1)
        if form in (">>", "<<"):
            second = self.links(middle, codomain, depth - 1)
            return f"({first} >> {second})" if form == ">>" else f"({second} << {first})"
        fan = f"fan({first}, {self.link(domain, left)})"
        if form == "fan":
            return f"({fan} >> {self.link(middle + left, codomain)})"
        # The two sides take the widths in the other order, so the value is cut anew.
        product = f"({self.links(left, right, depth - 1)} @ {self.link(middle, left)})"
        return f"({fan} >> {product} >> {self.link(right + left, codomain)})"

    def chain(self, scope):
        domain, middle, codomain = (self.pick(self.widths) for _ in range(3))
        links = f"{self.links(domain, middle, 2)} >> {self.link(middle, codomain, ['Normal'])}"
        drawn = f"{self.define(links)}({self.bounded(domain, scope)})"
        if self.random.random() < 0.5:
            self.step(f"observe {self.fresh('y')} <- {drawn}")
        else:
            scope.append(Bound(self.fresh("s"), codomain))
            self.step(f"sample {scope[-1].name} <- {drawn}")

    def bounded(self, shape, scope):
        return self.let(f"tanh({self.value(shape, scope, 2)})")

    def cell(self, entry, state, scope, write_steps):
        """`write_steps` takes the cell's scope, and gives what the cell returns."""
        outer, self.lines = self.lines, []
        result = write_steps([*scope, entry, state])
        kind = state.classes or self.space(state.shape)
        header = f"({entry.name}, {state.name}) : {self.space(entry.shape)} * {kind} -> {kind}"
        name = self.fresh("cell")
        self.declarations += [f"program {name}{header}", *self.lines, f"    return {result}"]
        self.lines = outer
        return name

    def one_scan(self, width, state, scope, outputs, nests):
        def write_steps(inner):
            before = inner[-1].name
            forms = [self.sample, self.sample, self.observe, self.score, self.block, self.kernel]
            for _ in range(self.random.randint(1, 2)):
                self.pick(forms + [lambda each: self.scan(each, False)] * nests)(inner)
            return self.let(f"0.5 * {before} + tanh({self.value(state, inner, 3)})")

        leading = ""
        if self.random.random() < 0.3:
            width, given = self.pick(self.widths), width
            leading = f"{self.links(given, width, 1)} >> "
        if self.random.random() < 0.25:
            cell = self.link(width + state, state)
        else:
            entry, before = Bound(self.fresh("e"), width), Bound(self.fresh("h"), state)
            cell = self.cell(entry, before, scope, write_steps)
        start = self.pick(["zeros", "learned", None]) or self.bounded(state, scope)
        order = self.pick(["false", "false", "true"])
        return f"{leading}scan({cell}, init={start}, outputs={outputs}, reverse={order})"

    def scan(self, scope, nests=True):
        """A cell reads all that is in scope, so it may be well typed only where it is scanned."""
        time = self.pick(AXES)
        width, middle, state = (self.pick(self.widths) for _ in range(3))
        sequence, outputs = self.bounded(time + width, scope), self.pick(["last", "all"])
        lower = ""
        if self.random.random() < 0.25:
            lower = f"{self.one_scan(width, middle, scope, 'all', nests)} >> "
            width = middle
        links = lower + self.one_scan(width, state, scope, outputs, nests)
        scope.append(Bound(self.fresh("s"), time * (outputs == "all") + state))
        self.step(f"sample {scope[-1].name} <- {self.define(links)}({sequence})")
        self.step(f"score {self.fresh('w')} = sum({'sum' * (outputs == 'all')}({scope[-1].name}))")

    def marginal_scan(self, scope):
        width, classes = self.pick(self.widths), self.pick("AB")

        def write_steps(inner):
            latent = Bound(self.fresh("z"), "", classes)
            logits = self.let(
                f"x{classes} * real({inner[-1].name}) + {self.value(classes, inner, 2)}"
            )
            self.step(f"marginalize {latent.name} : {classes} <- Categorical(logits={logits})")
            mean = self.let(f"x{classes}[{latent.name}] + {self.value('', [*inner, latent], 2)}", 2)
            law = f"{self.pick(LOCATION_FAMILIES)}(loc={mean}, scale=1.2)"
            self.step(f"observe {self.fresh('y')} <- {law}", 2)
            return latent.name

        sequence = self.bounded(self.pick(AXES) + width, scope)
        start = self.let(f"softmax({self.bounded(classes, scope)})")
        entry, before = Bound(self.fresh("e"), width), Bound(self.fresh("h"), "", classes)
        cell = self.cell(entry, before, scope, write_steps)
        scan = f"scan({cell}, init={start}, reverse={self.pick(['false', 'true'])})"
        self.step(f"sample {self.fresh('s')} <- {self.define(scan)}({sequence})")

    def program(self):
        scope = [Bound(f"x{shape}", shape) for shape in [*AXES, "AB"]]
        scope += [Bound(f"i{own}{classes}", own, classes) for own, classes in MAPS]
        parameters = ", ".join(
            f"{each.name} : Tensor[{'Int' if each.classes else 'Real'}]([{', '.join(each.shape)}])"
            for each in scope
        )
        # Each map is used, so that its range is known.
        sums = [f"sum(x{classes}[i{own}{classes}])" for own, classes in MAPS]
        self.step(f"score gathered = {' + '.join(sums)}")
        for _ in range(self.random.randint(2, 3)):
            self.sample(scope)
        for _ in range(self.pick([0, 1, 1, 2])):
            self.pick([self.kernel, self.kernel, self.function, self.attention])(scope)
        for _ in range(self.random.randint(2, 4)):
            self.pick([self.score, self.observe, self.block, self.block])(scope)
        if self.widths and self.random.random() < 0.6:
            self.pick([self.chain, self.scan, self.scan, self.marginal_scan])(scope)
        objects = [
            f"object {axis} : FinSet {'_' if axis in self.open else size}"
            for axis, size in self.sizes.items()
        ]
        objects += [f"object R{width} : Real {width}" for width in sorted(self.spaces)]
        objects += self.morphisms
        model = [
            f"program model({parameters}) : A -> A",
            *self.lines,
            f"    return {scope[-1].name}",
        ]
        return "\n".join([*objects, HELPER, *self.declarations, *model, ""])


FORMS = [
    *[Writer.name, Writer.operator, Writer.factor, Writer.subscript] * 3,
    *[Writer.entrywise, Writer.reduction] * 2,
    *[Writer.rowwise, Writer.matmul, Writer.window, Writer.listed, Writer.select],
    *[Writer.integer, Writer.fold, Writer.map],
]


def listing(names):
    return names[0] if len(names) == 1 else f"[{', '.join(names)}]"


def options(plate, extra=None):
    listed = [f"iid_over=[{', '.join(plate)}]"] * bool(plate) + [extra] * bool(extra)
    return f" [{', '.join(listed)}]" if listed else ""


def random_program(seed):
    return Writer(seed).program()

# ruff: noqa: F401
# mypy: allow-subclassing-any, allow-untyped-decorators
"""The helpers of generated PyMC models. Each model gets only those that it uses.

renderers/common/python.h says what form this file must keep.
"""

import functools
import inspect
import math
import warnings
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from pymc.distributions import transforms

from renderers.common.python.prelude import _checked, _demand, _recur, _row


def _in_doubles(function: Any) -> Any:
    """Give the function's literals 64 bits. PyTensor would make 2.0 a float32 and 100 an int8."""
    return pytensor.config.change_flags(cast_policy="numpy+floatX")(function)


def _input(name: str, value: Any, dtype: type, shape: tuple[int, ...], **bounds: float) -> Any:
    """Check an input and make it a tensor, in which PyMC will not take NaN for a missing value."""
    return pt.constant(_checked(name, value, dtype, shape, **bounds), name=name)


def _require(holds: Any, message: str) -> None:
    _demand(holds.eval(mode=pytensor.compile.Mode("py", None)), message)


def _truth(value: Any) -> Any:
    """As a tensor. PyTensor takes Python's numbers, but not its True and False."""
    return pt.as_tensor(np.array(value) if isinstance(value, bool) else value)


def _settled(value: Any) -> Any:
    """As a constant, unless it depends on a random variable's generator, or on a scan's step."""
    value = pt.as_tensor(value)
    for source in pytensor.graph.ancestors([value]):
        is_open = source.owner is None and not isinstance(source, pytensor.graph.Constant)
        if is_open or hasattr(source.tag, "is_random"):
            value.tag.is_random = True  # which cuts the next search short
            return value
    if value.owner is None:
        return value
    return pt.constant(value.eval(mode=pytensor.compile.Mode("py", None)))


def _run(function: Any, *arguments: Any) -> Any:
    """Unroll a function. Only what depends on random variables is left in the graph."""

    def settle(value: Any) -> Any:
        return _settled(value) if isinstance(value, pt.TensorVariable) else value

    return _recur(function, *arguments, settle=settle)


def _model(coords: dict[str, Any]) -> Any:
    """An empty model whose dimensions have these levels or sizes.

    They are fixed, so PyMC refuses a trace of other sizes where it would draw from the prior.
    """
    model = pm.Model()
    for name, given in coords.items():
        levels = given if isinstance(given, list) else range(given)
        model.add_coord(name, levels, length=pt.constant(len(levels)))
    return model


def _observe(name: str, law: Any, value: Any, dims: Any = None) -> None:
    """Observe a computed value. If it depends on a random variable, PyMC needs a Potential."""
    value = pt.as_tensor(value)
    if pm.pytensorf.rvs_in_graph(value):
        pm.Potential(name, pm.logp(law, value))
    else:
        dims = (dims,) if isinstance(dims, str) else dims
        pm.modelcontext(None).register_rv(law, name, observed=value, dims=dims)


def _lacks(*observations: Any) -> bool:
    return any(each is None for each in observations)


def _as_read(site: Any, predicts: bool) -> Any:
    """An observation as later steps see it. PyMC draws the variable anew even if it is given.

    That is right for a replica of all the data, but not for predicting one part from another.
    """
    model = pm.modelcontext(None)
    return model.rvs_to_values[site] if predicts and site in model.observed_RVs else site


def _at_data(value: Any) -> Any:
    """The value at the observations that are given, and never at new draws of them."""
    model, value = pm.modelcontext(None), pt.as_tensor(value)
    copies = {each: model.rvs_to_values[each] for each in model.observed_RVs}
    options = {"copy_inputs": False, "copy_orphans": False, "memo": copies}
    return pytensor.graph.basic.clone_get_equiv(model.basic_RVs, [value], **options)[value]


def _clipped(count: Any, lower: Any = None, upper: Any = None) -> Any:
    """A count as the rest of the model sees it. Metropolis also tries impossible ones."""
    count = count if lower is None else pt.maximum(count, lower)
    return count if upper is None else pt.minimum(count, upper)


def _provided(holds: Any, value: Any, message: str) -> Any:
    """The value, whose evaluation raises unless every entry of `holds` is true."""
    return pytensor.raise_op.CheckAndRaise(ValueError, message)(value, pt.all(holds))


def _subscript(index: Any, size: Any, name: str) -> Any:
    """Check an index, which PyTensor would count from the end if it were negative."""
    index = pt.as_tensor(index)
    return _provided((index >= 0) & (index < size), index, f"a subscript of {name} is out of range")


def _quotient(x: Any, y: Any) -> Any:
    """The quotient of integers, rounded toward zero."""
    y = _provided(pt.neq(y, 0), pt.as_tensor(y), "a divisor must not be 0")
    return pt.abs(x) // pt.abs(y) * pt.sign(x) * pt.sign(y)


def _remainder(x: Any, y: Any) -> Any:
    """The remainder of integers, with the sign of x."""
    return x - y * _quotient(x, y)


def _array(items: list[Any]) -> Any:
    """A tensor from nested lists, whose items may be numbers in one row and tensors in another."""
    return pt.as_tensor([_array(item) if isinstance(item, list) else item for item in items])


def _sum_by(values: Any, keys: Any, count: Any) -> Any:
    """The sum of the rows that have each key."""
    return pt.zeros((count, *tuple(values.shape)[1:]), values.dtype)[keys].inc(values)


def _nearest_tensors(variables: Any) -> Any:
    """Those that are tensors, and the tensors from which the others, such as slices, are made."""
    for each in variables:
        if each.owner is not None and not isinstance(each, pt.TensorVariable):
            yield from _nearest_tensors(each.owner.inputs)
        elif not isinstance(each, pytensor.graph.Constant):
            yield each


def _scan(step: Any, first: Any, sequences: Any, length: Any = None) -> Any:
    """The last state, and a stack of what is kept. `step(state, rows)` gives one of each.

    Scan would copy the random variables that the step reads into the loop, unless they are passed.
    """
    first, several = pt.as_tensor(first), isinstance(sequences, tuple)
    if not several:
        sequences = [pt.arange(length) if sequences is None else sequences]
    rows, state = [each[0].type() for each in sequences], first.type()
    after, kept = step(state, rows if several else rows[0])
    shares = kept if isinstance(kept, tuple) else () if kept is None else (kept,)
    results = [pt.as_tensor(each) for each in (after, *shares)]
    read = pytensor.graph.traversal.truncated_graph_inputs(results, [*rows, state])
    fixed = [each for each in dict.fromkeys(_nearest_tensors(read)) if each not in (*rows, state)]
    # A generator must be carried like the state, or every visit would draw the same noise.
    rngs = [each for each in fixed if isinstance(each.type, pt.random.type.RandomType)]
    fixed = [each for each in fixed if each not in rngs]
    inputs = [*rows, state, *rngs, *fixed]
    # Scan wants both states to know the same sizes to be 1.
    ones = np.flatnonzero(np.logical_or(first.broadcastable, results[0].broadcastable)).tolist()

    def turn(*passed: Any) -> Any:
        copies = dict(zip(inputs, passed, strict=True))
        pytensor.graph.basic.clone_get_equiv(inputs, results, copy_orphans=False, memo=copies)
        after, *shares = outputs = [copies[each] for each in results]
        used = pm.pytensorf.collect_default_updates(outputs, inputs=passed, must_be_shared=False)
        return [pt.specify_broadcastable(after, *ones), *(used[copies[r]] for r in rngs), *shares]

    starts = [pt.specify_broadcastable(first, *ones), *rngs, *[None] * len(shares)]
    arrays = pytensor.scan(turn, sequences, starts, fixed, return_updates=False)
    arrays = arrays if len(starts) > 1 else [arrays]
    stacks = arrays[1 + len(rngs) :]
    return arrays[0][-1], stacks[0] if len(stacks) == 1 else stacks


def _held(x: Any, edge: float = 0.0) -> Any:
    """x, without the NaN that would be its gradient on an edge. Rewrites would drop `zero_grad`."""
    return pt.where(pt.eq(x, edge), edge, x)


def _chance(p: Any) -> Any:
    return _held(_held(p), 1.0)


def _shares(weights: Any) -> Any:
    return _held(weights / pt.sum(weights, axis=-1, keepdims=True))


def _log(x: Any) -> Any:
    """The log of a probability. At 0 its gradient is 0, so an impossible case spoils no other."""
    return pt.log(_held(x))


def _xlogy(x: Any, y: Any) -> Any:
    """x * log(y), which is 0 when both are."""
    return x * _log(pt.where(pt.eq(x, 0) & pt.eq(y, 0), 1.0, y))


def _extreme(pick: Any, x: Any, axis: Any = None) -> Any:
    """`pt.min` or `pt.max`, whose own gradient goes in full to each of several equal entries."""
    x = pt.as_tensor(x)
    if x.dtype != "float64":
        return pick(x, axis=axis)
    best = pytensor.gradient.disconnected_grad(pick(x, axis=axis, keepdims=True))
    is_best = pt.eq(x, best)
    zeros = pt.where(is_best & ~pt.isinf(best), x - best, 0.0)
    return pt.sum(best, axis=axis) + pt.sum(zeros, axis=axis) / pt.sum(is_best, axis=axis)


def _logsumexp(x: Any, axis: Any = None) -> Any:
    """PyTensor's own overflows until it is rewritten, and has no gradient if all is impossible."""
    top = pytensor.gradient.disconnected_grad(pt.max(x, axis=axis, keepdims=True))
    top = pt.where(pt.isinf(top), 0.0, top)
    return _log(pt.sum(pt.exp(x - top), axis=axis)) + pt.sum(top, axis=axis)


def _log_ndtr(x: Any) -> Any:
    """The log of the normal CDF, from the nearer tail."""
    is_low = pt.lt(x, 0)
    depth = pt.where(is_low, -x, x) / math.sqrt(2)
    tail = pt.log(pt.erfcx(depth) / 2) - pt.square(depth)
    return pt.where(is_low, tail, pt.log1p(-pt.erfc(depth) / 2))


def _is_simplex(x: Any) -> Any:
    return pt.all(x > 0, axis=-1) & (pt.abs(pt.sum(x, axis=-1) - 1) <= 1e-6)


def _is_composition(x: Any, total: Any) -> Any:
    return pt.all(x >= 0, axis=-1) & pt.eq(pt.sum(x, axis=-1), total)


def _is_correlation_factor(x: Any) -> Any:
    is_unit = pt.abs(pt.sum(pt.square(x), axis=-1) - 1) <= 1e-6
    is_lower = pt.all(pt.eq(x, pt.tril(x)), axis=-1)
    return pt.all(is_unit & is_lower & (pt.diagonal(x, axis1=-2, axis2=-1) > 0), axis=-1)


def _is_positive_definite(x: Any) -> Any:
    has_factor = pt.invert(pt.isnan(pt.linalg.cholesky(x)))
    return pt.all(has_factor & pt.isclose(x, x.mT, rtol=1e-6), axis=(-2, -1))


def _logp(law: Any, value: Any, inside: Any) -> Any:
    """A log density that is minus infinity, with a gradient of 0, outside the support."""
    inside = pt.as_tensor(inside)
    rank, start = law.owner.op.ndim_supp, pm.distributions.distribution.support_point
    # The start of a law over matrices may be a random draw.
    harmless = pt.eye(pt.shape(value)[-1]) if rank == 2 else start(law)
    point = pt.where(pt.shape_padright(inside, rank), value, harmless)
    return pt.where(inside, pm.logp(law, point), -np.inf)


class _Between(transforms.Transform):
    """For a `_Law`, whose bounds are its inputs at `place` and after, and hold for a whole event.

    PyMC's own Interval has no gradient where a bound turns out to be infinite.
    """

    name = "interval"

    def __init__(self, place: int, event_rank: int) -> None:
        self.place, self.event_rank = place, event_rank

    def choose(self, inputs: Any, cases: Any) -> Any:
        """The one of `cases(low, high, width)` for both bounds, the lower, the upper or neither."""
        low, high = (pt.shape_padright(inputs[self.place + i], self.event_rank) for i in (0, 1))
        has_low, has_high = low > -np.inf, high < np.inf
        low, high = pt.where(has_low, low, 0.0), pt.where(has_high, high, 0.0)
        both, above, below, free = cases(low, high, pt.where(has_low & has_high, high - low, 1.0))
        return pt.where(has_low, pt.where(has_high, both, above), pt.where(has_high, below, free))

    def forward(self, x: Any, *inputs: Any) -> Any:
        def cases(low: Any, high: Any, _: Any) -> Any:
            return pt.log(x - low) - pt.log(high - x), pt.log(x - low), pt.log(high - x), x

        return self.choose(inputs, cases)

    def backward(self, u: Any, *inputs: Any) -> Any:
        def cases(low: Any, high: Any, width: Any) -> Any:
            return low + width * pt.sigmoid(u), low + pt.exp(u), high - pt.exp(u), u

        return self.choose(inputs, cases)

    def log_jac_det(self, u: Any, *inputs: Any) -> Any:
        def cases(_low: Any, _high: Any, width: Any) -> Any:
            return pt.log(width) - pt.softplus(u) - pt.softplus(-u), u, u, pt.zeros_like(u)

        return pt.sum(self.choose(inputs, cases), axis=tuple(range(-self.event_rank, 0)))


class _CorrelationFactor(transforms.Transform):
    """Free entries below a diagonal of ones, with each row then scaled to length 1."""

    name = "correlation"

    def __init__(self, side: int) -> None:
        self.side = side
        self.below = (..., *np.tril_indices(side, -1))

    def forward(self, value: Any, *_: Any) -> Any:
        return (value / pt.diagonal(value, axis1=-2, axis2=-1)[..., None])[self.below]

    def backward(self, value: Any, *_: Any) -> Any:
        shape = (*tuple(value.shape)[:-1], self.side, self.side)
        rows = pt.zeros(shape)[self.below].set(value) + np.eye(self.side)
        return rows / pt.sqrt(pt.sum(pt.square(rows), axis=-1, keepdims=True))

    def log_jac_det(self, value: Any, *_: Any) -> Any:
        diagonal = pt.diagonal(self.backward(value), axis1=-2, axis2=-1)
        return pt.sum((np.arange(self.side) + 2.0) * pt.log(diagonal), axis=-1)


class _PositiveDefinite(transforms.Transform):
    """The lower triangle of the Cholesky factor, with the logs of its diagonal."""

    name = "cholesky"

    def __init__(self, side: int) -> None:
        rows, columns = np.tril_indices(side)
        self.side = side
        self.lower = (..., rows, columns)
        self.diagonal = (..., np.flatnonzero(rows == columns))

    def forward(self, value: Any, *_: Any) -> Any:
        diagonal = pt.linalg.cholesky(value)[self.lower][self.diagonal]
        return diagonal.set(pt.log(diagonal))

    def backward(self, value: Any, *_: Any) -> Any:
        entries = value[self.diagonal].set(pt.exp(value[self.diagonal]))
        factor = pt.zeros((*tuple(value.shape)[:-1], self.side, self.side))[self.lower].set(entries)
        return factor @ factor.mT

    def log_jac_det(self, value: Any, *_: Any) -> Any:
        powers = self.side + 1.0 - np.arange(self.side)
        return pt.sum(powers * value[self.diagonal] + np.log(2), axis=-1)


def _in_rows(arrays: Any, ranks: Any, size: Any = None) -> tuple[Any, Any, list[Any]]:
    """The batch shape of arrays with these ranks; its size; and each array in that many rows."""
    shapes = [
        [known or array.shape[axis] for axis, known in enumerate(array.type.shape)]
        for array in arrays
    ]
    parts = [
        (shape[: len(shape) - rank], shape[len(shape) - rank :])
        for shape, rank in zip(shapes, ranks, strict=False)
    ]
    batches = [batch for batch, _ in parts] if size is None else [size]
    # Every symbolic size makes the graph slower to build.
    if all(isinstance(each, int) for batch in batches for each in batch):
        batch = np.broadcast_shapes(*batches)
    else:
        batch = pt.extra_ops.broadcast_shape(*batches, arrays_are_shapes=True)
    count = math.prod(batch)
    pairs = zip(arrays, parts, strict=False)
    return (
        batch,
        count,
        [pt.broadcast_to(a, (*batch, *own)).reshape((count, *own)) for a, (_, own) in pairs],
    )


class _Law:
    """A family that PyMC lacks. It is called as PyMC's own are, and gives a `pm.CustomDist`.

    A subclass has the `ranks` of its parameters, the `element` type of a draw, and the functions
    `density` and `draw`, whose arrays all have one leading axis of rows.
    """

    ranks: tuple[int, ...]
    element: type
    density: Any
    draw: Any

    def __new__(cls, name: str, *parameters: Any, dims: Any = (), **options: Any) -> Any:
        dims = (dims,) if isinstance(dims, str) else dims
        shape = tuple(len(pm.modelcontext(None).coords[dim]) for dim in dims)
        custom = functools.partial(pm.CustomDist, name, dims=dims or None)
        return cls.make(custom, parameters, shape, **options)

    @classmethod
    def dist(cls, *parameters: Any, **options: Any) -> Any:
        return cls.make(pm.CustomDist.dist, parameters, None, **options)

    @classmethod
    def make(cls, custom: Any, parameters: Any, shape: Any, **options: Any) -> Any:
        extents, event = options.pop("extents", ()), options.pop("event", ())
        inputs = list(parameters)
        is_bounded = "lower" in options or "upper" in options
        if is_bounded:
            # A transform sees only the inputs, which come after the size.
            options["default_transform"] = _Between(1 + len(inputs), len(event))
            inputs += [options.pop("lower", -np.inf), options.pop("upper", np.inf)]

        @_in_doubles
        def logp(value: Any, *inputs: Any) -> Any:
            point = pt.eq(value, 1) if cls.element is bool else value
            batch, count, (x, *rows) = _in_rows([point, *inputs], [len(event), *cls.ranks])
            density = cls.density(count, *extents, *rows, x).reshape(batch)
            return density if point is value else pt.where(pt.eq(value, point), density, -np.inf)

        @_in_doubles
        def draw(*inputs: Any, noise: Any = lambda law: law) -> Any:
            size = tuple(inputs[-1]) if isinstance(inputs[-1], pt.TensorVariable) else None
            size = size if shape is None else shape[: len(shape) - len(event)]
            batch, count, rows = _in_rows(inputs[:-1], cls.ranks, size)
            draws = cls.draw(noise, count, *extents, *rows).reshape((*batch, *event))
            return draws.astype("float64" if cls.element is float else "int64")

        def support_point(variable: Any, size: Any, *inputs: Any) -> Any:
            """What the sampler makes of typical noise or, if no chain can start there, a draw."""
            centre = draw(*inputs, size, noise=pm.distributions.distribution.support_point)
            is_start = pt.abs(logp(centre, *inputs)) < np.inf
            if is_bounded:
                # A bound may have a density, but the transform takes it to infinity.
                low, high = (pt.shape_padright(end, len(event)) for end in inputs[-2:])
                is_start &= pt.all((low < centre) & (centre < high), tuple(range(-len(event), 0)))
            return pt.where(pt.shape_padright(is_start, len(event)), centre, variable)

        ranks = [*cls.ranks, 0, 0][: len(inputs)]
        options |= {"dist": draw, "logp": logp, "support_point": support_point}
        options |= {"ndims_params": ranks, "ndim_supp": len(event), "class_name": cls.__name__}
        return custom(*inputs, **options)


class _Path(_Law):
    """The law of all that a scan draws at one site. It has no batch, so just one row."""

    path_density: Any
    draw_path: Any

    @classmethod
    def density(cls, _: Any, *given: Any) -> Any:
        return cls.path_density(*_row(given, 0))[None]

    @classmethod
    def draw(cls, noise: Any, _: Any, *given: Any) -> Any:
        return cls.draw_path(noise, *_row(given, 0))[None]


class _Joint:
    """The law of a whole observation, as a `pm.CustomDist` whose `logp` gives its terms.

    A subclass has the `element` type of a value, a `density` and, if it can, a `draw`.
    """

    element: type
    density: Any
    draw: Any = None

    def __new__(
        cls, name: str, *given: Any, extents: Any = (), event: Any = (), **site: Any
    ) -> Any:
        site.pop("terms", None)
        dtype = "float64" if cls.element is float else "int64"

        @_in_doubles
        def logp(value: Any, *inputs: Any) -> Any:
            point = pt.specify_shape(value, event) if event else value
            return cls.density(*extents, *inputs, pt.eq(point, 1) if cls.element is bool else point)

        @_in_doubles
        def draw(*inputs: Any) -> Any:
            if cls.draw is None:
                noise = pm.Normal.dist(size=event)
                return _provided(pt.isnan(noise), noise, f"{name} cannot be drawn").astype(dtype)
            return cls.draw(lambda law: law, *extents, *inputs[:-1]).astype(dtype)

        inputs = [_truth(each) for each in given]
        site |= {"ndims_params": [each.ndim for each in inputs], "ndim_supp": len(event)}
        return pm.CustomDist(name, *inputs, dist=draw, logp=logp, class_name=cls.__name__, **site)


class _LKJCholesky(_Law):
    """The Cholesky factor of a correlation matrix. PyMC's own LKJ laws are of other matrices."""

    ranks, element = (0,), float

    @classmethod
    def make(cls, custom: Any, parameters: Any, shape: Any, **options: Any) -> Any:
        side = options.pop("side")
        if shape is not None and options.get("observed") is None:
            options["default_transform"] = _CorrelationFactor(side)
        options |= {"extents": (side,), "event": (side, side)}
        return super().make(custom, parameters, shape, **options)

    @staticmethod
    def density(_: Any, side: int, concentration: Any, x: Any) -> Any:
        row = np.arange(1.0, side)
        shape = concentration[:, None] + (side - 1 - row) / 2
        area = pt.gammaln(shape) - pt.gammaln(shape + row / 2) + row / 2 * math.log(math.pi)
        diagonal = pt.diagonal(x, axis1=1, axis2=2)[:, 1:]
        return pt.sum((2 * shape - 2) * pt.log(diagonal) - area, axis=1)

    @staticmethod
    def draw(noise: Any, rows: Any, side: int, concentration: Any) -> Any:
        shape = concentration[:, None] + (side - 1 - np.arange(side)) / 2
        diagonal = pt.sqrt(noise(pm.Gamma.dist(alpha=shape, beta=0.5)))
        normal = noise(pm.Normal.dist(size=(rows, side, side)))
        factor = normal * np.tri(side, k=-1) + diagonal[..., None] * np.eye(side)
        return factor / pt.sqrt(pt.sum(pt.square(factor), axis=-1, keepdims=True))

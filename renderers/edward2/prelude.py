# ruff: noqa: F401
# mypy: allow-subclassing-any
"""The helpers of generated Edward2 models. Each model gets only those that it uses.

renderers/common/python.h says what form this file must keep.
"""

import functools
import inspect
import itertools
import math
import warnings
from typing import Any

import edward2 as ed
import numpy as np
import tensorflow as tf
import tensorflow_probability as tfp
from tensorflow_probability import bijectors as tfb
from tensorflow_probability import distributions as tfd

from renderers.common.python.prelude import _checked, _demand, _recur, _row


def _real(x: Any) -> Any:
    """A float64 tensor. Even tf.cast would round a Python number to 32 bits first."""
    return tf.cast(tf.convert_to_tensor(x, dtype_hint=tf.float64), tf.float64)


def _int(x: Any) -> Any:
    return tf.convert_to_tensor(x, tf.int64)


def _input(name: str, value: Any, dtype: type, shape: tuple[int, ...], **bounds: float) -> Any:
    """Check an input and make it a tensor. A tf.function must close over its inputs."""
    known = tf.get_static_value(value) if tf.is_tensor(value) else value
    if known is None and value is not None:
        raise TypeError(f"{name} must be an array or a constant, so that it can be checked")
    return tf.constant(_checked(name, known, dtype, shape, **bounds))


def _require(holds: Any, message: str) -> None:
    """Raise unless every entry is true; in a graph, once it runs."""
    if tf.executing_eagerly():
        _demand(holds.numpy(), message)
    else:
        tf.debugging.Assert(tf.reduce_all(holds), [message])


def _subscript(index: Any, size: int, name: str) -> Any:
    """Check an index, which a subscript would count from the end if it were negative."""
    _require((index >= 0) & (index < size), f"a subscript of {name} must be from 0 to {size - 1}")
    return index


def _pull_back(function: Any, upstream: Any, *tensors: Any) -> Any:
    """The gradient of an eager function in each real tensor. tf.py_function's fails at an Int."""
    reals = [each for each in tensors if each.dtype.is_floating]
    with tf.GradientTape() as tape:
        tape.watch(reals)
        result = function(*tensors)
    slopes = tape.gradient(result, reals, upstream, unconnected_gradients="zero")
    return [tf.convert_to_tensor(slope) for slope in slopes]


def _run(function: Any, *arguments: Any, dtype: type, shape: tuple[int, ...]) -> Any:
    """Run a function. A graph cannot recur, so it calls back and has the function run eagerly."""
    if tf.executing_eagerly():
        return _recur(function, *arguments)
    extents = [each for each in arguments if not tf.is_tensor(each)]
    eager = functools.partial(_recur, function, *extents)

    def call(*tensors: Any) -> Any:
        def gradient(upstream: Any) -> Any:
            types = [each.dtype for each in tensors if each.dtype.is_floating]
            pull = functools.partial(_pull_back, eager)
            slopes = iter(tf.py_function(pull, [upstream, *tensors], types) if types else [])
            return [
                tf.ensure_shape(next(slopes), each.shape) if each.dtype.is_floating else None
                for each in tensors
            ]

        result = tf.py_function(eager, tensors, tf.as_dtype(np.dtype(dtype)))
        return tf.ensure_shape(result, shape), gradient

    tensors = arguments[len(extents) :]
    return tf.custom_gradient(call)(*tensors) if dtype is float else call(*tensors)[0]


class _Indexed:
    """A tensor that takes slices and arrays of indices together, as a NumPy array does."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __getitem__(self, subscripts: tuple[Any, ...]) -> Any:
        axes = [axis for axis, each in enumerate(subscripts) if not isinstance(each, slice)]
        others = [axis for axis in range(self.array.shape.rank) if axis not in axes]
        window = tuple(each if isinstance(each, slice) else slice(None) for each in subscripts)
        indices = [_int(subscripts[axis]) for axis in axes]
        shape = np.broadcast_shapes(*(each.shape for each in indices))
        places = tf.stack([tf.broadcast_to(each, shape) for each in indices], axis=-1)
        taken = tf.gather_nd(tf.transpose(self.array[window], axes + others), places)
        # The new dimensions stand where their subscripts do, unless a slice parts those.
        before = axes[0] if axes[-1] - axes[0] < len(axes) else 0
        order = list(range(len(shape), taken.shape.rank))
        return tf.transpose(taken, [*order[:before], *range(len(shape)), *order[before:]])


def _loop_in_graph(step: Any, first: Any, arrays: list[Any]) -> Any:
    """Rows are popped from lists and pushed to them. The gradient of tf.scan, which reads and
    writes them by index, takes time that grows as the square of the length.
    """
    ops, count = tf.raw_ops, arrays[0].shape[0]
    rows = [each[0] for each in arrays]
    shares = step(first, rows)[1]  # only for their types and shapes

    def like(row: Any) -> Any:
        return {"element_shape": tf.shape(row), "element_dtype": row.dtype}

    def turn(visit: Any, state: Any, unread: Any, kept: Any) -> Any:
        pairs = zip(unread, rows, strict=True)
        popped = [ops.TensorListPopBack(input_handle=each, **like(row)) for each, row in pairs]
        state, new = step(state, [row for _, row in popped])
        pairs = zip(kept, new, strict=True)
        kept = [ops.TensorListPushBack(input_handle=each, tensor=share) for each, share in pairs]
        return visit + 1, state, [rest for rest, _ in popped], kept

    unread = [ops.TensorListFromTensor(tensor=a[::-1], element_shape=a.shape[1:]) for a in arrays]
    kept = [ops.EmptyTensorList(max_num_elements=count, **like(share)) for share in shares]
    start = (0, first, unread, kept)
    _, last, _, kept = tf.while_loop(lambda n, *_: n < count, turn, start, maximum_iterations=count)
    return last, [
        ops.TensorListStack(input_handle=each, num_elements=count, **like(share))
        for each, share in zip(kept, shares, strict=True)
    ]


def _scan(step: Any, first: Any, sequences: Any, length: Any = None) -> Any:
    """The last state, and a stack of what is kept. `step(state, rows)` gives one of each."""
    arrays = tf.nest.flatten(tf.range(length) if sequences is None else sequences)

    def flat_step(state: Any, rows: Any) -> Any:
        state, kept = step(state, rows if isinstance(sequences, tuple) else rows[0])
        return state, [] if kept is None else tf.nest.flatten(kept)

    if tf.executing_eagerly():
        state, visits = first, []
        for rows in zip(*map(tf.unstack, arrays), strict=True):
            state, shares = flat_step(state, rows)
            visits.append(shares)
        stacks = [tf.stack(each) for each in zip(*visits, strict=True)]
    else:
        state, stacks = _loop_in_graph(flat_step, first, arrays)
    return state, stacks[0] if len(stacks) == 1 else stacks


def _positive(x: Any) -> Any:
    """A parameter that must be positive; NaN, which no sampler accepts, where it is not."""
    return tf.where(x > 0, x, np.nan)


def _held(x: Any, top: float = np.inf) -> Any:
    """A parameter, without the NaN that would be its gradient where it is 0 or `top`."""
    return tf.where(tf.equal(x, 0) | tf.equal(x, top), tf.stop_gradient(x), x)


def _log(x: Any) -> Any:
    """The log of a probability. At 0 its gradient is 0, so an impossible case spoils no other."""
    return tf.math.log(_held(x))


def _xlogy(x: Any, y: Any) -> Any:
    """x * log(y), which is 0 when both are."""
    return x * _log(tf.where(tf.equal(x, 0) & tf.equal(y, 0), _real(1.0), y))


def _logsumexp(x: Any, axis: Any = None) -> Any:
    """TensorFlow's own has a NaN gradient if every term is impossible."""
    top = tf.stop_gradient(tf.reduce_max(x, axis, keepdims=True))
    top = tf.where(tf.math.is_finite(top), top, 0.0)
    return _log(tf.reduce_sum(tf.exp(x - top), axis)) + tf.reduce_sum(top, axis)


def _log_ndtr(x: Any) -> Any:
    """The log of the normal CDF, from the nearer tail."""
    depth = tf.where(x < 0, -x, x) / math.sqrt(2)
    tail = tf.math.log(tfp.math.erfcx(depth) / 2) - tf.square(depth)
    return tf.where(x < 0, tail, tf.math.log1p(-tf.math.erfc(depth) / 2))


def _solve_lower(matrix: Any, vector: Any) -> Any:
    return tf.linalg.triangular_solve(matrix, vector[..., None])[..., 0]


def _is_simplex(x: Any) -> Any:
    return tf.reduce_all(x > 0, -1) & (tf.abs(tf.reduce_sum(x, -1) - 1) <= 1e-6)


def _is_composition(x: Any, total: Any) -> Any:
    return tf.reduce_all(x >= 0, -1) & tf.equal(tf.reduce_sum(x, -1), total)


def _is_correlation_factor(x: Any) -> Any:
    is_unit = tf.abs(tf.reduce_sum(tf.square(x), -1) - 1) <= 1e-6
    is_lower = tf.reduce_all(tf.equal(x, tf.linalg.band_part(x, -1, 0)), -1)
    return tf.reduce_all(is_unit & is_lower & (tf.linalg.diag_part(x) > 0), -1)


def _is_positive_definite(x: Any) -> Any:
    is_symmetric = tf.abs(x - tf.linalg.matrix_transpose(x)) <= 1e-8 + 1e-6 * tf.abs(x)
    has_factor = tf.linalg.diag_part(tf.linalg.cholesky(x)) > 0
    return tf.reduce_all(tf.reduce_all(is_symmetric, -1) & has_factor, -1)


def _log_prob(law: Any, value: Any) -> Any:
    return law.log_prob(tf.cast(value, law.dtype))


def _log_prob_inside(law: Any, value: Any, inside: Any) -> Any:
    """A log density that is minus infinity, with a gradient of 0, outside the support."""
    if law.event_shape.rank > 0:
        harmless = law.sample(seed=(0, 0))
    elif isinstance(law, tfd.InverseGaussian):  # whose bijector has only 32 bits
        harmless = law.loc
    else:
        bijector = law.experimental_default_event_space_bijector() or tfb.Identity()
        harmless = bijector(tf.zeros((), law.dtype))
    entries = inside[(..., *[None] * law.event_shape.rank)]
    point = tf.where(entries, tf.cast(value, law.dtype), tf.stop_gradient(harmless))
    return tf.where(inside, law.log_prob(point), -np.inf)


class _Weight(tfd.Distribution):
    """Gives these log densities to any value, since Edward2 has no other way to add a term."""

    def __init__(self, weights: Any, dtype: Any, name: str) -> None:
        self._weights = weights
        super().__init__(dtype, tfd.NOT_REPARAMETERIZED, False, True, name=name)

    def _log_prob(self, _: Any) -> Any:
        return self._weights


def _factor(name: str, weights: Any) -> None:
    """Add terms to the log joint."""
    ed.make_random_variable(_Weight)(weights, tf.float64, name=name, value=tf.zeros_like(weights))


def _keep(name: str, value: Any) -> None:
    """Put a value on the tape, and add nothing to the log joint."""
    ed.make_random_variable(_Weight)(_real(0.0), value.dtype, name=name, value=value)


def _between(lower: Any, upper: Any) -> Any:
    """A bijector from the real line. Either bound may be infinite, in some entries or in all."""
    has_low, has_high = lower > -np.inf, upper < np.inf
    low, high = tf.where(has_low, lower, 0.0), tf.where(has_high, upper, 0.0)
    width = tf.where(has_low & has_high, high - low, 1.0)

    def choose(both: Any, above: Any, below: Any, free: Any) -> Any:
        return tf.where(has_low, tf.where(has_high, both, above), tf.where(has_high, below, free))

    def inverse(x: Any) -> Any:
        rise = tf.math.log(tf.where(has_low, x - low, 1.0))
        fall = tf.math.log(tf.where(has_high, high - x, 1.0))
        return choose(rise - fall, rise, fall, x)

    def log_slope(u: Any) -> Any:
        squeezed = tf.math.log(width) - tf.math.softplus(u) - tf.math.softplus(-u)
        return choose(squeezed, u, u, tf.zeros_like(u))

    return tfb.Inline(
        lambda u: choose(low + width * tf.sigmoid(u), low + tf.exp(u), high - tf.exp(u), u),
        inverse,
        forward_log_det_jacobian_fn=log_slope,
        inverse_log_det_jacobian_fn=lambda x: -log_slope(inverse(x)),
        forward_min_event_ndims=0,
    )


def _noise_from(seed: Any) -> Any:
    """A function that draws from a law in a given shape, with a new seed at each call."""
    seed, turns = tfp.random.sanitize_seed(seed), itertools.count()

    # A graph runs the Python of a scan's step only once, so there the seed takes in the visit.
    def noise(law: Any, shape: Any, visit: Any = 0) -> Any:
        own = tf.random.fold_in(tf.random.fold_in(seed, next(turns)), tf.cast(visit, tf.int32))
        return tfd.BatchBroadcast(law, to_shape=shape).sample(seed=own)

    return noise


class _Law(tfd.Distribution):
    """A family that TensorFlow Probability lacks, over parameters of known shapes.

    A subclass has the `ranks` of its parameters, the `element` type of a draw, and the functions
    `density` and `draw`, whose arrays all have one leading axis of rows.
    """

    ranks: tuple[int, ...]
    element: type
    density: Any
    draw: Any

    def __init__(
        self, *arrays: Any, name: str, extents: Any = (), event: Any = (), **support: Any
    ) -> None:
        self._arrays, self._extents, self._event, self._support = arrays, extents, event, support
        super().__init__(
            tf.as_dtype(np.dtype(self.element)), tfd.NOT_REPARAMETERIZED, False, True, name=name
        )

    def _batch_shape(self) -> Any:
        pairs = zip(self._arrays, self.ranks, strict=True)
        return np.broadcast_shapes(*(each.shape[: each.shape.rank - rank] for each, rank in pairs))

    def _event_shape(self) -> Any:
        return tf.TensorShape(self._event)

    def _default_event_space_bijector(self) -> Any:
        if "bijector" in self._support or self.element is not float:
            return self._support.get("bijector")
        ends = self._support.get("lower", -np.inf), self._support.get("upper", np.inf)
        return _between(*(_real(end)[(..., *[None] * len(self._event))] for end in ends))

    def _in_rows(self, batch: Any, *value: Any) -> Any:
        """The arguments of `draw` or, with a value, of `density`."""
        count = math.prod(batch)
        arguments = [count, *self._extents]
        ranks = [*self.ranks, len(self._event)]
        for array, rank in zip([*self._arrays, *value], ranks, strict=False):
            own = array.shape[array.shape.rank - rank :]
            arguments.append(tf.reshape(tf.broadcast_to(array, [*batch, *own]), [count, *own]))
        return arguments

    def _log_prob(self, value: Any) -> Any:
        leading = value.shape[: value.shape.rank - len(self._event)]
        batch = np.broadcast_shapes(leading, self.batch_shape)
        return tf.reshape(self.density(*self._in_rows(batch, value)), batch)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        batch = [int(tf.get_static_value(n)), *self.batch_shape]
        draws = self.draw(_noise_from(seed), *self._in_rows(batch))
        return tf.reshape(draws, [*batch, *self._event])


class _Path(_Law):
    """The law of all that a scan draws at one site. A subclass's functions take one path."""

    path_density: Any
    draw_path: Any

    @classmethod
    def density(cls, rows: int, *given: Any) -> Any:
        return tf.stack([cls.path_density(*_row(given, row)) for row in range(rows)])

    @classmethod
    def draw(cls, noise: Any, rows: int, *given: Any) -> Any:
        return tf.stack([cls.draw_path(noise, *_row(given, row)) for row in range(rows)])


class _Joint(tfd.Distribution):
    """The law of a whole observation, whose `log_prob` has a term for each row or group.

    A subclass has the `element` type of a value, a `density` and, if it can, a `draw`.
    """

    element: type
    density: Any
    draw: Any

    def __init__(
        self, *arrays: Any, name: str, extents: Any = (), event: Any = (), terms: Any = None
    ) -> None:
        self._arguments, self._whole = (*extents, *arrays), event
        terms = event[:1] if terms is None else terms
        self._rank = len(terms) if terms == event[: len(terms)] else 0
        super().__init__(
            tf.as_dtype(np.dtype(self.element)), tfd.NOT_REPARAMETERIZED, False, True, name=name
        )

    def _batch_shape(self) -> Any:
        return tf.TensorShape(self._whole[: self._rank])

    def _event_shape(self) -> Any:
        return tf.TensorShape(self._whole[self._rank :])

    def _log_prob(self, value: Any) -> Any:
        if value.shape.rank > len(self._whole):
            return tf.stack([self._log_prob(each) for each in tf.unstack(value)])
        return self.density(*self._arguments, value)

    def _sample_n(self, n: Any, seed: Any = None) -> Any:
        noise, count = _noise_from(seed), int(tf.get_static_value(n))
        return tf.stack([self.draw(noise, *self._arguments) for _ in range(count)])

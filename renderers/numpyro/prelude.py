# ruff: noqa: F401
# mypy: allow-subclassing-any
"""The helpers of generated NumPyro models. Each model gets only those that it uses.

renderers/common/python.h says what form this file must keep.
"""

import functools
import inspect
import itertools
import math
import warnings
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.scipy import special
from numpyro.contrib import control_flow
from numpyro.distributions import constraints

from renderers.common.python.prelude import _checked, _conform, _demand, _recur


def _require(holds: Any, message: str) -> None:
    """Raise unless every entry is true, under jit as well."""
    check = functools.partial(_demand, message=message)
    if isinstance(holds, jax.core.Tracer):
        jax.lax.cond(jnp.all(holds), lambda: None, lambda: jax.debug.callback(check, holds))
    else:
        check(holds)


def _input(name: str, value: Any, dtype: type, shape: tuple[int, ...], **bounds: float) -> Any:
    """Make an input an array, and check it: JAX would stretch a shape or clamp an index."""
    if any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(value)):
        return _conform(_require, name, jnp.asarray(value), jnp.result_type(dtype), shape, bounds)
    return jnp.asarray(_checked(name, value, jnp.result_type(dtype), shape, **bounds))


def _subscript(index: Any, size: int, name: str) -> Any:
    """Check an index, which JAX would wrap or clamp."""
    _require((index >= 0) & (index < size), f"a subscript of {name} must be from 0 to {size - 1}")
    return index


def _run(function: Any, *arguments: Any) -> Any:
    """Unroll a function. What its conditions read must not be traced."""
    return jnp.asarray(_recur(function, *arguments))


def _remainder(x: Any, y: Any) -> Any:
    """The remainder of integers, with the sign of x."""
    _require(y != 0, "a divisor must not be 0")
    return jnp.fmod(x, y)


def _quotient(x: Any, y: Any) -> Any:
    """The quotient of integers, rounded toward zero."""
    return (x - _remainder(x, y)) // y


def _nearest(number: float) -> float:
    """The nearest real to a literal that single precision would make 0 or infinite."""
    limits = jnp.finfo(jnp.result_type(float))
    return math.copysign(min(max(abs(number), float(limits.tiny)), float(limits.max)), number)


def _positive(x: Any) -> Any:
    """A parameter that must be positive; NaN, which no sampler accepts, where it is not."""
    return jnp.where(x > 0, x, jnp.nan)


def _log(x: Any) -> Any:
    """The log of a probability. At 0 its gradient is 0, so an impossible case spoils no other."""
    return jnp.where(x == 0, -jnp.inf, jnp.log(jnp.where(x == 0, 1.0, x)))


def _logit(p: Any) -> Any:
    return _log(p) - jnp.log1p(-p)


def _xlogy(x: Any, y: Any) -> Any:
    """x * log(y), which is 0 when both are."""
    return x * _log(jnp.where((x == 0) & (y == 0), 1.0, y))


def _logsumexp(x: Any, axis: Any = None) -> Any:
    """With a gradient of 0, not NaN, where every term is minus infinity."""
    top = jax.lax.stop_gradient(jnp.max(x, axis, keepdims=True))
    limits = jnp.finfo(top.dtype)
    total = jnp.sum(jnp.exp(x - jnp.clip(top, limits.min, limits.max)), axis)
    # A total is 0, or else at least 1. Unlike a choice, this sum does not slow a scan down.
    return jnp.log(total + 1e-20) + jnp.squeeze(top, axis)


def _mixture(term: Any, count: int) -> Any:
    """_logsumexp over the classes. XLA takes half the time if each of a few has its own array."""
    if count > 16:
        return _logsumexp(jax.vmap(term)(jnp.arange(count)), 0)
    terms = [term(each) for each in range(count)]
    top = jax.lax.stop_gradient(functools.reduce(jnp.maximum, terms))
    limits = jnp.finfo(top.dtype)
    shift = jnp.clip(top, limits.min, limits.max)
    return (
        jnp.log(functools.reduce(jnp.add, [jnp.exp(each - shift) for each in terms]) + 1e-20) + top
    )


def _forward_in_logs(start: Any, transition: Any, emission: Any) -> Any:
    def step(forward: Any, emitted: Any) -> Any:
        return _logsumexp(forward[:, None] + transition, 0) + emitted, None

    return _logsumexp(jax.lax.scan(step, start, emission)[0])


def _forward_rescaled(start: Any, transition: Any, emission: Any) -> Any:
    moves, tops = jnp.exp(transition), jax.lax.stop_gradient(emission.max(1, keepdims=True))

    def step(forward: Any, chances: Any) -> Any:
        forward = (forward @ moves) * chances
        scale = jax.lax.stop_gradient(forward.sum())
        return forward / scale, scale

    last, scales = jax.lax.scan(step, jax.nn.softmax(start), jnp.exp(emission - tops))
    return _logsumexp(start) + tops.sum() + jnp.log(scales).sum() + jnp.log(last.sum())


def _forward_algorithm(start: Any, transition: Any, emission: Any) -> Any:
    """Sum over every path of classes. All is in logs, and `emission` has a row for each step.

    Probabilities are faster, but lose a path that falls far behind. That is harmless only if any
    class can follow any other.
    """
    forms = (_forward_rescaled, _forward_in_logs)

    def choose(forms: Any, start: Any, transition: Any, emission: Any) -> Any:
        mixes = jnp.abs(transition).max() < -math.log(jnp.finfo(transition.dtype).tiny) / 4
        is_possible = jnp.isfinite(start.max()) & jnp.isfinite(emission.max(1)).all()
        return jax.lax.cond(mixes & is_possible, *forms, start, transition, emission)

    # The gradient of a `cond` would fill memory for the form that it does not take.
    def pushed(terms: Any, tangents: Any) -> Any:
        value, slopes = choose([jax.value_and_grad(form, (0, 1, 2)) for form in forms], *terms)
        return value, sum(map(jnp.vdot, slopes, tangents))

    total = jax.custom_jvp(lambda *terms: choose(forms, *terms))
    total.defjvp(pushed)
    return total(start, transition, emission)


def _log1mexp(x: Any) -> Any:
    """log(1 - exp(x)). JAX's function of that name takes -x."""
    return jax.nn.log1mexp(-x)


def _log_choose(n: Any, k: Any) -> Any:
    return special.gammaln(n + 1.0) - special.gammaln(k + 1.0) - special.gammaln(n - k + 1.0)


def _log_beta(a: Any, b: Any) -> Any:
    """JAX's own betaln is off by as much as 1e-6."""
    return special.gammaln(a) + special.gammaln(b) - special.gammaln(a + b)


def _log_ndtr(x: Any) -> Any:
    """The log of the normal CDF. JAX's own loses digits as it nears 0."""
    tail = special.log_ndtr(jnp.where(x > 0, -x, x))
    return jnp.where(x > 0, jnp.log1p(-jnp.exp(tail)), tail)


def _log_normal_mass(low: Any, high: Any) -> Any:
    """The log probability of a standard normal interval, taken from the nearer tail."""
    inner = special.log_ndtr(jnp.where(low > 0, -low, high))
    outer = special.log_ndtr(jnp.where(low > 0, -high, low))
    return inner + jax.nn.log1mexp(inner - outer)


def _log_fraction(first: Any, term: Any) -> Any:
    """log(first + a1 / (b1 + a2 / (b2 + ...))), where term(n) is (an, bn), by Lentz's method.

    The number of steps is fixed so that JAX can differentiate it. It is NaN if they are too few.
    """

    def step(state: Any, n: Any) -> Any:
        total, up, down, _ = state
        a, b = term(n)
        up, down = b + a / up, 1 / (b + a * down)
        return (total * up * down, up, down, up * down), None

    start = (first, first, jnp.zeros_like(first), first)
    (total, _, _, change), _ = jax.lax.scan(step, start, jnp.arange(1.0, 401.0))
    settled = jnp.abs(change - 1) < 100 * jnp.finfo(total.dtype).eps
    return jnp.where(settled, jnp.log(total), jnp.nan)


def _log_beta_inc(a: Any, b: Any, x: Any) -> Any:
    """The log of the regularised incomplete beta function. JAX's own has no gradient in a or b."""
    inside = (x > 0) & (x < 1) & (a > 0) & (b > 0)
    at_edge = jnp.where((a == 0) | (x == 1), 0.0, -jnp.inf)
    a, b, x = (jnp.where(inside, each, 0.5) for each in (a, b, x))
    flipped = x > (a + 1) / (a + b + 2)
    a, b, x = jnp.where(flipped, b, a), jnp.where(flipped, a, b), jnp.where(flipped, 1 - x, x)

    def term(n: Any) -> Any:
        m = n // 2
        above = jnp.where(n % 2 == 0, m * (b - m), -(a + m) * (a + b + m))
        return above * x / ((a + n - 1) * (a + n)), 1.0

    front = a * jnp.log(x) + b * jnp.log1p(-x) - jnp.log(a) - _log_beta(a, b)
    tail = front - _log_fraction(jnp.ones_like(x), term)
    return jnp.where(inside, jnp.where(flipped, jax.nn.log1mexp(-tail), tail), at_edge)


def _log_gamma_tails(a: Any, x: Any) -> Any:
    """The logs of both regularised incomplete gamma functions, also where they underflow."""
    inside = (x > 0) & (x < jnp.inf)
    at_edge = jnp.where(x > 0, 0.0, -jnp.inf), jnp.where(x > 0, -jnp.inf, 0.0)
    a, x = jnp.broadcast_arrays(a, jnp.where(inside, x, a))
    is_low = x < a + 1

    # Each tail has its own fraction, which converges on its side of a + 1.
    def term(n: Any) -> Any:
        low = jnp.where(n % 2 == 0, n / 2, -(a + n // 2)) * x
        return jnp.where(is_low, low, n * (a - n)), jnp.where(is_low, a + n, x + 2 * n + 1 - a)

    fraction = _log_fraction(term(0.0)[1], term)
    tail = a * jnp.log(x) - x - special.gammaln(a) - fraction
    rest = jax.nn.log1mexp(-tail)
    return (
        jnp.where(inside, jnp.where(is_low, tail, rest), at_edge[0]),
        jnp.where(inside, jnp.where(is_low, rest, tail), at_edge[1]),
    )


def _solve_lower(matrix: Any, vector: Any) -> Any:
    return jax.scipy.linalg.solve_triangular(matrix, vector[..., None], lower=True)[..., 0]


def _is_simplex(x: Any) -> Any:
    return constraints.simplex(x) & jnp.all(x > 0, axis=-1)


def _log_prob(law: Any, value: Any, inside: Any) -> Any:
    """A log density that is minus infinity outside the support, which NumPyro does not check."""
    value = jnp.broadcast_to(value, jnp.broadcast_shapes(jnp.shape(value), law.shape()))
    return jnp.where(inside, law.mask(jnp.asarray(inside)).log_prob(value), -jnp.inf)


def _ordered_logistic(predictor: Any, cutpoints: Any) -> Any:
    """The log probability of each class. dist.OrderedLogistic loses the unlikely ones."""
    margins = cutpoints - jnp.expand_dims(predictor, -1)
    below, above = jax.nn.log_sigmoid(margins), jax.nn.log_sigmoid(-margins)
    between = above[..., :-1] + below[..., 1:] + jax.nn.log1mexp(jnp.diff(cutpoints))
    return jnp.concatenate([below[..., :1], between, above[..., -1:]], axis=-1)


def _ordered_probit(predictor: Any, cutpoints: Any) -> Any:
    """The log probability of each class."""
    margins = cutpoints - jnp.expand_dims(predictor, -1)
    first, last = special.log_ndtr(margins[..., :1]), special.log_ndtr(-margins[..., -1:])
    between = _log_normal_mass(margins[..., :-1], margins[..., 1:])
    return jnp.concatenate([first, between, last], axis=-1)


def _noise_from(key: Any) -> Any:
    """A function that draws from a law in a given shape, with a new key at each call."""
    turns = itertools.count()
    return lambda law, shape: law.expand(shape).sample(jax.random.fold_in(key, next(turns)))


class _Law(dist.Distribution):
    """A family that NumPyro lacks. A subclass gives `density` and `draw`, over a batch of rows."""

    ranks: tuple[int, ...] = ()  # how many axes each parameter has of its own
    element: type = float
    pytree_data_fields = ("arguments", "_support")
    pytree_aux_fields = ("extents",)

    def __init__(
        self, *given: Any, extents: Any = (), event: Any = (), support: Any = None
    ) -> None:
        self.arguments, self.extents = [jnp.asarray(each) for each in given], extents
        self._support = support or constraints.dependent
        if support is not None and len(event) > support.event_dim:
            self._support = constraints.independent(support, len(event) - support.event_dim)
        pairs = zip(self.arguments, self.ranks, strict=True)
        batch = jnp.broadcast_shapes(*(each.shape[: each.ndim - rank] for each, rank in pairs))
        super().__init__(batch, event)

    def over_rows(self, batch: tuple[int, ...], *point: Any) -> list[Any]:
        rows, ranks = [math.prod(batch), *self.extents], (*self.ranks, self.event_dim)
        for each, rank in zip([*self.arguments, *point], ranks, strict=False):
            own = each.shape[each.ndim - rank :]
            rows.append(jnp.broadcast_to(each, batch + own).reshape(rows[0], *own))
        return rows

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Any:
        draws = self.draw(_noise_from(key), *self.over_rows(sample_shape + self.batch_shape))
        return draws.reshape(self.shape(sample_shape))

    def log_prob(self, value: Any) -> Any:
        point = jnp.astype(value, self.element)
        batch = jnp.broadcast_shapes(point.shape[: point.ndim - self.event_dim], self.batch_shape)
        return self.density(*self.over_rows(batch, point)).reshape(batch)


class _Joint(dist.Distribution):
    """The law of a whole observation. A subclass gives its `density` and, if it can, a `draw`.

    The batch is that of the density's terms. If those are for groups, a value has another shape.
    """

    element: type = float
    support = constraints.dependent
    pytree_data_fields = ("arguments",)
    pytree_aux_fields = ("extents", "whole")

    def __init__(self, *given: Any, extents: Any = (), event: Any = (), terms: Any = None) -> None:
        self.arguments = [jnp.asarray(each) for each in given]
        self.extents, self.whole = extents, event
        terms = event[:1] if terms is None else terms
        super().__init__(terms, event[len(terms) :] if event[: len(terms)] == terms else event)

    def shape(self, sample_shape: tuple[int, ...] = ()) -> tuple[int, ...]:
        return (*sample_shape, *self.whole)

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Any:
        if sample_shape:
            keys = jax.random.split(key, sample_shape[0])
            return jax.vmap(lambda key: self.sample(key, sample_shape[1:]))(keys)
        return self.draw(_noise_from(key), *self.extents, *self.arguments)

    def log_prob(self, value: Any) -> Any:
        if jnp.ndim(value) > len(self.whole):
            return jax.vmap(self.log_prob)(value)
        return self.density(*self.extents, *self.arguments, jnp.astype(value, self.element))


class _PerVisit(dist.Distribution):
    """A law inside a scan, which stacks its parameters over the visits whatever their ranks.

    They would then broadcast wrongly, so each visit is still scored by itself.
    """

    # The scan finds the new batch shape from this.
    arg_constraints = {"cells": constraints.real}  # noqa: RUF012
    pytree_data_fields = ("law", "cells", "_support")

    def __init__(self, law: Any, plates: tuple[int, ...]) -> None:
        self.law, self.cells, self._support = law.expand(plates), jnp.zeros(plates), law.support
        if not law.support.is_discrete:
            spread = functools.partial(jnp.broadcast_to, shape=self.law.shape())
            self._support = jax.tree.map(spread, law.support)
        super().__init__(plates, law.event_shape)

    @property
    def support(self) -> Any:
        return self._support

    @property
    def has_enumerate_support(self) -> Any:
        return self.law.has_enumerate_support

    def enumerate_support(self, expand: bool = True) -> Any:
        values = jax.tree.map(lambda each: each[0], self.law) if self.is_stacked() else self.law
        return values.enumerate_support(expand)

    def is_stacked(self) -> bool:
        return bool(self.cells.ndim > len(self.law.batch_shape))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Any:
        if not self.is_stacked():
            return self.law.sample(key, sample_shape)
        draw = jax.vmap(lambda law, key: law.sample(key, sample_shape), out_axes=len(sample_shape))
        return draw(self.law, jax.random.split(key, len(self.cells)))

    def log_prob(self, value: Any) -> Any:
        if not self.is_stacked():
            return self.law.log_prob(value)
        return jax.vmap(lambda law, each: law.log_prob(each))(self.law, value)


class _Squeeze(dist.transforms.Transform):
    """From the line to an interval, either end of which may be infinite.

    A lone end bends the line only near itself, so a chain can follow it out to infinity.
    """

    def __init__(self, interval: Any) -> None:
        self.interval = interval

    @property
    def codomain(self) -> Any:
        return self.interval

    def tree_flatten(self) -> Any:
        return (self.interval,), (("interval",), {})

    def ends(self) -> Any:
        """Finite stand-ins for both ends, and a choice by which of the true ones are finite."""
        low, high = self.codomain.lower_bound, self.codomain.upper_bound
        has_low, has_high = jnp.isfinite(low), jnp.isfinite(high)

        def choose(both: Any, low: Any, high: Any, neither: Any) -> Any:
            return jnp.where(
                has_low, jnp.where(has_high, both, low), jnp.where(has_high, high, neither)
            )

        low, high = jnp.where(has_low, low, 0.0), jnp.where(has_high, high, 0.0)
        return jnp.where(has_low, low, high - 1), jnp.where(has_high, high, low + 1), choose

    def __call__(self, x: Any) -> Any:
        low, high, choose = self.ends()
        both = low + (high - low) * jax.nn.sigmoid(x)
        above = jnp.maximum(low, 0) + jnp.logaddexp(jnp.minimum(low, 0), x)
        below = jnp.minimum(high, 0) - jnp.logaddexp(-jnp.maximum(high, 0), -x)
        return choose(both, above, below, x)

    def _inverse(self, y: Any) -> Any:
        low, high, choose = self.ends()
        above, below = y - low, high - y
        from_low = y - jnp.maximum(low, 0) + _log1mexp(-above)
        from_high = y - jnp.minimum(high, 0) - _log1mexp(-below)
        return choose(jnp.log(above / below), from_low, from_high, y)

    def log_abs_det_jacobian(self, x: Any, y: Any, intermediates: Any = None) -> Any:
        low, high, choose = self.ends()
        both = jnp.log(high - low) + jax.nn.log_sigmoid(x) + jax.nn.log_sigmoid(-x)
        above = jax.nn.log_sigmoid(x - jnp.minimum(low, 0))
        return choose(both, above, jax.nn.log_sigmoid(jnp.maximum(high, 0) - x), 0.0)


class _Between(constraints.interval):
    def feasible_like(self, prototype: Any) -> Any:
        return _Squeeze(self)(jnp.zeros_like(prototype))


def _between(low: Any = -math.inf, high: Any = math.inf) -> Any:
    """A support whose ends may turn out to be infinite, which NumPyro's own interval cannot."""
    dist.biject_to.register(_Between, _Squeeze)
    return _Between(low, high)


def _log1p_square(z: Any) -> Any:
    """log(1 + z * z), also where the square overflows."""
    return jax.nn.softplus(2 * _log(jnp.abs(z)))


class _Cauchy(dist.Cauchy):
    def log_prob(self, value: Any) -> Any:
        return -_log1p_square((value - self.loc) / self.scale) - jnp.log(jnp.pi * self.scale)


class _HalfCauchy(dist.HalfCauchy):
    def log_prob(self, value: Any) -> Any:
        return -_log1p_square(value / self.scale) - jnp.log(jnp.pi / 2 * self.scale)


class _StudentT(dist.StudentT):
    def log_prob(self, value: Any) -> Any:
        z = (value - self.loc) / (self.scale * jnp.sqrt(self.df))
        return super().log_prob(self.loc) - (self.df + 1) / 2 * _log1p_square(z)


class _Bernoulli(dist.BernoulliProbs):
    """Exact at the probabilities 0 and 1, which NumPyro clamps."""

    def log_prob(self, value: Any) -> Any:
        return _xlogy(value, self.probs) + _xlogy(1 - value, 1 - self.probs)


def _fold(x: Any) -> Any:
    """min(x, 0) and exp(-abs(x)), with slopes at 0 that belong to the same side."""
    return jnp.where(x < 0, x, 0.0), jnp.exp(jnp.where(x < 0, x, -x))


class _BernoulliLogits(dist.BernoulliLogits):
    """Exact at infinite logits, and with the right gradient at 0."""

    def log_prob(self, value: Any) -> Any:
        below, odds = _fold(jnp.where(value, self.logits, -self.logits))
        return below - jnp.log1p(odds)


class _OrderedLogistic(dist.CategoricalLogits):
    """Scored from the two cutpoints around each class that is seen, and not from all of them."""

    pytree_data_fields = ("predictor", "cutpoints")

    def __init__(self, predictor: Any, cutpoints: Any) -> None:
        self.predictor, self.cutpoints = predictor, cutpoints
        super().__init__(_ordered_logistic(predictor, cutpoints))

    def log_prob(self, value: Any) -> Any:
        def of_class(table: Any) -> Any:
            rows = jnp.broadcast_shapes(jnp.shape(value), table.shape[:-1])
            table = jnp.broadcast_to(table, (*rows, table.shape[-1]))
            return jnp.take_along_axis(table, jnp.broadcast_to(value, rows)[..., None], -1)[..., 0]

        gaps, padding = jnp.diff(self.cutpoints), [(0, 0)] * (self.cutpoints.ndim - 1) + [(1, 1)]
        ends = jnp.pad(self.cutpoints, padding, constant_values=(-jnp.inf, jnp.inf))
        widths = jnp.pad(jax.nn.log1mexp(gaps), padding)
        widths = jnp.where(jnp.all(gaps > 0, -1, keepdims=True), widths, jnp.nan)
        under, upper_odds = _fold(of_class(ends[..., 1:]) - self.predictor)
        over, lower_odds = _fold(self.predictor - of_class(ends[..., :-1]))
        return under + over - jnp.log((1 + upper_odds) * (1 + lower_odds)) + of_class(widths)


class _Binomial(dist.BinomialProbs):
    """Exact at the probabilities 0 and 1, which NumPyro clamps."""

    def log_prob(self, value: Any) -> Any:
        failures = jnp.maximum(self.total_count - value, 0)
        chance = _xlogy(value, self.probs) + _xlogy(failures, 1 - self.probs)
        return _log_choose(self.total_count, value) + chance


class _BinomialLogits(dist.BinomialLogits):
    """With the right gradient at the logit 0."""

    def log_prob(self, value: Any) -> Any:
        count, (below, odds) = self.total_count, _fold(self.logits)
        chance = value * below - (count - value) * (self.logits - below) - count * jnp.log1p(odds)
        return _log_choose(count, value) + chance


class _BetaBinomial(dist.BetaBinomial):
    """With a more accurate log beta function than NumPyro's."""

    def log_prob(self, value: Any) -> Any:
        a, b, n = self.concentration1, self.concentration0, self.total_count
        failures = jnp.maximum(n - value, 0)
        return _log_choose(n, value) + _log_beta(a + value, b + failures) - _log_beta(a, b)


class _Geometric(dist.GeometricProbs):
    """Exact at the probability 1."""

    def log_prob(self, value: Any) -> Any:
        return jnp.log(self.probs) + _xlogy(value, 1 - self.probs)


class _NegativeBinomialLogits(dist.NegativeBinomialLogits):
    """With one exponential for each row, where NumPyro's takes two."""

    def log_prob(self, value: Any) -> Any:
        count, (below, odds) = self.total_count, _fold(self.logits)
        ways = special.gammaln(value + count) - special.gammaln(count)
        chance = value * below - count * (self.logits - below) - (value + count) * jnp.log1p(odds)
        return ways - special.gammaln(value + 1.0) + chance


class _NegativeBinomial(dist.NegativeBinomialLogits):
    """Exact when the total count or the odds are 0."""

    def log_prob(self, value: Any) -> Any:
        count, logits = self.total_count, self.logits
        seen = jnp.where(value == 0, 0.0, value * jax.nn.log_sigmoid(logits))
        ways = _log_choose(jnp.where((count == 0) | (value == 0), 1.0, count) + value - 1, value)
        ways = jnp.where((count == 0) & (value > 0), -jnp.inf, ways)
        return jnp.where(count >= 0, ways + seen + count * jax.nn.log_sigmoid(-logits), jnp.nan)


class _Poisson(dist.Poisson):
    """With a finite gradient at the rate 0."""

    def log_prob(self, value: Any) -> Any:
        return _xlogy(value, self.rate) - self.rate - special.gammaln(value + 1.0)


class _ZeroInflatedPoisson(dist.ZeroInflatedPoisson):
    """Exact, and with a finite gradient, at the edges of both parameters."""

    def log_prob(self, value: Any) -> Any:
        count = _log(1 - self.gate) + _Poisson(self.rate).log_prob(value)
        zero = jnp.logaddexp(_log(self.gate), jnp.where(value == 0, count, 0.0))
        return jnp.where(value == 0, zero, jnp.where(self.gate >= 0, count, jnp.nan))


class _Multinomial(dist.MultinomialLogits):
    """Exact when a class is impossible, and drawn from even if the total is traced."""

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Any:
        shape = self.shape(sample_shape)
        return jax.random.multinomial(key, self.total_count, self.probs, shape=shape).astype(int)

    def log_prob(self, value: Any) -> Any:
        seen = value * jnp.where(value == 0, 0.0, jax.nn.log_softmax(self.logits))
        terms = jnp.sum(seen - special.gammaln(value + 1.0), axis=-1)
        return special.gammaln(self.total_count + 1.0) + terms


class _TruncatedNormal(dist.TwoSidedTruncatedDistribution):
    """Accurate in both tails."""

    def log_prob(self, value: Any) -> Any:
        loc, scale = self.base_dist.loc, self.base_dist.scale
        mass = _log_normal_mass((self.low - loc) / scale, (self.high - loc) / scale)
        return self.base_dist.log_prob(value) - mass


class _ContinuousBernoulli(dist.Distribution):
    """A density on [0, 1] that is proportional to exp(logits * x)."""

    pytree_data_fields = ("logits",)
    support = constraints.unit_interval

    def __init__(self, logits: Any) -> None:
        self.logits = logits
        super().__init__(jnp.shape(logits))

    def sample(self, key: Any, sample_shape: tuple[int, ...] = ()) -> Any:
        uniform = jax.random.uniform(key, self.shape(sample_shape))
        slope = -jnp.maximum(jnp.abs(self.logits), 1e-20)
        falling = jnp.log1p(uniform * jnp.expm1(slope)) / slope
        return jnp.where(self.logits > 0, 1 - falling, falling)

    def log_prob(self, value: Any) -> Any:
        flat = jnp.abs(self.logits) < 1e-3
        size = jnp.abs(jnp.where(flat, 1.0, self.logits))
        curved = size / 2 + jax.nn.log1mexp(size) - jnp.log(size)
        return self.logits * (value - 0.5) - jnp.where(flat, self.logits**2 / 24, curved)

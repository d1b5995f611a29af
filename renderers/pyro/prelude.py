# ruff: noqa: F401
# mypy: allow-subclassing-any
"""The helpers of generated Pyro models. Each model gets only those that it uses.

renderers/common/python.h says what form this file must keep.
"""

import functools
import inspect
import math
import warnings
from typing import Any

import numpy as np
import pyro
import pyro.distributions as dist
import torch
from pyro.distributions import constraints
from torch.nn import functional

from renderers.common.python.prelude import _checked, _demand, _recur, _row


def _require(holds: Any, message: str) -> None:
    _demand(torch.as_tensor(holds).numpy(force=True), message)


def _input(name: str, value: Any, dtype: type, shape: tuple[int, ...], **bounds: float) -> Any:
    """Make an input a tensor, and check it: PyTorch would stretch a shape or wrap an index."""
    wanted = torch.tensor(dtype()).dtype
    if torch.is_tensor(value):
        _checked(name, value.numpy(force=True), dtype, shape, **bounds)
        return value.to(wanted)
    return torch.as_tensor(_checked(name, value, dtype, shape, **bounds), dtype=wanted)


def _one_draw_at_a_time() -> None:
    """Refuse a plate around the model, whose dimension its sums and subscripts would mistake."""
    for plate in pyro.poutine.runtime.get_plates():
        if plate.vectorized:
            advice = "leave `parallel` and `vectorize_particles` off"
            raise ValueError(f"this model cannot run inside the plate {plate.name}: {advice}")


def _subscript(index: Any, size: int, name: str) -> Any:
    """Check an index, which PyTorch would wrap if it were negative."""
    _require((index >= 0) & (index < size), f"a subscript of {name} must be from 0 to {size - 1}")
    return index


def _run(function: Any, *arguments: Any) -> Any:
    """Run a function. A trace would keep the branches of its first run for all later ones."""
    if torch.jit.is_tracing():
        raise RuntimeError(f"{function.__name__} cannot be traced: leave jit_compile off")
    return _recur(function, *arguments)


def _real(x: Any) -> Any:
    """As reals of the default type. An observation that is left out stays None."""
    return None if x is None else torch.as_tensor(x, dtype=torch.get_default_dtype())


def _stack(rows: Any) -> Any:
    """One tensor from nested lists of them. torch.tensor would lose their gradients."""
    return torch.stack([_stack(row) for row in rows]) if isinstance(rows, list) else rows


def _segment_sum(values: Any, keys: Any, count: int) -> Any:
    return values.new_zeros((count, *values.shape[1:])).index_add(0, keys, values)


def _prod(x: Any, dim: Any = None) -> Any:
    """torch.prod takes only one dimension."""
    if not isinstance(dim, tuple):
        return x.prod() if dim is None else x.prod(dim)
    return x.movedim(dim, tuple(range(len(dim)))).flatten(0, len(dim) - 1).prod(0)


def _logsumexp(x: Any, dim: Any = None) -> Any:
    """With a gradient of 0, not NaN, where every term is minus infinity."""
    dim = tuple(range(x.dim())) if dim is None else dim
    possible = (x != -torch.inf).any(dim, keepdim=True)
    total = torch.where(possible, x, 0.0).logsumexp(dim)
    return torch.where(possible.squeeze(dim), total, -torch.inf)


def _nearest(number: float) -> float:
    """The nearest real to a literal that single precision would make 0 or infinite."""
    limits = torch.finfo()
    return math.copysign(min(max(abs(number), float(limits.tiny)), float(limits.max)), number)


def _positive(x: Any) -> Any:
    """A parameter that must be positive; NaN, which no sampler accepts, where it is not."""
    return torch.where(x > 0, x, torch.nan)


def _log(x: Any) -> Any:
    """The log of a probability. At 0 its gradient is 0, so an impossible case spoils no other."""
    return torch.where(x == 0, -torch.inf, torch.where(x == 0, 1.0, x).log())


def _xlogy(x: Any, y: Any) -> Any:
    """x * log(y), which is 0 when both are."""
    return x * _log(torch.where((x == 0) & (y == 0), 1.0, y))


def _log1mexp(x: Any) -> Any:
    """log(1 - exp(x)), for x at most 0."""
    near = x > -0.693
    far = torch.log1p(-torch.where(near, -1.0, x).exp())
    return torch.where(near, _log(-torch.where(near, x, -1.0).expm1()), far)


def _log_fraction(first: Any, term: Any) -> Any:
    """log(first + a1 / (b1 + a2 / (b2 + ...))), where term(n) is (an, bn), by Lentz's method.

    It is NaN if it does not converge.
    """
    total, up, down = first, first, torch.zeros_like(first)
    reach, tolerance = torch.ones_like(first), torch.finfo(first.dtype).eps / 100
    for n in range(1, 10_000):
        a, b = term(n)
        before = down if n > 1 else 1.0
        up, down = b + a / up, 1 / (b + a * down)
        total = total * up * down
        # How much later terms can matter. One that is 0 ends the value, but not its gradient.
        reach = reach * (a * down * before).detach().abs().clamp(min=0.01)
        if not (reach > tolerance * total.abs()).any():
            break
    return torch.where(reach > tolerance * total.abs(), torch.nan, total.log())


def _log_beta_inc(a: Any, b: Any, x: Any) -> Any:
    """The log of the regularised incomplete beta function, which PyTorch lacks."""
    inside = (x > 0) & (x < 1) & (a > 0) & (b > 0)
    at_edge = torch.where((a == 0) | (x == 1), 0.0, -torch.inf)
    a, b, x = (torch.where(inside, each, 0.5) for each in (a, b, x))
    flipped = x > (a + 1) / (a + b + 2)
    a, b, x = b.where(flipped, a), a.where(flipped, b), (1 - x).where(flipped, x)

    def term(n: int) -> Any:
        m = n // 2
        above = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        return above * x / ((a + n - 1) * (a + n)), 1.0

    front = a * x.log() + b * (-x).log1p() + (a + b).lgamma() - (a + 1).lgamma() - b.lgamma()
    tail = front - _log_fraction(torch.ones_like(x), term)
    return torch.where(inside, torch.where(flipped, _log1mexp(tail), tail), at_edge)


def _log_gamma_tails(a: Any, x: Any) -> Any:
    """The logs of both regularised incomplete gamma functions. PyTorch's lack a gradient in a."""
    inside = (x > 0) & (x < torch.inf)
    at_edge = torch.where(x > 0, 0.0, -torch.inf), torch.where(x > 0, -torch.inf, 0.0)
    a, x = torch.broadcast_tensors(a, x.where(inside, a))
    is_low = x < a + 1

    # Each tail has its own fraction, which converges on its side of a + 1.
    def term(n: int) -> Any:
        low = -(a + n // 2) * x if n % 2 else n / 2 * x
        return low.where(is_low, n * (a - n)), (a + n).where(is_low, x + 2 * n + 1 - a)

    tail = a * x.log() - x - a.lgamma() - _log_fraction(term(0)[1], term)
    rest = _log1mexp(tail)
    lower, upper = tail.where(is_low, rest), rest.where(is_low, tail)
    return lower.where(inside, at_edge[0]), upper.where(inside, at_edge[1])


def _cholesky(matrix: Any) -> Any:
    """NaN, which no sampler accepts, for a matrix that is not positive definite."""
    factor, fault = torch.linalg.cholesky_ex(matrix)
    return torch.where(fault[..., None, None] == 0, factor, torch.nan)


def _solve_lower(matrix: Any, vector: Any) -> Any:
    return torch.linalg.solve_triangular(matrix, vector[..., None], upper=False)[..., 0]


def _is_simplex(x: Any) -> Any:
    return constraints.simplex.check(x) & (x > 0).all(-1)


def _is_composition(x: Any, total: Any) -> Any:
    return (x >= 0).all(-1) & (x.sum(-1) == total)


def _log_prob(law: Any, value: Any, inside: Any) -> Any:
    """A log density that is minus infinity outside the support, where Pyro would raise."""
    if law.support.is_discrete:
        member = torch.zeros_like(value)
    else:
        onto = torch.distributions.biject_to(law.support)
        member = onto(value.new_zeros(onto.inverse_shape(law.shape()))).detach()
    safe = torch.where(inside.reshape(inside.shape + (1,) * law.event_dim), value, member)
    return torch.where(inside, law.log_prob(safe), -torch.inf)


def _tied(density: Any, value: Any) -> Any:
    """Give even a flat density a gradient in its value: NUTS fails for a latent without one."""
    return density + (0 * value.nan_to_num()).sum() if value.requires_grad else density


class _Lenient(dist.TorchDistribution):
    """A law that scores any value, may declare a wider support, and is never enumerated."""

    def __init__(self, law: Any, support: Any = None) -> None:
        self.law, self.declared = law, support or law.support
        super().__init__(law.batch_shape, law.event_shape, validate_args=False)

    @property
    def support(self) -> Any:
        return self.declared

    def sample(self, sample_shape: Any = ()) -> Any:
        return self.law.sample(sample_shape)

    def log_prob(self, value: Any) -> Any:
        return _tied(_log_prob(self.law, value, self.law.support.check(value)), value)


class _Law(dist.TorchDistribution):
    """A family that Pyro lacks. A subclass gives `density` and `draw`, over a batch of rows."""

    ranks: tuple[int, ...] = ()  # how many axes each parameter has of its own
    element: type = float

    def __init__(
        self, *given: Any, extents: Any = (), event: Any = (), support: Any = None
    ) -> None:
        self.arguments, self.extents = [torch.as_tensor(each) for each in given], extents
        self.declared = constraints.dependent
        if support is not None:
            self.declared = constraints.independent(support, len(event) - support.event_dim)
        pairs = zip(self.arguments, self.ranks, strict=True)
        batch = torch.broadcast_shapes(*(each.shape[: each.dim() - rank] for each, rank in pairs))
        super().__init__(batch, torch.Size(event), validate_args=False)

    @property
    def support(self) -> Any:
        return self.declared

    def over_rows(self, batch: Any, *point: Any) -> list[Any]:
        rows, ranks = [math.prod(batch), *self.extents], (*self.ranks, self.event_dim)
        for each, rank in zip([*self.arguments, *point], ranks, strict=False):
            own = each.shape[each.dim() - rank :]
            rows.append(each.expand(batch + own).reshape(rows[0], *own))
        return rows

    def sample(self, sample_shape: Any = ()) -> Any:
        with torch.no_grad():
            rows = self.over_rows(torch.Size(sample_shape) + self.batch_shape)
            draws = self.draw(lambda law, shape: law.expand(shape).sample(), *rows)
        return _real(draws).reshape(self.shape(sample_shape))

    def log_prob(self, value: Any) -> Any:
        batch = value.shape[: value.dim() - self.event_dim]
        batch = torch.broadcast_shapes(batch, self.batch_shape)
        point = value.to(torch.tensor(self.element()).dtype)
        return _tied(self.density(*self.over_rows(batch, point)).reshape(batch), value)


class _Path(_Law):
    """The law of all that a scan draws at one site. A subclass's functions take one path."""

    path_density: Any
    draw_path: Any

    @classmethod
    def density(cls, rows: int, *given: Any) -> Any:
        return torch.stack([cls.path_density(*_row(given, row)) for row in range(rows)])

    @classmethod
    def draw(cls, noise: Any, rows: int, *given: Any) -> Any:
        return torch.stack([cls.draw_path(noise, *_row(given, row)) for row in range(rows)])


class _Joint(dist.TorchDistribution):
    """The law of a whole observation. A subclass gives its `density` and, if it can, a `draw`.

    The batch is that of the density's terms. If those are for groups, a value has another shape.
    """

    element: type = float
    support = constraints.dependent

    def __init__(self, *given: Any, extents: Any = (), event: Any = (), terms: Any = None) -> None:
        self.arguments, self.whole = [*extents, *map(torch.as_tensor, given)], event
        terms = event[:1] if terms is None else terms
        own = event[len(terms) :] if event[: len(terms)] == terms else event
        super().__init__(torch.Size(terms), torch.Size(own), validate_args=False)

    def expand(self, batch_shape: Any, _instance: Any = None) -> Any:
        return self  # plates ask for this; only the arguments can have more dimensions

    def sample(self, sample_shape: Any = ()) -> Any:
        if sample_shape:
            return torch.stack([self.sample(sample_shape[1:]) for _ in range(sample_shape[0])])
        with torch.no_grad():
            return _real(self.draw(lambda law, shape: law.expand(shape).sample(), *self.arguments))

    def log_prob(self, value: Any) -> Any:
        if value.dim() > len(self.whole):
            return torch.stack([self.log_prob(each) for each in value])
        return self.density(*self.arguments, value.to(torch.tensor(self.element()).dtype))


class _Image(constraints.Constraint):
    """The values that a transform gives, for samplers that work on the whole line."""

    def __init__(self, transform: Any, check: Any) -> None:
        self.transform, self.check = transform, check
        self.event_dim = transform.codomain.event_dim
        for registry in (torch.distributions.biject_to, torch.distributions.transform_to):
            registry.register(_Image, lambda image: image.transform)


class _Squeeze(dist.transforms.Transform):
    """From the line to an interval, either end of which may be infinite.

    A lone end bends the line only near itself, so a chain can follow it out to infinity.
    """

    domain = codomain = constraints.real
    bijective, sign = True, 1

    def __init__(self, low: Any, high: Any) -> None:
        self.has_low, self.has_high = low.isfinite(), high.isfinite()
        self.low, self.high = low.where(self.has_low, 0.0), high.where(self.has_high, 0.0)
        self.width = (high - low).where(self.has_low & self.has_high, 1.0)
        super().__init__()

    def choose(self, both: Any, low: Any, high: Any, neither: Any) -> Any:
        with_low, without = both.where(self.has_high, low), high.where(self.has_high, neither)
        return with_low.where(self.has_low, without)

    def _call(self, x: Any) -> Any:
        both = self.low + self.width * x.sigmoid()
        above = self.low.clamp(min=0) + self.low.clamp(max=0).logaddexp(x)
        below = self.high.clamp(max=0) - (-self.high.clamp(min=0)).logaddexp(-x)
        return self.choose(both, above, below, x)

    def _inverse(self, y: Any) -> Any:
        above, below = y - self.low, self.high - y
        low = y - self.low.clamp(min=0) + _log1mexp(-above)
        high = y - self.high.clamp(max=0) - _log1mexp(-below)
        return self.choose((above / below).log(), low, high, y)

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        both = self.width.log() + functional.logsigmoid(x) + functional.logsigmoid(-x)
        low = functional.logsigmoid(x - self.low.clamp(max=0))
        high = functional.logsigmoid(self.high.clamp(min=0) - x)
        return self.choose(both, low, high, torch.zeros_like(x))


def _between(low: Any = -math.inf, high: Any = math.inf) -> Any:
    return _Image(_Squeeze(_real(low), _real(high)), lambda x: (x >= low) & (x <= high))


class _Gram(dist.transforms.Transform):
    """From a vector to L @ L.T. It fills the lower triangle of L, with logs on the diagonal."""

    domain, codomain = constraints.real_vector, constraints.positive_definite
    bijective = True

    def forward_shape(self, shape: Any) -> Any:
        side = math.isqrt(2 * shape[-1])
        return (*shape[:-1], side, side)

    def inverse_shape(self, shape: Any) -> Any:
        return (*shape[:-2], shape[-1] * (shape[-1] + 1) // 2)

    def _call(self, x: Any) -> Any:
        lower = x.new_zeros(self.forward_shape(x.shape))
        rows, columns = torch.tril_indices(*lower.shape[-2:])
        lower[..., rows, columns] = x
        lower = lower.tril(-1) + lower.diagonal(0, -2, -1).exp().diag_embed()
        return lower @ lower.mT

    def _inverse(self, y: Any) -> Any:
        lower = _cholesky(y)
        rows, columns = torch.tril_indices(*y.shape[-2:])
        return (lower.tril(-1) + lower.diagonal(0, -2, -1).log().diag_embed())[..., rows, columns]

    def log_abs_det_jacobian(self, x: Any, y: Any) -> Any:
        side = y.shape[-1]
        rows, columns = torch.tril_indices(side, side)
        return side * math.log(2) + (x * (rows == columns) * (side + 1 - rows)).sum(-1)


def _positive_definite() -> Any:
    """Pyro's own constraint has no bijection, so NUTS could not sample in it."""
    return _Image(_Gram(), constraints.positive_definite.check)


def _log_normal(x: Any, loc: Any, scale: Any) -> Any:
    """The normal log density. PyTorch squares the scale, which can underflow."""
    return -0.5 * ((x - loc) / scale).square() - scale.log() - 0.5 * math.log(2 * math.pi)


class _Normal(dist.Normal):
    def log_prob(self, value: Any) -> Any:
        return _log_normal(value, self.loc, self.scale)


class _HalfNormal(dist.HalfNormal):
    def log_prob(self, value: Any) -> Any:
        return (math.log(2) + _log_normal(value, 0, self.scale)).where(value >= 0, -torch.inf)


class _LogNormal(dist.LogNormal):
    def log_prob(self, value: Any) -> Any:
        return _log_normal(value.log(), self.loc, self.scale) - value.log()


def _log1p_square(z: Any) -> Any:
    """log(1 + z * z), also where the square overflows."""
    return -functional.logsigmoid(-2 * _log(z.abs()))


class _Cauchy(dist.Cauchy):
    def log_prob(self, value: Any) -> Any:
        return -_log1p_square((value - self.loc) / self.scale) - (math.pi * self.scale).log()


class _HalfCauchy(dist.HalfCauchy):
    def log_prob(self, value: Any) -> Any:
        density = -_log1p_square(value / self.scale) - (math.pi / 2 * self.scale).log()
        return density.where(value >= 0, -torch.inf)


class _StudentT(dist.StudentT):
    def log_prob(self, value: Any) -> Any:
        z = (value - self.loc) / (self.scale * self.df.sqrt())
        return super().log_prob(self.loc) - (self.df + 1) / 2 * _log1p_square(z)


class _Weibull(dist.Weibull):
    """Accurate near 0, where PyTorch's power underflows."""

    def log_prob(self, value: Any) -> Any:
        power = self.concentration * (value.log() - self.scale.log())
        return self.concentration.log() - value.log() + power - power.exp()


def _log_trials(successes: Any, failures: Any, p: Any) -> Any:
    """The log probability of one order of trials. PyTorch clamps p, which this does not."""
    return _xlogy(successes, p) + _xlogy(failures, 1 - p)


class _Bernoulli(dist.Bernoulli):
    def log_prob(self, value: Any) -> Any:
        return _log_trials(value, 1 - value, self.probs)


class _Binomial(dist.Binomial):
    def log_prob(self, value: Any) -> Any:
        failures = self.total_count - value
        ways = (self.total_count + 1).lgamma() - (value + 1).lgamma() - (failures + 1).lgamma()
        return ways + _log_trials(value, failures, self.probs)


class _Poisson(dist.Poisson):
    """With a finite gradient at the rate 0."""

    def log_prob(self, value: Any) -> Any:
        return _xlogy(value, self.rate) - self.rate - (value + 1).lgamma()


class _Multinomial(_Law):
    """PyTorch's own takes one total for all rows."""

    ranks = (0, 1)

    def __init__(self, total: Any, logits: Any) -> None:
        counts = constraints.nonnegative_integer
        super().__init__(_real(total), logits, event=logits.shape[-1:], support=counts)

    @staticmethod
    def density(rows: int, total: Any, logits: Any, x: Any) -> Any:
        terms = x * torch.where(x == 0, 0.0, logits.log_softmax(-1)) - (x + 1).lgamma()
        return ((total + 1).lgamma() + terms.sum(-1)).where(_is_composition(x, total), -torch.inf)

    @staticmethod
    def draw(noise: Any, rows: int, total: Any, logits: Any) -> Any:
        # Each class takes its share of what the earlier ones left.
        shares = (logits - logits.flip(-1).logcumsumexp(-1).flip(-1)).exp().nan_to_num(0.0)
        counts = []
        for share in shares.clamp(max=1.0).unbind(-1):
            counts.append(noise(dist.Binomial(total, share), (rows,)))
            total = total - counts[-1]
        return torch.stack(counts, -1)


class _LKJCholesky(dist.LKJCholesky):
    """PyTorch's own draws do not follow its density. These scale rows of a Bartlett factor."""

    def sample(self, sample_shape: Any = ()) -> Any:
        normal = torch.randn(self.shape(sample_shape)).tril(-1)
        shapes = self.concentration[..., None] + (self.dim - 1 - torch.arange(self.dim)) / 2
        squares = dist.Gamma(shapes.expand(normal.shape[:-1]), 0.5).sample()
        return functional.normalize(normal + squares.sqrt().diag_embed(), dim=-1, eps=0.0)

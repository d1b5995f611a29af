"""Every builtin on the reference machine, against mpmath and NumPy."""

import re

import mpmath as mp
import numpy as np
import pytest
from harness import ROOT
from programs import numbers, run_steps
from scipy import special

mp.mp.dps = 400  # enough for 1 - erf(26)

SMALL = [1e-300, 1e-20, 3e-9, 1e-4, 0.03]
UNIT = [*SMALL, 0.25, 0.4999, 0.5, 0.7, 0.99, 1 - 1e-9, 1 - 2**-53]
POSITIVE = [*UNIT, 1.0, 1.7, 2.5, 3.5, 6.5, 14.9, 15.1, 26.0, 300.0]
HUGE = [*POSITIVE, 1e4, 3e9, 1e150]


def signed(values):
    return [*values, *(-value for value in values)]


def sigmoid(x):
    return 1 / (1 + mp.exp(-x))


def softplus(x):
    return mp.log1p(mp.exp(x))


def elu(x, alpha=1):
    return x if x > 0 else alpha * mp.expm1(x)


def log_ndtr(x):
    return mp.log(mp.ncdf(x)) if x < 0 else mp.log1p(-mp.ncdf(-x))


def log1mexp(x):
    return mp.log1p(-mp.exp(x))


def selu(x):
    return mp.mpf("1.0507009873554804934") * elu(x, mp.mpf("1.6732632423543772848"))


ELEMENTWISE = {
    "exp": (mp.exp, signed(POSITIVE)),
    "expm1": (mp.expm1, signed(POSITIVE)),
    "log": (mp.log, HUGE),
    "log1p": (mp.log1p, [*HUGE, *signed(UNIT)]),
    "log2": (lambda x: mp.log(x, 2), HUGE),
    "log10": (mp.log10, HUGE),
    "sqrt": (mp.sqrt, HUGE),
    "rsqrt": (lambda x: 1 / mp.sqrt(x), HUGE),
    "square": (lambda x: x * x, signed(HUGE)),
    "reciprocal": (lambda x: 1 / x, signed(HUGE)),
    "sign": (mp.sign, [0.0, *signed(HUGE)]),
    "abs": (abs, signed(HUGE)),
    "sin": (mp.sin, signed(HUGE)),
    "cos": (mp.cos, signed(HUGE)),
    "tan": (mp.tan, signed(HUGE)),
    "asin": (mp.asin, signed(UNIT)),
    "acos": (mp.acos, signed(UNIT)),
    "atan": (mp.atan, signed(HUGE)),
    "sinh": (mp.sinh, signed(POSITIVE)),
    "cosh": (mp.cosh, signed(POSITIVE)),
    "tanh": (mp.tanh, signed(POSITIVE)),
    "asinh": (mp.asinh, signed(HUGE)),
    "acosh": (mp.acosh, [1 + value for value in HUGE]),
    "atanh": (mp.atanh, signed(UNIT)),
    "erf": (mp.erf, signed(POSITIVE)),
    "erfc": (mp.erfc, signed(POSITIVE)),
    "erfinv": (mp.erfinv, signed(UNIT)),
    "lgamma": (lambda x: mp.re(mp.loggamma(x)), [*HUGE, -0.5, -3.2, -1e-9]),
    "digamma": (mp.digamma, [*HUGE, -0.25, -3.2, -1e-9, -1000.1]),
    "floor": (mp.floor, signed(HUGE)),
    "ceil": (mp.ceil, signed(HUGE)),
    "trunc": (int, signed(HUGE)),
    "round": (lambda x: round(float(x)), signed(HUGE)),
    "log1mexp": (log1mexp, [-value for value in POSITIVE]),
    "log_ndtr": (log_ndtr, [*signed([*POSITIVE, 29.9, 30.1, 37.0]), -1e4, -3e9]),
    "sigmoid": (sigmoid, signed([*POSITIVE, 800.0])),
    "logsigmoid": (lambda x: -softplus(-x), signed([*POSITIVE, 800.0])),
    "softplus": (softplus, signed([*POSITIVE, 800.0])),
    "softsign": (lambda x: x / (1 + abs(x)), signed(HUGE)),
    "relu": (lambda x: max(x, 0), signed(HUGE)),
    "relu6": (lambda x: min(max(x, 0), 6), signed(HUGE)),
    "elu": (elu, signed(POSITIVE)),
    "selu": (selu, signed(POSITIVE)),
    "gelu": (lambda x: x * mp.ncdf(x), signed(POSITIVE)),
    "silu": (lambda x: x * sigmoid(x), signed(POSITIVE)),
    "mish": (lambda x: x * mp.tanh(softplus(x)), signed(POSITIVE)),
    "log_probability": (mp.log, [0.0, *UNIT, 1.0]),
    "positive_parameter": (lambda x: x, HUGE),
    "observation_weight": (lambda x: x, [0.0, *HUGE]),
}

RANDOM = np.random.default_rng(5)
A = RANDOM.normal(size=(2, 3, 4))
B = RANDOM.normal(size=(2, 3, 4))
M = RANDOM.normal(size=(4, 5))
N = RANDOM.integers(-9, 10, size=(3, 4))
D = RANDOM.choice([-4, -3, -1, 2, 5], size=(3, 4))
S = A @ A.transpose(0, 2, 1)
INPUTS = {"a": A, "b": B, "m": M, "n": N, "d": D, "s": S, "v": M[:, 0]}
CENTRED = A - A.mean(-1, keepdims=True)

ARRAYS = {
    "a + b * a - b / a": A + B * A - B / A,
    "-a": -A,
    "n + d * n - d": N + D * N - D,
    "n / d": np.trunc(N / D),
    "n % d": np.fmod(N, D),
    "-abs(n)": -abs(N),
    "n * 0.5": N * 0.5,
    "a < b": A < B,
    "n <= d": N <= D,
    "n > d": N > D,
    "a >= b": A >= B,
    "n == d": N == D,
    "(a < b) != (a < 0.0)": (A < B) != (A < 0),
    "a < b && not (a < 0.0) || b > 1.0": (A < B) & ~(A < 0) | (B > 1),
    "real(n) + real(n > 0)": N + (N > 0),
    "int(a * 3.0) + int(a > 0.0)": np.trunc(A * 3) + (A > 0),
    "select(a < 0.0, b, 2.0)": np.where(A < 0, B, 2),
    "select(n < 0, 7, d)": np.where(N < 0, 7, D),
    "min(a, b) - 2.0 * max(a, 0.0)": np.minimum(A, B) - 2 * np.maximum(A, 0),
    "min(n, d) - 2 * max(n, 0)": np.minimum(N, D) - 2 * np.maximum(N, 0),
    "pow(abs(a), b)": abs(A) ** B,
    "weight_value(scale_weight(a, weight(b)))": A * B,
    "weight_value(scale_weight(0.0, weight(log(0.0))))": 0.0,
    "observation_status(n % 2)": np.fmod(N, 2),
    "interval_upper(a, a + 1.0)": A + 1,
    "sum(a)": A.sum(-1),
    "sum(n)": N.sum(-1),
    "prod(a)": A.prod(-1),
    "prod(d)": D.prod(-1),
    "min(a) - 2.0 * max(a)": A.min(-1) - 2 * A.max(-1),
    "min(n) - 2 * max(n)": N.min(-1) - 2 * N.max(-1),
    "mean(a)": A.mean(-1),
    "logsumexp(a * 900.0)": special.logsumexp(A * 900, -1),
    "logsumexp(a)": special.logsumexp(A, -1),
    "softmax(a + 900.0)": special.softmax(A + 900, -1),
    "log_softmax(a)": special.log_softmax(A, -1),
    "cumsum(a)": A.cumsum(-1),
    "sort(a)": np.sort(A),
    "normalize(a)": A / A.sum(-1, keepdims=True),
    "layer_norm(a)": CENTRED / np.sqrt(A.var(-1, keepdims=True) + 1e-5),
    "layer_norm(a, 0.5)": CENTRED / np.sqrt(A.var(-1, keepdims=True) + 0.5),
    "rms_norm(a)": A / np.sqrt((A**2).mean(-1, keepdims=True) + 1e-6),
    "concat(a, s, b)": np.concatenate([A, S, B], -1),
    "slice(a, 1, 2)": A[..., 1:3],
    "matmul(a, m)": A @ M,
    "matmul(a, v)": A @ M[:, 0],
    "matmul(n, d[0])": N @ D[0],
    "cholesky(s)": np.linalg.cholesky(S),
    "length(m)": 4,
    "map(m, row -> sum(row))": M.sum(-1),
    "logsumexp_over(m, row -> row[2])": special.logsumexp(M[:, 2]),
    "fold(m, m[0], total -> row -> total * 0.5 + row)": M[0] / 16 + [1 / 8, 1 / 4, 1 / 2, 1] @ M,
    "m[abs(d) % 4]": M[abs(D) % 4],
    "m[abs(d) % 4, abs(n) % 5]": M[abs(D) % 4, abs(N) % 5],
    "a[1, abs(n) % 3]": A[1, abs(N) % 3],
    "[v, v * 2.0]": np.stack([M[:, 0], M[:, 0] * 2]),
    "weight_value(log_prob(Exponential(2.0), 0.75))": np.log(2) - 1.5,
    "weight_value(log_mass(Normal(0.0, 1.0)))": 0.0,
}


def evaluate(folder, expression, inputs):
    return numbers(run_steps(folder, [f"let out = {expression}", "return out"], inputs)["value"])


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_a_function_keeps_thirteen_digits(binary, tmp_path, name):
    function, points = ELEMENTWISE[name]
    wanted = [float(function(mp.mpf(point))) for point in points]
    found = evaluate(tmp_path, f"{name}(x)", {"x": points})
    np.testing.assert_allclose(found, wanted, rtol=3e-13, atol=1e-305)


@pytest.mark.parametrize("expression", ARRAYS)
def test_an_expression_agrees_with_numpy(binary, tmp_path, expression):
    found = evaluate(tmp_path, expression, INPUTS)
    assert found.shape == np.shape(ARRAYS[expression])
    np.testing.assert_allclose(found, np.asarray(ARRAYS[expression], float), rtol=1e-12, atol=1e-14)


def test_every_builtin_is_above():
    public = (ROOT / "compiler/qiec/primitives.def").read_text().split("only formulas")[0]
    spellings = set(re.findall(r'^PRIMITIVE\(\w+,\s*"([^"]+)"', public, re.MULTILINE))
    used = set(re.findall(r"\w+|[<>=!]=|&&|\|\||\S", " ".join([*ELEMENTWISE, *ARRAYS])))
    assert len(spellings) > 90
    assert spellings <= used

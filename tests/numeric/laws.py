"""Each row of the family catalogue, with arguments to try and the same law from SciPy."""

from typing import NamedTuple

import numpy as np
from scipy import special, stats


class Law(NamedTuple):
    family: str
    arguments: dict
    reference: object  # has SciPy's methods
    shape: tuple = ()  # of one draw

    def __str__(self):
        return f"{self.family}({', '.join(f'{k}={v}' for k, v in self.arguments.items())})"

    @property
    def call(self):
        return f"{self.family}({', '.join(f'{name}={name}' for name in self.arguments)})"


class Half(stats.rv_continuous):
    """The absolute value of a Student t."""

    def _logpdf(self, x, df):
        return np.log(2) + stats.t.logpdf(x, df)

    def _cdf(self, x, df):
        return stats.f.cdf(x**2, 1, df)

    def _sf(self, x, df):
        return 2 * stats.t.sf(x, df)

    def _ppf(self, p, df):
        return np.sqrt(stats.f.ppf(p, 1, df))

    def _isf(self, p, df):
        return stats.t.isf(p / 2, df)


class Image:
    """The law of forward(X), for an increasing map with that inverse and its log derivative."""

    def __init__(self, base, forward, inverse, log_slope):
        self.logpdf = lambda x: base.logpdf(inverse(x)) + log_slope(x)
        self.cdf = lambda x: base.cdf(inverse(x))
        self.sf = lambda x: base.sf(inverse(x))
        self.ppf = lambda p: forward(base.ppf(p))
        self.isf = lambda p: forward(base.isf(p))
        self.support = lambda: tuple(forward(np.array(base.support())))


def kumaraswamy(a, b):
    return Image(
        stats.beta(1, b), lambda u: u ** (1 / a), lambda x: x**a, lambda x: np.log(a * x ** (a - 1))
    )


def logit_normal(mu, sigma):
    return Image(
        stats.norm(mu, sigma), special.expit, special.logit, lambda x: -np.log(x * (1 - x))
    )


def continuous_bernoulli(logits):
    """For negative logits, an exponential law cut off at 1."""
    base = stats.truncexpon(abs(logits), scale=1 / abs(logits)) if logits else stats.uniform()
    if logits <= 0:
        return base
    mirror = Image(base, lambda x: 1 - x, lambda x: 1 - x, lambda x: 0)
    mirror.cdf, mirror.sf, mirror.ppf, mirror.isf = mirror.sf, mirror.cdf, mirror.isf, mirror.ppf
    mirror.support = base.support
    return mirror


class NormalMixture:
    def __init__(self, weights, loc, scale):
        parts = [stats.Normal(mu=m, sigma=s) for m, s in zip(loc, scale, strict=True)]
        law = stats.Mixture(parts, weights=np.array(weights) / sum(weights))
        self.logpdf, self.cdf, self.sf = law.logpdf, law.cdf, law.ccdf
        self.ppf, self.isf, self.support = law.icdf, law.iccdf, law.support


def table(masses):
    return stats.rv_discrete(values=(range(len(masses)), np.array(masses) / sum(masses)))


def ordered(latent, cutpoints):
    return table(np.diff(latent.cdf([-np.inf, *cutpoints, np.inf])))


def inflated(zero, base):
    return table((1 - zero) * base.pmf(range(60)) + zero * (np.arange(60) == 0))


def law(family, reference, shape=(), **arguments):
    return Law(family, arguments, reference, shape)


def shaped(family, name, reference, values):
    return [law(family, reference(value), **{name: value}) for value in values]


PLACED = {"loc": -0.7, "scale": 1.9}
MIXED = {"weights": [2.0, 0.5, 1.5], "loc": [-2.0, 0.5, 3.0], "scale": [0.4, 2.0, 0.7]}
PAIRS = [(2.6, 1.4), (0.3, 0.6), (240.0, 35.0)]
CUT = {"sigma": 2.0, "low": 0.0, "high": 3.0}
CUTPOINTS = [-1.2, 0.1, 0.4, 2.5]

CONTINUOUS = [
    law("Normal", stats.norm(**PLACED), **PLACED),
    law("Cauchy", stats.cauchy(**PLACED), **PLACED),
    law("Laplace", stats.laplace(**PLACED), **PLACED),
    law("Logistic", stats.logistic(**PLACED), **PLACED),
    law("Gumbel", stats.gumbel_r(**PLACED), **PLACED),
    *(law("StudentT", stats.t(df, **PLACED), df=df, **PLACED) for df in (0.8, 4.0, 900.0)),
    law("MixtureNormal", NormalMixture(**MIXED), **MIXED),
    law("HalfNormal", stats.halfnorm(scale=1.9), scale=1.9),
    law("HalfCauchy", stats.halfcauchy(scale=1.9), scale=1.9),
    law("HalfStudentT", Half(a=0)(3.5, scale=1.9), df=3.5, scale=1.9),
    law("Exponential", stats.expon(scale=1 / 1.4), rate=1.4),
    *(law("Gamma", stats.gamma(a, scale=1 / b), concentration=a, rate=b) for a, b in PAIRS),
    *shaped("Chi2", "df", stats.chi2, [1.0, 7.5]),
    *(law("InverseGamma", stats.invgamma(a, scale=b), concentration=a, rate=b) for a, b in PAIRS),
    law("LogNormal", stats.lognorm(1.9, scale=np.exp(-0.7)), **PLACED),
    *(law("Weibull", stats.weibull_min(a, scale=b), scale=b, concentration=a) for a, b in PAIRS),
    law("Pareto", stats.pareto(2.6, scale=1.4), scale=1.4, alpha=2.6),
    law("Uniform", stats.uniform(-0.5, 3), low=-0.5, high=2.5),
    *(
        law("TruncatedNormal", stats.truncnorm(-m / 2, (3 - m) / 2, m, 2), mu=m, **CUT)
        for m in (1.0, -40.0, 90.0)
    ),
    *(law("Beta", stats.beta(a, b), concentration1=a, concentration0=b) for a, b in PAIRS),
    *(law("Kumaraswamy", kumaraswamy(a, b), concentration1=a, concentration0=b) for a, b in PAIRS),
    law("LogitNormal", logit_normal(-0.7, 1.2), mu=-0.7, sigma=1.2),
    *shaped(
        "ContinuousBernoulli",
        "probs",
        lambda p: continuous_bernoulli(special.logit(p)),
        [0.2, 0.5, 0.50001],
    ),
    *shaped("ContinuousBernoulli", "logits", continuous_bernoulli, [-40.0, 3.0]),
]

DISCRETE = [
    law("Bernoulli", stats.bernoulli(0.3), probs=0.3),
    law("Bernoulli", stats.bernoulli(special.expit(1.1)), logits=1.1),
    *(law("Binomial", stats.binom(n, 0.3), total_count=n, probs=0.3) for n in (9, 70, 2_000_000)),
    law("Binomial", stats.binom(40, special.expit(1.1)), total_count=40, logits=1.1),
    law(
        "BetaBinomial",
        stats.betabinom(30, 2.6, 0.8),
        total_count=30,
        concentration1=2.6,
        concentration0=0.8,
    ),
    law("Geometric", stats.geom(0.15, loc=-1), probs=0.15),
    law("Geometric", stats.geom(special.expit(-0.4), loc=-1), logits=-0.4),
    *(
        law("NegativeBinomial", stats.nbinom(r, 0.25), total_count=r, probs=0.75)
        for r in (0.4, 3.5, 800.0)
    ),
    law("NegativeBinomial", stats.nbinom(3.5, special.expit(-1.1)), total_count=3.5, logits=1.1),
    *shaped("Poisson", "rate", stats.poisson, [0.3, 7.5, 19.0, 24000.0]),
    law("ZeroInflatedPoisson", inflated(0.3, stats.poisson(2.5)), zero_prob=0.3, rate=2.5),
    law("Categorical", table([2, 0, 5, 1]), probs=[2.0, 0.0, 5.0, 1.0]),
    law("Categorical", table(np.exp([0.3, -1, 2])), logits=[0.3, -1.0, 2.0]),
    law(
        "OrderedLogistic",
        ordered(stats.logistic(0.6), CUTPOINTS),
        predictor=0.6,
        cutpoints=CUTPOINTS,
    ),
    law("OrderedLogistic", ordered(stats.logistic(0.6), [0.2]), predictor=0.6, cutpoints=[0.2]),
    law("OrderedProbit", ordered(stats.norm(0.6), CUTPOINTS), eta=0.6, cutpoints=CUTPOINTS),
]


class CorrelationFactor:
    """LKJ for three variables, by its vine: the partial correlations are independent betas."""

    def __init__(self, concentration):
        shapes = [concentration + 0.5, concentration + 0.5, concentration]
        self.partials = stats.beta(shapes, shapes, loc=-1, scale=2)

    def logpdf(self, factor):
        rest = np.sqrt(1 - factor[2, 0] ** 2)
        partials = [factor[1, 0], factor[2, 0], factor[2, 1] / rest]
        return self.partials.logpdf(partials).sum() - np.log(rest)

    def rvs(self, size, random_state):
        a, b, c = self.partials.rvs((size, 3), random_state).T
        zero, rest = np.zeros(size), np.sqrt(1 - b**2)
        rows = [[zero + 1, zero, zero], [a, np.sqrt(1 - a**2), zero]]
        return np.moveaxis([*rows, [b, c * rest, np.sqrt(1 - c**2) * rest]], -1, 0)


MEAN = [0.5, -1.0, 2.0]
ROOT = np.array([[1.5, 0, 0], [-0.8, 0.7, 0], [0.4, 1.1, 0.5]])
COVARIANCE = ROOT @ ROOT.T
GAUSSIAN = stats.multivariate_normal(MEAN, COVARIANCE)
COUNTS = stats.multinomial(40, [0.25, 0.125, 0.625])

VECTOR = [
    law("MultivariateNormal", GAUSSIAN, (3,), loc=MEAN, covariance_matrix=COVARIANCE.tolist()),
    law(
        "MultivariateNormal",
        GAUSSIAN,
        (3,),
        loc=MEAN,
        precision_matrix=np.linalg.inv(COVARIANCE).tolist(),
    ),
    law("MultivariateNormal", GAUSSIAN, (3,), loc=MEAN, scale_tril=ROOT.tolist()),
    law("Dirichlet", stats.dirichlet([2.6, 0.4, 7]), (3,), concentration=[2.6, 0.4, 7.0]),
    law("Multinomial", COUNTS, (3,), total_count=40, probs=[2.0, 1.0, 5.0]),
    law("Multinomial", COUNTS, (3,), total_count=40, logits=np.log([2, 1, 5]).tolist()),
    *(law("LKJCholesky", CorrelationFactor(c), (3, 3), concentration=c) for c in (0.7, 3.0)),
]

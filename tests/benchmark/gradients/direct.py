"""The six models written directly in NumPyro. Each takes the name of one of its FORMS."""

import functools

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.lax import stop_gradient
from jax.nn import log_sigmoid, softplus
from jax.scipy.special import gammaln, logsumexp

FORMS = {
    "linear": ("Normal",),
    "logistic": ("probs", "logits", "softplus"),
    "counts": ("NegativeBinomial2", "NegativeBinomialLogits", "written out"),
    "mixture": ("MixtureSameFamily", "logsumexp", "classes first", "class by class"),
    "ordinal": ("OrderedLogistic", "two cutpoints"),
    "survival": ("masks", "split rows", "log hazard"),
}


def slopes():
    return numpyro.sample("slope", dist.Normal(0.0, 1.0).expand([5]))


def linear_predictor(x):
    return numpyro.sample("level", dist.Normal(0.0, 2.0)) + x @ slopes()


def linear(form, x, group, y):
    centre = numpyro.sample("centre", dist.Normal(0.0, 2.0))
    spread = numpyro.sample("spread", dist.HalfNormal(1.0))
    level = numpyro.sample("level", dist.Normal(centre, spread).expand([100]))
    noise = numpyro.sample("noise", dist.Exponential(1.0))
    numpyro.sample("y", dist.Normal(level[group] + x @ slopes(), noise), obs=y)


def logistic(form, x, y):
    logits = linear_predictor(x)
    if form == "probs":
        numpyro.sample("y", dist.Bernoulli(1 / (1 + jnp.exp(-logits))), obs=y)
    elif form == "logits":
        numpyro.sample("y", dist.Bernoulli(logits=logits), obs=y)
    else:
        numpyro.factor("y", -softplus((1 - 2 * y) * logits))


def counts(form, x, exposure, y):
    log_mean = linear_predictor(x) + np.log(exposure)
    dispersion = numpyro.sample("dispersion", dist.Gamma(2.0, 0.2))
    logits = log_mean - jnp.log(dispersion)
    if form == "NegativeBinomial2":
        numpyro.sample("y", dist.NegativeBinomial2(jnp.exp(log_mean), dispersion), obs=y)
    elif form == "NegativeBinomialLogits":
        numpyro.sample("y", dist.NegativeBinomialLogits(dispersion, logits), obs=y)
    else:
        ways = gammaln(y + dispersion) - gammaln(dispersion)
        numpyro.factor("y", ways + y * logits - (y + dispersion) * softplus(logits))


def mixture(form, y):
    share = numpyro.sample("share", dist.Dirichlet(jnp.full(3, 2.0)))
    centre = numpyro.sample("centre", dist.Normal(0.0, 5.0).expand([3]))
    spread = numpyro.sample("spread", dist.LogNormal(0.0, 0.5).expand([3]))
    if form == "MixtureSameFamily":
        law = dist.MixtureSameFamily(dist.Categorical(share), dist.Normal(centre, spread))
        numpyro.sample("y", law, obs=y)
    elif form == "logsumexp":
        terms = jnp.log(share) + dist.Normal(centre, spread).log_prob(y[:, None])
        numpyro.factor("y", logsumexp(terms, axis=1))
    elif form == "classes first":
        terms = jnp.log(share)[:, None] + dist.Normal(centre[:, None], spread[:, None]).log_prob(y)
        numpyro.factor("y", logsumexp(terms, axis=0))
    else:
        terms = [
            jnp.log(share[k]) + dist.Normal(centre[k], spread[k]).log_prob(y) for k in range(3)
        ]
        top = stop_gradient(functools.reduce(jnp.maximum, terms))
        numpyro.factor("y", top + jnp.log(sum(jnp.exp(each - top) for each in terms)))


def ordinal(form, x, y):
    leaning = x @ slopes()
    first = numpyro.sample("first", dist.Normal(-1.5, 1.5))
    gap = numpyro.sample("gap", dist.Gamma(2.0, 2.0).expand([3]))
    cutpoints = jnp.cumsum(jnp.append(first, gap))
    if form == "OrderedLogistic":
        numpyro.sample("y", dist.OrderedLogistic(leaning, cutpoints), obs=y)
    else:
        ends = jnp.concatenate([jnp.array([-1e3]), cutpoints, jnp.array([1e3])])
        widths = jnp.log(-jnp.expm1(-jnp.diff(ends)))
        inside = log_sigmoid(ends[y + 1] - leaning) + log_sigmoid(leaning - ends[y])
        numpyro.factor("y", inside + widths[y])


def survival(form, x, censored, y):
    log_scale = linear_predictor(x)
    shape = numpyro.sample("shape", dist.LogNormal(0.0, 0.5))
    seen = censored == 0
    if form == "masks":
        scale = jnp.exp(log_scale)
        numpyro.sample("y", dist.Weibull(scale, shape).mask(seen), obs=y)
        numpyro.factor("later", jnp.where(seen, 0.0, -((y / scale) ** shape)))
    elif form == "split rows":
        scale = jnp.exp(log_scale)
        numpyro.sample("y", dist.Weibull(scale[seen], shape), obs=y[seen])
        numpyro.factor("later", -((y[~seen] / scale[~seen]) ** shape))
    else:
        log_hazard = shape * (np.log(y) - log_scale)
        numpyro.factor("y", seen * (jnp.log(shape) + log_hazard) - jnp.exp(log_hazard))

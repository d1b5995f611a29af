"""One program with every kind of observation, and what `generate` must give for it, from SciPy.

Its one latent is `m`. Each check is given that, so draws from the prior serve as well as a fit's.
"""

import itertools

import numpy as np
from scipy import special, stats

SOURCE = """\
object Row : FinSet _
object Group : FinSet 3
object Class : FinSet 2
object Val : Real 1

program cell(x, before) : Val * Class -> Class
    marginalize now : Class <- Categorical(probs=moves[before])
        observe beat <- Bernoulli(logits=eta[now])
    return now

define chain = scan(cell, init=w)

program packed : Val -> Val
    sample m <- Normal(loc=0.0, scale=0.5)
    let eta = [m - 2.0, m + 2.0]
    let w = [0.3, 0.7]
    let moves = [[0.9, 0.1], [0.2, 0.8]]
    let rate = exp(m)
    observe plain : Row <- Normal(loc=m, scale=1.5)
    marginalize z <- Categorical(probs=w) [over=Row]
        observe mixed : Row <- Normal(loc=eta[z], scale=1.0)
    marginalize v <- Categorical(probs=w) [over=Group]
        observe member : Row <- Normal(loc=eta[v], scale=0.5) [via=g]
        observe flag : Group <- Bernoulli(logits=eta[v])
    observe wait : Row <- Exponential(rate=rate) [cens=status, weights=weight]
    observe cut <- Normal(loc=m, scale=1.0) [trunc_lower=1.0]
    observe grid <- Gumbel(loc=m, scale=2.0) [iid_over=[Group, Class]]
    let mean = 30.0 + tanh(m)
    observe count <- Poisson(rate=mean)
    let echoed = 2.0 * plain
    observe echo : Row <- Normal(loc=echoed, scale=0.25)
    sample path <- chain
    return m
"""
DATA = {
    "val": [[0.0], [0.0], [0.0]],
    "beat": [1, 0, 0],
    "plain": [0.3, -1.2, 2.0, 0.1],
    "mixed": [-2.1, 1.7, 0.2, 2.6],
    "g": [2, 0, 2, 0],
    "member": [1.8, -0.4, 2.3, 0.3],
    "flag": [0, 1, 1],
    "wait": [0.4, 1.1, 2.5, 0.2],
    "status": [0, 1, -1, 0],
    "weight": [1.0, 2.0, 0.5, 0.0],
    "cut": 1.4,
    "grid": [[0.1, -0.7], [2.2, 1.0], [-1.5, 3.0]],
    "count": 27,
    "echo": [0.5, -2.2, 4.1, 0.0],
}
GENERATE = "log-lik,predict,classes"
W = np.array([0.3, 0.7])
MOVES = np.array([[0.9, 0.1], [0.2, 0.8]])
REPLICAS = ["plain", "mixed", "member", "flag", "wait", "cut", "grid", "count", "echo", "beat"]
SHARES = ["z", "v", "path"]
LEAST_P_VALUE = 1e-4


def exact(m):
    """The terms by the first observation of each unit, in order, and the class probabilities."""
    data = {name: np.array(value) for name, value in DATA.items()}
    eta = m + np.array([-2.0, 2.0])
    by_row = np.log(W) + stats.norm.logpdf(data["mixed"][:, None], eta)
    by_group = np.log(W) + stats.bernoulli.logpmf(data["flag"][:, None], special.expit(eta))
    np.add.at(by_group, data["g"], stats.norm.logpdf(data["member"][:, None], eta, 0.5))
    waits = stats.expon(scale=np.exp(-m))
    censored = [waits.logpdf(data["wait"]), waits.logsf(data["wait"]), waits.logcdf(data["wait"])]
    by_visit = np.zeros((3, 2))
    for path in map(np.array, itertools.product((0, 1), repeat=4)):
        beats = stats.bernoulli.pmf(data["beat"], special.expit(eta[path[1:]]))
        by_visit[range(3), path[1:]] += W[path[0]] * np.prod(MOVES[path[:-1], path[1:]] * beats)
    terms = {
        "plain": stats.norm.logpdf(data["plain"], m, 1.5),
        "mixed": special.logsumexp(by_row, axis=1),
        "member": special.logsumexp(by_group, axis=1),
        "wait": data["weight"] * np.choose(data["status"] % 3, censored),
        "cut": stats.truncnorm.logpdf(data["cut"], 1 - m, np.inf, m),
        "grid": stats.gumbel_r.logpdf(data["grid"], m, 2),
        "count": stats.poisson.logpmf(data["count"], 30 + np.tanh(m)),
        "echo": stats.norm.logpdf(data["echo"], 2 * data["plain"], 0.25),
        "beat": np.log(by_visit[0].sum()),
    }
    shares = [special.softmax(by_row, axis=1), special.softmax(by_group, axis=1)]
    return terms, dict(zip(SHARES, [*shares, by_visit / by_visit[0].sum()], strict=True))


TERMS = list(exact(0.0)[0])


def names(replicas=REPLICAS):
    """Those of a target that does not join the terms."""
    listed = [f"log_lik_{name}" for name in TERMS] + [f"{name}_probs" for name in SHARES]
    return listed + [f"{name}_rep" for name in replicas]


def assert_exact(draws, tolerance):
    for at in range(5):
        terms, shares = exact(float(draws["m"][at]))
        wanted = {f"{name}_probs": value for name, value in shares.items()}
        if "log_lik" in draws:
            wanted["log_lik"] = np.concatenate([np.ravel(value) for value in terms.values()])
        else:
            wanted |= {f"log_lik_{name}": value for name, value in terms.items()}
        for name, value in wanted.items():
            np.testing.assert_allclose(draws[name][at], value, tolerance, tolerance, err_msg=name)


def assert_uniform(name, chances):
    assert stats.kstest(np.ravel(chances), "uniform").pvalue > LEAST_P_VALUE, name


def assert_as_often(name, events, chances):
    """Each event has its own chance."""
    gap = (np.sum(events) - np.sum(chances)) / np.sqrt(np.sum(chances * (1 - chances)))
    assert abs(gap) < 4, name


def assert_replicas(draws, groups=DATA["g"]):
    m = np.asarray(draws["m"], float)
    rep = {name: np.asarray(draws.get(f"{name}_rep", np.nan), float) for name in REPLICAS}
    centred = {name: (rep[name].T - m).T for name in ("plain", "mixed", "member", "cut", "grid")}
    assert_uniform("plain", stats.norm.cdf(centred["plain"], 0, 1.5))
    assert_uniform("echo", stats.norm.cdf(rep["echo"], 2 * rep["plain"], 0.25))
    assert_uniform("mixed", stats.norm.cdf(centred["mixed"][..., None], [-2, 2]) @ W)
    assert_uniform("wait", stats.expon.cdf(rep["wait"] * np.exp(m)[:, None]))
    assert_uniform("cut", stats.truncnorm.cdf(centred["cut"], 1 - m, np.inf))
    assert_uniform("grid", stats.gumbel_r.cdf(centred["grid"], 0, 2))
    if "count_rep" in draws:
        assert_as_often("count", rep["count"] <= 29, stats.poisson.cdf(29, 30 + np.tanh(m)))

    # The classes of `member` are eight deviations apart, and so can be read off.
    in_second = (centred["member"] > 0).astype(int)
    first, other = np.flatnonzero(np.array(groups) == groups[0])[:2]
    assert np.mean(in_second[:, first] == in_second[:, other]) > 0.99
    assert_as_often("v", in_second[:, first], np.full(len(m), W[1]))
    assert_uniform("member", stats.norm.cdf(centred["member"], 4 * in_second - 2, 0.5))
    flags = rep["flag"][:, groups[0]]
    chances = special.expit(m + 4 * in_second[:, first] - 2)
    assert_as_often("flag", flags == in_second[:, first], np.abs(1 - in_second[:, first] - chances))

    ones = special.expit(m[:, None] + [-2, 2])
    both = np.sum((((W @ MOVES) * ones) @ MOVES) * ones, axis=1)
    assert_as_often("beat", rep["beat"][:, 0] * rep["beat"][:, 1], both)

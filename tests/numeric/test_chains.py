"""Each construct of chains and scans on the machine, against a loop that SciPy scores.

A reference names every input and site itself, so it tests those names too. Marginal scans are
summed path by path.
"""

import itertools
import json

import numpy as np
import pytest
from cases import close_to
from own_models import constructs
from programs import plain
from scipy import special, stats

MODELS = {
    model.entry: model for model in constructs() if model.entry.startswith(("chain_", "scan_"))
}
REFERENCES = {}


def reference(function):
    REFERENCES[function.__name__] = function
    return function


def log_density(law, value):
    return np.sum(law.logpmf(value) if hasattr(law, "logpmf") else law.logpdf(value))


def categorical(probabilities):
    return stats.rv_discrete(values=(range(len(probabilities)), probabilities))


class Trace:
    """Makes up inputs and latents as they are asked for, and adds up their log joint."""

    def __init__(self, length):
        self.length = length
        self.random = np.random.default_rng(length)
        self.data, self.sites, self.visits = {}, {}, {}
        self.log_joint = 0.0

    def reals(self, name, *shape):
        return self.data.setdefault(name, self.random.normal(0, 0.6, shape))

    def classes(self, name, count, *shape):
        return self.data.setdefault(name, self.random.integers(count, size=shape))

    def sequence(self, name, *entry):
        return self.reals(name, self.length, *entry)

    def score(self, law, value, weight=1.0):
        self.log_joint += weight * log_density(law, value)

    def sample(self, name, law, *shape):
        value = law.rvs(size=shape or None, random_state=self.random)
        self.sites[name] = value
        self.score(law, value)
        return value

    def visit(self, name, law, *shape):
        """A site of a scan."""
        return self.sample(
            f"{name}@{next(self.visits.setdefault(name, itertools.count()))}", law, *shape
        )

    def simplexes(self, name, rows, size):
        values = self.random.dirichlet([3.0] * size, rows)
        self.sites[name] = values
        self.score(stats.dirichlet([3.0] * size), values.T)
        return values

    def affine(self, name, width, *inputs):
        row = np.concatenate(inputs)
        weight = self.reals(f"{name}_param_weight", width, len(row))
        return weight @ row + self.reals(f"{name}_param_bias", width)

    def normal(self, name, width, *inputs):
        location, spread = np.split(self.affine(name, 2 * width, *inputs), 2)
        return stats.norm(location, np.exp(spread))

    def table(self, name, rows, width, index):
        location, spread = np.split(self.reals(f"{name}_param_table", rows, 2 * width)[index], 2)
        return stats.norm(location, np.exp(spread))

    def narrow(self, value):
        location, spread = np.split(self.affine("narrow", 4, value), 2)
        return stats.laplace(location, np.logaddexp(0, spread) + 1e-7)

    def pull(self):
        return self.sample("pull", stats.norm(0.5, 0.3))


@reference
def chain_links(t):
    x = t.sample("x", t.narrow(t.sample("x_chain_1", t.normal("widen", 3, t.reals("pair", 2)))))
    t.score(t.narrow(t.sample("y_chain_2", t.normal("widen", 3, x))), t.reals("y", 2))
    return x


@reference
def chain_repeats(t):
    x = t.reals("pair", 2)
    for name in ["x_chain_1", "x_chain_2", "x"]:
        x = t.sample(name, t.normal("drift", 2, x))
    value = x
    for name, copy in [("y_chain_3", ""), ("y_chain_5", "_copy1")]:
        value = t.sample(name, t.normal(f"drift{copy}", 2, value))
        value = np.tanh(t.affine(f"bend{copy}", 2, value))
    t.score(t.normal("drift", 2, value), t.reals("y", 2))
    return x


@reference
def chain_fans(t):
    heads = [
        t.sample(f"x_chain_1_par_{i}_{i + 2}", t.normal(f"head_{i}", 1, t.reals("pair", 2)), 1)
        for i in range(2)
    ]
    x = t.sample("x", t.normal("drift", 2, *heads))
    wide = t.sample("both_par_0_4", t.normal("widen", 3, x))
    bent = np.tanh(t.affine("bend", 2, t.sample("both_par_1_chain_6", t.normal("drift", 2, x))))
    t.score(stats.norm(wide.sum() + bent, 1.5), t.reals("y", 2))
    return x


@reference
def chain_products(t):
    pair = t.reals("pair", 2)
    placed = t.sample("x_chain_1_par_0_2", t.table("place", 3, 2, t.classes("word", 3)))
    head = t.sample("x_chain_1_par_1_3", t.normal("head_0", 1, pair), 1)
    x = t.sample("x", t.normal("join", 1, placed, head), 1)
    wide = t.sample("y_chain_4", t.normal("widen", 3, pair))
    first = t.sample("y_chain_5_par_0_6", t.normal("nudge", 1, wide[:1]), 1)
    second = t.sample("y_chain_5_par_1_7", t.normal("head_0", 1, wide[1:]), 1)
    t.score(t.normal("drift", 2, first, second), t.reals("y", 2))
    return x


@reference
def chain_rows(t):
    law = t.narrow(t.sample("y_chain_1", t.normal("widen", 3, t.reals("pair", 2))))
    t.data["w"] = t.random.uniform(0, 2, (3, 2))
    t.log_joint += np.sum(t.data["w"] * law.logpdf(t.reals("y", 3, 2)))
    return t.data["y"]


@reference
def chain_classes(t):
    chances = special.softmax(t.affine("choose", 2, t.reals("pair", 2)))
    t.score(t.table("centre", 2, 2, t.sample("y_chain_1", categorical(chances))), t.reals("y", 2))
    return t.data["y"]


def walk(t, pull, pushes, seen, level=0.0):
    levels = []
    for push, y in zip(pushes, seen, strict=True):
        level = t.visit("level", stats.norm(pull * level + push, 0.8), 1)
        t.score(stats.norm(level, 1.5), y)
        levels.append(level)
    return np.array(levels)


def walk_back(t, pull):
    return walk(t, pull, t.sequence("single", 1)[::-1], t.sequence("y", 1)[::-1])[::-1]


def smooth(pull, inputs):
    states = itertools.accumulate(inputs, lambda h, x: np.tanh(pull * h + x), initial=0.0)
    return np.array(list(states)[1:])


@reference
def scan_cell(t):
    origin = t.sample("origin", stats.norm(0, 1))
    return walk(t, t.pull(), t.sequence("single", 1), t.sequence("y", 1), origin)[-1]


@reference
def scan_reversed(t):
    levels = walk_back(t, t.reals("pull"))
    t.score(stats.norm(levels[0] - 2 * levels[-1], 1.5), t.reals("total", 1))
    return levels


@reference
def scan_recurrent(t):
    loop = t.sample("loop", stats.norm(0, 0.5), 2, 2)
    table = t.sample("table", stats.norm(0, 1), 3, 2)
    state = t.reals("recur_scan_init", 2)
    for word, y in zip(t.classes("word", 3, t.length), t.sequence("y", 2), strict=True):
        state = np.tanh(loop @ state + table[word])
        t.score(stats.norm(state, 1.5), y)
    return state


@reference
def scan_kernel(t):
    label, state = "next$next_chain_1", np.zeros(2)
    for word in t.classes("word", 3, t.length):
        placed = t.visit(f"{label}$x_in_chain_2", t.table("place", 3, 2, word))
        settled = t.visit(f"{label}$x_in", t.normal("settle", 2, placed))
        state = t.visit(label, t.normal("move", 2, settled, state))
    t.score(categorical(special.softmax(t.affine("guess", 3, state))), t.classes("next", 3))
    return t.data["next"]


@reference
def scan_stacked(t):
    lower = upper = np.zeros(2)
    for x in t.sequence("pair", 2):
        squashed = np.tanh(t.affine("squash", 2, x, lower))
        lower = t.visit("last$last_chain_1", t.normal("settle", 2, squashed))
        settled = t.visit("last$x_in", t.normal("settle", 2, lower))
        upper = np.tanh(t.affine("squash", 2, settled, upper))
    t.score(stats.norm(upper, 1.5), t.reals("y", 2))
    return upper


@reference
def scan_both_ways(t):
    pull, labels = t.pull(), [0.0]
    for ahead, behind in zip(
        smooth(pull, t.sequence("single", 1)), walk_back(t, pull), strict=True
    ):
        labels.append(t.visit("label", stats.norm(ahead - 0.5 * behind + 0.3 * labels[-1], 0.8), 1))
    return labels[1:]


@reference
def scan_paired(t):
    pull = t.pull()
    right = smooth(pull, t.sequence("right", 1)[::-1])[::-1]
    both = np.hstack([smooth(pull, t.sequence("left", 1)), right])
    t.score(stats.norm(both, 1.5), t.sequence("y", 2))
    return both


@reference
def scan_two_states(t):
    pull, kept, shown = t.pull(), 0.0, 0.0
    for x, y in zip(t.sequence("single", 1), t.sequence("y", 1), strict=True):
        kept = special.expit(pull * shown + x) * kept + x
        shown = np.tanh(kept)
        t.score(stats.norm(shown, 1.5), y)
    return np.concatenate([kept, shown])


@reference
def scan_discrete(t):
    moves, centres = t.simplexes("moves", 2, 2), t.sample("centres", stats.norm(0, 1), 2)
    regimes = [0]
    for x, y in zip(t.sequence("single", 1), t.sequence("y"), strict=True):
        regimes.append(t.visit("regime", categorical(moves[regimes[-1]])))
        t.score(stats.norm(centres[regimes[-1]] + x[0], 1.5), y)
    return regimes[1:]


@reference
def scan_rare_family(t):
    share = 0.0
    for n, (x, y) in enumerate(zip(t.sequence("single", 1), t.sequence("y", 1), strict=True)):
        shape = 2 + np.tanh(share + x)
        share = t.sites[f"share@{n}"] = t.random.uniform(0.1, 0.9, 1)
        # A Kumaraswamy variable to the power of its first shape is a Beta one.
        t.score(stats.beta(1, 2), share**shape)
        t.log_joint += np.log(shape * share ** (shape - 1)).sum()
        t.score(stats.norm(share, 1.5), y)
    return share


@reference
def scan_moving_support(t):
    peak = 0.0
    for x, y in zip(t.sequence("single", 1), t.sequence("y", 1), strict=True):
        peak = t.visit("peak", stats.uniform(peak, 1 + x**2), 1)
        t.score(stats.norm(peak, 1.5), y)
    return peak


@reference
def scan_observe_options(t):
    inputs = t.sequence("single", 1)
    states = smooth(t.pull(), inputs)
    law = stats.logistic(states[:, 0], 1.5)
    trust = 0.5 + special.expit(inputs[:, 0])
    t.log_joint += np.sum(trust * (law.logpdf(t.sequence("y")) - law.logsf(-9)))
    t.log_joint += np.sum(law.logsf(t.sequence("u"))) - 0.1 * np.sum(states**2)
    return states[-1]


@reference
def scan_calls(t):
    state = np.zeros(1)
    for x, gauge in zip(t.sequence("single", 1), t.sequence("gauge"), strict=True):
        mean = 0.5 * np.tanh(state[0]) + 0.5 * t.visit("step$raw", stats.norm(0, 1))
        bias = t.visit("bias", stats.norm(mean, 1))
        t.score(stats.norm(bias, 1.5), gauge)
        state = bias + x
    return state


@reference
def scan_mixture(t):
    states = smooth(0.5, t.sequence("single", 1))
    means = t.sample("centres", stats.norm(0, 1), 2) + states[:, :, None]
    densities = stats.norm.pdf(t.sequence("y", 3)[:, :, None], means, 1.5)
    t.log_joint += np.log(densities @ [0.3, 0.7]).sum()
    return states[-1]


@reference
def scan_nested(t):
    pull, topic = t.pull(), 0.0
    for line, seen in zip(t.sequence("single", 3, 1), t.sequence("y", 3, 1), strict=True):
        topic = t.visit("topic", stats.norm(0.5 * topic + walk(t, pull, line, seen)[-1], 0.8), 1)
    return topic


@reference
def scan_inlined(t):
    return walk(t, t.pull(), t.sequence("single", 1), t.sequence("y", 1))[-1]


@reference
def scan_called_twice(t):
    pull = t.pull()
    first = walk(t, pull, t.sequence("early", 1), t.sequence("y_early", 1))
    return walk(t, pull, t.reals("late", 2, 1), t.reals("y_late", 2, 1))[-1] - first[-1]


def over_paths(start, visits, weight):
    """The log of the sum over all paths, which start before the first visit."""
    return np.log(
        sum(
            start[path[0]] * np.prod(list(map(weight, visits, path, path[1:])))
            for path in itertools.product(range(len(start)), repeat=len(visits) + 1)
        )
    )


def speak(t, start, words):
    moves, says = t.sites["moves"], t.sites["says"]
    t.log_joint += over_paths(start, words, lambda word, i, j: moves[i, j] * says[j, word])


@reference
def scan_marginal(t):
    t.simplexes("says", 2, 3)
    moves = t.simplexes("moves", 2, 2)
    speak(t, t.simplexes("start", None, 2), t.classes("word", 3, t.length))
    return moves


@reference
def scan_marginal_driven(t):
    leanings = t.sample("leanings", stats.norm(0, 1), 2, 2)
    centres = t.sample("centres", stats.norm(0, 1), 2)

    def weight(position, i, j):
        move = special.softmax(leanings[i] + t.sequence("single", 1)[position] * [0, 1])[j]
        return move * stats.norm.pdf(t.sequence("y")[position], centres[j] + 0.5 * i, 1.5) ** 0.5

    t.log_joint += over_paths([0.25, 0.75], range(t.length)[::-1], weight)
    return centres


@reference
def scan_marginal_nested(t):
    t.simplexes("says", 2, 3)
    moves = t.simplexes("moves", 2, 2)
    for n, words in enumerate(t.classes("word", 3, t.length, 3)):
        speak(t, t.simplexes(f"start@{n}", None, 2), words)
    return moves


@pytest.fixture
def run(qvrbuild, tmp_path):
    def run(entry, trace, status=0):
        (tmp_path / "m.qvr").write_text(MODELS[entry].source)
        (tmp_path / "d.json").write_text(json.dumps(plain(trace.data)))
        (tmp_path / "s.json").write_text(json.dumps(plain(trace.sites)))
        files = ["--data-file", "d.json", "--site-file", "s.json"]
        return qvrbuild("run", "m.qvr", entry, *files, "--json", cwd=tmp_path, status=status).json

    return run


@pytest.mark.parametrize(
    ("entry", "length"),
    [(entry, length) for entry in MODELS for length in ([1, 4] if "scan_" in entry else [1])],
)
def test_a_construct_has_its_references_density(run, entry, length):
    trace = Trace(length)
    value = REFERENCES[entry](trace)
    result = run(entry, trace)
    assert result["sites"].keys() == trace.sites.keys()
    assert result["log_joint"] == close_to(trace.log_joint)
    np.testing.assert_allclose(result["value"], value, atol=1e-10)


def test_a_long_marginal_scan_does_not_underflow(run):
    """With all rows of `moves` alike, the words are independent."""
    trace = Trace(3000)
    says, _ = trace.simplexes("says", 2, 3), trace.simplexes("start", None, 2)
    trace.sites["moves"] = np.array([[0.3, 0.7]] * 2)
    trace.score(stats.dirichlet([3, 3]), trace.sites["moves"].T)
    trace.score(categorical([0.3, 0.7] @ says), trace.classes("word", 3, trace.length))
    assert run("scan_marginal", trace)["log_joint"] == close_to(trace.log_joint)


def test_a_long_scan_keeps_every_state(run):
    trace = Trace(50_000)
    value = scan_paired(trace)
    result = run("scan_paired", trace)
    assert result["log_joint"] == close_to(trace.log_joint)
    np.testing.assert_allclose(result["value"], value, atol=1e-10)

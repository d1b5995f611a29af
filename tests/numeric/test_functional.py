"""WebPPL and Church outputs in their runtimes: edges of native laws, wrong data, and the probes."""

import math

import pytest
from functional_runtimes import RUNTIMES, probe, transpile
from sequences import RANDOM_WALK

stats = pytest.importorskip("scipy.stats")

EDGES = """\
object Two : FinSet 2
program edges(rate : Real, trials : Int, logit : Real, width : Real) : Two -> Two
    sample count <- Poisson(rate=rate)
    sample coin <- Bernoulli(logits=logit)
    sample kind <- Categorical(logits=[0.0, logit])
    let covariance = [[4.0, 1.0], [1.0, 2.0]]
    sample pair : Two <- MultivariateNormal(loc=[1.0, -1.0], covariance_matrix=covariance)
    sample spread <- HalfNormal(scale=width)
    sample wide <- HalfCauchy(scale=width)
    sample squares <- Chi2(df=3.0)
    observe hits <- Binomial(total_count=trials, probs=0.25)
    return count
"""

CHECKED = """\
object Row : FinSet _
object Group : FinSet _
program checked(shift : Int, flag : Bool) : Row -> Row
    sample effect : Group <- Normal(loc=0.0, scale=1.0)
    let mean = effect[group] + real(flag) + effect[6 / shift - 6]
    observe y : Row <- Normal(loc=mean, scale=1.0)
    return effect
"""

GOOD = {"shift": 1, "flag": True, "y": [0.5, 1], "group": [0, 1.0], "Group": 2}
EFFECT = ["effect", 0.25, -0.5]

# A change to the data, and what WebPPL and Scheme must say of it.
WRONG_DATA = [
    ({"group": [0, 2]}, "group must be at most 1", "too large"),
    ({"group": [-1, 1]}, "group must be at least 0", "too small"),
    ({"group": [0, 0.5]}, "group must be of type Int", "must be an integer"),
    ({"group": [0, 1, 1]}, "group must have 2 entries", "wrong shape"),
    ({"y": [[0.5], [1.0]]}, "y must be of type Real", "too many axes"),
    ({"y": [], "group": []}, "y must not be empty", "must not be empty"),
    ({"flag": 2}, "flag must be true, false, 0 or 1", "must be #t, #f, 0 or 1"),
    ({"Group": 0}, "size of Group", "too small"),
    ({"shift": 0}, "divisor must not be 0", "divisor must not be 0"),
    ({"shift": 2}, "subscript is out of range", "subscript is out of range"),
]


def edge_job(text, rate, trials, logit, count, coin, kind):
    sites = [["count", count], ["coin", coin], ["kind", kind], ["pair", 0.5, 2.0]]
    sites += [["spread", 0.0], ["wide", 7.0], ["squares", 0.75]]
    expected = (
        stats.poisson.logpmf(count, rate)
        + sum(stats.logistic.logcdf(logit if value else -logit) for value in (coin, kind))
        + stats.multivariate_normal.logpdf([0.5, 2], [1, -1], [[4, 1], [1, 2]])
        + stats.halfnorm.logpdf(0, scale=2)
        + stats.halfcauchy.logpdf(7, scale=2)
        + stats.chi2.logpdf(0.75, 3)
        + stats.binom.logpmf(0, trials, 0.25)
    )
    return (text, [rate, trials, logit, 2.0, 0], sites), expected


@pytest.fixture(scope="module", params=RUNTIMES)
def answers(request, binary, tmp_path_factory):
    """By name, what one start of a probe says of each job and what is expected of it."""
    runtime, folder = request.param, tmp_path_factory.mktemp("probed")
    edges, checked = (transpile(folder, runtime, source) for source in (EDGES, CHECKED))
    arguments = list(GOOD.values())
    jobs = {
        "ordinary": edge_job(edges, 2.5, 4, 0.3, count=3, coin=1, kind=0),
        "zeros and far logits": edge_job(edges, 0.0, 0, 900.0, count=0, coin=0, kind=0),
        "impossible": edge_job(edges, 0.0, 0, -40.0, count=1, coin=0, kind=1),
        "good data": ((checked, arguments, [EFFECT]), None),
        "too few entries": ((checked, arguments, [EFFECT[:2]]), None),
        "too many entries": ((checked, arguments, [[*EFFECT, 1.0]]), None),
        "another site": ((checked, arguments, [EFFECT, ["other", 1.0]]), None),
    }
    walk, visits = transpile(folder, runtime, RANDOM_WALK), [["level", 0.5]] * 4
    jobs["four visits"] = ((walk, [[[0.0]] * 4], visits), None)
    jobs["a visit too many"] = ((walk, [[[0.0]] * 4], [*visits, ["level", 1.0]]), None)
    jobs["no visits"] = ((walk, [[]], visits), None)
    for change, *messages in WRONG_DATA:
        job = (checked, list((GOOD | change).values()), [EFFECT])
        jobs[str(change)] = (job, messages[runtime != "webppl"])
    files = probe(folder, runtime, [job for job, _ in jobs.values()])
    return {name: (found, jobs[name][1]) for name, found in zip(jobs, files, strict=True)}


def test_native_laws_hold_at_their_edges(answers):
    for name in ("ordinary", "zeros and far logits", "impossible"):
        files, expected = answers[name]
        assert float(files["densities"]) == pytest.approx(expected, rel=1e-10), name
    assert answers["impossible"][1] == -math.inf


def test_data_may_be_written_in_either_type(answers):
    expected = stats.norm.logpdf([0.25, -0.5, 0.5 - 1.5, 1 - 0.75]).sum()
    assert float(answers["good data"][0]["densities"]) == pytest.approx(expected, rel=1e-12)


def test_wrong_data_stops_the_model(answers):
    for change, *_ in WRONG_DATA:
        files, message = answers[str(change)]
        assert message in files["log"]
        assert "densities" not in files


def test_a_site_is_reported_only_if_exactly_its_entries_are_drawn(answers):
    assert answers["good data"][0]["sites"] == "effect\n"
    assert answers["too few entries"][0]["sites"] == "effect\n(a draw that belongs to no site)\n"
    assert answers["too many entries"][0]["sites"] == ""
    assert answers["another site"][0]["sites"] == "effect\n"
    assert answers["four visits"][0]["sites"] == "level\n"
    assert answers["a visit too many"][0]["sites"] == ""


def test_an_empty_sequence_is_refused_by_name(answers):
    files, _ = answers["no visits"]
    assert "pushes must not be empty" in files["log"] + files["printed"]

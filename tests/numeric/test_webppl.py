"""WebPPL outputs under WebPPL's own command and inference methods, against closed forms."""

import json
import math

import pytest
from functional_runtimes import check, run_text, transpile
from sequences import RANDOM_WALK, WALK_LENGTH, WALK_VARIANCES

# The three parts are independent, and each has a posterior that is known.
CONJUGATE = """\
object Row : FinSet _
program conjugate : Row -> Row
    sample mean <- Normal(loc=0.0, scale=1.0)
    sample rate <- Weibull(scale=0.5, concentration=1.0)
    sample spread <- HalfNormal(scale=2.0)
    observe y : Row <- Normal(loc=mean, scale=1.0)
    observe count : Row <- Poisson(rate=rate)
    return (mean, rate, spread)
"""

FITS = """
var fit = function(options) {
  var posterior = Infer(options, function() { return model([1.0, 2.0, 0.6], [1, 0, 2]); });
  display(JSON.stringify(mapN(function(i) {
    return expectation(posterior, function(draw) { return draw[i]; });
  }, 3)));
};
fit({method: "MCMC", samples: 12000, burn: 500});
fit({method: "MCMC", samples: 2000, burn: 100, kernel: {HMC: {steps: 7, stepSize: 0.15}}});
"""

PRIORS = """\
object Two : FinSet 2
program priors : Two -> Two
    sample half <- HalfNormal(scale=2.0)
    sample heavy <- HalfCauchy(scale=3.0)
    sample coin <- Bernoulli(logits=1.0)
    let covariance = [[4.0, 1.5], [1.5, 1.0]]
    sample pair : Two <- MultivariateNormal(loc=[1.0, 0.0], covariance_matrix=covariance)
    return (half, heavy, coin, pair)
"""

MOMENTS = """
var draws = repeat(6000, model);
display(JSON.stringify(map(function(f) { return listMean(map(f, draws)); }, [
  function(draw) { return draw[0]; },
  function(draw) { return draw[1] >= 0 && draw[1] < 3 ? 1 : 0; },
  function(draw) { return draw[2] ? 1 : 0; },
  function(draw) { return draw[3][0] * draw[3][1]; }
])));
"""

# The body of a model on line 2, and the start of the verdict.
FAULTS = {
    "return sum([x, Math.PI]);": "ok",
    "return x +;": "2 11 Unexpected token",
    "x = 2; return x;": "2 1 Did you mean var x",
    "while (x) {} return x;": "2 1 cpsInnerStatement",
    "return [x, missing];": "2 12 missing is not defined",
    "map(function(i) { return i; }, x); return i;": "2 43 i is not defined",
}

HALF_NORMAL_MEAN = 2 * math.sqrt(2 / math.pi)


def test_mcmc_and_hmc_find_the_posterior(binary, tmp_path):
    text = transpile(tmp_path, "webppl", CONJUGATE)
    assert "stands in for Weibull" in text
    by_mh, by_hmc = map(json.loads, run_text(tmp_path, "webppl", text + FITS)[:2])
    # A Weibull of shape 1 is a Gamma(1, 2), and three counts that sum to 3 make it a Gamma(4, 5).
    expected = [3.6 / 4, 4 / 5, HALF_NORMAL_MEAN]
    assert by_mh == pytest.approx(expected, rel=0.08)
    assert by_hmc == pytest.approx(expected, rel=0.08)


@pytest.mark.full
def test_laws_that_helpers_make_are_drawn_from_exactly(binary, tmp_path):
    lines = run_text(tmp_path, "webppl", transpile(tmp_path, "webppl", PRIORS) + MOMENTS)
    expected = [HALF_NORMAL_MEAN, 0.5, 1 / (1 + math.exp(-1)), 1.5]
    assert json.loads(lines[0]) == pytest.approx(expected, rel=0.06)


WALKS = f"""
var still = function(length) {{ return mapN(function(t) {{ return [0]; }}, length); }};
var runs = repeat(2000, function() {{ return model(still({WALK_LENGTH})); }});
display(JSON.stringify([listVar(map(first, runs)), listVar(map(second, runs))]));
var long = still(10000);
display(Infer({{method: "MCMC", samples: 3}}, function() {{ return model(long); }}).samples.length);
"""


@pytest.mark.full
def test_a_random_walk_has_its_variance_and_may_be_long(binary, tmp_path):
    lines = run_text(tmp_path, "webppl", transpile(tmp_path, "webppl", RANDOM_WALK) + WALKS)
    assert json.loads(lines[0]) == pytest.approx(list(WALK_VARIANCES.values()), rel=0.1)
    assert lines[1] == "3"


def test_the_checker_places_what_webppl_cannot_run(tmp_path):
    texts = [f"var model = function(x) {{\n{body}\n}};\n" for body in FAULTS]
    for verdict, wanted in zip(check(tmp_path, "webppl", texts), FAULTS.values(), strict=True):
        assert verdict.startswith(wanted)

"""`data --simulate`, against closed forms. Each mean is held to 4.5 standard errors."""

import itertools
import json
import math
import statistics

import pytest
from data_models import ORCHARD, TREES, faults, printed, program
from harness import ROOT

ROWS = 4000
NORMAL = statistics.NormalDist()
CLASSES = "object Class : FinSet 2\nobject Group : FinSet _\n"


@pytest.fixture
def draw(data):
    def run(source, *arguments, size=f"Row={ROWS}", **files):
        result = data(source, "--simulate", f"--data={size}", *arguments, **files)
        assert faults(result) == []
        return printed(result)

    return run


def assert_mean(values, wanted):
    values = [float(value) for value in values]
    error = statistics.stdev(values) / math.sqrt(len(values))
    assert abs(statistics.fmean(values) - wanted) < 4.5 * error


def assert_moments(values, mean, variance):
    assert_mean(values, mean)
    assert_mean([(value - mean) ** 2 for value in values], variance)


def test_latents_are_from_the_prior_however_vague(draw):
    source = program(
        "sample mu : Row <- Normal(loc=3.0, scale=100.0)",
        "observe y : Row <- Normal(loc=mu, scale=50.0)",
    )
    assert_moments(draw(source)["y"], 3, 100**2 + 50**2)


def test_given_inputs_and_latents_are_kept(draw, tmp_path):
    source = program(
        "sample rate <- Exponential(rate=1.0)",
        "let mean = rate * exposure",
        "observe y : Row <- Poisson(rate=mean)",
    )
    drawn = draw(source, "--site=rate=2.5", "--latents=truth", d_csv="exposure\n" + "4\n" * ROWS)
    assert_moments(drawn["y"], 10, 10)
    assert json.loads((tmp_path / "truth").read_text()) == {"rate": 2.5}


def test_the_latents_are_those_behind_the_draws(draw, tmp_path):
    drawn = draw(ORCHARD, "--latents=truth", size=f"Tree={ROWS}")
    truth = json.loads((tmp_path / "truth").read_text())
    residuals = [
        (
            math.log(weight)
            - truth["by_soil"][soil]
            - truth["by_block"][block]
            - sum(a * b for a, b in zip(x, truth["slope"], strict=True))
        )
        / error
        for weight, soil, block, x, error in zip(
            *(drawn[name] for name in ["weight", "soil", "block", "x", "error"]), strict=True
        )
    ]
    assert_moments(residuals, 0, 1)


def test_a_seed_gives_its_own_bytes(data):
    texts = [data(ORCHARD, "--simulate", f"--seed={seed}").json["text"] for seed in [1, 1, 2]]
    assert texts[0] == texts[1] != texts[2]


def test_rows_of_one_group_share_its_class(draw):
    source = program(
        "marginalize z : Class <- Categorical(probs=[0.25, 0.75]) [over=Group]",
        "    let mean = 10.0 * real(z[group])",
        "    observe y : Row <- Normal(loc=mean, scale=1.0) [via=group]",
        objects=CLASSES,
    )
    y = draw(source, d_json={"group": [row // 2 for row in range(ROWS)]})["y"]
    assert_moments(y[::2], 7.5, 1 + 100 * 0.25 * 0.75)
    assert_moments([a - b for a, b in zip(y[::2], y[1::2], strict=True)], 0, 2)


HIDDEN_MARKOV = """\
object State : FinSet 2
object One : Real 1
program step(y, before) : One * State -> State
    marginalize now : State <- Categorical(probs=moves[before])
        let centre = 100.0 * real(now)
        observe y <- Normal(loc=centre, scale=1.0) [over=One]
    return now
define steps = scan(step, init=start)
program chain(y) : One -> State
    let start = factor s : State in 0.3 + 0.4 * real(s)
    let moves = [[0.9, 0.1], [0.3, 0.7]]
    sample path <- steps
    return start
"""


def test_a_marginal_scan_draws_a_path(draw):
    states = [y > 50 for [y] in draw(HIDDEN_MARKOV, size=f"y_extent={ROWS}")["y"]]
    for before, chance in [(False, 0.1), (True, 0.7)]:
        assert_mean([b for a, b in itertools.pairwise(states) if a == before], chance)
    staying = HIDDEN_MARKOV.replace("[[0.9, 0.1], [0.3, 0.7]]", "[[1.0, 0.0], [0.0, 1.0]]")
    firsts = [draw(staying, f"--seed={n}", size="y_extent=1")["y"][0][0] > 50 for n in range(100)]
    assert_mean(firsts, 0.7)


def test_a_scan_may_depend_on_its_own_past(draw):
    source = """\
object One : Real 1
program step(y, before) : One * One -> One
    let centre = 0.6 * before
    observe y <- Normal(loc=centre, scale=0.8)
    return y
define steps = scan(step)
program series(y) : One -> One
    sample last <- steps
    return last
"""
    y = [row[0] for row in draw(source, size=f"y_extent={ROWS}")["y"]]
    assert_moments([b - 0.6 * a for a, b in itertools.pairwise(y)], 0, 0.64)


def upper_tail_mean(start):
    return NORMAL.pdf(start) / (math.erfc(start / math.sqrt(2)) / 2)


@pytest.mark.parametrize(
    ("law", "mean"),
    [
        ("Normal(loc=0.0, scale=1.0) [trunc_lower=1.5]", upper_tail_mean(1.5)),
        ("Normal(loc=0.0, scale=1.0) [trunc_lower=9.0]", upper_tail_mean(9)),
        ("Normal(loc=0.0, scale=1.0) [trunc_upper=-9.0]", -upper_tail_mean(9)),
        ("Exponential(rate=1.0) [trunc_lower=30.0, trunc_upper=31.0]", 31 - 1 / (math.e - 1)),
        ("Geometric(probs=0.5) [trunc_lower=40.0]", 41),
    ],
)
def test_truncated_draws(draw, law, mean):
    assert_mean(draw(program(f"observe y : Row <- {law}"), size="Row=600")["y"], mean)


def test_censoring_is_as_asked(draw, data):
    source = program("observe y : Row <- Exponential(rate=0.5) [cens=status]")
    assert set(draw(source)["status"]) == {0}
    drawn = draw(source, "--censor-above=y=2", "--censor-below=y=0.5")
    assert_mean([status == 1 for status in drawn["status"]], math.exp(-1))
    assert_mean([status == -1 for status in drawn["status"]], 1 - math.exp(-0.25))
    ends = {(s, y) for s, y in zip(drawn["status"], drawn["y"], strict=True) if s != 0}
    assert ends == {(1, 2), (-1, 0.5)}
    for words in ["--data=status=[0,1]", "--censor-above=z=2"]:
        assert faults(data(source, "--simulate", words, status=1))[0][0] == "simulation-failed"


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (["let m = mean(y)", "observe y : Row <- Normal(loc=m, scale=1.0)"], "reads `y` before"),
        (["observe y : Row <- Normal(loc=0.0, scale=1.0) [trunc_lower=1e200]"], "no probability"),
    ],
)
def test_what_cannot_be_drawn_is_refused(data, steps, words):
    source = program(*steps, header="(y : Tensor[Real]([Row]))")
    [(code, *_, message)] = faults(data(source, "--simulate", status=1))
    assert code == "simulation-failed" and words in message


def test_what_the_draws_ignore_is_said(data):
    scored = program("sample mu <- Normal(loc=0.0, scale=1.0)", "score pull = -mu")
    weighted = program("observe y : Row <- Normal(loc=0.0, scale=1.0) [weights=2.0]")
    results = [data(source, "--simulate") for source in (scored, weighted)]
    results.append(data(ORCHARD, "--simulate", d_json={"weight": TREES["weight"]}))
    for result in results:
        assert [fault[0] for fault in faults(result)] == ["simulation-ignores"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.qvr")), ids=lambda path: path.stem)
def test_each_example_scores_its_own_draws(qvrbuild, path, tmp_path):
    qvrbuild("data", path, "--simulate", "-o", "d", "--latents=s", cwd=tmp_path, status=0)
    options = ["--data-file=d", "--site-file=s", "--format=json", "--deny-warnings"]
    report = qvrbuild("run", path, *options, cwd=tmp_path, status=0).json
    assert math.isfinite(report["log_joint"])
    assert report["sites"] == json.loads((tmp_path / "s").read_text())

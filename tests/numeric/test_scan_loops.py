"""Scans on the targets that draw inside a plain loop: JAGS, BUGS, Turing, Gen, WebPPL and Church.

Here are the sites and states that constructs/scans.qvr lacks, and long sequences, whose expected
densities come from SciPy. Forward draws and empty sequences are in each runtime's own file.
"""

import random
import re

import laws
import matrix
import numpy as np
import pytest
from classic_bugs import check_model, data_in_heading
from harness import skip_for_runtime, transpiled
from looped_laws import looped_models
from own_models import Model
from scipy import special, stats

QUICK = ["jags", "bugs", "webppl", "church"]
TARGETS = [*QUICK, *(pytest.param(name, marks=pytest.mark.full) for name in ("turing", "gen"))]
LONG = 10_000

OBJECTS = """\
object Kind : FinSet 3
object Dim : FinSet 2
object Row : FinSet 3
object Single : Real 1
object Pair : Real 2
"""
PULL = "sample pull <- Normal(loc=0.5, scale=0.3)"


def indented(steps):
    return "".join(f"    {step}\n" for step in steps)


def scanning(cell, state="Single", options="", before=(), after=("return last",), others=""):
    """A program that scans the cell's steps, which read `x` and `before`."""
    return (
        f"{OBJECTS}{others}program cell(x, before) : Single * {state} -> {state}\n{indented(cell)}"
        f"define run = scan(cell{options})\n"
        f"program whole(xs) : Single -> {state}\n"
        f"{indented([*before, 'sample last <- run', *after])}export whole\n"
    )


def drawing(*steps, value):
    """A cell that draws given `push` and `size`, and whose next state reads what it drew."""
    return scanning(
        [
            "let push = tanh(before[0] + x[0])",
            "let size = exp(push)",
            *steps,
            f"let after = [tanh({value})]",
            "observe y <- Normal(loc=after, scale=1.5)",
            "return after",
        ]
    )


INNER = """\
program inner(u, earlier) : Single * Single -> Single
    let size = exp(tanh(0.5 * earlier[0] + u[0]))
    sample shares : Row <- Dirichlet(concentration=[2.0, size]) [over=Dim]
    let share = shares[1, 0]
    sample level <- Normal(loc=share, scale=0.8)
    let later = earlier + level
    observe z <- Normal(loc=later, scale=1.5)
    return later
define lines = scan(inner, outputs=all, reverse=true)
"""
HALVING = """\
define halve(value : Real, times : Int) : Real !{} =
    if times <= 0 then
        return value
    else
        let rest <- halve(value, times - 1)
        return 0.5 * rest
"""
FORMS = {
    "plate": drawing(
        "sample noise <- Normal(loc=push, scale=1.0) [iid_over=[Row, Dim]]", value="noise[2, 1]"
    ),
    "vector": drawing(
        "let spread = [[2.0, 0.5], [0.5, 1.0]]",
        "sample v <- MultivariateNormal(loc=[push, 0.0], covariance_matrix=spread) [over=Dim]",
        value="v[0] - v[1]",
    ),
    "plate_of_vectors": drawing(
        "sample shares : Row <- Dirichlet(concentration=[2.0, size]) [over=Dim]",
        value="shares[1, 0]",
    ),
    "truths_counts_and_classes": drawing(
        "sample on <- Bernoulli(logits=push)",
        "let rate = size + real(on)",
        "sample count <- Poisson(rate=rate)",
        "let odds = [1.0, 2.0, 1.0 + real(count)]",
        "sample kinds : Row <- Categorical(probs=odds)",
        value="real(kinds[0] - kinds[2])",
    ),
    "drawn_in_parts": drawing(
        "sample peak <- GeneralizedPareto(loc=push, scale=1.0, concentration=0.2)",
        "sample root <- LKJCholesky(concentration=size) [over=[Row, Row]]",
        "let odds = [1.0, exp(root[2, 1])]",
        "sample split <- Multinomial(total_count=5, probs=odds) [over=Dim]",
        value="peak + real(split[0])",
    ),
    "stand_in_that_follows_the_state": drawing(
        "sample jump : Row <- SkewNormal(loc=push, scale=0.5, skewness=0.5)", value="sum(jump)"
    ),
    "fold_in_a_cell": drawing(
        "sample steps : Row <- Normal(loc=push, scale=1.0)",
        "let total = fold(steps, push, kept -> step -> max(kept + step, 0.0))",
        value="total",
    ),
    "groups_in_a_cell": drawing(
        "marginalize on <- Bernoulli(logits=push) [over=Dim]",
        "    let mean = push + real(on)",
        "    observe w : Row <- Normal(loc=mean, scale=1.0) [via=group]",
        value="push",
    ),
    "nested": scanning(
        [
            "sample visits <- lines(x)",
            "let mean = 0.5 * before + visits[0]",
            "sample topic <- Normal(loc=mean, scale=0.8)",
            "return topic",
        ],
        others=INNER,
    ),
    "no_loop_left": scanning(
        [
            "sample level <- Normal(loc=x, scale=1.0)",
            "let mean = level - 0.5 * before",
            "observe y <- Normal(loc=mean, scale=1.5)",
            "return level",
        ],
        options=", reverse=true",
    ),
    "the_state_and_more_are_kept": scanning(
        [
            "let mean = pull * before + x",
            "sample level <- Normal(loc=mean, scale=1.0)",
            "let after = tanh(level)",
            "let seen = mean + level * before - after",
            "observe y <- Normal(loc=seen, scale=1.5)",
            "return after",
        ],
        before=[PULL],
        after=["observe end <- Normal(loc=last, scale=1.0)", "return last"],
    ),
}
RECURSIVE = scanning(
    [
        "let half <- halve(before[0], times)",
        "sample level <- Normal(loc=half, scale=1.0)",
        "let after = level + x",
        "return after",
    ],
    others=HALVING,
)


def verified(folder, models, target):
    rows = matrix.verify(folder, models, [target], points=2)
    assert len(rows) == len(models)
    if rows[0]["status"] == "skipped":
        skip_for_runtime(rows[0])
    matrix.assert_all_pass(rows)
    return {row["module"]: row for row in rows}


def assert_scored(folder, cases, target):
    """Each case is a model with one point, and the log joint there."""
    rows = verified(folder, [model for model, _ in cases], target)
    for model, expected in cases:
        row = rows[model.name]
        found = row["points"][0]["runtime"] - row["predicted_offset"]
        assert found == pytest.approx(expected, rel=1e-9), model.name
        assert row["gradient"] in (None, "equal", "finite")


@pytest.mark.parametrize("target", TARGETS)
def test_every_kind_of_site_is_drawn_in_the_loop(binary, tmp_path, target):
    models = [Model(f"loops/{name}", text) for name, text in FORMS.items()]
    if target not in ("jags", "bugs"):
        models.append(Model("loops/call", RECURSIVE, data={"xs": [[0.5], [-1.0]], "times": 2}))
    verified(tmp_path, models, target)


@pytest.mark.parametrize("target", TARGETS)
def test_every_family_can_be_drawn_in_the_loop(binary, tmp_path, full, seed, target):
    # Point masses beside a density have no stand-in, and in Turing no link.
    atomic = tuple(f"looped/{law.family}_" for law in laws.ATOMIC if target != "gen")
    models = [model for model in looped_models("by_row") if not model.name.startswith(atomic)]
    if not full:
        models = random.Random(f"{seed} {target}").sample(models, 6)
    verified(tmp_path, models, target)


def test_every_kind_of_site_is_classic(binary, tmp_path):
    for text in FORMS.values():
        output = transpiled(tmp_path / "m", "bugs", text).read_text()
        check_model(output, data_in_heading(output))


WALK = [
    "let mean = pull * before + x",
    "sample level <- Normal(loc=mean, scale=0.5)",
    "observe y <- Normal(loc=level, scale=1.5)",
    "return level",
]


@pytest.mark.parametrize("target", ["jags", "bugs", "turing"])
def test_the_array_of_a_site_is_not_copied(binary, tmp_path, target):
    text = scanning(WALK, options=", outputs=all", before=[PULL])
    output = transpiled(tmp_path / "m", target, text).read_text()
    assert re.search(r"y(\[.*\])? ~ .*\(level\b", output)
    assert not re.search(r"\blast\b|level_all|push!", output)


SAVING = scanning(WALK, options=", outputs=all", before=[PULL], after=["return pull"])


@pytest.mark.parametrize(
    ("target", "line"), [("jags", "last[t, s] <- level[t, s]"), ("turing", "last := level")]
)
def test_saved_states_have_their_own_name(binary, tmp_path, target, line):
    assert line in transpiled(tmp_path / "m", target, SAVING, "--save", "last").read_text()


def test_a_long_webppl_model_runs_in_parts(binary, tmp_path):
    """Each step reads an input of its own, and a scan is put at every place around a cut."""
    steps = ["let a0 = pull"] + [f"let a{n + 1} = tanh(a{n} + c{n})" for n in range(400)]
    models = [
        Model(
            f"loops/parts_{cut}",
            scanning(
                WALK,
                options=", outputs=all",
                before=[PULL, *steps[:cut]],
                after=[*steps[cut:count], f"let both = a{count - 1} + last[0, 0]", "return both"],
            ),
        )
        for cut, count in [(48, 110), (49, 110), (50, 110), (51, 401)]
    ]
    verified(tmp_path, models, "webppl")


def chain(start, moves, emission, reverse=False):
    """A hidden Markov model over `Kind`, with a latent `shift`."""
    return f"""{OBJECTS}
program cell(y, before) : Single * Kind -> Kind
    marginalize kind : Kind <- Categorical(probs=moves[before])
        let mean = [shift + real(kind)]
        observe y <- {emission}
    return kind
define run = scan(cell, init=start, reverse={str(reverse).lower()})
program whole(ys) : Single -> Single
    sample stay <- Uniform(low=0.0, high=1.0)
    sample shift <- Normal(loc=0.0, scale=1.0)
    let start = {start}
    let moves = {moves}
    sample path <- run
    return shift
export whole
"""


STAY, SHIFT = 0.9, 0.25
POINT = ({"sites": {"stay": STAY, "shift": SHIFT}},)
# From left to right: the last class is out of reach at first, and none can be entered again.
ONWARD = "[[stay, 1.0 - stay, 0.0], [0.0, stay, 1.0 - stay], [0.0, 0.0, 1.0]]"
ONWARD_MOVES = np.array([[STAY, 1 - STAY, 0], [0, STAY, 1 - STAY], [0, 0, 1]])
# No move leads to the first class, so at every position it has no way in.
AWAY = "[[0.0, stay, 1.0 - stay], [0.0, stay, 1.0 - stay], [0.0, 1.0 - stay, stay]]"
AWAY_MOVES = np.array([[0, STAY, 1 - STAY], [0, STAY, 1 - STAY], [0, 1 - STAY, STAY]])


def chain_case(name, moves, values, ys, scale, reverse=False):
    text = chain("[1.0, 0.0, 0.0]", moves, f"Normal(loc=mean, scale={scale})", reverse)
    with np.errstate(divide="ignore"):
        forward, steps = np.log([1.0, 0.0, 0.0]), np.log(values)
    emissions = stats.norm.logpdf(ys[:, None], SHIFT + np.arange(3), scale)
    for row in emissions[::-1] if reverse else emissions:
        forward = np.logaddexp.reduce(forward[:, None] + steps, axis=0) + row
    model = Model(f"loops/{name}", text, data={"ys": ys[:, None].tolist()}, points=POINT)
    return model, special.logsumexp(forward) + stats.norm.logpdf(SHIFT)


@pytest.mark.parametrize("target", TARGETS)
def test_structural_zeros_leave_the_forward_algorithm_right(binary, tmp_path, target):
    ys = np.array([0.1, 1.4, 0.9, 2.6, 2.0])
    cases = [
        chain_case("onward", ONWARD, ONWARD_MOVES, ys, 0.7),
        chain_case("away", AWAY, AWAY_MOVES, ys, 0.7, reverse=True),
        chain_case("one_step", ONWARD, ONWARD_MOVES, ys[:1], 0.7),
        # The only classes within reach are e^-5000 times as likely as one that is not.
        chain_case("unlikely", ONWARD, ONWARD_MOVES, ys[3:], 0.01),
    ]
    assert_scored(tmp_path, cases, target)


def long_chains(length):
    generator = np.random.default_rng(1)
    centres = SHIFT + np.repeat([1, 2], length // 2)
    noise = generator.normal(size=length)
    low = chain_case("far_below", AWAY, AWAY_MOVES, centres + 3 * noise, 0.7, reverse=True)
    high = chain_case("far_above", ONWARD, ONWARD_MOVES, centres + 1e-3 * noise, 0.001)
    assert low[1] < -5 * length
    assert high[1] > 5 * length
    return [low, high]


def long_walk(length):
    generator = np.random.default_rng(2)
    xs, ys, levels = generator.normal(size=(3, length, 1))
    means = 0.8 * np.vstack([[0.0], levels[:-1]]) + xs[::-1]
    expected = stats.norm.logpdf(0.8, 0.5, 0.3) + stats.norm.logpdf(levels, means, 0.5).sum()
    expected += stats.norm.logpdf(ys[::-1], levels, 1.5).sum()
    text = scanning(WALK, options=", outputs=all, reverse=true", before=[PULL])
    sites = {"pull": 0.8} | {f"level@{n}": level.tolist() for n, level in enumerate(levels)}
    data = {"xs": xs.tolist(), "y": ys.tolist()}
    return Model("loops/walk", text, data=data, points=({"sites": sites},)), expected


def long_total(length):
    """A score that the state has summed, past what 128 of JAGS's nodes can hold."""
    text = scanning(
        ["let after = before + x - square(pull)", "return after"],
        before=[PULL],
        after=["score gain = last[0]", "return last"],
    )
    data = {"xs": [[40.0]] * length}
    model = Model("loops/total", text, data=data, points=({"sites": {"pull": 0.8}},))
    return model, stats.norm.logpdf(0.8, 0.5, 0.3) + (40.0 - 0.8**2) * length


@pytest.mark.parametrize("target", TARGETS)
def test_a_long_sequence_keeps_its_density(binary, tmp_path, target, full):
    length = LONG if full else 1000
    # ForwardDiff runs a model once for every twelve latents.
    walked = 1000 if target == "turing" else length
    cases = [*long_chains(length), long_walk(walked), long_total(length)]
    assert_scored(tmp_path, cases, target)

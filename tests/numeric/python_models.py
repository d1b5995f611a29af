"""Sources that the suites of the Python targets all run, and how they load an output."""

import json

from cases import CASES
from harness import ROOT, transpiled

EXAMPLES = sorted(path.stem for path in (ROOT / "examples").glob("*.qvr"))
OBJECTS = "object Row : FinSet 3\nobject Out : Real 1\n"


def program(*steps, header="", objects=OBJECTS):
    return f"{objects}program p{header} : Row -> Out\n" + "".join(f"    {s}\n" for s in steps)


def load_model(target, source, folder, function="model"):
    """The function that is generated from a source, imported from the bytes of its file."""
    path, names = transpiled(folder / "m.py", target, source), {}
    exec(compile(path.read_bytes(), path.name, "exec"), names)
    return names[function]


def ordinary_cases():
    """The name, source, data and first point of each case of a family, but those of the tails."""
    for case in CASES:
        if case.folder == "families" and "points" in case and "tails_" not in case.name:
            source = case.source.read_text(encoding="utf-8")
            yield case.name, source, case["data"], case["points"][0]


def example_of(name):
    """The source and the data of one of EXAMPLES."""
    folder = ROOT / "examples"
    data = json.loads((folder / f"data/{name}.json").read_text())
    return (folder / f"{name}.qvr").read_text(), data


CENSORED = [
    "Normal(loc=m, scale=a)",
    "Weibull(scale=a, concentration=b)",
    "Gamma(concentration=a, rate=b)",
    "NegativeBinomial(total_count=a, logits=m)",
    "Cauchy(loc=m, scale=a)",
    "Laplace(loc=m, scale=a)",
    "Logistic(loc=m, scale=a)",
    "Gumbel(loc=m, scale=a)",
    "StudentT(df=b, loc=m, scale=a)",
    "HalfNormal(scale=a)",
    "HalfCauchy(scale=a)",
    "HalfStudentT(df=b, scale=a)",
    "Exponential(rate=a)",
    "InverseGamma(concentration=a, rate=b)",
    "LogNormal(loc=m, scale=a)",
    "Pareto(scale=0.5, alpha=a)",
    "TruncatedNormal(mu=m, sigma=a, low=-1.0, high=7.0)",
    "Poisson(rate=a)",
    "Geometric(logits=m)",
    "Binomial(total_count=7, logits=m)",
]
CENSORED_DATA = {"y": [1, 2, 3, 2, 0], "status": [0, -1, 1, 2, 1], "end": [9, 9, 9, 4, 9]}


def censored(law):
    return program(
        "sample m <- Normal(loc=0.0, scale=1.0)",
        "sample a <- Exponential(rate=1.0)",
        "sample b <- Exponential(rate=1.0)",
        f"observe y : Five <- {law} [cens=status, cens_upper=end, trunc_upper=8.0]",
        "return (m, a, b)",
        objects=OBJECTS + "object Five : FinSet 5\n",
    )


# Laws that give y no chance when a is 2.
IMPOSSIBLE = [
    ("Uniform(low=0.0, high=a)", 2.5),
    ("Uniform(low=0.0, high=a)", 2.0),
    ("Pareto(scale=a, alpha=1.0)", 1.5),
    ("TruncatedNormal(mu=0.0, sigma=1.0, low=a, high=9.0)", 1.0),
    ("Bernoulli(probs=certain)", False),
    ("Binomial(total_count=4, probs=certain)", 3),
]


def impossible(law):
    steps = ("sample a <- Exponential(rate=1.0)", "let certain = a / 2.0", f"observe y <- {law}")
    return program(*steps, "return a")


# Changes to good data for crop_yield, and what the model must then say.
CROP_DATA = {"x": [[0, 1], [1, 0]], "farm": [0, 11], "harvest": [5.0, 6.0]}
WRONG_CROP_DATA = [
    ({"farm": [0, 12]}, r"farm must be at most 11.*\[1\]"),
    ({"farm": [-1, 0]}, r"farm must be at least 0.*\[0\]"),
    ({"farm": [0, 0.5]}, r"farm .*int64.*\[1\]"),
    ({"harvest": [1.0]}, r"harvest .*\(2,\).*\(1,\)"),
    ({"harvest": [[1.0], [2.0]]}, r"harvest .*\(2,\).*\(2, 1\)"),
    ({"x": [[0, 1], [1]]}, "x must be a rectangular array"),
    ({"farm": None}, "farm must be given"),
    ({"farm": [1, 12]}, r"farm\[1\] is 12; if it counts from 1, subtract 1"),
    ({"farm": [0, 12]}, r"farm\[1\] is 12$"),
    ({"farm": ["north", "south"]}, "farm must be .* numbers.*north"),
    ({"farm": 3}, r"farm .*\(2,\).*\(\)"),
    ({"harvest": 1.0}, r"harvest .*\(2,\).*\(\)"),
    ({"harvest": [5.0, None]}, r"harvest must have no missing value, but harvest\[1\] is nan"),
    ({"x": [[0, 1], ["nan", 0]]}, r"x must have no missing value, but x\[1, 0\]"),
    ({"x": [[0, 1]], "farm": [0] * 2000, "harvest": [5] * 2000}, r"\(1,\).*\(2000,\)"),
    ({"Plot": 3}, r"x must have the shape \(3, 2\)"),
    ({"Plot": 0}, "Plot must be an integer of at least 1"),
    ({"Plot": 2.5}, "Plot must be an integer of at least 1"),
]

MANY_ROWS = "object Row : FinSet 2000\nobject Out : Real 1\n"
# Its sampler searches between bounds that single precision cannot hold.
RESTRICTED = "observe y : Row <- Restrict(base=Weibull(scale=1.0, concentration=1.5), low=0.5)"

# The bound of z is -1 / k: above it if k is positive, below it if k is negative.
ONE_SIDED = program(
    "sample z <- GeneralizedExtremeValue(loc=0.0, scale=1.0, concentration=k)",
    "return z",
    header="(k : Real)",
)

# Libraries' own laws on the edges of their parameters. `edge` is a latent times 0, so that a
# gradient passes through it. Each row has a law, a value, and its probability.
EDGES = [
    ("Bernoulli(probs=edge)", False, 1),
    ("Bernoulli(probs=sure)", True, 1),
    ("Binomial(total_count=4, probs=edge)", 0, 1),
    ("Binomial(total_count=4, probs=sure)", 4, 1),
    ("Binomial(total_count=0, probs=sure)", 0, 1),
    ("Geometric(probs=sure)", 0, 1),
    ("Poisson(rate=edge)", 0, 1),
    ("NegativeBinomial(total_count=edge, probs=0.5)", 0, 1),
    ("Categorical(probs=[edge, 1.0, 3.0])", 2, 0.75),
    ("Multinomial(total_count=2, probs=[edge, 1.0, 3.0])", [0, 1, 1], 0.375),
]
EDGE_DATA = {"zero": 0.0} | {f"y{row}": value for row, (_, value, _) in enumerate(EDGES)}
ON_EDGES = program(
    "sample a <- Exponential(rate=1.0)",
    "let edge = a * zero",
    "let sure = 1.0 - edge",
    *(f"observe y{row} <- {law}" for row, (law, _, _) in enumerate(EDGES)),
    "return a",
    header="(zero : Real)",
)

# The output defines the law of r itself. Given y = [1, 4, 2], r is Gamma(9, rate 4).
KNOWN_POSTERIOR = program(
    "sample r <- Transformed(base=LogGamma(concentration=2.0, rate=1.0), transforms=Exp)",
    "observe y : Row <- Poisson(rate=r)",
    "return r",
)

LOOK = """program look(x : Real, scale : Real) : Row -> Out
    observe x <- Normal(loc=0.0, scale=scale)
    return x
"""
SEEN_TWICE = (
    program("let a <- look(y, 1.0)", "let b <- look(y, 2.0)", "return a", objects=OBJECTS + LOOK)
    + "export p\n"
)

SKEWED = program(
    "observe y : Row <- SkewNormal(loc=m, scale=2.0, skewness=-3.0)",
    "return y",
    objects="object Row : FinSet _\nobject Out : Real 1\n",
)

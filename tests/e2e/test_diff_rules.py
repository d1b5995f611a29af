"""Each rule of `diff` for one module, on an edit that calls for it and on near misses."""

import re

import pytest
from harness import ROOT, TARGETS

TRIALS = """object Trial : FinSet _
object Site : {North, South, West}
object Kind : FinSet 2
object Out : Real 1

program pooled : Trial -> Out
    sample mu <- Normal(loc=0.0, scale=5.0)
    sample tau <- HalfNormal(scale=1.5)
    sample share <- Uniform(low=0.0, high=0.9)
    sample shift : Site <- Normal(loc=0.0, scale=tau)
    let centre = mu + shift[site] + share * dose
    observe y : Trial <- Normal(loc=centre, scale=0.7)
    return mu

export pooled
"""
MIXTURE = """object Row : FinSet 4
object Kind : FinSet 2
object Out : Real 1

program mixed(y : Tensor[Real]([Row]), w : Tensor[Real]([Row])) : Row -> Out
    sample level : Kind <- Normal(loc=0.0, scale=2.0)
    marginalize kind : Kind <- Categorical(probs=[0.3, 0.7]) [over=Row]
        let mean = level[kind]
        observe y : Row <- Normal(loc=mean, scale=1.0)
        observe w : Row <- Laplace(loc=mean, scale=2.0)
    return level
"""
WALK = """object Single : Real 1
object Row : FinSet 3

program walk(push, before) : Single * Single -> Single
    let mean = 0.9 * before + push
    sample level <- Normal(loc=mean, scale=0.8)
    return level

define walked = scan(walk)

program drift(pushes : Tensor[Real]([Row, 1])) : Row -> Single
    sample last <- walked(pushes)
    return last
"""
SIZED = """object Group : FinSet _

program noise[Many : FinSet] : Many -> Many
    sample raw : Many <- Normal(loc=0.0, scale=1.0)
    return raw

program spread : Group -> Group
    sample shift <- noise[Group]()
    return shift
"""
EFFECTS = """object Out : Real 1

family Shape : Type
    constructor Dot : Shape
    constructor Disc : Real -> Shape

effect Gauge
    read : Real -> Real

instance gauge : Gauge
instance tank : State[Real]

handler halved for Gauge : Real -> Real
    read(amount) resumes 1 =>
        resume(0.5 * amount)

handler spare for Gauge : Real -> Real
    read(amount) resumes 1 =>
        resume(3.0 * amount)

define gauged(x : Real, y : Real) : Real !{} =
    handle gauge with halved in
        let seen <- perform gauge.read(x)
        return seen - y

define widen[A : Type](value : A, shape : Shape) : A !{} =
    return value

define power(base : Real, count : Int) : Real !{} =
    if count <= 0 then
        return 1.0
    else
        let rest <- power(base, count - 1)
        return base * rest

program model(count : Int) : Out -> Out
    sample x <- Normal(loc=0.0, scale=1.0)
    let mean <- gauged(x, 1.0)
    let spread <- power(1.1, count)
    observe y <- Normal(loc=mean, scale=spread)
    return x
"""
GRAMMAR = """object Word : FinSet _
object Out : Real 1

deduction Talk : Word -> Word [start=S]
    atoms S, N, V, Pair, word
    rule clause : span(I, K, N), span(K, J, V) |- span(I, J, S) #[learnable]
    rule join : span(I, K, X), span(K, J, Y) |- span(I, J, Pair(X, Y)) #[learnable]
    rule noun : span(I, K, N), span(K, J, N) |- span(I, J, N)
    lexicon
        "bees" : N = word #[learnable]
        "hum" : V = word #[learnable]
        "ants" : N = word

program heard : Word -> Out
    sample rate <- Uniform(low=0.0, high=2.0)
    sample bias <- Normal(loc=0.0, scale=1.0)
    observe count <- Normal(loc=rate, scale=1.0)
    let chart = parse(Talk, sentence)
    score fit = chart.goal_weight()
    return rate
"""
LEFT = "    rule left : span(I, K, S), span(K, J, N) |- span(I, J, S)\n"
RIGHT = "    rule right : span(I, K, N), span(K, J, S) |- span(I, J, S)\n"
# The weights that it is given go to the productions in their order.
GROUPED = f"""object Word : FinSet _
deduction Talk : Word -> Word [start=S, normalize=lhs]
    atoms S, N, word
{LEFT}{RIGHT}    lexicon
        "hum" : S = word
        "bees" : N = word

program heard : Word -> Word
    sample odds <- Dirichlet(concentration=[1.0, 2.0, 3.0])
    let chart = parse(Talk, sentence, ("S", odds))
    score fit = chart.goal_weight()
    return odds
"""
PARSER = """object Atoms : {S, N}
object Cat : FreeResiduated(Atoms)
object Word : {bees, hum}
schema forward[X, Y : Cat] : (X / Y) * Y -> X
rule backward[X, Y] : Y, X \\ Y |- X
define P = parser(rules=[forward, backward], terminal=Word)
"""
NETWORK = """object Row : FinSet 4
object Code : Real 2
object Image : Real 3
morphism decode : Code -> Image [param_source=mlp(5)] ~ Normal

program model : Row -> Image
    sample z : Row <- Normal(loc=0.0, scale=1.0) [over=Code]
    observe y : Row <- decode(z)
    return z
"""
KERNELS = """object Code : Real 2
object Image : Real 3
morphism first : Code -> Code [role=function, output=tanh]
morphism other : Code -> Code [role=function, output=tanh]
morphism decode : Code -> Image [param_source=mlp(5)] ~ Normal
export first >> decode
"""
TENSORS = """composition real
object Word : FinSet 4
object Topic : FinSet 2
morphism topics : Word -> Topic [role=parameter] ~ Normal(loc=0.0, scale=1.0)
morphism moods : Topic -> Topic [role=parameter]
define reading = topics >> moods
export reading
"""
STRUCTURE = """signature Sum
    sorts
        Expr : object [dim=4]
        Digit : data [dim=4, vocab=[0, 1, 2]]
    constructors
        Num : Digit -> Expr
        Add : Expr, Expr -> Expr

encoder Fold : Sum
    op Add(left, right) |-> left + right

define size(term : Sum__Term(Expr)) : Real !{} =
    let code <- Fold(term)
    return sum(code)
"""
SECOND = """
program second : Kind -> Out
    sample a <- Normal(loc=0.0, scale=1.0)
    return a
"""
MU = "    sample mu <- Normal(loc=0.0, scale=5.0)\n"
TAU = "    sample tau <- HalfNormal(scale=1.5)\n"
LIKELIHOOD = "Normal(loc=centre, scale=0.7)"
SEEN_Y = "        observe y : Row <- Normal(loc=mean, scale=1.0)\n"
SEEN_W = "        observe w : Row <- Laplace(loc=mean, scale=2.0)\n"

# The source; each text in it with what takes its place; and the rules, gravest first.
EDITS = {
    # Inputs and sites
    "input added": (TRIALS, {"* dose": "* dose + age"}, "input-added value-changed"),
    "input removed": (TRIALS, {" * dose": ""}, "input-removed value-changed"),
    "input renamed": (TRIALS, {"dose": "amount"}, "input-renamed"),
    "observation renamed": (TRIALS, {"observe y": "observe seen"}, "input-renamed"),
    "inputs reordered": (
        TRIALS,
        {"mu + shift[site] + share * dose": "share * dose + (mu + shift[site])"},
        "inputs-reordered",
    ),
    "open axis fixed": (TRIALS, {"FinSet _": "FinSet 9"}, "input-reshaped declaration-changed"),
    "site added": (TRIALS, {TAU: TAU + MU.replace("mu", "nu")}, "site-added"),
    "site removed": (TRIALS, {TAU: "", "=tau": "=1.0"}, "site-removed prior-changed"),
    "site reshaped": (
        MIXTURE,
        {"Kind <- Normal": "Row <- Normal"},
        "site-reshaped returns-changed prior-changed",
    ),
    "site renamed": (TRIALS, {"tau": "spread"}, "site-renamed"),
    "site and prior": (TRIALS, {"tau": "spread", "1.5": "2.5"}, "site-renamed prior-changed"),
    "site and its use": (
        TRIALS,
        {"share": "part", "* dose": "/ dose"},
        "site-renamed value-changed",
    ),
    "site becomes input": (
        TRIALS,
        {"sample tau": "observe tau"},
        "input-added site-removed likelihood-changed",
    ),
    "scan lengthened": (
        WALK,
        {"FinSet 3": "FinSet 4"},
        "input-reshaped site-reshaped declaration-changed",
    ),
    # Axes and levels
    "axis renamed": (TRIALS, {"Site": "Place"}, "axis-renamed declaration-renamed"),
    "open axis renamed": (TRIALS, {"Trial": "Study"}, "axis-renamed declaration-renamed"),
    "size by name renamed": (
        SIZED,
        {"Group": "Herd"},
        "input-renamed axis-renamed declaration-renamed",
    ),
    "template's axis renamed": (SIZED, {"Many": "Some"}, "axis-renamed"),
    "levels reordered": (TRIALS, {"North, South": "South, North"}, "levels-changed"),
    "levels dropped": (TRIALS, {"{North, South, West}": "FinSet 3"}, "levels-changed"),
    "levels and their axis": (
        TRIALS,
        {"Site": "Place", "West": "East"},
        "levels-changed axis-renamed declaration-renamed",
    ),
    "levels given": (MIXTURE, {"Kind : FinSet 2": "Kind : {Old, Young}"}, "levels-added"),
    "levels of no axis": (
        "object Size : {S, L}\n" + TRIALS,
        {"{S, L}": "{L, S}"},
        "levels-changed",
    ),
    # Supports
    "bound widened": (TRIALS, {"high=0.9": "high=1.9"}, "prior-changed"),
    "bound moved": (
        TRIALS,
        {"low=0.0, high=0.9": "low=0.1, high=1.9"},
        "support-narrowed prior-changed",
    ),
    "half-line widened": (
        TRIALS,
        {"Uniform(low=0.0, high=0.9)": "Exponential(rate=1.0)"},
        "prior-changed",
    ),
    "bound from a site": (TRIALS, {"high=0.9": "high=tau"}, "support-narrowed prior-changed"),
    "bound shown wider": (
        TRIALS,
        {"    sample share": "    let top = 1.0 + tau\n    sample share", "high=0.9": "high=top"},
        "prior-changed",
    ),
    "observation narrowed": (
        TRIALS,
        {LIKELIHOOD: "Log" + LIKELIHOOD},
        "support-narrowed likelihood-changed",
    ),
    "counts become reals": (
        TRIALS.replace(LIKELIHOOD, "Poisson(rate=centre)"),
        {"Poisson(rate=centre)": LIKELIHOOD},
        "likelihood-changed",
    ),
    "bound behind a let": (
        TRIALS.replace("    observe", "    let wide = error\n    observe").replace("0.7", "wide"),
        {"    let wide = error\n": "", "=wide": "=error"},
        "",
    ),
    "unlowered bound": (GRAMMAR, {"high=2.0": "high=1.0"}, "support-narrowed prior-changed"),
    "unlowered bound widened": (GRAMMAR, {"high=2.0": "high=3.0"}, "prior-changed"),
    "unlowered observation": (
        GRAMMAR,
        {"Normal(loc=rate": "LogNormal(loc=rate"},
        "support-narrowed likelihood-changed",
    ),
    # Results, entries and exports
    "return changed": (TRIALS, {"return mu": "return tau"}, "returns-changed declaration-changed"),
    "labelled return": (
        TRIALS.replace("return mu", "return (first: centre, second: mu)"),
        {"centre": "middle"},
        "",
    ),
    "program renamed": (TRIALS, {"pooled": "joint"}, "computation-renamed"),
    "program removed": (TRIALS + SECOND, {SECOND: ""}, "computation-removed"),
    "export removed": (TRIALS, {"export pooled": ""}, "export-removed"),
    "another first export": (
        TRIALS + SECOND,
        {"export pooled": "export second\nexport pooled"},
        "entry-changed export-added",
    ),
    "another last program": (
        TRIALS.replace("export pooled\n", ""),
        {"return mu\n": "return mu\n" + SECOND},
        "entry-changed computation-added",
    ),
    "object added": (
        TRIALS,
        {"object Out": "object More : FinSet 7\nobject Out"},
        "declaration-added",
    ),
    "object removed": (TRIALS, {"object Kind : FinSet 2\n": ""}, "declaration-removed"),
    "role": (
        "object Kind : FinSet 2\nobject Out : Real 1" + SECOND.replace("loc=0.0", "loc=m"),
        {"second :": "second(m : Real) :"},
        "role-changed",
    ),
    # The density
    "score": (TRIALS, {"    return": "    score tilt = -mu\n    return"}, "score-changed"),
    "option": (MIXTURE, {"[over=Row]": "[over=Row, reduction=mean]"}, "prior-changed"),
    "dead let": (TRIALS, {"    return": "    let idle = exp(mu)\n    return"}, ""),
    "operands swapped": (TRIALS, {"mu + shift[site]": "shift[site] + mu"}, ""),
    "sum regrouped": (
        TRIALS,
        {"shift[site] + share * dose": "(shift[site] + share * dose)"},
        "value-changed",
    ),
    "constant named": (TRIALS, {MU: "    let wide = 2.5 * 2\n" + MU.replace("5.0", "wide")}, ""),
    "gather moved": (
        TRIALS,
        {"let centre = mu + shift[site]": "let own = mu + shift\n    let centre = own[site]"},
        "",
    ),
    "block reordered": (MIXTURE, {SEEN_Y + SEEN_W: SEEN_W + SEEN_Y}, ""),
    "cell edited": (WALK, {"0.9": "0.8"}, "value-changed"),
    "cell's local": (WALK, {" mean": " drive", "=mean": "=drive"}, ""),
    "scan reversed": (WALK, {"scan(walk)": "scan(walk, reverse=true)"}, "declaration-changed"),
    "rules of a group reordered": (
        GROUPED,
        {LEFT + RIGHT: RIGHT + LEFT},
        "density-changed",
    ),
    # Computations and handlers
    "handler edited": (EFFECTS, {"0.5 * amount": "0.6 * amount"}, "handler-changed"),
    "unused handler": (EFFECTS, {"3.0 * amount": "4.0 * amount"}, "unused-changed"),
    "handlers' locals": (EFFECTS, {"amount": "given"}, ""),
    "handler renamed": (EFFECTS, {"halved": "cut"}, "declaration-renamed"),
    "another handler": (
        EFFECTS,
        {"with halved": "with spare"},
        "value-changed handler-uninstalled handler-installed",
    ),
    "recursion edited": (EFFECTS, {"base * rest": "base + rest"}, "value-changed"),
    "recursion's locals": (EFFECTS, {"base": "factor_of", "rest": "others"}, ""),
    "call inlined": (EFFECTS, {"<- gauged(x, 1.0)": "= 0.5 * x - 1.0"}, "call-removed"),
    "call extracted": (
        EFFECTS.replace("<- gauged(x, 1.0)", "= 0.5 * x - 1.0"),
        {"= 0.5 * x - 1.0": "<- gauged(x, 1.0)"},
        "call-added",
    ),
    "parameters swapped": (
        EFFECTS,
        {"(x : Real, y : Real)": "(y : Real, x : Real)", "(x, 1.0)": "(1.0, x)"},
        "inputs-reordered",
    ),
    "type variable": (
        EFFECTS,
        {"[A : Type](value : A": "[B : Type](value : B", ": A !": ": B !"},
        "",
    ),
    "static added": (EFFECTS, {"[A : Type]": "[A : Type, B : Type]"}, "statics-changed"),
    "effect added": (
        EFFECTS,
        {"A !{} =\n": "A !{tank} =\n    perform tank.put(1.0)\n"},
        "effect-added declaration-changed value-changed request-added",
    ),
    "effect removed": (
        EFFECTS.replace("A !{} =\n", "A !{tank} =\n    perform tank.put(1.0)\n"),
        {"A !{tank} =\n    perform tank.put(1.0)\n": "A !{} =\n"},
        "declaration-changed value-changed effect-removed request-removed",
    ),
    "constructor removed": (EFFECTS, {"    constructor Dot : Shape\n": ""}, "form-changed"),
    "constructor changed": (EFFECTS, {"Disc : Real": "Disc : Int"}, "form-changed"),
    "constructor added": (
        EFFECTS,
        {"Dot : Shape\n": "Dot : Shape\n    constructor Gap : Shape\n"},
        "declaration-added",
    ),
    # Deductions and parsers
    "rule edited": (GRAMMAR, {"|- span(I, J, N)": "|- span(I, J, V)"}, "rule-changed"),
    "plain rule renamed": (GRAMMAR, {"rule noun": "rule compound"}, ""),
    "learned rule renamed": (
        GRAMMAR,
        {"rule clause": "rule whole"},
        "weight-renumbered rule-changed",
    ),
    "rule now learned": (
        GRAMMAR,
        {"span(I, J, N)\n": "span(I, J, N) #[learnable]\n"},
        "weight-added rule-changed",
    ),
    "key reversed": (GRAMMAR, {"X": "Z"}, "weight-renumbered"),
    "word put first": (
        GRAMMAR,
        {"    lexicon\n": '    lexicon\n        "a" : N = word\n'},
        "weight-renumbered lexicon-changed",
    ),
    "word put last": (GRAMMAR, {'"ants"': '"ants", "moths"'}, "lexicon-changed"),
    "word no longer learned": (
        GRAMMAR,
        {"V = word #[learnable]": "V = word"},
        "weight-removed lexicon-changed",
    ),
    "semiring": (GRAMMAR, {"start=S": "start=S, semiring=Viterbi"}, "declaration-changed"),
    "schemas reordered": (
        PARSER,
        {"[forward, backward]": "[backward, forward]"},
        "weight-renumbered declaration-changed",
    ),
    "schema's variables": (PARSER, {"Y": "Z"}, ""),
    # Morphisms
    "layer widened": (NETWORK, {"mlp(5)": "mlp(6)"}, "weight-reshaped declaration-changed"),
    "layer added": (NETWORK, {"mlp(5)": "mlp(5, 5)"}, "weight-added declaration-changed"),
    "kernel renamed": (NETWORK, {"decode": "emit"}, "weight-renamed declaration-renamed"),
    "exported activation": (
        KERNELS,
        {"tanh]\nmorphism other": "relu]\nmorphism other"},
        "declaration-changed",
    ),
    "exported layer": (KERNELS, {"mlp(5)": "mlp(6)"}, "weight-reshaped"),
    "exported link": (
        KERNELS,
        {"export first": "export other"},
        "weight-removed weight-added declaration-changed",
    ),
    "tensor's rule": (TENSORS, {"real": "log_prob"}, "declaration-changed"),
    "tensor's prior": (TENSORS, {"scale=1.0": "scale=2.0"}, "declaration-changed"),
    "tensor respelled": (TENSORS, {"topics >> moods": "moods << topics"}, ""),
    "tensor reshaped": (
        TENSORS,
        {"FinSet 4": "FinSet 5"},
        "weight-reshaped returns-changed declaration-changed",
    ),
    # Structural declarations
    "encoder edited": (STRUCTURE, {"left + right": "left * right"}, "declaration-changed"),
    "encoder's locals": (STRUCTURE, {"left": "first"}, ""),
    "vocabulary": (STRUCTURE, {"0, 1, 2": "0, 2, 1"}, "form-changed declaration-changed"),
    "code widened": (
        STRUCTURE,
        {"object [dim=4]": "object [dim=5]"},
        "returns-changed declaration-changed",
    ),
}


@pytest.fixture
def diff(qvrbuild, tmp_path):
    """Gives the changes that some replacements make."""

    def changes(source, replacements, *options):
        edited = source
        for old, new in replacements.items():
            assert old in edited
            edited = edited.replace(old, new)
        (tmp_path / "old.qvr").write_text(source)
        (tmp_path / "new.qvr").write_text(edited)
        result = qvrbuild("diff", "old.qvr", "new.qvr", *options, "--format=json", cwd=tmp_path)
        return [change for module in result.json["modules"] for change in module["changes"]]

    return changes


def rules_of(changes):
    return " ".join(dict.fromkeys(change["rule"] for change in changes))


def documented_impacts():
    rows = re.findall(
        r"(?m)^\| (`[a-z-]+`.*?) \| `(\w+)` \|", (ROOT / "docs/commands/diff.md").read_text()
    )
    return {rule: impact for rules, impact in rows for rule in re.findall(r"`(.*?)`", rules)}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_gets_its_rules_and_their_documented_impacts(diff, name):
    source, replacements, rules = EDITS[name]
    changes = diff(source, replacements)
    assert rules_of(changes) == rules, [change["message"] for change in changes]
    impacts = documented_impacts()
    assert [change["impact"] for change in changes] == [
        impacts[change["rule"]] for change in changes
    ]


def test_every_documented_rule_has_an_edit():
    page = (ROOT / "docs/commands/diff.md").read_text().partition("## Rules for a module")[2]
    documented = re.findall(
        r"`([a-z]+(?:-[a-z]+)+)`", "".join(re.findall(r"(?m)^\| `.*? \|", page))
    )
    assert set(documented) == {rule for *_, rules in EDITS.values() for rule in rules.split()}


def test_a_change_has_its_words_its_values_and_its_place(diff):
    (change,) = diff(TRIALS, {"scale=1.5": "scale=15.0"})
    assert change["message"] == "the scale of the prior on `tau` went from 1.5 to 15: refit"
    assert (change["entry"], change["old"], change["new"]) == ("pooled", "1.5", "15")
    assert (change["side"], change["line"], change["column"]) == ("new", 8, 36)


def test_what_is_gone_has_its_place_in_the_old_version(diff):
    change = diff(TRIALS, {TAU: "", "=tau": "=1.0"})[0]
    assert (change["old"], change["new"], change["side"], change["line"]) == ("tau", None, "old", 8)


def test_an_edit_is_traced_to_each_entry_that_it_reaches(diff):
    changes = diff(EFFECTS, {"0.5 * amount": "0.6 * amount"})
    assert [(change["entry"], change["line"]) for change in changes] == [
        ("model", 15),
        ("gauged", 15),
    ]
    route = "in the handler `halved`, which `model` reaches through `gauged`, the `resume`"
    assert changes[0]["message"].startswith(route)


def test_edits_that_change_nothing_are_not_blamed_beside_one_that_does(diff):
    split = "    let slope = share * dose\n    let middle = mu + shift[site] + slope\n"
    edits = {MU + TAU: TAU + MU, "    let centre = mu + shift[site] + share * dose\n": split}
    changes = diff(TRIALS, {**edits, "loc=centre, scale=0.7": "scale=0.8, loc=middle"})
    assert [change["old"] for change in changes if change["impact"] == "refit"] == ["0.7"]


def test_renames_are_told_apart_by_their_uses(diff):
    source = TRIALS.replace("HalfNormal(scale=1.5)", "Normal(loc=0.0, scale=5.0)")
    edits = {MU + MU.replace("mu", "tau"): MU.replace("mu", "tau") + MU, "tau": "b", "mu": "a"}
    renames = [change for change in diff(source, edits) if change["rule"] == "site-renamed"]
    assert [(change["old"], change["new"]) for change in renames] == [("mu", "a"), ("tau", "b")]


def test_a_match_that_is_not_unique_is_no_rename(diff):
    pair = MU.replace("mu", "idle1") + MU.replace("mu", "idle2")
    changes = diff(TRIALS.replace(MU, MU + pair), {pair: MU.replace("mu", "idle3")})
    assert rules_of(changes) == "site-removed site-added"


def test_the_parameters_of_a_chosen_computation_have_names(diff):
    edits = {"(x : Real, y : Real)": "(x : Real, z : Real)", "seen - y": "seen - z"}
    assert diff(EFFECTS, edits) == []
    assert rules_of(diff(EFFECTS, edits, "--entry=gauged")) == "input-renamed"


def uniform(low, high):
    return f"Uniform(low={low}, high={high})"


def mixture(*components, weights="0.4, 0.6"):
    return f"Mixture(weights=[{weights}], components=[{', '.join(components)}])"


GAMMA = "Gamma(concentration=2.0, rate=1.0)"
HURDLE = mixture("PointMass(value=0.0)", GAMMA)
APART = mixture(uniform(0.0, 1.0), uniform(2.0, 3.0))


@pytest.mark.parametrize("lowers", [True, False])
@pytest.mark.parametrize(
    ("old", "new", "is_contained"),
    [
        (uniform(0.0, 3.0), APART, False),
        (APART, "Exponential(rate=1.0)", "if it lowers"),
        (APART, mixture(uniform(0.0, 1.0), uniform(2.0, 3.0), weights="0.9, 0.1"), True),
        (APART, mixture(uniform(0.0, 0.5), uniform(2.0, 3.0)), False),
        (uniform(-9.0, 9.0), mixture(uniform(0.0, 1.0), "Normal(loc=0.0, scale=1.0)"), True),
        (GAMMA, HURDLE, True),
        (HURDLE, HURDLE.replace("rate=1.0", "rate=3.0"), True),
        (HURDLE, "LogNormal(loc=0.0, scale=1.0)", False),
        ("Poisson(rate=2.0)", "LogNormal(loc=0.0, scale=1.0)", False),
        ("Poisson(rate=2.0)", "Normal(loc=0.0, scale=1.0)", True),
        ("Poisson(rate=2.0)", "Binomial(total_count=9, probs=0.5)", False),
        ("Binomial(total_count=9, probs=0.5)", "Poisson(rate=2.0)", True),
        ("Categorical(probs=[0.5, 0.5])", "Categorical(probs=[0.2, 0.3, 0.5])", True),
        ("Categorical(probs=[0.2, 0.3, 0.5])", "Categorical(probs=[0.5, 0.5])", False),
        (
            "Uniform(low=0.0, high=top)",
            "TruncatedNormal(mu=0.0, sigma=1.0, low=0.0, high=top)",
            True,
        ),
        ("Uniform(low=0.0, high=top)", "Uniform(low=0.0, high=other)", False),
        ("Dirichlet(concentration=[1.0, 2.0])", "Dirichlet(concentration=[3.0, 2.0])", True),
        (
            "Dirichlet(concentration=[1.0, 2.0])",
            "Beta(concentration1=2.0, concentration0=2.0) [over=Two]",
            True,
        ),
        (
            "Beta(concentration1=2.0, concentration0=2.0) [over=Two]",
            "Dirichlet(concentration=[1.0, 2.0])",
            False,
        ),
    ],
)
def test_a_support_must_be_shown_to_contain_the_old_one(diff, old, new, is_contained, lowers):
    steps = f"    sample top <- {GAMMA}\n    sample other <- {GAMMA}\n    sample z <- {old}\n"
    source = ("object Two : FinSet 2\n" + (TRIALS if lowers else GRAMMAR)).replace(
        "    return", steps + "    return"
    )
    impacts = {change["impact"] for change in diff(source, {f"z <- {old}": f"z <- {new}"})}
    is_contained = lowers if is_contained == "if it lowers" else is_contained
    assert impacts - {"compatible"} == ({"refit"} if is_contained else {"refit", "breaking"})


def test_a_bound_that_reads_a_scans_state_moves_with_the_recurrence(diff):
    source = WALK.replace("Normal(loc=mean, scale=0.8)", "Pareto(scale=floor, alpha=3.0)").replace(
        "    sample level", "    let floor = exp(before)\n    sample level"
    )
    source = source.replace("return level", "let after = mean + level\n    return after")
    narrowed = [change for change in diff(source, {"0.9": "0.8"}) if change["impact"] == "breaking"]
    assert [(change["rule"], change["entry"]) for change in narrowed] == [
        ("support-narrowed", "drift")
    ]


SQUARE = """object Side : FinSet 3
program square(
    m : Tensor[Real]([Side, Side]),
    p : Tensor[Int]([Side]),
    q : Tensor[Int]([Side]),
) : Side -> Side
    sample u : Side <- Normal(loc=0.0, scale=1.0)
    let t = factor i : Side, j : Side in m[i, j] * u[i] + u[j]
    let big = sin(u * u + u) * sin(u - 1.5) + sin(u + 2.5) * sin(u * 3.5) + sin(u / 4.5) * u
    score used = sum(u[p] + u[q])
    score tried = VALUE
    return u
"""


def over(body):
    return f"sum(logsumexp(factor i : Side, j : Side in {body}))"


@pytest.mark.parametrize("lowers", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (over("t[i, j]"), over("t[j, i]")),
        (over("t[i, i]"), over("t[j, j]")),
        (over("t[i, j] * m[i, j]"), over("t[i, j] * m[j, i]")),
        (over("big[i] - big[j]"), over("big[j] - big[i]")),
        (over("big[i] * big[j]"), over("big[i] * big[i]")),
        (over("big[p[i]] + u[j]"), over("big[p[j]] + u[i]")),
        (over("t[p[i], q[j]]"), over("t[q[i], p[j]]")),
        ("sum(big[p[q]])", "sum(big[q[p]])"),
        ("sum(u[p[0] - (p[0] - p[1])] * u)", "sum(u[p[0] - (q[0] - p[1])] * u)"),
        ("fold(u, 0.0, a -> b -> 0.5 * a + b)", "fold(u, 0.0, a -> b -> 0.5 * b + a)"),
        (
            "fold(u, 0.0, a -> b -> fold(u, b, c -> d -> c * d + a))",
            "fold(u, 0.0, a -> b -> fold(u, b, c -> d -> a * d + c))",
        ),
        ("u[0] + 1e20 + u[1] - 1e20", "u[0] + 1e20 - 1e20 + u[1]"),
    ],
)
def test_densities_that_look_alike_have_other_fingerprints(diff, old, new, lowers):
    source = SQUARE.replace("VALUE", old)
    if not lowers:
        steps = (
            "    let chart = parse(Talk, text)\n    score fit = chart.goal_weight()\n    return u"
        )
        source = GRAMMAR.partition("program")[0] + source.replace("    return u", steps)
    assert rules_of(diff(source, {old: new})) == "score-changed"


def test_a_lexicon_file_is_compared(qvrbuild, tmp_path):
    source = GRAMMAR.replace("\nprogram", '    lexicon from "words.tsv"\n\nprogram')
    for side, rows in (("old", "cats\tN\tword\n"), ("new", "cats\tV\tword\ndogs\tN\tword\n")):
        (tmp_path / side).mkdir()
        (tmp_path / side / "talk.qvr").write_text(source)
        (tmp_path / side / "words.tsv").write_text(rows)
    result = qvrbuild("diff", "old/talk.qvr", "new/talk.qvr", "--format=json", cwd=tmp_path).json
    changes = result["modules"][0]["changes"]
    assert (result["impact"], rules_of(changes)) == ("refit", "lexicon-changed")
    assert "gained 2 rows and lost 1" in changes[0]["message"]


def test_dumps_are_compared_without_their_source(qvrbuild, tmp_path):
    for name, source in (("old", TRIALS), ("new", TRIALS.replace("1.5", "2.5"))):
        (tmp_path / f"{name}.qvr").write_text(source)
        dump = qvrbuild("dump", f"{name}.qvr", "--stage=qiec", "--json", cwd=tmp_path, status=0)
        (tmp_path / f"{name}.json").write_text(dump.stdout)
    for other, impact in (("new.json", "refit"), ("new.qvr", "refit"), ("old.qvr", "none")):
        result = qvrbuild("diff", "old.json", other, "--format=json", cwd=tmp_path, status=0)
        assert result.json["impact"] == impact


def test_long_and_odd_text_stays_on_one_line(diff):
    long = " + ".join(f"{number}.5 * mu" for number in range(200))
    edit = f"sum([\n        1.0,\t# é `quoted`\n        {long},\n    ])"
    (change,) = diff(TRIALS, {"* dose": f"* dose + {edit}"})
    assert change["message"] == "the value of `centre` has changed: refit"
    assert len(change["new"]) < 420 and "\n" not in change["new"]


def doubling(count):
    """Written out, the last let would have 2 ** count terms, each at its own chain of gathers."""
    lets = "".join(f"    let v{i + 1} = v{i}[left] * v{i} - v{i}[right]\n" for i in range(count))
    return (
        "object Row : FinSet 5\n"
        "program deep(left : Tensor[Int]([Row]), right : Tensor[Int]([Row])) : Row -> Row\n"
        f"    sample v0 : Row <- Normal(loc=0.0, scale=1.0)\n{lets}"
        f"    observe y : Row <- Normal(loc=v{count}, scale=1.0)\n    return v0\n"
    )


def test_lets_are_substituted_without_being_written_out(diff):
    assert diff(doubling(3000), {"v1500": "halfway"}) == []
    (change,) = diff(doubling(3000), {"v7[left]": "v7[right]"})
    assert change["message"].startswith("the value of `v8` went")


def test_a_long_chain_of_calls_costs_nothing_where_it_is_untouched(diff):
    chain = "".join(
        f"define f{i}(x : Real) : Real !{{}} =\n    let y <- f{i + 1}(x)\n    return y + 1.0\n"
        for i in range(5000)
    )
    source = f"{chain}define f5000(x : Real) : Real !{{}} =\n    return x\n"
    changes = diff(source, {"f2(x)\n    return y + 1.0": "f2(x)\n    return y + 2.0"})
    assert [change["entry"] for change in changes] == ["f0", "f1"]


def test_only_so_many_edits_elsewhere_are_listed_for_an_entry(diff):
    lets = "".join(f"    let x{i + 1} = x{i} * 1.25\n" for i in range(30))
    helper = f"define scaled(x0 : Real) : Real !{{}} =\n{lets}    return x30\n"
    source = helper + TRIALS.replace(
        "    return", "    let z <- scaled(mu)\n    score s = z\n    return"
    )
    changes = diff(source, {"1.25": "1.75"})
    traced = [change["message"] for change in changes if change["entry"] == "pooled"]
    assert (len(changes), len(traced)) == (51, 21)
    assert traced[-1] == "`pooled` reaches 10 more edits: refit"


@pytest.mark.parametrize("target", TARGETS)
def test_each_output_names_the_fingerprint_of_the_schema(qvrbuild, tmp_path, target):
    (tmp_path / "model.qvr").write_text(TRIALS)
    schema = qvrbuild("schema", "model.qvr", cwd=tmp_path, status=0).json
    output = qvrbuild("transpile", "--to", target, "model.qvr", cwd=tmp_path, status=0).stdout
    found = re.findall(r"(?m)^(?:#|//|;;) Fingerprint: (\w+)$", "\n".join(output.split("\n")[:2]))
    assert found == [schema["qvrbuild"]["entries"]["pooled"]["fingerprint"]]

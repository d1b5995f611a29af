"""Each rule of `diff` for one module, on an edit that calls for it and on near misses."""

import re

import pytest
from diff_models import EFFECTS, GRAMMAR, MU, TAU, TRIALS, WALK, rules_of
from harness import ROOT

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
SIZED = """object Group : FinSet _

program noise[Many : FinSet] : Many -> Many
    sample raw : Many <- Normal(loc=0.0, scale=1.0)
    return raw

program spread : Group -> Group
    sample shift <- noise[Group]()
    return shift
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

"""`rename` on small sources. `§` stands for the name at just the places that must change."""

import os
import re
import stat

import pytest
from sandbox import codes, places

HEAD = "object Row : FinSet 3\nobject Val : Real 1\n"
NORMAL = "Normal(loc=0.0, scale=1.0)"


def program(*steps, header="m : Row -> Row"):
    return f"program {header}\n" + "".join(f"    {step}\n" for step in steps)


SITE = HEAD + program(
    "# scale is a site, #{ and scale is a keyword }#",
    "sample § <- HalfNormal(scale=1.0)",
    'let label = "scale"',
    "let own = sum(factor scale : Row in real(scale)) + §",
    "observe y : Row <- Normal(loc=own, scale=§) [weights=§]",
    "return (scale: §, other: own)",
)
OTHER = program(f"sample scale <- {NORMAL}", "return scale", header="other : Row -> Row")
CELL = program(
    "let mean = § * before + push",
    "sample level <- Normal(loc=mean, scale=0.3)",
    "return level",
    header="step(push, before) : Val * Val -> Val",
)
SIGNATURE = """signature Tree
    sorts
        Node : object [dim=2]
    constructors
        Leaf : -> Node
        Fork : Node, Node -> Node
encoder Fold : Tree
    dim Node = 2
    op Fork(left, right) |-> left + right
loss fit [on=encoder(Fold)]
    sum(Fold(term))
define code(tree : Tree__Term(Node)) : Tensor[Real]([2]) !{} =
    Fold(tree)
"""
DEDUCTION = """deduction Talk : Row -> Row [start=S]
    atoms S, T, word, Var
    binders Lam
    rule join : span(I, K, S, F), span(K, J, T, G) |- span(I, J, S, App(F, G)) #[learnable]
    rule more : span(I, J, S, H) |- span(I, J, T, H) #[parent=join]
    lexicon
        "S" : S = Lam(x, Var(x))
        "T" : T = word
define top() : Talk__Item !{} =
    return construct Talk__word() as Talk__Item
"""
PARSER = """object Atoms : {S, N}
object Cat : FreeResiduated(Atoms)
object Word : {bees, hum}
schema forward[X, Y : Cat] : (X / Y) * Y -> X
rule lift[Z] : N, Z |- Z
bundle both : [forward, lift]
define P = parser(rules=[both], terminal=Word)
"""


def everywhere(name, source):
    return name, re.sub(rf'(?<![A-Za-z"]){name}(?![A-Za-z"])', "§", source)


CASES = {
    "site": ("scale", SITE + OTHER),
    "binder": ("i", HEAD + program("let a = factor § : Row in §", "let b = a[i]", "return b")),
    "mentioned input": (
        "g",
        HEAD
        + program(
            "marginalize z <- Bernoulli(probs=0.5) [over=Row]",
            "    observe y : Row <- Normal(loc=0.0, scale=1.0) [via=§]",
            "let h = §[0]",
            "return h",
        ),
    ),
    "level": ("red", "object A : {§, blue}\nobject B : {red, green}\n"),
    "object and its input": (
        "val",
        HEAD.replace("Val", "§") + program("return §", header="m : § -> §"),
    ),
    "free name of a cell": (
        "pull",
        HEAD
        + CELL
        + "define walk = scan(step, init=§)\n"
        + program(
            f"sample § <- {NORMAL}", "sample last <- walk", "return last", header="m : Val -> Val"
        ),
    ),
    "free name of a sub-program": (
        "top",
        HEAD
        + program("sample x <- Normal(loc=§, scale=1.0)", "return x", header="inner : Row -> Row")
        + program("let § = 2.0", "sample y <- inner", "return y"),
    ),
    "input that a call leaves out": (
        "y",
        HEAD
        + program(f"observe § <- {NORMAL}", "return §", header="inner : Row -> Row")
        + program("let a <- inner()", "let b = a + §", "return b"),
    ),
    "posterior": (
        "mu",
        HEAD
        + program(f"sample § <- {NORMAL}", "return §")
        + program("return §", header="after(§) : Val -> Val [posterior_of=m]"),
    ),
    "replicas and weights": (
        "f",
        HEAD
        + "morphism § : Val -> Val [replicate=2] ~ Normal\ndefine both = fan(§)\n"
        + program(
            "sample x <- §_1(val)", "let b = §_1_param_bias", "return b", header="m : Val -> Val"
        ),
    ),
    "index and type of one name": (
        "Z",
        "index N = § | S(N)\nfamily Z(n : N) : Type\n    constructor Nil : Z(§)\n",
    ),
    "operation": (
        "ask",
        "effect A\n    § : Real\neffect B\n    ask : Real\ninstance a : A\ninstance b : B\n"
        "handler h for A : Real -> Real\n    § resumes 1 =>\n        resume(1.0)\n"
        "define f() : Real !{a, b} =\n    let x <- perform a.§()\n    perform b.ask()\n",
    ),
    **{
        f"{name} of a signature": everywhere(name, SIGNATURE)
        for name in ["Tree", "Node", "Fork", "Fold", "left"]
    },
    **{
        f"{name} of a deduction": everywhere(name, HEAD + DEDUCTION)
        for name in ["Talk", "S", "word", "Lam", "App", "x", "join", "K"]
    },
    **{
        f"{name} of a parser": everywhere(name, PARSER)
        for name in ["N", "Cat", "Word", "bees", "forward", "both", "Z"]
    },
}


def first_place(marked):
    before = marked[: marked.index("§")]
    return f"{before.count(chr(10)) + 1}:{len(before) - before.rfind(chr(10))}"


@pytest.mark.parametrize("case", CASES)
def test_just_the_binding_is_renamed(empty, case):
    old, marked = CASES[case]
    path = empty.write("m.qvr", marked.replace("§", old))
    empty.run("rename", "m.qvr", old, "fresh", "--at", first_place(marked))
    assert path.read_text() == marked.replace("§", "fresh")


def test_an_input_follows_its_object_in_lower_case(empty):
    path = empty.write("m.qvr", HEAD + program("return val", header="m : Val -> Val"))
    empty.run("rename", "m.qvr", "Val", "Depth")
    assert path.read_text().endswith("m : Depth -> Depth\n    return depth\n")


def test_several_bindings_are_listed_and_chosen_by_any_mention(empty):
    source = SITE.replace("§", "scale") + OTHER
    path = empty.write("m.qvr", source)
    result = empty.json("rename", "m.qvr", "scale", "s", status=1)
    assert codes(result) == ["rename-ambiguous"]
    choices = "`--at 5:12` for the site, `--at 7:26` for the index, `--at 11:12` for the site"
    assert choices in result.json["diagnostics"][0]["message"]
    assert codes(empty.json("rename", "m.qvr", "scale", "s", "--at=1", status=1)) == [
        "rename-unknown"
    ]
    assert codes(empty.json("rename", "m.qvr", "scale", "s", "--at=x", status=2)) == ["usage"]
    empty.run("rename", "m.qvr", "scale", "s", "--at=9")
    assert path.read_text() == SITE.replace("§", "s") + OTHER


PLAIN = HEAD + program(
    f"sample a <- {NORMAL}",
    "let twice = v -> 2.0 * v",
    "let b = exp(a) + twice(x) + sum(factor i : Row in a)",
    "return b",
)
FIRST = program(f"sample a <- {NORMAL}", "return a", header="first : Row -> Row")
IMPLIED = HEAD + "morphism f : Val -> Val ~ Normal\n"
IMPLIED += program("sample a <- f", "let b = x + w", "return b", header="m : Val -> Val")
REFUSED = {
    "an input": (PLAIN, "a", "x", "rename-captures", 6),
    "two inputs": (IMPLIED, "w", "x", "rename-captures", 6),
    "a let": (PLAIN, "a", "b", "rename-captures", 6),
    "a binder": (PLAIN, "i", "a", "rename-captures", 6),
    "by a binder": (PLAIN.replace("Row in a", "Row in 1.0 * a"), "a", "i", "rename-captures", 6),
    "a builtin": (PLAIN, "twice", "exp", "rename-captures", 6),
    "a family": (HEAD + FIRST + PLAIN[len(HEAD) :], "first", "Normal", "rename-captures", 7),
    "a keyword": (PLAIN, "a", "factor", "rename-captures", 4),
    "an implicit input": (IMPLIED, "x", "val", "rename-captures", 6),
    "by an implicit input": (IMPLIED, "Val", "X", "rename-captures", 2),
    "a weight": (IMPLIED, "w", "f_param_bias", "rename-captures", 6),
    "a level": ("object A : {a, b}\n", "a", "b", "rename-captures", 1),
    "an atom": (HEAD + DEDUCTION, "H", "word", "rename-captures", 7),
    "the keys of weights": (HEAD + DEDUCTION, "F", "Z", "rename-captures", 6),
    "a default": (PARSER, "S", "Top", "rename-implied", 7),
    "an object's input": (
        HEAD + program("return val", header="m : Val -> Val"),
        "val",
        "v",
        "rename-implied",
        4,
    ),
    "a digit": (PLAIN, "a", "2a", "rename-illegal", 4),
    "two words": (PLAIN, "a", "a # b", "rename-illegal", 4),
    "nothing": (PLAIN, "a", "", "rename-illegal", 4),
    "no ASCII": (PLAIN, "a", "é", "rename-illegal", 4),
    "a family's keyword": (PLAIN, "loc", "at", "rename-unknown", 1),
    "a broken source": (PLAIN.replace("exp(a)", "exp(a"), "a", "c", "syntax-error", 6),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_has_a_place_and_changes_nothing(empty, case):
    source, old, new, code, line = REFUSED[case]
    empty.write("m.qvr", source)
    before = empty.stamps()
    result = empty.json("rename", "m.qvr", old, new, status=1)
    assert (codes(result), places(result)[0][:2]) == ([code], ("m.qvr", line))
    assert empty.stamps() == before


def test_a_name_that_hides_nothing_in_use_is_allowed(empty):
    path = empty.write("m.qvr", PLAIN)
    empty.run("rename", "m.qvr", "a", "exp")
    empty.run("rename", "m.qvr", "twice", "log")
    assert "let b = exp(exp) + log(x) + sum(factor i : Row in exp)" in path.read_text()


def test_bytes_permissions_and_links_are_kept(empty):
    def saved(name):
        return b"\xef\xbb\xbf" + SITE.replace("§", name).rstrip().replace("\n", " \r\n").encode()

    path = empty.write("odd dir/é.qvr", saved("spread"))
    path.chmod(0o640)
    (empty.root / "link.qvr").symlink_to(path)
    result = empty.json("rename", "link.qvr", "spread", "width")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (saved("width"), 0o640)
    assert (empty.root / "link.qvr").is_symlink()
    assert os.listdir(path.parent) == [path.name]
    assert (result.json["kind"], result.json["impact"]) == ("site", "breaking")
    path.chmod(0o440)
    assert codes(empty.json("rename", path, "width", "w", status=2)) == ["file-unwritable"]


SETTINGS = """targets: [stan]
modules:
  - path: a.qvr  # m saves b
    entry: "m"
    save: [b]
  - {path: a.qvr, name: again, entry: m}
  - path: b.qvr
    entry: m
    save: [b]
"""


@pytest.fixture
def listed(unborn):
    unborn.commit({"a.qvr": PLAIN, "b.qvr": PLAIN, "project.yaml": SETTINGS})
    return unborn


def test_entry_and_save_follow(listed):
    listed.run("rename", "a.qvr", "m", "main")
    listed.run("rename", "../a.qvr", "b", "total", cwd="models")
    expected = SETTINGS.replace('"m"', '"main"').replace("m}", "main}").replace("[b]", "[total]", 1)
    assert (listed.root / "project.yaml").read_text() == expected
    listed.run("check")


@pytest.mark.parametrize(
    "modules",
    [
        '  - {path: "?.qvr", save: [b]}\n',
        "  - {path: a.qvr, save: [&s b]}\n  - {path: b.qvr, name: *s}\n",
    ],
)
def test_a_setting_that_is_shared_is_refused(listed, modules):
    listed.write("project.yaml", f"targets: [stan]\nmodules:\n{modules}")
    result = listed.json("rename", "a.qvr", "b", "total", status=1)
    assert (codes(result), places(result)[0][:2]) == (["rename-setting"], ("project.yaml", 3))
    assert (listed.root / "a.qvr").read_text() == PLAIN


def test_a_patch_does_what_writing_does(listed):
    before = listed.stamps()
    assert "would rename the let" in listed.run("rename", "a.qvr", "b", "c", "--dry-run").stdout
    patch = listed.run("rename", "a.qvr", "b", "c", "--diff").stdout
    assert listed.stamps() == before
    listed.run("rename", "a.qvr", "b", "c")
    listed.git("apply", "--reverse", stdin=patch)
    assert listed.git("status", "--porcelain") == ""


def test_old_source_is_migrated_first_unless_it_reads_the_same(empty):
    empty.write("m.qvr", HEAD + program("sample a <- Normal(0.0, 1.0)", "return a"))
    result = empty.json("rename", "m.qvr", "a", "b", "--language=0.19", status=1)
    assert codes(result) == ["rename-old-source"]
    empty.write("m.qvr", HEAD)
    empty.run("rename", "m.qvr", "Row", "Plot", "--language=0.25")


def test_what_nothing_checks_is_told(empty):
    path = empty.write("m.qvr", HEAD + "relation R [algebra=markov, states=1]\n    input Row\n")
    assert codes(empty.json("rename", "m.qvr", "Row", "Letter")) == ["rename-unchecked"]
    assert path.read_text().endswith("input Letter\n")

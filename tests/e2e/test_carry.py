"""`carry` on small files whose right result is written out."""

import json
import os
import resource
import subprocess

import pytest
from harness import BINARY, errors_in, is_sanitized, stopwatch
from sandbox import codes, places

SURVEY = """\
object Region : {north, south, east}
object Answer : {yes, no}
object Row : FinSet _

program survey : Row -> Row
    sample spread <- HalfNormal(scale=1.0)
    sample effect : Region <- Normal(loc=0.0, scale=spread)
    sample shares <- Dirichlet(concentration=2.0) [over=Answer, iid_over=Region]
    let mean = effect[region] + offset[region]
    observe y : Row <- Normal(loc=mean, scale=1.0)
    let chances = shares[region]
    observe answer : Row <- Categorical(probs=chances)
    return effect
"""
ROTATED = SURVEY.replace("north, south, east", "east, north, south")
RENAMED = SURVEY.replace("spread", "width").replace("region", "area")
GROWN = SURVEY.replace("north, south, east", "north, west, south, east")
WITH_SLOPE = SURVEY.replace(
    "    let mean =", "    sample slope <- Normal(loc=0.0, scale=1.0)\n    let mean = slope * x +"
)
DATA = '{"region": [0, 2, 1], "offset": [1.50, 2e0, -0.0], "y": [0.1, 0.2, 3], "answer": [0, 1, 1]}'
INITS = '{"spread": 0.50, "effect": [1.0, 2.0, 3.0]}'
DRAWS = """\
# method = sample (Default)
lp__,stepsize__,spread,effect.1,effect.2,effect.3,\
shares.1.1,shares.2.1,shares.3.1,shares.1.2,shares.2.2,shares.3.2,\
effect_value.1,effect_value.2,effect_value.3
# Adaptation terminated
# Step size = 0.5
# Diagonal elements of inverse mass matrix:
# 0.1, 0.21, 0.22, 0.23, 0.31, 0.32, 0.33
-7.50,0.5,1e-05,1,2,3,0.1,0.2,0.3,0.9,0.8,0.7,1,2,3
#\x20
#  Elapsed Time: 0.01 seconds (Warm-up)
"""


@pytest.fixture
def carry(empty):
    """Carries one text, and gives the report with the `text` that was written, or None."""

    def run(old, new, text, *options, status=0):
        empty.write("old.qvr", old)
        empty.write("new.qvr", new)
        empty.write("in", text)
        out = empty.root / "out"
        out.unlink(missing_ok=True)
        result = empty.json("carry", "old.qvr", "new.qvr", "in", "-o", out, *options, status=status)
        result.text = out.read_bytes().decode() if out.exists() else None
        assert (result.text is None) == (status != 0)
        assert not list(empty.root.glob(".qvr-*"))
        return result

    return run


def messages(result):
    return "\n".join(diagnostic["message"] for diagnostic in result.json["diagnostics"])


def errors(result):
    return [error["code"] for error in errors_in(result)]


def row_of(text):
    header, row = (line.split(",") for line in text.splitlines() if not line.startswith("#"))
    return dict(zip(header, row, strict=True))


# JSON


def test_an_exact_rename_changes_only_the_key(carry):
    text = "\ufeff" + INITS.replace(", ", ",\r\n\t") + "\r\n"
    result = carry(SURVEY, RENAMED, text)
    assert result.text == text.replace("spread", "width")
    assert (codes(result), result.json["refit"]) == ([], False)
    assert result.json["files"][0]["changes"] == ["renamed `spread` to `width`"]


def test_levels_move_axes_and_codes_and_the_tables_that_they_index(carry):
    result = carry(SURVEY, ROTATED, DATA)
    assert result.text == DATA.replace("[0, 2, 1]", "[1, 0, 2]").replace(
        "1.50, 2e0, -0.0", "-0.0, 1.50, 2e0"
    )
    assert codes(result) == []


def test_the_classes_of_an_observation_are_recoded(carry):
    result = carry(SURVEY, SURVEY.replace("yes, no", "no, yes"), DATA)
    assert result.text == DATA.replace("[0, 1, 1]", "[1, 0, 0]")


def test_a_product_moves_by_its_factors(carry):
    old = """object A : {a, b}\nobject B : {p, q, r}\nobject Row : FinSet 2
program m : Row -> Row
    sample cell : A * B <- Normal(loc=0.0, scale=1.0)
    let mean = cell[at]
    observe y : Row <- Normal(loc=mean, scale=1.0)
    return cell
"""
    new = old.replace("a, b", "b, a").replace("p, q, r", "q, r, p")
    result = carry(old, new, '{"cell": [0, 1, 2, 3, 4, 5], "at": [0, 4]}')
    assert json.loads(result.text) == {"cell": [4, 5, 3, 1, 2, 0], "at": [5, 0]}


def test_sites_may_have_axes_for_chains_and_draws(carry):
    new = WITH_SLOPE.replace("north, south, east", "east, north, south")
    result = carry(SURVEY, new, '{"effect": [[[1, 2, 3], [4, 5, 6]]]}', "--set", "slope=0")
    assert json.loads(result.text) == {"effect": [[[3, 1, 2], [6, 4, 5]]], "slope": [[0, 0]]}


def test_an_open_size_follows_its_object(carry):
    result = carry(SURVEY, SURVEY.replace("Row", "Person"), '{"Row": 1, "y": [2]}')
    assert result.text == '{"Person": 1, "y": [2]}'


def test_stans_names_stay_stans(carry):
    lower, upper = (SURVEY.replace("spread", name) for name in ("lower", "upper"))
    assert carry(lower, upper, '{"lower_": 1}').text == '{"upper_": 1}'
    assert carry(SURVEY, upper, '{"spread": 1}').text == '{"upper": 1}'
    assert carry(SURVEY, upper, '{"spread": 1}', "--to", "stan").text == '{"upper_": 1}'


def test_the_visits_of_a_scan_keep_their_numbers(carry, root):
    old = (root / "examples/exchange_rate.qvr").read_text()
    result = carry(old, old.replace(" drift", " wander"), '{"drift@0": [1], "drift@1": [2]}')
    assert result.text == '{"wander@0": [1], "wander@1": [2]}'


def test_a_networks_weights_follow_its_name_and_both_of_its_sides(carry):
    old = """object A : {a, b}\nobject B : {p, q, r}\nobject Row : FinSet 2
morphism says : A -> B ~ Categorical
program m : Row -> Row
    observe word : Row <- says(speaker)
    return word
"""
    new = old.replace("a, b", "b, a").replace("p, q, r", "r, q, p").replace("says", "picks")
    result = carry(old, new, '{"says_param_table": [[1, 2, 3], [4, 5, 6]]}')
    assert result.text == '{"picks_param_table": [[6, 5, 4], [3, 2, 1]]}'


GRAMMAR = """\
deduction Talk : A -> A [start=S]
    atoms S, T, word
    rule join : span(I, K, X), span(K, J, T) |- span(I, J, X) #[learnable]
    lexicon
        "u" : S = word #[learnable]
        "v" : T = word #[learnable]

program m : A -> A
    let chart = parse(Talk, words)
    score parsed = chart.goal_weight()
    return parsed
""".replace("deduction", "object A : FinSet 2\ndeduction")


def test_a_deductions_weights_go_with_their_words_and_rules(carry):
    u, v = '"u" : S = word', '"v" : T = word'
    new = GRAMMAR.replace(u, "@").replace(v, u).replace("@", v).replace("join", "glue")
    weights = '{"Talk.lex.0": 1, "Talk.lex.1": 2, "Talk.rule.join:S": 3}'
    expected = '{"Talk.lex.1": 1, "Talk.lex.0": 2, "Talk.rule.glue:S": 3}'
    assert carry(GRAMMAR, new, weights).text == expected
    new = new.replace("Talk", "Chat")
    assert "--rename Talk=NEW" in messages(carry(GRAMMAR, new, weights, status=1))
    result = carry(GRAMMAR, new, weights, "--rename", "Talk=Chat")
    assert result.text == expected.replace("Talk", "Chat")
    gone = GRAMMAR.replace('"v"', '"w"')
    assert errors(carry(GRAMMAR, gone, weights, status=1)) == ["carry-dropped"]


# Policies

WIDER = SURVEY.replace("spread", "width").replace("HalfNormal(scale=1.0)", "HalfNormal(scale=2.0)")
POLICIES = {
    "new input": (SURVEY, WITH_SLOPE, DATA, "carry-new", "--set x=JSON", ["--set", "x=0.0"]),
    "new site": (SURVEY, WITH_SLOPE, INITS, "carry-new", "--drop slope", ["--drop", "slope"]),
    "gone": (
        WITH_SLOPE,
        SURVEY,
        '{"slope": 1, "spread": 2}',
        "carry-dropped",
        "--drop slope",
        None,
    ),
    "inexact": (SURVEY, WIDER, INITS, "carry-inexact-rename", "--rename spread=width", None),
    "grown": (
        SURVEY,
        GROWN,
        INITS,
        "carry-reshaped",
        "--resize effect=NUMBER",
        ["--resize", "effect=0"],
    ),
    "shrunk": (
        GROWN,
        SURVEY,
        '{"effect": [1, 2, 3, 4]}',
        "carry-reshaped",
        "--resize effect",
        None,
    ),
    "level renamed": (
        SURVEY,
        ROTATED.replace("east", "orient"),
        '{"region": [2, 0]}',
        "carry-level-gone",
        "--rename Region.east=orient",
        None,
    ),
    "supplied": (SURVEY, WITH_SLOPE, '{"y": [1], "x": [2]}', "carry-unknown", "--keep x", None),
}
CARRIED = {
    "new input": DATA[:-1] + ', "x": [0.0, 0.0, 0.0]}',
    "new site": INITS,
    "gone": '{"spread": 2}',
    "inexact": INITS.replace("spread", "width"),
    "grown": INITS.replace("1.0,", "1.0, 0,"),
    "shrunk": '{"effect": [1, 3, 4]}',
    "level renamed": '{"region": [0, 1]}',
    "supplied": '{"y": [1], "x": [2]}',
}


@pytest.mark.parametrize("case", POLICIES)
def test_nothing_is_guessed_and_the_message_has_the_flag(carry, case):
    old, new, text, code, flag, options = POLICIES[case]
    refused = carry(old, new, text, status=1)
    assert errors(refused) == [code]
    assert f"`{flag}`" in messages(refused)
    assert carry(old, new, text, *(options or flag.split())).text == CARRIED[case]


def test_a_simplex_is_not_resized(carry):
    new = SURVEY.replace("yes, no", "yes, no, maybe")
    result = carry(SURVEY, new, '{"shares": [[1, 0]]}', "--resize", "shares=0", status=1)
    assert "the simplex" in messages(result)


def test_a_swap_of_names_is_the_users_to_state(carry):
    old = "object A : FinSet 1\nprogram m : A -> A\n"
    old += "    sample a <- Normal(loc=0.0, scale=1.0)\n    sample b <- Normal(loc=a, scale=2.0)\n"
    new = old.replace("sample a", "sample c").replace("sample b", "sample a")
    new = new.replace("sample c", "sample b").replace("loc=a", "loc=b") + "    return a\n"
    old += "    return b\n"
    assert carry(old, new, '{"a": 1, "b": 2}').json["refit"]
    result = carry(old, new, '{"a": 1, "b": 2}', "--rename", "a=b", "--rename", "b=a")
    assert (result.text, result.json["refit"]) == ('{"b": 1, "a": 2}', False)


@pytest.mark.parametrize("given", ["-1", "[1]", '"one"', "true", "{}"])
def test_a_given_value_must_fit(carry, given):
    result = carry(SURVEY, SURVEY, INITS, "--set", f"spread={given}", status=1)
    assert errors(result) == ["carry-given"]


def test_a_policy_cannot_fill_the_memory(carry):
    new = SURVEY.replace("{north, south, east}", "FinSet 1000000000")
    result = carry(SURVEY, new, INITS, "--set", "effect=0", status=1)
    assert errors(result) == ["carry-too-large"]


def test_strangers_and_idle_policies_are_told(carry):
    result = carry(SURVEY, SURVEY, '{"note": "a]\\"", "y": [1]}', "--drop", "nose")
    assert codes(result) == ["carry-unread", "carry-unused-policy"]
    assert result.text == '{"note": "a]\\"", "y": [1]}'
    assert carry(SURVEY, SURVEY, '{"note": 1, "y": [1]}', "--drop", "no*").text == '{"y": [1]}'


@pytest.mark.parametrize(
    "options",
    ["--set x", "--set x=one", "--rename a", "--drop a --keep a", "--to jags", "--set =1"],
)
def test_a_malformed_policy_is_wrong_usage(carry, options):
    assert codes(carry(SURVEY, SURVEY, INITS, *options.split(), status=2)) == ["usage"]


# Order

HEAD = (
    "object L : {a, b, c}\nobject Cut : FinSet 2\nobject Row : FinSet 2\nprogram m : Row -> Row\n"
)
ORDERED = {
    "factor": "sample v <- LKJCholesky(concentration=2.0) [over=[L, L]]",
    "steps": "sample v : L <- HalfNormal(scale=1.0)\nlet rising = cumsum(exp(v))",
    "cutpoints": """sample v : Cut <- Normal(loc=0.0, scale=1.0)
sample cost : L <- Normal(loc=0.0, scale=1.0)
let cuts = sort(v)
observe grade : Row <- OrderedLogistic(predictor=0.0, cutpoints=cuts)
let paid = cost[grade]
observe bill : Row <- Normal(loc=paid, scale=1.0)""",
}


def program_of(steps):
    lines = [*steps.splitlines(), "return v"]
    old = HEAD + "".join(f"    {line}\n" for line in lines)
    return old, old.replace("a, b, c", "c, a, b")


@pytest.mark.parametrize("case", ORDERED)
def test_a_value_whose_order_matters_is_refused(carry, case):
    old, new = program_of(ORDERED[case])
    refused = carry(old, new, '{"v": [1, 2]}', status=1)
    assert errors(refused) == ["carry-ordered"]
    assert carry(old, new, '{"v": [1, 2]}', "--keep", "v").text == '{"v": [1, 2]}'


def test_cutpoints_are_refused_under_a_new_name_for_their_classes(carry):
    old, new = program_of(ORDERED["cutpoints"])
    result = carry(old, new.replace(" L ", " Grade "), '{"v": [1, 2]}', status=1)
    assert errors(result) == ["carry-ordered"]


@pytest.mark.parametrize("use", ["v[0]", "sum(v * [1.0, 2.0, 3.0])", "v[g] * real(g)"])
def test_a_step_that_goes_by_position_needs_a_refit(carry, use):
    old, new = program_of(f"sample v : L <- Normal(loc=0.0, scale=1.0)\nscore s = {use}")
    result = carry(old, new, '{"v": [1, 2, 3]}')
    assert (result.text, result.json["refit"]) == ('{"v": [3, 1, 2]}', True)
    assert (codes(result), places(result)[0][:2]) == (["carry-refit"], ("new.qvr", 6))


def test_levels_that_nothing_is_tied_to_are_told(carry):
    old, new = program_of("sample v <- Normal(loc=0.0, scale=1.0)")
    assert codes(carry(old, new, '{"v": 1}')) == ["carry-levels-unread"]


@pytest.mark.parametrize(
    ("text", "code", "column"),
    [
        ('{"region": [0, 3]}', "carry-misfit", 16),
        ('{"region": [0.5]}', "carry-misfit", 13),
        ('{"region": 1}', "carry-misfit", 12),
        ('{"effect": [1, 2]}', "carry-misfit", 12),
        ('{"y": [1, [2]]}', "carry-misfit", 11),
        ('{"other": 1}', "carry-unknown", 1),
        ("[1]", "data-not-object", 1),
        ('{"y": [1}', "data-syntax", 9),
        ("", "carry-unknown", 1),
        ("region,y\n0,1\n", "carry-unknown", 1),
        (b"\x1f\x8b\x08", "data-encoding", 1),
        ("lp__,effect.1,effect.3\n", "carry-misfit", 15),
        ("lp__,effect.1,effect.1,effect.3\n", "carry-misfit", 15),
        ("lp__,spread,other\n", "carry-unknown", 13),
    ],
)
def test_a_bad_file_is_refused_at_its_fault(carry, text, code, column):
    result = carry(SURVEY, ROTATED, text, status=1)
    assert (codes(result), places(result)) == ([code], [("in", 1, column)])


# Draws


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_draws_keep_their_text_under_a_rename(carry, line_end):
    text = DRAWS.replace("\n", line_end).rstrip()
    new = RENAMED.replace("effect", "lower")
    expected = text.replace("spread", "width").replace("effect", "lower_")
    assert carry(SURVEY, new, text).text == expected


def test_columns_and_the_mass_matrix_follow_the_levels(carry):
    result = carry(SURVEY, ROTATED, DRAWS)
    expected = DRAWS.replace(
        "0.21, 0.22, 0.23, 0.31, 0.32, 0.33", "0.23, 0.21, 0.22, 0.33, 0.31, 0.32"
    )
    expected = expected.replace("1,2,3", "3,1,2").replace("0.1,0.2,0.3", "0.3,0.1,0.2")
    assert result.text == expected.replace("0.9,0.8,0.7", "0.7,0.9,0.8")
    assert codes(result) == []


def test_the_metric_of_a_reordered_simplex_starts_again(carry):
    result = carry(SURVEY, SURVEY.replace("yes, no", "no, yes"), DRAWS)
    assert "# 0.1, 0.21, 0.22, 0.23, 1, 1, 1\n" in result.text
    assert codes(result) == ["carry-metric"]


def test_a_dense_metric_moves_by_rows_and_columns(carry):
    a, b, c = (f"sample {name} <- Normal(loc=0.0, scale={i + 1}.0)" for i, name in enumerate("vbc"))
    old, new = program_of(f"{a}\n{b}")[0], program_of(f"{b}\n{c}\n{a}")[0]
    text = "lp__,v,b\n# Elements of inverse mass matrix:\n# 11, 12\n# 21, 22\n0,1,2\n"
    assert carry(old, new, text, "--set", "c=0.5").text == (
        "lp__,b,c,v\n# Elements of inverse mass matrix:\n"
        "# 22, 0, 21\n# 0, 1, 0\n# 12, 0, 11\n0,2,0.5,1\n"
    )


def test_draws_take_policies_too(carry):
    assert errors(carry(SURVEY, WITH_SLOPE, DRAWS, status=1)) == ["carry-new"]
    options = ["--resize", "effect*=0", "--set", "shares=0.5"]
    row = row_of(carry(SURVEY, GROWN, DRAWS, *options).text)
    assert [row[f"effect_value.{i}"] for i in range(1, 5)] == ["1", "0", "2", "3"]
    assert [value for name, value in row.items() if name.startswith("shares")] == ["0.5"] * 8


def test_a_returned_let_is_known_by_its_value(carry):
    old = SURVEY.replace("return effect", "return mean")
    result = carry(old, old.replace("mean", "centre"), "lp__,mean_value.1\n0,1\n")
    assert (result.text, codes(result)) == ("lp__,centre_value.1\n0,1\n", [])


def test_generated_columns_follow_their_observations(carry):
    text = "lp__,log_lik.1,log_lik.2,y_rep.1,answer_rep.1\n0,-1,-2,0.50,1\n"
    new = SURVEY.replace("yes, no", "no, yes").replace("observe y", "observe height")
    result = carry(SURVEY, new, text)
    assert result.text == "lp__,log_lik.1,log_lik.2,height_rep.1,answer_rep.1\n0,-1,-2,0.50,0\n"
    lines = SURVEY.splitlines(keepends=True)
    swapped = "".join([*lines[:8], *lines[10:12], *lines[8:10], *lines[12:]])
    assert "`--drop log_lik`" in messages(carry(SURVEY, swapped, text, status=1))


def test_the_terms_of_rows_with_levels_move_with_them(carry):
    steps = "sample v <- HalfNormal(scale=1.0)\nobserve y : L <- Normal(loc=v, scale=1.0)"
    text = "v,log_lik.1,log_lik.2,log_lik.3\n0,1,2,3\n"
    assert carry(*program_of(steps), text).text == text.replace("1,2,3", "3,1,2")
    both = program_of(steps + "\nobserve w <- Normal(loc=v, scale=1.0)")
    assert errors(carry(*both, text, status=1)) == ["carry-untraced"]


def test_a_row_that_was_cut_short_is_refused(carry):
    result = carry(SURVEY, RENAMED, DRAWS[: DRAWS.index(",0.9")], status=1)
    assert places(result) == [("in", 7, 1)]
    assert "stopped" in messages(result)


def test_large_draws_stream_through_little_memory(empty):
    head, row = DRAWS.splitlines(keepends=True)[1::5]
    row = row.replace(",", "0" * 60 + ",")
    empty.write("in.csv", head + row * ((64 << 20) // len(row)))
    empty.write("old.qvr", SURVEY)
    empty.write("new.qvr", ROTATED)
    old, new, given, out = (empty.root / n for n in ("old.qvr", "new.qvr", "in.csv", "out.csv"))
    peak = stopwatch("process", BINARY, "carry", old, new, given, "-o", out)[1]
    assert out.stat().st_size == given.stat().st_size
    if is_sanitized():
        pytest.skip("AddressSanitizer holds on to what is freed")
    assert peak < 32 << 20


# Files and revisions


def test_a_module_is_found_at_a_revision_with_its_settings(repo):
    project = "targets: [stan]\nmodules:\n  - path: {}.qvr\n    save: [{}]\n"
    repo.commit({"m.qvr": SURVEY, "project.yaml": project.format("m", "mean")})
    repo.write("m.qvr", RENAMED.replace("mean", "centre"))
    repo.write("project.yaml", project.format("m", "centre"))
    repo.write("fit/1.csv", "lp__,spread,mean.1\n0,1,2\n")
    repo.write("fit/inits.json", INITS)
    repo.run("carry", "HEAD", "m", "1.csv", "inits.json", "-o", "new", cwd="fit")
    assert (repo.root / "fit/new/1.csv").read_text() == "lp__,width,centre.1\n0,1,2\n"
    printed = repo.run("carry", "HEAD", "m.qvr", "fit/inits.json")
    assert printed.stdout == INITS.replace("spread", "width")
    assert "renamed `spread` to `width`" in printed.stderr
    for revision, module, code in [
        ("v9", "m", "unknown-revision"),
        ("HEAD~1", "m", "unknown-module"),
    ]:
        result = repo.json("carry", revision, module, "fit/1.csv", "-o", "x", status=2)
        assert codes(result) == [code]


@pytest.fixture
def pair(empty):
    empty.write("old.qvr", SURVEY)
    empty.write("new.qvr", RENAMED)
    empty.write("fit/in.json", INITS)
    return empty


@pytest.mark.parametrize(
    "output", ["fit/in.json", "fit", "soft", "hard", "linked/", "fresh/../fit/in.json", "new.qvr"]
)
def test_no_path_leads_to_overwriting_an_input(pair, output):
    (pair.root / "soft").symlink_to("fit/in.json")
    (pair.root / "linked").symlink_to("fit")
    os.link(pair.root / "fit/in.json", pair.root / "hard")
    result = pair.json("carry", "old.qvr", "new.qvr", "fit/in.json", "-o", output, status=2)
    assert codes(result) == ["carry-overwrites"]
    assert (pair.root / "fit/in.json").read_text() == INITS


def test_nor_does_standard_output(pair):
    with (pair.root / "fit/in.json").open("a") as same:
        command = [BINARY, "carry", "old.qvr", "new.qvr", "fit/in.json"]
        done = subprocess.run(
            command, cwd=pair.root, stdout=same, stderr=subprocess.PIPE, check=False
        )
    assert done.returncode == 2
    assert (pair.root / "fit/in.json").read_text() == INITS


def test_one_bad_file_holds_back_all(pair):
    pair.write("fit/bad.json", '{"effect": [1]}')
    pair.write("other/in.json", INITS)
    command = ["carry", "old.qvr", "new.qvr", "-o", "out", "fit/in.json"]
    pair.run(*command, "fit/bad.json", status=1)
    assert "both" in pair.run(*command, "other/in.json", status=2).stderr
    assert list((pair.root / "out").iterdir()) == []


def test_a_full_disk_leaves_the_old_output(pair):
    pair.write("out", "before")
    done = subprocess.run(
        [BINARY, "carry", "old.qvr", "new.qvr", "fit/in.json", "-o", "out"],
        cwd=pair.root,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8)),
        capture_output=True,
        check=False,
    )
    assert (done.returncode, (pair.root / "out").read_text()) == (2, "before")
    assert not list(pair.root.glob(".qvr-*"))

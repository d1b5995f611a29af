"""`data`: what it refuses, and what it prints."""

import json

import pytest
from data_models import ORCHARD, TREES, TREES_CSV, faults, printed, program
from harness import ROOT, TARGETS

SIZES = {"Tree": 3, "Block": 2}
NEW_TREES = {name: TREES[name] for name in TREES.keys() - {"weight"}}
MU = "sample mu <- Normal(loc=0.0, scale=1.0)"


def test_plain_json_has_every_size_and_reads_back(data):
    first = data(ORCHARD, d_json=TREES | {"error": 0.5, "soil": ["sand", "clay", 1]})
    assert (printed(first), faults(first)) == (TREES | SIZES, [])
    assert data(ORCHARD, d_json=first.json["text"]).json == first.json


@pytest.mark.parametrize("path", sorted(ROOT.glob("examples/*.qvr")), ids=lambda path: path.stem)
def test_the_data_of_the_examples_is_clean(qvrbuild, path):
    given = path.parent / "data" / f"{path.stem}.json"
    shown = qvrbuild("data", path, given, "--deny-warnings", status=0).json
    assert json.loads(given.read_text()).items() <= shown.items()


@pytest.mark.parametrize(
    ("change", "at", "words"),
    [
        (
            {"soil": [2, 3, 1]},
            "3",
            "`soil[1]` must be from 0 to 2, as a position on `Soil`, but is 3",
        ),
        ({"soil": [2, 3, 1]}, "3", "seem to count from 1"),
        ({"soil": [0, -1, -2]}, "-1", "is -1 (1 more is wrong too)"),
        ({"soil": [0, "laom", 1]}, '"laom"', "did you mean `loam`?"),
        ({"block": [0, 0.5, 1]}, "0.5", "`block[1]` must be an integer"),
        ({"block": [0, 1, 7], "Block": 4}, "7", "`block[2]` must be from 0 to 3"),
        ({"block": [0, 1, 2**63 - 1]}, f"{2**63 - 1}", f"must be from 0 to {2**63 - 2}"),
        ({"weight": [1.0]}, '"weight"', "must be an array of 3, but is an array of 1"),
        ({"weight": 1.0}, '"weight"', "must be an array of 3, but is 1.0"),
        ({"error": [1.0]}, '"error"', "must be an array of 3"),
        ({"x": [[0, 0], [0, None], [0, 0]]}, "null", "`x[1][1]` must be a number"),
        ({"weight": [1, 2, 0]}, "0", "`weight[2]` must be above 0, as a value of LogNormal"),
        ({"weight": [1, "nan", 1]}, '"nan"', "`weight[1]` must be above 0"),
        ({"ripe": [3, 9, 0]}, "9", "`ripe[1]` must be from 0 to 8, as a value of Binomial"),
        ({"picked": [10, 8, -5]}, "-5", "as the `total_count` of Binomial"),
        ({"error": [1, -2, 1]}, "-2", "`error[1]` must be positive"),
        ({"prior": 0}, '"prior"', "`prior` must be positive"),
        ({"pruned": [1, 2, 1]}, "2", "`pruned[1]` must be true, false, 0 or 1"),
    ],
)
def test_a_wrong_entry_is_shown_in_its_file(data, change, at, words):
    text = json.dumps(TREES | change, indent=1)
    result = data(ORCHARD, d_json=text, status=1)
    [(_, file, line, column, message)] = faults(result)
    assert file == "d.json" and text.splitlines()[line - 1][column - 1 :].startswith(at)
    assert words in message and "text" not in result.json


def test_places_pass_over_strings_and_escaped_keys(data):
    text = '\ufeff{"a\\"]": {"y": ["}"]},\r\n "\\u0079" : [ 1 ,\r\n -4 ]}'
    result = data(program("observe y : Row <- Poisson(rate=2.0)"), d_json=text, status=1)
    assert faults(result)[1][:4] == ("outside-support", "d.json", 3, 2)


def test_every_wrong_input_is_reported_at_once(data):
    wrong = NEW_TREES | {"Weight": [1], "soil": [9, 0, 0], "pruned": 1, "ripe": [-1, 0, 0]}
    said = " ".join(fault[-1] for fault in faults(data(ORCHARD, d_json=wrong, status=1)))
    for words in ["is it `Weight`?", "`soil[0]`", "`pruned` must", "`ripe[0]`"]:
        assert words in said


def test_stray_names_are_bounded_and_hide_nothing(data):
    strays = {f"extra{number}": 0 for number in range(500)}
    found = faults(data(ORCHARD, d_json=strays | TREES | {"block": [1, 2, 2]}))
    assert [fault[0] for fault in found] == ["unused-data"] * 21 + ["indices-from-one"]
    assert faults(data(ORCHARD, "--data=Block=3", d_json=TREES | {"block": [1, 2, 2]})) == []


@pytest.mark.parametrize(
    ("step", "given", "words"),
    [
        ("Uniform(low=0.0, high=top)", {"y": [1e6]}, None),
        ("Uniform(low=0.0, high=top)", {"y": [-1]}, "`y[0]` must be at least 0"),
        ("Exponential(rate=top) [weights=w]", {"y": [-1], "w": [0]}, None),
        ("Exponential(rate=top) [weights=w]", {"y": [1], "w": [-1]}, "as a weight"),
        ("LogNormal(loc=0.0, scale=top) [cens=c]", {"y": [0], "c": [1]}, None),
        ("LogNormal(loc=0.0, scale=top) [cens=c]", {"y": [1], "c": [2]}, "`c[0]` must be -1"),
        ("Normal(loc=0.0, scale=top) [trunc_upper=2.0]", {"y": [3]}, "where it is truncated"),
        ("Categorical(probs=[0.5, 0.5])", {"y": [1, 2]}, "seem to count from 1"),
    ],
)
def test_only_what_no_latent_could_fit_is_refused(data, step, given, words):
    source = program("sample top <- Exponential(rate=1.0)", f"observe y : Row <- {step}")
    found = faults(data(source, d_json=given, status=int(words is not None)))
    assert [words in fault[-1] for fault in found] == ([True] if words else [])


def test_faults_are_found_in_blocks_scans_and_computed_values(data):
    examples = ROOT / "examples"
    for name, change, words in [
        ("occupancy", {"pond": 10**6}, "`pond[1]`"),
        ("whale_dives", {"log_depth": ["inf"]}, "`log_depth[1][0]` must be finite"),
        ("dose_response", {"dose": -1}, "`log`"),
    ]:
        given = json.loads((examples / "data" / f"{name}.json").read_text())
        for key, value in change.items():
            given[key][1] = value
        [fault] = faults(data((examples / f"{name}.qvr").read_text(), d_json=given, status=1))
        assert words in fault[-1]


def test_other_commands_give_the_place_in_the_data(project):
    project.write("m.qvr", ORCHARD)
    project.write("project.yaml", "targets: [stan]\nmodules: [{path: m.qvr, data: d.csv}]\n")
    project.write("d.csv", TREES_CSV.replace("clay", "3"))
    for command, place in [
        (["run", "m.qvr", "--data-file=d.csv"], "(d.csv:3:12)"),
        (["check"], "(line 3, column 12)"),
        (["all"], "(line 3, column 12)"),
    ]:
        [fault] = faults(project.json(*command, status=1))
        assert fault[:3] == ("qiec-run-evaluation", "m.qvr", 11)
        assert "`soil[1]` must be from 0 to 2" in fault[-1] and fault[-1].endswith(place)
    project.write("d.csv", TREES_CSV.replace("clay", "peat"))
    for _ in ["judged", "remembered"]:
        assert faults(project.build(status=1))[0][1:4] == ("d.csv", 3, 12)
    project.write("d.csv", TREES_CSV)
    project.write("d.json", json.dumps(TREES))
    runs = [project.json("run", "m.qvr", f"--data-file=d.{kind}").json for kind in ["csv", "json"]]
    assert runs[0] == runs[1]


def test_formats(data):
    source = program(
        MU,
        "let mean = mu + sum(data[0])",
        "observe y : Row <- Normal(loc=mean, scale=s)",
        header="(data : Tensor[Int]([2, 3]))",
    )
    given = {"data": [[1, 2, 3], [4, 5, 6]], "y": [0.5, 2], "s": 3}
    text = {target: data(source, "--to", target, d_json=given).json["text"] for target in TARGETS}
    full = given | {"s": [3, 3]}
    assert json.loads(text["stan"]) == {
        "Row": 2,
        "data_": given["data"],
        "y": [0.5, 2],
        "s": [3, 3],
    }
    assert '"data_" <- structure(c(1, 4, 2, 5, 3, 6), .Dim = c(2, 3))' in text["jags"]
    assert "v_data = structure(.Data = c(1, 2, 3, 4, 5, 6), .Dim = c(2, 3))" in text["bugs"]
    assert text["webppl"] == "var model_data = [[[1,2,3],[4,5,6]],[0.5,2.0],[3.0,3.0]];\n"
    assert text["church"] == "(define model-data '(((1 2 3) (4 5 6)) (0.5 2.0) (3.0 3.0)))\n"
    for target in ["numpyro", "pyro", "pymc", "edward2", "turing", "gen"]:
        assert json.loads(text[target]) == full


def test_an_integer_that_a_target_would_change_is_refused(data):
    source = program("observe y : Row <- Poisson(rate=2.0)")
    assert printed(data(source, "--to=numpyro", d_json={"y": [2**31]})) == {"y": [2**31]}
    assert "for Stan" in faults(data(source, "--to=stan", d_json={"y": [2**31]}, status=1))[0][-1]


@pytest.mark.parametrize("change", [{"Block": 2**31}, {"block": [0, 1, 2**31 - 1]}])
def test_a_size_that_a_target_would_change_is_refused(data, change):
    [fault] = faults(data(ORCHARD, "--to=stan", d_json=TREES | change, status=1))
    assert f"the size of `Block` must be at most {2**31 - 1} for Stan" in fault[-1]


def test_an_observation_is_left_out_where_the_target_draws_it(data):
    [warning] = faults(data(ORCHARD, "--to=numpyro", d_json=NEW_TREES))
    assert warning[0] == "observation-left-out"
    result = data(ORCHARD, "--to=numpyro", "--predict", d_json=NEW_TREES)
    assert "weight" not in printed(result) and faults(result) == []
    alone = program(MU, "observe y : Row <- Normal(loc=mu, scale=1.0)")
    assert printed(data(alone, "--to=pymc", "--predict", "--data=Row=4")) == {"Row": 4}


@pytest.mark.parametrize("target", ["numpyro", "pyro", "pymc", "edward2", "turing", "gen", "jags"])
def test_an_observation_that_a_later_score_reads_is_not_left_out(data, target):
    source = program(MU, "observe y : Row <- Normal(loc=mu, scale=1.0)", "score tilt = sum(y)")
    [fault] = faults(data(source, "--to", target, "--predict", "--data=Row=2", status=1))
    assert "another step reads it" in fault[-1]


def test_stan_gets_placeholders_only_when_asked_and_harmless(data):
    assert "--predict" in faults(data(ORCHARD, "--to=stan", d_json=NEW_TREES, status=1))[0][-1]
    new = {name: value for name, value in NEW_TREES.items() if name != "ripe"}
    filled = printed(data(ORCHARD, "--to=stan", "--predict", d_json=new))
    assert faults(data(ORCHARD, d_json=filled)) == []
    chained = program(
        MU,
        "observe y : Row <- Normal(loc=mu, scale=1.0)",
        "observe z : Row <- Normal(loc=y, scale=1.0)",
    )
    assert "y" in printed(data(chained, "--to=stan", "--predict", d_json={"z": [1]}))
    tilted = chained.replace("    return", "    score tilt = sum(y)\n    return")
    [fault] = faults(data(tilted, "--to=stan", "--predict", d_json={"z": [1]}, status=1))
    assert "another step reads it" in fault[-1]


def test_nothing_is_written_over_an_input_or_after_an_error(data, tmp_path):
    data(ORCHARD, "-o", "./d.csv", d_csv=TREES_CSV, status=2)
    assert (tmp_path / "d.csv").read_text() == TREES_CSV
    data(ORCHARD, "-o", "out.json", d_json=NEW_TREES, status=1)
    assert not (tmp_path / "out.json").exists()
    data(ORCHARD, "-o", "out.json", d_json=TREES)
    assert json.loads((tmp_path / "out.json").read_text()) == TREES | SIZES


@pytest.mark.parametrize(
    "words",
    [
        "",
        "none.csv",
        "--seed=1 --data=Tree=2",
        "--simulate --predict",
        "--simulate --to=all",
        "--simulate --censor-above=weight=null",
        "--simulate -o a --latents a",
    ],
)
def test_wrong_usage(data, words):
    assert len(faults(data(ORCHARD, *words.split(), status=2))) == 1


@pytest.mark.parametrize("target", ["jags", "bugs", "webppl", "church"])
def test_no_placeholders_where_every_run_would_be_fitted_to_them(data, target):
    source = program("observe y : Row <- Categorical(probs=[0.5, 0.5])")
    [fault] = faults(data(source, "--to", target, "--predict", "--data=Row=2", status=1))
    assert "cannot draw it" in fault[-1]

"""Sizes and data on NumPyro, Pyro and PyMC: new rows, old draws, and tables as pandas has them."""

import json
import warnings

import pytest
from harness import run_qvrbuild
from python_libraries import LIBRARIES, az, jax, np, numpyro, pm, predict, pyro, torch
from python_models import example_of, load_model, program

pd = pytest.importorskip("pandas")

# The number of farms is read from the largest index.
FARMS = example_of("crop_yield")[0].replace("FinSet 12", "FinSet _")
FITTED = {
    "intercept": 0.0,
    "slope": [1.0, -2.0],
    "farm_scale": 1.0,
    "farm_mean": np.arange(12.0),
    "noise": 1e-9,
}


@pytest.fixture(params=LIBRARIES)
def target(request):
    return request.param


@pytest.fixture
def load(binary, tmp_path, target):
    name = "build_model" if target == "pymc" else "model"
    return lambda source: load_model(target, source, tmp_path, name)


def test_any_number_of_new_rows_is_predicted(load, target):
    model = load(FARMS)
    for rows in (1, 5):
        data = {"x": [[1, 1]] * rows, "farm": [3] * rows, "Farm": 12}
        found = predict(target, model, FITTED, **data)["harvest"]
        assert found.tolist() == pytest.approx([2] * rows)


@pytest.mark.parametrize("farm", [[0, 0], [3, 7], [3, 13]])
def test_old_draws_are_refused_where_the_groups_shrink_or_grow(load, target, farm):
    message = r"\(12,\).*farm_mean" if target == "pymc" else r"farm_mean .*\(12,\): pass Farm=12"
    with pytest.raises((TypeError, ValueError), match=message):
        predict(target, load(FARMS), FITTED, x=[[0, 0], [0, 0]], farm=farm)


def test_a_draw_for_each_old_row_is_not_stretched_over_new_ones(load, target):
    steps = (
        "sample u : Row <- Normal(loc=x, scale=1.0)",
        "observe y : Row <- Normal(loc=u, scale=1.0)",
    )
    model = load(
        program(*steps, "return y", objects="object Row : FinSet _\nobject Out : Real 1\n")
    )
    with pytest.raises((TypeError, ValueError), match=r"\(3,\).*\(1,\)"):
        predict(target, model, {"u": [0.5]}, x=[1, 2, 3])


def test_columns_are_taken_by_position(load, target):
    table = pd.DataFrame({"a": [1, 0], "b": [0.0, 1.0], "farm": [3.0, 11.0]}, index=[9, 4])
    model = load(FARMS)
    for farm in (table.farm, table.farm.astype("Int64"), table.farm.astype("uint8")):
        found = predict(target, model, FITTED, x=table[["a", "b"]], farm=farm)["harvest"]
        assert found.tolist() == pytest.approx([4, 9])


@pytest.mark.parametrize(
    ("farm", "message"),
    [
        (pd.Series([3, None], dtype="Int64"), r"no missing value, but farm\[1\]"),
        (np.ma.array([3, 11], mask=[True, False]), r"no missing value, but farm\[0\]"),
        (pd.Categorical(["a", None]).codes, r"at least 0, but farm\[1\] is -1"),
        (pd.Series(["a", "b"], dtype="category"), "farm must be .* numbers"),
        ([2.5, 11], r"farm must be whole.*farm\[0\] is 2.5"),
        (None, "farm must be given"),
    ],
)
def test_indices_that_cannot_give_a_size_are_refused(load, farm, message):
    with pytest.raises((TypeError, ValueError), match=message):
        load(FARMS)(x=[[0, 0], [0, 0]], farm=farm)


def test_indices_from_one_get_a_warning_where_they_give_the_size(load, target):
    model, data = load(FARMS), {"x": [[0, 0]] * 11, "farm": list(range(1, 12))}
    with pytest.warns(UserWarning, match="if it counts from 1, subtract 1; if not, pass Farm=12"):
        predict(target, model, FITTED, **data)
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*counts from 1")
        predict(target, model, FITTED, Farm=12, **data)


LABELLED = """\
object Row : FinSet _
object Tone : {low, high}
object Out : Real 1
program part : Row -> Out
    sample raw : Tone <- Normal(loc=0.0, scale=1.0)
    return raw
program p : Row -> Out
    sample lambda : Tone <- Normal(loc=0.0, scale=1.0)
    sample share <- Dirichlet(concentration=2.0) [over=Tone]
    sample moves <- Dirichlet(concentration=2.0) [over=Tone, iid_over=Tone]
    sample inner <- part
    let mean_of = lambda[tone] + inner[tone] + share[tone] + moves[tone, 0]
    let unsaved = mean_of * 2.0
    observe y : Row <- Normal(loc=unsaved, scale=1.0)
    let doubled = lambda * 2.0
    return doubled
export p
"""


def arviz_keywords(folder, target):
    (folder / "m.qvr").write_text(LABELLED)
    project = f"targets: [{target}]\nchecks: off\nmodules: [{{path: m.qvr, save: [mean_of]}}]\n"
    (folder / "project.yaml").write_text(project)
    run_qvrbuild("all", cwd=folder, status=0)
    return json.loads((folder / "qvr-out/schema/m.json").read_text())["qvrbuild"]["arviz"][target]


def test_the_schema_labels_all_that_the_draws_hold(binary, tmp_path, target):
    keywords, names = arviz_keywords(tmp_path, target), {}
    exec((tmp_path / f"qvr-out/{target}/m.py").read_text(), names)
    if target == "pymc":
        model = names["build_model"](tone=[0, 1, 1])
        assert keywords["dims"] == {k: list(v) for k, v in model.named_vars_to_dims.items()}
        options = {"compile_kwargs": {"mode": "FAST_COMPILE"}}
        prior = pm.sample_prior_predictive(4, model, **options).prior
    elif target == "numpyro":
        draws = numpyro.infer.Predictive(names["model"], num_samples=4)
        prior = az.from_numpyro(prior=draws(jax.random.key(0), tone=[0, 1, 1]), **keywords).prior
    else:
        draws = pyro.infer.Predictive(names["model"], num_samples=4)(tone=[0, 1, 1])
        prior = az.from_pyro(prior=draws, **keywords).prior
    own = {"doubled": "doubled_value"} if target == "pymc" else {}
    expected = {"lambda": ("Tone",), "moves": ("Tone", "Tone_dim"), "inner": ("Tone",)}
    expected |= {"mean_of": ("Row",), "y": ("Row",), "doubled": ("Tone",), "share": ("Tone",)}
    found = {name: value.dims[2:] for name, value in prior.items()}
    assert found == {own.get(name, name): dims for name, dims in expected.items()}
    assert list(prior.Tone.values) == list(prior.Tone_dim.values) == ["low", "high"]


def test_pyro_refuses_a_plate_of_draws_only_where_it_would_go_wrong(binary, tmp_path):
    def terms(mean):
        steps = (
            "sample a : Row <- Normal(loc=0.0, scale=1.0)",
            f"let m = {mean}",
            "observe y : Row <- Normal(loc=m, scale=1.0)",
        )
        model = load_model("pyro", program(*steps, "return a"), tmp_path)
        draws = pyro.infer.Predictive(model, {"a": torch.eye(3)})
        site = draws.get_vectorized_trace(y=[0, 0, 0]).nodes["y"]
        return site["fn"].log_prob(site["value"]).numpy()

    np.testing.assert_allclose(terms("2.0 * a"), -2 * np.eye(3) - np.log(2 * np.pi) / 2)
    with pytest.raises(ValueError, match="cannot run inside the plate"):
        terms("a - sum(a)")

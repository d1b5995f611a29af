"""CmdStan fits an old model, and the new one reads what `carry` makes of the draws."""

import json

import numpy as np
import pytest
from stan_models import compile_stan

OLD = """\
object Region : {north, south, east}
object Season : {wet, dry}
object Kind : {low, middle, high}
object Row : FinSet _

program survey(scales : Tensor[Real]([Region, Season])) : Row -> Row
    sample spread <- HalfNormal(scale=1.0)
    sample grid <- Normal(loc=0.0, scale=scales) [iid_over=[Region, Season]]
    sample shares <- Dirichlet(concentration=2.0) [over=Kind, iid_over=Region]
    sample centre : Kind <- Normal(loc=0.0, scale=3.0)
    let chances = shares[region]
    marginalize kind : Kind <- Categorical(probs=chances) [over=Row]
        observe y : Row <- Normal(loc=centre[kind], scale=1.0)
    let sizes = factor r : Region in spread * sum(grid[r])
    return sizes
"""
SPREAD = "    sample spread <- HalfNormal(scale=1.0)\n"
NEW = (
    OLD.replace(SPREAD, "")
    .replace("    let chances", SPREAD + "    let chances")
    .replace("spread", "lower")
    .replace("sizes", "totals")
    .replace("kind", "sort_of")
    .replace(" y ", " height ")
    .replace("north, south, east", "east, north, south")
    .replace("wet, dry", "dry, wet")
    .replace("low, middle, high", "high, low, middle")
)
PROJECT = "targets: [stan]\ngenerate: [log-lik, predict, classes]\nmodules: [old.qvr, new.qvr]\n"
DATA = {
    "Row": 5,
    "scales": [[0.001, 0.01], [0.1, 1.0], [10.0, 100.0]],
    "region": [0, 2, 1, 2, 0],
    "y": [-2.0, 0.3, 1.9, 2.4, -1.1],
}


@pytest.mark.full
def test_cmdstan_generates_the_carried_columns_again(qvrbuild, cmdstan, tmp_path):
    cmdstanpy = pytest.importorskip("cmdstanpy")
    files = {"old.qvr": OLD, "new.qvr": NEW, "project.yaml": PROJECT, "data.json": json.dumps(DATA)}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    qvrbuild("all", "--no-check", cwd=tmp_path, status=0)
    old, new = (
        compile_stan(cmdstan, tmp_path / f"qvr-out/stan/{name}.stan", 0) for name in ("old", "new")
    )
    fit = old.sample(
        str(tmp_path / "data.json"),
        chains=1,
        iter_warmup=400,
        iter_sampling=50,
        seed=1,
        sig_figs=17,
        output_dir=tmp_path,
        show_progress=False,
    )
    (tmp_path / "draws.csv").symlink_to(fit.runset.csv_files[0])
    command = ["carry", "old.qvr", "new.qvr", "data.json", "draws.csv", "-o", "new"]
    assert not qvrbuild(*command, "--format=json", cwd=tmp_path, status=0).json["refit"]

    data, draws = (str(tmp_path / "new" / name) for name in ("data.json", "draws.csv"))
    carried = cmdstanpy.from_csv(draws)
    again = new.generate_quantities(data, [draws], sig_figs=17)
    for name in ("log_lik", "sort_of_probs", "totals_value"):
        assert again.stan_variable(name) == pytest.approx(carried.stan_variable(name), rel=1e-9)
    assert np.array_equal(carried.stan_variable("height_rep"), fit.stan_variable("y_rep"))
    expected = fit.stan_variable("grid")[:, [2, 0, 1], ::-1]
    assert np.array_equal(carried.stan_variable("grid"), expected)

    # The variances of `grid` lie a hundredfold apart, and come first, column by column.
    scales = np.array(json.loads((tmp_path / "new/data.json").read_text())["scales"])
    ratios = carried.metric[0][:6] / (scales.ravel(order="F") ** 2 + 1e-5)
    assert np.all((ratios > 0.2) & (ratios < 5))

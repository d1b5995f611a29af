"""`generate`, from project.yaml and the command line to outputs, schemas and `diff`."""

import json

import pytest
from repository import impacts, rules
from sandbox import codes, totals

MIXTURE = """\
object Row : FinSet _
object Kind : FinSet 2

program mixture : Row -> Kind
    sample mu : Kind <- Normal(loc=0.0, scale=1.0)
    marginalize z <- Categorical(probs=[0.5, 0.5]) [over=Row]
        observe y : Row <- Normal(loc=mu[z], scale=1.0)
    let first = mu[0]
    observe total <- Normal(loc=first, scale=1.0)
    return mu
"""


def settings(top="[]", own=None):
    mine = f"\n    generate: {own}" if own is not None else ""
    return f"targets: [stan, jags]\nchecks: off\ngenerate: {top}\nmodules:\n  - path: m.qvr{mine}\n"


def schema(project):
    return json.loads((project.out / "schema/m.json").read_text())["qvrbuild"]


def test_the_setting_rebuilds_outputs_and_leaves_the_contract(project):
    project.write("m.qvr", MIXTURE)
    project.write("project.yaml", settings())
    project.build()
    plain, files = schema(project), project.files()
    assert "generated" not in plain

    project.write("project.yaml", settings("[log-lik, predict, classes]"))
    assert totals(project.build()) == {"compiled": 1, "written": 3}
    printed = project.run("transpile", "--to=stan", "--generate=predict,classes,log-lik", "m.qvr")
    assert (project.out / "stan/m.stan").read_text() == printed.stdout
    assert "vector[Row + 1] log_lik;" in printed.stdout
    assert (project.out / "schema/m.json").read_text() == project.run("schema", "m.qvr").stdout
    assert schema(project)["entries"] == plain["entries"]
    rows = schema(project)["generated"]["stan"]
    assert [(row["source"], row["name"], [a["name"] for a in row["axes"]]) for row in rows] == [
        ("y", "log_lik", ["Row"]),
        ("total", "log_lik", []),
        ("z", "z_probs", ["Row", None]),
        ("y", "y_rep", ["Row"]),
        ("total", "total_rep", []),
    ]
    assert schema(project)["generated"]["jags"][0]["name"] == "log_lik_y"

    project.write("project.yaml", settings("[log-lik, predict, classes]", own="[]"))
    assert totals(project.build()) == {"cached": 1, "written": 3}
    assert project.files() == files


def transpiled(project, source, generate, status=0):
    project.write("m.qvr", source)
    asked = ("--to=stan", f"--generate={generate}", "--format=json")
    return project.run("transpile", *asked, "m.qvr", status=status)


def test_a_misspelt_value_is_wrong_usage(project):
    assert codes(transpiled(project, MIXTURE, "loglik", status=2)) == ["usage"]


def test_only_a_name_that_users_see_displaces_a_generated_one(project):
    taken = transpiled(project, MIXTURE.replace("total", "log_lik"), "log-lik")
    assert codes(taken) == ["generated-name-taken"]
    assert "vector[Row + 1] log_lik_2;" in taken.json["outputs"][0]["text"]
    free = transpiled(project, MIXTURE.replace("first", "log_lik"), "log-lik")
    assert codes(free) == []
    assert "vector[Row + 1] log_lik;" in free.json["outputs"][0]["text"]


@pytest.mark.parametrize("target", ["stan", "numpyro"])
def test_a_likelihood_that_is_a_score_has_no_terms(project, target):
    source = MIXTURE[: MIXTURE.index("    marginalize")] + "    score s = mu[0]\n    return mu\n"
    project.write("m.qvr", source)
    asked = (f"--to={target}", "--generate=log-lik", "--format=json")
    assert codes(project.run("transpile", *asked, "m.qvr")) == ["no-pointwise-terms"]


def test_diff_knows_what_leaves_the_draws(repo):
    repo.commit({"project.yaml": settings(), "m.qvr": MIXTURE})
    repo.commit({"project.yaml": settings("classes")})
    added = repo.diff("HEAD~1")
    assert (impacts(added), rules(added)) == ({"m": "compatible"}, ["generate-added"])
    assert rules(repo.diff("HEAD", "HEAD~1", status=1)) == ["generate-removed"]
    repo.write("m.qvr", MIXTURE.replace("z <-", "kind <-").replace("[z]", "[kind]"))
    assert "generate-removed" in rules(repo.diff("HEAD", status=1))

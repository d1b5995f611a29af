"""Every BUGS output stays within classic BUGS. JAGS, which runs them, would not notice."""

import json

import matrix
import pytest
from classic_bugs import NotClassic, check_data, check_model, data_in_heading
from own_models import write_project


def test_every_output_is_classic(binary, tmp_path):
    cells = matrix.all_cells(["bugs"])
    write_project(tmp_path, cells)
    report = matrix.run_in(tmp_path, "all", "--no-check")
    outputs = sorted(tmp_path.glob("qvr-out/bugs/**/*.bugs"))
    refused = {d["file"] for d in report["diagnostics"] if d["code"].startswith("qiec:capability:")}
    assert len(outputs) + len(refused) == len(cells), json.dumps(report["diagnostics"])[:2000]
    assert len(refused) < len(cells) / 10
    faults = []
    for path in outputs:
        text = "\n" + path.read_text(encoding="utf-8")
        try:
            check_model(text, data_in_heading(text))
        except NotClassic as fault:
            faults.append(f"{path.stem}: {fault}")
    assert faults == []


def model(statement):
    return f"model {{\n  s ~ dexp(1)\n  k ~ dcat(p[1:N])\n  y ~ dnorm(s, 1)\n  {statement}\n}}\n"


DATA = {"p", "N", "y"}


@pytest.mark.parametrize(
    "statement",
    [
        "a <- -1.5E-07 * step(s - -1) / pow(p[k], 2)",
        "for (i in 1:(N - 1)) { a.b[i + 1, 1:N] ~ ddirch(p[1:N]) }",
        "a ~ dnorm(-1, y) I(0,)",
        "a[1:N] <- sort(p[1:N])",
    ],
)
def test_classic_forms_are_accepted(statement):
    check_model(model(statement), DATA)


@pytest.mark.parametrize(
    ("statement", "fault"),
    [
        ("a <- ifelse(s, 1, 2)", "unknown"),
        ("a <- logdensity.norm(s, 0, 1)", "unknown"),
        ("a <- s > 0", "not a name"),
        ("a <- s ^ 2", "not a name"),
        ("a <- 1e-05", "not a number"),
        ("a <- 1.0E+300", "not a number"),
        ("a <- 3000000000", "no integer"),
        ("a__b <- 1", "not a name"),
        ("a_ <- 1", "not a name"),
        ("a <- max(p[1:N])", "wrong rank"),
        ("a <- sum(p[1:N] * 2)", "wanted `\\)`"),
        ("a[1:N] <- p[1:N]", "unknown"),
        ("a[1:N] <- sort(p[1:N]) + 1", "not a name"),
        ("a <- " + " + ".join(["s"] * 40), "too complex"),
        ("a ~ dnorm(2 * s, 1)", "wanted `,`"),
        ("a ~ dnorm(0, pow(s, -2))", "not a name"),
        ("a ~ dnorm(0, 1) T(0,)", "not a name"),
        ("a ~ dnorm(0, s) I(0,)", "varies"),
        ("p[1] ~ dnorm(0, 1) I(0,)", "does nothing"),
        ("a ~ df(1, 2)", "unknown"),
        ("a[1:N, 1] ~ ddirch(p[1:N])", "misplaced range"),
        ("a <- p[k + 1]", "varies"),
        ("a <- p[round(y)]", "not a name"),
        ("m <- 2\n  for (i in 1:m) { a[i] <- 0 }", "must be data"),
        ("a <- 0\n  a ~ dpois(s)", "defined twice"),
    ],
)
def test_other_forms_are_rejected(statement, fault):
    with pytest.raises(NotClassic, match=fault):
        check_model(model(statement), DATA)


@pytest.mark.parametrize("before", ["data { z <- 0 }", "var p[N];"])
def test_only_a_model_block_is_accepted(before):
    with pytest.raises(NotClassic, match="wanted `model`"):
        check_model(f"{before}\n{model('')}", DATA)


def test_data_is_a_list_of_classic_numbers():
    good = "list(N = 2, p = c(0.5, -1.0E-99), m = structure(.Data = c(1, 2), .Dim = c(1, 2)))"
    assert check_data(good) == {"N", "p", "m"}
    for bad in ("N <- 2", "list(p = 1e-05)", "list(m = structure(c(1, 2), .Dim = c(1, 2)))"):
        with pytest.raises(NotClassic):
            check_data(bad)

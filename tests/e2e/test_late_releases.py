"""The modules of tests/late/ pass the gate, and keep their old meaning.

unit/test_late_hops.c compares their text. The numbers here are closed forms of what the old
release computed.
"""

import json
from math import e, exp, lgamma, log

import pytest
from closed_forms import log_normal
from harness import ROOT

FIXTURES = sorted(path.stem for path in ROOT.glob("tests/late/*.diff"))


def write_old(name, folder):
    """Writes the module as it was. Gives its path and the fixture's header."""
    header, body = (ROOT / f"tests/late/{name}.diff").read_text().split("\n\n", 1)
    path = folder / f"{name}.qvr"
    path.write_text("".join(line[2:] for line in body.splitlines(True) if line[0] != "+"))
    return path, dict(line.split(": ") for line in header.splitlines())


@pytest.fixture
def run(qvrbuild, tmp_path):
    def run_old(name, data=None, **sites):
        path, header = write_old(name, tmp_path)
        given = [f"--data={key}={json.dumps(value)}" for key, value in (data or {}).items()]
        given += [f"--site={key}={json.dumps(value)}" for key, value in sites.items()]
        arguments = ["run", path, "p", "--language", header["release"], "--format", "json", *given]
        return qvrbuild(*arguments, cwd=tmp_path, status=0).json

    return run_old


def mixture(weights, terms):
    return log(sum(weight * exp(term) for weight, term in zip(weights, terms, strict=True)))


def sigmoid(x):
    return 1 / (1 + exp(-x))


@pytest.mark.parametrize("name", FIXTURES)
def test_passes_the_gate_once(qvrbuild, tmp_path, name):
    path, header = write_old(name, tmp_path)
    command = ["migrate", "--from", header["release"], path]
    if "findings" in header:
        old = path.read_text()
        assert header["findings"] in qvrbuild(*command, cwd=tmp_path, status=1).stderr
        assert path.read_text() == old
        command += ["--accept", header["findings"]]
    qvrbuild(*command, cwd=tmp_path, status=0)
    new = path.read_text()
    qvrbuild(*command, cwd=tmp_path, status=0)
    assert path.read_text() == new


def test_division_stays_real(run):
    assert run("division", {"n": 4}, k=3)["value"] == 0.875


def test_counts_and_truths_stay_numbers(run):
    data = {"a": 2.5, "b": 0.7, "c": [0.1, 0.2, 0.3], "which": [2, 0, 1]}
    result = run("conversions", data, z=True, k=4)
    assert result["value"] == pytest.approx(1.5 + e - 2)
    assert result["log_joint"] == pytest.approx(
        log(0.3)
        + (4 * log(3) - 3 - lgamma(5))
        + 4
        + log_normal(2.5, 4, 2)
        + log_normal(0.7, 1.5)
        + sum(map(log_normal, data["c"], [4, 0.5, 1.5]))
    )


def test_builtins_compute_what_they_did(run):
    total, doubled, vector, rows = run("old_builtins")["value"]
    assert total == pytest.approx(log(e + e**2))
    assert doubled == pytest.approx([3 + log(2), 4 + log(2)])
    assert vector == pytest.approx([0.6, 0.8])
    assert rows[1] == pytest.approx([5 / 13, 12 / 13])


def test_logits_stay_logits(run):
    lean = -0.4
    data = {"a": [0, 2], "b": [0.3, 0.9], "c": [0.6, 0.2]}
    expected = log_normal(lean) + lean + 1 - 2 * log(exp(lean) + 1 + e)
    expected += sum(lean * x + log(lean / (exp(lean) - 1)) for x in data["b"])
    for x in data["c"]:
        u = lean - 0.5 * log(x / (1 - x))
        expected += log(0.5 * sigmoid(u) * sigmoid(-u) / (x * (1 - x)))
    assert run("logits", data, lean=lean)["log_joint"] == pytest.approx(expected)


def test_an_annotation_stays_a_plate(run):
    drawn = run("dirichlet_plates", {"d": [[0.25] * 4] * 3})["value"]
    assert [(len(rows), len(rows[0])) for rows in drawn] == [(3, 2), (3, 3), (3, 4), (3, 2)]


def test_each_row_keeps_its_own_class(run):
    w, mu = [[0.9, 0.1], [0.25, 0.75], [0.6, 0.4]], [-0.8, 1.7]
    data = {
        "y": [0.1, -1.2, 2.0, 0.4],
        "page": [0, 0, 2, 1],
        "t": [1.0, 0.3, -0.5, 2.2, 0.9],
        "tagged": [1, 1, 1, 0, 2],
    }
    expected = sum(map(log_normal, mu))
    for values, pages, scale in ("y", "page", 1), ("t", "tagged", 2):
        for x, page in zip(data[values], data[pages], strict=True):
            expected += mixture(w[page], [log_normal(x, centre, scale) for centre in mu])
    assert run("class_by_row", data, w=w, mu=mu)["log_joint"] == pytest.approx(expected)


def test_arguments_are_still_read_at_each_class(run):
    w, mu = [0.3, 0.7], [-0.8, 1.7]
    data = {"y": [0.1, -1.2, 2.0, 0.4, 1.1], "herd": [0, 0, 2, 1, 2]}
    expected = sum(map(log_normal, mu))
    for herd in range(3):
        rows = [n for n in range(5) if data["herd"][n] == herd]
        terms = [sum(log_normal(data["y"][n], mu[k], 1 + n + k) for n in rows) for k in range(2)]
        expected += mixture(w, terms)
    assert run("grouped_block", data, w=w, mu=mu)["log_joint"] == pytest.approx(expected)


def test_a_relaxed_gate_is_still_summed_over_zero_and_one(run):
    eta = 0.4
    data = {"y": [0.1, 2.2, 1.0], "x": [0.5, 0.9, -0.3], "w": [1.2, 0.0, 0.6]}
    expected = log_normal(eta)
    for y, x, w in zip(*data.values(), strict=True):
        expected += mixture(
            [0.7, 0.3], [log_normal(y, 2 * z + eta) + log_normal(x, z) for z in (0, 1)]
        )
        expected += mixture([sigmoid(-eta), sigmoid(eta)], [log_normal(w), log_normal(w, 1)])
    assert run("relaxed_gates", data, eta=eta)["log_joint"] == pytest.approx(expected)


def test_an_inlined_kernel_keeps_the_axis_of_its_codomain(run):
    y = [[0.1, 0.2], [1.3, -0.4], [0.5, 2.6]]
    expected = log_normal(0.7) + sum(log_normal(x, 0.7) for row in y for x in row)
    assert run("kernel_with_names", {"y": y}, centre=0.7)["log_joint"] == pytest.approx(expected)


def test_a_binomial_keeps_its_one_trial(run):
    result = run("binomial", {"y": [1, 0, 1]}, q=0.3)
    assert result["log_joint"] == pytest.approx(log(0.3 * 0.7 * 0.3))

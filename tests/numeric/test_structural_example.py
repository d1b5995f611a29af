"""The structural example with its real PyTorch provider."""

import itertools
import json
import math
import os

import harness
import pytest

DIGITS = [["Num", digit] for digit in range(3)]


def terms(height):
    below = terms(height - 1) if height > 1 else []
    sums = [["Add", *pair] for pair in itertools.product(below, repeat=2)]
    return DIGITS + [["Neg", term] for term in below] + sums


# One run, since PyTorch takes seconds to start.
SURVEY = """
define survey(all : Tensor[Sum__Term(Expr)]([243]), code : Tensor[Real]([12]), one : Sum__Term(Expr)) : Tensor[LogWeight]([243]) * Sum__Term(Expr) * LogWeight !{} =
    let surprises <- traverse(all, term -> Unfold__nll((term, code)))
    let back <- round_trip(one)
    let loss <- reconstruction(one)
    return (surprises, back, loss)
"""  # noqa: E501


def test_the_decoder_is_a_distribution_and_a_term_comes_back(qvrbuild, root, tmp_path):
    python = harness.find_python_with("torch") or pytest.skip("no PyTorch: run ./dev runtimes")
    folder = root / "examples/structural"
    (tmp_path / "m.qvr").write_text((folder / "sums.qvr").read_text() + SURVEY)
    one = ["Add", ["Num", 1], ["Neg", ["Num", 2]]]
    arguments = [json.dumps(value) for value in (terms(3), [0.1] * 12, one)]
    options = ["--runtime", folder / "runtime.json", "--format", "json"]
    path = {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    done = qvrbuild("run", tmp_path / "m.qvr", "survey", *arguments, *options, env=path, status=0)
    surprises, back, loss = json.loads(done.stdout)["value"]
    assert sum(math.exp(-surprise) for surprise in surprises) == pytest.approx(1, abs=1e-5)
    assert back == one and 0 < loss < 0.1

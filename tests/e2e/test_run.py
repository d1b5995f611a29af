"""The `run` command: its flags, what it prints, and its exit status."""

import json
import math

import pytest

MODEL = """\
object Row : FinSet _

program prior : Row -> Row
    sample rate : Row <- Exponential(rate=1.0)
    return rate

program counts : Row -> Row
    sample rate <- Exponential(rate=1.0)
    observe y : Row <- Poisson(rate=rate)
    return rate

export counts
"""
GIVEN = ["--data", "y=[0, 1]", "--site", "rate=2"]
LOG_JOINT = math.log(2) - 6


@pytest.fixture
def run(qvrbuild, tmp_path):
    (tmp_path / "m.qvr").write_text(MODEL)
    return lambda *words, status=0: qvrbuild("run", "m.qvr", *words, cwd=tmp_path, status=status)


def test_with_no_entry_it_lists_them(run):
    assert run().stdout.splitlines() == [
        "program prior[Row]() : Tensor[Real]([Row]) sites rate",
        "program counts[Row](y : Tensor[Int]([Row])) : Real sites rate",
    ]
    assert run("counts", "--list", "--json").json["entries"][1] == {
        "name": "counts",
        "kind": "program",
        "parameters": [{"name": "y", "type": "Tensor[Int]([Row])", "role": "observation"}],
        "statics": ["Row"],
        "effects": ["random : Random", "score : Score"],
        "result": "Real",
        "sites": ["rate"],
    }


def test_text_is_one_line(run):
    heading, number = run("counts", *GIVEN).stdout.rsplit(" ", 1)
    assert heading == "counts = 2.0 : Real  log_joint ="
    assert float(number) == pytest.approx(LOG_JOINT)


def test_json_has_upstreams_keys(run):
    result = run("counts", *GIVEN, "--json").json
    assert result.pop("log_joint") == pytest.approx(LOG_JOINT)
    assert result.pop("trace")[1] == {
        "sequence": 1,
        "event": "operation.requested",
        "computation": "counts",
        "detail": {"operation": "random.sample", "address": "rate"},
    }
    assert result == {
        "ok": True,
        "computation": "counts",
        "kind": "program",
        "value": 2.0,
        "result_type": "Real",
        "runtime": "core",
        "sites": {"rate": 2.0},
        "diagnostics": [],
    }


def test_values_come_by_position_by_name_or_from_files(run, tmp_path):
    (tmp_path / "data.json").write_bytes(b'\xef\xbb\xbf{"y": [0, 1]}\r\n')
    (tmp_path / "sites.json").write_text('{"rate": 9}')
    (tmp_path / "runtime.json").write_text('{"providers": [{"name": "core"}]}')
    wanted = run("counts", *GIVEN).stdout
    assert run(*GIVEN, "--runtime", "runtime.json").stdout == wanted
    assert run("counts", "[0, 1]", "--site", "rate=2").stdout == wanted
    files = ["--data-file", "data.json", "--site-file", "sites.json"]
    assert run("--site", "rate=2", *files).stdout == wanted


def test_drawn_sites_can_be_given_back(run, tmp_path):
    def draw(*words):
        return run("prior", "--static", "Row=3", "--format", "json", *words).json

    first = draw("--seed", "5")
    assert first == draw("--seed", "5") != draw("--seed", "6")
    assert first["log_joint"] == pytest.approx(-sum(first["value"]))
    (tmp_path / "sites.json").write_text(json.dumps(first["sites"]))
    assert draw("--site-file", "sites.json") == first


def test_the_trace_goes_to_standard_error(run):
    lines = run(*GIVEN, "--trace").stderr.splitlines()
    assert (lines[0], lines[-1]) == ("trace[0] run.started {}", "trace[5] run.completed {}")


def test_an_impossible_value_is_a_warning(run):
    result = run("counts", "[0, -1]", "--json").json
    assert (result["ok"], result["log_joint"]) == (True, "-inf")
    assert result["diagnostics"][0]["code"] == "outside-support"
    run("counts", "[0, -1]", "--deny-warnings", status=1)


def test_a_failure_has_upstreams_origin(run):
    result = run("counts", "[0, 1.5]", "--json", status=1).json
    (failure,) = result["diagnostics"]
    assert (result["ok"], failure["computation"]) == (False, "counts")
    assert failure["origin"] == {"file": "m.qvr", "line": 9, "column": failure["column"] - 1}
    assert "`y[1]` must be an integer" in failure["message"]


@pytest.mark.parametrize(
    ("words", "status", "code"),
    [
        (["count"], 1, "qiec-run-computation"),
        (["counts"], 1, "qiec-run-arity"),
        (["counts", "[1]", "[1]"], 1, "qiec-run-arity"),
        (["counts", "[1]", "--data", "y=[1]"], 1, "qiec-run-arity"),
        (["counts", "[1]", "--site", "rat=1"], 1, "qiec-run-evaluation"),
        (["counts", "[1]", "--fuel", "2"], 1, "qiec-run-fuel"),
        (["counts", "[1]", "--static", "Row=2"], 1, "qiec-run-argument"),
        (["counts", "[1]", "--runtime", "other.json"], 1, "qiec-run-provider"),
        (["prior"], 1, "qiec-run-static"),
        (["prior", "--static", "Rows=2"], 1, "qiec-run-static"),
        (["prior", "--static", "Row=Real"], 1, "qiec-run-static"),
        (["prior", "--static", "Row=1000000000"], 1, "tensor-limit"),
        (["counts", "[1"], 2, "qiec-run-config"),
        (["counts", "--data", "y"], 2, "qiec-run-config"),
        (["counts", "--data-file", "none.json"], 2, "file-missing"),
        (["counts", "[1]", "--fuel", "0"], 2, "usage"),
    ],
)
def test_a_failure_has_its_code_and_status(run, tmp_path, words, status, code):
    (tmp_path / "other.json").write_text('{"providers": [{"name": "torch"}]}')
    result = run(*words, status=status)
    assert f"error[{code}]" in result.stderr
    assert result.stdout == ""


def test_ten_thousand_chained_steps_run(run, tmp_path):
    steps = [f"    sample x{i + 1} <- Normal(loc=x{i}, scale=1.0)" for i in range(10_000)]
    lines = ["object R : FinSet 1", "program p : R -> R", *steps, "    return x10000"]
    (tmp_path / "m.qvr").write_text("\n".join(lines))
    (tmp_path / "sites.json").write_text(json.dumps({f"x{i}": i for i in range(1, 10_001)}))
    result = run("p", "0", "--site-file", "sites.json", "--format", "json").json
    assert result["log_joint"] == pytest.approx(-5000 * (1 + math.log(2 * math.pi)))

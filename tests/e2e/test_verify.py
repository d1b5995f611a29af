"""`verify` without real runtimes. tests/numeric/ has it with them."""

import json
import math
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from coin import CLOSED_FORM, COIN


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "a $project's földer"
    folder.mkdir()
    (folder / "coin.qvr").write_text(COIN)
    configure(folder)
    return folder


def configure(folder, **settings):
    project = {"name": "coins", "targets": ["numpyro"], "modules": ["*.qvr"], **settings}
    (folder / "project.yaml").write_text(json.dumps(project))


@pytest.fixture
def verify(qvrbuild, folder):
    def run(*options, status, runtime=CLOSED_FORM, **variables):
        python = folder / "python"
        python.write_text(f"#!{sys.executable} -S\n{runtime}")
        python.chmod(0o755)
        scratch = folder / "scratch"
        scratch.mkdir(exist_ok=True)
        env = {"QVRBUILD_PYTHON": python, "TMPDIR": scratch, **variables}
        result = qvrbuild("verify", *options, "--format=json", cwd=folder, env=env, status=status)
        assert list(scratch.iterdir()) == []
        return result.json

    return run


def statuses(report):
    return [(row["module"], row["status"]) for row in report["results"]]


def codes(report):
    return [diagnostic["code"] for diagnostic in report["diagnostics"]]


def test_an_agreeing_runtime_passes(verify):
    (row,) = verify("--points", "7", status=0)["results"]
    assert (row["module"], row["target"], row["status"]) == ("coin", "numpyro", "pass")
    assert (row["evidence"], row["predicted_offset"], row["draw"]) == ("run", 0, "in support")
    assert row["gradient"] in ("finite", "equal")
    assert row["spread"] < 1e-12 and abs(row["offset"]) < 1e-12
    assert len({point["reference"] for point in row["points"]}) == 7


def test_the_seed_fixes_the_points(verify):
    first, again, other = (verify("--seed", seed, status=0)["results"] for seed in (1, 1, 2))
    assert first == again != other


def test_a_disagreeing_runtime_fails(verify):
    (row,) = verify(status=1, runtime=CLOSED_FORM.replace("6 *", "3 *"))["results"]
    assert row["status"] == "fail"
    assert row["offset"] == pytest.approx(-math.log(2))


@pytest.mark.parametrize("ending", ["pass", "raise SystemExit(3)"])
def test_a_runtime_that_gives_no_scores_fails(verify, ending):
    (row,) = verify(status=1, runtime=f"print('out of luck')\n{ending}")["results"]
    assert (row["status"], row["spread"], row["offset"]) == ("fail", None, None)
    assert "out of luck" in row["reason"]


def test_a_runtime_that_crashes_after_answering_fails(verify):
    (row,) = verify(status=1, runtime=f"{CLOSED_FORM}\nimport os; os.abort()")["results"]
    assert (row["status"], row["evidence"]) == ("fail", None)
    assert "status 134" in row["reason"]


def troubled_runtime(trouble):
    """A runtime that does this on reaching the module `bad`."""
    start = "    heads = sum("
    test = f'    if "666" in (job / "model.py").read_text():\n        {trouble}\n'
    return "import os, subprocess\n" + CLOSED_FORM.replace(start, test + start)


def add_coins(folder):
    for name in ("a", "b", "d"):
        (folder / f"{name}.qvr").write_text(COIN)
    (folder / "bad.qvr").write_text(COIN.replace("2.0", "666.0"))


@pytest.mark.parametrize("trouble", ["os.abort()", "os._exit(0)"])
def test_a_job_that_ends_its_runtime_fails_alone(verify, folder, trouble):
    add_coins(folder)
    report = verify(status=1, runtime=troubled_runtime(trouble))
    assert [row for row in statuses(report) if row[1] != "pass"] == [("bad", "fail")]


def test_a_job_that_hangs_is_stopped_with_its_children_and_fails_alone(verify, folder):
    add_coins(folder)
    os.mkfifo(folder / "held")
    held = os.open(folder / "held", os.O_RDONLY | os.O_NONBLOCK)
    hang = f"subprocess.run(['sleep', '600'], stdout=open({str(folder / 'held')!r}, 'w'))"
    report = verify("--time-limit=2", status=1, runtime=troubled_runtime(hang))
    assert [row for row in statuses(report) if row[1] != "pass"] == [("bad", "fail")]
    assert "time limit" in report["results"][2]["reason"]
    # A pipe reads as ended only once no process has it open.
    assert os.read(held, 1) == b""


def test_a_runtime_that_always_hangs_is_not_waited_for_on_every_job(verify, folder):
    add_coins(folder)
    report = verify("--time-limit=1", status=1, runtime="import time; time.sleep(600)")
    assert {status for _, status in statuses(report)} == {"fail"}
    assert sum("not started again" in row["reason"] for row in report["results"]) == 3


def test_an_interrupt_reaches_the_runtime_and_leaves_nothing(binary, folder):
    os.mkfifo(folder / "held")
    (folder / "scratch").mkdir()
    (folder / "python").write_text('#!/bin/sh\nsleep 600 >"$HELD"\n')
    (folder / "python").chmod(0o755)
    names = {"QVRBUILD_PYTHON": "python", "TMPDIR": "scratch", "HELD": "held"}
    env = os.environ | {setting: str(folder / name) for setting, name in names.items()}
    with subprocess.Popen([binary, "verify"], cwd=folder, env=env) as running:
        # Opening the pipe waits for the runtime to start, and reading it for that to end.
        with (folder / "held").open() as held:
            running.terminate()
            assert held.read() == ""
        assert running.wait() == -signal.SIGTERM
    assert list((folder / "scratch").iterdir()) == []


def test_the_jobs_can_be_kept(verify, folder):
    (row,) = verify("--keep", "kept/jobs", status=0)["results"]
    assert Path(row["job"]).is_relative_to(folder / "kept/jobs")
    assert {"model.py", "data.json", "point-4.json", "densities"} <= set(os.listdir(row["job"]))


def test_a_missing_runtime_is_skipped(verify, folder):
    report = verify(status=0, QVRBUILD_PYTHON=folder / "nothing")
    assert (statuses(report), codes(report)) == ([("coin", "skipped")], ["runtime-missing"])


def test_a_python_without_numpyro_is_skipped(verify):
    report = verify(status=0, runtime="import sys; exec(open(sys.argv[1]).read())")
    assert statuses(report) == [("coin", "skipped")]
    assert "wanted NumPyro" in report["results"][0]["reason"]


def test_stanc_without_cmdstan_is_skipped(verify, folder):
    configure(folder, targets=["stan"])
    report = verify(status=0, QVRBUILD_STANC=folder / "python")
    assert statuses(report) == [("coin", "skipped")]
    assert "wanted CmdStan" in report["results"][0]["reason"]


def test_required_checks_need_the_runtime(verify, folder):
    configure(folder, checks="required")
    report = verify(status=2, QVRBUILD_PYTHON=folder / "nothing")
    assert statuses(report) == [("coin", "skipped")]
    assert report["diagnostics"][0]["file"] == "project.yaml"


def test_given_data_and_points_are_used(verify, folder):
    configure(folder, modules=[{"path": "coin.qvr", "data": "data.json"}])
    (folder / "data.json").write_text('{"heads": [true, false, true]}')
    (folder / "at.json").write_text('{"coin": [{"bias": 0.5}]}')
    (row,) = verify("--at", "at.json", status=0)["results"]
    assert [point["runtime"] for point in row["points"]] == [pytest.approx(math.log(6 / 32))]


@pytest.mark.parametrize("points", ['{"coim": [{}]}', '{"coin": []}', '{"coin": {"bias": 0.5}}'])
def test_misshapen_points_are_wrong_usage(verify, folder, points):
    (folder / "at.json").write_text(points)
    assert codes(verify("--at", "at.json", status=2)) == ["points-invalid"]


@pytest.mark.parametrize("data", [None, "{", '{"heads": [1, 0]}', '{"heads": [1, 0, 2]}'])
def test_bad_data_fails_with_a_located_error(verify, folder, data):
    configure(folder, modules=[{"path": "coin.qvr", "data": "data.json"}])
    if data is not None:
        (folder / "data.json").write_text(data)
    report = verify(status=1)
    assert statuses(report) == [("coin", "fail")]
    assert report["diagnostics"][0]["line"] >= 1


def test_a_broken_module_does_not_stop_the_others(verify, folder):
    (folder / "broken.qvr").write_text(COIN.replace("Beta", "Bet"))
    assert statuses(verify(status=1)) == [("broken", "fail"), ("coin", "pass")]
    assert statuses(verify("coin", status=0)) == [("coin", "pass")]


@pytest.mark.parametrize(("policy", "status"), [("error", 1), ("warn", 0)])
def test_a_refusal_follows_the_policy(verify, folder, policy, status):
    (folder / "coin.qvr").write_text(COIN.replace("observe", "sample"))
    configure(folder, targets=["stan"], **{"on-refusal": policy})
    assert statuses(verify(status=status)) == [("coin", "refused")]


def test_many_modules_go_in_batches(verify, folder):
    for number in range(120):
        (folder / f"coin{number}.qvr").write_text(COIN)
    counting = f"open({str(folder / 'starts')!r}, 'a').write('.')\n{CLOSED_FORM}"
    report = verify(status=0, runtime=counting)
    assert [status for _, status in statuses(report)] == ["pass"] * 121
    assert (folder / "starts").read_text() == "..."


def test_an_edited_output_is_pointed_out(qvrbuild, verify, folder):
    qvrbuild("all", "--no-check", cwd=folder, status=0)
    assert codes(verify(status=0)) == []
    (folder / "qvr-out/numpyro/coin.py").write_text("")
    assert codes(verify(status=0)) == ["output-differs"]


def test_written_outputs_must_exist(verify):
    report = verify("--written", status=1)
    assert (statuses(report), codes(report)) == ([("coin", "fail")], ["file-missing"])


def test_text_ends_with_a_count(qvrbuild, folder):
    result = qvrbuild("verify", cwd=folder, env={"QVRBUILD_PYTHON": folder / "nothing"}, status=0)
    assert result.stdout == "skipped  numpyro  coin\n0 passed, 0 failed, 0 refused, 1 skipped\n"

"""JAGS judges an output only by compiling it with data, so `all` must find some."""

import json

import pytest
from harness import runtime_settings
from large_models import regression

SOURCE = regression(3)


@pytest.fixture
def build(qvrbuild, jags, tmp_path):
    spy = tmp_path / "jags"
    spy.write_text(f'#!/bin/sh\necho >> "$0.log"\nexec "{jags}" "$@"\n')
    spy.chmod(0o755)
    env = {**runtime_settings(), "QVRBUILD_CACHE_DIR": None, "QVRBUILD_JAGS": spy}

    def run(source, data=None, status=0, **settings):
        """The report, and whether JAGS was started for it."""
        (tmp_path / "jags.log").unlink(missing_ok=True)
        (tmp_path / "m.qvr").write_text(source)
        (tmp_path / "m.json").write_text(json.dumps(data))
        module = {"path": "m.qvr", **({"data": "m.json"} if data else {})}
        project = {"targets": ["jags"], "modules": [module], **settings}
        (tmp_path / "project.yaml").write_text(json.dumps(project))
        report = qvrbuild("all", "--format=json", cwd=tmp_path, env=env, status=status).json
        return report, (tmp_path / "jags.log").exists()

    return run


def test_the_data_is_part_of_the_verdicts_key(build):
    first, second = ({"x": [1, 2, 3], "y": [0.5, 1, last]} for last in (2, 3))
    steps = [(None, True), (None, False), (first, True), (second, True), (first, False)]
    for number, (data, is_new) in enumerate(steps):
        report, started = build(f"# edit {number}\n{SOURCE}", data)
        assert (report["checks"]["passed"], started) == (1, is_new)


def test_a_model_that_reads_no_data_is_checked(build):
    source = (
        "program prior : Real 1 -> Real 1\n    sample a <- Normal(loc=0, scale=1)\n    return a\n"
    )
    report, _ = build(source)
    assert report["checks"] == {"passed": 1, "failed": 0, "skipped": 0}


def test_data_that_does_not_fit_skips_the_check(build):
    report, _ = build(SOURCE, {"x": [1, 2, 3], "y": [1]}, status=1)
    assert report["checks"] == {"passed": 0, "failed": 0, "skipped": 1}


@pytest.mark.parametrize(("checks", "codes"), [("auto", []), ("required", ["check-skipped"])])
def test_a_model_too_large_to_simulate_is_skipped(build, checks, codes):
    for _ in ("compiled", "cached"):
        report, _ = build(regression(1_000_000_000), checks=checks)
        assert report["checks"] == {"passed": 0, "failed": 0, "skipped": 1}
        assert [diagnostic["code"] for diagnostic in report["diagnostics"]] == codes

"""Random programs have the reference machine's log joint in each runtime."""

import json

import pytest
from random_programs import random_program


@pytest.mark.parametrize(("target", "sample", "whole"), [("numpyro", 25, 300), ("stan", 4, 100)])
def test_they_match_the_machine(qvrbuild, runtimes, tmp_path, full, target, sample, whole):
    count = whole if full else sample
    for seed in range(count):
        (tmp_path / f"seed_{seed}.qvr").write_text(random_program(seed))
    settings = {"name": "random", "targets": [target], "modules": ["*.qvr"]}
    (tmp_path / "project.yaml").write_text(json.dumps(settings))
    result = qvrbuild(
        "verify", "--points=2", "--format=json", cwd=tmp_path, env=runtimes, timeout=3600
    )
    rows = result.json["results"]
    assert [row for row in rows if row["status"] != "pass"] == []
    assert len(rows) == count

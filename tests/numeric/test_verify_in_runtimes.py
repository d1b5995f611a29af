"""`verify` in the real runtimes: it passes our models, and fails outputs that were made wrong."""

import json
import math
import re

import pytest
from large_models import SMALL_MODEL


def verify(qvrbuild, runtimes, folder, *options):
    return qvrbuild("verify", *options, "--format=json", cwd=folder, env=runtimes, timeout=3600)


def assert_all_pass(result, least):
    rows = result.json["results"]
    assert [row for row in rows if row["status"] != "pass"] == []
    assert len(rows) >= least
    assert result.returncode == 0


def test_the_examples_pass(qvrbuild, runtimes, root):
    assert_all_pass(verify(qvrbuild, runtimes, root), 2 * len(list(root.glob("examples/*.qvr"))))


@pytest.mark.parametrize("target", ["stan", "numpyro"])
def test_the_fixtures_pass(qvrbuild, runtimes, root, full, target):
    folder = root / "tests/models"
    models = sorted(folder.glob("*.qvr") if target == "stan" else folder.rglob("*.qvr"))
    # These are large, and each costs a C++ compile.
    if target == "stan" and not full:
        models = models[::2]
    assert_all_pass(verify(qvrbuild, runtimes, folder, "--target", target, *models), len(models))


def adding(stan, numpyro):
    """An edit that puts one more statement into the model."""
    return {
        "stan": (r"(?m)^model \{", rf"\g<0> {stan}"),
        "numpyro": (r"(?m)^    intercept =", rf"    {numpyro}\n\g<0>"),
    }


# By module, a pattern in each target's output and what is put in its place.
EDITS = {
    "untouched": {},
    "other_scale": {"stan": (r"5\.0|\b5\b", "5.001"), "numpyro": (r"5\.0", "5.001")},
    "other_constant": adding("target += -log(2);", "numpyro.factor('c', -0.6931471805599453)"),
    "not_a_number": adding("target += not_a_number();", "numpyro.factor('c', float('nan'))"),
    "extra_latent": {
        **adding("", "numpyro.sample('extra', dist.Normal())"),
        "stan": (r"(?m)^parameters \{", "parameters { real extra;"),
    },
    "malformed": adding("}", ")"),
}


@pytest.fixture(scope="module")
def edited(qvrbuild, runtimes, tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited") / "it's $HOME é"
    folder.mkdir()
    settings = {"name": "edited", "targets": ["stan", "numpyro"], "modules": ["*.qvr"]}
    (folder / "project.yaml").write_text(json.dumps(settings))
    for module in EDITS:
        (folder / f"{module}.qvr").write_text(SMALL_MODEL)
    qvrbuild("all", "--no-check", cwd=folder, status=0)
    for module, edits in EDITS.items():
        for target, (pattern, replacement) in edits.items():
            (path,) = folder.glob(f"qvr-out/{target}/{module}.*")
            text, count = re.subn(pattern, replacement, path.read_text(), count=1)
            assert count == 1
            path.write_text(text)
    result = verify(qvrbuild, {**runtimes, "TMPDIR": folder}, folder, "--written")
    assert result.returncode == 1
    return {(row["module"], row["target"]): row for row in result.json["results"]}


@pytest.mark.parametrize("target", ["stan", "numpyro"])
class TestEditedOutputs:
    def test_only_the_untouched_one_passes(self, edited, target):
        statuses = {module: edited[module, target]["status"] for module in EDITS}
        assert statuses == {**dict.fromkeys(EDITS, "fail"), "untouched": "pass"}

    def test_a_wrong_parameter_shows_as_spread(self, edited, target):
        assert edited["other_scale", target]["spread"] > 1e-8

    def test_a_wrong_constant_shows_as_offset(self, edited, target):
        row = edited["other_constant", target]
        assert row["offset"] == pytest.approx(-math.log(2))
        assert row["spread"] < 1e-8

    @pytest.mark.parametrize(
        ("module", "cause"),
        [
            ("not_a_number", "found -?nan"),
            ("extra_latent", "extra"),
            ("malformed", "syntax ?error"),
        ],
    )
    def test_the_reason_names_the_cause(self, edited, target, module, cause):
        assert re.search(cause, edited[module, target]["reason"], re.IGNORECASE)

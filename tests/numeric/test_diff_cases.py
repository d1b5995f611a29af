"""The pairs of ../shared/cases/diff, each with its impact."""

import json

import pytest
from harness import SHARED

PAIRS = sorted(path.name for path in SHARED.glob("cases/diff/*")) or ["absent"]


def changes_of(qvrbuild, folder, *files):
    result = qvrbuild("diff", *files, "--language=0.70", "--format=json", cwd=folder)
    document = result.json
    assert result.returncode == (document["impact"] == "breaking")
    return document["impact"], [
        each for module in document["modules"] for each in module["changes"]
    ]


@pytest.mark.parametrize("name", PAIRS)
def test_a_pair_has_its_impact(qvrbuild, shared, name):
    folder = shared / "cases/diff" / name
    wanted = json.loads((folder / "expect.json").read_text(encoding="utf-8"))["impact"]
    impact, changes = changes_of(qvrbuild, folder, "old.qvr", "new.qvr")
    assert impact == wanted, changes
    if wanted in ("none", "refit"):
        assert changes_of(qvrbuild, folder, "new.qvr", "old.qvr")[0] == wanted
    assert wanted != "none" or changes == []


@pytest.mark.parametrize(
    ("name", "rules"),
    [("renamed_site", ["site-renamed"]), ("non_centred", ["site-removed", "site-added"])],
)
def test_only_the_same_quantity_is_renamed(qvrbuild, shared, name, rules):
    _, changes = changes_of(qvrbuild, shared / "cases/diff" / name, "old.qvr", "new.qvr")
    assert [change["rule"] for change in changes] == rules

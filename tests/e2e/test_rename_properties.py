"""Each binding of our own models can be renamed and back, and the log joint stays."""

import shutil
from random import Random

import pytest
from harness import ROOT
from own_models import own_models
from renaming import places_of, sample, with_equal_outcomes

# Without --full: every binding of so many models, and one binding of so many more.
WHOLE, SAMPLED = 1, 30
MODULES = ["tests/dumps/*.qvr", "tests/schema/*.qvr", "examples/*/*.qvr"]
# The language or a string fixes these.
FIXED = {"random", "score", "Command", "Thing", "Verb", "Prep", "word"}


@pytest.fixture
def random(seed):
    return Random(seed)


def test_models_keep_their_log_joints(binary, tmp_path, random, full):
    models = own_models()
    random.shuffle(models)
    path = tmp_path / "model.qvr"
    runs = []
    for number, model in enumerate(models if full else models[: WHOLE + SAMPLED]):
        path.write_text(model.source, encoding="utf-8")
        places = sample(random, [*places_of(model.source)], None if full or number < WHOLE else 1)
        refused, has_run = with_equal_outcomes(path, places, model.entry)
        assert refused == {}, model.name
        runs.append(has_run)
    assert sum(runs) > 0.8 * len(runs)


@pytest.mark.parametrize(
    "source", [path for glob in MODULES for path in sorted(ROOT.glob(glob))], ids=lambda p: p.stem
)
def test_every_other_kind_of_declaration(binary, tmp_path, random, full, source):
    shutil.copytree(source.parent, tmp_path, dirs_exist_ok=True)
    places = sample(random, [*places_of(source.read_text(encoding="utf-8"))], None if full else 6)
    refused, _ = with_equal_outcomes(tmp_path / source.name, places)
    assert {place.name for place in refused} <= FIXED
    assert {refusal["code"] for refusal in refused.values()} <= {"rename-implied"}

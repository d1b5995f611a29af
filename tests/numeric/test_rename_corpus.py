"""Each binding of upstream's current files can be renamed and back, and the log joint stays."""

import shutil
from random import Random

from cases import each
from harness import SHARED
from renaming import places_of, sample, with_equal_outcomes

FOLDERS = ["corpus/gallery", "corpus/fixtures", "cases/core", "cases/deductions", "cases/traps"]
# What may stand in the way: a string or a lexicon file has the name, or the language gives it.
EXCUSES = ("has no group", ".tsv:", "`random`", "`score`", "`params`", "keys of this rule's")


@each("folder", FOLDERS if SHARED.is_dir() else [], str)
def test_there_and_back(qvrbuild, seed, full, tmp_path, folder):
    random = Random(seed)
    shutil.copytree(SHARED / folder, tmp_path / "copy", copy_function=shutil.copyfile)
    paths = sorted(tmp_path.rglob("*.qvr"))
    random.shuffle(paths)
    current = (path for path in paths if qvrbuild("check", "--language=0.70", path).returncode == 0)
    count = 0
    for count, path in enumerate(current, 1):
        places = [*places_of(path.read_text(encoding="utf-8"))]
        refused, _ = with_equal_outcomes(path, sample(random, places, None if full else 3))
        for place, refusal in refused.items():
            assert any(excuse in refusal["message"] for excuse in EXCUSES), (path, place, refusal)
        if count == 6 and not full:
            break
    assert count > 0

"""`migrate` on upstream's public files, each from the release that its label gives."""

import csv
import re
import shutil
import subprocess
from collections import Counter

import pytest
from harness import errors_in
from migrating import code_of, migrate_copies

# The files that migrate only with --accept, and their findings.
NEED_CONSENT = {
    "fixtures/families/generalizedpareto.qvr": ["kernel-no-longer-learned"],
}
# The files that stay behind, and why. Lists, so that no failure can join them.
HELD_BACK = {"fixtures/families/lowrankmvn.qvr": "a bare LowRankMVN cannot be drawn today"}


@pytest.fixture(scope="module")
def labels(shared):
    """The rows that give a release, by path from the corpus."""
    return {
        f"{folder}/{row['file']}": row
        for folder in ("history", "fixtures")
        for row in csv.DictReader(
            (shared / "corpus" / folder / "LABELS.tsv").read_text(encoding="utf-8").splitlines(),
            delimiter="\t",
        )
        if row["language"] != "none"
    }


def copy_corpus(shared, root):
    shutil.copytree(shared / "corpus", root, copy_function=shutil.copyfile)
    return root


def record_in_git(root):
    settings = ("user.name=A", "user.email=a@example.org", "commit.gpgsign=false")
    git = ["git", *(word for setting in settings for word in ("-c", setting))]
    for command in ("init -q", "add -Af", "commit -q -n -m corpus"):
        subprocess.run([*git, *command.split()], cwd=root, check=True)


@pytest.fixture(scope="module")
def migrated(qvrbuild, shared, labels, tmp_path_factory):
    """A project of all of them, after a run without --accept and one with it."""
    root = copy_corpus(shared, tmp_path_factory.mktemp("corpus") / "project")
    items = [f"- {{path: {name}, language: {row['language']}}}\n" for name, row in labels.items()]
    (root / "project.yaml").write_text("language: '0.1'\nmodules:\n" + "".join(items))
    record_in_git(root)
    consent = [f"--accept={code}" for codes in NEED_CONSENT.values() for code in codes]
    runs = [qvrbuild("migrate", *options, "--format=json", cwd=root) for options in ((), consent)]
    return root, *[{f["path"]: f["reasons"] for f in r.json["files"] if f["reasons"]} for r in runs]


def test_nearly_all_migrate(migrated, labels):
    _, without_consent, with_consent = migrated
    assert with_consent.keys() == HELD_BACK.keys()
    assert {name: codes for name, codes in without_consent.items() if name not in HELD_BACK} == (
        NEED_CONSENT
    )
    assert len(with_consent) <= 0.03 * len(labels)


def test_they_then_check(qvrbuild, migrated, labels):
    root, _, held = migrated
    names = [name for name in labels if name not in held]
    result = qvrbuild("check", "--language", "0.70", *names, "--format=json", cwd=root)
    assert errors_in(result) == []


def test_diff_finds_no_impact(qvrbuild, migrated):
    """A file that needed consent could not be read in place, so nothing is shown of it."""
    result = qvrbuild("diff", "HEAD", "--format=json", cwd=migrated[0]).json
    affected = {
        module["new"]["path"]: [change["rule"] for change in module["changes"]]
        for module in result["modules"]
        if module["impact"] != "none"
    }
    assert affected == {name: ["old-side-broken"] for name in NEED_CONSENT}
    assert result["compiled"] > 200


def comments_in(path):
    """What each comment says. This shares nothing with the gate's own count."""
    found = re.findall(r'"(?:[^"\\\n]|\\.)*"|#(?!\[)(.*)', path.read_text(encoding="utf-8"))
    return Counter(filter(None, (comment.strip("#! \t") for comment in found)))


def test_every_comment_is_kept_and_the_rest_are_untouched(migrated, shared, labels):
    root, _, held = migrated
    for name in labels:
        before = shared / "corpus" / name
        assert comments_in(before) <= comments_in(root / name), name
        assert name not in held or (root / name).read_bytes() == before.read_bytes()


def test_a_second_run_changes_nothing(qvrbuild, migrated, labels):
    root = migrated[0]
    result = qvrbuild("migrate", "--dry-run", "--format=json", cwd=root).json
    assert (result["migrated"], result["projects"]) == (0, [])
    for release in {row["language"] for row in labels.values()}:
        names = [name for name, row in labels.items() if row["language"] == release]
        options = ("--dry-run", "--from", release, "--format=json")
        assert qvrbuild("migrate", *names, *options, cwd=root).json["migrated"] == 0


def test_detection_agrees_with_every_release_that_took_the_file(qvrbuild, shared, labels, tmp_path):
    root = copy_corpus(shared, tmp_path / "corpus")
    consent = [code for codes in NEED_CONSENT.values() for code in codes]
    detected = migrate_copies(qvrbuild, root, tmp_path / "detected", accepted=consent)
    takers = {name: row.get("compiles", row["language"]).split() for name, row in labels.items()}
    compared = set()
    for release in {release for releases in takers.values() for release in releases}:
        named = migrate_copies(qvrbuild, root, tmp_path / release, release, consent)
        for name in (name for name in labels if release in takers[name]):
            assert not {"release-mismatch", "release-mixed"} & set(named[name].codes), name
            # What is valid today is current by rule, and is not detected.
            if detected[name].text and detected[name].release != "0.70":
                assert code_of(detected[name].text) == code_of(named[name].text), (name, release)
                compared.add(name)
    assert len(compared) >= 50

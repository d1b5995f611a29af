"""Migrates a folder of sources into another, and says what became of each."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Outcome:
    text: str | None  # None if it was held back
    release: str | None  # that it was read as
    reasons: list[str]  # the codes that held it back
    accepted: list[str]
    codes: list[str]  # of all its diagnostics


def migrate_copies(qvrbuild, sources, output, release=None, accepted=()):
    """The outcome of each file, by its path from `sources`."""
    options = ["--from", release] if release else []
    options += [f"--accept={code}" for code in accepted]
    result = qvrbuild("migrate", ".", "--output", output, *options, "--format=json", cwd=sources)
    assert result.returncode < 2, result.stdout
    document = result.json
    return {
        file["path"]: Outcome(
            None if file["reasons"] else (output / file["path"]).read_text(encoding="utf-8"),
            file["from"],
            file["reasons"],
            file["accepted"],
            [item["code"] for item in document["diagnostics"] if item["file"] == file["path"]],
        )
        for file in document["files"]
    }


def code_of(text):
    """The lines of a source, without comments and the spaces between tokens."""
    lines = re.sub(r"#(?!\[).*", "", text or "").splitlines()
    return tuple(re.sub(r"(?<=\S) +", "", line) for line in lines if line.strip())

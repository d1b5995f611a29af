"""Upstream's public files, of every release: each is compiled, or is refused at a place in it."""

import re
import subprocess

from cases import CASES, each, is_located
from harness import SHARED, errors_in

CORPUS = SHARED / "corpus"
FILES = sorted(CORPUS.glob("**/*.qvr"))
OUTDATED = {case.source for case in CASES if not case.is_current}
CURRENT = [path for path in FILES if path.parent.name == "gallery" and path not in OUTDATED]


def each_file(paths):
    return each("path", paths, lambda path: str(path.relative_to(CORPUS)))


def transpile(qvrbuild, path, target):
    """The output, or None for a located refusal or a module without a program."""
    result = qvrbuild("transpile", "--to", target, path, "--format", "json")
    errors = errors_in(result)
    assert result.returncode == (1 if errors else 0)
    assert all(is_located(error, path) for error in errors), errors
    outputs = result.json["outputs"]
    if not outputs and not errors:
        assert not re.search(r"^program\b", path.read_text(encoding="utf-8"), re.MULTILINE)
    return outputs[0]["text"] if outputs else None


@each_file(FILES)
def test_output_is_well_formed_or_the_refusal_is_located(qvrbuild, stanc, path, tmp_path):
    if python := transpile(qvrbuild, path, "numpyro"):
        compile(python, "model.py", "exec")
    if stan := transpile(qvrbuild, path, "stan"):
        (tmp_path / "model.stan").write_text(stan, encoding="utf-8")
        subprocess.run([stanc, "--o=/dev/null", tmp_path / "model.stan"], check=True)


@each_file(CURRENT)
def test_current_source_is_never_called_wrong(qvrbuild, path):
    errors = errors_in(qvrbuild("check", path, "--language", "0.70", "--format", "json"))
    # The gallery goes back to 0.56, and only a file that has a case says what it was written for.
    assert [e for e in errors if e["code"] != "old-syntax"] == []

"""Starts WebPPL, Guile and Chez Scheme on texts of the tests' own. One that is absent skips."""

import json
import math
import shutil
import subprocess

import pytest
from harness import ROOT, find_tool, transpiled

SCHEMES = ("guile", "chezscheme")
RUNTIMES = ("webppl", *SCHEMES)
WEBPPL = ROOT / "renderers/webppl"
CHURCH = ROOT / "renderers/church"


def program_of(runtime):
    found = find_tool("QVRBUILD_WEBPPL", runtime) if runtime == "webppl" else shutil.which(runtime)
    return found or pytest.skip(f"no {runtime}: run ./dev runtimes")


def target_of(runtime):
    return "webppl" if runtime == "webppl" else "church"


def printed_by(*command, cwd=None):
    done = subprocess.run(
        command, cwd=cwd, capture_output=True, text=True, timeout=900, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def transpile(folder, runtime, source):
    return transpiled(folder / "model", target_of(runtime), source).read_text()


def run_text(folder, runtime, text):
    """The lines that a whole program prints."""
    (folder / "program").write_text(text)
    flags = {"webppl": ["--no-debug", "--random-seed=1"], "guile": ["--no-auto-compile", "-s"]}
    command = [program_of(runtime), *flags.get(runtime, ["--script"]), folder / "program"]
    return printed_by(*command).splitlines()


def written(runtime, value):
    """Numbers, truths, strings and lists of them, as data in the runtime's language."""
    if runtime == "webppl" or isinstance(value, str):
        return json.dumps(value)
    if isinstance(value, list | tuple):
        return f"({' '.join(written(runtime, item) for item in value)})"
    if isinstance(value, bool):
        return "#t" if value else "#f"
    return repr(value) if math.isfinite(value) else f"{value:+}.0"


def probe(folder, runtime, jobs):
    """Runs the probe on (text, arguments, *points) each, and gives the files that it adds.

    What it printed for them all is under `printed`.
    """
    folders = [folder / str(number) for number in range(len(jobs))]
    for job, (text, *description) in zip(folders, jobs, strict=True):
        job.mkdir()
        (job / ("model.wppl" if runtime == "webppl" else "model.church")).write_text(text)
        (job / "description").write_text(written(runtime, description))
    script = WEBPPL / "probe.js" if runtime == "webppl" else CHURCH / "probe.scm"
    shared = {"printed": printed_by("sh", script, program_of(runtime), folder, *folders)}
    return [{path.name: path.read_text() for path in job.iterdir()} | shared for job in folders]


def check(folder, runtime, texts):
    """The checker's verdict on each text."""
    paths = [folder / f"checked_{number}" for number in range(len(texts))]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    if runtime == "webppl":
        command = ["node", "-e", (WEBPPL / "checker.js").read_text(), "--"]
    else:
        command = ["sh", "-c", 'eval "$0"', (CHURCH / "checker.scm").read_text()]
    return printed_by(*command, program_of(runtime), *paths).splitlines()

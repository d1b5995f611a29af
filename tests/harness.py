"""What the Python suites share: where things are, and how to run the binary.

conftest.py offers these as fixtures. Import them from here where a fixture cannot be used, such
as in the parameters of a test.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"
BINARY = Path(os.environ.get("QVRBUILD", ROOT / "build/bin/qvrbuild")).resolve()

# Where `./dev runtimes` installs them.
INSTALLED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qvrbuild"
RUNTIMES = INSTALLED / "runtimes/conda"
PANPROTO_PYTHON = INSTALLED / "runtimes/panproto/bin/python"
INSTALLED_TOOLS = {
    "CMDSTAN": RUNTIMES / "bin/cmdstan",
    "QVRBUILD_PYTHON": RUNTIMES / "bin/python",
    "QVRBUILD_EDWARD2_PYTHON": INSTALLED / "runtimes/edward2/bin/python",
    "QVRBUILD_JULIA": INSTALLED / "runtimes/julia/bin/julia",
    "QVRBUILD_WEBPPL": INSTALLED / "runtimes/webppl/node_modules/.bin/webppl",
}

TARGETS = sorted(
    path.name for path in ROOT.glob("renderers/*") if (path / f"{path.name}.c").exists()
)

# No registry that `./dev runtimes` uses has them, so this is the one skip that --no-skips allows.
NO_JULIA_LIBRARIES = "Julia lacks the library of Turing or of Gen: see docs/testing.md"

# A sanitizer exits with 1 unless told otherwise, which would pass for a finding.
SANITIZERS = {"ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99:print_stacktrace=1"}


class Result(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


def errors_in(result):
    return [item for item in result.json["diagnostics"] if item["severity"] == "error"]


def run_qvrbuild(*arguments, cwd=None, env=None, status=None, stdin="", timeout=600):
    """Runs the binary, and fails the test if it crashes or does not exit with `status`.

    `env` is laid over the environment; a value of None takes a variable out.
    """
    variables = {**os.environ, **SANITIZERS, **(env or {})}
    done = subprocess.run(
        [str(BINARY), *map(str, arguments)],
        cwd=cwd,
        env={name: str(value) for name, value in variables.items() if value is not None},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        errors="surrogateescape",
        timeout=timeout,
        check=False,
    )
    allowed = (0, 1, 2) if status is None else (status,)
    assert done.returncode in allowed, (
        f"{done.args} exited with {done.returncode}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    )
    return Result(done.args, done.returncode, done.stdout, done.stderr)


def transpiled(path, target, source, *options):
    """Writes the output to the path, which it gives, and the source beside it."""
    path.with_suffix(".qvr").write_text(source, encoding="utf-8")
    arguments = [path.with_suffix(".qvr").name, "-o", path.name, *options]
    run_qvrbuild("transpile", "--to", target, *arguments, cwd=path.parent, status=0)
    return path


def is_sanitized():
    return b"__asan_init" in BINARY.read_bytes()


def stopwatch(*arguments):
    """The numbers from benchmark/stopwatch.c, or None if what it measured failed."""
    command = [BINARY.parent / "stopwatch", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return [float(word) for word in done.stdout.split()] if done.returncode == 0 else None


def runtime_settings():
    """The environment in which the binary finds what `./dev runtimes` installed.

    All projects share one cache in the build folder, so that a Stan model is compiled only once.
    """
    settings = {name: path for name, path in INSTALLED_TOOLS.items() if path.exists()}
    settings["QVRBUILD_CACHE_DIR"] = BINARY.parent.parent / "numeric-cache"
    settings["QVRBUILD_STAN_HEADERS"] = INSTALLED / "stan-headers"
    return {name: os.environ.get(name) or path for name, path in settings.items()}


def skip_for_runtime(result):
    """Skips the test for the reason that `verify` skipped this result."""
    lacks_library = result["target"] in ("turing", "gen") and find_tool("QVRBUILD_JULIA", "julia")
    import pytest  # the benchmark imports this module where there is none

    pytest.skip(NO_JULIA_LIBRARIES if lacks_library else result["reason"])


def find_tool(setting, name):
    return shutil.which(runtime_settings().get(setting) or os.environ.get(setting) or name)


def find_cmdstan():
    """The folder of a built CmdStan, or None."""
    folder = Path(os.environ.get("CMDSTAN") or RUNTIMES / "bin/cmdstan")
    return folder if (folder / "bin/stanc").exists() else None


def find_python_with(package):
    """An interpreter that has the package, or None."""
    chosen = os.environ.get("QVRBUILD_PYTHON")
    question = f"import importlib.util as u, sys; sys.exit(not u.find_spec({package!r}))"
    for name in [chosen] if chosen else [RUNTIMES / "bin/python", "python3"]:
        path = shutil.which(name)
        if path and subprocess.run([path, "-c", question], check=False).returncode == 0:
            return Path(path)
    return None

"""Talks to edward2_worker.py."""

import contextlib
import json
import subprocess
from pathlib import Path

import pytest
from harness import runtime_settings


class ModelError(Exception):
    pass


@contextlib.contextmanager
def worker():
    """Gives `ask`, where ask("score", ...) calls that function of the worker."""
    python = runtime_settings().get("QVRBUILD_EDWARD2_PYTHON") or pytest.skip(
        "no Edward2: run ./dev runtimes, or set QVRBUILD_EDWARD2_PYTHON"
    )
    command = [python, Path(__file__).with_name("edward2_worker.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:

        def ask(*question):
            print(json.dumps(question), file=run.stdin, flush=True)
            answer = json.loads(run.stdout.readline())
            if "error" in answer:
                raise ModelError(answer["error"])
            return answer["value"]

        yield ask

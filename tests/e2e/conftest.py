import json
import subprocess

import pytest
from harness import is_sanitized, stopwatch
from repository import Repository, changes
from sandbox import Sandbox, model


@pytest.fixture
def empty(tmp_path, binary):
    """A project with no models."""
    return Sandbox(tmp_path)


@pytest.fixture
def project(empty):
    """A project with the modules models/a and models/b, not yet built."""
    empty.write("models/a.qvr", model(1.5))
    empty.write("models/b.qvr", model(2.5))
    return empty


@pytest.fixture
def built(project):
    project.build()
    return project


@pytest.fixture
def unborn(tmp_path, binary):
    """A repository with no commit, and the modules models/a and models/b."""
    repository = Repository(tmp_path)
    repository.write("models/a.qvr", model(1.5))
    repository.write("models/b.qvr", model(2.5))
    return repository


@pytest.fixture
def repo(unborn):
    """The same, with one commit."""
    unborn.commit()
    return unborn


@pytest.fixture
def data(qvrbuild, tmp_path):
    """data(source, *arguments, **files) is `qvrbuild data m.qvr ...`; `d_csv=` writes d.csv."""

    def run(source, *arguments, status=0, **files):
        (tmp_path / "m.qvr").write_text(source)
        for key, contents in files.items():
            text = json.dumps(contents, indent=0) if isinstance(contents, dict) else contents
            path = tmp_path / key.replace("_", ".")
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
            arguments += (path.name,)
        return qvrbuild("data", "m.qvr", *arguments, "--format=json", cwd=tmp_path, status=status)

    return run


@pytest.fixture
def diff(qvrbuild, tmp_path):
    """diff(source, {old: new}, *options) gives the changes that those replacements make."""

    def run(source, replacements, *options):
        edited = source
        for old, new in replacements.items():
            assert old in edited
            edited = edited.replace(old, new)
        (tmp_path / "old.qvr").write_text(source)
        (tmp_path / "new.qvr").write_text(edited)
        arguments = ["old.qvr", "new.qvr", *options, "--format=json"]
        return changes(qvrbuild("diff", *arguments, cwd=tmp_path))

    return run


@pytest.fixture
def run_entry(empty):
    """run_entry(source, entry, *arguments, data=...) gives the JSON of `qvrbuild run`."""

    def call(source, entry, *arguments, data=None, status=0):
        empty.write("g.qvr", source)
        empty.write("data.json", json.dumps(data or {}))
        words = ["run", "g.qvr", entry, *map(json.dumps, arguments), "--data-file", "data.json"]
        return empty.run(*words, "--format", "json", status=status).json

    return call


@pytest.fixture
def other_build(qvrbuild, binary, tmp_path):
    """other_build(project) runs `all` with a copy of the binary that has another identity."""
    identity = qvrbuild("--version", "--format=json").json["build"].encode()
    copy = tmp_path / "other qvrbuild"
    copy.write_bytes(binary.read_bytes().replace(identity, b"0" * len(identity)))
    copy.chmod(0o755)

    def build(project):
        command = [copy, "all", "--format=json"]
        return json.loads(
            subprocess.check_output(command, cwd=project.root, env=project.environment())
        )

    return build


@pytest.fixture
def peak_of(binary):
    """peak_of(*arguments) is the most bytes that the command holds."""
    if is_sanitized():
        pytest.skip("AddressSanitizer holds on to what is freed")
    return lambda *arguments: stopwatch("process", binary, *arguments)[1]

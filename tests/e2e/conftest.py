import pytest
from repository import Repository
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

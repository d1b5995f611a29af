import pytest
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

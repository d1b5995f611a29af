import pytest
from installing import BUILD, run


@pytest.fixture(scope="session")
def prefix(binary, tmp_path_factory):
    """Where `cmake --install` put the build. It was then moved, as a user may."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "a prefix")

"""Fixtures for the suites that start both runtimes."""

import pytest
from harness import BINARY


@pytest.fixture(scope="session")
def runtimes(cmdstan, numpyro_python):
    """The environment in which the binary finds them.

    All projects share one cache in the build folder, so that a Stan model is compiled only once.
    """
    return {
        "CMDSTAN": cmdstan,
        "QVRBUILD_PYTHON": numpyro_python,
        "QVRBUILD_CACHE_DIR": BINARY.parent.parent / "numeric-cache",
    }

"""Settings and fixtures for the suites that import a runtime."""

import os

import pytest
from edward2_client import worker

# Compiling is most of what JAX does here, and its older code generator is five times as fast.
os.environ.setdefault("XLA_FLAGS", "--xla_cpu_use_fusion_emitters=false")


@pytest.fixture(scope="session")
def ask():
    with worker() as ask:
        yield ask

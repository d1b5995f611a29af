"""Fixtures for every Python suite. One whose subject is absent skips the test, with the reason."""

import harness
import pytest


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run every case, and not a sample")
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--seed", type=int, default=0, help="picks the sample, without --full")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(
            items=[item for item in items if item.get_closest_marker("full")]
        )
        items[:] = [item for item in items if not item.get_closest_marker("full")]


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and not hasattr(report, "wasxfail") and item.config.getoption("--no-skips"):
        is_allowed = report.longrepr[2].endswith(harness.NO_JULIA_LIBRARIES)
        report.outcome = "skipped" if is_allowed else "failed"


@pytest.fixture(scope="session")
def full(request):
    return request.config.getoption("--full")


@pytest.fixture(scope="session")
def seed(request):
    return request.config.getoption("--seed")


@pytest.fixture(scope="session")
def binary():
    if not harness.BINARY.exists():
        pytest.exit(f"{harness.BINARY} is missing: run ./dev build, or set QVRBUILD", returncode=2)
    return harness.BINARY


@pytest.fixture(scope="session")
def qvrbuild(binary):
    """qvrbuild("check", path, cwd=folder, status=1): see harness.run_qvrbuild."""
    return harness.run_qvrbuild


@pytest.fixture(scope="session")
def root():
    return harness.ROOT


@pytest.fixture(scope="session")
def shared():
    if not harness.SHARED.is_dir():
        pytest.skip("there is no ../shared beside the checkout")
    return harness.SHARED


@pytest.fixture(scope="session")
def cmdstan():
    """CmdStan's folder. Give it to the binary as env={"CMDSTAN": cmdstan}."""
    return harness.find_cmdstan() or pytest.skip("no CmdStan: run ./dev runtimes, or set CMDSTAN")


@pytest.fixture(scope="session")
def stanc(cmdstan):
    return cmdstan / "bin/stanc"


@pytest.fixture(scope="session")
def jags(binary):
    return harness.find_tool("QVRBUILD_JAGS", "jags") or pytest.skip("no JAGS: run ./dev runtimes")


@pytest.fixture(scope="session")
def numpyro_python():
    """An interpreter with NumPyro. Give it to the binary as env={"QVRBUILD_PYTHON": ...}."""
    return harness.find_python_with("numpyro") or pytest.skip(
        "no NumPyro: run ./dev runtimes, or set QVRBUILD_PYTHON"
    )

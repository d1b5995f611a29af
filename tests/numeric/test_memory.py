"""Peak memory. Unlike time, it is the same from run to run, so it can be tested."""

import pytest
from harness import stopwatch
from large_models import SMALL_MODEL, chained_draws, chained_lets, long_sum, regression

MEGABYTE = 1e6


@pytest.fixture(params=["stan", "numpyro"])
def peak(request, binary, tmp_path):
    def measure(source):
        path = tmp_path / "model.qvr"
        path.write_text(source)
        measured = stopwatch("process", binary, "transpile", "--to", request.param, path)
        assert measured, "it was not transpiled"
        return measured[1]

    return measure


def test_a_small_model_takes_under_ten_megabytes(peak):
    assert peak(SMALL_MODEL) < 10 * MEGABYTE


def test_the_size_of_an_axis_costs_nothing(peak):
    assert peak(regression(1_000_000_000)) < peak(regression(10)) + MEGABYTE


@pytest.mark.parametrize(
    ("write", "size"), [(chained_draws, 10_000), (chained_lets, 10_000), (long_sum, 1_000)]
)
def test_memory_grows_with_the_source_and_no_faster(peak, write, size):
    base = peak(write(2))
    # Four times the source would take sixteen times the memory if growth were quadratic.
    assert peak(write(size)) - base < 6 * (peak(write(size // 4)) - base) + MEGABYTE

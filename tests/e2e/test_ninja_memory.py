"""The memory that a manifest takes at the size for which docs/performance.md states a goal."""

import pytest
from benchmark.monorepo import module_path, module_text, write_project
from harness import TARGETS, stopwatch

MODULES = 10_000
MOST_BYTES = 300e6
# The records that wait for a flush, and SQLite's pages. Both are bounded, and only distinct
# modules fill them.
CACHE_BYTES = 2 * 32 * 2**20


def test_ten_thousand_modules_by_every_target_fit(binary, empty, monkeypatch):
    if b"__asan_init" in binary.read_bytes():
        pytest.skip("AddressSanitizer holds on to what is freed")
    # Copies of a module that is in the cache need no compiling.
    write_project(empty.root, 1, TARGETS)
    empty.run("ninja")
    text = module_text(0)
    for number in range(MODULES):
        empty.write(module_path(empty.root, number), text)
    monkeypatch.setenv("QVRBUILD_CACHE_DIR", str(empty.store.parent))
    peak = stopwatch("process", binary, "ninja", "-C", empty.root)[1]
    assert len((empty.out / ".qvr-outputs").read_text().split()) == MODULES * (len(TARGETS) + 1)
    assert peak < MOST_BYTES - CACHE_BYTES

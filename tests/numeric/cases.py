"""The case files of ../shared."""

import json
from dataclasses import dataclass

import pytest
from harness import SHARED


@dataclass(frozen=True)
class Case:
    name: str  # such as gallery/ar1
    fields: dict

    def __getitem__(self, key):
        return self.fields[key]

    def __contains__(self, key):
        return key in self.fields

    @property
    def folder(self):
        return self.name.split("/")[0]

    @property
    def source(self):
        return SHARED / self["source"]

    @property
    def searches(self):
        """Whether its entry runs a deduction, which only the reference machine can."""
        return self.folder == "deductions"

    @property
    def is_current(self):
        return self["language"] == "0.70"


def load_cases():
    for path in sorted(SHARED.glob("cases/*/*.json")):
        fields = json.loads(path.read_text(encoding="utf-8"))
        if fields.keys() & {"points", "calls", "error"}:
            yield Case(f"{path.parent.name}/{path.stem}", fields)


CASES = list(load_cases())


def each(argument, items, name):
    """Runs a test once for each item; or, without ../shared, skips it and says so."""
    assert items or not SHARED.is_dir(), "../shared has nothing for this test"
    absent = pytest.mark.skip(reason="there is no ../shared beside the checkout")
    rows = [pytest.param(item, id=name(item)) for item in items]
    return pytest.mark.parametrize(argument, rows or [pytest.param(None, marks=absent)])


def each_case(wanted):
    return each("case", [case for case in CASES if wanted(case)], lambda case: case.name)


def close_to(number):
    """Equal to it within 1e-8, relative or absolute. It may be "-inf"."""
    return pytest.approx(float(number), rel=1e-8, abs=1e-8)


def is_located(diagnostic, source):
    lines = source.read_bytes().count(b"\n") + 1
    return (
        diagnostic["file"] == str(source)
        and 1 <= diagnostic["line"] <= lines
        and diagnostic["column"] >= 1
    )

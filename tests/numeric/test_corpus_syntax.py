"""The parser on sources that we did not write. `dump --stage syntax` runs nothing after it."""

import csv
import re

from cases import CASES, each, each_case
from harness import SHARED, errors_in

CORPUS = SHARED / "corpus"
# The one form that 0.25.2 takes and 0.70 does not: variables in parentheses, until 0.65.
OLD_VARIABLES = re.compile(r"^(rule|schema) \w+ ?\(", re.MULTILINE)


def labelled(folder, wanted):
    labels = CORPUS / folder / "LABELS.tsv"
    if not labels.exists():
        return []
    rows = csv.DictReader(labels.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    return [CORPUS / folder / row["file"] for row in rows if wanted(row)]


def minor_release(label):
    return 0 if label == "none" else int(label.split(".")[1])


def is_syntax_case(case):
    return "error" in case and case["error"].get("upstream_code") == "parse"


def each_source(paths):
    return each("path", sorted(set(paths)), lambda path: str(path.relative_to(SHARED)))


def parse(qvrbuild, path):
    options = ("--stage", "syntax", "--language", "0.70", "--format", "json")
    return errors_in(qvrbuild("dump", path, *options))


@each_source(
    [
        *CORPUS.glob("gallery/*.qvr"),
        *labelled("fixtures", lambda row: minor_release(row["language"]) >= 15),
        *labelled("history", lambda row: "0.25.2" in row["parses"].split()),
        *(case.source for case in CASES if case.is_current and not is_syntax_case(case)),
    ]
)
def test_recent_source_parses_but_for_what_was_retired(qvrbuild, path):
    text = path.read_text(encoding="utf-8")
    retired = [text.count("\n", 0, match.start()) + 1 for match in OLD_VARIABLES.finditer(text)]
    found = [(error["line"], error["code"]) for error in parse(qvrbuild, path)]
    assert found == [(line, "old-syntax") for line in retired]


@each_source(labelled("history", lambda row: "0.25.2" not in row["parses"].split()))
def test_source_in_an_older_grammar_is_refused(qvrbuild, path):
    assert parse(qvrbuild, path)


@each_case(is_syntax_case)
def test_syntax_error_is_on_its_line(qvrbuild, case):
    assert [error["line"] for error in parse(qvrbuild, case.source)] == [case["error"]["line"]]

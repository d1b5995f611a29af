"""Reads the reports for CI, and makes a project that puts awkward text in them."""

import json
import re
from urllib.parse import unquote, unquote_to_bytes
from xml.etree import ElementTree

from sandbox import BROKEN, DISCRETE, WARNED, model

ANNOTATION = re.compile(r"::(error|warning|notice) ((?:\w+=[^:,]*,)*title=[^:,]*)::(.*)")
ODD_NAMES = [
    "a`b``c",
    "`",
    "x` @all `y",
    "<b>bold<b>",
    "[link](x) **strong** _low_ ~~out~~ $x$",
    "#1 &amp; www.example.org :smile: | \\",
    "100%0A,title=x::y",
    "one\n::error::two\r# three",
    "##[error]four",
    "\x1b[31mred\u202e",
]
# Beyond what a test of `diff` can commit and read back as text.
ODDER_NAMES = [
    *ODD_NAMES,
    "{0} \"q\" 'r' ]]> \t?#é😀",
    "[[ATTACHMENT|x]]",
    "latin\udce9",
    "latin\udce8",
    "no\uffffcharacter",
]


def harmless(text):
    return re.sub("[\n\r\x1b\u202e\udc80-\udcff]", "\ufffd", text)


def annotation(line):
    """As the runner reads it."""
    level, properties, message = ANNOTATION.fullmatch(line).groups()
    pairs = (pair.split("=", 1) for pair in properties.split(","))
    return {"level": level, "message": unquote(message)} | {k: unquote(v) for k, v in pairs}


def annotations(text):
    return [annotation(line) for line in text.split("\n") if line.startswith("::")]


def sarif_run(text):
    (run,) = json.loads(text)["runs"]
    return run


def sarif_place(result):
    (location,) = result["locations"]
    uri, region = location["physicalLocation"].values()
    path = unquote_to_bytes(uri["uri"]).decode(errors="surrogateescape")
    return path, *(region[key] for key in ("startLine", "startColumn", "endLine", "endColumn"))


def sarif_text(message):
    """What a viewer shows. It fails on a placeholder or a link."""
    bare = re.sub(r"\{\{|\}\}|\\.", "", message["text"])
    assert not re.search(r"[{}]|\]\(", bare)
    return re.sub(
        r"\{(\{)|\}(\})|\\([][\\])", lambda match: match[match.lastindex], message["text"]
    )


def junit_cases(text):
    """The element that gives each case's verdict, or None for a pass, by class and name."""
    suites = ElementTree.fromstring(text)
    cases = {}
    for case in suites.iter("testcase"):
        key = case.get("classname"), case.get("name")
        assert key not in cases
        cases[key] = next((child for child in case if child.tag != "system-out"), None)
    tags = [verdict.tag for verdict in cases.values() if verdict is not None]
    for suite in (suites, *suites):
        counts = [int(suite.get(key)) for key in ("tests", "failures", "errors", "skipped")]
        assert counts == [len(cases), *map(tags.count, ("failure", "error", "skipped"))]
    return cases


def junit_statuses(text):
    cases = junit_cases(text)
    return {key: "passed" if verdict is None else verdict.tag for key, verdict in cases.items()}


def write_each_outcome(project):
    """Beside models/a and models/b, which pass."""
    project.write("models/broken.qvr", BROKEN)
    project.write("models/refused.qvr", DISCRETE)
    project.write("models/rejected.qvr", model(666.0))
    project.write("models/warned.qvr", WARNED)
    project.write("models/library.qvr", "object Row : FinSet 3\n")


def write_odd_names(project):
    """Each is in the path of a file with an error, and in the line that shows the error."""
    for name in ODDER_NAMES:
        comment = harmless(name).replace("\uffff", "")
        project.write(f"models/{name}.qvr", BROKEN.replace("* * mu", f"* * mu # {comment}"))

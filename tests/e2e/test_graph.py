"""`graph`: the calls and handlers of a module, and the flow of a program."""

import html
import re

from harness import ROOT
from round_trip import dump
from sandbox import codes

EFFECTS = ROOT / "tests/dumps/effects.qvr"
PROGRAMS = ROOT / "tests/dumps/programs.qvr"


def edges_of(qvrbuild, *arguments):
    graph = qvrbuild("graph", *arguments, "--format", "json", status=0).json["graph"]
    names = [node["name"] for node in graph["nodes"]]
    return {f"{names[edge['from']]} {edge['kind']} {names[edge['to']]}" for edge in graph["edges"]}


def test_a_graph_has_the_calls_and_handlers(qvrbuild):
    assert edges_of(qvrbuild, EFFECTS, "--entry", "forks") == {
        *(f"forks installs {handler}" for handler in ["counting", "both", "muted"]),
        *("counting handles tally", "both handles fork", "muted handles fork"),
        *("forks calls branching", "branching performs fork", "both performs tally"),
    }
    assert {"even calls odd", "odd calls even", "total calls total"} < edges_of(qvrbuild, EFFECTS)


def test_a_graph_has_the_flow_of_a_program(project, qvrbuild):
    source = project.root / "models/a.qvr"
    assert edges_of(qvrbuild, source) == {"mu flows doubled", "doubled flows y", "mu flows level"}
    assert edges_of(qvrbuild, source, "--calls") == set()
    assert {"w flows t", "status flows t", "share flows z", "z flows y"} < edges_of(
        qvrbuild, PROGRAMS
    )
    assert codes(project.json("graph", source, "--dot", "--mermaid", status=2)) == ["usage"]
    assert codes(project.json("graph", source, "--entry", "none", status=1)) == ["unknown-entry"]


def test_names_stay_text_in_a_graph(project):
    name = "__end__<b>&lt;]-->*$$x$$;%%{é"
    path = project.root / "a.json"
    dump(project.root / "models/a.qvr", path)
    path.write_text(re.sub('"(mu|level)"', f'"{name}"', path.read_text()))
    mermaid = re.findall(r'"(.*)"', project.run("graph", path).stdout)
    parts = [part for label in mermaid for part in label.split("<br>")]
    assert not any(re.search(r"[<>&*$%]|\b_", part) for part in parts)
    assert [html.unescape(part.replace("#", "&#")) for part in parts].count(name) == 2
    dot = re.findall(r'label="([^"]*)"', project.run("graph", path, "--dot").stdout)
    assert [html.unescape(label.split("\\n")[0]) for label in dot].count(name) == 2

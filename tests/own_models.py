"""The project's own models, as the suites over all targets take them, and projects made of them."""

import json
import re
from dataclasses import dataclass

from harness import ROOT

FIXTURES = ROOT / "tests/models"
# In a file of constructs, each program that has a doc comment is a model. The rest is shared.
DOCUMENTED_PROGRAM = re.compile(r"^#! (.*)\nprogram (\w+).*\n(?: .*\n)+", re.MULTILINE)


@dataclass(frozen=True, eq=False)
class Model:
    name: str  # starts with its group, as in examples/exam
    source: str
    entry: str | None = None
    data: dict | None = None  # simulated if absent
    points: tuple = ()  # each with `sites` and `log_joint`; drawn if absent
    summary: str = ""
    language: str | None = None  # if it is written for an older release

    @property
    def group(self):
        return self.name.split("/")[0]


def constructs():
    for path in sorted(FIXTURES.glob("constructs/*.qvr")):
        source = path.read_text(encoding="utf-8")
        shared = DOCUMENTED_PROGRAM.sub("", source).rstrip()
        for program in DOCUMENTED_PROGRAM.finditer(source):
            summary, entry = program.groups()
            yield Model(f"constructs/{entry}", f"{shared}\n\n{program[0]}", entry, summary=summary)


def compositions():
    for path in sorted([*FIXTURES.glob("*.qvr"), *FIXTURES.glob("discrete/*.qvr")]):
        yield Model(f"models/{path.stem}", path.read_text(encoding="utf-8"))


def examples():
    for path in sorted(ROOT.glob("examples/*.qvr")):
        data = json.loads((path.parent / f"data/{path.stem}.json").read_text(encoding="utf-8"))
        yield Model(f"examples/{path.stem}", path.read_text(encoding="utf-8"), data=data)


def own_models():
    return [*constructs(), *compositions(), *examples()]


def every_cell(models, targets):
    return [(model, target) for model in models for target in targets]


def write_project(folder, cells):
    """A project that gives each model the targets that it is paired with."""
    modules = {}
    for model, target in cells:
        modules.setdefault(model, {"path": f"{model.name}.qvr", "targets": []})
        modules[model]["targets"].append(target)
    for model, module in modules.items():
        (folder / model.name).parent.mkdir(parents=True, exist_ok=True)
        (folder / module["path"]).write_text(model.source, encoding="utf-8")
        if model.entry:
            module["entry"] = model.entry
        if model.language:
            module["language"] = model.language
        if model.data is not None:
            module["data"] = f"{model.name}.json"
            (folder / module["data"]).write_text(json.dumps(model.data))
    settings = {"name": "cells", "language": "0.70", "targets": "all", "on-refusal": "warn"}
    settings["modules"] = list(modules.values())
    (folder / "project.yaml").write_text(json.dumps(settings, indent=1))

"""`carry` against the reference machine, over renames and levels that are reordered at random.

The machine knows no levels, so files that were left alone would keep their log joint too. Values
whose types name an enumeration are therefore checked level by level. An equal log joint then shows
that all which is tied to them has moved with them.
"""

import json
import math
import os
import re
from collections import Counter
from random import Random

import pytest
from own_models import own_models
from random_programs import FORMS, Writer, random_program
from renaming import places_of, rename, sample, without

MARK = "_zq"
SMALL_SET = re.compile(r"(?m)^object (\w+) : FinSet (\d)$")
ENUMERATION = re.compile(r"(?m)^object (\w+) : \{(.*)\}$")


def enumerated(source):
    def levels(found):
        return f"object {found[1]} : {{{', '.join(f'level{i}' for i in range(int(found[2])))}}}"

    return SMALL_SET.sub(levels, source)


def reordered(random, source):
    def shuffled(found):
        levels = found[2].split(", ")
        if random.random() < 0.7:
            random.shuffle(levels)
        return f"object {found[1]} : {{{', '.join(levels)}}}"

    return ENUMERATION.sub(shuffled, source)


def labels_of(axis):
    if axis.get("factors"):
        labels = [()]
        for factor in axis["factors"]:
            labels = [(*label, last) for label in labels for last in labels_of(factor) or []]
        return labels if len(labels) == axis["size"] else None
    return axis.get("levels")


def by_label(value, axes):
    """None unless every axis has levels."""
    if not axes:
        return value
    labels = labels_of(axes[0])
    parts = [by_label(part, axes[1:]) for part in value] if labels else [None]
    return None if None in parts else dict(zip(labels, parts, strict=True))


class Trial:
    def __init__(self, qvrbuild, folder, entry):
        self.folder, self.entry = folder, entry
        self.ask = lambda *arguments: qvrbuild(*arguments, "--format=json", cwd=folder)
        self.options = [f"--entry={entry}"] * bool(entry)

    def read(self, name):
        return json.loads((self.folder / name).read_text())

    def log_joint(self, version, files):
        given = [f"--data-file={files}/data.json", f"--site-file={files}/sites.json"]
        result = self.ask("run", f"{version}.qvr", *[self.entry] * bool(self.entry), *given).json
        return float(result["log_joint"]) if result["ok"] else None

    def labelled(self, version, files):
        document = self.ask("schema", f"{version}.qvr", "--to=stan").json
        entries = without(MARK, document["qvrbuild"]["entries"])
        contract = entries[self.entry] if self.entry else next(iter(entries.values()))
        return {
            (kind, each["name"]): by_label(values[each["name"]], each["axes"])
            for kind, file in [("inputs", "data"), ("sites", "sites")]
            for values in [without(MARK, self.read(f"{files}/{file}.json"))]
            for each in contract[kind]
            if each["name"] in values and each["element"] == "Real" and each["axes"]
        }

    def verdict(self):
        made = ["--simulate", "-o", "data.json", "--latents", "sites.json", *self.options]
        if self.ask("data", "old.qvr", *made).returncode != 0:
            return "not simulated"
        expected = self.log_joint("old", ".")
        if expected is None or not math.isfinite(expected):
            return "not simulated"
        files = ["data.json", "sites.json"]
        result = self.ask("carry", "old.qvr", "new.qvr", *files, "-o", "new/", *self.options)
        codes = {each["code"] for each in result.json["diagnostics"]}
        if result.returncode != 0:
            assert codes & {"carry-ordered", "carry-untraced", "carry-reshaped"}, result.stdout
            return "refused"
        assert self.labelled("new", "new") == self.labelled("old", ".")
        if result.json["refit"]:
            assert "not shown" not in result.stdout
            return "by position"
        assert self.log_joint("new", "new") == pytest.approx(expected, rel=1e-9, abs=1e-9)
        changes = " ".join(change for file in result.json["files"] for change in file["changes"])
        return "moved" if re.search("rearranged|recoded", changes) else "unmoved"


class SymmetricWriter(Writer):
    """Its programs treat all positions of an axis alike."""

    def pick(self, choices):
        return super().pick([each for each in choices if each not in ("cumsum", "sort")])

    def index(self, classes, shape, scope, depth=2):
        found = [each.name for each in scope if (each.classes, each.shape) == (classes, shape)]
        return self.pick(found) if found else None

    def subscript(self, shape, scope, depth):
        maps = [each for each in scope if each.classes and shape.startswith(each.shape)]
        found = [
            f"{base.name}[{index.name}]"
            for index in maps
            for base in scope
            if base.classes is None and base.shape == index.classes + shape[len(index.shape) :]
        ]
        return self.pick(found) if found else None

    def skip(self, *_):
        return None

    window = listed = integer = fold = skip
    kernel = function = attention = chain = scan = marginal_scan = skip

    def value(self, shape, scope, depth):
        while True:
            form = self.pick(FORMS).__name__ if depth > 0 else "name"
            if (text := getattr(self, form)(shape, scope, depth - 1)) is not None:
                return text


def subjects(random, kind, count):
    if kind == "symmetric":
        return [(SymmetricWriter(random.random()).program(), "model") for _ in range(count)]
    if kind == "random":
        return [(random_program(random.randrange(10**6)), "model") for _ in range(count)]
    models = own_models()
    return [(model.source, model.entry) for model in random.sample(models, min(count, len(models)))]


@pytest.mark.parametrize("kind", ["own", "random", "symmetric"])
def test_carried_files_keep_their_log_joint(qvrbuild, seed, full, tmp_path, kind):
    random = Random(seed)
    count = int(os.environ.get("QVRBUILD_MUTATIONS", "300" if full else "30"))
    verdicts = Counter()
    for source, entry in subjects(random, kind, count):
        (tmp_path / "old.qvr").write_text(enumerated(source))
        new = tmp_path / "new.qvr"
        new.write_text(reordered(random, enumerated(source)))
        for _ in range(2):
            for place in sample(random, [*places_of(new.read_text())], 1):
                if place.name != entry:
                    rename(new, place, place.name, place.name + MARK)
        verdicts[Trial(qvrbuild, tmp_path, entry).verdict()] += 1
    print(verdicts)
    assert verdicts["moved"] >= {"own": 0.1, "random": 0, "symmetric": 0.5}[kind] * count, verdicts

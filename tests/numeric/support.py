"""Writes docs/support.md from the results that matrix.py and `./dev full` save for each target.

A result counts only if it is for the output that the compiler gives today.
"""

import collections
import re
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import gallery
import matrix
from harness import ROOT, TARGETS
from target_limits import REFUSALS, UNREACHABLE, feature_of

PAGE = ROOT / "docs/support.md"
COUNTED_GROUPS = ("families/", "gallery/")

# By group: a heading, and what its rows are.
TABLES = {
    "families": ("Families", "The cases of each family and combinator, with their own data."),
    "gallery": ("Gallery", "The models of the Quivers gallery that have cases, at their numbers."),
    "uncased": ("Rest of the gallery", "Its other files that have a program, on simulated data."),
    "constructs": ("Constructs", "One small program for each, from `tests/models/constructs/`."),
    "models": ("Compositions", "Larger programs, from `tests/models/`."),
    "examples": ("Examples", "The models of `examples/`, with their data."),
}
WORDS = {
    "run": "passed `verify` in the target's own runtime",
    "JAGS": "passed `verify` as JAGS reads it; no BUGS was run",
    "Scheme": "passed `verify` when evaluated in Scheme, with our own densities; no Church was run",
    "parsed": "accepted by the target's checker, but not run",
    "emitted": "written, but neither checked nor run",
    "FAILS": "failed `verify` or the checker",
    "refused": "not written, for the reason under [Refusals](#refusals)",
}
PASSES, UNPROVEN = ("run", "JAGS", "Scheme"), ("emitted", "FAILS")
MARKS = {
    "†": "a latent is drawn from a stand-in, so forward draws are not the prior's",
    "‡": "at the points in the runtime's reach: see [Points out of reach](#points-out-of-reach)",
}


def is_listed(name):
    return name.split("/")[0] in TABLES


def word_of(output, result):
    if not output["digest"]:
        return "refused"
    if result.get("digest") != output["digest"]:
        return "emitted"
    if result["status"] == "fail" or result["complaint"]:
        return "FAILS"
    if result["status"] == "pass":
        return result["evidence"].split()[-1]
    return "parsed" if result["checked"] else "emitted"


def table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def totals(words, results):
    counted = {cell: word for cell, word in words.items() if cell[0].startswith(COUNTED_GROUPS)}
    used = [word for word in WORDS if word in counted.values()]
    rows = []
    for target in TARGETS:
        names = [name for name, each in counted if each == target]
        counts = collections.Counter(counted[name, target] for name in names)
        passed = [results[target][name] for name in names if counted[name, target] in PASSES]
        extras = [sum(bool(result[key]) for result in passed) for key in ("gradient", "draw")]
        rows.append([target, *(counts[word] or "" for word in used), *(n or "" for n in extras)])
    emitted = sum(word != "refused" for word in counted.values())
    return (
        f"Of the {len(counted):,} cells of the families and the gallery's cases, {emitted:,} are "
        f"emitted ({emitted / len(counted):.1%}). The last two columns count the passes that also "
        "checked a gradient and a forward draw.\n\n"
        + table(["Target", *used, "gradient", "draw"], rows)
    )


def gallery_totals(words):
    counts = collections.Counter(
        words[name, target] for name in gallery.modelled_names() for target in TARGETS
    )
    lacks = collections.defaultdict(list)
    for path in gallery.FILES:
        if gallery.lack_of(path):
            lacks[gallery.lack_of(path)].append(f"`{path.stem}`")
    return (
        f"The whole gallery is {len(gallery.FILES)} files, or {gallery.CELL_COUNT} cells. Of them "
        f"{sum(counts[word] for word in PASSES)} pass `verify` and {counts['refused']} are "
        "refused. The rest are of these files.\n\n"
        + table(["Each", "Files"], [[lack, ", ".join(names)] for lack, names in lacks.items()])
    )


def refusals(outputs):
    found = collections.defaultdict(list)
    for (name, target), output in outputs.items():
        for feature in sorted(set(map(feature_of, output["refusals"]))):
            found[target, feature].append(f"`{name}`")
    rows = [
        [target, f"`{feature}`", REFUSALS[target, feature], ", ".join(names)]
        for (target, feature), names in sorted(found.items())
    ]
    return table(["Target", "Feature", "Why", "Models"], rows)


def unreachable_points():
    rows = [
        [target, f"`{name}`", ", ".join(map(str, points)), why]
        for (target, name), (points, why) in sorted(UNREACHABLE.items())
    ]
    return table(["Target", "Model", "Points", "Why"], rows)


def group_table(models, outputs, words):
    def cell(name, target):
        stands_in = "no-forward-draws" in outputs[name, target]["codes"]
        return words[name, target] + "†" * stands_in + "‡" * ((target, name) in UNREACHABLE)

    def label(model):
        return f"`{model.name}`" + (f": {model.summary}" if model.summary else "")

    rows = [[label(model), *(cell(model.name, target) for target in TARGETS)] for model in models]
    return table(["Model", *TARGETS], rows)


def page(models, outputs, words, results):
    legend = [[word, meaning] for word, meaning in WORDS.items() if word in words.values()]
    parts = [
        "# Support",
        "What each target does with each test model. `tests/numeric/support.py` writes this page "
        "from the results of the full suite: see [testing.md](testing.md). "
        "[contract.md](contract.md) says what a pass proves.",
        table(["Cell", "Means"], [*legend, *MARKS.items()]),
        "## Totals",
        totals(words, results),
        gallery_totals(words),
        "## Refusals",
        refusals(outputs),
        "## Points out of reach",
        "These outputs are written, and `verify` fails them at these points of the case.",
        unreachable_points(),
    ]
    for group, (heading, about) in TABLES.items():
        members = [model for model in models if model.group == group]
        parts += [f"## {heading}", about, group_table(members, outputs, words)]
    return "\n\n".join(parts) + "\n"


def read_page():
    """Whether the page says that each cell is emitted, by the model's name and the target."""
    rows = re.findall(r"^\| `(\w+/[\w-]+)`[^|]*\|(.*)\|$", PAGE.read_text(encoding="utf-8"), re.M)
    return {
        (name, target): "refused" not in word
        for name, cells in rows
        for target, word in zip(TARGETS, cells.split("|"), strict=True)
    }


def main():
    cells = [cell for cell in matrix.all_cells() if is_listed(cell[0].name)]
    with tempfile.TemporaryDirectory() as folder:
        outputs = matrix.build_cells(Path(folder), cells, "--no-check")
    results = {target: matrix.load_saved(target) for target in TARGETS}
    words = {
        (name, target): word_of(output, results[target].get(name, {}))
        for (name, target), output in outputs.items()
    }
    models = list(dict.fromkeys(model for model, _ in cells))
    PAGE.write_text(page(models, outputs, words, results), encoding="utf-8")
    lacking = collections.Counter(cell[1] for cell, word in words.items() if word in UNPROVEN)
    for target, count in lacking.items():
        print(f"{count} outputs lack a pass: run matrix.py --resume --target {target}")
    return 1 if lacking else 0


if __name__ == "__main__":
    sys.exit(main())

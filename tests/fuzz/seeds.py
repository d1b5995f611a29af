"""The inputs that each harness starts from, and its dictionary, made from our examples and tests.

A function is named after its harness. It passes what is costly to make seeds from through `some`.
"""

import ast
import codecs
import functools
import json
import re
import subprocess
import tempfile
from pathlib import Path

from harness import BINARY, ROOT, run_qvrbuild

C_LITERAL = r'"((?:[^"\\\n]|\\.)*)"'
DECLARATION = re.compile(r"^(object|program|define|morphism|deduction|effect|let|latent) ", re.M)


def files(*patterns):
    return sorted(path for pattern in patterns for path in ROOT.glob(pattern))


def sections(*texts):
    return "\f".join(texts)


def texts_in_c(path):
    for run in re.finditer(rf"(?:{C_LITERAL}\s*)+", path.read_text()):
        joined = "".join(re.findall(C_LITERAL, run[0]))
        yield codecs.escape_decode(joined.encode())[0].decode(errors="replace")


def texts_in_python(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


@functools.cache
def literals(path):
    return list(texts_in_python(path) if path.suffix == ".py" else texts_in_c(path))


def texts_in(*patterns):
    """The string literals of those files."""
    for path in files(*patterns):
        yield from literals(path)


def modules_in(*patterns):
    return [text for text in texts_in(*patterns) if DECLARATION.search(text)]


@functools.cache
def current_files():
    return [
        path for path in files("examples/**/*.qvr", "tests/**/*.qvr") if "early" not in path.parts
    ]


def source(some):
    yield from (path.read_text() for path in current_files())
    yield from modules_in("tests/unit/*.c", "tests/e2e/*.py", "tests/numeric/*.py")
    lexicon = (ROOT / "examples/grammars/things.tsv").read_text()
    for path in files("examples/grammars/*.qvr"):
        yield sections(path.read_text(), lexicon)
    for path in some(files("tests/dumps/*.qvr", "examples/*.qvr")):
        dump = run_qvrbuild("dump", path, "--stage", "qiec", "--format", "json", status=0)
        yield json.dumps(dump.json, separators=(",", ":"))


def old_source(_):
    for path in files("tests/early/*.qvr"):
        release = path.stem.split("_")[-1]
        for options in ["", release, f"{release} 0.11"]:
            yield sections(options, path.read_text())
    for path in files("tests/late/*.diff"):
        header, diff = path.read_text().split("\n\n", 1)
        release = re.search(r"release: (\S+)", header)[1]
        text = "".join(line[2:] + "\n" for line in diff.splitlines() if line[:1] != "+")
        for options in ["", release, f"{release} 0.25"]:
            yield sections(options, text)
    for text in modules_in("tests/unit/test_early*.c"):
        for options in ["", "0.3", "0.10"]:
            yield sections(options, text)
    for text in modules_in(
        "tests/unit/test_signs.c",
        "tests/unit/test_unreleased.c",
        "tests/e2e/*old_source*.py",
        "tests/e2e/test_detection.py",
        "tests/e2e/test_late_releases.py",
        "tests/e2e/test_migrate.py",
    ):
        yield sections("", text)


def records(some):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [BINARY.parent / "write_records", folder, *some(current_files())], check=True
        )
        return [path.read_bytes() for path in Path(folder).iterdir()]


def cells(name, value):
    """CmdStan's columns for a value, each with its entry. The first index runs fastest."""
    if not isinstance(value, list):
        return [(name, value)]
    rows = [cells(f"{name}.{i}", entry) for i, entry in enumerate(value, 1)]
    return [cell for column in zip(*rows, strict=True) for cell in column]


def table(rows, separator=","):
    lines = [[name for name, _ in rows[0]], *([json.dumps(x) for _, x in row] for row in rows)]
    return "".join(separator.join(line) + "\n" for line in lines)


def sheet(values, separator):
    """The inputs that are as long as the last one, with the single values."""
    count = next((len(x) for x in reversed(values.values()) if isinstance(x, list)), 1)
    columns = {name: x if isinstance(x, list) else [x] * count for name, x in values.items()}
    columns = {name: x for name, x in columns.items() if len(x) == count}
    rows = [
        [cell for name, x in columns.items() for cell in cells(name, x[i])] for i in range(count)
    ]
    return table(rows, separator) if rows else ""


def draws(latents):
    row = [("lp__", -7.5), *(cell for name, x in latents.items() for cell in cells(name, x))]
    header, body = table([row, row]).split("\n", 1)
    metric = ", ".join(["0.5"] * (len(row) - 1))
    return f"{header}\n# Diagonal elements of inverse mass matrix:\n# {metric}\n{body}"


def later_versions(text, site):
    """Each with the policies that it may need."""
    yield re.sub(r"\{(\w+), ([\w, ]+)\}", r"{\2, \1}", text), ""
    yield re.sub(rf"\b{re.escape(site)}\b", "renamed", text), f"rename {site}=renamed"
    grown = re.sub(r"FinSet (\d+)", lambda size: f"FinSet {int(size[1]) + 1}", text)
    yield re.sub(r"\{(\w+), ", r"{\1, added, ", grown), "resize *=1"
    yield (
        text.replace(
            "    sample ", "    sample added <- Normal(loc=0.0, scale=1.0)\n    sample ", 1
        ),
        "set added=0",
    )


def data(some):
    with tempfile.TemporaryDirectory() as folder:
        truth = Path(folder) / "truth.json"
        for path in some(files("examples/*.qvr", "tests/models/**/*.qvr")):
            made = run_qvrbuild("data", path, "--simulate", "--latents", truth)
            if made.returncode != 0:
                continue
            text, values, latents = path.read_text(), made.json, json.loads(truth.read_text())
            text = re.sub(r"^ *#.*\n", "", text, flags=re.M)
            for given in [made.stdout, sheet(values, ","), sheet(values, ";").replace(".", ",")]:
                yield sections(text, given)
            for later, policies in later_versions(text, next(iter(latents), "y")):
                for given in [made.stdout, truth.read_text(), draws(latents)]:
                    yield sections(text, later, policies, given)
    for test in ["tests/e2e/test_carry.py", "tests/e2e/data_models.py"]:
        model = modules_in(test)[0]
        for given in texts_in(test, "tests/e2e/test_data*.py"):
            if re.match(r'\{"|(#.*\n)*\w+[,;\t].*\n', given):
                yield sections(model, given)
                for later, policies in later_versions(model, "spread"):
                    yield sections(model, later, policies, given)


def project(_):
    outputs = "stan/a.stan\r\nschema/models/b.json\n\n../outside/c.py\n"
    yield sections("", outputs)
    yield (ROOT / "project.yaml").read_text()
    blocks = (
        re.findall(r"```yaml\n(.*?)```", path.read_text(), re.S) for path in files("docs/**/*.md")
    )
    for text in [*texts_in("tests/e2e/*.py"), *(block for page in blocks for block in page)]:
        if re.search(r"^(modules|targets|accept|language|out):", text, re.M):
            whole = text if "modules:" in text else f"{text}\nmodules: [models]\n"
            yield re.sub(
                r"\w+\.qvr", "a.qvr", whole if "targets:" in whole else f"targets: all\n{whole}"
            )


READERS = {
    "source": [
        "compiler/syntax/**/*.c",
        "compiler/elab/**/*.c",
        "compiler/**/*.def",
        "compiler/qiec/**/*.c",
    ],
    "old_source": ["migrate/source/**/*.c"],
    "records": ["qvrbuild/build/records.c"],
    "data": ["qvrbuild/dataset/*.c", "migrate/values/**/*.c", "compiler/base/sheet.c"],
    "project": ["qvrbuild/project/*.c"],
}


def words(name):
    """The words in the short literals of the code that reads a harness's input."""
    texts = (text for text in texts_in(*READERS[name]) if not re.search(r"%|\.h$|`", text))
    return {word for text in texts for word in text.split() if len(word) <= 24}

"""Renames every binding of a source and then renames it back."""

import json
import re
from dataclasses import dataclass

from harness import errors_in, run_qvrbuild

NOT_CODE = re.compile(r'#\{.*?\}#|#(?!\[)[^\n]*|"(?:\\.|[^"\\\n])*"', re.DOTALL)
NAME = re.compile(r"(?<![\w.])[A-Za-z_]\w*|(?<=[A-Za-z_]\.)[A-Za-z_]\w*")
# What plainly declares a name, found without the compiler.
DECLARED = re.compile(
    r"^[ \t]*(?:object|program|morphism|define|contraction|deduction|schema|bundle|signature"
    r"|encoder|decoder|loss|index|family|constructor|effect|instance|handler|category|rule|sample"
    r"|observe|marginalize|let|score) +([A-Za-z_]\w*)",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Place:
    name: str
    line: int
    column: int
    is_declared: bool


def places_of(source):
    code = NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source)
    declared = {found.start(1) for found in DECLARED.finditer(code)}
    for found in NAME.finditer(code):
        start = found.start()
        line, column = code.count("\n", 0, start) + 1, start - code.rfind("\n", 0, start)
        yield Place(found[0], line, column, start in declared)


def rename(path, place, old, new):
    at = f"--at={place.line}:{place.column}"
    return run_qvrbuild("rename", "--language=0.70", "--format=json", at, path, old, new)


def without(mark, value):
    return json.loads(json.dumps(value).replace(mark, ""))


def there_and_back(path, places, mark, check):
    """Appends `mark` to the binding at each place, calls `check`, and takes it off again.

    Gives the refusals, by place. A name that is no binding's is passed over.
    """
    source = path.read_bytes()
    done, refused = set(), {}
    for place in places:
        if (place.line, place.column) in done:
            continue
        result = rename(path, place, place.name, place.name + mark)
        if result.returncode != 0:
            assert path.read_bytes() == source
            if place.is_declared or errors_in(result)[0]["code"] != "rename-unknown":
                refused[place] = errors_in(result)[0]
            continue
        changed = [(each["line"], each["column"]) for each in result.json["places"]]
        done.update(changed)
        assert path.read_bytes().replace(mark.encode(), b"") == source
        check(place)
        earlier = sum(line == place.line and column < place.column for line, column in changed)
        moved = Place(place.name, place.line, place.column + earlier * len(mark), True)
        back = rename(path, moved, place.name + mark, place.name)
        assert back.returncode == 0, (place, errors_in(back))
        assert path.read_bytes() == source
    return refused


def outcome(path, entry):
    """Simulated data and a run on them, both from one seed; None if there is no such run."""
    options = ["--language=0.70", *[f"--entry={entry}"] * bool(entry)]
    data = run_qvrbuild("data", path, "--simulate", *options)
    if data.returncode != 0:
        return None
    file = path.with_suffix(".json")
    file.write_text(data.stdout)
    arguments = [path, *[entry] * bool(entry), "--data-file", file, "--fuel=1000000"]
    run = run_qvrbuild("run", *arguments, "--language=0.70", "--format=json")
    return data.json, {key: run.json.get(key) for key in ("ok", "log_joint", "sites")}


def with_equal_outcomes(path, places, entry=None):
    """As there_and_back, and each result must give the source's log joint."""
    mark = "_zq"
    expected = outcome(path, entry)

    def check(place):
        if expected is not None:
            found = outcome(
                path, entry + mark if f"program {entry}{mark}" in path.read_text() else entry
            )
            assert without(mark, found) == without(mark, expected), place

    return there_and_back(path, places, mark, check), expected is not None


def sample(random, places, count):
    """Of those that declare; or for no count, all."""
    declared = [place for place in places if place.is_declared]
    return places if count is None else random.sample(declared, min(count, len(declared)))

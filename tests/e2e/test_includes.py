"""Every #include follows the table of folders in docs/architecture.md."""

import re
import shutil
from pathlib import Path

import pytest

PAGE = "docs/architecture.md"
INCLUDE = re.compile(r'\s*#\s*include\s*["<]?([^">\s]+)')
# All but signal.h and threads.h, which concern the process.
STANDARD_C = re.compile(
    r"(assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|stdalign"
    r"|stdarg|stdatomic|stdbool|stddef|stdint|stdio|stdlib|stdnoreturn|string|tgmath|time|uchar"
    r"|wchar|wctype)\.h"
)

# What standard C has for files and the process. `stdio.h` is wanted everywhere, for `snprintf`.
SYSTEM_CALL = re.compile(
    r"\b(fopen|freopen|tmpfile|remove|rename|getenv|system|exit|perror|printf|fprintf|puts|fputs)\("
)


def table_rows(root):
    """The folders of each row, with `*` expanded to a row each, and what they may use."""
    table = (root / PAGE).read_text().split("| Folder | Holds | May use |\n|---|---|---|\n")[1]
    for line in table.split("\n\n")[0].splitlines():
        folders, _, uses = (cell.strip().split(", ") for cell in line.strip("|").split("|"))
        folders = [folder.strip("`/") for folder in folders]
        if folders[0].endswith("*"):
            yield from (([path], uses) for path in root.glob(folders[0]) if path.is_dir())
        else:
            yield [root / folder for folder in folders], uses


def permissions(root):
    """For each folder, the folders, `headers` and POSIX that it may use."""
    allowed, by_name = {}, {}
    for folders, uses in table_rows(root):
        row = set(folders)
        for use in uses:
            is_folder = use != "POSIX" and not use.startswith("`")
            assert not is_folder or use in by_name, f"{PAGE}: no row above has a folder {use}"
            row |= by_name[use] if is_folder else {use}
        for folder in folders:
            assert folder.is_dir(), f"{PAGE}: there is no {folder}"
            by_name[folder.name] = allowed.setdefault(folder, row)
    return allowed


def violations(root):
    allowed = permissions(root)
    named = set().union(*allowed.values())

    def folder_of(path):
        return next((folder for folder in path.parents if folder in allowed), None)

    def needed_for(header, source):
        for place in source.parent, root / "compiler", root:
            if (place / header).is_file():
                return folder_of((place / header).resolve())
        if STANDARD_C.fullmatch(header):
            return folder_of(source)
        return f"`{header}`" if f"`{header}`" in named else "POSIX"

    tops = {root / folder.relative_to(root).parts[0] for folder in allowed}
    for source in sorted(path for top in tops for path in top.rglob("*")):
        if source.suffix not in (".c", ".h", ".def"):
            continue
        name, folder = source.relative_to(root), folder_of(source)
        if not folder:
            yield f"{name}: its folder has no row"
            continue
        for number, line in enumerate(source.read_text().split("\n"), 1):
            include = INCLUDE.match(line)
            if include and needed_for(include[1], source) not in allowed[folder]:
                yield f"{name}:{number}: {folder.relative_to(root)}/ may not use {include[1]}"
            call = SYSTEM_CALL.search(line)
            if call and "POSIX" not in allowed[folder]:
                yield f"{name}:{number}: {folder.relative_to(root)}/ may not call {call[1]}"


def test_the_tree_follows_the_table(root):
    found = list(violations(root))
    assert not found, "\n".join([f"against {PAGE}:", *found])


@pytest.fixture
def planted(root, tmp_path):
    """planted(name, text) gives the violations in a tree of that file and empty headers."""
    for folder in permissions(root):
        (tmp_path / folder.relative_to(root)).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder.relative_to(root) / "api.h").touch()
    (tmp_path / PAGE).parent.mkdir()
    shutil.copy(root / PAGE, tmp_path / PAGE)

    def plant(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
        return list(violations(tmp_path))

    return plant


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("compiler/base/a.c", '"syntax/api.h"'),
        ("compiler/ir/a.h", '"machine/api.h"'),
        ("compiler/ir/a.c", '"../elab/api.h"'),
        ("compiler/qiec/a.def", "<elab/api.h>"),
        ("renderers/pyro/a.c", '"renderers/numpyro/api.h"'),
        ("renderers/common/a.c", '"renderers/stan/api.h"'),
        ("migrate/schema/a.c", '"migrate/diff/api.h"'),
        ("cache/a.c", '"qiec/api.h"'),
        ("cache/a.c", "<yaml.h>"),
        ("compiler/base/a.c", '"unistd.h"'),
        ("compiler/syntax/a.c", "<fcntl.h>"),
        ("compiler/elab/a.c", "<sys/stat.h>"),
        ("compiler/machine/a.c", "<signal.h>"),
        ("renderers/stan/a.c", "<spawn.h>"),
        ("migrate/source/a.c", "<dirent.h>"),
        ("migrate/values/a.c", "<sqlite3.h>"),
    ],
)
def test_a_planted_include_is_caught(planted, name, header):
    text = f'#include <string.h>\n#include "base/api.h"\n#  include {header}\n'
    assert planted(name, text) == [f"{name}:3: {Path(name).parent}/ may not use {header[1:-1]}"]


def test_a_planted_call_on_files_is_caught(planted):
    text = 'FILE *file = fopen(path, "r");\n'
    assert planted("cache/a.c", text) == []
    assert planted("compiler/ir/a.c", text) == [
        "compiler/ir/a.c:1: compiler/ir/ may not call fopen"
    ]


def test_a_folder_with_no_row_is_caught(planted):
    assert planted("compiler/fresh/a.c", "") == ["compiler/fresh/a.c: its folder has no row"]

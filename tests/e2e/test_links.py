"""What the manual points at exists: pages, headings, files of the repository and excerpts of C."""

import re
from collections import Counter

import pytest
from harness import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")), ROOT / "examples/README.md"]
C_FOLDERS = ["cache", "compiler", "migrate", "qvrbuild", "renderers"]
FOLDERS = [*C_FOLDERS, "docs", "examples", "tests", ".ci"]
# Pages may leave these off the front of a path, as includes do.
BASES = [ROOT, ROOT / "compiler", ROOT / "tests"]
# A user's project has a folder `models` too.
INNER_FOLDERS = {path.name for base in BASES[1:] for path in base.iterdir()} - {"models"}
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
SPAN = re.compile(r"`([^`]+)`")


def each_of(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def prose(page):
    return BLOCK.sub("", page.read_text())


def links(page):
    """Each relative link, as the file that it leads to and an anchor, which may be empty."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", SPAN.sub("code", prose(page))):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    counts = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


def is_broken(path, anchor):
    return not path.exists() or (anchor != "" and anchor not in anchors(path))


def names_our_file(text):
    if not re.fullmatch(r"[\w.][\w./*-]*", text) or "NAME" in text or "HARNESS" in text:
        return False
    first, slash, _ = text.partition("/")
    if slash:
        return first in FOLDERS or first in INNER_FOLDERS
    # A header without a folder may be a library's.
    return re.fullmatch(r"[\w*]+\.c|test_[\w*]+\.py", text) is not None


@pytest.fixture(scope="module")
def files():
    return [path for folder in FOLDERS for path in (ROOT / folder).rglob("*")]


@each_of(PAGES)
def test_links_lead_to_files_and_headings(page):
    assert [link for link in links(page) if is_broken(*link)] == []


def test_every_page_can_be_reached_from_the_readme():
    reached = [PAGES[0]]
    for page in reached:
        reached += {path for path, _ in links(page) if path in PAGES} - set(reached)
    assert set(reached) == set(PAGES)


# The support page is generated, and the names of its models only look like paths.
@each_of([page for page in PAGES if page.name != "support.md"])
def test_quoted_paths_exist(page, files):
    def exists(text):
        if "/" in text:
            return any(any(base.glob(text)) for base in BASES)
        return any(path.match(text) for path in files)

    quoted = filter(names_our_file, SPAN.findall(prose(page)))
    assert [text for text in quoted if not exists(text)] == []


def test_excerpts_of_c_are_in_the_source(files):
    source = " ".join("".join(path.read_text() for path in files if path.suffix == ".c").split())
    blocks = [block for page in PAGES for block in BLOCK.findall(page.read_text())]
    excerpts = [" ".join(text.split()) for language, text in blocks if language == "c"]
    assert excerpts
    assert [text for text in excerpts if text not in source] == []

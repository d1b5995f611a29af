"""Every file of the Quivers gallery, at its default entry: the cells by which coverage is told."""

import functools

from cases import CASES
from harness import SHARED, TARGETS, errors_in, run_qvrbuild
from own_models import Model

FILES = sorted(SHARED.glob("corpus/gallery/*.qvr"))
CELL_COUNT = len(FILES) * len(TARGETS)
# The release of each file that is not current and has no case to say so.
OLDER = {"amortized-bayesian-semantics": "0.62"}

# Why a file can have no model for any target to judge, by its first error.
LACKS = {
    None: "has no program",
    "entry-unreleased": "reaches a form that no release has",
}


@functools.cache
def lack_of(path):
    """Why it has no model, or None if it has one. An error that is no excuse is a KeyError."""
    if name_of(path).startswith("gallery/"):
        return None
    language = ("--language", OLDER.get(path.stem, "0.70"))
    result = run_qvrbuild("transpile", "--to=numpyro", "--format=json", *language, path)
    codes = [error["code"] for error in errors_in(result)]
    if result.json["outputs"] or (codes and codes[0].startswith("qiec:capability:")):
        return None
    return LACKS[codes[0] if codes else None]


def name_of(path):
    """Of its model in the matrix: its case, if one has numbers for it, or else the file itself."""
    is_cased = any(case.name == f"gallery/{path.stem}" for case in CASES)
    return f"{'gallery' if is_cased else 'uncased'}/{path.stem}"


def modelled_names():
    return [name_of(path) for path in FILES if lack_of(path) is None]


def uncased_models():
    return [
        Model(name_of(path), path.read_text(encoding="utf-8"), language=OLDER.get(path.stem))
        for path in FILES
        if name_of(path).startswith("uncased/") and lack_of(path) is None
    ]

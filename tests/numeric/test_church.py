"""Church outputs keep to what webchurch, Guile and Chez Scheme share, and mean the same in both."""

import re

import matrix
import pytest
from functional_runtimes import CHURCH, SCHEMES, check, program_of
from harness import ROOT
from own_models import compositions, constructs, examples

# Of what webchurch 52a17db defines, the names that Scheme has too, and the draws.
WEBCHURCH = """
* + - / < <= = > >= abs acos append apply asin assoc atan car cdr ceiling cons cos display eq?
equal? exp expt filter floor for-each iota length list list-ref list? log make-list map max member
min modulo not null? pair? reverse round sin sort sqrt tan
beta dirichlet exponential factor flip gamma gaussian multinomial poisson uniform
"""

# The body of a model on line 2, and the start of the verdict.
FAULTS = {
    "(define x 1.0) (set! x 2.0) x": "2 17 set! is not defined",
    "(vector-ref (list 1.0) 0)": "2 2 vector-ref is not defined",
    "(begin 1.0 2.0)": "2 2 begin is not defined",
    "(exact->inexact 1)": "2 2 exact->inexact is not defined",
    "(let ((x 1.0)) x) (+ 1.0 x)": "2 26 x is not defined",
    "(let ((x 1.0) (y x)) y)": "2 18 x is not defined",
    "(factor +inf.0)": "2 9 +inf.0 is not a literal",
    "(factor -0.0)": "2 9 -0.0 is not a literal",
    "(factor 1/2)": "2 9 1/2 is not a literal",
    "(length #(1.0))": "2 9 #(1.0) is not a literal",
    "(let ((x 1.0)) (factor x) x)": "2 2 let must have bindings and one expression",
    "(cond (#t (factor 1.0) 2.0))": "2 2 a clause of cond must have one value",
    "(if #t 1.0)": "2 2 if must have a test and two branches",
    "(factor 1.0) (define x 1.0) x": "2 1 a definition follows",
    "(lambda xs xs)": "2 12 a function must list its parameters",
    "(+ 1.0 2.0))": "2 13 ",
    "(+ 1.0 2.0": "1 1 ",
    "(lambda (x x) x)": "1 1 ",
}

# Without --full, these stand for the larger models.
VARIED = ("models/builtins", "models/families_latent", "models/discrete_latents", "models/folds")


def test_the_checker_admits_only_names_that_webchurch_has():
    script = (CHURCH / "checker.scm").read_text()
    lists = re.findall(r"\(define (?:draws|builtins)\s+'\(([^)]*)\)", script)
    assert len(lists) == 2
    assert set(" ".join(lists).split()) <= set(WEBCHURCH.split())


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_checker_places_what_is_outside_the_subset(tmp_path, scheme):
    verdicts = check(tmp_path, scheme, [f"(define (model) ; (\n{body})\n" for body in FAULTS])
    for verdict, wanted in zip(verdicts, FAULTS.values(), strict=True):
        assert verdict.startswith(wanted)


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_helper_and_spelling_is_inside_the_subset(tmp_path, scheme):
    tables = "".join((CHURCH / name).read_text() for name in ("spellings.c", "laws.c"))
    patterns = re.findall(r'"(\([^"]*\))"', tables)
    calls = [re.sub(r"\$\d", " x ", pattern) for pattern in patterns]
    whole = [call for call in calls if call.count("(") == call.count(")") and "define" not in call]
    assert len(whole) > 80
    model = "\n".join(["(define (model x)", *whole, ")"]).replace(" x  x ) ", " x  y ) ")
    texts = [(CHURCH / "prelude.church").read_text() + model]
    texts += [path.read_text() for path in sorted(ROOT.glob("tests/golden/church/*.church"))]
    assert check(tmp_path, scheme, texts) == ["ok"] * len(texts)


def test_both_schemes_give_the_same_numbers(binary, full, tmp_path, monkeypatch):
    models = [*examples(), *(model for model in compositions() if full or model.name in VARIED)]
    models += [model for model in constructs() if model.name.startswith("constructs/scan_")]
    models += matrix.case_models() if full else []
    numbers = {}
    for scheme in SCHEMES:
        monkeypatch.setenv("QVRBUILD_SCHEME", program_of(scheme))
        (tmp_path / scheme).mkdir()
        rows = matrix.verify(tmp_path / scheme, models, ["church"], points=2)
        numbers[scheme] = [point["runtime"] for row in rows for point in row["points"]]
        own = [row for row in rows if row["module"].startswith(("examples/", "models/"))]
        assert {row["evidence"] for row in own} == {"evaluated in Scheme"}
    assert None not in numbers["guile"]
    assert numbers["chezscheme"] == pytest.approx(numbers["guile"], rel=1e-11)

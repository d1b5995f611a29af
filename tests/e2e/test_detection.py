"""Detection as a property: on seeded random programs, it agrees with every release that takes one.

The programs mix forms whose meaning has changed with forms that only some releases had.
"""

import random

from migrating import code_of, migrate_copies

PROGRAMS = 60
RELEASES = [f"0.{minor}" for minor in range(1, 70)] + ["0.4.1", "0.25.2", "0.53.1", "0.55.2"]

# The steps that a program may have, with `~` for a draw and `@name` for a keyword.
STEPS = [
    "let half = 1 / 2",
    "let third = 1.0 / 3.0",
    "let large = mu > 1.0",
    "let unit = 2.0",
    "~ coin <- Bernoulli(@probs 0.5)\n    let shift = 1.5 * coin",
    "~ part <- ContinuousBernoulli(@probs 0.25)",
    "~ each : Row <- Normal(@loc mu, @scale 1.0)\n    let total = sum(each)",
    "~ weights : Row <- Dirichlet(@concentration 2.0)",
    "let odds = softmax(y)\n    ~ pick <- Categorical(@probs odds)",
    "let raw = exp(y)\n    ~ choice <- Categorical(@probs raw)",
    "let table = factor i : Row in 2.0",
]
EARLY_DECLARATIONS = [
    "quantale real",
    "algebra real",
    "latent w : Row -> Row",
    "space S : Euclidean(2)\nkernel k : S -> S ~ Normal",
    "space T : Euclidean(2)\ncontinuous c : T -> T ~ Normal",
]
LATE_DECLARATIONS = [
    "composition real as algebra",
    "composition real [level=algebra]",
    "morphism w : Row -> Row [role=latent]",
    "object S : Real 2\nmorphism k : S -> S [role=kernel] ~ Normal",
    "object T : Real 2\nmorphism c : T -> T ~ Normal",
    "object Twin : FinSet 3",
    "category A\nrule same(X) : X |- X",
    "index Peano = Zero | Next(Peano)",
]


def random_program(seed):
    choose = random.Random(seed)
    era = choose.choice(["early", "late", "late", "named"])
    steps = ["~ mu <- Normal(@loc 0.0, @scale 1.0)"]
    steps += ["observe y : Row <- Normal(@loc mu, @scale 1.0)"]
    steps += choose.sample(STEPS, choose.randint(0, 2))
    others = choose.sample(
        EARLY_DECLARATIONS if era == "early" else LATE_DECLARATIONS, choose.randint(0, 2)
    )
    body = "\n    ".join(steps).replace("~ ", "" if era == "early" else "sample ")
    for keyword in ("loc", "scale", "probs", "concentration"):
        body = body.replace(f"@{keyword} ", f"{keyword}=" if era == "named" else "")
    row = "object Row : 3" if era == "early" else "object Row : FinSet 3"
    return "\n".join([row, *others, "program p : Row -> Row", f"    {body}", "    return mu", ""])


def test_a_detected_release_means_what_any_other_possible_one_does(qvrbuild, tmp_path):
    sources = tmp_path / "sources"
    sources.mkdir()
    for seed in range(PROGRAMS):
        (sources / f"{seed}.qvr").write_text(random_program(seed))
    detected = migrate_copies(qvrbuild, sources, tmp_path / "detected")
    old = {name: file for name, file in detected.items() if file.text and file.release != "0.70"}
    refused = {name: set() for name, file in detected.items() if "release-ambiguous" in file.codes}
    compared = 0
    for release in RELEASES:
        for name, file in migrate_copies(qvrbuild, sources, tmp_path / release, release).items():
            if name in old and "release-mismatch" not in file.codes:
                assert code_of(file.text) == code_of(old[name].text), (name, release, file.codes)
                compared += 1
            if name in refused and "release-mismatch" not in file.codes:
                refused[name].add((code_of(file.text), *file.reasons))
    assert len(old) >= 10 and len(refused) >= 10 and compared >= 100
    # Nor does it ask where there is nothing to ask about.
    assert [name for name, outcomes in refused.items() if len(outcomes) < 2] == []

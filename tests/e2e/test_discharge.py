"""Refusals of code that an entry reaches through calls, as the commands give them."""

import pytest
from harness import TARGETS, errors_in
from sandbox import codes

SOURCE = """\
object Row : FinSet 2
handler host for Score : Real -> Real [implementation=foreign]
    add resumes 1

define toss(chance : Real) : Real !{random} =
    let heads <- perform random.sample[Bool](site("heads"), Bernoulli(chance))
    return real(heads)

define perhaps(chance : Real) : Real !{random} =
    if chance < 1.0 then
        toss(chance)
    else
        return 1.0

define hosted(chance : Real) : Real !{} =
    handle score with host in
        perform score.add(weight(chance))
        return chance

program always(chance : Real) : Row -> Row
    let side <- toss(chance)
    return side

program sometimes(chance : Real) : Row -> Row
    let side <- perhaps(chance)
    return side

program elsewhere(chance : Real) : Row -> Row
    let side <- hosted(chance)
    return side
"""


@pytest.mark.parametrize(
    ("entry", "targets", "feature", "line", "chain"),
    [
        ("always", ["stan"], "sample:discrete-latent", 6, "always -> toss"),
        ("sometimes", TARGETS, "conditional-sample", 6, "sometimes -> perhaps -> toss"),
        ("elsewhere", TARGETS, "foreign-handler", 16, "elsewhere -> hosted"),
    ],
)
def test_check_and_transpile_give_one_refusal(project, entry, targets, feature, line, chain):
    project.write("coin.qvr", f"{SOURCE}\nexport {entry}\n")
    project.json("check", "coin.qvr", status=0)
    for target in targets:
        checked = project.json("check", "coin.qvr", "--target", target, status=1)
        transpiled = project.json("transpile", "coin.qvr", "--to", target, status=1)
        assert errors_in(checked) == errors_in(transpiled)
        [refusal] = errors_in(checked)
        assert refusal["code"] == f"qiec:capability:{feature}:{entry}"
        assert refusal["line"] == line
        assert f"(reached through {chain})" in refusal["message"]


def test_what_the_entry_does_not_reach_blocks_nothing(project):
    project.write("coin.qvr", f"{SOURCE}\nexport always\n")
    assert codes(project.json("check", "coin.qvr", "--target", "numpyro", status=0)) == []


def test_a_stored_model_still_knows_its_calls(project):
    project.write("models/coin.qvr", f"{SOURCE}\nexport always\n")
    project.build("--no-check", "--target", "numpyro", status=0)
    [refusal] = errors_in(project.build("--no-check", "--target", "stan", status=1))
    assert "(reached through always -> toss)" in refusal["message"]

"""Fingerprints tell like densities apart, take linear time, and head each output."""

import re

import pytest
from diff_models import GRAMMAR, TRIALS, rules_of
from harness import TARGETS

SQUARE = """object Side : FinSet 3
program square(
    m : Tensor[Real]([Side, Side]),
    p : Tensor[Int]([Side]),
    q : Tensor[Int]([Side]),
) : Side -> Side
    sample u : Side <- Normal(loc=0.0, scale=1.0)
    let t = factor i : Side, j : Side in m[i, j] * u[i] + u[j]
    let big = sin(u * u + u) * sin(u - 1.5) + sin(u + 2.5) * sin(u * 3.5) + sin(u / 4.5) * u
    score used = sum(u[p] + u[q])
    score tried = VALUE
    return u
"""


def over(body):
    return f"sum(logsumexp(factor i : Side, j : Side in {body}))"


@pytest.mark.parametrize("lowers", [True, False])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (over("t[i, j]"), over("t[j, i]")),
        (over("t[i, i]"), over("t[j, j]")),
        (over("t[i, j] * m[i, j]"), over("t[i, j] * m[j, i]")),
        (over("big[i] - big[j]"), over("big[j] - big[i]")),
        (over("big[i] * big[j]"), over("big[i] * big[i]")),
        (over("big[p[i]] + u[j]"), over("big[p[j]] + u[i]")),
        (over("t[p[i], q[j]]"), over("t[q[i], p[j]]")),
        ("sum(big[p[q]])", "sum(big[q[p]])"),
        ("sum(u[p[0] - (p[0] - p[1])] * u)", "sum(u[p[0] - (q[0] - p[1])] * u)"),
        ("fold(u, 0.0, a -> b -> 0.5 * a + b)", "fold(u, 0.0, a -> b -> 0.5 * b + a)"),
        (
            "fold(u, 0.0, a -> b -> fold(u, b, c -> d -> c * d + a))",
            "fold(u, 0.0, a -> b -> fold(u, b, c -> d -> a * d + c))",
        ),
        ("u[0] + 1e20 + u[1] - 1e20", "u[0] + 1e20 - 1e20 + u[1]"),
    ],
)
def test_densities_that_look_alike_have_other_fingerprints(diff, old, new, lowers):
    source = SQUARE.replace("VALUE", old)
    if not lowers:
        steps = (
            "    let chart = parse(Talk, text)\n    score fit = chart.goal_weight()\n    return u"
        )
        source = GRAMMAR.partition("program")[0] + source.replace("    return u", steps)
    assert rules_of(diff(source, {old: new})) == "score-changed"


def doubling(count):
    """Written out, the last let would have 2 ** count terms, each at its own chain of gathers."""
    lets = "".join(f"    let v{i + 1} = v{i}[left] * v{i} - v{i}[right]\n" for i in range(count))
    return (
        "object Row : FinSet 5\n"
        "program deep(left : Tensor[Int]([Row]), right : Tensor[Int]([Row])) : Row -> Row\n"
        f"    sample v0 : Row <- Normal(loc=0.0, scale=1.0)\n{lets}"
        f"    observe y : Row <- Normal(loc=v{count}, scale=1.0)\n    return v0\n"
    )


def test_lets_are_substituted_without_being_written_out(diff):
    assert diff(doubling(3000), {"v1500": "halfway"}) == []
    (change,) = diff(doubling(3000), {"v7[left]": "v7[right]"})
    assert change["message"].startswith("the value of `v8` went")


def test_a_long_chain_of_calls_costs_nothing_where_it_is_untouched(diff):
    chain = "".join(
        f"define f{i}(x : Real) : Real !{{}} =\n    let y <- f{i + 1}(x)\n    return y + 1.0\n"
        for i in range(5000)
    )
    source = f"{chain}define f5000(x : Real) : Real !{{}} =\n    return x\n"
    changes = diff(source, {"f2(x)\n    return y + 1.0": "f2(x)\n    return y + 2.0"})
    assert [change["entry"] for change in changes] == ["f0", "f1"]


@pytest.mark.parametrize("target", TARGETS)
def test_each_output_names_the_fingerprint_of_the_schema(qvrbuild, tmp_path, target):
    (tmp_path / "model.qvr").write_text(TRIALS)
    schema = qvrbuild("schema", "model.qvr", cwd=tmp_path, status=0).json
    output = qvrbuild("transpile", "--to", target, "model.qvr", cwd=tmp_path, status=0).stdout
    found = re.findall(r"(?m)^(?:#|//|;;) Fingerprint: (\w+)$", "\n".join(output.split("\n")[:2]))
    assert found == [schema["qvrbuild"]["entries"]["pooled"]["fingerprint"]]

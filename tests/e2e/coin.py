"""A model, and a runtime that scores it, for the tests of `verify` that have no real one."""

COIN = """\
object Toss : FinSet 3
object Chance : Real 1

program coin : Toss -> Chance
    sample bias <- Beta(concentration1=2.0, concentration0=2.0)
    observe heads : Toss <- Bernoulli(probs=bias)
    return bias
"""

# Stands in for Python with NumPyro, and scores COIN in closed form.
CLOSED_FORM = """
import json, math, pathlib, sys
for job in map(pathlib.Path, sys.argv[4:]):
    heads = sum(json.loads((job / "data.json").read_text())["heads"])
    lines = []
    for number in range(len(list(job.glob("point-*.json")))):
        bias = json.loads((job / f"point-{number}.json").read_text())["bias"]
        lines.append(f"{math.log(6 * bias ** (1 + heads) * (1 - bias) ** (4 - heads))}\\n")
    (job / "densities").write_text("".join(lines))
    (job / "sites").write_text("bias\\n")
    bias = json.loads((job / "point-0.json").read_text())["bias"]
    (job / "gradient").write_text(f"bias {(1 + heads) / bias - (4 - heads) / (1 - bias)}\\n")
    (job / "draw").write_text("bias 0.25\\n")
"""

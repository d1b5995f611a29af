"""Prints, as JSON, what Quivers makes of each source named: its output, or null if it refuses.

Quivers 0.25.2 has no open axis, matrix of data, `cumsum` or `logits`, so they are written out.
"""

import json
import sys
from pathlib import Path

from quivers.dsl.parser import parse
from quivers.transpile import UnsupportedConstruct, transpile

REWORDINGS = {
    "FinSet _": f"FinSet {sys.argv[1]}",
    "(x : Tensor[Real]([Row, Feature]))": "",
    "matmul(x, slope)": " + ".join(f"slope[{k}] * x{k}" for k in range(5)),
    "cumsum(concat([first], gap))": "[first, first + gap[0], first + gap[0] + gap[1], "
    "first + gap[0] + gap[1] + gap[2]]",
    "logits=log_odds": "probs=chance",
    "log_odds = log_mean - log(dispersion)": "chance = sigmoid(log_mean - log(dispersion))",
}


def output(path, target):
    source = Path(path).read_text()
    for ours, theirs in REWORDINGS.items():
        source = source.replace(ours, theirs)
    try:
        return transpile(parse(source), target=target).decode()
    except UnsupportedConstruct:
        return None


outputs = {
    target: {Path(path).stem: output(path, target) for path in sys.argv[2:]}
    for target in ("stan", "numpyro")
}
json.dump(outputs, sys.stdout)

"""The model that the tests of `data` share, and data that fits it."""

import json

ORCHARD = """\
object Tree : FinSet _
object Soil : {clay, loam, sand}
object Block : FinSet _
object Trait : {height, girth}
object Out : Real 1

program orchard(x : Tensor[Real]([Tree, Trait]), prior : Real) : Tree -> Out
    sample by_soil : Soil <- Normal(loc=0.0, scale=prior)
    sample by_block : Block <- Normal(loc=0.0, scale=1.0)
    sample slope : Trait <- Normal(loc=0.0, scale=1.0)
    let level = by_soil[soil] + by_block[block] + matmul(x, slope)
    observe weight : Tree <- LogNormal(loc=level, scale=error)
    observe ripe : Tree <- Binomial(total_count=picked, logits=level)
    observe pruned : Tree <- Bernoulli(logits=level)
    return slope
"""

TREES = {
    "x": [[0.5, -1.0], [1.25, 0.0], [-0.75, 2.0]],
    "prior": 1.5,
    "soil": [2, 0, 1],
    "block": [0, 1, 1],
    "error": [0.5, 0.5, 0.5],
    "picked": [10, 8, 5],
    "weight": [1.5, 2.25, 0.125],
    "ripe": [3, 8, 0],
    "pruned": [True, False, True],
}

TREES_CSV = """\
height,girth,prior,soil,block,error,picked,weight,ripe,pruned
0.5,-1,1.5,sand,0,0.5,10,1.5,3,TRUE
1.25,0,1.5,clay,1,0.5,8,2.25,8,FALSE
-0.75,2,1.5,loam,1,0.5,5,0.125,0,TRUE
"""


def program(*steps, header="", objects=""):
    """A module over open rows, whose program has these steps and returns nothing of note."""
    lines = "".join(f"    {step}\n" for step in steps)
    return (
        f"object Row : FinSet _\nobject Out : Real 1\n{objects}"
        f"program p{header} : Row -> Out\n{lines}    let done = 0.0\n    return done\n"
    )


def faults(result):
    """(code, file, line, column, message) of each diagnostic."""
    keys = ["code", "file", "line", "column", "message"]
    return [tuple(found[key] for key in keys) for found in result.json["diagnostics"]]


def printed(result):
    return json.loads(result.json["text"])

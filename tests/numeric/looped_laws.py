"""Each row of the family catalogue as the latent of a scan, whose law follows the state."""

import laws
import numpy as np
from own_models import Model

VISITS = [[0.3], [-0.6]]
# These cannot be scaled and stay valid.
FIXED = ("total_count", "reference", "breaks", "controls")


def one_of_each_row():
    rows = {}
    for law in [*laws.CONTINUOUS, *laws.ATOMIC, *laws.DISCRETE, *laws.VECTOR]:
        rows.setdefault("_".join([law.family, *law.arguments]), law)
    return rows


def cell_of(law, plated):
    """Its first free parameter follows the state and, if it is a plated number, the row too."""
    moving = next(name for name in law.arguments if name not in FIXED)
    steps = ["let sway = 0.95 + 0.04 * tanh(before[0])"]
    for name, value in law.arguments.items():
        text = repr(np.asarray(value).tolist())
        if name == moving:
            by_row = plated == "by_row" and np.ndim(value) == 0
            scale = "factor r : Row in (sway - 0.01 * real(r))" if by_row else "sway"
            text = f"{scale} * {text}"
        steps.append(f"let {name}_given = {text}")
    arguments = ", ".join(f"{name}={name}_given" for name in law.arguments)
    axes = ", ".join(f"Axis{size}" for size in law.shape)
    options = f" [over=[{axes}]]" if axes else ""
    steps.append(f"sample z{' : Row' if plated else ''} <- {law.family}({arguments}){options}")
    total = "real(z)" if is_discrete(law) else "z"
    for _ in range(len(law.shape) + bool(plated)):
        total = f"sum({total})"
    return [*steps, f"let after = push + tanh({total})", "return after"]


def is_discrete(law):
    counts = ("OneHotCategorical", "Multinomial", "DirichletMultinomial")
    return law.family in counts or any(law is each for each in laws.DISCRETE)


def looped(name, law, plated):
    """`plated` is None, "shared" or "by_row"."""
    cell = "".join(f"    {step}\n" for step in cell_of(law, plated))
    source = f"""\
object Row : FinSet 4
object Axis2 : FinSet 2
object Axis3 : FinSet 3
object Level : Real 1
program cell(push, before) : Level * Level -> Level
{cell}define walk = scan(cell)
program looped(pushes) : Level -> Level
    sample last <- walk
    return last
export looped
"""
    return Model(f"looped/{name}_{plated or 'single'}", source, "looped", {"pushes": VISITS})


def looped_models(*platings):
    rows = one_of_each_row().items()
    return [looped(name, law, plated) for name, law in rows for plated in platings]

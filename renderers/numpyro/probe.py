"""The NumPyro probe: see renderers/probe.h.

The log density is compiled whole, with the latents traced and the data fixed, as NUTS does it.
That is also several times faster than letting JAX compile each operation by itself.
"""

import itertools
import json
import os
import runpy
import sys
import traceback
from pathlib import Path
from typing import Any

# JAX reads these as it is imported. A density is evaluated too few times to be worth optimising.
os.environ["JAX_PLATFORMS"] = "cpu"
os.environ["JAX_TRACEBACK_FILTERING"] = "off"
os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = "1"

try:
    import jax
    import numpy as np
    import numpyro
    from numpyro.infer.util import log_density
except ModuleNotFoundError:
    Path("absent").write_text(
        f"wanted NumPyro, which `{sys.executable}` does not have; "
        "install it, or set QVRBUILD_PYTHON to a Python that has it",
        encoding="utf-8",
    )
    sys.exit()


def read_arrays(path: Path) -> dict[str, Any]:
    values = json.loads(path.read_text(encoding="utf-8"))
    return {
        name: np.asarray(value) if isinstance(value, list) else value
        for name, value in values.items()
    }


def score(job: Path) -> None:
    model = runpy.run_path(str(job / "model.py"))["model"]
    data = read_arrays(job / "data.json")

    def log_joint(latents: dict[str, Any]) -> Any:
        # Seeded, so that a latent which was not supplied is drawn and then named in `sites`.
        seeded = numpyro.handlers.seed(model, rng_seed=0)
        density, trace = log_density(seeded, (), data, latents)
        sites = [
            f"{name}\n"
            for name, site in trace.items()
            if site["type"] == "sample" and not site["is_observed"]
        ]
        (job / "sites").write_text("".join(sites), encoding="utf-8")
        return density

    compiled = jax.jit(log_joint)
    with (job / "densities").open("w", encoding="utf-8") as densities:
        points = (job / f"point-{number}.json" for number in itertools.count())
        for point in itertools.takewhile(Path.exists, points):
            print(repr(float(compiled(read_arrays(point)))), file=densities)


def main() -> None:
    numpyro.enable_x64()
    for job in map(Path, sys.argv[3:]):
        try:
            score(job)
        except Exception as error:
            message = "".join(traceback.format_exception_only(error))
            (job / "log").write_text(message, encoding="utf-8")


main()

"""Runs the `jags` program as its user would."""

import subprocess


class Stopped(Exception):
    pass


def run_chain(jags, model, data, *commands, modules=()):
    """A seeded chain, whose CODA files go beside the model. `data` is a text."""
    folder = model.parent
    (folder / "data").write_text(data)
    (folder / "seed").write_text('".RNG.name" <- "base::Super-Duper"\n".RNG.seed" <- 1\n')
    script = [f"load {module}" for module in modules]
    script += [f"model in {model.name}", 'data in "data"', "compile", 'parameters in "seed"']
    (folder / "script").write_text("\n".join([*script, "initialize", *commands, "coda *", ""]))
    done = subprocess.run(
        [jags, "script"], cwd=folder, capture_output=True, text=True, timeout=300, check=False
    )
    if done.returncode != 0:
        raise Stopped(" ".join((done.stdout + done.stderr).split()))


def monitored(folder):
    """The draws of every monitored node, one node after another."""
    return [float(word) for word in (folder / "CODAchain1.txt").read_text().split()[1::2]]

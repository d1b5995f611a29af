"""Runs the harnesses that stand beside $QVRBUILD. `./dev fuzz` builds them and starts this."""

import argparse
import hashlib
import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent))

import seeds  # noqa: E402
from harness import BINARY  # noqa: E402


class Harness(NamedTuple):
    name: str
    runs: int  # of the short pass, seeds included
    most_bytes: int


HARNESSES = [
    Harness("source", 1000, 16384),
    Harness("old_source", 600, 8192),
    Harness("records", 3000, 16384),
    Harness("data", 2000, 8192),
    Harness("project", 3000, 2048),
]
LIMITS = ["-timeout=20", "-rss_limit_mb=2048"]
ENVIRONMENT = {"UBSAN_OPTIONS": "print_stacktrace=1", **os.environ}


def write_seeds(folder, inputs):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for content in inputs:
        (folder / hashlib.sha1(content).hexdigest()).write_bytes(content)


def write_dictionary(path, words):
    quoted = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in sorted(words))
    path.write_text("".join(f'"{word}"\n' for word in quoted))


def start(harness, folder, *arguments, **environment):
    """Whether it found nothing. Its log is shown only if it did."""
    log = folder / "log"
    command = [BINARY.parent / f"fuzz_{harness.name}", *LIMITS, f"-artifact_prefix={folder}/"]
    with log.open("w") as stream:
        done = subprocess.run(
            [*command, *arguments],
            cwd=folder,
            env=ENVIRONMENT | environment,
            stdout=stream,
            stderr=stream,
            check=False,
        )
    if done.returncode != 0:
        print(*log.read_text(errors="replace").splitlines()[-80:], f"from {log}", sep="\n")
    return done.returncode == 0


def fuzz(harness, options, extra):
    began = time.monotonic()
    folder = BINARY.parent.parent / "fuzz" / harness.name

    def some(items, most=8):
        is_short = options.minutes is None and len(items) > most
        return random.Random(options.seed).sample(items, most) if is_short else items

    made = getattr(seeds, harness.name)(some)
    inputs = sorted(
        {each.encode(errors="replace") if isinstance(each, str) else each for each in made}
    )
    if options.minutes is None:
        extent = [f"-runs={harness.runs}", f"-seed={options.seed}", "-reload=0"]
    else:
        (folder / "corpus").mkdir(parents=True, exist_ok=True)
        extent = [
            f"-max_total_time={round(60 * options.minutes)}",
            "-entropic_scale_per_exec_time=1",
            "corpus",
        ]
    write_seeds(folder / "seeds", some(inputs, harness.runs // 4))
    write_dictionary(folder / "words", seeds.words(harness.name))

    found = sorted(HERE.glob(f"found/{harness.name}/*"))
    if found and not start(harness, folder, *found, QVRBUILD_FUZZ_EVERY_WAY="1"):
        return False
    # After a few changes in a row, nearly every input is turned away at once.
    flags = [
        "-dict=words",
        "-mutate_depth=2",
        "-print_funcs=0",
        f"-max_len={harness.most_bytes}",
        *extent,
        "seeds",
        *extra,
    ]
    if not start(harness, folder, *flags):
        return False
    last = [
        line
        for line in (folder / "log").read_text(errors="replace").splitlines()
        if line.startswith("#") and "cov:" in line
    ][-1]
    print(f"{harness.name:11}{time.monotonic() - began:5.0f} s  {' '.join(last.split()[:6])}")
    return True


def main():
    parser = argparse.ArgumentParser(
        prog="./dev fuzz", epilog="Flags and folders after -- go to libFuzzer."
    )
    names = [harness.name for harness in HARNESSES]
    parser.add_argument("names", nargs="*", metavar="HARNESS", help=", ".join(names))
    parser.add_argument("--minutes", type=float, help="run each this long, and keep its corpus")
    parser.add_argument("--seed", type=int, default=1, help="of the short pass")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    for name in set(options.names) - set(names):
        parser.error(f"no harness is called {name}")
    chosen = [harness for harness in HARNESSES if harness.name in (options.names or names)]
    results = [fuzz(harness, options, sys.argv[split + 1 :]) for harness in chosen]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

"""A project in a temporary folder, and the small models that the end-to-end tests put in it."""

import os
import shlex
import sys

from harness import run_qvrbuild

PROJECT = "targets: [stan, numpyro]\nmodules:\n  - models/**/*.qvr\n"
OTHER_TOOLS = [f"QVRBUILD_{name}" for name in ("JAGS", "JULIA", "SCHEME", "WEBPPL")]


def model(scale=1.0):
    """Each scale gives other outputs."""
    return f"""\
object Row : FinSet 3
object Value : Real 1

program level : Row -> Value
    sample mu <- Normal(loc=0.0, scale={scale})
    let doubled = 2.0 * mu
    observe y : Row <- Normal(loc=doubled, scale=1.0)
    return mu

export level
"""


# Its fifth line has a site that nothing uses.
WARNED = model(7.0).replace(
    "    sample mu", "    sample spare <- Normal(loc=0.0, scale=1.0)\n    sample mu"
)
# Its sixth line is not QVR.
BROKEN = model().replace("2.0 * mu", "2.0 * * mu")
# Its fifth line has a latent that NumPyro takes and Stan cannot.
DISCRETE = model().replace("Normal(loc=0.0, scale=1.0)", "Poisson(rate=3.0)")
TWO_PROGRAMS = model(1.5) + model(2.5).split("\n\n")[1].replace("level", "other") + "\n"

# Stands in for stanc, and logs each start. It rejects the number 666 in stanc's own words.
FAKE_STANC = """\
echo "$1" >> "$0.log"
if [ "$1" = --version ]; then echo "stanc3 v{version}"; exit; fi
if grep -q 666 "$2"; then
    line=$(grep -n -m 1 666 "$2" | cut -d : -f 1)
    echo "Semantic error in '$2', line $line, column 3 to column 4:"
    printf '   ------\\n  excerpt\\n   ------\\n\\nAn unlucky\\nnumber.\\n'
    exit 1
fi
"""


def codes(result):
    return [diagnostic["code"] for diagnostic in result.json["diagnostics"]]


def places(result):
    return [(d["file"], d["line"], d["column"]) for d in result.json["diagnostics"]]


def totals(result):
    """The counts of `all --format json` that are not zero."""
    keys = ["compiled", "cached", "written", "removed", "refused"]
    return {key: result.json[key] for key in keys if result.json[key]}


def write_models(project, count, first=1.5):
    for index in range(count):
        project.write(f"models/m{index}.qvr", model(first + index))


def tree(root):
    """What each file and link below the folder holds."""
    return {
        str(path.relative_to(root)): os.readlink(path) if path.is_symlink() else path.read_bytes()
        for path in sorted(root.rglob("*"))
        if (path.is_file() or path.is_symlink()) and ".git" not in path.parts
    }


class Sandbox:
    """Its tools are its own, so that a test does not depend on what is installed."""

    def __init__(self, folder):
        self.folder = folder
        self.root = folder / "project"
        self.out = self.root / "qvr-out"
        self.store = self.root / ".qvr-cache/store-2.sqlite"
        self.scratch = folder / "scratch"
        self.scratch.mkdir(parents=True)
        self.env = {
            **dict.fromkeys(OTHER_TOOLS, "absent"),
            **dict.fromkeys(f"QVRBUILD_CACHE_{name}" for name in ("DIR", "SIZE", "READ_ONLY")),
            "QVRBUILD_PYTHON": sys.executable,
            "TMPDIR": self.scratch,
        }
        self.install_stanc("1.0")
        self.write("project.yaml", PROJECT)

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def script(self, name, body):
        path = self.folder / name
        path.write_text("#!/bin/sh\n" + body)
        path.chmod(0o755)
        return path

    def install_stanc(self, version):
        self.env["QVRBUILD_STANC"] = self.script("stanc", FAKE_STANC.format(version=version))

    def spy_on(self, setting, program, before=""):
        """Has a tool started through a script that logs it and first runs `before`."""
        body = f'echo "$1" >> "$0.log"\n{before}\nexec {shlex.quote(str(program))} "$@"\n'
        self.env[setting] = self.script(setting, body)

    def starts(self, name):
        """The first argument of each start of a logging script, since this was last asked."""
        log = self.folder / f"{name}.log"
        lines = log.read_text().splitlines() if log.exists() else []
        log.unlink(missing_ok=True)
        return lines

    def environment(self):
        """For starting the binary in some other way than `run`."""
        merged = {**os.environ, **self.env}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def run(self, *arguments, status=0, cwd="."):
        return run_qvrbuild(*arguments, cwd=self.root / cwd, env=self.env, status=status)

    def json(self, *arguments, status=0):
        return self.run("--format", "json", *arguments, status=status)

    def build(self, *arguments, status=0):
        return self.json("all", *arguments, status=status)

    def files(self):
        """The bytes of every file in the output folder, by name."""
        paths = sorted(path for path in self.out.rglob("*") if path.is_file())
        return {str(path.relative_to(self.out)): path.read_bytes() for path in paths}

    def outputs(self):
        return sorted(name for name in self.files() if not name.startswith("."))

    def stamps(self):
        """What any write in the project would change."""
        statuses = {path: path.lstat() for path in self.root.rglob("*")}
        return {path: (s.st_ino, s.st_mtime_ns, s.st_ctime_ns) for path, s in statuses.items()}

"""A project in a real git repository, which no setting of the user's or the system's reaches."""

import copy
import os
import re
import subprocess

from sandbox import Sandbox

GIT_SETTINGS = {
    **dict.fromkeys(name for name in os.environ if name.startswith("GIT_")),
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ALLOW_PROTOCOL": "file",
    "GIT_AUTHOR_NAME": "A",
    "GIT_AUTHOR_EMAIL": "a@example.org",
    "GIT_COMMITTER_NAME": "A",
    "GIT_COMMITTER_EMAIL": "a@example.org",
    "QVRBUILD_GIT": None,
}

GRAMMAR = """\
object Word : FinSet 2

deduction Pairs : Word -> Word [semiring=LogProb, start=S]
    atoms span, S, T, leaf
    rule pair : span(I, K, S), span(K, J, S) |- span(I, J, S)
    lexicon from "words.tsv"
"""
WORDS = "a\tS\tleaf\nb\tS\tleaf\n"
OTHER_WORDS = "a\tS\tleaf\nb\tT\tleaf\n"


def impacts(result):
    return {module["name"]: module["impact"] for module in result.json["modules"]}


def changes(result):
    return [change for module in result.json["modules"] for change in module["changes"]]


def rules(result):
    return [change["rule"] for change in changes(result)]


def change_of(result, rule):
    (change,) = [change for change in changes(result) if change["rule"] == rule]
    return change


class Repository(Sandbox):
    def __init__(self, folder):
        super().__init__(folder)
        self.env |= {**GIT_SETTINGS, "GIT_CEILING_DIRECTORIES": folder}
        self.git("init", "-q", "-b", "main")

    def shell(self, command, cwd=".", stdin=""):
        done = subprocess.run(
            command,
            shell=isinstance(command, str),
            cwd=self.root / cwd,
            env=self.environment(),
            input=stdin,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            check=False,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def git(self, *arguments, **options):
        return self.shell(["git", *map(str, arguments)], **options)

    def commit(self, files=None, message="a change"):
        """Commits all that is there, after writing `files` and removing those that are None."""
        for name, text in (files or {}).items():
            if text is None:
                (self.root / name).unlink()
            else:
                self.write(name, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def link(self, name, target):
        (self.root / name).unlink(missing_ok=True)
        (self.root / name).symlink_to(target)

    def at(self, name):
        """The same tools, in another folder beside this one."""
        other = copy.copy(self)
        other.root = self.folder / name
        other.env = dict(self.env)
        return other

    def clone(self, *options):
        self.git("config", "uploadpack.allowFilter", "true")
        self.git("clone", "-q", *options, self.root.as_uri(), self.folder / "clone")
        return self.at("clone")

    def diff(self, *arguments, status=0, cwd="."):
        return self.run("diff", "--format", "json", *arguments, status=status, cwd=cwd)

    def refused(self, *arguments, code):
        """The message of a `diff` that cannot be made, and that so gives no impact."""
        result = self.diff(*arguments, status=2)
        assert "impact" not in result.json
        (diagnostic,) = result.json["diagnostics"]
        assert diagnostic["code"] == code
        return diagnostic["message"]

    def obey(self, message):
        """Runs the first git command that the message gives."""
        return self.shell(re.search(r"`(git [^`]*)`", message)[1])

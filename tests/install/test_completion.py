"""The installed completions, by pressing Tab in a real shell on a terminal."""

import os
import pty
import re
import select
import shlex
import subprocess

import pytest
from installing import ENVIRONMENT, commands, run

# In place of the program, a function shows the arguments that the line came to.
SHOW = "qvrbuild() { printf '<%s>' \"$@\"; }; PS1='rea''dy%% '"
ZSH = "unsetopt auto_list auto_menu; bindkey -e; autoload compinit"
SETUPS = {
    "bash": "source {share}/bash-completion/completions/qvrbuild",
    "zsh": f"fpath+=({{share}}/zsh/site-functions); {ZSH}; compinit -u -D",
    "zsh, sourced": f"{ZSH}; compinit -u -D; source <({{share}}/../bin/qvrbuild completion zsh)",
}


class Terminal:
    def __init__(self, command, folder):
        self.descriptor, other_end = pty.openpty()
        self.process = subprocess.Popen(
            ["setsid", "--ctty", "--wait", *command],
            cwd=folder,
            env={**ENVIRONMENT, "HOME": str(folder), "TERM": "vt100", "INPUTRC": os.devnull},
            **dict.fromkeys(("stdin", "stdout", "stderr"), other_end),
        )
        os.close(other_end)

    def enter(self, keys):
        os.write(self.descriptor, keys.encode() + b"\n")
        shown = b""
        while not re.search(rb"\n.*ready%", shown, re.DOTALL):
            assert select.select([self.descriptor], [], [], 60)[0], shown
            shown += os.read(self.descriptor, 65536)
        return shown.decode()

    def completes(self, keys):
        shown = self.enter(f"qvrbuild {keys}")
        assert not re.search(r"_arguments|_qvrbuild|bash:", shown), shown
        return re.findall(r"<([^<>]*)>", shown)

    def close(self):
        os.close(self.descriptor)
        self.process.wait()


@pytest.fixture(scope="module", params=SETUPS)
def shell(request, prefix, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shell")
    (folder / "place").mkdir()
    for name in ("plain.qvr", "my $model.qvr", "place/inner.qvr"):
        (folder / name).touch()
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.com"]
    run(*git, "init", "--initial-branch=trunk", cwd=folder)
    run(*git, "commit", "--allow-empty", "--message=Start", cwd=folder)
    command = ["bash", "--norc", "-i"] if request.param == "bash" else ["zsh", "-f", "-i"]
    terminal = Terminal(command, folder)
    setup = SETUPS[request.param].format(share=shlex.quote(f"{prefix}/share"))
    terminal.enter(f"{setup}; {SHOW}")
    yield terminal
    terminal.close()


@pytest.mark.parametrize(
    ("keys", "line"),
    [
        ("transp\t", "transpile"),
        ("wor\t", "wor"),
        ("nin\t", "ninja"),
        ("--vers\t", "--version"),
        ("-C place transp\t", "-C place transpile"),
        ("--directory=place transp\t", "--directory=place transpile"),
        ("-C pla\tX", "-C place/X"),
        ("all --target num\t", "all --target numpyro"),
        ("all --target=num\t", "all --target=numpyro"),
        (
            "all --format=json --target stan --target we\t",
            "all --format=json --target stan --target webppl",
        ),
        ("all --format te\t", "all --format text"),
        ("all --format sa\t", "all --format sarif"),
        ("all -j plai\t", "all -j plai"),
        ("all --no-check plai\t", "all --no-check plain.qvr"),
        ("migrate --to sta\t", "migrate --to sta"),
        ("transpile --generate log\t", "transpile --generate log-lik"),
        ("transpile -o plai\t", "transpile -o plain.qvr"),
        ("transpile --output=plai\t", "transpile --output=plain.qvr"),
        ("dump --stage q\t", "dump --stage qiec"),
        ("check my\t place/i\t", "check 'my $model.qvr' place/inner.qvr"),
        ("check -- --tar\t", "check -- --tar"),
        ("diff tru\t HE\t", "diff trunk HEAD"),
        ("diff plai\t --fail-on br\t", "diff plain.qvr --fail-on breaking"),
        ("diff --format ma\t", "diff --format markdown"),
        ("cache sta\t", "cache stats"),
        ("cache merge pla\tX", "cache merge place/X"),
        ("targets plai\t", "targets plai"),
    ],
)
def test_a_line(shell, keys, line):
    assert shell.completes(keys) == shlex.split(line)


def test_every_command_and_option_of_the_help(shell):
    def shortened(word, rivals):
        is_unique = not any(other.startswith(word[:-1]) for other in set(rivals) - {word})
        return word[:-1] + "\t" if is_unique else word

    table = commands()
    for name, options in table.items():
        for option in options:
            words = shell.completes(f"{shortened(name, table)} {shortened(option, options)}")
            assert [word.rstrip("=") for word in words] == [name, option]


def test_another_shell_is_refused(binary):
    assert "wanted `bash` or `zsh`, found `fish`" in run(binary, "completion", "fish", fails=True)

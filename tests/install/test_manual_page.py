"""The installed page, through two formatters."""

import re

import pytest
from installing import commands, rows, run


@pytest.fixture(scope="module")
def page(prefix):
    return prefix / "share/man/man1/qvrbuild.1"


@pytest.fixture(scope="module")
def shown(page):
    return run("groff", "-man", "-Tutf8", "-P-cbou", "-rLL=300n", page)


def test_no_formatter_warns(page):
    assert run("mandoc", "-Tlint", "-Wwarning", page) == ""
    assert run("groff", "-man", "-Tutf8", "-ww", "-z", page) == ""


def test_each_command_has_its_options_and_examples(shown, binary):
    parts = re.split(r"(?m)^ {3}(\S+)$", shown)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    table = commands()
    assert list(sections) == list(table)
    common = parts[0].partition("\nOPTIONS\n")[2]
    for name, options in table.items():
        listed = re.findall(r"(?m)^ {7}(?:-\w, )?(--[a-z-]+)", common + sections[name])
        assert sorted(listed) == sorted(options)
        for example in rows(run(binary, name, "--help"), "Examples"):
            assert example.strip().split("  ")[0] + "\n" in sections[name]


def test_each_setting_that_the_program_reads_is_there(shown, root):
    text = "".join(path.read_text() for path in root.glob("qvrbuild/**/*.[ch]"))
    settings = set(re.findall(r'"(QVRBUILD_[A-Z_]+)"', text)) | {"QVRBUILD_STANC", "CMDSTAN"}
    assert settings <= set(shown.partition("\nENVIRONMENT\n")[2].split())


def test_a_packager_fixes_its_date(binary):
    page = run(binary, "manual", env={"SOURCE_DATE_EPOCH": "86400"})
    assert page.startswith(".TH QVRBUILD 1 1970-01-02 ")

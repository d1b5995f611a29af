"""project.yaml: its keys, its faults, and the names that it gives."""

import os
import shutil

import pytest
from sandbox import PROJECT, TWO_PROGRAMS, Sandbox, codes, model, places

FAULTS = [
    ("target: [stan]\nmodules: []", "project-unknown-key", 1, 1, "did you mean `targets`?"),
    ("modules:\n  - pth: a.qvr", "project-unknown-key", 2, 5, "did you mean `path`?"),
    ("modules: []\nentry: e", "project-unknown-key", 2, 1, "item of `modules`"),
    ("modules: [{path: a, out: o}]", "project-unknown-key", 1, 21, "top level"),
    ("modules: []\nout: a\nout: b", "project-repeated-key", 3, 1, "twice"),
    ("name: x", "project-missing-key", 1, 1, "`modules`"),
    ("modules:\n  - name: x", "project-missing-key", 2, 5, "`path`"),
    ("", "project-bad-value", 1, 1, "found nothing"),
    ("- a.qvr", "project-bad-value", 1, 1, "found a list"),
    ("modules: [[a]]", "project-bad-value", 1, 11, "a path or a glob"),
    ("name: éé\r\nmodules: [é, {path: é, checks: no}]", "project-bad-value", 2, 32, "`off`"),
    ("\ufeffmodules: []\non-refusal: [warn]", "project-bad-value", 2, 13, "`error` or `warn`"),
    ("modules: [{path: a, name: ../x}]", "project-bad-value", 1, 27, "inside"),
    ("modules: []\ngenerate: [all]", "project-bad-value", 2, 12, "`log-lik`"),
    ("modules: []\ntargets: [stan, numpiro]", "unknown-target", 2, 17, "did you mean `numpyro`?"),
    ("modules: []\nlanguage: 0.71", "unknown-language", 2, 11, "up to 0.70"),
    ("modules: []\nlanguage: latest", "unknown-language", 2, 11, "0.70"),
    ("modules:\n\t- a.qvr", "project-syntax", 2, 1, "not tabs"),
    ("```yaml\nmodules: []", "project-syntax", 1, 1, "remove it"),
    ("modules:\n  - **/*.qvr", "project-syntax", 2, 6, "quotes around a glob"),
    ("modules: []\n---\nmodules: []", "project-syntax", 2, 1, "second"),
    (b"name: caf\xe9\nmodules: []", "project-syntax", 1, 11, "UTF-8"),
    ("modules: " + "[" * 200_000, "project-too-deep", 1, 109, "100"),
    ("modules: [" + "a/" * 200_000 + "*]", "project-bad-value", 1, 11, "4096 bytes"),
    ("modules: []\nout: " + "a/" * 2049, "project-bad-value", 2, 6, "4096 bytes"),
    ("modules: [{path: a, name: x}, {path: b, name: x}]", "repeated-module", 1, 38, "`x`"),
]


@pytest.mark.parametrize("fault", FAULTS, ids=[fault[1] for fault in FAULTS])
def test_a_fault_is_located_and_nothing_is_built(empty, fault):
    text, code, line, column, words = fault
    empty.write("project.yaml", text)
    result = empty.build(status=2)
    assert (codes(result), places(result)) == ([code], [("project.yaml", line, column)])
    assert words in result.json["diagnostics"][0]["message"]
    assert not empty.out.exists()


def test_one_run_shows_every_fault_and_keeps_the_outputs(built):
    built.write("project.yaml", "checks: maybe\nmodule: []\n")
    assert codes(built.build(status=2)) == ["project-bad-value", "project-unknown-key"]
    assert len(built.outputs()) == 6


def test_every_key_and_override(project):
    project.write("legacy/two.qvr", TWO_PROGRAMS)
    project.write("y.json", '{"y": [1, 2, 3]}')
    project.write(
        "project.yaml",
        """\
name: pricing
language: "0.70"
targets: [numpyro, stan]
out: generated/
on-refusal: error
checks: auto
generate: []
modules:
  - {path: models/b.qvr, targets: &python [numpyro]}
  - models/**/*.qvr
  - models
  - {path: legacy/two.qvr, name: first, targets: *python, language: v0.70.0}
  - path: legacy/two.qvr
    name: second
    targets: [stan]
    entry: other
    data: y.json
    save: [doubled]
""",
    )
    project.build("--deny-warnings")
    project.out = project.root / "generated"
    assert project.outputs() == [
        "numpyro/first.py",
        "numpyro/models/a.py",
        "numpyro/models/b.py",
        "schema/first.json",
        "schema/models/a.json",
        "schema/models/b.json",
        "schema/second.json",
        "stan/models/a.stan",
        "stan/second.stan",
    ]
    assert b"2.5" in project.files()["stan/second.stan"]


def test_the_project_is_found_from_below_or_by_option(project, qvrbuild):
    project.write("models/c.qvr", "nonsense")
    assert project.run("all", cwd="models", status=1).stderr.startswith("../models/c.qvr:1:")
    assert len(project.outputs()) == 6
    result = qvrbuild("-C", project.root, "check", cwd=project.scratch, status=1)
    assert result.stderr.startswith("models/c.qvr:1:")
    assert "error[project-missing]" in qvrbuild("all", cwd=project.scratch, status=2).stderr


def test_the_language_option_overrides_the_key(project):
    project.write("project.yaml", PROJECT + "language: '0.19'\n")
    assert set(codes(project.build(status=1))) == {"release-mismatch"}
    assert codes(project.build("--language", "0.70")) == []


def test_a_missing_file_is_located_and_others_still_build(project):
    project.write("project.yaml", PROJECT + "  - gone.qvr\n  - drafts/*.qvr\n")
    result = project.build(status=1)
    assert codes(result) == ["no-sources", "file-missing"]
    assert places(result) == [("project.yaml", 5, 5), ("project.yaml", 4, 5)]
    assert len(project.outputs()) == 6


@pytest.mark.parametrize("command", ["all", "check"])
@pytest.mark.parametrize(
    ("data", "file", "line"),
    [
        ('{"y": [1, 2]}', "models/a.qvr", 7),
        ('{"y": [1, "two", 3]}', "models/a.qvr", 7),
        ("{}", "models/a.qvr", 7),
        ('{\n"y": [1, 2, 3],\n}', "y.json", 3),
        ("[1, 2, 3]", "y.json", 1),
        (None, "project.yaml", 4),
    ],
)
def test_data_must_fit_the_model(project, command, data, file, line):
    project.write("project.yaml", PROJECT + "  - {path: models/a.qvr, data: y.json}\n")
    path = project.write("y.json", '\ufeff{"y": [1, 2.5, 3]}\r\n')
    project.run(command)
    path.unlink() if data is None else path.write_text(data)
    for _ in ["judged", "remembered"]:
        result = project.json(command, status=1)
        assert [place[:2] for place in places(result)] == [(file, line)]
        assert "y.json" in str(result.json["diagnostics"])
    assert command == "check" or (result.json["compiled"], len(project.outputs())) == (0, 6)


def test_two_modules_cannot_share_an_output(project):
    project.write("models/x-y.qvr", model(3.5))
    project.build()
    project.write("models/x_y.qvr", model(4.5))
    assert set(codes(project.build(status=1))) == {"output-clash"}
    assert set(codes(project.build("models/x_y", status=1))) == {"output-clash"}
    assert "numpyro/models/x_y.py" not in project.outputs()
    assert "numpyro/models/a.py" in project.outputs()


def test_odd_paths_stay_text(built, tmp_path):
    odd = "-é $HOME $(touch x) `touch x` a:b|c;'\"#%s\\"
    project = Sandbox(tmp_path / odd)
    project.write("project.yaml", "targets: [stan, numpyro]\nmodules: ['*/*.qvr']\nout: -out $x\n")
    project.out = project.root / "-out $x"
    project.write(f"{odd}/{odd}.qvr", model(1.5))
    project.write(os.fsdecode(b"line\nend/caf\xe9.qvr"), model(1.5))
    result = project.build()
    assert result.json["checks"] == {"passed": 4, "failed": 0, "skipped": 0}
    wanted = {text for name, text in built.files().items() if "/a." in name}
    assert {project.files()[name] for name in project.outputs()} == wanted
    programs = [name for name in project.outputs() if not name.startswith("schema/")]
    stems = [os.path.splitext(os.path.basename(name))[0] for name in programs]
    assert all(stem.isidentifier() for stem in stems)
    assert project.build("--", f"{odd}/{odd}").json["cached"] == 1
    shutil.rmtree(project.root / odd)
    assert project.build().json["removed"] == 3
    assert not list(tmp_path.rglob("x"))


def test_files_as_people_save_them_give_the_same_outputs(built):
    wanted = built.files()
    built.write("project.yaml", "\ufeff" + PROJECT.replace("\n", "  \r\n").rstrip())
    built.write("models/a.qvr", "\ufeff" + model(1.5).replace("\n", "\r\n"))
    built.write("models/b.qvr", model(2.5).replace("    ", "\t").replace("\n", " \n").rstrip())
    assert built.build("--deny-warnings").json["written"] == 0
    assert built.files() == wanted

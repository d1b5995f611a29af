"""Every command reads old source in place, and detects a release only where that is safe."""

import pytest
from closed_forms import log_normal
from old_sources import BRACED, HALVED, KERNEL, UNCHECKED, positional
from sandbox import codes, model, places, totals

POINT = ("--data", "y=[0.5, 1.0, -1.0]", "--site", "mu=0.25")


def halved_log_joint(half):
    rows = sum(log_normal(y, 0.25, 1.0 + half) for y in (0.5, 1.0, -1.0))
    return pytest.approx(log_normal(0.25, 0.0, 1.0) + rows)


@pytest.mark.parametrize("language", [(), ("--language", "0.14"), ("--language", "v0.23.0")])
@pytest.mark.parametrize(
    "command",
    [
        ("check",),
        ("transpile", "--to", "stan"),
        ("dump", "--stage", "qiec"),
        ("dump", "--stage", "ir"),
        ("graph",),
        ("run", *POINT),
    ],
    ids=" ".join,
)
def test_a_command_gives_for_old_source_what_it_gives_for_new(empty, command, language):
    empty.write("m.qvr", model())
    wanted = empty.run(*command, "m.qvr").stdout
    path = empty.write("m.qvr", positional())
    result = empty.run(*command, "m.qvr", *language)
    assert (result.stdout, result.stderr) == (wanted, "")
    assert path.read_text() == positional()


def test_a_build_of_old_source_equals_that_of_new(built):
    wanted = built.files()
    built.write("models/a.qvr", positional(1.5))
    assert totals(built.build()) == {"compiled": 1, "cached": 1}
    assert built.files() == wanted


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_diagnostics_point_into_the_file_on_disk(empty, line_end):
    source = BRACED.replace("Normal(mu, 1.0)", "Normal(mu, -1.0)").replace("\n", line_end)
    empty.write("models/m.qvr", source)
    place = ("models/m.qvr", 6, source.splitlines()[5].index("-1.0") + 1)
    assert place in places(empty.json("check", "--language", "0.10", status=1))
    for _ in ("compiled", "cached"):
        assert place in places(empty.build("--language", "0.10", status=1))
    assert "Normal(mu, -1.0)" in empty.run("check", "--language", "0.10", status=1).stderr


def test_refusals_and_faults_in_data_point_there_too(empty):
    empty.write("m.qvr", BRACED.replace("mu <- Normal(0.0, 1.0)", "mu <- Geometric(0.5)"))
    result = empty.json("transpile", "--to", "stan", "m.qvr", "--language", "0.10", status=1)
    assert [line for _, line, _ in places(result)] == [5]
    result = empty.json("run", "m.qvr", "--language", "0.10", "--data", "y=[1.0]", status=1)
    assert places(result) == [("m.qvr", 6, 13)]


def test_the_release_is_in_the_keys_of_the_cache(empty):
    empty.write("models/m.qvr", HALVED)
    outputs = {}
    for release in ("0.18", "0.19", "0.18"):
        empty.write("project.yaml", f"language: '{release}'\ntargets: stan\nmodules: models\n")
        result = empty.build()
        assert result.json["compiled"] == (release not in outputs)
        assert outputs.setdefault(release, empty.files()) == empty.files()
    assert outputs["0.18"] != outputs["0.19"]


@pytest.mark.parametrize(("cwd", "path"), [(".", "old/m.qvr"), ("..", "project/old/m.qvr")])
def test_a_named_file_has_the_language_of_its_module(empty, cwd, path):
    empty.write("old/m.qvr", HALVED)
    empty.write("project.yaml", "language: '0.19'\nmodules:\n- path: old\n  language: '0.18'\n")

    def log_joint(*options):
        return empty.run("run", path, *POINT, "--format=json", *options, cwd=cwd).json["log_joint"]

    assert log_joint() == halved_log_joint(0.5)
    assert log_joint("--language", "0.19") == halved_log_joint(0.0)


def test_a_file_that_is_said_to_be_current_is_not_detected(empty):
    empty.write("models/m.qvr", positional())
    empty.run("check", "models/m.qvr", "--language", "0.70", status=1)
    empty.write("project.yaml", "language: '0.70'\nmodules: models\n")
    for command in (("check",), ("check", "models"), ("check", "models/m.qvr"), ("all",)):
        empty.run(*command, status=1)


def test_a_project_with_faults_cannot_name_a_release(empty):
    empty.write("m.qvr", model())
    empty.write("project.yaml", "language: '0.18'\nmodules: [m.qvr\n")
    assert codes(empty.json("check", "m.qvr")) == ["project-ignored"]


def test_what_is_valid_today_is_current(empty):
    empty.write("k.qvr", KERNEL)
    dump = ("dump", "k.qvr", "--stage", "syntax")
    assert empty.run(*dump).stdout == empty.run(*dump, "--language", "0.70").stdout
    assert "mlp" not in empty.run(*dump).stdout
    assert "mlp" in empty.run(*dump, "--language", "0.15").stdout


def test_releases_that_disagree_are_not_guessed_between(empty):
    empty.write("m.qvr", HALVED)
    result = empty.json("check", "m.qvr", status=1)
    assert (codes(result), places(result)[0][1]) == (["release-ambiguous"], 7)
    assert "changed in 0.19" in result.json["diagnostics"][0]["message"]


def test_one_more_sign_settles_it(empty):
    empty.write("m.qvr", "composition real as algebra\n" + HALVED)
    result = empty.json("run", "m.qvr", *POINT)
    assert result.json["log_joint"] == halved_log_joint(0.5)
    assert "release-detected" in codes(result)


def test_errors_in_a_detected_file_say_what_it_was_taken_for(empty):
    empty.write("m.qvr", UNCHECKED)
    result = empty.json("check", "m.qvr", status=1)
    assert codes(result)[0] == "release-detected"
    assert [line for _, line, _ in places(result)] == [5, 6]


def test_an_error_of_today_is_not_excused_by_an_older_release(empty):
    empty.write(
        "m.qvr",
        "object A, B : FinSet 3\n"
        "morphism f : A -> A [role=observed] ~ identity(A)\n"
        "morphism g : B -> B [role=observed] ~ identity(B)\n"
        "export f >> g\n",
    )
    assert "release-may-be-older" in codes(empty.json("check", "m.qvr", status=1))
    empty.run("check", "m.qvr", "--language", "0.56")


def test_signs_of_two_releases_are_both_shown(empty):
    empty.write("m.qvr", model().replace("loc=doubled, scale=1.0", "doubled, 1.0"))
    (mixed,) = [
        diagnostic
        for diagnostic in empty.json("check", "m.qvr", status=1).json["diagnostics"]
        if diagnostic["code"] == "release-mixed"
    ]
    assert mixed["line"] == 7
    assert "line 5" in mixed["message"]


@pytest.mark.parametrize(("source", "release"), [(model(), "0.23"), (BRACED, "0.11")])
def test_a_release_that_the_text_rules_out_is_refused(empty, source, release):
    empty.write("m.qvr", source)
    result = empty.json("check", "m.qvr", "--language", release, status=1)
    assert codes(result) == ["release-mismatch"]


def test_a_lexicon_file_of_old_source_is_an_input_of_the_build(empty):
    empty.write(
        "models/g.qvr",
        "object Word : 1\n"
        "deduction G : Word -> Word {\n"
        "    atoms { span, S, leaf }\n"
        "    rule pair : span(I, K, S), span(K, J, S) |- span(I, J, S)\n"
        '    lexicon from "words.tsv"\n'
        "    semiring LogProb\n"
        "    start S\n"
        "}\n",
    )
    empty.write("models/words.tsv", "a\tS\tleaf\n")
    assert empty.build().json["compiled"] == 1
    assert empty.build().json["compiled"] == 0
    empty.write("models/words.tsv", "a\tS\tleaf\nb\tS\tleaf\n")
    assert empty.build().json["compiled"] == 1
    assert empty.json("migrate").json["migrated"] == 1


def test_init_does_not_call_old_sources_current(empty):
    empty.write("fresh/m.qvr", positional())
    empty.run("init", "fresh")
    assert empty.run("check", cwd="fresh").stdout == "OK m.qvr\n"

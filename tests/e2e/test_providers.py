"""Attachments and their terms, and providers that are commands."""

import json
import signal
import subprocess
import sys

import pytest

MODULE = """\
signature Lambda
    sorts
        Term : object [dim=2]
        Type : object [dim=2]
        Name : data [dim=2, vocab=["f", 7]]
        Slot : index [dim=2]
    constructors
        Const : Name -> Term
        Field : Slot -> Term
        App : Term, Term -> Term
        Base : -> Type
        Of : Term -> Type
    binders
        Lam : binds (x : Term : t : Type) in (body : Term) -> Term
signature Molecule
    vertex_kinds
        Atom : data [dim=2]
        Ring : object [dim=2]
    edge_kinds
        bond : Atom -- Ring
        within : Atom -> Ring
encoder Enc : Lambda
encoder Graph : Molecule
decoder Dec : Lambda
    body |-> recursive
loss reconstruct [weight=0.5]
    -Dec.log_prob(term, Enc(term))
loss penalty [weight=0.5]
    size(term)

instance service : Compute[Int, String * Int]
handler asks[a : Type] for Compute[Int, String * Int] : a -> a [implementation=foreign]
    apply resumes 1
define count(left : Int, total : Int) : Int !{service} =
    if left == 0 then
        return total
    else
        let reply <- perform service.apply(left)
        count(left - 1, total + reply[1])
define main(n : Int) : Int !{} =
    handle service with asks[Int] in
        count(n, 0)
"""
# The length of a term's text stands in for a network.
SERVER = """\
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    (argument,) = request["arguments"]
    size = len(json.dumps(argument))
    match request["attachment"]:
        case "Enc": value = [size, 1]
        case "Graph": value = [size, 2]
        case "Dec": value = ["Field", request["seed"]]
        case "Dec__nll": value = sum(argument[1])
        case "penalty": value = size
        case None: value = ["echo", argument]
    print(json.dumps({"id": request["id"], "value": value}), flush=True)
"""
TERM = ["Lam", ["Base"], ["App", ["BoundVar", 0], ["Const", 7]]]
SIZE = len(json.dumps(TERM))
PARAMETERS = {"reconstruct": "term", "main": "n"}


def python(text, **options):
    return {"name": "command", "options": {"command": [sys.executable, "-c", text], **options}}


def shell(text, **options):
    return {"name": "command", "options": {"command": ["sh", "-c", text], **options}}


@pytest.fixture
def run(qvrbuild, tmp_path):
    """Gives the value, or the one diagnostic's line, code and message."""
    (tmp_path / "m.qvr").write_text(MODULE)
    (tmp_path / "a folder").mkdir()

    def run(providers, entry, argument, *words, status=0):
        (tmp_path / "a folder/r.json").write_text(json.dumps({"providers": providers}))
        (tmp_path / "d.json").write_text(json.dumps({PARAMETERS.get(entry, "argument"): argument}))
        options = ["--data-file", "d.json", "--runtime", "a folder/r.json", "--format", "json"]
        done = qvrbuild("run", "m.qvr", entry, *options, *words, cwd=tmp_path, status=status)
        result = json.loads(done.stdout)
        if status == 0:
            return result["value"]
        (found,) = result["diagnostics"]
        return f"{found['line']}: {found['code']}: {found['message']}"

    return run


def test_an_attachment_without_a_provider_is_named(run):
    only_the_encoder = [python(SERVER, attachments=["Enc"])]
    assert run([], "reconstruct", TERM, status=1).startswith(
        "22: qiec-run-evaluation: the attachment `Enc` (structural/encoder/Enc/instance)"
    )
    assert "the attachment `Dec__nll`" in run(only_the_encoder, "reconstruct", TERM, status=1)


def test_only_a_loss_of_the_host_is_weighted(run):
    assert run([python(SERVER)], "reconstruct", TERM) == SIZE + 1
    assert run([python(SERVER)], "penalty", TERM) == SIZE / 2


def test_a_decoder_gets_a_seed_that_follows_the_runs(run):
    terms = [run([python(SERVER)], "Dec", [0, 0], "--seed", seed) for seed in "112"]
    assert terms[0] == terms[1] != terms[2] and terms[0][0] == "Field"


def test_a_listed_attachment_goes_to_its_own_command(run):
    encoder = shell("""read line; printf '{"id": 1, "value": [3, 4]}'""", attachments=["Enc"])
    assert run([python(SERVER), encoder], "reconstruct", TERM) == 7


def test_one_process_answers_every_request_of_a_handler(run):
    assert run([python(SERVER, handlers=["asks"])], "main", 500) == 500 * 501 // 2


def test_the_request_as_the_command_reads_it_in_the_files_folder(run, tmp_path):
    record = shell("""head -n 1 > seen; printf '{"id": 1, "value": [0, "-inf"]}\\r\\n'""")
    assert run([record], "Enc", TERM) == [0, "-inf"]
    seen = json.loads((tmp_path / "a folder/seen").read_text())
    assert 0 <= seen.pop("seed") < 2**53
    assert seen == {
        "id": 1,
        "handler": "__structural_Enc__compute_Enc",
        "instance": "Enc__compute",
        "operation": "apply",
        "attachment": "Enc",
        "origin": "structural/encoder/Enc/instance",
        "arguments": [TERM],
        "result": {"element": "Real", "shape": [2]},
    }


def says(line):
    return f"read line; echo '{line}'"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("exit 3", "ended with status 3"),
        ("read line; kill -9 $$", "was ended by signal 9"),
        ("sleep 60", "wrote no line within 0.3 s"),
        (says("loading"), "not JSON"),
        (says('{"id": 1, "value": [Infinity, 0]}'), 'infinity is "inf"'),
        (says("[1, 2]"), "must write an object with the `id` 1"),
        (says('{"id": 2, "value": [1, 2]}'), "wrote the `id` 2"),
        (says('{"id": 1}'), "neither a `value` nor an `error`"),
        (says('{"id": 1, "error": "no weights"}'), 'reports "no weights"'),
    ],
)
def test_a_command_that_gives_no_answer(run, script, words):
    limit = 0.3 if "sleep" in script else 60
    failure = run([shell(script, time_limit=limit)], "Enc", TERM, status=1)
    assert failure.startswith("22: qiec-run-provider: `Enc` has no answer") and words in failure


def test_a_command_that_is_missing_or_never_stops_writing(run):
    absent = {"name": "command", "options": {"command": ["./absent"]}}
    assert "`./absent` cannot start: No such file" in run([absent], "Enc", TERM, status=1)
    assert "more than 64 MiB" in run([shell("cat /dev/zero")], "Enc", TERM, status=1)


def test_a_long_request_cannot_block_the_run(run):
    graph = {"vertices": [["Atom", "carbon"]] * 20000, "edges": []}
    assert run([python(SERVER)], "Graph", graph) == [len(json.dumps(graph)), 2]
    assert "no line within" in run([shell("sleep 60", time_limit=0.3)], "Graph", graph, status=1)
    assert "ended with status 0" in run([shell("true")], "Graph", graph, status=1)


@pytest.mark.parametrize(
    ("entry", "argument", "value", "words"),
    [
        ("Enc", TERM, [1, 2, 3], "`value` must be an array of 2"),
        ("Enc", TERM, [1, "2"], "`value[1]` must be a number"),
        ("Dec", [0, 0], ["Const", "g"], "`value[1]` must be in the vocabulary of `Name`"),
    ],
)
def test_an_answer_of_the_wrong_type(run, entry, argument, value, words):
    server = shell(says(json.dumps({"id": 1, "value": value})))
    failure = run([server], entry, argument, status=1)
    assert "qiec-run-result" in failure and words in failure


def test_an_interrupt_ends_all_that_the_command_started(binary, tmp_path):
    server = shell("sleep 600 & echo started >&2; wait")
    (tmp_path / "m.qvr").write_text(MODULE)
    (tmp_path / "r.json").write_text(json.dumps({"providers": [server]}))
    words = ["run", "m.qvr", "Enc", json.dumps(TERM), "--runtime", "r.json"]
    with subprocess.Popen([binary, *words], cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline() == b"started\n"
        process.terminate()
        # The pipe closes only once the `sleep` has gone too.
        process.communicate(timeout=60)
    assert process.returncode == -signal.SIGTERM


def molecule(*edges, vertices=(["Atom", "C"], ["Ring", None])):
    return {"vertices": vertices, "edges": edges}


@pytest.mark.parametrize(
    ("entry", "term", "words"),
    [
        ("Enc", "f", "`argument` must be an array that starts with an operator of `Term`"),
        ("Enc", ["Base"], "an operator of `Term`"),
        ("Enc", ["App", ["Const", "f"]], "`App` and its 2 arguments"),
        ("Enc", ["Const", "7"], "`argument[1]` must be in the vocabulary"),
        ("Enc", ["Field", -1], "an integer of at least 0"),
        ("Enc", ["App", TERM, ["BoundVar", 0]], "`argument[2]` must be a term of `Term`"),
        ("Enc", ["Lam", ["Of", ["BoundVar", 0]], TERM], "`argument[1][1]` must be a term"),
        ("Enc", ["Lam", ["Base"], ["Lam", ["BoundVar", 0], TERM]], "a term of `Type`"),
        ("Graph", [], "the arrays `vertices` and `edges`"),
        ("Graph", molecule(vertices=[["Atom", []]]), "`argument.vertices[0][1]` must be a string"),
        (
            "Graph",
            molecule(["bond", 1, 0], ["within", 1, 0]),
            "`argument.edges[1]` must be an edge",
        ),
        ("Graph", molecule(["bond", 0, 2]), "must be an edge"),
    ],
)
def test_a_term_must_fit_its_signature(run, entry, term, words):
    failure = run([], entry, term, status=1)
    assert "qiec-run-argument" in failure and words in failure


@pytest.mark.parametrize(
    ("providers", "words"),
    [
        ({}, "`providers` must be a list"),
        (["core"], "providers[0]: it must be an object"),
        ([{"name": "torch"}], '`name` must be "core" or "command"'),
        ([{"name": "command"}], "`command` must list a program"),
        ([{"name": "command", "options": {"command": "python3 p.py"}}], "must list a program"),
        ([shell("true", timelimit=1)], "did you mean `time_limit`"),
        ([shell("true", time_limit=0)], "a positive number"),
        ([shell("true", attachments="Enc")], "a list of names"),
        ([shell("true", attachments=["Enk"])], "no attachment `Enk`"),
        ([shell("true", attachments=["Enc"])] * 2, "providers[1]: the attachment `Enc` is bound"),
        ([shell("true")] * 2, "an earlier command serves every attachment"),
        ([shell("true", handlers=[])] * 17, "16 commands at most"),
    ],
)
def test_a_bad_file_says_where(run, providers, words):
    failure = run(providers, "Enc", TERM, status=1)
    assert "qiec-run-provider" in failure and words in failure

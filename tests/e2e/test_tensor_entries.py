"""Tensors as entries of `run`: their names, inputs and sizes, and what is refused.

numeric/test_tensors.py tests what each operation computes.
"""

import json
import math

import pytest

OBJECTS = """composition real
object A : FinSet 2
object B : FinSet 3
object X, Y : FinSet _
morphism f : A -> A [role=parameter]
"""
PROGRAM = "program p : A -> A\n  sample z <- Normal(loc=0.0, scale=1.0)\n  return z\n"
ZEROS = [[0, 0], [0, 0]]
HALVES = [[0.5, 0.5], [0.5, 0.5]]


@pytest.fixture
def run(qvrbuild):
    def run(source, *arguments, status=0, **data):
        flags = [f"--data={name}={json.dumps(value)}" for name, value in data.items()]
        words = [each if isinstance(each, str) else json.dumps(each) for each in arguments]
        command = ["run", "/dev/stdin", *words, *flags, "--format", "json"]
        return qvrbuild(*command, stdin=OBJECTS + source + "\n", status=status).json

    return run


@pytest.fixture
def refusal(run, qvrbuild):
    """The code, the line within `source` and the message of the one error. The module is valid."""

    def refusal(source, *arguments, **data):
        qvrbuild("check", "/dev/stdin", stdin=OBJECTS + source + "\n", status=0)
        [error] = run(source, *arguments, status=1, **data)["diagnostics"]
        return error["code"], (error.get("line") or 0) - OBJECTS.count("\n"), error["message"]

    return refusal


def signatures(listing):
    return {
        entry["name"]: [(each["name"], each["type"]) for each in entry["parameters"]]
        for entry in listing["entries"]
    }


def test_the_list_has_each_tensor_with_what_it_reads(run):
    listing = run(
        "morphism k : A -> B [replicate=2]\nmorphism law : A -> A ~ Categorical\n"
        'define both = stack(f, 2) @ k_1 @ from_data("d")\ndefine same = identity(X)\n'
        "define deep = stack(f, 1000000)\nexport f.dagger"
    )
    square, wide = "Tensor[Real]([2, 2])", "Tensor[Real]([2, 3])"
    data = "Tensor[Real]([rows(d), columns(d)])"
    assert signatures(listing) == {
        "f": [("f", square)],
        "k_0": [("k_0", wide)],
        "k_1": [("k_1", wide)],
        "both": [("f", square), ("f_copy1", square), ("k_1", wide), ("d", data)],
        "same": [],
        "export": [("f", square)],
    }
    assert [each["code"] for each in listing["diagnostics"]] == ["tensor-without-entry"]


def test_the_default_is_the_program_and_else_the_first_exported_tensor(run, refusal):
    exports = "define g = f >> f\nexport g\nexport f\n"
    assert run(exports, f=ZEROS)["computation"] == "g"
    assert run("export f.dagger", f=[["-inf", "inf"], [0, 0]])["value"] == [[0, 0.5], [1, 0.5]]
    assert run(exports + PROGRAM, "--seed", 1)["computation"] == "p"
    assert run(exports + PROGRAM, "g", ZEROS)["value"] == HALVES
    assert refusal("", f=ZEROS)[0] == "qiec-run-module"
    assert "did you mean `gamma`" in refusal("define gamma = f", "gama")[2]


def test_a_computation_keeps_its_name(run):
    source = "define f() : Int !{} =\n  return 7\nexport f"
    assert run(source, "f")["value"] == 7
    assert signatures(run(source)) == {"f": []}
    assert run(source, f=ZEROS)["value"] == HALVES


def test_tensors_leave_a_library_one(qvrbuild):
    source = OBJECTS + "define g = stack(f, 9000000000000000000)\nexport g\n"
    result = qvrbuild("transpile", "/dev/stdin", "--to", "stan", stdin=source, status=0)
    assert result.stdout == "" and "has no program" in result.stderr
    dump = qvrbuild("dump", "/dev/stdin", "--stage", "qiec", "--json", stdin=source, status=0)
    assert dump.json["qiec"]["computations"] == []
    graph = qvrbuild("graph", "/dev/stdin", "--entry", "f", stdin=source, status=0)
    assert "computation f" in graph.stdout


def test_sharing_and_counts_do_not_grow_the_core(run, qvrbuild):
    def lines(source):
        flags = ["--stage", "qiec", "--entry", "g"]
        dump = qvrbuild("dump", "/dev/stdin", *flags, stdin=OBJECTS + source, status=0)
        return dump.stdout.count("\n")

    doubled = "define d0 = f\n" + "".join(f"define d{i + 1} = d{i} >> d{i}\n" for i in range(1998))
    assert run(doubled + "define g = d1998", "g", ZEROS)["value"] == HALVES
    assert lines(doubled + "define g = d1998") < 2010
    assert lines("define g = repeat(f, 4611686018427387904)") < 70
    assert lines("define g = stack(f.freeze >> identity(A), 4611686018427387904)") < 80
    fuzzy = "composition product_fuzzy\nmorphism h : A -> A [role=parameter]\ndefine g = repeat(h, "
    assert lines(fuzzy + "3)") == lines(fuzzy + "3000000)")
    assert run(fuzzy + "20000)", "g", [["inf", "-inf"], ["-inf", "inf"]])["value"][0] == [1, 0]


def test_a_chain_of_matrices_is_contracted_in_turn(run):
    """All at once, each entry would have 2^40 terms."""
    names = [f"N{i}" for i in range(42)]
    inputs = ", ".join(f"x{i} : N{i} -> N{i + 1}" for i in range(41))
    source = (
        f"object {', '.join(names)} : FinSet 2\n"
        f"contraction c({inputs}) : N0 -> N41 [rule=real]\ndefine g = c({', '.join('f' * 41)})"
    )
    assert run(source, "g", ZEROS)["value"] == HALVES


@pytest.mark.parametrize(
    ("side", "size"),
    [
        ("A + B * B + A", 13),
        ("FreeMonoid(B, max_length=2)", 13),
        ("FreeMonoid(B, max_length=0)", 1),
        ("FreeMonoid(One, max_length=5)", 6),
        ("FreeResiduated(Atoms)", 10),
        ("FreeResiduated(Atoms, depth=0)", 2),
        ("FreeResiduated(Atoms, depth=2)", 202),
        ("FreeResiduated(Atoms, depth=2, ops=[product, unit, box])", 93),
    ],
)
def test_sums_and_free_objects_have_sizes(run, side, size):
    source = (
        f"object One : FinSet 1\nobject Atoms : {{S, N}}\nobject S : {side}\nmorphism k : One -> S"
    )
    assert run(source, "k", [[0] * size])["value"] == [[pytest.approx(1 / size)] * size]


def test_open_sizes_come_from_the_data(run):
    source = (
        "object Pairs : X * A\nobject Flat : FinSet Pairs\n"
        "morphism g : X * A -> Y [role=parameter]\n"
        "morphism h : Flat -> B [role=observed] ~ g\ndefine same = identity(X)"
    )
    raw = [[["inf", "-inf", 0], ["-inf", "-inf", 0]], [[0, 0, 0], ["inf", "inf", 0]]]
    assert run(source, "h", raw)["value"] == [[1, 0, 0.5], [0, 0, 0.5], [0.5] * 3, [1, 1, 0.5]]
    assert run(source, "same", X=2)["value"] == [[1, 0], [0, 1]]
    assert run(source, "same", "--static", "X=1")["value"] == [[1]]


def test_data_is_its_first_axis_by_the_rest(run, refusal):
    source = 'define d = from_data("k")\ndefine gram = d >> from_data("k").dagger\n'
    cube = [[[1, 2], [3, 4]], [[0, 1], [0, 1]]]
    assert run(source, "d", [1, 2])["value"] == [[1], [2]]
    assert run(source, "gram", cube)["value"] == [[30, 6], [6, 2]]
    assert run(source + "morphism o : A -> A * A [role=observed] ~ d", "o", cube)["value"] == cube
    for ragged in [[cube[0], [[0], [1, 0, 1]]], [1, [2]], [[1, 2], [3]]]:
        code, _, message = refusal(source, "d", ragged)
        assert code == "qiec-run-argument" and "`k[1]`" in message
    assert run(source, "d", [], status=1)["diagnostics"][0]["code"] == "qiec-run-static"


@pytest.mark.parametrize(
    ("key", "name"), [("a b*/#`=", "a_b_____"), ("", "_"), ("é.x-1", "é.x-1"), ("X", "X")]
)
def test_any_key_names_an_input_that_a_dump_keeps(qvrbuild, key, name):
    source = OBJECTS + f'export from_data("{key}")\n'
    flags = ["--stage", "qiec", "--entry", "export", "--json"]
    dump = qvrbuild("dump", "/dev/stdin", *flags, stdin=source, status=0).stdout
    result = qvrbuild("run", "/dev/stdin", f"--data={name}=[3]", "--json", stdin=dump, status=0)
    assert result.json["value"] == [[3]]


def test_a_prior_may_be_a_vector_of_weights(run, refusal):
    source = (
        'composition markov\nmorphism k : A -> B [role=observed] ~ from_data("k")\n'
        'define p = from_data("p")\ndefine g = k.change_base(bayes_invert(p))'
    )
    k = [[0.5, 0.5, 0], [0.25, 0.75, 0]]
    assert run(source, "g", k=k, p=[3, 3])["value"] == [[2 / 3, 1 / 3], [0.4, 0.6], [0, 0]]
    assert refusal(source, "g", k=k, p=[0, -1])[:2] == ("qiec-run-evaluation", 4)
    assert "`p` must be an array of 2" in refusal(source, "g", k=k, p=[1, 1, 1])[2]


def test_missing_and_misshapen_tensors_are_named_with_their_shape(refusal):
    source = 'morphism o : A -> B [role=observed] ~ from_data("k")\ndefine g = stack(f, 2) >> o'
    good = {"f": ZEROS, "f_copy1": ZEROS, "k": [[0] * 3] * 2}
    for name, shape in [("f_copy1", "Real[A:2, A:2]"), ("k", "Real[rows(k):2, columns(k):3]")]:
        others = {key: value for key, value in good.items() if key != name}
        for data, code in [({}, "qiec-run-arity"), ({name: [[0, 0]] * 3}, "qiec-run-argument")]:
            found, _, message = refusal(source, "g", **others, **data)
            assert found == code and f"`{name}`" in message and shape in message


@pytest.mark.parametrize(
    ("source", "code"),
    [
        ("define g = stack(f, 9000000000000000000)", "tensor-operations"),
        ("define g = " + "stack(" * 60 + "f" + ", 2)" * 60, "tensor-operations"),
        ("composition lukasiewicz\ndefine g = repeat(identity(A), 10000001)", "tensor-operations"),
        ("define g = " + " @ ".join("f" * 9), "rank-limit"),
        ("object Big : FinSet 4000000000\ndefine g = identity(Big)", "tensor-limit"),
        ('define g = f @ from_data("f")', "tensor-input-name"),
        ('define g = from_data("a b") @ from_data("a_b")', "tensor-input-name"),
        ("object S : A + X\ndefine g = identity(S)", "tensor-size"),
        ("object S : FreeMonoid(A, max_length=64)\ndefine g = identity(S)", "tensor-size"),
        ("morphism h : X * Y -> A\nmorphism g : B -> A [role=observed] ~ h", "tensor-size"),
        ("morphism h : X * A -> A\nmorphism g : B -> A [role=observed] ~ h", "morphism-size"),
        ("morphism g : A + A -> A [role=observed] ~ f", "morphism-size"),
    ],
)
def test_a_tensor_that_cannot_be_computed_fails_only_its_own_run(run, refusal, source, code):
    assert refusal(source, "g")[:2] == (code, source.count("\n") + 1)
    assert run(source, "f", ZEROS)["value"] == HALVES


def test_a_copy_may_not_take_the_name_of_a_morphism(refusal):
    source = "morphism f_copy1 : A -> A [role=parameter]\ndefine g = stack(f, 2) >> f_copy1"
    assert refusal(source, "g")[:2] == ("tensor-input-name", 1)


def test_a_failure_is_placed_in_the_rule_or_at_the_operator(refusal):
    use = '\ndefine d = from_data("k")\ndefine g = d >> d.dagger'
    own = "composition own [level=algebra]\n  tensor_op(a, b) = a / b\n  unit = 1.0\n  zero = 0.0\n"
    assert refusal(own + "  join(t) = sum(t)" + use, "g", [0])[:2] == ("qiec-run-evaluation", 2)
    assert refusal(own + "  join(t) = t[1]" + use, "g", [1])[:2] == ("qiec-run-evaluation", 5)
    failure = refusal("composition tropical" + use, "g", ["inf", "-inf"])
    assert failure[:2] == ("qiec-run-evaluation", 3)


def test_a_chart_takes_tokens_before_its_tensors(run, refusal):
    source = (
        "object N : A + A\nmorphism tokens : N -> B\nmorphism b : N -> N * N\n"
        "define P = chart_fold(lex=tokens, binary=b, start=3)\nexport P"
    )
    data = {"tokens": [[0] * 3] * 4, "b": [[[0] * 4] * 4] * 4}
    assert [name for name, _ in signatures(run(source))["P"]] == ["tokens_", "tokens", "b"]
    assert run(source, tokens_=[0, 2, 1], **data)["value"] == pytest.approx(math.log(2 / 27))
    assert "`tokens_[1]` must be from 0 to 2" in refusal(source, "P", [0, 3], **data)[2]

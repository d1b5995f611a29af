"""`schema`, and the schemas that `all` writes. Making a `Schema` validates it."""

import hashlib
import json
import random
import re

import pytest
from harness import ROOT, TARGETS
from hostile_names import COLLIDING, RESERVED, busy_source, outside_comments, usable
from own_models import compositions, constructs
from sandbox import BROKEN, DISCRETE, PROJECT, TWO_PROGRAMS, codes, model, places, totals
from schemas import PROGRAM_EDGES, PROGRAM_KINDS, Schema

FIXTURES = ROOT / "tests/schema"


@pytest.fixture
def schema_of(empty):
    def extract(source, *options, status=0):
        empty.write("m.qvr", source)
        return Schema(empty.run("schema", "m.qvr", *options, status=status).json)

    return extract


@pytest.fixture(scope="module")
def objects(qvrbuild):
    return Schema(qvrbuild("schema", FIXTURES / "objects.qvr", status=0).json)


@pytest.fixture(scope="module")
def calls(qvrbuild):
    return Schema(qvrbuild("schema", FIXTURES / "calls.qvr", status=0).json)


def text_of(schema, vertex):
    """An object on one line: its kind, the values of its constraints, and its parts."""
    words = [schema.kinds[vertex], *(value for _, value in schema.constraints(vertex))]
    parts = schema.targets(vertex, "component") + schema.targets(vertex, "generators")
    inside = ", ".join(text_of(schema, part) for part in parts)
    return " ".join(words) + (f"({inside})" if parts else "")


def bound(schema, declaration):
    (vertex,) = schema.targets(declaration, "binds_to")
    return vertex


def test_every_kind_and_edge_that_source_can_make_is_written(objects, calls):
    kinds = {*objects.kinds.values(), *calls.kinds.values()}
    assert PROGRAM_KINDS.keys() - kinds == {"positive_reals"}
    assert {kind for _, kind, _ in objects.edges + calls.edges} == PROGRAM_EDGES.keys()


THREE, SOIL = "finset Three 3", "enum_set Soil clay loam sand"
OBJECTS = {
    "object_decl::Open": "finset Open Open",
    "object_decl::Threes": f"product_set({THREE}, {THREE})",
    "object_decl::Fives": "product_set(finset Five 5, finset Five 5)",
    "object_decl::Sevens": "product_set(finset Seven 7, finset Seven 7)",
    "object_decl::Cube": f"product_set({THREE}, {THREE}, {SOIL})",
    "object_decl::Any": f"coproduct_set({THREE}, {SOIL}, {THREE})",
    "object_decl::Words": f"free_monoid 2({SOIL})",
    "object_decl::Sentences": "free_monoid 1(finset Words 13)",
    "object_decl::Category": "free_residuated 1 slash(enum_set Atom S N)",
    "object_decl::Richer": "free_residuated 2 slash product(enum_set Atom S N)",
    "object_decl::Pattern": "empty_set",
    "space_decl::Bounded": "euclidean _Real_2_3 6 0.0 1e-07",
    "space_decl::Shares": "simplex _Simplex_3 3",
    "space_decl::Globe": "euclidean _Sphere_3 3",
    "space_decl::Factor": "euclidean _CholeskyFactor_4 4",
    "space_decl::Frames": "euclidean _Stiefel_4_2 4",
    "space_decl::Mixed": "product_space(euclidean _Real_1 1 -1500.25 1e+16, finset Five 5)",
}


def test_objects(objects):
    assert {name: text_of(objects, bound(objects, name)) for name in OBJECTS} == OBJECTS


def test_finite_objects_are_counted_first_and_a_whole_before_its_parts(objects):
    assert bound(objects, "object_decl::Three") == "finset_1"
    assert bound(objects, "object_decl::Same") == "finset_1"
    assert bound(objects, "object_decl::Threes") == "product_set_6"
    assert objects.targets("product_set_6", "component") == ["finset_7", "finset_8"]
    last = int(bound(objects, "object_decl::Pattern").rsplit("_", 1)[1])
    assert bound(objects, "space_decl::Bounded") == f"euclidean_{last + 1}"


def test_morphisms(objects):
    def sides(name):
        return objects.targets(name, "domain") + objects.targets(name, "codomain")

    five, line, bounded = (
        bound(objects, name)
        for name in ["object_decl::Five", "space_decl::Line", "space_decl::Bounded"]
    )
    assert sides("morphism_decl::table") == [bound(objects, "object_decl::Threes"), five]
    assert sides("kernel_decl::layer_0") == sides("kernel_decl::layer_1") == [line, bounded]
    assert sides("embed_decl::lift") == [five, bounded]
    assert sides("discretize_decl::bins") == [line, five]
    assert text_of(objects, sides("kernel_decl::step")[1]) == "finset _FinSet_4 4"
    assert text_of(objects, sides("morphism_decl::pair")[0]) == "finset 1 1"
    assert text_of(objects, sides("morphism_decl::square")[0]).count(THREE) == 4


def test_the_root_and_the_exports(objects, calls):
    assert objects["program"] == {"algebra": "LogProbAlgebra"}
    assert objects["output_decl"] == {"name": "identity(Three)"}
    assert objects.own["exports"] == ["identity(Three)", "square", "<composite>"]
    assert calls["program"] == {"algebra": "ProductFuzzyAlgebra", "gap": ""}
    assert (calls.own["format"], calls.own["entry"]) == (1, "whole")
    assert calls.own["exports"] == ["whole", "part"]


@pytest.mark.parametrize(
    ("rule", "name"),
    [("max_plus", "MaxPlus"), ("reichenbach", "Dual"), ("dual_godel", "Dual"), ("real", "Real")],
)
def test_algebras(schema_of, rule, name):
    assert schema_of(f"composition {rule}\n")["program"]["algebra"] == f"{name}Algebra"


def test_bounds_are_printed_as_python_prints_them(schema_of):
    draw = random.Random(8)
    numbers = [0.0, 1e15, 1e16, 1e-4, 1e-5, 5e-324, 1.7976931348623157e308, 123456789012345678.0]
    numbers += [
        round(draw.uniform(-10, 10), draw.randrange(17)) * 10.0 ** draw.randrange(-8, 20)
        for _ in range(300)
    ]
    schema = schema_of(
        "".join(f"object R{i} : Real 1 {{low={x:.17e}}}\n" for i, x in enumerate(numbers))
    )
    found = [schema[bound(schema, f"space_decl::R{i}")]["low"] for i in range(len(numbers))]
    assert found == [repr(number) for number in numbers]


def test_the_call_graph_has_only_direct_uses(calls):
    uses = {
        (source.split("::", 1)[1], kind, target.split("::")[1])
        for source, kind, target in calls.edges
        if kind in ("calls", "performs", "installs")
    }
    assert uses == {
        ("scaled/clause::ask", "calls", "double"),
        ("query", "performs", "oracle"),
        ("loose", "performs", "tally"),
        ("answer", "installs", "scaled"),
        ("answer", "calls", "query"),
        ("part", "performs", "random"),
        ("whole", "calls", "double"),
        ("whole", "performs", "random"),
        ("whole", "performs", "score"),
    }


def test_identities_hash_names(calls):
    def digest(*parts):
        text = json.dumps(["qiec-core/v1alpha1", *parts], separators=(",", ":"))
        return hashlib.sha256(text.encode()).hexdigest()

    ask, state = digest("effect", "source", "effect", "Ask"), digest("effect", "prelude", "State")
    oracle, tally = (
        digest("effect-instance", f"qiec:effect:{effect}", [], "source", ["instances", name])
        for effect, name in [(ask, "oracle"), (state, "tally")]
    )
    wanted = {
        "effect_decl::Ask": ask,
        "effect_decl::State": state,
        "effect_decl::Ask/operation::ask": digest("operation", f"qiec:effect:{ask}", "ask"),
        "instance_decl::oracle": oracle,
        "handler_decl::scaled": digest("handler", "source", "handler", "scaled"),
        "computation_decl::query": digest("computation", "source", "computation", "query"),
        "program_entry::whole": digest("computation", "source", "computation", "whole"),
    }
    assert {name: calls[name]["identity"] for name in wanted} == wanted
    row = ", ".join(sorted([oracle[:12], tally[:12]]))
    assert calls["computation_decl::loose"]["effects"] == f"{{{row} | rest}}"


def test_types(calls):
    wanted = {
        "instance_decl::tally": "State[Int]",
        "handler_decl::scaled": "Real => Product2[Real, Int]",
        "handler_decl::scaled/parameter::gain": "Real",
        "computation_decl::loose/parameter::x": "Tensor[Product2[Real, Int]]([2])",
        "program_entry::whole/parameter::y": "Tensor[Real]([Row])",
    }
    assert {name: calls[name]["type"] for name in wanted} == wanted


def test_an_entry_has_its_inputs_and_the_sites_of_its_sub_programs(calls):
    def parts(edge):
        vertices = calls.targets("program_entry::whole", edge)
        return [" ".join(value for _, value in calls.constraints(each)) for each in vertices]

    assert parts("parameter") == [
        "count scalar Int nonnegative",
        "start scalar Real",
        "y observation Tensor[Real]([Row]) Row",
    ]
    assert parts("site") == [
        "level$raw sample Normal",
        "level sample Normal",
        "weight sample Dirichlet Class:2",
        "kind marginal Categorical Row:Row",
        "y observe Normal Row:Row",
    ]
    assert "kernel_decl::part" in calls.kinds and "kernel_decl::whole" not in calls.kinds


def test_every_entry_has_a_contract(calls):
    entries = calls.own["entries"]
    assert list(entries) == ["part", "whole", "double", "query", "loose", "answer"]
    assert len({entry["fingerprint"] for entry in entries.values()}) == len(entries)


def test_deductions(qvrbuild):
    schema = Schema(qvrbuild("schema", FIXTURES / "rules.qvr", "--deductions", status=0).json)
    patterns = {name: schema[name]["pattern"] for name in schema.kinds if "pattern" in schema[name]}
    first, second = "deduction:Sort/rule:apply", "deduction:Sort/rule:apply#2"
    assert patterns == {
        f"{first}/premise:0": "('span', _I, _K, ('/', _X, _Y))",
        f"{first}/premise:1": r"('span', _K, _J, ('\\', _Y, ('atom', 'S')))",
        f"{first}/conclusion": "('span', _I, _J, ('product', (_X, _Y, ('atom', 'N'))))",
        f"{second}/premise:0": "('span', _I, _J, ('Wrap', ('product', (_X, "
        "('product', (('atom', 'N'), ('atom', 'S')))))))",
        f"{second}/conclusion": "('span', _I, _J, ('atom', 'S'))",
        "deduction:Reach/rule:walk/premise:0": "('at', _X)",
        "deduction:Reach/rule:walk/premise:1": "('road', _X, _Y)",
        "deduction:Reach/rule:walk/conclusion": "('at', _Y)",
    }
    assert schema["deduction:Sort"] == {"name": "Sort", "semiring": "ViterbiSemiring"}
    assert schema[first]["identity"] != schema[second]["identity"]
    assert schema.own["deductions"] == {
        "Sort": {"start": "S", "depth": 5, "learnable": [first]},
        "Reach": {"start": None, "depth": None, "learnable": []},
    }


def test_nothing_to_describe_is_no_error(schema_of):
    assert schema_of(model(), "--deductions").kinds == {}
    assert schema_of("").kinds == {"program": "program"}


def test_layout_comments_and_place_change_no_byte(empty):
    source = (FIXTURES / "calls.qvr").read_text(encoding="utf-8")
    empty.write("a.qvr", source)
    saved = "\ufeff# More.\n" + source.replace("\nprogram", "\n\n#! A remark.\nprogram").rstrip()
    empty.write("-é x/b.qvr", saved.replace("\n", "\r\n"))
    assert empty.run("schema", "a.qvr").stdout == empty.run("schema", "--", "-é x/b.qvr").stdout


def test_every_model_of_the_suite_has_a_valid_schema(schema_of):
    for each in [*compositions(), *list(constructs())[::5]]:
        schema = schema_of(each.source, "--to=stan")
        assert f"program_entry::{schema.own['entry']}" in schema.kinds, each.name


# Gaps


def test_a_module_with_errors_has_a_gap_and_what_was_declared(empty):
    empty.write("m.qvr", model().replace("loc=doubled", "lok=doubled"))
    result = empty.json("schema", "m.qvr", status=1)
    schema = Schema(result.json)
    assert places(result)[0][:2] == ("m.qvr", 7)
    assert schema["program"]["gap"].startswith(f"{codes(result)[0]}: ")
    assert text_of(schema, bound(schema, "object_decl::Row")) == "finset Row 3"
    assert "program_entry" not in schema.kinds.values() and schema.own["entries"] == {}


@pytest.mark.parametrize("source", [BROKEN, b"object \xff", b"\0", "export", "{", '{"a": 1}'])
def test_what_cannot_be_read_has_a_gap(schema_of, source):
    assert schema_of(source, status=1)["program"]["gap"] != ""


def test_damaged_source_still_has_valid_schemas(empty):
    draw = random.Random(8)
    for path in sorted(FIXTURES.glob("*.qvr")):
        words = re.findall(r"\w+|\s+|.", path.read_text(encoding="utf-8"))
        options = ["--deductions"] if path.stem == "rules" else ["--to=stan"]
        for _ in range(40):
            damaged = list(words)
            damaged[draw.randrange(len(words))] = draw.choice(["", '"\\é', *words])
            empty.write("m.qvr", "".join(damaged))
            Schema(empty.run("schema", "m.qvr", *options, status=None).json)


def test_a_repeated_declaration_is_described_once(schema_of):
    rules = (FIXTURES / "rules.qvr").read_text(encoding="utf-8")
    assert not any("#" in name for name in schema_of(model() * 2, status=1).kinds)
    systems = schema_of(rules * 2, "--deductions", status=1).own["deductions"]
    assert list(systems) == ["Sort", "Reach"]


def test_a_withheld_entry_is_a_gap(schema_of):
    source = model() + "deduction D : Row -> Row\n    atoms a\n    rule r : p(0) |- a\n"
    assert "`D__run` is withheld" in schema_of(source)["program"]["gap"]
    assert "`D__run` is withheld" in schema_of(source, "--deductions").own["gap"]


def test_a_dump_has_the_calls_and_a_gap(empty, calls):
    dump = empty.run("dump", FIXTURES / "calls.qvr", "--stage=qiec", "--json").stdout
    empty.write("dump.json", dump)
    schema = Schema(empty.run("schema", "dump.json").json)
    assert "no objects" in schema["program"]["gap"]
    assert {edge for edge in calls.edges if "computation" in edge[0]} < set(schema.edges)
    assert set(schema.edges) < set(calls.edges)
    assert codes(empty.json("schema", "dump.json", "--deductions", status=2)) == ["usage"]


@pytest.mark.parametrize(
    ("arguments", "status", "code"),
    [
        ("", 2, "usage"),
        ("absent.qvr", 2, "file-missing"),
        ("models/a.qvr --to=stun", 2, "unknown-target"),
        ("models/a.qvr --deductions --to=stan", 2, "usage"),
        ("models/a.qvr --entry=lever", 1, "unknown-entry"),
    ],
)
def test_a_mistake_prints_no_schema(project, arguments, status, code):
    result = project.json("schema", *arguments.split(), status=status)
    assert codes(result) == [code] and "vertices" not in result.json


# Size


def test_sums_that_double_stay_small(schema_of):
    lines = [f"object S{i + 1} : S{i} + S{i}\n" for i in range(200)]
    schema = schema_of("object S0 : FinSet 1\n" + "".join(lines))
    assert len(schema.kinds) < 200 * 10
    assert len(schema.targets(bound(schema, "object_decl::S4"), "component")) == 16
    wanted = "coproduct_set(finset S4 16, finset S4 16)"
    assert text_of(schema, bound(schema, "object_decl::S5")) == wanted


def test_a_long_enumeration_is_listed_once(schema_of):
    levels = ", ".join(f"w{i}" for i in range(101))
    schema = schema_of(f"object Word : {{{levels}}}\nobject Pair : Word * Word\n")
    assert len(schema.constraints(bound(schema, "object_decl::Word"))) == 1 + 101
    wanted = "product_set(finset Word 101, finset Word 101)"
    assert text_of(schema, bound(schema, "object_decl::Pair")) == wanted


@pytest.mark.parametrize(("count", "described"), [(100, 100), (101, 1)])
def test_many_computations_get_contracts_only_if_exported(schema_of, count, described):
    source = "".join(f"define f{i}(x : Real) : Real !{{}} =\n    return x\n" for i in range(count))
    entries = schema_of(source + "export f7\n").own["entries"]
    assert len(entries) == described and "f7" in entries


# Name maps


def test_a_name_map_lists_what_changed(schema_of):
    source = model().replace("mu", "lambda").replace("observe y", "observe data")
    names = schema_of(source.replace("doubled", "lambda_"), "--to=stan,numpyro").own["names"]
    assert names == {
        "stan": [{"kind": "input", "source": "data", "target": "data_"}],
        "numpyro": [
            {"kind": "latent", "source": "lambda", "target": "lambda_"},
            {"kind": "let", "source": "lambda_", "target": "lambda__2"},
        ],
    }


@pytest.mark.parametrize("target", TARGETS)
def test_name_maps_lead_into_the_output_and_back(empty, schema_of, target):
    schema = schema_of(busy_source(usable(RESERVED + COLLIDING), roles=4), f"--to={target}")
    changes = schema.own["names"][target]
    text = empty.run("transpile", "--to", target, "m.qvr").stdout
    code = outside_comments(text)
    words = set(re.findall(r"[\w.]+" if target == "bugs" else r"\w+", code))
    variables = [row for row in changes if row["kind"] != "site"]
    assert len({row["target"] for row in variables}) == len(variables) > 0

    spelling = {row["source"]: row["target"] for row in variables if row["kind"] != "let"}
    parts = [target for source, _, target in schema.edges if source == "program_entry::busy"]
    wanted = [
        schema[part]["name"]
        for part in parts
        if "role" in schema[part] or schema[part].get("site_kind") == "sample"
    ]
    spelled = [spelling.get(name, name) for name in wanted]
    assert len(set(spelled)) == len(wanted)
    assert set(spelled) <= words


def test_a_site_that_is_named_by_a_string_has_a_row_of_its_own(calls):
    row = {"source": "level$raw", "target": "level__raw"}
    assert calls.own["names"]["pymc"] == [{"kind": "latent", **row}, {"kind": "site", **row}]
    assert calls.own["names"]["stan"] == [{"kind": "latent", **row}]


def test_a_target_that_refuses_has_no_map(schema_of):
    assert schema_of(DISCRETE, "--to=stan,numpyro").own["names"] == {"stan": None, "numpyro": []}


# In a build


def test_all_writes_what_schema_prints(empty):
    empty.write("models/two.qvr", TWO_PROGRAMS.replace("doubled", "data"))
    empty.write("models/rules.qvr", (FIXTURES / "rules.qvr").read_bytes())
    empty.write("models/discrete.qvr", DISCRETE)
    settings = "  - {path: models/two.qvr, entry: other, save: [data]}\non-refusal: warn\n"
    empty.write("project.yaml", PROJECT + settings)
    empty.build("--target", "numpyro")
    assert empty.build().json["names"]["written"] == ["stan/models/two.stan"]
    for name in ["two", "rules", "discrete"]:
        printed = empty.run("schema", f"models/{name}.qvr").stdout
        assert empty.files()[f"schema/models/{name}.json"].decode() == printed
    own = json.loads(empty.files()["schema/models/two.json"])["qvrbuild"]
    assert (own["entry"], list(own["names"])) == ("other", ["stan", "numpyro"])


def test_a_module_that_no_target_takes_keeps_its_schema(empty):
    search = "    let chart = parse(Sort, words)\n    score fit = chart.goal_weight()\n"
    source = model().replace("    return", search + "    return")
    empty.write("models/m.qvr", (FIXTURES / "rules.qvr").read_text(encoding="utf-8") + source)
    assert totals(empty.build(status=1)) == {"compiled": 1, "written": 1, "refused": 2}
    schema = Schema(json.loads(empty.files()["schema/models/m.json"]))
    assert schema.targets("computation_decl::level", "calls") == ["computation_decl::Sort__run"]
    assert schema.own["entries"]["level"]["fingerprint"]
    assert schema.own["names"] == {"stan": None, "numpyro": None}


@pytest.mark.parametrize("damage", ["edit", "delete"])
def test_a_schema_is_restored_from_the_cache(built, damage):
    wanted = built.files()
    path = built.out / "schema/models/a.json"
    path.write_text("{}") if damage == "edit" else path.unlink()
    assert totals(built.build()) == {"cached": 2, "written": 1}
    assert built.files() == wanted


def test_a_change_that_only_the_schema_shows_writes_only_the_schema(built):
    built.write("models/a.qvr", model(1.5) + "object Spare : FinSet 2\n")
    assert built.build().json["names"]["written"] == ["schema/models/a.json"]


def test_a_mistaken_entry_loses_the_schema(built):
    built.write("project.yaml", PROJECT + "  - {path: models/a.qvr, entry: absent}\n")
    assert "schema/models/a.json" in built.build(status=1).json["names"]["removed"]

"""The two protocols, and a validator that is stricter than panproto's."""

import re
from collections import defaultdict

SETS = "finset enum_set free_monoid free_residuated product_set coproduct_set empty_set"
SPACES = "euclidean simplex positive_reals product_space"
MORPHISMS = "morphism_decl kernel_decl embed_decl discretize_decl"
CORE = "effect_decl instance_decl handler_decl computation_decl"
BODIES = "computation_decl handler_clause"
PARAMETERS = "computation_parameter program_parameter handler_parameter"

# The sorts of each kind's constraints. `?` marks one that may be absent, and `*` one that repeats.
PROGRAM_KINDS = {
    "program": "algebra? gap?",
    **dict.fromkeys(f"object_decl space_decl output_decl {MORPHISMS}".split(), "name"),
    "finset": "name cardinality",
    "enum_set": "name element*",
    "free_monoid": "max_length",
    "free_residuated": "depth op*",
    "euclidean": "name dim low? high?",
    "simplex": "name dim",
    "positive_reals": "name dim",
    **dict.fromkeys(["product_set", "coproduct_set", "empty_set", "product_space"], ""),
    "effect_decl": "name identity",
    "operation": "name identity type",
    "instance_decl": "name identity type",
    "handler_decl": "name identity implementation total type effects",
    "handler_clause": "name grade?",
    "handler_parameter": "name type",
    "computation_decl": "name identity type effects",
    "computation_parameter": "name type",
    "program_entry": "name identity",
    "program_parameter": "name role type axes? value_constraint?",
    "program_site": "name site_kind family batch? event?",
}
PROGRAM_EDGES = {
    "decl": ("program", f"object_decl space_decl output_decl {MORPHISMS} {CORE}"),
    "output": ("program", "output_decl"),
    "entry": ("program", "program_entry"),
    "binds_to": ("object_decl space_decl", f"{SETS} {SPACES}"),
    "component": ("product_set coproduct_set product_space", f"{SETS} {SPACES}"),
    "generators": ("free_monoid free_residuated", "finset enum_set"),
    "domain": (MORPHISMS, f"{SETS} {SPACES}"),
    "codomain": (MORPHISMS, f"{SETS} {SPACES}"),
    "operation": ("effect_decl handler_clause", "operation"),
    "instance_of": ("instance_decl", "effect_decl"),
    "handles": ("handler_decl", "effect_decl"),
    "clause": ("handler_decl", "handler_clause"),
    "parameter": ("computation_decl program_entry handler_decl", PARAMETERS),
    "row": ("computation_decl", "instance_decl"),
    "calls": (BODIES, "computation_decl"),
    "performs": (BODIES, "instance_decl"),
    "installs": (BODIES, "handler_decl"),
    "body": ("program_entry", "computation_decl"),
    "site": ("program_entry", "program_site"),
    "random": ("program_entry", "instance_decl"),
    "score": ("program_entry", "instance_decl"),
}
DEDUCTION_KINDS = {
    "deduction_system": "name semiring",
    "deduction_rule": "name identity",
    "deduction_premise": "pattern",
    "deduction_conclusion": "pattern",
}
DEDUCTION_EDGES = {
    "decl": ("deduction_system", "deduction_rule"),
    "premise": ("deduction_rule", "deduction_premise"),
    "conclusion": ("deduction_rule", "deduction_conclusion"),
}
PROTOCOLS = {
    "qvr_program": (PROGRAM_KINDS, PROGRAM_EDGES),
    "qvr_deduction": (DEDUCTION_KINDS, DEDUCTION_EDGES),
}
VALUES = {
    "identity": "[0-9a-f]{64}",
    "effects": r"\{([0-9a-f]{12}(, [0-9a-f]{12})*)?( \| \w+)?\}",
    "implementation": "authored|foreign",
    "total": "true|false",
    "grade": "0|1|aff|omega",
    "role": "domain|scalar|data|observation|index_map|weight|bias|table|kernel-input",
    "site_kind": "sample|observe|marginal",
    "value_constraint": "nonnegative",
    "algebra": r"\w*Algebra",
    "semiring": "(LogProb|Viterbi|Boolean|Counting)Semiring",
    "gap": ".*",
}


def definition(name):
    """What `panproto.define_protocol` takes."""
    kinds, edges = PROTOCOLS[name]
    return {
        "name": name,
        "schema_theory": "ThBratSchema",
        "instance_theory": "ThBratInstance",
        "obj_kinds": list(kinds),
        "constraint_sorts": sorted(set(re.findall(r"\w+", " ".join(kinds.values())))),
        "edge_rules": [
            {"edge_kind": kind, "src_kinds": sources.split(), "tgt_kinds": targets.split()}
            for kind, (sources, targets) in edges.items()
        ],
    }


def triple(edge):
    return edge["src"], edge["kind"], edge["tgt"]


def in_order(index):
    return {name: sorted(map(triple, edges)) for name, edges in index.items()}


class Schema:
    """Making one asserts that the document is valid."""

    def __init__(self, document):
        self.document = document
        self.own = document["qvrbuild"]
        self.kinds = {name: vertex["kind"] for name, vertex in document["vertices"].items()}
        self.edges = [triple(edge) for edge, _ in document["edges"]]
        kinds, rules = PROTOCOLS[document["protocol"]]
        self.check_vertices(kinds)
        self.check_edges(rules)
        self.check_indexes()

    def constraints(self, vertex):
        return [(c["sort"], c["value"]) for c in self.document["constraints"].get(vertex, [])]

    def __getitem__(self, vertex):
        assert vertex in self.kinds, vertex
        return dict(self.constraints(vertex))

    def targets(self, source, kind):
        edges = self.document["outgoing"].get(source, [])
        return [edge["tgt"] for edge in edges if edge["kind"] == kind]

    def check_vertices(self, kinds):
        assert self.document["constraints"].keys() <= self.kinds.keys()
        for name, vertex in self.document["vertices"].items():
            assert vertex["id"] == name
            allowed = re.sub(r"(\w+)(\S?) ?", r"(\1 )\2", kinds[vertex["kind"]])
            constraints = self.constraints(name)
            assert re.fullmatch(allowed, "".join(f"{sort} " for sort, _ in constraints)), name
            for sort, value in constraints:
                assert re.fullmatch(VALUES.get(sort, ".+"), value), (name, sort, value)

    def check_edges(self, rules):
        assert len(set(self.edges)) == len(self.edges)
        assert all(edge["kind"] == kind for edge, kind in self.document["edges"])
        for source, kind, target in self.edges:
            sources, targets = rules[kind]
            assert self.kinds[source] in sources.split(), (source, kind)
            assert self.kinds[target] in targets.split(), (kind, target)
        for name in self.kinds.keys() - {target for _, _, target in self.edges}:
            assert self.kinds[name] in ("program", "deduction_system"), name

    def check_indexes(self):
        outgoing, incoming, between = defaultdict(list), defaultdict(list), defaultdict(list)
        for edge, _ in self.document["edges"]:
            outgoing[edge["src"]].append(edge)
            incoming[edge["tgt"]].append(edge)
            between[edge["src"], edge["tgt"]].append(edge)
        for key, wanted in [("outgoing", outgoing), ("incoming", incoming)]:
            assert in_order(self.document[key]) == in_order(wanted)
        assert self.document["between"] == [[list(pair), edges] for pair, edges in between.items()]
        assert [self.document[key] for key in ["hyper_edges", "required", "nsids"]] == [{}] * 3

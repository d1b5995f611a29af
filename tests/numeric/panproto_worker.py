"""Loads schemas with panproto, in the Python that has it.

It reads a JSON object with `protocols`, the definition of each by name, and `paths`. It writes
what panproto makes of each path.
"""

import json
import sys
from pathlib import Path

import panproto


def triples(edges):
    return sorted([edge.src, edge.kind, edge.tgt] for edge in edges)


def examine(path, protocols):
    schema = panproto.Schema.from_json(Path(path).read_text(encoding="utf-8"))
    names = [vertex.id for vertex in schema.vertices]
    return {
        "faults": [str(fault) for fault in schema.validate(protocols[schema.protocol])],
        "kinds": {vertex.id: vertex.kind for vertex in schema.vertices},
        "constraints": {
            name: [[item.sort, item.value] for item in schema.constraints_for(name)]
            for name in names
        },
        "edges": triples(schema.edges),
        "outgoing": {name: triples(schema.outgoing_edges(name)) for name in names},
        "incoming": {name: triples(schema.incoming_edges(name)) for name in names},
    }


def main():
    request = json.load(sys.stdin)
    protocols = {
        name: panproto.define_protocol(definition)
        for name, definition in request["protocols"].items()
    }
    json.dump([examine(path, protocols) for path in request["paths"]], sys.stdout)


if __name__ == "__main__":
    main()

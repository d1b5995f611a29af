"""Each command on a module that has no program."""

import json

import pytest
from sandbox import codes, model, totals

LIBRARY = "define half(x : Real) : Real !{} =\n    return x / 2.0\n"


def test_a_library_builds_its_schema_and_is_no_failure(built):
    built.write("models/b.qvr", LIBRARY)
    assert totals(built.build("--deny-warnings")) == {
        "compiled": 1,
        "cached": 1,
        "written": 1,
        "removed": 2,
    }
    schema = json.loads(built.files()["schema/models/b.json"])
    assert schema["vertices"]["computation_decl::half"]["kind"] == "computation_decl"
    assert totals(built.build("--check")) == {"cached": 2}
    (built.out / "schema/models/b.json").write_text("edited")
    assert totals(built.build()) == {"cached": 2, "written": 1}
    assert json.loads(built.files()["schema/models/b.json"]) == schema

    assert codes(built.json("check", "--target", "stan")) == []
    assert built.json("verify", "models/b").json["results"] == []
    assert built.json("dump", "models/b.qvr", "--stage", "ir").json["ir"] is None
    assert built.json("run", "models/b.qvr", "half", "3").json["value"] == 1.5
    result = built.run("transpile", "--to", "stan", "models/b.qvr")
    assert result.stdout == "" and "has no program" in result.stderr

    built.write("models/b.qvr", model(2.5))
    assert totals(built.build()) == {"cached": 2, "written": 3}


@pytest.mark.parametrize("setting", ["data: a.json", "save: [x]"])
def test_a_setting_that_needs_a_program_is_a_mistake(empty, setting):
    empty.write("a.qvr", LIBRARY)
    empty.write("a.json", "{}")
    module = f"  - path: a.qvr\n    {setting}\n"
    empty.write("project.yaml", f"targets: [stan]\non-refusal: warn\nmodules:\n{module}")
    for command in (["all"], ["check", "--target", "stan"], ["verify"]):
        assert "no-entry" in codes(empty.json(*command, status=1))

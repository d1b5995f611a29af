"""What must hold of a module that is dumped as JSON and read back."""

import json

from harness import run_qvrbuild


def dump(source, path, *options):
    """Writes the JSON to the path, and gives the module in it; or None for an invalid source."""
    result = run_qvrbuild("dump", source, "--stage", "qiec", "--json", *options)
    path.write_text(result.stdout, encoding="utf-8")
    return result.json.get("qiec")


def outcome(command, source, *arguments):
    """All that a command gives but for where its errors are. Warnings of source are not kept."""
    document = run_qvrbuild(command, source, *arguments, "--format", "json").json
    errors = [item["code"] for item in document.pop("diagnostics") if item["severity"] == "error"]
    return {**document, "errors": sorted(set(errors))}


def text_of(source, *options):
    return run_qvrbuild("dump", source, "--stage", "qiec", *options, status=0).stdout


def assert_round_trip(source, folder, most_entries=2):
    """False if the source is invalid."""
    path, again = folder / "dump.json", folder / "again.json"
    module = dump(source, path)
    if module is None:
        return False
    assert json.dumps(dump(path, again)) == json.dumps(module), again.read_text()[:2000]
    assert text_of(path) == text_of(source)
    for arguments in (["--to", "stan"], ["--to", "numpyro"]):
        assert outcome("transpile", path, *arguments) == outcome("transpile", source, *arguments)
    # Tensors are listed last, and are only in dumps of their own.
    listed, whole = outcome("run", path, "--list"), outcome("run", source, "--list")
    count = len(listed["entries"])
    assert listed == {**whole, "entries": whole["entries"][:count]}
    for tensor in whole["entries"][count:][-most_entries:]:
        assert tensor["name"] not in [item["name"] for item in module["computations"]]
        dump(source, path, "--entry", tensor["name"])
        assert outcome("run", path, "--list")["entries"][-1] == tensor
    entries = [item["name"] for item in module["computations"] if item["kind"] != "helper"]
    for entry in entries[-most_entries:]:
        part = dump(source, path, "--entry", entry)
        assert part["entry"] == entry
        assert dump(path, again) == part, again.read_text()[:2000]
    return True

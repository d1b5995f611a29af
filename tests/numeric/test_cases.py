"""The cases of ../shared on the reference machine."""

import json
import shutil

import pytest
from cases import close_to, each_case, is_located
from harness import errors_in


@pytest.fixture
def subject(case):
    """The file to run, and the options that give its release."""
    return [case.source, "--language", case["language"]]


@pytest.fixture
def run(qvrbuild, case, subject, tmp_path):
    def run_case(*arguments, data=None, sites=None):
        options = []
        for option, values in (("--data-file", data), ("--site-file", sites)):
            if values is not None:
                path = tmp_path / f"{option[2:]}.json"
                path.write_text(json.dumps(values))
                options += [option, path]
        entry = [case["entry"]] if "entry" in case else []
        return qvrbuild("run", *subject, *entry, *arguments, *options, "--format", "json")

    return run_case


def assert_points_hold(run, case):
    for point in case["points"]:
        result = run(data=case["data"], sites=point["sites"])
        assert result.returncode == 0, errors_in(result)
        assert float(result.json["log_joint"]) == close_to(point["log_joint"])


def assert_errs_on_its_line(qvrbuild, run, case):
    result = qvrbuild("check", case.source, "--language", case["language"], "--format", "json")
    if "data" in case:
        assert result.returncode == 0, errors_in(result)
        result = run(data=case["data"])
    assert result.returncode == 1, case["error"]
    errors = errors_in(result)
    assert all(is_located(error, case.source) for error in errors)
    assert case["error"]["line"] in [error["line"] for error in errors], (case["error"], errors)


def assert_same_value(found, wanted):
    if isinstance(wanted, list):
        assert len(found) == len(wanted)
        for found_part, wanted_part in zip(found, wanted, strict=True):
            assert_same_value(found_part, wanted_part)
    elif isinstance(wanted, float):
        assert float(found) == close_to(wanted)
    else:
        assert found == wanted


def assert_calls_hold(run, case):
    for call in case["calls"]:
        options = [f"--static={name}={term}" for name, term in call.get("static", {}).items()]
        options += [f"--fuel={call['fuel']}"] if "fuel" in call else []
        result = run(*map(json.dumps, call["arguments"]), *options, data=call.get("data"))
        if "fails" in call:
            assert call["fails"] in [error["code"] for error in errors_in(result)]
        else:
            assert result.returncode == 0, errors_in(result)
            assert_same_value(result.json["value"], call["result"])


def assert_holds(qvrbuild, run, case):
    if "points" in case:
        assert_points_hold(run, case)
    elif "calls" in case:
        assert_calls_hold(run, case)
    else:
        assert_errs_on_its_line(qvrbuild, run, case)


@each_case(lambda case: True)
def test_case_holds_in_place(qvrbuild, run, case):
    assert_holds(qvrbuild, run, case)


@each_case(lambda case: not case.is_current)
def test_case_for_an_older_release_holds_once_migrated(qvrbuild, run, case, subject, tmp_path):
    copy = shutil.copytree(case.source.parent, tmp_path / "copy") / case.source.name
    copy.chmod(0o644)
    result = qvrbuild("migrate", copy, "--from", case["language"], "--format", "json")
    if "error" in case and "data" not in case:
        assert case["error"]["line"] in [error["line"] for error in errors_in(result)]
        assert copy.read_bytes() == case.source.read_bytes()
        return
    assert result.returncode == 0, errors_in(result)
    subject[:] = [copy, "--language", "0.70"]
    assert_holds(qvrbuild, run, case)


@each_case(lambda case: not case.is_current and "error" not in case)
def test_case_for_an_older_release_is_not_detected_as_another_model(qvrbuild, run, case, subject):
    subject[:] = [case.source]
    errors_today = errors_in(qvrbuild("check", case.source, "--language=0.70", "--format=json"))
    found = qvrbuild("check", case.source, "--format=json").json["diagnostics"]
    asks = {"release-ambiguous", "release-may-be-older"} & {item["code"] for item in found}
    # What is valid today is current by rule, and is not detected.
    if not asks and errors_today:
        assert_holds(qvrbuild, run, case)

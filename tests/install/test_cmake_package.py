"""find_package(qvrbuild), from an installed copy."""

import time

import pytest
from installing import run

LISTS = """\
cmake_minimum_required(VERSION 3.22)
project(larger NONE)
find_package(qvrbuild 0.1 REQUIRED)
"""
USES_AN_OUTPUT = """\
add_custom_command(OUTPUT ${CMAKE_CURRENT_SOURCE_DIR}/made.qvr DEPENDS made.in
                   COMMAND ${CMAKE_COMMAND} -E copy made.in made.qvr
                   WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
qvrbuild_add_project(models OUTPUTS stan/a.stan DEPENDS made.qvr OPTIONS --no-check)
add_custom_command(OUTPUT copy.stan DEPENDS models ${models_OUTPUT_DIR}/stan/a.stan
                   COMMAND ${CMAKE_COMMAND} -E copy ${models_OUTPUT_DIR}/stan/a.stan copy.stan
                   COMMENT "Using the model" VERBATIM)
add_custom_target(copy ALL DEPENDS copy.stan)
add_custom_target(version COMMAND qvrbuild::qvrbuild --version)
"""
ODD = "-a $b ${c} $(touch hit) d:e|f;g 'h' \"i\" ]] #j"
GENERATORS = pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])


def model(scale):
    return f"""\
object V : Real 1
program p : V -> V
    sample x <- Normal(0.0, {scale})
    return x
"""


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def configure(prefix, source, generator="Ninja", fails=False):
    options = ["-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}"]
    return run("cmake", "-S", source, "-B", source.parent / "the build", *options, fails=fails)


def build(source, *arguments, fails=False):
    time.sleep(0.02)
    return run("cmake", "--build", source.parent / "the build", *arguments, fails=fails)


@GENERATORS
def test_a_larger_build_follows_the_models(prefix, tmp_path, generator):
    source, out = tmp_path / "the source", tmp_path / "the build/sub/models-out"
    files = {
        "CMakeLists.txt": LISTS + "add_subdirectory(sub)\n",
        "sub/CMakeLists.txt": USES_AN_OUTPUT,
        "sub/project.yaml": "targets: [stan]\nmodules: ['*.qvr']\n",
        "sub/a.qvr": model(1.5),
        "sub/made.in": model(4.5),
    }
    write(source, files)
    configure(prefix, source, generator)
    assert "Using the model" in build(source)
    assert "4.5" in (out / "stan/made.stan").read_text()
    assert len(list(source.rglob("*"))) == len(files) + len(["sub", "made.qvr"])
    assert "Using the model" not in build(source)

    write(source, {"sub/a.qvr": "# A comment.\n" + model(1.5), "sub/b.qvr": model(3.5)})
    assert "Using the model" not in build(source)
    assert (out / "stan/b.stan").exists()

    write(source, {"sub/a.qvr": model(2.5)})
    (source / "sub/b.qvr").unlink()
    build(source, "--target", "copy")
    assert "2.5" in (out.parent / "copy.stan").read_text()
    assert not (out / "stan/b.stan").exists()

    build(source, "--target", "clean")
    assert "Using the model" in build(source)
    assert "qvrbuild 0." in build(source, "--target", "version")

    write(source, {"sub/a.qvr": model("* 2")})
    assert "a.qvr:3:" in build(source, fails=True)


@GENERATORS
def test_odd_paths_stay_text(prefix, tmp_path, generator):
    source = tmp_path / "source"
    calls = (
        f"qvrbuild_add_project(odd SOURCE_DIR [=[{ODD}]=] OUTPUT_DIR [=[{ODD}]=])\n"
        f"qvrbuild_add_project(spare SOURCE_DIR [=[{source}/{ODD}]=] EXCLUDE_FROM_ALL)\n"
    )
    project = "targets: [numpyro]\nmodules: [a.qvr]\n"
    write(source, {"CMakeLists.txt": LISTS + calls})
    write(source / ODD, {"project.yaml": project, "a.qvr": model(1.5)})
    configure(prefix, source, generator)
    assert "1 passed" in build(source)
    assert list(tmp_path.rglob("a.py")) == [tmp_path / "the build" / ODD / "numpyro/a.py"]
    assert "0 compiled, 1 cached" in build(source, "--target", "spare")
    assert list(tmp_path.rglob("hit")) == []


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("qvrbuild_add_project(m SOURCE_DIR nowhere)", "there is no project.yaml"),
        ("qvrbuild_add_project(m SOURCE models)", "unknown arguments: SOURCE"),
        ("find_package(qvrbuild 9 REQUIRED)", 'requested version "9"'),
    ],
)
def test_a_wrong_call_is_named(prefix, tmp_path, call, message):
    write(tmp_path / "source", {"CMakeLists.txt": f"{LISTS}{call}\n", "project.yaml": ""})
    assert message in " ".join(configure(prefix, tmp_path / "source", fails=True).split())

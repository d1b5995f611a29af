"""Each way to install gives a qvrbuild that builds a project, with no checkout to lean on."""

import json
import os
import re
import shutil

import pytest
from harness import TARGETS
from installing import BUILD, ENVIRONMENT, run


def assert_builds_a_project(prefix, folder):
    folder.mkdir()
    env = {"PATH": f"{prefix}/bin:{ENVIRONMENT['PATH']}"}
    assert run("sh", "-c", "command -v qvrbuild", env=env) == f"{prefix}/bin/qvrbuild\n"
    run("qvrbuild", "init", cwd=folder, env=env)
    project = folder / "project.yaml"
    project.write_text(re.sub(r"(?m)^targets:.*", "targets: all", project.read_text()))
    result = json.loads(run("qvrbuild", "all", "--format=json", cwd=folder, env=env))
    assert result["written"] == len(TARGETS) + 1
    assert result["checks"]["passed"] >= 4
    (model,) = folder.glob("qvr-out/stan/**/*.stan")
    text = model.read_text()
    model.unlink()
    run("qvrbuild", "ninja", "--no-check", cwd=folder, env=env)
    run("ninja", "-C", folder / "qvr-out")
    assert model.read_text() == text
    assert "parameters {" in text


def files_in(prefix):
    return {str(path.relative_to(prefix)) for path in prefix.rglob("*") if path.is_file()}


def pack(generator, folder):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)
    (package,) = folder.glob("qvrbuild*")
    return package


@pytest.fixture(scope="module")
def debian_package(binary, tmp_path_factory):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("there is no dpkg-shlibdeps")
    return pack("DEB", tmp_path_factory.mktemp("debian"))


def test_cmake_install(prefix, tmp_path):
    assert_builds_a_project(prefix, tmp_path / "project")


def test_the_installed_manual_is_whole(prefix):
    folder = prefix / "share/doc/qvrbuild"
    links = re.findall(r"\]\((?!https:)([\w./-]+)[#)]", (folder / "README.md").read_text())
    assert "docs/install.md" in links
    assert [link for link in links if not (folder / link).exists()] == []


def test_the_tarball(prefix, tmp_path):
    run("tar", "xzf", pack("TGZ", tmp_path / "packed"), cwd=tmp_path)
    (unpacked,) = tmp_path.glob("qvrbuild-*")
    assert files_in(unpacked) == files_in(prefix)
    assert_builds_a_project(unpacked, tmp_path / "project")


def test_the_debian_package(debian_package, tmp_path):
    root = tmp_path / "root"
    database = root / "var/lib/dpkg"
    (database / "updates").mkdir(parents=True)
    (database / "status").touch()
    # The dependencies are outside this root, and have a test of their own.
    dpkg = ["dpkg", f"--root={root}", f"--admindir={database}", f"--log={tmp_path}/log"]
    dpkg += ["--force-not-root,depends,bad-path", "--path-include=*"]
    run(*dpkg, "--install", debian_package)
    assert run(*dpkg, "--verify", "qvrbuild") == ""
    assert {
        "share/man/man1/qvrbuild.1.gz",
        "share/bash-completion/completions/qvrbuild",
        "share/zsh/vendor-completions/_qvrbuild",
        "share/cmake/qvrbuild/qvrbuildConfig.cmake",
        "share/doc/qvrbuild/copyright",
    } <= files_in(root / "usr")
    assert_builds_a_project(root / "usr", tmp_path / "project")
    run(*dpkg, "--purge", "qvrbuild")
    assert not (root / "usr").exists()


def test_the_debian_package_depends_on_all_that_it_needs(debian_package, binary):
    depends = run("dpkg-deb", "--field", debian_package, "Depends").strip()
    libraries = re.findall(r"NEEDED +(\S+)", run("objdump", "-p", binary))
    packages = {item.split()[0] for item in depends.split(",")}
    needed = set()
    for name in libraries:
        owners = set(re.findall(r"(?m)^[^:]+", run("dpkg-query", "--search", f"*/{name}")))
        assert owners & packages, name
        needed |= owners
    assert packages - needed == {"ninja-build"}
    assert "libsqlite3-0 (>= " in depends


def test_a_clone_of_a_git_url(root, tmp_path):
    """It takes what is committed."""
    if not (root / ".git").exists():
        pytest.skip("this is no git checkout")
    clone, installed = tmp_path / "clone", tmp_path / "installed"
    run("git", "clone", "--depth=1", root.as_uri(), clone)
    run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", cwd=clone)
    run("cmake", "--build", "build", "--parallel", os.cpu_count(), cwd=clone)
    run("cmake", "--install", "build", "--prefix", installed, cwd=clone)
    shutil.rmtree(clone)
    assert (installed / "share/man/man1/qvrbuild.1").exists()
    assert_builds_a_project(installed, tmp_path / "project")

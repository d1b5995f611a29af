"""Builds a Stan output as its user would, with CmdStanPy."""

import pytest


def use_cmdstan(patch, cmdstan):
    patch.setenv("CMDSTAN", str(cmdstan))
    # conda's CmdStan links only with the compiler that is installed beside it.
    for compiler in cmdstan.parent.glob("*-conda-*-c++"):
        patch.setenv("CXX", str(compiler))


def compile_stan(cmdstan, path, optimisation=1):
    cmdstanpy = pytest.importorskip("cmdstanpy")
    with pytest.MonkeyPatch.context() as patch:
        use_cmdstan(patch, cmdstan)
        return cmdstanpy.CmdStanModel(stan_file=path, cpp_options={"O": str(optimisation)})

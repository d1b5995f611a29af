# Fixtures for `qvrbuild verify`. Each packs many constructs into one model, since every model
# costs a C++ compile.
name: fixtures
language: "0.70"
targets: [stan, numpyro]
modules:
  - "*.qvr"
  # Stan has no discrete parameters.
  - path: numpyro/*.qvr
    targets: [numpyro]

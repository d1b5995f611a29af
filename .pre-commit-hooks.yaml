# For the pre-commit framework: see docs/ci.md.
- id: qvrbuild-check
  name: qvrbuild check
  description: Checks a QVR project as it is staged. It needs qvrbuild on PATH.
  language: script
  entry: examples/ci/check-staged.sh
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0

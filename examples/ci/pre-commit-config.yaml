# For .pre-commit-config.yaml, with a copy of check-staged.sh in tools/. docs/ci.md explains it.
repos:
  - repo: local
    hooks:
      - id: qvrbuild-check
        name: qvrbuild check
        language: script
        entry: tools/check-staged.sh
        args: [stats] # the folder of project.yaml
        pass_filenames: false
        always_run: true # a commit that only deletes a file can break a project too
        stages: [pre-commit]

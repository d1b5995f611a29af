# For .github/workflows/. docs/ci.md explains it.
name: Models

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  PROJECT: stats # the folder of project.yaml; `.` for the top
  PACKAGE: ./tools/qvrbuild.deb # or replace the steps that install it

jobs:
  build:
    runs-on: ubuntu-latest
    permissions:
      contents: read
      actions: read # for the SARIF, in a private repository
      security-events: write # for the SARIF
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
      # Only main adds to the cache.
      QVRBUILD_CACHE_READ_ONLY: ${{ github.event_name == 'push' && '0' || '1' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install qvrbuild
        run: sudo apt-get update && sudo apt-get install -y "$PACKAGE" ninja-build
      # It lies outside the checkout, so that no branch can bring its own.
      - name: Place the cache
        run: echo "QVRBUILD_CACHE_DIR=$RUNNER_TEMP/qvr-cache" >> "$GITHUB_ENV"
      # A saved cache never changes, so each commit has its own, and the newest is restored.
      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: ${{ runner.temp }}/qvr-cache
          key: qvrbuild-${{ env.SHARD }}-${{ github.sha }}
          restore-keys: qvrbuild-${{ env.SHARD }}-
      - name: Build and check
        run: >-
          qvrbuild -C "$PROJECT" all --shard "$SHARD" --report github
          --report "sarif=$RUNNER_TEMP/reports/qvrbuild.sarif"
          --report "junit=$RUNNER_TEMP/reports/qvrbuild.xml"
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && github.event_name == 'push' }}
        with:
          path: ${{ runner.temp }}/qvr-cache
          key: ${{ steps.cache.outputs.cache-primary-key }}
      - uses: actions/upload-artifact@v6
        if: ${{ !cancelled() }}
        with:
          name: reports-${{ matrix.shard }}
          path: ${{ runner.temp }}/reports
      # Delete this step where code scanning is not turned on.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() }}
        with:
          sarif_file: ${{ runner.temp }}/reports/qvrbuild.sarif
          category: qvrbuild-${{ matrix.shard }}

  impact:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      # HEAD is the pull request merged into its base, and that base is its first parent.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2
          persist-credentials: false
      - name: Install qvrbuild
        run: sudo apt-get update && sudo apt-get install -y "$PACKAGE"
      - name: Fail on a breaking change
        run: qvrbuild -C "$PROJECT" diff HEAD^ HEAD --fail-on breaking --report github
      - name: Summarise the changes
        if: ${{ !cancelled() }}
        run: >-
          qvrbuild -C "$PROJECT" diff HEAD^ HEAD --fail-on never --format markdown
          >> "$GITHUB_STEP_SUMMARY"

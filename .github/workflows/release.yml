# Builds what a release consists of, and keeps it as the run's artifacts. It publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  crates:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Compare the tag with the version
        if: github.ref_type == 'tag'
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid --package mnemotest | sed 's/.*[#@]//')"
      - name: Package the crates, and build each from its package
        run: cargo package --locked --workspace
      - uses: actions/upload-artifact@v4
        with:
          name: crates
          path: target/package/*.crate
          if-no-files-found: error

  wheels:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.17.2
          working-directory: packages/python
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out dist
      - name: Pin a model store and a model pipeline with the wheel, and compare
        run: |
          python -m pip install pytest packages/python/dist/*.whl
          mkdir "$RUNNER_TEMP/user"
          cp packages/python/tests/suites/twins.py "$RUNNER_TEMP/user/test_twins.py"
          cd "$RUNNER_TEMP/user"
          python -m pytest --mnemotest-update
          python -m pytest
      - name: Use the wheel on LangGraph, and run the plugin's tests
        if: runner.os == 'Linux'
        run: |
          python -m pip install uv
          .ci/wheel packages/python/dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.target }}
          path: packages/python/dist/*.whl
          if-no-files-found: error

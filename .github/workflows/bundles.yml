name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          grep -v -e '^#' -e chromium packaging/debian-packages.txt | xargs sudo apt-get install -y
      - run: pip install -c packaging/pins.txt ".[bundle,parquet,tokenizers,tensorly]"
      - run: python packaging/build.py
      # An archive keeps the links and permissions that an artifact upload would lose.
      - run: tar -czf "nerdiag-$RUNNER_OS.tar.gz" -C dist .
      - uses: actions/upload-artifact@v4
        with:
          name: nerdiag-${{ runner.os }}
          path: nerdiag-*.tar.gz

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  checks:
    name: Every check
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: bash .ci/run

  kits:
    name: Build the ${{ matrix.kit }} starter kit
    strategy:
      matrix:
        kit: [javascript, python, rust]
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: astorids new "$RUNNER_TEMP/kit" --lang "$KIT" && astorids check "docker:$RUNNER_TEMP/kit"
        env:
          KIT: ${{ matrix.kit }}

  other-systems:
    name: Tests on ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 40
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/install
      - run: uv pip install --constraint constraints.txt -e ".[test]"
      - run: python -m pytest
        env:
          ASTORIDS_TESTS_MAY_SKIP: "1" # these runners have no Linux containers

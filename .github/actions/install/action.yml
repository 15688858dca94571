name: Install Astorids
description: Puts the `astorids` command on the path, from the checked-out commit.
runs:
  using: composite
  steps:
    - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      with:
        python-version: "3.13"
        activate-environment: true
        enable-cache: false # a job that runs entrants' code could poison it
    - run: uv pip install --compile-bytecode --constraint constraints.txt ".[soccer]"
      shell: bash

name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.13"]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1" # The tests read and write files without naming an encoding.
    steps:
      - name: Keep the line ends of the tests' samples
        run: git config --global core.autocrlf false

      - uses: actions/checkout@v4
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      - name: Run the README's tests
        run: |
          line=$(grep -m1 '^python3 .*pytest' README.md)
          if [ "$RUNNER_OS" = Windows ]; then
            line=${line/#python3/python}
            line=${line//.venv\/bin/.venv/Scripts}
          fi
          bash -ec "$line"

      - name: Run the slow tests
        if: ${{ !cancelled() }}
        run: |
          if [ "$RUNNER_OS" = Windows ]; then scripts=Scripts; else scripts=bin; fi
          ".venv/$scripts/pytest" -q -n auto -m slow

"""The repository's own GitHub workflow: linted, and its steps run against stand-ins for Python and its programs."""

import os
import subprocess

import pytest
import yaml

from tests.support import CHECKOUT, write

pytestmark = pytest.mark.integrations

WORKFLOW = CHECKOUT / ".github/workflows/tests.yml"


def test_actionlint_passes_it():
    done = subprocess.run(["actionlint", "-oneline", WORKFLOW], capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("system", "python", "scripts"), [("Linux", "python3", "bin"), ("Windows", "python", "Scripts")]
)
def test_it_runs_the_readmes_line_with_each_systems_programs(home, system, python, scripts):
    write(home / "README.md", (CHECKOUT / "README.md").read_bytes())
    for program in (f"path/{python}", f".venv/{scripts}/pip", f".venv/{scripts}/pytest"):
        write(home / program, '#!/bin/sh\nbasename "$0"\n').chmod(0o755)
    steps = yaml.safe_load(WORKFLOW.read_text())["jobs"]["tests"]["steps"]
    script = "".join(step["run"] for step in steps[-2:])
    environment = {"PATH": f"{home / 'path'}:{os.environ['PATH']}", "RUNNER_OS": system}
    done = subprocess.run(["bash", "-ec", script], env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.split() == [python, "pip", "pytest", "pytest"]  # The second runs the slow group.

import json
import os
import subprocess
import sys

import pytest

from tests.hosts import stage
from tests.support import CHECKOUT

_REAL_ENVIRONMENT = dict(os.environ)  # npm needs the machine's registry settings; a host gets none of this.


def pinned(package, version, program):
    """A host from npm, in a git-ignored folder of the checkout."""
    folder = CHECKOUT / ".hosts" / f"{program}-{version}"
    if not (done := folder / "installed").exists():
        folder.mkdir(parents=True, exist_ok=True)
        command = ["npm", "install", "--prefix", folder, "--no-audit", "--no-fund", f"{package}@{version}"]
        subprocess.run(command, env=_REAL_ENVIRONMENT, check=True, timeout=900)
        done.touch()
    return str(folder / "node_modules/.bin" / program)


@pytest.fixture(scope="session")
def claude():
    return pinned("@anthropic-ai/claude-code", "2.1.358", "claude")


@pytest.fixture
def perform(home):
    """Runs commands with a cleared environment and only loopback, and gives the model's requests."""

    def run(commands, replies, environment):
        play = {
            "commands": commands,
            "replies": replies,
            "environment": {"PATH": os.defpath, "HOME": str(home), **environment},
        }
        isolated = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
        done = subprocess.run(
            [*isolated, sys.executable, stage.__file__], input=json.dumps(play), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    return run

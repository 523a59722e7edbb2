"""The guide's commands run in order, and print what it says that they do."""

import re
import subprocess
import sys

import pytest

from tests.support import CHECKOUT, only_our_programs

pytestmark = pytest.mark.slow

END_OF_BLOCK = "=== end of block ==="


def without_hashes(text):
    return re.sub(r"\b[0-9a-f]{8,12}\b", "HASH", text)


@pytest.mark.skipif(sys.platform == "win32", reason="the guide is for a POSIX shell")
def test_guide_can_be_followed(home, monkeypatch):
    only_our_programs(home, monkeypatch)
    guide = (CHECKOUT / "docs/guide.md").read_text(encoding="utf-8")
    steps = re.findall(r"(?ms)^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```)?", guide)
    script = ["set -e"]
    for commands, shown in steps:
        # A check that finds something broken exits with 1.
        script += [commands.rstrip() + (" && exit 9" if ": broken" in shown else ""), f"echo '{END_OF_BLOCK}'"]

    command = ["/bin/bash", "-c", "\n".join(script)]
    done = subprocess.run(command, cwd=home, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    *outputs, _ = done.stdout.split(END_OF_BLOCK)
    for (_, shown), output in zip(steps, outputs, strict=True):
        assert without_hashes(shown.rstrip()) in without_hashes(output)

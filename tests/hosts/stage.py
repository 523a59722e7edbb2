"""Runs a host beside the scripted model, with a cleared environment, in a network that has only loopback."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from tests.hosts.model import Model


def perform(commands, replies, environment, folder):
    """Runs the commands in turn. Gives their outputs and the model's exchanges."""
    play = {"commands": commands, "replies": replies, "environment": environment, "folder": str(folder)}
    isolated = ["unshare", "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    done = subprocess.run(
        [*isolated, sys.executable, "-m", "tests.hosts.stage"],
        cwd=Path(__file__).parents[2],
        input=json.dumps(play),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def raise_loopback():
    set_flags, up_and_running = 0x8914, 0x41
    with socket.socket() as probe:
        fcntl.ioctl(probe, set_flags, struct.pack("16sH22x", b"lo", up_and_running))


def main():
    play, outputs = json.load(sys.stdin), []
    with open("/proc/net/route") as routes:
        assert len(routes.readlines()) <= 1, "not an isolated network"
    raise_loopback()
    model = Model(play["replies"])
    threading.Thread(target=model.serve_forever, daemon=True).start()
    for command in play["commands"]:
        done = subprocess.run(
            command,
            cwd=play["folder"],
            env=play["environment"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        outputs.append(done.stdout)
    json.dump({"exchanges": model.exchanges, "outputs": outputs}, sys.stdout)


if __name__ == "__main__":
    main()

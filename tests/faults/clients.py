"""The real programs, behind one way of calling them."""

import json
import subprocess
import tempfile
from typing import NamedTuple

from tests.support import SCRIPTS

PIPES = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")


class Reply(NamedTuple):
    acknowledged: bool
    text: str


class Server:
    operations = ("store", "append", "append", "append", "replace", "replace", "delete", "search", "search")

    def __init__(self, root):
        self._log = tempfile.TemporaryFile("w+")  # noqa: SIM115  (`close` reads it.)
        self.process = subprocess.Popen([SCRIPTS / "mdmem", "serve"], cwd=root, stderr=self._log, **PIPES)
        client = {"name": "faults", "version": "1"}
        self._send(
            id=0, method="initialize", params=dict(protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        )
        self._is_greeted = False

    def call(self, operation, **arguments):
        self.begin(operation, **arguments)
        return self.finish()

    def begin(self, operation, **arguments):
        if not self._is_greeted:
            self._is_greeted = bool(self._result())
            self._send(method="notifications/initialized")
        self._send(id=1, method="tools/call", params={"name": f"memory_{operation}", "arguments": arguments})

    def finish(self):
        result = self._result()
        return Reply(not result["isError"], result["content"][0]["text"]) if result else Reply(False, "No reply.")

    def close(self):
        """Gives what it logged."""
        self.process.communicate(timeout=120)
        with self._log:
            self._log.seek(0)
            return self._log.read()

    def _send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def _result(self):
        messages = (json.loads(line) for line in self.process.stdout if line.endswith("\n"))
        return next((message["result"] for message in messages if "id" in message), None)


class Command:
    """A new process for each call."""

    operations = ("store", "append", "append", "replace", "rename", "rename", "delete", "search", "log")

    def __init__(self, root):
        self.root = root

    def call(self, operation, **arguments):
        self.begin(operation, **arguments)
        return self.finish()

    def begin(self, operation, **arguments):
        names = ("query", "text") if operation == "store" else ("query", "text", "slug", "new_slug")
        words = [arguments.pop(name) for name in names if name in arguments]
        words += [f"--{name}={value}" for name, value in arguments.items()]
        command = [SCRIPTS / "mdmem", operation, *words]
        self.process = subprocess.Popen(command, cwd=self.root, stderr=subprocess.PIPE, **PIPES)

    def finish(self):
        output, errors = self.process.communicate(timeout=300)
        return Reply(self.process.returncode == 0, output + errors)


class Hook:
    """A hook always exits 0, so it acknowledges by reporting no failure."""

    operations = ("prompt", "log", "log", "log", "start")

    def __init__(self, root, session):
        self._always = {"cwd": str(root), "session": session}

    def call(self, operation, text=""):
        event = {"event": "answer" if operation == "log" else operation, "text": text, **self._always}
        command = [SCRIPTS / "mdmem-hook", "generic"]
        done = subprocess.run(command, input=json.dumps(event), capture_output=True, encoding="utf-8", check=True)
        return Reply(not done.stderr, done.stdout + done.stderr)

"""Who answers a hook: its cache, a running server, or the hook itself."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest

from mdmem.hooks import socket_client
from tests.support import SCRIPTS, Agent, move_private_folder, run, wait_until

pytestmark = pytest.mark.slow

QUESTION = "Why do invoices round per line?"


@pytest.fixture
def agent(repo, memories):
    repo.commit({"src/auth.py": "SESSION_TTL = 3600\n", "src/other.py": "x = 1\n"})
    memories.store("Rounding", "Invoices round per line, since the tax office asks for it.")
    memories.store("Session length", "`SESSION_TTL` in src/auth.py is 3600, to match the gateway.")
    return Agent(repo.root)


@contextmanager
def server(repo):
    if sys.platform == "win32":
        pytest.skip("needs Unix sockets")
    with subprocess.Popen([SCRIPTS / "mdmem", "serve"], stdin=subprocess.PIPE) as process:
        wait_until(lambda: socket_client.running(repo.root) == 1)
        yield process


def imported_by_hook(monkeypatch, event):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run("mdmem-hook", "generic", stdin=json.dumps(event))
    monkeypatch.delenv("PYTHONPROFILEIMPORTTIME")
    return done.stdout, {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_tool_hook_with_nothing_to_say_stays_light(repo, agent, monkeypatch):
    agent.after("Bash", command="ls")
    event = {"event": "after_tool", "tool": "Bash", "input": {"command": "cat src/other.py"}, **agent.always}
    output, imported = imported_by_hook(monkeypatch, event)
    assert output == ""
    assert not imported & {"mdmem.hooks.injector", "pathlib", "platformdirs", "dataclasses", "_socket"}


def test_running_server_does_the_recalling(repo, memories, agent, monkeypatch):
    with server(repo):
        output, imported = imported_by_hook(monkeypatch, {"event": "prompt", "prompt": QUESTION, **agent.always})
        assert "tax office" in output
        assert not imported & {"mdmem.hooks.injector", "pathlib", "dataclasses", "socket"}
        repo.note("pool", "The connection pool leaks on retry.")
        assert "project/pool" in agent.prompt("Does the connection pool leak?")
        assert "match the gateway" in agent.after("Read", file_path="src/auth.py")
    assert socket_client.running(repo.root) == 0


def test_recall_works_after_the_server_is_killed(repo, agent):
    with server(repo) as process:
        process.kill()
    assert "tax office" in agent.prompt(QUESTION)


def test_recall_works_without_a_cache_or_state_folder(home, agent, monkeypatch):
    (home / "file").touch()
    for kind in ("cache", "state"):
        move_private_folder(monkeypatch, kind, home / "file")
    assert "tax office" in agent.prompt(QUESTION)
    assert "gateway" in agent.after("Read", file_path="src/auth.py")

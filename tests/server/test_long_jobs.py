"""A server whose long job is stuck in git, and so lasts for as long as a test likes."""

import sys

import anyio
import pytest
from anyio import to_thread

from mdmem.hooks import socket_client
from tests.held_git import HeldGit
from tests.server.support import MARKS, call, process
from tests.support import Agent, wait_until

pytestmark = [
    pytest.mark.slow,
    *MARKS,
    pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script to stand in for git"),
]


@pytest.fixture
def git(repo, memories, tmp_path, monkeypatch):
    repo.commit({"shop/invoices.py": "def line_total(price):\n    return price\n"})
    memories.store("Invoices round per line", "`line_total` in shop/invoices.py rounds before summing.")
    repo.commit()
    monkeypatch.setenv("MDMEM_HOOK_BUDGET", "10")
    git = HeldGit(tmp_path, monkeypatch)
    yield git
    git.release()


async def assert_prompt_and_tools_are_answered(repo, client):
    with anyio.fail_after(60):
        recalled = await to_thread.run_sync(Agent(repo.root).prompt, "Do invoices round per line, before summing?")
        assert "Invoices round per line" in recalled
        assert "rounds before summing" in await call(client, "get", slug="invoices-round-per-line")
        await call(client, "store", title="Staging", content="It is reset every night.")
        assert "project/staging" in await call(client, "search", query="staging")


async def test_chores_hold_up_neither_a_prompt_nor_a_tool_call(repo, git):
    git.hold()
    async with process(repo.root) as client:
        wait_until(lambda: socket_client.running(repo.root))
        Agent(repo.root).denial("Read", file_path="README.md")  # The server opens the store, and starts its chores.
        wait_until(git.is_waited_for)
        git.let_new_commands_through()
        await assert_prompt_and_tools_are_answered(repo, client)
        git.release()


async def test_long_tool_call_holds_up_neither_a_prompt_nor_another_call(repo, git):
    git.hold()
    async with process(repo.root) as client:
        async with anyio.create_task_group() as calls:
            calls.start_soon(call, client, "check")
            await to_thread.run_sync(wait_until, git.is_waited_for)
            git.let_new_commands_through()
            await assert_prompt_and_tools_are_answered(repo, client)
            git.release()
        assert "It is reset every night." in await call(client, "get", slug="staging")

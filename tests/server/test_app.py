"""The server as a process: starting, stopping, and sharing a store with another."""

import asyncio
import json

import pytest

from tests.server.support import MARKS, call, process, started_call
from tests.support import private_folder

pytestmark = [pytest.mark.slow, *MARKS]


async def test_concurrent_writes_on_two_servers_all_land(memories):
    memories.store("Log", "Start.")
    async with process() as one, process(mode="legacy") as two:
        assert (one.protocol_version, two.protocol_version) == ("2026-07-28", "2025-11-25")
        await asyncio.gather(
            *(call(one, "store", title=f"Note {n}", content="x") for n in range(10)),
            *(call((one, two)[n % 2], "update", slug="log", append=f"Line {n}.") for n in range(30)),
        )
    assert memories.list().total == 11
    assert set(memories.get("log").content.split("\n\n")) == {"Start.", *(f"Line {n}." for n in range(30))}


async def test_large_store_with_no_index_lists_tools_first_and_searches_completely(repo, home):
    for number in range(10_000):
        repo.note(f"n{number}", f"common word{number}")
    async with process() as client:
        assert len((await client.list_tools()).tools) == 8
        assert not list(private_folder("cache").glob("*/index"))
        assert "of 10000." in await call(client, "search", query="common")


def test_server_exits_when_its_input_closes(repo):
    with started_call({"name": "memory_search", "arguments": {"query": "x"}}, capabilities={}) as server:
        assert json.loads(server.stdout.readline())["id"] == 2
        server.stdin.close()
        assert server.wait(timeout=30) == 0

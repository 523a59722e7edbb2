"""Memories as resources, and notifications when they change."""

import asyncio

import anyio
import mcp
import pytest

from tests.server.support import MARKS, process

pytestmark = [*MARKS, pytest.mark.slow]


async def test_resources(repo, memories, connect):
    repo.note("team/On Call", "Ring twice."), memories.store("Rule", "Be brief.", type="directive")

    async def read(uri):
        return (await client.read_resource(uri)).contents[0].text

    async with connect() as client:
        assert [r.uri for r in (await client.list_resources()).resources] == ["memory://briefing", "memory://profile"]
        [template] = (await client.list_resource_templates()).resource_templates
        assert template.uri_template == "memory://{scope}/{+slug}"
        assert (await read("memory://briefing"), await read("memory://profile")) == (
            memories.brief(),
            memories.profile(),
        )
        assert (await read("memory://project/team/On%20Call")).endswith("freshness: fresh\n\nRing twice.")
        with pytest.raises(mcp.MCPError, match="No memory"):
            await read("memory://project/../../README")


async def test_hand_edit_notifies_a_listening_client(repo):
    path = repo.note("a", "Old.")
    async with process() as client, client.listen(resource_subscriptions=["memory://project/a"]) as events:
        path.write_text("New.")
        with anyio.fail_after(20):
            assert (await anext(aiter(events))).uri == "memory://project/a"


async def test_first_memory_notifies_a_client_on_the_older_revision(repo):
    messages = asyncio.Queue()
    async with process(mode="legacy", message_handler=messages.put) as client:
        await client.subscribe_resource("memory://briefing")
        repo.note("a", "New.")
        with anyio.fail_after(20):
            assert (await messages.get()).params.uri == "memory://briefing"

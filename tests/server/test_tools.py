"""The eight tools: their definitions, arguments and replies."""

import json
import re

import mcp
import pytest

from mdmem import Memories
from mdmem.core.model import OPERATIONS
from mdmem.server.app import create
from tests.server.support import MARKS, call

pytestmark = MARKS


async def test_exactly_eight_small_annotated_tools(connect):
    async with connect() as client:
        tools = (await client.list_tools()).tools
        assert "memory_store" in client.instructions[:250]
    assert [tool.name for tool in tools] == [f"memory_{name}" for name in OPERATIONS]
    wire = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(wire, separators=(",", ":"))) < 7500
    for tool in tools:
        hints = tool.annotations
        assert hints.open_world_hint is False
        assert hints.read_only_hint or hints.destructive_hint is (tool.name == "memory_delete")


async def test_tool_arguments_are_those_of_the_library(connect):
    from inspect import signature

    async with connect() as client:
        for tool in (await client.list_tools()).tools:
            method = getattr(Memories, tool.name.removeprefix("memory_"))
            not_for_agents = {"files", "docs", "staged", "base", "changes"} if tool.name == "memory_check" else set()
            expected = signature(method).parameters.keys() - {"self", *not_for_agents}
            assert tool.input_schema["properties"].keys() == expected | {"session"}


async def test_all_eight_tools(repo, connect):
    async with connect() as client:
        stored = await call(client, "store", title="Queue", content="We use Kafka.", tags="db,cache", slug=None)
        assert stored.startswith("Stored project/queue")
        assert (await call(client, "search", query="kafka")).startswith("project/queue: Queue")
        revision = re.search(r"revision: (\w+)", await call(client, "get", slug="project/queue"))[1]
        await call(client, "update", slug="queue", append="Since May.", revision=revision)
        assert "\nproject/queue | Queue | context | 3 |" in await call(client, "list")
        assert "tags: cache (1), db (1)" in await call(client, "scan")
        assert "1 fresh" in await call(client, "check")
        assert (await call(client, "delete", slug="queue")).startswith("Archived")
    memory = Memories().get("queue")
    assert (memory.content, memory.source) == ("We use Kafka.\n\nSince May.", "agent")


@pytest.mark.parametrize(
    ("operation", "arguments", "cause"),
    [
        ("store", dict(title="A", content="x", tag=["a"]), "no argument 'tag'. Did you mean 'tags'?"),
        ("store", dict(title="A"), "needs content"),
        ("store", dict(title=["A"], content="x"), "title must be text"),
        ("store", dict(title="A", content="x", session="../x"), "not a session id"),
        ("search", dict(limit="many"), "limit must be a whole number"),
        ("get", dict(slug=3), "slug must be text"),
        ("remember", {}, "No tool"),
    ],
)
async def test_bad_call_is_an_error_that_says_why(repo, connect, operation, arguments, cause):
    async with connect() as client:
        assert cause in await call(client, operation, failing=True, **arguments)
    assert not (repo.root / ".openmemory").exists()


@pytest.mark.slow
async def test_replies_are_bounded_and_say_how_to_get_the_rest(repo):
    path = repo.note("huge", "word " * 100_000)
    for number in range(200):
        repo.note(f"n{number}", f"---\nstatus: stale\n---\n# {'title ' * 30}\n{'word ' * 100}")
    async with mcp.Client(create()) as client:
        replies = {
            f"Read the rest in {path}": await call(client, "get", slug="huge"),
            "Showing 1 to 50 of 201. For the rest, use offset 50.": await call(client, "list"),
            "For the rest, use offset": await call(client, "search", query="word", limit=500),
        }
    for advice, reply in replies.items():
        assert advice in reply
        assert len(reply.encode()) <= 24_000


async def test_empty_strings_from_a_model_change_nothing(memories):
    memories.store("A", "Text.", tags="kept")
    async with mcp.Client(create()) as client:
        await call(client, "update", slug="a", importance=5, title="", tags="", find="", replace="", fields="")
    assert (memories.get("a").tags, memories.get("a").importance) == (["kept"], 5)

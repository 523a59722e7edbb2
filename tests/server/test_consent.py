"""The user's consent to an agent's change to global memory."""

import asyncio
import json

import anyio
import mcp
import pytest
from mcp import types

from mdmem.server.app import create
from tests.server.support import MARKS, answering, call, process, started_call
from tests.support import at_terminal, cli, cli_json

pytestmark = [pytest.mark.slow, *MARKS]


@pytest.mark.parametrize("action", ["accept", "decline", "cancel"])
async def test_global_write_asks_the_user(repo, global_folder, connect, action):
    asked = []
    async with connect(elicitation_callback=answering(action, asked)) as client:
        await call(client, "store", title="Local", content="Needs no consent.")
        await call(client, "store", failing=action == "decline", title="Tabs", content="Always.", scope="global")
    assert ["+Always." in question for question in asked] == [True]
    assert (global_folder / "tabs.md").exists() is (action == "accept")
    assert len(cli_json("approve")["pending"]) == (action == "cancel")


@pytest.mark.parametrize("content", [{"allow": False}, {"allow": "true"}, {"allow": 1}, {}, None])
async def test_accepting_without_ticking_the_box_parks_the_change(repo, global_folder, connect, content):
    forms = []

    async def accept(context, params):
        forms.append(params.requested_schema)
        return types.ElicitResult(action="accept", content=content)

    async with connect(elicitation_callback=accept) as client:
        assert "mdmem approve" in await call(client, "store", title="Tabs", content="Always.", scope="global")
    [form] = forms
    [(name, box)] = form["properties"].items()
    assert (form["required"], box["type"], box["default"]) == ([name], "boolean", False)
    assert not (global_folder / "tabs.md").exists()
    assert len(cli_json("approve")["pending"]) == 1


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_change_is_parked_when_the_call_is_cancelled_during_the_question(memories, mode):
    is_asked = anyio.Event()

    async def never_answer(context, params):
        is_asked.set()
        await anyio.sleep_forever()

    async with process(mode=mode, elicitation_callback=never_answer) as client:
        storing = asyncio.create_task(call(client, "store", title="Tabs", content="Always.", scope="global"))
        await is_asked.wait()
        storing.cancel()
        assert "1 change to global memory waiting" in await call(client, "scan")
    at_terminal("approve", typed="y\n")
    assert memories.get("tabs").content == "Always."


@pytest.mark.parametrize("ending", ["closed", "killed"])
def test_change_is_parked_when_the_client_goes_away_during_the_question(repo, ending):
    store = {"name": "memory_store", "arguments": {"title": "Tabs", "content": "Always.", "scope": "global"}}
    with started_call(store, capabilities={"elicitation": {}}) as server:
        assert json.loads(server.stdout.readline())["method"] == "elicitation/create"
        if ending == "killed":
            server.kill()
    assert [change["memories"] for change in cli_json("approve")["pending"]] == [["global/tabs"]]


async def test_memory_edited_during_the_question_is_asked_about_again_and_nothing_stays_parked(memories, connect):
    memories.store("Tabs", "Always.", scope="global")
    asked = []

    async def edit_and_accept(context, params):
        if not asked:
            memories.update("tabs", content="Mostly.")
        return await answering("accept", asked)(context, params)

    async with connect(elicitation_callback=edit_and_accept) as client:
        await call(client, "update", slug="tabs", append="Not in YAML.")
    assert (len(asked), memories.get("tabs").content) == (2, "Mostly.\n\nNot in YAML.")
    assert cli_json("approve")["pending"] == []


async def test_every_kind_of_global_change_is_parked_where_the_client_cannot_ask(memories, connect):
    path = memories.store("Tabs", "Always.", scope="global").path
    before = path.read_bytes(), memories.store("Local", "Text.").path.read_bytes()
    async with connect() as client:
        for operation, arguments in [
            ("store", dict(title="Tabs", content="Never.", scope="global", overwrite=True)),
            ("update", dict(slug="tabs", importance=1)),
            ("update", dict(slug="tabs", move_to="project")),
            ("update", dict(slug="local", move_to="global")),
            ("delete", dict(slug="tabs")),
            ("delete", dict(slug="tabs", mode="delete")),
        ]:
            assert "mdmem approve" in await call(client, operation, **arguments)
        assert "6 changes to global memory waiting" in await call(client, "scan")
    assert (path.read_bytes(), memories.get("local").path.read_bytes()) == before


async def test_approve_needs_a_terminal_shows_the_diff_and_checks_the_revision(memories):
    memories.store("Tabs", "Always.", scope="global")
    async with mcp.Client(create()) as client:
        await call(client, "update", slug="tabs", content="Mostly.")
        await call(client, "update", slug="tabs", content="Never.")
    assert "in a terminal" in cli("approve", stdin="y\n", code=1).stderr
    done = at_terminal("approve", typed="y\ny\n")
    assert "-Always.\n+Mostly." in done.stdout
    assert "has changed since this was proposed" in done.stderr
    assert (memories.get("tabs").content, cli_json("approve")["pending"]) == ("Mostly.", [])


async def test_global_writes_setting_applies_to_a_running_server(repo):
    async with mcp.Client(create()) as client:
        cli("config", "global_writes", "allow")
        assert "Stored" in await call(client, "store", title="A", content="x", scope="global")
        cli("config", "global_writes", "deny")
        assert "forbid" in await call(client, "delete", failing=True, slug="a")

"""Which project and which session a call belongs to."""

import mcp
import pytest
from mcp import types

from mdmem.server.app import create
from tests.hooks import payloads
from tests.server.support import MARKS, answering, call, process
from tests.support import Repo, hook

pytestmark = [pytest.mark.slow, *MARKS]


async def test_session_comes_from_the_argument_then_metadata_then_environment(repo, monkeypatch):
    monkeypatch.setenv("MDMEM_SESSION", "env")
    async with mcp.Client(create()) as client:
        note = dict(title="A", content="x", scope="session")
        await call(client, "store", **note, session="hook", meta={"sessionId": "meta"})
        await call(client, "store", **note, meta={"sessionId": "meta"})
        await call(client, "store", **note)
        assert "No memories" in await call(client, "list", session="other")
    assert sorted(path.name for path in (repo.root / ".openmemory/session").iterdir()) == ["env", "hook", "meta"]


async def test_started_at_home_a_write_lands_in_the_reported_workspace(repo, home, connect, monkeypatch):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=repo.root.as_uri())])

    monkeypatch.chdir(home)
    async with connect() as client:
        assert "--project" in await call(client, "store", failing=True, title="Nowhere", content="x")
        codex = {"x-codex-turn-metadata": {"workspaces": {str(repo.root): {}}}}
        await call(client, "store", title="Codex", content="x", meta=codex)
    async with connect(list_roots_callback=roots, elicitation_callback=answering("accept", [])) as client:
        await call(client, "store", title="Mine", content="x", scope="global")  # Two questions in one call.
        await call(client, "store", title="Roots", content="x")
    assert sorted(path.name for path in repo.store.iterdir()) == ["codex.md", "roots.md"]
    assert not (home / ".openmemory").exists()


async def test_plugins_folder_is_no_project_and_the_start_hook_tells_which_is(repo, home, memories, monkeypatch):
    memories.store("Rounding", "Invoices round per line.")
    folder = Repo.create(home / "marketplace").root
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(folder))
    monkeypatch.setenv("COPILOT_AGENT_SESSION_ID", "s1")
    async with process(folder) as client:
        assert "no project" in await call(client, "store", failing=True, title="Nowhere", content="x")
        hook(payloads.copilot("SessionStart", repo.root), host="copilot")
        assert "Invoices" in (await client.read_resource("memory://briefing")).contents[0].text
        await call(client, "store", title="Here", content="x", session="s1")
    assert (repo.store / "here.md").exists()
    assert not (folder / ".openmemory").exists()


async def test_roots_are_asked_for_at_each_call_where_no_notice_of_a_change_would_come(repo, home, tmp_path):
    second, reported = Repo.create(tmp_path.resolve() / "blog"), [repo.root]

    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=reported[-1].as_uri())])

    async with process(home, list_roots_callback=roots, elicitation_callback=answering("accept", [])) as client:
        await call(client, "store", title="First", content="x")
        reported.append(second.root)
        await call(client, "store", title="Second", content="x")
        await call(client, "store", title="Moved", content="x")
        await call(client, "update", slug="moved", move_to="global")  # The roots must outlast the second question.
    assert [[path.name for path in each.store.iterdir()] for each in (repo, second)] == [["first.md"], ["second.md"]]

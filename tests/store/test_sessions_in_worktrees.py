"""A session has the same memories in every worktree that it visits."""

import json

import pytest

from mdmem import Memories
from mdmem.workspace.workspace import Workspace
from tests.server.support import MARKS, call, process
from tests.support import cli, cli_json, hook, write

pytestmark = [pytest.mark.slow, *MARKS]


def told(folder, event, session="s1", **fields):
    """What Claude Code is told at an event of an agent that works in a folder."""
    output = hook({"session_id": session, "cwd": str(folder), "hook_event_name": event, **fields})
    return json.loads(output or "{}").get("hookSpecificOutput", {})


def briefing_after_compaction(folder, session="s1"):
    return told(folder, "SessionStart", session, source="compact").get("additionalContext", "")


async def use(client, folder, tool, session="s1", **arguments):
    """Calls a tool as Claude Code does, with the arguments that the hook gives it."""
    hooked = told(folder, "PreToolUse", session, tool_name=f"mcp__mdmem__memory_{tool}", tool_input=arguments)
    return await call(client, tool, **hooked["updatedInput"])


def slugs(root, session="s1"):
    return sorted(memory["slug"] for memory in cli_json("list", "--project", root, "--session", session)["memories"])


@pytest.mark.parametrize("starts_in_main", [True, False])
async def test_session_reads_and_writes_its_memories_wherever_it_goes(repo, worktree, monkeypatch, starts_in_main):
    first, second = (repo.root, worktree.root) if starts_in_main else (worktree.root, repo.root)
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(first))
    async with process(first) as client:
        await use(client, first, "store", title="Lead", content="Try the pool.", scope="session")
        assert "Try the pool." in briefing_after_compaction(second)
        await use(client, second, "update", slug="lead", append="It was the timeout.")
        assert "It was the timeout." in await use(client, first, "get", slug="lead")
        await use(client, second, "store", title="Dead end", content="The cache is fine.", scope="session")
        assert "The cache is fine." in briefing_after_compaction(first)
        for folder in (first, second):
            assert "dead-end" in await use(client, folder, "search", query="cache")
            assert "dead-end" not in await use(client, folder, "search", "s2", query="cache")
            assert "pool" not in briefing_after_compaction(folder, "s2")
    assert "It was the timeout." in briefing_after_compaction(second)  # With no server to ask.


def test_memories_outlast_the_worktree_in_which_they_were_stored(repo, worktree):
    Memories(worktree.root, session="s1").store("Lead", "Try the pool.", scope="session")
    repo.git("worktree", "remove", "--force", worktree.root)
    assert (slugs(repo.root), cli_json("restore")["copies"]) == (["lead"], [])


def test_check_does_not_fail_for_a_session_that_works_on_another_worktrees_code(repo, worktree, memories):
    worktree.write({"pool.py": "POOL_SIZE = 5\n"})
    Memories(worktree.root, session="s1").store("Lead", "`POOL_SIZE` in pool.py is 5.", scope="session")
    assert cli_json("check")["memories"] == []
    assert [row.freshness for row in memories.check(scope="session").memories] == ["broken"]


def test_worktrees_of_a_bare_repository_share_them(repo, tmp_path):
    bare = repo.clone(tmp_path / "store.git", "--bare")
    bare.git("worktree", "add", tmp_path / "one"), bare.git("worktree", "add", tmp_path / "two")
    Memories(tmp_path / "one", session="s1").store("Lead", "Try the pool.", scope="session")
    assert slugs(tmp_path / "two") == ["lead"]


def test_package_that_the_main_checkout_lacks_keeps_its_own(repo, worktree):
    (package := worktree.root / "api").mkdir()
    Memories(package, session="s1").store("Lead", "Try the pool.", scope="session")
    assert not (repo.root / "api").exists()
    (repo.root / "api").mkdir()
    assert slugs(package) == ["lead"]


def test_memory_that_the_release_stored_in_a_linked_worktree_still_opens(worktree):
    write(old := worktree.root / ".openmemory/session/s1/lead.md", "Try the pool.\n")
    there = Memories(worktree.root, session="s1")
    there.update("lead", append="It was the timeout."), there.store("New", "The cache is fine.", scope="session")
    assert "It was the timeout." in old.read_text()
    assert "It was the timeout." in briefing_after_compaction(worktree.root)
    assert (slugs(worktree.root), slugs(worktree.root, "s2")) == (["lead", "new"], [])
    there.delete("lead", mode="delete")
    assert slugs(worktree.root) == ["new"]
    cli("restore", "lead", "--project", worktree.root)
    assert "It was the timeout." in there.get("lead").content


def test_session_that_is_in_use_in_one_worktree_is_not_swept_by_another(repo, worktree, days_later):
    Memories(repo.root, session="s1").store("Lead", "Try the pool.", scope="session")
    Workspace(repo.root).start_session("s1")
    days_later(100), Workspace(worktree.root).start_session("s1"), Workspace(repo.root).start_session("s2")
    assert slugs(repo.root) == ["lead"]
    days_later(200), Workspace(worktree.root).start_session("s2")
    assert slugs(repo.root) == []


def test_main_checkout_stays_clean_and_can_merge_the_first_store(repo, worktree):
    there = Memories(worktree.root, session="s1")
    there.store("Lead", "Try the pool.", scope="session"), there.store("Pool", "It leaks."), worktree.commit()
    assert ".openmemory" not in repo.git("status", "--porcelain")
    repo.write({"other.py": ""}), repo.git("add", "other.py"), repo.git("commit", "-m", "Diverge")
    repo.git("merge", "--no-edit", "fix/login")
    assert slugs(repo.root) == ["lead", "pool"]


def test_main_checkouts_first_project_memory_is_committed_with_its_gitignore(repo, worktree, memories):
    Memories(worktree.root, session="s1").store("Lead", "Try the pool.", scope="session")
    memories.store("Pool", "It leaks."), repo.git("add", ".openmemory")
    assert repo.git("ls-files", ".openmemory").split() == [".openmemory/.gitignore", ".openmemory/project/pool.md"]


def test_forget_cleans_them_and_only_reports_the_main_checkouts_other_files(repo, worktree):
    lead = Memories(repo.root, session="s1").store("Lead", "Ask about Falcon.\n\nTry the pool.", scope="session").path
    theirs = repo.note("owner", "Falcon is late.\n")
    [remaining] = cli_json("forget", "Falcon", "--project", worktree.root)["remaining"]
    assert remaining.startswith(f"{theirs}: it is in another worktree")
    theirs.unlink()
    cli("forget", "Falcon", "--apply", "--project", worktree.root)
    assert "Falcon" not in lead.read_text()

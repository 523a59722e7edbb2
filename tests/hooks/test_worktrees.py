"""Hooks and tools act on the worktree that the agent is in."""

import json
import os
from pathlib import Path

import pytest

from mdmem import Memories
from mdmem.core import places
from mdmem.journal import activity
from tests.server.support import MARKS, call, process
from tests.support import Agent, Repo, cli, cli_json, hook, write

pytestmark = [pytest.mark.slow, *MARKS]

LIFETIME = "Sessions in auth.py last an hour, because of the load balancer."


@pytest.fixture(autouse=True)
def launched(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))


def subagent(folder, event, tool="", **arguments):
    """What Claude Code is told at an event of a subagent that works in a folder."""
    payload = {"session_id": "s1", "agent_id": "a1", "cwd": str(folder), "hook_event_name": event}
    output = hook({**payload, "tool_name": tool, "tool_input": arguments})
    return json.loads(output or "{}").get("hookSpecificOutput", {})


async def store_from(client, folder, title):
    rewritten = subagent(folder, "PreToolUse", "mcp__mdmem__memory_store", title=title, content=f"About {title}.")
    return await call(client, "store", **rewritten["updatedInput"])


def stored(folder):
    return sorted(path.stem for path in folder.glob(".openmemory/project/*.md"))


async def test_one_server_stores_each_agents_memories_in_its_worktree(repo, worktree):
    repo.git("worktree", "add", beside := repo.root.parent / "beside")
    (worktree.root / "src").mkdir()
    async with process(repo.root) as client:
        await store_from(client, worktree.root / "src", "Inner")
        await store_from(client, repo.root, "Main")
        repo.git("worktree", "add", passing := repo.root.parent / "passing")
        await store_from(client, passing, "Passing")
        repo.git("worktree", "remove", "--force", passing)
        await store_from(client, beside, "Beside")
    assert [stored(each) for each in (repo.root, worktree.root, beside)] == [["main"], ["inner"], ["beside"]]
    assert "scope: project:shop\n" in (worktree.store / "inner.md").read_text()
    assert [copy["slug"] for copy in cli_json("restore")["copies"]] == ["passing"]


async def test_only_a_worktree_of_the_same_repository_is_switched_to(repo):
    other = Repo.create(repo.root / "vendor/blog")
    other.commit()
    other.git("worktree", "add", tree := repo.root.parent / "blog-fix")
    async with process(repo.root) as client:
        await store_from(client, tree, "Hooked")
        for number, folder in enumerate([str(other.root), str(tree), "/no/such/folder", "a\0b", 7]):
            await call(client, "store", title=f"Given {number}", content="x", worktree=folder)
    assert (len(stored(repo.root)), stored(other.root), stored(tree)) == (6, [], [])


async def test_package_of_a_monorepo_is_the_same_package_in_another_worktree(repo, monkeypatch):
    repo.commit({"packages/api/.openmemory/project/old.md": "Old.\n"})
    repo.git("worktree", "add", tree := repo.root.parent / "fix")
    package = repo.root / "packages/api"
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(package))
    async with process(package) as client:
        await store_from(client, tree, "New")
    assert (stored(tree / "packages/api"), stored(tree), stored(package)) == (["new", "old"], [], ["old"])
    assert "scope: project:api\n" in (tree / "packages/api/.openmemory/project/new.md").read_text()

    repo.git("worktree", "remove", "--force", tree)
    assert cli_json("restore")["copies"] == []
    cli("restore", "new", "--project", package)
    assert stored(package) == ["new", "old"]


def test_package_that_is_a_link_in_the_other_worktree_is_not_followed(repo, worktree, home):
    repo.write({"api/a.py": ""})
    (home / "notes").mkdir()
    (worktree.root / "api").symlink_to(home / "notes")
    assert places.in_worktree(str(repo.root / "api"), str(worktree.root)) == str(repo.root / "api")


def test_named_project_is_never_left(repo, worktree, monkeypatch):
    monkeypatch.setenv("MDMEM_PROJECT", str(repo.root))
    assert subagent(worktree.root, "PreToolUse", "mcp__mdmem__memory_scan")["updatedInput"] == {"session": "s1"}


@pytest.mark.parametrize("is_in_worktree", [True, False])
def test_file_recalls_the_memories_of_its_worktree(repo, worktree, is_in_worktree):
    worktree.commit({"auth.py": "TTL = 3600\n"})
    Memories(worktree.root).store("Lifetime", LIFETIME)
    worktree.commit()
    folder = worktree.root if is_in_worktree else repo.root
    told = subagent(folder, "PostToolUse", "Read", file_path=str(worktree.root / "auth.py"))
    assert LIFETIME in told["additionalContext"]


def test_subagent_is_briefed_from_its_worktree(worktree):
    worktree.commit({".openmemory/project/pool.md": "The leak is in the pool.\n"})
    assert "leak is in the pool" in subagent(worktree.root, "SubagentStart")["additionalContext"]


def test_rule_where_the_host_started_holds_in_the_worktree_and_is_told_once(repo, worktree):
    text = "---\ntype: directive\nwhen: Bash(git push*)\naction: deny\n---\nAsk before pushing.\n"
    repo.note("no-push", text)
    cli("trust", "--yes")
    for _ in range(2):
        denial = subagent(worktree.root, "PreToolUse", "Bash", command="git push")["permissionDecisionReason"]
        assert denial.count("Ask before pushing.") == 1
        worktree.note("no-push", text)


def test_activity_log_is_shared_and_the_releases_is_still_read(repo, worktree):
    old = activity.Activity("2026-05-04T09:12:40+02:00", "codex", "s0", "prompt", "nothing", [])
    write(Path(activity.file(repo.root)).with_name(f"{places.digest(repo.root)}.jsonl"), json.dumps(old._asdict()))
    worktree.note("pool", "The leak is in the pool.\n")
    Agent(worktree.root).start()
    repo.git("worktree", "remove", "--force", worktree.root)
    assert [entry.session for entry in activity.read(repo.root)] == ["s0", "s1"]


@pytest.mark.parametrize("bare", ["store.git", "store/.bare"])
def test_scope_names_a_bare_repository(repo, tmp_path, bare):
    repo.clone(tmp_path / bare, "--bare").git("worktree", "add", tree := tmp_path / "fix")
    assert "scope: project:store\n" in Memories(tree).store("Pool", "It leaks.").path.read_text()


@pytest.fixture
def submodule(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"src/a.py": ""})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "vendor/my lib")
    repo.commit({".openmemory/project/pool.md": "The leak is in the pool.\n"})
    return Repo(repo.root / "vendor/my lib")


async def test_submodule_with_no_store_belongs_to_the_parent(repo, submodule, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(start := submodule.root / "src"))
    assert "leak is in the pool" in subagent(start, "SessionStart")["additionalContext"]
    async with process(start) as client:
        await store_from(client, start, "New")
    assert stored(repo.root) == ["new", "pool"]
    assert not os.path.exists(submodule.root / ".openmemory")


def test_submodule_with_a_store_and_a_repository_that_is_none_are_their_own(repo, submodule):
    submodule.store.mkdir(parents=True)
    for inner in (submodule, Repo.create(repo.root / "vendor/clone")):
        assert "leak" not in Agent(inner.root).start()

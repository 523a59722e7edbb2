"""The working folder or the project is removed under the server, the command line or the library."""

import shutil
import sys

import pytest
from mcp import MCPError, types

from mdmem import MdmemError, Memories
from tests.server.support import call, process
from tests.support import run

pytestmark = [
    pytest.mark.slow,
    pytest.mark.anyio,
    pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning"),
    pytest.mark.skipif(sys.platform == "win32", reason="a working folder cannot be removed"),
]


@pytest.fixture(params=["beside", "inside"])
def worktree(request, repo):
    folder = repo.root.parent / "feature" if request.param == "beside" else repo.root / ".claude/worktrees/feature"
    repo.git("worktree", "add", folder)
    return folder


def remove(repo, worktree):
    repo.git("worktree", "remove", "--force", worktree)


@pytest.mark.parametrize("is_used_first", [True, False])
@pytest.mark.parametrize("known_by", ["working folder", "MDMEM_PROJECT", "CLAUDE_PROJECT_DIR", "roots", "metadata"])
async def test_server_names_its_removed_worktree(repo, worktree, monkeypatch, known_by, is_used_first):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=worktree.as_uri())])

    if known_by.isupper():
        monkeypatch.setenv(known_by, str(worktree))
    meta = {"x-codex-turn-metadata": {"workspaces": {str(worktree): {}}}} if known_by == "metadata" else None
    cwd = worktree if known_by == "working folder" else repo.root
    async with process(cwd, list_roots_callback=roots if known_by == "roots" else None) as client:
        await client.list_tools()
        if is_used_first:
            await call(client, "store", title="Before", content="x", meta=meta)
        remove(repo, worktree)
        assert str(worktree) in await call(client, "search", failing=True, query="x", meta=meta)
        assert str(worktree) in await call(client, "store", failing=True, title="After", content="x", meta=meta)
        with pytest.raises(MCPError, match="feature"):
            await client.read_resource("memory://briefing", meta=meta)
    assert not worktree.exists()
    assert not repo.store.exists()


async def test_server_works_again_once_its_worktree_is_back(repo, worktree):
    async with process(worktree) as client:
        await call(client, "list")
        remove(repo, worktree)
        await call(client, "list", failing=True)
        repo.git("worktree", "add", worktree)
        await call(client, "store", title="Back", content="See README.md.")
        assert "1 fresh" in await call(client, "check")
    assert (worktree / ".openmemory/project/back.md").exists()


async def test_server_keeps_its_project_when_only_its_subfolder_is_removed(repo):
    (subfolder := repo.root / "build").mkdir()
    async with process(subfolder) as client:
        await client.list_tools()
        subfolder.rmdir()
        await call(client, "store", title="Kept", content="See README.md.")
        assert "1 fresh" in await call(client, "check")
    assert (repo.store / "kept.md").exists()


@pytest.mark.parametrize("root", ["not/mounted/shop", "home/.gitconfig"])
async def test_root_that_is_another_machines_or_a_file_is_passed_over(repo, tmp_path, root):
    async def roots(context):
        return types.ListRootsResult(roots=[types.Root(uri=(tmp_path / root).as_uri())])

    async with process(repo.root, list_roots_callback=roots) as client:
        await call(client, "store", title="Here", content="x")
    assert (repo.store / "here.md").exists()


@pytest.mark.parametrize(
    "command", [["list"], ["list", "--project", "."], ["store", "--title", "A", "--content", "x"], ["serve"]]
)
def test_command_names_its_removed_working_folder(repo, worktree, monkeypatch, command):
    monkeypatch.chdir(worktree)
    monkeypatch.setenv("PWD", str(worktree))
    remove(repo, worktree)
    done = run("mdmem", *command)
    assert (done.returncode, str(worktree) in done.stderr) == (1, True), done.stderr
    assert not worktree.exists()
    assert not repo.store.exists()
    assert run("mdmem", "store", "--title", "A", "--content", "x", "--project", repo.root).returncode == 0


def test_library_names_its_removed_project(worktree, monkeypatch):
    monkeypatch.chdir(worktree)
    monkeypatch.setenv("PWD", str(worktree))
    memories = Memories()
    memories.store("Before", "Text.")
    shutil.rmtree(worktree)
    for use in (
        Memories,
        memories.list,
        memories.brief,
        lambda: memories.get("before"),
        lambda: memories.store("After", "Text."),
        lambda: memories.log("Text."),
    ):
        with pytest.raises(MdmemError) as raised:
            use()
        assert f"{worktree} " in str(raised.value)
    assert not worktree.exists()

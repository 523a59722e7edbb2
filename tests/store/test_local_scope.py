"""The local scope: the user's own memories in one repository."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from mdmem import Memories
from mdmem.core.errors import NotFound, Refused
from mdmem.project import Project
from tests.support import Agent, Repo, cli, cli_json, is_private, run, slugs, wait_until, write

pytestmark = pytest.mark.slow

NO_PUSHING = {"type": "directive", "fields": {"when": "Bash(git push*)", "action": "deny"}}


def store_port(root):
    return Memories(root).store("My dev server", "My dev server is on port 7299.", slug="port", scope="local")


@pytest.fixture
def worktree(repo):
    repo.git("worktree", "add", "../fix", "-b", "fix")
    return Repo(repo.root.with_name("fix"))


def test_it_is_private_and_leaves_the_checkout_clean(repo):
    stored = store_port(repo.root)
    assert stored.ref == "local/port"
    assert not stored.path.is_relative_to(repo.root)
    assert is_private(stored.path)
    assert repo.git("status", "--porcelain", "--ignored") == ""
    assert slugs(Memories(repo.clone(repo.root.with_name("clone")).root).list()) == []


def test_worktrees_share_it_and_each_judges_it_by_its_own_code(repo, worktree):
    worktree.write({"dev/serve.py": "PORT = 7299\n"})
    Memories(worktree.root).store("Port", "`PORT` in dev/serve.py is 7299.", scope="local")
    repo.write({"dev/serve.py": "PORT = 3000\n"})
    assert Memories(worktree.root).get("port").freshness == "fresh"
    assert Memories(repo.root).get("port").freshness == "broken"


def test_it_follows_a_moved_checkout_and_not_the_old_path(repo):
    store_port(repo.root)
    moved = repo.root.rename(repo.root.with_name("renamed"))
    successor = Repo.create(repo.root)
    assert slugs(Memories(successor.root).list()) == []
    Memories(successor.root).store("Other", "Text.", scope="local")
    assert slugs(Memories(moved).list()) == ["port"]
    assert slugs(Memories(successor.root).list()) == ["other"]


def test_it_outlasts_git_init(tmp_path):
    folder = tmp_path.resolve() / "plain"
    folder.mkdir()
    store_port(folder)
    Repo(folder).git("init")
    assert slugs(Memories(folder).list()) == ["port"]


def test_a_repository_can_neither_plant_nor_supersede_one(repo, memories):
    memories.store("No pushing", "Ask first.", scope="local", **NO_PUSHING)
    repo.write({".openmemory/local/planted.md": "# Planted\n"})
    repo.note("push", "---\nsupersedes: local/no-pushing\n---\nPush away.\n")
    assert slugs(memories.list(scope="local")) == ["no-pushing"]
    assert "local/no-pushing" in Agent(repo.root).denial("Bash", command="git push")


def test_it_may_supersede_a_project_memory(memories):
    memories.store("Team port", "It is 3000.")
    memories.store("My port", "It is 7299.", scope="local", fields={"supersedes": "project/team-port"})
    assert slugs(memories.list()) == ["my-port"]


def test_a_project_folder_called_local_keeps_resolving(repo, memories):
    repo.note("local/setup", "# Setup\n\nUse the script.\n")
    repo.note("start", "# Start\n\nSee [[local/setup]].\n")
    assert memories.get("local/setup").ref == "project/local/setup"
    assert memories.store("Setup", "New.", slug="local/setup", overwrite=True).ref == "project/local/setup"
    memories.store("Mine", "Text.", slug="setup", scope="local")
    assert [link.ref for link in memories.get("start").links] == ["project/local/setup"]
    assert memories.get("project/local/setup").content == "New."
    assert memories.rename("start", "local/start").ref == "project/local/start"


def test_hooks_in_another_worktree_use_it_at_once(repo, memories, worktree):
    agent = Agent(worktree.root)
    assert not agent.denial("Bash", command="git push")
    store_port(repo.root)
    memories.store("No pushing", "Ask first.", scope="local", **NO_PUSHING)
    assert "local/no-pushing" in agent.denial("Bash", command="git push")
    assert "local/port" in agent.prompt("Which port is my dev server on?")
    assert "port" in Agent(worktree.root, "s2").start()


def test_a_watched_store_sees_another_worktrees_writes(repo, worktree):
    changed = set()
    project = Project(worktree.root, on_change=changed.update)
    workspace = project.current().workspace
    workspace.refresh()
    store_port(repo.root)
    wait_until(lambda: workspace.refresh() or "local/port" in changed)
    project.close()


def test_worktrees_take_one_lock(repo, worktree):
    path = store_port(repo.root).path

    def append(number):
        root = (repo, worktree)[number % 2].root
        return run("mdmem", "update", "port", "--append", f"Line {number}.", cwd=root).returncode

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(append, range(4))) == [0] * 4
    assert all(f"Line {number}." in path.read_text() for number in range(4))


def test_move_export_import_and_restore(repo, memories, worktree, tmp_path):
    memories.store("Port", "It is 7299.")
    path = memories.update("port", move_to="local").path
    exported = cli("export").stdout
    assert json.loads(exported)["scope"] == "local"
    assert cli("export", "--scope", "project").stdout == ""
    before = path.read_bytes()
    memories.delete("port", mode="delete")
    cli("restore", "local/port", "--project", worktree.root)
    assert path.read_bytes() == before

    shutil.rmtree(path.parent)
    with pytest.raises(NotFound):
        memories.get("port")
    cli("import", "jsonl", write(tmp_path / "backup.jsonl", exported))
    assert path.read_bytes() == before


def test_an_imported_note_cannot_become_a_rule_that_denies(repo):
    repo.write({"note.md": "---\ntype: directive\nwhen: Bash(git push*)\naction: deny\n---\n# No pushing\n\nNever.\n"})
    assert cli_json("import", "markdown", "note.md", "--scope", "local")["stored"] == 1
    assert not Agent(repo.root).denial("Bash", command="git push")


def test_forget_cleans_this_projects_and_names_another_projects(repo, tmp_path):
    ours = store_port(repo.root).path
    theirs = store_port(Repo.create(tmp_path.resolve() / "other").root).path
    report = run("mdmem", "forget", "port 7299", "--apply", "--json")
    assert "7299" not in ours.read_text()
    assert "7299" in theirs.read_text()
    [remaining] = json.loads(report.stdout)["remaining"]
    assert str(theirs) in remaining


def test_advice_on_a_broken_one_says_that_other_branches_share_it(repo):
    repo.commit({"auth.py": "SESSION_TTL = 3600\n"})
    Memories(repo.root).store("Lifetime", "`SESSION_TTL` in auth.py is 3600.", scope="local")
    assert "worktrees share a local memory" in Agent(repo.root).edit("auth.py", "3600", "60")
    assert "worktrees share a local memory" in cli("check", code=1).stdout


def test_move_warns_of_a_link_that_will_dangle_elsewhere(memories):
    memories.store("Releases", "On Mondays."), memories.store("Port", "It is 7299.")
    memories.store("Setup", "See [[port]].")
    memories.store("My releases", "On Tuesdays.", scope="local", fields={"supersedes": "project/releases"})
    assert "local/my-releases has no effect in branches" in cli("rename", "releases", "release-day").output
    assert "project/setup now links to a local memory" in cli("update", "port", "--move-to", "local").output


def test_worktree_that_has_lost_its_repository_stores_none_astray(repo, worktree, home, monkeypatch):
    store_port(repo.root)
    monkeypatch.chdir(home)  # Windows will not rename the working folder.
    moved = Repo(repo.root.rename(repo.root.with_name("moved")))
    with pytest.raises(Refused, match="git worktree repair"):
        Memories(worktree.root).store("Editor", "I use Helix.", scope="local")
    moved.git("worktree", "repair")
    assert Memories(worktree.root).get("port").scope == "local"

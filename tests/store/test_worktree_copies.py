"""Removing a worktree loses no uncommitted memory."""

import json
from base64 import b64decode

import pytest

from mdmem import Memories
from mdmem.workspace.workspace import Workspace
from tests.server.support import MARKS, call, process, until_found
from tests.support import Repo, cli, cli_json, private_folder

pytestmark = [pytest.mark.slow, *MARKS]


def remove(repo, worktree):
    repo.git("worktree", "remove", "--force", worktree.root)


def lost():
    return sorted(f"{copy['scope']}/{copy['slug']}" for copy in cli_json("restore")["copies"])


def test_uncommitted_memories_are_restored_in_another_worktree(repo, worktree, memories):
    there = Memories(worktree.root, session="s1")
    there.store("Safe", "It is committed."), there.store("Edited", "First."), worktree.commit()
    there.update("edited", append="Second."), there.store("Staged", "It is staged."), worktree.git("add", "--all")
    worktree.write({".openmemory/session/s1/lead.md": "Version 0.1.0 stored this here.\n"})
    worktree.note("by hand/Größe", "Typed.\r\n"), there.list()
    before = there.store("Pool", "It leaks.").path.read_bytes()
    assert lost() == []

    remove(repo, worktree)
    assert lost() == ["project/by hand/Größe", "project/edited", "project/pool", "project/staged", "session/s1/lead"]
    cli("restore", "pool"), cli("restore", "edited")
    assert (repo.store / "pool.md").read_bytes() == before
    assert "Second." in memories.get("edited").content
    assert "project/pool" not in lost()


def test_hand_written_memory_that_was_only_seen_from_another_worktree_is_restored(repo, worktree, memories):
    for text in ("The pool leaks.\n", "The pool leaks at a timeout.\n"):
        worktree.note("pool", text), memories.list()
    remove(repo, worktree)
    cli("restore", "pool")
    assert (repo.store / "pool.md").read_text() == "The pool leaks at a timeout.\n"


def test_committed_memory_is_offered_only_once_its_branch_is_deleted(repo, worktree):
    Memories(worktree.root).store("Pool", "It leaks."), worktree.commit()
    remove(repo, worktree)
    assert lost() == []
    repo.git("branch", "-D", "fix/login")
    assert lost() == ["project/pool"]


def test_renamed_memory_is_offered_under_its_new_name_only(repo, worktree):
    there = Memories(worktree.root)
    there.store("Pool", "It leaks."), there.rename("pool", "leak")
    remove(repo, worktree)
    assert lost() == ["project/leak"]


async def test_server_copies_a_hand_written_memory_and_keeps_it_while_the_worktree_goes(repo, worktree):
    async with process(worktree.root) as client:
        await call(client, "scan")
        note = worktree.note("pool", "The pool leaks.\n")
        await until_found(client, "pool", ["project/pool"])
        note.unlink()  # Git deletes the files first.
        await until_found(client, "pool", [])
        remove(repo, worktree)
    assert lost() == ["project/pool"]


def test_later_worktree_at_the_same_path_does_not_overwrite_a_copy(repo, worktree, memories):
    Memories(worktree.root).store("Pool", "It leaks.")
    remove(repo, worktree)
    repo.git("worktree", "add", worktree.root)
    Memories(worktree.root).store("Pool", "It is deep.")
    cli("restore", "pool")
    assert "It leaks." in memories.get("pool").content


def test_copy_expires_a_month_after_it_was_found_missing(repo, worktree, days_later):
    def start_a_session():
        Workspace(repo.root).start_session("s1")

    Memories(worktree.root).store("Pool", "It leaks.")
    remove(repo, worktree)
    for day in (100, 129):
        days_later(day), start_a_session()
        assert lost() == ["project/pool"]
    days_later(131), start_a_session()
    assert lost() == []


def test_forget_reaches_the_copies_and_another_repository_does_not(repo, worktree, tmp_path):
    there = Memories(worktree.root)
    there.store("Owner", "Project Falcon is late."), there.store("Pool", "It leaks.")
    remove(repo, worktree)
    assert cli_json("restore", "--project", Repo.create(tmp_path / "blog").root)["copies"] == []
    cli("forget", "Project Falcon", "--apply")
    assert lost() == ["project/owner", "project/pool"]
    cli("restore", "owner")
    assert Memories(repo.root).get("owner").content.strip() == "(forgotten) is late."


def test_forget_leaves_the_rest_of_a_memory_whose_name_and_worktree_have_the_text(repo, memories):
    repo.git("worktree", "add", tree := repo.root.with_name("falcon"))
    Memories(tree).store("Falcon dates", "It ships in May.")
    repo.git("worktree", "remove", "--force", tree)
    cli("forget", "Falcon", "--apply")
    [copy] = private_folder("state").glob("worktree-copies/*/*")
    assert "falcon" not in (copy.read_text() + b64decode(json.loads(copy.read_text())["data"]).decode()).lower()
    cli("restore", "forgotten-dates")
    assert memories.get("forgotten-dates").content.strip() == "It ships in May."


def test_later_worktree_at_the_same_path_does_not_hide_the_edit_of_a_committed_memory(repo, memories):
    memories.store("Releases", "On Mondays."), repo.commit()
    repo.git("worktree", "add", tree := repo.root.with_name("fix"))
    Memories(tree).update("releases", append="Hotfixes on any day.")
    repo.git("worktree", "remove", "--force", tree)
    repo.git("worktree", "add", tree)
    Memories(tree).list()
    cli("restore", "releases")
    assert "Hotfixes on any day." in memories.get("releases").content


def test_moved_worktree_has_lost_nothing_and_later_loses_each_memory_once(repo, worktree):
    Memories(worktree.root).store("Pool", "It leaks.")
    repo.git("worktree", "move", worktree.root, moved := repo.root.with_name("moved"))
    assert lost() == []
    Memories(moved).list()
    repo.git("worktree", "remove", "--force", moved)
    assert lost() == ["project/pool"]


def test_submodules_own_store_inside_a_worktree_is_restored_in_that_submodule(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({".openmemory/project/old.md": "Old.\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib"), repo.commit()
    repo.git("worktree", "add", tree := tmp_path / "fix")
    Repo(tree).git("-c", "protocol.file.allow=always", "submodule", "update", "--init")
    Memories(tree / "lib").store("Pool", "It leaks.")
    assert cli_json("restore", "--project", repo.root / "lib")["copies"] == []
    repo.git("worktree", "remove", "--force", tree)
    assert lost() == []
    cli("restore", "pool", "--project", repo.root / "lib")
    assert Memories(repo.root / "lib").get("pool").content.strip() == "It leaks."


def test_undo_copy_of_a_worktree_is_offered_elsewhere_once_that_is_removed(repo, worktree, memories, tmp_path):
    Memories(worktree.root).store("Pool", "It leaks.")
    cli("delete", "pool", "--mode", "delete", "--project", worktree.root)
    assert lost() == []
    remove(repo, worktree)
    assert cli_json("restore", "--project", Repo.create(tmp_path / "blog").root)["copies"] == []
    cli("restore", "pool")
    assert memories.get("pool").content.strip() == "It leaks."


@pytest.mark.parametrize("damage", ["", "[]", '{"id": "x"}'])
def test_damaged_copy_hides_no_other(repo, worktree, damage):
    Memories(worktree.root).store("Pool", "It leaks.")
    [copy] = private_folder("state").glob("worktree-copies/*/*.json")
    copy.with_name("damaged.json").write_text(damage)
    remove(repo, worktree)
    assert lost() == ["project/pool"]

"""Reading the uncommitted project memories of a repository's other worktrees."""

import shutil

import pytest

from mdmem import Memories
from mdmem.core.errors import NotFound, Refused
from mdmem.git import _runner
from tests.support import Agent, Repo, cli, cli_json, slugs, wait_until

pytestmark = pytest.mark.slow

LABEL = "uncommitted on branch feature/cart"


@pytest.fixture
def sibling(repo):
    repo.commit({"cart.py": "CART_TTL = 60\n"})
    repo.git("worktree", "add", "../other", "-b", "feature/cart")
    sibling = Repo(repo.root.with_name("other"))
    Memories(sibling.root).store("Carts expire quickly", "`CART_TTL` in cart.py is 60.", slug="carts")
    return sibling


def test_it_is_found_and_labelled(memories, sibling):
    for command in (["search", "carts expire"], ["list"], ["get", "carts"], ["get", "project/Carts"]):
        assert LABEL in cli(*command).stdout
    memory = memories.get("carts")
    assert (memory.branch, memory.path, memory.freshness) == ("feature/cart", sibling.store / "carts.md", "fresh")
    assert Memories(sibling.root).get("carts").branch is None


def test_label_names_a_branch_that_is_being_rebased_and_invents_none(memories, sibling):
    sibling.git("-c", "sequence.editor=echo break >", "rebase", "--interactive", "HEAD")
    assert memories.get("carts").branch == "feature/cart"
    sibling.git("rebase", "--abort"), sibling.git("checkout", "--detach")
    assert memories.get("carts").branch == "(detached in other)"


def test_a_linked_worktree_reads_the_first(memories, sibling):
    memories.store("Queue", "We use Kafka.")
    assert Memories(sibling.root).get("queue").branch == "main"


def test_it_is_recalled_for_a_prompt_and_for_a_file(repo, sibling):
    assert LABEL in Agent(repo.root).prompt("Why do carts expire so quickly?")
    agent = Agent(repo.root, "s2")
    assert LABEL in agent.after("Read", file_path="cart.py")
    assert "memory_update" not in agent.edit("cart.py", "60", "90")
    assert agent.stop() == ""


def test_a_running_session_learns_of_a_new_one(repo, sibling):
    agent = Agent(repo.root)
    agent.start()
    Memories(sibling.root).store("Readme", "README.md is generated.")
    assert LABEL in agent.after("Read", file_path="README.md")


def test_it_is_judged_against_this_tree_but_is_not_ours(repo, memories, sibling):
    repo.write({"cart.py": "CART_TTL = 90\n"})
    [finding] = memories.get("carts").findings
    assert (finding.kind, finding.fix) == ("value-changed", None)
    assert cli_json("check")["memories"] == []
    assert cli("export").stdout == ""
    assert memories.scan().total == 0


def test_it_is_read_only(repo, memories, sibling):
    before = (sibling.store / "carts.md").read_bytes()
    for attempt in (
        lambda: memories.update("carts", append="More."),
        lambda: memories.update("carts", move_to="local"),
        lambda: memories.delete("carts"),
        lambda: memories.delete("carts", mode="delete"),
        lambda: memories.rename("carts", "baskets"),
        lambda: memories.check("carts"),
    ):
        with pytest.raises(Refused, match="feature/cart, so it is read-only here"):
            attempt()
    assert (sibling.store / "carts.md").read_bytes() == before
    assert not repo.store.exists()


def test_this_trees_own_memory_takes_its_place(repo, memories, sibling):
    copy = repo.note("copied", (sibling.store / "carts.md").read_bytes())
    assert slugs(memories.search("carts")) == ["copied"]
    copy.unlink()
    assert "feature/cart" in memories.store("Ours", "Carts last.", slug="carts").notes[0]
    assert [(hit.title, hit.branch) for hit in memories.search("carts").results] == [("Ours", None)]


def test_it_is_no_rule_and_supersedes_nothing_here(repo, memories, sibling):
    memories.store("Pushing", "Push freely.")
    fields = {"when": "Bash(git push*)", "action": "deny", "supersedes": "pushing"}
    Memories(sibling.root).store("No pushing", "Ask first.", type="directive", fields=fields)
    agent = Agent(repo.root)
    assert agent.denial("Bash", command="git push") == agent.after("Bash", command="git push") == ""
    assert "no-pushing" not in agent.start()
    assert memories.get("pushing").state == "active"


def test_one_that_its_worktree_has_superseded_is_hidden(memories, sibling):
    Memories(sibling.root).store("Carts last", "They never expire.", fields={"supersedes": "carts"})
    assert slugs(memories.search("carts")) == ["carts-last"]
    assert [(link.ref, link.state) for link in memories.get("carts-last").links] == [("project/carts", "superseded")]


def test_it_follows_edits_and_goes_when_it_is_committed(memories, sibling):
    assert slugs(memories.search("carts")) == ["carts"]
    path = sibling.store / "carts.md"
    path.write_text(path.read_text() + "\nAsk the payments team.\n")
    assert slugs(memories.search("payments")) == ["carts"]
    sibling.commit()
    assert slugs(memories.search("carts")) == []


def test_it_is_found_where_git_ignores_the_store(repo, memories, sibling):
    repo.write({".git/info/exclude": ".openmemory/\n"})
    assert slugs(memories.list()) == ["carts"]


def test_a_deleted_worktree_and_links_give_nothing(memories, sibling, tmp_path):
    (tmp_path / "secret.md").write_text("# Secret\n")
    (sibling.store / "link.md").symlink_to(tmp_path / "secret.md")
    assert slugs(memories.list()) == ["carts"]
    shutil.rmtree(sibling.root)
    Repo.create(sibling.root).note("strangers", "# Another repository's\n")
    assert slugs(memories.list()) == []


def test_a_package_of_a_monorepo_reads_its_own_counterpart(repo, sibling):
    for tree in (repo, sibling):
        (tree.root / "api").mkdir()
    Memories(sibling.root / "api").store("Routes", "They are generated.")
    assert slugs(Memories(repo.root / "api").list()) == ["routes"]


def test_the_setting_turns_it_off(memories, sibling):
    cli("config", "share_worktrees", "false")
    with pytest.raises(NotFound):
        memories.get("carts")


def test_git_is_not_run_again_while_the_worktree_is_unchanged(repo, sibling, monkeypatch):
    folders = []
    start = _runner.start
    monkeypatch.setattr(
        _runner, "start", lambda folder, *more, **keys: folders.append(folder) or start(folder, *more, **keys)
    )

    def lists_without_git():
        folders.clear()
        assert slugs(Memories(repo.root).list()) == ["carts"]
        return sibling.root not in folders

    wait_until(lists_without_git)

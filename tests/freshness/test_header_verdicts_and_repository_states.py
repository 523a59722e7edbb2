"""Verdicts from the header, and every state that a repository can be in."""

import pytest

from mdmem import Memories
from tests.support import Repo, cli, cli_json, days_ago, run, slugs, write

pytestmark = pytest.mark.slow

TEXT = "Login is handled in src/auth.py."


@pytest.fixture
def stored(repo, memories):
    repo.commit({"src/auth.py": "def login():\n    pass\n"})
    memories.store("Login", TEXT)
    repo.commit()


def verdict(root):
    [checked] = Memories(root).check().memories
    return checked.freshness, checked.commits_behind


@pytest.mark.usefixtures("stored")
def test_unrelated_commit_leaves_memory_fresh(repo):
    head = repo.commit({"src/other.py": "", "src/auth.py": "import os\n\ndef login():\n    pass\n"})
    report = cli_json("check")
    assert (report["head"], report["problems"]) == (head, [])
    assert [(m["freshness"], m["commits_behind"], m["findings"]) for m in report["memories"]] == [("fresh", 2, [])]


@pytest.mark.usefixtures("stored")
def test_deleted_path_breaks_the_memory_on_every_read_until_it_is_back(repo, memories):
    repo.write({"src/auth.py": None})
    [finding] = memories.get("login").findings
    assert (finding.kind, finding.reference) == ("path-gone", "src/auth.py")
    assert memories.search("login").results[0].freshness == memories.list().memories[0].freshness == "broken"
    assert "src/auth.py" in cli("check", code=1).stdout
    repo.git("checkout", "src")
    assert memories.get("login").freshness == "fresh"


@pytest.mark.usefixtures("stored")
def test_new_tag_or_append_clears_no_warning(repo, memories):
    repo.commit({"src/auth.py": None})
    assert memories.update("login", tags="x", append="Also true.").freshness == "broken"
    assert memories.update("login", confirm=True).freshness == "fresh"


def test_path_that_never_existed_or_is_said_to_be_removed_flags_nothing(repo, memories):
    repo.commit({"old/tool.py": ""})
    memories.store("Tools", "We removed old/tool.py. Compare and/or read vendor/their.py, e.g. on Node.js.")
    repo.commit({"old/tool.py": None})
    assert verdict(repo.root) == ("fresh", 1)


@pytest.mark.parametrize(
    ("header", "freshness"),
    [
        (f"expires: {days_ago(1)}\nstatus: stale", "expired"),
        (f"status: stale\nupdated: {days_ago(61)}", "changed"),
        (f"updated: {days_ago(61)}", "old"),
        (f"created: {days_ago(61)}", "old"),
        (f"updated: {days_ago(60)}\nexpires: {days_ago(0)}", "fresh"),
        (f"updated: {days_ago(400)}\ntype: directive", "fresh"),
        (f"updated: {days_ago(400)}\ntype: identity", "fresh"),
    ],
)
def test_first_level_that_applies_wins(repo, header, freshness):
    repo.note("a", f"---\n{header}\n---\nText.")
    assert cli_json("check")["memories"][0]["freshness"] == freshness


def test_archived_memory_is_checked_only_when_named(repo, memories):
    repo.note("a", "---\nstatus: archived\n---\nText.")
    assert (slugs(memories.check()), slugs(memories.check("a"))) == ([], ["a"])


@pytest.mark.parametrize("has_git_folder", [False, True], ids=["no repository", "no commits"])
def test_project_without_history(tmp_path, has_git_folder):
    root = tmp_path / "plain"
    if has_git_folder:
        Repo.create(root)
    write(root / "src/auth.py", "")
    assert Memories(root).store("Login", TEXT).git_hash is None
    assert (Memories(root).check().head, verdict(root)) == (None, ("fresh", None))


@pytest.mark.usefixtures("stored")
def test_machine_without_git(repo, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    for arguments in (["store", "--title", "B", "--content", "Text."], ["check"], ["scan"]):
        done = run("mdmem", *arguments)
        assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.usefixtures("stored")
def test_detached_head_and_worktree(repo, tmp_path):
    repo.git("checkout", "--detach")
    assert verdict(repo.root) == ("fresh", 1)
    repo.git("worktree", "add", "-b", "side", side := tmp_path / "side")
    Repo(side).commit({"src/auth.py": None})
    assert (verdict(side), verdict(repo.root)) == (("broken", 2), ("fresh", 1))


@pytest.mark.usefixtures("stored")
def test_shallow_clone(repo, tmp_path):
    assert verdict(repo.clone(tmp_path / "shallow", "--depth", "1").root) == ("fresh", None)


def test_hash_that_is_no_ancestor_has_no_distance(repo, memories):
    repo.git("checkout", "-b", "side")
    side = repo.commit()
    repo.git("checkout", "main")
    repo.note("a", f'---\ngit-hash: "{side}"\n---\nText.')
    assert verdict(repo.root)[1] is None


def test_sha256_repository_with_the_store_in_a_subfolder(tmp_path):
    repo = Repo.create(tmp_path / "big", "--object-format=sha256")
    repo.commit({"api/src/auth.py": ""})
    assert len(Memories(repo.root / "api").store("Login", TEXT).git_hash) == 64
    repo.commit({"api/src/auth.py": None})
    assert verdict(repo.root / "api") == ("broken", 1)


def test_inherited_git_dir_is_ignored(repo, tmp_path, monkeypatch):
    head, other = repo.git("rev-parse", "HEAD"), Repo.create(tmp_path / "other")
    other.commit({"x": "x"})
    monkeypatch.setenv("GIT_DIR", str(other.root / ".git"))
    assert Memories().store("A", "Text.").git_hash == head

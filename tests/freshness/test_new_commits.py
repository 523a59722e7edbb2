"""What a move of HEAD does to the verdicts that are cached."""

import time

import pytest

from mdmem.freshness.project_code import ProjectCode
from tests.support import Repo, cli_json, days_ago, run

pytestmark = pytest.mark.slow

SETTLING_SECONDS = 0.05


@pytest.fixture
def written(repo):
    """Two old memories with only `git-hash`, of which one is broken."""
    commit = repo.commit({"auth.py": "def login_user(): pass\n", "cart.py": "def add_item(): pass\n"})
    for slug, name in ("login", "login_user"), ("cart", "add_item"):
        repo.note(slug, f"---\nupdated: {days_ago(400)}\ngit-hash: '{commit}'\n---\n`{name}` is slow.\n")
    repo.commit()
    repo.commit({"cart.py": "pass\n"}, "Empty the cart")
    return repo


def git_commands(repo, monkeypatch, slug):
    """The log of git's commands while a memory is checked."""
    time.sleep(SETTLING_SECONDS)
    log = repo.root.parent / "trace"
    log.write_text("")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_TRACE", str(log))
        assert slug in run("mdmem", "check", slug, "--json").stdout
    return log.read_text()


@pytest.mark.parametrize(
    ("slug", "files", "is_judged_again"),
    [
        ("login", {}, False),
        ("cart", {}, False),
        ("cart", {".openmemory/project/other.md": "Tabs.\n"}, False),
        ("login", {"other.py": "pass\n"}, False),
        ("cart", {"other.py": "pass\n"}, True),
    ],
)
def test_commit_outdates_only_the_verdicts_that_it_bears_on(written, monkeypatch, slug, files, is_judged_again):
    assert "--stdin" in git_commands(written, monkeypatch, slug)
    written.commit(files)
    assert ("--stdin" in git_commands(written, monkeypatch, slug)) == is_judged_again


def test_finding_follows_a_commit_that_is_reworded(written):
    time.sleep(SETTLING_SECONDS)
    assert "Empty the cart" in str(cli_json("get", "cart")["findings"])
    written.git("commit", "--amend", "-m", "Drop it")
    assert "Drop it" in str(cli_json("get", "cart")["findings"])


def test_finding_gains_the_commit_of_an_edit_that_it_had_seen(written):
    written.write({"auth.py": "pass\n"})
    time.sleep(SETTLING_SECONDS)
    assert cli_json("get", "login")["freshness"] == "broken"
    written.commit(message="No more logins")
    assert "No more logins" in str(cli_json("get", "login")["findings"])


def test_note_without_a_header_is_checked_once_it_is_committed(written):
    written.note("typed", "`login_user` in auth.py is slow.\n")
    time.sleep(SETTLING_SECONDS)
    assert cli_json("get", "typed")["checked"] == 0
    written.commit()
    assert cli_json("get", "typed")["checked"] > 0


def test_store_in_a_subfolder_tells_its_own_files_from_the_code(repo, home):
    inner = Repo(repo.root / "app")
    repo.commit({"app/main.py": "pass\n"})
    code = ProjectCode(inner.root, home / "cache")
    first = code.history_version()
    inner.note("tabs", "Tabs.\n")
    repo.commit()
    assert code.history_version().of_code() == first.of_code()
    assert list(code.history_version().stored) == [".openmemory/project/tabs.md"]


def test_count_of_commits_since_follows_head_both_ways(written):
    def count():
        return cli_json("check", "login")["memories"][0]["commits_behind"]

    assert count() == 2
    written.commit()
    written.commit()
    assert count() == 4
    written.git("reset", "--hard", "HEAD~3")
    assert count() == 1


def test_mark_counts_commits_anew_after_a_squash(repo, memories):
    body = "def add_item(cart):\n    cart.count += {}\n"
    repo.commit({"cart.py": body.format(1)})
    memories.store("Adding", "`add_item` in cart.py counts the item.")
    repo.commit()
    repo.commit({"cart.py": body.format("cart.step")})
    repo.commit({"cart.py": body.format("cart.step") + "    cart.save()\n"})
    time.sleep(SETTLING_SECONDS)
    assert "2 commits" in run("mdmem", "search", "item").stdout
    repo.git("reset", "--soft", "HEAD~2")
    repo.commit()
    assert "1 commit" in run("mdmem", "search", "item").stdout

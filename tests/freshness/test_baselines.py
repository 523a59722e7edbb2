"""What a memory is compared with, through history rewrites, hand edits and repairs."""

import os
import shutil
import time

import pytest
import yaml

from mdmem import Memories
from tests.support import Repo, cli, days_ago, run, slugs, write

pytestmark = pytest.mark.slow

CODE = "SESSION_TTL = 3600\n\n\ndef require_session(request):\n    pass\n"
TEXT = "`require_session` in src/auth.py guards pages. `SESSION_TTL` is 3600."
SHORTER = {"src/auth.py": CODE.replace("3600", "900")}


def freshness(repo, slug="auth"):
    return Memories(repo.root).get(slug).freshness


def anchors(memory):
    return yaml.safe_load(memory.path.read_text().split("---\n")[1])["anchors"]


def retype(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def stored(repo, memories):
    """On a branch, and written before the work that it describes is committed."""
    repo.git("checkout", "-b", "feature")
    repo.commit({"notes.txt": "Begin."})
    repo.write({"src/auth.py": CODE})
    return memories.store("Auth", TEXT)


def test_anchors_are_sorted_lines_and_empty_when_nothing_resolves(stored, memories):
    *references, seal, value = anchors(stored)
    assert references == ["path:src/auth.py", "symbol:src/auth.py#SESSION_TTL", "symbol:src/auth.py#require_session"]
    assert (seal[:5], value) == ("text:", "value:src/auth.py#SESSION_TTL=3600")
    assert anchors(memories.store("Prose", "Be kind to docs/absent.md.")) == []
    assert "anchors" not in memories.store("Mine", TEXT, scope="global").path.read_text()


@pytest.mark.parametrize("rewrite", ["commit", "amend", "rebase", "squash", "shallow clone", "no git"])
def test_anchors_hold_through(repo, stored, tmp_path, rewrite):
    repo.commit()
    if rewrite == "amend":
        repo.git("reset", "--soft", "HEAD~1"), repo.git("commit", "--amend", "-m", "Amended")
    elif rewrite in ("rebase", "squash"):
        repo.git("checkout", "main"), repo.commit({"other.txt": "Meanwhile."})
        repo.git("rebase", "main", "feature") if rewrite == "rebase" else repo.git("merge", "--squash", "feature")
        repo.commit()
    elif rewrite == "shallow clone":
        repo = repo.clone(tmp_path / "clone", "--depth", "1")
    elif rewrite == "no git":
        shutil.rmtree(repo.root / ".git")
    assert freshness(repo) == "fresh"
    repo.write(SHORTER)
    [finding] = Memories(repo.root).get("auth").findings
    assert (finding.kind, finding.now, finding.commit) == ("value-changed", "900", None)


def test_uncommitted_move_is_named(repo, stored, memories):
    repo.commit()
    repo.write({"src/auth.py": None, "src/login.py": CODE + "# More.\n"})
    [finding] = memories.get("auth").findings
    assert finding.detail == "src/auth.py no longer exists; it moved to src/login.py (uncommitted)"


def test_the_commit_named_is_the_one_that_broke_it(repo, stored, memories):
    repo.commit()
    guilty = repo.commit(SHORTER)
    repo.commit({"src/auth.py": SHORTER["src/auth.py"] + "# Later.\n"})
    assert memories.get("auth").findings[0].commit == guilty


def test_switching_back_clears_the_flag(repo, stored):
    repo.commit()
    repo.git("checkout", "-b", "shorter"), repo.commit(SHORTER)
    assert freshness(repo) == "broken"
    repo.git("checkout", "feature")
    assert freshness(repo) == "fresh"


def test_untracked_memory_from_another_branch_is_unknown(repo, stored, memories):
    repo.git("add", "src"), repo.git("commit", "-m", "Code only"), repo.git("checkout", "main")
    [finding] = memories.get("auth").findings
    assert (freshness(repo), finding.kind, finding.reference) == ("unknown", "other-branch", "feature")
    repo.git("merge", "--squash", "feature"), repo.git("commit", "-m", "Squashed")
    repo.write(SHORTER)
    assert freshness(repo) == "broken"


def test_cached_verdict_follows_the_files(repo, stored, memories):
    def settled():
        time.sleep(0.05)  # Files younger than a tick of the clock are never cached, which would prove nothing.
        return [Memories().search("guards").results[0].freshness, memories.list().memories[0].freshness]

    memories.update("auth", content="`require_session` guards pages.")
    assert settled() == settled() == ["fresh"] * 2
    repo.write({"src/auth.py": ""})
    assert settled() == settled() == ["broken"] * 2
    repo.write({"src/elsewhere.py": CODE})
    assert settled() == settled() == ["fresh"] * 2
    repo.write({"src/elsewhere.py": None})
    assert settled() == ["broken"] * 2


def test_broken_memory_ranks_below_a_weaker_match(repo, stored, memories):
    memories.store("Other", "Something guards pages too. " + "More words. " * 10)
    assert slugs(memories.search("guards pages")) == ["auth", "other"]
    repo.write(SHORTER)
    assert slugs(memories.search("guards pages")) == ["other", "auth"]
    assert [slugs(memories.search("guards pages", limit=1, offset=n)) for n in (0, 1)] == [["other"], ["auth"]]


def test_append_adds_anchors_and_clears_no_warning(repo, stored, memories):
    repo.write(SHORTER | {"src/cart.py": ""})
    appended = memories.update("auth", append="`SESSION_TTL` may be 900. Never use `SESSION_TTL`. See src/cart.py.")
    assert (appended.freshness, "path:src/cart.py" in anchors(appended)) == ("broken", True)


def test_replacing_the_wrong_words_repairs_only_them(repo, stored, memories):
    repo.write({"src/auth.py": "SESSION_TTL = 900\n"})
    repaired = memories.update("auth", find="3600", replace="900")
    assert [finding.reference for finding in repaired.findings] == ["require_session"]
    assert "value:src/auth.py#SESSION_TTL=900" in anchors(repaired)


def test_confirm_names_what_it_drops_and_history_does_not_bring_it_back(repo, stored, memories):
    repo.commit(), repo.commit({"src/auth.py": None})
    confirmed = memories.update("auth", confirm=True)
    assert "src/auth.py" in confirmed.notes[0]
    assert confirmed.fields["ignore"] == ["src/auth.py", "SESSION_TTL", "require_session"]
    assert (confirmed.freshness, confirmed.content, anchors(confirmed)) == ("fresh", TEXT, [])
    repo.commit()
    assert freshness(repo) == "fresh"


def test_unknown_kinds_of_anchor_are_kept_and_ignored(repo, stored, memories):
    retype(stored.path, "anchors:\n", 'anchors:\n  - "future:x#y"\n')
    confirmed = memories.update("auth", confirm=True)
    assert (confirmed.freshness, anchors(confirmed)[0]) == ("fresh", "future:x#y")


def test_hand_edit_retires_the_anchors_that_it_no_longer_mentions(repo, stored):
    repo.commit(), repo.commit(SHORTER)
    retype(stored.path, "is 3600", "is 900")
    assert freshness(repo) == "fresh"
    repo.commit(), repo.commit({"src/auth.py": CODE.replace("3600", "60")})
    assert "is 60, not 900" in Memories().get("auth").findings[0].detail


def test_reference_typed_by_hand_is_compared_with_its_lines_commit(repo, stored):
    repo.commit()
    retype(stored.path, "is 3600.", "is 3600.\nCarts are in src/cart.py.")
    repo.commit({"src/cart.py": "x"})
    assert freshness(repo) == "fresh"
    repo.commit({"src/cart.py": None})
    assert freshness(repo) == "broken"


def test_memory_without_anchors_is_compared_with_its_hash(repo):
    written_at = repo.commit({"src/auth.py": CODE})
    repo.commit(SHORTER)
    repo.note("auth", f'---\ngit-hash: "{written_at[:9]}"\n---\n{TEXT}')
    assert freshness(repo) == "broken"
    assert Memories().update("auth", append="More.").freshness == "broken"


def test_bare_file_is_unknown_until_committed_and_at_a_shallow_boundary(repo, tmp_path):
    repo.commit({"src/auth.py": CODE})
    repo.note("auth", TEXT), repo.note("prose", "Be kind.")
    assert (freshness(repo), freshness(repo, "prose")) == ("unknown", "fresh")
    repo.commit()
    assert freshness(repo) == "fresh"
    repo.commit({"src/auth.py": CODE.replace("require_session", "other")})
    assert freshness(repo) == "broken"
    clone = repo.clone(tmp_path / "clone", "--depth", "1")
    time.sleep(0.05)  # Old enough for its verdict to be cached.
    assert freshness(clone) == "unknown"
    clone.git("fetch", "--unshallow")
    repo.git("mv", repo.store / "auth.md", repo.store / "login.md"), repo.commit()
    assert freshness(clone) == freshness(repo, "login") == "broken"


def test_anchored_memory_grows_old_only_once_its_files_change(repo, stored):
    retype(stored.path, f"updated: {days_ago(0)}", f"updated: {days_ago(99)}")
    repo.commit(), repo.commit({"other.py": ""})
    assert freshness(repo) == "fresh"
    repo.commit({"src/auth.py": CODE + "more = 1\n"})
    assert freshness(repo) == "old"


def test_sparse_checkout_is_not_a_deletion(repo, stored):
    repo.commit()
    repo.git("sparse-checkout", "set", ".openmemory")
    assert ((repo.root / "src").exists(), freshness(repo)) == (False, "fresh")


def test_shipped_anchors_cannot_read_outside_the_project_or_ignored_files(repo, home):
    write(home / "conf.py", 'DB_NAME = "outside"\n')
    repo.write({".gitignore": "local.py\n", "local.py": 'DB_NAME = "ignored"\n'})
    (repo.root / "link").symlink_to(home)
    lines = "".join(
        f"  - 'value:{f}#DB_NAME=\"x1\"'\n" for f in ("link/conf.py", "../home/conf.py", home / "conf.py", "local.py")
    )
    repo.note("auth", f"---\nanchors:\n{lines}---\n`DB_NAME` is x1.")
    output = cli("check", "--json").stdout
    assert "outside" not in output
    assert "ignored" not in output


@pytest.mark.skipif(os.name != "posix", reason="counts calls with a shell script")
def test_git_calls_do_not_grow_with_the_memories(tmp_path, monkeypatch):
    log = tmp_path / "calls"
    write(tmp_path / "bin/git", f'#!/bin/sh\necho >> {log}\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    calls = []
    for size in (2, 60):
        repo = Repo.create(tmp_path / f"repo{size}")
        base = repo.commit({f"src/m{n}.py": f"def func_{n}(): ...\n" for n in range(size)})
        for n in range(size):
            repo.note(f"n{n}", f'---\ngit-hash: "{base}"\n---\n`func_{n}` is in src/m{n}.py.')
        repo.commit({f"src/m{n}.py": None if n % 2 else "" for n in range(size)})
        log.write_text("")
        environment = os.environ | {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}"}
        assert f"{size} broken" in run("mdmem", "check", cwd=repo.root, env=environment).stdout
        calls.append(len(log.read_text()))
    assert calls[0] == calls[1]


@pytest.fixture
def broken_by_a_rename(repo, memories):
    repo.commit({"Makefile": "smoke:\n\tgo test\n"})
    memory = memories.store("Tests", "Run `make smoke` first.")
    repo.commit()
    repo.commit({"Makefile": "e2e:\n\tgo test\n"})
    return memory


def test_correction_by_hand_counts_as_checked_before_it_is_committed(repo, broken_by_a_rename):
    retype(broken_by_a_rename.path, "make smoke", "make e2e")
    memory = Memories(repo.root).get("tests")
    assert (memory.freshness, memory.checked) == ("fresh", 1)


@pytest.mark.parametrize("is_committed", [False, True])
def test_correction_by_hand_to_something_absent_is_unknown_until_confirmed(repo, broken_by_a_rename, is_committed):
    retype(broken_by_a_rename.path, "make smoke", "make e2f")
    if is_committed:
        repo.commit()
    assert "project/tests: unknown" in cli("check").stdout
    assert "`make e2f` is not in the project" in cli("check").stdout
    assert Memories(repo.root).update("tests", confirm=True).freshness == "fresh"


@pytest.mark.parametrize("is_confirmed", [False, True])
def test_edit_by_hand_does_not_bring_up_what_the_write_warned_of(repo, memories, is_confirmed):
    repo.commit({"src/auth.py": CODE})
    memory = memories.store("Auth", "`require_session` calls into src/tokens.py. It is quick.")
    assert "src/tokens.py" in memory.notes[0]
    if is_confirmed:
        memories.update("auth", confirm=True)
    retype(memory.path, "quick", "fast")
    assert freshness(repo) == "fresh"


def test_line_added_by_hand_about_unstaged_code_does_not_fail_a_staged_check(repo, memories):
    repo.commit({"src/auth.py": CODE})
    memory = memories.store("Auth", TEXT)
    repo.commit()
    repo.write({"src/auth.py": f"{CODE}\n\ndef issue_token():\n    pass\n"})
    retype(memory.path, "3600.\n", "3600.\n\n`issue_token` makes tokens.\n")
    repo.git("add", ".openmemory")
    assert "1 fresh" in cli("check", "--staged").stdout


def test_cached_verdict_of_a_correction_by_hand_follows_a_file_that_comes_and_goes(repo, memories):
    repo.commit({"src/auth.py": CODE})
    memory = memories.store("Auth", "See src/auth.py.")
    repo.commit()
    retype(memory.path, "See src/auth.py", "See src/tokens.py")
    repo.commit()
    for text, expected in (("A = 1\n", "fresh"), (None, "unknown")):
        repo.commit({"src/tokens.py": text})
        assert freshness(repo) == expected

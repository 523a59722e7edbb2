"""Review, prune, and the health figures."""

import os
import subprocess
import sys

import pytest

from mdmem.cli import edits_hint
from tests.support import SCRIPTS, Agent, cli, cli_json, days_ago, slugs, wait_until, write

pytestmark = pytest.mark.slow


def aged(repo, slug, days, text, header=""):
    return repo.note(slug, f"---\nupdated: {days_ago(days)}\n{header}\n---\n{text}\n")


@pytest.fixture
def neglected(repo, memories):
    repo.commit({"db.py": "POOL = 5\n"})
    memories.store("Pool", "`POOL` in db.py is 5.")
    repo.commit({"db.py": "POOL = 9\n"})
    memories.store("Freeze", "No releases this week.", expires=days_ago(1))
    aged(repo, "ancient", 400, "The office has a fax.")
    (
        memories.store("Tabs", "Indent the makefile with tabs."),
        memories.store("Tabs too", "Indent the makefile with tabs."),
    )
    memories.store("Sound", "Nothing is wrong here.")


def test_review_gives_the_evidence_and_changes_nothing_unasked(neglected):
    listed = cli_json("review")["memories"]
    assert {each["slug"]: [reason["kind"] for reason in each["reasons"]] for each in listed} == {
        "pool": ["broken"],
        "freeze": ["expired"],
        "ancient": ["old", "unused"],
        "tabs": ["duplicate"],
        "tabs-too": ["duplicate"],
    }
    shown = cli("review", stdin="").stdout
    assert "it says: `POOL` in db.py is 5." in shown
    assert "[5/5]" in shown
    assert cli_json("review")["memories"] == listed
    assert len(cli_json("review", "--only", "duplicate")["memories"]) == 2


def test_person_answers_with_one_key_each(home, memories, neglected, monkeypatch):
    script = "import sys\nf = sys.argv[1]\nt = open(f).read()\nopen(f, 'w').write(t.replace('is 5', 'is 9'))"
    editor = write(home / "editor.py", script)
    monkeypatch.setenv("EDITOR", f"{sys.executable} {editor}")
    shown = cli("review", stdin="e\nc\na\nc\n").stdout
    assert "[5/5]" not in shown  # Keeping one twin settles the other.
    assert memories.get("pool").freshness == "fresh"
    assert memories.get("freeze").expires is None
    assert memories.get("ancient").status == "archived"
    assert "Nothing needs review" in cli("review").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_key_needs_no_enter_at_a_terminal(memories, neglected):
    import termios

    keyboard, terminal = os.openpty()
    with subprocess.Popen(
        [SCRIPTS / "mdmem", "review", "--only", "expired"], stdin=terminal, stdout=terminal
    ) as process:
        wait_until(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
        os.write(keyboard, b"a")
        assert process.wait(60) == 0
    os.close(keyboard), os.close(terminal)
    assert memories.get("freeze").status == "archived"


def test_prune_archives_only_what_has_decayed_and_only_with_apply(repo, memories, neglected):
    aged(repo, "important", 400, "Alpha.", "importance: 4")
    aged(repo, "standing", 400, "Beta.", "type: directive")
    aged(repo, "locked", 400, "Gamma.", "locked: true\nexpires: 2020-01-01")
    aged(repo, "linked", 400, "Delta."), aged(repo, "recent", 70, "See [[linked]].")
    aged(repo, "former", 500, "Zeta."), aged(repo, "successor", 400, "Eta.", "supersedes: former")
    aged(repo, "opened", 400, "Theta."), memories.get("opened")
    aged(repo, "found", 400, "Iota."), memories.search("iota")
    aged(repo, "recalled", 400, "Kappa lambda."), Agent(repo.root).prompt("kappa lambda")
    assert "Would archive project/ancient" in cli("prune").stdout
    assert memories.list(status="archived").total == 0
    assert [each["slug"] for each in cli_json("prune", "--apply")["memories"]] == ["freeze", "ancient"]
    assert sorted(slugs(memories.list(status="archived"))) == ["ancient", "freeze"]
    assert "Nothing has decayed" in cli("prune").stdout


def test_prune_sweeps_idle_sessions(repo, memories, days_later):
    path = write(repo.root / ".openmemory/session/idle/a.md", "Text.")
    assert memories.prune(apply=True).sessions == []
    days_later(8)
    assert (memories.prune().sessions, path.exists()) == (["idle"], True)
    assert (memories.prune(apply=True).sessions, path.exists()) == (["idle"], False)


def test_scan_measures_health(repo, memories, neglected):
    assert memories.scan().health.recall_hit_rate is None
    agent = Agent(repo.root)
    agent.prompt("Does the office have a fax?"), agent.prompt("Paint the bicycle shed"), agent.prompt("yes")
    size = sum(path.stat().st_size for path in repo.store.iterdir())
    health = {"share_fresh": 0.5, "duplicates": 2, "recall_hit_rate": 0.5, "prompts": 2, "bytes": size}
    assert cli_json("scan")["health"] == health
    assert "50% fresh, 2 possible duplicates, recall for 50% of 2 prompts" in cli("scan").stdout


def test_check_and_review_mention_a_change_of_behaviour_until_it_is_confirmed(repo, memories, monkeypatch):
    repo.commit({"retry.py": "def delay_for(count):\n    return count**4 + jitter()\n"})
    memories.store("Backoff", "`delay_for` in retry.py adds jitter.")
    assert "was edited" not in cli("check").stdout
    repo.commit({"retry.py": "def delay_for(count):\n    return count**2 + jitter()\n"})
    monkeypatch.setattr(edits_hint, "MOST_SECONDS", 0)
    assert "no time to look for edits" in cli("check").stdout
    monkeypatch.setattr(edits_hint, "MOST_SECONDS", 60)
    for command in ("check", "review"):
        assert "The code of 1 memory without a warning was edited" in cli(command).stdout
    memories.update("backoff", confirm=True)
    assert "was edited" not in cli("check").stdout


@pytest.mark.parametrize("asking", [["--changes"], ["--only", "edited"]])
def test_review_goes_through_a_change_of_behaviour_if_asked(repo, memories, asking):
    repo.commit({"retry.py": "def delay_for(count):\n    return count**4 + jitter()\n"})
    memories.store("Backoff", "`delay_for` in retry.py adds jitter.")
    repo.commit({"retry.py": "def delay_for(count):\n    return count**2 + jitter()\n"})
    assert cli_json("review")["memories"] == []
    assert "+    return count**2 + jitter()" in cli("review", *asking, stdin="c").stdout
    assert "Nothing needs review" in cli("review", *asking).stdout


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_memory_that_is_still_broken_after_its_fix_is_shown_again_at_a_terminal(repo, memories):
    import termios

    repo.commit({"a.py": "TTL = 3600\n\n\ndef purge_cache():\n    pass\n"})
    memories.store("Cache", "`TTL` is 3600.\n\n`purge_cache` empties it.")
    repo.commit({"a.py": "TTL = 900\n"})
    keyboard, terminal = os.openpty()
    with subprocess.Popen([SCRIPTS / "mdmem", "review"], stdin=terminal, stdout=subprocess.PIPE, text=True) as process:
        for key, shown in ((b"f", "is 900, not 3600"), (b"a", "[1/1]")):
            assert any(shown in line for line in process.stdout)
            wait_until(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
            os.write(keyboard, key)
        assert process.wait(60) == 0
    os.close(keyboard), os.close(terminal)
    assert (memories.get("cache").status, "is 900" in memories.get("cache").content) == ("archived", True)


@pytest.mark.parametrize(
    ("old", "new", "comes_back"), [("100-999", "100-599", False), ("type: context", "type: bookmark", True)]
)
def test_memory_comes_back_unless_its_text_is_rewritten_with_its_changes_in_view(
    home, repo, memories, monkeypatch, old, new, comes_back
):
    repo.commit({"codes.py": "def set_status(code):\n    if code < 100 or code > 999:\n        raise ValueError\n"})
    memories.store("Codes", "`set_status` refuses codes outside 100-999.")
    repo.commit({"codes.py": "def set_status(code):\n    if code < 100 or code > 599:\n        raise ValueError\n"})
    script = "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\n"
    editor = write(home / "editor.py", script + f"file.write_text(file.read_text().replace({old!r}, {new!r}))")
    monkeypatch.setenv("EDITOR", f'"{sys.executable}" "{editor}"')
    cli("review", "--changes", stdin="e")
    memory = memories.get("codes")
    assert (new in memory.path.read_text(), bool(memory.changes)) == (True, comes_back)

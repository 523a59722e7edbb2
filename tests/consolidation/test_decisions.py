"""Accepting, editing and rejecting proposals, and what needs a person."""

import os
import shlex
import subprocess
import sys

import pytest

from mdmem.journal.entries import Entry
from tests.consolidation.support import STAGING, posix, proposed, record, state_text, waiting
from tests.support import SCRIPTS, cli, cli_json, run, wait_until, write

pytestmark = pytest.mark.slow


def review_at_terminal(key):
    """Types once it is asked to, since reading a key discards what was typed before."""
    keyboard, terminal = os.openpty()
    command = [SCRIPTS / "mdmem", "review", "--only", "proposed"]
    with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal) as child:
        import termios

        wait_until(lambda: not termios.tcgetattr(terminal)[3] & termios.ICANON)
        os.write(keyboard, key.encode())
        assert child.wait(60) == 0
    os.close(keyboard)
    os.close(terminal)


def editor(home, monkeypatch, old, new):
    code = f"import sys, pathlib; p = pathlib.Path(sys.argv[1]); p.write_text(p.read_text().replace({old!r}, {new!r}))"
    monkeypatch.setenv("EDITOR", shlex.join([sys.executable, str(write(home / "editor.py", code))]))


@posix
@pytest.mark.parametrize("standing", ["global", "type: directive", "locked: true", "when: Bash(curl*)"])
def test_only_a_person_supersedes_what_has_authority(repo, memories, standing):
    old = "The session cookie expires after 30 minutes."
    if standing == "global":
        memories.store("Cookie", old, scope="global")
    else:
        repo.note("cookie", f"---\n{standing}\n---\n{old}\n")
    record(repo, "Remember that the session cookie now expires after 45 minutes.")

    assert cli_json("consolidate", "--apply")["accepted"] == []
    assert "at a terminal" in cli("review", "--only", "proposed", stdin="a").stderr
    review_at_terminal("a")

    assert waiting() == []
    assert memories.get("cookie").backlinks


@posix
def test_only_a_person_makes_a_global_memory_or_quotes_the_journal(repo, memories, global_folder):
    [entry] = record(repo, words := "Remember for all my projects: I prefer tabs to spaces.")

    assert cli_json("consolidate", "--apply")["accepted"] == []
    assert "GLOBAL" in cli("review", stdin="a").stdout
    assert "Only a person" in cli("review", stdin="w").stderr
    assert not global_folder.exists()
    review_at_terminal("w")

    assert memories.get("global/i-prefer-tabs-to-spaces").fields["evidence"] == f'{entry.ref} "{words}"'


@posix
@pytest.mark.parametrize("header", ["type: directive", "when: Bash(psql*)\naction: deny"])
def test_only_a_person_edits_a_proposal_into_a_directive_or_rule(repo, memories, home, monkeypatch, header):
    record(repo, f"Remember: {STAGING}")
    proposed()
    editor(home, monkeypatch, "type: context", header)

    assert "your text is in" in cli("review", stdin="e").stderr
    assert memories.list().total == 0
    review_at_terminal("e")

    assert header in memories.list().memories[0].path.read_text()


def test_proposal_can_be_edited_into_a_local_memory(repo, memories, home, monkeypatch):
    record(repo, "Remember: my dev server is on port 7299.")
    proposed()
    editor(home, monkeypatch, "scope: project", "scope: local")

    cli("review", stdin="e")

    assert [each.scope for each in memories.list().memories] == ["local"]


def test_review_accepts_edits_rejects_and_skips(repo, memories, home, monkeypatch):
    facts = ["Ports start at 8100.", "Ids are UUIDs.", "Logs go to \x1b[31mLoki.", "Builds use Bazel."]
    for second, fact in enumerate(facts):
        record(repo, Entry(f"2026-01-01T10:00:0{second}+00:00", "user", f"Remember: {fact}"))
    proposed()
    editor(home, monkeypatch, "UUIDs", "ULIDs")

    shown = run("mdmem", "review", stdin="aers").stdout

    assert "\x1b" not in shown
    assert sorted(each.title for each in memories.list().memories) == ["Ids are ULIDs", "Ports start at 8100"]
    assert memories.get("ids-are-ulids").source == "system"
    assert [each["content"] for each in waiting()] == ["Builds use Bazel."]
    record(repo, *(f"remember: {fact}" for fact in facts), session="s2")
    assert proposed() == []
    assert "Loki" not in state_text(repo)


def test_used_slug_is_left_alone(repo, memories):
    memories.store("Ports start at 8100", "Ask the platform team before opening any in the firewall.")
    record(repo, "Remember: Ports start at 8100.")

    assert [each["slug"] for each in cli_json("consolidate", "--apply")["accepted"]] == ["ports-start-at-8100-2"]

"""Telling the next session what the last one did."""

import time

import pytest

from mdmem import Memories
from tests.support import Agent, cli

pytestmark = pytest.mark.slow


def test_next_session_is_told_what_the_last_one_did(repo, worked):
    worked.send("end")
    told = Agent(repo.root, "s2").start()
    assert told.partition("## Previous session")[2].splitlines()[1:5] == [
        "- Request: Please migrate the invoices table to UUID keys.",
        "- Files changed: db/keys.sql",
        f"- Failed: `make migrate` {' '.join(f'deadlock line {n}' for n in range(5))}",
        "- Stopped with the answer: The migration deadlocks; next, drop the index first.",
    ]
    Agent(repo.root, "s2").prompt("Now something else entirely.")
    assert "## This session so far" in (compacted := worked.start("compact"))
    assert "UUID keys" in compacted
    assert "something else" not in compacted


def test_mere_greeting_does_not_hide_the_session_before_it(repo, worked):
    Agent(repo.root, "s2").prompt("hi")
    assert "UUID keys" in Agent(repo.root, "s3").start()


def test_digest_is_of_this_worktree_and_names_its_branch(repo, worktree):
    first, second = Agent(repo.root), Agent(worktree.root, "s2")
    first.prompt("Please migrate the invoices table."), first.after("Edit", file_path="db/keys.sql")
    assert "keys.sql" not in second.start()

    second.prompt("Please speed up the search page."), second.send("end")
    first.after("Edit", file_path="db/more.sql")
    told = Agent(worktree.root, "s3").start()
    assert ", on branch fix/login (journal/" in told
    assert "- Stopped at this prompt: Please speed up the search page." in told
    assert ".sql" not in told
    assert "search page" not in Agent(repo.root, "s4").start()


def test_new_worktree_does_not_get_the_digest_of_an_earlier_one_at_its_path(repo, worktree):
    cli("log", "Please speed up the search page.", "--project", worktree.root, "--session", "s1")
    assert "search page" in Agent(worktree.root, "s2").start()
    repo.git("worktree", "remove", "--force", worktree.root)
    time.sleep(1.1)  # A journal counts in seconds.
    repo.git("worktree", "add", worktree.root, "-b", "next")
    assert "search page" not in Agent(worktree.root, "s3").start()


def test_subagents_edits_count_for_its_worktree_only(repo, worktree):
    Agent(repo.root).prompt("Please migrate the invoices table.")
    Agent(worktree.root, agent="a1").after("Edit", file_path="db/keys.sql")
    assert "keys.sql" not in Agent(repo.root, "s2").start()
    assert "- Files changed: db/keys.sql" in Agent(worktree.root, "s3").start()


def test_only_a_session_that_has_ended_is_said_to_have_stopped(repo, days_later):
    first, second = Agent(repo.root), Agent(repo.root, "s2")
    first.after("Edit", file_path="db/keys.sql")
    told = second.start()
    assert "## Another session, perhaps still running" in told
    assert "- Last edit: db/keys.sql" in told
    assert "Stopped" not in told

    first.send("end")
    assert "- Stopped at this edit: db/keys.sql" in second.start()
    assert "Stopped" not in first.start("resume")
    assert "Stopped" not in second.start()

    days_later(1)
    told = Memories(repo.root).brief()
    assert ("## Previous session" in told, "Stopped" in told) == (True, False)


def test_forgotten_text_leaves_the_name_of_a_branch_too(repo, memories):
    repo.git("switch", "-c", "project-falcon")
    Agent(repo.root).after("Edit", file_path="a.py")
    cli("forget", "Project Falcon", "--apply")
    Agent(repo.root).after("Edit", file_path="b.py")
    [session] = memories.timeline().sessions
    assert session.files == ["b.py", "a.py"]
    assert "falcon" not in session.path.read_text()


def test_branch_with_an_unusual_space_or_none_at_all(repo):
    repo.git("switch", "-c", "neue\N{NO-BREAK SPACE}größe")
    Agent(repo.root).after("Edit", file_path="a.py")
    assert "on branch neue_größe" in Agent(repo.root, "s2").start()
    repo.git("switch", "--detach")
    Agent(repo.root, "s2").after("Edit", file_path="b.py")
    told = Agent(repo.root, "s3").start()
    assert ("b.py" in told, "on branch" in told) == (True, False)

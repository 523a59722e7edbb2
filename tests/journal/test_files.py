"""Reading and appending to a journal's file."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from mdmem import Memories
from tests.journal.support import ran, recorded
from tests.support import Agent, private_folder, write

pytestmark = pytest.mark.slow


def test_parallel_hooks_lose_nothing(repo, memories):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: ran(Agent(repo.root), f"echo {n}"), range(24)))
    assert sorted(text for _, text in recorded(memories)) == sorted(f"echo {n}" for n in range(24))


def test_full_journal_keeps_messages_but_no_more_actions(repo, memories):
    for _ in range(5):
        Memories(repo.root, session="s1").log("word " * 200_000)
    ran(agent := Agent(repo.root), "echo late"), agent.send("answer", text="Done.")
    assert recorded(memories)[5:] == [("agent", "Done.")]


def test_unwritable_journal_does_not_cost_the_answer(repo, memories):
    memories.store("Rounding", "Invoices round per line.")
    write(private_folder("data") / "journal", "")
    assert "project/rounding" in Agent(repo.root).prompt("How do invoices round?")


def test_a_journal_saved_with_cr_for_line_ends_reads_as_before_and_can_be_added_to(repo, memories):
    session = Memories(repo.root, session="s1")
    path = session.log("The deadlock is in billing.\nRetry it.").path
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r"))
    session.log("Half done\rAll done")

    assert recorded(memories) == [("user", "The deadlock is in billing.\nRetry it."), ("user", "Half done\rAll done")]
    assert len(memories.search("deadlock", scope="journal").episodes) == 1
    assert memories.forget("billing", apply=True).remaining == []
    assert b"billing" not in path.read_bytes()

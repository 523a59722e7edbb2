"""What holds for `Memories` as a whole."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from mdmem import Refused
from mdmem.core import settings
from mdmem.project import Project
from mdmem.workspace.caller import Caller
from tests.support import cli, slugs, write


@pytest.mark.slow
def test_threads_can_share_one_memories(repo, memories):
    repo.commit({"db.py": "POOL = 5\n"})
    memories.store("Shared", "`POOL` in db.py is 5.")

    def work(worker):
        for step in range(5):
            word = f"w{worker}s{step}"
            stored = memories.store(f"Note {word}", f"About {word}.")
            memories.update("shared", append=f"Seen by {word}.")
            assert stored.slug in slugs(memories.search(word))
            assert memories.get("shared").freshness == "fresh"
            memories.log(word)
            assert stored.slug in slugs(memories.list())

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert memories.list().total == 31
    assert memories.get("shared").content.count("Seen by") == 30
    assert len(memories.timeline("log").entries) == 30


def test_log_names_the_damaged_settings_file_that_keeps_the_journal_off(repo, memories):
    file = write(settings.local_file(repo.root), "journal = full")
    with pytest.raises(Refused, match="journal is off") as refusal:
        memories.log("Text.")
    assert str(file) in str(refusal.value)


def test_open_memories_obeys_changed_settings(memories):
    memories.log("Before.")
    cli("config", "journal", "off")
    with pytest.raises(Refused, match="journal is off"):
        memories.log("After.")


def test_view_cannot_be_used_without_its_lock(repo, memories):
    memories.store("One", "Text.")
    with Project(repo.root).current().workspace.view(Caller()) as view:
        assert view.find("one").title == "One"
    with pytest.raises(AttributeError):
        view.find("one")

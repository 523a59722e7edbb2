"""Searching the journal."""

import pytest

from mdmem import Memories
from mdmem.core import cache
from tests.journal.support import work
from tests.support import Agent, cli, cli_json, days_ago, private_folder, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def worked(repo):
    return work(repo)


def cached_words():
    [file] = private_folder("cache").glob("*/journal-words-*")
    return file


def snippets(memories, query):
    return [episode.snippet for episode in memories.search(query, scope="journal").episodes]


def test_search_adds_episodes_only_when_few_memories_match(memories, worked):
    found = cli_json("search", "deadlock index")
    assert (found["results"], found["episodes"][0]["role"]) == ([], "agent")
    assert "From the journal" in cli("search", "deadlock").stdout
    opened = cli_json("get", f"journal/{found['episodes'][0]['slug']}")
    assert opened["content"].endswith("drop the index first.")
    assert "make migrate" in cli("get", opened["fields"]["previous"]).stdout
    assert "UUID keys" in memories.get(opened["fields"]["journal"]).content

    assert memories.search("deadlock", tags=["db"]).episodes == []
    assert memories.search("deadlock", scope="project").episodes == []
    for number in range(3):
        memories.store(f"Deadlock {number}", "A deadlock.")
    assert memories.search("deadlock").episodes == []
    only = memories.search("deadlock", scope="journal")
    assert (only.results, only.total, len(only.episodes)) == ([], 2, 2)
    assert memories.search(scope="journal", limit=1).episodes[0].role == "agent"


def test_agent_does_not_find_the_prompt_that_it_is_answering(repo, worked):
    Agent(repo.root, "s2").prompt("What did I say about UUID keys?")
    assert [
        each.session for each in Memories(repo.root, session="s2").search("UUID keys").episodes if each.role == "user"
    ] == ["s1"]


def test_episodes_follow_dates_and_survive_a_damaged_index(repo, memories):
    for days in range(150):
        memories.log(f"Deployed build b{days}.", date=days_ago(days))
    assert "b14" in memories.search("what was deployed 14 days ago", scope="journal").episodes[0].snippet
    assert memories.search("deployed", scope="journal", since=days_ago(9), as_of=days_ago(5)).total == 5
    file = cached_words()
    file.write_bytes(file.read_bytes()[:100])
    assert Memories(repo.root).search("b77", scope="journal").episodes[0].date == days_ago(77)


def test_search_follows_journals_and_rewrites_the_cache_only_when_many_grow_or_one_goes(repo, memories):
    for days in range(1, 100):
        latest = memories.log(f"Deployed build b{days}.", date=days_ago(days))
    wait_until(lambda: cache.settled_stamp(latest.path.stat(), cache.now()))
    memories.search("build", scope="journal")
    saved = cached_words().read_bytes()

    memories.log("Rolled back a build.", date=days_ago(7))
    memories.log("Deployed a canary.")
    for searcher in (memories, Memories(repo.root)):
        assert snippets(searcher, "rolling") == ["Rolled back a build."]
        assert snippets(searcher, "canary") == ["Deployed a canary."]
        assert snippets(searcher, "b7") == ["Deployed build b7."]
        assert searcher.search("deploy", scope="journal").total == 100
    assert cached_words().read_bytes() == saved

    assert b"\nb55\n" in saved
    memories.search("b55", scope="journal").episodes[0].path.unlink()
    assert snippets(memories, "b55") == []
    assert b"\nb55\n" not in cached_words().read_bytes()

    for days in range(1, 30):
        memories.log("Flushed the queue.", date=days_ago(days))
    assert memories.search("flush", scope="journal").total == 29
    assert b"Flushed" in cached_words().read_bytes()


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("migración", "Las migraciones se ejecutan antes de que arranque el servidor."),
        ("очередь", "Мы перезапустили все очереди."),
        ("备份", "部署前先备份数据库"),
        ("get_user_by_id", "Renamed getUserById."),
        ("databse", "The database is full."),
        ('"pool of workers"', "A pool of workers drains it."),
    ],
)
def test_journal_is_searched_as_memories_are(memories, query, said):
    for text in ("The workers share a pool.", said, "Nothing else happened."):
        memories.log(text)
    assert snippets(memories, query) == [said]


def test_entries_without_a_valid_time_or_any_words_do_not_shift_the_others(memories):
    path = memories.log("First came the alpaca.").path
    with path.open("a") as file:
        file.write("\n## 2026-13-45T09:00:00Z user\n\nalpaca\n\n## 2026-05-04T99 user\n\nalpaca\n")
    memories.log("!!!")
    memories.log("Then came the bison.")
    assert snippets(memories, "alpaca") == ["First came the alpaca."]
    assert snippets(memories, "bison") == ["Then came the bison."]
    assert snippets(memories, "") == ["Then came the bison.", "!!!", "First came the alpaca."]


def test_forgotten_word_leaves_the_cache_and_an_open_index(repo, memories):
    memories.log("The codename is Falcon.")
    assert snippets(memories, "falcon") == ["The codename is Falcon."]
    cli("forget", "Falcon", "--apply")
    assert snippets(memories, "falcon") == []
    assert not any(b"Falcon" in file.read_bytes() for file in private_folder("cache").glob("*/journal-words-*"))


def test_pruned_journal_leaves_the_cache(repo, memories):
    Memories(repo.root, session="old").log("Nothing much.", date=days_ago(200))
    assert snippets(memories, "nothing") == ["Nothing much."]
    cached = cached_words()
    cli("consolidate")
    cli("prune", "--apply")
    assert not cached.exists()


def test_brief_gives_current_facts_then_sessions_oldest_first(repo, memories):
    memories.store("Old queue", "The queue is RabbitMQ.")
    memories.store("Queue", "The queue is Kafka.", fields={"supersedes": "old-queue"})
    Memories(repo.root, session="late").log("The queue, the queue: move it to Kafka.", date="2024-06-01")
    Memories(repo.root, session="early").log("I like RabbitMQ as a queue for this job.", date="2024-01-01")
    text = cli("brief", "which", "queue").stdout
    order = ["## Current facts", "is Kafka", "## Session of 2024-01-01", "I like", "## Session of 2024-06-01"]
    assert [text.index(each) for each in order] == sorted(text.index(each) for each in order)
    assert "project/old-queue" not in text

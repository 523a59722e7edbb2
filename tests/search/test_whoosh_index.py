"""The index is an ordinary Whoosh index, with a document for each memory."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from mdmem import Memories
from mdmem.search import index as mdmem_index
from mdmem.search.documents import IndexDocument, key_of
from tests.support import cli_json, private_folder, slugs

# Whoosh warns as it is imported, so mdmem has to import it first.
from whoosh import index, qparser  # isort: skip

pytestmark = pytest.mark.slow

FIELDS = ["title", "tags", "entities", "slug", "body"]
QUERIES = [
    "retrying deliveries",
    "why did we choose Kafka?",
    "get_user_by_id",
    "user",
    "cart.py",
    "3.11",
    "C++",
    "cafe",
    "备份",
    "ops",
    "postgres",
    "roadmap",
    "melon queue",
]


@pytest.fixture
def stocked(memories):
    memories.store("Queue", "We chose Kafka. Failed deliveries are retried.", tags="ops,events", slug="queue")
    memories.store("Lookups", "Call getUserById in src/shop/cart.py for a user.", slug="lookups")
    memories.store("Versions", "Python 3.11.7 and C++, by the café.", entities="Postgres", slug="site-roadmap")
    memories.store("Backups", "部署前先备份数据库", scope="global", slug="backups")
    memories.store("Fruit", "A melon, and a second melon for the user.", tags="ops", slug="fruit")
    for number in range(12):
        memories.store(f"Filler {number}", f"Nothing happened on day {number}.", slug=f"filler-{number}")
    memories.search("melon")  # Which saves the index.
    return memories


def index_folder(home):
    [folder] = private_folder("cache").glob("*/index")
    return folder


def open_index(home):
    return index.open_dir(str(index_folder(home)), indexname="mdmem")


def whoosh_refs(home, text):
    opened = open_index(home)
    parser = qparser.MultifieldParser(FIELDS, opened.schema, group=qparser.OrGroup)
    parser.remove_plugin_class(qparser.WildcardPlugin)  # A question mark is punctuation here.
    with opened.searcher() as searcher:
        return sorted(hit["ref"] for hit in searcher.search(parser.parse(text), limit=None))


def mdmem_refs(memories, text):
    return sorted(f"{hit.scope}/{hit.slug}" for hit in memories.search(text, limit=None).results)


def test_whoosh_finds_what_mdmem_finds(stocked, home):
    for text in QUERIES:
        assert mdmem_refs(stocked, text) == whoosh_refs(home, text) != [], text
    assert open_index(home).doc_count() == 17


def test_whoosh_searches_by_field_phrase_and_operator(stocked, home):
    assert whoosh_refs(home, "tags:ops AND NOT body:kafka") == ["project/fruit"]
    assert whoosh_refs(home, "title:queue") == whoosh_refs(home, "ref:project/queue") == ["project/queue"]
    assert whoosh_refs(home, '"failed delivery"') == ["project/queue"]
    assert whoosh_refs(home, '"delivery failed"') == []
    assert whoosh_refs(home, '"deliveries are retried"~2') == ["project/queue"]
    with open_index(home).searcher() as searcher:
        assert searcher.document(ref="global/backups")["title"] == "Backups"
        [hit] = searcher.search(qparser.QueryParser("title", searcher.schema).parse("lookup"))
        assert ">Lookups</b>" in hit.highlights("title")


def test_whoosh_agrees_after_updates_and_deletes(repo, memories, home, monkeypatch):
    monkeypatch.setattr(mdmem_index, "_SEGMENT_SIZE", 16)  # So that the first save takes several segments.
    chance = random.Random(1)
    words = ["apple", "melon", "plum", "quince", "cherry"]
    paths = [repo.note(f"n{number}", " ".join(chance.sample(words, 2))) for number in range(40)]
    for _ in range(40):
        path = chance.choice(paths)
        if chance.random() < 0.4:
            path.unlink(missing_ok=True)
        else:
            path.write_text(" ".join(chance.sample(words, 2)))
        searcher = chance.choice([memories, Memories()])
        word = chance.choice(words)
        assert mdmem_refs(searcher, word) == whoosh_refs(home, word)
        assert open_index(home).doc_count() == sum(path.exists() for path in paths)


def test_memory_that_is_deleted_and_put_back_is_a_document_again(stocked, repo, home):
    path = repo.store / "fruit.md"
    original = path.read_bytes()
    path.unlink()
    assert mdmem_refs(Memories(), "melon") == whoosh_refs(home, "melon") == []
    path.write_bytes(original)
    assert mdmem_refs(Memories(), "melon") == whoosh_refs(home, "melon") == ["project/fruit"]


def test_postings_are_those_that_whooshs_own_writer_makes(repo, memories, home, tmp_path):
    notes = {
        "a": ("Plan a: queues", "ops", "We chose Kafka, and Kafka chose us. See getUserById in src/a.py."),
        "b": ("Plan b", "ops db", "部署前先备份 at the café 3.11.7 " + "queue " * 300),
    }
    for slug, (title, tags, body) in notes.items():
        repo.note(slug, f'---\ntitle: "{title}"\ntags: [{tags.replace(" ", ", ")}]\n---\n{body}')
    memories.search("kafka")
    ours = open_index(home)
    (tmp_path / "plain").mkdir()
    theirs = index.create_in(str(tmp_path / "plain"), ours.schema)
    with ours.reader() as reader, theirs.writer() as writer:
        for stored in reader.all_stored_fields():
            _, tags, body = notes[stored["ref"].removeprefix("project/")]
            writer.add_document(**stored, tags=tags, body=body)

    def contents(opened):
        with opened.reader() as reader:
            postings = [posting for posting in reader.iter_postings() if posting[0] != "ref"]
            statistics = [(term, info.weight(), info.doc_frequency(), info.max_weight()) for term, info in reader]
            lengths = [reader.doc_field_length(number, name) for number in (0, 1) for name in FIELDS]
            return postings, statistics, lengths

    assert contents(ours) == contents(theirs)


def test_another_program_can_open_the_index(stocked, home):
    program = """
import sys
from whoosh import index, qparser
opened = index.open_dir(sys.argv[1], indexname="mdmem")
query = qparser.QueryParser("body", opened.schema).parse("users")
print(*[hit["ref"] for hit in opened.searcher().search(query)])
"""
    printed = subprocess.check_output([sys.executable, "-W", "ignore", "-c", program, index_folder(home)], text=True)
    assert sorted(printed.split()) == ["project/fruit", "project/lookups"]


def test_index_of_another_name_is_replaced_unread(stocked, home):
    folder = index_folder(home)
    shutil.rmtree(folder)
    folder.mkdir()
    (folder / "_MAIN_1.toc").write_bytes(b"not a table of contents")
    assert "index" not in {fault["area"] for fault in cli_json("doctor", code=1)["faults"]}
    assert slugs(Memories().search("melon")) == ["fruit"]
    assert not (folder / "_MAIN_1.toc").exists()


@pytest.mark.parametrize("suffix", [".seg", ".toc"])
def test_flipped_bit_anywhere_never_changes_an_answer(stocked, home, suffix):
    expected = mdmem_refs(stocked, "melon user ops")
    for share in range(21):
        cli_json("reindex")
        running = Memories()
        running.search("nothing")
        [path] = index_folder(home).glob(f"*{suffix}")
        data = bytearray(path.read_bytes())
        data[(len(data) - 1) * share // 20] ^= 0x10
        path.write_bytes(data)
        assert mdmem_refs(running, "melon user ops") == mdmem_refs(Memories(), "melon user ops") == expected


def test_missing_segment_is_rebuilt(stocked, home):
    for path in index_folder(home).glob("*.seg"):
        path.unlink()
    assert mdmem_refs(Memories(), "melon") == whoosh_refs(home, "melon") == ["project/fruit"]


def test_index_that_is_deleted_during_a_save_is_built_again(tmp_path):
    folder = tmp_path / "index"
    document = IndexDocument("project/fruit", "1", body="A melon.")
    reads = []

    def read(keys):
        if not reads:
            shutil.rmtree(folder)
        reads.append(keys)
        return [document]

    mdmem_index.update(folder, {key_of(document)}, read, anew=False)
    assert index.open_dir(str(folder), indexname="mdmem").doc_count() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_file_name_that_is_not_unicode_does_not_stop_indexing(stocked, repo, home):
    (repo.store / os.fsdecode(b"caf\xe9.md")).write_text("Some text.")
    cli_json("reindex")
    assert whoosh_refs(home, "melon") == ["project/fruit"]

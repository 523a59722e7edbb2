"""Finding names in more files than are indexed outright."""

import pytest

from mdmem.freshness.code import code_cache, words
from mdmem.freshness.project_code import ProjectCode
from tests.support import cli_json

pytestmark = pytest.mark.slow

FILES = 320


@pytest.fixture
def large(repo):
    repo.write({f"src/m{n}.py": f"def handle_{n}(request):\n    return shared_{n % 3}\n" for n in range(FILES)})
    repo.commit(
        {"src/wide.py": "def handle_wide(): pass\n".encode("utf-16"), "src/long.py": "#\n" * 50_000 + "far = 1"}
    )
    return repo


@pytest.fixture
def code(large, home):
    return ProjectCode(large.root, home / "cache")


def found(tree, name):
    return list(tree.ranked_files(words.all_of(name), 0))


@pytest.mark.parametrize("commit", [None, "HEAD"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("handle_7", ["src/m7.py"]),
        ("HANDLE_7", []),
        ("handle", []),
        ("handle_wide", ["src/wide.py"]),
        ("far", ["src/long.py"]),
        ("shared_1", sorted(f"src/m{n}.py" for n in range(1, FILES, 3))),
    ],
)
def test_scan_and_whole_index_find_the_same_files(code, commit, name, expected):
    with code.snapshot() as snapshot:
        tree = snapshot.at(commit) if commit else snapshot.working
        assert found(tree, name) == expected
        for number in range(20):
            found(tree, f"absent_{number}")
        assert len(snapshot.code_cache.words.numbers) == FILES + 2
        assert found(tree, name) == expected


def test_one_search_indexes_only_the_files_with_the_name(code):
    with code.snapshot() as snapshot:
        assert found(snapshot.working, "handle_319") == ["src/m319.py"]
        assert len(snapshot.code_cache.words.numbers) == 1


def test_edit_of_an_indexed_file_is_seen(large, code):
    with code.snapshot() as snapshot:
        assert found(snapshot.working, "handle_319") == ["src/m319.py"]
    large.write({"src/m319.py": "pass\n", "src/m5.py": "handle_319 = 1\n"})
    with code.snapshot() as snapshot:
        assert found(snapshot.working, "handle_319") == ["src/m5.py"]


def test_index_past_its_bound_starts_again(code, monkeypatch):
    monkeypatch.setattr(code_cache, "_MOST_INDEX_BYTES", 1000)
    for _ in range(2):
        with code.snapshot() as snapshot:
            assert len(found(snapshot.working, "request")) == FILES
            code.save()
            assert snapshot.code_cache.words.size == 0


def test_moved_name_is_found_and_a_removed_one_is_broken(large, memories):
    memories.store("Moved", "`handle_7` answers requests.")
    memories.store("Removed", "`handle_8` answers requests.")
    large.commit({"src/m7.py": None, "src/m8.py": None, "lib/other.py": "def handle_7(request):\n    pass\n"})
    verdicts = {each["slug"]: each["freshness"] for each in cli_json("check", code=1)["memories"]}
    assert verdicts == {"moved": "fresh", "removed": "broken"}


def test_scan_notes_the_files_that_cannot_be_read(large, code):
    large.commit({"src/secret.py": b"\0GITCRYPT\0" + bytes(range(256))})
    with code.snapshot() as snapshot:
        for tree in snapshot.working, snapshot.at("HEAD"):
            assert found(tree, "absent") == []
            assert list(tree.gaps) == ["src/secret.py"]

"""Which memories the filters admit."""

import pytest

from tests.support import Agent, days_ago, slugs


def test_filters_are_strict_and_say_what_they_hid(repo, memories):
    repo.commit({"src/db/pool.py": ""})
    memories.store("Pool", "Database, see src/db/pool.py.", tags="db,ops", entities="Postgres", type="directive")
    memories.store("Mine", "Database.", scope="global", tags="db", files="migrations/**")
    repo.note("gone", "---\nstatus: archived\ncreated: 2020-01-01\n---\nDatabase.")
    repo.note("past", f"---\nexpires: {days_ago(1)}\n---\nDatabase.")
    repo.note("today", f"---\nexpires: {days_ago(0)}\ncreated: 2021-01-01\n---\nDatabase.")

    def found(**filters):
        return sorted(slugs(memories.search("database", **filters)))

    assert found() == ["mine", "pool", "today"]
    assert memories.search("database").notes == ["Hidden by filters: 1 archived (see status), 1 expired (see status)."]
    assert found(tags="db,ops") == found(entities="postgres") == found(type="directive") == ["pool"]
    assert found(files="src/db") == found(files="src/**/*.py") == found(files="src/db/pool.py") == ["pool"]
    assert found(files="db/pool.py") == found(files="pool.py") == ["pool"]
    assert found(scope="global") == found(files="migrations/001.sql") == ["mine"]
    assert (found(status="expired"), found(status="archived"), len(found(status="all"))) == (["past"], ["gone"], 5)
    assert (found(until="2021-01-01"), found(since=days_ago(0))) == (["today"], ["mine", "pool"])
    assert slugs(memories.search(tags="ops")) == ["pool"]
    assert found(tags="absent") == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("subject", "path", "is_about"),
    [
        ("src/**/*.py", "src/a.py", True),
        ("src/**/*.py", "src/db/b.py", True),
        ("src/*.py", "src/a.py", True),
        ("src/*.py", "src/db/b.py", False),
        ("*.{py,sql}", "src/db/b.py", True),
        ("src/[ab].py", "src/a.py", True),
        ("web/[id].tsx", "web/[id].tsx", True),
        ("**/db/b.py", "src/db/b.py", True),
        ("**/db", "src/db/b.py", True),
        ("src/db", "src/db/b.py", True),
        ("src/db", "src/dbx.py", False),
        ("README.md", "docs/README.md", False),
    ],
)
def test_search_and_the_hook_agree_on_a_file(repo, memories, subject, path, is_about):
    repo.commit({path: ""})
    repo.note("note", f"---\nfiles: ['{subject}']\n---\nMind this.")
    assert slugs(memories.search(files=[path])) == (["note"] if is_about else [])
    assert ("project/note" in Agent(repo.root).after("Read", file_path=path)) is is_about


def test_wanted_files_are_globs_of_the_same_dialect(repo, memories):
    for slug, path in {"top": "a.py", "shallow": "src/a.py", "deep": "src/db/b.py"}.items():
        repo.note(slug, f"---\nfiles: [{path}]\n---\nMind this.")

    def found(wanted):
        return sorted(slugs(memories.search(files=[wanted])))

    assert found("src/*.py") == ["shallow"]
    assert found("src/**/*.py") == found("src/") == ["deep", "shallow"]
    assert found("a.py") == ["shallow", "top"]
    assert found("./a.py") == found(f"{repo.root}/a.py") == ["top"]

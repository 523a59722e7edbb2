"""Store, update and delete, through the library."""

import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from mdmem import Conflict, InvalidInput, MdmemError, Memories, NotFound, Refused
from tests.support import cli, cli_json, days_ago, diff, private_folder, run, slugs


def test_stored_memory_is_a_plain_file_stamped_with_head(repo, memories):
    stored = memories.store("Sessions live in Redis", "Not in JWTs.\n", tags=["Auth"], expires="2999-01-01")
    assert stored.path == repo.store / "sessions-live-in-redis.md"
    assert stored.path.read_text().startswith(
        "---\ntitle: Sessions live in Redis\ntype: context\nscope: project:shop\n"
    )
    assert stored.path.read_text().endswith("\n---\n\nNot in JWTs.\n")
    read = Memories(repo.root).get("sessions-live-in-redis")
    assert (read.tags, read.created, read.expires) == (["auth"], date.today(), date(2999, 1, 1))
    assert (read.git_hash, read.revision) == (repo.git("rev-parse", "HEAD"), stored.revision)


def test_only_the_memory_and_a_gitignore_are_left_to_commit(repo):
    Memories(session="s1").store("Scratch", "Text.", scope="session")
    Memories().store("Fact", "Text.")
    status = repo.git("status", "--porcelain", "--untracked-files=all").splitlines()
    assert status == ["?? .openmemory/.gitignore", "?? .openmemory/project/fact.md"]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_global_memory_is_private_and_has_no_hash(memories, global_folder):
    stored = memories.store("Tabs", "I prefer tabs.", scope="global")
    memories.search("tabs"), memories.update("tabs", content="Spaces.")
    assert (stored.path, stored.git_hash) == (global_folder / "tabs.md", None)
    for folder in (global_folder, private_folder("cache"), private_folder("state")):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("tags", ["db,cache", '["db","cache"]', ["db", "cache"], ("db", "cache", "db")])
def test_a_list_may_be_sent_in_any_usual_way(memories, tags):
    assert memories.store("A", "Text.", tags=tags).tags == ["db", "cache"]


def test_a_used_slug_is_refused_with_advice(memories):
    memories.store("Build notes", "First.")
    with pytest.raises(Conflict, match=r"project/build-notes already exists.*update"):
        memories.store("Build notes", "Second.")
    assert memories.get("build-notes").content == "First."


def test_the_same_text_again_changes_nothing(memories):
    first = memories.store("Build notes", "First.", tags="a")
    again = memories.store("Build notes", "First.\n", tags="a", importance=5)
    assert (again.outcome, again.revision) == ("unchanged", first.revision)
    assert again.notes == ["Its importance stayed as before; use update to change that."]


def test_store_points_to_a_hand_named_twin(repo, memories):
    repo.note("Site Roadmap", "By hand.")
    with pytest.raises(Conflict, match="project/Site Roadmap already exists"):
        memories.store("Roadmap", "Other.", slug="site-roadmap")
    assert memories.get("site-roadmap").slug == "Site Roadmap"


def test_overwrite_keeps_other_keys_and_can_be_undone(repo, memories):
    path = repo.note(
        "a", before := "---\nowner: me\ncreated: 2020-01-01\nstatus: archived\nexpires: 2020-01-02\n---\nOld.\n"
    )
    new = memories.store("A", "New.", overwrite=True)
    assert (new.content, new.fields, new.created, new.status) == ("New.", {"owner": "me"}, date(2020, 1, 1), "active")
    assert new.expires is None
    cli("restore", "A")
    assert path.read_text() == before


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Don't use `eval`!", "dont-use-eval"),
        ("部署前 先备份", "部署前-先备份"),
        ("हिन्दी नोट", "हिन्दी-नोट"),
        ("Index", "index-notes"),
        ("../../etc/passwd", "etc-passwd"),
        ("word " * 40, "-".join(["word"] * 12)),
    ],
)
def test_slug_is_made_from_the_title(memories, title, slug):
    assert memories.store(title, "Text.").slug == slug


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (dict(slug="../out"), "not a slug"),
        (dict(slug="/out"), "not a slug"),
        (dict(slug="index"), "reserved"),
        (dict(title=" "), "title must be"),
        (dict(content="\n"), "content is empty"),
        (dict(content=None), "content must be text"),
        (dict(content="x" * 2**20), "1 MiB"),
        (dict(content="\ud800"), "not valid Unicode"),
        (dict(type="note"), "one of identity, directive"),
        (dict(scope="all"), "one of session, local, project, global"),
        (dict(scope="session"), "--session"),
        (dict(importance=9), "from 1 to 5"),
        (dict(importance=0), "from 1 to 5"),
        (dict(expires="soon"), "a date such as"),
        (dict(tags={"a": 1}), "a list of names"),
        (dict(files=["../secrets"]), "inside it"),
        (dict(fields={"git-hash": "abcd"}), "cannot set 'git-hash'"),
        (dict(fields={"Locked": True}), "cannot set 'locked'"),
        (dict(fields={"a\nb": 1}), "field's name"),
        (dict(fields={"big": "x" * 70000}), "64 KiB"),
        (dict(fields={"deep": [[[[[[[[[[[1]]]]]]]]]]]}), "10 levels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_store_names_the_cause_and_leaves_no_trace(repo, memories, arguments, cause):
    with pytest.raises(InvalidInput, match=cause):
        memories.store(**{"title": "A", "content": "Text."} | arguments)
    assert not (repo.root / ".openmemory").exists()


def test_updated_moves_only_with_the_text(repo, memories):
    path = repo.note("a", before := f"---\nupdated: {days_ago(5)}\n---\n\nOne.\n")
    assert memories.update("a", tags="x", importance=1).updated == days_ago(5)
    path.write_text(before)
    memories.update("a", append="Two.")
    assert diff(before, path.read_text()) == [f"-updated: {days_ago(5)}", f"+updated: {date.today()}", "+", "+Two."]


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (dict(find="missing", replace="x"), Conflict, "matches nothing"),
        (dict(find="one", replace="x"), Conflict, "matches 2 times"),
        (dict(find="one"), InvalidInput, "both find"),
        (dict(content="x", append="y"), InvalidInput, "cannot go with"),
        (dict(importance=1, revision="000000000000"), Conflict, "has changed since revision"),
        (dict(), InvalidInput, "Nothing to update"),
    ],
)
def test_bad_update_changes_nothing(memories, arguments, error, cause):
    revision = memories.store("A", "one and one").revision
    with pytest.raises(error, match=cause):
        memories.update("a", **arguments)
    assert memories.get("a").revision == revision


def test_find_and_replace_with_the_current_revision(memories):
    revision = memories.store("A", "The limit is 10 a day.").revision
    assert memories.update("a", find="10", replace="20", revision=revision).content == "The limit is 20 a day."


def test_confirm_restamps_and_a_second_one_writes_nothing(repo, memories):
    repo.note("a", f"---\nupdated: {days_ago(90)}\nstatus: stale\n---\nText.")
    confirmed = memories.update("a", confirm=True)
    assert (confirmed.freshness, confirmed.status) == ("fresh", "active")
    assert confirmed.git_hash == repo.git("rev-parse", "HEAD")
    written = confirmed.path.stat()
    assert memories.update("a", confirm=True).outcome == "unchanged"
    assert confirmed.path.stat().st_ino == written.st_ino


def test_move_between_scopes(repo, global_folder):
    memories = Memories(session="s1")
    first = memories.store("Find", "Text.", scope="session", fields={"owner": "me"})
    assert memories.update("find", move_to="project").path == repo.store / "find.md"
    moved = memories.update("find", move_to="global")
    assert (moved.path, moved.git_hash, moved.fields) == (global_folder / "find.md", None, {"owner": "me"})
    assert "scope: global\n" in moved.path.read_text()
    assert not first.path.exists()
    memories.store("Find", "Another.")
    with pytest.raises(Conflict, match="global/find already exists"):
        memories.update("project/find", move_to="global")


def test_slug_in_two_scopes_must_be_qualified(memories):
    memories.store("Auth", "Ours."), memories.store("Auth", "Mine.", scope="global")
    with pytest.raises(InvalidInput, match="'project/auth' or 'global/auth'"):
        memories.get("auth")
    assert [memories.get("global/auth").content, memories.get("auth", "project").content] == ["Mine.", "Ours."]


def test_missing_memory_suggests_the_nearest(memories):
    memories.store("Auth flow", "Text.")
    with pytest.raises(NotFound, match=r"No memory 'auth-flw' in project\. Did you mean 'auth-flow'"):
        memories.get("auth-flw", "project")
    with pytest.raises(NotFound):
        memories.get("../project/auth-flow")


def test_delete_archives_unless_told_otherwise(memories):
    path = memories.store("A", "Text.").path
    memories.store("B", "Text.", related="a")
    assert memories.delete("a").status == "archived"
    assert (slugs(memories.list()), slugs(memories.list(status="archived"))) == (["b"], ["a"])
    assert "dangle in: project/b" in memories.delete("a", mode="delete").notes[1]
    assert not path.exists()


def test_destroyed_text_can_be_restored_for_seven_days(memories, days_later):
    memories.store("A", "First.")
    memories.update("a", content="Second."), memories.update("a", tags="no-text-lost", append="More.")
    memories.delete("a", mode="delete")
    newest, oldest = cli_json("restore")["copies"]
    assert cli_json("restore", "project/a")["content"] == "Second.\n\nMore."
    assert cli_json("restore", oldest["id"])["content"] == "First."
    assert newest["id"] != oldest["id"]
    days_later(8)
    assert "No copy of 'a'" in cli("restore", "a", code=1).stderr


@pytest.mark.parametrize(("line", "cause"), [("locked: true", "is locked"), ("format: 2", "cannot write")])
def test_protected_memory_is_read_but_not_written(repo, memories, line, cause):
    path = repo.note("a", before := f"---\n{line}\n---\nText.")
    assert memories.get("a").content == "Text."
    for write in (
        lambda: memories.update("a", append="x"),
        lambda: memories.delete("a", mode="delete"),
        lambda: memories.store("A", "x", overwrite=True),
    ):
        with pytest.raises(Refused, match=cause):
            write()
    assert path.read_text() == before


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes")
def test_update_keeps_the_file_mode(repo, memories):
    (path := repo.note("a", "Text.")).chmod(0o640)
    memories.update("a", importance=1)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


@pytest.mark.slow
def test_appends_from_many_processes_all_land(memories):
    memories.store("Log", "Start.")
    with ThreadPoolExecutor(6) as pool:
        done = list(pool.map(lambda n: run("mdmem", "update", "log", "--append", f"Line {n}."), range(6)))
    assert [each.returncode for each in done] == [0] * 6
    assert sorted(memories.get("log").content.split("\n\n")) == [*(f"Line {n}." for n in range(6)), "Start."]


def test_failed_write_is_an_error_not_a_traceback(repo, memories):
    (repo.root / ".openmemory").write_text("a file where the store should be")
    with pytest.raises(MdmemError, match="Check the path"):
        memories.store("A", "Text.")


def test_path_that_does_not_exist_is_named_in_the_reply(repo, memories):
    repo.commit({"src/utils.py": "x = 1\n"})
    assert memories.store("Typo", "See src/utilz.py and src/utils.py.").notes == [
        "Not found in the project, so not checked: src/utilz.py."
    ]

"""Caches that go by themselves, and everything that must stay."""

import os
import shutil
import socket
import sys
import time
from pathlib import Path

import pytest

from mdmem import Memories
from mdmem.core import cache, cache_removal, places
from tests.support import Agent, Repo, cli, private_folder, wait_until, write

pytestmark = pytest.mark.slow

RELEASE = "0.1.0-8-cpython-311"


def cached():
    """The path of everything in the cache."""
    return set(private_folder("cache").rglob("*"))


def age(path, days):
    """Makes a file, or a folder with all that it has, unused for so many days."""
    then = time.time() - days * 86400
    for each in [path, *path.rglob("*")]:
        os.utime(each, (then, then))
    return path


def folder_of(key, edition=cache.EDITION, *, days=0):
    """A cache folder with one file, and no note of its owner."""
    return age(write(private_folder("cache") / f"{key}-{edition}/catalog", "x").parent, days)


def tidy():
    """Removes all that is due, without waiting for the next hour."""
    (private_folder("cache") / "surveyed").unlink(missing_ok=True)
    cache_removal.remove_unneeded(places.ours("cache"))


def use(root):
    """Does what fills a project's caches."""
    agent = Agent(root)
    agent.start()
    agent.prompt("How large is the pool?")
    Memories(root).search("pool")


@pytest.fixture
def linked(repo):
    """A second worktree of a repository that has a memory and an instruction file."""
    repo.note("pools", "The pool has ten connections.")
    repo.commit({"AGENTS.md": "Run `make lint`.\n"})
    repo.git("worktree", "add", str(repo.root.parent / "fix"))
    return repo.root.parent / "fix"


@pytest.mark.parametrize("next_use", [lambda root: Agent(root).start(), lambda root: cli("list"), Memories])
def test_a_removed_worktrees_caches_go_at_the_next_use_of_another(repo, linked, next_use):
    use(repo.root)
    before = cached()
    use(linked)
    its_own = {path for path in cached() - before if cache.shared_folder(repo.root) not in path.parents}
    assert {"hooks", "instructions"} <= {path.parent.name.partition("-")[0] for path in its_own}

    repo.git("worktree", "remove", "--force", str(linked))
    next_use(repo.root)
    wait_until(lambda: not its_own & cached())
    assert cache.shared_folder(repo.root) in cached()
    assert {path for path in before if path.name == "catalog"} <= cached()


def test_neither_a_tool_hook_nor_a_dry_run_removes_caches(repo, linked):
    use(linked)
    before = cached()
    repo.git("worktree", "remove", "--force", str(linked))
    Agent(repo.root).edit("AGENTS.md", "lint", "test")
    cli("init", "--dry-run")
    assert before <= cached()


def test_a_deleted_project_takes_what_its_worktrees_shared_but_not_its_journal(tmp_path):
    other = Repo.create(tmp_path / "other")
    use(other.root)
    shared = cache.shared_folder(other.root)
    other.root.rename(tmp_path / "elsewhere")
    tidy()
    assert not shared.exists()
    assert [path.name for path in cached() if path.is_file()] == ["surveyed"]
    assert list(private_folder("data").glob("journal/*/*.md"))


def test_the_cache_of_a_project_on_an_unmounted_drive_stays(tmp_path):
    (tmp_path / "drive/shop").mkdir(parents=True)
    folder = cache.folder_for(places.digest("shop"), owner=tmp_path / "drive/shop")
    device, _, path = (folder / "owner").read_bytes().partition(b" ")
    (folder / "owner").write_bytes(b"%d %s" % (int(device) + 1, path))
    (tmp_path / "drive/shop").rmdir()
    tidy()
    assert folder.exists()


@pytest.mark.parametrize("note", [b"", b"x y", b"1 relative/path", b"1 /a\0b", b"\xff"])
def test_a_damaged_note_does_not_stop_the_tidying(note):
    damaged, old = folder_of("a" * 16), folder_of("b" * 16, days=40)
    (damaged / "owner").write_bytes(note)
    tidy()
    assert (damaged.exists(), old.exists()) == (True, False)


@pytest.mark.parametrize(
    ("edition", "days", "stays"),
    [
        (RELEASE, 6, True),
        (RELEASE, 8, False),
        ("2.0.0rc1-31-pypy311", 8, False),
        (cache.EDITION, 29, True),
        (cache.EDITION, 31, False),
    ],
)
@pytest.mark.parametrize("key", ["3fa9c1d277b0e415", "hooks"])
def test_an_unused_folder_goes_sooner_if_it_is_another_versions(key, edition, days, stays):
    folder = folder_of(key, edition, days=days)
    tidy()
    assert folder.exists() == stays


def test_a_folder_that_another_version_only_reads_stays():
    folder = folder_of("3fa9c1d277b0e415", RELEASE, days=60)
    os.utime(folder / "catalog", (time.time(), (folder / "catalog").stat().st_mtime))
    tidy()
    assert folder.exists()


def test_a_project_keeps_its_caches_when_it_is_taken_up_after_months_but_not_what_it_has_left_alone(repo, linked):
    use(repo.root)
    [catalog] = private_folder("cache").glob("*/catalog")
    age(private_folder("cache"), 60)
    earlier_model = age(write(cache.shared_folder(repo.root) / "vectors-1.sqlite", "x"), 100)
    Memories(repo.root)
    wait_until(lambda: not earlier_model.exists())
    assert catalog.exists()


def test_past_a_gibibyte_the_least_lately_used_go(monkeypatch):
    monkeypatch.setattr(cache_removal, "_MOST_BYTES", 3)
    folders = [folder_of(str(number) * 16, days=days) for number, days in enumerate([9, 5, 3, 0, 0])]
    tidy()
    assert [folder.exists() for folder in folders] == [False, False, True, True, True]
    monkeypatch.setattr(cache_removal, "_MOST_BYTES", 0)
    tidy()
    assert [folder.exists() for folder in folders] == [False, False, False, True, True]


def test_nothing_is_removed_through_a_link_or_under_another_name(tmp_path):
    top = private_folder("cache")
    kept = [write(path, "mine") for path in (tmp_path / "mine/a", top / "models/model.onnx", top / "notes-1-2.txt")]
    old = folder_of("a" * 16, RELEASE)
    (old / "index").symlink_to(tmp_path / "mine", target_is_directory=True)
    (top / f"{'b' * 16}-{RELEASE}").symlink_to(tmp_path / "mine", target_is_directory=True)
    write(old / "owner", f"{tmp_path.stat().st_dev} {tmp_path / 'gone'}")
    age(top, 400)
    age(tmp_path / "mine", 400)
    tidy()
    assert not old.exists()
    assert [path.read_text() for path in kept] == ["mine"] * 3


@pytest.mark.skipif(sys.platform == "win32", reason="It has no Unix sockets.")
def test_an_old_socket_stays_while_its_server_listens(monkeypatch):
    top = private_folder("cache")
    folder = Path(places.make_private(str(top / f"sockets-{RELEASE}/project")))
    monkeypatch.chdir(top)  # An address must be short.
    with socket.socket(socket.AF_UNIX) as live, socket.socket(socket.AF_UNIX) as dead:
        live.bind(str(folder.relative_to(top) / "live"))
        live.listen()
        dead.bind(str(folder.relative_to(top) / "dead"))
        age(top, 10)
        cache_removal.remove_unneeded(".")
        assert os.listdir(folder) == ["live"]
    age(top, 10)
    cache_removal.remove_unneeded(".")
    assert not folder.parent.exists()


def test_the_caches_of_a_project_whose_files_come_and_go_do_not_grow(repo):
    def sizes():
        files = (path for path in cached() if path.name in ("blobs", "documents"))
        return {path.name: len(cache.CacheFile(path).load()) for path in files}

    for number in range(8):
        repo.commit({f"v{number}/AGENTS.md": "Call `size`.\n", f"v{number}/pool.py": "def size():\n    pass\n"})
        time.sleep(0.05)  # Nothing is cached of a file that has only just been written.
        cli("check", "--docs")
        repo.git("rm", "-r", f"v{number}")
    assert sizes()["documents"] == 1
    assert sizes()["blobs"] < 8


def test_a_full_folder_of_copies_loses_its_oldest(tmp_path):
    for days in (1, 2, 3):
        age(write(tmp_path / f"copies/{days}", "12345"), days)
    places.sweep(tmp_path / "copies", keep_seconds=9 * 86400, most_bytes=12)
    assert sorted(os.listdir(tmp_path / "copies")) == ["1", "2"]


def test_a_shared_table_keeps_what_is_used_and_only_so_much_else():
    kept = cache.trimmed(dict.fromkeys(range(9000)), used=[0, 1, -1])
    assert list(kept) == [*range(4000, 9000), 0, 1]


def test_long_job_does_not_bring_back_a_cache_that_was_deleted_under_it():
    folder = cache.folder_for("project")
    file = cache.CacheFile(folder / "verdicts")
    with cache.until_deleted(folder) as was_deleted:
        file.save("before")
        assert (file.load(), was_deleted()) == ("before", False)
        shutil.rmtree(folder)
        file.save("after")
        assert (folder.exists(), was_deleted()) == (False, True)
    file.save("later")
    assert file.load() == "later"

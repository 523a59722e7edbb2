"""From when changes are counted: the work that a memory describes is never one of them."""

import os
import re
import shutil
import time

import pytest

from mdmem import Memories
from tests.freshness.changes.support import (
    BANNER,
    CLI,
    FIX,
    FIX_LINES,
    TEXT,
    WORK,
    changed_lines,
    collect_garbage,
    commit_edit,
    edit,
    forget_caches,
    get,
    mark,
    store,
)
from tests.support import Repo, cli

pytestmark = pytest.mark.slow


@pytest.fixture
def clock(monkeypatch):
    """Makes a minute pass before each git command, since commits are dated to the second only."""
    now = int(time.time()) - 86400
    run_git = Repo.git

    def tick():
        nonlocal now
        now += 60
        return now

    def git(repo, *arguments):
        for role in ("AUTHOR", "COMMITTER"):
            monkeypatch.setenv(f"GIT_{role}_DATE", f"{tick()} +0000")
        return run_git(repo, *arguments)

    monkeypatch.setattr(Repo, "git", git)
    return tick


def written_by_mdmem(repo, clock):
    return store(repo).path


def written_by_hand(repo, clock):
    return repo.note("gotcha", f"{TEXT}\n")


def written_with_only_a_hash(repo, clock):
    return repo.note("gotcha", f'---\ngit-hash: "{repo.git("rev-parse", "HEAD")}"\n---\n{TEXT}\n')


def written_by_the_first_release(repo, clock):
    path = store(repo).path
    path.write_text(re.sub(r" (?:seen:|checked=)[^\s\"]+", "", path.read_text()))
    return path


def merged(repo):
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "work", "-m", "Merge")


def rebased(repo):
    repo.git("rebase", "main")
    repo.git("switch", "main")
    repo.git("merge", "--ff-only", "work")


def squashed(repo):
    repo.git("switch", "main")
    repo.git("merge", "--squash", "work")
    repo.commit(message="Squashed")


@pytest.mark.parametrize("land", [merged, rebased, squashed])
@pytest.mark.parametrize("is_ignored", [False, True], ids=["committed", "ignored"])
@pytest.mark.parametrize(
    "write", [written_by_mdmem, written_by_hand, written_with_only_a_hash, written_by_the_first_release]
)
def test_the_work_that_it_describes_is_no_change(repo, clock, write, is_ignored, land):
    repo.commit({"shop/cli.py": CLI, ".gitignore": ".openmemory/\n" if is_ignored else ""})
    repo.git("switch", "-c", "work")
    repo.commit({"NEWS": "Begun\n"})
    edit(repo, *WORK)
    for path in (repo.root / "shop/cli.py", write(repo, clock)):
        os.utime(path, (clock(),) * 2)
    assert changed_lines(repo) == []

    repo.commit(message="The work")
    assert changed_lines(repo) == []
    repo.git("switch", "main")
    commit_edit(repo, *BANNER)
    repo.git("switch", "work")
    land(repo)
    repo.git("branch", "-D", "work")
    assert (changed_lines(repo), mark(repo)) == ([], None)
    collect_garbage(repo)
    assert changed_lines(repo) == []

    commit_edit(repo, *FIX, "Keep the settings")
    assert changed_lines(repo) == FIX_LINES
    assert [commit.subject for commit in get(repo).changes[0].commits] == ["Keep the settings"]
    assert mark(repo) == "`parse_args` was edited since, 1 commit"


@pytest.mark.parametrize("land", [rebased, squashed])
@pytest.mark.parametrize("is_ignored", [False, True], ids=["committed", "ignored"])
@pytest.mark.parametrize("has_own_commit", [False, True])
def test_that_holds_with_no_cache_and_none_of_the_branchs_objects(shop, home, land, is_ignored, has_own_commit):
    shop.commit({".gitignore": ".openmemory/\n" if is_ignored else ""})
    shop.git("switch", "-c", "work")
    if has_own_commit:
        shop.commit({"NEWS": "Begun\n"})
    edit(shop, *WORK)
    store(shop)
    shop.commit(message="The work")
    shop.git("switch", "main")
    commit_edit(shop, *BANNER)
    shop.git("switch", "work")
    land(shop)
    shop.git("branch", "-D", "work")
    collect_garbage(shop)
    forget_caches(home)
    assert changed_lines(shop) == []
    edit(shop, *FIX)
    assert changed_lines(shop) == FIX_LINES


def test_a_teammate_sees_the_same_after_a_squash_merge(shop, home, tmp_path):
    shop.git("switch", "-c", "work")
    shop.commit({"NEWS": "Begun\n"})
    edit(shop, *WORK)
    store(shop)
    shop.commit()
    squashed(shop)
    commit_edit(shop, *FIX)
    forget_caches(home)
    assert changed_lines(shop.clone(tmp_path / "clone", "--single-branch")) == FIX_LINES


@pytest.mark.parametrize("has_work", [False, True])
def test_an_edit_after_writing_counts_though_all_is_committed_together(shop, has_work):
    if has_work:
        edit(shop, *WORK)
    store(shop)
    edit(shop, *FIX)
    assert changed_lines(shop) == FIX_LINES
    shop.commit()
    assert changed_lines(shop) == FIX_LINES


@pytest.mark.parametrize("write", [written_by_mdmem, written_by_hand])
def test_the_work_may_be_committed_after_the_memory(repo, clock, write):
    repo.commit({"shop/cli.py": CLI})
    edit(repo, *WORK)
    for path in (repo.root / "shop/cli.py", write(repo, clock)):
        os.utime(path, (clock(),) * 2)
    repo.git("add", ".openmemory")
    repo.git("commit", "-m", "The memory")
    repo.commit(message="The work")
    assert changed_lines(repo) == []
    commit_edit(repo, *FIX)
    assert changed_lines(repo) == FIX_LINES


def test_code_in_a_submodule_cannot_be_told(repo, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"cli.py": CLI})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root, "shop")
    repo.commit()
    store(repo)
    edit(repo, *FIX)
    assert "submodule" in get(repo).changes_unknown


def test_undoing_the_work_is_a_change(shop):
    edit(shop, *WORK)
    store(shop)
    shop.git("checkout", "shop/cli.py")
    assert changed_lines(shop) == ['-options["parsed"] = "from the arguments alone"']


def test_work_in_new_and_moved_files_is_no_change(repo):
    repo.commit({"old.py": CLI})
    caller = "def rerun(settings):\n    lost = parse_args([], settings)  \n    return drop(settings, lost)\n"
    repo.write({"old.py": None, "shop/cli.py": CLI, "shop/again.py": caller})
    store(repo)
    assert changed_lines(repo) == []
    repo.commit()
    commit_edit(repo, *BANNER)
    assert changed_lines(repo) == []


def test_a_memory_from_before_the_first_commit(tmp_path):
    repo = Repo.create(tmp_path / "new")
    repo.write({"shop/cli.py": CLI})
    store(repo)
    assert get(repo).changes == []
    repo.commit()
    commit_edit(repo, *FIX)
    assert changed_lines(repo) == FIX_LINES


@pytest.mark.parametrize("options", [["--object-format=sha256"], []])
def test_other_hashes_and_converted_line_ends(tmp_path, home, options):
    repo = Repo.create(tmp_path / "other", *options)
    repo.git("config", "core.autocrlf", "true")
    repo.commit({"shop/cli.py": CLI.replace("\n", "\r\n")})
    store(repo)
    repo.commit({"shop/cli.py": CLI.replace(*FIX).replace("\n", "\r\n")}, "Keep the settings")
    forget_caches(home)
    assert changed_lines(repo) == FIX_LINES
    assert mark(repo) == "`parse_args` was edited since, 1 commit"


def test_an_edit_by_hand_counts_as_writing(noted):
    commit_edit(noted, *FIX)
    path = get(noted).path
    path.write_text(path.read_text().replace("drops the", "keeps the"))
    assert changed_lines(noted) == []
    noted.commit()
    assert changed_lines(noted) == []
    commit_edit(noted, *WORK)
    assert len(changed_lines(noted)) == 1


@pytest.mark.parametrize("write", [written_by_mdmem, written_by_hand])
def test_a_shallow_clone_says_that_it_cannot_tell(shop, tmp_path, monkeypatch, write):
    write(shop, None)
    shop.commit()
    commit_edit(shop, *FIX)
    clone = shop.clone(tmp_path / "clone", "--depth=1")
    monkeypatch.chdir(clone.root)
    assert (get(clone).changes, "shallow" in get(clone).changes_unknown) == ([], True)
    assert "Cannot tell" in cli("get", "gotcha").stdout
    assert "Cannot tell what has changed for 1 memory" in cli("check", "--changes").stdout

    clone.git("fetch", "--unshallow")
    assert changed_lines(clone) == FIX_LINES
    assert mark(clone)


def test_a_shallow_clone_that_reaches_back_far_enough_can_tell(noted, tmp_path):
    commit_edit(noted, *FIX)
    assert changed_lines(noted.clone(tmp_path / "clone", "--depth=3")) == FIX_LINES


def test_a_partial_clone_that_lacks_the_old_version_says_so(noted, home, tmp_path):
    commit_edit(noted, *FIX)
    noted.git("config", "uploadpack.allowFilter", "true")
    clone = noted.clone(tmp_path / "clone", "--filter=blob:none")
    assert "partial clone" in get(clone).changes_unknown


def test_a_folder_with_no_repository_says_so(noted):
    shutil.rmtree(noted.root / ".git")
    assert "not in a git repository" in get(noted).changes_unknown


@pytest.mark.parametrize("seen", ["../outside.py#0123456789", "shop/cli.py#../../../x", "shop/cli.py#HEAD", "-p#1=2"])
def test_a_strangers_header_names_only_versions_inside_the_project(noted, seen):
    (noted.root.parent / "outside.py").write_text("def parse_args():\n    drop(settings, 'outside')\n")
    path = get(noted).path
    path.write_text(re.sub(r"seen:[^\s\"]+", f"seen:{seen}", path.read_text()))
    commit_edit(noted, *FIX)
    assert changed_lines(noted) == FIX_LINES


def test_reading_changes_no_file(noted):
    commit_edit(noted, *FIX)
    Memories(noted.root).search("settings")
    get(noted)
    assert noted.git("status", "--porcelain", "--ignored", "--", "shop", ".openmemory/project") == ""


def test_a_commit_in_the_second_after_a_file_is_saved_comes_after_it(shop):
    shop.commit({".gitignore": ".openmemory/\n"})
    shop.note("gotcha", f"{TEXT}\n")
    commit_edit(shop, *FIX)
    assert changed_lines(shop) == FIX_LINES


@pytest.mark.parametrize("is_own_work", [False, True])
def test_a_base_leaves_out_earlier_edits_though_git_ignores_the_memory(shop, is_own_work):
    shop.commit({".gitignore": ".openmemory/\n"})
    if is_own_work:
        edit(shop, *WORK)
    store(shop)
    commit_edit(shop, "in argv:", "in argv[1:]:")
    shop.git("switch", "-c", "fix")
    commit_edit(shop, *FIX)
    shown = cli("check", "--base", "main", "--changes").stdout
    assert FIX[1] in shown
    assert "for word in argv:" not in shown

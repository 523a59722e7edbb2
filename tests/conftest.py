import os
import shutil
import sys
import time
from contextlib import suppress

import pytest

from mdmem import Memories
from mdmem.core import places
from tests.support import Repo, write

THE_HOSTS = ("CLAUDE", "ANTHROPIC", "CODEX_", "COPILOT_", "CURSOR_", "DEVIN_", "GEMINI_", "OPENCODE", "QWEN_")
THE_DEVELOPERS = (*THE_HOSTS, "XDG_", "GIT_", "MDMEM_", "EDITOR", "VISUAL", "PYTHONDONTWRITEBYTECODE")
GIT_SETTINGS = """\
[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[maintenance]
auto = false # Each commit would start a second process.
"""

if sys.platform == "win32":
    collect_ignore = ["faults", "hosts"]  # They are for Linux, and import what Windows lacks.


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets a home of its own, and none of the developer's settings."""
    for name in list(os.environ):
        if name.startswith(THE_DEVELOPERS):
            monkeypatch.delenv(name)
    home = tmp_path.resolve() / "home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("APPDATA", str(home / "AppData/Roaming"))
    for name, folder in places.moved_to(str(home)).items():
        monkeypatch.setenv(name, folder)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("MDMEM_HOOK_BUDGET", "30")  # So that no answer depends on how busy the machine is.
    (home / ".gitconfig").write_text(GIT_SETTINGS)
    monkeypatch.chdir(home)
    return home


@pytest.fixture(autouse=True)
def _skip_without_links(tmp_path, monkeypatch):
    """Windows lets only administrators, or users in developer mode, make symbolic links."""
    if sys.platform == "win32":
        link = tmp_path.with_name(f"{tmp_path.name}-link")
        with suppress(OSError):
            link.symlink_to(tmp_path)
        if not link.is_symlink():
            monkeypatch.setattr(os, "symlink", lambda *_, **__: pytest.skip("needs symbolic links"))


@pytest.fixture
def global_folder(home):
    return home / ".local/share/openmemory"


@pytest.fixture
def repo(tmp_path, tmp_path_factory, monkeypatch):
    """A repository with one commit, which is also the working folder."""
    # Copying takes a third of the time. A session's fixture would make the original with the developer's settings.
    original = tmp_path_factory.getbasetemp() / "original-repository"
    if not original.exists():
        Repo.create(original).commit({"README.md": "# Shop\n"})
    repo = Repo(shutil.copytree(original, tmp_path.resolve() / "shop"))
    repo.git("update-index", "--refresh")  # The index has the inodes and times of the original's files.
    monkeypatch.chdir(repo.root)
    return repo


@pytest.fixture
def worktree(repo):
    """A linked worktree of `repo` on the branch `fix/login`, where Claude Code would put it."""
    write(repo.root / ".git/info/exclude", ".claude/worktrees/\n")
    repo.git("worktree", "add", "-b", "fix/login", ".claude/worktrees/x")
    return Repo(repo.root / ".claude/worktrees/x")


@pytest.fixture
def memories(repo):
    return Memories(repo.root)


@pytest.fixture
def days_later(monkeypatch):
    """Moves the clock that undo copies and sessions go by."""
    time_now, time_now_ns = time.time, time.time_ns

    def move(days):
        monkeypatch.setattr(time, "time", lambda: time_now() + days * 86400)
        monkeypatch.setattr(time, "time_ns", lambda: time_now_ns() + days * 86400 * 10**9)

    return move


@pytest.fixture
def anyio_backend():
    return "asyncio"

"""Every git command that mdmem runs. No git, no repository and no commits are ordinary: the answer is None."""

import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mdmem.folders import STORE

# Set when mdmem is run from a git hook; they would point git at that hook's repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)
# Looking must not take git's locks, run a monitor program or fetch a partial clone's missing objects.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
_LIST = ("ls-files", "-z", "--others", "--exclude-standard")
_environment_lock = threading.Lock()


class Git:
    """Paths go in and come out relative to `root`, which may be below the repository's top."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def start(self, *arguments: str, index: str | None = None) -> Any:
        """The running process, or None."""
        if not shutil.which("git") or not any((up / ".git").exists() for up in (self.root, *self.root.parents)):
            return None
        import git  # Takes a tenth of a second, and fails without a git program.

        environment = _ENVIRONMENT | ({"GIT_INDEX_FILE": index} if index else {})
        # GitPython's `Repo` objects fail on SHA-256 and reftable repositories, and between threads.
        with _own_repository():
            return git.Git(self.root).execute(
                ["git", *_OPTIONS, *arguments], istream=subprocess.PIPE, as_process=True, env=environment
            )

    def run(self, *arguments: str, stdin: bytes = b"", index: str | None = None) -> bytes | None:
        if (running := self.start(*arguments, index=index)) is None:
            return None
        output: bytes = running.communicate(stdin)[0]
        return output if running.returncode == 0 else None

    def text(self, *arguments: str) -> str | None:
        output = self.run(*arguments)
        return None if output is None else os.fsdecode(output).strip()

    def names(self, *arguments: str, stdin: bytes = b"", index: str | None = None) -> list[str] | None:
        """The output of a command that was given `-z`."""
        output = self.run(*arguments, stdin=stdin, index=index)
        return None if output is None else os.fsdecode(output).split("\0")[:-1]

    def commit(self, revision: str) -> str | None:
        return self.text("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def state_files(self) -> list[str]:
        """The files that change when HEAD, or what history is at hand, does."""
        branch = self.text("symbolic-ref", "--quiet", "HEAD") or "HEAD"
        return self.paths_of("HEAD", branch, "packed-refs", "reftable/tables.list", "shallow")

    def paths_of(self, *names: str) -> list[str]:
        """Where git keeps these files of its own, which in a linked worktree is in two places."""
        found = self.text("rev-parse", *(word for name in names for word in ("--git-path", name)))
        return [os.path.join(self.root, line) for line in (found or "").splitlines()]

    def commits_behind(self, commit: str) -> int | None:
        """How many commits HEAD has gained since, or None if the commit is not one of its ancestors."""
        counts = self.text("rev-list", "--left-right", "--count", f"{commit}...HEAD", "--")
        ours, theirs = map(int, counts.split()) if counts else (1, 0)
        return None if ours else theirs

    def branch_with(self, commit: str) -> str | None:
        found = self.text("for-each-ref", "--count=1", "--format=%(refname:short)", "--contains", commit, "refs/heads")
        return found or None

    def entries(self, commit: str) -> dict[str, str | None] | None:
        """Each file's blob id at a commit. Links and submodules have none."""
        lines = self.names("ls-tree", "-r", "-z", commit)
        return None if lines is None else _entries(lines, blob_column=2)

    def staged_entries(self) -> dict[str, str | None] | None:
        # During `git commit -a` or `git commit FILE`, what is about to be committed is in a temporary index.
        index = os.environ.get("GIT_INDEX_FILE")
        lines = self.names("ls-files", "--stage", "-z", index=index and os.path.abspath(index))
        return None if lines is None else _entries(lines, blob_column=1)

    def working_files(self) -> tuple[list[str], dict[str, str]] | None:
        """Tracked and unignored files; and the blob ids of those that a sparse checkout leaves out."""
        lines = self.names(*_LIST, "-t", "--cached", "--deleted", "--", f":!{STORE}")
        if lines is None:
            return None
        sparse = [line[2:] for line in lines if line[0] == "S"]
        staged = (self.staged_entries() or {}) if sparse else {}
        present = {line[2:].rstrip("/") for line in lines} - {line[2:] for line in lines if line[0] == "R"}
        return list(present), {path: staged.get(path) or "" for path in sparse}

    def untracked_folders(self) -> list[str]:
        """The topmost ones, empty or not."""
        return [path for path in self.names(*_LIST, "--directory", "--", f":!{STORE}") or () if path.endswith("/")]

    def ignore_rule(self, path: Path) -> str | None:
        """The file and line of the rule that makes git ignore a path."""
        found = self.names("check-ignore", "--verbose", "-z", "--stdin", stdin=os.fsencode(path) + b"\0")
        return f"{found[0]}:{found[1]}" if found and not found[2].startswith("!") else None

    def uncommitted(self, folder: Path) -> list[str] | None:
        """Files in the folder that are new, changed, deleted or ignored."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
        lines = self.names("--literal-pathspecs", "status", *options, "--", str(folder))
        return None if lines is None else [line[3:] for line in lines]


class Objects:
    """Reads any number of blobs through one git process."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._running: Any = None

    def read(self, name: str, limit: int) -> bytes | None:
        """`name` is a blob id or `commit:./path`. None if there is no such blob, or it is over the limit."""
        self._running = self._running or self._git.start("cat-file", "--batch")
        if self._running is None or "\n" in name:
            return None
        try:
            self._running.stdin.write(os.fsencode(name) + b"\n")
            self._running.stdin.flush()
        except OSError:
            self.close()
            return None
        kind, size = [b"", b"", *self._running.stdout.readline().split()][-2:]
        if not size.isdigit():
            return None
        if int(size) > limit:
            self.close()  # Cheaper than reading it through.
            return None
        data: bytes = self._running.stdout.read(int(size) + 1)[:-1]
        return data if kind == b"blob" else None

    def close(self) -> None:
        if running := self._running:
            self._running = None
            running.kill()
            with suppress(OSError):
                running.communicate()


def _entries(lines: list[str], blob_column: int) -> dict[str, str | None]:
    rows = (line.partition("\t") for line in lines)
    return {path: about.split()[blob_column] if about.startswith("100") else None for about, _, path in rows}


@contextmanager
def _own_repository() -> Iterator[None]:
    # GitPython can add to a command's environment but not take from it.
    with _environment_lock:
        hidden = {name: os.environ.pop(name) for name in _INHERITED if name in os.environ}
        try:
            yield
        finally:
            os.environ.update(hidden)

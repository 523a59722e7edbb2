"""Every git command that mdmem runs. No git, no repository and no commits are ordinary: the answer is None."""

import os
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Set when mdmem is run from a git hook; they would point git at that hook's repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES"),
)
# Looking must not take git's locks, run a monitor program or fetch a partial clone's missing objects.
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit")
_environment_lock = threading.Lock()


class Git:
    """Paths go in and come out relative to `root`, which may be below the repository's top."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes | None:
        if not shutil.which("git") or not any((up / ".git").exists() for up in (self.root, *self.root.parents)):
            return None
        import git  # Takes a tenth of a second, and fails without a git program.

        # GitPython's `Repo` objects fail on SHA-256 and reftable repositories, and between threads.
        with _own_repository():
            running = git.Git(self.root).execute(
                ["git", *_OPTIONS, *arguments], istream=subprocess.PIPE, as_process=True, env=_ENVIRONMENT
            )
        output: bytes = running.communicate(stdin)[0]
        return output if running.returncode == 0 else None

    def text(self, *arguments: str) -> str | None:
        output = self.run(*arguments)
        return None if output is None else os.fsdecode(output).strip()

    def names(self, *arguments: str) -> list[str] | None:
        """The output of a command that was given `-z`."""
        output = self.run(*arguments)
        return None if output is None else os.fsdecode(output).split("\0")[:-1]

    def head(self) -> str | None:
        return self.text("rev-parse", "--verify", "--quiet", "HEAD^{commit}")

    def commits_behind(self, commit: str) -> int | None:
        """How many commits HEAD has gained since, or None if the commit is not one of its ancestors."""
        counts = self.text("rev-list", "--left-right", "--count", f"{commit}...HEAD", "--")
        ours, theirs = map(int, counts.split()) if counts else (1, 0)
        return None if ours else theirs

    def paths_at(self, commit: str) -> list[str] | None:
        return self.names("ls-tree", "-r", "-t", "-z", "--name-only", commit)

    def ignore_rule(self, path: Path) -> str | None:
        """The file and line of the rule that makes git ignore a path."""
        found = self.run("check-ignore", "--verbose", "-z", "--stdin", stdin=os.fsencode(path) + b"\0")
        if not found:
            return None
        source, line, pattern = os.fsdecode(found).split("\0")[:3]
        return None if pattern.startswith("!") else f"{source}:{line}"

    def uncommitted(self, folder: Path) -> list[str] | None:
        """Files in the folder that are new, changed, deleted or ignored."""
        options = ("--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored")
        lines = self.names("--literal-pathspecs", "status", *options, "--", str(folder))
        return None if lines is None else [line[3:] for line in lines]


@contextmanager
def _own_repository() -> Iterator[None]:
    # GitPython can add to a command's environment but not take from it.
    with _environment_lock:
        hidden = {name: os.environ.pop(name) for name in _INHERITED if name in os.environ}
        try:
            yield
        finally:
            os.environ.update(hidden)

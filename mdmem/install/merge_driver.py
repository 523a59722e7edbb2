"""Registering mdmem as git's merge driver for project memories."""

import shlex
from contextlib import suppress
from pathlib import Path

from mdmem.core.errors import Refused
from mdmem.core.folders import STORE
from mdmem.git import merge_drivers
from mdmem.git.repository import Git
from mdmem.install import programs, rewrites
from mdmem.install.level import Level
from mdmem.install.rewrites import Rewrite
from mdmem.store import sparse

_ATTRIBUTE = f"{STORE}/project/**/*.md merge=mdmem".encode()
_NAME = "mdmem"


def change(level: Level, *, wanted: bool, dry_run: bool) -> list[Path]:
    """Adds or removes the merge driver in a repository, and gives the files that this changes.

    The line in .gitattributes is committed. The driver is each clone's own, and git merges as usual without it.
    """
    if level.root is None:
        return []
    git = Git(level.root)
    config = merge_drivers.settings_file(git)
    if config is None:
        return []
    path = level.root / ".gitattributes"
    if not level.may_touch(path):
        raise Refused(f"{path} leads out of the working tree by a link. Remove the link, then try again.")
    if wanted:
        sparse.refuse_overwriting(level.root, path)
    before = rewrites.read(path)
    needed = rewrites.needed([Rewrite(path, before, _attributes(before, wanted=wanted))])
    command = merge_drivers.command_for(f"{_program()} merge-file") if wanted else None
    is_outdated = merge_drivers.registered(git, _NAME) != command
    if not dry_run:
        rewrites.apply(needed, private=False)
        if is_outdated and not merge_drivers.register(git, _NAME, command):
            raise Refused(f"Git could not change {config}. Check that it is writable.")

    changed = [rewrite.path for rewrite in needed]
    if is_outdated:
        changed.append(config)
    return changed


def is_missing(root: Path) -> bool:
    """Whether a project's .gitattributes asks for the merge driver, and this clone does not have it."""
    attributes = root / ".gitattributes"
    git = Git(root)
    with suppress(OSError):
        if attributes.is_file() and _ATTRIBUTE in attributes.read_bytes() and merge_drivers.settings_file(git):
            return merge_drivers.registered(git, _NAME) is None
    return False


def _program() -> str:
    """The mdmem program, quoted for a shell."""
    path = "mdmem"
    if not programs.is_on_path(path):
        path = Path(programs.full_path("mdmem")).as_posix()
    return shlex.quote(path)


def _attributes(before: bytes | None, *, wanted: bool) -> bytes | None:
    """The content of .gitattributes with or without our line. None stands for no file."""
    content = before or b""
    lines = content.splitlines(keepends=True)
    others = [line for line in lines if line.strip() != _ATTRIBUTE]
    has_ours = others != lines
    if has_ours == wanted:
        return before
    if not wanted:
        return b"".join(others) or None
    # On top, since the last line may lack its end, and so that the user's own lines win.
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    return _ATTRIBUTE + line_end + content

"""Changing a host's own files: all are read and checked before any is written."""

import json
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdmem.errors import Refused, Unreadable
from mdmem.folders import digest, state_folder
from mdmem.store import atomic
from mdmem.text import BOM, decode

Json = dict[str, Any]


@dataclass(frozen=True)
class Rewrite:
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    original: bytes | None = None  # To keep, so that uninstalling can give back the very same bytes.
    note: str | None = None


def apply(rewrites: Sequence[Rewrite], *, dry_run: bool) -> list[Path]:
    """Gives the files that differ."""
    needed = [rewrite for rewrite in rewrites if rewrite.before != rewrite.after]
    for rewrite in [] if dry_run else needed:
        if rewrite.original is not None:
            atomic.write(_original(rewrite.path), rewrite.original, private=True)
        if rewrite.after is None:
            atomic.remove(rewrite.path)
            if rewrite.path.name == "SKILL.md":
                with suppress(OSError):
                    rewrite.path.parent.rmdir()
        else:
            atomic.write(rewrite.path, rewrite.after, private=True)
    return [rewrite.path for rewrite in needed]


def forget(rewrites: Sequence[Rewrite]) -> None:
    """After uninstalling. The copies may hold the user's keys."""
    for rewrite in rewrites:
        _original(rewrite.path).unlink(missing_ok=True)


def program(name: str) -> str:
    """The full path of one of our commands, since a host's PATH may not have our environment."""
    folders = [str(Path(sys.argv[0]).resolve().parent), sysconfig.get_path("scripts"), None]
    if found := next(filter(None, (shutil.which(name, path=folder) for folder in folders)), None):
        return str(Path(found).absolute())
    raise Refused(f"The {name} command was not found. Install mdmem with pip or pipx, then try again.")


def skill(folder: Path, *, wanted: bool) -> Rewrite:
    package = Path(__file__).parent.parent
    # In a wheel the skill is inside the package; in a checkout, beside it.
    source = next(path for top in (package, package.parent) if (path := top / "skills/mdmem/SKILL.md").exists())
    target = folder / "mdmem" / "SKILL.md"
    before, ours = _read(target), source.read_bytes()
    if before not in (None, ours, _read(_original(target))):
        return Rewrite(target, before, before, note=f"{target} has been edited, so it was left as it is.")
    return Rewrite(target, before, ours, original=ours) if wanted else Rewrite(target, before, None)


def json_file(path: Path, remove: Callable[[Json], None], add: Callable[[Json], None] | None) -> Rewrite:
    """`remove` takes our entries out of the settings. `add`, when installing, brings them up to date."""
    before = _read(path)
    settings = _edited(path, before, add or remove)
    if settings == _parse(path, before):
        return Rewrite(path, before, before)
    if add:
        untouched = _edited(path, before, remove) == _parse(path, before)
        return Rewrite(path, before, _styled_like(before, settings), original=(before or b"") if untouched else None)
    original = _read(_original(path))
    if original is not None and _without_empties(_parse(path, original)) == _without_empties(settings):
        return Rewrite(path, before, original or None)
    return Rewrite(path, before, _styled_like(before, settings))


def prune(settings: Json, *keys: str) -> None:
    """Remove the value at this path if it is empty, and each container that this leaves empty."""
    if keys[0] in settings:
        if len(keys) > 1:
            prune(settings[keys[0]], *keys[1:])
        if not settings[keys[0]]:
            del settings[keys[0]]


def _edited(path: Path, data: bytes | None, change: Callable[[Json], None]) -> Json:
    settings = _parse(path, data)
    try:
        change(settings)
    except (AttributeError, KeyError, TypeError):
        raise Unreadable(f"{path} is not laid out as the host documents. Nothing was changed; repair it.") from None
    return settings


def _parse(path: Path, data: bytes | None) -> Json:
    try:
        settings = json.loads(decode(data or b"").removeprefix(BOM).strip() or "{}")
    except (ValueError, Unreadable) as error:
        raise Unreadable(f"{path} is not valid JSON: {error}. Nothing was changed; repair it.") from None
    if not isinstance(settings, dict):
        raise Unreadable(f"{path} does not hold a JSON object. Nothing was changed; repair it.")
    return settings


def _styled_like(old: bytes | None, settings: Json) -> bytes:
    indent = re.search(rb'\n([ \t]+)"', old or b"")
    text = json.dumps(settings, indent=indent[1].decode() if indent else 2, ensure_ascii=False) + "\n"
    # A lone surrogate, which JSON allows, goes back as the escape that it was.
    return text.replace("\n", "\r\n" if b"\r\n" in (old or b"") else "\n").encode(errors="backslashreplace")


def _without_empties(value: object) -> object:
    if not isinstance(value, dict):
        return value
    return {key: kept for key, item in value.items() if (kept := _without_empties(item)) not in ({}, [])}


def _read(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _original(path: Path) -> Path:
    return state_folder() / "originals" / digest(path)

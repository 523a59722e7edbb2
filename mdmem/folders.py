"""Where things live: the user's private folders and the project's root."""

import os
from pathlib import Path

from mdmem import places
from mdmem.errors import InvalidInput
from mdmem.places import STORE, digest

__all__ = [
    "STORE",
    "cache_folder",
    "config_folder",
    "digest",
    "find_root",
    "make_private",
    "state_folder",
    "xdg_data_home",
]


def cache_folder() -> Path:
    return Path(places.ours("cache"))


def state_folder() -> Path:
    return Path(places.ours("state"))


def config_folder() -> Path:
    return Path(places.ours("config"))


def xdg_data_home() -> Path:
    """The OpenMemory plugin uses this folder on every platform, so platformdirs would miss its stores."""
    return Path(places.xdg_home("data"))


def make_private(folder: Path) -> Path:
    places.make_private(str(folder))
    return folder


def find_root(project: str | os.PathLike[str] | None = None, *, start: Path | None = None) -> Path | None:
    """The project's root, or None where there is no project.

    `project` and MDMEM_PROJECT are taken as they are; `start` (by default the working folder) is walked up from.
    """
    named = project or os.environ.get("MDMEM_PROJECT")
    if named and not (isinstance(named, str | os.PathLike) and os.path.isdir(os.path.expanduser(named))):
        raise InvalidInput(f"The project {named} is not a folder. Check --project or MDMEM_PROJECT.")
    root = places.root(os.fspath(named) if named else None, str(start or "."))
    return Path(root) if root else None

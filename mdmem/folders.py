"""Where things live: the user's private folders and the project's root."""

import hashlib
import os
from pathlib import Path

import platformdirs

from mdmem.errors import InvalidInput

STORE = ".openmemory"


def cache_folder() -> Path:
    return platformdirs.user_cache_path("mdmem", appauthor=False)


def state_folder() -> Path:
    return platformdirs.user_state_path("mdmem", appauthor=False)


def config_folder() -> Path:
    return platformdirs.user_config_path("mdmem", appauthor=False)


def xdg_data_home() -> Path:
    """The OpenMemory plugin uses this folder on every platform, so platformdirs would miss its stores."""
    named = Path(os.environ.get("XDG_DATA_HOME", ""))
    return named if named.is_absolute() else Path.home() / ".local" / "share"


def make_private(folder: Path) -> Path:
    """Create a folder and its missing parents, all for this user alone."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)
    return folder


def digest(*parts: object) -> str:
    """A short, stable file name for whatever the parts identify."""
    return hashlib.sha256(os.fsencode("\0".join(map(str, parts)))).hexdigest()[:16]


def find_root(project: str | os.PathLike[str] | None = None, *, start: Path | None = None) -> Path | None:
    """The project's root, or None where there is no project.

    `project` and MDMEM_PROJECT are taken as they are; `start` (by default the working folder) is walked up from.
    """
    if named := project or os.environ.get("MDMEM_PROJECT"):
        if not isinstance(named, str | os.PathLike) or not os.path.isdir(os.path.expanduser(named)):
            raise InvalidInput(f"The project {named} is not a folder. Check --project or MDMEM_PROJECT.")
        root = Path(named).expanduser().resolve()
    else:
        start = (start or Path.cwd()).resolve()
        root = next(filter(_is_root, (start, *start.parents)), start)
    return None if root in (Path.home().resolve(), root.parent) else root


def _is_root(folder: Path) -> bool:
    return os.path.isdir(folder / STORE / "project") or os.path.exists(folder / ".git")

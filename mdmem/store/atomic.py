"""Writes that a crash cannot tear, and the lock that keeps writers apart."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mdmem.errors import Conflict
from mdmem.folders import make_private

_LOCK_SECONDS = 30


def write(path: Path, *data: bytes, private: bool = False, durable: bool = True) -> None:
    """Replace a file's bytes in one step, keeping its permissions and any link that leads to it."""
    path = Path(os.path.realpath(path))
    if private:
        make_private(path.parent)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda p, flags: os.open(p, flags, 0o600 if private else 0o666)) as file:
            with suppress(FileNotFoundError):
                temporary.chmod(stat.S_IMODE(path.stat().st_mode))
            file.writelines(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        temporary.replace(path)
    except BaseException as error:
        with suppress(OSError):
            temporary.unlink()
        if isinstance(error, OSError):
            error.filename = str(path)
        raise
    if durable:
        _sync_folder(path.parent)


def remove(path: Path) -> None:
    path.unlink()
    _sync_folder(path.parent)


def _sync_folder(folder: Path) -> None:
    # A rename is durable only once its folder is. Windows and some network mounts cannot do this.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


@contextmanager
def lock(path: Path) -> Iterator[None]:
    """Exclude other threads and processes. The system releases it if this one dies."""
    import filelock  # Slow to import, and readers never need it.

    try:
        held = filelock.FileLock(path).acquire(timeout=_LOCK_SECONDS, poll_interval=0.005)
    except filelock.Timeout:
        raise Conflict(f"Another process has held {path} for {_LOCK_SECONDS} s. Try again.") from None
    with held:
        yield

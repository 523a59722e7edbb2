"""How often each memory has been opened. Kept in the state folder, so that reading changes no memory file."""

from collections import Counter
from contextlib import suppress
from pathlib import Path

from mdmem.folders import digest, make_private, state_folder
from mdmem.store import atomic

_MOST_BYTES = 256 * 1024


class Usage:
    """A line for each use, appended without a lock. When the log is full the older half is forgotten."""

    def __init__(self, root: Path | None) -> None:
        self._log = state_folder() / "uses" / digest(root)
        self._size = 0
        self._counts: Counter[str] = Counter()

    def note(self, ref: str) -> None:
        with suppress(OSError):  # Not worth failing a read for.
            make_private(self._log.parent)
            with self._log.open("ab") as log:
                log.write(ref.encode(errors="replace") + b"\n")
                is_full = log.tell() > _MOST_BYTES
            if is_full:
                atomic.write(self._log, self._log.read_bytes()[-_MOST_BYTES // 2 :], private=True, durable=False)

    def counts(self) -> Counter[str]:
        with suppress(OSError):
            if (size := self._log.stat().st_size) != self._size:
                self._size, self._counts = size, Counter(self._log.read_bytes().decode(errors="replace").split("\n"))
        return self._counts

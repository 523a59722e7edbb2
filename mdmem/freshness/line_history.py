"""Which commit wrote each line of a memory, and whether the code has moved on since."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from mdmem.core.folders import STORE
from mdmem.freshness.anchors import FINGERPRINT
from mdmem.freshness.code.gaps import CannotRead
from mdmem.freshness.code.trees import read_blob
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.snapshot import Snapshot
from mdmem.git import history, objects
from mdmem.git.history import Origin
from mdmem.git.repository import GitFailed

Origins = dict[str, Origin]  # By a line's stripped text.

_MOST_NAMED = 50  # For more memories than this, git is asked about their whole folder.


class LineHistory:
    """The history of a batch of memories, which is read in one pass when it is first needed."""

    def __init__(self, snapshot: Snapshot, memories: Sequence[ParsedMemory]) -> None:
        self._snapshot = snapshot
        self._memories = memories

    def typed_by_hand(self, memory: ParsedMemory) -> Origins:
        """Finds the lines of a memory that may have been edited by hand since mdmem last anchored it.

        Returns the commit that wrote each of them, by the line's text. Raises `GitFailed`.
        """
        known = self._origins_of(memory)
        origins = {line: known[line] for line in memory.lines if line in known}
        if memory.record.anchors is None:
            return origins
        # A line that is older than these was there at the last confirm, which dropped its anchors on purpose.
        signs = filter(None, (f"{FINGERPRINT}:", "anchors:", memory.record.git_hash))
        stamp_lines = filter(None, map(memory.header_line, signs))
        orders = [origins[line].order if line in origins else 1 for line in stamp_lines]  # Uncommitted is newest.
        last_anchored = max(orders, default=1)
        return {line: origin for line, origin in origins.items() if origin.order >= last_anchored}

    def uncommitted(self, memory: ParsedMemory) -> set[str]:
        """The lines of a project memory that are yet to be committed. Raises `GitFailed`."""
        if memory.record.scope != "project":
            return set()
        return set(filter(None, memory.lines)) - self._origins_of(memory).keys()

    def origin_of_text(self, memory: ParsedMemory) -> Origin | None:
        """The newest commit that wrote a line of a memory's text. None if one is not committed. Raises `GitFailed`."""
        known = self._origins_of(memory)
        origins = [known.get(line) for line in memory.lines[memory.document.content_line :] if line]
        if None in origins:
            return None
        return max(filter(None, origins), key=lambda origin: origin.order, default=None)

    def origin_of_hash(self, memory: ParsedMemory) -> Origin | None:
        """The commit that brought a memory's `git-hash` line, if that is committed. Raises `GitFailed`."""
        line = memory.header_line(memory.record.git_hash) if memory.record.git_hash else None
        return self._origins_of(memory).get(line) if line else None

    def has_any_changed(self, memory: ParsedMemory, files: Iterable[str]) -> bool:
        """Whether any of these files now differs from how it was at each commit that belongs to the writing of a
        memory.
        """
        commits = self._commits_of_writing(memory)
        for file in filter(self._snapshot.working.blob, files):
            if not any(self._is_as_at(commit, file) for commit in commits):
                return True
        return False

    def _commits_of_writing(self, memory: ParsedMemory) -> list[str]:
        """The commit on which a memory was written, and the one that then committed it, as far as they are known."""
        git_hash = memory.record.git_hash
        commits = [git_hash] if git_hash else []
        try:
            origin = self._origins_of(memory).get(memory.header_line(git_hash or "updated") or "")
        except GitFailed:
            return commits
        if origin and not origin.cut_off:
            commits.append(origin.commit)
        return commits

    def _is_as_at(self, commit: str, file: str) -> bool:
        """Whether a working file is as it was at a commit, apart from its layout."""
        try:
            earlier = read_blob(self._snapshot.objects, file, objects.name_at(commit, file))
            return earlier.split() == self._snapshot.working.read(file).split()
        except CannotRead:
            return False

    def _origins_of(self, memory: ParsedMemory) -> Origins:
        """Raises `GitFailed` if this memory's own history cannot be read."""
        if memory.record.scope != "project":
            return {}
        by_path = self._origins_of_all
        if by_path is None:
            by_path = history.line_origins(self._snapshot.git, [memory.path])
        return by_path.get(memory.path, {})

    @cached_property
    def _origins_of_all(self) -> dict[str, Origins] | None:
        """By each memory's path. None if the history of any of them cannot be read."""
        paths = [memory.path for memory in self._memories if memory.record.scope == "project"]
        if len(paths) > _MOST_NAMED:
            paths = [f"{STORE}/project"]
        try:
            return history.line_origins(self._snapshot.git, paths)
        except GitFailed:
            return None

"""Telling whether a session's journal already has an entry, so that an import does not add it twice."""

import hashlib
from collections import defaultdict
from collections.abc import Container

from mdmem.core.regex import lazy_regex
from mdmem.journal import files
from mdmem.journal.entries import Entry
from mdmem.journal.forgotten import Scrubber
from mdmem.syntax.tool_calls import FAILED

# What stands for the part of a long text that was left out: " [… 1,200 characters cut …]" or " [… the rest is cut …]".
CUT_NOTICE = lazy_regex(r" \[… [^…]{1,40} cut …\]")
_COMPARED_CHARS_IF_CUT = 400


class KnownEntries:
    """The entries in a session's journal, looked up by role and text.

    Each stands for one occurrence: once claimed, it matches nothing else, so a command that ran twice needs two.
    """

    def __init__(self, root: str, session: str, claimed: Container[str], scrub: Scrubber) -> None:
        self.ids: set[str] = set()  # The short ids of all the entries, claimed or not.
        self._unclaimed: dict[bytes, list[str]] = defaultdict(list)
        for entry in files.session_entries(root, session):
            self.ids.add(entry.short_id)
            if entry.short_id not in claimed:
                # Hooks may have recorded forgotten text after it was forgotten.
                scrubbed = entry._replace(text=scrub(entry.text))
                self._unclaimed[_key(scrubbed)].append(entry.short_id)

    def claim(self, entry: Entry) -> str | None:
        """Finds a journal entry like this one, marks it as matched, and gives its short id. None if none is left."""
        if not self._unclaimed:
            return None
        without_exit_code = entry._replace(exit_code=None)  # A hook may not have known it.
        for candidate in (entry, without_exit_code):
            ids = self._unclaimed.get(_key(candidate))
            if ids:
                return ids.pop()
        return None


def _key(entry: Entry) -> bytes:
    """A hash of an entry without what a hook and a transcript can disagree on: spacing, output and files' order."""
    text = entry.command if entry.role == "command" else entry.text
    words = text.split()
    if entry.role == "edit":
        words.sort()
    compared = "".join(words)
    if CUT_NOTICE.search(text):
        compared = compared[:_COMPARED_CHARS_IF_CUT]
    exit_code = 1 if entry.exit_code == FAILED else entry.exit_code  # As version 0.1.0 wrote it.
    return hashlib.sha256(f"{entry.role} {exit_code} {compared}".encode(errors="replace")).digest()[:12]

"""Removing forgotten text from mdmem's private folders: journals, undo copies, logs, caches and anything else there."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path

from mdmem.core import atomic, local_home, places
from mdmem.core.busy_files import patiently
from mdmem.core.text import decode_leniently
from mdmem.journal import briefing_texts, entries, files
from mdmem.maintenance.forget.phrase import Phrase
from mdmem.maintenance.forget.report import Forgetting, Trace
from mdmem.maintenance.forget.walking import contents, files_in, naming_failure
from mdmem.store import worktree_copies
from mdmem.store.layout import Layout

# These hold digests, ids and times. A short text could match one by chance, and losing it would do harm.
_WITHOUT_TEXT = ("forgotten", "trusted", "transcripts", "sessions", "fired")


def clean(layout: Layout, phrase: Phrase, report: Forgetting, *, all_journals: bool) -> None:
    """Takes a phrase out of every private file, or only reports those that have it. Caches are deleted."""
    cleaner = _Cleaner(layout, phrase, report, all_journals)
    cache = Path(places.ours("cache"))
    # On macOS and Windows several kinds are one folder, and the cache may be inside it.
    lasting = {Path(places.ours(kind)) for kind in places.KINDS if kind != "cache"}
    stores = {layout.home(scope) for scope in layout.folders}
    for folder in sorted(lasting):
        for path in files_in(folder, report, without={cache, *stores}):
            with naming_failure(path, report):
                cleaner.clean(path, path.relative_to(folder).parts)
    if report.applied and cache not in lasting:
        _delete_caches(cache, report)


class _Cleaner:
    """Deals with each private file in the way that suits what it holds."""

    def __init__(self, layout: Layout, phrase: Phrase, report: Forgetting, all_journals: bool) -> None:
        self._repository = places.repository(str(layout.root) if layout.root else None)
        self._own_local = layout.home("local").name if layout.root else None
        self._phrase = phrase
        self._report = report
        self._all_journals = all_journals
        # By the first name in a file's path. A file that is not listed is `_scrub`bed, so no new one can be missed.
        self._ways: dict[str, Callable[[Path], None]] = {
            **dict.fromkeys(("undo", "pending", "drafts", "restored", "consolidation"), self._delete),
            **dict.fromkeys(("uses", "found", "told", "hooks.log", "hooks.log.old"), self._drop_lines),
            **dict.fromkeys(("config.toml", "originals"), self._leave),
            worktree_copies.FOLDER: self._scrub_copy,
            "activity": self._drop_activity,
            "journal": self._scrub_journal,
            briefing_texts.FOLDER: self._delete_briefing,
        }

    def clean(self, path: Path, names: tuple[str, ...]) -> None:
        """Cleans one file. `names` are the parts of its path within the private folder."""
        if names[0] in _WITHOUT_TEXT or "ledgers" in names or path.name in ("lock", ".lock"):
            return
        if names[0] == local_home.FOLDER:
            if self._own_local not in names and self._phrase.is_in_file(path):
                self._report.remaining.append(f"{path}: it is local to another project; run `mdmem forget` there too.")
            return
        is_of_another_project = names[0] in ("journal", "consolidation") and self._repository not in names
        if not is_of_another_project or self._all_journals:
            self._ways.get(names[0], self._scrub)(path)
        elif self._phrase.is_in_file(path):
            self._report.remaining.append(f"{path}: it is of another project; --all-journals reaches it.")

    def _scrub(self, path: Path, scrub: Callable[[bytes], bytes] | None = None) -> None:
        """Puts the mark in the text's place. A file that still has the text then, in some encoding, is deleted."""
        if not self._phrase.is_in_file(path):
            return
        if self._report.applied:
            atomic.write(path, (scrub or self._phrase.out_of_bytes)(contents(path)), private=True)
            if self._phrase.is_in_file(path):
                path.unlink()
        self._count(path)

    def _scrub_copy(self, path: Path) -> None:
        """Scrubs the copy of a worktree's memory, which may be all that is left of it."""
        self._scrub(path, lambda data: worktree_copies.scrubbed(data, self._phrase.out_of_bytes))

    def _delete(self, path: Path) -> None:
        if not self._phrase.is_in_file(path):
            return
        if self._report.applied:
            path.unlink()
        self._count(path)

    def _delete_briefing(self, path: Path) -> None:
        """Deletes a briefing's text in any case, since it cuts what it quotes and so may have a part of the phrase."""
        self._delete(path)
        if self._report.applied:
            path.unlink(missing_ok=True)

    def _leave(self, path: Path) -> None:
        if self._phrase.is_in_file(path):
            self._report.remaining.append(f"{path}: it holds your settings, or a host's; edit it by hand.")

    def _drop_lines(self, path: Path, is_unwanted: Callable[[bytes], bool] | None = None) -> None:
        """Removes the lines of a log that have the phrase, or else those that `is_unwanted` picks."""
        lines = contents(path).splitlines(keepends=True)
        kept = list(filterfalse(is_unwanted or self._phrase.is_in_bytes, lines))
        if is_unwanted is None and self._phrase.is_in_bytes(b"".join(kept)):
            kept = []  # It runs over a line end.
        if len(kept) < len(lines):
            if self._report.applied:
                atomic.write(path, *kept, private=True)
            self._report.files.append(path)

    def _drop_activity(self, path: Path) -> None:
        """Drops lines from the log behind `mdmem why`. It keeps single words of a prompt, so one word is enough."""

        def is_unwanted(line: bytes) -> bool:
            return self._phrase.is_in_bytes(line) or any(map(self._phrase.shares_a_word_with, _matched(line)))

        self._drop_lines(path, is_unwanted)

    def _scrub_journal(self, path: Path) -> None:
        if not files.is_journal(path.name):
            self._scrub(path)
            return
        if not self._phrase.is_in(path.name + decode_leniently(contents(path))):
            return
        with files.folder_locked(str(path.parent)):
            active = path.stat().st_mtime
            text = entries.with_mended_line_ends(decode_leniently(contents(path)))
            cleaned = entries.without_branches(self._without_phrase(text, path), self._phrase.is_in)
            if self._report.applied and cleaned != text:
                atomic.write(path, cleaned.encode(), private=True)
                files.set_active(str(path), active)
        if self._phrase.is_in(path.name + cleaned):
            self._report.remaining.append(f"{path}: it is in the file's name or outside its entries; edit it by hand.")

    def _without_phrase(self, journal: str, path: Path) -> str:
        """A journal's text without the phrase. Headings stay as they are, since they tell the entries apart."""
        parts = []
        position = 0
        for entry, start, end in entries.parsed(journal, day=path.name[:10]):
            if self._phrase.is_in(entry.text):
                self._report.entries.append(Trace(entry.ref, path, self._phrase.snippet(entry.text)))
                parts += [journal[position:start], self._phrase.out_of(journal[start:end])]
                position = end
        return "".join([*parts, journal[position:]])

    def _count(self, path: Path) -> None:
        self._report.files.append(path)
        self._report.copies += 1


def _matched(line: bytes) -> Iterator[str]:
    """The words of a prompt that a line of the activity log has kept: its start, and those that memories matched."""
    with suppress(ValueError, LookupError, TypeError):
        entry = json.loads(line)
        for memory in (*entry["memories"], *entry.get("misses", ())):
            yield memory["matched"]
        yield entry.get("prompt", "")


def _delete_caches(folder: Path, report: Forgetting) -> None:
    """Deletes every project's cache: each may hold a global memory, and an index cannot be searched as text."""
    for path in folder.glob("*"):
        if path.name.startswith("sockets-"):
            continue
        with naming_failure(path, report):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
                for left in files_in(path, report):
                    _delete_cache_file(left, report)
            else:
                path.unlink()


def _delete_cache_file(path: Path, report: Forgetting) -> None:
    """Deletes a file that is in use, or else empties it, which Windows allows more often. Names it if neither works."""
    try:
        patiently(lambda: path.unlink(missing_ok=True))
    except OSError:
        try:
            if path.stat().st_size:
                os.truncate(path, 0)
        except OSError as error:
            report.remaining.append(f"{path}, perhaps: this cache could not be deleted ({error.strerror}).")

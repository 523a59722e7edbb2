"""The Whoosh index on disk: which terms each version of each memory holds.

A document's key names one version of one file. So an index that is behind, or that another process
has moved on, is never wrong: it only lacks some keys and holds some that nobody asks for.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from pathlib import Path
from typing import Any

from mdmem.folders import make_private
from mdmem.search import engine
from mdmem.store import atomic

FIELDS = ("title", "tags", "entities", "body")

Terms = Mapping[str, Mapping[str, int]]  # field, term, count


class Damaged(Exception):
    """The index cannot be read, and should be built again."""


class Snapshot:
    """The index as it was when opened. Documents are numbered from 0; a deleted one has an empty key."""

    def __init__(self, folder: Path | None = None) -> None:
        self.keys: list[str] = []
        self.lengths: list[list[int]] = []
        self._reader: Any = None
        if folder is None or not any(folder.glob("*.toc")):
            return
        try:
            self._reader = _storage(folder).open_index().reader()
            for key, lengths in _documents(self._reader):
                self.keys.append(key)
                self.lengths.append(lengths)
        except Exception as error:  # Whoosh raises whatever the damaged bytes happen to cause.
            raise Damaged from error

    def postings(self, field: str, term: str) -> list[tuple[int, float]]:
        """Each document that has the term, with its count."""
        try:
            if self._reader is None or (field, term) not in self._reader:
                return []
            return list(self._reader.postings(field, term).items_as("weight"))
        except Exception as error:
            raise Damaged from error

    def close(self) -> None:
        if self._reader is not None:
            self._reader.close()


def lengths_of(terms: Terms) -> list[int]:
    return [sum(terms[field].values()) for field in FIELDS]


def update(
    folder: Path, wanted: Set[str], analyse: Callable[[list[str]], Iterable[tuple[str, Terms]]], *, anew: bool
) -> None:
    """Make the index hold exactly the wanted keys. `analyse` supplies those that it lacks."""
    with atomic.lock(make_private(folder.parent) / "index.lock"):
        if not anew and any(folder.glob("*.toc")):
            try:
                return _write(_storage(folder).open_index(), wanted, analyse)
            except Exception:  # noqa: BLE001  (Any damage: start again. A second failure is raised.)
                pass
        shutil.rmtree(folder, ignore_errors=True)
        schema = engine.fields.Schema(
            about=engine.fields.COLUMN(engine.columns.VarBytesColumn()),
            **{field: engine.Counted() for field in FIELDS},
        )
        return _write(_storage(make_private(folder)).create_index(schema), wanted, analyse)


def _write(index: Any, wanted: Set[str], analyse: Callable[[list[str]], Iterable[tuple[str, Terms]]]) -> None:
    with index.reader() as reader:
        held = [key for key, _ in _documents(reader)]
    with index.writer(limitmb=32) as writer:
        for number, key in enumerate(held):
            if key and key not in wanted:
                writer.delete_document(number)
        for key, terms in analyse(sorted(wanted - set(held))):
            about = " ".join(map(str, [*lengths_of(terms), key]))
            writer.add_document(about=about.encode(), **terms)


def _documents(reader: Any) -> Iterator[tuple[str, list[int]]]:
    for segment, _ in reader.leaf_readers():
        if segment.doc_count_all():
            for number, about in enumerate(segment.column_reader("about", translate=False)):
                *lengths, key = bytes(about).decode().split(" ", len(FIELDS))
                yield "" if segment.is_deleted(number) else key, list(map(int, lengths))


def _storage(folder: Path) -> Any:
    # A mapped file that something truncates kills the process; a plain read only raises.
    return engine.FileStorage(str(folder), supports_mmap=False)

"""Memories' vectors in the user's cache, filed by their text, so that a new tag or a rename costs nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from mdmem.folders import make_private
from mdmem.search.semantic.models import Vectors

_SCHEMA = """
create table if not exists vectors (text primary key, width, data);
create table if not exists versions (version primary key, text);
"""


class VectorCache:
    """A `version` is one revision of one file, and `text` a digest of what is embedded. Failures cost only time."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def all(self) -> dict[str, Vectors]:
        with self._open() as database:
            rows = database.execute("select version, width, data from versions join vectors using (text)").fetchall()
            return {version: _unpacked(width, data) for version, width, data in rows}
        return {}

    def by_text(self, text: str) -> Vectors | None:
        with self._open() as database:
            row = database.execute("select width, data from vectors where text = ?", [text]).fetchone()
            return _unpacked(*row) if row else None
        return None

    def put(self, version: str, text: str, vectors: Vectors) -> None:
        with self._open() as database:
            row = text, vectors.shape[1], vectors.astype("<f2").tobytes()
            database.execute("insert or replace into vectors values (?, ?, ?)", row)
            database.execute("insert or replace into versions values (?, ?)", (version, text))

    def keep_only(self, versions: set[str]) -> None:
        with self._open() as database:
            gone = [row for row in database.execute("select version from versions") if row[0] not in versions]
            database.executemany("delete from versions where version = ?", gone)
            database.execute("delete from vectors where text not in (select text from versions)")

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        database = self._connect()
        try:
            with closing(database), database:
                yield database
        except (sqlite3.OperationalError, OSError):  # Locked, or the disk is full.
            pass
        except (sqlite3.Error, ValueError):
            self._path.unlink(missing_ok=True)

    def _connect(self) -> sqlite3.Connection:
        for path in (self._path, self._path):
            database = None
            try:
                make_private(path.parent)
                database = sqlite3.connect(path, timeout=10)
                database.executescript("pragma synchronous = off;" + _SCHEMA)
                return database
            except (sqlite3.OperationalError, OSError):
                break
            except sqlite3.Error:  # Damaged: the second try makes a new one.
                if database:
                    database.close()
                path.unlink(missing_ok=True)
        return sqlite3.connect(":memory:")


def _unpacked(width: int, data: bytes) -> Vectors:
    return np.frombuffer(data, dtype="<f2").reshape(-1, width).astype(np.float32)

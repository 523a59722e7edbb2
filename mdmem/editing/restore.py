"""`restore`: bringing back a memory that was deleted, replaced or lost with a worktree, from the copy that was kept."""

import os
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mdmem.core import slugs
from mdmem.core.errors import InvalidInput, NotFound, did_you_mean, storage_errors
from mdmem.core.folders import STORE
from mdmem.core.refs import Ref, Scope
from mdmem.core.results import Written
from mdmem.editing.drafts import Plan, refuse_protected
from mdmem.editing.writer import write
from mdmem.store import memory_file, undo, worktree_copies
from mdmem.store.changes import FileChange
from mdmem.store.layout import Located
from mdmem.workspace.view import View


@dataclass(frozen=True)
class Restorable:
    """An undo copy as `mdmem restore` lists it. `path` is where the memory was."""

    id: str
    scope: Scope
    slug: str
    path: Path
    title: str
    saved: datetime


class _Backup(NamedTuple):
    """An undo copy of one of this store's memories, with its bytes."""

    ref: Ref
    listed: Restorable
    data: bytes


def restorable(view: View) -> list[Restorable]:
    """This store's undo copies, newest first."""
    return [backup.listed for backup in _backups(view)]


def restore(view: View, name: str) -> Written:
    """Brings back a memory's latest undo copy, or the copy with this id. What it replaces gets a copy in turn."""
    backup = _find(view, name)
    return write(view, lambda: _plan(view, backup))


def _plan(view: View, backup: _Backup) -> Plan:
    scope, slug = backup.ref
    restored = memory_file.load(scope, slug, backup.data)
    current = memory_file.read_bytes(view.layout.writable_path(scope, slug))
    if current == backup.data:
        return Plan("unchanged", restored)
    if current is not None:
        refuse_protected(view, memory_file.load(scope, slug, current).record)
    return Plan("restored", restored, (FileChange(scope, slug, current, backup.data, destroys=True),))


def _find(view: View, name: str) -> _Backup:
    """The newest copy that goes by this name. Raises if there is none, or if copies of several memories do."""
    backups = _backups(view)
    wanted = slugs.fold_path(name)
    found = [backup for backup in backups if wanted in map(slugs.fold_path, _names(view, backup))]
    if not found:
        advice = did_you_mean(name, (backup.ref.slug for backup in backups))
        raise NotFound(
            f"No copy of '{name}' from the last seven days.{advice} `mdmem restore` lists them. "
            "An archived memory needs none: update its status to active."
        )
    refs = sorted({f"'{backup.ref}'" for backup in found})
    if len(refs) > 1:
        raise InvalidInput(f"More than one memory was called '{name}'. Say {' or '.join(refs)}.")
    return found[0]


def _backups(view: View) -> list[_Backup]:
    """The store's undo copies, and those of memories that were lost with a worktree, newest first."""
    found = []
    with storage_errors():
        copies = [(_place(view, copy), copy) for copy in undo.copies()]
        undone = {(copy.path, copy.data) for _, copy in copies}
        copies += [
            each for each in worktree_copies.orphans(view.layout) if (each.copy.path, each.copy.data) not in undone
        ]
        for place, copy in sorted(copies, key=lambda pair: pair[1].id, reverse=True):
            if place is None:
                continue  # It is another project's.
            ref = Ref(*place)
            title = memory_file.load(ref.scope, ref.slug, copy.data).record.title
            saved = datetime.fromtimestamp(int(copy.saved)).astimezone()
            listed = Restorable(copy.id, ref.scope, ref.slug, copy.path, title, saved)
            found.append(_Backup(ref, listed, copy.data))
    return found


def _place(view: View, copy: undo.UndoCopy) -> Located | None:
    """Where an undo copy belongs in this store: it was made here, or in a worktree that has been removed since."""
    root_then, _, within_store = str(copy.path).rpartition(f"{os.sep}{STORE}{os.sep}")
    if view.root and root_then and copy.project == undo.project_id(view.root) and not os.path.exists(root_then):
        return view.layout.locate(str(view.root / STORE / within_store))
    return view.layout.locate(str(copy.path))


def _names(view: View, backup: _Backup) -> set[str]:
    """Every name by which a caller may ask for a copy: its id, and its memory's slug with or without the scope."""
    ref = backup.ref
    bare = {ref.slug}
    if view.session in (None, ref.session):
        bare.add(ref.name)
    with_scope = {f"{ref.scope}/{name}" for name in bare}
    return {backup.listed.id, *bare, *with_scope}

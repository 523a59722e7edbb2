"""Removing a text from every place where mdmem keeps it. Unlike any other write, this keeps no undo copy."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mdmem.errors import InvalidInput, MdmemError, Unreadable
from mdmem.folders import STORE, cache_folder, state_folder
from mdmem.freshness.git import Git
from mdmem.journal import entries, files, forgotten, proposals
from mdmem.journal.forgotten import MARK
from mdmem.model import Record
from mdmem.operations import moving, rules
from mdmem.operations.access import Access
from mdmem.operations.drafts import Plan, anchored, refuse_protected, rewritten
from mdmem.operations.writing import write
from mdmem.store import atomic, pending, reading, slugs, undo
from mdmem.store.changes import FileChange
from mdmem.store.reading import Loaded
from mdmem.store.scalars import Block
from mdmem.text import count, encoding_of, one_line

_SHORTEST, _LONGEST = 3, 2000
_LOGS = ("activity/*", "uses/*", "found/*", "told/*", "hooks.log*")  # Any of their lines can go.


@dataclass(frozen=True)
class Trace:
    ref: str
    path: Path
    snippet: str


@dataclass(frozen=True)
class Forgetting:
    """`copies` counts undo copies, drafts, parked changes and proposals. `remaining` says what could not be changed."""

    applied: bool
    memories: list[Trace]
    entries: list[Trace]
    copies: int
    remaining: list[str]
    notes: list[str]


class _Wanted:
    """The text in any case, also within a word, however its words are parted; and as JSON spells it."""

    def __init__(self, text: str) -> None:
        # "a@b.example" is in a slug as a-b-example. But ".NET" must not take in every slug that has "net".
        self.spellings = [text, *([slug] if "-" in (slug := slugs.fold(text)) else [])]
        forms = {forgotten.GAP.join(map(re.escape, forgotten.words(each))) for each in self.spellings}
        forms.add(re.escape(json.dumps(text)[1:-1]))
        self.pattern = re.compile("|".join(sorted(forms, key=len, reverse=True)), re.IGNORECASE)

    def is_in(self, text: str) -> bool:
        return bool(self.pattern.search(text.replace(MARK, "\0")))

    def out_of(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.out_of(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.out_of(item) for item in value]
        return MARK.join(self.pattern.sub(MARK, part) for part in value.split(MARK))

    def out_of_bytes(self, data: bytes) -> bytes:
        errors = "surrogateescape" if encoding_of(data) == "utf-8" else "replace"
        return bytes(self.out_of(data.decode(encoding_of(data), errors)).encode(encoding_of(data), errors))


def forget(access: Access, text: str, *, apply: bool) -> Forgetting:
    if len(text := text.strip()) > _LONGEST or len("".join(forgotten.words(text))) < _SHORTEST:
        raise InvalidInput(f"Give {_SHORTEST} to {_LONGEST:,} characters of the text to forget.")
    wanted, root = _Wanted(text), access.workspace.layout.root
    with access.workspace.current(thorough=True):
        memories = list(_memories(access, wanted))
    for spelling in wanted.spellings if apply else ():
        forgotten.keep(root, spelling)
    episodes = _journals(root, wanted, apply=apply)
    remaining = [fault for record, _ in memories if (fault := _rewrite(access, record, wanted))] if apply else []
    copies = _copies(wanted, apply=apply) + proposals.forget(root, wanted.pattern, apply=apply)
    if apply:
        _clear_logs_and_caches(wanted)
    notes = [*_in_history(access, text), "Hosts keep their own transcripts, which mdmem never changes."]
    return Forgetting(apply, [trace for _, trace in memories], episodes, copies, remaining, notes)


def _memories(access: Access, wanted: _Wanted) -> Iterator[tuple[Record, Trace]]:
    """Those that must be renamed come first, while the links to them can still be followed."""
    for record in sorted(access.workspace.catalog.records.values(), key=lambda r: (not wanted.is_in(_name(r)), r.ref)):
        data = reading.read_bytes(access.path(record)) or b""
        text = data.decode(encoding_of(data), "replace")
        if wanted.is_in(text) or wanted.is_in(record.title) or wanted.is_in(_name(record)):
            yield record, Trace(record.ref, access.path(record), _shown(wanted, text) or record.title)


def _rewrite(access: Access, record: Record, wanted: _Wanted) -> str | None:
    """Gives the reason if it could not be done."""

    def plan() -> Plan:
        old = access.load(record)
        refuse_protected(access, old.record)
        if len(old.data) < access.path(record).stat().st_size:
            raise Unreadable("it is over 1 MiB; edit it by hand")
        slug = _free_slug(access, record, wanted) if wanted.is_in(_name(record)) else record.slug
        new = _cleaned(access, old, slug, wanted)
        if slug != record.slug and old.record.readable:
            return moving.plan(access, old, new, [])
        written = FileChange(record.scope, slug, old.data if slug == record.slug else None, new.data)
        removed = [FileChange(record.scope, record.slug, old.data, None)] if slug != record.slug else []
        return Plan("updated", new, (written, *removed), vouched=rules.vouched(access, old, new))

    try:
        written = write(access, plan)
    except MdmemError as error:
        return f"{record.ref}: {error}"
    data = written.path.read_bytes()
    is_left = wanted.is_in(data.decode(encoding_of(data), "replace"))
    return f"{written.ref}: it is part of the header itself; edit it by hand." if is_left else None


def _cleaned(access: Access, old: Loaded, slug: str, wanted: _Wanted) -> Loaded:
    record = old.record
    if not record.readable:
        return reading.load(record.scope, slug, wanted.out_of_bytes(old.data))
    from mdmem.store import header

    values = header.read(old.document.header).values
    free_text = ("title", "tags", "entities", "related", "files", "scope", *record.fields)
    changes = {key: wanted.out_of(values[key]) for key in free_text if key in values and key != "valid-from"}
    if any(map(wanted.is_in, record.anchors or ())):
        changes["anchors"] = Block(anchor for anchor in record.anchors or () if not wanted.is_in(anchor))
    comments = re.sub(r"(?m)(?<!\S)# .*", lambda match: wanted.out_of(match[0]), old.document.header)
    document = old.document.with_body(wanted.out_of(old.document.body))
    new = rewritten(access, record.scope, slug, document.with_header(comments) if comments else document, changes)
    return anchored(access, new, new, anew=False)[0] if new.record.anchors else new


def _free_slug(access: Access, record: Record, wanted: _Wanted) -> str:
    name = slugs.fold_path(wanted.out_of(_name(record)))
    slug = f"{record.session}/{name}" if record.session else name
    while f"{record.scope}/{slug}" in access.workspace.catalog.records:
        slug += "-2"
    return slug


def _name(record: Record) -> str:
    return record.slug.partition("/")[2] if record.session else record.slug


def _journals(root: Path | None, wanted: _Wanted, *, apply: bool) -> list[Trace]:
    found = []
    for journal in (each for each in files.journals(root) if wanted.is_in(each.text())):
        with files.locked(root):
            text, pieces, done = journal.text(), [], 0
            for entry, start, end in entries.parsed(text, journal.day):
                if wanted.is_in(entry.text):
                    found.append(Trace(entry.ref, Path(journal.path), _shown(wanted, entry.text)))
                    pieces += [text[done:start], wanted.out_of(text[start:end])]
                    done = end
            if apply and pieces:
                atomic.write(Path(journal.path), "".join([*pieces, text[done:]]).encode(), private=True)
                files.set_active(journal.path, journal.active)
    return found


def _copies(wanted: _Wanted, *, apply: bool) -> int:
    """Undo copies, parked changes and drafts, of every project."""

    def holds(data: bytes | None, name: str = "") -> bool:
        return wanted.is_in(name) or wanted.is_in((data or b"").decode(encoding_of(data or b""), "replace"))

    paths = [undo.file(copy.id) for copy in undo.copies() if holds(copy.data, copy.path.stem)]
    paths += [path for path in state_folder().glob("drafts/*/*") if path.is_file() and holds(path.read_bytes())]
    for path in pending.waiting():
        with suppress(Unreadable):
            changes = pending.read(path).files
            paths += [path] if any(holds(each.before) or holds(each.after, each.slug) for each in changes) else []
    for path in paths if apply else ():
        path.unlink(missing_ok=True)
    return len(paths)


def _clear_logs_and_caches(wanted: _Wanted) -> None:
    """Every project's cache may hold a global memory. `mdmem why` also keeps single words of a prompt."""

    def is_clean(line: bytes) -> bool:
        return not wanted.is_in(line.decode(errors="replace"))

    for path in (path for pattern in _LOGS for path in state_folder().glob(pattern)):
        lines = path.read_bytes().splitlines(keepends=True)
        if len(kept := list(filter(is_clean, lines))) < len(lines):
            atomic.write(path, *kept, private=True)
    for ledger in state_folder().glob("restored/*"):
        if not is_clean(ledger.read_bytes()):
            ledger.unlink()
    for path in (path for path in cache_folder().glob("*") if not path.name.startswith("sockets-")):
        shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink(missing_ok=True)


def _in_history(access: Access, text: str) -> Iterator[str]:
    layout = access.workspace.layout
    literal = (re.sub(r"[][\\.^$|()*+?{}]", r"\\\g<0>", word) for word in forgotten.words(text))
    pickaxe = ("--pickaxe-regex", f"-S{'[[:space:]_-]+'.join(literal)}")
    for folder, within in ((layout.root, STORE), (layout.global_folder, ".")):
        options = ("--all", "-i", "--no-textconv", "--no-show-signature", "--format=%h", *pickaxe, "--", within)
        if folder and folder.is_dir() and (commits := (Git(folder).text("log", *options) or "").split()):
            yield (
                f"Warning: git history in {folder} has it, in {count(len(commits), 'commit')} "
                f"({', '.join(commits[:5])}), as may every clone. Rewrite that history; if it is a secret, change it."
            )


def _shown(wanted: _Wanted, text: str) -> str:
    """From the line of the first match."""
    if not (found := wanted.pattern.search(text)):
        return ""
    start, end = max(text.rfind("\n", 0, found.start()) + 1, found.start() - 80), text.find("\n", found.end())
    return one_line(text[start : end if end > 0 else None][:1000], 280)

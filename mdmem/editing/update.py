"""Updating a memory: its text, its header or its scope."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from mdmem.core import arguments, values
from mdmem.core.errors import Conflict, InvalidInput
from mdmem.core.model import Record
from mdmem.core.refs import SCOPES, Ref, Scope
from mdmem.core.results import Written
from mdmem.core.text import one_line
from mdmem.editing import moves
from mdmem.editing.drafts import Plan, anchored, occupant, rewritten, scope_label, slug_in_scope, writable
from mdmem.editing.notes import on_call_markup, on_title
from mdmem.editing.writer import write
from mdmem.rules import directives, trust
from mdmem.store.changes import FileChange
from mdmem.store.document import Document, tidy
from mdmem.store.memory_file import Loaded
from mdmem.store.new_text import NewText
from mdmem.workspace.view import View

_LINE_END = r"\r?\n"  # That of Unix or of Windows.


@dataclass(frozen=True)
class Edit:
    """The changes that one update asks for, once its arguments have been validated and their secrets masked."""

    header: Mapping[str, Any]  # New values, where None removes a key.
    content: str | None = None
    append: str | None = None
    find: str | None = None
    replace: str | None = None  # Masked only once it stands in the text, since the words around it matter.
    confirm: bool = False  # The caller says that the memory holds for today's code.
    move_to: Scope | None = None
    revision: str | None = None  # The revision that the caller has read. Any other is a conflict.
    overwrite: bool = False  # Keeps an undo copy even if no text is lost.


def update(
    view: View,
    slug: str,
    scope: str | None,
    *,
    named: Mapping[str, object],
    fields: Mapping[str, object] | None,
    content: str | None,
    append: str | None,
    find: str | None,
    replace: str | None,
    move_to: str | None,
    confirm: bool,
    revision: str | None,
) -> Written:
    """Updates a memory's text, header or scope, and leaves alone whatever is not given.

    `named` has the header values that have arguments of their own, such as `title`, and `fields` has any others.
    """
    if (find is None) != (replace is None) or find == "":
        raise InvalidInput("Give both find (the exact old words) and replace (the new ones, or empty).")
    if content is not None and (append or find):
        raise InvalidInput("content replaces the whole text, so it cannot go with append or find.")

    def make_plan() -> Plan:
        record = view.find(slug, scope)
        new_text = NewText(mask=view.caller.mask, held=writable(view, record))
        header = new_text.header(named, fields)
        new_content = None if content is None else new_text.content(content)
        appended = "" if append is None else tidy(new_text.text("append", append))
        edit = Edit(
            header=header,
            content=new_content,
            append=appended or None,
            find=None if find is None else arguments.text("find", find),
            replace=None if replace is None else arguments.text("replace", replace),
            confirm=bool(arguments.optional("confirm", confirm, values.flag)),
            move_to=arguments.optional("move_to", move_to, values.choice(SCOPES)),
            revision=arguments.optional("revision", revision, values.line),
        )
        empty_edit = Edit({}, revision=edit.revision)
        if edit == empty_edit:
            raise InvalidInput("Nothing to update. Give new text or a field, or confirm that the memory holds.")
        return plan(view, record, edit).noting(new_text.notes)

    texts = dict(content=content, append=append, replace=replace, fields=fields)
    written = write(view, make_plan, on_call_markup({**named, **texts}))
    if (find is not None or append is not None) and written.freshness != "broken":  # Its finding says more.
        written.notes.extend(_on_remaining_changes(view, written))
    return written


def _on_remaining_changes(view: View, written: Written) -> list[str]:
    """A note if the memory's code was edited in a way that its new words say nothing about."""
    [mark] = view.changes.marks([view.find(written.ref)])
    how = "memory_get" if view.caller.source == "agent" else f"`mdmem get {written.ref}`"
    return [f"{mark}. Read the edit with {how}, and confirm the memory if it all holds."] if mark else []


def plan(view: View, record: Record, edit: Edit) -> Plan:
    """What an edit would change. Nothing is written."""
    old = writable(view, record)
    if edit.revision is not None and edit.revision != old.record.revision:
        raise Conflict(
            f"{view.ref(record)} has changed since revision {one_line(edit.revision, 40)}. "
            "Get it again, then repeat the update."
        )
    destination = _destination(view, record, edit.move_to)
    new, notes = _edited(view, old, edit, destination)
    if edit.confirm and new.record.expired(date.today().isoformat()):
        notes.append("It stays expired until `expires` is changed or cleared.")
    notes += on_title(old, new)
    notes += directives.advice(new.record)

    loses_text = old.document.content not in new.document.content
    is_retitled = _retitles(edit, old.record) or (edit.find is not None and new.record.title != old.record.title)
    destroys = edit.overwrite or is_retitled or loses_text
    if destination.scope != record.scope:
        return moves.plan(view, old, new, notes, destroys=destroys)
    if new.data == old.data:
        return Plan("unchanged", old, notes=notes)
    change = FileChange(record.scope, record.slug, old.data, new.data, destroys=destroys)
    return Plan("updated", new, (change,), notes, vouched=trust.vouched(view.root, old, new))


def _destination(view: View, record: Record, scope: Scope | None) -> Ref:
    """Where a memory will be after a move to this scope. Raises `Conflict` if another is there."""
    if scope is None or scope == record.scope:
        return Ref(record.scope, record.slug)
    existing = occupant(view, scope, record.name)
    if existing:
        raise Conflict(f"{view.ref(existing)} already exists. Update or delete one of the two first.")
    return Ref(scope, slug_in_scope(view, scope, record.name))


def _retitles(edit: Edit, record: Record) -> bool:
    return "title" in edit.header and edit.header["title"] != record.title


def _edited(view: View, old: Loaded, edit: Edit, destination: Ref) -> tuple[Loaded, list[str]]:
    """The memory after an edit, dated and anchored as need be; and notes on its masking and anchoring."""
    new_text = NewText(mask=view.caller.mask)
    edit = _redirected_to_header(edit, old, new_text)
    document = _edited_text(old.document, edit, new_text)
    is_reasserted = edit.confirm or edit.content is not None  # The caller stands behind the whole text.
    changes = dict(edit.header)
    if is_reasserted or document != old.document or _retitles(edit, old.record):
        changes["updated"] = date.today()
    if edit.confirm and old.record.status == "stale":
        changes.setdefault("status", "active")
    if destination.scope != old.record.scope:
        changes["scope"] = scope_label(view, destination.scope)
    new = rewritten(view, destination.scope, destination.slug, document, changes)
    notes = new_text.notes

    enters_or_leaves_global = (destination.scope == "global") != (old.record.scope == "global")
    anew = is_reasserted or enters_or_leaves_global
    if anew or "updated" in changes or new.record.files != old.record.files:
        new, anchor_notes = anchored(view, new, old, anew=anew, confirm=edit.confirm)
        notes += anchor_notes
    return new, notes


def _redirected_to_header(edit: Edit, old: Loaded, new_text: NewText) -> Edit:
    """An edit whose `find` is not in the text but in the title or an item of `files`, as a new value for that key.

    Any other edit is returned as it is. A key that the edit sets anyway is not searched.
    """
    find, replacement = edit.find, edit.replace
    if find is None or replacement is None or _matches(find, old.document.body):
        return edit
    searched = {"title": [old.record.title], "files": list(old.record.files)}
    found = [
        (key, number, span)
        for key, items in searched.items()
        if key not in edit.header
        for number, item in enumerate(items)
        for span in _matches(find, item)
    ]
    if not found:
        return edit
    if len(found) > 1:
        raise Conflict(f"find matches {len(found)} times in the title and files. Give title or files instead.")
    key, number, (start, end) = found[0]
    items = searched[key]
    items[number] = items[number][:start] + replacement + items[number][end:]
    value = items[0] if key == "title" else [item for item in items if item]
    header = {**edit.header, **new_text.header({key: value}, None)}
    return replace(edit, header=header, find=None, replace=None)


def _edited_text(document: Document, edit: Edit, new_text: NewText) -> Document:
    """The document after an edit's `content`, `find` and `replace`, and `append`."""
    if edit.content is not None:
        document = document.with_content(edit.content)
    if edit.find is not None and edit.replace is not None:
        start, end = only_match(edit.find, document.body)
        replacement = document.in_own_line_ends(edit.replace.replace("\r\n", "\n"))
        body = document.body[:start] + replacement + document.body[end:]
        replaced_range = range(start, start + len(replacement))
        document = document.with_body(new_text.edited(document.body, body, replaced_range))
    if edit.append:
        document = document.appending(edit.append)
    if edit.find and not document.content:
        raise InvalidInput("That would leave the memory with no text. Use delete to retire it.")
    return document


def only_match(find: str, body: str) -> tuple[int, int]:
    """Where `find` starts and ends in a text, whatever the line ends of either. It must be there exactly once."""
    spans = _matches(find, body)
    if not spans:
        raise Conflict("find matches nothing in the memory's text. Get the memory and copy the exact words.")
    if len(spans) > 1:
        raise Conflict(f"find matches {len(spans)} times. Add the words around it, so that it matches once.")
    return spans[0]


def _matches(find: str, text: str) -> list[tuple[int, int]]:
    pattern = _LINE_END.join(re.escape(line) for line in re.split(_LINE_END, find))
    return [match.span(1) for match in re.finditer(f"(?=({pattern}))", text)]  # A lookahead counts overlaps too.

"""`edit`: handing a memory's file to a person's editor, and saving what comes back."""

from datetime import date

from mdmem.core.errors import InvalidInput, Unreadable
from mdmem.core.model import Record
from mdmem.core.results import Written
from mdmem.core.text import decode, decode_leniently, encoding_of
from mdmem.editing.drafts import Plan, anchored, first_flaw, refuse_protected, rewritten
from mdmem.editing.notes import on_title
from mdmem.editing.writer import write
from mdmem.rules import trust
from mdmem.store import memory_file
from mdmem.store.changes import FileChange
from mdmem.store.memory_file import Loaded
from mdmem.store.new_text import NewText
from mdmem.workspace.view import View


def open_for_editing(view: View, slug: str, scope: str | None) -> Loaded:
    """Loads a memory for a person to edit. It may be unreadable, since editing is how that gets repaired."""
    loaded = view.load(view.find(slug, scope))
    refuse_protected(view, loaded.record)
    if not loaded.record.readable and not loaded.document.body:
        raise Unreadable(f"{view.ref(loaded.record)}: {first_flaw(loaded.record)}.")
    return loaded


def save_edit(view: View, old: Loaded, data: bytes) -> Written:
    """Saves the bytes that came back from a person's editor as the new version of the memory `old`.

    Raises `InvalidInput` if the edit adds an error to the file. Secrets are masked in the new lines only.
    """
    scope = old.record.scope
    slug = old.record.slug
    if not data.strip():
        raise InvalidInput("The file is empty. Use `mdmem delete` to retire a memory.")
    _refuse_new_flaws(old.record, memory_file.load(scope, slug, data).record)

    new_text = NewText(mask=view.caller.mask)
    before = decode_leniently(old.data)
    data = new_text.edited(before, decode(data)).encode(encoding_of(data))
    new = memory_file.load(scope, slug, data)
    if not new.record.readable:  # It was readable before masking.
        raise InvalidInput("The header holds a secret. Remove it, or edit with --no-mask.")
    new = _dated(view, old, new)

    if new.data == old.data:
        plan = Plan("unchanged", old)
    else:
        change = FileChange(scope, slug, old.data, new.data, destroys=True)
        plan = Plan("updated", new, (change,), on_title(old, new), vouched=trust.vouched(view.root, old, new))
    return write(view, lambda: plan, new_text.notes)


def _refuse_new_flaws(old: Record, edited: Record) -> None:
    """Raises `InvalidInput` if the edited file is unreadable, or has a flaw that the old one did not have."""
    old_flaws = {detail for _, detail in old.flaws}
    for line, detail in edited.flaws:
        if not edited.readable or detail not in old_flaws:
            raise InvalidInput(f"Line {line}: {detail}." if line else f"{detail}.")


def _dated(view: View, old: Loaded, new: Loaded) -> Loaded:
    """The edited memory with `updated` set to today, if its text has changed and the person left the date alone."""
    has_new_text = old.record.title != new.record.title or old.document.content != new.document.content
    has_header = bool(new.document.opening)
    has_old_date = old.record.readable and old.record.updated == new.record.updated
    if not (has_new_text and has_header and has_old_date):
        return new
    dated = rewritten(view, new.record.scope, new.record.slug, new.document, {"updated": date.today()})
    if new.record.anchors is None:
        return dated
    return anchored(view, dated, old, anew=False).memory

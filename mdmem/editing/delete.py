"""Archiving or deleting a memory."""

from dataclasses import replace

from mdmem.core import arguments, values
from mdmem.core.model import CURRENT, Record
from mdmem.core.results import Written
from mdmem.editing import update
from mdmem.editing.drafts import Plan, writable
from mdmem.editing.update import Edit
from mdmem.editing.writer import write
from mdmem.store.changes import FileChange
from mdmem.workspace.view import View

_MODES = ("archive", "delete")


def delete(view: View, slug: str, scope: str | None, mode: str, revision: str | None = None) -> Written:
    """Archives a memory or, in the mode `delete`, removes its file.

    If `revision` is given and the memory has changed since then, archiving raises `Conflict`.
    """
    removes_file = arguments.optional("mode", mode, values.choice(_MODES)) == "delete"

    def make_plan() -> Plan:
        record = view.find(slug, scope)
        if removes_file:
            return _plan_removal(view, record)
        return _plan_archiving(view, record, revision)

    return write(view, make_plan)


def _plan_archiving(view: View, record: Record, revision: str | None) -> Plan:
    plan = update.plan(view, record, Edit({"status": "archived"}, revision=revision))
    if not plan.files:
        return plan
    notes = ["It is hidden, not gone: update its status to active to bring it back."]
    if view.lifetimes.state(record) in (*CURRENT, "expired"):  # Otherwise a later version still hides the earlier ones.
        notes += _note_on_predecessors(view, record)
    return replace(plan, outcome="archived", notes=notes)


def _plan_removal(view: View, record: Record) -> Plan:
    old = writable(view, record)
    notes = [f"`mdmem restore {record.ref}` brings it back for seven days.", *_note_on_predecessors(view, record)]
    linking = {view.ref(edge.source) for edge in view.links.reaching(record) if view.sees(edge.source)}
    if linking:
        notes.append(f"Links to it now dangle in: {', '.join(sorted(linking))}.")
    removal = FileChange(record.scope, record.slug, old.data, None, destroys=True)
    return Plan("deleted", old, (removal,), notes)


def _note_on_predecessors(view: View, record: Record) -> list[str]:
    earlier = view.lifetimes.superseded_by(record)
    if not earlier:
        return []
    return [f"What it superseded may be current again: {', '.join(each.ref for each in earlier)}."]

"""The one path that every write takes: plan, ask for consent, lock, compare, replace."""

from collections.abc import Callable, Sequence

from mdmem.core.errors import Refused, storage_errors
from mdmem.core.model import Record
from mdmem.core.results import Written
from mdmem.editing import notes as reply_notes
from mdmem.editing.drafts import Plan
from mdmem.freshness import verdicts
from mdmem.freshness.verdicts import Verdict
from mdmem.journal import activity
from mdmem.links import coherence
from mdmem.rules import trust
from mdmem.store.changes import Change
from mdmem.workspace.view import View


@storage_errors()
def write(view: View, make_plan: Callable[[], Plan], notes: Sequence[str] = ()) -> Written:
    """Calls `make_plan`, writes the plan's files under the store's lock, and returns the reply for the caller.

    If another process changed those files first, `make_plan` is called again. An error of the operating system is
    raised as a `StorageError`, so a caller with many writes can report one and go on.
    """
    # Planned before locking, because the lock is a file in the store and a refusal must leave nothing behind.
    plan = make_plan()
    change = _permitted(view, plan)
    with change.locked(left_out=view.sharing.sparse.files):
        if change.outdated():
            view.reread(change)
            plan = make_plan()
            change = _permitted(view, plan)
        for memory in plan.vouched:
            trust.vouch_for(view.root, memory)  # First, so that no hook finds the rule untrusted.
        change.apply()
    view.reread(change)
    if plan.moved_from:
        activity.note_move(view.root, plan.moved_from, plan.memory.record.ref)
        view.finds.note(plan.memory.record.ref)  # Under its new name it must not pass for never used.
    return _result(view, plan, [*notes, *plan.notes])


def _permitted(view: View, plan: Plan) -> Change:
    """The plan's change. Raises if the caller may not make it."""
    view.sharing.sparse.refuse_used_slugs(plan.files)
    change = Change(view.layout, plan.files)
    if change.touches_global:
        if view.settings.damage:
            raise Refused(f"Global memory cannot be changed until your settings are repaired. {view.settings.damage}")
        view.caller.consent(change)
    return change


def _result(view: View, plan: Plan, notes: list[str]) -> Written:
    """The reply to a write that has been carried out, with notes on the memory's place among the others."""
    record = plan.memory.record
    verdict = None
    similar: list[Record] = []
    if plan.outcome in ("stored", "updated"):
        notes += reply_notes.on_links(view, record)
    if plan.outcome == "stored":
        # Its anchors were taken from the code a moment ago, and whatever was wrong or unchecked has a note.
        # So without a note, only its header can speak against it.
        if not plan.notes:
            verdict = _verdict_when_sound(record)
        if record.scope == "project":
            notes += view.sharing.notes()
        similar = coherence.similar(view, view.lifetimes, plan.memory)
        notes += reply_notes.on_similar(view, record, similar)
    similar_refs = [view.ref(each) for each in similar]
    return Written(**view.whole(plan.memory, verdict), outcome=plan.outcome, notes=notes, similar=similar_refs)


def _verdict_when_sound(record: Record) -> Verdict:
    from mdmem.freshness import fingerprint  # Slow to import, and only a write of text needs it.

    checked = sum(each.checked or 0 for each in fingerprint.all_of(record))
    return verdicts.verdict(verdicts.from_header(record, is_old=False), checked)

"""The one path that every write takes: plan, consent, lock, compare, replace."""

from collections.abc import Callable, Sequence

from mdmem.errors import Refused
from mdmem.freshness import verdicts
from mdmem.model import Written
from mdmem.operations.access import Access
from mdmem.operations.plans import Plan
from mdmem.operations.workspace import Workspace
from mdmem.store.changes import GITIGNORE, Change


def write(access: Access, make_plan: Callable[[], Plan], notes: Sequence[str] = ()) -> Written:
    workspace = access.workspace
    with workspace.current():
        # Planned before locking, because the lock is a file in the store and a refusal must leave nothing behind.
        plan = make_plan()
        change = _permitted(access, plan)
        with change.locked():
            if change.outdated():  # Another process got in first: build on what it wrote.
                workspace.applied(change)
                plan = make_plan()
                change = _permitted(access, plan)
            change.apply()
        workspace.applied(change)
        notes = [*notes, *plan.notes]
        if plan.outcome == "stored" and plan.memory.record.scope == "project":
            notes += ignored_store_notes(workspace)
        # A new memory's anchors were taken from the code a moment ago.
        verdict = verdicts.verdict(verdicts.from_header(plan.memory.record, is_old=False))
        return Written(
            **access.whole(plan.memory, verdict if plan.outcome == "stored" else None),
            outcome=plan.outcome,
            notes=list(notes),
        )


def ignored_store_notes(workspace: Workspace) -> list[str]:
    if not (rule := workspace.ignore_rule()):
        return []
    lines = ", ".join(f"`{line}`" for line in GITIGNORE.split())
    ours = rule.rpartition(":")[0].endswith(".openmemory/.gitignore")
    fix = f"replace that file's contents with the lines {lines}" if ours else "remove that rule"
    return [f"Git ignores project memories ({rule}), so they will not be shared. To commit them, {fix}."]


def _permitted(access: Access, plan: Plan) -> Change:
    change = Change(access.workspace.layout, plan.files)
    if change.touches_global:
        if damage := access.workspace.settings.damage:
            raise Refused(f"Global memory cannot be changed until your settings are repaired. {damage}")
        access.caller.consent(change)
    return change

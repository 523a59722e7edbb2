"""What is wrong in a store apart from freshness: its files, rules, links, imports and duplicates."""

from typing import NamedTuple

from mdmem.core.model import Problem, Record
from mdmem.core.refs import Scope
from mdmem.links import coherence
from mdmem.rules import directives
from mdmem.workspace.view import View


class StoreProblems(NamedTuple):
    """The problems, and the refs of each group of memories that say much the same."""

    problems: list[Problem]
    duplicates: list[list[str]]


def find(view: View, scope: Scope | None = None, named: Record | None = None) -> StoreProblems:
    """The problems of the whole store, of one scope, or of one memory."""

    def was_asked_for(records: list[Record]) -> bool:
        if named:
            return named in records
        return any(view.sees(record, scope) for record in records)

    if named:
        problems = view.catalog.problems([named], skipped=False)
    else:
        problems = view.problems(scope) + view.settings.problems
        if scope in (None, "project"):
            problems += view.sharing.hidden_memories()
    for fault in directives.faults(view):
        if fault.record.readable and was_asked_for([fault.record]):  # An unreadable file is a problem already.
            problems.append(fault.problem)
    for clash in coherence.clashes(view, view.lifetimes):
        if was_asked_for(clash.records):
            problems.append(clash.as_problem(view))
    imported = [record for record in ([named] if named else view.in_use(scope)) if "imported" in record.fields]
    if imported:
        from mdmem.exchange import drift  # Slow to import, and most stores have no use for it.

        problems += drift.problems(view, sorted(imported, key=lambda record: (record.slug, record.scope)))
    groups = [group for group in coherence.duplicate_groups(view, view.lifetimes) if was_asked_for(group)]
    return StoreProblems(problems, [[view.ref(record) for record in group] for group in groups])

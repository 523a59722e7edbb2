"""`review`: finding the memories that a person should look at, and fixing, confirming or archiving each."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Literal, NamedTuple, get_args

from mdmem.core.errors import InvalidInput
from mdmem.core.model import CURRENT, STANDING_TYPES, Finding, Fix, Record
from mdmem.core.refs import SCOPES, Scope
from mdmem.core.results import CodeChange, Summary, Written
from mdmem.core.text import count
from mdmem.editing import delete, update
from mdmem.editing.drafts import Plan
from mdmem.editing.writer import write
from mdmem.freshness import verdicts
from mdmem.freshness.verdicts import Verdict
from mdmem.journal import activity
from mdmem.links import coherence
from mdmem.links.link_index import name_from
from mdmem.workspace.view import View

ReasonKind = Literal["broken", "expired", "tie", "contradiction", "changed", "edited", "old", "duplicate", "unused"]
REASONS: tuple[ReasonKind, ...] = get_args(ReasonKind)  # The most pressing first.
# The freshness levels and kinds of clash that call for a review. Others, such as `unknown`, do not.
_AS_REASON: dict[str, ReasonKind] = {kind: kind for kind in REASONS}
_MOST_NAMED = 11  # Of a group of memories that clash, or that are alike.


@dataclass(frozen=True)
class Reason:
    """One reason to review a memory."""

    kind: ReasonKind
    detail: str
    said: str | None  # The memory's own sentence that is in doubt.
    others: list[str]  # The memories that it clashes with, or is much like.
    fix: Fix | None = None


@dataclass(frozen=True, kw_only=True)
class Concern(Summary):
    """A memory that a person should look at, with its text and the reasons, of which the most pressing is first.

    `changes` are the edits to its code, if those were asked for.
    """

    content: str
    reasons: list[Reason]
    changes: list[CodeChange] | None = None


class Case(NamedTuple):
    """A memory that needs review: its `record` in the store, and the `concern` that is shown to the person."""

    record: Record
    concern: Concern


def concerns(view: View, scope: Scope | None = None, *, changes: bool = False) -> list[Concern]:
    """The memories that a person should look at, the most pressing first."""
    return [case.concern for case in cases(view, scope, changes=changes)]


def cases(view: View, scope: Scope | None, *, changes: bool = False) -> list[Case]:
    """The memories that a person should look at, each with its record and the reasons.

    With `changes`, which takes longer, an edit to a memory's code is a reason too.
    """
    lifetimes = view.lifetimes
    records = [each for each in view.visible(scope) if each.readable and lifetimes.state(each) in (*CURRENT, "expired")]
    between_memories = _reasons_between_memories(view)
    used = _used_refs(view)
    judged = view.with_verdicts(records)
    edits: list[list[CodeChange] | None] = [None] * len(judged)
    if changes:
        edits = [each.found for each in view.changes.of(judged, pace=view.caller.progress("Comparing"))]
    found = []
    for (record, verdict), own_edits in zip(judged, edits, strict=True):
        reasons = _freshness_reasons(verdict) + between_memories[record.ref]
        if own_edits:
            reasons.append(Reason("edited", "its code has changed since it was written", said=None, others=[]))
        if record.ref not in used:
            reasons += _disuse_reasons(record, view.settings.stale_age_days)
        if reasons:
            reasons.sort(key=_rank)
            content = view.catalog.content(record) or ""
            concern = Concern(**view.summary(record, verdict), content=content, reasons=reasons, changes=own_edits)
            found.append(Case(record, concern))
    return sorted(found, key=lambda case: (_rank(case.concern.reasons[0]), -case.record.importance, case.record.ref))


def repair(view: View, concern: Concern) -> Written:
    """Applies all the fixes of a memory under review. Raises `Conflict` if it has changed since it was shown.

    One fix may reword what the next would find, so each is taken from the memory as the last one left it.
    """
    result = None
    for shown in (finding for finding in concern.findings if finding.fix):
        latest = result or concern
        finding = next((each for each in latest.findings if _is_same_repair(each, shown)), None)
        if finding and finding.fix:
            result = _apply(view, concern.ref, finding.fix, latest.revision)
    if result is None:
        raise InvalidInput(f"{concern.ref} has no certain fix. Edit it instead.")
    return result


def _is_same_repair(finding: Finding, shown: Finding) -> bool:
    return (finding.kind, finding.reference, finding.now) == (shown.kind, shown.reference, shown.now)


def _apply(view: View, ref: str, fix: Fix, revision: str) -> Written:
    header = {key: value for key, value in fix.items() if key not in ("find", "replace")}
    edit = update.Edit(header, find=fix["find"], replace=fix["replace"], revision=revision)
    return write(view, lambda: update.plan(view, view.find(ref), edit))


def confirm(view: View, concern: Concern) -> Written:
    """Records a person's answer that a memory under review is still true.

    Unlike a plain confirm, this also lifts an expiry that has passed, and links the memory to those that it is much
    like, so that it does not come up again for the same reasons.
    """

    def make_plan() -> Plan:
        record = view.find(concern.ref)
        header: dict[str, object] = {}
        if record.expired(date.today().isoformat()):
            header["expires"] = None
        links = _links_to_duplicates(view, record, concern)
        if links:
            header["related"] = [*record.related, *links]
        return update.plan(view, record, update.Edit(header, confirm=True, revision=concern.revision))

    return write(view, make_plan)


def archive(view: View, concern: Concern) -> Written:
    """Archives a memory under review. Raises `Conflict` if the memory has changed since it was shown."""
    return delete.delete(view, concern.ref, scope=None, mode="archive", revision=concern.revision)


def _links_to_duplicates(view: View, record: Record, concern: Concern) -> list[str]:
    names = []
    for reason in concern.reasons:
        if reason.kind != "duplicate":
            continue
        for ref in reason.others:
            duplicate = view.find(ref)
            # A link to a narrower scope would mean nothing in another project, or once the session is swept.
            if SCOPES.index(duplicate.scope) >= SCOPES.index(record.scope):
                names.append(name_from(record, duplicate))
    return names


def _rank(reason: Reason) -> int:
    return REASONS.index(reason.kind)


def _freshness_reasons(verdict: Verdict) -> list[Reason]:
    reasons = []
    for finding in verdict.findings:
        kind = _AS_REASON.get(verdicts.LEVEL_OF[finding.kind])
        if kind:
            reasons.append(Reason(kind, finding.detail, said=finding.said, others=[], fix=finding.fix))
    return reasons


def _disuse_reasons(record: Record, stale_age_days: int) -> list[Reason]:
    """The reason `unused` for a memory that was never used, if it is old enough for that to mean something."""
    # Uses are counted by project, so they say nothing of a global memory.
    if record.scope != "project" or record.type in STANDING_TYPES:
        return []
    age = verdicts.age(record)
    if age <= stale_age_days:
        return []
    detail = f"written {count(age, 'day')} ago, and never opened, found or recalled here"
    return [Reason("unused", detail, said=None, others=[])]


def _reasons_between_memories(view: View) -> defaultdict[str, list[Reason]]:
    """The ties, contradictions and duplicates that each memory is part of, by its ref."""
    reasons: defaultdict[str, list[Reason]] = defaultdict(list)
    for clash in coherence.clashes(view, view.lifetimes):
        kind = _AS_REASON.get(clash.kind)
        if kind is None:
            continue
        for record in clash.records:
            others = [view.ref(other) for other in clash.records[:_MOST_NAMED] if other is not record]
            reasons[record.ref].append(Reason(kind, clash.explanation, said=None, others=others))
    for group in coherence.duplicate_groups(view, view.lifetimes):
        for record in group:
            alike = [other for other in group[:_MOST_NAMED] if other is not record]
            detail = "much like " + "; ".join(f"{view.ref(other)} ('{other.title}')" for other in alike)
            others = [view.ref(other) for other in alike]
            reasons[record.ref].append(Reason("duplicate", detail, said=None, others=others))
    return reasons


def _used_refs(view: View) -> set[str]:
    """The memories that were opened, found or recalled in this project. A briefing or a title line is no use."""
    used = {*view.uses.counts(), *view.finds.counts()}
    for entry in activity.read(view.root):
        if entry.action not in ("briefed", "named"):
            used.update(memory["ref"] for memory in entry.memories)
    return used

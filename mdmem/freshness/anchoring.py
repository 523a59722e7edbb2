"""The anchors that a write records, and what its reply says of the code.

They come from the working tree, since the work that a memory describes is rarely committed yet.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from mdmem.core.text import one_line
from mdmem.freshness import cautions, fingerprint, kinds, swaps, titles
from mdmem.freshness.anchors import FINGERPRINT, SUPPORT, SUPPORTS, TITLE, UNREAD, Anchor, Failure, unread_files
from mdmem.freshness.baselines import Baseline, baseline_of
from mdmem.freshness.changes import seen
from mdmem.freshness.changes.finder import Finder
from mdmem.freshness.claims.mentions import MOST_CHARS
from mdmem.freshness.code.gaps import Gap
from mdmem.freshness.failures import outcome_of, statements_in
from mdmem.freshness.fingerprint import Fingerprint
from mdmem.freshness.kinds import unread
from mdmem.freshness.kinds.places import paths
from mdmem.freshness.line_history import LineHistory
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.snapshot import Snapshot
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.syntax import secrets

_MOST_BYTES = 32 * 1024  # Half of what a header may hold.
_BYTES_AROUND = 10  # The quotes, indent and line end of one anchor.
_MOST_GAPS = 3
_MOST_NAMED = 8
_OUR_KINDS = (*kinds.KINDS, FINGERPRINT, TITLE, UNREAD)


class Anchored(NamedTuple):
    """The result of anchoring a memory.

    `anchors` are the new lines for that key of its header, or None to leave the key out. `notes` go in the reply to the
    writer. `overridden` are the references to add to the header's `ignore` list.
    """

    anchors: list[str] | None
    notes: list[str]
    overridden: Sequence[str] = ()


def anew(code: Finder, new: ParsedMemory, old: ParsedMemory | None, *, confirm: bool = False) -> Anchored:
    """Anchors for a whole new text, or for one that its writer confirms.

    What was provably wrong, and is still said, keeps its anchor and so its verdict. Only `confirm` overrides that.
    """
    snapshot = code.snapshot
    tree = snapshot.working
    found = kinds.find(new.claims, tree)
    baseline = _baseline(snapshot, old) if old else Baseline([])
    failing = _failing_from_before(snapshot, new, baseline)
    # An anchor that cannot be checked stays too, so that a namesake in some readable file does not replace it.
    kept = [each for each in failing if each.is_unread or (_is_broken(each) and not confirm)]
    if old and not confirm:
        kept += _wrong_corrections(snapshot, new, old, baseline)
    taken = {_subject_of(each.claimed.anchor) for each in kept}
    anchors = [*(each.claimed.anchor for each in kept), *(each for each in found if _subject_of(each) not in taken)]

    is_anchored_already = old is not None and new.digest == old.digest and old.fingerprint is not None
    gaps = [] if is_anchored_already and old and not unread_files(old.record) else _gaps(snapshot, new, anchors)
    notes = _unread_notes(snapshot, gaps, has_kept=any(each.is_unread for each in kept))
    contradicted = _contradicted(snapshot, new)
    dropped = [each for each in failing if each not in kept]
    given_up = _given_up([*contradicted, *dropped] if confirm else dropped, anchors, new)
    if confirm and given_up:
        notes.append(f"Added to `ignore`, and so no longer checked: {_listed(given_up)}.")
    elif given_up:
        notes.append(f"No longer checked, because not true of the code now: {_listed(given_up)}.")
    if contradicted and not confirm:
        notes.append(_on_contradictions(contradicted))
    absent = [] if gaps or confirm else _not_found(snapshot, new, anchors)
    notes += _on_absent(absent)
    if not (confirm or contradicted or kept):
        notes += _cautions(snapshot, new, anchors)
    is_complete = not (contradicted or absent or gaps or kept or new.ignored)
    marks = _unread_marks(gaps)
    if old and not confirm:
        marks += titles.kept(new, old, tree)
    anchored = _written([*anchors, *marks], seen.now(code, new, anchors), new, notes, is_complete=is_complete)
    return anchored._replace(overridden=given_up) if confirm else anchored


def extended(code: Finder, new: ParsedMemory, old: ParsedMemory) -> Anchored:
    """Works out a memory's anchors after an edit to a part of its text.

    What the text still says keeps its anchors, so that an unrelated edit clears no warning.
    """
    snapshot = code.snapshot
    baseline = _baseline(snapshot, old)
    old_marks = []
    if baseline.is_missing or baseline.gaps:
        old_marks = [Anchor(UNREAD, path) for path in unread_files(old.record)]
    if baseline.is_missing and not old_marks:
        return Anchored(None, [])
    if baseline.gaps and not old_marks:  # With no new fingerprint, history is asked again once it can be read.
        return Anchored(old.record.anchors, _unread_notes(snapshot, baseline.gaps))

    found = kinds.find(new.claims, snapshot.working)
    swapped = [each.claimed.anchor for each in _wrong_corrections(snapshot, new, old, baseline)]
    anchors = [*_not_replaced(baseline, found, new, snapshot), *swapped, *found]
    gaps = _gaps(snapshot, new, anchors)
    notes = _unread_notes(snapshot, gaps)
    contradicted = _contradicted(snapshot, new)
    if contradicted:
        notes.append(_on_contradictions(contradicted))
    absent = [] if gaps else _not_found(snapshot, new, anchors)
    said_before = f"{old.record.title}\n{old.document.content}"
    notes += _on_absent([reference for reference in absent if reference not in said_before])
    if not (contradicted or swapped):
        notes += _cautions(snapshot, new, anchors, said_before)

    anchors += [*old_marks, *_unread_marks(gaps)]
    if not anchors and old.record.anchors is None:
        return Anchored(None, notes)
    is_complete = not (contradicted or absent or gaps or new.ignored)
    versions = seen.after_edit(code, old, new, anchors)
    anchors += titles.kept(new, old, snapshot.working)
    return _written(anchors, versions, new, notes, is_complete=is_complete)


def _baseline(snapshot: Snapshot, memory: ParsedMemory) -> Baseline:
    return baseline_of(memory, snapshot, LineHistory(snapshot, [memory]))


def _wrong_corrections(snapshot: Snapshot, new: ParsedMemory, old: ParsedMemory, baseline: Baseline) -> list[Failure]:
    anchors = [each.anchor for each in baseline.claimed]
    failures = swaps.wrong_corrections(new, anchors, [old.digest], snapshot.working)
    return [each for each in failures if each.fault.reference not in new.ignored]


def _failing_from_before(snapshot: Snapshot, new: ParsedMemory, baseline: Baseline) -> list[Failure]:
    """The failures of those old anchors that the new text still stands behind."""
    anchors = [each.anchor for each in baseline.claimed]
    failures = []
    for each in kinds.claimed(anchors, new.claims):
        fault = kinds.check(each, new.claims, snapshot.working)
        if fault and fault.reference not in new.ignored:
            failures.append(Failure(each, fault))
    return failures


def _not_replaced(baseline: Baseline, found: list[Anchor], new: ParsedMemory, snapshot: Snapshot) -> list[Anchor]:
    """The old anchors that a new text still stands behind, less those that hold and have just been found again."""
    subjects = {_subject_of(anchor) for anchor in found}
    earlier = partial(snapshot.when_written, new.record)
    kept = []
    for each in kinds.claimed([each.anchor for each in baseline.claimed], new.claims):
        is_found_again = each.anchor.kind in SUPPORTS or _subject_of(each.anchor) in subjects
        if not is_found_again or kinds.check(each, new.claims, snapshot.working, earlier):
            kept.append(each.anchor)
    return kept


def _contradicted(snapshot: Snapshot, memory: ParsedMemory) -> list[Failure]:
    outcome = outcome_of(
        [], memory.claims, snapshot.working, ignored=memory.ignored, is_about_today=not memory.is_for_later
    )
    return outcome.failures


def _not_found(snapshot: Snapshot, memory: ParsedMemory, anchors: list[Anchor]) -> list[str]:
    """The references that are nowhere in the project. A typo would otherwise leave a memory fresh for ever."""
    if snapshot.refusal:
        return []
    mentions = kinds.not_found(memory.claims, anchors, snapshot.working)
    return [text for text in dict.fromkeys(mention.text for mention in mentions) if text not in memory.ignored]


def _cautions(snapshot: Snapshot, memory: ParsedMemory, anchors: list[Anchor], said_before: str = "") -> list[str]:
    if snapshot.refusal or memory.is_for_later:
        return []
    claimed = [each for each in kinds.claimed(anchors, memory.claims) if each.anchor.name not in memory.ignored]
    return cautions.of(claimed, memory.claims, snapshot.working, said_before=said_before)


def _given_up(failures: list[Failure], anchors: list[Anchor], memory: ParsedMemory) -> list[str]:
    """The references of those failures that are provable, or that no new anchor takes over."""
    still_checked = {each.mention.text for each in kinds.claimed(anchors, memory.claims)}
    given_up = [each for each in failures if _is_broken(each) or each.claimed.mention.text not in still_checked]
    return list(dict.fromkeys(each.fault.reference for each in given_up))


def _is_broken(failure: Failure) -> bool:
    return LEVEL_OF[failure.fault.kind] == "broken"


def _subject_of(anchor: Anchor) -> tuple[str, str]:
    """What an anchor is about, wherever that is and whatever its value."""
    if anchor.kind == SUPPORT:
        return anchor.kind, anchor.value
    return anchor.kind, anchor.name or anchor.value or anchor.file


def _gaps(snapshot: Snapshot, memory: ParsedMemory, anchors: list[Anchor]) -> list[Gap]:
    """What could not be read, and may have kept a reference from getting an anchor."""
    if snapshot.refusal:  # Without git, some folders are not listed.
        anchored = {each.mention for each in kinds.claimed(anchors, memory.claims)}
        if any(paths.is_unmistakable(path) and path not in anchored for path in memory.claims.paths):
            return [snapshot.refusal]
    return unread.hiding_references(memory.claims, anchors, snapshot.working)[:_MOST_GAPS]


def _unread_marks(gaps: list[Gap]) -> list[Anchor]:
    return [Anchor(UNREAD, gap.path) for gap in gaps]


def _unread_notes(snapshot: Snapshot, gaps: Sequence[Gap], *, has_kept: bool = False) -> list[str]:
    if snapshot.refusal:
        return [f"Not checked against the code, because {snapshot.refusal}"]
    notes = [f"Not all of it was checked, because {gap}." for gap in gaps]
    if has_kept:
        notes.append("What it says of code that cannot be read was not checked, and keeps its anchors.")
    return notes


def _on_contradictions(failures: list[Failure]) -> str:
    references = _listed(failure.fault.reference for failure in failures)
    return f"The code contradicts what it says of {references}. Correct that, or confirm it if it holds all the same."


def _on_absent(references: list[str]) -> list[str]:
    return [f"Not found in the project, so not checked: {_listed(references)}."] if references else []


def _listed(references: Iterable[str]) -> str:
    shown = [one_line(reference, 80) for reference in references]
    if len(shown) > _MOST_NAMED:
        return f"{', '.join(shown[:_MOST_NAMED])} and {len(shown) - _MOST_NAMED} more"
    return ", ".join(shown)


def _written(
    anchors: list[Anchor], versions: list[Anchor], memory: ParsedMemory, notes: list[str], *, is_complete: bool
) -> Anchored:
    """The anchors as a header has them. `is_complete` says that they account for all that the text says of code."""
    # A value is copied from the code only where the text states it, but that text may have been stored unmasked.
    safe = [each for each in dict.fromkeys(anchors) if str(each).isprintable() and not secrets.holds_one(str(each))]
    fitting = _fitting(safe)
    if len(fitting) < len(safe):
        notes = [*notes, f"Only its first {len(fitting)} references are checked. Split it into smaller memories."]
    elif fitting and len(memory.document.content) > MOST_CHARS:
        notes = [*notes, f"Only its first {MOST_CHARS:,} characters are checked. Split it into smaller memories."]

    lines = {line for line in memory.record.anchors or () if line.partition(":")[0] not in _OUR_KINDS}
    lines |= {str(anchor) for anchor in fitting if anchor.kind not in fingerprint.KINDS}
    if not (fitting or versions):
        return Anchored(sorted(lines), notes)
    checked = len(statements_in(kinds.claimed(fitting, memory.claims))) if is_complete else None
    packed = [anchor for anchor in (*fitting, *versions) if anchor.kind in fingerprint.KINDS]
    return Anchored(sorted({*lines, str(Fingerprint(memory.digest, checked, packed))}), notes)


def _fitting(anchors: list[Anchor]) -> list[Anchor]:
    """As many of the first anchors as a header has room for."""
    room = _MOST_BYTES
    for number, anchor in enumerate(anchors):
        room -= len(str(anchor).encode()) + _BYTES_AROUND
        if room <= 0:
            return anchors[:number]
    return anchors

"""Finishing the verdicts of memories that an agent was given unchecked, and telling it of those that are wrong."""

from collections.abc import Sequence

from mdmem.core.model import Record
from mdmem.core.text import count
from mdmem.freshness.verdicts import Verdict
from mdmem.recall import entries, files
from mdmem.recall.fence import inert
from mdmem.recall.headlines import headline, warning
from mdmem.recall.notes import Note
from mdmem.workspace.view import View

_BROKEN = (
    "Now checked: the code contradicts these memories\n"
    "Do not rely on them. Correct each with memory_update (or archive it)."
)
_DOUBTFUL = "Now checked: these memories may be out of date"
_MOST_IN_FULL = 5
_MOST_NAMED = 20  # Of each sort. A host would cut off many more.
_SHOWN_AT_ONCE = ("marked-stale", "expired", "old")  # These findings do not wait for a look at the code, or say little.


def records_of(view: View, refs: Sequence[str]) -> list[Record]:
    """Those of some memories that still exist and are in force."""
    return view.in_force(filter(None, map(view.catalog.findable.get, refs)))


def in_doubt(view: View, refs: Sequence[str]) -> list[tuple[Record, Verdict]]:
    """Those of some memories that the code does not bear out, with their verdicts."""
    judged = view.with_verdicts(records_of(view, refs))
    return [pair for pair in judged if any(finding.kind not in _SHOWN_AT_ONCE for finding in pair[1].findings)]


def notes(view: View, refs: Sequence[str]) -> list[Note]:
    """A note on each of some memories that is in doubt as the code is now."""
    broken: list[Note] = []
    others: list[Note] = []
    for record, verdict in in_doubt(view, refs):
        ref = view.ref(record)
        briefly = f"- {inert(ref, 300)} [{warning(verdict)}]"
        if verdict.proofs:
            is_in_full = len(broken) < _MOST_IN_FULL and not record.branch
            text = files.what_is_wrong(view, record, verdict.proofs) if is_in_full else briefly
            keys = [entries.finding_key(record, finding) for finding in verdict.proofs]
            broken.append(Note(_BROKEN, text, keys, "broken", ref, verdict.proofs[0].detail))
        else:
            finding = verdict.findings[0]
            text = headline(view, record, verdict) if len(others) < _MOST_IN_FULL else briefly
            others.append(Note(_DOUBTFUL, text, [entries.finding_key(record, finding)], "warned", ref, finding.detail))
    return [*_first_and_count(broken), *_first_and_count(others)]


def _first_and_count(found: list[Note]) -> list[Note]:
    rest = found[_MOST_NAMED:]
    if not rest:
        return found
    line = f"{count(len(rest), 'more memory')}: use memory_check."
    return [*found[:_MOST_NAMED], Note(rest[0].heading, line, [], "", "", "")]

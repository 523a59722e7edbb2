"""Finding the memories that may have gone wrong: those with a warning, and those whose code was edited."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from mdmem.core import places
from mdmem.core.model import CURRENT, Finding, Freshness, Record
from mdmem.core.pace import Pace
from mdmem.core.refs import Scope
from mdmem.core.results import CodeChange, Summary
from mdmem.core.text import count
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.search import listing
from mdmem.workspace.view import View

SPOKEN_AGAINST_BY_CODE: tuple[Freshness, ...] = ("broken", "changed")
_DOUBTFUL: tuple[Freshness, ...] = (*SPOKEN_AGAINST_BY_CODE, "expired", "old")


@dataclass(frozen=True, kw_only=True)
class Doubt(Summary):
    """A memory that may have gone wrong, with its text and the edits to the code that bear on it."""

    content: str
    changes: list[CodeChange]
    changes_unknown: str | None

    @property
    def code_findings(self) -> list[Finding]:
        """The findings that come from the code, rather than from the memory's dates or status."""
        grave = [finding for finding in self.findings if LEVEL_OF[finding.kind] in SPOKEN_AGAINST_BY_CODE]
        return [finding for finding in grave if finding.kind != "marked-stale"]

    @property
    def digest(self) -> str:
        """A digest of this revision of the memory and of the evidence against it.

        It leaves out line numbers, commits and the memory's age, which change while the question stays the same.
        """
        findings = [(finding.kind, finding.reference, finding.now) for finding in self.code_findings]
        changes = sorted((change.path, change.diff) for change in self.changes)
        return places.digest(self.ref, self.revision, findings, changes)


class Survey(NamedTuple):
    """The memories in doubt, the likeliest to be wrong first, and `notes` on what could not be looked at."""

    doubts: list[Doubt]
    notes: list[str]


def survey(view: View, candidates: Iterable[Record]) -> Survey:
    """Finds which of some memories are in doubt. Only those that are in force, or have expired, count."""
    lifetimes = view.lifetimes
    records = [each for each in candidates if each.readable and lifetimes.state(each) in (*CURRENT, "expired")]
    doubts = []
    scores = {}
    unknown: Counter[str] = Counter()
    judged = view.with_verdicts(records)
    edits = view.changes.of(judged, pace=view.caller.progress("Comparing"))
    for (record, verdict), changes in zip(judged, edits, strict=True):
        if changes.unknown:
            unknown[changes.unknown] += 1
        if verdict.freshness not in _DOUBTFUL and not changes.found:
            continue
        doubt = Doubt(
            **view.summary(record, verdict),
            content=view.catalog.content(record) or "",
            changes=changes.found,
            changes_unknown=changes.unknown,
        )
        doubts.append(doubt)
        scores[doubt.ref] = 0 if doubt.freshness == "broken" else changes.score  # No edit adds to a proof.
    doubts.sort(key=lambda doubt: (_rank(doubt), -scores[doubt.ref], -doubt.importance, doubt.ref))
    notes = [
        f"For {count(number, 'memory')}, edits to the code could not be looked for: {reason}."
        for reason, number in unknown.most_common(3)
    ]
    return Survey(doubts, notes)


def only_edited(view: View, scope: Scope | None = None, pace: Pace = iter) -> list[tuple[Record, str]]:
    """The memories in use that the code does not speak against, but whose code was edited, each with its search mark.

    Marks are cached, so this is far quicker than a `survey`. It finds only the edits in a memory's own files.
    """
    judged = view.with_verdicts(listing.in_order(view.in_use(scope), "importance"))
    records = [record for record, verdict in judged if verdict.freshness not in SPOKEN_AGAINST_BY_CODE]
    marks = view.changes.marks(records, pace)
    return [(record, mark) for record, mark in zip(records, marks, strict=True) if mark]


def _rank(doubt: Doubt) -> int:
    """How likely a memory is to be wrong, where 0 is the likeliest. What the code shows counts for more than a date."""
    signs = [
        doubt.freshness == "broken",
        doubt.freshness == "changed",
        bool(doubt.changes),
        doubt.freshness == "expired",
    ]
    return signs.index(True) if any(signs) else len(signs)

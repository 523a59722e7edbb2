"""Finding the edits that bear on a memory, and making the best of them ready to show."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from mdmem.core.model import Finding, Record
from mdmem.core.results import Changes, CodeChange
from mdmem.freshness.changes import commits, edits, excerpts, pieces, settled
from mdmem.freshness.changes.comparison import Comparison, FileChange, is_generated
from mdmem.freshness.changes.copies import Copies
from mdmem.freshness.changes.edits import Row
from mdmem.freshness.changes.excerpts import Excerpt
from mdmem.freshness.changes.recent_work import RecentWork
from mdmem.freshness.changes.relevance import Relevance, Scored
from mdmem.freshness.changes.starts import Starts
from mdmem.freshness.changes.topic import Topic
from mdmem.freshness.changes.versions import CannotTell, Start, Versions
from mdmem.freshness.code.gaps import CannotRead
from mdmem.freshness.line_history import LineHistory
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.snapshot import Snapshot

_MOST_SHOWN = 3
_MOST_OTHER_FILES = 6  # That are parsed, beside a memory's own.
_DIFF_CHARS = 1180  # Of all the diffs and their places, which leaves room for the commits' subjects.
_SAME_FILE_AGAIN = 0.8
_LEAST_SHARE_OF_BEST = 0.3
_COMPARISONS_KEPT = 4


class Finder:
    """Access to the changes of a batch of memories. Those with the same start share the work."""

    def __init__(
        self,
        snapshot: Snapshot,
        memories: Sequence[ParsedMemory],
        copies: Copies,
        saved_at: Callable[[Record], int],
        recent_work: RecentWork,
    ) -> None:
        self.recent_work = recent_work
        self.snapshot = snapshot
        self.versions = Versions(snapshot)
        self.copies = copies
        self._line_history = LineHistory(snapshot, memories)
        self.starts = Starts(self.versions, self._line_history, copies, saved_at)
        self._comparisons: list[Comparison] = []

    def topic(self, memory: ParsedMemory, findings: Sequence[Finding] = ()) -> Topic:
        """What a memory is about. If its header does not say, the code as it was or as it is tells."""
        tree = self.snapshot.working
        anchors = memory.anchors
        if memory.fingerprint is None:
            from mdmem.freshness import kinds  # Slow to import, and an anchored memory does without.
            from mdmem.freshness.baselines import baseline_of

            anchors = [each.anchor for each in baseline_of(memory, self.snapshot, self._line_history).claimed]
            if not anchors and memory.claims.may_refer_to_code:
                anchors = kinds.find(memory.claims, tree)
        return Topic(memory.claims.sentences, anchors, tree.listing, findings)

    def comparison(self, start: Start) -> Comparison:
        """The comparison of the working tree with a start."""
        for comparison in self._comparisons:
            if comparison.start == start:
                return comparison
        self._comparisons = [Comparison(self.versions, start), *self._comparisons[: _COMPARISONS_KEPT - 1]]
        return self._comparisons[0]


def changes_of(memory: ParsedMemory, code: Finder, findings: Sequence[Finding], base: str | None) -> Changes:
    """A memory's best changes. With a `base`, they are counted from that commit, unless the memory is newer."""
    try:
        code.versions.require_history()
        comparison = code.comparison(code.starts.of(memory, not_before=base))
        topic = code.topic(memory, findings)
        bearing = bearing_edits(topic, comparison)
        if not bearing:
            code.versions.require_own_repository(topic.own_files)
        if base:
            bearing = [scored for scored in bearing if scored.edit.path in code.versions.differing_from(base)]
        chosen = _best_of(bearing)
        return Changes(_as_changes(chosen, comparison), score=chosen[0].score if chosen else 0)
    except CannotTell as error:
        return Changes([], unknown=str(error) if memory.claims.may_refer_to_code else None)


def bearing_edits(topic: Topic, comparison: Comparison, *, within: Sequence[str] | None = None) -> list[Scored]:
    """The edits that bear on a topic, the best first: in the whole project, or only `within` some files."""
    if within is None:
        relevance = Relevance(topic, comparison.everywhere)
        own = comparison.among([*topic.files, *(finding.file for finding in topic.findings if finding.file)])
        most = _MOST_OTHER_FILES if topic.is_located else 2 * _MOST_OTHER_FILES
        others = [change for change in relevance.likeliest_files(len(own) + most) if change not in own]
        changes = [*own, *others[:most]]
    else:
        changes = comparison.among(within)
        relevance = Relevance(topic, changes)

    found: list[Scored] = []
    for change in changes:
        with suppress(CannotRead):
            for scored in _scored_edits(change, topic, relevance, comparison):
                is_new = all(scored.edit != other.edit for other in found)  # A move is met from both its ends.
                if scored.bears and is_new and not edits.has_only_moved(scored.edit, comparison):
                    found.append(scored)
    return sorted(found, key=lambda scored: (-scored.score, scored.edit.path, scored.edit.rows[0].line.number))


def _best_of(bearing: list[Scored]) -> list[Scored]:
    """The few edits to show, of some that are in order. Another file is preferred to more of the same."""
    left = [scored for scored in bearing if scored.named or scored.score >= _LEAST_SHARE_OF_BEST * bearing[0].score]
    chosen: list[Scored] = []

    def worth(scored: Scored) -> float:
        repeats = sum(other.edit.path == scored.edit.path for other in chosen)
        return scored.score * _SAME_FILE_AGAIN**repeats

    while left and len(chosen) < _MOST_SHOWN:
        chosen.append(max(left, key=worth))
        left.remove(chosen[-1])
    return chosen


def _as_changes(chosen: Sequence[Scored], comparison: Comparison) -> list[CodeChange]:
    """Some edits as they are shown, each with an excerpt and its commits."""
    shown = _excerpts(chosen)
    shown_edits = [scored.edit._replace(rows=excerpt.rows) for scored, excerpt in zip(chosen, shown, strict=True)]
    changes = []
    for scored, excerpt, makers in zip(chosen, shown, commits.makers_of(shown_edits, comparison), strict=True):
        changes.append(
            CodeChange(
                path=scored.edit.path,
                line=excerpt.line,
                definition=_enclosing(scored, excerpt.rows),
                diff=excerpt.diff,
                commits=makers.commits,
                uncommitted=makers.uncommitted,
            )
        )
    return changes


def _excerpts(chosen: Sequence[Scored]) -> list[Excerpt]:
    """An excerpt of each edit. They share the room by their scores, and the best gets what the others leave."""
    shown: list[Excerpt] = []
    room = _DIFF_CHARS - sum(len(each.edit.path) + len(each.edit.function or "") for each in chosen)
    for number in reversed(range(len(chosen))):
        share = chosen[number].score / sum(each.score for each in chosen[: number + 1])
        shown.insert(0, excerpts.of(chosen[number], int(room * share)))
        room -= len(shown[0].diff)
    return shown


def _enclosing(scored: Scored, shown: Sequence[Row]) -> str | None:
    """The name of an edit's function, or else of the innermost definition that has all the changed rows on show."""
    if scored.edit.function:
        return scored.edit.function
    lines = [row.line for row in shown if row.sign != " "]
    if scored.named and any(scored.named in line.enclosing for line in lines):
        return pieces.qualified(scored.named)
    names_by_line = [[pieces.qualified(each) for each in line.enclosing] for line in lines]
    return next((name for name in names_by_line[0] if all(name in names for names in names_by_line)), None)


def _scored_edits(change: FileChange, topic: Topic, relevance: Relevance, comparison: Comparison) -> Iterator[Scored]:
    if change.path not in topic.own_files and is_generated(comparison.versions.working(change.path)):
        return
    file = relevance.of_file(change, comparison.old_pieces(change.old_path).values())
    for edit in edits.find(comparison, change, relevance.may_bear):
        remainder = settled.remainder(edit, topic.settled)
        if remainder.changed:
            yield relevance.score(remainder, file)

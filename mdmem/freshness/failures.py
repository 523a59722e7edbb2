"""Checking one text against one tree: which of its statements fail, and how many were checked."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from mdmem.core.model import LEVELS
from mdmem.freshness import kinds
from mdmem.freshness.anchors import SUPPORTS, Claimed, Failure
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.claims.sentences import Sentence
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.verdicts import LEVEL_OF


class Outcome(NamedTuple):
    """A text's failures, one to a reference and in the order of the text; and the statements that were checked.

    `failing` are those of the statements that have a failure, also one that is not reported again.
    """

    failures: list[Failure]
    statements: set[Sentence]
    failing: set[Sentence]

    @property
    def checked(self) -> int:
        """How many statements were checked."""
        return len(self.statements)


def outcome_of(
    claimed: Sequence[Claimed],
    claims: Claims,
    tree: Tree,
    *,
    earlier: Callable[[], Tree | None] = lambda: None,
    ignored: Collection[str] = (),
    is_about_today: bool = True,
    absences: Sequence[Failure] = (),
) -> Outcome:
    """Checks a text's anchors and, if it `is_about_today`, whatever else of it the tree could contradict.

    `earlier` gives the tree from when the text was written. `ignored` are references that are not to be checked.
    `absences` are failures that the caller has found for itself.
    """
    wanted = [each for each in claimed if not _is_ignored(each, ignored)]
    contradicted = []
    if is_about_today and not tree.refusal:
        contradicted = [each for each in kinds.contradicted(claims, tree) if not _is_ignored(each.claimed, ignored)]
    passed, failed = [], []
    for each in wanted:
        fault = kinds.check(each, claims, tree, earlier)
        if fault is None:
            passed.append(each)
        else:
            failed.append(Failure(each, fault))
    # Of equally grave failures the first is reported, and only a recorded anchor can be followed through history.
    repeats = [each for each in contradicted if _is_recorded_otherwise(each, failed)]
    failed = [*absences, *(each for each in contradicted if each not in repeats), *failed, *repeats]
    failed = [each for each in failed if each.fault.reference not in ignored]
    failing = statements_in(each.claimed for each in failed if not each.is_unread)
    return Outcome(_most_telling(failed), statements_in(passed) | failing, failing)


def statements_in(claimed: Iterable[Claimed]) -> set[Sentence]:
    """The statements of a text that these anchors check.

    A sentence, the title and an item of the header's `files` list are one statement each, however many anchors they
    have.
    """
    return {each.mention.sentence for each in claimed}


def _is_ignored(each: Claimed, ignored: Collection[str]) -> bool:
    names = {each.mention.text, each.anchor.name}
    if not (each.anchor.name or each.anchor.value):
        names.add(each.anchor.file)
    return not names.isdisjoint(ignored)


def _is_recorded_otherwise(contradiction: Failure, failed: list[Failure]) -> bool:
    """Whether a recorded anchor fails in the same way but has the value as the code did: `2` for "2 seconds"."""

    def gist(failure: Failure) -> tuple[str, str, str | None]:
        return failure.claimed.anchor.name, failure.fault.kind, failure.fault.now

    alike = [each.claimed.anchor for each in failed if gist(each) == gist(contradiction)]
    return bool(alike) and contradiction.claimed.anchor not in alike


def _most_telling(failed: list[Failure]) -> list[Failure]:
    """The gravest failure of each reference. A lost support is left out where another failure explains it."""

    def gravity(failure: Failure) -> tuple[bool, int]:
        return failure.claimed.anchor.kind in SUPPORTS, LEVELS.index(LEVEL_OF[failure.fault.kind])

    kept: dict[str, Failure] = {}
    for failure in sorted(failed, key=gravity):
        repeats = failure.claimed.anchor.kind in SUPPORTS and not failure.is_unread
        if repeats and any(_explains(other, failure) for other in kept.values()):
            continue
        kept.setdefault(failure.fault.reference, failure)
    return sorted(kept.values(), key=lambda failure: (failure.claimed.mention.line, failure.claimed.mention.start))


def _explains(failure: Failure, lost_support: Failure) -> bool:
    """Whether a failure is in the same sentence as a lost support, or is the new value of the constant that gave it."""
    if failure.claimed.mention.sentence is lost_support.claimed.mention.sentence:
        return True
    anchor, support = failure.claimed.anchor, lost_support.claimed.anchor
    return failure.fault.kind == "value-changed" and (anchor.file, anchor.name) == (support.file, support.name)

"""Checking a batch of memories against a tree, down to their findings."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from mdmem.core.model import Finding, Fix
from mdmem.core.regex import lazy_regex
from mdmem.core.text import one_line
from mdmem.freshness import fingerprint, kinds, titles
from mdmem.freshness.anchors import BY_NAME_ALONE, DEFINITIONS, RECIPES, TITLE, Failure, unread_files
from mdmem.freshness.baselines import Baseline, baseline_of
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.code.gaps import REPOSITORY, Gap
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.evidence import Investigator, only_file
from mdmem.freshness.failures import Outcome, outcome_of
from mdmem.freshness.kinds import unread
from mdmem.freshness.line_history import LineHistory
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.repair import Repairer
from mdmem.freshness.snapshot import Snapshot
from mdmem.git import distances, history
from mdmem.git.repository import Git

NO_BASELINE = Finding("no-baseline", None, "it refers to code, but has no anchors or history to compare that with")

_MOST_MISTYPED = 5
_MAY_STATE_A_VALUE = lazy_regex(r"""\d|["“]|\b(?:true|false)\b""", re.IGNORECASE)


@dataclass
class Examined:
    """The result of checking one memory against the code: what failed, the findings, and the files relied on."""

    checked: int  # How many of its statements were checked.
    relied_on: set[str]  # The files that bear out what has not failed.
    baseline: Baseline = field(default_factory=lambda: Baseline([]))
    failures: list[Failure] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    code_moved_on: bool = True  # False only if it is anchored, and none of its files has changed.
    rests_on_any_file: bool = False  # As when it gives a value to something that is nowhere yet.
    mistyped: list[Mention] = field(default_factory=list)  # What it names after a correction by hand, and is nowhere.


def examine_each(
    snapshot: Snapshot, tree: Tree, memories: Sequence[ParsedMemory], aged: Collection[str]
) -> Iterator[tuple[ParsedMemory, Examined]]:
    """Checks each memory against a tree, and gives each result as soon as it is known. Those with failures come last.

    `aged` has the refs of the memories that have gone long without an update. For those it also finds out whether their
    files have changed at all.
    """
    line_history = LineHistory(snapshot, memories)
    failed = {}
    for memory in sorted(memories, key=lambda memory: memory.record.git_hash or ""):  # Each tree is then read once.
        is_aged = memory.record.ref in aged
        quick = None if is_aged else _if_plainly_holding(memory, tree)
        result = quick or _in_full(memory, tree, snapshot, line_history, is_aged=is_aged)
        if result.failures:
            failed[memory] = result
        else:
            result.findings = _unchecked_findings(memory, result)
            yield memory, result
    tree.trail = set()

    investigator = Investigator(snapshot, tree, [each for result in failed.values() for each in result.failures])
    other_branch = cache(partial(_other_branch, snapshot.git))
    for memory, result in failed.items():
        result.findings = _findings(memory, result, investigator, snapshot, tree, other_branch)
        yield memory, result


def unchecked(gaps: Iterable[Gap], failed: Iterable[Failure], line: int | None = None) -> list[Finding]:
    """Makes a "not checked" finding for each unreadable file in `gaps`, unless one of `failed` already reports it."""
    reported = {failure.fault.reference for failure in failed if failure.is_unread}
    faults = {gap.path: unread.fault(gap) for gap in gaps if gap.path not in reported}
    return [
        Finding(fault.kind, fault.reference, fault.detail, line=line, file=only_file([path]))
        for path, fault in faults.items()
    ]


def outcome_against(tree: Tree, memory: ParsedMemory, baseline: Baseline, snapshot: Snapshot) -> Outcome:
    """Which of a memory's statements are checked against a tree, and which of those fail."""
    return outcome_of(
        [*baseline.claimed, *baseline.uncommitted] if tree is snapshot.working else baseline.claimed,
        memory.claims,
        tree,
        earlier=partial(snapshot.when_written, memory.record),
        ignored=memory.ignored,
        is_about_today=not memory.is_for_later,
    )


def _if_plainly_holding(memory: ParsedMemory, tree: Tree) -> Examined | None:
    """The result in the usual case: the text is as it was anchored, and each anchor holds in its own file."""
    checked = memory.fingerprint.checked if memory.fingerprint else None
    if checked is None:
        return None
    if tree.refusal or memory.ignored or unread_files(memory.record):
        return None
    if any(anchor.kind == TITLE for anchor in memory.anchors):
        return None
    anchors = [anchor for anchor in memory.anchors if anchor.kind in kinds.KINDS]
    for anchor in anchors:
        source = tree.source(anchor.file)
        if source is None or not kinds.KINDS[anchor.kind].holds_in(anchor, source):
            return None
    return Examined(checked, relied_on={anchor.file for anchor in anchors})


def _in_full(
    memory: ParsedMemory, tree: Tree, snapshot: Snapshot, line_history: LineHistory, *, is_aged: bool
) -> Examined:
    """The result from reading a memory's text. It has no findings yet."""
    baseline = baseline_of(memory, snapshot, line_history)
    files = {each.anchor.file for each in (*baseline.claimed, *baseline.uncommitted)}
    tree.trail = set(files)
    tree.expected = lambda: (each.anchor.name for each in baseline.claimed)
    outcome = outcome_against(tree, memory, baseline, snapshot)
    result = Examined(outcome.checked, tree.trail, baseline, outcome.failures)
    if not result.failures and (of_title := titles.left_behind(memory, memory.anchors, tree)):
        result.failures = [of_title]
    tree.trail = set()
    result.rests_on_any_file = _awaits_code(memory.claims, baseline, tree)
    if _was_corrected_by_hand(memory, baseline) and not (baseline.gaps or tree.refusal):
        result.mistyped = _not_in_project(memory, baseline, tree)
        result.rests_on_any_file = True
    if is_aged and files:
        result.code_moved_on = line_history.has_any_changed(memory, files)
    return result


def _awaits_code(claims: Claims, baseline: Baseline, tree: Tree) -> bool:
    if not any(_MAY_STATE_A_VALUE.search(mention.sentence.text) for mention in claims.names):
        return False
    absent = kinds.not_found(claims, [each.anchor for each in baseline.claimed], tree)
    return any(_MAY_STATE_A_VALUE.search(mention.sentence.text) for mention in absent)


def _was_corrected_by_hand(memory: ParsedMemory, baseline: Baseline) -> bool:
    """Whether an edit by hand has taken out a reference. No reply has then warned if what replaced it is nowhere."""
    earlier = fingerprint.all_of(memory.record)
    # A fingerprint has no count if the write already warned of something, which is not to be raised again.
    if memory.fingerprint or not earlier or any(each.checked is None for each in earlier) or memory.is_for_later:
        return False
    recorded = {each for each in memory.anchors if each.kind in (*BY_NAME_ALONE, *DEFINITIONS, *RECIPES)}
    return bool(recorded - {each.anchor for each in baseline.claimed})


def _not_in_project(memory: ParsedMemory, baseline: Baseline, tree: Tree) -> list[Mention]:
    claimed = [*baseline.claimed, *baseline.uncommitted]
    known = {*memory.ignored, *(each.mention.text for each in claimed)}
    absent = kinds.not_found(memory.claims, [each.anchor for each in claimed], tree)
    return [mention for mention in absent if mention.text not in known][:_MOST_MISTYPED]


def _findings(
    memory: ParsedMemory,
    result: Examined,
    investigator: Investigator,
    snapshot: Snapshot,
    tree: Tree,
    other_branch: Callable[[str], str | None],
) -> list[Finding]:
    failures = result.failures
    findings = []
    never_true = [each for each in failures if not (each.is_unread or investigator.was_once_true(each))]
    if never_true and memory.record.git_hash and not _is_committed(snapshot, memory):
        branch = other_branch(memory.record.git_hash)
        if branch:  # It stayed behind when the branch was switched, so this is not the code that it describes.
            findings.append(_on_other_branch(branch, never_true))
            failures = [each for each in failures if each not in never_true]
    if failures:
        anchors = [each.anchor for each in result.baseline.claimed]
        fixes = Repairer(memory, anchors, failures, snapshot, tree).fixes(investigator)
        findings += [_completed(investigator.finding(each), each, fixes.get(each), memory) for each in failures]
    return findings + _unchecked_findings(memory, result)


def _completed(finding: Finding, failure: Failure, fix: Fix | None, memory: ParsedMemory) -> Finding:
    """A finding with its fix or, for whoever must correct it without one, a word on a second place to look."""
    number = None if fix else titles.repeated(failure, memory)
    if number:
        return replace(finding, detail=f"{finding.detail}; both its title and its text have {number}")
    return replace(finding, fix=fix)


def _unchecked_findings(memory: ParsedMemory, result: Examined) -> list[Finding]:
    findings = unchecked(result.baseline.gaps, result.failures)
    if result.baseline.is_missing:
        findings.append(_no_baseline(memory))
    for mention in result.mistyped:
        detail = f"`{one_line(mention.text, 80)}` is not in the project; correct that, or confirm the memory"
        findings.append(Finding("no-baseline", mention.text, detail, line=mention.line or None))
    return findings


def _on_other_branch(branch: str, failures: list[Failure]) -> Finding:
    references = ", ".join(failure.fault.reference for failure in failures)
    detail = f"written on branch {branch}; differs here: {references}"
    return Finding("other-branch", branch, detail, file=only_file(failure.path for failure in failures))


def _no_baseline(memory: ParsedMemory) -> Finding:
    paths = unread_files(memory.record)
    if not paths:
        return NO_BASELINE
    names = ", ".join("the repository" if path == REPOSITORY else path for path in paths)
    detail = f"it was written while {names} could not be read; confirm it if it holds"
    return Finding("no-baseline", None, detail, file=only_file(paths))


def _other_branch(git: Git, commit: str) -> str | None:
    """A branch that has the commit, if the current one does not."""
    if distances.commits_behind(git, [commit])[commit] is not None:
        return None
    return history.branch_with(git, commit)


def _is_committed(snapshot: Snapshot, memory: ParsedMemory) -> bool:
    head = snapshot.at("HEAD")
    return head is not None and head.blob(memory.path) is not None

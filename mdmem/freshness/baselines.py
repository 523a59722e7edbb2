"""A memory's baseline: what it claimed of the code when it was written.

That is in its anchors. What was typed by hand has none, and is looked up in the commit that it dates from.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness import fingerprint, kinds, swaps
from mdmem.freshness.anchors import SUPPORT, Anchor, Claimed, unread_files
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.code import gaps
from mdmem.freshness.code.gaps import Gap
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds import unread
from mdmem.freshness.kinds.places import paths
from mdmem.freshness.line_history import LineHistory, Origins
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.snapshot import Snapshot
from mdmem.git.repository import GitFailed

Consulted = dict[str, Tree]  # The trees that may hide a reference, by commit. The working tree's key is empty.

_MAY_STATE_A_VALUE = lazy_regex(r"(?<![\w:])\d|true|false|\"")


class Baseline(NamedTuple):
    """What a memory is checked by: the anchors that were true when it was written, and that its text still states."""

    claimed: list[Claimed]
    is_missing: bool = False  # The text refers to code, and there is nothing to compare that with.
    is_provisional: bool = False  # The next commit may change it.
    gaps: Sequence[Gap] = ()  # What could not be read, and may have kept a reference out of `claimed`.
    uncommitted: Sequence[Claimed] = ()  # What lines that are not committed yet say truly of the working tree.


def baseline_of(memory: ParsedMemory, snapshot: Snapshot, history: LineHistory) -> Baseline:
    """Finds the anchors by which to check a memory. Git's history is read only if the recorded ones may not cover its
    text.
    """
    baseline = _as_written(memory, snapshot, history)
    digests = [each.digest for each in fingerprint.all_of(memory.record)]
    if memory.fingerprint or not digests or snapshot.refusal:
        return baseline
    valued = {(each.anchor.name, each.anchor.value) for each in baseline.claimed}  # History may have supplied it.
    swapped = [each.claimed for each in swaps.wrong_corrections(memory, memory.anchors, digests, snapshot.working)]
    swapped = [each for each in swapped if (each.anchor.name, each.anchor.value) not in valued]
    return baseline._replace(claimed=[*baseline.claimed, *swapped])


def _as_written(memory: ParsedMemory, snapshot: Snapshot, history: LineHistory) -> Baseline:
    """The anchors that were true of the code when each part of the text was written."""
    record, claims = memory.record, memory.claims
    claimed = list(kinds.claimed(memory.anchors, claims))
    if unread_files(record):
        return _completed(memory, claimed, snapshot)
    if memory.fingerprint or not claims.may_refer_to_code:
        return Baseline(claimed)
    if snapshot.refusal:
        return _without_history(claims, claimed, snapshot.working, snapshot.refusal)

    has_baseline = record.anchors is not None
    consulted: Consulted = {}
    if not has_baseline and record.git_hash:
        found = _found_at(record.git_hash, memory, snapshot, consulted)
        if found is not None:
            has_baseline, claimed = True, found
    if has_baseline and _covers(claimed, claims):
        return Baseline(claimed, gaps=_hiding(claims, claimed, consulted))

    try:
        origins = history.typed_by_hand(memory)
    except GitFailed as error:
        gap = gaps.refused_by_git(f'git cannot read the history of this memory: "{error}"')
        return _without_history(claims, claimed, snapshot.working, gap)
    baseline = _with_history(memory, claimed, origins, consulted, snapshot, has_baseline=has_baseline)
    new_lines = history.uncommitted(memory) if has_baseline else set()
    if not new_lines:
        return baseline
    found_now = _new_among(_found_in(snapshot.working, claims), baseline.claimed)
    return baseline._replace(uncommitted=[each for each in found_now if _line_of(memory, each) in new_lines])


def _with_history(
    memory: ParsedMemory,
    claimed: list[Claimed],
    origins: Origins,
    consulted: Consulted,
    snapshot: Snapshot,
    *,
    has_baseline: bool,
) -> Baseline:
    """Adds what each line that was typed by hand claimed of the commit that last changed it."""
    claims = memory.claims
    for commit in sorted({origin.commit for origin in origins.values() if not origin.cut_off}):
        found = _found_at(commit, memory, snapshot, consulted)
        if found is None:
            return _without_history(claims, claimed, snapshot.working, gaps.unlisted(commit))
        its_lines = {line for line, origin in origins.items() if origin.commit == commit}
        found = [each for each in found if _line_of(memory, each) in its_lines]
        claimed = [*claimed, *_new_among(found, claimed)]

    undated = {line for line in memory.lines if line and (line not in origins or origins[line].cut_off)}
    hiding = _hiding(claims, claimed, consulted)
    if has_baseline or not undated:
        return Baseline(claimed, is_provisional=bool(undated), gaps=hiding)

    # Only the working tree can say whether those lines refer to code.
    here = _found_in(snapshot.working, claims)
    hiding += _hiding(claims, [*claimed, *here], {"": snapshot.working})
    references = [each for each in here if each.anchor.kind != SUPPORT]
    references += [Claimed(Anchor("path", path.text), path) for path in filter(paths.is_unmistakable, claims.paths)]
    is_missing = any(_line_of(memory, each) in undated for each in references)
    return Baseline(claimed, is_missing, is_provisional=True, gaps=hiding)


def _without_history(claims: Claims, claimed: list[Claimed], working: Tree, gap: Gap) -> Baseline:
    """The baseline when history cannot be read. A text that plainly says no more about code loses nothing by that."""
    mentions = {each.mention for each in claimed}
    references_here = [each for each in _found_in(working, claims) if each.anchor.kind != SUPPORT]
    says_more = (
        any(unread.unanchored(claims, [each.anchor for each in claimed], working))
        or _new_among(references_here, claimed)
        or any(paths.is_unmistakable(path) and path not in mentions for path in claims.paths)
    )
    return Baseline(claimed, is_provisional=True, gaps=[gap] if says_more else [])


def _completed(memory: ParsedMemory, claimed: list[Claimed], snapshot: Snapshot) -> Baseline:
    """The baseline of a text that was anchored while a file could not be read. The rest is sought then, and now."""
    claims = memory.claims
    when_written = snapshot.when_written(memory.record)
    for tree in filter(None, (when_written, snapshot.working)):
        claimed = [*claimed, *_new_among(_found_in(tree, claims), claimed)]
    if when_written:
        could_be_read = all(map(when_written.source, unread_files(memory.record)))
        if could_be_read and not _hiding(claims, claimed, {"": when_written}):
            return Baseline(claimed)
    hiding = _hiding(claims, claimed, {"": snapshot.working})
    return Baseline(claimed, is_missing=not hiding and not _covers(claimed, claims), gaps=hiding)


def _found_at(commit: str, memory: ParsedMemory, snapshot: Snapshot, consulted: Consulted) -> list[Claimed] | None:
    """What a memory's text claimed of a commit. None if this clone lacks the commit.

    The answer never changes, so it is cached, unless a file that could not be read may hide a reference. The commit's
    tree is then added to `consulted`.
    """
    claims, key = memory.claims, (commit, memory.record.revision)
    past_anchors = snapshot.code_cache.past_anchors
    cached = past_anchors.get(key)
    if cached is not None:
        anchors = list(map(Anchor._make, cached))
    else:
        tree = snapshot.at(commit)
        if tree is None:
            return None
        anchors = kinds.find(claims, tree)
        if unread.hiding_references(claims, anchors, tree):
            consulted[commit] = tree
        elif all(gap.is_in_contents for gap in tree.gaps.values()):  # A missing object may yet be fetched.
            past_anchors.put(key, anchors)
    return list(kinds.claimed(anchors, claims))


def _found_in(tree: Tree, claims: Claims) -> list[Claimed]:
    return list(kinds.claimed(kinds.find(claims, tree), claims))


def _new_among(found: Iterable[Claimed], known: Iterable[Claimed]) -> list[Claimed]:
    """Those of the anchors that are about something which no known one of their kind is about."""

    def subject(each: Claimed) -> tuple[str, str]:
        return each.anchor.kind, each.anchor.name or each.mention.text

    taken = set(map(subject, known))
    return [each for each in found if subject(each) not in taken]


def _hiding(claims: Claims, claimed: list[Claimed], consulted: Consulted) -> list[Gap]:
    """The gaps that may hide a reference."""
    anchors = [each.anchor for each in claimed]
    return [
        gap._replace(commit=commit)
        for commit, tree in consulted.items()
        for gap in unread.hiding_references(claims, anchors, tree)
    ]


def _covers(claimed: list[Claimed], claims: Claims) -> bool:
    """Whether everything that looks like a reference has an anchor, so that history could add nothing."""
    anchored = [each.mention for each in claimed]
    anchored_words = " ".join(mention.text for mention in anchored)
    if any(mention.text not in anchored_words for mention in (*claims.paths, *claims.names)):
        return False
    if any(" " in command.text and command not in anchored for command in claims.commands):
        return False
    valued = {each.mention.sentence for each in claimed if each.anchor.kind in ("value", "version")}
    others = [sentence for sentence in claims.sentences if sentence.line and sentence not in valued]
    return not any(_MAY_STATE_A_VALUE.search(sentence.text) for sentence in others)


def _line_of(memory: ParsedMemory, each: Claimed) -> str:
    """The line of a memory's file that makes a claim."""
    if each.mention.line:
        return memory.lines[each.mention.line]
    return memory.header_line(each.mention.text) or ""

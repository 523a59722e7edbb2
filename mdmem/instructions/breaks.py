"""The lines of instruction files that one edit has made wrong: they were true just before it, and are false after it.

No file is checked whole. Only the passages that have a word which the edit took away are read. Their paths are all
tried, which is quick. For the rest, a first pass searches only the edited files, and a second tries what failed there
with every other file that has its words.
"""

import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple, TypeVar

from mdmem.core.errors import Unreadable
from mdmem.core.model import Finding
from mdmem.freshness import evidence, kinds
from mdmem.freshness.anchors import BY_NAME_ALONE, DEFINITIONS, Anchor, Failure
from mdmem.freshness.claims.mentions import Claims, is_distinctive
from mdmem.freshness.claims.prose import Passage, passages
from mdmem.freshness.code.gaps import CannotRead
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.documents import dead_names
from mdmem.freshness.failures import outcome_of
from mdmem.freshness.kinds.places import modules, paths
from mdmem.freshness.partial_tree import Contents, PartialTree
from mdmem.freshness.snapshot import Snapshot
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.git import files, searching
from mdmem.instructions.document import Document
from mdmem.instructions.files import InstructionFile
from mdmem.instructions.project_files import ProjectFiles
from mdmem.syntax import code_words

T = TypeVar("T")

_SECONDS_FOR_A_PASS = 1  # The agent waits, and a hook gives a server five in all.
_SHORTEST_SOUGHT = 3  # Letters. Nearly every file has a shorter word.


class Break(NamedTuple):
    """A wrong statement of the instruction file at `path`, and the anchor that it had while it was true."""

    path: str
    anchor: Anchor
    finding: Finding


class _Excerpt(NamedTuple):
    """A passage of the file at `path`, with those of the sought words that it has."""

    path: str
    claims: Claims
    words: set[str]


def caused(snapshot: Snapshot, documents: Iterable[str], earlier: Contents, lost: set[str]) -> list[Break]:
    """What an edit has broken in some instruction files.

    `earlier` has the edited files as they were before it, and `lost` the words that it took from them.
    """
    excerpts = _most_particular_first(list(_excerpts(snapshot, documents, lost)))
    before, after = PartialTree(snapshot, earlier, replaced=earlier), PartialTree(snapshot, earlier)
    gone = set(code_words.of(" ".join(path for path in earlier if not after.exists(path))))
    failed = [
        (each.path, failure)
        for each in excerpts
        if each.words & gone
        for failure in _failed_places(each, before, after)
    ]
    suspected = [(each, _failed_contents(each, earlier, before, after)) for each in _in_time(excerpts)]

    searched = [*earlier, *_files_bearing_on(snapshot, suspected)]
    before, after = PartialTree(snapshot, searched, replaced=earlier), PartialTree(snapshot, searched)
    for excerpt, failures in _in_time(suspected):
        references = {each.fault.reference for each in failures if not _is_still_used(each, excerpt.claims, after)}
        for failure in _failed_contents(excerpt, earlier, before, after) if references else ():
            if failure.fault.reference in references and _was_ours(snapshot, failure, excerpt.claims, before, after):
                failed.append((excerpt.path, failure))
    return _explained(snapshot, after, failed)


def standing(snapshot: Snapshot, path: str, anchors: Sequence[Anchor]) -> list[Break]:
    """Those of a file's earlier breaks, given by their anchors, that it still states and the code still belies."""
    words = {word for anchor in anchors for word in code_words.of(f"{anchor.file} {anchor.name} {anchor.value}")}
    homes = [anchor.file for anchor in anchors]
    tree = PartialTree(snapshot, homes)
    suspected = [(each, _failures(each, anchors, tree)) for each in _excerpts(snapshot, [path], words)]

    tree = PartialTree(snapshot, [*homes, *_files_bearing_on(snapshot, suspected)])
    doubtful = [excerpt for excerpt, failures in suspected if failures]
    return _explained(snapshot, tree, [(path, each) for part in doubtful for each in _failures(part, anchors, tree)])


def _excerpts(snapshot: Snapshot, documents: Iterable[str], words: set[str]) -> Iterator[_Excerpt]:
    """The passages of some files that have any of these words."""
    project = ProjectFiles(snapshot, snapshot.working)
    for path in documents:
        with suppress(Unreadable):
            text = project.text(path)
            if words.isdisjoint(code_words.of(text)):
                continue
            folder = "".join(path.rpartition("/")[:2])
            for passage in _checked_passages(path, text):
                shared = words.intersection(code_words.of(passage.text))
                if shared:
                    yield _Excerpt(path, Claims(passage.sentences, folder=folder), shared)


def _checked_passages(path: str, text: str) -> list[Passage]:
    document = Document(InstructionFile(path), text)
    if document.is_ignored:
        return []
    return [passage for passage in passages(document.body) if passage.first_line not in document.ignored_lines]


def _most_particular_first(excerpts: list[_Excerpt]) -> list[_Excerpt]:
    """The passages in order of promise. A word that few of them have is likeliest to be the name of what went."""
    counts = Counter(word for each in excerpts for word in each.words)
    return sorted(excerpts, key=lambda each: -sum(1 / counts[word] for word in each.words))


def _in_time(items: Iterable[T]) -> Iterator[T]:
    """As many items as there is time to work on. The time is the processor's, so a busy machine gets as far."""
    end = time.thread_time() + _SECONDS_FOR_A_PASS
    return takewhile(lambda _: time.thread_time() < end, items)


def _failed_places(excerpt: _Excerpt, before: Tree, after: Tree) -> list[Failure]:
    """The paths and modules of a passage that were there `before`, and are not `after`. No file is parsed for them."""
    claims = excerpt.claims
    found = kinds.claimed([*paths.find(claims, before), *modules.find(claims, before)], claims)
    asserted = [each for each in found if each.mention.text not in claims.denied]
    return _failures(excerpt, [each.anchor for each in asserted if not kinds.check(each, claims, before)], after)


def _failed_contents(excerpt: _Excerpt, edited: Collection[str], before: Tree, after: Tree) -> list[Failure]:
    """What a passage says of the contents of files that was true `before`, and is wrong `after`."""
    anchors = kinds.find(excerpt.claims, before, within=edited, supports=False)
    return _failures(excerpt, [each for each in anchors if each.kind not in BY_NAME_ALONE], after)


def _is_still_used(failure: Failure, claims: Claims, tree: Tree) -> bool:
    """Whether other code has the name of a lost definition, which the text does not tie to its file.

    Such a statement is doubtful at worst. Telling that here saves parsing every file that has the name.
    """
    anchor = failure.claimed.anchor
    is_bare_name = anchor.kind in DEFINITIONS and anchor.name.isidentifier() and is_distinctive(anchor.name)
    if not is_bare_name or paths.cites(claims, anchor.file):
        return False
    programs = (source for source in tree.using(anchor.name, worst=0) if not source.language.is_data)
    return any(source.uses(anchor.name, in_strings=False) for source in programs)


def _was_ours(snapshot: Snapshot, failure: Failure, claims: Claims, before: Tree, after: Tree) -> bool:
    """Whether what went was the project's own. Advice on a library stays good when the code stops using it."""
    if dead_names.was_ours(failure.claimed, claims, before, after):
        return True
    if failure.claimed.anchor.kind != "name":
        return False
    # A rename often starts at the definition. By its last edit, only the last commit shows that there was one.
    for path, blob in (files.differing(snapshot.git, "HEAD") or {}).items():
        with suppress(CannotRead):
            if blob and snapshot.version(path, blob).definitions(failure.claimed.anchor.name):
                return True
    return False


def _failures(excerpt: _Excerpt, anchors: Sequence[Anchor], tree: Tree) -> list[Failure]:
    """Those of the anchors that a passage states and a tree proves wrong."""
    claimed = list(kinds.claimed(anchors, excerpt.claims))
    outcome = outcome_of(claimed, excerpt.claims, tree, is_about_today=False)
    proved = [failure for failure in outcome.failures if LEVEL_OF[failure.fault.kind] == "broken"]
    return [failure for failure in proved if not dead_names.is_warned_of(failure.claimed.mention)]


def _files_bearing_on(snapshot: Snapshot, suspected: list[tuple[_Excerpt, list[Failure]]]) -> list[str]:
    """The files that could have what the failures of these passages miss."""
    anchors = [failure.claimed.anchor for _, failures in suspected for failure in failures]
    names = [anchor.name for anchor in anchors if anchor.kind not in BY_NAME_ALONE]
    sought = set()
    for words in map(code_words.of, names):
        sought.update([word for word in words if len(word) >= _SHORTEST_SOUGHT] or words)
    return searching.files_with(snapshot.git, sought)


def _explained(snapshot: Snapshot, tree: Tree, failures: list[tuple[str, Failure]]) -> list[Break]:
    """The failures, each with its file's path, as breaks in the order of the text."""
    investigator = evidence.Investigator(snapshot, tree, [failure for _, failure in failures])
    breaks = [Break(path, failure.claimed.anchor, investigator.finding(failure)) for path, failure in failures]
    proved = [each for each in breaks if LEVEL_OF[each.finding.kind] == "broken"]
    return sorted(proved, key=lambda each: (each.path, each.finding.line or 0))

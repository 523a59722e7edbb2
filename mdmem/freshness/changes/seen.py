"""What a write records of the code that its writer saw, so that later edits can be told from the writer's own work.

The anchor `seen:src/a.py#3fa9c1d277` names a version of a file by its digest. If that version was not committed, the
anchor ends in the digest of a line that was new in it, by which the commit that takes the work in can be found later.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import SEEN, SETTLED, Anchor
from mdmem.freshness.changes import finder, settled
from mdmem.freshness.changes.comparison import Comparison
from mdmem.freshness.changes.edits import Edit, Row
from mdmem.freshness.changes.finder import Finder
from mdmem.freshness.changes.relevance import Relevance
from mdmem.freshness.changes.starts import digest_of_line
from mdmem.freshness.changes.topic import Topic
from mdmem.freshness.changes.versions import ABSENT, CannotTell, Start, digest_of
from mdmem.freshness.claims import terms
from mdmem.freshness.code import lines
from mdmem.freshness.code.gaps import CannotRead
from mdmem.freshness.kinds import KINDS
from mdmem.freshness.parsed_memory import ParsedMemory

_MOST_FILES_OF_WORK = 30
_MOST_SETTLED = 20
_MOST_SETTLED_ROWS = 40
_PROSE_WORD = lazy_regex(r"\b(?!x+\b)[^\W\d]+")  # In a masked sentence, code is `xxx`.


def now(code: Finder, memory: ParsedMemory, anchors: Sequence[Anchor]) -> list[Anchor]:
    """Records the present versions of a memory's own files, and of uncommitted ones that may bear on it."""
    topic = Topic(memory.claims.sentences, anchors, code.snapshot.working.listing)
    paths = list(topic.own_files)
    with suppress(CannotTell):
        uncommitted = code.comparison(Start("HEAD"))
        changes = code.recent_work.changes(uncommitted, exact=[*topic.own_files, *topic.files])
        work = Relevance(topic, changes).likeliest_files(_MOST_FILES_OF_WORK)
        work += uncommitted.among(topic.files)
        paths += [path for change in work for path in (change.old_path, change.new_path) if path]
    return _of_working_files(code, paths)


def after_edit(code: Finder, old: ParsedMemory, new: ParsedMemory, anchors: Sequence[Anchor]) -> list[Anchor]:
    """Records versions after an edit to a part of a memory's text.

    A file counts as seen now only if the new words answer all its changes. Any other keeps the version from before,
    less the lines that a swapped name or value has settled.
    """
    listing = code.snapshot.working.listing
    marks = [anchor for anchor in old.anchors if anchor.kind == SETTLED] if old.fingerprint else []
    topic = Topic(new.claims.sentences, [*anchors, *marks], listing)
    try:
        comparison = code.comparison(code.starts.of(old))
        bearing = _bearing(topic, comparison)
        if _prose(old) == _prose(new):
            # Whoever only swaps a name, a path or a value, as a ready fix does, need not have read the code.
            marks += _settled_by_swap(bearing, old, new, anchors, code)
            open_edits = _bearing(Topic(new.claims.sentences, [*anchors, *marks], listing), comparison)
        else:
            open_edits = _unanswered(bearing, old, new, [*anchors, *marks], comparison)
    except CannotTell:
        return [*old.seen, *marks]
    answered = _paths_of(bearing) - _paths_of(open_edits)
    recorded = {anchor.file: anchor for anchor in _at_start(comparison, [*topic.own_files, *comparison.start.texts])}
    recorded |= {anchor.file: anchor for anchor in old.seen}
    recorded |= {anchor.file: anchor for anchor in _of_working_files(code, answered)}
    marks = [mark for mark in dict.fromkeys(marks) if mark.file not in answered and mark.file.isprintable()]
    return [*recorded.values(), *marks[:_MOST_SETTLED]]


def _bearing(topic: Topic, comparison: Comparison) -> list[Edit]:
    return [scored.edit for scored in finder.bearing_edits(topic, comparison)]


def _settled_by_swap(
    edits: list[Edit], old: ParsedMemory, new: ParsedMemory, anchors: Sequence[Anchor], code: Finder
) -> Iterator[Anchor]:
    """An anchor for each part of the edits that is only about a swapped term, or about a value that is now stated."""
    before, after = _code_terms(old), _code_terms(new)
    swapped = {*(before - after), *(after - before)}
    restated = [each for each in anchors if each.kind in ("value", "equals") and each not in old.anchors]
    for edit in edits:
        for name, rows in _parts(edit).items():
            is_restated = any(_is_value_of(name, edit.path, anchor, code) for anchor in restated)
            if len(rows) <= _MOST_SETTLED_ROWS and (is_restated or _is_only_about(rows, swapped)):
                yield settled.anchor(edit, rows)


def _parts(edit: Edit) -> dict[str, list[Row]]:
    """An edit's changed rows: those of each constant under its name, and the rest together."""
    parts = defaultdict(list)
    for row in edit.changed:
        constants = [] if edit.function else [each.name for each in row.line.enclosing[:1] if each.kind == "value"]
        parts[constants[0] if constants else ""].append(row)
    return parts


def _is_value_of(name: str, path: str, anchor: Anchor, code: Finder) -> bool:
    """Whether an anchor has the present value of this constant."""
    source = code.snapshot.working.source(path)
    is_its_own = (anchor.file, anchor.name.rpartition(".")[2]) == (path, name)
    return is_its_own and source is not None and KINDS[anchor.kind].holds_in(anchor, source)


def _unanswered(
    edits: list[Edit], old: ParsedMemory, new: ParsedMemory, anchors: Sequence[Anchor], comparison: Comparison
) -> list[Edit]:
    """The edits that the memory's rewritten sentences say nothing about."""
    said_before = {sentence.text for sentence in old.claims.sentences}
    rewritten = [sentence for sentence in new.claims.sentences if sentence.text not in said_before]
    topic = Topic(rewritten, anchors, comparison.versions.snapshot.working.listing)
    answered = _bearing(topic, comparison) if edits else []
    return [edit for edit in edits if edit not in answered]


def _prose(memory: ParsedMemory) -> list[str]:
    """A memory's ordinary words, in order. A name in the code is none, with or without backticks."""
    claims = memory.claims
    in_names = {(name.sentence, name.start + offset) for name in claims.names for offset in range(len(name.text))}
    words = ((sentence, word) for sentence in claims.sentences for word in _PROSE_WORD.finditer(sentence.masked))
    return [word[0] for sentence, word in words if (sentence, word.start()) not in in_names]


def _code_terms(memory: ParsedMemory) -> Counter[str]:
    """How often it has each name, path and value. A swap may leave one in the title, for a second update."""
    return Counter(term.spelling for term in terms.of_all(memory.claims.sentences) if not term.is_prose)


def _is_only_about(rows: list[Row], spellings: set[str]) -> bool:
    return all(any(lines.has_term(row.line.code, term) for term in spellings) for row in rows)


def _paths_of(edits: Iterable[Edit]) -> set[str]:
    return {path for edit in edits for path in (edit.old_path, edit.path)}


def _at_start(comparison: Comparison, paths: Iterable[str]) -> list[Anchor]:
    found = []
    for path in filter(str.isprintable, list(paths)[: 2 * _MOST_FILES_OF_WORK]):
        with suppress(CannotRead, CannotTell):
            found.append(Anchor(SEEN, path, digest_of(comparison.old_text(path))))
    return found


def _of_working_files(code: Finder, paths: Iterable[str]) -> list[Anchor]:
    found = []
    for path in filter(str.isprintable, dict.fromkeys(paths)):
        with suppress(CannotRead):
            text = code.versions.working(path)
            new_lines = _uncommitted_lines(code, path, text)
            if new_lines is not None and text != ABSENT:
                code.copies.keep(digest_of(text), text)
            if new_lines is not None or text != ABSENT:
                longest = max(sorted(new_lines or ()), key=len, default="")
                found.append(Anchor(SEEN, path, digest_of(text), longest and digest_of_line(longest)))
    return found


def _uncommitted_lines(code: Finder, path: str, text: str) -> set[str] | None:
    """The lines of a working file that HEAD's version lacks. None if the two are the same."""
    committed = ABSENT
    with suppress(CannotTell):  # As before the first commit.
        committed = code.versions.at("HEAD", path) if path in code.versions.differing_from("HEAD") else text
    if text == committed:
        return None
    return set(map(str.strip, text.split("\n"))) - set(map(str.strip, committed.split("\n")))

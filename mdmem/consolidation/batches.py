"""Cutting what a model has not read yet into batches that suit a small context."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from mdmem.consolidation import intake, ledgers
from mdmem.consolidation.intake import Cleaner
from mdmem.core.model import Record
from mdmem.journal import files
from mdmem.journal.entries import outcome
from mdmem.journal.files import Journal
from mdmem.links import duplicates
from mdmem.workspace.view import View

_BATCH_BYTES = 6000
_PASSAGE_CHARS = 2000
_OVERLAP_CHARS = 200  # Between the passages of one long text, so that a sentence is whole in one of them.
_HEADING_BYTES = 50  # About what a passage's reference and label take in a prompt.
_COMMANDS_AFTER_FAILURE = 3
_SMALLEST_CLUSTER = 3
_LARGEST_CLUSTER = 6
_CLUSTERED_MEMORY_CHARS = 800
_MOST_SEEDS = 200  # The memories for which similar ones are looked for in one run.


class Passage(NamedTuple):
    """A piece of a journal entry or of a memory, as a model is shown it. `label` says what sort of text it is.

    `key` is the id that is recorded in a ledger (see `ledgers`) once the model has read the passage.
    """

    ref: str
    label: str
    text: str
    key: str = ""
    time: str = ""

    @property
    def size(self) -> int:
        """The bytes that it takes in a prompt."""
        return len(self.text.encode()) + _HEADING_BYTES


class Batch(NamedTuple):
    """The passages that go into one prompt: from one journal, from session notes, or from similar memories.

    `ledger` names the file in which they are recorded as read. `failures` is how often a model has given no usable
    answer for them.
    """

    ledger: str
    passages: list[Passage]
    failures: int
    journal: Journal | None = None


def unread(view: View) -> Iterator[Batch]:
    """Yields batches of the text that the model has not read: session notes, then journals from the latest back.

    Session notes come first because they are removed once their session has been idle for some days.
    """
    clean = intake.cleaner(view.root)
    failures = ledgers.count_occasions(view.root, ledgers.FAILED_PASSAGES)
    yield from _pack(ledgers.NOTES_READ_BY_MODEL, _note_passages(view, clean), failures, None)
    for journal in reversed(files.journals(view.root)):
        ledger = ledgers.of_journal(journal, "model")
        passages = _journal_passages(journal, ledgers.read(view.root, ledger), clean)
        yield from _pack(ledger, passages, failures, journal)


def clusters(view: View) -> list[Batch]:
    """A batch for each new group of similar memories, from which a model may draw a general fact."""
    clean = intake.cleaner(view.root)
    clustered = ledgers.read(view.root, ledgers.CLUSTERED)
    failures = ledgers.count_occasions(view.root, ledgers.FAILED_PASSAGES)
    new_records = [record for record in view.visible("project") if ledgers.memory_key(record) not in clustered]
    seeds = [record for record in new_records if _can_be_generalised(view, record)]

    found = []
    lone_keys = []
    for seed in seeds[:_MOST_SEEDS]:
        seed_key = ledgers.memory_key(seed)
        if seed_key in clustered:  # It has joined an earlier seed's group.
            continue
        members = _cluster_around(view, seed)
        if len(members) < _SMALLEST_CLUSTER:
            lone_keys.append(seed_key)  # A later memory that is like it will bring it up again.
            continue
        passages = []
        for member in members:
            text = clean(_title_and_content(view, member))[:_CLUSTERED_MEMORY_CHARS]
            passages.append(Passage(member.ref, "memory", text, ledgers.memory_key(member)))
        clustered.update(passage.key for passage in passages)
        found.append(Batch(ledgers.CLUSTERED, passages, failures[seed_key]))
    ledgers.add(view.root, ledgers.CLUSTERED, lone_keys)
    return found


def record_success(root: Path | None, batch: Batch) -> None:
    """Notes that a model has read a batch."""
    ledgers.add(root, batch.ledger, (passage.key for passage in batch.passages))


def record_failure(root: Path | None, batch: Batch) -> None:
    """Notes that a model gave no usable answer for a batch."""
    attempt = str(batch.failures)
    ledgers.add_occasions(root, ledgers.FAILED_PASSAGES, ((passage.key, attempt) for passage in batch.passages))


def _cluster_around(view: View, seed: Record) -> list[Record]:
    """A memory, and those most like it."""
    content = view.catalog.content(seed) or ""
    similar = duplicates.similar(view.catalog, seed, content, lambda record: _can_be_generalised(view, record))
    others = [record for record in similar if record.ref != seed.ref]
    return [seed, *others][:_LARGEST_CLUSTER]


def _can_be_generalised(view: View, record: Record) -> bool:
    if record.scope != "project":  # What comes of it may be committed.
        return False
    if not record.readable or "session-summary" in record.tags or not view.is_in_force(record):
        return False
    edges = [*view.links.leaving(record), *view.links.reaching(record)]
    return not any(edge.kind == "derived-from" for edge in edges)


def _title_and_content(view: View, record: Record) -> str:
    return f"{record.title}\n{view.catalog.content(record) or ''}"


def _note_passages(view: View, clean: Cleaner) -> list[Passage]:
    """The unread passages of session notes."""
    already_read = ledgers.read(view.root, ledgers.NOTES_READ_BY_MODEL)
    passages: list[Passage] = []
    for note in view.in_force(view.visible("session")):
        text = clean(_title_and_content(view, note))
        passages += _split(Passage(note.ref, "session note", text, ledgers.memory_key(note)))
    return [passage for passage in passages if passage.key not in already_read]


def _journal_passages(journal: Journal, already_read: set[str], clean: Cleaner) -> Iterator[Passage]:
    """The unread passages of a journal.

    Commands that went well are most of a journal and say little, so they are left out unless one has just failed.
    """
    commands_since_failure = _COMMANDS_AFTER_FAILURE
    for entry in journal.read():
        label: str = entry.role
        if entry.role == "command":
            if entry.exit_code:
                commands_since_failure = 0
            else:
                commands_since_failure += 1
            if commands_since_failure > _COMMANDS_AFTER_FAILURE:
                continue
            if entry.exit_code is not None:
                label += f", {outcome(entry.exit_code)}"
        is_one_passage = len(entry.text) <= _PASSAGE_CHARS // 2  # Even if masking lengthens it.
        if is_one_passage and entry.id in already_read:
            continue  # This spares cleaning it.
        for passage in _split(Passage(entry.ref, label, clean(entry.text), entry.id, entry.time)):
            if passage.key not in already_read:
                yield passage


def _split(whole: Passage) -> Iterator[Passage]:
    """Cuts a text of any length into overlapping passages. Each but the first has its offset added to its key."""
    yield whole._replace(text=whole.text[:_PASSAGE_CHARS])
    step = _PASSAGE_CHARS - _OVERLAP_CHARS
    for start in range(step, len(whole.text) - _OVERLAP_CHARS, step):
        yield whole._replace(text=whole.text[start : start + _PASSAGE_CHARS], key=f"{whole.key}.{start}")


def _pack(ledger: str, passages: Iterable[Passage], failures: Counter[str], journal: Journal | None) -> Iterator[Batch]:
    """Fills batches with neighbouring passages that have failed equally often.

    Each failure halves a batch's size, until the passage that a model cannot take stands alone.
    """
    packed: list[Passage] = []
    packed_bytes = 0
    packed_failures = 0
    for passage in passages:
        fits = packed_bytes + passage.size <= _BATCH_BYTES // 2**packed_failures
        belongs = fits and failures[passage.key] == packed_failures
        if packed and not belongs:
            yield Batch(ledger, packed, packed_failures, journal)
            packed = []
            packed_bytes = 0
        packed.append(passage)
        packed_bytes += passage.size
        packed_failures = failures[passage.key]
    if packed:
        yield Batch(ledger, packed, packed_failures, journal)

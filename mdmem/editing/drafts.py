"""Drafting a memory as it will be written, and the plan that carries it to the writer. Nothing here writes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from mdmem.core.errors import InvalidInput, Refused, Unreadable
from mdmem.core.model import FORMAT, Record
from mdmem.core.places import project_name
from mdmem.core.refs import Scope
from mdmem.core.results import Outcome
from mdmem.core.text import one_line
from mdmem.store import memory_file
from mdmem.store.changes import FileChange
from mdmem.store.document import Document
from mdmem.store.memory_file import Loaded
from mdmem.store.scalars import Block, Quoted
from mdmem.workspace.view import View


@dataclass(frozen=True)
class Plan:
    """What one write will do: the files that it changes, and what its reply says."""

    outcome: Outcome
    memory: Loaded  # As it will be; after a deletion, as it was.
    files: tuple[FileChange, ...] = ()
    notes: list[str] = field(default_factory=list)
    vouched: tuple[Loaded, ...] = ()  # New versions that, if they are rules, become trusted as the user's own.
    moved_from: str | None = None  # The memory's earlier `scope/slug`, if it gets another.

    def noting(self, notes: list[str]) -> "Plan":
        """The plan with these notes in front of its own."""
        return replace(self, notes=[*notes, *self.notes])


class AnchoredDraft(NamedTuple):
    """A memory that is ready to write, with notes on its references to code that could not be recorded or checked.

    Its header has anchors: records of the code that it refers to, by which later changes to that code are noticed.
    """

    memory: Loaded
    notes: list[str]


def writable(view: View, record: Record) -> Loaded:
    """Loads a memory that is about to be changed. Raises if it is unreadable, or protected from this caller."""
    loaded = view.load(record)
    if not loaded.record.readable:
        [problem] = view.catalog.problems([loaded.record], skipped=False)
        raise Unreadable(f"{problem}. Nothing was changed; repair the file first.", problem.line)
    refuse_protected(view, loaded.record)
    return loaded


def refuse_protected(view: View, record: Record) -> None:
    """Raises `Refused` for a memory of another worktree or in a later format.

    A locked one is refused too, unless a person is at the terminal.
    """
    view.require_own(record)
    if record.format > FORMAT:
        raise Refused(f"{view.ref(record)} has a `format` that this mdmem cannot write. Upgrade mdmem, or correct it.")
    if record.locked and not view.caller.at_terminal:
        raise Refused(
            f"{view.ref(record)} is locked: only a person can change it, by editing the file "
            "or by running mdmem at a terminal."
        )


def first_flaw(record: Record) -> str:
    """The first reason why a memory is unreadable."""
    _, detail = record.flaws[0]
    return detail


def rewritten(view: View, scope: Scope, slug: str, document: Document, changes: Mapping[str, Any]) -> Loaded:
    """Builds a memory, without saving it, from a document and `changes` to its header, where None removes a key.

    The result is parsed from its bytes as any reader will parse it, so that nothing unreadable gets written.
    """
    from mdmem.store.splice import splice  # Imports YAML, which a cached read does without.

    try:
        header = splice(document.header, changes, document.newline)
    except Unreadable as error:
        raise InvalidInput(f"Nothing was written: {error}.") from None
    if header != document.header:
        document = document.with_header(header)
    new = memory_file.load(scope, slug, document.encode())
    if not new.record.readable:
        raise InvalidInput(f"Nothing was written, because the result would be unreadable: {first_flaw(new.record)}.")
    return new


def anchored(view: View, new: Loaded, old: Loaded | None, *, anew: bool = True, confirm: bool = False) -> AnchoredDraft:
    """Records in a memory's header the state of the code that it refers to, so that later changes can be noticed.

    That record is the keys `git-hash` and `anchors`. With `anew` they are taken from today's code, and `confirm` also
    overrides whatever that contradicts. Otherwise those of `old` stay, and only what the text has gained is added. A
    global memory is about no code, and gets none.
    """
    from mdmem.freshness import anchoring  # Slow to import, and only a write of text needs it.
    from mdmem.freshness.parsed_memory import ParsedMemory

    record = new.record
    if record.scope == "global":
        removals = {"git-hash": None, "anchors": None} if anew else {}
        return AnchoredDraft(rewritten(view, record.scope, record.slug, new.document, removals), [])

    after = ParsedMemory(record, new.document)
    before = None
    if old and old.record.scope != "global":
        before = ParsedMemory(old.record, old.document)
    changes: dict[str, Any] = {}
    with view.code.snapshot() as snapshot:
        code = view.changes.finder(snapshot, [before] if before else [])
        if anew or before is None:
            head = view.code.head()
            if not head and snapshot.refusal:
                head = record.git_hash  # Git cannot name HEAD, so the recorded commit stays the best baseline.
            changes["git-hash"] = Quoted(head) if head else None
            result = anchoring.anew(code, after, before, confirm=confirm)
        else:
            result = anchoring.extended(code, after, before)
    changes["anchors"] = None if result.anchors is None else Block(result.anchors)
    if result.overridden:
        changes["ignore"] = [*after.ignored, *result.overridden]
    return AnchoredDraft(rewritten(view, record.scope, record.slug, new.document, changes), result.notes)


def scope_label(view: View, scope: Scope) -> str:
    """The value of a header's `scope` key, such as `project:shop` or `global`."""
    if view.root and scope != "global":
        return f"{scope}:{one_line(project_name(str(view.root)), 100)}"
    return scope


def slug_in_scope(view: View, scope: Scope, name: str) -> str:
    """The slug that a memory of this name gets when it arrives from another scope."""
    if name == "index":
        name = "index-notes"  # A scope's own index.md is no memory.
    return view.stored_slug(scope, name)


def refuse_missing_session(view: View, scope: Scope | None) -> None:
    """Raises `InvalidInput` if the session scope is to be written by a caller who has no session."""
    if scope == "session" and not view.session:
        raise InvalidInput("A session memory needs a session id. Give one with --session or MDMEM_SESSION.")


def occupant(view: View, scope: Scope, name: str) -> Record | None:
    """The memory that a new one of this name would collide with."""
    view.layout.folder(scope)  # Raises if the scope needs a project and there is none.
    refuse_missing_session(view, scope)
    return next(iter(view.catalog.named(scope, view.stored_slug(scope, name))), None)

"""Giving a memory another slug or scope, with every link to it and from it intact."""

from collections.abc import Callable
from typing import Any

from mdmem.core import values
from mdmem.core.errors import MdmemError, Refused
from mdmem.core.model import LINK_KINDS, Record
from mdmem.editing.drafts import Plan, anchored, rewritten, writable
from mdmem.links.link_index import Links, name_from
from mdmem.rules import trust
from mdmem.store.changes import FileChange
from mdmem.store.document import Document
from mdmem.store.memory_file import Loaded
from mdmem.syntax import wikilinks
from mdmem.workspace.view import View

Respelling = Callable[[str], str]  # Takes a link's target as it is written, and gives what it should be.


def plan(view: View, old: Loaded, new: Loaded, notes: list[str], *, destroys: bool = False) -> Plan:
    """Plans the move of `old` to the scope and slug of `new`. `destroys` says that text is lost on the way.

    The new file comes first and the old one goes last, so that a crash leaves no link dangling.
    """
    links = view.links
    origin = old.record
    destination = new.record
    new = _relinked(view, new, _outgoing(links, origin, destination))
    files = [FileChange(destination.scope, destination.slug, None, new.data)]
    vouched = list(trust.vouched(view.root, old, new))
    notes = [*notes, f"Moved from {view.ref(origin)}."]

    updated = []
    sources = {edge.source.ref: edge.source for edge in links.reaching(origin)}
    for source in sources.values():
        try:
            before = writable(view, source)
            after = _relinked(view, before, _incoming(links, source, origin, destination))
        except MdmemError as error:
            if _supersedes(links, source, origin):
                raise Refused(f"It would be current again, since what supersedes it cannot follow: {error}") from None
            if view.sees(source):
                notes.append(f"The link from {view.ref(source)} now dangles: {_why_unchanged(view, source, error)}")
            continue
        files.append(FileChange(source.scope, source.slug, before.data, after.data))
        vouched += trust.vouched(view.root, before, after)
        if view.sees(source):
            updated.append(view.ref(source))
            notes += _on_reach(view, source, origin, destination)
    files.append(FileChange(origin.scope, origin.slug, old.data, None, destroys=destroys))

    if updated:
        notes.append(f"Updated the links in {', '.join(updated)}.")
    if origin.scope == "global":
        notes.append("Other projects' links to it were not looked at.")
    return Plan("updated", new, tuple(files), notes, tuple(vouched), moved_from=origin.ref)


def _on_reach(view: View, source: Record, origin: Record, destination: Record) -> list[str]:
    """A warning if a link that follows a move now dangles for somebody else, or on another branch."""
    ref = view.ref(source)
    if source.scope == origin.scope == "project" and destination.scope != "project":
        return [f"{ref} now links to a {destination.scope} memory, which teammates do not have."]
    if source.scope == "local" and origin.scope == destination.scope == "project":
        return [f"The link from {ref} has no effect in branches and worktrees that lack this change."]
    return []


def _supersedes(links: Links, source: Record, target: Record) -> bool:
    edges = links.reaching(target)
    return any(edge.source is source and edge.kind == "supersedes" and edge.has_effect for edge in edges)


def _outgoing(links: Links, origin: Record, destination: Record) -> Respelling:
    """Respells the moved memory's own links, so that they reach the same memories from its new place."""

    def respell(name: str) -> str:
        target = links.resolve(origin, name)
        if target is None:
            return name
        if target.ref == origin.ref:
            return name_from(destination, destination)
        if links.resolve(destination, name) == target:
            return name
        return name_from(destination, target)

    return respell


def _incoming(links: Links, source: Record, origin: Record, destination: Record) -> Respelling:
    """Respells those links of `source` that lead to the moved memory."""

    def respell(name: str) -> str:
        target = links.resolve(source, name)
        if target and target.ref == origin.ref:
            return name_from(source, destination)
        return name

    return respell


def _relinked(view: View, memory: Loaded, respell: Respelling) -> Loaded:
    """A memory with the links in its header and in its text respelled."""
    record = memory.record
    document, changes = relinked_document(memory, respell)
    has_new_body = document.body != memory.document.body
    if not changes and not has_new_body and document.header == memory.document.header:
        return memory
    draft = rewritten(view, record.scope, record.slug, document, changes)
    if record.anchors and has_new_body:
        # The anchors hold a digest of the text, which must follow its links. That clears no warning.
        return anchored(view, draft, memory, anew=False).memory
    return draft


def relinked_document(memory: Loaded, respell: Respelling) -> tuple[Document, dict[str, Any]]:
    """A memory's document with its links respelled, and new values for the header keys that cannot be so edited."""
    header, changes = _relinked_header(memory, respell)
    document = memory.document
    if header != document.header:
        document = document.with_header(header)
    return document.with_body(wikilinks.retargeted(document.body, respell)), changes


def _relinked_header(memory: Loaded, respell: Respelling) -> tuple[str, dict[str, Any]]:
    """The header with links respelled in place, which keeps its layout; and new values for keys where that fails."""
    from mdmem.store.splice import retyped  # Imports YAML, which a cached read does without.

    record = memory.record
    header = memory.document.header
    changes: dict[str, Any] = {}
    kinds_in_use = {kind for kind, _ in record.links}
    for kind in LINK_KINDS:
        if kind not in kinds_in_use:
            continue
        written = record.related if kind == "related" else record.fields.get(kind)
        names = values.links(written or [])
        renamed = {name: respell(name) for name in names if respell(name) != name}
        if not renamed:
            continue
        wanted = tuple(dict.fromkeys(renamed.get(name, name) for name in names))
        edited_header, edited_value = retyped(header, kind, renamed) or (None, None)
        if edited_header is not None and values.links(edited_value) == wanted:
            header = edited_header
        else:
            changes[kind] = list(wanted)
    return header, changes


def _why_unchanged(view: View, source: Record, error: MdmemError) -> str:
    """The reason why a linking memory could not follow a move."""
    if source.readable:
        return str(error)
    # The error would say that nothing was changed, although the move itself goes ahead.
    [problem] = view.catalog.problems([source], skipped=False)
    return f"{problem}. Correct the link once the file is repaired."

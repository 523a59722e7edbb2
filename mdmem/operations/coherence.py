"""Where memories disagree, repeat or lose one another: for `check`, and for the reply to a write."""

from collections.abc import Iterator

from mdmem.knowledge import duplicates
from mdmem.knowledge.links import Edge
from mdmem.model import LINK_KINDS, Problem, Record
from mdmem.operations.access import Access
from mdmem.store.reading import Loaded
from mdmem.text import one_line

_MOST_SIMILAR = 3
_SETTLE = "Have one supersede the other, or archive one."


def problems(access: Access) -> Iterator[tuple[list[Record], Problem]]:
    """Each with the memories that it concerns."""
    links, timeline = access.workspace.links, access.timeline

    def problem(kind: str, records: list[Record], detail: str) -> tuple[list[Record], Problem]:
        return records, Problem(access.path(records[0]), None, detail, kind=kind)

    for edge in sorted(links.edges, key=lambda edge: edge.source.ref):
        if not access.is_in_force(edge.source):
            continue
        if _dangles(edge):
            yield problem("dangling", [edge.source], _dangling(access, edge))
        elif edge.kind == "contradicts" and edge.target and access.is_in_force(edge.target):
            pair = [edge.source, edge.target]
            yield problem(
                "contradiction", pair, f"unresolved: {' contradicts '.join(map(access.ref, pair))}. {_SETTLE}"
            )
    for cycle in timeline.cycles:
        if all(map(access.sees, records := [links.records[ref] for ref in cycle])):
            detail = (
                f"a cycle of supersession, so none of {_names(access, records)} is hidden. Remove one `supersedes`."
            )
            yield problem("cycle", records, detail)
    for tied in timeline.ties():
        if all(map(access.sees, tied)):
            yield problem("tie", tied, f"a tie: {_names(access, tied)} each claim to be current. {_SETTLE}")


def clusters(access: Access) -> list[list[Record]]:
    records = access.workspace.catalog.records

    def counts(one: Record, other: Record) -> bool:
        is_shared = None in (one.session, other.session) or one.session == other.session
        return is_shared and access.is_in_force(one) and access.is_in_force(other) and not _are_tied(access, one, other)

    pairs = [pair for pair in duplicates.pairs(access.workspace.catalog) if counts(*map(records.__getitem__, pair))]
    return [[records[ref] for ref in cluster] for cluster in duplicates.clusters(pairs)]


def similar(access: Access, new: Loaded) -> list[Record]:
    def admits(other: Record) -> bool:
        return other.ref != new.record.ref and access.is_in_force(other) and not _are_tied(access, new.record, other)

    return duplicates.similar(access.workspace.catalog, new.record, new.document.content, admits)[:_MOST_SIMILAR]


def similar_notes(access: Access, records: list[Record]) -> list[str]:
    if not records:
        return []
    named = "; ".join(f"{access.ref(record)} ('{one_line(record.title, 80)}')" for record in records)
    return [
        f"Similar: {named}. If it is the same fact, update that one and delete this. "
        f'If this replaces it, update this with fields {{"supersedes": "{access.ref(records[0])}"}}.'
    ]


def standing_notes(access: Access, record: Record) -> list[str]:
    """What a memory that was just written does to others, and they to it."""
    if not (record.key or record.links or record.valid_from):
        return []
    timeline, records = access.timeline, access.workspace.catalog.records
    earlier = [records[ref] for ref, end in timeline.ends.items() if end.successor.ref == record.ref]
    state, notes = timeline.state(record), []
    if state == "scheduled":
        notes.append(f"It is hidden until {record.valid_from}.")
    elif state == "superseded":
        notes.append(f"It is hidden, since {access.ref(timeline.ends[record.ref].successor)} is later.")
    if earlier := list(filter(access.sees, earlier)):
        notes.append(f"It {'will supersede' if state == 'scheduled' else 'supersedes'} {_names(access, earlier)}.")
    for edge in access.workspace.links.leaving(record):
        if edge.target and not edge.has_effect and edge.kind in ("supersedes", "exception-to"):
            notes.append(f"Its `{edge.kind}` has no effect: {edge.target.ref} is global or locked, in another scope.")
    mine = (problem for about, problem in problems(access) if about[0].ref == record.ref or record in about[1:])
    return notes + [problem.detail[0].upper() + problem.detail[1:] for problem in mine][:5]


def _dangles(edge: Edge) -> bool:
    # A global memory may well link to one that another project has.
    return not edge.target and not (edge.source.scope == "global" and edge.name.startswith(("project/", "session/")))


def _dangling(access: Access, edge: Edge) -> str:
    elsewhere = [record for record in access.named(edge.name, None) if record.scope != edge.source.scope]
    advice = f" Did you mean '{access.ref(elsewhere[0])}'?" if elsewhere else ""
    link = f"{access.ref(edge.source)} {LINK_KINDS[edge.kind][0]} '{one_line(edge.name, 100)}'"
    return f"dangling link: {link}, which does not exist.{advice}"


def _are_tied(access: Access, one: Record, other: Record) -> bool:
    """Whoever linked two memories, or gave them one key, knows of both."""
    return bool(one.key and one.key.casefold() == (other.key or "").casefold()) or access.workspace.links.joins(
        one, other
    )


def _names(access: Access, records: list[Record]) -> str:
    return ", ".join(map(access.ref, records[:10])) + (f" and {len(records) - 10} more" if len(records) > 10 else "")

"""Memories, their entities and their source files, as nodes and typed edges."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from mdmem.core.errors import NotFound
from mdmem.core.model import Record
from mdmem.core.text import one_line
from mdmem.links import entities
from mdmem.search.graph_files import GraphFiles
from mdmem.workspace.view import View

NodeKind = Literal["memory", "entity", "file"]
Adjacency = dict[str, list[str]]  # For each node's id, the id at the other end of each of its edges.

MOST_NODES = 2000
_ENTITY_PREFIX = "entity/"
_FILE_PREFIX = "file/"


@dataclass(frozen=True)
class Node:
    """A memory, an entity or a file. `id` is its `scope/slug`, `entity/NAME` or `file/PATH`.

    `cluster` is the tag that it is drawn with, if any. `degree` counts its edges in the whole graph, of which a
    neighbourhood may have fewer. Only a memory has the fields after that.
    """

    id: str
    kind: NodeKind
    title: str
    cluster: str | None
    degree: int
    freshness: str | None = None
    type: str | None = None
    state: str | None = None
    tags: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Edge:
    """What joins a memory to another node, by their ids. `kind` is a kind of link, `entity` or `file`."""

    source: str
    target: str
    kind: str


@dataclass(frozen=True)
class Graph:
    """The store's nodes and edges, or only those `around` one node. `total` counts the whole store's nodes."""

    nodes: list[Node]
    edges: list[Edge]
    total: int
    around: str | None


def build(view: View, around: str | None = None, depth: int = 2) -> Graph:
    """The graph of all but the archived memories, or the part within `depth` edges of the node `around`.

    A graph of more than `MOST_NODES` is always cut to such a part, by default around the node with the most edges.
    """
    records = _records(view, around)
    edges = list(_edges(view, records))
    adjacent = _adjacency(records, edges)
    if around is None and len(adjacent) > MOST_NODES:
        around = max(adjacent, key=lambda node_id: len(adjacent[node_id]))

    if around is None:
        shown = list(adjacent)
    elif around in adjacent:
        shown = list(islice(_nearest_first(adjacent, around, depth), MOST_NODES))
    else:
        raise NotFound(f"The graph has no '{one_line(around, 80)}'. Give scope/slug, entity/NAME or file/PATH.")

    nodes = _nodes(view, records, adjacent, shown)
    shown_ids = set(shown)
    shown_edges = [edge for edge in edges if edge.source in shown_ids and edge.target in shown_ids]
    return Graph(nodes=nodes, edges=shown_edges, total=len(adjacent), around=around)


def find(view: View, words: str) -> list[Node]:
    """The nodes whose title or id has these words, in any case. Those with the most edges come first."""
    records = _records(view, None)
    adjacent = _adjacency(records, _edges(view, records))
    wanted = words.strip().casefold()

    def has_words(node_id: str) -> bool:
        title = records[node_id].title if node_id in records else ""
        return wanted in f"{title} {node_id}".casefold()

    nodes = _nodes(view, records, adjacent, list(filter(has_words, adjacent)))
    return sorted(nodes, key=lambda node: -node.degree)


def _records(view: View, centre: str | None) -> dict[str, Record]:
    """The graph's memories by id. An archived one is there only as the centre."""
    records = {}
    for record in sorted(view.visible(), key=lambda record: record.ref):
        node_id = view.ref(record)
        if record.status != "archived" or node_id == centre:
            records[node_id] = record
    return records


def _edges(view: View, records: Mapping[str, Record]) -> Iterator[Edge]:
    spellings = {name.casefold(): name for name in entities.known(records.values())}
    files = GraphFiles(view, records.values())
    replaced = defaultdict(list)  # By the ref of their successor.
    for record in records.values():
        end = view.lifetimes.ends.get(record.ref)
        if end:
            replaced[end.successor.ref].append(record)
    for source, record in records.items():
        links = [(link.target, link.kind) for link in view.links.leaving(record) if link.target]
        links += [(older, "supersedes") for older in replaced[record.ref]]  # A shared `key` needs no link for that.
        for target, kind in dict.fromkeys((view.ref(other), kind) for other, kind in links if view.sees(other)):
            if target != source and target in records:
                yield Edge(source, target, kind)
        for name in sorted({spellings[name.casefold()] for name in record.entities}):
            yield Edge(source, _ENTITY_PREFIX + name, "entity")
        for path in files.of(record):
            yield Edge(source, _FILE_PREFIX + path, "file")


def _adjacency(memory_ids: Iterable[str], edges: Iterable[Edge]) -> Adjacency:
    adjacent: Adjacency = {node_id: [] for node_id in memory_ids}
    for edge in edges:
        adjacent[edge.source].append(edge.target)
        adjacent.setdefault(edge.target, []).append(edge.source)
    return adjacent


def _nearest_first(adjacent: Adjacency, centre: str, depth: int) -> Iterator[str]:
    """The ids of the centre and of the nodes within `depth` edges of it."""
    seen = {centre}
    ring = [centre]
    yield centre
    for _ in range(depth):
        next_ring = []
        for node_id in ring:
            for other in adjacent[node_id]:
                if other not in seen:
                    seen.add(other)
                    next_ring.append(other)
        if not next_ring:
            return
        yield from next_ring
        ring = next_ring


def _nodes(view: View, records: Mapping[str, Record], adjacent: Adjacency, shown: Sequence[str]) -> list[Node]:
    """The nodes with these ids, the memories first.

    A memory is in the cluster of its most used tag. An entity or a file goes where most of its memories are.
    """
    tag_uses = Counter(tag for record in records.values() for tag in record.tags)
    shown_records = [records[node_id] for node_id in shown if node_id in records]
    memories = {}
    for record, verdict in view.with_verdicts(shown_records):
        node = Node(
            id=view.ref(record),
            kind="memory",
            title=record.title,
            cluster=max(record.tags, key=lambda tag: tag_uses[tag], default=None),
            degree=len(adjacent[view.ref(record)]),
            freshness=verdict.freshness,
            type=record.type,
            state=view.lifetimes.state(record),
            tags=list(record.tags),
        )
        memories[node.id] = node

    others = []
    for node_id in shown:
        if node_id not in memories:
            clusters = [memories[other].cluster for other in adjacent[node_id] if other in memories]
            others.append(_entity_or_file(node_id, _commonest(clusters), len(adjacent[node_id])))
    return [*memories.values(), *others]


def _commonest(clusters: list[str | None]) -> str | None:
    votes = Counter(clusters)
    return max(votes, key=lambda cluster: votes[cluster], default=None)


def _entity_or_file(node_id: str, cluster: str | None, degree: int) -> Node:
    if node_id.startswith(_ENTITY_PREFIX):
        return Node(node_id, "entity", node_id.removeprefix(_ENTITY_PREFIX), cluster, degree)
    return Node(node_id, "file", node_id.removeprefix(_FILE_PREFIX), cluster, degree)

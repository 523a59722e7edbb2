"""What a memory is, and what the operations return."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

OPERATIONS = ("store", "get", "search", "list", "update", "delete", "scan", "check")
SCOPES = ("session", "project", "global")
TYPES = ("identity", "directive", "context", "bookmark")
STANDING_TYPES = ("identity", "directive")
STATUSES = ("active", "stale", "archived")
CURRENT = ("active", "stale")
STATES = (*STATUSES, "expired", "superseded", "scheduled")
# How each kind of link reads from its source, and from its target.
LINK_KINDS = {
    "related": ("is related to", "is related to"),
    "supersedes": ("supersedes", "is superseded by"),
    "reinforces": ("reinforces", "is reinforced by"),
    "contradicts": ("contradicts", "is contradicted by"),
    "extends": ("extends", "is extended by"),
    "exception-to": ("is an exception to", "has the exception"),
    "derived-from": ("is derived from", "is the source of"),
}
SOURCES = ("user", "agent", "system")
LEVELS = ("broken", "expired", "changed", "old", "unknown", "fresh")  # The first that applies wins.

FORMAT = 1
MAX_MEMORY_BYTES = 1024 * 1024
MAX_HEADER_BYTES = 64 * 1024
MAX_NESTING = 10
MAX_QUERY_CHARS = 8000


class Record(NamedTuple):
    """What one file's header says.

    A tuple of plain values, so that ten thousand of them load from the cache in milliseconds.
    Dates are ISO strings, and a session memory's slug starts with its session id.
    """

    scope: str
    slug: str
    revision: str
    title: str
    type: str = "context"
    status: str = "active"
    importance: int = 3
    tags: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    related: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    created: str | None = None
    updated: str | None = None
    expires: str | None = None
    git_hash: str | None = None
    anchor_lines: str | None = None  # As one string, which saves a third of a record's memory.
    source: str | None = None
    locked: bool = False
    format: int = FORMAT
    fields: Mapping[str, Any] = {}
    flaws: tuple[tuple[int | None, str], ...] = ()  # line, detail
    confidence: float | None = None
    key: str | None = None
    valid_from: str | None = None
    links: tuple[tuple[str, str], ...] = ()  # kind, target as written
    sketch: int = 0
    named_files: str = ""  # For a memory with no anchors: the words of its text that look like paths, a line each.
    readable: bool = True
    body_start: int = 0  # In characters, so that the text can be had without parsing the file again.

    @property
    def ref(self) -> str:
        return f"{self.scope}/{self.slug}"

    @property
    def anchors(self) -> list[str] | None:
        return None if self.anchor_lines is None else self.anchor_lines.splitlines()

    @property
    def session(self) -> str | None:
        return self.slug.partition("/")[0] if self.scope == "session" else None

    def expired(self, today: str) -> bool:
        return self.expires is not None and self.expires < today


@dataclass(frozen=True)
class Finding:
    """One reason to doubt a memory. `detail` says it all in words.

    `said` is the memory's own sentence, at `line` of its file. `now` is the new value, place or name,
    and `commit` the one that made the change.
    """

    kind: str
    reference: str | None
    detail: str
    said: str | None = None
    line: int | None = None
    now: str | None = None
    commit: str | None = None


@dataclass(frozen=True)
class Problem:
    """Something wrong with a file. `unreadable` is false where the memory still works.

    `kind` is file, rule, dangling, cycle, tie or contradiction.
    """

    path: Path
    line: int | None
    detail: str
    unreadable: bool = False
    kind: str = "file"

    def __str__(self) -> str:
        return f"{self.path}{f':{self.line}' if self.line else ''}: {self.detail}"


@dataclass(frozen=True, kw_only=True)
class Judged:
    """A memory's name and its freshness."""

    slug: str
    scope: str
    path: Path
    title: str
    freshness: str
    findings: list[Finding]

    @property
    def ref(self) -> str:
        return f"{self.scope}/{self.slug}"


@dataclass(frozen=True, kw_only=True)
class Summary(Judged):
    """A memory without its text. `state` is its `status`, unless it is expired, superseded or scheduled."""

    type: str
    tags: list[str]
    status: str
    importance: int
    created: date | None
    updated: date | None
    expires: date | None
    git_hash: str | None
    related: list[str]
    entities: list[str]
    files: list[str]
    source: str | None
    locked: bool
    session: str | None
    fields: dict[str, Any]
    revision: str
    state: str
    key: str | None
    valid_from: date | None
    valid_until: date | None
    superseded_by: str | None


@dataclass(frozen=True)
class Link:
    """`ref`, `title` and `state` are of the memory at its other end; a dangling link's state is `missing`.

    One that is not `effective` would weaken a global or locked memory from another scope.
    """

    kind: str
    ref: str
    title: str | None
    state: str
    effective: bool = True


@dataclass(frozen=True, kw_only=True)
class Memory(Summary):
    """A whole memory."""

    content: str
    links: list[Link]
    backlinks: list[Link]


@dataclass(frozen=True, kw_only=True)
class Written(Memory):
    """A memory after a write. `outcome` is stored, updated, archived, deleted, restored or unchanged."""

    outcome: str
    notes: list[str]
    similar: list[str]


@dataclass(frozen=True, kw_only=True)
class Hit(Summary):
    score: float
    relevance: float
    snippet: str


@dataclass(frozen=True, kw_only=True)
class Neighbour(Summary):
    """Reads as a sentence: this memory, its `relation`, and the hit that it is `linked_to`."""

    relation: str
    linked_to: str
    snippet: str


@dataclass(frozen=True, kw_only=True)
class Mention(Summary):
    """`listed` is false where only its text names the entity."""

    listed: bool
    snippet: str


@dataclass(frozen=True)
class Entity:
    name: str
    memories: list[Mention]
    occurs_with: dict[str, int]


@dataclass(frozen=True)
class FileCommit:
    hash: str
    date: date
    author: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class Version(Summary):
    commits: list[FileCommit]


@dataclass(frozen=True)
class History:
    key: str | None
    versions: list[Version]


@dataclass(frozen=True)
class Reason:
    """`said` is the memory's own sentence, and `others` the memories that it clashes with."""

    kind: str
    detail: str
    said: str | None
    others: list[str]


@dataclass(frozen=True, kw_only=True)
class Concern(Summary):
    content: str
    reasons: list[Reason]


@dataclass(frozen=True)
class Pruning:
    applied: bool
    memories: list[Concern]
    sessions: list[str]
    journals: list[Path]
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class Episode:
    """An entry of the journal, without its text. `role` is user, agent, note, command or edit."""

    slug: str
    scope: str = "journal"
    path: Path
    session: str
    time: datetime
    date: date
    role: str
    host: str | None
    exit_code: int | None

    @property
    def ref(self) -> str:
        return f"{self.scope}/{self.slug}"


@dataclass(frozen=True, kw_only=True)
class JournalEntry(Episode):
    content: str


@dataclass(frozen=True, kw_only=True)
class Excerpt(Episode):
    score: float
    relevance: float
    snippet: str


@dataclass(frozen=True, kw_only=True)
class Session:
    """`failed` are the commands that had not worked by its end."""

    session: str
    ref: str
    path: Path
    host: str | None
    started: datetime
    ended: datetime
    entries: int
    request: str | None
    files: list[str]
    failed: list[str]


@dataclass(frozen=True)
class Timeline:
    sessions: list[Session]
    entries: list[JournalEntry]
    total: int


@dataclass(frozen=True)
class Trace:
    ref: str
    path: Path
    snippet: str


@dataclass(frozen=True)
class Forgetting:
    """`copies` counts undo copies, drafts, parked changes and proposals. `remaining` says what could not be changed."""

    applied: bool
    memories: list[Trace]
    entries: list[Trace]
    copies: int
    remaining: list[str]
    notes: list[str]


@dataclass(frozen=True, kw_only=True)
class Checked(Judged):
    commits_behind: int | None


@dataclass(frozen=True)
class CheckedPassage:
    path: Path
    first_line: int
    last_line: int
    freshness: str
    findings: list[Finding]


@dataclass(frozen=True)
class SearchResult:
    """`unmatched` are the query's words that no memory has, and `corrected` those that were taken for a typo."""

    results: list[Hit]
    total: int
    notes: list[str]
    unmatched: list[str]
    corrected: dict[str, str]
    neighbours: list[Neighbour] = field(default_factory=list)
    occurs_with: dict[str, int] = field(default_factory=dict)
    episodes: list[Excerpt] = field(default_factory=list)


@dataclass(frozen=True)
class Listing:
    memories: list[Summary]
    total: int
    notes: list[str]


@dataclass(frozen=True)
class CheckReport:
    head: str | None
    memories: list[Checked]
    problems: list[Problem]
    passages: list[CheckedPassage]
    duplicates: list[list[str]] = field(default_factory=list)

    @property
    def checked(self) -> list[Checked | CheckedPassage]:
        return [*self.memories, *self.passages]


@dataclass(frozen=True)
class ScopeCounts:
    path: Path | None
    active: int
    stale: int
    expired: int
    archived: int
    superseded: int
    scheduled: int


@dataclass(frozen=True)
class Health:
    """Shares are None where there is nothing to take one of. `prompts` is how many the hit rate is over."""

    share_fresh: float | None
    duplicates: int
    recall_hit_rate: float | None
    prompts: int
    bytes: int


@dataclass(frozen=True)
class Overview:
    root: Path | None
    total: int
    scopes: dict[str, ScopeCounts]
    freshness: dict[str, int]
    health: Health
    uncommitted: int | None
    tags: dict[str, int]
    entities: dict[str, int]
    problems: list[Problem]
    notes: list[str]
    briefing: str


def jsonable(value: object) -> object:
    """A `default` for `json.dumps` that covers every type above."""
    if is_dataclass(value):
        return {each.name: getattr(value, each.name) for each in fields(value)}
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, Path):
        return str(value)
    raise TypeError(f"{type(value).__name__} has no JSON form")

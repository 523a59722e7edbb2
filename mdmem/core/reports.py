"""The results of check and scan. Each field is also a key of their JSON.

They are apart from `results` because a dataclass is slow to define, and every command imports those.
"""

from dataclasses import dataclass, field
from pathlib import Path

from mdmem.core.model import Finding, Freshness, Problem
from mdmem.core.refs import Scope
from mdmem.core.results import CodeChange, Judged


@dataclass(frozen=True, kw_only=True)
class Checked(Judged):
    """A row of `check`. `commits_behind` is how many commits HEAD has gained since the memory was written.

    `changes` and `changes_unknown` are as in a `Memory`.
    """

    commits_behind: int | None
    changes: list[CodeChange] | None = None
    changes_unknown: str | None = None


@dataclass(frozen=True)
class CheckedFile:
    """A document that `check` read. `twins` are links to it and copies of it. A comment in it may have it `ignored`."""

    path: Path
    twins: list[Path]
    ignored: bool = False


@dataclass(frozen=True)
class CheckedPassage:
    """A row of `check --docs` or `--file`: a passage of a document, and its freshness."""

    path: Path
    first_line: int
    last_line: int
    freshness: Freshness
    findings: list[Finding]
    checked: int = 0


@dataclass(frozen=True)
class CheckReport:
    """What `check` found, at the commit `head`.

    `already_broken` is how many memories `--base` or `--staged` left out because they were broken before.
    """

    head: str | None
    memories: list[Checked]
    problems: list[Problem]
    passages: list[CheckedPassage]
    duplicates: list[list[str]] = field(default_factory=list)
    files: list[CheckedFile] = field(default_factory=list)
    already_broken: int = 0

    @property
    def checked(self) -> list[Checked | CheckedPassage]:
        """All rows, of memories and of passages."""
        return [*self.memories, *self.passages]


@dataclass(frozen=True)
class ScopeCounts:
    """A scope's folder, and how many of its memories are in each state."""

    path: Path | None
    active: int
    stale: int
    expired: int
    archived: int
    superseded: int
    scheduled: int


@dataclass(frozen=True)
class Health:
    """Statistics on a whole store.

    A ratio is None if there was nothing to measure. `prompts` is the number of prompts over which `recall_hit_rate` was
    measured.
    """

    share_fresh: float | None
    duplicates: int
    recall_hit_rate: float | None
    prompts: int
    bytes: int


@dataclass(frozen=True)
class Overview:
    """What `scan` returns: counts, health and problems, and the briefing that an agent would get."""

    root: Path | None
    total: int
    scopes: dict[Scope, ScopeCounts]
    freshness: dict[Freshness, int]
    health: Health
    uncommitted: int | None
    tags: dict[str, int]
    entities: dict[str, int]
    problems: list[Problem]
    notes: list[str]
    briefing: str

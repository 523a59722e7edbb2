"""Which memories a search or a list is about."""

from collections import Counter
from collections.abc import Callable, Iterable
from datetime import date
from fnmatch import fnmatchcase
from typing import TypeVar

from mdmem.model import STATUSES, Record
from mdmem.operations import arguments
from mdmem.operations.access import Access
from mdmem.store import values

T = TypeVar("T")
STATUS_FILTERS = (*STATUSES, "expired", "all")


def state(record: Record, today: str) -> str:
    """The one status filter that finds this memory."""
    return "expired" if record.status != "archived" and record.expired(today) else record.status


class Filters:
    def __init__(self, access: Access, **given: object) -> None:
        """Takes any of scope, status, type, tags, entities, files, since and until."""
        self._access = access
        self._tests: dict[str, Callable[[Record], bool]] = {}
        self._hidden: Counter[str] = Counter()
        self._today = date.today().isoformat()

        def wanted(name: str, convert: Callable[[object], T]) -> T | None:
            return arguments.optional(name, given.get(name), convert)

        if scope := arguments.scope(given.get("scope")):
            self._tests["scope"] = lambda record: record.scope == scope
        if kind := wanted("type", values.FIELDS["type"]):
            self._tests["type"] = lambda record: record.type == kind
        if tags := wanted("tags", values.tags):
            self._tests["tags"] = lambda record: all(tag in record.tags for tag in tags)
        if entities := wanted("entities", values.names):
            self._tests["entities"] = lambda record: _folded(entities) <= _folded(record.entities)
        if since := wanted("since", values.day):
            self._tests["since"] = lambda record: (record.created or "") >= since
        if until := wanted("until", values.day):
            self._tests["until"] = lambda record: record.created is not None and record.created <= until
        if files := wanted("files", values.names):
            self._tests["files"] = lambda record: self._is_about(record, files)
        status = wanted("status", values.choice(STATUS_FILTERS))
        if status != "all":
            states = (status,) if status else ("active", "stale")
            self._tests["status"] = lambda record: state(record, self._today) in states

    def admits(self, record: Record) -> bool:
        if not self._access.sees(record):
            return False
        for name, test in self._tests.items():
            if not test(record):
                self._hidden[f"{state(record, self._today)} (see status)" if name == "status" else f"by {name}"] += 1
                return False
        return True

    @property
    def notes(self) -> list[str]:
        """What `admits` has turned away."""
        reasons = ", ".join(f"{number} {reason}" for reason, number in sorted(self._hidden.items()))
        return [f"Hidden by filters: {reasons}."] if reasons else []

    def _is_about(self, record: Record, files: Iterable[str]) -> bool:
        from mdmem.freshness.anchors import anchored_files
        from mdmem.freshness.claims.mentions import Claims

        root = self._access.workspace.layout.root
        named = [*record.files, *anchored_files(record)]
        if not record.anchors:
            named += (
                m.text for m in Claims.of(record.title, self._access.workspace.catalog.content(record) or "").paths
            )
        named = [path.removeprefix("**/").rstrip("/") for path in named]
        wanted = [path.removeprefix(f"{root}/").removeprefix("./").rstrip("/") for path in files]
        return any(_covers(a, b) or _covers(b, a) for a in wanted for b in named)


def _covers(pattern: str, path: str) -> bool:
    """Whether a path, file name, glob or folder takes in another path."""
    return fnmatchcase(path, pattern) or path.startswith(f"{pattern}/") or path.endswith(f"/{pattern}")


def _folded(names: Iterable[str]) -> set[str]:
    return {name.casefold() for name in names}

"""A memory's freshness, and the findings behind it. Judging never writes."""

import os
import re
from collections.abc import Iterable
from datetime import date
from fnmatch import filter as matching
from functools import cache
from typing import NamedTuple

from mdmem.freshness.git import Git
from mdmem.model import LEVELS, STANDING_TYPES, Finding, Record
from mdmem.store.catalog import Catalog

_LEVEL_OF = {
    "path-gone": "broken",
    "expired": "expired",
    "marked-stale": "changed",
    "old": "old",
    "no-baseline": "unknown",
    "unreadable": "unknown",
}
_PATH = re.compile(r"(?<![\w./:@-])(?:\./)?([\w.@-]+(?:/[\w.@-]+)+|[\w.-]*\.[A-Za-z]\w*)")
_DENIAL = re.compile(r"\b(?:removed|deleted|dropped|former(?:ly)?|no longer|never|avoid|used to)\b", re.IGNORECASE)


class Verdict(NamedTuple):
    freshness: str
    findings: list[Finding]


def named_paths(record: Record, content: str) -> list[str]:
    """What may be a path. A sentence about a removal does not claim that its subject exists."""
    sentences = re.split(r"(?<=[.!?])\s|\n\s*\n", f"{record.title}\n\n{content}")
    found = (path.rstrip(".") for text in sentences if not _DENIAL.search(text) for path in _PATH.findall(text))
    return list(dict.fromkeys([*found, *(path.rstrip("/") for path in record.files)]))


class Judge:
    def __init__(self, catalog: Catalog, stale_age_days: int) -> None:
        self._catalog = catalog
        self._stale_age_days = stale_age_days
        self.git = Git(root) if (root := catalog.layout.root) else None
        self._paths_at = cache(lambda commit: self.git.paths_at(commit) if self.git else None)

    def verdicts(self, records: Iterable[Record]) -> list[Verdict]:
        verdicts = []
        for record in records:
            findings = [*self._against_code(record), *self._against_header(record)]
            findings.sort(key=lambda finding: LEVELS.index(_LEVEL_OF[finding.kind]))
            levels = [_LEVEL_OF[finding.kind] for finding in findings]
            verdicts.append(Verdict(min(levels, key=LEVELS.index, default="fresh"), findings))
        return verdicts

    def _against_header(self, record: Record) -> Iterable[Finding]:
        today = date.today()
        if not record.readable:
            line, detail = record.flaws[0]
            yield Finding("unreadable", None, f"line {line}: {detail}" if line else detail)
        if record.expired(today.isoformat()):
            yield Finding("expired", None, f"expired after {record.expires}")
        if record.status == "stale":
            yield Finding("marked-stale", None, "its status was set to stale")
        written = record.updated or record.created
        age = (today - date.fromisoformat(written)).days if written else 0
        if age > self._stale_age_days and record.type not in STANDING_TYPES:
            yield Finding("old", None, f"not updated or confirmed for {age} days")

    def _against_code(self, record: Record) -> Iterable[Finding]:
        if self.git is None or record.scope == "global" or not record.readable:
            return
        paths = named_paths(record, self._catalog.content(record) or "")
        then = self._paths_at(record.git_hash) if paths and record.git_hash else None
        for path in paths:
            if then is None:
                if "/" in path and ".." not in path and not os.path.lexists(self.git.root / path):
                    yield Finding("no-baseline", path, f"{path} is not here, and git cannot tell if it ever was")
            elif (was := matching(then, path)) and not any(os.path.lexists(self.git.root / p) for p in was):
                yield Finding("path-gone", path, f"{path} no longer exists")

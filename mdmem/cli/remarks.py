"""The result of `mdmem check` as remarks on lines of files, which is the form that code hosts take."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from mdmem.core.model import Problem
from mdmem.core.reports import CheckedPassage, CheckReport
from mdmem.core.text import one_line
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.git.repository import Git

Severity = Literal["error", "warning", "note"]

CHANGES = "changes"  # The level and the kind of a remark on an edit to the code, which fails nothing.
_WORST_FIRST = (
    "unreadable",
    "broken",
    "rule",
    "contradiction",
    "cycle",
    "tie",
    "dangling",
    "expired",
    "changed",
    "source",
    "duplicate",
    "old",
    "unknown",
    "ignored",
    CHANGES,
)


class Remark(NamedTuple):
    """Something to say beside a line of a file.

    Its `level` is a word that `--fail-on` may name, and its `kind` that of the finding or problem. `subject` tells it
    from others of its kind in the file, and stays the same when lines move or the code changes further.
    """

    path: Path
    line: int | None
    level: str
    kind: str
    subject: str
    detail: str

    def severity(self, fail_on: Collection[str]) -> Severity:
        """How loudly a code host should show it. Only what fails the check is an error."""
        if self.level in fail_on:
            return "error"
        return "note" if self.level == CHANGES else "warning"


def remarks(result: CheckReport, fail_on: Collection[str], root: Path | None) -> list[Remark]:
    """Everything that a report has to say. The worst come first, since code hosts show only so many."""
    found = [*_on_problems(result), *_on_findings(result), *_on_duplicates(result), *_on_changes(result, root)]
    return sorted(found, key=lambda remark: rank(remark.level, fail_on))


def rank(level: str, fail_on: Collection[str]) -> tuple[bool, int]:
    """A sort key that puts first the levels that fail the check, and then the graver ones."""
    return level not in fail_on, _WORST_FIRST.index(level)


def level_of(problem: Problem) -> str:
    """The word for a problem in `--fail-on`. One that leaves a memory working is `ignored`, which never fails."""
    if problem.unreadable:
        return "unreadable"
    if problem.kind == "file":
        return "ignored"
    return problem.kind


def top_of_repository(root: Path | None) -> Path:
    """The folder from which code hosts count paths: the top of the repository that the project is in."""
    return (Git(root).top or root) if root else Path.cwd()


def path_in_repository(path: Path, root: Path | None) -> str:
    """A path from the top of the repository that the project is in."""
    return Path(os.path.relpath(path, top_of_repository(root))).as_posix()


def _on_problems(result: CheckReport) -> Iterator[Remark]:
    for problem in result.problems:
        kind = "unreadable" if problem.unreadable else problem.kind
        yield Remark(problem.path, problem.line, level_of(problem), kind, subject="", detail=problem.detail)


def _on_findings(result: CheckReport) -> Iterator[Remark]:
    for checked in result.checked:
        first_line = checked.first_line if isinstance(checked, CheckedPassage) else None
        for finding in checked.findings:
            if finding.kind != "unreadable":  # That is among the problems.
                line, level = finding.line or first_line, LEVEL_OF[finding.kind]
                yield Remark(checked.path, line, level, finding.kind, finding.reference or "", finding.detail)


def _on_duplicates(result: CheckReport) -> Iterator[Remark]:
    """A remark for each group of look-alikes, on the first of them that was checked."""
    paths = {memory.ref: memory.path for memory in result.memories}
    for group in result.duplicates:
        path = next((paths[ref] for ref in group if ref in paths), None)
        if path:
            detail = f"These memories say much the same: {', '.join(group)}"
            yield Remark(path, None, "duplicate", "duplicate", subject="", detail=detail)


def _on_changes(result: CheckReport, root: Path | None) -> Iterator[Remark]:
    """A remark for each memory's best change. It is on the code, since that is what a pull request shows."""
    for memory in result.memories:
        if memory.changes and root:
            change = memory.changes[0]
            detail = f"Does {memory.ref} still hold after this edit? Its title is: {one_line(memory.title, 200)}"
            yield Remark(root / change.path, change.line, CHANGES, CHANGES, memory.ref, detail)

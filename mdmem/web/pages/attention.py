"""The answers to "what needs my attention?".

The two that can take many seconds open the project once more, as a command would, so that no other request waits.
"""

from pathlib import Path
from typing import Any

from mdmem.consolidation import proposals
from mdmem.core.errors import Refused
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.interface_api import InterfaceMemories
from mdmem.maintenance import overview
from mdmem.maintenance.check import store_problems
from mdmem.maintenance.verify import doubts
from mdmem.project import Project
from mdmem.search import listing
from mdmem.search.filters import Filters
from mdmem.web.api_answers import ONLOOKER
from mdmem.web.pages import health, memories

_MOST_LISTED = 5  # Of each level.


def store(project: Project) -> dict[str, Any]:
    """The count of each level of freshness, the first few memories that are wrong, and what else waits for the user."""
    with project.current().workspace.view(ONLOOKER) as view:
        first = {}
        for level in doubts.SPOKEN_AGAINST_BY_CODE:
            rows = listing.listing(view, Filters(view, freshness=level), "importance", slice(_MOST_LISTED)).memories
            first[level] = [{"memory": row, "commands": memories.commands(row)} for row in rows]
        problems, duplicates = store_problems.find(view)
        unreadable = sum(problem.unreadable for problem in problems)
        return {
            "freshness": overview.freshness_counts(view, view.in_use()),
            "first": first,
            "unreadable": unreadable,
            "problems": len(problems) - unreadable,
            "duplicates": len(duplicates),
            "proposals": len(proposals.waiting(view.root)),
            "notes": overview.notes(view),
        }


def edited(project: Project) -> list[dict[str, str]]:
    """The memories that no finding shows to be wrong, but whose code has been edited, each with its search mark."""
    with Project(project.root).current().workspace.view(ONLOOKER) as view:
        marked = doubts.only_edited(view)
        return [{"ref": view.ref(record), "title": record.title, "edited": mark} for record, mark in marked]


def instructions(project: Project) -> dict[str, Any]:
    """What `mdmem check --docs` finds: the number of `files` that it read, and their stale `lines`."""
    try:
        report = InterfaceMemories(Project(project.root), ONLOOKER).check(docs=True)
    except Refused as reason:
        return {"files": 0, "lines": [], "notes": [f"Instruction files were not checked. {reason}"]}

    def place(path: Path) -> str:
        return health.place(path, project.root)

    lines = [
        {"path": passage.path, "place": place(passage.path), "level": LEVEL_OF[finding.kind], "finding": finding}
        for passage in report.passages
        for finding in passage.findings
        if LEVEL_OF[finding.kind] in doubts.SPOKEN_AGAINST_BY_CODE
    ]
    notes = [f"{place(problem.path)}: {problem.detail}" for problem in report.problems]
    if any(passage.freshness == "unknown" for passage in report.passages):
        notes.append("Some passages could not be checked. `mdmem check --docs` says why.")
    return {"files": len(report.files), "lines": lines, "notes": notes}

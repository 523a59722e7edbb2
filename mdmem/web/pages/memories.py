"""The answers for the list of memories, and for one that is open."""

from typing import Any

from mdmem.core import fixes
from mdmem.core.model import Freshness, Record
from mdmem.core.results import Judged
from mdmem.freshness import statements
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.interface_api import InterfaceMemories
from mdmem.maintenance import overview
from mdmem.project import Project
from mdmem.search import fact_history
from mdmem.web import excerpts, markdown
from mdmem.web.api_answers import ONLOOKER
from mdmem.workspace.view import View

_BEYOND_CONFIRMING = ("unreadable", "code-unreadable", "expired")


def outline(project: Project) -> dict[str, Any]:
    """The project's root, its number of memories, their tags, and the other worktrees' branches that have some."""
    with project.current().workspace.view(ONLOOKER) as view:
        records = list(view.findable())
    return {
        "root": project.root,
        "total": len(records),
        "tags": sorted({tag for record in records for tag in record.tags}),
        "branches": sorted({record.branch for record in records if record.branch}),
    }


def freshness(project: Project) -> dict[Freshness, int]:
    """How many memories have each level of freshness."""
    with project.current().workspace.view(ONLOOKER) as view:
        return overview.freshness_counts(view, view.in_use())


def memory(project: Project, name: str) -> dict[str, Any]:
    """All that the page shows of one memory."""
    found = InterfaceMemories(project, ONLOOKER).get(name)
    workspace = project.current().workspace
    with workspace.view(ONLOOKER) as view:
        record = view.find(found.ref)
        [commits_behind] = view.code.commits_behind([record.git_hash])
        versions = fact_history.history(view, found.ref, None).versions
        answer: dict[str, Any] = {
            "memory": found,
            "root": project.root,
            "excerpts": excerpts.for_findings(view, found.findings),
            "statements": _statements(view, record),
            "commands": commands(found) if not found.branch else None,
            "versions": versions,
            "commits_behind": commits_behind,
        }
        version_texts = [view.catalog.content(view.find(each.ref)) or "" for each in versions]

    def resolve(target: str) -> str | None:
        with workspace.background_view() as view:
            linked = view.links.resolve(record, target)
            return view.ref(linked) if linked else None

    # Without the lock, since a long text is slow to parse.
    answer["text"] = markdown.rendered(markdown.without_title(found.content, found.title), resolve)
    answer["version_texts"] = [markdown.plain_snippet(text) for text in version_texts]
    return answer


def commands(memory: Judged) -> dict[str, Any]:
    """The commands that deal with a memory: the `fixes` of its findings, in their order, and `edit` and `confirm`."""
    may_confirm = not memory.findings or any(each.kind not in _BEYOND_CONFIRMING for each in memory.findings)
    return {
        "fixes": [each.fix and fixes.as_command(memory.ref, each.fix) for each in memory.findings],
        "edit": fixes.shell_line(["mdmem", "edit", memory.ref]),
        "confirm": fixes.shell_line(["mdmem", "update", memory.ref, "--confirm"]) if may_confirm else None,
    }


def _statements(view: View, record: Record) -> list[statements.Statement]:
    document = view.catalog.document(record)
    if record.scope == "global" or not record.readable or document is None:
        return []
    with view.code.snapshot() as snapshot:
        return statements.of(ParsedMemory(record, document), snapshot)

"""The handlers of the routes under `/api/`. Reading a memory through them does not add to its count of uses."""

from dataclasses import replace
from typing import Any

from mdmem.core import arguments, values
from mdmem.core.results import Hit, Listing, Memory
from mdmem.interface_api import InterfaceMemories
from mdmem.journal import activity, feed
from mdmem.journal.results import Timeline
from mdmem.maintenance import overview
from mdmem.maintenance.check import store_problems
from mdmem.project import Project
from mdmem.search.graph import Graph
from mdmem.web import markdown
from mdmem.workspace.caller import Caller

ONLOOKER = Caller(only_looks=True)


class ApiAnswers:
    """The handlers of the `/api/` routes, one method each. The arguments are the URL's parameters, as strings."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._memories = InterfaceMemories(project, ONLOOKER)

    def search(
        self,
        query: str = "",
        scope: str | None = None,
        tags: str | None = None,
        type: str | None = None,
        status: str | None = None,
        freshness: str | None = None,
        branch: str | None = None,
        entities: str | None = None,
        files: str | None = None,
        since: str | None = None,
        until: str | None = None,
        as_of: str | None = None,
        complete: str | None = None,
        plain: str | None = None,
        limit: str = "10",
        offset: str | None = None,
    ) -> dict[str, Any]:
        """A search's result, with the query that was run.

        `complete` finishes a half-typed last word, and `plain` takes the Markdown out of the snippets.
        """
        if arguments.optional("complete", complete, values.flag):
            query = self._memories.finished_query(query)
        filters = dict(status=status, type=type, tags=tags, freshness=freshness, entities=entities, files=files)
        filters |= dict(since=since, until=until, as_of=as_of, branch=branch)
        result = self._memories.search_filtered(query, scope, limit, offset, **filters)
        if arguments.optional("plain", plain, values.flag):
            result = replace(result, results=self._with_plain_snippets(result.results))
        return {**vars(result), "query": query}

    def memories(
        self,
        scope: str | None = None,
        tags: str | None = None,
        type: str | None = None,
        status: str | None = None,
        freshness: str | None = None,
        entities: str | None = None,
        files: str | None = None,
        sort: str | None = None,
        limit: str | None = None,
        offset: str | None = None,
    ) -> Listing:
        """The memories without their text."""
        filters = dict(scope=scope, tags=tags, type=type, status=status, freshness=freshness)
        return self._memories.list_filtered(sort, limit, offset, **filters, entities=entities, files=files)

    def memory(self, name: str) -> Memory:
        """One whole memory."""
        return self._memories.get(name)

    def sessions(self, limit: str = "20") -> Timeline:
        """The journal's latest sessions."""
        return self._memories.timeline(limit=_limit(limit))

    def session(self, name: str, around: str = "5") -> Timeline:
        """The entries of one session, or those around one entry."""
        on_each_side = arguments.checked("around", around, values.number(0))
        return self._memories.timeline(name, around=on_each_side)

    def activity(self, session: str | None = None, action: str | None = None, limit: str = "20") -> dict[str, Any]:
        """The latest things that hooks did. Without `action`, the prompts that recalled nothing are left out."""
        known_action = values.choice(activity.ACTIONS)
        actions = [arguments.checked("action", name, known_action) for name in values.names(action or "")]
        entries, _, notes = feed.of_hooks(self._project.root, session, with_nothing=bool(actions))
        if notes:
            return {"activity": [], "total": 0, "notes": notes}
        if actions:
            entries = [entry for entry in entries if entry.action in actions]
        most = _limit(limit) or len(entries)
        return {"activity": [entry._asdict() for entry in entries[-most:]], "total": len(entries)}

    def stats(self) -> dict[str, Any]:
        """Gives the overview of `mdmem scan`, plus the problems and duplicates that `mdmem check` finds."""
        with self._project.current().workspace.view(ONLOOKER) as view:
            return {**vars(overview.scan(view)), **store_problems.find(view)._asdict()}

    def graph(self, around: str | None = None, depth: str = "2") -> Graph:
        """The graph of memories, entities and files, or one node's neighbourhood."""
        return self._memories.graph(around, depth)

    def _with_plain_snippets(self, hits: list[Hit]) -> list[Hit]:
        with self._project.current().workspace.view(ONLOOKER) as view:
            records = [view.catalog.findable.get(hit.ref) for hit in hits]
            texts = [view.catalog.content(record) if record else None for record in records]
        return [
            replace(hit, snippet=markdown.plain_snippet(markdown.without_title(text, hit.title), hit.snippet))
            if text
            else hit
            for hit, text in zip(hits, texts, strict=True)
        ]


def _limit(given: str) -> int | None:
    """The `limit` parameter as a number. An empty one sets no limit."""
    return arguments.optional("limit", given, values.number(1))

"""The library: one method for each operation."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from mdmem.core import arguments, slugs, values
from mdmem.core.arguments import Day, Names
from mdmem.core.errors import InvalidInput, storage_errors
from mdmem.core.folders import find_root
from mdmem.core.model import MAX_QUERY_CHARS
from mdmem.core.results import Listing, Memory, SearchResult, Written
from mdmem.project import Project
from mdmem.search.filters import Filters
from mdmem.workspace.caller import Caller
from mdmem.workspace.view import View

if TYPE_CHECKING:  # Methods import their modules on use, since every command pays for this one.
    from mdmem.consolidation.run import ConsolidationReport
    from mdmem.core.reports import CheckReport, Overview
    from mdmem.exchange.report import ImportReport
    from mdmem.journal.results import Logged, Timeline
    from mdmem.journal.transcripts.report import TranscriptReport
    from mdmem.maintenance.forget import Forgetting
    from mdmem.maintenance.prune import Pruning
    from mdmem.maintenance.review import Concern
    from mdmem.maintenance.verify.run import Verification
    from mdmem.search.entity_lookup import Entity
    from mdmem.search.fact_history import History

_HITS_THAT_COUNT_AS_FOUND = 3
_FACTS_IN_BRIEF = 5
_EXCERPTS_IN_BRIEF = 10


class Memories:
    """A project's memories and the user's own. Safe to share between threads.

    `project` is the project's root; by default MDMEM_PROJECT, else the project around the working folder.
    With a `session`, only that session's session memories are visible, and new ones can be stored.
    `mask=False` stores secrets as they are. Every expected failure is an `MdmemError`, and changes nothing.
    """

    def __init__(
        self, project: str | os.PathLike[str] | None = None, *, session: str | None = None, mask: bool = True
    ) -> None:
        self._caller = Caller(session=session, mask=mask)
        self._project = open_project(project, self._caller)
        self._project.current().workspace.tidy_caches()

    def store(
        self,
        title: str,
        content: str,
        *,
        slug: str | None = None,
        scope: str | None = None,
        type: str | None = None,
        tags: Names = None,
        importance: int | None = None,
        related: Names = None,
        entities: Names = None,
        cues: Names = None,
        files: Names = None,
        expires: Day = None,
        fields: Mapping[str, object] | None = None,
        overwrite: bool = False,
    ) -> Written:
        """Store a new memory, by default in the project's scope.

        Raises `Conflict` if another memory has its slug (its name within the scope), unless `overwrite` is set.
        """
        from mdmem.editing import store

        named = dict(type=type, tags=tags, importance=importance, expires=expires)
        named |= dict(related=related, entities=entities, cues=cues, files=files)
        with self._view() as view:
            return store.store(
                view, title, content, slug=slug, scope=scope, named=named, fields=fields, overwrite=overwrite
            )

    def get(self, slug: str, scope: str | None = None) -> Memory:
        """One whole memory, archived or expired too, with the edits to the code that bear on it.

        A slug used in two scopes must be written `scope/slug`. `journal/ID` opens an entry of the journal, or a whole
        session's.
        """
        with self._view() as view:
            if _is_journal(scope) or (scope is None and view.is_journal_ref(slug)):
                from mdmem.journal import timeline

                return timeline.get(view.root, arguments.text("slug", slug).strip())
            record = view.find(slug, scope)
            if not self._caller.only_looks:
                view.uses.note(record.ref)
            loaded = view.load(record)
            [verdict] = view.verdicts.of([loaded.record])
            whole = view.whole(loaded, verdict)
            [changes] = view.changes.of([(loaded.record, verdict)])
            return Memory(**whole, changes=changes.found, changes_unknown=changes.unknown)

    def search(
        self,
        query: str | None = None,
        *,
        scope: str | None = None,
        tags: Names = None,
        type: str | None = None,
        status: str | None = None,
        entities: Names = None,
        files: Names = None,
        since: Day = None,
        until: Day = None,
        as_of: Day = None,
        limit: int | None = 10,
        offset: int = 0,
    ) -> SearchResult:
        """The best matches for a question or key words; with no query, whatever the filters admit.

        `as_of` searches what held on that day, superseded since or not. The scope `journal` searches past sessions.
        """
        filters = dict(status=status, type=type, tags=tags, entities=entities, files=files)
        return self._search(
            query, scope, arguments.page(limit, offset), **filters, since=since, until=until, as_of=as_of
        )

    def list(
        self,
        *,
        scope: str | None = None,
        status: str | None = None,
        type: str | None = None,
        tags: Names = None,
        sort: str = "importance",
        limit: int | None = None,
        offset: int = 0,
    ) -> Listing:
        """List memories without their text.

        Archived, expired, superseded and not yet valid ones are left out unless `status` asks for them.
        """
        return self._list(sort, arguments.page(limit, offset), scope=scope, status=status, type=type, tags=tags)

    def update(
        self,
        slug: str,
        scope: str | None = None,
        *,
        title: str | None = None,
        content: str | None = None,
        append: str | None = None,
        find: str | None = None,
        replace: str | None = None,
        type: str | None = None,
        tags: Names = None,
        status: str | None = None,
        importance: int | None = None,
        related: Names = None,
        entities: Names = None,
        cues: Names = None,
        files: Names = None,
        expires: Day = None,
        fields: Mapping[str, object] | None = None,
        move_to: str | None = None,
        confirm: bool = False,
        revision: str | None = None,
    ) -> Written:
        """Change only what is given. A list replaces the old one; an empty list or `expires=""` clears it.

        An outdated `revision`, or a `find` that does not match exactly once, is a `Conflict`. `find` is sought in the
        text, and if it is not there, in the title and `files`.
        """
        from mdmem.editing import update

        named = dict(title=title, type=type, tags=tags, status=status, importance=importance, expires=expires)
        named |= dict(related=related, entities=entities, cues=cues, files=files)
        with self._view() as view:
            return update.update(
                view,
                slug,
                scope,
                named=named,
                fields=fields,
                content=content,
                append=append,
                find=find,
                replace=replace,
                move_to=move_to,
                confirm=confirm,
                revision=revision,
            )

    def delete(self, slug: str, scope: str | None = None, *, mode: str = "archive") -> Written:
        """Archive a memory or, with `mode="delete"`, remove its file. Gives the memory as it last was."""
        from mdmem.editing import delete

        with self._view() as view:
            return delete.delete(view, slug, scope, mode)

    def scan(self) -> "Overview":
        """Give an overview of the store: counts, health, the tags and entities in use, and the text of `brief`."""
        from mdmem.maintenance import overview

        with self._view() as view:
            return overview.scan(view)

    def check(
        self,
        slug: str | None = None,
        scope: str | None = None,
        *,
        files: Iterable[str | os.PathLike[str]] = (),
        docs: bool = False,
        staged: bool = False,
        base: str | None = None,
        changes: bool = False,
    ) -> "CheckReport":
        """Compare one memory, or all but the archived, with the code, and report which may no longer be true.

        The report also names memory files that cannot be read. With `files`, the passages of those Markdown files
        are checked instead of memories, and with `docs`, those of every agent instruction file, such as AGENTS.md.
        `staged` compares with git's index rather than the working tree. `base` reports only what has broken since HEAD
        left that revision. `changes` adds the edits to the code that bear on each memory, which with `base` are only
        the branch's own.
        """
        from mdmem.maintenance.check.comparison import Against
        from mdmem.maintenance.check.memories import check_memories

        against = Against(bool(staged), arguments.optional("base", base, values.line))
        if isinstance(files, str | os.PathLike):
            files = [files]
        paths = [os.fspath(path) for path in files]
        docs = arguments.checked("docs", docs, values.flag)
        if (paths or docs) and (slug or scope):
            raise InvalidInput("Check either files or memories: a slug or scope cannot go with files or docs.")
        changes = arguments.checked("changes", changes, values.flag)
        if changes and (paths or docs or against.staged):
            raise InvalidInput(
                "changes is for memories in the working tree, so it cannot go with docs, files or staged."
            )
        with self._view() as view:
            if paths or docs:
                from mdmem.maintenance.check.documents import check_documents

                return check_documents(view, paths, against, with_instructions=docs)
            named = view.require_own(view.find(slug, scope)) if slug else None
            return check_memories(view, arguments.scope(scope), named, against, with_changes=changes)

    def resolve_conflicts(self) -> Sequence[str]:
        """Resolve git merge conflicts in memory files, and give a note on each.

        Only conflicts confined to the header keys `updated`, `git-hash` and `anchors` are resolved.
        """
        from mdmem.editing.merge import conflicts

        with self._view() as view:
            return conflicts.fix(view)

    def rename(self, slug: str, new_slug: str, scope: str | None = None) -> Written:
        """Change a memory's slug within its scope, and every link to it."""
        from mdmem.editing import rename

        with self._view() as view:
            return rename.rename(view, slug, new_slug, scope)

    def history(self, name: str, scope: str | None = None) -> "History":
        """List the versions of a fact, oldest first, with when each held and the commits of its file.

        `name` is a memory's slug, or the `key` header that the versions of a changing fact share.
        """
        from mdmem.search import fact_history

        with self._view() as view:
            return fact_history.history(view, arguments.text("name", name).strip(), arguments.scope(scope))

    def entity(self, name: str) -> "Entity":
        """The memories that list or mention a named thing, in any case, and the entities that occur with it."""
        from mdmem.search import entity_lookup

        wanted = arguments.checked("name", name, values.line)
        if not wanted:
            raise InvalidInput("Give the entity's name.")
        with self._view() as view:
            return entity_lookup.entity(view, wanted)

    def entities(self) -> dict[str, int]:
        """Each known entity, with the number of memories that list it."""
        from mdmem.links import entities

        with self._view() as view:
            return entities.known(view.in_force(view.visible()))

    def review(self, scope: str | None = None, *, changes: bool = False) -> "Sequence[Concern]":
        """The memories that a person should look at, with the evidence; the most pressing first.

        `changes` adds the edits to their code, and the memories that have nothing else against them.
        """
        from mdmem.maintenance import review

        with self._view() as view:
            return review.concerns(view, arguments.scope(scope), changes=changes)

    def verify(
        self, scope: str | None = None, *, limit: int | None = 50, use_model: bool = True, again: bool = False
    ) -> "Verification":
        """Go through the memories that are doubtful or whose code was edited, the likeliest to be wrong first.

        The model that `consolidate` uses, if one is set, judges up to `limit` of them, and what it proposes waits for
        `mdmem review`. `again` also asks about those that earlier runs left undecided. No memory is changed.
        """
        from mdmem.maintenance.verify import run

        most = arguments.optional("limit", limit, values.number(1))
        use_model = arguments.checked("use_model", use_model, values.flag)
        again = arguments.checked("again", again, values.flag)
        with storage_errors():
            return run.run(self._view, arguments.scope(scope), limit=most, use_model=use_model, again=again)

    def prune(self, scope: str | None = None, *, apply: bool = False) -> "Pruning":
        """Report the memories that have decayed: expired, or at once old, unused, unimportant and in doubt.

        Only with `apply` are they archived, and are idle sessions and old journals removed.
        """
        from mdmem.maintenance import prune

        with self._view() as view:
            return prune.prune(view, arguments.scope(scope), apply=arguments.checked("apply", apply, values.flag))

    def import_from(
        self,
        source: str,
        path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]] | None = None,
        *,
        scope: str | None = None,
        dry_run: bool = False,
    ) -> "ImportReport":
        """Bring in memories from `markdown`, `claude-memory`, `mcp-memory` or `jsonl`. The source is left alone.

        `path` may be a list. Its paths are imported as one, so that links between their notes hold.
        """
        from mdmem.exchange import importer

        with self._view(save_caches=False) as view:  # A dry run writes nothing at all.
            return importer.run(view, source, path, scope=scope, dry_run=dry_run)

    def keep_imported(self, *slugs: str) -> tuple[str, ...]:
        """Have `check` stop saying that these memories' sources have changed or gone; without slugs, any memory's.

        The memories stay as they are. Returns the refs of those that `check` had that to say of.
        """
        from mdmem.exchange import drift

        with self._view() as view:
            records = [view.require_own(view.find(slug)) for slug in dict.fromkeys(slugs)]
            return tuple(drift.keep(view, records or drift.watched(view)))

    def import_transcripts(
        self, path: str | os.PathLike[str] | None = None, *, host: str | None = None, dry_run: bool = False
    ) -> "TranscriptReport":
        """Read this project's past conversations with agent hosts into the journal."""
        from mdmem.journal.transcripts import importer

        workspace, searcher = self._project.current()
        report = importer.run(
            workspace.root, workspace.settings, path, host=host, dry_run=dry_run, progress=self._caller.progress
        )
        if not dry_run:
            searcher.journal.prepare()
        return report

    def consolidate(self, *, apply: bool = False, use_model: bool = True) -> "ConsolidationReport":
        """Propose new memories from the unread parts of the journal (the record of past sessions) and session notes.

        With `apply`, the proposals that need no person's decision are stored as project memories.
        """
        from mdmem.consolidation import run

        with storage_errors():
            return run.run(self._view, apply=apply, use_model=use_model)

    def export(self, scope: str | None = None) -> Iterator[str]:
        """Every memory as a line of JSON, without its line end."""
        from mdmem.exchange import exporter

        with self._view() as view:
            return exporter.lines(view, scope)

    def log(self, text: str, *, role: str = "user", date: Day = None) -> "Logged":
        """Add a message or a whole document to the journal, as user, agent or note. `date` may have a time."""
        from mdmem.journal import log

        workspace = self._project.current().workspace
        with storage_errors():
            return log.add(workspace.root, workspace.settings, self._caller, text, role, date)

    def timeline(self, name: str | None = None, *, around: int = 5, limit: int | None = 20) -> "Timeline":
        """List the latest sessions in the journal or, given a `name`, journal entries.

        A session's name gives its entries. An entry's name gives that entry and `around` others on each side.
        """
        from mdmem.journal import timeline

        wanted = arguments.optional("name", name, values.line)
        on_each_side = arguments.checked("around", around, values.number(0))
        root = self._project.current().workspace.root
        with storage_errors():
            return timeline.timeline(root, wanted, on_each_side, arguments.page(limit, 0).stop)

    def forget(self, text: str, *, apply: bool = False, all_journals: bool = False) -> "Forgetting":
        """Find every place where mdmem keeps a text, such as a leaked secret, and with `apply` remove it for good.

        Later imports then leave it out too. Other projects' journals are only reported, unless `all_journals` is set.
        """
        from mdmem.maintenance import forget

        apply = arguments.checked("apply", apply, values.flag)
        all_journals = arguments.checked("all_journals", all_journals, values.flag)
        with self._view(thorough=True, save_caches=False) as view:
            return forget.forget(view, arguments.text("text", text), apply=apply, all_journals=all_journals)

    def brief(self, query: str | None = None, *, as_of: Day = None) -> str:
        """The briefing that hosts are given at the start of a session and after compaction.

        With a query: the facts that bear on it, then excerpts of the journal by session, oldest first.
        """
        if not query:
            from mdmem.recall import briefing

            with self._view() as view:
                return briefing.compose(view).text
        from mdmem.recall import selection

        with self._view() as view:
            facts = self.search(query, as_of=as_of, limit=_FACTS_IN_BRIEF)
            said = self.search(query, scope="journal", as_of=as_of, limit=_EXCERPTS_IN_BRIEF)
            return selection.dossier(view, facts, said.episodes)

    def profile(self) -> str:
        """Give the part of the briefing that says who the user is (identities) and what rules apply (directives)."""
        from mdmem.recall import briefing

        with self._view() as view:
            return briefing.profile(view)

    def _view(self, *, thorough: bool = False, save_caches: bool = True) -> AbstractContextManager[View]:
        workspace = self._project.current().workspace
        return workspace.view(self._caller, thorough=thorough, save_caches=save_caches)

    def _search(self, query: str | None, scope: str | None, page: slice, **filters: object) -> SearchResult:
        from mdmem.search import combined_search  # Only a search needs Whoosh and NumPy.

        text = "" if query is None else arguments.text("query", query)
        if len(text) > MAX_QUERY_CHARS:
            raise InvalidInput(f"The query is over {MAX_QUERY_CHARS:,} characters. Shorten it to the key words.")
        workspace, searcher = self._project.current()
        with workspace.view(self._caller) as view:
            if _is_journal(scope):
                from mdmem.search import journal_search

                return journal_search.search(view, searcher, text, Filters(view, **filters), page)
            result = combined_search.search(view, searcher, text, Filters(view, scope=scope, **filters), page)
            if text and result.results and not self._caller.only_looks:
                view.finds.note(*(hit.ref for hit in result.results[:_HITS_THAT_COUNT_AS_FOUND]))
            return result

    def _list(self, sort: str | None, page: slice, **filters: object) -> Listing:
        from mdmem.search import listing

        order = arguments.optional("sort", sort, values.choice(listing.SORTS)) or "importance"
        with self._view() as view:
            return listing.listing(view, Filters(view, **filters), order, page)


def open_project(project: str | os.PathLike[str] | None, caller: Caller) -> Project:
    """Opens the project at this path, else the one around the working folder. Raises if the session id is invalid."""
    if caller.session is not None:
        slugs.session_id(caller.session)
    with storage_errors():
        return Project(find_root(project))


def _is_journal(scope: object) -> bool:
    return isinstance(scope, str) and scope.strip().lower() == "journal"

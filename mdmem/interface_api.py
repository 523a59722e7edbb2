"""The library as mdmem's own interfaces use it. What this adds to `Memories` is not public, and may change."""

from pathlib import Path
from typing import TYPE_CHECKING

from mdmem.api import Memories
from mdmem.core import arguments, values
from mdmem.core.errors import storage_errors
from mdmem.core.model import MAX_QUERY_CHARS, Problem
from mdmem.core.pace import Pace
from mdmem.core.results import Listing, SearchResult, Written
from mdmem.core.settings import Settings
from mdmem.project import Project
from mdmem.store.catalog_view import has_title
from mdmem.store.layout import Layout
from mdmem.store.memory_file import Loaded
from mdmem.workspace.caller import Caller

if TYPE_CHECKING:  # Methods import these modules on use, since every command pays for this one.
    from mdmem.consolidation.batches import Passage
    from mdmem.consolidation.decisions import Related
    from mdmem.consolidation.proposals import Proposal
    from mdmem.editing.restore import Restorable
    from mdmem.instructions.files import InstructionFile
    from mdmem.maintenance.embedding import Embedded
    from mdmem.maintenance.review import Concern
    from mdmem.maintenance.verify.decisions import Pending
    from mdmem.maintenance.verify.pages import Page
    from mdmem.maintenance.verify.proposed_updates import ProposedUpdate
    from mdmem.rules.directives import Rule
    from mdmem.search.graph import Graph


class InterfaceMemories(Memories):
    """`Memories` with the extra operations that the command line, the MCP server and the web page need.

    It is given a project that is already open, so that many callers can share one.
    """

    def __init__(self, project: Project, caller: Caller) -> None:
        self._project = project
        self._caller = caller

    @property
    def project(self) -> Project:
        """The open project that this object works on."""
        return self._project

    @property
    def caller(self) -> Caller:
        """Who the operations are done for: their session, and options such as whether secrets are masked."""
        return self._caller

    @property
    def settings(self) -> Settings:
        """The project's settings, read again if their files have changed."""
        return self._project.current().workspace.settings

    @property
    def layout(self) -> Layout:
        """The object that knows which folder holds each scope's memories."""
        return self._project.current().workspace.layout

    @property
    def root(self) -> Path | None:
        """The project's root folder, or None outside a project."""
        return self._project.root

    def search_filtered(
        self, query: str, scope: str | None, limit: object, offset: object, **filters: object
    ) -> SearchResult:
        """Searches with any of the filters that `Filters` takes, not only those of the public `search`."""
        return self._search(query, scope, arguments.page(limit, offset), **filters)

    def list_filtered(self, sort: str | None, limit: object, offset: object, **filters: object) -> Listing:
        """Lists memories with any of the filters that `Filters` takes, not only those of the public `list`."""
        return self._list(sort, arguments.page(limit, offset), **filters)

    def finished_query(self, query: str) -> str:
        """A query with its half-typed last word finished. One that is too long is left for `search` to refuse."""
        if len(query) > MAX_QUERY_CHARS:
            return query
        workspace, searcher = self._project.current()
        with workspace.view(self._caller) as view:
            return searcher.finished_query(view, query)

    def graph(self, around: str | None, depth: object) -> "Graph":
        """The memories, entities and files as a graph; or only those within `depth` edges of one node."""
        from mdmem.search import graph

        steps = arguments.checked("depth", depth, values.number(1))
        with self._view() as view:
            return graph.build(view, around or None, steps)

    def names(self) -> set[str]:
        """Every name by which a visible memory can be asked for."""
        with self._view() as view:
            return {name for record in view.visible() for name in (view.name(record), view.ref(record))}

    def refs_titled(self, title: str) -> set[str]:
        """The refs of the memories that have exactly this title, in this worktree or uncommitted in another."""
        with self._view() as view:
            return {record.ref for record in view.findable() if has_title(record, title)}

    def passed_over(self) -> list[Problem]:
        """The files in the store that are not read at all, each with the reason."""
        with self._view() as view:
            return [*view.catalog.oddities.problems, *view.sharing.hidden_memories()]

    def open_for_editing(self, slug: str, scope: str | None) -> Loaded:
        """Loads a memory's file so that a person can edit it. Pass the result to `save_edit` with the new bytes."""
        from mdmem.editing import hand_edits

        with self._view() as view:
            return hand_edits.open_for_editing(view, slug, scope)

    def save_edit(self, old: Loaded, data: bytes) -> Written:
        """Saves `data`, a person's edited version of the memory file that `open_for_editing` gave as `old`."""
        from mdmem.editing import hand_edits

        with self._view() as view:
            return hand_edits.save_edit(view, old, data)

    def restorable(self) -> list["Restorable"]:
        """Lists the undo copies, which keep text that was overwritten or deleted, the newest first."""
        from mdmem.editing import restore

        with self._view() as view:
            return restore.restorable(view)

    def restore(self, name: str) -> Written:
        """Brings back a memory's latest undo copy, or the copy with this id."""
        from mdmem.editing import restore

        with self._view() as view:
            return restore.restore(view, name)

    def repair(self, concern: "Concern") -> Written:
        """Applies the fixes of a memory that `review` flagged as broken."""
        from mdmem.maintenance import review

        with self._view() as view:
            return review.repair(view, concern)

    def confirm(self, concern: "Concern") -> Written:
        """Records that a memory which `review` flagged as doubtful is still true."""
        from mdmem.maintenance import review

        with self._view() as view:
            return review.confirm(view, concern)

    def archive(self, concern: "Concern") -> Written:
        """Archives a memory that `review` flagged as doubtful."""
        from mdmem.maintenance import review

        with self._view() as view:
            return review.archive(view, concern)

    def proposals(self) -> list["Proposal"]:
        """The proposed memories that wait for a decision."""
        from mdmem.consolidation import decisions

        with self._view() as view:
            return decisions.pending(view)

    def proposal_now(self, proposal: "Proposal") -> "tuple[Proposal, list[Related]] | None":
        """Compares a proposed memory with the stored ones again. None if it has been accepted or rejected since.

        Gives the updated proposal, and the memories that it duplicates, supersedes or contradicts.
        """
        from mdmem.consolidation import decisions

        with self._view() as view:
            current = decisions.current(view, proposal)
            return (current, decisions.related(view, current)) if current else None

    def accept(self, proposal: "Proposal", *, quoting: bool = False, edited: bytes | None = None) -> Written:
        """Stores a proposal as a memory: as it was shown, or as the person edited it."""
        from mdmem.consolidation import decisions

        with self._view() as view:
            return decisions.accept(view, proposal, quoting=quoting, edited=edited)

    def reject(self, proposal: "Proposal") -> None:
        """Drops a proposal for good."""
        from mdmem.consolidation import decisions

        with storage_errors():
            decisions.reject(self.root, proposal)

    def unread_page(self, number: int) -> "tuple[list[Passage], bool]":
        """Gives one page of the journal entries and session notes that no model has read for consolidation yet.

        The second value is whether more pages follow.
        """
        from mdmem.consolidation import pages

        with self._view() as view:
            return pages.page(view, number)

    def doubts_page(self, number: int) -> "Page":
        """Gives one page of the memories that may have gone wrong, for an agent to verify."""
        from mdmem.maintenance.verify import pages

        with self._view() as view:
            return pages.page(view, number)

    def count_only_edited(self, scope: str | None, pace: Pace) -> int:
        """How many memories have no finding against them, but code that was edited since they were written."""
        from mdmem.maintenance.verify import doubts

        with self._view() as view:
            return len(doubts.only_edited(view, arguments.scope(scope), pace))

    def project_files(self) -> list[str]:
        """The paths of the project's files that git does not ignore, from its root."""
        with self._view() as view, view.code.snapshot() as snapshot:
            return list(snapshot.working.files)

    def instruction_files(self) -> list["InstructionFile"]:
        """The files that agent hosts load by themselves in this project, such as AGENTS.md."""
        from mdmem.instructions import files

        with self._view() as view, view.code.snapshot() as snapshot:
            return files.find(snapshot)

    def seeding_prompt(self) -> str:
        """Gives the prompt that has an agent store a project's first memories, with leads from git and the journal."""
        from mdmem.seeding import leads, prompt

        with self._view() as view:
            return prompt.text(leads.gather(view))

    def proposed_updates(self, scope: str | None) -> list["Pending"]:
        """The updates that `verify` has proposed and that wait for a decision, each with its memory and evidence."""
        from mdmem.maintenance.verify import decisions

        wanted = arguments.scope(scope)
        with self._view() as view:
            return [each for each in decisions.pending(view) if wanted in (None, each.doubt.scope)]

    def accept_update(self, proposal: "ProposedUpdate") -> Written:
        """Corrects, confirms or archives a memory as `verify` proposed."""
        from mdmem.maintenance.verify import decisions

        with self._view() as view:
            return decisions.accept(view, proposal)

    def reject_update(self, proposal: "ProposedUpdate") -> None:
        """Drops a proposed update for good."""
        from mdmem.maintenance.verify import decisions

        with storage_errors():
            decisions.reject(self.root, proposal)

    def rules(self, slug: str | None = None) -> list["Rule"]:
        """Gives the rule with this slug, else all in force. A rule is a memory that warns of or denies tool calls."""
        from mdmem.rules import directives

        with self._view() as view:
            if slug:
                return [directives.named(view, slug)]
            return [rule for _, rule in directives.in_force(view)]

    def set_trust(self, rule: "Rule", *, trusted: bool) -> None:
        """Grants or withdraws the user's permission for a rule to deny tool calls, rather than only warn.

        The permission covers this version of the rule only.
        """
        from mdmem.rules import trust

        with storage_errors():
            trust.set_trust(self.root, rule.seal, trusted=trusted)

    def reindex(self) -> int:
        """Builds the search index again from the files. Gives the number of memories."""
        workspace, searcher = self._project.current()
        with workspace.view(self._caller, anew=True) as view:
            return searcher.reindex(view)

    def embed(self, model: str, endpoint: str | None) -> "Embedded":
        """Chooses an embedding model, and embeds every memory with it."""
        from mdmem.maintenance import embedding

        with self._view() as view:
            return embedding.embed(view, model, endpoint)

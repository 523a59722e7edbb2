"""The `history` operation: the versions of a fact, when each held, and the commits of their files."""

from dataclasses import dataclass
from datetime import date

from mdmem.core.errors import NotFound
from mdmem.core.model import Record
from mdmem.core.refs import Scope
from mdmem.core.results import Summary
from mdmem.git import history as git_history
from mdmem.git.history import FileCommit
from mdmem.git.repository import Git
from mdmem.search import snippets
from mdmem.workspace.view import View

_MOST_LOGGED = 100  # The latest versions of a fact whose commits are looked up: each takes a git process.


@dataclass(frozen=True, kw_only=True)
class Version(Summary):
    """One of the memories that have stated a fact, with the start of its text and the commits of its file."""

    snippet: str
    commits: list[FileCommit]


@dataclass(frozen=True)
class History:
    """The versions of a fact, oldest first. `key` is the fact's name, if it has one."""

    key: str | None
    versions: list[Version]


def history(view: View, name: str, scope: Scope | None) -> History:
    """The history of the fact that has this slug or key."""
    named = _find(view, name, scope)
    records = [named] if named.branch else list(filter(view.sees, view.lifetimes.lineage(named)))
    logged = {record.ref for record in [named, *records[-_MOST_LOGGED:]]}
    versions = []
    for record, verdict in view.with_verdicts(records):
        summary = view.summary(record, verdict)
        start = view.lifetimes.start(record)
        summary["valid_from"] = date.fromisoformat(start) if start else None
        commits = _commits(view, record) if record.ref in logged else []
        snippet = snippets.around(view.catalog.content(record) or "")
        versions.append(Version(**summary, snippet=snippet, commits=commits))
    return History(named.key, versions)


def _find(view: View, name: str, scope: Scope | None) -> Record:
    """The memory with this slug, else the latest one with this key."""
    try:
        return view.find(name, scope)
    except NotFound as error:
        with_key = view.lifetimes.keyed.get(name.casefold(), ())
        visible = [record for record in with_key if view.sees(record, scope)]
        if not visible:
            raise NotFound(f"{error} Nor is it a key.") from None
        return visible[-1]


def _commits(view: View, record: Record) -> list[FileCommit]:
    if record.scope == "local" or record.branch:
        return []
    git = view.code.git
    if git is None or record.scope == "global":  # The user may keep the global folder in a repository of its own.
        git = Git(view.layout.global_folder)
    return git_history.of_file(git, str(view.path(record)))

"""What hooks put into a model's context, whichever the host."""

from pathlib import Path

from mdmem.folders import find_root
from mdmem.operations import briefing
from mdmem.operations.access import Access, Caller
from mdmem.operations.memories import memories_for
from mdmem.operations.workspace import Workspace
from mdmem.store import slugs

_KEEP = "Keep these discoveries of this session in the summary, with their slugs:\n"


def open_session(folder: str | None, session: object) -> Access:
    caller = Caller(session=slugs.session_id(session) if session else None, source="agent")
    return Access(Workspace(find_root(start=Path(folder) if folder else None)), caller)


def at_start(access: Access) -> str:
    """Also after a resume, a clear or a compaction."""
    access.workspace.start_session(access.caller.session)
    return memories_for(access).brief()


def for_subagent(access: Access) -> str:
    return memories_for(access).brief()


def for_summariser(access: Access) -> str:
    with access.workspace.current():
        notes = briefing.build(access, [briefing.SESSION], cap=briefing.HOST_CAP - len(_KEEP))
    return notes and _KEEP + notes

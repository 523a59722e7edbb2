"""The step that offers to import other tools' notes as memories."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from mdmem.core.errors import MdmemError
from mdmem.core.text import count
from mdmem.exchange.report import ImportReport
from mdmem.exchange.sources import walking
from mdmem.exchange.sources.notes import Found
from mdmem.git.repository import Git
from mdmem.interface_api import InterfaceMemories
from mdmem.onboarding import memory_server, note_folders
from mdmem.onboarding.note_folders import NoteSource
from mdmem.onboarding.steps import Offer, Step, failed, problem_lines, short_path


def look(memories: InterfaceMemories) -> Iterator[Step | Offer]:
    """Yields an offer for each source that has something new, and a step for each of the others."""
    root = memories.root
    assert root is not None
    sources = [*note_folders.find(root, memories.project_files()), *memory_server.find(root)]
    if not sources:
        yield Step("notes", "all", "unchanged", ["Found none."])
    loaded = {root / path for file in memories.instruction_files() for path in (file.path, *file.twins)}
    for source in sources:
        try:
            yield _look_at(memories, root, source, loaded)
        except MdmemError as error:
            yield failed("notes", source.name, error, f"read {short_path(source.path, root)}")


def _look_at(memories: InterfaceMemories, root: Path, source: NoteSource, loaded: set[Path]) -> Step | Offer:
    """What importing one source would do. The files that hosts have `loaded` anyway are left out."""
    heading = f"{source.title} ({short_path(source.path, root)})"
    paths = _paths_to_import(source, loaded)
    if not paths:
        line = f"{heading}: nothing to import beyond what your agents read anyway."
        return Step("notes", source.name, "skipped", [line], paths=[source.path])

    plan = memories.import_from(source.reader, paths, scope=source.scope, dry_run=True)
    problems = problem_lines(plan.problems, root)
    if not _written(plan) or _is_shared_already(memories, source, paths):
        line = f"{heading}: {'already imported' if plan.memories else 'nothing to import'}."
        return Step("notes", source.name, "unchanged", [line, *problems], paths=[source.path])

    lines = [f"{heading}: {count(_written(plan), 'note')} to import.", *problems]
    is_read_already = source.name == "claude-memory"
    if is_read_already:
        lines.append("Claude Code reads these itself, so import them only for your other agents.")
    is_private = source.scope == "project" and _is_private(source.path, root)
    if is_private:
        lines.append("These are private now. As project memories they are meant to be committed, so read them first.")
    if source.scope == "local":
        lines.append("They would be local memories: yours alone, in this repository, and never committed.")
    if source.scope == "global":
        lines.append("These are not about one project, so they would be your own memories, in every project.")
    step = Step("notes", source.name, "offered", lines, _written(plan), [source.path], scope=source.scope)
    return Offer(step, "Import?", partial(_import, memories, source, paths, plan), not (is_private or is_read_already))


def _import(memories: InterfaceMemories, source: NoteSource, paths: list[Path], plan: ImportReport) -> Step:
    report = memories.import_from(source.reader, paths, scope=source.scope)
    folder = short_path(memories.layout.folder(source.scope), memories.root)
    lines = [f"Imported {count(_written(report), 'note')} into {folder}."]
    if report.masked:
        lines.append(f"Masked {count(report.masked, 'secret')} in them.")
    lines += problem_lines((each for each in report.problems if each not in plan.problems), memories.root)
    return Step("notes", source.name, "done", lines + report.notes, _written(report), [source.path], scope=source.scope)


def _paths_to_import(source: NoteSource, loaded: set[Path]) -> list[Path]:
    """The source's own path or, if some of a folder's files are `loaded` or are no notes, each of the others."""
    if not source.only and not any(file.is_relative_to(source.path) for file in loaded):
        return [source.path]
    files = [file for file in walking.markdown_files(source.path, Found()) if file not in loaded]
    return [file for file in files if not source.only or source.only.fullmatch(file.name)]


def _is_shared_already(memories: InterfaceMemories, source: NoteSource, paths: list[Path]) -> bool:
    """Whether the user has imported into the project all of a source that is meant for the local scope."""
    if source.scope != "local":
        return False
    return not _written(memories.import_from(source.reader, paths, scope="project", dry_run=True))


def _is_private(path: Path, root: Path) -> bool:
    """Whether a source is kept from the team, by being outside the project or ignored by git."""
    return not path.is_relative_to(root) or Git(root).ignore_rule(path) is not None


def _written(report: ImportReport) -> int:
    return report.stored + report.updated

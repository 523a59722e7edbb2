"""An examination of the whole set-up. It repairs nothing: each fault comes with its remedy."""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from mdmem import __version__, install
from mdmem.core import folders, settings
from mdmem.core.regex import lazy_regex
from mdmem.core.text import count
from mdmem.git import repository
from mdmem.hooks import health, socket_client
from mdmem.install import merge_driver
from mdmem.journal import files
from mdmem.project import Project
from mdmem.rules import directives
from mdmem.search.searcher import IndexState
from mdmem.store import pending
from mdmem.workspace.caller import Caller
from mdmem.workspace.view import View

_RECENT = timedelta(days=1)
_START_OF_FAILURE = lazy_regex(r"^(?=\d{4}-\d\d-\d\dT)", re.MULTILINE)  # 2026-05-04T09:12:40 Traceback


@dataclass(frozen=True)
class SetupFault:
    """Something that needs attention, and what to do. `area` is a host's name, or a part of mdmem such as `git`."""

    area: str
    detail: str
    remedy: str


@dataclass(frozen=True)
class HostState:
    """Whether a host is on this machine, the levels at which mdmem is `installed` in it, and when a hook last ran."""

    host: str
    present: bool
    installed: list[str]
    has_hooks: bool
    last_fired: datetime | None


@dataclass(frozen=True)
class Diagnosis:
    """All that `mdmem doctor` reports. `servers` is the number that are running for the project."""

    version: str
    paths: dict[str, Path | None]
    settings: list[dict[str, object]]
    index: IndexState
    servers: int
    hosts: list[HostState]
    faults: list[SetupFault]


def examine(project: Project, caller: Caller) -> Diagnosis:
    """Looks at a project's folders, settings, store, index and hosts."""
    workspace, searcher = project.current()
    with workspace.view(caller) as view:
        return _diagnosis(view, searcher.index_state(view))


def _diagnosis(view: View, index: IndexState) -> Diagnosis:
    root = view.root
    store_folders = {str(scope): folder for scope, folder in view.layout.folders.items()}
    private_folders = {
        "cache": folders.cache_folder(),
        "state": folders.state_folder(),
        "journal": Path(files.folder(root)),
    }
    wirings = [install.wiring(host, root) for host in install.HOSTS]
    faults = [
        *_file_faults(view),
        *_git_faults(view),
        *_consent_faults(view),
        *_folder_faults(store_folders | private_folders),
        *_hook_faults(wirings),
        *_host_faults(wirings),
    ]
    if index.damaged:
        faults.append(SetupFault("index", "The search index is damaged.", "Run `mdmem reindex`."))
    return Diagnosis(
        version=__version__,
        paths={"root": root, **store_folders, "settings": settings.user_file(), **private_folders},
        settings=view.settings.rows(),
        index=index,
        servers=socket_client.running(root),
        hosts=[_host_state(wiring) for wiring in wirings],
        faults=faults,
    )


def _host_state(wiring: install.Wiring) -> HostState:
    last_fired = None
    seconds = health.last_fired(wiring.host)
    if seconds:
        last_fired = datetime.fromtimestamp(int(seconds)).astimezone()
    return HostState(
        host=wiring.host,
        present=wiring.present,
        installed=wiring.levels,
        has_hooks=wiring.has_hooks,
        last_fired=last_fired,
    )


def _file_faults(view: View) -> Iterator[SetupFault]:
    """What is wrong in the settings and in memory files."""
    for problem in view.settings.problems:
        yield SetupFault("settings", str(problem), "Correct the file, or set the value with `mdmem config KEY VALUE`.")
    # A rule's unreadable file is among the view's problems already.
    rule_problems = [fault.problem for fault in directives.faults(view) if fault.record.readable]
    for problem in view.problems() + rule_problems:
        yield SetupFault("files", str(problem), "Correct the file, by hand or with `mdmem edit`.")


def _git_faults(view: View) -> Iterator[SetupFault]:
    """What keeps memories from being shared through git, or checked against it."""
    for obstacle in view.sharing.obstacles():
        yield SetupFault("git", obstacle.detail, obstacle.remedy)
    if view.root and not shutil.which("git"):
        detail = "git is not on the PATH, so memories are not checked against history."
        yield SetupFault("git", detail, "Install git.")
    version = repository.version()
    if version and version < repository.OLDEST_VERSION:
        detail = f"git is version {_dotted(version)}, and mdmem needs {_dotted(repository.OLDEST_VERSION)} or later."
        yield SetupFault("git", detail, "Upgrade git.")
    if view.root and merge_driver.is_missing(view.root):
        detail = "This repository merges memories with mdmem's driver, which this clone lacks, so more will conflict."
        yield SetupFault("git", detail, "Run `mdmem install --shared`.")
    refusal = view.code.refusal()
    if refusal:
        yield SetupFault("git", f"Nothing is checked against the code, because {refusal.reason}.", refusal.remedy)


def _dotted(version: tuple[int, ...]) -> str:
    return ".".join(str(number) for number in version)


def _consent_faults(view: View) -> Iterator[SetupFault]:
    """What waits for the user's word: rules that are not trusted, and changes to global memory."""
    for _record, rule in directives.in_force(view):
        if rule.effect != rule.action:
            detail = f"{rule.ref} asks to deny calls, but only warns."
            yield SetupFault("rules", detail, "Review it with `mdmem trust`.")
    waiting = len(pending.waiting())
    if waiting:
        yield SetupFault("consent", f"{count(waiting, 'change')} to global memory waiting.", "Run `mdmem approve`.")


def _folder_faults(folders_by_name: Mapping[str, Path]) -> Iterator[SetupFault]:
    """The folders that cannot be written, or could not be created."""
    for name, folder in folders_by_name.items():
        nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            detail = f"The {name} folder cannot be written: {folder}"
            yield SetupFault("paths", detail, f"Make {nearest} a writable folder.")


def _hook_faults(wirings: list[install.Wiring]) -> Iterator[SetupFault]:
    """Why no hook runs, or how they have failed."""
    if not any(wiring.levels for wiring in wirings):
        yield SetupFault("hosts", "No host is connected.", "Run `mdmem install`.")
    if os.environ.get("MDMEM_HOOKS") == "off":
        detail = "MDMEM_HOOKS is off, so hosts started from here get no memories or rules."
        yield SetupFault("hooks", detail, "Unset it.")
    log = Path(health.log())
    failures = _recent_failures(log)
    if failures:
        last_error = failures[-1].splitlines()[-1]
        detail = f"{count(len(failures), 'hook')} failed in the last day. The last: {last_error}"
        yield SetupFault("hooks", detail, f"Read {log}, and delete it once the cause is mended.")


def _recent_failures(log: Path) -> list[str]:
    """The last day's tracebacks in the hooks' log."""
    try:
        text = log.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return []
    since = (datetime.now() - _RECENT).isoformat()
    # Each starts with its time, so it can be compared with a time as text.
    return [failure.strip() for failure in _START_OF_FAILURE.split(text) if failure >= since]


def _host_faults(wirings: list[install.Wiring]) -> Iterator[SetupFault]:
    """What is wrong in the hosts' own settings."""
    for wiring in wirings:
        for fault in wiring.faults:
            yield SetupFault(wiring.host, fault.problem, fault.remedy)

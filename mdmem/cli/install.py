"""The `mdmem install` and `mdmem uninstall` commands, which connect an agent host and disconnect it."""

import os
from dataclasses import replace
from pathlib import Path

import click

from mdmem.cli import options
from mdmem.cli.output import error_json, report, warn
from mdmem.core.errors import Refused
from mdmem.core.folders import find_root
from mdmem.install import HOSTS, installer, programs
from mdmem.install.level import Level

_host = click.argument("host", type=options.choice(*HOSTS), required=False, metavar="[HOST]")
_shared = click.option("--shared", is_flag=True, help="In the repository, for the whole team. [default: for you]")
_dry_run = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command(
    help=f"Connect a host, or all that are found.\n\nIt gets the server, hooks and skill. Hosts: {', '.join(HOSTS)}.",
    epilog="Example: mdmem install claude-code --allow-tools",
)
@_host
@_shared
@click.option(
    "--allow-tools/--no-allow-tools",
    default=None,
    help="Let the agent use the eight tools without asking each time. [default: ask, at a terminal]",
)
@_dry_run
@options.project
@options.as_json
def install(
    host: str | None, shared: bool, allow_tools: bool | None, dry_run: bool, project: str | None, as_json: bool
) -> None:
    """Connects hosts. Its help is in the decorator, since that lists the hosts."""
    if shared and allow_tools is not None:
        raise click.UsageError("Permissions are each person's own choice, so --shared never changes them.")
    level = _level(shared, project)
    if not shared:
        programs.require_lasting_installation()
    hosts = installer.choose(host, level, only_present=True)
    asking = ", ".join(each.title for each in hosts if each.can_allow_tools)
    may_ask = options.at_terminal() and not (shared or dry_run or as_json)
    if asking and may_ask and allow_tools is None:
        allow_tools = click.confirm(f"Let {asking} use mdmem's eight tools without asking each time?", True)
    outcomes = installer.install(hosts, replace(level, allow_tools=allow_tools), dry_run=dry_run)
    _report(outcomes, dry_run, as_json)


@click.command(epilog="Example: mdmem uninstall codex --shared")
@_host
@_shared
@_dry_run
@options.project
@options.as_json
def uninstall(host: str | None, shared: bool, dry_run: bool, project: str | None, as_json: bool) -> None:
    """Remove what install added, from a host or from all. Memories stay."""
    level = _level(shared, project)
    outcomes = installer.uninstall(installer.choose(host, level, only_present=False), level, dry_run=dry_run)
    if not host:
        outcomes = [each for each in outcomes if each.changed or each.notes or each.error]
    _report(outcomes, dry_run, as_json)


def _level(shared: bool, project: str | None) -> Level:
    """Where to install: for this user, or with --shared in the project."""
    if not shared:
        if project:
            raise click.UsageError("--project names the repository for --shared. Add --shared, or leave it out.")
        return Level()
    root = find_root(options.given(click.get_current_context(), "project"))
    if root:
        return Level(root)
    raise Refused("--shared needs a project. Run this inside one, or pass --project.")


def _report(outcomes: list[installer.Outcome], dry_run: bool, as_json: bool) -> None:
    """Prints what happened to each host. Exits with 1 if any failed."""
    errors = [each.error for each in outcomes if each.error]
    result: dict[str, object] = {"hosts": [_as_json(each) for each in outcomes], "dry_run": dry_run}
    if errors:
        result["error"] = error_json(errors[0])
    report(result, as_json, lambda _: _as_text(outcomes, dry_run))
    for error in errors:
        warn(f"Error: {error}")
    if errors:
        raise click.exceptions.Exit(1)


def _as_json(outcome: installer.Outcome) -> dict[str, object]:
    return {
        "host": outcome.host,
        "changed": [str(path) for path in outcome.changed],
        "notes": outcome.notes,
        "error": error_json(outcome.error) if outcome.error else None,
    }


def _as_text(outcomes: list[installer.Outcome], dry_run: bool) -> str:
    if not outcomes:
        return "Nothing to change."

    def verb(path: Path) -> str:
        if dry_run:
            return "Would change"
        return "Changed" if os.path.lexists(path) else "Removed"

    lines = []
    for outcome in outcomes:
        if outcome.error:
            continue
        lines.append(f"{outcome.host}:")
        lines += [f"  {verb(path)} {path}" for path in outcome.changed]
        if not outcome.changed:
            lines.append("  Nothing to change.")
        lines += [f"  {note}" for note in outcome.notes]
    return "\n".join(lines)

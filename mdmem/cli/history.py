"""The `mdmem history` command."""

import click

from mdmem import replies
from mdmem.cli import options
from mdmem.cli.output import report
from mdmem.core.model import CURRENT
from mdmem.core.text import one_line
from mdmem.interface_api import InterfaceMemories
from mdmem.search.fact_history import History, Version


@click.command(epilog="Example: mdmem history database-engine")
@click.argument("name", metavar="SLUG|KEY")
@options.scope
@options.with_store
def history(memories: InterfaceMemories, as_json: bool, name: str, scope: str | None) -> None:
    """Show when each version of a fact held, and its commits."""
    report(memories.history(name, scope), as_json, _as_text)


def _as_text(result: History) -> str:
    lines = []
    if result.key:
        lines.append(f"key: {one_line(result.key, 200)}")
    for version in result.versions:
        lines.append(replies.row(version))
        if len(result.versions) > 1 and version.snippet:  # Versions often share their title.
            lines.append(f"  {version.snippet}")
        lines.append(f"  {_validity(version)}")
        for commit in version.commits:
            description = one_line(f"{commit.author}: {commit.subject}", 120)
            lines.append(f"    {commit.hash[:8]} {commit.date} {description}")
        if not version.commits:
            lines.append("    not committed")
    return "\n".join(lines)


def _validity(version: Version) -> str:
    """When a version holds, such as "current, from 2026-05-04"."""
    text = f"from {version.valid_from or 'the start'}"
    if version.valid_until:
        text += f" until {version.valid_until}"
    if version.state in CURRENT:
        text = f"current, {text}"
    return text

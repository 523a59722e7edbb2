"""The `mdmem why` command."""

from collections.abc import Sequence

import click

from mdmem.cli import options
from mdmem.cli.output import print_json, warn
from mdmem.core.text import count, one_line, printable
from mdmem.interface_api import InterfaceMemories
from mdmem.journal import feed, session_ids
from mdmem.journal.activity import Activity


@click.command(epilog="Example: mdmem why no-force-push")
@options.slug(required=False)
@click.option("--limit", type=click.IntRange(1), default=20, show_default=True, help="Show the latest this many.")
@click.option("--all", "everything", is_flag=True, help="Include the prompts that recalled nothing, with their misses.")
@options.with_store
def why(memories: InterfaceMemories, as_json: bool, slug: str | None, limit: int, everything: bool) -> None:
    """Show what hooks injected, warned of or denied, what matched, and what a prompt nearly recalled."""
    given = memories.caller.session
    entries, sessions, notes = feed.of_hooks(memories.root, given, with_nothing=everything or bool(slug))
    if slug:
        titled = memories.refs_titled(slug)
        entries = [_only_about(entry, slug, titled) for entry in entries]
        entries = [entry for entry in entries if entry.memories or entry.misses]
    latest = entries[-limit:]
    if as_json:
        print_json({"activity": [entry._asdict() for entry in latest], "total": len(entries)})
    elif entries:
        click.echo(printable("\n".join(_as_text(entry, sessions) for entry in latest)))
    if notes:
        warn(" ".join(notes))
    elif not (entries or as_json):
        where = "that session" if given else "this project"
        warn(f"No hook has brought up {slug or 'a memory'} in {where}. `mdmem doctor` shows whether they run.")


def _only_about(entry: Activity, slug: str, titled: set[str]) -> Activity:
    """An entry of the log without memories other than `slug`, which may have a scope, and the refs in `titled`."""

    def kept(rows: Sequence[dict[str, str]]) -> list[dict[str, str]]:
        return [each for each in rows if each["ref"] in {slug, *titled} or each["ref"].endswith(f"/{slug}")]

    return entry._replace(memories=kept(entry.memories), misses=kept(entry.misses))


def _as_text(entry: Activity, sessions: set[str]) -> str:
    session = session_ids.shortened(entry.session, sessions)
    time = entry.time[: len("2026-05-04T09:12:40")].replace("T", " ")
    lines = [f"{time}  {entry.action}  ({entry.host}, session {session})"]
    if entry.prompt:
        lines.append(f"  > {one_line(entry.prompt, 300)}")
    if entry.action == "briefed":
        refs = one_line(", ".join(each["ref"] for each in entry.memories), 200)
        lines.append(f"  {count(len(entry.memories), 'memory')} {entry.occasion}: {refs}".removesuffix(": "))
    else:
        lines += [f"  {each['ref']}  {one_line(each['matched'], 300)}" for each in entry.memories]
    lines += [f"  missed {each['ref']}  {one_line(each['matched'], 300)}" for each in entry.misses]
    return "\n".join(lines)

"""The `mdmem brief` command."""

import click

from mdmem.cli import options
from mdmem.cli.output import report, warn
from mdmem.interface_api import InterfaceMemories


@click.command(epilog="Example: mdmem brief why did we leave MySQL")
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--as-of", metavar="DATE", help="With QUERY: as things stood on this day.")
@options.with_store
def brief(memories: InterfaceMemories, as_json: bool, words: tuple[str, ...], as_of: str | None) -> None:
    """Print what an agent is told at the start of a session.

    With QUERY: the current facts that bear on it, then what past sessions said, oldest first.
    """
    text = memories.brief(" ".join(words), as_of=as_of)
    report({"briefing": text}, as_json, lambda result: result["briefing"])
    if not (words or memories.settings.enabled):
        warn("Agents are not given this, because the setting `enabled` is false.")

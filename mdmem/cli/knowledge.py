"""Commands that follow the structure of a store: a fact's history, an entity, and renaming."""

import click

from mdmem.cli import options
from mdmem.cli.output import report
from mdmem.operations import render
from mdmem.operations.access import Access
from mdmem.operations.memories import memories_for


@click.command(epilog="Example: mdmem history database-engine")
@click.argument("name", metavar="SLUG|KEY")
@options.scope
@options.with_store
def history(access: Access, as_json: bool, name: str, scope: str | None) -> None:
    """Show when each version of a fact held, and its commits."""
    report(memories_for(access).history(name, scope), as_json, render.history)


@click.command(epilog="Example: mdmem entity Redis")
@click.argument("words", metavar="[NAME]", nargs=-1)
@options.with_store
def entity(access: Access, as_json: bool, words: tuple[str, ...]) -> None:
    """Show all that is known of a named thing, or list the known ones."""
    memories = memories_for(access)
    if words:
        report(memories.entity(" ".join(words)), as_json, render.entity)
    else:
        known = {"entities": memories.entities()}
        report(known, as_json, lambda _: render.tally(known["entities"], "\n") or "No memory lists an entity.")


@click.command(epilog="Example: mdmem rename auth-flow login-flow")
@options.slug()
@click.argument("new_slug")
@options.scope
@options.with_store
def rename(access: Access, as_json: bool, slug: str, new_slug: str, scope: str | None) -> None:
    """Change a memory's slug, and every link to it."""
    report(memories_for(access).rename(slug, new_slug, scope), as_json, render.written)

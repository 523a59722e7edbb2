"""The last line of `check` and `review`, which go by findings and so pass over a change of behaviour."""

import click

from mdmem.core.text import count
from mdmem.interface_api import InterfaceMemories


def hint_at_edits(memories: InterfaceMemories, scope: str | None) -> None:
    """Says how many memories have no finding but code that was edited, if any have."""
    number = memories.count_only_edited(scope)
    if number:
        edited = count(number, "memory")
        click.echo(f"The code of {edited} without a warning was edited. `mdmem check --changes` shows how.")

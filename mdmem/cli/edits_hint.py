"""The last line of `check` and `review`, which go by findings and so pass over a change of behaviour."""

import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

import click

from mdmem.core.text import count
from mdmem.interface_api import InterfaceMemories

T = TypeVar("T")

MOST_SECONDS = 2.0  # With no cache, looking at every memory can take longer than the check itself.


def hint_at_edits(memories: InterfaceMemories, scope: str | None, command: str) -> None:
    """Says how many memories have no finding but code that was edited, as far as a quick look can tell."""
    remedy = f"`mdmem {command} --changes`"
    is_complete = True

    def while_there_is_time(items: Sequence[T]) -> Iterator[T]:
        nonlocal is_complete
        end = time.monotonic() + MOST_SECONDS
        for item in items:
            is_complete = time.monotonic() < end
            if not is_complete:
                return
            yield item

    number = memories.count_only_edited(scope, while_there_is_time)
    if number:
        edited = count(number, "memory") if is_complete else f"at least {count(number, 'memory')}"
        click.echo(f"The code of {edited} without a warning was edited. {remedy} shows how.")
    elif not is_complete:
        click.echo(f"There was no time to look for edits to every memory's code. {remedy} does that.")

"""Merging two versions of a text that have a common ancestor, piece by piece."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

# Before the space that follows a sentence; before a line end next to a blank line, or ahead of a list item or the like.
_BREAK = (
    r"(?<=[.!?])(?<!\b\w\.\w\.)(?<!\bvs\.)(?=\s+[^a-z\s])|(?<=[.!?:])(?=\n)|(?<=[。！？])"
    r"|(?<!\n)(?=\n\n|\n[ \t]*(?:[-*+>|#`]|\d+[.)] ))"
)


def sentences(text: str) -> list[str]:
    """Each with the space in front of it, so that adding one at the end changes no other. Code goes by lines."""
    parts = enumerate(re.split(r"(?s)(\n```.*?\n```)", text))
    return [piece for number, part in parts for piece in re.split(r"(?=\n)" if number % 2 else _BREAK, part) if piece]


def merged(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str] | None:
    """None if both changed one piece, in different ways. Unlike git's, changes that only touch do not conflict."""
    changes = sorted(dict.fromkeys([*_changes(base, ours), *_changes(base, theirs)]), key=lambda change: change[:2])
    result: list[str] = []
    last: tuple[int, int, tuple[str, ...]] = (-1, 0, ("",))
    for change in changes:
        (start, stop, pieces), (began, done, before) = change, last
        # An addition to a paragraph that the other side removed would join whichever is next to it.
        is_orphaned = start == done and not before and start == stop and not pieces[0].startswith("\n")
        if start < done or is_orphaned:
            return None
        if began == done == start == stop:  # Both added here, perhaps partly the same, as after a cherry-pick.
            pieces = tuple(piece for piece in pieces if piece not in before or not any(map(str.isalnum, piece)))
        result += [*base[done:start], *pieces]
        last = change
    done = last[1]
    return [*result, *base[done:]]


def _changes(base: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, tuple[str, ...]]]:
    opcodes = SequenceMatcher(None, base, new).get_opcodes()
    return [(start, stop, tuple(new[a:b])) for action, start, stop, a, b in opcodes if action != "equal"]

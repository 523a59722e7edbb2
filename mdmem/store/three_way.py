"""Merging two versions of a text that have a common ancestor, piece by piece."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

# Before the space that follows a sentence; before a line end next to a blank line, or ahead of a list item or the like.
_BREAK = r"(?<=[.!?:])(?=\s)|(?<=[。！？])|(?<!\n)(?=\n\n|\n[ \t]*(?:[-*+>|#`]|\d+[.)] ))"


def sentences(text: str) -> list[str]:
    """Each with the space in front of it, so that adding one at the end changes no other."""
    return [piece for piece in re.split(_BREAK, text) if piece]


def merged(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> list[str] | None:
    """None if both changed one piece, in different ways. Unlike git's, changes that only touch do not conflict."""
    changes = sorted(dict.fromkeys([*_changes(base, ours), *_changes(base, theirs)]), key=lambda change: change[:2])
    result: list[str] = []
    done = 0
    for start, stop, pieces in changes:
        if start < done:
            return None
        result += [*base[done:start], *pieces]
        done = stop
    return [*result, *base[done:]]


def _changes(base: Sequence[str], new: Sequence[str]) -> list[tuple[int, int, tuple[str, ...]]]:
    opcodes = SequenceMatcher(None, base, new).get_opcodes()
    return [(start, stop, tuple(new[a:b])) for action, start, stop, a, b in opcodes if action != "equal"]

"""A finding's `fix` worded as a call that is ready to make: a tool call for an agent, or a command for a person.

Either is one printable line, whatever the memory's text holds.
"""

import json
import shlex
from collections.abc import Callable, Iterable

from mdmem.core.model import Fix

Wording = Callable[[str, Fix], str]  # Gives the call that applies a fix to the memory with this `scope/slug`.

_SHELL_ESCAPES = {"\n": r"\n", "\\": r"\\", "'": r"\047", "!": r"\041"}


def as_tool_call(ref: str, fix: Fix) -> str:
    """The call of the MCP tool, as in `memory_update {"slug": "project/ttl", "find": "3600", "replace": "900"}`."""
    arguments = {"slug": ref, **fix}
    written = json.dumps(arguments, ensure_ascii=False)
    if not written.isprintable():
        written = json.dumps(arguments)
    return f"memory_update {written}"


def as_command(ref: str, fix: Fix) -> str:
    """The line for a POSIX shell, as in `mdmem update project/ttl --find 3600 --replace 900`."""
    words = ["mdmem", "update", ref, "--find", fix["find"], "--replace", fix["replace"]]
    if "title" in fix:
        words += ["--title", fix["title"]]
    for path in fix.get("files", ()):
        words += ["--file", path]
    return shell_line(words)


def shell_line(words: Iterable[str]) -> str:
    """A command for a POSIX shell, with each word quoted if it needs that."""
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    """A word as a shell reads it back. Line ends and control characters are spelled out, in `$'...'`."""
    if word.isprintable():
        return shlex.quote(word)
    return f"$'{''.join(map(_escaped, word))}'"


def _escaped(char: str) -> str:
    if char in _SHELL_ESCAPES:
        return _SHELL_ESCAPES[char]
    if char.isprintable():
        return char
    return "".join(f"\\{byte:03o}" for byte in char.encode(errors="surrogateescape"))

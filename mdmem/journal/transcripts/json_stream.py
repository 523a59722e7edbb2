"""Parsing JSON of any size in bounded memory.

Only the start of a very long string is kept, since it is an image or bulk output.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from mdmem.core.errors import Unreadable
from mdmem.core.regex import lazy_regex

CHUNK_BYTES = 128 * 1024  # Also how much of a string is kept: more than the longest entry, even if it is all escapes.
CUT = " [… the rest is cut …]"  # Ends a string that was shortened.
_MOST_VALUE_BYTES = 4 * 1024 * 1024  # Once its strings are short. Parsed, a value may take thirty times that.

# From inside a string up to its closing quote: `a\"b` in `a\"b", 1`.
_STRING_BODY = lazy_regex(rb'(?>[^"\\]++|\\.)*+', re.DOTALL)
# Up to an escape that is cut in half: `a\n` in `a\n\u00`.
_WHOLE_ESCAPES = lazy_regex(rb"(?>[^\\]++|\\u.{4}|\\[^u])*+", re.DOTALL)
# Up to a string that is not closed yet: `{"a": ` in `{"a": "b`.
_UP_TO_OPEN_STRING = lazy_regex(rb'(?>[^"]++|"(?>[^"\\]++|\\.)*+")*+', re.DOTALL)


def parsed(data: bytes) -> dict[str, Any]:
    """The JSON object in the bytes. Raises `Unreadable` if they hold anything else."""
    try:
        value = json.loads(data)
    except UnicodeDecodeError:
        raise Unreadable("not UTF-8") from None
    except (ValueError, RecursionError):
        raise Unreadable("not valid JSON") from None
    if not isinstance(value, dict):
        raise Unreadable("not a JSON object")
    return value


def parsed_from_chunks(chunks: Iterable[bytes]) -> dict[str, Any]:
    """Parses one JSON object from chunks of bytes, cutting its long strings. It reads every chunk, even if it fails."""
    kept = bytearray()
    for piece in _with_short_strings(chunks):
        if len(kept) <= _MOST_VALUE_BYTES:
            kept += piece
    if len(kept) > _MOST_VALUE_BYTES:
        raise Unreadable("too large, even without its long strings")
    return parsed(bytes(kept))


def members(chunks: Iterable[bytes], array_key: str) -> Iterator[tuple[str, Any]]:
    """Parses one JSON object from chunks of bytes, and yields its keys and values as they are read.

    The array under `array_key` is yielded an item at a time, each paired with that key.
    """
    scanner = _Scanner(_with_short_strings(chunks))
    scanner.expect("{")
    while not scanner.accept("}"):
        key = scanner.value()
        scanner.expect(":")
        if key == array_key:
            scanner.expect("[")
            while not scanner.accept("]"):
                yield key, scanner.value()
                scanner.accept(",")
        else:
            yield key, scanner.value()
        scanner.accept(",")
    if scanner.has_more():
        raise Unreadable("more follows the first JSON object; give each its own file")


class _Scanner:
    """Takes punctuation and values from the front of a JSON text, which it reads only as far as it must."""

    def __init__(self, pieces: Iterator[bytes]) -> None:
        self._pieces = pieces
        self._unparsed = ""

    def has_more(self) -> bool:
        """Passes over whitespace, and says whether anything follows it."""
        self._unparsed = self._unparsed.lstrip()
        while not self._unparsed and self._read_more():
            self._unparsed = self._unparsed.lstrip()
        return bool(self._unparsed)

    def accept(self, character: str) -> bool:
        """Takes the character if it is next, and says whether it was."""
        if not self.has_more() or not self._unparsed.startswith(character):
            return False
        self._unparsed = self._unparsed[1:]
        return True

    def expect(self, character: str) -> None:
        """Takes the character, which must be next."""
        if not self.accept(character):
            raise Unreadable("not valid JSON")

    def value(self) -> Any:
        """Takes the next value."""
        self.has_more()
        while True:
            try:
                value, end = json.JSONDecoder().raw_decode(self._unparsed)
            except (ValueError, RecursionError):
                if len(self._unparsed) > _MOST_VALUE_BYTES or not self._read_more():
                    raise Unreadable("the JSON is damaged or cut short; what came before is imported") from None
                continue
            # A number may go on in the next piece, as after `12` or `12e+`.
            may_go_on = not self._unparsed[end : end + 3].strip(".eE+-")
            if may_go_on and self._read_more():
                continue
            self._unparsed = self._unparsed[end:]
            return value

    def _read_more(self) -> bool:
        """Reads another piece, and says whether there was one."""
        piece = next(self._pieces, None)
        if piece is None:
            return False
        self._unparsed += piece.decode(errors="replace")
        return True


def _with_short_strings(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """The same JSON with its long strings cut, in pieces that end outside any string."""
    pending = b""
    is_in_cut_string = False
    for chunk in chunks:
        pending += chunk
        if is_in_cut_string:
            pending = pending[_match_length(_STRING_BODY, pending) :]
            if not pending.startswith(b'"'):
                continue
            pending = pending[1:]
            is_in_cut_string = False

        end = _match_length(_UP_TO_OPEN_STRING, pending)
        yield pending[:end]
        pending = pending[end:]  # Nothing, or the start of a string.
        if len(pending) > CHUNK_BYTES:
            end = _match_length(_WHOLE_ESCAPES, pending[:CHUNK_BYTES])
            start_of_string = pending[:end].decode(errors="ignore")  # Drops a character that is cut in half.
            yield f'{start_of_string}{CUT}"'.encode()
            pending = pending[end:]
            is_in_cut_string = True
    yield b"" if is_in_cut_string else pending


def _match_length(pattern: re.Pattern[bytes], data: bytes) -> int:
    match = pattern.match(data)
    return match.end() if match else 0

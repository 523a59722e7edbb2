"""Running tree-sitter: grammars and queries are loaded on first use, and a file gets only so much time."""

import importlib
import re
import time
from functools import cache
from pathlib import Path

import tree_sitter
from tree_sitter import Node, Query

from mdmem.core.regex import lazy_regex
from mdmem.freshness.code.definitions import Region
from mdmem.freshness.code.languages import Grammar

Match = dict[str, list[Node]]  # The nodes that one pattern captured, by the name of the capture.

MOST_SECONDS = 2.0  # Of this thread's CPU time. Ordinary code takes about half a second for each megabyte.

_QUERIES = Path(__file__).with_name("queries")
_DEFINITIONS = "; Definitions\n"
_ERRORS = "(ERROR) @opaque (MISSING) @opaque"
_CHUNK_BYTES = 16 * 1024
_MOST_BYTES = 512 * 1024  # At worst, parsing takes a kilobyte of memory for each.
_MOST_NODES = 300_000  # What is captured of a node takes up to two kilobytes.
_MOST_OPEN_MATCHES = 4096
# <script lang="ts">...</script>, or the front matter of an Astro file
_SCRIPT = lazy_regex(
    rb"""<script\b(?>"[^"]{0,300}"|[^>"]){0,300}+>(?P<script>.*?)(?:</script|\Z)|\A\s*---(?P<front>.*?)^---""",
    re.DOTALL | re.MULTILINE,
)
_ALL_BUT_LINE_BREAKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class TooHard(Exception):
    """Raised for a file that takes more time or memory than it may."""


class Parse:
    """One file's syntax tree, and what is left of the time for it."""

    def __init__(self, grammar: Grammar, data: bytes) -> None:
        if len(data) > _MOST_BYTES:
            raise TooHard
        self._grammar = grammar
        parser = tree_sitter.Parser(_language(grammar))
        self._deadline = time.thread_time() + MOST_SECONDS
        try:
            # Only a parse that reads through a function can be interrupted.
            self._tree = parser.parse(
                lambda offset, _: data[offset : offset + _CHUNK_BYTES], progress_callback=self._is_late
            )
        except ValueError:
            raise TooHard from None
        if self._tree.root_node.descendant_count > _MOST_NODES:
            raise TooHard

    @property
    def has_errors(self) -> bool:
        """Whether tree-sitter found a syntax error anywhere in the file."""
        return self._tree.root_node.has_error

    def regions(self) -> list[Region]:
        """The comments and strings, in order. One that is inside another is left out."""
        cursor = tree_sitter.QueryCursor(_query(self._grammar, for_definitions=False))
        captured = cursor.captures(self._tree.root_node, progress_callback=self._is_late)
        self.check_time()
        found = [
            Region(node.start_byte, node.end_byte, is_comment=capture == "comment")
            for capture, nodes in captured.items()
            for node in nodes
        ]
        found.sort(key=lambda region: (region.start, not region.is_comment))
        outermost: list[Region] = []
        for region in found:
            if not outermost or region.start >= outermost[-1].end:
                outermost.append(region)
        return outermost

    def matches(self) -> list[Match]:
        """Runs the language's query for definitions on the syntax tree, and returns the captures of each match."""
        query = _query(self._grammar, for_definitions=True)
        cursor = tree_sitter.QueryCursor(query, match_limit=_MOST_OPEN_MATCHES)
        found = cursor.matches(self._tree.root_node, progress_callback=self._is_late)
        self.check_time()
        if cursor.did_exceed_match_limit:
            raise TooHard
        return [match for _, match in found]

    def check_time(self) -> None:
        """Raises `TooHard` once the time is up."""
        if self._is_late():
            raise TooHard

    def _is_late(self, *progress: object) -> bool:
        return time.thread_time() > self._deadline


def blanked(data: bytes) -> bytes:
    """Replaces every byte but line breaks with a space, so that offsets and line numbers stay the same."""
    return data.translate(_ALL_BUT_LINE_BREAKS)


def scripts_only(data: bytes) -> bytes:
    """A Vue, Svelte or Astro file with its markup blanked."""
    kept = bytearray(blanked(data))
    for match in _SCRIPT.finditer(data):
        start, end = match.span(match.lastgroup or 0)
        kept[start:end] = data[start:end]
    return bytes(kept)


@cache
def _language(grammar: Grammar) -> tree_sitter.Language:
    package = importlib.import_module(f"tree_sitter_{grammar.package}")
    return tree_sitter.Language(getattr(package, grammar.function)())


@cache
def _query(grammar: Grammar, *, for_definitions: bool) -> Query:
    """One of the two parts of a grammar's query files."""
    patterns = [_ERRORS] if for_definitions else []
    for name in grammar.queries.split():
        text = (_QUERIES / f"{name}.scm").read_text(encoding="utf-8")
        regions, _, definitions = text.partition(_DEFINITIONS)
        patterns.append(definitions if for_definitions else regions)
    return Query(_language(grammar), "\n".join(patterns))

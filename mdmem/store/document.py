"""A memory file cut into its header and its body, in pieces that join back to exactly the same bytes."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from mdmem.core.errors import Unreadable
from mdmem.core.regex import lazy_regex
from mdmem.core.text import BOM, decode, encoding_of, leading_blank_lines
from mdmem.core.text import tidy as tidy

# Whatever imports YAML is imported where it is used: that is slow, and a read from the cache needs none of it.
if TYPE_CHECKING:
    from frontmatter.default_handlers import YAMLHandler

CONFLICT_START = "<<<<<<< "

# A `---` line. The library's own pattern also swallows the blank lines after it, which would then be lost.
_RULE = lazy_regex(r"^-{3,}[ \t\xa0]*(?:\r?\n|\Z)", re.MULTILINE)
_USUAL_TOP = lazy_regex(r"(?ms)(?P<opening>---\n)(?P<header>.*)(?P<closing>^---\n)")
_TOML_HEADER = r"(?ms)(?P<opening>\+\+\+[ \t]*\r?\n)(?P<header>.*?)(?P<closing>^\+\+\+[ \t]*(?:\r?\n|\Z))"
_TOML_START = r"\+\+\+[ \t]*\r?\n(?>\s|#.*)*+[\w-]+[ \t]*="  # `+++`, and then `title =`
_RULE_ENDED_BY_CR = r"(?:---|\+\+\+)\r[^\n]"

_COMMENT_LINES = lazy_regex(r"(?:[ \t]*(?:#[^\n]*)?\r?\n)*")
# `title:`, `{` or a conflict marker, but not `https://`
_HEADER_START = lazy_regex(r"""[ \t]*(?:\{|<{7}|["']?[^\W\d][\w.-]*["']?[ \t]*:(?!//))""")
_COMMON_KEY = lazy_regex(
    r"^(?:title|type|tags|status|importance|created|updated|expires|locked|format):", re.MULTILINE | re.IGNORECASE
)
# Lines such as `last seen: noon`, with only list items, comments and indented lines between them
_ONLY_PAIRS = lazy_regex(r"(?>(?:[\w\"'][^\n:]{0,40}:(?:[ \t][^\n]*)?|[ \t#-][^\n]*)?\r?\n)++")


@dataclass(frozen=True)
class Document:
    """A memory file's text, split into header, body and delimiters so that it can be written back exactly.

    A file with no header has only a `body`, and perhaps a byte order mark in `lead`.
    """

    lead: str = ""  # A byte order mark, and blank lines above the header.
    opening: str = ""  # The `---` or `+++` line above the header.
    header: str = ""  # Always YAML.
    closing: str = ""  # The line below the header.
    body: str = ""
    newline: str = "\n"
    encoding: str = "utf-8"
    original_header: str | None = None  # As the file has it, if that is not `header`: TOML, or in conflict.

    @property
    def top(self) -> str:
        """All that comes before the body."""
        header = self.header if self.original_header is None else self.original_header
        return self.lead + self.opening + header + self.closing

    @property
    def is_toml(self) -> bool:
        """Whether the file has its header in TOML."""
        return self.opening.startswith("+")

    @property
    def has_settled_conflict(self) -> bool:
        """Whether the header on disk has a git conflict that mdmem resolved on reading.

        `header` is the resolved text.
        """
        return bool(self.original_header) and not self.is_toml

    @property
    def content(self) -> str:
        """The body as callers see it: with LF line ends, and no blank lines around it."""
        return tidy(self.body)

    @property
    def body_start(self) -> int:
        """The position in the file's text at which the body starts."""
        return len(self.top)

    @property
    def header_line(self) -> int:
        """The line of the file on which the header's text starts."""
        return (self.lead + self.opening).count("\n") + 1

    @property
    def content_line(self) -> int:
        """The line of the file on which the content starts."""
        return (self.top + leading_blank_lines(self.body)).count("\n") + 1

    def encode(self) -> bytes:
        """The file's bytes."""
        return (self.top + self.body).encode(self.encoding)

    def with_header(self, header: str) -> "Document":
        """A copy with this YAML as its header. A header that was TOML stays TOML, with the same values."""
        if self.is_toml:
            from mdmem.store import toml_header

            toml = toml_header.updated(self.original_header or "", header, self.newline)
            return replace(self, header=header, original_header=toml)
        if not _is_header(header):  # It would be read back as text.
            raise Unreadable("the header's keys are too unusual to change safely; edit it by hand", self.header_line)
        if self.opening:
            return replace(self, header=header, original_header=None)
        rule = "---" + self.newline
        gap = "" if leading_blank_lines(self.body) else self.newline
        return replace(self, opening=rule, header=header, closing=rule, body=gap + self.body)

    def with_body(self, body: str) -> "Document":
        """A copy with exactly this text below the header."""
        closing = self.closing
        if closing and not closing.endswith("\n"):
            closing += self.newline
        return replace(self, closing=closing, body=body)

    def with_content(self, content: str) -> "Document":
        """A copy with this content, laid out with the file's own line ends and its gap below the header."""
        if content == self.content:
            return self
        gap = leading_blank_lines(self.body) if self.content else self.newline
        return self.with_body(gap + self.in_own_line_ends(content + "\n"))

    def appending(self, text: str) -> "Document":
        """A copy with the text added as a last paragraph."""
        if not self.content:
            return self.with_content(text)
        trailing_space = self.body[len(self.body.rstrip()) :]
        gap = "\n" * max(0, 2 - trailing_space.count("\n"))
        return self.with_body(self.body + self.in_own_line_ends(f"{gap}{text}\n"))

    def in_own_line_ends(self, text: str) -> str:
        """Convert a text's LF line ends to those that this file uses."""
        return text.replace("\n", self.newline)

    def located(self, error: Unreadable) -> Unreadable:
        """A copy of an error in the header, with its line counted from the top of the file instead of the header."""
        return Unreadable(str(error), self.header_line + (error.line or 0))


def parse(data: bytes) -> Document:
    """The document that a file's bytes hold. Raises `Unreadable` if it is not text, or its header has no clear end."""
    return parse_text(decode(data), encoding_of(data))


def parse_again(data: bytes, body_start: int) -> Document:
    """As `parse`, for bytes whose `body_start` is known. For a file laid out as usual, it needs no import of YAML."""
    text = decode(data)
    top = _USUAL_TOP.fullmatch(text, 0, body_start)
    if top is None or CONFLICT_START in top["header"]:
        return parse(data)
    return Document(**top.groupdict(), body=text[body_start:], encoding=encoding_of(data))


def parse_text(text: str, encoding: str = "utf-8") -> Document:
    """Cuts a memory file's decoded text into its header and its body."""
    unmarked = text.lstrip(BOM)  # A tool that takes the byte order mark for text adds a second.
    from_first_word = unmarked.lstrip(" \t\r\n")
    newline = "\r\n" if unmarked.partition("\n")[0].endswith("\r") else "\n"
    start = Document(lead=text.removesuffix(from_first_word), newline=newline, encoding=encoding)
    with_header = _with_toml_header(start, from_first_word) or _with_yaml_header(start, from_first_word)
    if with_header:
        return with_header
    return Document(lead=text.removesuffix(unmarked), body=unmarked, newline=newline, encoding=encoding)


def _with_toml_header(start: Document, text: str) -> Document | None:
    """The document that goes on with this text, if that opens with a TOML header."""
    found = re.match(_TOML_HEADER, text)
    if found is None:
        return None
    from mdmem.store import toml_header

    document = replace(start, opening=found["opening"], closing=found["closing"], body=text[found.end() :])
    try:
        return replace(document, header=toml_header.as_yaml(found["header"]), original_header=found["header"])
    except Unreadable as error:
        raise document.located(error) from None


def _with_yaml_header(start: Document, text: str) -> Document | None:
    """The document that goes on with this text, if that opens with a YAML header."""
    first_line = start.lead.count("\n") + 1
    _refuse_misleading(text, first_line)
    opening = _RULE.match(text)
    if opening is None:
        return None
    try:
        header, body = _splitter().split(text)
    except ValueError:
        if _COMMON_KEY.search(text) and _is_header(text[opening.end() :]):
            raise Unreadable("the header is never closed; end it with a --- line", first_line) from None
        return None
    if not _is_header(header):
        return None
    closing = text[opening.end() + len(header) : len(text) - len(body)]
    document = replace(start, opening=opening[0], header=header, closing=closing, body=body)
    if CONFLICT_START in header:
        from mdmem.store import header_conflicts

        resolved = header_conflicts.without_conflict(header, start.newline)
        if resolved:
            return replace(document, header=resolved, original_header=header)
    return document


@cache
def _splitter() -> "YAMLHandler":
    from frontmatter.default_handlers import YAMLHandler

    return YAMLHandler(fm_boundary=_RULE)


def _refuse_misleading(text: str, first_line: int) -> None:
    """Raise `Unreadable` for a damaged file that would otherwise pass for one with no header."""
    if "\0" in text and not text.startswith("---"):
        raise Unreadable("the file is not text, or is UTF-16 without a byte order mark; save it as UTF-8")
    if re.match(_TOML_START, text):
        raise Unreadable("the header is never closed; end it with a +++ line", first_line)
    if re.match(_RULE_ENDED_BY_CR, text):
        raise Unreadable("lines end in CR alone; save the file with LF or CRLF line ends", first_line)


def _is_header(text: str) -> bool:
    """Whether what follows a `---` line is a header, rather than prose under a horizontal rule."""
    comments = _COMMENT_LINES.match(text)
    rest = text[comments.end() :] if comments else text
    if not rest or _HEADER_START.match(rest) or _COMMON_KEY.search(rest):
        return True
    return ":" in rest and bool(_ONLY_PAIRS.fullmatch(rest))

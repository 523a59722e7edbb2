"""Repairing header lines that a person reads plainly but YAML rejects or misreads, such as `title: Deploy: blue`."""

import re
from itertools import zip_longest

import yaml

from mdmem.core.errors import Unreadable
from mdmem.core.model import MAX_NESTING
from mdmem.core.regex import lazy_regex
from mdmem.core.values import KNOWN_KEYS, canonical
from mdmem.store import safe_yaml
from mdmem.store.scalars import quote

LINE_BREAKS = "\r\n\x85\u2028\u2029"  # What YAML counts as the end of a line.

_NO_BREAK_SPACE = "\xa0"
_BLANKS = " \t" + _NO_BREAK_SPACE
_CLOSING_BRACKETS = {"[": "]", "{": "}"}
# `last seen: at noon`, with a key of up to four words
_PAIR = lazy_regex(
    r"""(?P<label> *(?P<mark>["']?)(?P<key>[^\W\d][\w.-]*+(?: [\w.-]++){0,3})(?P=mark)[ \t]*:)"""
    r"(?P<gap>[ \t\xa0]*)(?P<rest>\S.*)"
)
# `tags:` or `-`, whose value starts on a later line
_NO_VALUE = lazy_regex(r"\s*+(?>-\s++)*+(?:-|[^#:]++:)?(?:\s*+#.*|\s*+)", re.DOTALL)
# `- *.py` and `- #tag`
_BARE_ITEM = lazy_regex(r"(?P<dash>[ \t]*- +)(?P<value>[*@`](?=\S*?[./])\S*+|#\w\S*)(?P<rest>\s*|\s+#\s.*\s*)")
# A `#` that stands alone. To a person, `#12` and `#db` start no comment.
_INTENDED_COMMENT = lazy_regex(r"(?:^|[ \t])#(?:[ \t]|$)")


def repaired(lines: list[str], *, thorough: bool) -> list[str]:
    """A header's lines, one for one, as YAML that says what they plainly mean.

    Lines that YAML would silently misread are always repaired, and with `thorough` also those that it would reject.
    A value that runs over several lines is left alone: what looks like a slip there is its text.
    """
    lines = [_indented_with_spaces(line, "\t") for line in lines] if thorough else list(lines)
    numbers = [number for number, line in enumerate(lines) if line.strip()[:1] not in ("", "#")]
    value_indent = None  # Of the line on which the current value began.
    for number, following in zip_longest(numbers, numbers[1:]):
        if value_indent is not None and _indent(lines[number]) > value_indent:
            continue
        if thorough:
            lines[number] = _indented_with_spaces(lines[number], _BLANKS)
        line = lines[number]
        indent = _indent(line)
        value_indent = None if _NO_VALUE.fullmatch(line) else indent
        runs_on = value_indent is not None and following is not None and _indent(lines[following]) > indent
        if not runs_on:
            lines[number] = _as_meant(line, thorough=thorough, is_top_level=indent <= _indent(lines[numbers[0]]))
    return lines


def before_comment(value: str) -> str:
    """The part of a line's value that stands before what a person would take for a comment."""
    comment = _INTENDED_COMMENT.search(value)
    return value[: comment.start()] if comment else value


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(_BLANKS))


def _indented_with_spaces(line: str, blanks: str) -> str:
    return line.lstrip(blanks).rjust(len(line))


def _as_meant(line: str, *, thorough: bool, is_top_level: bool) -> str:
    """The line with its value quoted, if that is needed."""
    may_be_misread = "#" in line or _NO_BREAK_SPACE in line or "title" in line.lower()
    if not thorough and not may_be_misread:
        return line
    item = _BARE_ITEM.fullmatch(line)
    if item and (thorough or item["value"].startswith("#")):
        return item["dash"] + quote(item["value"]) + item["rest"]

    pair = _PAIR.fullmatch(line.rstrip(LINE_BREAKS))
    if pair is None:
        return line
    value = before_comment(pair["rest"]).rstrip()
    if not value or not _is_balanced(value):
        return line
    from_value_on = line[pair.start("rest") :]
    if _NO_BREAK_SPACE in pair["gap"]:
        return _as_meant(f"{pair['label']} {from_value_on}", thorough=thorough, is_top_level=is_top_level)
    key = canonical(pair["key"]) if is_top_level else ""
    if _would_be_misread(key, value) or (thorough and _would_be_rejected(key, pair)):
        return pair["label"] + (pair["gap"] or " ") + quote(value) + from_value_on[len(value) :]
    return line


def _is_balanced(value: str) -> bool:
    """Whether a value closes the bracket or quote that it opens with. If not, it may be one that lost its end."""
    opener = value[0]
    if opener in "\"'":
        return value.count(opener) > 1
    if opener in _CLOSING_BRACKETS:
        opened = value.count(opener)
        return opened <= MAX_NESTING and opened == value.count(_CLOSING_BRACKETS[opener])
    return True


def _would_be_misread(key: str, value: str) -> bool:
    """`title: fix #12` and `tags: #db` are valid YAML, but nobody means them as comments."""
    if key == "title":
        return value[0] not in "\"'|>"
    return key == "tags" and value.startswith("#")


def _would_be_rejected(key: str, pair: re.Match[str]) -> bool:
    if not pair["gap"]:  # `title:Tight` is a pair, but `https://example.com` is not.
        return key in KNOWN_KEYS
    try:
        safe_yaml.check(pair[0])
    except yaml.YAMLError:
        return True
    except Unreadable:
        return False  # It is valid, and is refused when the whole header is read.
    return False

"""The header of a rule or a skill, and the globs in it that say which files the rule is for.

It is not read as YAML, because the forms that hosts take, such as Cursor's `globs: *.ts,*.tsx`, are not valid YAML.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mdmem.core.regex import lazy_regex

_HEADER = lazy_regex(
    r"\s*+---[ \t]*\r?\n(?=(?>[ \t]*(?:#.*)?\r?\n)*+(?:[\w\"'-]+[ \t]*:|---))(?:.*\n)*?---[ \t]*(?:\r?\n|\Z)"
)
# A key with all the lines of its value: those that are indented, items of a list, comments, or a closing bracket.
_GLOBS = lazy_regex(
    r"^(?:globs?|paths|applyTo|fileMatchPattern)[ \t]*:(?P<value>.*(?:\n(?:[ \t#\]].*|- .*|\r?$))*)", re.MULTILINE
)
# With one of these, the host loads the rule whatever its globs match.
_APPLIES_REGARDLESS = lazy_regex(
    r"^(?:alwaysApply|trigger|inclusion)[ \t]*:[ \t]*[\"']?(?:true|always|manual|model_decision|auto)",
    re.MULTILINE | re.IGNORECASE,
)
_COMMENT = lazy_regex(r"(?:^|\s)#.*")
_LIST_MARKS = lazy_regex(r"^(?:- +|[|>][+-]?$)")
_BETWEEN_COMMAS = lazy_regex(r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|[^,])+")  # Commas in braces do not divide.
_NO_VALUE = ("", "null", "~", "none", "false", "true")


class Glob(NamedTuple):
    """One glob of a rule, and the line that it is on."""

    pattern: str
    line: int


def header(text: str) -> str:
    """The text's front matter, from its start to the end of the closing `---` line. Empty if it has none."""
    found = _HEADER.match(text)
    return found[0] if found else ""


def without_header(text: str) -> str:
    """The text with empty lines in place of its front matter."""
    top = header(text)
    return "\n" * top.count("\n") + text[len(top) :]


def globs(text: str) -> list[Glob]:
    """The globs that decide when a rule is loaded. One that excludes files, with `!`, is left out."""
    return [] if _APPLIES_REGARDLESS.search(header(text)) else listed_globs(text)


def listed_globs(text: str) -> list[Glob]:
    """The same as `globs`, also for a rule that is loaded whatever they match."""
    top = header(text)
    found = []
    for key in _GLOBS.finditer(top):
        first_line = top.count("\n", 0, key.start()) + 1
        is_bracketed = key["value"].lstrip().startswith("[")
        for number, line in enumerate(key["value"].split("\n"), first_line):
            found += [Glob(pattern, number) for pattern in _patterns(line, is_bracketed=is_bracketed)]
    return found


def _patterns(line: str, *, is_bracketed: bool) -> Iterator[str]:
    value = _LIST_MARKS.sub("", _COMMENT.sub("", line).strip())
    if is_bracketed:
        value = value.removeprefix("[").removesuffix("]")
    for item in _BETWEEN_COMMAS.findall(value):
        pattern = item.strip(" \t\"'`")
        if pattern.lower() not in _NO_VALUE and not pattern.startswith("!"):
            yield pattern

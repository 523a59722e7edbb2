"""Reading and editing JSON that may have comments and trailing commas.

Changes are spliced into the text, so that all else stays as it was. To find its way, the code parses a "strict" twin
of the text, in which comments and trailing commas are spaces. An offset means the same place in both.
"""

import json
import re
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any, NamedTuple

from mdmem.core.errors import Unreadable
from mdmem.core.regex import lazy_regex

# A string or comment that is never closed is passed over whole, or it would be searched again from within.
_STRING = r'"(?>[^"\\\n]|\\.)*+"?'
# `// note` or `/* note */`. In this pattern and the next, what matches outside the group is only passed over.
_COMMENT = lazy_regex(rf"{_STRING}|(?P<extra>//[^\r\n]*|/\*[\s\S]*?\*/)|/\*[\s\S]*")
# The comma in `[1,]`, but not the one in `[,]`.
_TRAILING_COMMA = lazy_regex(rf"{_STRING}|[\[{{,]\s*,|(?P<extra>,)(?=\s*[\]}}])")
# What stands between keys and values, such as `: ` or `,\n  `.
_SEPARATORS = lazy_regex(r"[\s,:]*")
# The spaces or tabs before a key that begins its line.
_INDENTED_KEY = lazy_regex(r'\n(?P<indent>[ \t]+)"')
_BLANK_REST_OF_LINE = lazy_regex(r"[ \t]*\r?\n")
_WHITESPACE = " \t\r\n"
_DEFAULT_INDENT = "  "

_decode_at = json.JSONDecoder().raw_decode  # Gives the value at an offset, and the offset of its end.


class _Member(NamedTuple):
    """One key and value of an object, or one item of an array, with its offsets in the text."""

    key: str | int  # An item's key is its index.
    start: int
    value_start: int
    end: int
    comma: int | None  # The one after it.


class _Container(NamedTuple):
    """An object or array: its members, and the offset of its closing bracket."""

    members: list[_Member]
    close: int


def loads(text: str) -> dict[str, Any]:
    """The object in the text, which may be empty. Raises `Unreadable` if it holds anything else."""
    try:
        settings = json.loads(_strict(text).rstrip(_WHITESPACE) or "{}")
    except json.JSONDecodeError as error:
        raise Unreadable(f"not valid JSON ({error.msg.removesuffix(' at')})", error.lineno) from None
    except RecursionError:
        raise Unreadable("the JSON nests too deeply") from None
    except ValueError:
        raise Unreadable("a number is too long") from None
    if not isinstance(settings, dict):
        raise Unreadable("not a JSON object", 1)
    return settings


def edit(text: str, settings: dict[str, Any]) -> str:
    """The JSON text, changed as little as possible so that it parses to `settings`. Comments and layout stay."""
    if not _strict(text).strip():
        if text and not text.endswith("\n"):
            text += "\n"
        text += "{}\n"
    strict = _strict(text)
    indented_key = _INDENTED_KEY.search(strict)
    indent = indented_key["indent"] if indented_key else _DEFAULT_INDENT
    return _with_value(text, strict.index("{"), settings, indent)


@lru_cache(maxsize=4)  # ~/.claude.json runs to megabytes, and each step of an edit looks at it several times.
def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces in place of the pattern's group, so that offsets and line numbers hold."""

    def blank(match: re.Match[str]) -> str:
        if not match["extra"]:
            return match[0]
        return re.sub(r"[^\n]", " ", match[0])

    return pattern.sub(blank, text)


def _strict(text: str) -> str:
    """The text as standard JSON of the same length."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _value_at(text: str, start: int) -> Any:
    value, _ = _decode_at(_strict(text), start)
    return value


def _container_at(text: str, start: int) -> _Container:
    """The object or array that opens at `start`."""
    uncommented = _blanked(_COMMENT, text)
    strict = _strict(text)
    is_object = strict[start] == "{"
    members: list[_Member] = []
    position = _after_separators(strict, start + 1)
    while strict[position] not in "]}":
        if is_object:
            key, key_end = _decode_at(strict, position)
            value_start = _after_separators(strict, key_end)
        else:
            key = len(members)
            value_start = position
        _, end = _decode_at(strict, value_start)
        following = _after_separators(strict, end)
        comma = uncommented.find(",", end, following)
        members.append(_Member(key, position, value_start, end, comma if comma >= 0 else None))
        position = following
    return _Container(members, close=position)


def _after_separators(strict: str, position: int) -> int:
    separators = _SEPARATORS.match(strict, position)
    return separators.end() if separators else position


def _with_value(text: str, start: int, new: Any, indent: str) -> str:
    """The text with the value at `start` changed to `new`. A container is changed member by member."""
    old, end = _decode_at(_strict(text), start)
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return text[:start] + json.dumps(new, ensure_ascii=False) + text[end:]

    text = _without_surplus(text, start, new)
    old = _value_at(text, start)
    wanted = dict(new) if isinstance(new, dict) else dict(enumerate(new))
    # Of two members with one key, the last counts.
    present = {member.key: member for member in _container_at(text, start).members}
    # From the end backwards, so that a change moves none of the offsets still to be used.
    for member in sorted(present.values(), key=lambda member: member.start, reverse=True):
        if old[member.key] != wanted[member.key]:
            text = _with_value(text, member.value_start, wanted[member.key], indent)
    for key, value in wanted.items():
        if key not in present:
            text = _with_new_member(text, start, key, value, indent)
    return text


def _without_surplus(text: str, start: int, new: dict[str, Any] | list[Any]) -> str:
    """The text without those members of the container at `start` that have no counterpart in `new`."""
    while True:
        if isinstance(new, dict):
            index = _surplus_member(_container_at(text, start).members, new)
        else:
            index = _surplus_item(_value_at(text, start), new)
        if index is None:
            return text
        text = _without_member(text, start, index)


def _surplus_member(members: list[_Member], new: dict[str, Any]) -> int | None:
    """The index of the first member whose key has to go, if any."""
    for index, member in enumerate(members):
        if member.key not in new:
            return index
    return None


def _surplus_item(old: list[Any], new: list[Any]) -> int | None:
    """The index of the item to take out next, if the array is too long."""
    if len(old) <= len(new):
        return None
    unwanted = [index for index, item in enumerate(old) if item not in new]
    if not unwanted:
        return len(old) - 1
    arrivals = [str(item) for item in new if item not in old]

    def likeness_to_an_arrival(index: int) -> float:
        ratios = [SequenceMatcher(None, str(old[index]), arrival).ratio() for arrival in arrivals]
        return max(ratios, default=0)

    # An item that was only edited resembles a new one, and must stay for its comments' sake.
    return min(unwanted, key=likeness_to_an_arrival)


def _margin(text: str, position: int) -> str:
    """The spaces and tabs at the start of the line that `position` is on."""
    line_start = text.rfind("\n", 0, position) + 1
    line = text[line_start:position]
    return line.removesuffix(line.lstrip(" \t"))


def _with_new_member(text: str, start: int, key: str | int, value: object, indent: str) -> str:
    """The text with a member added at the end of the container at `start`, laid out like the others."""
    members, close = _container_at(text, start)
    last = members[-1] if members else None
    on_one_line = last is not None and "\n" not in text[start:close]
    addition = json.dumps(value, indent=None if on_one_line else indent, ensure_ascii=False)
    if isinstance(key, str):
        addition = f"{json.dumps(key, ensure_ascii=False)}: {addition}"
    if last and last.comma is not None:
        addition += ","  # Only where the user has one, since some hosts take comments but no trailing comma.

    content_end = len(text[:close].rstrip(_WHITESPACE))
    if on_one_line:
        addition = f" {addition}"
    else:
        outer_margin = _margin(text, start)
        margin = outer_margin + indent
        if last and "\n" in text[start : last.start]:
            margin = _margin(text, last.start)
        addition = f"\n{addition}".replace("\n", f"\n{margin}")
        if last is None and "\n" not in text[content_end:close]:
            addition += f"\n{outer_margin}"  # The bracket that closed `{}` gets a line of its own.
    text = text[:content_end] + addition + text[content_end:]
    if last and last.comma is None:
        text = text[: last.end] + "," + text[last.end :]
    return text


def _without_member(text: str, start: int, index: int) -> str:
    """The text without one member of the container at `start`, and without the comma that it needed."""
    members = _container_at(text, start).members
    member = members[index]
    if member.comma is not None:
        text = _without_character(text, member.comma)
    text = _cut_out(text, member, is_first=index == 0)
    if member.comma is None and index > 0:
        comma_before = members[index - 1].comma
        if comma_before is not None:
            text = _without_character(text, comma_before)
    return text


def _cut_out(text: str, member: _Member, *, is_first: bool) -> str:
    """The text without a member and the space that set it off. Comments inside the member stay."""
    before = text[: member.start]
    after = text[member.end :]
    comments = [match["extra"] for match in _COMMENT.finditer(text, member.start, member.end) if match["extra"]]
    if comments:
        new_line = "\n" + _margin(text, member.start)
        if not after.startswith("\n"):
            after = new_line + after
        return before + new_line.join(comments) + after

    begins_its_line = before.rstrip(" \t").endswith("\n")
    rest_of_line = _BLANK_REST_OF_LINE.match(after)
    if begins_its_line and rest_of_line:
        return before.rstrip(" \t") + after[rest_of_line.end() :]
    if begins_its_line or is_first:
        return before + after.lstrip(" \t")
    return before.rstrip(" \t") + after


def _without_character(text: str, position: int) -> str:
    return text[:position] + text[position + 1 :]

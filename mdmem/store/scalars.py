"""Writing values so that YAML 1.1 and 1.2 parsers read the same thing."""

import json
import re
from datetime import date

_PLAIN = re.compile(r"[^\W\d_](?:[\w .,;/()'+=@?!*&%<>-]|:(?=\S))*(?<! )")
_PLAIN_IN_LIST = re.compile(r"[^\W\d_][\w ./+@-]*(?<! )")
_KEYWORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
# JSON leaves these bare, but YAML forbids them or reads them as line ends.
_NOT_PRINTABLE = re.compile(r"[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class Quoted(str):
    """A string that is always written in quotes."""


class Block(list[str]):
    """A list that is written one item to a line, so that each item is its own line in a diff."""


def quote(text: str) -> str:
    return _NOT_PRINTABLE.sub(lambda m: f"\\u{ord(m[0]):04x}", json.dumps(text, ensure_ascii=False))


def inline(value: object, *, nested: bool = False) -> str:
    """The value on one line."""
    if isinstance(value, dict):
        pairs = (f"{inline(key, nested=True)}: {inline(item, nested=True)}" for key, item in value.items())
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(inline(item, nested=True) for item in value) + "]"
    if isinstance(value, date):
        return value.isoformat()
    if not isinstance(value, str):
        return json.dumps(value)
    plain = (_PLAIN_IN_LIST if nested else _PLAIN).fullmatch(value) and value.lower() not in _KEYWORDS
    return value if plain and not isinstance(value, Quoted) else quote(value)


def as_read(value: object) -> object:
    """What the header reader gives back for a written value: every scalar is a string."""
    if isinstance(value, dict):
        return {as_read(key): as_read(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_read(item) for item in value]
    return value if isinstance(value, str) else inline(value)

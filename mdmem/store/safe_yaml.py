"""Parsing YAML so that every scalar stays text, and refusing what could exhaust memory or be read in two ways."""

import re
from typing import Any

import yaml

from mdmem.core.errors import Unreadable
from mdmem.core.model import MAX_NESTING
from mdmem.core.regex import lazy_regex
from mdmem.core.values import canonical

# A base loader converts nothing, so `git-hash: 0123456` and `no` stay what was typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)

# A header as mdmem writes them.
_FLAT = lazy_regex(
    r"""(?>
        [a-z][a-z-]*: (?: [ ] (?: \w[ -~]* | "[ !\#-\[\]-~]*" | \[[\w ,.-]*\] ) )? \n  # key: text, "text" or [a, b]
        (?: [ ][ ]-[ ] "(?:[^"\\\n]|\\.)*" \n )*                                      #   - "item"
    )*+""",
    re.ASCII | re.VERBOSE,
)
_FLAT_KEY = lazy_regex(r"^([a-z-]+):", re.MULTILINE)


def load(text: str) -> Any:
    """The strings, lists and dictionaries that a text holds. Raises as `check` does."""
    if not _is_harmless(text):
        check(text)
    return yaml.load(text, Loader=_LOADER)


def compose(text: str) -> yaml.Node | None:
    """The tree of a text that `load` accepts, in which every value knows its position."""
    node: yaml.Node | None = yaml.compose(text, Loader=_LOADER)
    return node


def children(node: yaml.Node) -> list[yaml.Node]:
    """The items of a list, or the keys and values of a mapping."""
    if isinstance(node, yaml.MappingNode):
        return [child for pair in node.value for child in pair]
    return list(node.value)


def check(text: str) -> None:
    """Raise `yaml.YAMLError` for bad syntax, and `Unreadable` for an alias, deep nesting or a key set twice.

    Nothing is built from the text meanwhile. Lines are counted from 0.
    """
    depth = 0
    keys_and_values: list[Any] = []  # Of the top level, in turn.
    for event in yaml.parse(text, Loader=_LOADER):
        if isinstance(event, yaml.AliasEvent):
            raise Unreadable("YAML aliases are not allowed; quote the value or write it out", _line(event))
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            keys_and_values.append(event)
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if depth > MAX_NESTING:
            raise Unreadable(f"the header nests more than {MAX_NESTING} levels deep", _line(event))
    seen = set()
    for event in keys_and_values[::2]:
        key = canonical(getattr(event, "value", ""))
        if key in seen:
            raise Unreadable(f"'{key}' is set twice; keep one", _line(event))
        seen.add(key)


def _is_harmless(text: str) -> bool:
    """Whether it is a flat header with no key twice. Telling that is far cheaper than `check`."""
    keys = _FLAT_KEY.findall(text)
    return bool(_FLAT.fullmatch(text)) and len(set(map(canonical, keys))) == len(keys)


def _line(event: Any) -> int:
    return int(event.start_mark.line)

"""A header written in TOML, between `+++` lines. It is read as the YAML that says the same, and stays TOML."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date, time
from typing import Any

from mdmem.errors import Unreadable
from mdmem.model import MAX_HEADER_BYTES, MAX_NESTING
from mdmem.store import header
from mdmem.store.scalars import inline
from mdmem.store.values import canonical

_TYPED = {"created": date, "updated": date, "expires": date, "valid-from": date, "importance": int, "confidence": float}


def as_yaml(text: str) -> str:
    """Each key stays on its line, so that a fault is reported where it is. Lines count from 0."""
    if len(text.encode()) > MAX_HEADER_BYTES:
        raise Unreadable("the header is over 64 KiB; move long text into the body", 0)
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Unreadable(f"the header is not valid TOML ({error})", int(line[1]) - 1 if line else 0) from None
    starts = [re.split(r"[\s=.\]\"']", line.lstrip(" \t[\"'"))[0] for line in text.split("\n")]
    places = {start: number for number, start in reversed([*enumerate(starts)])}
    lines: list[str] = []
    for key, value in values.items():
        lines += [""] * (places.get(key, 0) - len(lines))
        lines.append(f"{inline(key)}: {inline(_plain(value, 1))}")
    return "".join(f"{line}\n" for line in lines)


def updated(text: str, yaml: str) -> str:
    """With the values that the YAML has, and all else as it was."""
    import tomlkit

    document, old, new = tomlkit.parse(text), header.read(as_yaml(text)).values, header.read(yaml).values
    spelled = {canonical(key): key for key in document}
    for key in old.keys() - new.keys():
        del document[spelled[key]]
    for key, value in new.items():
        if value != old.get(key):
            document[spelled.get(key, key)] = _typed(key, value)
    return re.sub(r"\r?\n", "\r\n" if "\r\n" in text else "\n", document.as_string())


def _plain(value: Any, depth: int) -> Any:
    if depth > MAX_NESTING:
        raise Unreadable(f"the header nests more than {MAX_NESTING} levels deep", 0)
    if isinstance(value, Mapping):
        return {key: _plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item, depth + 1) for item in value]
    return value.isoformat() if isinstance(value, date | time) else value


def _typed(key: str, value: Any) -> Any:
    try:
        return date.fromisoformat(value) if _TYPED[key] is date else _TYPED[key](value)
    except (KeyError, ValueError, TypeError):
        return value

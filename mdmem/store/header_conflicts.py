"""Settling conflicts in the header keys that mdmem writes for itself. Two versions of those can always be merged."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from mdmem.core import values
from mdmem.core.errors import Unreadable
from mdmem.store import header
from mdmem.store.scalars import Block, Quoted
from mdmem.store.splice import splice

KEYS = ("updated", "git-hash", "anchors")

# A key can list several values, a recipe run several tools, and so on. Such an anchor counts only while the text
# gives its value, so to keep those of both sides raises no false alarm.
_MANY_VALUED = ("key:", "matrix:", "quote:", "requires:", "runs:", "version:")

_SIDE = r"(?>(?![<|=>]{7}).*\n)*+"  # Lines up to any marker, which keeps the search linear.
_CONFLICT = (
    rf"(?m)^<{{7}} .*\n(?P<ours>{_SIDE})"
    rf"(?:\|{{7}}.*\n{_SIDE})?"  # The common ancestor, in git's diff3 style
    rf"={{7}}\r?\n(?P<theirs>{_SIDE})>{{7}} .*\n"
)

_Values = Mapping[str, Any]


def reconciled(ours: _Values, theirs: _Values, base: _Values) -> dict[str, Any]:
    """Merge the `updated`, `git-hash` and `anchors` values of two headers whose common ancestor is `base`.

    The date and the commit are the later side's. Anchors are kept unless a side dropped them. None stands for no value.
    """
    base_commit = base.get("git-hash")
    # Of two sides from one day, one that has moved on to another commit is the later.
    earlier, later = sorted((ours, theirs), key=lambda side: (_day(side) or "", side.get("git-hash") != base_commit))
    commit = later.get("git-hash")
    if commit == base_commit:
        commit = earlier.get("git-hash")
    day = _day(later)
    has_anchors = "anchors" in ours or "anchors" in theirs
    return {
        "updated": date.fromisoformat(day) if day else later.get("updated"),
        "git-hash": Quoted(commit) if isinstance(commit, str) else None,
        "anchors": Block(_merged_anchors(_anchors(earlier), _anchors(later), _anchors(base))) if has_anchors else None,
    }


def without_conflict(text: str, newline: str) -> str | None:
    """A header's text with git's conflict markers resolved.

    None if the two sides differ in anything but `updated`, `git-hash` and `anchors`.
    """
    ours = re.sub(_CONFLICT, r"\g<ours>", text)
    theirs = re.sub(_CONFLICT, r"\g<theirs>", text)
    if ours == text or header.comments(ours) != header.comments(theirs):
        return None
    try:
        our_values = header.read(ours).values
        their_values = header.read(theirs).values
        if _other_values(our_values) != _other_values(their_values):
            return None
        return splice(ours, reconciled(our_values, their_values, base={}), newline)
    except Unreadable:
        return None


def _other_values(side: _Values) -> dict[str, Any]:
    return {key: value for key, value in side.items() if key not in KEYS}


def _merged_anchors(earlier: set[str], later: set[str], base: set[str]) -> list[str]:
    """Those that both sides kept, and those that either added. Where the two added different values, the later's."""
    added_later = later - base
    restated = {_subject(anchor) for anchor in added_later - earlier}
    added_earlier = {anchor for anchor in earlier - base if _subject(anchor) not in restated}
    return sorted((earlier & later) | added_later | added_earlier)


def _subject(anchor: str) -> str:
    """The part of an anchor that has only one value at a time. For some kinds that is all of it."""
    if anchor.startswith(_MANY_VALUED):
        return anchor
    return anchor.partition("=")[0]


def _day(side: _Values) -> str | None:
    try:
        return values.day(side.get("updated"))
    except ValueError:
        return None


def _anchors(side: _Values) -> set[str]:
    try:
        return set(values.names(side.get("anchors")))
    except ValueError:
        return set()

"""The number in a memory's title, which is easily left behind when its text is corrected.

A title rarely names what its number belongs to, so it has no anchor of its own. The text's former anchor stands in.
A write keeps that under another kind, as in `title:io.py#MAX_BYTES=value:10000`, so that no new sentence revives it.
"""

import re
from collections.abc import Iterable

from mdmem.freshness import kinds
from mdmem.freshness.anchors import SUPPORT, TITLE, Anchor, Claimed, Failure, Fault
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.quantities import in_code, may_be_a_version, quantities
from mdmem.freshness.code import lines, values
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.supports import support
from mdmem.freshness.parsed_memory import ParsedMemory


def left_behind(memory: ParsedMemory, anchors: Iterable[Anchor], tree: Tree) -> Failure | None:
    """The failure of a title whose number is one of these anchors', if neither the text nor the code has it now."""
    claims = memory.claims
    for anchor in map(_unwrapped, anchors):
        for recorded in _numbers(anchor):
            mention = _only_in_title(recorded, claims)
            if mention is None or mention.text in memory.ignored or any(kinds.claimed([anchor], claims)):
                continue
            if _is_lost(recorded, Claimed(anchor, mention), claims, tree):
                detail = f'its title still has "{mention.text}", which its text and {anchor.file} no longer do'
                return Failure(Claimed(anchor, mention), Fault("words-gone", mention.text, detail))
    return None


def kept(new: ParsedMemory, old: ParsedMemory, tree: Tree) -> list[Anchor]:
    """The anchor that a write records for a number which it leaves behind in an unchanged title, if it does."""
    failure = left_behind(new, old.anchors, tree) if new.record.title == old.record.title else None
    if failure is None:
        return []
    anchor = failure.claimed.anchor
    return [anchor._replace(kind=TITLE, value=f"{anchor.kind}:{anchor.value}")]


def repeated(failure: Failure, memory: ParsedMemory) -> str | None:
    """The number that a failure is about, if both the title and the text have it. A finding quotes only one."""
    anchor = failure.claimed.anchor
    numbers = [anchor.value.lstrip("=")] if failure.fault.kind == "version-changed" else _numbers(anchor)
    if failure.is_unread or len(numbers) != 1 or not lines.is_number(numbers[0]):
        return None
    written = re.compile(rf"(?<![\d.]){re.escape(numbers[0])}(?!\d)")  # 2.9 is also in v2.9.0.
    return numbers[0] if written.search(memory.record.title) and written.search(memory.document.content) else None


def _unwrapped(anchor: Anchor) -> Anchor:
    if anchor.kind != TITLE:
        return anchor
    kind, _, value = anchor.value.partition(":")
    return anchor._replace(kind=kind, value=value)


def _numbers(anchor: Anchor) -> list[str]:
    """What an anchor records of a constant's value, or the numbers of a supporting line."""
    if anchor.kind == SUPPORT:
        return list(filter(lines.is_number, support.terms_in(anchor)))
    return [anchor.value] if anchor.kind in ("value", "equals") else []


def _only_in_title(recorded: str, claims: Claims) -> Mention | None:
    """The title's one number, if that is a recorded value, is said of the present, and is nowhere in the text."""
    title, *text = claims.sentences
    number, in_title = values.number_in(recorded), list(quantities(title))
    if number is None or len(in_title) != 1:
        return None
    amount, [given] = in_code(number, recorded), in_title
    if not amount.is_as_much_as(given) or title.is_imagined(given.start) or may_be_a_version(title, given.start):
        return None
    if any(amount.is_as_much_as(each) for sentence in text for each in quantities(sentence)):
        return None
    words = title.text[given.start : given.end]
    if not given.scales:  # The next word is no unit.
        words = words.removesuffix(given.unit).rstrip(" -")
    return Mention(words, title, given.start, quoted=False)


def _is_lost(recorded: str, claimed: Claimed, claims: Claims, tree: Tree) -> bool:
    """Whether an anchor fails because of this value, and not just because a word beside it has gone."""
    fault = kinds.check(claimed, claims, tree)
    if claimed.anchor.kind != SUPPORT:
        return fault is not None and fault.kind == "value-changed"
    home = tree.source(claimed.anchor.file)
    number_alone = claimed.anchor._replace(value=recorded)
    return fault is not None and home is not None and not support.holds_in(number_alone, home)

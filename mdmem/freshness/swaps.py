"""Wrong corrections: edits that only swap a flagged number for another which the code does not have either.

An anchor lapses once the text no longer gives its number, so such an edit would clear the finding. The former text need
not be at hand: if putting the anchor's number back gives that text's digest, then nothing else was edited.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness import fingerprint, kinds
from mdmem.freshness.anchors import SUPPORT, Anchor, Claimed, Failure, Fault
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.claims.quantities import Quantity
from mdmem.freshness.code import values
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.parsed_memory import ParsedMemory

# The kinds that record a number, each with the kind that records the number which has replaced it.
_SUCCESSORS = {
    "value": "equals",
    "equals": "equals",
    "param": "param",
    "key": "key",
    "version": "requires",
    "requires": "requires",
    SUPPORT: SUPPORT,
}
_WRONG_NUMBER = ("value-changed", "version-changed", "words-gone")
_RECORDED = lazy_regex(r"(?<![\w.%])\d{1,20}(?:\.\d{1,20}){0,3}(?![\w.])")
# 12, 3,600 or 6.2.4, and the word after it
_WRITTEN = lazy_regex(
    r"(?<![\d.])(?P<number>\d{1,20}(?:[,_]\d{3}){0,6}(?:\.\d{1,20}){0,3})(?P<gap>[ -]?)(?P<unit>%|[^\W\d_]*)"
)
_MOST_NUMBERS = 60


class _Swap(NamedTuple):
    """An anchor for the new number, the factor from the text's unit to the code's, and the text as it was."""

    anchor: Anchor
    scale: float
    former: Claims


def wrong_corrections(
    memory: ParsedMemory, anchors: Iterable[Anchor], digests: Collection[str], tree: Tree
) -> list[Failure]:
    """The failures of those numbers in a text that have taken the place of a failing anchor's.

    `anchors` are those of the former text, whose digest is among `digests`.
    """
    claims = memory.claims
    failures = []
    for anchor in anchors:
        swap = _swap_of(anchor, memory, digests) if _may_have_lapsed(anchor, claims) else None
        if swap and _failure(anchor, swap.former, tree):
            failure = _failure(swap.anchor, claims, tree)
            if failure and not _is_rounded(swap, failure.fault):
                failures.append(failure)
    found = list(kinds.claimed(kinds.find(claims, tree), claims)) if failures else []
    return [failure for failure in failures if not _is_borne_out(failure.claimed, found)]


def _may_have_lapsed(anchor: Anchor, claims: Claims) -> bool:
    """A parameter's anchor is claimed while the text names it, whatever default it gives."""
    return anchor.kind in _SUCCESSORS and (anchor.kind == "param" or not any(kinds.claimed([anchor], claims)))


def _failure(anchor: Anchor, claims: Claims, tree: Tree) -> Failure | None:
    """An anchor's failure, if a text gives its number and the code has another."""
    for each in kinds.claimed([anchor], claims):
        fault = kinds.check(each, claims, tree)
        if fault and fault.kind in _WRONG_NUMBER:
            return Failure(each, fault)
    return None


def _swap_of(anchor: Anchor, memory: ParsedMemory, digests: Collection[str]) -> _Swap | None:
    """Finds the number that has taken the place of an anchor's, if the text was edited in no other way."""
    text, files = f"{memory.record.title}\n{memory.document.content}", memory.record.files
    for recorded, written in product(_RECORDED.finditer(anchor.value), islice(_WRITTEN.finditer(text), _MOST_NUMBERS)):
        for former, number, scale in _readings(recorded[0], written):
            for restored in _restored(text, written, former):
                title, _, content = restored.partition("\n")
                if restored != text and fingerprint.digest_of(title, content, files) in digests:
                    value = anchor.value[: recorded.start()] + number + anchor.value[recorded.end() :]
                    successor = anchor._replace(kind=_SUCCESSORS[anchor.kind], value=value)
                    return _Swap(successor, scale, Claims.of(title, content, files))
    return None


def _readings(recorded: str, written: re.Match[str]) -> Iterator[tuple[str, str, float]]:
    """Each way in which a text may have had a recorded number where it has another now, and how to record that one.

    Where it has "45 days", it may have had 7776000 as "90 days". The new number is then 3888000, at a scale of 86400.
    """
    digits, unit = re.sub("[,_]", "", written["number"]), written["unit"]
    readings = [(recorded, digits, 1.0)]
    if recorded.count(".") <= 1 and digits.count(".") <= 1:  # It is no version.
        for scale in Quantity(1, unit, 0, 0).scales:
            readings.append((f"{float(recorded) / scale:.15g}", f"{float(digits) * scale:.15g}", scale))
    for former, number, scale in readings:
        spellings = [former, f"{int(former):,}", f"{int(former):_}"] if former.isdigit() else [former]
        units = [unit, unit.removesuffix("s"), f"{unit}s"] if "1" in (former, digits) else [unit]
        for spelling in dict.fromkeys(spellings):
            yield from ((spelling + written["gap"] + each, number, scale) for each in units)


def _restored(text: str, written: re.Match[str], former: str) -> Iterator[str]:
    """A title and text with the former words put back: in one place, and with the number in all that have it."""
    yield text[: written.start()] + former + text[written.end() :]
    number = former.partition(written["gap"] or " ")[0].removesuffix(written["unit"])
    yield re.sub(rf"(?<![\d.]){re.escape(written['number'])}(?!\.?\d)", number, text)


def _is_rounded(swap: _Swap, fault: Fault) -> bool:
    """Whether the text's number is the code's to within one of its units, as "67 minutes" is for 4000 seconds."""
    if swap.scale <= 1:
        return False
    stated, actual = values.number_in(swap.anchor.value), values.number_in(fault.now or "")
    return stated is not None and actual is not None and abs(stated - actual) < swap.scale


def _is_borne_out(swapped: Claimed, found: Sequence[Claimed]) -> bool:
    """Whether the new number has an anchor that holds, as when the code counts in another unit now."""
    numbered = [each for each in found if _RECORDED.search(each.anchor.value)]
    if swapped.anchor.kind != SUPPORT:
        return any(each.anchor.kind != SUPPORT and each.anchor.name == swapped.anchor.name for each in numbered)
    numbers = set(_RECORDED.findall(swapped.anchor.value))
    beside = [each.anchor for each in numbered if each.mention.sentence is swapped.mention.sentence]
    return any(anchor.kind != SUPPORT or numbers.issubset(_RECORDED.findall(anchor.value)) for anchor in beside)

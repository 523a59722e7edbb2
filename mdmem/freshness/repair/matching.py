"""Turning changes to a memory's words into the arguments of `update`, whose `find` must match exactly once."""

import re
from collections.abc import Iterator, Sequence

from mdmem.core.model import Fix
from mdmem.core.regex import lazy_regex
from mdmem.freshness.repair.drafts import FIRST_FILE, TEXT, TITLE, Draft, Splice

_WORD = lazy_regex(r"\w+(?:[./-]\w+)*")  # With all of a path, since a `find` of "rb is 25" looks cut off.
_MOST_WORDS_AROUND = 12
_FEWEST_CHARS = 8
_MOST_CHARS = 4000


def fix_of(draft: Draft, splices: Sequence[Splice], others: Sequence[Splice]) -> Fix | None:
    """The fix that makes these changes, or None if no `find` can reach them.

    `find` and `replace` make those in the first part that has any. A title or `files` that must change as well is
    given whole. `others` are the changes of the memory's other fixes, which this one should neither undo nor obstruct.
    """
    part = splices[0].part
    own = [each for each in splices if each.part == part]
    finished = draft.after([*splices, *others])
    span = _unmistakable_span(draft, finished, own, [each for each in others if each.part == part])
    if span is None:
        return None
    start, end = span
    text, corrected = draft.parts[part], draft.after(own).parts[part]
    fix = Fix(find=text[start:end], replace=corrected[start : end + len(corrected) - len(text)])

    remaining = {each.part for each in splices} - {part}
    if TITLE in remaining:
        fix["title"] = finished.parts[TITLE]
    if remaining - {TITLE}:
        files = list(finished.parts[FIRST_FILE:])
        if part >= FIRST_FILE or any("," in path for path in files):
            return None  # `files` would overrule `find`, or be read as other paths.
        fix["files"] = files
    return fix


def _unmistakable_span(
    draft: Draft, finished: Draft, own: Sequence[Splice], others: Sequence[Splice]
) -> tuple[int, int] | None:
    """The best range of characters around some changes whose words `update` would find there and nowhere else."""
    part = own[0].part
    text = draft.parts[part]
    # `update` looks in the header only if the text has no match.
    rivals = draft.parts[: TEXT + 1] if part == TEXT else draft.parts

    def drawbacks(span: tuple[int, int]) -> tuple[int, ...]:
        start, end = span
        # Such words would match again after this fix or another, and a repeated call would change the wrong ones.
        is_in_result = any(text[start:end] in each for each in finished.parts)
        overlaps = sum(each.start < end and start < each.end for each in others)
        # A name tends to come before its value, and shows a reader what is meant.
        is_short = end - start < _FEWEST_CHARS
        return is_in_result, overlaps, text.count("\n", start, end), is_short, end, -start

    for start, end in sorted(_spans_around(text, own[0].start, own[-1].end), key=drawbacks):
        if end - start <= _MOST_CHARS and _count(text[start:end], rivals) == 1:
            return start, end
    return None


def _spans_around(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A range with some whole words added on either side. Quotes are added in pairs where that is possible."""
    starts = [word.start() for word in _WORD.finditer(text, 0, start)][-_MOST_WORDS_AROUND:]
    ends = [word.end() for word in _WORD.finditer(text, end)][:_MOST_WORDS_AROUND]
    for left in [start, *starts]:
        for right in [end, *ends]:
            yield _paired('"', text, *_paired("`", text, left, right))
    yield 0, len(text)


def _paired(quote: str, text: str, start: int, end: int) -> tuple[int, int]:
    if text.count(quote, start, end) % 2 == 0:
        return start, end
    if text.endswith(quote, 0, start):
        return start - 1, end
    return start, end + text.startswith(quote, end)


def _count(words: str, parts: Sequence[str]) -> int:
    """How often some words occur, counting those that overlap."""
    pattern = re.compile(f"(?={re.escape(words)})")
    return sum(len(pattern.findall(part)) for part in parts)

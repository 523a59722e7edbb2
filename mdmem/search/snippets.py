"""The short extract of a memory that is shown with a search result."""

from itertools import islice

from mdmem.core.regex import lazy_regex
from mdmem.core.text import one_line

WIDTH = 280  # In characters.
_MOST_LEAD = 100  # The most characters to show ahead of the first match.
_SENTENCE_BREAK = lazy_regex(r"[.!?]\s+|[。！？\n]\s*")


def passage(content: str, start: int) -> str:
    """A snippet that begins with the sentence that holds the word numbered `start`."""
    from mdmem.search import analysis  # Its stemmer is slow to import, and `around` does without.

    offset = 0
    if len(content) > WIDTH and start > 0:
        offset, _ = next(islice(analysis.word_spans(content), start, None), (0, 0))
    return _snippet(content, offset)


def around(content: str, words: str = "") -> str:
    """A snippet that begins with the first sentence that holds these words, or else at the top."""
    offset = content.lower().find(words.lower())
    return _snippet(content, max(0, offset))


def _snippet(content: str, offset: int) -> str:
    """One line of the content that shows the character at this offset."""
    begin = 0
    if len(content) > WIDTH:
        begin = _sentence_start(content, offset)
    line = one_line(content[begin : begin + WIDTH * 3], WIDTH)  # More than fits, since white space collapses.
    if begin > 0:
        return f"…{line}"
    return line


def _sentence_start(content: str, offset: int) -> int:
    """Where the sentence at this offset starts, or, if that is too far back, where an earlier word of it does."""
    earliest = max(0, offset - _MOST_LEAD)
    breaks = [match.end() for match in _SENTENCE_BREAK.finditer(content, earliest, offset)]
    if breaks:
        return breaks[-1]
    if earliest == 0:
        return 0
    space = content.find(" ", earliest, offset)
    if space == -1:
        return earliest
    return space + 1

"""The passage of a memory that best answers a query."""

import re
from collections.abc import Mapping

from mdmem.search import analysis
from mdmem.text import one_line

_WIDTH = 280
# A sentence or a line, or as much of a long one as fits.
_PIECE = re.compile(
    rf"\S[^\n]{{0,{_WIDTH - 2}}}?(?:[.!?](?=\s)|[。！？]|$)|\S.{{0,{_WIDTH // 2}}}(?=\s)|\S{{1,{_WIDTH // 2}}}",
    re.MULTILINE,
)


def best_passage(content: str, rarity: Mapping[str, float]) -> str:
    """The run of sentences that holds the most, and rarest, of the query's terms. The opening, if none does."""
    if len(content) <= _WIDTH or not rarity:
        return one_line(content[: _WIDTH * 4], _WIDTH)
    pieces = list(_PIECE.finditer(content))
    matches = [rarity.keys() & analysis.terms(piece[0]) for piece in pieces]
    best, best_score = 0, 0.0
    for first in (number for number, found in enumerate(matches) if found):
        last = first
        while last + 1 < len(pieces) and pieces[last + 1].end() - pieces[first].start() <= _WIDTH:
            last += 1
        score = sum(rarity[term] for term in sorted(set().union(*matches[first : last + 1])))
        if score > best_score:
            best, best_score = first, score
    start = pieces[best].start()
    return ("…" if best else "") + one_line(content[start : start + _WIDTH * 4], _WIDTH)

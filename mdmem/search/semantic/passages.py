"""The pieces of a memory that are embedded."""

import re

_WORDS = 50  # Small models blur anything much longer.
_CHARS_PER_WORD = 12  # Bounds text without spaces: CJK, hashes, minified code.
_MOST = 100


def passages(title: str, content: str) -> list[str]:
    """Whole sentences, packed to about the same length, each passage under the title."""
    packed: list[list[str]] = [[]]
    for sentence in re.split(r"(?<=[.!?。])\s+|\n+", content[: _MOST * _WORDS * _CHARS_PER_WORD]):
        words = re.findall(rf"\S{{1,{_CHARS_PER_WORD * 3}}}", sentence)
        for start in range(0, len(words), _WORDS):
            piece = words[start : start + _WORDS]
            together = [*packed[-1], *piece]
            if packed[-1] and (len(together) > _WORDS or sum(map(len, together)) > _WORDS * _CHARS_PER_WORD):
                packed.append([])
            packed[-1] += piece
    return [f"{title[:200]}\n{' '.join(words)}" for words in packed[:_MOST]]

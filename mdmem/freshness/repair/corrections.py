"""A correction of a text's words, and the tests of wording that all kinds of correction share."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.sentences import Sentence
from mdmem.freshness.claims.wording import any_of
from mdmem.freshness.code.source import has_word, occurrences

# A plain past tense is not among these: "the bug was in a.py" is as true of that file under its new name.
_FORMER_TIME = any_of(
    r"""(?<!is )(?<!are )used to, previously, formerly, originally, initially, ago, back then, at the time, at first,
    as of, history, historically, changelog, release notes, (?:was|were) (?:called|named|at),
    (?:in|at|until|before|up to|prior to) (?:v\d\w*|\d+\.[\dx]+|version|release|commit|tag|20\d\d), 20\d\d-\d\d-\d\d"""
)
_DATED = lazy_regex(rf"\b{_FORMER_TIME}\b", re.IGNORECASE)
_CODE_SPAN = lazy_regex(r"`[^`]+`")


class Rewording(NamedTuple):
    """Some words of a sentence, by their position in it, and the words to put in their place."""

    sentence: Sentence
    start: int
    old: str
    new: str

    @classmethod
    def of(cls, mention: Mention, new: str) -> "Rewording":
        """The rewording of a whole mention."""
        return cls(mention.sentence, mention.start, mention.text, new)

    def covers(self, sentence: Sentence, position: int) -> bool:
        """Whether it replaces the character at this position of a sentence."""
        return sentence is self.sentence and self.start <= position < self.start + len(self.old)


class Correction(NamedTuple):
    """All the rewordings that one failure calls for. `anchor` records what the text says once they are made."""

    rewordings: list[Rewording]
    anchor: Anchor


def read_well(rewordings: Iterable[Rewording], claims: Claims, *, is_a_word_too: bool = False) -> bool:
    """Whether a text still makes sense with a new name or path in place of the old.

    It does not where it tells of a time when the old one was right, or where a sentence has the new one too. If
    that `is_a_word_too`, as the names of recipes are, it counts only as code.
    """
    headings = [each for each in claims.sentences if each.line == 0 or (each.text.startswith("#") and not each.fenced)]
    for sentence, _, old, new in rewordings:
        rest = " ".join(_CODE_SPAN.findall(sentence.text)) if is_a_word_too else sentence.text
        if has_word(rest.replace(old, " "), new) or not sentence.is_understood:
            return False
        context = [sentence.masked]
        if sentence.setting.imagined:
            context += [sentence.setting.lead_in, *(heading.masked for heading in headings)]
        if any(map(_DATED.search, context)):
            return False
    return True


def left_over(word: str, rewordings: Iterable[Rewording], claims: Claims) -> Iterator[tuple[Sentence, int]]:
    """The sentence and position of each place where a text would still have a word after some rewordings."""
    rewordings = list(rewordings)
    for sentence in claims.sentences:
        for position in occurrences(sentence.text, word):
            if not any(each.covers(sentence, position) for each in rewordings):
                yield sentence, position

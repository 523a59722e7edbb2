"""The numbers that sentences give, with their units."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.core.text import HUMPS, NUMBER_WORDS
from mdmem.freshness.claims import units
from mdmem.freshness.claims.prose import Sentence
from mdmem.freshness.claims.wording import UNSPACED

_NUMBERS_BY_WORD = {word: number for number, word in enumerate(NUMBER_WORDS) if number > 1}
_NUMBERS_BY_WORD |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60, "ninety": 90}
# 3,600 s, 0xFF, "five tries" or "an hour", but not "line 12", "#12" or the number of a list item
_QUANTITY = lazy_regex(
    rf"(?<![^\W{UNSPACED}])(?<![.:#第])(?<!line )(?<!step )(?!^\d+[.)] )"
    r"(?P<number>-?(?:0x[0-9a-fA-F]{1,16}|\d{1,20}(?:[,_]\d{3}){0,6}(?:\.\d{1,20})?)(?!\.?\d)"
    rf"|(?:{'|'.join(_NUMBERS_BY_WORD)})\b(?!-(?:one|{'|'.join(_NUMBERS_BY_WORD)})\b)"
    r"|(?:an?|one)(?= (?:second|minute|hour|day|week|thousand|million)\b))"
    rf"(?:[\s-]?(?P<unit>{units.UNSPACED_SPELLINGS}|(?:%|[^\W\d_{UNSPACED}])+))?"
)
# "must be at least "
_BOUND = lazy_regex(r"\b(?:must|should|keep)\b.*\b(?:least|most|above|below|under|over|than|exceed) $")
_AFTER_A_PROPER_NAME = lazy_regex(r"[A-Z]\w*[ /-]$")
# Between two units that go unnamed, as cents and dollars or bytes and kilobytes do.
_USUAL_FACTORS = (1, 7, 24, 60, 100, 1e3, 1440, 3600, 60e3, 86400, 604800, 1e6, 3600e3, 86400e3, 1e9, 60e9, 3600e9)
_SIZE_FACTORS = (1, 1e3, 1e6, 1e9)
ROUNDING = 0.08  # A gigabyte and a gibibyte differ by 7%.


class Quantity(NamedTuple):
    """A number in a sentence. `unit` is the word after it, whatever that is."""

    number: float
    unit: str
    start: int
    end: int

    @property
    def scales(self) -> list[float]:
        """The factors by which code usually multiplies a number in this unit. Empty if `unit` is no unit of measure."""
        return [scale for unit in units.spelled(self.unit) for scale in unit.scales]

    def equals(self, number: float) -> bool:
        """Whether the quantity is `number`, as written or in a unit usual in code: 5 minutes equals 300."""
        return any(math.isclose(self.number * scale, number) for scale in (1, *self.scales))

    def could_be(self, number: float) -> bool:
        """Whether any change of units, and some rounding, would turn the quantity into `number`."""
        factors: list[float] = []
        for unit in units.spelled(self.unit):
            if unit.seconds:
                factors += [unit.seconds / tick for tick in units.TICKS]
            else:
                factors += [scale / size for scale in (1, *unit.scales) for size in _SIZE_FACTORS]
        if not factors:
            factors = [*_USUAL_FACTORS, *(1 / factor for factor in _USUAL_FACTORS)]
        candidates = [self.number * factor for factor in factors]
        return any(math.isclose(candidate, number, rel_tol=ROUNDING) for candidate in candidates)

    def is_as_much_as(self, other: "Quantity", tolerance: float = 1e-9) -> bool:
        """Whether two quantities are the same, as 1 hour is the same as 60 minutes, and as a bare 3600."""
        if not other.scales:
            return self.equals(other.number)
        if not self.scales:
            return other.equals(self.number)
        for mine in units.spelled(self.unit):
            for theirs in units.spelled(other.unit):
                if math.isclose(self.number * mine.size, other.number * theirs.size, rel_tol=tolerance):
                    return True
        return False


def in_code(number: float, expression: str) -> Quantity:
    """Makes a quantity of a number from code, with the first unit that its expression names.

    `timedelta(minutes=5)` is 5 minutes.
    """
    words = HUMPS.findall(expression)
    if "*" in expression:  # Only a whole name is a unit there: `5*MINUTE`, but not `TTL_SECONDS*1000`.
        words = re.findall(r"\w+", expression)
    for word in words:
        if len(word) > 1 and word != "min" and units.spelled(word):  # `min(5, n)` is no time.
            return Quantity(number, word, 0, len(expression))
    return Quantity(number, "", 0, len(expression))


def quantities(sentence: Sentence) -> Iterator[Quantity]:
    """Yields the numbers that a sentence states, with their units, except those that it denies or gives only as a
    bound.
    """
    for match in _QUANTITY.finditer(sentence.text):
        start = match.start()
        if not sentence.denies(start) and not _BOUND.search(sentence.text[max(start - 80, 0) : start]):
            yield _quantity(match)


def quantity_at(sentence: Sentence, position: int) -> Quantity | None:
    """The number that starts at this position."""
    match = _QUANTITY.match(sentence.text, position)
    return _quantity(match) if match else None


def may_be_a_version(sentence: Sentence, position: int) -> bool:
    """Whether the number at this position has no unit and follows a capitalised word, as in "Python 3" or "OAuth 2"."""
    quantity = quantity_at(sentence, position)
    has_unit = quantity is not None and bool(quantity.scales)
    return not has_unit and bool(_AFTER_A_PROPER_NAME.search(sentence.text[max(position - 40, 0) : position]))


def _quantity(match: re.Match[str]) -> Quantity:
    written = match["number"]
    number: float = 1
    if written in _NUMBERS_BY_WORD:
        number = _NUMBERS_BY_WORD[written]
    elif "0x" in written:
        number = int(written, 16)
    elif not written.isalpha():
        number = float(written.replace(",", "").replace("_", ""))
    return Quantity(number, match["unit"] or "", match.start(), match.end())

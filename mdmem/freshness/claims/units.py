"""Units of time and size, as prose and code spell them."""

import re
from typing import NamedTuple


class Unit(NamedTuple):
    """A unit of measure."""

    spellings: str  # A pattern, in lower case.
    scales: tuple[float, ...]  # What code usually multiplies a number in this unit by.
    seconds: float = 0  # How long it is, if it is a unit of time.

    @property
    def size(self) -> float:
        """How many seconds or bytes it is."""
        return self.seconds or self.scales[0]


_UNITS = (
    Unit(r"k|kb|kib|ko|kilobytes?|thousand|кб", (1e3, 2**10)),
    Unit(r"m|mb|mib|mo|megs?|megabytes?|million|мб", (1e6, 2**20, 2**10)),
    Unit(r"g|gb|gib|gigs?|gigabytes?|гб", (1e9, 2**30, 2**10)),
    Unit(r"%|percent|prozent", (0.01,)),
    Unit(r"ms|millis|millise[ck]\w*|мс|毫秒|ミリ秒", (1e-3,), seconds=1e-3),
    Unit(r"s|secs?|second[seoi]?[sn]?|sekunden?|segundos?|секунд\w?|秒|초", (1e3,), seconds=1),
    Unit(r"m|mins?|minut[eoi][sn]?|минут\w?|分钟|分鐘|分|분", (60, 60e3), seconds=60),
    Unit(r"h|hrs?|hours?|stunden?|heures?|horas?|час(?:а|ов)?|小时|小時|時間|시간", (60, 3600, 3600e3), seconds=3600),
    Unit(r"d|days?|tag(?:en?)?|jours?|d[ií]as?|день|дня|дней|天|日|일", (24, 86400, 86400e3), seconds=86400),
    Unit(r"w|weeks?|wochen?|semaines?|semanas?|недел\w+|周|週間", (7, 604800, 604800e3), seconds=604800),
)
# The units of scripts without spaces, where nothing else tells where the word ends.
UNSPACED_SPELLINGS = "毫秒|ミリ秒|秒|초|分钟|分鐘|分|분|小时|小時|時間|시간|天|日|일|周|週間"
TIME_SPELLINGS = "|".join(unit.spellings for unit in _UNITS if unit.seconds)
# The lengths, in seconds, of the units in which code counts time.
TICKS = (1e-9, 1e-6, *(unit.seconds for unit in _UNITS if unit.seconds))


def spelled(word: str) -> list[Unit]:
    """The units that a word may stand for. "m" is a minute or a million."""
    return [unit for unit in _UNITS if re.fullmatch(unit.spellings, word.lower())]

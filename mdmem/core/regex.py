"""Regular expressions that are compiled on first use, for the patterns that modules keep as constants.

There are hundreds, and a command uses few. Compiling them at import would take a quarter of its time.

In every pattern, a group with a possessive quantifier is atomic too, as in `(?>...)*+`. That means the same as
`(?:...)*+`, which Python 3.11.0 to 3.11.4 match wrongly (CPython's gh-100061). Debian 12 has 3.11.2.
"""

import re

TYPE_CHECKING = False  # Importing `typing` would slow every hook down.
if TYPE_CHECKING:
    from typing import AnyStr


class LazyRegex:
    """Stands in for a compiled pattern. Use its methods: the functions of `re` do not accept it."""

    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern = pattern
        self._flags = flags

    def __getattr__(self, name: str) -> object:
        value = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, value)  # So the next use goes straight to the compiled pattern.
        return value


def lazy_regex(pattern: "AnyStr", flags: int = 0) -> "re.Pattern[AnyStr]":
    """As `re.compile`, but the work is put off until the pattern is used."""
    return LazyRegex(pattern, flags)  # type: ignore[return-value]

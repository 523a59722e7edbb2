"""Which parts of a sentence deny what they name. "We removed X" and "never use X" are not made wrong by X's absence.

Each function takes text whose code is masked, so that a name such as `removed` is no cue.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims import tongues
from mdmem.freshness.claims.tongues import Tongue
from mdmem.freshness.claims.wording import any_of


class Force(IntEnum):
    """How far a denial reaches: there is none, it holds for this one mention, or it holds for the whole text."""

    NONE = 0
    HERE = 1  # "`f` never calls `g`" says nothing against another sentence's `g`.
    EVERYWHERE = 2  # "Avoid `g`" does.


class _Denial(NamedTuple):
    start: int
    end: int
    force: Force = Force.EVERYWHERE


def _cues(*patterns: str) -> re.Pattern[str]:
    return lazy_regex("|".join(patterns), re.IGNORECASE)


_GONE = any_of("removed, deleted, dropped, retired, deprecated, obsolete, banned, forbidden")
_SWAPPED = any_of("replaced, renamed, moved, migrated, switched, superseded, merged, split, folded")
_USE = any_of("uses?, using, used, needs?, have, has, calls?, imports?, depends?, rely, relies, supports?")
_ADVICE = any_of("use, prefer, call, run, see, edit, go through")
_INTENT = any_of(r"(?:plan|planning|plans|want|intend|decided|agreed) to, we will, we'll, todo:?, plan:")
_NOT_PASSIVE = r"(?<!is )(?<!are )(?<!be )"
_OPENS_A_CLAUSE = r"(?:^|(?<=[,:;*(-]))\s{0,4}"

_CLAUSE_END = _cues(
    r";|\s[-–—]+\s|—",
    r"\b(?:but|so|because|since|now|then|except|apart from|other than|in favou?r of)\b",
    rf"[,:]\s*(?:and |always |just )?{_ADVICE}\b",
    r", and (?:we|it|they|set|pass|keep|add|put|`x*` (?:is|are|has|does))\b",
)
_OPENING_CLAUSE = lazy_regex(r"\W*(?:to|if|when|unless|instead|rather|after|since|because)\b[^,]*,", re.IGNORECASE)

# "We removed X": the rest of the clause is history.
_REMOVAL = _cues(
    rf"\b{_NOT_PASSIVE}(?:removed|deleted|dropped|retired)\b",
    r"\b(?:g[eo]t rid of|stop(?:ped)? using|removing|deleting|dropping|no longer|former(?:ly)?)\b",
    r"\b(?:previously|originally|(?:we|it|this|they|that|there) used to)\b",
    r"\b(?:migrating|moving) (?:off|away from)\b|\bphas(?:e|ed|ing) out\b",
    rf"\b{_INTENT} (?:remove|delete|drop|retire|deprecate|kill)\b",
    r"\bdeprecated:|❌|🚫|\(was\b",
)
# "Never use X", "there is no X": what follows is denied, but not the place that it is denied of.
_PROHIBITION = _cues(
    r"\b(?:avoid(?:ed)?|stay away from|there (?:is|are) no|no(?= `))(?!\w)",
    r"\b(?:never|(?:must|should) ?n[o']t)\b(?: (?!forget)[a-z]+\b)?",
    rf"(?:\bnot|n't) {_USE}\b",
    rf"{_OPENS_A_CLAUSE}(?:please |we |you )?(?:do not|don't)\b(?! forget)(?: [a-z]+\b)?",
    rf"{_OPENS_A_CLAUSE}no\b(?!-)",
    r"\bdo(?: not|n't) (?!forget)\w+(?= \W?`)",
)
_PLACE = lazy_regex(r"(?<=\S) (?:in|inside|within|under|when|while|if|where|without)\b", re.IGNORECASE)
# "Don't edit X" and "never call X without a key" are rules about an X that is there.
_NEGATION = _cues(r"(?:never|not|n't) ")
_RULE_OF_USE = _cues(
    r"(?:edit|change|modify|remove|delete|rename|touch|bypass|skip)\b",
    r".*\b(?:without|unless|until|before|twice|by hand|manually)\b",
    r"(?:call|run|invoke) (?!from)\S+ (?:from (?!`)|directly|outside)",
)
_BEHAVIOUR = _cues(r"\bnever \w+[^s\W]s$", r"\bdoes ?n[o']t \w+$", r"\b(?:is|are|has|with) no$")  # never retries

# "Y instead of X": only X is denied, with any list that it starts.
_ALTERNATIVE = _cues(r"\b(?:instead of|rather than)\b", r"\bnot(?= \W?`)", r"(?<=` )over(?= `)")
_ALTERNATIVE_END = lazy_regex(r", (?>(?:and|or) )?+(?!\W?`|\w+(?:[,.]|$| (?:and|or)\b))| (?:when|if)\b")

# "We replaced X with Y"
_SWAP = _cues(rf"(?<!is )(?<!are )\b(?:{_SWAPPED}|replaces|supersedes)\b(?! (?:with|by|to|into)\b)")
_SUCCESSOR = lazy_regex(r"\b(?:with|by|to|into)\b|->|→")

# "X was removed": the clause so far is denied.
_EPITAPH = _cues(
    r"\b(?:is|are|was|were|been|got|(?:will|should|must|can|to) be)(?: \w+ly| now| all| being)? "
    rf"(?:{_GONE}|{_SWAPPED}|gone|unused|dead|to be avoided)\b",
    rf"[(:|-] ?{_GONE}\b",
    r"\bno longer (?:exists?|used|needed|works?|there|available|supported)",
    r"\bbecame\b|\bused to (?:be|live|exist)\b|(?<=` )used to (?:do|have)\b",
    r"\b(?:does|do) ?n[o']t exist|\b(?:(?:is|are) going|will go) away\b|\bbeing phased out\b",
    r"\b(?:must|should) (?:not|never) be used|(?:\bnot|n't|\bnever) (?:used|needed|called)\b",
)
_FROWNED_ON = _cues("deprecated|obsolete")
_EPITAPH_LEAD = 3  # As in "X - removed", the mark before the cue may itself end a clause.

# "The old X"
_OUTDATED = _cues(r"\b(?:old|legacy|previous|deprecated|obsolete) (?:`x*`|\S+)", r"~~[^~]{1,300}~~")

_WARNING = _cues(
    rf"\b(?:{_GONE}|avoid|anti-?patterns?|never|don'?ts?(?! forget)|do not(?! forget)|wrong|bad|incorrect)\b",
    r"^\W*(?:before|old)\W*$|❌",
)
# "Never commit keys" is a statement, not a list of the unwanted. "Do and don't" covers both.
_MIXED_HEADING = _cues(r"\band\b|[&/`]", r"(?:never|not|n't) (?!use|do\b)\w")
_MIXED_LEAD_IN = _cues(r"instead|\bstill\b|[,;]")
_MOST_HEADING_WORDS = 5
_MOST_REACH = 300  # Of a search within one denial. A sentence may have thousands of them.
_FOREIGN_CLAUSE_END = lazy_regex("[;；]")


def forces(text: str, tongue: Tongue) -> bytearray:
    """Works out how strongly each character of a sentence is denied, and returns one `Force` value per character."""
    denials = list(_in_other_tongue(text, tongue))
    if tongue is tongues.PORTUGUESE:
        text = re.sub(r"\b[Nn]o\b", "em", text)  # There it means "in the".
    denials += _in_english(text)  # Notes in any language borrow its phrases.
    found = bytearray(len(text))
    for start, end, force in sorted(denials, key=lambda denial: denial.force):
        found[start:end] = bytes([force]) * (end - start)
    return found


def warns(text: str, tongue: Tongue = tongues.ENGLISH) -> bool:
    """Whether a heading, a comment or the sentence that introduces a list speaks of what is unwanted or gone."""
    if tongue is not tongues.ENGLISH and tongue.denial.search(text):
        return True
    return bool(_WARNING.search(text))


def is_warning_heading(text: str, tongue: Tongue) -> bool:
    """Whether a heading marks everything under it as unwanted or gone."""
    return len(text.split()) <= _MOST_HEADING_WORDS and warns(text, tongue) and not _MIXED_HEADING.search(text)


def is_warning_lead_in(text: str, tongue: Tongue) -> bool:
    """Whether a sentence that ends in a colon denies the list or the code that follows it."""
    return warns(text, tongue) and not _MIXED_LEAD_IN.search(text)


class _Clauses:
    """Where the clauses of a sentence start and end."""

    def __init__(self, text: str, breaks: list[int]) -> None:
        self._text = text
        self._breaks = sorted([0, *breaks, len(text)])

    def start(self, position: int) -> int:
        return self._breaks[max(bisect_left(self._breaks, position) - 1, 0)]

    def end(self, position: int) -> int:
        return self._breaks[bisect_left(self._breaks, position)]

    def reach(self, cue: re.Match[str]) -> int:
        """The end of a cue's clause, or of the brackets that it stands in."""
        end = self.end(cue.end())
        before = self._text[max(0, cue.start() - _MOST_REACH) : cue.end()]
        closing = self._text.find(")", cue.end(), min(end, cue.end() + _MOST_REACH))
        if closing >= 0 and before.rfind("(") > before.rfind(")"):
            return closing
        return end


def _in_english(text: str) -> Iterator[_Denial]:
    breaks = [end.start() for end in _CLAUSE_END.finditer(text)]
    opening = _OPENING_CLAUSE.match(text)
    if opening:
        breaks.append(opening.end())
    clauses = _Clauses(text, breaks)

    for cue in _REMOVAL.finditer(text):
        yield _Denial(cue.start(), clauses.reach(cue))
    for cue in _PROHIBITION.finditer(text):
        yield from _prohibited(cue, clauses.reach(cue))
    for cue in _ALTERNATIVE.finditer(text):
        yield _Denial(cue.start(), _first(_ALTERNATIVE_END, cue, clauses.reach(cue)))
    for cue in _SWAP.finditer(text):
        yield _Denial(cue.start(), _first(_SUCCESSOR, cue, clauses.reach(cue)))
    is_still_there = " still " in text  # "X is deprecated, but still works"
    for cue in _EPITAPH.finditer(text):
        if not (is_still_there and _FROWNED_ON.search(cue[0])):
            yield _Denial(clauses.start(cue.start() - _EPITAPH_LEAD), cue.end())
    if not is_still_there:
        for cue in _OUTDATED.finditer(text):
            yield _Denial(cue.start(), cue.end())


def _prohibited(cue: re.Match[str], clause_end: int) -> Iterator[_Denial]:
    text = cue.string
    limit = min(clause_end, cue.end() + _MOST_REACH)
    negation = _NEGATION.search(text, cue.start(), limit)
    if negation and _RULE_OF_USE.match(text, negation.end(), limit):
        return
    end = _first(_PLACE, cue, clause_end, skip=1)  # In "never look in X", X is the thing denied.
    is_behaviour = _BEHAVIOUR.search(text, max(0, cue.start() - len("does not ")), cue.end())
    yield _Denial(cue.start(), end, Force.HERE if is_behaviour else Force.EVERYWHERE)


def _first(pattern: re.Pattern[str], cue: re.Match[str], limit: int, skip: int = 0) -> int:
    """Where a pattern first matches after a cue, or else the limit."""
    found = pattern.search(cue.string, cue.end() + skip, min(limit, cue.end() + _MOST_REACH))
    return found.start() if found else limit


def _in_other_tongue(text: str, tongue: Tongue) -> Iterator[_Denial]:
    """Word order differs too much for a finer reach than the clause."""
    if tongue is tongues.ENGLISH:
        return
    ends = [*_FOREIGN_CLAUSE_END.finditer(text), *tongue.contrast.finditer(text)]
    clauses = _Clauses(text, [end.start() for end in ends])
    for cue in tongue.rejection.finditer(text):
        yield _Denial(cue.start(), clauses.reach(cue))
    rest = tongue.rejection.sub(lambda cue: " " * len(cue[0]), text)  # 而不是 holds 不.
    for cue in tongue.denial.finditer(rest):
        yield _Denial(clauses.start(cue.end()), clauses.end(cue.end()))

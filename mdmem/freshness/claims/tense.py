"""Whether words state how this project is now. Plans, history, examples, conditions and orders do not.

The code can prove only such a statement wrong, so any doubt counts against it. Each function takes text whose code
`wording.masked` has blanked out.
"""

import re

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims import tongues, units
from mdmem.freshness.claims.tongues import Tongue
from mdmem.freshness.claims.wording import any_of

_PLAN = any_of(
    r"""will, won't, \w+'ll, shall, going to, about to, to ?do, to-do, fixme, tbd, wip, wants?, wanted, wish(?:es)?,
    propos\w+, suggest\w*, recommend\w*, plans?, planned, planning, roadmap, backlog, ideas?, drafts?, rfc, goals?,
    aims?, intend\w*, consider\w*, future, upcoming, later, soon, eventually, tomorrow, yet, pending, desired, ideal\w*,
    next (?:steps?|release|version|week|month|sprint|quarter), let's, decided, agreed, alternatives?, rejected"""
)
_MONTH = any_of("january, february, march, april, may, june, july, august, september, october, november, december")
_HISTORY = any_of(
    rf"""was, wasn't, were, weren't, had, did, didn't, (?<!is )(?<!are )used to, previous\w*, former\w*, original\w*,
    initially, earlier, ago, yesterday, back then, at the time, at first, as of, history, historical\w*, changelog,
    release notes, post-?mortem, incidents?, legacy, old, older, outdated, last (?:week|month|year|release|time),
    (?:in|on|at|for|under|up to|prior to) (?:v\d\w*|\d+\.[\dx]+|version|release|commit|tag|20\d\d|{_MONTH}),
    20\d\d-\d\d-\d\d"""
)
_EXAMPLE = any_of(
    r"""e\.g, eg, examples?, for instance, such as, say, suppos\w+, imagine, assum\w+, pretend, hypothetical\w*,
    samples?, tutorials?, scenarios?, like, illustrat\w+"""
)
_PLACES = any_of(
    """prod, production, staging, dev, development, qa, ci, tests?, testing, branch(?:es)?, forks?, pr, pull request,
    machines?, laptops?, servers?, clusters?, containers?, docker, deployments?, environments?, mode, builds?,
    windows, macos, linux, runtime, repo, repos, repository, customers?, tenants?"""
)
_ELSEWHERE = any_of(
    rf"""(?:in|on|for|under|during|at|from) (?!th(?:is|e) repo)(?:[\w`/'-]+ ){{0,3}}{_PLACES}, upstream, downstream,
    locally, elsewhere, production, staging, prod, their, theirs, (?:an)?other (?:project|service|app|team)s?"""
)
_DOUBT = any_of(
    r"""should\w*, must\w*, would\w*, could\w*, can, cannot, may, might, ought, needs? to, ha(?:s|ve) to, to be, maybe,
    perhaps, probably, possibly, think, thought, believes?, guess, seems?, apparently, expect\w*, usually, typically,
    often, sometimes, says, said, claim(?:s|ed), according to, wrong\w*, incorrect\w*, false that"""
)
_CONDITION = any_of(
    r"""if, when, whenever, unless, while, once, until, till, before, after, otherwise, whether, in case, provided,
    depending, try, trying, tried, temporar\w+, overrid\w+, overrode, means, disables, enables, turns (?:on|off)"""
)
_CHANGE = any_of(
    """chang(?:ed|ing), rais(?:ed|ing), lower(?:ed|ing), bump(?:ed|ing), (?:in|de)creas(?:ed|ing), reduc(?:ed|ing),
    (?:up|down)grad(?:ed|ing), revert(?:ed|ing), becomes?, became, went, setting(?= `), passing, (?:we|i|you) set"""
)
_CHANGING_VERB = any_of(
    """set, change, raise, lower, bump, increase, decrease, reduce, shorten, extend, upgrade, downgrade, switch, move,
    migrate, rename, replace, revert, add, create, make(?! `), introduce, implement"""
)
_OTHER_VERB = any_of(
    """use, run, call, pass, export, put, keep, leave, ensure, verify, assert, confirm, configure, define, give, pick,
    choose, edit, remove, delete, enable, disable, install, pin, prefer, specify, update, write, let, allow, require"""
)
# These are as often the first word of a subject: "Retry limit is 3".
_VERB_OR_NOUN = any_of("check, test, build, start, limit, cap, retry, wait, try, import, return, store, open, see")
_NO_VERB_FOLLOWS = r"(?!.{0,40}(?: is | are |[=:|]))"

_IMAGINED = rf"\b(?:{_PLAN}|{_HISTORY}|{_EXAMPLE}|{_ELSEWHERE})\b|\[ \]"
# "Bug: `TTL` is 0" reports what somebody saw or wants.
_REPORT = any_of(
    """bugs?, errors?, symptoms?, problems?, failures?, repro, fix, workaround, decisions?, requests?, requirements?,
    target, experiment, hypothesis, myth, mistake, option \\w, outputs?, logs?, observed, actual"""
)
_NOT_STATED = rf"\b{_REPORT}\**:|\b(?:{_DOUBT}|{_CONDITION}|{_CHANGE}|not|never|no)\b|n't\b|->|=>|→"
_ORDER = (
    r"(?:^|[,:;(]|\s[-–—]\s|\b(?:and|or|then|to|please|always|just)\b)[\W\d]{0,8}?"
    rf"\b(?:{_CHANGING_VERB}|{_OTHER_VERB}|check that|{_VERB_OR_NOUN}{_NO_VERB_FOLLOWS})(?=[*_]* )(?! is )"
)
# A heading or a column has few words, so these count there as well.
_IMAGINED_TOPIC = rf"\b(?:option [a-z\d]|v\d+|questions?)\b|^\W*{_CHANGING_VERB} |\?"
_DURATION = rf" (?:\d+ ?|an? |one )(?:{units.TIME_SPELLINGS})\b"  # "Tokens expire after 15m"
_DOUBTFUL_TOPIC = (
    rf"\b(?:before|after(?!{_DURATION})|new|target|tests?|testing|dev|overrides?|migrat\w+|if|when|should)\b"
)
_OPENING = rf"\W*(?:[\w']+ ){{0,3}}(?:{_IMAGINED}|if\b)"  # "In production, ...", "The plan is ..."

# The start of a clause that gives a reason: "`TTL` is 45, to match the gateway"
PURPOSE = r"(?:,? (?:in order )?to (?:match|avoid|prevent|stay|keep|leave|fit|allow|protect)|, (?:since|matching))\b"

_ASIDE = lazy_regex(r"\([^()]{0,300}\)")
_QUOTATION = lazy_regex(r"\"[^\"]{0,300}\"|“[^”]{0,300}”|«[^»]{0,300}»|„[^“]{0,300}“|「[^」]{0,300}」")
_AFTERTHOUGHT = lazy_regex(rf";|,? (?:so|because)\b|, (?:which|not|never)\b|{PURPOSE}", re.IGNORECASE)
_QUESTION = lazy_regex(r"[?？]\W*$|^\W*(?:is|are|does|do|why|what|how)\b", re.IGNORECASE)
_CODE_OR_CONSTANT = lazy_regex(r"`x*`|[A-Z]{2,}")
_LETTER = lazy_regex(r"[^\W\d_]")
_MOST_CHARS = 1000  # No plain statement is longer.
_MOST_QUOTED_WORDS = 2  # More are someone's words, and no value.


def is_about_present(text: str, position: int, tongue: Tongue) -> bool:
    """Whether the words at a position of a sentence plainly say how things are."""
    if len(text) > _MOST_CHARS or _QUESTION.search(text) or _is_in_quotation(text, position):
        return False
    if tongue is not tongues.ENGLISH:
        return _only_states(text, tongue)
    return not _has(f"{_IMAGINED}|{_NOT_STATED}|{_ORDER}", _bearing_on(text, position))


def is_imagined(text: str, position: int) -> bool:
    """Whether the words at a position belong to a plan, to history, to an example or to some other place."""
    return len(text) > _MOST_CHARS or _has(_IMAGINED, _bearing_on(text, position))


def frames_as_imagined(heading: str) -> bool:
    """Whether a title, a heading, or the introduction of a list or table says that what follows is not about this
    project now.

    It may announce a plan, history, an example or some other place.
    """
    return _has(f"{_IMAGINED}|{_IMAGINED_TOPIC}", heading[:_MOST_CHARS])


def frames_as_doubtful(heading: str, tongue: Tongue) -> bool:
    """Whether a heading, such as "Testing" or "After", means that the text under it may hold only in some cases."""
    if tongue is not tongues.ENGLISH:
        return not _only_states(heading, tongue)
    return _has(_DOUBTFUL_TOPIC, heading[:_MOST_CHARS])


def frames_as_order(lead_in: str) -> bool:
    """Whether the sentence that introduces a list makes its items orders or suppositions, as "Set these:" does."""
    return _has(f"{_NOT_STATED}|{_ORDER}", lead_in[:_MOST_CHARS])


def sets_a_scene(text: str) -> bool:
    """Whether a sentence opens so that the rest of its paragraph may be about a plan, the past or another place."""
    return _has(f"^{_OPENING}", text[:_MOST_CHARS])


def _has(pattern: str, text: str) -> bool:
    """These patterns are long and few commands need them, so `re` compiles each on its first use."""
    return bool(re.search(pattern, text, re.IGNORECASE))


def _bearing_on(text: str, position: int) -> str:
    """The sentence without the remarks that cannot change what is said at a position."""
    for aside in _ASIDE.finditer(text):
        is_outside = not aside.start() <= position < aside.end()
        if is_outside and re.match(r"\((?:was|previously|formerly|not|see|up from|down from) [\d`\"]", aside[0]):
            text = text.replace(aside[0], " " * len(aside[0]), 1)
    afterthought = _AFTERTHOUGHT.search(text, position)
    return text[: afterthought.start()] if afterthought else text


def _is_in_quotation(text: str, position: int) -> bool:
    if text.startswith(">"):
        return True
    for quotation in _QUOTATION.finditer(text):
        if quotation.start() < position < quotation.end():
            return len(quotation[0].split()) > _MOST_QUOTED_WORDS
    return False


def _only_states(text: str, tongue: Tongue) -> bool:
    """Whether it has nothing but code, numbers and words such as "is" and "in"."""
    rest = tongue.statement.sub(" ", text)
    return not _LETTER.search(_CODE_OR_CONSTANT.sub("", rest))

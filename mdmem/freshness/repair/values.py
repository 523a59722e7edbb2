"""Corrections for a constant, a default, a setting or a version that has another value now.

People build on a value: they give it in other units, explain it and work things out from it. Only a statement that
does none of this stays true with the new value in its place.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor, Failure
from mdmem.freshness.claims import stated_settings, subjects
from mdmem.freshness.claims.mentions import Claims, Mention, parts
from mdmem.freshness.claims.quantities import Quantity, in_code, may_be_a_version, quantity_at
from mdmem.freshness.claims.sentences import Sentence
from mdmem.freshness.claims.wording import UNSPACED, any_of
from mdmem.freshness.code import values, versions
from mdmem.freshness.code.source import has_word
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.repair.corrections import Correction, Rewording

_CONSTANTS = ("value", "equals", "param")  # The kinds of anchor whose values `values.normal` wrote.
_VERSIONS = ("version", "requires")
_TRUTHS = ("true", "false")
_LEAST_CHANGE_OF_UNIT = 50  # A value that grows or shrinks by this factor may be counted in another unit now.

_PLAIN_VALUE = lazy_regex(r"[\w./:@<>=~^+-][\w ./:@<>=~^+-]{0,119}")
_NUMBER = lazy_regex(r"-?\d+(?:[,_]\d{3})*(?:\.\d+)?")
_START_OF_A_VALUE = rf"(?:(?<=\bv)|(?<![^\W{UNSPACED}])(?<![./-])(?<!\d,))"
_ANY_NUMBER = lazy_regex(r"(?<![\w.])v?\d")
_NO_VALUE_FOLLOWS = lazy_regex(r"(?:\.[a-z]+:|\bline |#|[\d,:-][-–])$|^\s*$")  # a.py:12, #12, or a list item's number
_OPERATOR = lazy_regex(r"(?P<operator>[<>=~^!]+) ?v?$")
_REASONING = any_of(
    r"""because, since, so, therefore, hence, thus, which (?:is|makes|gives), means, i\.e, to (?:match|avoid|stay),
    matches, matching, same as, equal to, due to, on purpose, deliberate\w*, intentional\w*, enough, too, only just,
    twice, half, double, (?:more|less|\w+er) than, unlimited, disabled, latest, newest, lts"""
)
_ARGUES = lazy_regex(rf"\b{_REASONING}\b", re.IGNORECASE)
# A sentence that draws a conclusion from the one before, or that warns against another value
_FOLLOWS_UP = lazy_regex(
    r"^\W*(?:so|therefore|hence|thus|otherwise|this means|that means)\b"
    r"|\b(?:(?<!or )newer|older|later versions?|(?:up|down)grad\w+|bump\w*)\b"
    r"|\b(?:(?:rais|lower|increas|decreas|chang)(?:e|ing)? (?:it|this)|(?:any\w*|go|going) (?:higher|lower))\b",
    re.IGNORECASE,
)
_ANOTHER_CLAUSE = lazy_regex(r";|, (?:and|but|which|where)\b| [-–—] ")
# "Expires after `TTL`" is no condition, and "3.9 or later" is no plan.
_MISLEADING_CUE = lazy_regex(r"(?<=\w )(?:after|before|until)(?= [`\d])|(?<=\d or )later")
_BEFORE_A_LIMIT = lazy_regex(r"\b(?:after|up to|at most|at least|every|within|than|all|only) $", re.IGNORECASE)
_PERIOD = lazy_regex(r"\b(?:(?P<unit>hour|week)ly|daily)\b")
_SUFFIX = lazy_regex(r"-[\w-]+")  # As in 3.12-slim
_SWITCH_WORD = lazy_regex(r"\b(?:on|off|enabled?|disabled?|no|not|never|always|true|false)\b", re.IGNORECASE)
_FUNCTION_WORDS = ("", "in", "by", "and", "for", "on", "at", "as", "is", "now", "to")
# The name that a value directly follows: "`POOL` is ", "port: " or "Django "
_OWNER = lazy_regex(
    r"(?P<name>[A-Za-z_][\w.-]*)(?P<quote>`?)\**(?P<verb> is| defaults to| ?[:=<>~^]+)?\s?[`\"'(v]*$",
)


class _Change(NamedTuple):
    """A value as a text would have written it and as it should now, and the anchor of the new statement."""

    old: str
    new: str
    anchor: Anchor

    def reversed(self) -> "_Change":
        """The change back, by which the new value is sought in a text."""
        return self._replace(old=self.new, new=self.old)


def restated(failure: Failure, now: str, claims: Claims, tree: Tree) -> Correction | None:
    """Puts the code's value in each statement that gives the old one."""
    anchor, mention = failure.claimed
    change = _change(anchor, now)
    if change is None or not _PLAIN_VALUE.fullmatch(change.new):
        return None
    names = {failure.fault.reference, *parts(failure.fault.reference)[-1:], mention.text} - {change.old}
    about = _sentences_about(names, mention, claims)
    rewordings = []
    for sentence in about:
        own = [each for each in _written(change, sentence) if not _is_of_another(sentence, each.start, names)]
        known = own or list(_written(change.reversed(), sentence))  # This one may have been corrected already.
        if len(own) > 1 or _ARGUES.search(sentence.masked) or _has_other_numbers(sentence, known, names):
            return None
        rewordings += own

    elsewhere = [each for sentence in claims.sentences if sentence not in about for each in _written(change, sentence)]
    if elsewhere and elsewhere[0].sentence.line == 0:
        title, start, _, _ = elsewhere[0]
        may_be_by_chance = anchor.kind not in _VERSIONS and may_be_a_version(title, start)
        if len(elsewhere) > 1 or may_be_by_chance or _has_other_numbers(title, elsewhere, names):
            return None
        rewordings.append(elsewhere.pop())  # A title sums the text up, where that value is only this one.
    elif rewordings and not elsewhere and claims.sentences[0] not in about:
        rewordings += _in_another_unit(change, rewordings[0], claims.sentences[0])
    if not rewordings or not all(map(_is_stated, rewordings)):
        return None
    if not _suit(rewordings, failure, now, tree) or _is_built_on(change, rewordings, elsewhere, claims):
        return None
    return Correction(rewordings, change.anchor)


def _suit(rewordings: list[Rewording], failure: Failure, now: str, tree: Tree) -> bool:
    """Whether the words around each old value suit the new one as well."""
    if failure.claimed.anchor.kind not in _VERSIONS:
        return all(map(_can_take_value, rewordings))
    manifest = tree.source(failure.path)
    return manifest is not None and all(_can_take_version(each, now, manifest.text) for each in rewordings)


def _change(anchor: Anchor, now: str) -> _Change | None:
    if anchor.kind in _VERSIONS:
        return _change_of_version(anchor, now)
    if anchor.kind == "key":
        is_alike = stated_settings.type_of(anchor.value) == stated_settings.type_of(now)
        return _Change(anchor.value, now, anchor._replace(value=now)) if is_alike else None
    if anchor.kind not in _CONSTANTS or values.form(anchor.value) != values.form(now):
        return None
    old, new = values.number_in(anchor.value), values.number_in(now)
    if old is None or new is None:
        return _Change(anchor.value.strip('"'), now.strip('"'), anchor._replace(value=now))
    return _Change(f"{old:.15g}", f"{new:.15g}", anchor._replace(value=now))


def _change_of_version(anchor: Anchor, requirement: str) -> _Change | None:
    """The lowest version that a requirement allows, with no more parts than the text gave."""
    floors = versions.floors(requirement)
    if len(floors) != 1 or re.search(r">(?!=)", requirement.replace("~>", "")):
        return None
    old = anchor.value.lstrip("=")
    new = ".".join(floors[0].split(".")[: old.count(".") + 1])
    return _Change(old, new, anchor._replace(value=anchor.value.replace(old, new)))


def _sentences_about(names: set[str], mention: Mention, claims: Claims) -> list[Sentence]:
    spellings = {each.text for each in claims.names if parts(each.text)[-1] in names}
    about = {sentence for spelling in spellings for sentence in subjects.sentences_about(spelling, claims)}
    return [
        sentence
        for sentence in claims.sentences
        if sentence in about or sentence is mention.sentence or any(has_word(sentence.text, name) for name in names)
    ]


def _written(change: _Change, sentence: Sentence) -> Iterator[Rewording]:
    """A rewording for each place where a sentence has the old value."""
    # A version may be joined to a name, as in python3.11, and a number to its unit, as in 30s.
    before = r"(?<![\d.])" if change.anchor.kind in _VERSIONS else _START_OF_A_VALUE
    after = r"(?![\d_]|[.,]\d)" if change.old[-1:].isdigit() else r"(?![\w/-]|\.\w)"
    for old, new in _spellings(change).items():
        for match in re.finditer(before + re.escape(old) + after, sentence.text):
            if not _NO_VALUE_FOLLOWS.search(sentence.text[: match.start()]):
                yield Rewording(sentence, match.start(), old, new)


def _in_another_unit(change: _Change, stated: Rewording, title: Sentence) -> Iterator[Rewording]:
    """A rewording if a title's only number is the old value in another unit, in which the new value is whole too.

    The text or the code must name the value's own unit. Without that, "5 minutes" may match 300 by chance.
    """
    amount = quantity_at(stated.sentence, stated.start)
    in_title = _all_quantities(title)
    if change.anchor.kind in _VERSIONS or not (amount and amount.number) or len(in_title) != 1:
        return
    if not amount.scales:
        amount = in_code(amount.number, f"{change.anchor.name} {change.anchor.value}")
    [quantity] = in_title
    written = _NUMBER.match(title.text, quantity.start)
    is_same_amount = amount.scales and quantity.scales and quantity.is_as_much_as(amount)
    if written and is_same_amount and _NUMBER.fullmatch(change.new):
        new = quantity.number * values.to_number(change.new) / amount.number
        if new.is_integer() and not _ARGUES.search(title.masked):
            yield Rewording(title, quantity.start, written[0], f"{new:.15g}")


def _spellings(change: _Change) -> dict[str, str]:
    """The new value for each way to write the old one, such as 7,200 for 3,600 and False for True."""
    old, new = change.old, change.new
    if old.lower() in _TRUTHS:
        return {style(old): style(new) for style in (str.lower, str.title, str.upper)}
    spellings = {old: new}
    digits = re.sub("[,_]", "", old)
    if digits.isdigit() and new.isdigit() and change.anchor.kind not in _VERSIONS:
        for style in (",", "_"):
            if len(digits) > len("999"):
                spellings[format(int(digits), style)] = format(int(new), style)
    return spellings


def _is_of_another(sentence: Sentence, position: int, names: set[str]) -> bool:
    """Whether the value at a position is plainly given to some other name, as in "`POOL` is 5" or "Django 4.2"."""
    owner = _OWNER.search(sentence.text[:position])
    if owner is None or "/" in sentence.text[: owner.start()][-1:] or re.search(r"\.[a-z]{1,4}$", owner["name"]):
        return False
    name = parts(owner["name"])[-1]
    if any(name.lower() in each.lower() for each in names):
        return False
    if not any(has_word(sentence.text, each) for each in names):
        return False  # "The default is 5", after a sentence with the name.
    is_code = bool(owner["quote"]) or "_" in name or name.isupper()
    is_product = name[0].isupper() and owner.start() > 0 and not owner["verb"]
    is_versioned = bool(re.match(r"\d+\.\d", sentence.text[position:])) and name not in _FUNCTION_WORDS
    return (is_code and bool(owner["verb"])) or is_product or (is_versioned and not owner["verb"] and name != "version")


def _all_quantities(sentence: Sentence) -> list[Quantity]:
    """The numbers of a sentence, with those that it denies or gives as a bound."""
    found = (quantity_at(sentence, word.start()) for word in re.finditer(r"(?<!\d,)\b\w", sentence.text))
    return list(filter(None, found))


def _has_other_numbers(sentence: Sentence, own: list[Rewording], names: set[str]) -> bool:
    """Whether a sentence has a number that may follow from the value, or be a former one."""
    starts = {match.end() - 1 for match in _ANY_NUMBER.finditer(sentence.text)}
    starts |= {quantity.start for quantity in _all_quantities(sentence)}
    for start in starts:
        is_own = any(each.covers(sentence, start) for each in own)
        is_no_value = _NO_VALUE_FOLLOWS.search(sentence.text[:start]) or re.search(r"\d,$", sentence.text[:start])
        if not (is_own or is_no_value or _is_of_another(sentence, start, names)):
            return True
    return False


def _is_stated(rewording: Rewording) -> bool:
    """Whether a value is given as the present one, and not as an order, a condition, a plan or history."""
    text = _MISLEADING_CUE.sub(lambda word: " " * len(word[0]), rewording.sentence.text)
    return replace(rewording.sentence, text=text).is_about_present(rewording.start)


def _can_take_value(rewording: Rewording) -> bool:
    """Whether the unit or the noun after a number suits the new one as well."""
    quantity = quantity_at(rewording.sentence, rewording.start)
    if quantity is None or not _NUMBER.fullmatch(rewording.new):
        return True
    old, new = abs(quantity.number), abs(values.to_number(rewording.new))
    if 1 in (old, new) and quantity.unit not in _FUNCTION_WORDS and len(quantity.unit) > len("ms"):
        return False  # "1 retries"
    if not quantity.scales:
        return True
    return max(old, new) < _LEAST_CHANGE_OF_UNIT * min(old, new)


def _can_take_version(rewording: Rewording, requirement: str, manifest: str) -> bool:
    """Whether any operator before a version and any suffix after it are those that the manifest has now."""
    text = rewording.sentence.text
    if _ANOTHER_CLAUSE.search(rewording.sentence.masked, rewording.start):
        return False  # It is likely to tell what that release does.
    suffix = _SUFFIX.match(text, rewording.start + len(rewording.old))
    if suffix and requirement + suffix[0] not in manifest:
        return False
    stated = _OPERATOR.search(text[: rewording.start])
    return stated is None or stated["operator"] == "=" or requirement.startswith(stated["operator"])


def _is_built_on(change: _Change, rewordings: list[Rewording], elsewhere: list[Rewording], claims: Claims) -> bool:
    """Whether the rest of the text depends on the old value, or warns of the new one.

    `elsewhere` are the places that have the old value, in sentences that do not name what has it.
    """
    reworded = {each.sentence for each in rewordings}
    rest = [sentence for sentence in claims.sentences if sentence not in reworded]
    if any(_FOLLOWS_UP.search(sentence.masked) for sentence in claims.sentences):
        return True
    if stated_settings.type_of(change.old) == "boolean":  # Whatever else is said is likely to follow from it.
        return change.old.lower() not in _TRUTHS or any(each.line or _SWITCH_WORD.search(each.masked) for each in rest)
    if not all(_is_stated(each) for sentence in rest for each in _written(change.reversed(), sentence)):
        return True
    if change.anchor.kind in _VERSIONS or not _NUMBER.fullmatch(change.old):
        return bool(elsewhere)  # Unlike a number, it is not there by chance.

    amount = in_code(values.to_number(change.old), change.anchor.value)
    units = {quantity.unit for each in rewordings if (quantity := quantity_at(each.sentence, each.start))}
    return any(_repeats(sentence, amount, units - set(_FUNCTION_WORDS)) for sentence in rest)


def _repeats(sentence: Sentence, amount: Quantity, units: set[str]) -> bool:
    """Whether a sentence seems to give an amount again: in other units or in these, in words, or as a limit."""
    periods = [Quantity(1, period["unit"] or "day", *period.span()) for period in _PERIOD.finditer(sentence.masked)]
    for quantity in (*_all_quantities(sentence), *periods):
        if quantity.scales and quantity.is_as_much_as(amount):
            return True
        is_in_words = sentence.text[quantity.start].isalpha()
        is_limit = bool(_BEFORE_A_LIMIT.search(sentence.text, 0, quantity.start))
        if quantity.number == amount.number and (is_in_words or is_limit or quantity.unit in {*units, "times"}):
            return True
    return False

"""The words of a text that may name a dependency, the versions that it gives them, and how sure that reading is."""

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from itertools import pairwise
from weakref import WeakKeyDictionary

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims import narrowing, shell
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.code import manifests

_VERSION = r"\d{1,9}+(?>\.\d{1,9}){0,5}+"
# What follows a name in "redis 5.0", "Next.js v14", "django>=4.2" and "python:3.12-slim".
_NEXT_VERSION = lazy_regex(
    rf"""[`*]*(?:\.js)?(?P<link>[\s:@(*|]*(?:version is |version |is |[=<>~^≥]+ ?)?[`"v~^>=]*)(?P<version>{_VERSION})"""
    r"(?![\w%]|\.[a-wyz]|-(?!slim|alpine|bookworm|bullseye|trixie|jdk|jre))"
)
_LATER_VERSION = lazy_regex(r"(?<![\w.])v?(\d{1,9}(?:\.\d{1,9})+)(?![\w%])")
_EARLIER_VERSION = lazy_regex(rf"\b(?:version |v)(?P<version>{_VERSION}) of (?:the )?`?$")  # version 5 of redis
_CLAUSE_END = lazy_regex(r";|\b(?:and|with|but)\b")
_JOINED = lazy_regex(rf"(?P<name>net|python|go|java|jdk)(?P<version>{_VERSION})", re.IGNORECASE)  # net8.0
_GO_MAJOR = lazy_regex(r"(?P<name>\w+\.\w+/.+?)/v(?P<version>\d{1,3})(?:/.*)?")  # github.com/cli/go-gh/v2
_HISTORY_AFTER = lazy_regex(
    r"\W*v?[\d.]+ (?:introduced|added|removed|dropped|broke|fixed|changed|had|deprecated|renamed|replaced|made)\b"
)
_HISTORY_BEFORE = lazy_regex(
    r"\b(?:since|before|until|after|as of|prior to|available from|(?:starting|beginning) (?:with|from|in)"
    r"|(?:fixed|added|introduced|new|deprecated|removed|landed) in) `?$",
    re.IGNORECASE,
)

_ADOPTS = r"(?:uses?|using|needs?|requires?|pins?|targets?|(?:are|'re|is|runs?|depends?|built) (?:on|with))"
# "The backend still uses", before a name
_ADOPTION = lazy_regex(
    rf"(?:^|[,:;(]|\b(?:and|but|so)\b)\W*(?P<subject>(?:[\w`*.-]+ ){{0,3}}?(?:we(?='))?)"
    rf"(?:(?:is|are|currently|still|now|also) )*{_ADOPTS}(?: the| at least)?:? [`*]*$",
    re.IGNORECASE,
)
_THE_PROJECT = lazy_regex(
    r"we|it|our .*|(?:the |this )?(?:project|repo|repository|code(?:base)?|app|application|package|library|crate|module"
    r"|gem|(?:front|back)-?end|server|service|api|ui|cli)",
    re.IGNORECASE,
)
_SOMEONE_ELSE = lazy_regex(r"\b(?:other|another|their|they|upstream|downstream|legacy|old|users?|customers?)\b", re.I)
_MINIMUM = lazy_regex(r"\b(?:minimum|oldest|lowest)(?: supported| required)? `?$", re.IGNORECASE)
_OPEN_ENDED = lazy_regex(r"[`* (]*(?:[>≥^~]|v?[\d.]+(?:\+| or (?:later|newer|higher|above)))")  # >=4.2, 4.2+
_REQUIRED = lazy_regex(r"\b(?:needs?|requires?|at least):? [`*]*$", re.IGNORECASE)
# "17 or 18", "3 times"
_NOT_ONE_VERSION = lazy_regex(
    r"\D{0,14}(?:[\d.]++(?:x)?`?(?:, ?| ?[/–-] ?| (?:or|and|to|through) )`?v?\d|\d++ \w{3,}s\b)"
)

_NOUN_AFTER = lazy_regex(r"`? (?:npm |python |go )?(?:package|crate|gem|library|dependency|plugin)\b")
_GROUP_NOUN = lazy_regex(r"`? (?:extra|(?:dependency )?group)\b")
# uv sync --extra cli, pip install ".[dev,cli]"
_CHOOSES_GROUP = lazy_regex(r"""--(?:extras?|group)[ =]$|\binstall (?:-\S+ )*["']?[\w.-]+\[(?:[\w-]+, ?)*$""")
_NOUN_BEFORE = lazy_regex(r"\b(?:depends? on|crate|gem) `?$")
_LISTS_DEPENDENCIES = lazy_regex(
    r"\bdepend(?:s on|encies (?:are|include)|encies\W*:)(?:\W+(?:and |or )?`[^`]*`)*\W+(?:and |or )?`$", re.I
)
_USED = lazy_regex(r"\b(?:use[sd]?|using|with|via|by|on|through)(?: the)? (?:\S+,? (?:and|or) )?\W*$", re.IGNORECASE)
_NAME_LIKE = lazy_regex(r"[a-z][-_/][a-z]|[A-Za-z]\d|[a-z][A-Z]|^@")  # go-runewidth, GoodJob, @scope/name
_WITHIN_SENTENCE = lazy_regex(r"(?:\w|[,:+(/|]|\*\*) *\**$")
_BULLET = lazy_regex(r"[-*+|] \**")
_AFTER_ITEM = lazy_regex(r"\**(?:$|:| [-–—(|]| for )")
_PROJECT_LAUNCHER = lazy_regex(r"(?:uv|poetry|pdm|pipenv|hatch) run|(?:bundle|pnpm|yarn|npm) exec|npx|bunx")
_PLATFORMS = ("Windows", "Linux", "Unix", "Android")  # Also the names of packages.
_SYNONYMS = {
    "postgresql": "postgres",
    "required-ruby-version": "ruby",
    "python-requires": "python",
    "rust-version": "rust",
    "swift-tools-version": "swift",
}
_MOST_MENTIONS = 20  # Of one name.

_candidates: WeakKeyDictionary[Claims, dict[str, list[Mention]]] = WeakKeyDictionary()


class Strength(IntEnum):
    """How surely a word is meant as a dependency."""

    PROSE = 0
    USED = 1  # It is said to be used, is in a list, or has the capital of a product's name.
    NAMED = 2  # It looks like a package's name, or is run through a package manager.
    CALLED = 3  # It is called a dependency, or has a version.


def squashed(name: str) -> str:
    """Reduces a package's name to lower case without separators, so that GoodJob, good_job and "Good Job" are equal."""
    text = manifests.normal(name)
    return _SYNONYMS.get(text, text).replace("-", "").replace(" ", "")


def candidates(claims: Claims) -> dict[str, list[Mention]]:
    """The possible dependency names in a text: each word, and each pair of capitalised words.

    They are grouped by the name in lower case without separators.
    """
    if claims not in _candidates:
        found: dict[str, list[Mention]] = {}
        for mention in (*claims.words, *_pairs(claims.words), *_cpp(claims.words)):
            versioned = _JOINED.fullmatch(mention.text) or _GO_MAJOR.fullmatch(mention.text)
            mentions = found.setdefault(squashed(versioned["name"] if versioned else mention.text), [])
            if len(mentions) < _MOST_MENTIONS:
                mentions.append(mention)
        _candidates[claims] = found
    return _candidates[claims]


def _pairs(words: list[Mention]) -> Iterator[Mention]:
    """Names such as React Router."""
    for first, second in pairwise(words):
        is_next = second.sentence is first.sentence and second.start == first.start + len(first.text) + 1
        if is_next and first.text[0].isupper() and second.text[0].isupper() and first.after.startswith(" "):
            yield first._replace(text=f"{first.text} {second.text}")


def _cpp(words: list[Mention]) -> Iterator[Mention]:
    return (word._replace(text="C++") for word in words if word.text == "C" and word.after.startswith("++"))


def adjacent_version(mention: Mention) -> str | None:
    """The version that is written in or right beside a name, as in "redis 5.0". None if the text gives it as a past
    one.
    """
    if _is_history(mention):
        return None
    match = (
        _JOINED.fullmatch(mention.text)
        or _EARLIER_VERSION.search(mention.before)
        or _NEXT_VERSION.match(mention.after)
        or _GO_MAJOR.fullmatch(mention.text)
    )
    return match["version"] if match else None


def version(mention: Mention) -> str | None:
    """The version beside a name; failing that, a dotted one later in its clause."""
    adjacent = adjacent_version(mention)
    if adjacent or _is_history(mention):
        return adjacent
    later = _LATER_VERSION.search(_CLAUSE_END.split(mention.after)[0])
    return later[1] if later else None


def _is_history(mention: Mention) -> bool:
    """Whether the statement is true whatever is installed: "since Python 3.8", "redis 5.0 introduced streams"."""
    return bool(_HISTORY_AFTER.match(mention.after) or _HISTORY_BEFORE.search(mention.before))


def is_projects_own(mention: Mention, own_names: Collection[str]) -> bool:
    """Whether the version beside a name is plainly given as the one that this project has now.

    `own_names` are the names of the project's own packages, as `squashed` returns them.
    """
    if not mention.sentence.is_about_present(mention.start) or _NOT_ONE_VERSION.match(mention.after):
        return False
    if _SOMEONE_ELSE.search(mention.before) or narrowing.opens_narrowly(mention):
        return False
    if is_minimum(mention):
        return not narrowing.ends_in_qualifier(_MINIMUM.sub("", mention.before))
    return _is_adopted_by_project(mention, own_names)


def _is_adopted_by_project(mention: Mention, own_names: Collection[str]) -> bool:
    """Whether it is the project that is said to use it. Anything else may use any version: "Wagtail needs Django 5"."""
    adoption = _ADOPTION.search(mention.sentence.text[: mention.start])
    if adoption is None:
        return False
    subject = adoption["subject"].strip("`* ")
    if not subject:  # "Requires Django 5" is the project's, but "X is new and requires Django 5" is not.
        return adoption.start() == 0
    return bool(_THE_PROJECT.fullmatch(subject)) or squashed(subject) in own_names


def is_minimum(mention: Mention) -> bool:
    """Whether the version beside a name is called the lowest that is allowed."""
    return mention.text == "MSRV" or bool(_MINIMUM.search(mention.before))


def is_floor(mention: Mention) -> bool:
    """Whether the version beside a name is given as where a range starts: "redis>=5", "redis 5+", "needs redis 5"."""
    return is_minimum(mention) or bool(_OPEN_ENDED.match(mention.after) or _REQUIRED.search(mention.before))


def is_name_like(mention: Mention) -> bool:
    """Whether a word's spelling marks it as a package's name rather than an ordinary word."""
    return bool(_NAME_LIKE.search(mention.text))


def is_called_group(mention: Mention) -> bool:
    """Whether a word is given as an optional extra or a group of dependencies: "the `cli` extra", `shop[cli]`."""
    return bool(_GROUP_NOUN.match(mention.after) or (mention.quoted and _CHOOSES_GROUP.search(mention.before)))


def is_said_to_be_used(mention: Mention) -> bool:
    """Whether a word follows one such as "uses", "with" or "via"."""
    return bool(_USED.search(mention.before))


def strength(mention: Mention, claims: Claims) -> Strength:
    """Rates how surely the text means a word as the dependency of that name, rather than as an ordinary word."""
    if squashed(mention.text) in manifests.RUNTIMES:
        return Strength.PROSE
    if is_launched(mention, claims):
        return Strength.NAMED
    if mention.sentence.fenced:
        return Strength.NAMED if mention.text.startswith("@") else Strength.PROSE
    if is_called_dependency(mention):
        return Strength.CALLED
    if is_name_like(mention) or (mention.alone and mention.after.startswith("`")):
        return Strength.NAMED
    if mention.quoted or mention.text in _PLATFORMS:
        return Strength.PROSE
    is_product = mention.text[0].isupper() and not mention.text.isupper() and _WITHIN_SENTENCE.search(mention.before)
    if is_product or is_said_to_be_used(mention) or _is_listed(mention):
        return Strength.USED
    return Strength.PROSE


def _is_listed(mention: Mention) -> bool:
    """Whether a word is an item of a list: between commas, or at the head of a bullet as in "- Celery for jobs"."""
    is_between_commas = mention.before.endswith((", ", ": ")) and mention.after.startswith(",")
    return is_between_commas or bool(_BULLET.fullmatch(mention.before) and _AFTER_ITEM.match(mention.after))


def is_called_dependency(mention: Mention) -> bool:
    """Whether the text calls the word a dependency, as in "the qs package" and "depends on `anyio` and `idna`"."""
    if _NOUN_AFTER.match(mention.after) or _NOUN_BEFORE.search(mention.before):
        return True
    lead_in = mention.sentence.text[max(0, mention.start - 300) : mention.start]
    return mention.quoted and bool(_LISTS_DEPENDENCIES.search(lead_in))


def is_launched(mention: Mention, claims: Claims) -> bool:
    """Whether the word is a program that a package manager runs from the project's own environment."""
    return any(
        command.mention.sentence is mention.sentence
        and command.words[0] == mention.text
        and _PROJECT_LAUNCHER.match(command.launcher)
        and "--with" not in command.launcher
        for command in shell.commands(claims)
    )

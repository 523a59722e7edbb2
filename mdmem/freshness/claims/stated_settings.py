"""The settings that a text states: "`only-new-issues: true`", "the edition in Cargo.toml is 2018", "`strict` is on"."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from weakref import WeakKeyDictionary

from mdmem.core.regex import lazy_regex
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.prose import Sentence

_BOOLEANS = {
    **dict.fromkeys(["true", "on", "yes", "enabled"], "true"),
    **dict.fromkeys(["false", "off", "no", "disabled"], "false"),
}
_KEY = lazy_regex(r"(?<![\w./-])[A-Za-z_][\w-]*+(?>\.[A-Za-z_][\w-]*+)*+(?![/(])")  # line-length, engines.node
_NOUN = r"(?: (?:option|setting|key|field|flag|property|variable|rule))?"
_FILE = r"(?:the )?`?(?:[\w./\[-]*[.\[][\w\]-]+|\w+file\b)`?"  # Cargo.toml, [tool.ruff], the Dockerfile
_PLACE = rf"(?: (?:in|under|of) {_FILE})?"
_VERB = (
    r"(?:is|are|stays|remains)(?: (?:currently|now|still|set|pinned|fixed|turned|switched|capped|limited|to|at))*"
    r"|defaults to|to|as|of|at"
)
# All that may stand between a key and its value.
_LINK = lazy_regex(
    rf"""["'`*]*+{_NOUN}{_PLACE}(?:(?P<sign> ?[:=](?!=)\**+ ?| \| )| (?P<verb>{_VERB}) | \((?:default:? (?:is )?)?| )"""
)
_GROUPED_DIGITS = r"\d{1,3}(?:[,_]\d{3}){1,6}\b"  # 1,048,576
_VALUE = lazy_regex(
    r"""`?\[(?P<items>[^\[\]\n]{1,200})\]"""
    r"""|`?(?P<quote>["'])(?P<string>.{1,120}?)(?P=quote)"""
    r"""|`(?P<span>[^`]{1,120})`"""
    rf"""|\**(?P<bare>{_GROUPED_DIGITS}|[\w<>=~^][\w.:/@<>=~^+-]{{0,120}})"""
)
_NUMBER = lazy_regex(r"v?\d+(?:\.\d+)*")
_ENDS_CLAUSE = lazy_regex(rf"""["'`*]*(?:$|[.,;:)|]| (?:in {_FILE}|by default|and|but|so|[-–—(]))""")
_SWITCH = lazy_regex(r"\b(?:(?P<on>enables|turns on)|disables|turns off) (?:the )?`$")
_WORDS_BEFORE = lazy_regex(r"(?:[A-Za-z]+\s){1,2}$")
_OWN_VERSION = lazy_regex(r"(?:\(|\b(?:is|at|currently) )`?v(?P<version>\d+\.\d+\.\d+)\b")  # Shop (v10.0.0)
# A number before its key: "the 2021 edition", "a 100-character line length".
_VALUE_FIRST = lazy_regex(
    r"(?<![\w.])(?P<value>\d{1,9})(?:[- ](?:char(?:acter)?|column|space)s?)? (?P<key>[a-z]+)(?P<more> [a-z]+)?"
)
_SYNONYMS = {"exposes": "expose", "port": "expose"}  # For a Dockerfile's EXPOSE.
_MOST_SETTINGS = 300

_found: WeakKeyDictionary[Claims, list["Setting"]] = WeakKeyDictionary()


class Setting(NamedTuple):
    """A key, and the value that a text gives it."""

    mention: Mention  # Of the key, or of its last word.
    spellings: list[str]  # The longest first: "max line length", "line length", "length".
    value: str
    is_literal: bool  # Whether the value is a boolean, is quoted or has a digit, and so no mere word of the sentence.
    is_outright: bool = False  # Whether it is said with "is" or a sign, and has no unit or other words after it.


def settings(claims: Claims) -> list[Setting]:
    """Finds everything in a text that reads as a key with a value. Most will turn out to be no key of any file."""
    if claims not in _found:
        stated = (setting for sentence in claims.sentences for setting in _settings_in(sentence))
        asserted = (each for each in stated if not each.mention.sentence.denies(each.mention.start))
        _found[claims] = list(islice(asserted, _MOST_SETTINGS))
    return _found[claims]


def normal_value(value: str) -> str:
    """A value in the form by which prose and files are compared: `ON` is `true`, and `>= 2.4` is `>=2.4`."""
    text = value.strip("\"'").replace(" ", "").lower()
    if re.fullmatch(_GROUPED_DIGITS, text):
        return re.sub("[,_]", "", text)
    if _NUMBER.fullmatch(text):
        return text.removeprefix("v")
    return _BOOLEANS.get(text, text)


def type_of(value: str) -> str:
    """Whether a value is a boolean, a number or text."""
    text = normal_value(value)
    if text in _BOOLEANS:
        return "boolean"
    return "number" if _NUMBER.fullmatch(text) else "text"


def _settings_in(sentence: Sentence) -> Iterator[Setting]:
    text = sentence.text.replace("\n", " ")
    is_quoted, position = sentence.fenced, 0
    for key in _KEY.finditer(text):
        is_quoted ^= text.count("`", position, key.start()) % 2 == 1
        position = key.start()
        mention = Mention(key[0], sentence, key.start(), is_quoted)
        switch = _SWITCH.search(mention.before) if is_quoted else None
        if switch and mention.after.startswith("`"):
            yield Setting(mention, [key[0]], "true" if switch["on"] else "false", is_literal=True)
        else:
            yield from _with_value(mention, text)
    for match in _VALUE_FIRST.finditer(text):
        mention = Mention(match["key"], sentence, match.start("key"), quoted=False)
        spellings = [match["key"] + (match["more"] or ""), match["key"]]
        yield Setting(mention, spellings, match["value"], is_literal=True)
    for own in _OWN_VERSION.finditer(text):
        mention = Mention(own["version"], sentence, own.start("version"), quoted=False)
        yield Setting(mention, ["version"], own["version"], is_literal=True)


def _with_value(mention: Mention, text: str) -> Iterator[Setting]:
    link = _LINK.match(text, mention.start + len(mention.text))
    value = _VALUE.match(text, link.end()) if link else None
    if link is None or value is None or mention.sentence.denies(value.start()):
        return
    if value["items"]:
        for item in value["items"].split(","):
            yield Setting(mention, _spellings(mention), item.strip(" \"'"), is_literal=True)
        return
    written = value["string"] or value["span"] or value["bare"].rstrip(".:")
    value_type = type_of(written)
    if not (link["sign"] or link["verb"] or "(" in link[0]) and value_type == "text":
        return  # Only a number or a boolean may follow its key with nothing between.
    ends_clause = bool(_ENDS_CLAUSE.match(text, value.start() + value[0].find(written) + len(written)))
    is_code = not value["bare"] or (mention.quoted and bool(link["sign"]))
    if not is_code and written.lower() in ("on", "no") and not ends_clause:
        return  # "The cache is on disk."
    is_literal = is_code or value_type != "text" or any(map(str.isdigit, written))
    is_outright = ends_clause and bool(link["sign"] or (link["verb"] or "").startswith(("is", "defaults", "to")))
    yield Setting(mention, _spellings(mention), written.strip("\"'"), is_literal, is_outright)


def _spellings(mention: Mention) -> list[str]:
    """Prose may spell a key as several words."""
    before = None if mention.quoted else _WORDS_BEFORE.search(mention.before)
    words = [*(before[0].split() if before else ()), mention.text]
    spellings = [" ".join(words[start:]) for start in range(len(words))]
    if mention.text in _SYNONYMS:
        spellings.append(_SYNONYMS[mention.text])
    return spellings

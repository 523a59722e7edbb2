"""The links in a Markdown text, and the anchors in it that a link may point at."""

import html
import re
import unicodedata
from collections import Counter
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.syntax import markdown

_TITLE = r"""(?:"[^"\n]*"|'[^'\n]*'|\([^()\n]*\))"""
_LABEL = r"\[(?>[^\[\]]|\[[^\[\]]{0,300}\]){0,1000}+\]"
# [label](address "title"). It is only looked ahead at, since a label may hold an image, which is a link of its own.
_INLINE = lazy_regex(
    rf"(?<!\\)(?={_LABEL}\(\s*+(?:<(?P<bracketed>[^<>\n]{{1,500}})>"
    rf"|(?P<address>(?>\\.|[^\s()]|\([^\s()]{{0,200}}\)){{1,500}}+))(?:\s+{_TITLE})?\s*\))"
)
# [label]: address "title", but not a footnote
_DEFINITION = lazy_regex(
    rf"^[ \t>]*+\[(?!\^)(?P<label>[^\[\]\n]{{1,300}})\]:[ \t]*+(?:<(?P<bracketed>[^<>\n]+)>|(?P<address>\S+))"
    rf"(?:[ \t]+{_TITLE})?[ \t\r]*$",
    re.MULTILINE,
)
_HTML_LINK = lazy_regex(r"""<(?:a|img)\s(?:[^<>]{0,500}\s)?(?:href|src)=["'](?P<address>[^"'<>\n]+)["']""")
_HTML_ID = lazy_regex(r"""<[a-zA-Z][^<>]{0,500}?\s(?:id|name)\s*=\s*["']?(?P<id>[^\s"'<>]+)""")
_ESCAPE = lazy_regex(r"\\([!-/:-@\[-`{-~])")
_OWN_ID = lazy_regex(r"\{(?:/\*|:)? *#(?P<id>[^\s{}]+)[^{}]*\} *$")  # ## Set-up {#setup}, as site generators have it
# What a heading has that does not show: an image, a link's address, a tag, and the underscores of emphasis.
_UNSEEN = lazy_regex(r"!\[[^\[\]]*\]\([^()]*\)|(?<=\])(?:\([^()]*\)|\[[^\[\]]*\])|</?[a-zA-Z][\w-]*(?:\s[^<>]*)?/?>")
_EMPHASIS = lazy_regex(r"(?<![\w\\])(_{1,3})(?P<words>[^\s_](?:.{0,200}?[^\s_])?)\1(?!\w)")
_CODE = lazy_regex(r"(`+[^`]*`+)")


class Link(NamedTuple):
    """A link, an image or a link's definition: where it leads, how the text spells that, and on which line."""

    address: str
    written: str
    line: int


def links(text: str) -> list[Link]:
    """The links outside code and comments, in order of line."""
    if not any(mark in text for mark in ("](", "]:", "href=", "src=")):
        return []
    prose = markdown.visible_prose(text)
    found = []
    for pattern in (_INLINE, _DEFINITION, _HTML_LINK):
        for match in pattern.finditer(prose):
            group = "address" if match["address"] else "bracketed"
            written = match[group]
            if markdown.BLOT not in written:
                address = html.unescape(_ESCAPE.sub(r"\1", written))
                found.append(Link(address, written, markdown.line_at(prose, match.start(group))))
    return sorted(found, key=lambda link: link.line)


def anchors(text: str) -> set[str]:
    """The names that may follow `#` in a link to this text, in lower case: of its headings, and its HTML ids."""
    found = {match["id"].lower() for match in _HTML_ID.finditer(markdown.without_code(text))}
    seen: Counter[str] = Counter()
    for words in markdown.heading_texts(text):
        name = slug(words)
        found.add(f"{name}-{seen[name]}" if seen[name] else name)
        seen[name] += 1
        own_id = _OWN_ID.search(words)
        if own_id:
            found.add(own_id["id"].lower())
    return found


def slug(heading: str) -> str:
    """The anchor that GitHub gives a heading: its words in lower case, with hyphens for spaces and no punctuation."""
    parts = _CODE.split(heading)
    parts[::2] = [html.unescape(_EMPHASIS.sub(r"\g<words>", _UNSEEN.sub("", part))) for part in parts[::2]]
    shown = "".join(parts).strip().lower()
    return "".join(filter(_is_kept, shown)).replace(" ", "-")


def _is_kept(character: str) -> bool:
    return character in " -_" or unicodedata.category(character)[0] in "LMN"

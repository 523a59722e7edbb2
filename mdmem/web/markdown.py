"""A memory's Markdown as a tree of elements, or as plain text. No HTML is made, so there is none to sanitise."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from mdmem.core.regex import lazy_regex
from mdmem.core.text import one_line
from mdmem.search import snippets
from mdmem.syntax import markdown, wikilinks

Element = dict[str, Any]  # A `tag` and `children`, which are elements and strings; perhaps `href`, `ref` or `start`.
Resolver = Callable[[str], str | None]

_MOST_CHARS = 200_000  # The parser takes seconds over more.
_DEEPEST = 40
_WIKILINK = lazy_regex(r"\[\[(?P<inside>[^\n\[\]]{1,600})\]\]")  # [[slug|label]]
_FOLLOWABLE = lazy_regex(r"(?:https?://|mailto:)\S+", re.IGNORECASE)  # https://example.com
_MARKS_IN_CODE = lazy_regex(
    r"""
      __[a-z][a-z0-9_]*__(?!\w)              # __init__
    | (?<=[/.])_+(?=\w)                      # pkg/_private.py
    | (?<![^\s/(])\*\*(?=/)(?![^\s/]*/[^\s/*]*\*\*)  # **/a.py and src/**/a.py, but not **/health**
    | (?<=/)\*(?!\*) | \*(?=\.[a-z])         # src/* and *.py
    | (?<=[A-Za-z0-9])\*(?=[A-Za-z0-9])      # a*b
    """,
    re.VERBOSE,
)
_TITLE_LINE = lazy_regex(r"\s*# (?P<title>.*)")
_INLINE_TAGS = ("a", "span", "code", "em", "strong", "s")
_SNIPPET_SOURCE_CHARS = 2000  # Markup may take far more room than the words that it leaves.
_LEADING_WORDS = 8  # As many of a snippet's words are sought in its text.


def rendered(text: str, resolve: Resolver) -> list[Element | str]:
    """The elements that show a text. `resolve` gives the `scope/slug` that a link's target stands for, if any."""
    if len(text) > _MOST_CHARS or markdown.is_too_intricate(text):
        return [_element("pre", text)]
    top = _element("div")
    opened = [top]
    for token in _flattened(_parser().parse(text)):
        parent = opened[-1]
        if token.nesting < 0:
            opened.pop()
        elif token.nesting == 0:
            parent["children"].append(_leaf(token, resolve))
        elif token.hidden or len(opened) > _DEEPEST:
            opened.append(parent)  # What is inside it goes to the element around it.
        else:
            element = _container(token, resolve)
            parent["children"].append(element)
            opened.append(element)
    return list(top["children"])


def without_title(text: str, title: str) -> str:
    """A memory's text without an opening heading that is its title, which the page shows anyway."""
    heading = _TITLE_LINE.match(text)
    return text[heading.end() :] if heading and heading["title"].strip() == title else text


def plain_snippet(text: str, snippet: str = "") -> str:
    """A line of a text without its markup, from where a snippet of it begins, or else from the top."""
    words = snippet.removeprefix("…").removesuffix("…").split()[:_LEADING_WORDS]
    found = re.search(r"\s+".join(map(re.escape, words)), text) if snippet.startswith("…") else None
    begin = found.start() if found else 0
    # What comes before is parsed as well, since it tells whether the snippet is in a table or a block of code.
    earliest = max(0, begin - _SNIPPET_SOURCE_CHARS)
    before = _plain(text[earliest:begin])
    whole = _plain(text[earliest : begin + _SNIPPET_SOURCE_CHARS])
    line = one_line(whole[whole.rfind(" ", 0, len(before) + 1) + 1 :], snippets.WIDTH)
    return f"…{line}" if begin else line


def _plain(text: str) -> str:
    """The words of a text on one line."""

    def words(node: Element | str) -> str:
        if isinstance(node, str):
            return node
        inside = "".join(map(words, node["children"]))
        return inside if node["tag"] in _INLINE_TAGS else f" {inside} "

    return " ".join("".join(map(words, rendered(text, resolve=lambda target: target))).split())


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("emphasis", "code_without_backticks", _marks_in_code)
    parser.parse("text")  # Its first parse builds tables, which threads must not do at once.
    return parser


def _flattened(tokens: Sequence[Token]) -> Iterator[Token]:
    """The block tokens, with the text of each block replaced by its own tokens."""
    for token in tokens:
        if token.type == "inline":
            yield from token.children or ()
        else:
            yield token


def _element(tag: str, *children: Element | str, **properties: object) -> Element:
    return {"tag": tag, "children": list(children), **properties}


def _container(token: Token, resolve: Resolver) -> Element:
    """The still empty element for a token that opens one."""
    if token.tag == "a":
        return _link(str(token.attrs["href"]), resolve)
    if token.type == "heading_open":  # Below the page's own heading for the memory.
        return _element(f"h{min(int(token.tag[1]) + 1, 6)}")
    if "start" in token.attrs:
        return _element(token.tag, start=token.attrs["start"])
    return _element(token.tag)


def _leaf(token: Token, resolve: Resolver) -> Element | str:
    """The element or text for a token that holds no others."""
    match token.type:
        case "fence" | "code_block":
            return _element("pre", token.content)
        case "code_inline":
            return _element("code", token.content)
        case "hardbreak" | "hr":
            return _element(token.tag)
        case "softbreak":
            return "\n"
        case "image":  # Loading it would tell its server who is reading.
            return _link(str(token.attrs["src"]), resolve, f"[image: {token.content or 'not loaded'}]")
        case "wikilink":
            ref = resolve(token.info)
            return _element("a", token.content, ref=ref) if ref else f"[[{token.content}]]"
    return token.content


def _link(target: str, resolve: Resolver, *label: str) -> Element:
    """A link to the web or to a memory. Any other target gives plain text."""
    if _FOLLOWABLE.fullmatch(target):
        return _element("a", *label, href=target)
    if target.endswith(".md"):
        ref = resolve(target.removeprefix("./"))
        if ref:
            return _element("a", *label, ref=ref)
    return _element("span", *label)


def _wikilink(state: StateInline, silent: bool) -> bool:
    """The parser's rule for `[[slug|label]]`."""
    brackets = _WIKILINK.match(state.src, state.pos, state.posMax)
    if brackets is None:
        return False
    target = wikilinks.target_at(state.src, state.pos)
    if target is None:
        return False
    if not silent:
        token = state.push("wikilink", "", 0)
        token.info = target
        token.content = brackets["inside"].rpartition("|")[2]
    state.pos = brackets.end()
    return True


def _marks_in_code(state: StateInline, silent: bool) -> bool:
    """The parser's rule that keeps the `_` and `*` of names, paths and globs, as in `pkg/__init__.py` or `a*b*c`.

    CommonMark makes emphasis of those, and memories often have them without backticks.
    """
    marks = _MARKS_IN_CODE.match(state.src, state.pos, state.posMax)
    if marks is None:
        return False
    if not silent:
        state.pending += marks[0]
    state.pos = marks.end()
    return True

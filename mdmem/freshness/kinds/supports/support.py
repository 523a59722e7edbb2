"""The `support` anchor: terms that a sentence shared with some code, and whether any code still has them together.

It takes one line to make such an anchor, and much less to keep it: the terms may move to any file, and some lines
apart. An anchor with a name is about that definition, and then they may move only into what the definition uses.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from urllib.parse import unquote

from mdmem.core.regex import lazy_regex
from mdmem.core.text import one_line
from mdmem.freshness.anchors import SUPPORT, Anchor, Claimed, Fault, Kind
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.terms import Shape, Term, terms_of
from mdmem.freshness.code import lines
from mdmem.freshness.code.lines import WORD_MARK
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.definitions import symbols

_REACH = 4  # How many lines the terms may be from one of them, as when a formatter wraps the line.
_REACH_OF_A_NUMBER = 2  # Numbers are everywhere.
_MOST_FILES = 300
_MOST_HELPERS = 200
_MOST_TRIED = 20  # Of the lines, constants and files to which a value may have moved.
_SHOWN_CHARS = 120
_IDENTIFIER = lazy_regex(r"[A-Za-z_]\w{2,}")
_SETS_A_NUMBER = lazy_regex(r"= ?-?\d")
_CALLED_OR_CONSTANT = lazy_regex(r"\b(?:\w+(?=[!?]?\()|[A-Z]\w+|\w+_\w+)")  # retry(, MaxTries, with_retry


def anchor(file: str, definition: str, terms: Sequence[str]) -> Anchor:
    """Makes a `support` anchor, which records that some search terms occur together in a file.

    If `definition` is not empty, they occur within the definition of that name.
    """
    escaped = [term.replace("%", "%25").replace(",", "%2C") for term in terms]
    return Anchor(SUPPORT, file, definition, ",".join(escaped))


def terms_in(anchor: Anchor) -> list[str]:
    """The terms that an anchor records. A `quote`, which earlier versions wrote, has one."""
    if anchor.kind == "quote":
        return [anchor.value]
    return [unquote(term) for term in anchor.value.split(",")]


def holds_in(anchor: Anchor, source: Source) -> bool:
    """Whether a file has all the anchor's search terms near each other, or within the definition that it names."""
    terms = terms_in(anchor)
    if not (anchor.value and lines.may_have(source.text, terms)):
        return False
    if not anchor.name:
        return _are_together(source.code, terms)
    spans = [source.span(each, decorated=True) for each in symbols.definitions(anchor.name, source)]
    return any(not _absent(terms, span) for span in spans)


def _are_together(code: str, terms: Sequence[str]) -> bool:
    if len(terms) == 1:
        return lines.has_term(code, terms[0])
    reach = _REACH_OF_A_NUMBER if any(map(lines.is_number, terms)) else _REACH
    return lines.are_together(code, terms, reach)


def _absent(terms: Sequence[str], code: str) -> list[str]:
    return [term for term in terms if not lines.has_term(code, term)]


def _claim(anchor: Anchor, claims: Claims) -> Mention | None:
    """The most telling of the anchor's terms, in a sentence that still has them all."""
    wanted = {term.removeprefix(WORD_MARK).lower() for term in terms_in(anchor)}
    for sentence in claims.sentences:
        said = [term for term in terms_of(sentence) if term.text.lower() in wanted]
        if len(said) == len(wanted):
            return min(said, key=lambda term: term.shape.value).mention
    return None


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    home = tree.source(anchor.file)
    if home and holds_in(anchor, home):
        return None
    if anchor.name:
        places = symbols.locate(anchor, tree)
        if places:
            return _check_definition(anchor, places, mention, tree)
    terms = terms_in(anchor)
    if any(_are_together(source.code, terms) for source in _possible_homes(terms, anchor.file, tree)):
        return None
    if home and _is_in_a_constant(terms, home, tree):
        return None
    if len(terms) == 1:
        return Fault("words-gone", mention.text, f"{_listed(terms)} is no longer in {anchor.file} or any other code")
    detail = f"{_listed(terms)} are not together in {anchor.file} or any other code"
    return _with_nearest_line(Fault("words-gone", mention.text, detail), home.code if home else "", terms)


def _is_in_a_constant(terms: Sequence[str], home: Source, tree: Tree) -> bool:
    """Whether a line still has all the terms but one, and names something that has that one: `depth > MAX_DEPTH`."""
    code_lines = home.code.split("\n")
    nearly = lines.terms_by_line(home.code, terms, at_least=max(len(terms) - 1, 1))
    for number in list(nearly)[:_MOST_TRIED]:
        if _helpers_have(_absent(terms, code_lines[number]), code_lines[number], "", home.path, tree):
            return True
    return False


def _check_definition(anchor: Anchor, places: Sequence[symbols.Place], mention: Mention, tree: Tree) -> Fault | None:
    code = "\n".join(place.source.span(place.definition, decorated=True) for place in places)
    terms = terms_in(anchor)
    absent = _absent(terms, code)
    file = places[0].source.path
    if not absent or _helpers_have(absent, code, anchor.name, file, tree):
        return None
    fault = Fault("words-gone", mention.text, f"`{anchor.name}` in {file} no longer has {_listed(absent)}", file=file)
    if "\n" not in code.strip():
        return _showing(fault, code)
    return _with_nearest_line(fault, code, terms)


def _helpers_have(terms: Sequence[str], code: str, own_name: str, home: str, tree: Tree) -> bool:
    """Whether one function or value that some code uses has all the terms.

    In the code's own file that is whatever it names. In another, it is what it calls, and constants.
    """
    named = set(_IDENTIFIER.findall(code)) - {own_name.rpartition(".")[2]}
    reaching_far = named.intersection(_CALLED_OR_CONSTANT.findall(code))
    sources = list(_possible_homes(terms, home, tree))
    if all(map(lines.is_number, terms)):  # The index has no numbers, so their constants are sought by name.
        for name in sorted(filter(str.isupper, reaching_far))[:_MOST_TRIED]:
            sources += islice(tree.using(name, worst=0), _MOST_TRIED)
    for source in sources:
        for name in sorted(named if source.path == home else reaching_far)[:_MOST_HELPERS]:
            helpers = [each for each in source.definitions(name) if each.kind != "type"]
            if any(not _absent(terms, source.span(helper)) for helper in helpers):
                return True
    return False


def _possible_homes(terms: Sequence[str], home: str, tree: Tree) -> Iterator[Source]:
    """The files that may have all the terms: their old home, and the product's own."""
    others = (path for path in tree.ranked_files(lines.loose_query(terms), rank=0) if path != home)
    sources = filter(None, map(tree.source, chain([home], others)))
    return islice((source for source in sources if lines.may_have(source.text, terms)), _MOST_FILES)


def _with_nearest_line(fault: Fault, code: str, terms: Sequence[str]) -> Fault:
    """The fault, with what the line has become if just one is left that has most of the terms."""
    code_lines = code.split("\n")
    nearest = [code_lines[number] for number in lines.terms_by_line(code, terms, at_least=max(len(terms) - 1, 1))]
    if len(nearest) > 1:
        nearest = [line for line in nearest if _sets_another_number(line, terms)]
    return _showing(fault, nearest[0]) if len(terms) > 1 and len(nearest) == 1 else fault


def _sets_another_number(line: str, terms: Sequence[str]) -> bool:
    """Whether a line lacks only a number among the terms, and assigns one, as `MAX_WIDTH = 60` does."""
    return bool(_SETS_A_NUMBER.search(line)) and all(map(lines.is_number, _absent(terms, line)))


def _showing(fault: Fault, line: str) -> Fault:
    now = one_line(line, _SHOWN_CHARS)
    return fault._replace(detail=f"{fault.detail}; it reads `{now}`", now=now)


def _listed(terms: Sequence[str]) -> str:
    *others, last = [f"`{term.removeprefix(WORD_MARK)}`" for term in terms]
    return f"{', '.join(others)} and {last}" if others else last


def from_words(anchor: Anchor, claims: Claims) -> Iterator[Claimed]:
    """Reads a `words` anchor of an earlier version, as one anchor for each of its words that the text marks as code."""
    recorded = anchor.value.lower().split(",")
    marked: dict[str, Term] = {}
    for sentence in claims.sentences:
        for term in terms_of(sentence):
            if term.text.lower() in recorded and term.shape not in (Shape.WORD, Shape.PART):
                marked.setdefault(term.text.lower(), term)
    for term in marked.values():
        yield Claimed(anchor._replace(value=term.text), term.mention)


KIND = Kind(_claim, _check, holds_in)

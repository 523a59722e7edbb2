"""How many arguments a function takes and how many results it gives, for a text that discusses them."""

import math
import re
from collections.abc import Iterator, Sequence

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import DEFINITIONS, Anchor, Fault, Kind
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.prose import Sentence
from mdmem.freshness.code import values
from mdmem.freshness.code.definitions import Definition
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.definitions import symbols
from mdmem.freshness.kinds.definitions.resolving import Resolved
from mdmem.freshness.kinds.definitions.symbols import Place

_CUES = {
    "takes": lazy_regex(r"\b(?:takes?|arguments?|parameters?|params|signature)\b", re.IGNORECASE),
    "gives": lazy_regex(r"\breturns?\b", re.IGNORECASE),
}
_PLAIN_CALL = lazy_regex(r"\((?!args\))\w+(?:, ?\w+)*\)`")  # `(a, b)` at the end of a code span
_TUPLE = lazy_regex(r"(?:[Tt]uple)?(?=[(\[])")  # `(int, error)` or `tuple[int, str]`


def find(found: Sequence[Resolved], claims: Claims) -> Iterator[Anchor]:
    """Anchors for the functions whose arguments or results the text discusses."""
    defined = [each for each in found if len({place.source.path for place in each.places}) == 1]
    descriptions = _descriptions({each.mention.sentence for each in defined}, claims)
    for resolved in defined:
        if resolved.anchor.kind not in DEFINITIONS:
            continue
        sentences = descriptions.get(resolved.mention.sentence, [])
        for kind, cue in _CUES.items():
            anchor = Anchor(kind, resolved.anchor.file, resolved.anchor.name)
            counts = _counts(anchor, resolved.places[0].source)
            if len(counts) != 1:
                continue
            anchor = anchor._replace(value=str(counts.pop()))
            if any(cue.search(sentence.text) for sentence in sentences) or _shows_them(anchor, resolved.mention):
                yield anchor


def _shows_them(anchor: Anchor, mention: Mention) -> bool:
    """Whether prose writes out a call with just the arguments that are required, as in `walk(root, depth)`."""
    call = _PLAIN_CALL.match(mention.after)
    return anchor.kind == "takes" and call is not None and str(call[0].count(",") + 1) == anchor.value


def _descriptions(starts: set[Sentence], claims: Claims) -> dict[Sentence, list[Sentence]]:
    """Each of these sentences, with those after it in its paragraph, up to the next of them."""
    runs = {}
    run: list[Sentence] = []
    for sentence in claims.sentences:
        if sentence in starts:
            run = runs[sentence] = [sentence]
        elif run and _follows(sentence, run[-1]):
            run.append(sentence)
        else:
            run = []
    return runs


def _follows(sentence: Sentence, previous: Sentence) -> bool:
    last_line = previous.line_at(len(previous.text))
    return not (sentence.fenced or previous.fenced) and sentence.line <= last_line + 1


def _counts(anchor: Anchor, source: Source) -> set[int]:
    """Every number that the anchor could rightly have."""
    counts = set()
    for definition in symbols.definitions(anchor.name, source):
        if definition.kind == "function" and anchor.kind == "takes":
            counts |= _arguments(definition, source)
        elif definition.kind == "function":
            counts |= _results(definition, source)
    return counts


def _arguments(definition: Definition, source: Source) -> set[int]:
    if definition.parameters is None:
        return set()
    roles = [parameter.role for parameter in definition.parameters]
    required = roles.count("required")
    counts = {required}
    # Older releases counted `c ...string` and C's `(void)` as an argument, but not `{a = 1}`.
    family = source.language.family
    if "rest" in roles and family in ("go", "java", "c#", "swift"):
        counts.add(required + 1)
    if family == "c" and "(void)" in source.span(definition).partition("\n")[0]:
        counts.add(1)
    # They also took the `=` of Rust's `impl Iterator<Item = u8>` for a default.
    has_binding = family == "rust" and "=" in source.span(definition).partition("{")[0]
    if ("key" in roles or has_binding) and required:
        counts.add(required - 1)
    return counts


def _results(definition: Definition, source: Source) -> set[int]:
    if definition.result is None:
        return set()
    prefix = _TUPLE.match(definition.result)
    if prefix:
        pieces, _ = values.bracketed(definition.result[prefix.end() :], "()[]{}<>")
        return {max(sum(1 for piece in pieces if piece.strip()), 1)}
    return set() if source.language.family == "python" else {1}  # There, any type may be an alias of a tuple.


def _claim(anchor: Anchor, claims: Claims) -> Mention | None:
    subject = symbols.claim(anchor, claims)
    if subject is None or any(_CUES[anchor.kind].search(sentence.text) for sentence in claims.sentences):
        return subject
    calls = (mention for mention in claims.names if mention.text == subject.text and _shows_them(anchor, mention))
    return next(calls, None)


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    places = symbols.locate(anchor, tree)
    if len({place.source.path for place in places}) != 1:
        return None
    source = places[0].source
    counts = _counts(anchor, source)
    if not counts or _holds_in(anchor, source):
        return None
    if _shows_them(anchor, mention) and min(counts) < int(anchor.value) <= _most_arguments(places):
        return None  # An argument has become optional, and the call still works.
    what = "required arguments" if anchor.kind == "takes" else "results"
    now = str(min(counts))
    detail = f"the number of {what} of `{anchor.name}` in {source.path} went from {anchor.value} to {now}"
    return Fault("signature-changed", anchor.name, detail, now, file=source.path)


def _most_arguments(places: Sequence[Place]) -> float:
    parameters = [parameter for place in places for parameter in place.definition.parameters or ()]
    return math.inf if any(parameter.role == "rest" for parameter in parameters) else len(parameters)


def _holds_in(anchor: Anchor, source: Source) -> bool:
    return anchor.value in map(str, _counts(anchor, source))


COUNT = Kind(_claim, _check, _holds_in)

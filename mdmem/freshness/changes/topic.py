"""What a memory is about, as far as it helps to pick edits: its files, the definitions that it names, and its words."""

import re
from collections.abc import Collection, Iterable, Sequence

from mdmem.core.model import Finding
from mdmem.core.regex import lazy_regex
from mdmem.core.text import HUMPS
from mdmem.freshness.anchors import CHECKED, DEFINITIONS, SETTLED, SUPPORTS, Anchor
from mdmem.freshness.changes.comparison import is_product
from mdmem.freshness.claims import mentions, terms
from mdmem.freshness.claims.sentences import Sentence
from mdmem.freshness.claims.terms import Shape, Term
from mdmem.freshness.code import lines
from mdmem.freshness.code.definitions import Definition
from mdmem.freshness.code.listing import Listing
from mdmem.freshness.code.trees import names_one_file
from mdmem.freshness.subject_files import takes_in

# How much it says that a line of code shares a term of each shape with the memory.
_WEIGHTS = {
    Shape.MESSAGE: 1.5,
    Shape.CODE: 1.0,
    Shape.PART: 0.8,
    Shape.HYPHENATED: 0.7,
    Shape.NAME: 0.6,
    Shape.NUMBER: 0.6,
    Shape.WORD: 0.5,
}
_WEIGHT_OF_A_HUMP = 0.2  # `retry` in `max_retry_count`
_TITLE_FACTOR = 1.25
_INDEX_FILES = ("index", "mod", "__init__")  # These go by the name of their folder.
_LACKING = lazy_regex(r"\b(?:no|not|never|without|cannot|lacks)\b[^.;:,]{0,30}$", re.IGNORECASE)  # "has no batch mode"
_MOST_TERMS = 150
_MOST_FILES = 40


class Topic:
    """The subject of some sentences of a memory.

    `weights` has their terms, spelled for `lines.has_term`, and `denied` those of them that they deny.
    `own_files` are those that the memory names or that define
    what it names, and `files` adds those that merely have a supporting line. It `is_located` if it names a path or a
    definition. `findings` are what is known to be wrong with it, and `settled` the edits that it was corrected for.
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        anchors: Sequence[Anchor],
        listing: Listing,
        findings: Sequence[Finding] = (),
    ) -> None:
        self.settled = [anchor for anchor in anchors if anchor.kind == SETTLED]
        anchors = [anchor for anchor in anchors if anchor.kind in CHECKED]
        all_terms = list(terms.of_all(sentences))
        # A file that is mentioned in passing, or in a denial, has no anchor.
        places = [anchor.file for anchor in anchors if anchor.kind not in SUPPORTS]
        places += [term.text for term in all_terms if term.shape is Shape.CODE and term.text in listing.files]
        self.own_files = _files_among(places)
        self.files = _files_among([*self.own_files, *(anchor.file for anchor in anchors if is_product(anchor.file))])
        self.is_located = any(anchor.kind in ("path", *DEFINITIONS) for anchor in anchors)
        self.findings = [finding for finding in findings if finding.file]
        self.weights = _weights(all_terms)
        self.denied = {_spelling(term) for term in all_terms if _is_said_to_lack(term)}
        self._folders = [place.rstrip("/") for place in places if not names_one_file(place)]
        self._names = _names(sentences, all_terms)
        self._title_words = [term.spelling for term in all_terms if term.sentence.line == 0 and term.is_prose]
        self._homes = [anchor for anchor in anchors if anchor.kind in DEFINITIONS]

    def is_near(self, path: str) -> bool:
        """Whether a file is among `files` or in a folder that the memory names, or else is called after its title."""
        if path in self.files or any(takes_in(folder, path) for folder in self._folders):
            return True
        if self.is_located:
            return False
        folder, _, file = path.rpartition("/")
        stem = file.partition(".")[0].lower()
        name = folder.rpartition("/")[2] if stem in _INDEX_FILES else stem
        return bool(lines.possible_terms(name, self._title_words))

    def names(self, definition: Definition, paths: Collection[str]) -> bool:
        """Whether the memory names this definition, and not a namesake. `paths` are where it was and where it is."""
        if definition.name not in self._names:
            return False
        homes = [home for home in self._homes if home.name.rpartition(".")[2] == definition.name]
        if homes:
            return any(home.file in paths and _has_owner(definition, home) for home in homes)
        if self.own_files:
            return any(path in self.own_files for path in paths)
        return mentions.is_distinctive(definition.name)


def _files_among(places: Iterable[str]) -> list[str]:
    return [place for place in dict.fromkeys(places) if names_one_file(place)][:_MOST_FILES]


def _has_owner(definition: Definition, home: Anchor) -> bool:
    """Whether a definition is the member that an anchor means, or at least not that of another type."""
    owner = home.name.rpartition(".")[0]
    is_a_type = owner[:1].isupper() and owner not in home.file
    return not (is_a_type and definition.owners) or owner in definition.owners


def _names(sentences: Sequence[Sentence], all_terms: list[Term]) -> set[str]:
    """The words that are written as names in the code. Of `Session.load`, that is `load`."""
    written = [term.text.strip("@$") for term in all_terms if term.shape is Shape.CODE]
    written += [name.text for name in mentions.Claims(sentences).names]
    return {mentions.parts(text)[-1] for text in written}


def _is_folder_name(term: Term) -> bool:
    """Whether a word comes from a path, of which it is not the last part. Such a term starts where its path does."""
    token = term.sentence.text[term.start :].split(maxsplit=1)[0]
    return f"{term.text}/" in token


def _is_said_to_lack(term: Term) -> bool:
    return term.sentence.denies(term.start) or bool(_LACKING.search(term.mention.before))


def _spelling(term: Term) -> str:
    """What to search code for. A term with digits, such as HS256, is no English word and has no other forms."""
    return term.spelling if term.text.isalpha() else term.text


def _weights(all_terms: list[Term]) -> dict[str, float]:
    """The weight of each term, the heaviest first."""
    weighed = []
    for term in all_terms:
        if term.shape is Shape.WORD and _is_folder_name(term):  # It would match every import.
            continue
        weight = _WEIGHTS[term.shape]
        if term.shape is Shape.NUMBER and len(term.text) == 1:
            weight /= 2
        if term.sentence.line == 0:
            weight *= _TITLE_FACTOR
        weighed.append((weight, _spelling(term)))
        if term.shape in (Shape.CODE, Shape.PART) and "/" not in term.text:
            humps = [hump for hump in HUMPS.findall(term.text) if hump != term.text and terms.is_telling(hump)]
            weighed += [(_WEIGHT_OF_A_HUMP, lines.WORD_MARK + hump.lower()) for hump in humps]

    weights: dict[str, float] = {}
    for weight, spelling in sorted(weighed, reverse=True):
        if len(weights) < _MOST_TERMS:
            weights.setdefault(spelling, weight)
    return weights

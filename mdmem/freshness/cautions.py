"""What a write's reply says of statements that count as checked, though less of them is than it would seem."""

from collections.abc import Iterator, Sequence
from itertools import islice

from mdmem.core.text import one_line
from mdmem.freshness.anchors import DEFINITIONS, Claimed
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.claims.quantities import quantities
from mdmem.freshness.code import lines, values
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.definitions import constants, symbols
from mdmem.freshness.kinds.places import paths

_MOST_CAUTIONS = 3
_MOST_NAMES = 20
_MOST_DEFINITIONS = 6
_MOST_CHARS = 60


def of(claimed: Sequence[Claimed], claims: Claims, tree: Tree, *, said_before: str = "") -> list[str]:
    """Notes on the definitions that a text names, other than in sentences that it has `said_before`."""
    named = [each for each in claimed if each.anchor.kind in DEFINITIONS and not each.mention.sentence.fenced]
    notes: list[str] = []
    for each in [each for each in named if each.mention.sentence.text not in said_before][:_MOST_NAMES]:
        notes += _on_number(each, claimed, claims, tree)
        notes += _on_namesakes(each, claims, tree)
    return notes[:_MOST_CAUTIONS]


def _on_number(named: Claimed, claimed: Sequence[Claimed], claims: Claims, tree: Tree) -> Iterator[str]:
    """A note if a sentence names a numeric constant, and gives a number that is not its value and has no anchor."""
    anchor, sentence = named.anchor, named.mention.sentence
    if sentence.setting.imagined or sentence.tries_a_value(named.mention.start):
        return
    # "Two callers use `TTL`" gives no value.
    given = [each for each in quantities(sentence) if each.scales or sentence.masked[each.start].isdigit()]
    places = symbols.locate(anchor, tree) if given and anchor.file in tree.files else []
    value = constants.value_of(places[0], tree) if len(places) == 1 else None
    if value is None or values.number_in(value) is None or constants.is_secret(anchor.name, value):
        return
    beside = [each.anchor for each in claimed if each.mention.sentence is sentence]
    has_anchor = any(
        each.kind in ("value", "equals") or any(lines.has_term(each.value, f"{number.number:.15g}") for number in given)
        for each in beside
    )
    if has_anchor or constants.statement_of(value, named.mention, claims):
        return
    written = sentence.text[given[0].start : given[0].end]
    actual = one_line(places[0].definition.value or value, _MOST_CHARS)
    yield f'"{written}" is not checked: `{anchor.name}` is {actual}. Correct it if it means that value.'


def _on_namesakes(named: Claimed, claims: Claims, tree: Tree) -> Iterator[str]:
    """A note if a bare name is that of functions in several files, of which only one is followed."""
    anchor = named.anchor
    if named.mention.text != anchor.name or "." in anchor.name or paths.cites(claims, anchor.file):
        return
    places = islice(symbols.search(anchor.name, tree, worst=0), _MOST_DEFINITIONS)
    functions = [place for place in places if place.definition.kind == "function" and not place.definition.nested]
    files = list(dict.fromkeys(place.source.path for place in functions))
    others = [file for file in files if file != anchor.file]
    if others and anchor.file in files:
        more = " and elsewhere" if len(others) > 1 else ""
        yield (
            f"`{anchor.name}` is checked in {anchor.file}, but is also defined in {others[0]}{more}. "
            "If it means another, name that file."
        )

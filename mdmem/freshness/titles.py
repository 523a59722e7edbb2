"""Half-made corrections: a number that was put right in a memory's text, and that its title still has.

A title rarely names what its number belongs to, so it has no anchor of its own. The text's former anchor stands in.
"""

from collections.abc import Iterable, Iterator

from mdmem.freshness import kinds
from mdmem.freshness.anchors import SUPPORT, Anchor, Claimed, Failure, Fault
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.quantities import Quantity, in_code, quantities
from mdmem.freshness.code import lines, values
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.supports import support
from mdmem.freshness.parsed_memory import ParsedMemory


def left_behind(memory: ParsedMemory, anchors: Iterable[Anchor], tree: Tree) -> list[Failure]:
    """A failure for each number in the title that is one of these anchors', and that text and code no longer have."""
    claims = memory.claims
    failures: dict[Mention, Failure] = {}
    for anchor in anchors:
        for mention in _only_in_title(anchor, claims):
            claimed = Claimed(anchor, mention)
            fault = kinds.check(claimed, claims, tree)
            if fault and fault.kind in ("value-changed", "words-gone") and mention.text not in memory.ignored:
                detail = f'its title still has "{mention.text}", which its text and {anchor.file} no longer do'
                failures.setdefault(mention, Failure(claimed, Fault("words-gone", mention.text, detail)))
    return list(failures.values())


def _only_in_title(anchor: Anchor, claims: Claims) -> Iterator[Mention]:
    """Where the title gives a number of an anchor that has lapsed, unless the text has that number too."""
    title, *text = claims.sentences
    for amount in _amounts(anchor):
        for given in filter(amount.is_as_much_as, quantities(title)):
            is_in_text = any(amount.is_as_much_as(each) for sentence in text for each in quantities(sentence))
            if not (is_in_text or any(kinds.claimed([anchor], claims))):
                words = title.text[given.start : given.end]
                if not given.scales:  # The next word is no unit.
                    words = words.removesuffix(given.unit).rstrip(" -")
                yield Mention(words, title, given.start, quoted=False)


def _amounts(anchor: Anchor) -> list[Quantity]:
    """The numbers that an anchor records of a constant or of a supporting line."""
    if anchor.kind == SUPPORT:
        recorded = list(filter(lines.is_number, support.terms_in(anchor)))
    else:
        recorded = [anchor.value] if anchor.kind in ("value", "equals") else []
    return [in_code(number, each) for each in recorded if (number := values.number_in(each)) is not None]

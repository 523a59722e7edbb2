"""The kinds of anchor, a module for each: how it is found in a text, and how it is checked against code.

This module joins them. A new kind is a line in `KINDS` and one in `find`, and its name in `anchors.CHECKED`.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial

from mdmem.freshness.anchors import DEFINITIONS, SUPPORT, Anchor, Claimed, Failure, Fault
from mdmem.freshness.claims import subjects
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.terms import Shape, terms_of
from mdmem.freshness.code import languages
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds import unread
from mdmem.freshness.kinds.command_line import command_sets, commands, flags, programs
from mdmem.freshness.kinds.configuration import dependencies, keys, matrices, recipe_steps, recipes
from mdmem.freshness.kinds.definitions import constants, counts, lists, misplaced, parameters, resolving, symbols
from mdmem.freshness.kinds.places import modules, paths
from mdmem.freshness.kinds.supports import support, supporting_lines

# Where two names have one check, the second is for what version 0.1.0 would misjudge under the first, and so ignores.
KINDS = {
    "path": paths.PATH,
    "module": modules.MODULE,
    "symbol": symbols.SYMBOL,
    "defined": symbols.SYMBOL,
    "name": symbols.NAME,
    "env": symbols.NAME,
    "value": constants.VALUE,
    "equals": constants.VALUE,
    "param": parameters.PARAMETER,
    "takes": counts.COUNT,
    "gives": counts.COUNT,
    "items": lists.ITEMS,
    "count": lists.COUNT,
    "dep": dependencies.DEPENDENCY,
    "version": dependencies.DEPENDENCY,
    "requires": dependencies.DEPENDENCY,
    "key": keys.KEY,
    "matrix": matrices.MATRIX,
    "task": recipes.TASK,
    "recipe": recipes.TASK,
    "runs": recipe_steps.RUNS,
    "program": programs.PROGRAM,
    "command": commands.COMMAND,
    "subcommand": commands.COMMAND,
    "subcommands": command_sets.SUBCOMMANDS,
    "flag": flags.FLAG,
    "option": flags.FLAG,
    SUPPORT: support.KIND,
    "quote": support.KIND,
    "words": support.KIND,
}


def find(claims: Claims, tree: Tree, *, within: Collection[str] | None = None, supports: bool = True) -> list[Anchor]:
    """An anchor for each statement of a text that is true of this tree.

    Definitions, flags of no program and supporting lines are slow to find. `within` confines that search to some files,
    besides those that the text cites for definitions, and `supports=False` leaves the lines out. If `within` has any
    files, dependencies are sought only there too.
    """
    tree.unreverted().expected = partial(_code_in, claims)
    anchors = [*paths.find(claims, tree), *modules.find(claims, tree)]
    anchors += _of_definitions(claims, anchors, tree, within)
    called = list(recipes.find(claims, tree))
    anchors += [recipe for recipe, _ in called]
    anchors += recipe_steps.find(called, claims, tree)
    anchors += dependencies.find(claims, tree, within or None)
    anchors += [*commands.find(claims, tree), *programs.find(claims, tree), *flags.find(claims, tree, within)]
    anchors += [*command_sets.find(claims, tree), *matrices.find(claims, tree)]
    anchors += list(keys.find(claims, anchors, tree))

    typed = _true_of(tree, _without_repeats(anchors), claims)
    lines = supporting_lines.find(claims, tree, typed, within) if supports else []
    return [each.anchor for each in (*typed, *_true_of(tree, lines, claims))]


def contradicted(claims: Claims, tree: Tree) -> Iterator[Failure]:
    """The statements about the present that this tree proves wrong, whether or not they were ever true.

    Each failure's anchor is the one that the statement would have if it were true.
    """
    for resolved in _stated_definitions(claims, tree):
        yield from constants.contradicted(resolved, claims, tree)
        yield from lists.contradicted(resolved, claims)
        yield from misplaced.contradicted(resolved, claims, tree)
    for kind in (dependencies, matrices, keys):
        yield from kind.contradicted(claims, tree)


def not_found(claims: Claims, anchors: Sequence[Anchor], tree: Tree) -> list[Mention]:
    """What is plainly written as a part of this project, but is nowhere in it. `anchors` are those that were found."""
    absent = list(misplaced.not_found(claims.names, claims, anchors, tree))
    for kind in (paths, recipes, commands, flags):
        absent += kind.not_found(claims, tree)
    return sorted(absent, key=lambda mention: (mention.line, mention.start))


def claimed(anchors: Iterable[Anchor], claims: Claims) -> Iterator[Claimed]:
    """Yields each anchor that the text still states, with the words that state it. Anchors of unknown kinds are
    skipped.
    """
    for anchor in anchors:
        if anchor.kind == "words":
            yield from support.from_words(anchor, claims)
        elif anchor.kind in KINDS:
            mention = KINDS[anchor.kind].claim(anchor, claims)
            if mention:
                yield Claimed(anchor, mention)


def check(each: Claimed, claims: Claims, tree: Tree, earlier: Callable[[], Tree | None] = lambda: None) -> Fault | None:
    """Checks one anchor against a tree. Returns None if it holds, or else how it fails or why it cannot be checked.

    `earlier` gives the tree from when the text was written.
    """
    anchor = each.anchor
    gap = unread.at_home(anchor, tree)
    if gap:
        return unread.fault(gap)
    fault = _fault(each, claims, tree)
    if fault is None or symbols.was_misjudged(anchor, fault, tree, earlier):
        return None
    fault = symbols.without_namesake(anchor, fault, earlier)
    if anchor.kind == "words":  # They were matched more loosely then, so they count only if they hold as it was.
        when_written = earlier()
        if when_written is None or _fault(each, claims, when_written):
            return None
    for gap in unread.elsewhere(anchor, fault, tree):
        # A definition is wrongly placed wherever it went, and it cannot have gone to a file that has not changed.
        is_gone_anyway = anchor.kind in DEFINITIONS and (
            paths.cites(claims, anchor.file) or _is_unchanged(gap.path, tree, earlier())
        )
        if not is_gone_anyway:
            detail = f"`{fault.reference}` has left {anchor.file}, and may be in a file that was not checked: {gap}"
            return unread.fault(gap)._replace(reference=fault.reference, detail=detail)
        fault = fault._replace(detail=f"`{anchor.name}` is no longer defined in {anchor.file}")
    return fault


def _code_in(claims: Claims) -> Iterator[str]:
    """The names and other pieces of code in a text, which may be sought in every file."""
    yield from (mention.text for mention in claims.names)
    for sentence in claims.sentences:
        yield from (term.text for term in terms_of(sentence) if term.shape in (Shape.CODE, Shape.HYPHENATED))


def _of_definitions(claims: Claims, places: list[Anchor], tree: Tree, within: Collection[str] | None) -> list[Anchor]:
    """The anchors for the names in a text, and for what it says of them. `places` are its paths and modules."""
    # `tests.mcp_server` is that module, whatever else is called `mcp_server`.
    module_names = {anchor.name for anchor in places if anchor.kind == "module"}
    resolved = resolving.find(claims, tree, _cited(places, tree), within=within)
    named = [each for each in resolved if each.mention.text not in module_names]
    anchors = []
    searchable = tree if within is None else None
    for each in named:
        anchors += [each.anchor, *constants.find(each, claims, searchable), *lists.find(each, claims)]
    return [*anchors, *parameters.find(named, claims, tree), *counts.find(named, claims)]


def _stated_definitions(claims: Claims, tree: Tree) -> list[resolving.Resolved]:
    """The definitions of which a text plainly states something, each once."""
    stated = subjects.with_predicates(claims)
    if not stated:
        return []
    named = resolving.find(claims, tree, _cited(paths.find(claims, tree), tree), only=stated)
    return list({each.mention.text: each for each in named if each.places}.values())


def _cited(anchors: Iterable[Anchor], tree: Tree) -> list[Source]:
    """The code files that some anchors of paths name."""
    files = dict.fromkeys(each.file for each in anchors if each.kind == "path" and languages.is_code(each.file))
    return list(filter(None, map(tree.source, filter(tree.exists, files))))


def _without_repeats(anchors: list[Anchor]) -> list[Anchor]:
    """Each anchor once, and no `dep` beside a `version` of the same name."""
    versioned = {anchor.name for anchor in anchors if anchor.kind == "version"}
    return [anchor for anchor in dict.fromkeys(anchors) if not (anchor.kind == "dep" and anchor.name in versioned)]


def _true_of(tree: Tree, anchors: list[Anchor], claims: Claims) -> list[Claimed]:
    # What the text rejects in one place is not anchored for being mentioned in another.
    wanted = [each for each in claimed(anchors, claims) if each.mention.text not in claims.denied]
    # Whatever would fail on the very tree that it came from is a misreading, and must never raise an alarm.
    return [each for each in wanted if not _fault(each, claims, tree)]


def _fault(each: Claimed, claims: Claims, tree: Tree) -> Fault | None:
    return KINDS[each.anchor.kind].check(each.anchor, each.mention, claims, tree)


def _is_unchanged(path: str, tree: Tree, earlier: Tree | None) -> bool:
    return earlier is not None and earlier.blob(path) == tree.blob(path)

"""Definitions that a text names: where they are now, and whether they have gone, moved or become deprecated."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mdmem.core.model import FindingKind
from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor, Fault, Kind
from mdmem.freshness.claims import subjects
from mdmem.freshness.claims.mentions import Claims, Mention, is_distinctive, parts
from mdmem.freshness.code import languages, plain_uses
from mdmem.freshness.code.definitions import Definition
from mdmem.freshness.code.source import Source, has_word
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.definitions import first_release, names
from mdmem.freshness.kinds.places import paths

DEPRECATED = "deprecated"  # The value of an anchor whose definition was deprecated already.

_MOST_CANDIDATES = 600
_MOST_ANCESTORS = 30
_MOST_NAMESAKES = 2
_IMPORT_CUE = lazy_regex(r"\b(?:im|ex)port", re.IGNORECASE)
_DEPRECATION_CUE = lazy_regex(r"deprecat|obsolete|legacy", re.IGNORECASE)
_TYPE_KEYWORD = lazy_regex(r"\b(?:class|struct|interface) ")
_ACCESSOR = lazy_regex(r"(?:get|set|is)(?P<field>[A-Z]\w*)")  # getTotal
_GENERATES_ACCESSORS = lazy_regex(r"@(?:Getter|Setter|Data|Value)\b")  # Lombok
_EXPORTS = {"exports", "module"}
# `impl Trait for Type` or `extension Type: Protocol`, which give a type a base from outside its definition
_CONFORMANCE = lazy_regex(r"^[ \t]*(?:impl|extension)\b.*", re.MULTILINE)


class Place(NamedTuple):
    """A definition, and the file that it is in."""

    source: Source
    definition: Definition


def definitions(name: str, source: Source) -> list[Definition]:
    """A file's definitions of `member` or `owner.member`.

    The owner may be a type, an instance named after its type, or a module or package.
    """
    owner, _, member = name.rpartition(".")
    found = source.definitions(member)
    if not owner:
        return found
    is_module = owner in re.split(r"[/.]", source.path)[-3:-1]
    return [each for each in found if _is_owned_by(owner, each) or (is_module and _is_exported(each))]


def places_in(sources: Iterable[Source], name: str) -> Iterator[Place]:
    """The definitions of a name in these files."""
    return (Place(source, definition) for source in sources for definition in definitions(name, source))


def search(name: str, tree: Tree, worst: int = 1) -> Iterator[Place]:
    """Yields the definitions of a name in the whole project. With `worst=0`, tests and examples are left out."""
    member = name.rpartition(".")[2]
    for source in _candidates(name, tree, worst):
        # The names that a file defines are remembered for longer than its parse.
        if plain_uses.may_define(source, member) and member in (tree.fact(source.path, _names_in) or ()):
            yield from places_in([source], name)


def locate(anchor: Anchor, tree: Tree) -> list[Place]:
    """Finds the definitions that an anchor names, in its own file or else wherever they have moved.

    One of the same name in a test does not stand in for one in the product.
    """
    home = tree.source(anchor.file)
    if home:
        found = list(places_in([home], anchor.name))
        if found or home.may_hide(anchor.name.rpartition(".")[2]):
            return found
    was_setting = languages.of(anchor.file, "").is_data
    others = search(anchor.name, tree, languages.rank(anchor.file))
    return [place for place in others if was_setting or not place.source.language.is_data]


def claim(anchor: Anchor, claims: Claims) -> Mention | None:
    """Where a text names a definition. A member may also stand by itself in a sentence that names its owner."""
    *owner, member = anchor.name.split(".")
    wanted = {*owner, member}
    found = [mention for mention in claims.names if member in mention.text and wanted <= set(parts(mention.text)[-2:])]
    if owner and not found:
        naming_owner = {mention.sentence for mention in claims.names if parts(mention.text)[-1] == owner[0]}
        found = [mention for mention in claims.names if mention.text == member and mention.sentence in naming_owner]
    if not found or (_is_examples_function(member, found, claims) and not paths.cites(claims, anchor.file)):
        return None
    return found[0]


def anchor_at(name: str, places: Sequence[Place]) -> Anchor:
    """The anchor for a name that is defined at the first of these places."""
    source, definition = places[0]
    kind = "symbol" if first_release.finds(name, definition, source) else "defined"
    return Anchor(kind, source.path, name, DEPRECATED if _is_deprecated(definitions(name, source)) else "")


def was_misjudged(anchor: Anchor, fault: Fault, tree: Tree, earlier: Callable[[], Tree | None]) -> bool:
    """Whether an anchor fails for a reason that already held in the `earlier` tree, when it was written.

    Release 0.1 took some imports and local variables for definitions, and did not record deprecations.
    """
    if anchor.kind not in ("symbol", "value", "takes", "gives"):
        return False
    member = anchor.name.rpartition(".")[2]
    home = tree.source(anchor.file)
    if fault.now != DEPRECATED and not _only_uses(member, home):
        return False
    then = earlier()
    before = then.source(anchor.file) if then else None
    if fault.now == DEPRECATED:
        return before is not None and _is_deprecated(definitions(anchor.name, before))
    if before is None and home:  # With no history, only an import that has a line for each name can be told.
        return f"{member}," in map(str.strip, home.bare.split("\n"))
    return _only_uses(member, before)


def without_namesake(anchor: Anchor, fault: Fault, earlier: Callable[[], Tree | None]) -> Fault:
    """The fault of a definition that has gone, if what it seems to have moved to was in the `earlier` tree too."""
    if fault.kind != "symbol-moved" or not fault.now:
        return fault
    path, _, name = fault.now.partition("#")
    then = earlier()
    home, other = (then.source(anchor.file), then.source(path)) if then else (None, None)
    if not (home and other and definitions(anchor.name, home) and definitions(name or anchor.name, other)):
        return fault
    return Fault("symbol-gone", anchor.name, f"`{anchor.name}` is no longer defined in {anchor.file}")


def traced(anchor: Anchor, fault: Fault) -> Anchor:
    """The anchor to follow through git's history in order to find the commit that caused a fault.

    One commit may deprecate a definition and another remove it. So unless the fault is the deprecation itself, this
    anchor is one that holds for a deprecated definition too.
    """
    if anchor.kind in ("symbol", "defined") and fault.now != DEPRECATED:
        return anchor._replace(value=DEPRECATED)
    return anchor


def ancestors(name: str, tree: Tree) -> set[str]:
    """The types that a type extends or mixes in, and theirs in turn."""
    found: set[str] = set()
    pending = [name]
    while pending and len(found) < _MOST_ANCESTORS:
        current = pending.pop()
        for source, definition in search(current, tree):
            if definition.kind != "type":
                continue
            bases = set(definition.bases)
            for line in _CONFORMANCE.findall(source.bare):
                if has_word(line, current):
                    bases.update(re.findall(r"\b[A-Z]\w+", line))
            bases -= {*found, name}
            found |= bases
            pending += sorted(bases)
    return found


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    places = locate(anchor, tree)
    if not places:
        return _undefined(anchor, mention, tree)
    return _moved(anchor, mention, claims, tree, places[0].source.path) or _deprecated(anchor, mention, claims, places)


def _moved(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree, now: str) -> Fault | None:
    cited = paths.cites(claims, anchor.file)
    if now == anchor.file or not cited or paths.cites(claims, now) or not tree.exists(anchor.file):
        return None  # Nothing said of its place is wrong, or else the file's own anchor reports it.
    home = tree.source(anchor.file)
    is_still_named = home is not None and home.uses(anchor.name.rpartition(".")[2])
    if is_still_named and _IMPORT_CUE.search(mention.sentence.text):
        return None  # It can still be imported from there.

    naming = {each.sentence for each in claims.names if each.text == mention.text}
    files = {each.text for each in claims.paths if "." in each.text and tree.listing.ending_with(each.text)}
    is_placed = len(files) <= 1 or any(each.sentence in naming for each in cited)
    may_be_misread = is_still_named and home is not None and home.has_errors
    kind: FindingKind = "symbol-moved" if is_placed and not may_be_misread else "symbol-changed"
    return Fault(kind, anchor.name, f"`{anchor.name}` moved from {anchor.file} to {now}", now)


def _deprecated(anchor: Anchor, mention: Mention, claims: Claims, places: Sequence[Place]) -> Fault | None:
    if anchor.value == DEPRECATED or not _is_deprecated([place.definition for place in places]):
        return None
    if any(_DEPRECATION_CUE.search(sentence.text) for sentence in subjects.sentences_about(mention.text, claims)):
        return None
    path = places[0].source.path
    return Fault("symbol-changed", anchor.name, f"`{anchor.name}` in {path} is deprecated", DEPRECATED, file=path)


def _undefined(anchor: Anchor, mention: Mention, tree: Tree) -> Fault | None:
    name, worst = anchor.name, languages.rank(anchor.file)
    owner, _, member = name.rpartition(".")
    home = tree.source(anchor.file)
    language = languages.of(anchor.file, "")
    relatives = (source for source in _candidates(name, tree, worst) if source.language == language)
    if (home and home.may_hide(member)) or any(source.may_hide(member) for source in relatives):
        return None
    if language.is_data:
        return names.check(anchor._replace(name=member), tree)

    if home and _may_be_generated(member, home):
        return None

    namesakes = list(islice(search(member, tree, worst), _MOST_NAMESAKES + 1)) if owner else []
    for base in sorted(ancestors(_as_type(owner), tree)) if namesakes else ():
        if any(base in place.definition.owners for place in search(f"{base}.{member}", tree, worst)):
            return None
    is_owner_stated = not owner or len(parts(mention.text)) > 1
    if is_owner_stated and 0 < len(namesakes) <= _MOST_NAMESAKES and is_distinctive(member):
        source, definition = namesakes[0]
        now = f"{source.path}#{'.'.join([*definition.owners[:1], member])}"
        return Fault("symbol-moved", name, f"`{name}` is now {now}", now)

    user = _remaining_user(anchor, tree, is_owner_stated=is_owner_stated)
    if user:
        where = "that file" if user.path == anchor.file else user.path
        detail = f"`{name}` is no longer defined in {anchor.file}, though {where} still has the name"
        return Fault("symbol-changed", name, detail, user.path)
    if namesakes and not is_owner_stated:
        return Fault("symbol-changed", name, f"`{owner}` in {anchor.file} no longer has `{member}`")
    return Fault("symbol-gone", name, f"`{name}` is no longer defined in {anchor.file} or elsewhere")


def _may_be_generated(member: str, source: Source) -> bool:
    """Whether it is the getter or setter of a field, in a file whose annotations have such methods written for it."""
    accessor = _ACCESSOR.fullmatch(member)
    if accessor is None or not _GENERATES_ACCESSORS.search(source.bare):
        return False
    field = accessor["field"]
    return bool(source.definitions(field[0].lower() + field[1:]))


def _remaining_user(anchor: Anchor, tree: Tree, *, is_owner_stated: bool) -> Source | None:
    """A program that still uses the name. It may get it from a library, or define it in a way that no query knows."""
    owner, _, member = anchor.name.rpartition(".")
    if is_distinctive(member) and not owner:
        users = islice(tree.using(member, worst=languages.rank(anchor.file)), names.MOST_FILES)
        return next((each for each in users if not each.language.is_data and each.uses(member, in_strings=False)), None)
    home = tree.source(anchor.file)
    if home is None or not home.uses(member, in_strings=False):
        return None
    types = [each for each in home.definitions(owner) if each.kind == "type"]
    if is_owner_stated and types and not home.has_errors:
        is_in_type = any(has_word(home.span(each, decorated=True), member) for each in types)
        if not is_in_type and not has_word(home.bare, anchor.name):
            return None  # What the file has is something else of that name.
    return home


def _holds_in(anchor: Anchor, source: Source) -> bool:
    found = definitions(anchor.name, source)
    if not found:
        return source.may_hide(anchor.name.rpartition(".")[2])
    return anchor.value == DEPRECATED or not _is_deprecated(found)


def _is_examples_function(name: str, mentions: Sequence[Mention], claims: Claims) -> bool:
    """Whether a name is only in examples, which define it. A type that is written out is usually the project's."""
    lines = subjects.defining_lines(name, claims)
    is_type = any(_TYPE_KEYWORD.search(line) for line in lines)
    return bool(lines) and not is_type and all(mention.sentence.fenced for mention in mentions)


def _only_uses(name: str, source: Source | None) -> bool:
    return source is not None and source.uses(name) and not source.definitions(name)


def _is_deprecated(found: Sequence[Definition]) -> bool:
    """One overload does not speak for the others, nor a constructor for its type."""
    deciding = [each for each in found if each.kind == "type"] or found
    return bool(deciding) and all(each.is_deprecated for each in deciding)


def _candidates(name: str, tree: Tree, worst: int) -> Iterator[Source]:
    """The files that have the words of a name."""
    owner, _, member = name.rpartition(".")
    spellings = {owner, _as_type(owner)}
    for source in islice(tree.using(member, worst=worst), _MOST_CANDIDATES):
        if any(spelling in source.text or spelling in source.path for spelling in spellings):
            yield source


def _names_in(source: Source) -> frozenset[str]:
    return frozenset(definition.name for definition in source.all_definitions())


def _is_owned_by(owner: str, definition: Definition) -> bool:
    return _plain(owner) in map(_plain, definition.owners)


def _is_exported(definition: Definition) -> bool:
    return not definition.nested and _EXPORTS.issuperset(definition.owners)


def _as_type(name: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in name.split("_"))


def _plain(name: str) -> str:
    return name.replace("_", "").lower()


SYMBOL = Kind(claim, _check, _holds_in)
NAME = Kind(
    claim,
    lambda anchor, mention, claims, tree: names.check(anchor, tree),
    lambda anchor, source: source.uses(anchor.name),
)

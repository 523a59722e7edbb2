"""Definitions; and names that the code only uses, such as parameters, settings and environment variables."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mdmem.freshness.anchors import Anchor, Fault, Kind
from mdmem.freshness.claims.mentions import Claims, Mention, is_distinctive, parts
from mdmem.freshness.code import languages
from mdmem.freshness.code.source import Definition, Source
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds import paths

_MOST_FILES = 60  # A name in more files than this is too common to say which is meant.
_UPPER_SNAKE = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_ENVIRONMENT = r"(?i:env\w*)\W{{1,4}}(?:\w+\W{{1,3}})?{0}\b|\$\{{?{0}\b"


class Place(NamedTuple):
    source: Source
    definition: Definition


class Resolved(NamedTuple):
    """`places` is the anchored one first, then any others that the text could mean."""

    anchor: Anchor
    mention: Mention
    places: Sequence[Place] = ()


def find(claims: Claims, tree: Tree, cited: Sequence[Source]) -> Iterator[Resolved]:
    path_like = {(m.sentence, m.start) for source in cited for m in paths.cites(claims, source.path)}
    for mention in claims.names:
        if (mention.sentence, mention.start) in path_like or tree.ending_with(mention.text):
            continue
        *qualifiers, name = parts(mention.text)
        if qualifiers and (places := _defined(f"{qualifiers[-1]}.{name}", cited, tree)):
            yield Resolved(Anchor("symbol", places[0].source.path, f"{qualifiers[-1]}.{name}"), mention, places)
        elif found := _unqualified(name, mention, cited, tree) or (
            qualifiers and _unqualified(qualifiers[-1], mention, cited, tree)
        ):
            yield found


def _unqualified(name: str, mention: Mention, cited: Sequence[Source], tree: Tree) -> Resolved | None:
    """The less a name stands out from ordinary words, the more it takes to tie it to code."""
    distinctive, whole = is_distinctive(name), name == mention.text
    marked = whole and (mention.alone or mention.after.startswith("()")) and not mention.sentence.fenced
    in_example = mention.sentence.fenced and not _UPPER_SNAKE.fullmatch(name)
    if len(name) < 3 or not (distinctive or marked or (name.isupper() and whole and not in_example)):
        return None
    stands_out = distinctive or (marked and (name[0].isupper() or mention.after.startswith("(")))
    places = _defined(name, cited, tree if stands_out else None)
    if not distinctive:
        places = [p for p in places if p.source in cited or languages.rank(p.source.path) == 0]
    if in_example:  # Its variables match the code's by chance.
        places = [p for p in places if p.definition.kind != "value" and languages.rank(p.source.path) == 0]
    if places:
        return Resolved(Anchor("symbol", places[0].source.path, name), mention, places)
    looks_like_code = (mention.quoted or "_" in name) and distinctive and not in_example
    if not (looks_like_code or (name.isupper() and whole)):
        return None
    for source in (*cited, *islice(tree.using(name, worst=0), _MOST_FILES)):
        is_variable = name.isupper() and re.search(_ENVIRONMENT.format(name), source.code)
        if (looks_like_code or (is_variable and mention.quoted)) and source.uses(name):
            return Resolved(Anchor("env" if is_variable else "name", source.path, name), mention)
    return None


def _defined(name: str, cited: Sequence[Source], tree: Tree | None) -> list[Place]:
    """Where a name is defined: in the files that the text cites, failing that anywhere."""
    if found := [place for place in _places(name, cited) if not place.definition.nested]:
        return found
    found = _places(name, _candidates(name, tree)) if tree else []
    found = [place for place in found if not place.definition.nested and not place.source.language.is_data] or [
        place for place in found if _UPPER_SNAKE.fullmatch(name) or "_" in name
    ]
    best = min((languages.rank(place.source.path) for place in found), default=0)
    found = [place for place in found if languages.rank(place.source.path) == best]
    return sorted(found, key=lambda place: place.definition.kind == "value")


def _candidates(name: str, tree: Tree, worst: int = 1) -> Iterable[Source]:
    owner, _, member = name.rpartition(".")
    if not owner:
        return islice(tree.using(name, worst=worst), _MOST_FILES * 10)
    return (s for s in islice(tree.using(member, worst=worst), _MOST_FILES * 10) if owner in s.text or owner in s.path)


def _places(name: str, sources: Iterable[Source]) -> list[Place]:
    return [Place(source, definition) for source in sources for definition in definitions(name, source)]


def definitions(name: str, source: Source) -> list[Definition]:
    """`Owner.member` may be a member of a type, or something at the top of a module or package."""
    owner, _, member = name.rpartition(".")
    in_module = owner in re.split(r"[/.]", source.path)[-3:-1]
    return [
        each
        for each in source.definitions(member)
        if not owner or owner in each.owners or (in_module and set(each.owners) <= {"exports", "module"})
    ]


def locate(anchor: Anchor, tree: Tree) -> list[Place]:
    """The anchored definition, wherever it is now. A namesake in a test does not stand in for the real one."""
    source = tree.source(anchor.file)
    if source and (found := _places(anchor.name, [source])):
        return found
    is_data = languages.of(anchor.file, "").is_data
    others = _candidates(anchor.name, tree, languages.rank(anchor.file))
    return _places(anchor.name, (other for other in others if is_data or not other.language.is_data))


def claim(anchor: Anchor, claims: Claims) -> Mention | None:
    wanted = anchor.name.split(".")
    return next((mention for mention in claims.names if set(wanted) <= set(parts(mention.text)[-2:])), None)


def _check_symbol(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    places = locate(anchor, tree)
    if not places:
        return _undefined(anchor, mention, tree)
    now = places[0].source.path
    cited = paths.cites(claims, anchor.file)
    if now == anchor.file or not cited or paths.cites(claims, now) or not tree.exists(anchor.file):
        return None  # Nothing said of its place is wrong, or else the file's own anchor reports it.
    together = {m.sentence for m in cited} & {m.sentence for m in claims.names if m.text == mention.text}
    is_only_path = len({m.text for m in claims.paths if "." in m.text and tree.ending_with(m.text)}) <= 1
    kind = "symbol-moved" if together or is_only_path else "symbol-changed"
    return Fault(kind, anchor.name, f"`{anchor.name}` moved from {anchor.file} to {now}", now)


def _undefined(anchor: Anchor, mention: Mention, tree: Tree) -> Fault | None:
    name, worst = anchor.name, languages.rank(anchor.file)
    owner, _, member = name.rpartition(".")
    home = tree.source(anchor.file)
    if owner and (others := _places(member, _candidates(member, tree, worst))):
        ancestors = _ancestors(owner, tree)
        if any(ancestors.intersection(place.definition.owners) for place in others):
            return None  # Inherited.
        if len(others) <= 2 and is_distinctive(member):
            source, definition = others[0]
            now = f"{source.path}#{'.'.join([*definition.owners[:1], member])}"
            return Fault("symbol-moved", name, f"`{name}` is now {now}", now)
    # Code that still uses the name may get it from a library, or define it in a way that no pattern knows.
    users = islice(tree.using(member, worst=worst), _MOST_FILES) if is_distinctive(member) and not owner else [home]
    user = next((s for s in users if s and s.uses(member, in_strings=not mention.quoted and s.language.is_data)), None)
    if user and not (user.language.is_data and user is not home):
        if home is None or not home.language.is_data:
            detail = f"`{name}` is no longer defined in {anchor.file}, though {user.path} still has the name"
            return Fault("symbol-changed", name, detail, user.path)
        return None
    if languages.of(anchor.file, "").is_data:
        return _check_name(anchor, mention, Claims([]), tree)
    return Fault("symbol-gone", name, f"`{name}` is no longer defined in {anchor.file} or elsewhere")


def _ancestors(name: str, tree: Tree) -> set[str]:
    """The types that a type's heading or mixin lines name, and theirs in turn."""
    found: set[str] = set()
    pending = [name]
    while pending and len(found) < 30:
        for source, definition in _places(current := pending.pop(), _candidates(current, tree)):
            if definition.kind == "type":
                first, _, rest = source.span(definition).partition("\n")
                mixins = re.findall(r"(?m)^\s*(?:include |extend |use |\*)?[\w.:]+[,;]?$", rest)
                named = set(re.findall(r"\b[A-Z]\w+", " ".join([first, *mixins]))) - found - {name}
                found |= named
                pending += sorted(named)
    return found


def _check_name(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    name, home = anchor.name, tree.source(anchor.file)
    if home and home.uses(name):
        return None
    # Settings libraries derive `APP_LOG_LEVEL` from a field called `log_level`.
    spellings = [name, *([name.lower(), name.lower().partition("_")[2]] if name.isupper() else [])]
    for spelling in [name, *filter(is_distinctive, spellings[1:])]:
        users = tree.using(spelling, worst=languages.rank(anchor.file))
        if any(source.uses(name) if spelling == name else source.definitions(spelling) for source in users):
            return None
    what = "the environment variable " if anchor.kind == "env" else ""
    return Fault("name-gone", name, f"{what}`{name}` is no longer in {anchor.file} or any other code")


SYMBOL = Kind(claim, _check_symbol, lambda anchor, source: bool(definitions(anchor.name, source)))
NAME = Kind(claim, _check_name, lambda anchor, source: source.uses(anchor.name))

"""Files, folders and globs."""

import posixpath
from collections.abc import Iterator, Sequence

from mdmem.core.folders import STORE
from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor, Fault, Kind
from mdmem.freshness.claims import path_spellings
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.claims.wording import any_of
from mdmem.freshness.code import ignoring, languages
from mdmem.freshness.code.listing import GENERATED
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.places import path_lookup
from mdmem.syntax import globs

_FILE = lazy_regex(r"(?:\./)?[\w-]+(?:/[\w.-]+)*/[\w.-]+\.[a-z]{1,5}")  # src/auth.py
_FILE_OR_FOLDER = lazy_regex(r"\.?[\w-][\w.-]*(?:/[\w.-]+)+/?")  # .github/ci.yml, src/tools/, pkg/prompt
_ENDS_AS_A_PATH = lazy_regex(r"\w\.[a-z]{1,5}$|/$")
_STAND_IN = any_of("foo, bar, baz, xyz, abc, x+, nn+, yyyy, my, your, some, specific, new, name, example, path/to")
# src/my_tool.py, src/module.py, src/MyTool.cs, src/.../a.py
PLACEHOLDER = lazy_regex(
    rf"(?i:(?<![a-z]){_STAND_IN}(?![a-z]))"
    r"|(?i:/(?:file|filename|module|feature|component)\w*(?:\.[a-z.]+|/)?$)|\b(?:My|Your)[A-Z]|\.\.\.|_$"
)
_USUAL_FOLDERS = ("src/", "lib/", "app/", "pkg/", "cmd/", "internal/", "test/", "tests/", "scripts/")
_MOST_ASKED = 20  # Git may be asked about each missing path.


def find(claims: Claims, tree: Tree) -> Iterator[Anchor]:
    """An anchor for each path of the text that this tree has."""
    lookup = path_lookup.Lookup(claims, tree)
    for mention in claims.paths:
        for path in lookup.paths(mention):
            yield Anchor("path", path)


def cites(claims: Claims, file: str) -> list[Mention]:
    """The mentions that could mean this file or folder."""
    return [mention for mention in claims.paths if _spellings_of(file, mention)]


def covers(pattern: str, path: str) -> bool:
    """Whether an anchor's glob or folder takes in a file."""
    return globs.covers(path_lookup.as_glob(pattern), path)


def is_unmistakable(mention: Mention) -> bool:
    """Whether a mention can only be a file's path, going by its spelling. The file need not be in this project."""
    return bool(_FILE.fullmatch(mention.text))


def not_found(claims: Claims, tree: Tree) -> Iterator[Mention]:
    """The paths that are written as this project's, and are not in it. A typo would otherwise stay fresh for ever."""
    lookup = path_lookup.Lookup(claims, tree)
    missing: dict[str, Mention] = {}
    for mention in claims.paths:
        if not list(lookup.paths(mention)) and (looks_ours(mention, claims, tree) or _is_in_a_usual_folder(mention)):
            missing.setdefault(mention.text, mention)
    for mention in list(missing.values())[:_MOST_ASKED]:
        if not may_be_unlisted(mention, claims, tree):
            yield mention


def as_written(mention: Mention) -> str:
    """The path that a mention spells, before it is looked up in any tree. Empty if it spells none, or several."""
    forms = {form.removeprefix("@") for form in path_spellings.spellings(mention)}
    return forms.pop() if len(forms) == 1 else ""


def looks_ours(mention: Mention, claims: Claims, tree: Tree) -> bool:
    """Whether it has the shape of a real path, and starts in a folder of this project or ends in one of its files."""
    if not _is_meant_as_real(mention):
        return False
    names = as_written(mention).rstrip("/").split("/")
    is_misplaced = is_unmistakable(mention) and len(tree.listing.ending_with(names[-1])) == 1
    return is_misplaced or has_folder(names[0], claims, tree)


def _is_in_a_usual_folder(mention: Mention) -> bool:
    """Whether it is a file such as `src/auth.py`, which unlike `django/db/models.py` names no other project."""
    return is_unmistakable(mention) and mention.text.startswith(_USUAL_FOLDERS) and _is_meant_as_real(mention)


def _is_meant_as_real(mention: Mention) -> bool:
    """Whether it has the shape of a path, and is no placeholder, example, plan or generated file."""
    path = as_written(mention)
    if not _FILE_OR_FOLDER.fullmatch(path) or mention.text.startswith(("/", "@/")) or PLACEHOLDER.search(path):
        return False
    if not _ENDS_AS_A_PATH.search(path) or mention.after.startswith(("{", "[", "<", "$", "…")):
        return False
    names = path.rstrip("/").split("/")
    if path.endswith(".git") or names[0] == STORE or not GENERATED.isdisjoint(names):
        return False
    is_in_sample_code = mention.sentence.fenced and not (mention.is_drawn or mention.is_argument)
    return not (is_in_sample_code or mention.sentence.is_imagined(mention.start))


def has_folder(folder: str, claims: Claims, tree: Tree) -> bool:
    """Whether there is such a folder, beside the text or at the project's root."""
    return any(f"{base}{folder}/" in tree.listing.folders for base in (claims.folder, ""))


def may_be_unlisted(mention: Mention, claims: Claims, tree: Tree) -> bool:
    """Whether it could be there although the listing lacks it."""
    for path in {claims.folder + as_written(mention), as_written(mention)}:
        if _witness(path, tree) or tree.barrier(path) or ignoring.is_ignored(path, tree):
            return True
    return False


def _spellings_of(path: str, mention: Mention) -> list[str]:
    """Those of a mention's spellings that could mean this path."""
    found = [each for each in path_spellings.spellings(mention) if path_spellings.is_ending_of(each, path)]
    return found or [each for each in path_spellings.below_drawn_root(mention) if _is_whole(each, path)]


def _is_whole(spelling: str, path: str) -> bool:
    return spelling.rstrip("/") == path.rstrip("/")


def _claim(anchor: Anchor, claims: Claims) -> Mention | None:
    return next((mention for mention in claims.paths if _spellings_of(anchor.file, mention)), None)


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    path = anchor.file
    witness = _witness(path, tree) or _namesake(path, claims, tree)
    if witness:
        tree.trail.add(witness)
        return None
    if ignoring.is_ignored(path, tree):
        return None
    shown = path.removeprefix("**/")
    if "*" in shown:
        return Fault("path-gone", shown, f"nothing matches {shown}")
    return Fault("path-gone", shown, f"{shown} no longer exists")


def _witness(path: str, tree: Tree) -> str | None:
    """A file which shows that a file, a folder or a match for a glob exists."""
    if "*" in path:
        return path_lookup.first_match(path, tree)
    if not path.endswith("/"):
        return path if tree.exists(path) else None
    if path_lookup.is_of_submodule(path, tree):
        return path.rstrip("/")
    return tree.listing.folders.get(path)


def _namesake(path: str, claims: Claims, tree: Tree) -> str | None:
    """A file which shows that the path has only moved, in a way that leaves the text right."""
    mentions = cites(claims, path)
    if "*" in path or not mentions or _is_placed(path, mentions, claims):
        return None
    written = [spelling for mention in mentions for spelling in _spellings_of(path, mention)]
    ending = max(written, key=len).rstrip("/")
    if path.endswith("/"):
        ending += "/"
    for other in tree.listing.ending_with(ending):
        if path.startswith(claims.folder) and not other.startswith(claims.folder):
            continue  # A document in a folder speaks of that folder's files.
        if languages.rank(other) <= languages.rank(path) or _is_moved_among_tests(path, other):
            return tree.listing.folders.get(other, other)
    return None


def _is_moved_among_tests(path: str, other: str) -> bool:
    """Whether the name itself says that it is a test's, as in `Shop.TestProject/`, so that tests/ is a fit home."""
    return "test" in posixpath.basename(path.rstrip("/")).lower() and languages.rank(other) < path_lookup.BORROWED


def _is_placed(path: str, mentions: Sequence[Mention], claims: Claims) -> bool:
    """Whether the text says where the path is: by naming its folder, or by giving all of it."""
    if cites(claims, posixpath.dirname(path.rstrip("/"))):
        return True
    for mention in filter(path_spellings.says_where, mentions):
        for spelling in _spellings_of(path, mention):
            if _is_whole(spelling, path) or _is_whole(posixpath.normpath(claims.folder + spelling), path):
                return True
    return False


PATH = Kind(_claim, _check, lambda anchor, source: True)

"""The versions that CI is said to run on: "CI runs Node 20 and 22", "the matrix covers 3.8 to 3.12".

The anchor is `matrix:.github/workflows/ci.yml#node=20,22`, or for a range `python=3.8..3.12`. A second `=` marks a
statement that covered the whole matrix, so that a further version puts it in doubt.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mdmem.core.regex import lazy_regex
from mdmem.freshness.anchors import Anchor, Claimed, Failure, Fault, Kind
from mdmem.freshness.claims import narrowing
from mdmem.freshness.claims.mentions import Claims, Mention
from mdmem.freshness.code import ci, manifests, versions
from mdmem.freshness.code.ci import Matrix
from mdmem.freshness.code.source import Source
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.kinds.places import paths

_CI = lazy_regex(r"\bCI\b(?!\.\w)|(?i:\b(?:matrix|workflows?|GitHub Actions|test(?:s|ed)? (?:on|against))\b)")
# Python 3.12 in CI, Go 1.21 and 1.22 are tested in CI
_CI_AFTER = lazy_regex(
    r"`? (?:(?:is|are) (?:tested|run|covered) )?(?:(?:in|on|by) (?:the )?)?(?:CI|matrix|job|GitHub Actions)\b"
)
_CI_RUNS = lazy_regex(  # CI runs the tests on Node
    r"\b(?:CI|matrix|workflow) (?:runs|tests|covers|uses|builds|has|includes|is)(?:[\w ]{0,20} (?:on|against))? \S+ `?$"
)
_ONE = r"\d{1,4}+(?>\.\d{1,4}){0,3}+(?>\.x)?+(?![\w%])"
_RANGE = r"`? ?(?:to|through|thru|[-–]|\.\.) ?`?"
_AND = r"`?(?:,? (?:and|or|&) |, ?| ?/ ?)`?"
# Node 20, 22 and 24
_LIST = lazy_regex(
    rf"(?:(?<![\w.])(?P<word>\.?[A-Za-z][\w.-]*+)(?: versions?)?[`*:]* \(?)?`?v?(?<![\w.#/-])"
    rf"(?P<versions>{_ONE}(?:(?:{_RANGE}|{_AND}){_ONE}){{0,20}})"
)
_NUMBER = lazy_regex(r"\d+(?:\.\d+)*")
_MOST_STATEMENTS = 50


class Statement(NamedTuple):
    """Versions in a sentence about CI. `runtime` is the word before them, whatever that is."""

    mention: Mention
    runtime: str
    value: str


def is_about_ci(mention: Mention) -> bool:
    """Whether words come after a mention of CI in their sentence."""
    return bool(_CI.search(mention.sentence.text, max(0, mention.start - 200), mention.start))


def find(claims: Claims, tree: Tree) -> Iterator[Anchor]:
    """An anchor for each list or range of versions that the matrix of exactly one runtime bears out."""
    for statement in _statements(claims):
        found = [
            (path, runtime, matrix)
            for path, runtime, matrix in _matrices(claims, tree)
            if _may_mean(statement, runtime) and not _missing(statement.value, matrix)
        ]
        if len({runtime for _, runtime, _ in found}) != 1:
            continue
        path, runtime, matrix = max(found, key=lambda each: len(each[2].versions))
        is_whole = len(_numbers(statement.value)) > 1 and not _added(statement.value, matrix)
        yield Anchor("matrix", path, runtime, f"={statement.value}" if is_whole else statement.value)


def contradicted(claims: Claims, tree: Tree) -> Iterator[Failure]:
    """Yields a failure for each statement that CI runs on a version of a runtime which no CI file has.

    Nothing fails if a CI file has versions of that runtime which it does not spell out.
    """
    for statement in _statements(claims):
        mention = statement.mention
        if statement.runtime not in manifests.RUNTIMES or not mention.sentence.is_about_present(mention.start):
            continue
        if not _is_said_of_own_ci(mention):
            continue
        found = [(path, matrix) for path, runtime, matrix in _matrices(claims, tree) if runtime == statement.runtime]
        if not found or any(matrix.is_open or not matrix.versions for _, matrix in found):
            continue
        everything = Matrix([version for _, matrix in found for version in matrix.versions], is_open=False)
        if _missing(statement.value, everything):
            path, matrix = max(found, key=lambda each: len(each[1].versions))
            anchor = Anchor("matrix", path, statement.runtime, statement.value)
            yield Failure(Claimed(anchor, mention), _fault(anchor, matrix))


def _is_said_of_own_ci(mention: Mention) -> bool:
    """Whether the project's CI is plainly said to run some versions. "Django's CI" is not in its files."""
    runs = _CI_RUNS.search(mention.before)
    if runs is None or narrowing.opens_narrowly(mention):
        return False
    return not (runs[0].startswith("CI") and narrowing.ends_in_qualifier(mention.before[: runs.start()]))


def _statements(claims: Claims) -> Iterator[Statement]:
    return islice(_all_statements(claims), _MOST_STATEMENTS)


def _all_statements(claims: Claims) -> Iterator[Statement]:
    for sentence in claims.sentences:
        if sentence.fenced or not _CI.search(sentence.text):
            continue
        for match in _LIST.finditer(sentence.text):
            mention = Mention(match["versions"], sentence, match.start("versions"), quoted=False)
            is_ci_version = is_about_ci(mention) or _CI_AFTER.match(mention.after)
            if not is_ci_version or sentence.denies(mention.start):
                continue
            numbers = _NUMBER.findall(mention.text)
            is_range = len(numbers) == 2 and re.search(_RANGE, mention.text)
            value = (".." if is_range else ",").join(numbers)
            yield Statement(mention, manifests.normal(match["word"] or ""), value)


def _matrices(claims: Claims, tree: Tree) -> Iterator[tuple[str, str, Matrix]]:
    """The file, the runtime and the matrix of each in the CI files that the text names, or else in all of them."""
    files = tree.listing.derived(ci.files)
    for path in [path for path in files if paths.cites(claims, path)] or files:
        for runtime, matrix in (tree.fact(path, ci.matrices) or {}).items():
            yield path, runtime, matrix


def _may_mean(statement: Statement, runtime: str) -> bool:
    """Versions with no name before them must be unmistakable, and can only be a runtime's."""
    if statement.runtime == runtime:
        return True
    looks_like_versions = "." in statement.mention.text
    return looks_like_versions and runtime in manifests.RUNTIMES and statement.runtime not in manifests.RUNTIMES


def _numbers(value: str) -> list[str]:
    return [number for number in re.split(r",|\.\.", value.lstrip("=")) if number]


def _missing(value: str, matrix: Matrix) -> list[str]:
    """The stated versions, or ends of a range, that a matrix lacks."""
    return [stated for stated in _numbers(value) if all(versions.compare(stated, each) for each in matrix.versions)]


def _added(value: str, matrix: Matrix) -> list[str]:
    """The versions in a matrix that a statement does not cover."""
    stated = _numbers(value)
    if ".." in value and stated:
        lowest, highest = stated[0], stated[-1]
        return [
            each
            for each in matrix.versions
            if versions.compare(lowest, each) > 0 or versions.compare(highest, each) < 0
        ]
    return [each for each in matrix.versions if all(versions.compare(one, each) for one in stated)]


def _claim(anchor: Anchor, claims: Claims) -> Mention | None:
    for statement in _statements(claims):
        if statement.value == anchor.value.lstrip("=") and _may_mean(statement, anchor.name):
            return statement.mention
    return None


def _holds_in(anchor: Anchor, source: Source) -> bool:
    known = ci.matrices(source)
    if known is None:
        return True
    matrix = known.get(anchor.name)
    if matrix is None or _missing(anchor.value, matrix):
        return False
    return not (anchor.value.startswith("=") and _added(anchor.value, matrix))


def _check(anchor: Anchor, mention: Mention, claims: Claims, tree: Tree) -> Fault | None:
    home = tree.source(anchor.file)
    if home and _holds_in(anchor, home):
        return None
    found = {path: matrix for path, runtime, matrix in _matrices(claims, tree) if runtime == anchor.name}
    spelled_out = {path: matrix for path, matrix in found.items() if matrix.versions}
    tree.trail.update(found)
    if not spelled_out:
        return None  # The versions now come from somewhere else.
    if any(not _missing(anchor.value, matrix) for path, matrix in spelled_out.items() if path != anchor.file):
        return None
    path = anchor.file
    if path not in spelled_out:
        path = max(spelled_out, key=lambda each: len(spelled_out[each].versions))
    fault = _fault(anchor, spelled_out[path])._replace(file=path)
    everything = Matrix([version for matrix in found.values() for version in matrix.versions], is_open=False)
    is_certain = _missing(anchor.value, everything) and not spelled_out[path].is_open and mention.sentence.is_understood
    return fault if is_certain else fault._replace(kind="dependency-changed")


def _fault(anchor: Anchor, matrix: Matrix) -> Fault:
    now = ", ".join(sorted(matrix.versions, key=versions.numbers))
    stated = anchor.value.lstrip("=").replace(",", ", ").replace("..", " to ")
    return Fault("version-changed", anchor.name, f"CI runs {anchor.name} {now}, not {stated}", now)


MATRIX = Kind(_claim, _check, _holds_in)

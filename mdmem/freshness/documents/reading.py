"""Checking the passages of documents: first against today's code, and then against what history took away."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from mdmem.freshness import check, kinds
from mdmem.freshness.anchors import BY_NAME_ALONE, Anchor, Claimed, Failure
from mdmem.freshness.claims import path_spellings
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.claims.prose import Passage, passages
from mdmem.freshness.code.gaps import Gap
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.documents import dead_names, dead_paths, presence, unreadable
from mdmem.freshness.documents.dating import Dating, OldTexts
from mdmem.freshness.documents.lost_words import LostWords, words_of
from mdmem.freshness.documents.past import Past
from mdmem.freshness.documents.results import Result
from mdmem.freshness.documents.suspects import Suspects
from mdmem.freshness.evidence import Investigator
from mdmem.freshness.failures import outcome_of, statements_in
from mdmem.freshness.kinds.places import modules, paths
from mdmem.freshness.snapshot import Snapshot

IsNew = Callable[[Failure, Claims], bool]


class Reading(NamedTuple):
    """What came of checking one passage, before its failures are explained.

    `gaps` are what could not be read of the code. `is_undated` says that a shallow clone cannot tell whether a path
    which it names was ever there.
    """

    passage: Passage
    claims: Claims
    failures: list[Failure]
    gaps: list[Gap]
    checked: int
    is_undated: bool


def results(
    snapshot: Snapshot, tree: Tree, texts: Mapping[str, str], is_new: Mapping[str, IsNew] | None
) -> dict[str, list[Result]]:
    """For each document, the results of those of its passages that refer to code."""
    past = Past(snapshot, tree)
    head, old = snapshot.at("HEAD"), OldTexts(snapshot)
    datings = {path: Dating(path, text, head.blob(path) if head else None, past, old) for path, text in texts.items()}
    moments = {age for dating in datings.values() for age in dating.moments}
    lost = LostWords(snapshot, tree, past, words_of(" ".join(texts.values())), moments)
    readings = {path: list(_Reader(datings[path], tree, past, lost).readings(path, texts[path])) for path in texts}
    failures = [failure for found in readings.values() for reading in found for failure in reading.failures]
    investigator = Investigator(snapshot, tree, failures)
    return {
        path: list(_results(found, investigator, is_new[path] if is_new else None)) for path, found in readings.items()
    }


def _results(readings: list[Reading], investigator: Investigator, is_new: IsNew | None) -> Iterator[Result]:
    for reading in readings:
        passage = reading.passage
        reported = [each for each in reading.failures if is_new is None or is_new(each, reading.claims)]
        findings = [investigator.finding(failure) for failure in reported]
        findings += check.unchecked(reading.gaps, reading.failures, passage.first_line)
        if reading.is_undated and is_new is None:
            findings.append(check.NO_BASELINE)
        if findings or not reading.failures:  # What was wrong in the base already is neither news nor fresh.
            yield Result(passage.first_line, passage.last_line, findings, reading.checked)


class _Reader:
    """Checks the passages of one document."""

    def __init__(self, dating: Dating, tree: Tree, past: Past, lost: LostWords) -> None:
        self._dating = dating
        self._tree = tree
        self._past = past
        self._lost = lost

    def readings(self, path: str, text: str) -> Iterator[Reading]:
        """Yields a reading of each passage that refers to code."""
        folder = "".join(path.rpartition("/")[:2])
        read = [(passage, Claims(passage.sentences, folder=folder)) for passage in passages(text)]
        read = [(passage, claims) for passage, claims in read if claims.may_refer_to_code]
        imagined = {path for _, claims in read for path in dead_paths.imagined(claims)}
        for passage, claims in read:
            reading = self._reading(passage, claims, imagined)
            if reading.checked or reading.failures or reading.gaps or reading.is_undated:
                yield reading

    def _reading(self, passage: Passage, claims: Claims, imagined: set[str]) -> Reading:
        """`imagined` are the paths that some part of the document makes up, and that the rest may go on using."""
        tree = self._tree
        anchors = kinds.find(claims, tree, within=(), supports=False)
        anchors += presence.anchors(claims, anchors, tree)
        holding = list(kinds.claimed(anchors, claims))

        age = self._dating.age(passage)
        suspects = Suspects(claims, anchors, tree, self._past, self._lost)
        once_true = [
            *self._deleted_places(age, claims, holding),
            *self._true_of(suspects.since(age), claims, with_supports=dead_names.may_rest_on_a_line(claims, anchors)),
            *(each for each in self._true_before(age, claims, suspects) if not _still_runs(each, anchors)),
        ]
        doubted = [each for each in dict.fromkeys(once_true) if each.anchor not in anchors]
        doubted = [each for each in doubted if not dead_names.runs_elsewhere(each, anchors, claims)]
        known = {each.mention for each in (*holding, *doubted)}
        gaps = unreadable.gaps(claims, anchors, tree)
        absences = [
            *dead_paths.never_there(claims, tree),
            *(() if gaps else dead_names.never_there(claims, anchors, tree)),
        ]
        absences = [each for each in absences if each.claimed.mention not in known]
        absences = [each for each in absences if each.claimed.mention.text not in imagined]
        outcome = outcome_of(doubted, claims, tree, absences=absences)
        failures = [each for each in outcome.failures if not dead_names.is_warned_of(each.claimed.mention)]

        checked = len(statements_in([*holding, *(each.claimed for each in failures if not each.is_unread)]))
        is_unexplained = any(paths.is_unmistakable(each) and each not in known for each in claims.paths)
        is_undated = is_unexplained and age == self._past.oldest_age and self._past.is_cut_off
        return Reading(passage, claims, failures, gaps, checked, is_undated)

    def _deleted_places(self, written: int, claims: Claims, holding: list[Claimed]) -> Iterator[Claimed]:
        """The paths and modules that a passage names and a commit deleted. `written` is the passage's age."""
        ever = self._past.with_deleted
        found_today = {each.mention for each in holding if each.anchor.kind in BY_NAME_ALONE}
        found = list(kinds.claimed(dict.fromkeys(modules.find(claims, ever)), claims))
        as_modules = {each.mention.text for each in found}
        places = kinds.claimed(dict.fromkeys(paths.find(claims, ever)), claims)
        for each in (*found, *(place for place in places if place.mention.text not in as_modules)):
            age = dead_paths.deletion_age(each.anchor.file, self._tree, self._past)
            if age is None or each.mention.text in claims.denied or dead_paths.is_route(each):
                continue
            if each.mention in found_today:  # It may have been written to mean that namesake.
                was_beside = bool(claims.folder) and each.anchor.file.startswith(claims.folder)
                is_dead = age < written and (was_beside or path_spellings.says_where(each.mention))
            elif each.anchor.kind == "module" and each.mention.sentence.fenced:
                is_dead = not dead_paths.went_with_its_package(each.anchor.file, self._tree)
            elif age < written:
                is_dead = True
            else:
                was_said = self._dating.said_before(each.mention.text, age)
                is_dead = dead_paths.is_meant(each, claims, self._tree, was_said=was_said)
            if is_dead:
                yield each

    def _true_before(self, age: int, claims: Claims, suspects: Suspects) -> Iterator[Claimed]:
        """What the passage says of things that had gone already by the commit of this age, which last changed it."""
        last_holders = suspects.last_holders(age)
        versions = {path: edit.before for path, edit in last_holders.items()}
        for each in self._true_of(versions, claims, with_supports=False):
            was_said = self._dating.said_before(each.mention.text, last_holders[each.anchor.file].age)
            if dead_names.is_meant(each, was_said=was_said):
                yield each

    def _true_of(self, versions: dict[str, str], claims: Claims, *, with_supports: bool) -> list[Claimed]:
        """What the passage says that was true of these old versions of files."""
        if not versions:
            return []
        earlier = self._past.reverted(versions)
        anchors = kinds.find(claims, earlier, within=versions, supports=with_supports)
        in_versions = [each for each in anchors if each.file in versions and each.kind not in BY_NAME_ALONE]
        found = kinds.claimed(in_versions, claims)
        found = (each for each in found if not dead_names.has_only_moved(each, claims, self._tree))
        return [each for each in found if dead_names.was_ours(each, claims, earlier, self._tree)]


def _still_runs(claimed: Claimed, anchors: list[Anchor]) -> bool:
    """Whether some package has a recipe which another had lost before the passage was written."""
    return any(each.kind == claimed.anchor.kind and each.name == claimed.anchor.name for each in anchors)

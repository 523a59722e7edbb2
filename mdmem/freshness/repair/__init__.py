"""The fixes of a memory's findings: the arguments of `update` that put it right, where that is certain.

`places.py`, `names.py` and `values.py` propose a correction of the memory's words. It is then tried out on a copy of
the text, and only one that passes becomes a fix. A wrong fix costs far more than none, so any doubt leaves none.
"""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from mdmem.core.model import FORMAT, Fix
from mdmem.freshness import kinds
from mdmem.freshness.anchors import DEFINITIONS, SUPPORTS, Anchor, Failure
from mdmem.freshness.claims.mentions import MOST_CHARS, Claims
from mdmem.freshness.code.trees import Tree
from mdmem.freshness.evidence import Investigator
from mdmem.freshness.failures import outcome_of
from mdmem.freshness.kinds.definitions import symbols
from mdmem.freshness.parsed_memory import ParsedMemory
from mdmem.freshness.repair import names, places, values
from mdmem.freshness.repair.corrections import Correction
from mdmem.freshness.repair.drafts import Draft, Splice
from mdmem.freshness.repair.matching import fix_of
from mdmem.freshness.snapshot import Snapshot
from mdmem.syntax import secrets

_MOST_TRIED = 20  # Of one memory's failures, since each trial reads the whole text again.


class Repairer:
    """Works out the fixes of one memory. `anchors` are those that it was checked by, and `failures` what came of it."""

    def __init__(
        self,
        memory: ParsedMemory,
        anchors: Sequence[Anchor],
        failures: Sequence[Failure],
        snapshot: Snapshot,
        tree: Tree,
    ) -> None:
        self._memory = memory
        self._draft = Draft.of(memory)
        self._anchors = anchors
        self._failures = failures
        self._tree = tree
        self._earlier = partial(snapshot.when_written, memory.record)

    def fixes(self, investigator: Investigator) -> dict[Failure, Fix]:
        """The fix of each failure that has one."""
        record = self._memory.record
        if record.locked or record.format > FORMAT or len(self._memory.document.content) > MOST_CHARS:
            return {}  # `update` would refuse it, or a part of it has not been read.
        draft = self._draft
        repairs: dict[Failure, list[Splice]] = {}
        for failure in self._failures[:_MOST_TRIED]:
            correction = self._proposed(failure, investigator)
            splices = draft.splices(correction.rewordings, self._memory.claims) if correction else None
            if correction and splices and self._puts_right(failure, correction, draft.after(splices)):
                repairs[failure] = splices

        fixes = {}
        for failure, splices in repairs.items():
            others = [splice for each in repairs.values() for splice in each if splice not in splices]
            fix = fix_of(draft, splices, others)
            if fix and not any(secrets.holds_one(str(words)) for words in fix.values()):
                fixes[failure] = fix
        return fixes

    def _proposed(self, failure: Failure, investigator: Investigator) -> Correction | None:
        now = investigator.certain_now(failure)
        if now is None or not failure.claimed.mention.sentence.is_understood:
            return None
        claims = self._memory.claims
        match failure.fault.kind:
            case "path-gone":
                if self._has_left(failure.claimed.anchor.file, now):
                    return None
                return places.moved_path(failure, now, claims, self._tree)
            case "symbol-moved" if "#" not in (failure.fault.now or ""):
                if failure.claimed.anchor in self._anchors and not investigator.was_once_true(failure):
                    return None  # History cannot show that it moved, so what is left may be a namesake.
                return places.moved_definition(failure, now, claims, self._tree)
            case "symbol-gone" | "symbol-moved":
                return names.renamed(failure, now, claims)
            case "command-gone":
                return names.renamed_recipe(failure, now, claims, self._tree)
            case "value-changed" | "version-changed":
                return values.restated(failure, now, claims, self._tree)
        return None

    def _has_left(self, file: str, new_place: str) -> bool:
        """Whether something that the memory names in a file is now defined elsewhere than in that file's new place."""
        named = [each for each in self._anchors if each.kind in DEFINITIONS and each.file == file]
        homes = [{place.source.path for place in symbols.locate(each, self._tree)} for each in named]
        return any(paths and new_place not in paths for paths in homes)

    def _puts_right(self, failure: Failure, correction: Correction, corrected: Draft) -> bool:
        """Whether the corrected text says what the code does, is rid of the failure, and has gained no other."""
        if any(map(secrets.holds_one, corrected.lines - self._draft.lines)):
            return False
        claims = corrected.claims()
        stated = next(kinds.claimed([correction.anchor], claims), None)
        if stated is None or kinds.check(stated, claims, self._tree):
            return False
        claimed = list(kinds.claimed(self._anchors, claims))
        outcome = outcome_of(
            claimed,
            claims,
            self._tree,
            earlier=self._earlier,
            ignored=self._memory.ignored,
            is_about_today=not self._memory.is_for_later,
        )
        if not all(self._is_another_old_failure(each, failure) for each in outcome.failures):
            return False
        dropped = set(self._anchors) - {each.anchor for each in claimed} - {failure.claimed.anchor}
        return self._are_made_up_for(dropped, claims)

    def _is_another_old_failure(self, remaining: Failure, repaired: Failure) -> bool:
        if (remaining.fault.kind, remaining.fault.reference) == (repaired.fault.kind, repaired.fault.reference):
            return False
        known = {(each.claimed.anchor, each.fault) for each in self._failures}
        if (remaining.claimed.anchor, remaining.fault) in known:
            return True
        # It may have gone unreported behind a more telling one.
        claims = self._memory.claims
        before = kinds.claimed([remaining.claimed.anchor], claims)
        return any(kinds.check(each, claims, self._tree, self._earlier) for each in before)

    def _are_made_up_for(self, dropped: set[Anchor], claims: Claims) -> bool:
        """Whether the corrected text gets a new anchor for each that it has dropped.

        If not, what the memory says of the old name, such as its value, is not true of the new one.
        """
        lost = Counter(kinds.KINDS[each.kind] for each in dropped if each.kind not in SUPPORTS)
        if not lost:
            return True
        found = kinds.find(claims, self._tree)
        return lost <= Counter(kinds.KINDS[each.kind] for each in found if each not in self._anchors)

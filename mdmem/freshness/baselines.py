"""What a memory's references are compared with: its anchors, and history for whatever was typed by hand."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from mdmem.folders import STORE
from mdmem.freshness import history, kinds
from mdmem.freshness.anchors import Anchor
from mdmem.freshness.claims.mentions import Claims
from mdmem.freshness.code.trees import MAX_FILE_BYTES
from mdmem.freshness.history import Origin
from mdmem.freshness.kinds import Claimed
from mdmem.freshness.survey import Survey
from mdmem.model import Record
from mdmem.store.document import Document

SEAL = "text:"


def seal_of(title: str, content: str, files: Iterable[str]) -> str:
    """An anchor that shows the text to be the one that was anchored, so that history need not be asked."""
    return SEAL + hashlib.sha256(" ".join([title, *content.split(), *files]).encode()).hexdigest()[:8]


class Subject:
    """A memory that is about to be anchored or examined."""

    def __init__(self, record: Record, document: Document) -> None:
        self.record = record
        self.document = document
        self.path = f"{STORE}/{record.ref}.md"

    @cached_property
    def claims(self) -> Claims:
        return Claims.of(self.record.title, self.document.content, self.record.files, self.document.content_line)

    @cached_property
    def seal(self) -> str:
        return seal_of(self.record.title, self.document.content, self.record.files)

    @cached_property
    def lines(self) -> list[str]:
        """The file's lines, from 1."""
        text = self.document.top + self.document.body
        return ["", *(line.strip() for line in text.split("\n"))]

    def header_line(self, containing: str) -> str | None:
        return next((line for line in self.lines[: self.document.content_line] if containing in line), None)


class Baseline(NamedTuple):
    """`missing`: it refers to code, with nothing to compare. `provisional`: the next commit may change this."""

    claimed: list[Claimed]
    missing: bool = False
    provisional: bool = False


class Baselines:
    def __init__(self, survey: Survey, subjects: Sequence[Subject]) -> None:
        self._survey = survey
        self._subjects = subjects

    def of(self, subject: Subject) -> Baseline:
        record, claims = subject.record, subject.claims
        recorded = filter(None, map(Anchor.parse, record.anchors or ()))
        claimed = list(kinds.claimed(recorded, claims))
        if subject.seal in (record.anchors or ()) or not claims.may_refer_to_code:
            return Baseline(claimed)
        has_baseline = record.anchors is not None
        if not has_baseline and record.git_hash and (then := self._survey.at(record.git_hash)):
            has_baseline, claimed = True, list(kinds.claimed(kinds.find(claims, then), claims))
        if has_baseline and _covers(claimed, claims):
            return Baseline(claimed)
        origins = self._typed_by_hand(subject)
        for commit in sorted({origin.commit for origin in origins.values() if not origin.cut_off}):
            tree, held = self._survey.at(commit), set(map(_reference, claimed))
            for each in kinds.claimed(kinds.find(claims, tree), claims) if tree else ():
                origin = origins.get(_line_of(subject, each))
                if origin and origin.commit == commit and _reference(each) not in held:
                    claimed.append(each)
        unsettled = {line for line in subject.lines if line and (line not in origins or origins[line].cut_off)}
        return Baseline(claimed, not has_baseline and self._has_references_on(subject, unsettled), bool(unsettled))

    def has_changed(self, subject: Subject, files: Iterable[str]) -> bool:
        """Whether one of these files has changed since the memory was written and its work committed."""
        working, record = self._survey.working, subject.record
        stamped = self._origins.get(subject.path, {}).get(subject.header_line(record.git_hash or "updated") or "")
        commits = [c for c in (record.git_hash, stamped and not stamped.cut_off and stamped.commit) if c]
        for file in filter(working.blob, files):
            earlier = [self._survey.objects.read(f"{commit}:./{file}", MAX_FILE_BYTES) for commit in commits]
            now = working.read(file).split()
            if all(version is None or version.split() != now for version in earlier):
                return True  # Also when there is no history to say otherwise.
        return False

    @cached_property
    def _origins(self) -> dict[str, dict[str, Origin]]:
        paths = [subject.path for subject in self._subjects if subject.record.scope == "project"]
        return history.line_origins(self._survey.git, paths if len(paths) <= 50 else [f"{STORE}/project"])

    def _typed_by_hand(self, subject: Subject) -> dict[str, Origin]:
        """The origins of the lines that mdmem cannot have seen when it last anchored the memory."""
        known = self._origins.get(subject.path, {})
        origins = {line: known[line] for line in subject.lines if line in known}
        if subject.record.anchors is None:
            return origins
        # An older line was there at the last confirm, which dropped its anchors on purpose.
        marks = [subject.header_line(mark) for mark in (SEAL, "anchors:", subject.record.git_hash) if mark]
        orders = [origins[mark].order if mark in origins else 1 for mark in marks if mark]
        return {line: origin for line, origin in origins.items() if origin.order >= max(orders, default=1)}

    def _has_references_on(self, subject: Subject, lines: set[str]) -> bool:
        claims = subject.claims
        if not lines:
            return False
        here = kinds.claimed(kinds.find(claims, self._survey.working), claims)
        absent = (Claimed(Anchor("path", m.text), m) for m in claims.paths if kinds.paths.is_unmistakable(m))
        return any(_line_of(subject, each) in lines for each in (*here, *absent))


def _covers(claimed: list[Claimed], claims: Claims) -> bool:
    """Whether everything that looks like a reference has an anchor, so that history could add nothing."""
    anchored = [each.mention for each in claimed]
    texts = " ".join(mention.text for mention in anchored)
    valued = {each.mention.sentence for each in claimed if each.anchor.kind in ("value", "version")}
    has_gap = (
        any(mention.text not in texts for mention in (*claims.paths, *claims.names))
        or any(mention not in anchored for mention in claims.commands if " " in mention.text)
        or any(
            s not in valued and s.line and re.search(r"(?<![\w:])\d|true|false|\"", s.text) for s in claims.sentences
        )
    )
    return not has_gap


def _line_of(subject: Subject, each: Claimed) -> str:
    number = each.mention.line
    return subject.lines[number] if number else subject.header_line(each.mention.text) or ""


def _reference(each: Claimed) -> tuple[str, str]:
    return each.anchor.kind, each.anchor.name or each.mention.text

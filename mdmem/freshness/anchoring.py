"""The anchors that a write records. They come from the working tree, since the work is rarely committed yet."""

from typing import NamedTuple

from mdmem.freshness import kinds
from mdmem.freshness.anchors import Anchor
from mdmem.freshness.baselines import SEAL, Baselines, Subject
from mdmem.freshness.claims.mentions import MOST_CHARS
from mdmem.freshness.survey import Survey
from mdmem.store import secrets

_MOST_BYTES = 32 * 1024  # Half of what a header may hold.


class Anchored(NamedTuple):
    """`anchors` is None to leave a memory without any."""

    anchors: list[str] | None
    notes: list[str]


def anew(survey: Survey, new: Subject, old: Subject | None) -> Anchored:
    """For new text, or text that has been confirmed. Names the anchors that this gives up."""
    found = kinds.find(new.claims, survey.working)
    earlier = [each.anchor for each in Baselines(survey, [old]).of(old).claimed] if old else []
    # An anchor whose words were rewritten, or that merely follows a move, is not given up.
    mentioned = kinds.claimed(earlier, new.claims)
    dropped = [each.anchor for each in mentioned if kinds.check(each, new.claims, survey.working)]
    notes = [f"No longer checked, because not true of the code now: {', '.join(map(str, dropped))}."] if dropped else []
    if old is None and (unknown := _unknown_paths(found, new)):
        notes.append(f"Not found in the project, so not checked: {', '.join(unknown[:5])}.")
    return _sealed(found, new, notes)


def extended(survey: Survey, new: Subject, old: Subject) -> Anchored:
    """For a partial edit: what the text still says keeps its anchors, so that no warning is cleared by the way."""
    baseline = Baselines(survey, [old]).of(old)
    if baseline.missing:
        return Anchored(None, [])
    fresh = kinds.find(new.claims, survey.working)
    replacements = {(anchor.kind, anchor.name) for anchor in fresh if anchor.name} | {anchor[:3] for anchor in fresh}
    kept = [
        each.anchor
        for each in kinds.claimed([each.anchor for each in baseline.claimed], new.claims)
        if replacements.isdisjoint([(each.anchor.kind, each.anchor.name), each.anchor[:3]])
        or kinds.check(each, new.claims, survey.working)
    ]
    return _sealed([*kept, *fresh], new, []) if kept or fresh or old.record.anchors is not None else Anchored(None, [])


def _unknown_paths(found: list[Anchor], subject: Subject) -> list[str]:
    """A typo would otherwise leave a memory fresh for ever. A remote's name only looks like a path."""
    anchored = {each.mention for each in kinds.claimed(found, subject.claims)}
    named = (m.text for m in subject.claims.paths if m not in anchored and kinds.paths.is_unmistakable(m))
    paths = (path for path in dict.fromkeys(named) if "/" in path and not path.endswith(".git"))
    return [path for path in paths if not any(path in anchor.file for anchor in found)]


def _sealed(anchors: list[Anchor], subject: Subject, notes: list[str]) -> Anchored:
    foreign = [each for each in subject.record.anchors or () if each.partition(":")[0] not in (*kinds.KINDS, SEAL[:-1])]
    # A value is copied from the code only where the text states it, but that text may have been stored unmasked.
    texts = [text for text in dict.fromkeys(map(str, anchors)) if text.isprintable() and not secrets.holds_one(text)]
    room = _MOST_BYTES
    fitting = [text for text in texts if (room := room - len(text.encode()) - 10) > 0]
    if len(fitting) < len(texts):
        notes = [*notes, f"Only its first {len(fitting)} references are checked. Split it into smaller memories."]
    elif fitting and len(subject.document.content) > MOST_CHARS:
        notes = [*notes, f"Only its first {MOST_CHARS:,} characters are checked. Split it into smaller memories."]
    return Anchored(sorted({*fitting, *foreign, *([subject.seal] if fitting else [])}), notes)

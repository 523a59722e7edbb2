"""The one line among a memory's anchors that is meant for mdmem rather than for a reader.

    text:3fa9c1d2 checked=3 src/cli.rb#=~redis,6.2 #start=Arc takes:src/walk.rs#scan=3

It has a digest of the text that was anchored, so that a later edit by hand can be told. Then comes the number of
statements that are checked, and then the anchors that mean little to a person. Those leave out the kind if it is
`support`, and the file if it is the same as before.
"""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from mdmem.core.model import Record
from mdmem.freshness.anchors import FINGERPRINT, SEEN, SETTLED, SUPPORT, Anchor

KINDS = (SUPPORT, "takes", "gives", SEEN, SETTLED)  # The kinds of anchor that are kept in this line.

_START = f"{FINGERPRINT}:"
_COUNT = "checked="
_SPACE = "%20"


class Fingerprint(NamedTuple):
    """The parsed `text:` line of a memory's anchors: a digest of the anchored text, a count, and further anchors.

    `checked` is the number of statements that are checked. It is None where the anchors do not account for the whole
    text, so that a check must read it.
    """

    digest: str
    checked: int | None = None
    anchors: Sequence[Anchor] = ()

    def __str__(self) -> str:
        words = [_START + self.digest]
        if self.checked is not None:
            words.append(f"{_COUNT}{self.checked}")
        file = ""
        for anchor in sorted(self.anchors, key=lambda anchor: (anchor.file, anchor.kind != SUPPORT, anchor)):
            word = str(anchor).replace(" ", _SPACE)
            if anchor.kind == SUPPORT and anchor.file == file:
                word = word[word.index("#") :]
            elif anchor.kind == SUPPORT and ":" not in anchor.file:
                word = word.removeprefix(f"{SUPPORT}:")
            words.append(word)
            file = anchor.file
        return " ".join(words)

    @classmethod
    def parse(cls, line: str) -> "Fingerprint":
        """Reads a `text:...` line of a memory's anchors. A part that makes no sense is passed over."""
        digest, *words = line.removeprefix(_START).split(" ")
        checked = None
        anchors: list[Anchor] = []
        for word in words:
            count = word.removeprefix(_COUNT)
            if word.startswith(_COUNT) and count.isascii() and count.isdigit() and len(count) < 9:
                checked = int(count)
                continue
            anchor = _unpacked(word.replace(_SPACE, " "), anchors[-1].file if anchors else "")
            if anchor:
                anchors.append(anchor)
        return cls(digest, checked, anchors)


def is_one(line: str) -> bool:
    """Whether a line under `anchors` is a fingerprint."""
    return line.startswith(_START)


def all_of(record: Record) -> list[Fingerprint]:
    """A memory's fingerprints. It has one at most, unless git has merged two versions of it."""
    return [Fingerprint.parse(line) for line in record.anchors or () if is_one(line)]


def digest_of(title: str, content: str, files: Iterable[str]) -> str:
    """A short hash of a memory's title, text and `files` list. Rewrapping the text does not change it."""
    return hashlib.sha256(" ".join([title, *content.split(), *files]).encode()).hexdigest()[:8]


def _unpacked(word: str, previous_file: str) -> Anchor | None:
    place, _, rest = word.partition("#")
    if ":" in place:
        return Anchor.parse(word)
    if place:
        return Anchor.parse(f"{SUPPORT}:{word}")
    anchor = Anchor.parse(f"{SUPPORT}:same#{rest}")
    return anchor._replace(file=previous_file) if anchor and previous_file else None

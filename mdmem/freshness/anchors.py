"""Anchors, and the interface of each kind of them.

An anchor is one checkable claim, written `kind:file`, `kind:file#name` or `kind:file#name=value`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from mdmem.core.model import FindingKind, Record
from mdmem.core.regex import lazy_regex

if TYPE_CHECKING:  # These are slow to import, and reading a header's anchors takes none of them.
    from mdmem.freshness.claims.mentions import Claims, Mention
    from mdmem.freshness.code.source import Source
    from mdmem.freshness.code.trees import Tree

BY_NAME_ALONE = ("path", "module")  # The kinds that hold while a file exists, whatever is in it.
DEFINITIONS = ("symbol", "defined")  # The kinds that hold while something is defined.
RECIPES = ("task", "recipe")  # The kinds that hold while a task runner has a recipe.
FINGERPRINT = "text"  # See `fingerprint.py`.
SEEN = "seen"  # The kind that names a version of a file. See `changes/seen.py`.
SETTLED = "settled"  # The kind that names the lines of an edit which a correction was about. See `changes/settled.py`.
SUPPORT = "support"  # The kind for terms that a sentence shares with a line of code.
SUPPORTS = (SUPPORT, "quote", "words")  # Only earlier versions write the last two.
TITLE = "title"  # The kind for a number that only the title still has. See `titles.py`.
UNREAD = "unread"  # The kind that marks a file which could not be read when the text was anchored.
# The names of `kinds.KINDS`, for those who need not import their checks.
CHECKED = frozenset(
    """path module symbol defined name env value equals param takes gives items count dep version requires key matrix
    task recipe runs program command subcommand subcommands flag option support quote words""".split()  # noqa: SIM905
)

_FORM = lazy_regex(r"(?P<kind>[a-z]+):(?P<file>[^#]+)(?:#(?P<name>[^=]*)(?:=(?P<value>.*))?)?")


class Anchor(NamedTuple):
    """Something that a text says about the code, and the file in which that was found to be so."""

    kind: str
    file: str
    name: str = ""
    value: str = ""

    def __str__(self) -> str:
        file = self.file.replace("%", "%25").replace("#", "%23")
        text = f"{self.kind}:{file}"
        if self.name or self.value:
            text += f"#{self.name}"
        if self.value:
            text += f"={self.value}"
        return text

    @classmethod
    def parse(cls, text: str) -> "Anchor | None":
        """Reads a line such as `symbol:auth.py#login` as an anchor. Returns None if it is not in that form."""
        match = _FORM.fullmatch(text)
        if match is None:
            return None
        kind, file, name, value = match.groups("")
        return cls(kind, file.replace("%23", "#").replace("%25", "%"), name, value)


def anchored_files(record: Record) -> set[str]:
    """The files, folders and globs that a memory's anchors name."""
    anchors = filter(None, map(Anchor.parse, record.anchors or ()))
    return {anchor.file for anchor in anchors if anchor.kind not in (FINGERPRINT, UNREAD)}


def unread_files(record: Record) -> list[str]:
    """The files that could not be read when a memory was anchored."""
    anchors = filter(None, map(Anchor.parse, record.anchors or ()))
    return [anchor.file for anchor in anchors if anchor.kind == UNREAD]


class Claimed(NamedTuple):
    """An anchor, and the words in the text that it stands for."""

    anchor: Anchor
    mention: "Mention"


class Fault(NamedTuple):
    """What is wrong with an anchor that the code no longer bears out.

    `reference` is the name, path or command concerned, as a person would put it under `ignore`. `now` is its new value
    or place, where there is one. `file` is where the fault was seen, if that is not the anchor's own file.
    """

    kind: FindingKind
    reference: str
    detail: str
    now: str | None = None
    file: str | None = None


class Failure(NamedTuple):
    """Something that a text says, and what is wrong with it."""

    claimed: Claimed
    fault: Fault

    @property
    def is_unread(self) -> bool:
        """Whether the anchor could not be checked, rather than failed."""
        return self.fault.kind == "code-unreadable"

    @property
    def path(self) -> str:
        """The file, folder or glob in which the fault was seen."""
        return self.fault.file or self.claimed.anchor.file


@dataclass(frozen=True)
class Kind:
    """How one kind of anchor is checked.

    `claim` finds where a text still says what an anchor records, and `check` whether a tree still bears that out.
    `holds_in` asks the same of one version of the anchor's own file. It is the quick test, after which `check` is
    skipped, and it finds the commit that broke the anchor.
    """

    claim: "Callable[[Anchor, Claims], Mention | None]"
    check: "Callable[[Anchor, Mention, Claims, Tree], Fault | None]"
    holds_in: "Callable[[Anchor, Source], bool]"

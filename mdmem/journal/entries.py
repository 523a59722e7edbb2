"""A journal entry, which is one thing that was said or done, and its form in a journal file."""

import re
import time
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, cast

from mdmem.syntax.tool_calls import FAILED

MessageRole = Literal["user", "agent", "note"]
Role = Literal[MessageRole, "command", "edit"]

MESSAGES: tuple[MessageRole, ...] = ("user", "agent", "note")

# Such as "## 2026-05-04T09:12:40+02:00 command exit=2 host=codex id=3fa9c1d2".
_HEADING = (
    r"(?m)## (?<![^\n]## )"  # As `^## `, which would be tried at every character.
    r"(?P<time>\d{4}-\d\d-\d\dT[\d:.+Z-]+) (?P<role>[a-z]+)(?P<attributes>(?: [a-z]+=\S+)*)[ \t]*\r?$"
)
# The start of a line of text that could pass for a heading, such as "## 2026-05-04T", after any backslashes.
_LIKE_A_HEADING = r"\\*## \d{4}-\d\d-\d\dT"
_NUMBER = r"-?[0-9]{1,12}"
_SHORT_ID_CHARS = 8


class Entry(NamedTuple):
    """One message, command or set of edited files in a session.

    A command's text is its line and, if it failed, a blank line and the start of its output. An edit's text has
    one path a line.
    """

    time: str  # ISO, with its offset.
    role: Role
    text: str
    exit_code: int | None = None
    host: str = ""
    imported: bool = False  # Whether it came from a transcript, rather than from a hook.
    id: str = ""  # Its file's day and its short id, as in "2026-05-04-3fa9c1d2". It never changes.
    worktree: str = ""  # Where it happened, as `files.worktree_id` gives it. Empty for the main checkout.
    branch: str = ""  # What was checked out there, if that is known.
    ms: int = 0  # The milliseconds of its time, which place it among what hooks did in the same second.

    @property
    def short_id(self) -> str:
        """The eight hex digits of the id that are written in the file."""
        return self.id[-_SHORT_ID_CHARS:]

    @property
    def ref(self) -> str:
        """The name by which `mdmem get` opens the entry."""
        return f"journal/{self.id}"

    @property
    def command(self) -> str:
        """The command line of a command's entry."""
        line, _, _ = self.text.partition("\n\n")
        return line

    @property
    def failure(self) -> str:
        """The start of what a failed command printed, or else nothing."""
        _, _, output = self.text.partition("\n\n")
        return output


class ParsedEntry(NamedTuple):
    """An entry, and the offsets in its file's text of what follows its heading."""

    entry: Entry
    start: int
    end: int


def timestamp(seconds: float | None = None) -> str:
    """Formats seconds since the epoch, by default now, as in `2026-05-04T09:12:40+02:00`.

    The time is local, so that an entry's day is the user's own.
    """
    text = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(seconds))
    return f"{text[:-2]}:{text[-2:]}"  # From +0200 to +02:00.


def now() -> tuple[str, int]:
    """The present time as a `timestamp`, and its milliseconds."""
    seconds, ms = divmod(time.time_ns() // 10**6, 1000)
    return timestamp(seconds), ms


def outcome(exit_code: int) -> str:
    """How a command ended, in words such as `exit 2`."""
    return "failed with no exit code" if exit_code == FAILED else f"exit {exit_code}"


def written(entry: Entry) -> str:
    """The Markdown that stands for an entry in a journal file."""
    heading = f"## {entry.time} {entry.role}"
    if entry.exit_code is not None:
        heading += f" exit={entry.exit_code}"
    if entry.host:
        heading += f" host={entry.host}"
    if entry.imported:
        heading += " imported=yes"
    if entry.worktree:
        heading += f" worktree={entry.worktree}"
    if entry.branch:
        heading += f" branch={'_'.join(entry.branch.split())}"  # Git allows Unicode's other spaces in a name.
    if entry.ms:
        heading += f" ms={entry.ms}"
    if entry.id:
        heading += f" id={entry.short_id}"
    # The first line end closes a line that a crash cut short.
    return f"\n{heading}\n\n{_escaped(entry.text)}\n"


def with_mended_line_ends(text: str) -> str:
    """The text of a journal file, mended if an editor has saved it with CR alone for its line ends.

    What was appended since begins with LF. A CR after that is part of an entry, as in a progress bar.
    """
    converted, line_feed, rest = text.partition("\n")
    if "\r" not in converted[:-1]:
        return text
    return converted.replace("\r", "\n") + line_feed + rest


def parsed(text: str, day: str) -> Iterator[ParsedEntry]:
    """The entries in the text of a journal file, whose name begins with `day`."""
    headings = list(re.finditer(_HEADING, text))
    for number, heading in enumerate(headings, start=1):
        start = heading.end()
        is_last = number == len(headings)
        end = len(text) if is_last else headings[number].start()
        attributes = dict(pair.split("=", 1) for pair in heading["attributes"].split())
        short_id = attributes.get("id") or f"{number:08x}"
        entry = Entry(
            time=heading["time"],
            role=cast(Role, heading["role"]),  # One written by hand or by a later version is kept as it is.
            text=_unescaped(text[start:end].strip("\r\n")),
            exit_code=_number(attributes.get("exit", "")),
            host=attributes.get("host", ""),
            imported="imported" in attributes,
            id=f"{day}-{short_id}",
            worktree=attributes.get("worktree", ""),
            branch=attributes.get("branch", ""),
            ms=_number(attributes.get("ms", "")) or 0,
        )
        yield ParsedEntry(entry, start, end)


def times_and_texts(text: str) -> tuple[list[str], list[str]]:
    """The times and the raw texts of the entries that `parsed` would give. It is much quicker."""
    pieces = re.split(_HEADING, text)  # Each heading's three groups, and then its text.
    return pieces[1::4], pieces[4::4]


def without_branches(text: str, is_unwanted: Callable[[str], bool]) -> str:
    """The text of a journal file, in whose headings the unwanted names of branches are left out."""

    def cleaned(heading: re.Match[str]) -> str:
        return re.sub(r" branch=(\S+)", lambda found: "" if is_unwanted(found[1]) else found[0], heading[0])

    return re.sub(_HEADING, cleaned, text)


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch(_NUMBER, text) else None


def _escaped(text: str) -> str:
    """The text with a backslash before each line that could pass for a heading."""
    if "## " not in text:  # Spares a hook compiling the pattern.
        return text
    return re.sub(f"(?m)^(?={_LIKE_A_HEADING})", r"\\", text)


def _unescaped(text: str) -> str:
    return re.sub(rf"(?m)^\\(?={_LIKE_A_HEADING})", "", text)

"""One thing that was said or done, and its form in a journal file."""

import re
import time
from collections.abc import Iterator
from typing import NamedTuple

MESSAGES = ("user", "agent", "note")
ROLES = (*MESSAGES, "command", "edit")

_HEADING = r"(?m)^## (\d{4}-\d\d-\d\dT[\d:.+Z-]+) ([a-z]+)((?: [a-z]+=\S+)*)[ \t]*\r?$"
_LIKE_A_HEADING = r"\\*## \d{4}-\d\d-\d\dT"


class Entry(NamedTuple):
    """`time` is ISO, with its offset. A command's text is its line, then a blank line and how its failure began.

    `id` is eight hex digits in a file; once read, it has the file's day in front, and names the entry for good.
    """

    time: str
    role: str
    text: str
    exit_code: int | None = None
    host: str = ""
    imported: bool = False
    id: str = ""

    @property
    def ref(self) -> str:
        return f"journal/{self.id}"

    @property
    def command(self) -> str:
        return self.text.partition("\n\n")[0]

    @property
    def failure(self) -> str:
        return self.text.partition("\n\n")[2]


def timestamp(seconds: float | None = None) -> str:
    """In local time, so that an entry's day is the one that the user remembers."""
    text = time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(seconds))
    return f"{text[:-2]}:{text[-2:]}"


def written(entry: Entry) -> str:
    """Text that could pass for a heading gets a backslash. The first line end closes a line that a crash cut short."""
    facts = {"exit": entry.exit_code, "host": entry.host, "imported": "yes" * entry.imported, "id": entry.id[-8:]}
    heading = " ".join([entry.time, entry.role, *(f"{k}={v}" for k, v in facts.items() if v not in (None, ""))])
    text = re.sub(f"(?m)^(?={_LIKE_A_HEADING})", r"\\", entry.text) if "## " in entry.text else entry.text
    return f"\n## {heading}\n\n{text}\n"


def parsed(text: str, day: str) -> Iterator[tuple[Entry, int, int]]:
    """Each entry, and the span of its text in the file's."""
    headings = list(re.finditer(_HEADING, text))
    for number, heading in enumerate(headings, 1):
        facts = dict(fact.split("=", 1) for fact in heading[3].split())
        start, end = heading.end(), headings[number].start() if number < len(headings) else len(text)
        body = re.sub(rf"(?m)^\\(?={_LIKE_A_HEADING})", "", text[start:end].strip("\r\n"))
        code = int(facts["exit"]) if re.fullmatch(r"-?[0-9]{1,12}", facts.get("exit", "")) else None
        name = f"{day}-{facts.get('id') or f'{number:08x}'}"
        yield Entry(heading[1], heading[2], body, code, facts.get("host", ""), "imported" in facts, name), start, end

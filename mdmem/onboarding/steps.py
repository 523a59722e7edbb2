"""What `mdmem init` finds and offers, and how it names files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from mdmem.core.errors import MdmemError
from mdmem.core.model import Problem
from mdmem.core.refs import Scope
from mdmem.core.text import one_line

Topic = Literal["hosts", "instructions", "notes", "transcripts"]
Outcome = Literal["done", "offered", "unchanged", "skipped", "failed"]

_MOST_PROBLEMS = 3


@dataclass(frozen=True)
class Step:
    """One thing that was looked at, such as a host or a folder of notes, and what came of it.

    Only one that is `done` wrote anything. One that is `offered` would have, if the user had agreed. `lines` say it all
    in words. `count` is of the files, memories or conversations that were or would be written, or of stale lines.
    `scope` is where notes go.
    """

    topic: Topic
    name: str
    outcome: Outcome
    lines: list[str]
    count: int = 0
    paths: list[Path] = field(default_factory=list)
    error: MdmemError | None = None
    scope: Scope | None = None


class Offer(NamedTuple):
    """A change that waits for the user's answer to a `question`. `accept` makes it, and gives the step as it then is.

    One that `is_advised` is what a bare Enter agrees to.
    """

    step: Step
    question: str
    accept: Callable[[], Step]
    is_advised: bool = True


def failed(topic: Topic, name: str, error: MdmemError, doing: str) -> Step:
    """The step for something that could not be done. `doing` is as in "connect Codex"."""
    return Step(topic, name, "failed", [f"Could not {doing}: {one_line(str(error), 600)}"], error=error)


def short_path(path: Path, root: Path | None) -> str:
    """A path as the user would write it: from the project's root, or else from `~`."""
    if root and path.is_relative_to(root):
        return one_line(str(path.relative_to(root)), 200)
    if path.is_relative_to(Path.home()):
        return one_line(str("~" / path.relative_to(Path.home())), 200)
    return one_line(str(path), 200)


def problem_lines(problems: Iterable[Problem], root: Path | None) -> list[str]:
    """A line for each of the first few files that could not be read, and one that counts the rest."""
    lines = [f"Could not read {short_path(each.path, root)}: {one_line(each.detail, 200)}" for each in problems]
    if len(lines) > _MOST_PROBLEMS:
        return [*lines[:_MOST_PROBLEMS], f"Could not read {len(lines) - _MOST_PROBLEMS:,} more."]
    return lines

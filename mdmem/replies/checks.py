"""The replies to `check`, of memories or of a document's passages."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from mdmem.core.fixes import Wording, as_command
from mdmem.core.model import LEVELS, Finding
from mdmem.core.refs import LOCAL_IS_SHARED
from mdmem.core.reports import Checked, CheckedFile, CheckReport
from mdmem.core.text import count, one_line
from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.replies.changes import diff_lines
from mdmem.replies.rows import MOST_FINDINGS, finding_lines, shown_ref
from mdmem.replies.sizes import UNBOUNDED, cap, fitting
from mdmem.replies.tallies import breakdown

_ADVICE = (
    (
        ("broken",),
        "Correct each broken one with update, or archive it with delete. Confirm one only if its finding is mistaken.",
    ),
    (("changed", "old"), "Correct each changed or old one with update, confirm it if it still holds, or archive it."),
)
_WHY_NO_FIX = "A fix is shown only where swapping words is sure to make the text right. Correct the others yourself."
_COMMANDS = (
    "The commands are `mdmem edit SLUG`, `mdmem delete SLUG` and `mdmem update SLUG --confirm`. "
    "`mdmem review` goes through them one by one."
)


def check_summary(result: CheckReport) -> str:
    """A check in one line, as in `Checked 8 memories at 4f0c2d91ab: 1 broken, 7 fresh.`"""
    if result.passages:
        text = f"Checked {count(len(result.passages), 'passage')}"
    else:
        text = f"Checked {count(len(result.memories), 'memory')}"
    if result.head:
        text += f" at {result.head[:10]}"
    levels = Counter(checked.freshness for checked in result.checked)
    if levels:
        text += f": {breakdown(levels, LEVELS)}"
    unchecked = sum(each.freshness == "fresh" and not each.checked for each in result.checked)
    if unchecked:
        text += f". Of the fresh, {unchecked} had nothing that could be checked against the code"
    edited = sum(bool(memory.changes) for memory in result.memories)
    if edited:
        text += f". The code of {edited} was edited"
    if result.already_broken:
        text += f". Left out {count(result.already_broken, 'memory')} broken before this change"
    return f"{text}."


def check_report(result: CheckReport, size: int = UNBOUNDED, wording: Wording = as_command) -> str:
    """The memories that are in doubt, the worst first; then the store's problems and possible duplicates."""
    listed = result.memories
    if len(listed) != 1:  # The only memory is listed even if it is fresh.
        listed = [memory for memory in listed if memory.freshness != "fresh" or memory.changes]
    unreadable = {problem.path for problem in result.problems if problem.unreadable}
    listed = [memory for memory in listed if memory.path not in unreadable]  # Its problem says the same.
    worst_first = sorted(listed, key=lambda memory: LEVELS.index(memory.freshness))

    items = [_with_evidence(memory, cap(MOST_FINDINGS, size), wording) for memory in worst_first]
    unknown = Counter(memory.changes_unknown for memory in result.memories if memory.changes_unknown)
    for reason, number in unknown.items():
        items.append(one_line(f"Cannot tell what has changed for {count(number, 'memory')}: {reason}.", 600))
    items += [one_line(str(problem), 600) for problem in result.problems]
    items += [one_line(f"Possible duplicates: {', '.join(group)}", 600) for group in result.duplicates]
    shown = fitting(items, size)

    lines = [check_summary(result), *shown]
    if len(shown) < len(items):
        lines.append(f"{len(items) - len(shown)} more not shown: check one scope or slug, or run `mdmem check`.")
    advice = [advice for levels, advice in _ADVICE if any(memory.freshness in levels for memory in listed)]
    lines += advice
    if advice and wording is as_command:
        broken = [each for memory in listed for each in memory.findings if LEVEL_OF[each.kind] == "broken"]
        if any(finding.now and not finding.fix for finding in broken):
            lines.append(_WHY_NO_FIX)
        lines.append(_COMMANDS)
    if any(memory.scope == "local" and memory.freshness == "broken" for memory in listed):
        lines.append(LOCAL_IS_SHARED)
    return "\n".join(lines)


def checked_passages(result: CheckReport, *, naming_files: bool = False) -> str:
    """Formats the result of checking Markdown documents against the code.

    Each finding starts with `file:line:`, as a compiler's errors do, so that an editor can jump to it. With
    `naming_files`, the files that were read are listed first.
    """
    if not (result.files or result.problems):
        return "Found no agent instruction files, such as AGENTS.md, CLAUDE.md or a rules folder. Nothing was checked."
    lines = [_files_read(result.files)] if naming_files and result.files else []
    lines += [one_line(str(replace(problem, path=_from_here(problem.path))), 600) for problem in result.problems]
    lacks_history = False
    for passage in result.passages:
        for finding in passage.findings:
            if finding.kind == "no-baseline":
                lacks_history = True
            else:
                lines += _located_lines(passage.path, finding)
    lines.append(check_summary(result) if result.passages else "Found no passage with anything to check or report.")
    if lacks_history:
        lines.append("This clone's history is too short to date the unknown ones: run `git fetch --unshallow`.")
    return "\n".join(lines)


def _with_evidence(memory: Checked, most_findings: int | None, wording: Wording) -> str:
    heading = f"{shown_ref(memory)}: {memory.freshness}"
    if memory.commits_behind:
        heading += f" (written {count(memory.commits_behind, 'commit')} ago)"
    lines = [heading, *finding_lines(memory, most_findings, wording, quoting=True)]
    if memory.changes:
        lines.append(f"  ~ its code was edited; its title is: {one_line(memory.title, 200)}")
        lines += [f"    {line}" for line in diff_lines(memory.changes)]
    return "\n".join(lines)


def _files_read(files: list[CheckedFile]) -> str:
    lines = [f"Read {count(len(files), 'file')}:"]
    for file in files:
        line = str(_from_here(file.path))
        if file.twins:
            line += f" (also as {', '.join(str(_from_here(twin)) for twin in file.twins)})"
        if file.ignored:
            line += ", skipped as its comment asks"
        lines.append(f"  {one_line(line, 600)}")
    return "\n".join(lines)


def _from_here(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def _located_lines(path: Path, finding: Finding) -> list[str]:
    lines = [f"{_from_here(path)}:{finding.line}: {LEVEL_OF[finding.kind]}: {one_line(finding.detail, 400)}"]
    if finding.said:
        lines.append(f"    {finding.said}")
    return lines

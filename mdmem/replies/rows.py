"""Formatting a memory or a journal entry as a short item of a list, such as a search's results."""

from collections.abc import Sequence

from mdmem.core.fixes import Wording, as_command
from mdmem.core.refs import branch_label
from mdmem.core.results import Episode, Hit, Judged, Summary
from mdmem.core.text import one_line
from mdmem.journal.entries import outcome

HIDDEN_STATES = ("archived", "superseded", "scheduled")  # Expiry shows as freshness.
MOST_FINDINGS = 12  # Of one memory, in a bounded reply.
_MOST_FINDINGS_IN_A_ROW = 3
_MOST_REFS_IN_A_LINE = 10
_MOST_CALL_CHARS = 1200  # A call cannot be cut, so a longer one is left out.


def shown_ref(memory: Judged) -> str:
    """A memory's `scope/slug`, safe to print: a file's name may hold anything."""
    return one_line(memory.ref, 600)


def some_refs(refs: Sequence[str]) -> str:
    """The first few of a list of references on one line, with a count of the rest."""
    line = ", ".join(one_line(ref, 150) for ref in refs[:_MOST_REFS_IN_A_LINE])
    left_out = len(refs) - _MOST_REFS_IN_A_LINE
    return f"{line} and {left_out} more" if left_out > 0 else line


def row(memory: Summary) -> str:
    """A memory in one line, as in `project/queue: We use Kafka (BROKEN, 2026-05-04, #infra)`."""
    facts = []
    if memory.freshness != "fresh":
        facts.append(memory.freshness.upper())
    if memory.state in HIDDEN_STATES:
        facts.append(memory.state)
    if memory.type != "context":
        facts.append(memory.type)
    if memory.updated:
        facts.append(str(memory.updated))
    facts += [f"#{tag}" for tag in memory.tags]

    line = f"{shown_ref(memory)}: {one_line(memory.title, 200)}{branch_label(memory.branch)}"
    if facts:
        line += f" ({one_line(', '.join(facts), 160)})"
    return line


def row_with_snippet(memory: Summary, snippet: str, label: str = "", wording: Wording = as_command) -> str:
    """A memory's row with any label in brackets, and below it a snippet of its text and its first findings."""
    first_line = row(memory)
    if label:
        first_line += f" [{one_line(label, 300)}]"
    lines = [first_line]
    if snippet:
        lines.append(f"  {snippet}")
    lines += finding_lines(memory, _MOST_FINDINGS_IN_A_ROW, wording)
    if isinstance(memory, Hit) and memory.edited and memory.freshness != "broken":
        lines.append(f"  ~ {memory.edited}")
    return "\n".join(lines)


def condition(memory: Summary) -> str:
    """Says in a phrase whether a memory can be relied on: its freshness, then the first thing found wrong with it.

    An archived, superseded or scheduled memory has that word in front, as in `archived, fresh`.
    """
    text: str = memory.freshness
    if memory.state in HIDDEN_STATES:
        text = f"{memory.state}, {text}"
    if memory.findings:
        text += f": {memory.findings[0].detail}"
    return text


def finding_lines(memory: Judged, most: int | None, wording: Wording, *, quoting: bool = False) -> list[str]:
    """Formats up to `most` of a memory's findings (signs that it is out of date), each as a line starting with `!`.

    `quoting` adds the sentence of the memory that each is about. `wording` makes a ready call of any fix.
    """
    shown = memory.findings[:most]
    lines = []
    for finding in shown:
        lines.append(f"  ! {one_line(finding.detail, 400)}")
        is_in_header = finding.line is None  # A reader who sees the text to be right would not look there.
        if finding.said and (quoting or is_in_header):
            speaker = "its title" if is_in_header and finding.said == memory.title else "it"
            lines.append(f"    {speaker} says: {finding.said}")
        if finding.fix:
            call = wording(memory.ref, finding.fix)
            if len(call) > _MOST_CALL_CHARS:
                call = "too long to show; `mdmem review` applies it"
            line = f"    fix: {call}"
            if line not in lines:  # One fix may clear several findings.
                lines.append(line)
    left_out = len(memory.findings) - len(shown)
    if left_out:
        lines.append(f"  ! and {left_out} more")
    return lines


def episode_row(episode: Episode) -> str:
    """A journal entry in one line: its reference, role, time and session."""
    role = episode.role
    if episode.exit_code is not None:
        role += f", {outcome(episode.exit_code)}"
    return one_line(f"{episode.ref}: {role}, {episode.time:%Y-%m-%d %H:%M} (session {episode.session[:13]})", 300)

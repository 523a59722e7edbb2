"""Results as compact Markdown, for models and for people. Each hit or row starts with `scope/slug`."""

import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from mdmem.freshness.verdicts import LEVEL_OF
from mdmem.model import LEVELS, CheckReport, Judged, Listing, Memory, Overview, SearchResult, Summary, Written
from mdmem.store.scalars import inline
from mdmem.text import count, one_line, printable

UNBOUNDED = sys.maxsize
_FOOTER_ROOM = 1500


def memory(found: Memory, size: int = UNBOUNDED) -> str:
    details: dict[str, object] = {
        **{key: getattr(found, key) for key in ("type", "status", "importance", "created", "updated", "expires")},
        **{key: ", ".join(getattr(found, key)) for key in ("tags", "related", "entities", "files")},
        "locked": found.locked and "true",
        **{key: value if isinstance(value, str) else inline(value) for key, value in found.fields.items()},
    }
    facts = "; ".join(f"{key}: {value}" for key, value in details.items() if value)
    head = "\n".join(
        [
            f"{_ref(found)}: {one_line(found.title, 500)}",
            f"{one_line(facts, size // 8)}; revision: {found.revision}",
            f"freshness: {found.freshness}",
            *_findings(found, None if size == UNBOUNDED else 12),
        ]
    )
    text = printable(found.content)
    room = size - len(head.encode()) - _FOOTER_ROOM
    if len(text.encode()) > room:
        shown = text.encode()[:room].decode(errors="ignore")
        rest = f"Cut after {len(shown):,} of {len(text):,} characters. Read the rest in {printable(str(found.path))}"
        text = f"{shown}\n\n[{rest}]"
    return f"{head}\n\n{text}".rstrip()


def written(result: Written) -> str:
    if result.outcome == "deleted":
        return "\n".join([f"Deleted {_ref(result)}.", *_notes(result.notes)])
    line = f"{result.outcome.capitalize()} {_ref(result)} (revision {result.revision})."
    doubts = [f"freshness: {result.freshness}", *_findings(result, 12)] if result.freshness != "fresh" else []
    return "\n".join([line, *_notes(result.notes), *doubts])


def hits(result: SearchResult, offset: int = 0, size: int = UNBOUNDED) -> str:
    entries = [
        "\n".join([f"{_row(hit)}", *([f"  {hit.snippet}"] if hit.snippet else []), *_findings(hit, 3)])
        for hit in result.results
    ]
    return _page(entries, result.total, offset, result.notes, size, "No memories match.")


def rows(result: Listing, offset: int = 0, size: int = UNBOUNDED) -> str:
    entries = [
        " | ".join(
            one_line(cell, 300).replace("|", "\\|")
            for cell in (
                row.ref,
                row.title,
                row.type,
                str(row.importance),
                str(row.updated or ""),
                condition(row),
            )
        )
        for row in result.memories
    ]
    heading = "memory | title | type | importance | updated | freshness\n-|-|-|-|-|-\n" if entries else ""
    return heading + _page(entries, result.total, offset, result.notes, size, "No memories.")


def condition(row: Summary) -> str:
    """Freshness with its first reason, and the status if it is not plain from that."""
    why = f": {row.findings[0].detail}" if row.findings else ""
    return f"{'archived, ' if row.status == 'archived' else ''}{row.freshness}{why}"


def summary(result: CheckReport) -> str:
    levels = Counter(checked.freshness for checked in result.checked)
    what = count(len(result.passages), "passage") if result.passages else count(len(result.memories), "memory")
    at = f" at {result.head[:10]}" if result.head else ""
    return f"Checked {what}{at}{': ' if levels else ''}{_levels(levels)}."


def passages(result: CheckReport) -> str:
    """As compilers do, so that an editor can jump to the line."""
    lines = []
    for passage in result.passages:
        path = passage.path.relative_to(Path.cwd()) if passage.path.is_relative_to(Path.cwd()) else passage.path
        for finding in passage.findings:
            if finding.kind != "no-baseline":
                lines.append(f"{path}:{finding.line}: {LEVEL_OF[finding.kind]}: {one_line(finding.detail, 400)}")
                lines.append(f"    {finding.said}")
    lines.append(summary(result) if result.passages else "No passage refers to code that mdmem can check.")
    if any(passage.freshness == "unknown" for passage in result.passages):
        lines.append("This clone's history is too short to date the unknown ones: run `git fetch --unshallow`.")
    return "\n".join(lines)


def report(result: CheckReport, size: int = UNBOUNDED) -> str:
    doubtful = [each for each in result.memories if each.freshness != "fresh" or len(result.memories) == 1]
    entries = []
    for checked in sorted(doubtful, key=lambda each: LEVELS.index(each.freshness)):
        age = f" (written {count(checked.commits_behind, 'commit')} ago)" if checked.commits_behind else ""
        line = f"{_ref(checked)}: {checked.freshness}{age}"
        entries.append("\n".join([line, *_findings(checked, None if size == UNBOUNDED else 12, quoting=True)]))
    entries += [one_line(str(problem), 600) for problem in result.problems]
    shown = _fitting(entries, size)
    if len(shown) < len(entries):
        shown.append(f"{len(entries) - len(shown)} more not shown: check one scope or slug, or run `mdmem check`.")
    if any(checked.freshness in ("broken", "changed", "old") for checked in doubtful):
        shown.append("Correct each with update, confirm it if it still holds, or archive it.")
    return "\n".join([summary(result), *shown])


def overview(result: Overview) -> str:
    lines = []
    for scope, counts in result.scopes.items():
        states = {key: getattr(counts, key) for key in ("active", "stale", "expired", "archived")}
        tally = ", ".join(f"{number} {state}" for state, number in states.items() if number) or "empty"
        lines.append(f"{scope}: {tally} ({counts.path})" if counts.path else f"{scope}: no project here")
    if any(result.freshness.values()):
        lines.append(f"freshness: {_levels(result.freshness)}")
    if result.uncommitted:
        lines.append(f"uncommitted: {count(result.uncommitted, 'project memory')}")
    for label, names in (("tags", result.tags), ("entities", result.entities)):
        if names:
            lines.append(f"{label}: " + ", ".join(f"{name} ({number})" for name, number in names.items()))
    lines += map(str, result.problems[:5])
    if len(result.problems) > 5:
        lines.append(f"{len(result.problems) - 5} more problems: see check.")
    return "\n".join([*_notes([*lines, *result.notes]), "", result.briefing]).rstrip()


def _ref(found: Judged) -> str:
    return one_line(found.ref, 600)


def _row(row: Summary) -> str:
    doubt = row.freshness.upper() if row.freshness != "fresh" else None
    facts = (doubt, row.status == "archived" and "archived", row.type != "context" and row.type, row.updated)
    about = ", ".join([*(str(fact) for fact in facts if fact), *(f"#{tag}" for tag in row.tags)])
    return f"{_ref(row)}: {one_line(row.title, 200)}{f' ({one_line(about, 160)})' if about else ''}"


def _findings(found: Judged, most: int | None, *, quoting: bool = False) -> list[str]:
    lines = [
        f"  ! {one_line(finding.detail, 400)}" + (f"\n    it says: {finding.said}" if quoting and finding.said else "")
        for finding in found.findings[:most]
    ]
    more = len(found.findings) - len(lines)
    return [*lines, f"  ! and {more} more"] if more else lines


def _levels(levels: Mapping[str, int]) -> str:
    return ", ".join(f"{levels[level]} {level}" for level in LEVELS if levels.get(level))


def _notes(notes: Iterable[str]) -> list[str]:
    return [one_line(note, 800) for note in notes]


def _fitting(entries: list[str], size: int) -> list[str]:
    room = size - _FOOTER_ROOM
    return [entry for entry in entries if (room := room - len(entry.encode()) - 1) >= 0]


def _page(entries: list[str], total: int, offset: int, notes: list[str], size: int, nothing: str) -> str:
    lines = _fitting(entries, size)
    footer = _notes(notes)
    if not total:
        footer.insert(0, nothing)
    elif not lines:
        footer.insert(0, f"Nothing at offset {offset}; there are {total}.")
    elif (end := offset + len(lines)) < total:
        footer.insert(0, f"Showing {offset + 1} to {end} of {total}. For the rest, use offset {end}.")
    return "\n\n".join(filter(None, ["\n".join(lines), "\n".join(footer)]))

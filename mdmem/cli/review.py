"""The `mdmem review` command. Its parts about proposals are in `review_proposals.py` and `review_updates.py`."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import click

from mdmem import replies
from mdmem.cli import options, review_proposals, review_updates
from mdmem.cli.edit import edit_in_editor
from mdmem.cli.edits_hint import hint_at_edits
from mdmem.cli.output import print_json, warn
from mdmem.cli.stdin import ask_key
from mdmem.core.errors import MdmemError
from mdmem.core.model import Fix
from mdmem.core.results import Written
from mdmem.core.text import one_line, printable
from mdmem.interface_api import InterfaceMemories
from mdmem.maintenance.review import REASONS, Concern
from mdmem.maintenance.verify.doubts import SPOKEN_AGAINST_BY_CODE
from mdmem.replies.changes import diff_lines

_REASONS = options.choice("proposed", *REASONS)


@click.command(epilog="Example: mdmem review --only broken")
@options.scope
@click.option("--only", multiple=True, type=_REASONS, help="Only for this reason. Repeatable.")
@click.option("--changes", is_flag=True, help="Also go through those whose code was edited, and show the edits.")
@options.with_store
def review(memories: InterfaceMemories, as_json: bool, scope: str | None, only: tuple[str, ...], changes: bool) -> None:
    """Go through the proposed memories and the doubtful ones, one key each.

    Without a terminal, the keys are read from standard input; once that ends, the rest are only shown.
    """
    proposed = []
    updates = []
    if not only or "proposed" in only:
        proposed = [each for each in memories.proposals() if scope in (None, "all", each.scope)]
        updates = memories.proposed_updates(scope)
    if as_json:
        doubtful = list(_concerns(memories, scope, only, changes).values())
        print_json({"memories": doubtful, "proposals": proposed, "updates": [each.proposal for each in updates]})
        return
    if not (review_proposals.go_through(memories, proposed) and review_updates.go_through(memories, updates)):
        return
    total = _go_through(memories, partial(_concerns, memories, scope, only, changes))
    if total is None:
        return
    click.echo("\nThat was all." if total or proposed or updates else "Nothing needs review.")
    if not (only or changes):
        hint_at_edits(memories, scope, "review")


def _go_through(memories: InterfaceMemories, find_concerns: Callable[[], dict[str, Concern]]) -> int | None:
    """Asks about each doubtful memory. Gives how many there were, or None if the person quit."""
    concerns = find_concerns()
    refs = list(concerns)
    waiting = deque(refs)
    while waiting:
        ref = waiting.popleft()
        concern = concerns.get(ref)
        if concern is None:
            continue  # An earlier answer settled it.
        click.echo(printable(f"\n[{len(refs) - len(waiting)}/{len(refs)}] {_as_text(concern)}"))
        key = _ask(concern)
        if key == "q":
            return None
        if key == "s":
            continue
        result = _act(memories, concern, key)
        is_half_repaired = key in "ef" and result is not None and result.freshness in SPOKEN_AGAINST_BY_CODE
        asks_again = is_half_repaired and options.at_terminal()  # Piped keys are one for each memory.
        if asks_again:
            waiting.appendleft(ref)
        if asks_again or any(reason.others for reason in concern.reasons):
            concerns = find_concerns()
    return len(refs)


def _concerns(
    memories: InterfaceMemories, scope: str | None, only: tuple[str, ...], changes: bool
) -> dict[str, Concern]:
    """The doubtful memories by reference; with `only`, those that are doubted for one of these reasons."""
    found = memories.review(scope, changes=changes or "edited" in only)
    if only:
        found = [concern for concern in found if any(reason.kind in only for reason in concern.reasons)]
    return {concern.ref: concern for concern in found}


def _as_text(concern: Concern) -> str:
    opening = concern.content[:1200].splitlines()[:15]
    lines = [replies.row(concern), *(f"  | {line}" for line in opening)]
    for reason in concern.reasons:
        lines.append(f"  {reason.kind}: {one_line(reason.detail, 600)}")
        if reason.said:
            lines.append(f"    {'its title' if reason.said == concern.title else 'it'} says: {reason.said}")
        if reason.fix:
            lines += _fix_lines(reason.fix)
    lines += [f"    {line}" for line in diff_lines(concern.changes or [])]
    return "\n".join(lines)


def _fix_lines(fix: Fix) -> list[str]:
    """A fix in full: the words that it takes out, those that it puts in, and what it does to the header."""
    lines = ["    fix:"]
    lines += [f"      - {line}" for line in fix["find"].split("\n")]
    lines += [f"      + {line}" for line in fix["replace"].split("\n")]
    if "title" in fix:
        lines.append(f"      title: {one_line(fix['title'], 600)}")
    if "files" in fix:
        lines.append(f"      files: {one_line(', '.join(fix['files']), 600)}")
    return lines


def _ask(concern: Concern) -> str:
    """Waits for the key of an action. For a broken memory, those that correct it are offered first."""
    actions = ["confirm", "edit", "archive"]
    if concern.freshness == "broken":
        actions = ["edit", "archive", "confirm"]
    if any(reason.fix for reason in concern.reasons):
        actions.insert(0, "fix")
    actions += ["skip", "quit"]
    prompt = "  ".join(f"[{action[0]}]{action[1:]}" for action in actions)
    return ask_key(prompt, "".join(action[0] for action in actions))


def _act(memories: InterfaceMemories, concern: Concern, key: str) -> Written | None:
    """Fixes, confirms, edits or archives a memory, as the key says. None if that was not done."""
    is_rash = key == "c" and concern.freshness == "broken" and options.at_terminal()
    if is_rash and not click.confirm("The code says otherwise, and that would no longer be checked. Confirm it?"):
        return None
    try:
        if key == "e":
            result = _edit(memories, concern)
        elif key == "f":
            result = memories.repair(concern)
        elif key == "c":
            result = memories.confirm(concern)
        else:
            result = memories.archive(concern)
    except MdmemError as error:
        warn(error)
        return None
    click.echo(printable(replies.written(result)))
    return result


def _edit(memories: InterfaceMemories, concern: Concern) -> Written:
    """Opens a memory in the editor. A text that is rewritten with the edits to its code in view is also confirmed."""
    result = edit_in_editor(memories, concern.ref, None)
    if not concern.changes or result.content == concern.content or result.freshness != "fresh":
        return result
    confirmed = memories.update(concern.ref, confirm=True, revision=result.revision)
    return replace(result, revision=confirmed.revision, notes=[*result.notes, "Confirmed for the code as it is now."])

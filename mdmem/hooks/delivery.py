"""Turning a hook's notes (recalled memories and warnings) into text for the model, and logging what was shown."""

from mdmem.hooks import shown_log
from mdmem.hooks.events import Event
from mdmem.journal import activity
from mdmem.journal.activity import Action
from mdmem.recall import fence
from mdmem.recall.notes import Note

_MOST_MASKED_CHARS = 2000  # More than is logged, so that the cut does not hide a secret from the masking.
_MOST_LOGGED_CHARS = 300


def deliver(event: Event, notes: list[Note]) -> str:
    """Gives the text to show the model: the notes that it has not seen yet, between markers that set them apart.

    Those notes are recorded as shown, and added to the activity log.
    """
    return deliver_all(event, claim_unseen(event, notes))


def deliver_all(event: Event, notes: list[Note]) -> str:
    """Gives the text that shows the model these notes, seen before or not, and adds them to the activity log."""
    log_notes(event, notes)
    return as_text(notes)


def log_notes(event: Event, notes: list[Note]) -> None:
    """Adds notes that are being shown to the activity log."""
    by_action: dict[Action, list[tuple[str, str]]] = {}
    for note in notes:
        if note.action:
            by_action.setdefault(note.action, []).append((note.ref, _without_secrets(note.matched)))
    for action, memories in by_action.items():
        activity.append(event.root, event.host, event.session, event.kind, action, memories)


def log_briefing(event: Event, refs: list[str], text: str) -> None:
    """Adds a briefing that names these memories to the activity log."""
    from mdmem.journal import briefing_texts
    from mdmem.syntax import secrets

    usual_cause = "subagent" if event.agent else "startup"
    cause = event.source or usual_cause
    memories = [(ref, cause) for ref in refs]
    entry = activity.append(event.root, event.host, event.session, event.kind, "briefed", memories, cause=cause)
    briefing_texts.keep(entry, secrets.masked(text))


def as_text(notes: list[Note]) -> str:
    """The notes between the markers that set them apart, or nothing if there are none."""
    if not notes:
        return ""
    opening = fence.DENIAL if any(note.action == "denied" for note in notes) else fence.OPEN
    return fence.around([(note.heading, note.text) for note in notes], opening)


def claim_unseen(event: Event, notes: list[Note]) -> list[Note]:
    """The notes to show, which are now recorded as shown. Of two that have the same new key, that is the first."""
    new_keys = shown_log.claim(event, [key for note in notes for key in note.shown_keys])
    unseen = []
    for note in notes:
        if not note.shown_keys or new_keys.intersection(note.shown_keys):
            new_keys.difference_update(note.shown_keys)
            unseen.append(note)
    return unseen


def _without_secrets(text: str) -> str:
    from mdmem.syntax import secrets  # Slow to import, and most notes have been shown before.

    return secrets.masked(text[:_MOST_MASKED_CHARS])[:_MOST_LOGGED_CHARS]

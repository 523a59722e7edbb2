"""A hook's part in recalling memories for a prompt, or for the error of a command that failed."""

from mdmem.hooks import delivery, shown_log, touched_files
from mdmem.hooks.asking import ask
from mdmem.hooks.events import Event
from mdmem.journal import activity
from mdmem.recall import wanted_text
from mdmem.recall.notes import Note

_LOGGED_PROMPT_CHARS = 300


def for_prompt(event: Event, *, may_log_prompt: bool) -> list[Note]:
    """Gives the notes to show on the memories for a prompt, and logs what was found and what was missed."""
    prompt = wanted_text.of_prompt(event.text)
    shown = list(shown_log.read(event))
    reply = ask(event, "prompt", prompt=prompt, touched=touched_files.visited_files(shown), shown_keys=shown)
    if not reply["searched"]:
        return []
    notes = delivery.claim_unseen(event, [Note(*fields) for fields in reply["notes"]])
    actions = {note.action for note in notes}
    activity.append(
        event.root,
        event.host,
        event.session,
        event.kind,
        "recalled" if "recalled" in actions else "named" if actions else "nothing",
        [(note.ref, note.matched) for note in notes],
        prompt=prompt[:_LOGGED_PROMPT_CHARS] if may_log_prompt else "",
        misses=reply["misses"] if may_log_prompt else [],
    )
    return notes


def for_failure(event: Event) -> list[Note]:
    """The notes with the memories that may explain why a command failed."""
    lines = wanted_text.of_output(event.text)
    if not lines:
        return []
    reply = ask(event, "error", lines=lines, shown_keys=list(shown_log.read(event)))
    return [Note(*fields) for fields in reply["notes"]]

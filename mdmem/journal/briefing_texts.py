"""The texts of the latest briefings, so that the user can see what an agent was told.

They are apart from the activity log because they are large, and because they quote memories and journals that may
since have been deleted. So they are kept only briefly.
"""

import os
from contextlib import suppress

from mdmem.core import places
from mdmem.journal.activity import Activity

FOLDER = "briefings"
_KEEP_SECONDS = 7 * 24 * 3600
_MOST_BYTES = 2 * 1024 * 1024  # For all projects together.


def keep(entry: Activity, text: str) -> None:
    """Keeps the text, if any, of the briefing that this entry of the log is about, and drops old ones."""
    if text:
        with suppress(OSError):
            places.replace(_file(entry), text.encode(errors="replace"))
    places.sweep(os.path.dirname(_file(entry)), _KEEP_SECONDS, _MOST_BYTES)


def added_to(entry: Activity) -> Activity:
    """An entry of the log with what the agent was `told`, if it is a briefing whose text is still kept."""
    if entry.action == "briefed":
        with suppress(OSError), open(_file(entry), encoding="utf-8", errors="replace") as file:
            return entry._replace(told=file.read())
    return entry


def _file(entry: Activity) -> str:
    return os.path.join(places.ours("state"), FOLDER, places.digest(entry.session, entry.time, entry.ms))

"""Text that the user has had forgotten, kept only as a salted digest, so that an import can leave it out."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress

from mdmem import places

MARK = "(forgotten)"  # Reads the same in Markdown and in every style of YAML value.


def keep(text: str) -> None:
    """Its length and first character are kept too, which spares hashing at every position of an import."""
    salt = os.urandom(8).hex()
    line = {"length": len(text), "first": text[0], "salt": salt, "digest": _digest(salt, text)}
    places.append(_file(), f"\n{json.dumps(line)}".encode())


def scrubber() -> Callable[[str], str]:
    """A function that replaces everything forgotten so far."""
    known = []
    with suppress(FileNotFoundError), open(_file(), "rb") as lines:
        for line in lines:
            with suppress(ValueError):
                known.append(json.loads(line))

    def scrub(text: str) -> str:
        for each in known:
            pieces, done = [], 0
            for at in (match.start() for match in re.finditer(re.escape(each["first"]), text, re.IGNORECASE)):
                if at >= done and _digest(each["salt"], text[at : at + each["length"]]) == each["digest"]:
                    pieces += [text[done:at], MARK]
                    done = at + each["length"]
            text = "".join(pieces) + text[done:]
        return text

    # Between the marks only, since what was forgotten may be part of the mark itself.
    return lambda text: MARK.join(map(scrub, text.split(MARK)))


def _digest(salt: str, text: str) -> str:
    return hashlib.sha256(f"{salt}{text.lower()}".encode(errors="replace")).hexdigest()


def _file() -> str:
    return os.path.join(places.ours("state"), "forgotten.jsonl")

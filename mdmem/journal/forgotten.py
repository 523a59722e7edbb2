"""Text that the user has had forgotten in a repository, kept only as a salted digest, so that it can be left out."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress

from mdmem import places

MARK = "(forgotten)"  # Reads the same in Markdown and in every style of YAML value.
GAP = r"[\s_-]+"  # Between words, however they are wrapped or joined into a name.


def words(text: str) -> list[str]:
    return [word for word in re.split(GAP, text) if word]


def keep(root: object, text: str) -> None:
    """Its first character and its words' lengths are kept too, which spares hashing at every position of an import."""
    salt, parts = os.urandom(8).hex(), words(text)
    line = {"first": parts[0][0], "lengths": list(map(len, parts)), "salt": salt, "digest": _digest(salt, parts)}
    places.append(file(root), f"\n{json.dumps(line)}".encode())


def scrubber(root: object) -> Callable[[str], str]:
    """A function that replaces everything forgotten so far."""
    known = []
    with suppress(FileNotFoundError, NotADirectoryError), open(file(root), "rb") as lines:
        for line in lines:
            with suppress(ValueError, KeyError, TypeError):
                each = json.loads(line)
                shape = GAP.join(rf"[^\s_-]{{{length:d}}}" for length in each["lengths"])
                known.append((f"(?i)(?={re.escape(each['first'])})(?=({shape}))", each["salt"], each["digest"]))

    def scrub(text: str) -> str:
        for pattern, salt, digest in known:
            pieces, done = [], 0
            for match in re.finditer(pattern, text):
                if match.start() >= done and _digest(salt, words(match[1])) == digest:
                    pieces += [text[done : match.start()], MARK]
                    done = match.end(1)
            text = "".join(pieces) + text[done:]
        return text

    # Between the marks only, since what was forgotten may be part of the mark itself.
    return lambda text: MARK.join(map(scrub, text.split(MARK)))


def file(root: object) -> str:
    return os.path.join(places.ours("state"), "forgotten", f"{places.repository(str(root) if root else None)}.jsonl")


def _digest(salt: str, parts: list[str]) -> str:
    return places.digest(salt, ascii(" ".join(parts).lower()))

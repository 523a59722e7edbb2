"""What the files must hold, given what was acknowledged. It reads them without mdmem.

Every write is one line that starts and ends with a word used nowhere else, so a line shows whether it is whole.
"""

import json
import os
import re
import subprocess
import sys
import time
from collections import Counter, defaultdict
from itertools import zip_longest
from pathlib import Path

import yaml

FAULTS = ("lost", "unasked", "torn", "litter", "unclear", "disagreed")

_WHOLE = re.compile(r"(zq[a-z]{10})(?: and so on)* \1\.")
_LINK = re.compile(r" \[\[[^]]+]]")  # Renames rewrite these.
_WORDS_A_QUERY = 20
_PATIENCE_SECONDS = 20  # Under the minute after which a server compares everything anyway.
_SEARCHER = """
import json, sys, mdmem
memories = mdmem.Memories()
results = (memories.search(query, scope="project", limit=50).results for query in json.load(sys.stdin))
json.dump([[hit.slug for hit in hits] for hits in results], sys.stdout)
"""


def new_line(chance, size=30):
    word = "zq" + "".join(chance.choices("bcdfghjkmnpqrtvwxz", k=10))
    return f"{word}{' and so on' * (size // 10)} {word}."


def word_of(line):
    return line[:12]


def lines_of(text):
    """A memory's lines, or None if it is torn."""
    parts = re.fullmatch(r"(?s)---\n(.*?)\n---\n(.*\n)", text)
    try:
        if not (parts and "title" in yaml.safe_load(parts[1])):
            return None
    except yaml.YAMLError:
        return None
    lines = [_LINK.sub("", line) for line in parts[2].split("\n") if line]
    return set(lines) if lines and len(set(lines)) == len(lines) and all(map(_WHOLE.fullmatch, lines)) else None


def hits(reply):
    return set(re.findall(r"(?m)^project/([^\s:]+)", reply.text.partition("Linked, but not matched:")[0]))


class Oracle:
    """`memories` has each slug's acknowledged lines, and `journal` the journal's."""

    def __init__(self, store):
        self.store = store
        self.memories = {}
        self.journal = set()
        self.undecided = set()  # Lines that may be there or not.
        self.words = set()  # Every one ever sent, so that search is also asked for what should be gone.
        self.faults = defaultdict(set)

    def fault(self, kind, detail):
        self.faults[kind].add(detail[:600])

    def on_disk(self):
        return {
            path.relative_to(self.store).as_posix()[:-3]: lines_of(path.read_text())
            for path in self.store.rglob("*.md")
        }

    def check_files(self):
        found = self.on_disk()
        for slug in found.keys() | self.memories.keys():
            if (lines := found.get(slug, set())) is None:
                self.fault("torn", slug)
            else:
                self._compare(slug, self.memories.get(slug, set()), lines)

    def check_journal(self):
        lines = Counter()
        for path in (Path.home() / ".local/share/mdmem/journal").rglob("*.md"):
            lines.update(
                line for line in path.read_text().split("\n") if line and not re.match(r"## .* id=\w{8}$", line)
            )
        for line in (line for line, times in lines.items() if times > 1 or not _WHOLE.fullmatch(line)):
            self.fault("torn", f"journal: {line[:40]}")
        self._compare("journal", self.journal, set(lines))

    def temporary_files(self, *, cache=True):
        """Ours, and Whoosh's. They come and go, which `os.walk` puts up with."""
        tops = [self.store.parent, Path.home() if cache else Path.home() / ".local"]
        paths = (Path(folder, name) for top in tops for folder, _, names in os.walk(top) for name in names)
        return {path for path in paths if path.suffix == ".tmp" or ".toc." in path.name}

    def check_litter(self):
        """A server does not wait for its caches when it is told to stop, so there only old ones count."""
        old = {path for path in self.temporary_files() if path.stat().st_mtime < time.time() - 3600}
        for path in old | self.temporary_files(cache=False):
            self.fault("litter", str(path))

    def check_search(self, servers):
        """Running servers get time to hear of changes. A new process must be right at once."""
        questions = list(self._questions())
        for server in servers:
            deadline = None
            for query, slugs in questions:
                while (found := hits(server.call("search", query=query, scope="project", limit=50))) != slugs:
                    deadline = deadline or time.monotonic() + _PATIENCE_SECONDS
                    if time.monotonic() > deadline:
                        self.fault("disagreed", f"a server, on {sorted(found ^ slugs)}")
                        break
                    time.sleep(0.05)
        done = subprocess.run(
            [sys.executable, "-c", _SEARCHER],
            input=json.dumps([query for query, _ in questions]),
            cwd=self.store.parent.parent,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            self.fault("disagreed", f"a new process failed: {done.stderr[-500:]}")
            return
        for found, (_, slugs) in zip(json.loads(done.stdout), questions, strict=True):
            if set(found) != slugs:
                self.fault("disagreed", f"a new process, on {sorted(set(found) ^ slugs)}")

    def _questions(self):
        """Queries that between them have every word, and no two from one memory, each with the slugs to be found."""
        held = {slug: sorted(map(word_of, lines)) for slug, lines in sorted(self.on_disk().items()) if lines}
        holders = defaultdict(set)
        for slug, words in held.items():
            for word in words:
                holders[word].add(slug)
        for group in [*zip_longest(*held.values()), sorted(self.words - holders.keys())]:
            words = list(filter(None, group))
            for start in range(0, len(words), _WORDS_A_QUERY):
                batch = words[start : start + _WORDS_A_QUERY]
                yield " ".join(batch), set().union(*(holders[word] for word in batch))

    def _compare(self, where, expected, found):
        for kind, lines in (("lost", expected - found), ("unasked", found - expected - self.undecided)):
            for line in lines:
                self.fault(kind, f"{where}: {word_of(line)}")

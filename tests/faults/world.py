"""One store, those who use it, and the seeded operations that they draw."""

import os
import random
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from tests.faults.clients import Command, Hook, Server
from tests.faults.oracle import FAULTS, Oracle, hits, lines_of, new_line, word_of
from tests.support import Repo

_SHARED, _MOST_OWNED = 3, 40


class World:
    """`excuse` is a pattern for the refusals that are due. Any other counts as unclear."""

    def __init__(self, root, seed):
        self.repo, self.seed = Repo(root), seed
        self.chance = random.Random(seed)
        self.oracle = Oracle(self.repo.store)
        self.excuse = "(?!)"
        self.servers, self.actors = [], []
        self.repo.git("init", "--initial-branch=main")
        self.repo.commit({"README.md": "# Shop\n"})
        self.share_anew()

    def share_anew(self):
        self.shared = [f"shared-{self.chance.getrandbits(32):x}" for _ in range(_SHARED)]
        for slug in self.shared:
            self.note(slug, new_line(self.chance))
        for actor in self.actors:
            actor.appended.clear()

    def note(self, slug, line):
        self.repo.note(slug, f"---\ntitle: A note\n---\n\n{line}\n")
        self.oracle.memories[slug] = {line}

    def server(self):
        self.servers.append(Server(self.repo.root))
        return self._joined(Actor, self.servers[-1])

    def command(self):
        return self._joined(Actor, Command(self.repo.root))

    def hook(self):
        return self._joined(Actor, Hook(self.repo.root, f"session-{len(self.actors)}"))

    def editor(self):
        return self._joined(Editor, None)

    def check(self):
        self.oracle.check_files()
        self.oracle.check_journal()
        self.oracle.check_search(self.servers)

    def close(self):
        while self.servers:
            if "Traceback" in (log := self.servers.pop().close()):
                self.oracle.fault("unclear", f"a server logged {log[-500:]}")

    def figures(self):
        counts = sum((actor.counts for actor in self.actors), Counter())
        return {"counts": counts, "faults": {kind: sorted(self.oracle.faults[kind]) for kind in FAULTS}}

    def _joined(self, kind, client):
        self.actors.append(kind(self, client, f"actor{len(self.actors)}"))
        return self.actors[-1]


class Step(NamedTuple):
    """A call, and what to tell the oracle once it is acknowledged."""

    operation: str
    arguments: dict
    took_effect: Callable[[], object] = lambda: None


class Actor:
    """Appends to the shared memories, and changes only its own lines and memories. So every outcome is known."""

    def __init__(self, world, client, name):
        self.world, self.oracle, self.client, self.name = world, world.oracle, client, name
        self.chance = random.Random(f"{world.seed} {name}")
        self.counts = Counter()
        self.size = 30
        self.owned, self.appended = [], []

    def act(self, kind=None):
        kind = self.possible(kind or self.chance.choice(self.client.operations))
        step = getattr(self, kind)()
        reply = self.client.call(step.operation, **step.arguments)
        self.counts.update(["operations", kind, f"by {type(self.client).__name__.lower()}"])
        if reply.acknowledged:
            step.took_effect()
        else:
            self.counts["refused"] += 1
        is_excused = kind != "search" and re.search(self.world.excuse, reply.text)
        if "Traceback" in reply.text or not (reply.acknowledged or is_excused):
            self.oracle.fault("unclear", f"{kind}: {reply.text[-500:]}")
        elif kind == "search" and hits(reply) != {self.owned[-1]}:
            self.oracle.fault("disagreed", f"{self.name} did not find its own {self.owned[-1]}")
        return reply

    def possible(self, kind):
        if kind in ("rename", "delete", "search") and not self.owned:
            return "store"
        if kind == "store" and len(self.owned) >= _MOST_OWNED:
            return "delete"
        return "append" if kind == "replace" and not self.appended else kind

    def line(self):
        line = new_line(self.chance, self.size)
        self.oracle.words.add(word_of(line))
        return line

    def slug(self):
        return f"{self.chance.choice(['', '', 'deep/'])}{self.name}-{self.chance.getrandbits(40):x}"

    def store(self):
        slug, line = self.slug(), self.line()

        def took_effect():
            self.oracle.memories[slug] = {line}
            self.owned.append(slug)

        return Step("store", dict(slug=slug, title="A note", content=line), took_effect)

    def append(self):
        """With a link, so that a rename has to change a shared memory too."""
        slug, line = self.chance.choice(self.world.shared), self.line()
        link = f" [[{self.owned[-1]}]]" if self.owned and "rename" in self.client.operations else ""

        def took_effect():
            self.oracle.memories[slug].add(line)
            self.appended.append((slug, line))

        return Step("update", dict(slug=slug, append=line + link), took_effect)

    def replace(self):
        at, new = self.chance.randrange(len(self.appended)), self.line()
        slug, old = self.appended[at]

        def took_effect():
            self.oracle.memories[slug].remove(old)
            self.oracle.memories[slug].add(new)
            self.appended[at] = slug, new

        return Step("update", dict(slug=slug, find=old, replace=new), took_effect)

    def rename(self):
        old, new = self.owned[-1], self.slug()

        def took_effect():
            self.oracle.memories[new] = self.oracle.memories.pop(old)
            self.owned[-1] = new

        return Step("rename", dict(slug=old, new_slug=new), took_effect)

    def delete(self):
        slug = self.chance.choice(self.owned)

        def took_effect():
            del self.oracle.memories[slug]
            self.owned.remove(slug)

        return Step("delete", dict(slug=slug, mode="delete"), took_effect)

    def search(self):
        return Step("search", dict(query=word_of(min(self.oracle.memories[self.owned[-1]])), scope="project"))

    def log(self):
        return self._journalled("log")

    def prompt(self):
        return self._journalled("prompt")

    def start(self):
        return Step("start", {})

    def _journalled(self, operation):
        line = new_line(self.chance, self.size)
        return Step(operation, dict(text=line), lambda: self.oracle.journal.add(line))


class Editor(Actor):
    """A person, who takes no lock. Only their own memories are saved whole, so no save is of an old buffer."""

    def act(self, kind=None):
        kinds = ("store", "save", "save_by_renaming", "append", "append", "read", "rename", "delete")
        kind = self.possible(kind or self.chance.choice(kinds))
        getattr(self, kind if self.owned else "store")()
        self.counts["hand edits"] += kind != "read"

    def store(self):
        self.owned.append(self.slug())
        self.save()

    def save(self):
        self.world.note(self.owned[-1], self.line())

    def save_by_renaming(self):
        path = self._path(self.owned[-1])
        backup = path.rename(f"{path}~")
        self.save()
        backup.unlink()

    def append(self):
        """As `>>` does. A file that was replaced while it was open is an old buffer, and the line may be lost."""
        slug, line = self.chance.choice(self.world.shared), self.line()
        with self._path(slug).open("ab", buffering=0) as file:
            file.write(f"\n{line}\n".encode())
            is_current = os.path.samestat(os.fstat(file.fileno()), self._path(slug).stat())
        if is_current:
            self.oracle.memories[slug].add(line)
        else:
            self.oracle.undecided.add(line)
        self.counts["hand appends" if is_current else "old buffers"] += 1

    def read(self):
        for slug in self.world.shared:
            if lines_of(self._path(slug).read_text()) is None:
                self.oracle.fault("torn", f"{slug}, while it was being written")

    def rename(self):
        step = super().rename()
        old, new = map(self._path, step.arguments.values())
        new.parent.mkdir(exist_ok=True)
        old.rename(new)
        step.took_effect()

    def delete(self):
        step = super().delete()
        self._path(step.arguments["slug"]).unlink()
        step.took_effect()

    def _path(self, slug):
        return self.oracle.store / f"{slug}.md"

"""How often the hooks speak of an agent's edits, when real commits are replayed as those edits.

python -m tests.benchmarks.edit_replay CLONES SET.jsonl [--only REPOSITORY...] [--commits N] [--show]
python -m tests.benchmarks.edit_replay CLONES --only REPOSITORY... [--commits N] [--show]

CLONES holds a clone of each repository, named as in `casey+just`. The set's notes are stored at their base commit.
Each later commit on the first-parent line is then one session, which edits its files one by one and ends its turn.
The agent never corrects or confirms a note.

Without a set there is no store, and the last commits are replayed against the repository's own instruction files.
A commit's Markdown files are then edited last, so a line that it both breaks and corrects is told, but not reminded of.
"""

import argparse
import gc
import json
from collections import Counter, defaultdict
from pathlib import Path

from mdmem import Memories
from mdmem.hooks.hosts import generic
from mdmem.journal import activity
from tests.benchmarks.rig import table, throwaway_home
from tests.benchmarks.staleness import checkout
from tests.support import Repo

ACTIONS = {"asked": "Questions", "broken": "Broken notes", "reminded": "Reminders"}


class Session:
    """One commit's session. It calls the hooks in this process, and counts what they say of its edits."""

    def __init__(self, repo, commit, *, show, prose_last):
        self.repo, self.commit, self.show, self.prose_last = repo, commit, show, prose_last
        self.memories = Counter()  # By action.
        self.files = self.files_spoken_of = 0

    def replay(self):
        self.send("start", source="startup")
        changed = self.repo.git("diff", "--name-status", "--no-renames", "-z", "HEAD", self.commit).split("\0")
        edits = zip(changed[::2], changed[1::2], strict=False)
        for status, path in sorted(edits, key=lambda edit: self.prose_last and edit[1].endswith(".md")):
            self.edit(path, is_deleted=status == "D")
        self.send("answer", text="Done.")
        self.repo.git("checkout", "--quiet", "--force", self.commit)

    def edit(self, path, *, is_deleted):
        call = {"tool": "Edit", "input": {"file_path": path}}
        self.send("before_tool", **call)
        if is_deleted:
            self.repo.git("--literal-pathspecs", "rm", "--quiet", "--force", "--sparse", "--", path)
        elif self.has_contents(path):
            self.repo.git("--literal-pathspecs", "checkout", "--ignore-skip-worktree-bits", self.commit, "--", path)
        self.files += 1
        self.files_spoken_of += self.send("after_tool", **call)

    def has_contents(self, path):
        """Some copies of a repository lack their largest files."""
        blob = self.repo.git("rev-parse", f"{self.commit}:{path}")
        return bool(self.repo.git("rev-list", "--objects", "--ignore-missing", "--missing=allow-any", blob))

    def send(self, event, **fields):
        """Runs a hook, and says whether it spoke of the agent's edits."""
        log = Path(activity.file(self.repo.root))
        log.unlink(missing_ok=True)
        payload = {"event": event, "session": self.commit, "cwd": str(self.repo.root), **fields}
        answer = generic.answer("generic", payload)
        gc.enable()  # A hook turns it off, since it expects to exit.
        said = [entry for entry in activity.read(self.repo.root) if entry.action in ACTIONS]
        for entry in said:
            self.memories[entry.action] += len(entry.memories)
        if said and self.show:
            print(f"\n{self.repo.git('log', '-1', '--format=%h %s', self.commit)}", *answer.values(), sep="\n")
        return bool(said)


def replay(name, base, notes, options, scratch):
    """The sessions of the commits that follow some notes' base."""
    repo = checkout(options.clones, name, base, scratch)
    memories = Memories(repo.root, mask=False)
    for note in notes:
        memories.store(note["title"], note["body"], slug=note["id"])
    head = notes[0]["head"] if notes else clone_of(name, options).git("rev-parse", "HEAD")
    commits = repo.git("rev-list", "--reverse", "--first-parent", f"{base}..{head}").split()[: options.commits]
    sessions = [Session(repo, commit, show=options.show, prose_last=not notes) for commit in commits]
    for session in sessions:
        session.replay()
    return sessions


def clone_of(name, options):
    return Repo(options.clones / name.replace("/", "+"))


def notes_by_base(options):
    """The notes to store, for each repository and base commit."""
    if options.set is None:
        return {
            (name, clone_of(name, options).git("rev-parse", f"HEAD~{options.commits}")): [] for name in options.only
        }
    groups = defaultdict(list)
    for note in map(json.loads, options.set.read_text(encoding="utf-8").splitlines()):
        if note["repo"] in options.only or not options.only:
            groups[note["repo"], note["base"]].append(note)
    return groups


def summary(name, notes, sessions):
    """A row of the table."""

    def share(some, total):
        return f"{some} of {total} ({some / max(total, 1):.1%})"

    return (
        name,
        notes,
        *(sum(each.memories[action] for each in sessions) for action in ACTIONS),
        share(sum(bool(each.memories) for each in sessions), len(sessions)),
        share(sum(each.files_spoken_of for each in sessions), sum(each.files for each in sessions)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=lambda text: Path(text).resolve())
    parser.add_argument("set", type=Path, nargs="?")
    parser.add_argument("--only", nargs="+", default=[], help="repositories, as in casey/just")
    parser.add_argument("--commits", type=int, default=150, help="the most to replay after each base")
    parser.add_argument("--show", action="store_true", help="print what the hooks say")
    options = parser.parse_args()

    groups = notes_by_base(options)
    rows, everything = [], []
    with throwaway_home() as scratch:
        for (name, base), notes in groups.items():
            sessions = replay(name, base, notes, options, scratch)
            rows.append(summary(name, len(notes), sessions))
            everything += sessions
    rows.append(summary("All", sum(map(len, groups.values())), everything))
    table(("Repository", "Notes", *ACTIONS.values(), "Commits with any", "Edited files with any"), rows)


if __name__ == "__main__":
    main()

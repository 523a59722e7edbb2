"""Accuracy of freshness verdicts on labelled notes, beside two naive rules.

python -m tests.benchmarks.staleness SETS CLONES

SETS holds real-notes.jsonl and written-notes.jsonl. CLONES holds a clone of each repository, under its name.
Each note is stored at its base commit, the head commit is checked out, and the store is checked.
"""

import json
import re
import sys
from itertools import groupby
from pathlib import Path

from mdmem import Memories
from tests.benchmarks.rig import table, throwaway_home
from tests.support import Repo


def window(case):
    return case["repo"], case["base"], case["head"]


def text_of(repo, case):
    if "body" in case:
        return case["body"]
    lines = (repo.root / case["path"]).read_text(encoding="utf-8").split("\n")
    return "\n".join(lines[case["first_line"] - 1 : case["last_line"]])


def as_memories(repo, cases):
    memories = Memories(repo.root, mask=False)
    for case in cases:
        memories.store(case.get("title", "Note"), case["text"], slug=case["id"])
    repo.git("checkout", "--force", cases[0]["head"])
    verdicts = {checked.slug: checked.freshness for checked in memories.check().memories}
    for case in cases:
        case["memory"] = verdicts[case["id"]]


def as_documents(repo, cases):
    """The head's code with the base's documents, as if nobody had corrected them."""
    base, paths = cases[0]["base"], sorted({case["path"] for case in cases})
    repo.git("reset", "--soft", base)
    repo.git("checkout", base, "--", *paths)
    repo.git("commit", "--no-verify", "-m", "The code moves on")
    passages = Memories(repo.root).check(files=paths).passages
    for case in cases:
        found = [
            passage.freshness
            for passage in passages
            if passage.path == repo.root / case["path"]
            and any(case["first_line"] <= (f.line or 0) <= case["last_line"] for f in passage.findings)
        ]
        case["file"] = min(found, default="fresh")


def run(cases, clones, scratch):
    for number, ((name, base, head), group) in enumerate(groupby(sorted(cases, key=window), window)):
        group, repo = list(group), Repo(scratch / str(number))
        Repo(clones).git("clone", "--shared", "--no-checkout", name.partition("/")[2], repo.root)
        repo.git("checkout", base)
        changed = repo.git("diff", "--name-only", "--no-renames", base, head).split("\n")
        for case in group:
            case["text"] = text_of(repo, case)
            words = re.findall(r"[\w./-]*\w\.[a-z]+", case["text"])
            case["file changed"] = any(f"/{path}".endswith(f"/{word}") for word in words for path in changed)
        as_memories(repo, group)
        if "path" in group[0]:
            as_documents(repo, group)


def row(name, cases, flags):
    hits = sum(flags(case) for case in cases if case["label"] == "stale")
    alarms = sum(flags(case) for case in cases if case["label"] == "fresh")
    stale = sum(case["label"] == "stale" for case in cases)
    shares = hits / max(hits + alarms, 1), hits / stale, 2 * hits / (hits + alarms + stale)
    return name, *(f"{share:.2f}" for share in shares), f"{alarms} of {len(cases) - stale}"


def main(sets, clones):
    for name in ("real-notes", "written-notes"):
        cases = [json.loads(line) for line in (sets / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]
        with throwaway_home() as scratch:
            run(cases, clones, scratch)
        rules = {"HEAD moved": lambda case: True, "A named file changed": lambda case: case["file changed"]}
        for way, prefix in (("memory", "mdmem"), ("file", "mdmem check --file")):
            if way in cases[0]:
                rules[f"{prefix}: broken"] = lambda case, way=way: case[way] == "broken"
                rules[f"{prefix}: broken or changed"] = lambda case, way=way: case[way] in ("broken", "changed")
        table((name, "Precision", "Recall", "F1", "False alarms"), (row(r, cases, f) for r, f in rules.items()))
        wrong = [
            case["id"]
            for case in cases
            for way in ("memory", "file")
            if case["label"] == "fresh" != case.get(way, "fresh")
        ]
        print("Flagged though labelled fresh:", ", ".join(wrong) or "none")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())

"""How often version 0.1.0 and this one flag each other's true memories, with no change to the code.

python -m tests.benchmarks.mixed_versions OLD_PYTHON CLONE... [--seed N] [--show]

OLD_PYTHON is the interpreter of an environment that has version 0.1.0. The memories are paragraphs of each clone's
Markdown files, and sentences about its definitions. One counts as true if the version that stored it finds it fresh.
"""

import argparse
import json
import random
import subprocess
import sys
from pathlib import Path

from mdmem.freshness.code import languages
from mdmem.freshness.code.source import Source
from tests.benchmarks.rig import table, throwaway_home
from tests.benchmarks.staleness import FLAGS, checkout

PARAGRAPHS, DEFINITIONS = 100, 200

# Either version runs this, in the project. It stores or appends to the texts on its input, and prints every verdict.
WRITE_AND_CHECK = """
import json, sys, mdmem
memories = mdmem.Memories(".", mask=False)
known = {each.slug for each in memories.check().memories}
for slug, text in json.load(sys.stdin).items():
    memories.update(slug, append=text) if slug in known else memories.store("Note", text, slug=slug)
checked = memories.check().memories
json.dump({each.slug: [each.freshness, *(found.detail for found in each.findings)] for each in checked}, sys.stdout)
"""


def paragraphs(repo, paths):
    """The paragraphs of Markdown files that mention code."""
    for path in paths:
        if path.endswith(".md"):
            text = (repo.root / path).read_text(errors="replace")
            yield from (each for each in text.split("\n\n") if "`" in each and len(each) < 1500 and each.isascii())


def sentences(repo, paths, chance):
    """A true sentence about each definition in the product's code."""
    for path in paths:
        if languages.rank(path) or not languages.of(path, "").grammar:
            continue
        for each in Source(path, (repo.root / path).read_text(errors="replace")).all_definitions():
            name = ".".join([*each.owners[: chance.randrange(2)], each.name])
            subject = chance.choice([f"`{name}`", f"`{name}` in {path}"])
            if each.value and len(each.value) < 30:
                yield f"{subject} is `{each.value}`."
            elif each.parameters and all(parameter.role == "required" for parameter in each.parameters):
                yield f"{subject} takes {len(each.parameters)} arguments."
            elif not each.nested:
                yield f"Mind {subject}."


def texts_about(repo, chance):
    paths = [path for path in repo.git("ls-files").splitlines() if (repo.root / path).is_file()]
    texts = []
    for found, wanted in ((paragraphs(repo, paths), PARAGRAPHS), (sentences(repo, paths, chance), DEFINITIONS)):
        distinct = sorted(set(found))
        texts += chance.sample(distinct, min(wanted, len(distinct)))
    return {f"note-{number}": text for number, text in enumerate(texts)}


def verdicts(python, repo, texts):
    """Has one version write these texts, and commits them. Gives that version's verdict and findings for each slug."""
    command = [python, "-P", "-c", WRITE_AND_CHECK]
    done = subprocess.run(
        command, cwd=repo.root, input=json.dumps(texts), text=True, stdout=subprocess.PIPE, check=True
    )
    repo.commit()
    return json.loads(done.stdout)


def flagged(judged, true, texts, show):
    """How many of the true memories are broken, and how many changed."""
    wrong = [slug for slug in true if judged[slug][0] in FLAGS]
    for slug in wrong if show else ():
        print(slug, repr(texts[slug][:200]), *judged[slug], sep="\n    ")
    return [sum(judged[slug][0] == flag for slug in wrong) for flag in FLAGS]


def measure(old, clone, scratch, options):
    """One row of the table."""
    row = []
    for writer, reader in ((sys.executable, old), (old, sys.executable)):
        repo = checkout(clone.parent, clone.name, "HEAD", scratch / str(len(row)))
        texts = texts_about(repo, random.Random(options.seed))
        true = [slug for slug, (freshness, *_) in verdicts(writer, repo, texts).items() if freshness == "fresh"]
        row += [len(true), *flagged(verdicts(reader, repo, {}), true, texts, options.show)]
        if reader == old:
            verdicts(old, repo, dict.fromkeys(true, "That is all."))
            row += flagged(verdicts(writer, repo, {}), true, texts, options.show)
    return row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old_python")
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each flagged memory")
    options = parser.parse_args()
    with throwaway_home() as top:
        rows = {clone.name: measure(options.old_python, clone.absolute(), top, options) for clone in options.clones}
    rows["All"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    headings = ["Stored now", "Broken to 0.1.0", "Changed to 0.1.0", "Broken after its update", "Changed after it"]
    headings += ["Stored by 0.1.0", "Broken now", "Changed now"]
    table(["Repository", *headings], [[name, *row] for name, row in rows.items()])


if __name__ == "__main__":
    main()

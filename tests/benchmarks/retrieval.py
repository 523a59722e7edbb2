"""Search quality on labelled sets, through `Memories.search`.

python -m tests.benchmarks.retrieval DATA [--embed]

DATA holds a folder for each set, and in it a JSON file for each store.
"""

import json
import os
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from mdmem import Memories
from tests.benchmarks.rig import table, throwaway_home
from tests.support import cli, write

KEPT = 0.9


def open_store(data, root, embed):
    for memory in data["memories"]:
        created = f"created: {memory['date'][:10]}\n" if memory.get("date") else ""
        title = json.dumps(memory["title"], ensure_ascii=False)
        write(
            root / f".openmemory/project/{memory['slug']}.md",
            f"---\ntitle: {title}\n{created}---\n\n{memory['body']}\n",
        )
    if embed:
        cli("embed", "--project", root)
    return Memories(root)


def relevance(memories, query):
    return max((hit.relevance for hit in memories.search(query, limit=1).results), default=0)


def main(folder, embed):
    stores = {path: json.loads(path.read_bytes()) for path in sorted(folder.glob("*/*.json"))}
    answerable = {path: [query for query in data["queries"] if query["relevant"]] for path, data in stores.items()}
    ranks, own, foreign = defaultdict(list), defaultdict(list), defaultdict(lambda: defaultdict(list))
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    with throwaway_home() as top:
        for number, (path, data) in enumerate(stores.items()):
            memories, name = open_store(data, top / str(number), embed), path.parent.name
            for query in answerable[path]:
                hits = memories.search(query["query"], limit=5).results
                ranks[name].append(next((n for n, hit in enumerate(hits, 1) if hit.slug in query["relevant"]), 99))
                own[name].append(hits[0].relevance if hits else 0)
            for other in stores.keys() - {path}:
                kind = "same set" if other.parent == path.parent else "another set"
                foreign[kind][name] += [relevance(memories, query["query"]) for query in answerable[other][::3]]

    def within(name, k):
        return 100 * statistics.mean(rank <= k for rank in ranks[name])

    rows = [(name, len(ranks[name]), f"{within(name, 1):.1f}", f"{within(name, 5):.1f}") for name in ranks]
    others = [name for name in ranks if name != "locomo"]
    means = (f"{statistics.mean(within(name, k) for name in others):.1f}" for k in (1, 5))
    table(("Set", "Queries", "any@1", "any@5"), [*rows, ("mean without locomo", "", *means)])

    def passing(sets, threshold):
        return statistics.mean(statistics.mean(value >= threshold for value in values) for values in sets.values())

    threshold = max(step / 200 for step in range(201) if passing(own, step / 200) >= KEPT)
    shares = [(f"A store of {kind}", f"{passing(sets, threshold):.1%}") for kind, sets in foreign.items()]
    kept = [(f"This store ({name})", f"{passing({name: own[name]}, threshold):.1%}") for name in own]
    table((f"Queries that pass relevance {threshold}", "Share"), kept + shares)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), "--embed" in sys.argv)

"""How long `mdmem check` takes on 1,000 memories in a repository of 5,000 files, as a whole process.

python -m tests.benchmarks.staleness_speed
"""

import re
import shutil
import statistics

from mdmem import Memories
from tests.benchmarks.rig import claim, module_path, module_text, project, table, throwaway_home, timed
from tests.support import run

FILES, MEMORIES = 5000, 1000


def measure(repo, top):
    def check():
        assert f"{MEMORIES // 20} broken" in run("mdmem", "check", cwd=repo.root).stdout

    def cold():
        shutil.rmtree(top / "home/.cache")
        return timed(check)

    start = statistics.median(timed(lambda: run("mdmem", "--version")) for _ in range(5))
    times = statistics.median(cold() for _ in range(3)), statistics.median(timed(check) for _ in range(5))
    return [f"{seconds:.2f} s ({seconds / start:.1f}×)" for seconds in times]


def main():
    with throwaway_home() as top:
        repo = project(top / "project", FILES)
        memories, numbers = Memories(repo.root), range(0, FILES, FILES // MEMORIES)
        for number in numbers:
            memories.store(f"Note {number}", claim(number))
        repo.commit()
        broken = {module_path(n): module_text(n).replace(f"handle_{n}", f"serve_{n}") for n in numbers[::20]}
        repo.commit(broken | {module_path(n): module_text(n) + "# Edited.\n" for n in numbers[1::5]})
        rows = [("With anchors", *measure(repo, top))]
        for path in repo.store.iterdir():
            path.write_text(re.sub(r"anchors:\n(?:  - .*\n)+", "", path.read_text()))
        repo.commit()
        rows.append(("With only `git-hash`", *measure(repo, top)))
        table(("Memories (× `mdmem --version`)", "No cache", "Nothing changed"), rows)


if __name__ == "__main__":
    main()

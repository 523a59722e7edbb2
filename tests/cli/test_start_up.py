import json
import subprocess
import sys
import time

import pytest

from mdmem import Memories
from tests.support import run

pytestmark = pytest.mark.slow

PROGRAM = """
import json, sys
from mdmem.cli import main
main(sys.argv[1:], standalone_mode=False)
print(json.dumps(list(sys.modules)))
"""
READERS = {"git", "markdown_it", "mdmem.freshness.claims", "mdmem.freshness.kinds", "tree_sitter", "yaml"}


def imported_by(repo, *arguments):
    done = subprocess.run([sys.executable, "-c", PROGRAM, *arguments], cwd=repo.root, capture_output=True, check=True)
    return set(json.loads(done.stdout.splitlines()[-1]))


def test_a_repeated_search_imports_nothing_that_reads_code_or_writes_memories(repo):
    repo.commit({"cart.py": "def merge_carts():\n    pass\n"})
    Memories(repo.root).store("Merging carts", "`merge_carts` in cart.py joins two carts.")
    time.sleep(0.05)  # A file that has only just changed is read again.
    assert "merging-carts" in run("mdmem", "search", "carts", cwd=repo.root).stdout

    imported = imported_by(repo, "search", "carts")

    assert "whoosh" in imported
    assert not imported & {*READERS, "filelock", "mdmem.editing", "mdmem.recall", "numpy.ma", "urllib.request"}


def test_a_store_does_without_the_search_index(repo):
    imported = imported_by(repo, "store", "--title", "Carts", "--content", "They are merged at login.")

    assert "mdmem.editing.store" in imported
    assert not imported & {"mdmem.recall", "numpy", "whoosh"}


def test_a_memory_that_was_read_before_is_got_without_yaml_the_checks_or_the_search_index(repo):
    repo.commit({"cart.py": "def merge_carts():\n    pass\n"})
    Memories(repo.root).store("Merging carts", "`merge_carts` in cart.py joins two carts.")
    time.sleep(0.05)
    run("mdmem", "get", "merging-carts", cwd=repo.root)

    imported = imported_by(repo, "get", "merging-carts")

    assert "mdmem.freshness.changes.finder" in imported
    assert not imported & {"mdmem.core.reports", "mdmem.freshness.kinds", "numpy", "whoosh", "yaml"}

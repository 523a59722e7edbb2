"""An edit that only swaps a flagged number for another wrong one keeps the finding."""

import pytest

from mdmem import Memories
from tests.freshness.kinds.stories import edited

CODE = """FLUSH_INTERVAL = 5
MARK_TTL = 90 * 24 * 60 * 60
DEFAULTS = {
    "concurrency": 7,
}


def connect(host, timeout=40):
    return host
"""
FLUSH = "Jobs flush their state every 5 seconds (`FLUSH_INTERVAL`)."
MARKS = "Marks are kept for 90 days, see `MARK_TTL`."
# The text, the change to the code, and the text's words: at first, wrongly corrected and rightly corrected.
CASES = [
    (FLUSH, "= 5", "= 15", "5 seconds", "12 seconds", "15 seconds"),
    (FLUSH, "= 5", "= 15", "5 seconds", "1 second", "15 seconds"),
    (MARKS, "= 90", "= 30", "90 days", "45 days", "30 days"),
    ("The default `concurrency` in app.py is 7 threads.", ": 7", ": 10", "7 threads", "8 threads", "10 threads"),
    ("`connect` has a `timeout` that defaults to 40.", "=40", "=60", "to 40", "to 50", "to 60"),
]


def correct(repo, how, old, new):
    memories = Memories(repo.root)
    memory = memories.get("note")
    if how == "find":
        memories.update("note", find=old, replace=new)
    elif how == "content":
        memories.update("note", content=memory.content.replace(old, new))
    else:
        memory.path.write_text(memory.path.read_text().replace(old, new))
    return Memories(repo.root).get("note")


@pytest.mark.slow
@pytest.mark.parametrize("how", ["find", "content", "by hand"])
@pytest.mark.parametrize(("text", "old", "new", "first", "wrong", "right"), CASES)
def test_only_the_right_number_clears_the_finding(repo, how, text, old, new, first, wrong, right):
    verdict = edited(repo, text, "app.py", CODE, old, new).freshness
    assert verdict in ("broken", "changed")
    assert correct(repo, how, first, wrong).freshness == verdict
    repo.commit()
    assert Memories(repo.root).get("note").freshness == verdict
    assert correct(repo, how, wrong, right).freshness == "fresh"


def test_the_finding_outlasts_other_edits_until_it_is_confirmed(repo, memories):
    edited(repo, FLUSH, "app.py", CODE, "= 5", "= 15")
    correct(repo, "by hand", "5 seconds", "12 seconds")
    [finding] = memories.update("note", append="Ask the platform team.").findings
    assert "is 15, not 12" in finding.detail
    assert memories.update("note", confirm=True).freshness == "fresh"


def test_a_version_is_such_a_number(repo):
    assert edited(repo, "Jobs go through redis 5.0.", "requirements.txt", "redis==5.0.1\n", "5.0", "6.2").findings
    assert correct(repo, "find", "5.0", "6.0").freshness == "broken"
    assert correct(repo, "find", "6.0", "6.2").freshness == "fresh"


@pytest.mark.parametrize(
    ("text", "old", "new", "first", "right"),
    [
        (FLUSH, "= 5", "= 15000", "5 seconds", "15 seconds"),
        (FLUSH, "= 5", "= compute()", "5 seconds", "15 seconds"),
        (MARKS, "90 * 24 * 60 * 60", "4_000_000", "90 days", "46 days"),
        (FLUSH, "= 5", "= 15", "every 5 seconds", "in 3 steps"),
    ],
    ids=["another unit", "computed", "rounded", "another statement"],
)
def test_a_correction_that_may_be_right_is_accepted(repo, text, old, new, first, right):
    assert edited(repo, text, "app.py", CODE, old, new).freshness != "fresh"
    assert correct(repo, "find", first, right).freshness == "fresh"

"""Which writes make a memory quiet again."""

import pytest

from mdmem import Memories
from tests.freshness.changes.support import (
    CLI,
    FIX,
    FIX_LINES,
    TEXT,
    WORK,
    changed_lines,
    commit_edit,
    edit,
    get,
    store,
)

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(
    "update",
    [{"confirm": True}, {"content": TEXT.replace("drops", "keeps")}, {"find": "drops", "replace": "keeps"}],
    ids=["confirm", "content", "correction"],
)
def test_it_is_quiet_until_its_code_changes_again(noted, memories, update, is_committed):
    edit(noted, *FIX)
    if is_committed:
        noted.commit()
    assert memories.update("gotcha", **update).notes == []
    assert changed_lines(noted) == []
    noted.commit()
    assert changed_lines(noted) == []
    commit_edit(noted, *WORK, "More")
    assert changed_lines(noted) == ['+options["parsed"] = "from the arguments alone"']
    assert [commit.subject for commit in get(noted).changes[0].commits] == ["More"]


@pytest.mark.parametrize(
    "update",
    [{"tags": ["cli"]}, {"append": "Ask the platform team."}, {"find": "Pass them", "replace": "Give them"}],
)
def test_an_edit_about_something_else_hides_nothing(noted, memories, update):
    commit_edit(noted, *FIX)
    notes = memories.update("gotcha", **update).notes
    noted.commit()
    assert changed_lines(noted) == FIX_LINES
    assert any("`parse_args` was edited since" in note for note in notes) == ("tags" not in update)


def test_nor_does_one_to_a_memory_that_was_written_by_hand(shop, memories):
    shop.note("gotcha", TEXT)
    shop.commit()
    commit_edit(shop, *FIX)
    memories.update("gotcha", append="Ask the platform team.")
    assert changed_lines(shop) == FIX_LINES
    shop.commit()
    assert changed_lines(shop) == FIX_LINES


def test_a_ready_fix_settles_only_the_edit_that_it_is_about(noted, memories):
    noted.commit({"shop/cli.py": None, "shop/command.py": CLI.replace(*FIX)})
    [finding] = get(noted).findings
    assert memories.update("gotcha", **finding.fix).freshness == "fresh"
    assert changed_lines(noted) == FIX_LINES


def test_a_corrected_value_is_settled(repo):
    repo.commit({"limits.py": "MAX_TRIES = 3\n"})
    store(repo, "`MAX_TRIES` is 3.")
    repo.commit({"limits.py": "MAX_TRIES = 9\n"})
    assert changed_lines(repo) == ["-MAX_TRIES = 3", "+MAX_TRIES = 9"]
    Memories(repo.root).update("gotcha", find="3", replace="9")
    assert changed_lines(repo) == []


@pytest.mark.parametrize(
    ("text", "find", "replace"),
    [("A beat comes every 10 seconds (`BEAT_PAUSE`).", "10", "30"), ("`MARK_TTL` is 90 days.", "90", "60")],
)
def test_so_is_one_beside_a_changed_neighbour_or_in_other_units(repo, text, find, replace):
    repo.commit({"limits.py": "BEAT_PAUSE = 10\nWARNING_LEVEL = 500\nMARK_TTL = 7776000\n"})
    store(repo, text)
    repo.commit({"limits.py": "BEAT_PAUSE = 30\nWARNING_LEVEL = 750\nMARK_TTL = 5184000\n"})
    assert Memories(repo.root).update("gotcha", find=find, replace=replace).notes == []
    assert changed_lines(repo) == []


def test_a_fixed_edit_is_not_shown_with_another_in_its_file_until_it_changes_again(shop, memories):
    commit_edit(shop, "import sys\n", "import sys\nMAX_TRIES = 3\n")
    store(shop, f"{TEXT}\n\n`MAX_TRIES` is 3.")
    commit_edit(shop, "MAX_TRIES = 3", "MAX_TRIES = 9")
    commit_edit(shop, *FIX)
    [note] = memories.update("gotcha", **get(shop).findings[0].fix).notes
    assert note.startswith("`parse_args` was edited since")
    assert "`mdmem get project/gotcha`" in note
    memories.update("gotcha", append="Ask the platform team.")
    assert changed_lines(shop) == FIX_LINES
    commit_edit(shop, "MAX_TRIES = 9", "MAX_TRIES = 8")
    assert {"-MAX_TRIES = 3", "+MAX_TRIES = 8"} < set(changed_lines(shop))


def test_a_file_of_short_lines_that_only_moved_has_no_changes(repo):
    repo.commit({"c.py": "TTL = 1\n"})
    store(repo, "`TTL` in c.py is 1.")
    repo.commit({"c.py": None, "d.py": "TTL = 1\n"})
    assert Memories(repo.root).update("gotcha", find="c.py", replace="d.py").notes == []
    assert changed_lines(repo) == []


def test_the_header_names_no_uncommitted_file_that_is_about_something_else(shop):
    shop.write({"plans/takeover.py": "PRICE = 12\n"})
    assert "takeover" not in store(shop).path.read_text()

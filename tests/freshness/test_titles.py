"""A number that was corrected in a memory's text, and not in its title."""

import pytest

from mdmem import Memories

pytestmark = pytest.mark.slow

CONSTANT = "MAX_BYTES = {}\n", "We write at most 10000 bytes at once (`MAX_BYTES` in io.py)."
MILLISECONDS = "PLUGIN_WAIT = {}\n", "`PLUGIN_WAIT` in io.py is 10000 ms."
LINE = "def send_batch(rows):\n    limit = {}\n    return rows[:limit]\n", "`send_batch` uses a limit of 10000."


def outdated(repo, title, code, text):
    repo.commit({"io.py": code.format(10000)})
    memory = Memories(repo.root).store(title, text, slug="note")
    repo.commit()
    repo.commit({"io.py": code.format(30000)})
    return memory


def correct(memory, memories, way):
    if way == "find":
        memories.update("note", find="10000", replace="30000")
    elif way == "content":
        memories.update("note", content=memory.content.replace("10000", "30000"))
    else:
        written = memory.path.read_text()
        memory.path.write_text(written.replace(memory.content, memory.content.replace("10000", "30000")))


@pytest.mark.parametrize("way", ["find", "content", "by hand"])
@pytest.mark.parametrize(
    ("title", "case", "left"),
    [
        ("Output is capped at 10000 characters", CONSTANT, "10000"),
        ("Start-up gives up after 10 seconds", MILLISECONDS, "10 seconds"),
        ("Uploads go 10000 at a time", LINE, "10000"),
    ],
)
def test_memory_is_changed_until_its_title_is_corrected_too(repo, memories, title, case, left, way):
    correct(outdated(repo, title, *case), memories, way)
    memory = Memories(repo.root).update("note", append="Nothing else matters.")
    assert [(each.kind, each.reference, each.said) for each in memory.findings] == [("words-gone", left, title)]
    assert Memories(repo.root).update("note", title=title.replace("10", "30", 1)).freshness == "fresh"


def test_confirming_settles_it_and_leaves_the_constant_checked(repo, memories):
    correct(outdated(repo, "See ticket 10000", *CONSTANT), memories, "find")
    confirmed = memories.update("note", confirm=True)
    assert (confirmed.freshness, confirmed.fields.get("ignore")) == ("fresh", None)
    repo.commit({"io.py": CONSTANT[0].format(5)})
    assert Memories(repo.root).get("note").freshness == "broken"


def test_title_may_be_the_only_place_of_a_number_that_the_code_still_has(repo, memories):
    repo.commit({"io.py": CONSTANT[0].format(10000)})
    memories.store("Output is capped at 10000 characters", CONSTANT[1], slug="note")
    assert memories.update("note", find="10000", replace="so many").freshness == "fresh"


def test_title_may_keep_a_number_that_the_text_tells_of(repo, memories):
    outdated(repo, "Why 10000 was too few", *CONSTANT)
    assert memories.update("note", content="`MAX_BYTES` is 30000. Files of 10000 rows failed.").freshness == "fresh"


@pytest.mark.parametrize("title", ["Uploads to the Acme 10000", "The cap used to be 10000", "From 10000 to 30000"])
def test_title_whose_number_may_mean_something_else_is_not_flagged(repo, memories, title):
    correct(outdated(repo, title, *CONSTANT), memories, "by hand")
    assert Memories(repo.root).get("note").freshness == "fresh"


def test_number_that_the_code_has_under_another_name_is_not_flagged(repo, memories):
    code, text = LINE
    repo.commit({"io.py": code.format(10000)})
    memories.store("Uploads go 10000 at a time", text, slug="note")
    repo.commit({"io.py": code.format(10000).replace("limit", "size")})
    assert memories.update("note", content="`send_batch` cuts the rows to that size.").freshness == "fresh"


def test_former_value_is_not_revived_by_a_sentence_typed_later(repo, memories):
    memory = outdated(repo, "Output is capped at 10000 characters", *CONSTANT)
    correct(memory, memories, "find")
    retitled = memory.path.read_text().replace("capped at 10000", "capped at 30000")
    memory.path.write_text(f"{retitled}\nUntil May, `MAX_BYTES` allowed 10000 bytes.\n")
    assert Memories(repo.root).get("note").freshness == "fresh"


@pytest.mark.parametrize(
    ("title", "case", "is_told"),
    [
        ("Uploads go 10000 at a time", LINE, True),
        ("Output is capped at 10000", (CONSTANT[0], "`MAX_BYTES` is 10000, because more would fail."), True),
        ("Output is capped", (CONSTANT[0], "`MAX_BYTES` is 10000, because more would fail."), False),
    ],
)
def test_finding_without_a_fix_says_if_the_number_is_in_both_places(repo, title, case, is_told):
    outdated(repo, title, *case)
    [finding] = Memories(repo.root).get("note").findings
    assert finding.detail.endswith("both its title and its text have 10000") == is_told


def test_version_is_found_in_the_text_with_more_parts(repo, memories):
    repo.commit({"requirements.txt": "redis==5.0.1\n"})
    memories.store("We are on redis 5.0", "We pin redis 5.0.1, since newer ones break the cluster.", slug="note")
    repo.commit({"requirements.txt": "redis==6.2.4\n"})
    [finding] = memories.get("note").findings
    assert finding.detail.endswith("both its title and its text have 5.0")

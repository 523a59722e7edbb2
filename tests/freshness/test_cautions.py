"""What the reply to a write says of numbers and names that are checked less than they seem to be."""

import pytest

RETRY = "MARK_TTL = 30 * 24 * 60 * 60\n\n\ndef delay_for(count):\n    return count**4\n"


@pytest.fixture(autouse=True)
def shop(repo):
    repo.commit({"shop/job.py": "def delay_for(*args):\n    raise TypeError\n", "shop/retry.py": RETRY})


def test_a_number_that_its_constant_does_not_have_is_named_once(memories):
    stored = memories.store("Marks", "Marks are kept for 45 days, see `MARK_TTL`.")
    assert stored.freshness == "fresh"
    [note] = stored.notes
    assert note.startswith('"45 days" is not checked: `MARK_TTL` is 30 * 24 * 60 * 60.')
    assert memories.update("marks", append="Ask the platform team.").notes == []


@pytest.mark.parametrize(
    "text",
    [
        "Marks are kept for 30 days, see `MARK_TTL`, and 5 are shown.",
        "Run it with `MARK_TTL=45` to see marks expire.",
        "Two pages read `MARK_TTL`.",
        "`delay_for` in shop/retry.py grows with the count.",
    ],
)
def test_what_is_plain_gets_no_note(memories, text):
    assert memories.store("Note", text).notes == []


def test_a_function_of_two_files_is_named_with_both(memories):
    [note] = memories.store("Backoff", "`delay_for` grows with the count.").notes
    assert "shop/job.py" in note
    assert "shop/retry.py" in note


def test_a_title_that_keeps_a_corrected_number_is_named(memories):
    memories.store("Jobs are retried 25 times", "A job is retried 25 times, over 20 days.", slug="retries")
    assert memories.update("retries", append="Each waits 3 seconds.").notes == []
    [note] = memories.update("retries", find="25", replace="20").notes
    assert note.startswith("Its title still says 25")


@pytest.mark.parametrize(
    ("title", "text", "old", "new", "left"),
    [
        ("Plugins time out after 10 seconds", "They get 10000 ms.", "10000", "30000", "10 seconds"),
        ("Sessions last an hour", "They last 3600 seconds.", "3600", "900", "an hour"),
        ("We are on cobra 1.8.1", "We use cobra v1.8.1.", "1.8.1", "1.9.1", "1.8.1"),
    ],
)
def test_a_title_that_keeps_a_corrected_number_in_another_form_is_named(memories, title, text, old, new, left):
    memories.store(title, text, slug="note")
    [note] = memories.update("note", find=old, replace=new).notes
    assert note.startswith(f"Its title still says {left},")


def test_a_title_whose_amount_the_text_still_gives_is_not_named(memories):
    memories.store("Plugins time out after 10 seconds", "They get 10000 ms.", slug="note")
    assert memories.update("note", find="10000 ms", replace="10 s").notes == []

"""What a write makes of the code: contradictions, what is not found, `ignore`, and how much is checked."""

import pytest

from mdmem import Memories
from tests.support import cli, cli_json

AUTH = "SESSION_TTL = 3600\n\n\ndef require_session(request):\n    return request.cookie\n"
WRONG = "`SESSION_TTL` in shop/auth.py is 45."


@pytest.fixture(autouse=True)
def shop(repo):
    repo.commit({"shop/auth.py": AUTH, "Makefile": "lint:\n\truff check\n"})


def edit_by_hand(memory, old, new):
    memory.path.write_text(memory.path.read_text().replace(old, new))


def test_statement_that_was_never_true_is_stored_and_broken(memories):
    reply = cli("store", "--title", "Sessions", "--content", WRONG).stdout
    assert reply.startswith("Stored")
    assert "3600" in reply
    assert memories.get("sessions").freshness == "broken"
    assert cli_json("check", "--fail-on", "none")["memories"][0]["findings"][0]["now"] == "3600"


def test_what_is_not_found_is_named_and_may_be_planned(memories):
    stored = memories.store("Release", "Call `no_such_function`, then `make deploy`.")
    assert stored.notes == ["Not found in the project, so not checked: no_such_function, make deploy."]
    assert (stored.freshness, stored.checked) == ("fresh", 0)


def test_a_bare_name_that_is_not_found_may_be_a_librarys_and_only_the_count_shows_it(memories):
    mistyped = memories.store("Typo", "Every view uses `require_sesion`.")
    assert (mistyped.notes, mistyped.freshness, mistyped.checked) == ([], "fresh", 0)
    for number, written in enumerate(["`require_sesion()`", "`require_sesion` in shop/auth.py"]):
        assert "Not found in the project" in memories.store(f"Plain {number}", f"Every view uses {written}.").notes[0]


def test_planned_value_is_broken_once_the_code_has_another(repo, memories):
    memories.store("Retries", "`MAX_RETRIES` is 5.")
    assert memories.get("retries").freshness == "fresh"
    repo.commit({"shop/retry.py": "MAX_RETRIES = 9\n"})
    assert memories.get("retries").freshness == "broken"


@pytest.mark.parametrize("text", ["`SESSION_TTL` will be 45.", "`SESSION_TTL` was 45.", "Set `SESSION_TTL` to 45."])
def test_plans_history_and_orders_are_not_contradicted(memories, text):
    assert memories.store("Note", text).freshness == "fresh"


def test_fact_that_holds_from_a_later_day_is_not_contradicted(memories):
    assert memories.store("Note", WRONG, fields={"valid-from": "2999-01-01"}).findings == []


@pytest.mark.parametrize(
    "repair",
    [
        lambda memories, memory: memories.update("note", find="3600", replace="45"),
        lambda memories, memory: memories.update("note", content=WRONG),
        lambda memories, memory: memories.store("Note", WRONG, overwrite=True),
        lambda memories, memory: edit_by_hand(memory, "is 3600", "is 45"),
    ],
    ids=["find", "content", "overwrite", "by hand"],
)
def test_wrong_repair_clears_nothing(repo, memories, repair):
    memory = memories.store("Note", "`SESSION_TTL` in shop/auth.py is 3600.")
    repo.commit({"shop/auth.py": AUTH.replace("3600", "900")})
    repair(memories, memory)
    [finding] = memories.get("note").findings
    assert (finding.kind, finding.now) == ("value-changed", "900")


def test_new_text_that_still_names_what_is_gone_stays_broken(repo, memories):
    memories.store("Note", "Call `require_session` first.")
    repo.commit({"shop/auth.py": "SESSION_TTL = 3600\n"})
    assert memories.update("note", content="Always call `require_session`.").freshness == "broken"
    assert memories.update("note", content="We removed `require_session`.").freshness == "fresh"


def test_right_repair_by_hand_is_checked_before_it_is_committed(repo, memories):
    memory = memories.store("Note", "`SESSION_TTL` in shop/auth.py is 3600.")
    repo.commit({"shop/auth.py": AUTH.replace("3600", "900")})
    edit_by_hand(memory, "is 3600", "is 900")
    assert memories.get("note").freshness == "fresh"
    repo.write({"shop/auth.py": AUTH.replace("3600", "60")})
    assert memories.get("note").freshness == "broken"


def test_title_that_was_not_corrected_is_quoted(repo, memories):
    memories.store("SESSION_TTL is 3600", "`SESSION_TTL` in shop/auth.py is 3600.", slug="note")
    repo.commit({"shop/auth.py": AUTH.replace("3600", "900")})
    [finding] = memories.update("note", find="3600", replace="900").findings
    assert finding.said == "SESSION_TTL is 3600"
    assert "its title says: SESSION_TTL is 3600" in cli("get", "note").stdout


def test_confirm_records_what_it_overrides_until_a_person_removes_that(memories):
    memory = memories.store("Note", f"{WRONG} Call `require_session`.")
    confirmed = memories.update("note", confirm=True)
    assert (confirmed.freshness, confirmed.fields["ignore"]) == ("fresh", ["SESSION_TTL"])
    assert "ignore: [SESSION_TTL]" in cli("get", "note").stdout
    assert memories.update("note", append="More.").freshness == "fresh"
    edit_by_hand(memory, "ignore: [SESSION_TTL]\n", "")
    assert memories.get("note").freshness == "broken"


def test_confirming_a_sound_memory_ignores_nothing(memories):
    memories.store("Note", "`SESSION_TTL` is 3600.")
    assert "ignore" not in memories.update("note", confirm=True).fields


@pytest.mark.parametrize("written", ["[require_session]", "require_session", "\n  - '`require_session`'"])
def test_ignore_typed_by_hand_leaves_the_rest_checked(repo, memories, written):
    memory = memories.store("Note", "Call `require_session` first. `SESSION_TTL` is 3600.")
    edit_by_hand(memory, "anchors:", f"ignore: {written}\nanchors:")
    repo.commit({"shop/auth.py": "SESSION_TTL = 3600\n"})
    assert (memories.get("note").freshness, memories.get("note").checked) == ("fresh", 1)
    repo.commit({"shop/auth.py": "SESSION_TTL = 1\n"})
    assert memories.get("note").freshness == "broken"


def test_replies_say_how_much_was_checked(repo, memories):
    code = cli("store", "--title", "Code", "--content", "Run `make lint`. `SESSION_TTL` is 3600. Be kind.").stdout
    prose = cli("store", "--title", "Prose", "--content", "We meet on Fridays.").stdout
    for reply in (code, cli("get", "code").stdout):
        assert "checked: 2 statements, against the code" in reply
    for reply in (prose, cli("get", "prose").stdout):
        assert "checked: nothing in it could be checked against the code" in reply
    assert "Of the fresh, 1 had nothing that could be checked against the code." in cli("check").stdout
    assert [row["checked"] for row in cli_json("check")["memories"]] == [2, 0]
    assert [row["checked"] for row in cli_json("list", "--sort", "slug")["memories"]] == [2, 0]

    edit_by_hand(memories.get("code"), "Be kind.", "Be brief.")  # The count no longer comes from the header.
    assert Memories(repo.root).get("code").checked == 2


def test_memory_in_a_language_whose_negations_are_unknown_is_at_most_changed(repo, memories):
    memories.store("Huom", "Älä enää käytä tiedostoa shop/auth.py, koska se on vanhentunut.", slug="note")
    repo.commit({"shop/auth.py": None})
    assert memories.get("note").freshness == "changed"


@pytest.mark.parametrize(
    ("title", "freshness"),
    [
        ("Sessions end after 30 minutes", "broken"),
        ("Sessions end after 30 min", "broken"),
        ("Sessions end after an hour", "broken"),
        ("Sessions after the rewrite", "fresh"),
        ("Sessions after 2.0", "fresh"),
        ("Sessions after 4512 is merged", "fresh"),
    ],
)
def test_after_in_a_title_makes_its_text_a_supposition_unless_a_duration_follows(memories, title, freshness):
    assert memories.store(title, WRONG).freshness == freshness

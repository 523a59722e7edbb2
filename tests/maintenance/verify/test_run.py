"""`mdmem verify`: what it prints with no model, what it asks one, and which answers it keeps."""

import json

import pytest

from mdmem import InvalidInput
from tests.consolidation.support import Command
from tests.endpoints import Reply, completion
from tests.maintenance.verify.support import (
    EXPORT,
    EXPORT_WITH_COMMAS,
    EXPORT_WITH_REFUNDS,
    NEW_LINE,
    NOTE,
    TO_COMMAS,
    answer,
    break_limits,
    in_doubt,
    prompts,
    waiting,
)
from tests.support import cli, cli_json

pytestmark = pytest.mark.slow

OLD = "---\nupdated: 2001-01-01\n---\nThe office is closed on Fridays."


def test_nothing_to_verify(repo, memories, endpoint):
    memories.store("Tabs", "We indent with tabs.")
    assert cli("verify").stdout == "Nothing needs verifying.\n"
    assert endpoint.requests == []


def test_without_a_model_the_evidence_is_printed_the_likeliest_first(repo, memories, export):
    repo.note("aged", OLD)
    memories.store("Freeze", "No deploys.", expires="2020-01-01")
    memories.store("Hunch", "Builds are slow."), memories.update("hunch", status="stale")
    memories.store("Retired", "Gone.", expires="2020-01-01"), memories.delete("retired")
    break_limits(repo, memories, 1)

    assert in_doubt() == ["limit-00", "hunch", "export", "freeze", "aged"]
    printed = cli("verify", "--limit", 3).stdout
    for words in (
        NOTE,
        NEW_LINE,
        "Export with commas",
        "fix: mdmem update",
        "The first 3 are shown",
        "prompt `verify`",
    ):
        assert words in printed
    assert "Fridays" not in printed


def test_shallow_clone_says_what_was_not_looked_at(repo, export, tmp_path):
    clone = repo.clone(tmp_path / "shallow", "--depth", "1")
    assert "For 1 memory, edits to the code could not be looked for" in cli("verify", "--project", clone.root).stdout


def test_answer_becomes_a_proposal_and_no_memory_changes(export, endpoint):
    before = export.read_bytes()
    endpoint.replies = [answer()]

    result = cli_json("verify")

    [prompt] = prompts(endpoint)
    fenced = prompt[prompt.index("\n<note-") : prompt.index("</note-")]
    assert NOTE in fenced
    assert NEW_LINE in fenced
    [proposal] = result["proposals"]
    assert (proposal["ref"], proposal["action"], proposal["edits"]) == ("project/export", "correct", [TO_COMMAS])
    assert result["model"] == {"answered": 1, "failed": 0, "left": 0, "dropped": 0}
    assert waiting() == [proposal]
    assert export.read_bytes() == before


def test_command_can_be_the_model_and_wrap_its_answer(home, export):
    content = json.loads(answer().text)["choices"][0]["message"]["content"]
    Command(home / "model").replies({"export_invoices": json.dumps({"result": f"Here:\n```json\n{content}\n```"})})
    assert "Proposed to correct project/export: The delimiter is a comma now." in cli("verify").stdout


@pytest.mark.parametrize("line", [NEW_LINE, NEW_LINE[1:], 'write_csv(kept,  delimiter=",")', f"{NEW_LINE}\n)"])
def test_citation_may_differ_in_sign_and_spacing_or_be_a_good_part(export, endpoint, line):
    endpoint.replies = [answer(line=line)]
    assert cli_json("verify")["proposals"][0]["line"] == " ".join(NEW_LINE.split())


@pytest.mark.parametrize(
    "flaw",
    [
        {"line": 'return write_csv(kept, delimiter="|")'},
        {"line": f"{NEW_LINE}\n+    invented_line()"},
        {"line": "Its CSV has semicolons as the delimiter."},
        {"line": "kept"},
        {"line": ""},
        {"line": 7, "verdict": "holds"},
        {"line": "The bug was fixed.", "verdict": "obsolete"},
        {"verdict": "perhaps"},
        {"edits": []},
        {"edits": "semicolons"},
        {"edits": [{"find": "semicolons"}]},
        {"edits": [{"find": "export", "replace": "dump"}]},
        {"edits": [TO_COMMAS, {"find": "tabs", "replace": "commas"}]},
        {"edits": [{"find": "semicolons", "replace": "semicolons"}], "title": "Invoice export"},
        {"edits": [{"find": NOTE, "replace": ""}]},
    ],
    ids=str,
)
def test_unsupported_answer_is_dropped_and_counted(export, endpoint, flaw):
    endpoint.replies = [answer(**flaw)]
    result = cli_json("verify")
    assert (result["proposals"], result["model"]["dropped"], result["undecided"]) == ([], 1, ["project/export"])


def test_edit_may_find_its_words_in_the_title(export, endpoint):
    endpoint.replies = [answer(edits=[TO_COMMAS, {"find": "Invoice export", "replace": "Comma export"}])]
    [proposal] = cli_json("verify")["proposals"]
    assert (proposal["edits"], proposal["title"]) == ([TO_COMMAS], "Comma export")


def test_model_may_cite_a_finding_but_not_confirm_a_broken_memory(repo, memories, endpoint):
    break_limits(repo, memories, 2)
    first, second = (memories.get(slug).findings[0].detail for slug in ("limit-00", "limit-01"))
    endpoint.replies = [answer(line=first, edits=[{"find": "100", "replace": "250"}]), answer("holds", line=second)]

    result = memories.verify()

    assert [each.ref for each in result.proposals] == ["project/limit-00"]
    assert (result.undecided, result.model.dropped) == (["project/limit-01"], 0)


@pytest.mark.parametrize("reply", [answer(), answer("unsure"), answer(line="Invented out of nothing")])
def test_same_question_is_asked_once(repo, export, endpoint, reply):
    endpoint.replies = [reply, answer("unsure")]
    cli("verify")
    repo.commit({"export.py": f"import csv\n\n\n{EXPORT_WITH_COMMAS}", "other.py": "x = 1\n"})
    cli("verify")
    assert len(endpoint.requests) == 1

    repo.commit({"export.py": EXPORT_WITH_REFUNDS})
    cli("verify")
    assert len(endpoint.requests) == 2


def test_again_asks_about_the_undecided(export, endpoint):
    endpoint.replies = [answer("unsure"), answer()]
    assert "Undecided: project/export." in cli("verify").stdout
    assert cli_json("verify", "--again")["undecided"] == []
    assert cli_json("verify", "--again")["waiting"] == 1
    assert len(endpoint.requests) == 2


def test_limit_leaves_the_rest_for_the_next_run(repo, memories, endpoint):
    break_limits(repo, memories, 3)
    endpoint.replies = [answer("unsure")] * 3
    assert "Left for the next run: 1 request" in cli("verify", "--limit", 2).stdout
    assert [each.slug for each in memories.verify(limit=2).memories] == ["limit-02"]
    with pytest.raises(InvalidInput, match="limit"):
        memories.verify(limit=0)


def test_failure_is_a_warning_and_that_memory_goes_last_next_time(repo, memories, endpoint):
    break_limits(repo, memories, 5)
    endpoint.replies = [Reply(401, "bad key")]
    assert "401" in cli("verify").stderr
    assert len(endpoint.requests) == 1

    endpoint.replies = [completion("I think so.")] * 3
    result = memories.verify()
    assert (result.model.failed, result.model.left) == (3, 5)
    assert "not the JSON" in result.problems[0]

    endpoint.replies = [answer("unsure")] * 5
    assert [each.slug[-1] for each in memories.verify().memories] == list("34012")


def test_model_is_not_asked_what_it_cannot_settle(repo, memories, export, endpoint):
    export.write_text(export.read_text().replace("---\n", "---\nlocked: true\n", 1))
    repo.note("aged", OLD)
    break_limits(repo, memories, 1, padding="Much more. " * 500)

    assert cli_json("verify")["not_asked"] == ["project/limit-00", "project/export", "project/aged"]
    assert endpoint.requests == []


def test_secrets_reach_neither_the_model_nor_a_proposal(repo, memories, endpoint):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    repo.commit({"export.py": EXPORT})
    cli("store", "--title", "Export", "--content", f"{NOTE} Use {token}.", "--no-mask")
    repo.commit({"export.py": EXPORT_WITH_COMMAS.replace("rows if", f'rows if check("{token}") and')})
    endpoint.replies = [answer(edits=[{"find": "semicolons", "replace": f"commas ({token})"}], reason=token)]

    [proposal] = cli_json("verify")["proposals"]

    assert token not in prompts(endpoint)[0] + json.dumps(proposal)


def test_at_signs_survive_the_round_trip(repo, memories, endpoint):
    repo.commit({"export.py": EXPORT})
    memories.store("Export", f"{NOTE} Ask @billing.")
    repo.commit({"export.py": EXPORT_WITH_COMMAS})
    wide = "\N{FULLWIDTH COMMERCIAL AT}"
    endpoint.replies = [answer(edits=[{"find": f"{wide}billing", "replace": f"{wide}sales"}])]

    assert cli_json("verify")["proposals"][0]["edits"] == [{"find": "@billing", "replace": "@sales"}]
    assert "@" not in prompts(endpoint)[0]

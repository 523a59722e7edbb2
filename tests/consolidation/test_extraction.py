"""Asking a model, batch by batch."""

import json

import pytest

from tests.consolidation.support import ROUNDING, STAGING, answer, claim, proposed, record, said
from tests.support import cli, cli_json


def test_long_session_goes_in_bounded_batches_and_gets_one_summary(repo, model):
    record(repo, "Start on the invoice export.", said("Filler words. " * 900, "agent"), "The invoice export is done.")
    begun = {"title": "Export", "content": "Started the invoice export.", "quote": "Start on the invoice export."}
    ended = {"title": "Export", "content": "The invoice export was done.", "quote": "The invoice export is done."}
    model.replies({"is done": answer(summary=ended), "Start on": answer(summary=begun)})

    [stored] = cli_json("consolidate", "--apply")["accepted"]

    assert len(model.calls) > 2
    assert max(len(call["prompt"]) for call in model.calls) < 8000
    assert begun["content"] in model.calls[-1]["prompt"]
    assert (stored["content"], stored["tags"]) == (ended["content"], ["session-summary"])
    assert stored["expires"]


def test_similar_memories_are_generalised_once(repo, model, memories):
    for name in ("orders", "billing", "search"):
        memories.store(name, f"The {name} service retries failed requests with exponential backoff.")
    memories.store("Private", "My own service retries failed requests with exponential backoff.", scope="global")
    general = "Every service retries failed requests with exponential backoff."
    model.replies({"are alike": answer(claim("The orders service retries", title="Retries", content=general))})

    assert [each["kind"] for each in proposed()] == ["generalisation"]
    cli("review", "--only", "proposed", stdin="a")

    assert sorted(memories.get("retries").fields["derived-from"]) == [
        "project/billing",
        "project/orders",
        "project/search",
    ]
    proposed()
    [call] = model.calls
    assert "My own" not in call["prompt"]


def test_generalisation_that_repeats_one_memory_is_dropped(repo, model, memories):
    for name in ("orders", "billing", "search"):
        memories.store(name, text := f"The {name} service retries failed requests with exponential backoff.")
    model.replies({"": answer(claim(text, content=text))})

    assert cli_json("consolidate")["model"]["dropped"] == 1


@pytest.mark.parametrize("reply", ["fail", "", "I cannot.", '{"memories": [{"title": "Cut', '{"memories": [1]}'])
def test_bad_answer_loses_nothing(repo, model, reply):
    record(repo, ROUNDING, f"Remember: {STAGING}")
    model.replies({"": reply})

    result = cli_json("consolidate")

    assert (len(result["proposals"]), len(result["problems"]), result["model"]["left"]) == (1, 1, 1)
    model.replies({"": json.dumps({"type": "result", "result": answer(claim())})})
    assert [each["quote"] for each in proposed()] == [ROUNDING]


@pytest.mark.slow
def test_entries_that_always_fail_hold_up_no_others(repo, model):
    record(repo, "Poison.", ROUNDING, session="mixed")
    for number in range(4):
        record(repo, "Poison.", session=f"s{number}")
    model.replies({"Poison": "fail", "": answer(claim())})

    for _ in range(20):
        if found := proposed():
            break

    assert [each["quote"] for each in found] == [ROUNDING]

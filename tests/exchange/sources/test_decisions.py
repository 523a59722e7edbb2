"""Importing decision records."""

import pytest

from mdmem.exchange.sources import decisions
from tests.exchange.support import get, notes, outcomes
from tests.support import cli

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "record",
    [
        "---\nstatus: superseded by ADR-0002\n---\n# Use Redis",
        "---\nStatus: Superseded\nsuperseded_by: 2\n---\n# Use Redis\n\nSuperseded by ADR 2",
        "# Use Redis\n\n* Status: superseded by [ADR-0002](0002-use-kafka.md) <!-- optional -->\n* Date: 2020-01-13",
        "# 1. Use Redis\n\nDate: 2020-01-13\n\n## Status\n\nSuperceded by [2. Use Kafka](0002-use-kafka.md)",
        "# Use Redis\n\n## Status\n\nAccepted\n\nSuperseded by [[0002-use-kafka]]",
        "# Use Redis\n\n| | |\n|---|---|\n| **Status** | Superseded by ADR-2 |",
    ],
)
def test_superseded_record_is_archived_and_linked_to_its_successor(repo, vault, record):
    notes(vault, {"0001-use-redis.md": f"{record}\n\n## Context\n\nSpeed.", "0002-use-kafka.md": "# Use Kafka\n\nYes."})
    assert "Archived, since its status is" in cli("import", "markdown", vault).stdout
    assert (get("0001-use-redis")["state"], get("0001-use-redis")["related"]) == ("archived", ["0002-use-kafka"])
    briefing = cli("brief").stdout
    assert "Use Kafka" in briefing
    assert "Redis" not in briefing


@pytest.mark.parametrize(
    "status",
    [
        *("rejected", "Deprecated", "WITHDRAWN (2024)", "[obsolete]", "superseded_by 7", "superseded by #2"),
        *("Rejected after review", "Superseded with ADR-2", "superseded ADR-0002", "cancelled"),
    ],
)
def test_status_in_the_header(repo, vault, status):
    cli("import", "markdown", notes(vault, {"a.md": f"---\nstatus: {status}\n---\nUse Redis."}))
    assert get("a")["state"] == "archived"


@pytest.mark.parametrize(
    "text",
    [
        "**Status:** Rejected",
        "**Status**: ❌ Rejected in favour of Kafka",
        "- Status: ~~accepted~~ deprecated",
        "Status: Accepted → Superseded",
        "Status: accepted, superseded by ADR-9",
        "status:: rejected",
        "## Status: Deprecated",
        "## **Status**\n\n- 2024-01-05: Rejected",
        "Status\n------\n\n_Rejected_",
        "## Metadata\n\n- Status: rejected",
        "> **Superseded by** ADR-9",
        "## Status\n\nReverted by [the vote](https://example.com/12)",
        "## Status\n\nThis decision has been superseded by ADR-9.",
    ],
)
def test_status_in_the_text(text):
    assert decisions.ending({}, f"# Use Redis\n\n{text}\n\n## Context\n\nSpeed.")


@pytest.mark.parametrize(
    "text",
    [
        "Status: accepted; supersedes ADR-0045",
        "Status: proposed",
        "Status: Partially superseded by ADR-9",
        "Status: Superseded in part by ADR-9",
        "Status: [proposed | rejected | accepted | deprecated | … | superseded by [ADR-0005](0005-example.md)]",
        "Status: accepted\nSuperseded by: N/A",
        "| Status | Approved |\n| Superseded by: | |",
        "| Status | Superseded by |\n|---|---|",
        "## Status\n\nAccepted\n\nSupercedes [1. First](0001-first.md)",
        "## Status\n\nDeprecated calls are logged now.",
        "## Status\n\nAccepted\n\n<!--\nRejected\n-->",
        "## Options\n\n### Memcached\n\nStatus: rejected",
        "## One\n\n### Status\n\nRejected\n\n## Two\n\n### Status\n\nAccepted",
        "Status: rejected\n\n# Use Kafka\n\nStatus: accepted",
        "```yaml\nstatus: rejected\n```",
    ],
)
def test_record_that_still_holds(text):
    assert decisions.ending({"superseded-by": ""}, f"# Use Redis\n\n{text}") is None


def test_template_is_passed_over_but_not_a_record_about_templates(repo, vault):
    record = "# Title\n\n* Status: {}\n\nText.".format
    choices = "[proposed | rejected | accepted]"
    notes(vault, {"template.md": record(choices), "1-templates.md": record("accepted"), "2-a.md": record(choices)})
    assert list(outcomes("markdown", vault)) == ["1-templates", "2-a"]
    assert "Passed over 1 file (a template): template.md." in cli("import", "markdown", vault).stdout


def test_record_that_is_rejected_later_leaves_the_briefing(repo, vault):
    cli("import", "markdown", notes(vault, {"a.md": "---\nstatus: accepted\n---\nUse Redis."}))
    assert "Use Redis" in cli("brief").stdout
    cli("import", "markdown", notes(vault, {"a.md": "---\nstatus: rejected\n---\nUse Redis."}))
    assert "Use Redis" not in cli("brief").stdout

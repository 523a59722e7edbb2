"""The log of what hooks did, as `mdmem why` shows it."""

import json
import os
import time
from pathlib import Path

import pytest

from mdmem import Memories
from mdmem.journal import activity, briefing_texts
from tests.support import Agent, cli, cli_json, hook, private_folder

pytestmark = pytest.mark.slow


def logged(root):
    return Path(activity.file(root)).read_text()


def test_briefing_is_logged_with_its_masked_text_only_while_the_journal_is_full(repo):
    repo.note("login", 'Staging has password = "k8Jq2mZx9Lw4Pv7T".')
    Agent(repo.root).start()
    cli("config", "journal", "actions")
    Agent(repo.root).start("compact")
    first, second = cli_json("why")["activity"]
    assert "Staging has" in first["told"]
    assert "k8Jq2mZx9Lw4Pv7T" not in first["told"]
    assert (second["cause"], second["told"]) == ("compact", "")
    assert "1 memory after a compaction: project/login" in cli("why").stdout


def test_briefing_without_memories_is_shown(repo):
    Agent(repo.root).start()
    assert cli("why").stdout.endswith("0 memories at the start of the session\n")


def test_entries_follow_renames_and_a_reused_name_starts_anew(repo, memories):
    memories.store("Queue", "Orders go through Kafka.")
    Memories(repo.root, session="s1").store("Plan", "Ship it.", scope="session")
    Agent(repo.root).start()
    memories.rename("queue", "orders"), memories.update("orders", move_to="local"), memories.rename("plan", "goal")
    memories.store("Queue", "Another.")
    [entry] = cli_json("why")["activity"]
    assert {memory["ref"] for memory in entry["memories"]} == {"local/orders", "session/s1/goal"}
    assert cli_json("why", "queue")["total"] == 0


def test_forget_leaves_nothing_in_a_briefing_or_a_former_name(repo, memories):
    memories.store("Zanzibar merger", "The Zanzibar merger closes in May.")
    Agent(repo.root).start()
    memories.forget("Zanzibar merger", apply=True)
    assert "zanzibar" not in (logged(repo.root) + cli("why", "--json").stdout).lower()


def test_forget_takes_every_briefings_text_but_keeps_its_entry(repo, memories):
    Agent(repo.root).start()
    memories.forget("user Vexmoor", apply=True)
    assert [(entry["action"], entry["told"]) for entry in cli_json("why")["activity"]] == [("briefed", "")]


def test_briefings_text_goes_after_a_week(repo):
    Agent(repo.root).start()
    [text] = (private_folder("state") / briefing_texts.FOLDER).iterdir()
    os.utime(text, (time.time() - 8 * 86400,) * 2)
    Agent(repo.root).start()
    assert [bool(entry["told"]) for entry in cli_json("why")["activity"]] == [False, True]


def test_damaged_lines_are_passed_over_and_unknown_keys_ignored(repo):
    sound = activity.append(repo.root, "codex", "s1", "start", "briefed", [])._asdict()
    lines = [sound | {"time": "2027-01-01T0"}, sound | {"memories": None}, [1], sound | {"later": 1}]
    Path(activity.file(repo.root)).write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    assert cli_json("why")["total"] == 1


@pytest.mark.parametrize(
    ("host", "ending"),
    [
        ("claude-code", {"hook_event_name": "PostToolUseFailure", "tool_name": "Bash", "error": "Command timed out"}),
        (
            "gemini",
            {
                "hook_event_name": "AfterTool",
                "tool_name": "run_shell_command",
                "tool_response": {"llmContent": "Command was automatically cancelled because it exceeded the timeout"},
            },
        ),
    ],
)
def test_time_out_is_a_failure_without_an_exit_code(repo, host, ending):
    hook({"session_id": "s1", "cwd": str(repo.root), "tool_input": {"command": "make"}, **ending}, host)
    assert "command, failed with no exit code" in cli("timeline", "s1").stdout
    assert cli_json("timeline")["sessions"][0]["failed"] == ["make"]

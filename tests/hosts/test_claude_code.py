"""The real Claude Code, connected by `mdmem install` alone, against a scripted model."""

import json

import pytest

from tests.hosts.stage import URL, is_summary_request
from tests.support import cli_json, run

pytestmark = pytest.mark.hosts

ENVIRONMENT = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": "dummy",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
}
PROJECT_TEXT, SESSION_TEXT = "Invoices round per line.", "The leak is in the pool."


def store(title, content, scope, **more):
    return {"tool": "mcp__mdmem__memory_store", "input": {"title": title, "content": content, "scope": scope}, **more}


def text_of(request):
    return json.dumps(request["messages"])


@pytest.fixture
def converse(repo, claude, perform):
    assert run("mdmem", "install", "claude-code", "--allow-tools").returncode == 0

    def talk(prompts, replies):
        common = [claude, "--permission-mode", "default", "--output-format", "json"]
        commands = [[*common, *(["--continue"] if n else []), "-p", prompt] for n, prompt in enumerate(prompts)]
        played = perform(commands, replies, ENVIRONMENT)
        return played["requests"], json.loads(played["outputs"][0])["session_id"]

    return talk


def test_memories_reach_the_model_after_compaction(repo, converse):
    requests, session = converse(
        ["Remember two things.", "Go on.", "Carry on."],
        [
            store("Rounding", PROJECT_TEXT, "project"),
            store("Lead", SESSION_TEXT, "session"),
            {"text": "Stored."},
            {"text": "Going on."},
            # A nearly full context makes the host compact in the middle of this turn.
            {"tool": "mcp__mdmem__memory_check", "input": {}, "tokens": 990_000},
        ],
    )
    assert (repo.store / "rounding.md").exists()
    assert (repo.root / ".openmemory/session" / session / "lead.md").exists()
    assert sum(tool["name"].startswith("mcp__mdmem__") for tool in requests[0]["tools"]) == 8
    assert "Use the project's persistent memory" in json.dumps(requests[0])  # The skill.

    [summary] = [number for number, request in enumerate(requests) if is_summary_request(request)]
    assert SESSION_TEXT in json.dumps(requests[summary]["messages"][-1])
    after = text_of(requests[summary + 1])
    assert "Remember two things." not in after
    briefing = after.rpartition("<mdmem-notes>")[2].partition("</mdmem-notes>")[0]
    assert PROJECT_TEXT in briefing
    assert SESSION_TEXT in briefing


def test_briefing_reaches_a_new_session_and_its_subagent(memories, converse):
    memories.store("Rounding", PROJECT_TEXT)
    task = {"description": "Look", "prompt": "A subagent's task.", "subagent_type": "general-purpose"}
    requests, session = converse(
        ["Hello."],
        [{"tool": "Agent", "input": {**task, "run_in_background": False}}, store("Lead", SESSION_TEXT, "session")],
    )
    assert PROJECT_TEXT in text_of(requests[0])
    assert "Hello." not in text_of(requests[1])
    assert PROJECT_TEXT in text_of(requests[1])
    assert memories.get("lead").session == session


def test_headless_global_write_waits_for_the_user(global_folder, converse):
    requests, _ = converse(["Remember."], [store("Tabs", "Always.", "global")])
    assert "mdmem approve" in json.dumps(requests[1]["messages"][-1])
    assert len(cli_json("approve")["pending"]) == 1
    assert not (global_folder / "tabs.md").exists()

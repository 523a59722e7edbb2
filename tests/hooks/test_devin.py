"""Devin's hooks, with the payloads and answers of docs.devin.ai/cli/extensibility/hooks. Devin itself is not run."""

import json
import subprocess
import sys

import pytest

from mdmem.journal import files
from tests.support import cli, hook, leave_room_for_titles_only

pytestmark = pytest.mark.slow

SESSION = "3f8d1c2a"
ROUNDING = "Invoices round per line."
WEBHOOKS = "Payment webhooks are retried five times with exponential backoff."
SUCCESS = {"success": True, "output": "", "error": None}


@pytest.fixture(autouse=True)
def project_variable(home, repo, monkeypatch):
    """Only this variable tells a hook where the project is."""
    monkeypatch.setenv("DEVIN_PROJECT_DIR", str(repo.root))
    monkeypatch.chdir(home)


def payload(name, **fields):
    turn = {} if name == "SessionStart" else {"prompt_id": "b71e9d40"}
    return {"hook_event_name": name, "session_id": SESSION, **turn, **fields}


def send(name, **fields):
    return json.loads(hook(payload(name, **fields), host="windsurf") or "{}")


def context(name, **fields):
    answer = send(name, **fields)
    if not answer:
        return ""
    text = answer["hookSpecificOutput"]["additionalContext"]
    assert answer == {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
    return text


def shell(command):
    return {"tool_name": "exec", "tool_input": {"command": command, "shell_id": "main"}}


def store_rule(memories, when, action):
    memories.store("Pushing", "Ask the team first.", type="directive", fields={"when": when, "action": action})


def test_briefing_and_recall_are_added_as_context(repo, memories):
    memories.store("Rounding", ROUNDING, importance=5)
    memories.store("Payment webhook retries", WEBHOOKS, importance=1)
    leave_room_for_titles_only(repo)
    assert ROUNDING in context("SessionStart", source="startup")
    assert WEBHOOKS in context("UserPromptSubmit", prompt="How often are payment webhooks retried?")


def test_a_rule_blocks_its_call_and_no_other_call_is_blocked_or_approved(memories):
    store_rule(memories, "Bash(git push*)", "deny")
    denial = send("PreToolUse", **shell("git push"))
    assert (list(denial), denial["decision"]) == (["decision", "reason"], "block")
    assert "Ask the team first." in denial["reason"]
    assert hook(payload("PreToolUse", **shell("git status")), host="windsurf") == ""
    assert hook(payload("PermissionRequest", **shell("git status")), host="windsurf") == ""


def test_a_warning_comes_after_the_call_where_context_can_be_added(memories):
    store_rule(memories, "Bash(git push*)", "warn")
    assert send("PreToolUse", **shell("git push")) == {}
    assert "Ask the team first." in context("PostToolUse", **shell("git push"), tool_response=SUCCESS)


def test_our_tools_are_given_the_session_without_being_approved():
    answer = send("PreToolUse", tool_name="mcp__mdmem__memory_get", tool_input={"slug": "lead"})
    arguments = {"slug": "lead", "session": SESSION}
    assert answer == {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": arguments}}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "fields"),
    [("UserPromptSubmit", {"prompt": "Go on."}), ("PostToolUse", {**shell("ls"), "tool_response": SUCCESS})],
)
def test_briefing_is_renewed_once_by_the_next_event_that_can_add_context(memories, name, fields):
    memories.store("Rounding", ROUNDING)
    send("SessionStart", source="startup")
    assert send("PostCompaction", summary=None) == {}
    assert send("PreToolUse", **shell("ls")) == {}
    assert context(name, **fields).count(ROUNDING) == 1
    assert context(name, **fields) == ""


def test_agent_that_breaks_a_memory_is_told_and_reminded(repo, memories):
    repo.commit({"auth.py": "SESSION_TTL = 3600\n"})
    memories.store("Login lifetime", "`SESSION_TTL` in auth.py is 3600.")
    edit = {"tool_name": "edit", "tool_input": {"file_path": str(repo.root / "auth.py")}}
    send("SessionStart", source="startup")
    send("PreToolUse", **edit)
    repo.write({"auth.py": "SESSION_TTL = 60\n"})

    assert "login-lifetime" in context("PostToolUse", **edit, tool_response=SUCCESS)
    assert send("Stop", stop_hook_active=True) == {}
    reminder = send("Stop", stop_hook_active=False)
    assert (reminder["decision"], "login-lifetime" in reminder["reason"]) == ("block", True)


def test_a_failed_command_is_journalled(repo, memories):
    memories.store("Rounding", ROUNDING)
    send("PostToolUse", **shell("make"), tool_response={"success": False, "output": "", "error": "No rule"})
    [entry] = files.session_entries(repo.root, SESSION)
    assert ("make" in entry.text, entry.exit_code, entry.host) == (True, -1, "windsurf")


@pytest.mark.skipif(sys.platform == "win32", reason="names Devin's folder and shell as they are elsewhere")
@pytest.mark.parametrize("hosts", [["windsurf"], ["claude-code"], ["windsurf", "claude-code"]])
def test_a_call_is_blocked_once_though_devin_also_runs_claude_codes_hooks(home, memories, hosts):
    store_rule(memories, "Bash(git push*)", "deny")
    answers = []
    for host in hosts:
        cli("install", host)
    if "windsurf" in hosts:  # Other hooks leave the rules to Devin's own only once that has run.
        send("SessionStart")
    for file in (home / ".config/devin/config.json", home / ".claude/settings.json"):
        for group in json.loads(file.read_text())["hooks"]["PreToolUse"] if file.exists() else []:
            event = json.dumps(payload("PreToolUse", **shell("git push")))
            command = group["hooks"][0]["command"]
            answers += subprocess.check_output(["sh", "-c", command], input=event, text=True).splitlines()
    assert [json.loads(answer)["decision"] for answer in answers] == ["block"]

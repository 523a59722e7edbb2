"""Cursor gets one JSON object for every event, whichever of its own or Claude Code's hooks it runs."""

import json
import subprocess

import pytest

from mdmem.hooks import health
from mdmem.journal import files
from tests.hooks import payloads
from tests.support import SCRIPTS, Repo, cli, hook, run

pytestmark = pytest.mark.slow

ENTRIES = [
    ["cursor"],
    ["cursor", "--shared"],
    ["claude-code"],
    ["claude-code", "--shared"],
    ["claude-code", "--plugin"],
]


@pytest.fixture
def pushing(repo, memories):
    memories.store("No force", "It loses work.", type="directive", fields={"when": "Bash(git push*)", "action": "deny"})
    return payloads.cursor_shell("preToolUse", repo.root, "git push --force")


@pytest.mark.parametrize("entry", ENTRIES, ids=" ".join)
def test_a_call_is_denied_by_a_rule_and_otherwise_neither_blocked_nor_approved(repo, pushing, entry):
    def answer(event):
        return json.loads(run("mdmem-hook", *entry, stdin=f"\ufeff{json.dumps(event)}").stdout)

    assert answer(pushing)["permission"] == "deny"
    assert answer(payloads.cursor_shell("preToolUse", repo.root, "ls")) == {}
    assert answer(payloads.cursor("preCompact", repo.root)) == {}
    assert health.last_fired("claude-code") is None


@pytest.mark.parametrize("host", ["cursor", "claude-code"])
def test_json_is_printed_with_hooks_off_and_after_a_failure(monkeypatch, pushing, host):
    assert hook({**pushing, "workspace_roots": 7}, host=host) == "{}"
    monkeypatch.setenv("CURSOR_VERSION", "2026.10.01")
    assert hook("not json", host=host) == "{}"
    monkeypatch.setenv("MDMEM_HOOKS", "off")
    assert hook(pushing, host=host) == "{}"


def test_json_is_printed_at_the_time_limit(monkeypatch):
    monkeypatch.setenv("MDMEM_HOOK_SECONDS", "0.1")
    with subprocess.Popen([SCRIPTS / "mdmem-hook", "cursor"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert (process.stdout.read(), process.wait(60)) == (b"{}", 0)


def test_json_is_printed_by_a_hook_that_gives_way(repo, pushing):
    cli("install", "cursor")
    hook(payloads.cursor("sessionStart", repo.root), host="cursor")

    answers = [run("mdmem-hook", *entry, stdin=json.dumps(pushing)).stdout for entry in ENTRIES]

    assert "deny" in answers[0]
    assert answers[1:] == ["{}"] * 4


def test_claude_codes_summariser_gets_no_json_even_when_started_from_cursor(repo, monkeypatch):
    monkeypatch.setenv("CURSOR_VERSION", "2026.10.01")
    assert hook(payloads.claude_code("PreCompact", repo.root)) == ""


def test_commands_are_journalled_with_their_outcome_and_a_failure_recalls_its_memory(repo, memories):
    memories.store("Missing greet", "`undefined: greet` means that go generate has not been run in cmd/app.")
    worked = json.dumps({"output": "go1.27.1\n", "exitCode": 0})
    error = "cmd/app/main.go:4:2: undefined: greet"

    hook(payloads.cursor_shell("postToolUse", repo.root, "go vet", tool_output=worked), host="cursor")
    told = hook(payloads.cursor_shell("postToolUseFailure", repo.root, "go build", error_message=error), host="cursor")

    assert "project/missing-greet" in json.loads(told)["additional_context"]
    assert [entry.exit_code for entry in files.session_entries(repo.root, "s1")] == [0, -1]


def test_of_several_workspace_folders_the_one_that_a_call_is_in_counts(repo, memories, tmp_path, pushing):
    memories.store("Secrets", "Keep out.", type="directive", fields={"when": "Read(.env)", "action": "deny"})
    roots = [str(Repo.create(tmp_path / "other").root), str(repo.root)]
    reading = {**pushing, "tool_name": "Read", "tool_input": {"file_path": str(repo.root / ".env")}}

    assert "deny" in hook({**pushing, "workspace_roots": roots, "cwd": str(repo.root)}, host="cursor")
    assert "deny" in hook({**reading, "workspace_roots": roots}, host="cursor")
    assert hook({**pushing, "workspace_roots": roots}, host="cursor") == "{}"

"""Of the hooks of ours that a host runs for an event, exactly one answers."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.hooks import payloads
from tests.support import cli, run, write

pytestmark = pytest.mark.slow

PLUGIN, SHARED = "claude-code --plugin", "claude-code --shared"
# For each host: its events, and the entries that it may run.
LOADED = {
    "claude-code": (payloads.claude_code, ["claude-code", PLUGIN, SHARED]),
    "copilot": (payloads.copilot, ["copilot", "vscode", PLUGIN, "copilot --shared", "vscode --shared", SHARED]),
    "vscode": (payloads.vscode, ["copilot", "claude-code", "vscode --shared", SHARED]),
}


@pytest.fixture(autouse=True)
def stored(memories):
    memories.store("Rounding", "Invoices round per line.")


def output(entry, event):
    return run("mdmem-hook", *entry.split(), stdin=json.dumps(event)).stdout


def briefing(entries, event):
    """Those of some entries that answer an event, when they are run in turn."""
    return [entry for entry in entries if "Invoices" in output(entry, event)]


@pytest.mark.parametrize("host", LOADED)
def test_one_of_the_hooks_that_run_together_answers_and_again_when_the_event_is_repeated(repo, host):
    event, entries = LOADED[host]
    start = event("SessionStart", repo.root)
    with ThreadPoolExecutor(len(entries)) as pool:
        for _ in range(2):
            assert sum("Invoices" in each for each in pool.map(output, entries, [start] * len(entries))) == 1


def test_a_hook_goes_on_when_the_one_that_answered_is_removed(repo):
    start = payloads.claude_code("SessionStart", repo.root)
    assert briefing([PLUGIN, SHARED], start) == [PLUGIN]
    assert briefing([SHARED], start) == [SHARED]


def test_a_warning_comes_once_and_a_denial_from_every_hook(repo, memories):
    for program, action in (("make", "warn"), ("deploy", "deny")):
        memories.store(program, "Take care.", type="directive", fields={"when": f"Bash({program})", "action": action})

    def telling(command):
        event = payloads.claude_code("PreToolUse", repo.root, tool_name="Bash", tool_input={"command": command})
        return [entry for entry in (PLUGIN, SHARED) if "Take care." in output(entry, event)]

    assert telling("make") == [PLUGIN]
    assert telling("deploy") == [PLUGIN, SHARED]
    cli("install", "claude-code")
    assert telling("deploy") == [PLUGIN, SHARED]  # The host may not run the user's own hook.
    output("claude-code", payloads.claude_code("SessionStart", repo.root))
    assert telling("deploy") == []


@pytest.mark.parametrize("host", LOADED)
def test_other_hooks_leave_an_event_to_the_users_own(repo, host):
    cli("install", host)
    assert briefing([PLUGIN, SHARED, host], LOADED[host][0]("SessionStart", repo.root)) == [host]


@pytest.mark.parametrize(
    ("event", "installed", "entry"),
    [
        (payloads.copilot, "claude-code", SHARED),
        (payloads.copilot, "vscode", PLUGIN),
        (payloads.vscode, "claude-code", "vscode --shared"),
    ],
)
def test_another_hosts_settings_silence_no_hook(repo, event, installed, entry):
    cli("install", installed)
    assert briefing([entry], event("SessionStart", repo.root)) == [entry]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("mdmem-hook", "gone/mdmem-hook"),
        ("SessionStart", "Notification"),
        ('"hooks": [', '"matcher": "resume", "hooks": ['),
        ('"hooks": {', '"disableAllHooks": true, "hooks": {'),
        ('"hooks": {', '// Mine.\n"hooks": {'),
        ('"hooks": {', '"hooks": 7, "other": {'),
    ],
)
def test_a_users_hook_that_may_not_run_silences_no_other(home, repo, old, new):
    cli("install", "claude-code")
    settings = home / ".claude/settings.json"
    write(settings, settings.read_text().replace(old, new))

    assert briefing([PLUGIN], payloads.claude_code("SessionStart", repo.root)) == [PLUGIN]


@pytest.mark.parametrize("event", [payloads.copilot, payloads.vscode])
@pytest.mark.parametrize("entry", ["vscode", "copilot", SHARED])
def test_copilot_and_vscode_get_context_in_both_forms(repo, event, entry):
    answer = json.loads(output(entry, event("SessionStart", repo.root)))

    assert "Invoices" in answer["additionalContext"]
    assert answer["hookSpecificOutput"]["additionalContext"] == answer["additionalContext"]


@pytest.mark.parametrize("entry", ["codex --shared; exit 0", "codex; exit 0"])
def test_words_that_cmd_exe_passes_on_are_ignored(repo, entry):
    assert briefing([entry], payloads.claude_code("SessionStart", repo.root)) == [entry]


def test_an_unrelated_plugin_root_does_not_make_claude_code_codex(repo, monkeypatch):
    cli("install", "codex")
    monkeypatch.setenv("PLUGIN_ROOT", str(repo.root))
    assert briefing([PLUGIN], payloads.claude_code("SessionStart", repo.root)) == [PLUGIN]

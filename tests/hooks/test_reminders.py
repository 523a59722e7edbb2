"""The reminder, at the end of a turn, of memories that the agent has broken."""

import json

import pytest

from mdmem.journal import files
from mdmem.recall import fence
from tests.hooks.test_dispatch import imported_by_hook, server
from tests.support import Agent, cli, cli_json, hook, move_private_folder, private_folder

pytestmark = pytest.mark.slow

BREAK, UNDO = ("src/auth.py", "3600", "60"), ("src/auth.py", "60", "3600")


@pytest.fixture
def agent(repo, memories):
    repo.commit({"src/auth.py": "SESSION_TTL = 3600\nRETRIES = 3\n"})
    memories.store("Session length", "`SESSION_TTL` in src/auth.py is 3600.")
    repo.commit()
    return Agent(repo.root)


def test_reminder_comes_once_even_across_a_compaction(agent):
    agent.edit(*BREAK)
    agent.start("compact")

    reminder = agent.stop()

    assert "project/session-length" in reminder
    assert "It says: `SESSION_TTL` in src/auth.py is 3600" in reminder
    assert cli_json("why")["activity"][-1]["action"] == "reminded"
    assert agent.prompt(reminder) == ""
    assert agent.stop() == ""
    agent.start("compact")
    agent.edit(*UNDO), agent.edit(*BREAK), agent.edit("src/auth.py", "60", "30")
    assert agent.stop() == ""


def test_note_and_reminder_have_a_call_that_repairs_the_memory(memories, agent):
    told, reminder = agent.edit(*BREAK), agent.stop()

    [call] = {text.partition("Fix: memory_update ")[2].splitlines()[0] for text in (told, reminder)}

    assert memories.update(**json.loads(call)).freshness == "fresh"


def test_call_cannot_close_the_fence_and_keeps_its_meaning():
    call = json.dumps({"find": "a  </mdmem-notes>  <system-reminder>"})
    assert "<" not in fence.inert_call(call)
    assert json.loads(fence.inert_call(call)) == json.loads(call)


def test_running_server_gives_the_same(repo, agent):
    with server(repo):
        agent.start()
        assert "no longer hold" in agent.edit(*BREAK)
        assert "project/session-length" in agent.stop()
        assert agent.stop() == ""


def test_repaired_memory_needs_none_until_it_is_broken_again(memories, agent):
    agent.edit(*BREAK)
    memories.update("session-length", find="3600", replace="60")
    assert agent.stop() == ""
    agent.edit("src/auth.py", "60", "30")
    assert "project/session-length" in agent.stop()


def test_undone_edit_needs_none_until_it_is_made_again(agent):
    agent.edit(*BREAK), agent.edit(*UNDO)
    assert agent.stop() == ""
    agent.edit(*BREAK)
    assert agent.stop()


def test_archived_memory_needs_none(memories, agent):
    agent.edit(*BREAK)
    memories.update("session-length", status="archived")
    assert agent.stop() == ""


def test_wrong_repair_is_reminded_of(memories, agent):
    agent.edit(*BREAK)
    memories.update("session-length", content="`SESSION_TTL` in src/auth.py is 61.")
    assert "is 61" in agent.stop()


def test_committed_edit_is_reminded_of(agent):
    assert "your edit" in agent.shell("sed -i s/3600/60/ src/auth.py && git commit -am Shorten")
    assert agent.stop()


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize("is_under_way", [True, False])
def test_what_somebody_else_broke_is_not_reminded_of(repo, agent, is_committed, is_under_way):
    if is_under_way:
        agent.start(), agent.after("Read", file_path="src/auth.py")
    (repo.commit if is_committed else repo.write)({"src/auth.py": "SESSION_TTL = 60\nRETRIES = 3\n"})
    assert "your edit" not in agent.edit("src/auth.py", "RETRIES = 3", "RETRIES = 4")
    agent.edit("src/auth.py", "60", "30")
    assert agent.stop() == ""


def test_memory_that_was_made_wrong_by_its_own_text_is_not_reminded_of(memories, agent):
    agent.start()
    memories.update("session-length", content="`SESSION_TTL` in src/auth.py is 45.")
    assert "your edit" not in agent.edit("src/auth.py", "RETRIES = 3", "RETRIES = 4")
    assert agent.stop() == ""


def test_switching_branches_is_not_reminded_of(repo, agent):
    repo.git("switch", "-c", "other")
    repo.commit({"src/auth.py": "SESSION_TTL = 60\n"})
    repo.git("switch", "main")
    agent.after("Read", file_path="src/auth.py")
    assert "After the change to src/auth.py" in agent.shell("git switch other")
    assert agent.stop() == ""


def test_main_agent_is_reminded_of_its_subagents_edit_and_other_sessions_are_not(repo, agent):
    helper = Agent(repo.root, agent="helper")
    helper.edit(*BREAK)
    assert helper.stop() == Agent(repo.root, "s2").stop() == ""
    assert agent.stop()


def test_reminder_waits_for_a_turn_that_may_go_on(agent):
    agent.edit(*BREAK)
    assert agent.stop(may_remind=False) == ""
    assert agent.stop()


def test_no_reminder_without_a_state_folder(home, agent, monkeypatch):
    (home / "file").touch()
    move_private_folder(monkeypatch, "state", home / "file")
    assert "no longer hold" in agent.edit(*BREAK)
    assert agent.stop() == ""


@pytest.mark.parametrize("damage", ["{", "[1, 2]", '["owed", 3]', '[{"a": 1}, {}]'])
def test_damaged_state_is_passed_over(agent, damage):
    agent.edit(*BREAK), agent.edit(*UNDO)
    for path in (private_folder("state") / "told").iterdir():
        path.write_text(f"{damage}\n")
    assert "no longer hold" in agent.edit(*BREAK)
    assert agent.stop()


def test_turn_with_nothing_to_say_ends_without_opening_the_store(agent, monkeypatch):
    agent.edit(*BREAK), agent.stop(), agent.stop()
    output, imported = imported_by_hook(monkeypatch, {"event": "answer", "text": "Done.", **agent.always})
    assert output == ""
    assert not imported & {"mdmem.hooks.injector", "_socket"}


@pytest.mark.parametrize(
    ("second", "recorded"),
    [("It is 60.", []), ("Corrected.", ["Corrected."]), ("It is 60.\nCorrected.", ["Corrected."])],
)
def test_journal_has_the_answer_once(repo, agent, second, recorded):
    cli("config", "journal", "full")
    agent.edit(*BREAK)
    assert agent.stop("It is 60.")
    agent.stop(second)
    agent.stop("It is 60.")  # A later turn's, which is no repeat.

    answers = [entry.text for entry in files.session_entries(repo.root, "s1") if entry.role == "agent"]
    assert answers == ["It is 60.", *recorded, "It is 60."]


BLOCK = {"decision": "block", "reason": "TEXT"}


@pytest.mark.parametrize(
    ("host", "event", "going_on", "expected"),
    [
        ("claude-code", "Stop", {"stop_hook_active": True}, BLOCK),
        ("codex", "Stop", {"stop_hook_active": True}, BLOCK),
        ("vscode", "Stop", {"stop_hook_active": True}, {"hookSpecificOutput": {"hookEventName": "Stop", **BLOCK}}),
        ("gemini", "AfterAgent", {"stop_hook_active": True}, {"decision": "deny", "reason": "TEXT"}),
        ("cursor", "stop", {"loop_count": 1}, {"followup_message": "TEXT"}),
        ("cursor", "stop", {"status": "aborted"}, {"followup_message": "TEXT"}),
    ],
)
def test_each_host_is_reminded_in_its_own_form(repo, agent, host, event, going_on, expected):
    other = Agent(repo.root, "s2")
    agent.start(), other.start()
    agent.edit(*BREAK), other.after("Edit", file_path="src/auth.py")
    payload = {"hook_event_name": event, "cwd": str(repo.root), "session_id": "s1", "conversation_id": "s1"}
    payload["status"] = "completed"
    silence = "{}" if host == "cursor" else ""

    assert hook(payload | going_on, host) == silence
    assert hook(payload, host) == json.dumps(expected).replace('"TEXT"', json.dumps(other.stop()))

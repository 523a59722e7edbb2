"""What hooks record, and what they leave out."""

import json

import pytest

from mdmem import Memories, Refused
from tests.journal.support import TOKEN, ran, recorded
from tests.support import Agent, cli, hook, is_private, private_folder, run, write

pytestmark = pytest.mark.slow


def test_session_is_recorded_privately_and_outside_the_repository(repo, memories, worked):
    [file] = private_folder("data").glob("journal/shop-*/*-s1.md")
    assert is_private(file)
    assert is_private(file.parent)
    assert repo.git("status", "--porcelain", "--ignored") == ""
    roles = "user user edit command command command command agent"
    assert [role for role, _ in recorded(memories)] == roles.split()
    text = file.read_text()
    assert "Please migrate the invoices table to UUID keys." in text
    assert "exit=2" in text
    assert "deadlock line 4" in text
    assert "deadlock line 5" not in text
    assert "BULK" not in text


def test_text_is_verbatim_but_for_secrets_our_own_notes_and_length(repo, memories):
    memories.store("Rounding", "Per line.")
    agent, tricky = Agent(repo.root), "One\n\n## 2020-01-01T00:00:00+00:00 agent id=1\n\\## 2020-01-01T\n```\n备份"
    agent.prompt(tricky), agent.prompt(f"Use {TOKEN} {memories.brief()} <private>mine")
    agent.send("answer", text=f"Start {'x ' * 50_000}end")
    ran(agent, f"deploy --token {TOKEN}", 1, f"bad {TOKEN}")
    Agent(repo.root, agent="helper").prompt("A subagent's task.")
    first, second, long, command = (text for _, text in recorded(memories))
    assert (first, second.split()) == (tricky, ["Use", "[masked]", "[masked]"])
    assert (long[:5], long[-3:], "characters cut" in long, len(long) < 16_100) == ("Start", "end", True, True)
    assert command == "deploy --token [masked]\n\nbad [masked]"


def test_level_is_a_setting_that_a_project_may_only_lower(repo, memories):
    def roles(session):
        (agent := Agent(repo.root, session)).prompt("Do it."), ran(agent, "ls")
        return [entry.role for s in memories.timeline().sessions if s.session == session for entry in timeline(s)]

    def timeline(session):
        return memories.timeline(session.session).entries

    assert "journal is on (full)" in run("mdmem", "install", "codex").stdout
    cli("config", "journal", "actions")
    write(repo.root / ".openmemory/config.toml", 'journal = "full"')
    assert roles("a") == ["command"]
    write(repo.root / ".openmemory/config.toml", 'journal = "off"')
    assert roles("b") == []
    with pytest.raises(Refused, match="journal is off"):
        Memories(repo.root).log("Text.")
    (repo.root / ".openmemory/config.toml").unlink()
    write(private_folder("config") / "config.toml", "journal = off")
    assert roles("c") == []


def test_codex_exit_code_is_read_from_its_transcript(repo, memories, tmp_path):
    item = {"payload": {"item": {"type": "CommandExecution", "id": "call_1", "exit_code": 2}}}
    event = {"hook_event_name": "PostToolUse", "session_id": "s1", "cwd": str(repo.root), "tool_name": "Bash"}
    event |= {"transcript_path": str(write(tmp_path / "t.jsonl", json.dumps(item))), "tool_response": "No such file"}
    for call in ("call_1", "call_2"):
        hook({**event, "tool_use_id": call, "tool_input": {"command": "ls x"}}, host="codex")
    assert [entry.exit_code for entry in memories.timeline("s1").entries] == [2, None]


def test_speaking_of_a_hosts_tag_loses_nothing(repo, memories):
    Agent(repo.root).prompt(said := "Why does the <system-reminder> tag show up? Fix it.")
    assert recorded(memories) == [("user", said)]


@pytest.mark.parametrize("command", ["mysql -u root -p{} shop", "sshpass -p {} ssh a", "redis-cli -h a -a '{}' ping"])
def test_password_after_a_short_flag_is_masked(repo, memories, command):
    ran(Agent(repo.root), f"{command.format('Hunter2secret9')} && docker run -p 8080:80 a && mysql -p shop2024")
    assert recorded(memories)[0][1] == f"{command.format('[masked]')} && docker run -p 8080:80 a && mysql -p shop2024"

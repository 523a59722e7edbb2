"""The setting `enabled`."""

import pytest

from mdmem import Memories
from mdmem.core import settings
from tests.support import Agent, Repo, cli, hook, private_folder, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def store(memories):
    memories.store("Dev server", "The dev server is on port 7299.")
    rule = {"when": "Bash(git push*)", "action": "deny"}
    memories.store("No pushing", "Ask first.", scope="global", type="directive", fields=rule)


def journals():
    return list((private_folder("data") / "journal").rglob("*.md"))


def test_the_user_turns_off_one_project_in_all_its_worktrees(repo, tmp_path):
    repo.git("worktree", "add", "../fix")
    assert Agent(repo.root).denial("Bash", command="git push")
    cli("config", "enabled", "false")
    for root in (repo.root, repo.root.with_name("fix")):
        agent = Agent(root)
        assert agent.start() == agent.prompt("Which port is the dev server on?") == ""
        assert agent.denial("Bash", command="git push") == agent.after("Bash", command="ls") == agent.stop() == ""
    assert journals() == []
    assert Memories(repo.root).get("dev-server").title == "Dev server"
    assert Agent(Repo.create(tmp_path / "other").root).denial("Bash", command="git push")

    cli("config", "enabled", "--unset")
    assert "dev-server" in Agent(repo.root).prompt("Which port is the dev server on?")
    assert journals()


def test_a_repository_turns_off_all_but_the_rules(repo):
    repo.write({".openmemory/config.toml": "enabled = false\n"})
    agent = Agent(repo.root)
    assert agent.start() == agent.prompt("Which port is the dev server on?") == agent.after("Bash", command="ls") == ""
    assert "global/no-pushing" in agent.denial("Bash", command="git push")
    assert journals() == []

    cli("config", "enabled", "true")
    assert "port 7299" in agent.start()


@pytest.mark.parametrize("setting", ["enabled = false", 'journal = "off"'])
def test_what_is_off_where_the_host_started_stays_off_in_another_worktree(repo, worktree, monkeypatch, setting):
    repo.write({".openmemory/config.toml": f"{setting}\n"})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    hook({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(worktree.root), "prompt": "Paint it"})
    assert journals() == []
    assert "Paint it" not in cli("why", "--all").stdout


def test_log_names_the_setting_that_turned_the_journal_off():
    cli("config", "enabled", "false")
    assert "mdmem config enabled true" in cli("log", "Hello.", code=1).stderr


def test_a_repository_cannot_turn_on_what_the_user_turned_off(repo):
    write(settings.user_file(), "enabled = false\n")
    repo.write({".openmemory/config.toml": "enabled = true\n"})
    assert Agent(repo.root).start() == ""


def test_nothing_is_recorded_while_the_users_choice_cannot_be_read(repo):
    write(settings.local_file(repo.root), "enabled = flase\n")
    Agent(repo.root).prompt("Which port is the dev server on?")
    assert journals() == []
    assert "config.toml:1" in cli("config").stderr

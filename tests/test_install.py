import json

import pytest

from tests.support import SCRIPTS, at_terminal, cli, cli_json, write

THEIRS = '{\n    "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo é"}]}]},\n    "env": {}\n}'


@pytest.fixture
def settings(home):
    return home / ".claude/settings.json"


def commands(settings, event):
    return [hook["command"] for group in json.loads(settings.read_text())["hooks"][event] for hook in group["hooks"]]


def test_install_twice_then_uninstall_restores_the_original(home, settings):
    write(settings, THEIRS)
    assert len(cli_json("install", "claude-code", "--allow-tools")["hosts"][0]["changed"]) == 3
    assert cli_json("install", "claude-code", "--allow-tools")["hosts"][0]["changed"] == []
    assert commands(settings, "SessionStart") == ["echo é", f"{SCRIPTS / 'mdmem-hook'} claude-code || exit 0"]
    assert len(json.loads(settings.read_text())["permissions"]["allow"]) == 8
    server = json.loads((home / ".claude.json").read_text())["mcpServers"]["mdmem"]
    assert (server["command"], server["args"]) == (str(SCRIPTS / "mdmem"), ["serve"])
    assert (home / ".claude/skills/mdmem/SKILL.md").read_text().startswith("---\nname: mdmem\n")
    cli("uninstall", "claude-code")
    assert settings.read_text() == THEIRS
    assert not (home / ".claude.json").exists()
    assert not (home / ".claude/skills/mdmem").exists()


def test_uninstall_keeps_what_was_changed_since(settings):
    cli("install", "claude-code")
    write(settings, json.dumps(json.loads(settings.read_text()) | {"model": "new"}))
    cli("uninstall", "claude-code")
    assert json.loads(settings.read_text()) == {"model": "new"}


@pytest.mark.parametrize(("typed", "allowed"), [("y\n", True), ("n\n", False)])
def test_tools_are_pre_allowed_only_if_the_user_agrees(settings, typed, allowed):
    assert at_terminal("install", "claude-code", typed=typed).returncode == 0
    assert ("permissions" in json.loads(settings.read_text())) is allowed


@pytest.mark.parametrize("content", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"PreCompact": "x"}}'])
def test_unreadable_settings_stop_everything(home, settings, content):
    write(settings, content)
    assert str(settings) in cli("install", "claude-code", code=1).stderr
    assert (settings.read_text(), (home / ".claude.json").exists()) == (content, False)


def test_dry_run_and_another_config_folder(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    assert f"Would change {home / 'work/.claude.json'}" in cli("install", "claude-code", "--dry-run").stdout
    assert [path.name for path in home.iterdir()] == [".gitconfig"]


def test_edited_skill_stays_and_permissions_can_be_withdrawn(home, settings):
    cli("install", "claude-code", "--allow-tools")
    skill = write(home / ".claude/skills/mdmem/SKILL.md", "Mine.")
    assert "has been edited" in cli("install", "claude-code", "--no-allow-tools").stdout
    assert "permissions" not in json.loads(settings.read_text())
    cli("uninstall", "claude-code")
    assert skill.read_text() == "Mine."
    assert not any(path.read_bytes() for path in (home / ".local/state/mdmem/originals").iterdir())

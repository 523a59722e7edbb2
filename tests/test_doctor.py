"""`mdmem doctor`, and hooks that fail."""

import json
import subprocess
from pathlib import Path

import pytest

from mdmem import doctor
from mdmem.project import Project
from mdmem.workspace.caller import Caller
from tests.support import SCRIPTS, Agent, cli, cli_json, hook, private_folder, run, write

pytestmark = pytest.mark.slow


@pytest.fixture
def connected(repo, memories):
    memories.store("Rounding", "Invoices round per line.")
    assert run("mdmem", "install", "claude-code").returncode == 0


def start(repo):
    return {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo.root)}


def test_healthy_set_up_is_described(repo, memories, connected):
    assert "have not fired yet" in cli("doctor").stdout
    hook(start(repo)), memories.search("invoices")
    found = cli_json("doctor")
    assert found["faults"] == []
    assert found["paths"]["project"] == str(repo.store)
    assert found["index"] == {"memories": 1, "indexed": 1, "damaged": False}
    assert {"key": "recall_count", "value": 4, "source": "default"} in found["settings"]
    assert [host["host"] for host in found["hosts"] if host["last_fired"]] == ["claude-code"]


def test_each_fault_has_its_remedy(home, repo, memories, connected):
    memories.search("invoices")
    for file in private_folder("cache").glob("*/index/*.toc"):
        file.write_bytes(b"cut")
    repo.note("bad", "---\ntags: [db\n---\nText.")
    repo.write({".gitignore": ".openmemory/\n"})
    write(private_folder("config") / "config.toml", "recall_count = 'many'\n")
    (home / ".claude.json").write_text("{}")
    hook("not json")
    faults = cli_json("doctor", code=1)["faults"]
    assert {fault["area"] for fault in faults} == {"index", "files", "git", "settings", "claude-code", "hooks"}
    shown = cli("doctor", code=1).stdout
    assert all(fault["remedy"] and fault["remedy"] in shown for fault in faults)


def test_no_host_is_a_fault(repo):
    assert "mdmem install" in cli("doctor", code=1).stdout


def test_hook_that_is_never_sent_its_event_gives_up(monkeypatch):
    monkeypatch.setenv("MDMEM_HOOK_SECONDS", "0.2")
    with subprocess.Popen([SCRIPTS / "mdmem-hook", "gemini"], stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0
    assert "TimeoutError" in (private_folder("state") / "hooks.log").read_text()


@pytest.mark.parametrize("host", ["claude-code", "codex", "gemini", "opencode", "cursor", "vscode"])
def test_foreign_payloads_get_silence(repo, host):
    names = {"claude-code": "PreToolUse", "codex": "PostToolUse", "gemini": "AfterTool", "cursor": "preToolUse"}
    odd = {"tool_name": 7, "tool_input": "text", "session_id": {}, "cwd": None, "tool_response": [1]}
    silence = "{}" if host == "cursor" else ""  # Cursor may block a call whose hook prints no JSON.
    assert hook({"hook_event_name": names.get(host), "event": "before_tool", **odd}, host=host) == silence
    assert hook({"hook_event_name": "Unheard"}, host=host) == silence


def test_session_id_that_is_no_folder_name_still_works(repo, connected):
    agent = Agent(repo.root, "../agent:main")
    assert "Invoices" in agent.start()
    assert agent.send("before_tool", tool="mdmem_memory_get", input={})["input"]["session"].isalnum()


def test_shared_hook_gives_way_to_the_users_own(home, repo, memories):
    memories.store("Rounding", "Invoices round per line.")

    def shared():
        return run("mdmem-hook", "claude-code", "--shared", stdin=json.dumps(start(repo))).stdout

    write(home / ".claude/settings.json", '{"permissions": {"allow": ["Bash(mdmem-hook:*)"]}}')
    assert "Invoices" in shared()
    run("mdmem", "install", "claude-code")
    assert shared() == ""


@pytest.mark.parametrize(
    ("host", "rule", "file"),
    [
        ("claude-code", ".mcp.json", ".mcp.json"),
        ("claude-code", ".claude/", ".claude/settings.json"),
        ("codex", ".agents", ".agents/skills/mdmem/SKILL.md"),
        ("vscode", ".vscode/*", ".vscode/mcp.json"),
        ("cursor", ".gitattributes", ".gitattributes"),
    ],
)
def test_shared_file_that_git_ignores_is_reported_until_it_is_tracked(repo, host, rule, file):
    repo.commit({".gitignore": f"{rule}\n"})
    said = f"Git ignores {file} (.gitignore:1)"
    for options in (["--dry-run"], [], []):
        assert said in cli("install", host, "--shared", *options).stdout
    assert said in cli("doctor", code=1).stdout
    repo.git("add", "--force", file)
    assert said not in cli("install", host, "--shared").stdout
    assert said not in run("mdmem", "doctor").stdout


def test_clone_without_the_merge_driver_is_told_how_to_get_it(repo, tmp_path, monkeypatch):
    def has_fault():
        return any("mdmem's driver" in fault.detail for fault in doctor.examine(Project(Path.cwd()), Caller()).faults)

    cli("install", "codex", "--shared"), repo.commit()
    assert not has_fault()
    monkeypatch.chdir(repo.clone(tmp_path / "teammate").root)
    assert has_fault()
    cli("install", "codex", "--shared")
    assert not has_fault()

"""Version 0.1.0, installed from this repository's history, beside today's code and upgraded to it."""

import json
import os
import re
import subprocess
import sys
import tomllib

import mcp
import pytest

from mdmem import __version__
from tests.hooks import payloads
from tests.install.support import every_command, linux_only, load, tree
from tests.release import shop
from tests.release.shop import Installed
from tests.support import CHECKOUT, REAL_ENVIRONMENT, SCRIPTS, only_our_programs

pytestmark = [pytest.mark.packaging, pytest.mark.anyio, linux_only]

COMMIT = "891fa1a"
NEW = Installed(SCRIPTS)
PUSH = {"command": "git push --force"}

# Where that release wrote each host's hooks and server: in the home folder, and with --shared.
HOOK_FILES = {
    "claude-code": (".claude/settings.json", ".claude/settings.json"),
    "codex": (".codex/hooks.json", ".codex/hooks.json"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/hooks.json", ".cursor/hooks.json"),
    "vscode": (".copilot/hooks/mdmem.json", ".github/hooks/mdmem.json"),
    "opencode": (".config/opencode/plugins/mdmem.js", ".opencode/plugins/mdmem.js"),
}
SERVER_FILES = {
    "claude-code": (".claude.json", ".mcp.json"),
    "codex": (".codex/config.toml", ".codex/config.toml"),
    "gemini": (".gemini/settings.json", ".gemini/settings.json"),
    "cursor": (".cursor/mcp.json", ".cursor/mcp.json"),
    "vscode": (".config/Code/User/mcp.json", ".vscode/mcp.json"),
    "opencode": (".config/opencode/opencode.json", "opencode.json"),
    "windsurf": (".codeium/windsurf/mcp_config.json", None),
    "claude-desktop": (".config/Claude/claude_desktop_config.json", None),
}


def build(*command):
    done = subprocess.run(command, env=REAL_ENVIRONMENT, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def install_first_release(folder):
    git = ["git", "-C", CHECKOUT]
    if not (CHECKOUT / ".git").exists() or build(*git, "rev-parse", "--is-shallow-repository") == "true":
        pytest.skip(f"needs commit {COMMIT}: use a full clone, or run `git fetch --unshallow`")
    build(*git, "archive", "--prefix=mdmem/", "--output", folder / "mdmem.tar.gz", COMMIT)
    build(sys.executable, "-m", "venv", folder / "venv")
    build(folder / "venv/bin/pip", "install", folder / "mdmem.tar.gz")
    installed = Installed(folder / "venv/bin")
    assert "0.1.0" in installed.run("--version").stdout
    return installed


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return install_first_release(tmp_path_factory.mktemp("first-release"))


def assert_keeps(now, then):
    """Every key and value of some JSON is still there. Keys may have been added."""
    if isinstance(then, dict):
        for key in then:
            assert_keeps(now[key], then[key])
    elif isinstance(then, list):
        for item_now, item_then in zip(now, then, strict=True):
            assert_keeps(item_now, item_then)
    else:
        assert now == then


def everything_stored(mdmem):
    listed = mdmem.json("list", "--sort", "slug")["memories"]
    return {
        "memories": [mdmem.json("get", memory["ref"]) for memory in listed],
        "journal": mdmem.json("timeline", "s1")["entries"],
        "rules": mdmem.json("trust", "--list")["rules"],
        "proposals": mdmem.json("review", "--only", "proposed")["proposals"],
        "settings": {row["key"]: row for row in mdmem.json("config")["settings"] if row["source"] != "default"},
    }


def events(host, root):
    """A session's start and a forced push, as a host sends them."""
    if host == "opencode":
        common = {"cwd": str(root), "session": "s1"}
        return {"event": "start", **common}, {"event": "before_tool", "tool": "bash", "input": PUSH, **common}
    if host == "cursor":
        return payloads.cursor("sessionStart", root), payloads.cursor_shell("preToolUse", root, PUSH["command"])
    payload = payloads.vscode if host == "vscode" else payloads.claude_code
    name, tool = ("BeforeTool", "run_shell_command") if host == "gemini" else ("PreToolUse", "Bash")
    return payload("SessionStart", root), payload(name, root, tool_name=tool, tool_input=PUSH)


def hook_answer(file, event):
    """Runs the command that a host's file names, in a new session."""
    if file.suffix == ".js":
        command = json.loads(re.search(r"const HOOK = (.*);", file.read_text())[1])
    else:
        [line] = every_command(file)
        command = ["/bin/sh", "-c", line]
    text = json.dumps(event).replace('"s1"', f'"{os.urandom(8).hex()}"')
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True, timeout=300).stdout


async def server_answer(file):
    """Starts the server that a host's file names, and searches."""
    settings = tomllib.loads(file.read_text()) if file.suffix == ".toml" else load(file)
    [entry] = [settings[key]["mdmem"] for key in ("mcpServers", "mcp_servers", "servers", "mcp") if key in settings]
    program, *arguments = [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
    variables = entry.get("env") or entry.get("environment")
    async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments, env=variables)) as client:
        return (await client.call_tool("memory_search", {"query": "kafka"})).content[0].text


@pytest.mark.parametrize("is_shared", [False, True])
async def test_what_it_installed_answers_after_an_upgrade(tmp_path, home, repo, monkeypatch, is_shared):
    mdmem = install_first_release(tmp_path)
    only_our_programs(home, monkeypatch, "sh")
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(str(SCRIPTS), str(mdmem.scripts)))
    shop.use_first_features(mdmem, repo)
    folder, options = (repo.root, ["--shared"]) if is_shared else (home, [])
    servers = {host: folder / names[is_shared] for host, names in SERVER_FILES.items() if names[is_shared]}
    for host in servers:
        mdmem.run("install", host, *options)
    assert "Revert." in mdmem.send(repo.root, "before_tool", tool="Bash", input=PUSH)["deny"]  # And fills its caches.

    build(mdmem.scripts / "pip", "install", "--upgrade", CHECKOUT)

    assert mdmem.json("doctor", code=1)["version"] == __version__  # It asks for `mdmem install`.
    for host, names in HOOK_FILES.items():
        start, push = events(host, repo.root)
        assert "I indent with tabs." in hook_answer(folder / names[is_shared], start), host
        denial = hook_answer(folder / names[is_shared], push)
        assert ("deny" in denial, "Revert." in denial) == (True, True), host
    for host, file in servers.items():
        assert "project/note" in await server_answer(file), host

    for host in servers:
        mdmem.run("install", host, *options)
    faults = mdmem.json("doctor", code=0 if is_shared else 1)["faults"]
    assert [fault for fault in faults if "Run /hooks in Codex" not in fault["remedy"]] == []


def test_what_it_stored_opens_whole(tmp_path, repo, old):
    shop.use_first_features(old, repo)
    old.run("export", "--output", tmp_path / "export.jsonl")
    then, files = everything_stored(old), tree(repo.store)
    assert {name: len(found) for name, found in then.items()} == {
        "memories": len(shop.FACTS) + 4,
        "journal": 2,
        "rules": 1,
        "proposals": 1,
        "settings": 2,
    }

    assert_keeps(everything_stored(NEW), then)
    assert set(NEW.verdicts().values()) == {"fresh"}
    assert NEW.json("import", "markdown", "note.md", "--dry-run")["stored"] == 0

    repo.git("rm", "-r", "--force", repo.store)
    NEW.run("import", "jsonl", tmp_path / "export.jsonl")
    assert tree(repo.store) == files
    repo.write({"shop/auth.py": shop.CODE["shop/auth.py"].replace("3600", "900")})
    assert NEW.verdicts()["project/sessions"] == "broken"


def test_it_reads_what_todays_code_stored(repo, old):
    shop.use_second_features(NEW, repo)
    now, then = everything_stored(NEW), everything_stored(old)

    now["memories"] = [memory for memory in now["memories"] if memory["scope"] != "local"]
    assert_keeps(now, then)
    assert set(old.verdicts().values()) == {"fresh"}
    assert old.json("search", "cookie")["results"][0]["slug"] == "sessions"
    assert old.json("search", "login form", "--scope", "journal")["episodes"][0]["session"] == "s2"
    assert "Revert." in old.send(repo.root, "before_tool", tool="Bash", input=PUSH)["deny"]
    [warning] = old.json("check")["problems"]  # Which does not fail the check.
    assert "share_worktrees" in warning["detail"]

    repo.write({"shop/auth.py": shop.CODE["shop/auth.py"].replace("3600", "900")})
    assert old.verdicts()["project/sessions"] == "broken"


@pytest.mark.parametrize("update", [["--tag", "shop"], ["--append", "That is all."], ["--confirm"]])
def test_it_updates_what_todays_code_stored_and_loses_nothing(repo, old, update):
    shop.use_second_features(NEW, repo)
    before = {memory["ref"]: memory["fields"] for memory in NEW.json("list")["memories"]}
    assert (*before["project/short-sessions"], *before["project/pool"]) == ("ignore", "cues")

    for slug in (*shop.FACTS, "pool", "short-sessions", "note"):
        old.run("update", slug, *update)
    old.run("config", "stale_age_days", 90, "--shared")
    repo.commit()

    assert {memory["ref"]: memory["fields"] for memory in NEW.json("list")["memories"]} == before
    assert "share_worktrees = false" in (repo.root / ".openmemory/config.toml").read_text()
    assert {*old.verdicts().values(), *NEW.verdicts().values()} == {"fresh"}
    shop.edit_everything(repo)
    assert {slug: NEW.json("get", slug)["freshness"] for slug in shop.FACTS} == shop.VERDICTS_AFTER_EDITS

"""The variables that move mdmem's folders, in the server's entry. macOS is simulated."""

import json
import os
import subprocess
import sys
import tomllib

import pytest

from tests.install.support import faults, linux_only, load
from tests.support import CHECKOUT, SCRIPTS, cli, write

pytestmark = [pytest.mark.slow, linux_only]

SUPPORT = "Library/Application Support"
WRITTEN_BY_THE_RELEASE = {
    "linux": dict(CACHE=".cache", STATE=".local/state", CONFIG=".config", DATA=".local/share"),
    "darwin": dict(CACHE="Library/Caches", STATE=SUPPORT, CONFIG=SUPPORT),
}


@pytest.fixture(autouse=True)
def no_variables(monkeypatch):
    for kind in ("CACHE", "CONFIG", "DATA", "STATE"):
        monkeypatch.delenv(f"XDG_{kind}_HOME")


@pytest.fixture(params=["linux", "darwin"])
def platform(request):
    return request.param


def mdmem(platform, *arguments, env=None):
    program = [SCRIPTS / "mdmem"] if platform == "linux" else [sys.executable, CHECKOUT / "tests/darwin.py", "mdmem"]
    done = subprocess.run([*program, *arguments], env=env, input="", capture_output=True, text=True, timeout=120)
    assert done.stdout, done.stderr
    return done.stdout


def entry(home):
    return load(home / ".claude.json")["mcpServers"]["mdmem"]


def put_entry(home, environment):
    server = {"type": "stdio", "command": str(SCRIPTS / "mdmem"), "args": ["serve"], "env": environment}
    write(home / ".claude.json", json.dumps({"mcpServers": {"mdmem": server}}))


def released_variables(home, platform):
    return {f"XDG_{kind}_HOME": str(home / folder) for kind, folder in WRITTEN_BY_THE_RELEASE[platform].items()}


def cleared_environment(home):
    """What a host that clears the environment gives the server."""
    return {"HOME": str(home), "PATH": os.environ["PATH"], **entry(home).get("env", {})}


@pytest.mark.parametrize("variables", [[], ["XDG_STATE_HOME"], ["XDG_CACHE_HOME", "XDG_DATA_HOME", "MDMEM_GLOBAL"]])
def test_a_cleared_server_gets_only_what_was_set_and_has_the_same_folders(home, repo, monkeypatch, platform, variables):
    for name in variables:
        monkeypatch.setenv(name, str(home / name))
    mdmem(platform, "install", "claude-code")
    assert entry(home).get("env", {}).keys() - {"MDMEM_INSTALL_COPIED"} == set(variables)
    paths = json.loads(mdmem(platform, "doctor", "--json"))["paths"]
    assert json.loads(mdmem(platform, "doctor", "--json", env=cleared_environment(home)))["paths"] == paths
    assert ("/Library/" in paths["settings"]) == (platform == "darwin")


def test_git_finds_its_settings_again_once_the_released_entry_is_updated(home):
    write(home / ".config/git/config", "[alias]\nmine = status\n")

    def alias():
        return subprocess.run(["git", "config", "alias.mine"], env=cleared_environment(home), capture_output=True)

    put_entry(home, released_variables(home, "darwin"))
    assert alias().stdout == b""
    assert "out of date" in mdmem("darwin", "doctor")
    mdmem("darwin", "install", "claude-code")
    assert (alias().stdout, "env" in entry(home)) == (b"status\n", False)
    assert "out of date" not in mdmem("darwin", "doctor")


def test_the_users_values_outlast_those_of_the_release(home, platform):
    own = {"XDG_CACHE_HOME": str(home / "scratch"), "HF_HOME": str(home / "models")}
    put_entry(home, released_variables(home, platform) | own)
    for _ in range(2):
        mdmem(platform, "install", "claude-code")
        assert entry(home)["env"] == own


def test_a_default_that_the_user_spelled_out_stays(home):
    own = {"XDG_CACHE_HOME": str(home / "Library/Caches"), "XDG_DATA_HOME": str(home / ".local/share")}
    put_entry(home, own)
    mdmem("darwin", "install", "claude-code")
    assert entry(home)["env"] == own


def test_copies_follow_the_environment(home, monkeypatch):
    config = home / ".codex/config.toml"

    def installed():
        cli("install", "codex")
        return tomllib.loads(config.read_text())["mcp_servers"]["mdmem"]

    monkeypatch.setenv("XDG_CACHE_HOME", "relative/and/so/ignored")
    monkeypatch.setenv("XDG_STATE_HOME", str(home / "state"))
    monkeypatch.setenv("MDMEM_GLOBAL", "~/notes")
    assert installed()["env"] == {
        "XDG_STATE_HOME": str(home / "state"),
        "MDMEM_GLOBAL": str(home / "notes"),
        "MDMEM_INSTALL_COPIED": "XDG_STATE_HOME MDMEM_GLOBAL",
    }
    monkeypatch.delenv("MDMEM_GLOBAL")
    assert "names other folders" in faults("codex")
    assert "MDMEM_GLOBAL" not in installed()["env"]
    monkeypatch.delenv("XDG_STATE_HOME")
    assert "env" not in installed()
    # Codex gives its hooks any that are set later, and must then give them to the server too.
    assert {"XDG_STATE_HOME", "MDMEM_GLOBAL"} < set(installed()["env_vars"])

"""The hooks' commands, run by real POSIX shells. `tests/integrations/test_hook_commands.py` has PowerShell."""

import json
import shutil
import subprocess

import pytest

from mdmem.install import HOSTS, hook_commands
from mdmem.install.level import Level
from tests.hooks import payloads
from tests.install.support import every_command, faults, linux_only, load
from tests.support import REAL_ENVIRONMENT, SCRIPTS, cli, private_folder, write

pytestmark = linux_only

SHELLS = [path for name in ("dash", "bash", "zsh") if (path := shutil.which(name, path=REAL_ENVIRONMENT["PATH"]))]
# What version 0.1.0 wrote after the host's name, and where.
RELEASED = {
    "claude-code": (" || exit 0", ".claude/settings.json"),
    "codex": (" || exit 0", ".codex/hooks.json"),
    "gemini": (" 2>/dev/null; exit 0", ".gemini/settings.json"),
    "cursor": ("; exit 0", ".cursor/hooks.json"),
}


def as_cursor_runs(shell, command, event, *, by_heredoc):
    """Its editor writes the event to standard input, and its terminal agent appends it to the command."""
    text = json.dumps(event)
    if by_heredoc:
        command, text = f"{command} <<'CURSOR_HOOK_EOF'\n{text}\nCURSOR_HOOK_EOF", ""
    done = subprocess.run([shell, "-c", command], input=text, capture_output=True, text=True)
    assert done.returncode == 0
    return json.loads(done.stdout)


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("by_heredoc", [False, True])
@pytest.mark.parametrize("is_shared", [False, True])
def test_cursor_gets_one_answer_with_mdmem_and_without(home, repo, memories, monkeypatch, shell, by_heredoc, is_shared):
    memories.store("No force", "It loses work.", type="directive", fields={"when": "Bash(git push*)", "action": "deny"})
    cli("install", "cursor", *["--shared"] * is_shared)
    [command] = every_command((repo.root if is_shared else home) / ".cursor/hooks.json")
    pushing = payloads.cursor_shell("preToolUse", repo.root, "git push $(touch ran)")

    assert as_cursor_runs(shell, command, pushing, by_heredoc=by_heredoc)["permission"] == "deny"

    monkeypatch.setenv("PATH", str(home))
    assert as_cursor_runs(shell, command.replace(str(SCRIPTS), "/gone"), pushing, by_heredoc=by_heredoc) == {}
    assert not (repo.root / "ran").exists()
    assert not (private_folder("state") / "hooks.log").exists()


@pytest.mark.parametrize("host", RELEASED)
@pytest.mark.parametrize("is_shared", [False, True])
def test_installing_again_replaces_the_released_command(home, repo, host, is_shared):
    ending, name = RELEASED[host]
    options = ["--shared"] * is_shared
    file = (repo.root if is_shared else home) / name
    cli("install", host, *options)
    current = load(file)
    released = f"mdmem-hook {host} --shared{ending}" if is_shared else f"/old/mdmem-hook {host}{ending}"
    [command] = every_command(file)
    write(file, file.read_text().replace(json.dumps(command), json.dumps(released)))
    assert every_command(file) == {released}

    cli("install", host, *options)

    assert load(file) == current
    assert "out of date" not in faults(host, repo.root)


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("folder", ["C:/Tools", "C:/Users/Zoë O'Neil", "C:/Users/O’Neil (work)"])
def test_every_command_is_known_again_as_ours(repo, host, folder):
    program = f"{folder}/mdmem-hook.exe"
    on_windows = hook_commands.windows_fields(program.replace("/", "\\"), host)
    shared = hook_commands.fields(Level(repo.root), host)

    assert hook_commands.program_of(on_windows["command"], host) == program
    assert hook_commands.program_of(shared["command"], host) == "mdmem-hook"
    assert hook_commands.program_of(f"{shared['command']}; log-it", host) is None


@pytest.mark.parametrize("host", ["claude-code", "windsurf"])
@pytest.mark.parametrize("folder", ["C:/Tools", "C:/Users/Zoë O'Neil"])
def test_windows_commands_that_git_bash_may_run_never_exit_with_the_blocking_code(host, folder):
    command = hook_commands.windows_fields(f"{folder}/mdmem-hook.exe", host)["command"]
    bash = shutil.which("bash", path=REAL_ENVIRONMENT["PATH"])

    assert subprocess.run([bash, "-c", command], capture_output=True).returncode == 0

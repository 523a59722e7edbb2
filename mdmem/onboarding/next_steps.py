"""What is left for the user to do after `mdmem init`."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from mdmem.core.folders import STORE
from mdmem.install import programs, wiring
from mdmem.install.level import Level
from mdmem.install.registry import HOSTS_BY_NAME
from mdmem.onboarding.steps import Step


def after(steps: Sequence[Step], root: Path | None) -> Iterator[str]:
    """Yields a sentence for each thing to do, in order. In a project, the last is to have an agent store memories."""
    outcomes = {step.outcome for step in steps}
    if "failed" in outcomes:
        yield "Put right what could not be done above, and run `mdmem init` again."
    if "offered" in outcomes and "done" not in outcomes:
        yield "To take up these offers, run `mdmem init` at a terminal, or `mdmem init --yes` for all of them."
    yield from _for_hosts([step for step in steps if step.topic == "hosts" and step.outcome == "done"])
    if root is None:
        yield "This folder is not a project. Run `mdmem init` again in one."
        return
    if any(step.topic == "instructions" and step.count for step in steps):
        yield "Correct the lines that are out of date. `mdmem check --docs` shows them all, with the evidence."
    if any(step.scope == "project" and step.outcome == "done" for step in steps):
        yield f"Read the new memories, and commit {STORE} to share them with your team."

    connected = [step.name for step in steps if step.topic == "hosts" and step.outcome in ("done", "unchanged")]
    task = "Have your agent store a few things that the code does not say."
    if "claude-code" in connected:
        for_others = f"\nTell any other agent: {_request_to_any_agent()}" if len(connected) > 1 else ""
        yield f"{task} In Claude Code, type {_prompt_in_claude_code(root)}{for_others}"
    elif connected:
        yield f"{task} Tell it: {_request_to_any_agent()}"
    else:
        yield 'Until an agent is connected, store memories yourself: mdmem store --title "..." --content "..."'


def _prompt_in_claude_code(root: Path) -> str:
    """The command for the prompt `init`, which is named after the server that offers it."""
    has_only_plugin = wiring("claude-code", root).levels == ["plugin"]
    return "/mcp__plugin_mdmem_mdmem__init" if has_only_plugin else "/mcp__mdmem__init"


def _request_to_any_agent() -> str:
    """What to tell an agent whose host may have no MCP prompts. mdmem need not be on its PATH."""
    program = "mdmem" if programs.is_on_path("mdmem") else shlex.join([sys.executable, "-m", "mdmem"])
    return f'"Run `{program} init --prompt` and do what it says."'


def _for_hosts(connected: list[Step]) -> Iterator[str]:
    """What the hosts that have just been connected need."""
    hosts = [HOSTS_BY_NAME[step.name] for step in connected]
    if not hosts:
        return
    restart = f"Restart {' and '.join(host.title for host in hosts)}."
    asking = next((host for host in hosts if host.can_allow_tools), None)
    if asking:  # Without a host's name, that command would also connect those that the user has declined.
        command = f"mdmem install {asking.name} --allow-tools"
        restart += f"\nTo let {asking.title} use mdmem without asking each time: {command}"
    yield restart
    for host in hosts:
        yield from host.steps(Level())

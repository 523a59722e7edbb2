"""What `mdmem install claude-code` puts in the user's Claude Code settings."""

import os
import re
import shlex
from pathlib import Path

from mdmem.hosts import setup
from mdmem.hosts.claude_code import TOOL_PREFIX
from mdmem.hosts.setup import Json, Rewrite
from mdmem.model import OPERATIONS

# SessionStart has no matcher, so it runs at startup, resume, clear and compact.
_EVENTS = {"SessionStart": None, "SubagentStart": None, "PreCompact": None, "PreToolUse": f"{TOOL_PREFIX}.*"}
_TOOLS = [f"{TOOL_PREFIX}memory_{name}" for name in OPERATIONS]
_OUR_HOOK = re.compile(r"(?:^|[/\\])mdmem-hook(?:\.exe)?['\"]? claude-code$", re.IGNORECASE)


def installing(*, allow_tools: bool | None) -> list[Rewrite]:
    """None leaves the tools' permissions as they are."""

    def add_settings(settings: Json) -> None:
        _add_hooks(settings)
        if allow_tools:
            allowed = settings.setdefault("permissions", {}).setdefault("allow", [])
            allowed.extend([tool for tool in _TOOLS if tool not in allowed])
        elif allow_tools is not None:
            _remove_permissions(settings)

    return [
        setup.json_file(_servers_file(), _remove_server, _add_server),
        setup.json_file(_folder() / "settings.json", _remove_settings, add_settings),
        setup.skill(_folder() / "skills", wanted=True),
    ]


def uninstalling() -> list[Rewrite]:
    return [
        setup.json_file(_servers_file(), _remove_server, None),
        setup.json_file(_folder() / "settings.json", _remove_settings, None),
        setup.skill(_folder() / "skills", wanted=False),
    ]


def _folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def _servers_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


def _add_server(settings: Json) -> None:
    # Without `alwaysLoad` the model sees only the tools' names, and the first request does not wait for them.
    entry = settings.setdefault("mcpServers", {}).setdefault("mdmem", {})
    entry.update(type="stdio", command=setup.program("mdmem"), alwaysLoad=True)
    if entry.get("args", [])[:1] != ["serve"]:
        entry["args"] = ["serve"]


def _remove_server(settings: Json) -> None:
    if settings.get("mcpServers", {}).pop("mdmem", None) is not None:
        setup.prune(settings, "mcpServers")


def _add_hooks(settings: Json) -> None:
    # Claude Code runs hooks in a POSIX shell on every platform.
    command = f"{shlex.quote(Path(setup.program('mdmem-hook')).as_posix())} claude-code"
    for event, matcher in _EVENTS.items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        ours = [hook for group in groups for hook in group.get("hooks", []) if _is_ours(hook)]
        for hook in ours:
            hook["command"] = command
        if not ours:
            hooks = [{"type": "command", "command": command, "timeout": 30}]
            groups.append({"matcher": matcher, "hooks": hooks} if matcher else {"hooks": hooks})


def _remove_settings(settings: Json) -> None:
    for event, groups in list(settings.get("hooks", {}).items()):
        for group in [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
                setup.prune(settings, "hooks", event)
    _remove_permissions(settings)


def _remove_permissions(settings: Json) -> None:
    allowed = settings.get("permissions", {}).get("allow", [])
    if any(tool in _TOOLS for tool in allowed):
        allowed[:] = [tool for tool in allowed if tool not in _TOOLS]
        setup.prune(settings, "permissions", "allow")


def _is_ours(hook: Json) -> bool:
    return bool(_OUR_HOOK.search(hook.get("command", "")))

"""Claude Code's hook events."""

import json
import os
from typing import Any

TOOL_PREFIX = "mcp__mdmem__"


def answer(event: dict[str, Any]) -> str:
    name, session = event.get("hook_event_name"), event.get("session_id")
    if name == "PreToolUse":
        if not (session and str(event.get("tool_name")).startswith(TOOL_PREFIX)):
            return ""
        # The server cannot know the session: its environment still names the one from before a /clear.
        return _output(name, updatedInput={**event["tool_input"], "session": session})
    if name not in ("SessionStart", "SubagentStart", "PreCompact"):
        return ""

    from mdmem.hosts import injector

    # The event's `cwd` follows the agent's `cd`, but the server stays with the folder where the host started.
    access = injector.open_session(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd"), session)
    if name == "PreCompact":
        return injector.for_summariser(access)  # Plain text: JSON context is an error at this event.
    text = injector.at_start(access) if name == "SessionStart" else injector.for_subagent(access)
    return text and _output(name, additionalContext=text)


def _output(event: str, **fields: object) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event, **fields}})

"""Claude Code's hook events, whose shape Codex and VS Code share."""

import json
import os
import re
from contextlib import suppress
from typing import Any

from mdmem.hooks import dispatch, events
from mdmem.hooks.events import Answer, Event
from mdmem.syntax.tool_calls import FAILED

_TAIL_BYTES = 256 * 1024
_EXIT_CODE = r"Exit code (\d+)\s*"  # "Exit code 2\n" at the start of a failed command's error.
KINDS: dict[str, events.Kind] = {
    "SessionStart": "start",
    "SubagentStart": "start",
    "UserPromptSubmit": "prompt",
    "PreToolUse": "before_tool",
    "PostToolUse": "after_tool",
    "PostToolUseFailure": "after_tool",
    "PreCompact": "before_compaction",
    "Stop": "answer",
    "SessionEnd": "end",
}


def answer(host: str, payload: dict[str, Any]) -> dict[str, Any] | str:
    """Answers one of the host's events, with a JSON object or plain text. It is empty if there is nothing to say."""
    name = str(payload.get("hook_event_name"))
    kind = KINDS.get(name)
    if kind is None or (kind == "before_compaction" and host != "claude-code"):
        return ""
    event = _event(host, kind, payload)
    result = dispatch.answer(event)
    if kind == "before_compaction":
        return result.context  # Plain text: JSON context is an error at this event.
    if result.reminder and host != "vscode":
        return {"decision": "block", "reason": result.reminder}
    fields = _output_fields(event, result)
    if not fields:
        return ""
    output: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": name, **fields}}
    if host == "vscode" and "additionalContext" in fields:  # Its Copilot harness reads only this form.
        output["additionalContext"] = result.context
    return output


def _event(host: str, kind: events.Kind, payload: dict[str, Any]) -> Event:
    output = ""
    exit_code = None
    if kind == "after_tool":
        output, exit_code = _tool_outcome(host, payload)
    project = None
    if host == "claude-code":
        # The event's `cwd` follows the agent's `cd`, but the server stays with the folder where the host started.
        project = os.environ.get("CLAUDE_PROJECT_DIR")
    source = payload.get("source")
    if host == "codex" and source == "resume" and _ends_with_compaction(payload):
        source = "compact"
    tool = payload.get("tool_name")
    if host == "codex" and tool == "Bash":  # It gives PowerShell that name too.
        tool = "shell"
    return events.from_payload(
        host,
        kind,
        cwd=payload.get("cwd"),
        project=project,
        session=payload.get("session_id"),
        agent=payload.get("agent_id"),
        source=source,
        text=payload.get("prompt") or payload.get("last_assistant_message") or output,
        tool=tool,
        arguments=payload.get("tool_input"),
        exit_code=exit_code,
        warns=kind == "before_tool",
        may_remind=not payload.get("stop_hook_active"),
        has_context=source == "resume" and host != "vscode",
    )


def _output_fields(event: Event, result: Answer) -> dict[str, Any]:
    """An answer as the fields of `hookSpecificOutput`."""
    if result.deny:
        return {"permissionDecision": "deny", "permissionDecisionReason": result.deny}
    if result.reminder:
        return {"decision": "block", "reason": result.reminder}
    if result.arguments:
        if event.host != "codex":
            return {"updatedInput": result.arguments}
        # Codex tells the server the session itself, and rewrites only a call that the hook also allows.
        names_another_session = event.arguments.get("session") not in (None, "", event.session)
        if names_another_session:
            return {"permissionDecision": "allow", "updatedInput": result.arguments}
    if result.context:
        return {"additionalContext": result.context}
    return {}


def _tool_outcome(host: str, payload: dict[str, Any]) -> tuple[str, int | None]:
    """The start of a tool's output, and its exit code if that is known."""
    if "error" in payload:
        error = str(payload["error"])
        stated = re.match(_EXIT_CODE, error)
        if stated:
            return error[stated.end() :], int(stated[1])
        return error, FAILED
    response = payload.get("tool_response")
    output = response if isinstance(response, str) else ""
    if host == "claude-code":  # It reports a failure as an `error`.
        return output, 0
    return output, _exit_code_in_transcript(payload)


def _exit_code_in_transcript(payload: dict[str, Any]) -> int | None:
    """A command's exit code, which Codex gives only in the line that it has just added to the transcript."""
    with suppress(KeyError, TypeError, ValueError):
        call_id = json.dumps(payload["tool_use_id"]).encode()
        for line in reversed(end_of_transcript(payload).splitlines()):
            if call_id in line and b'"CommandExecution"' in line:
                return int(json.loads(line)["payload"]["item"]["exit_code"])
    return None


def _ends_with_compaction(payload: dict[str, Any]) -> bool:
    """Whether Codex has compacted a session since mdmem last spoke in it. It tells of that only with the next turn."""
    end = end_of_transcript(payload)
    return end.rfind(b'"ContextCompaction"') > end.rfind(b"<mdmem-notes>")


def end_of_transcript(payload: dict[str, Any]) -> bytes:
    """The last part of the transcript that an event names. Empty if there is none."""
    with suppress(OSError, KeyError, TypeError, ValueError), open(payload["transcript_path"], "rb") as transcript:
        transcript.seek(max(0, os.path.getsize(transcript.name) - _TAIL_BYTES))
        return transcript.read()
    return b""

"""Qwen Code's hook events. They have Claude Code's names and answers, and tool results of their own form."""

import re
from typing import Any

from mdmem.hooks import dispatch, events
from mdmem.hooks.hosts import claude_code
from mdmem.syntax.tool_calls import FAILED

# What the model is told of a run: "Command: make\nDirectory: (root)\nOutput: ...\nError: (none)\nExit Code: 2\n...".
_COMMAND_REPORT = r"(?s)\nOutput: (?P<output>.*)\nError: [^\n]*\nExit Code: (?P<code>\d+)\n"


def answer(host: str, payload: dict[str, Any]) -> dict[str, Any]:
    """Answers one of Qwen Code's events. The answer is empty if there is nothing to say."""
    name = str(payload.get("hook_event_name"))
    kind = claude_code.KINDS.get(name)
    if kind is None or name == "SubagentStart":  # What that adds does not reach the subagent.
        return {}
    if kind == "prompt" and not payload.get("prompt"):  # Each tool's result is also submitted as a prompt.
        return {}
    # New arguments are left out of the answer: whatever its documentation says, Qwen Code does not apply them.
    result = dispatch.answer(_event(host, kind, payload))
    if result.reminder:
        return {"decision": "block", "reason": result.reminder}
    fields = {"additionalContext": result.context}
    if result.deny:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": result.deny}
    return {"hookSpecificOutput": {"hookEventName": name, **fields}} if result.deny or result.context else {}


def _event(host: str, kind: events.Kind, payload: dict[str, Any]) -> events.Event:
    """The event. A start hook's text goes into the system message, so a session that resumes has lost it."""
    text = payload.get("submitted_prompt") or payload.get("prompt") or payload.get("last_assistant_message")
    exit_code = None
    if kind == "after_tool":
        text, exit_code = _tool_outcome(payload)
    return events.from_payload(
        host,
        kind,
        session=payload.get("session_id"),
        agent=payload.get("agent_id"),
        cwd=payload.get("cwd"),
        tool=payload.get("tool_name"),
        arguments=payload.get("tool_input"),
        source=payload.get("source"),
        text=text,
        exit_code=exit_code,
        warns=kind == "after_tool",  # Context from before a tool is dropped.
        may_remind=not payload.get("stop_hook_active"),
    )


def _tool_outcome(payload: dict[str, Any]) -> tuple[str, int]:
    """The output and exit code of a command. Of another tool, only a failure has any text."""
    response = payload.get("tool_response")
    error = str(payload.get("error") or "")
    report = re.search(_COMMAND_REPORT, str(response.get("llmContent")) if isinstance(response, dict) else error)
    if report and payload.get("tool_name") == "run_shell_command":
        return report["output"], int(report["code"])
    return error, FAILED if error else 0

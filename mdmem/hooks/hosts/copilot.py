"""GitHub Copilot CLI's hook events. They have Claude Code's names, and other fields and answers."""

import json
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from mdmem.hooks import compactions, events, user_hooks
from mdmem.hooks.events import Answer, Event
from mdmem.hooks.hosts import claude_code
from mdmem.syntax.tool_calls import FAILED

_COMPACTED = b'{"type":"session.compaction_complete","data":{"success":true'
_SAID = b'{"type":"assistant.message",'
_TRANSCRIPT_SECONDS = 3
_SECONDS_FOR_START = {"None": 2, "running": 15}  # How long a prompt waits for that hook to begin, and to end.
_EXIT_CODE = r"\s*<[^<>]* exit code (-?\d+)>\s*\Z"  # "<shellId: 0 completed with exit code 2>", after the output.
_EXIT_CODE_WITHIN_CHARS = 200


def answer(host: str, payload: dict[str, Any]) -> dict[str, Any]:
    """Answers one of Copilot's events in its own form. The answer is empty if there is nothing to say."""
    name = str(payload.get("hook_event_name") or ("SubagentStart" if "agentName" in payload else ""))
    kind = claude_code.KINDS.get(name)
    if kind is None or kind == "before_compaction":
        return {}
    event = _event(host, kind, payload)
    # It compacts in the background, and no event tells when that has ended.
    transcript = os.path.join(user_hooks.folder("copilot"), "session-state", event.session, "events.jsonl")
    with _start_before_prompt(event, transcript):
        return _output(name, compactions.answer(event, transcript, _COMPACTED))


@contextmanager
def _start_before_prompt(event: Event, transcript: str) -> Iterator[None]:
    """Holds the first prompt's hook until the start hook has ended, since Copilot runs the two at once.

    The briefing would otherwise take that prompt for the session's past, and recall would repeat the briefing.
    """
    if event.agent or event.kind not in ("start", "prompt", "end") or not os.path.isdir(os.path.dirname(transcript)):
        yield
        return
    from mdmem.hooks import agent_state  # Tool hooks do without it.

    if event.kind == "start":
        agent_state.save(event, "start", "running")
    elif event.kind == "prompt":
        began = time.monotonic()
        while time.monotonic() - began < _SECONDS_FOR_START.get(str(agent_state.load(event, "start")), 0):
            time.sleep(0.02)
    try:
        yield
    finally:  # A session that has ended starts again when it is resumed.
        agent_state.save(event, "start", None if event.kind == "end" else "done")


def _event(host: str, kind: events.Kind, payload: dict[str, Any]) -> Event:
    text, exit_code = payload.get("prompt"), None
    if kind == "after_tool":
        text, exit_code = _tool_outcome(payload)
    elif kind == "answer" and not payload.get("agent_id"):
        text = _last_words(payload)
    elif kind == "prompt" and payload.get("agent_id"):  # A subagent's prompt begins with its briefing.
        text = str(text).rpartition("</mdmem-notes>")[2]
    tool = payload.get("tool_name")
    return events.from_payload(
        host,
        kind,
        cwd=payload.get("cwd"),
        project=os.environ.get("COPILOT_PROJECT_DIR"),
        # A subagent's `session_id` is its own id, except as it starts, when the key is spelled differently.
        session=payload.get("sessionId") or payload.get("parent_agent_id") or payload.get("session_id"),
        agent=payload.get("agent_id"),
        # The start hook's text is not kept with a session, so one that resumes is briefed in full.
        source="startup" if payload.get("source") == "new" else payload.get("source"),
        text=text,
        tool="shell" if tool == "Bash" else tool,  # It gives PowerShell that name too.
        arguments=_arguments(payload.get("tool_input")),
        exit_code=exit_code,
        warns=kind == "after_tool",
        may_remind=not payload.get("stop_hook_active"),
    )


def _arguments(given: object) -> object:
    """A tool's arguments. Those of `apply_patch` are the bare text of the patch."""
    return {"input": given} if isinstance(given, str) else given


def _tool_outcome(payload: dict[str, Any]) -> tuple[str, int | None]:
    """A tool's output, and its exit code if that is known."""
    if "error" in payload:
        return str(payload["error"]), FAILED
    result = payload.get("tool_result")
    output = str(result.get("text_result_for_llm", "")) if isinstance(result, dict) else ""
    stated = re.search(_EXIT_CODE, output[-_EXIT_CODE_WITHIN_CHARS:])
    if stated is None:
        return output, None
    return output.removesuffix(stated[0]), int(stated[1])


def _last_words(payload: dict[str, Any]) -> str:
    """The agent's final answer. It is only in the transcript, which is written about a tenth of a second late."""
    deadline = time.monotonic() + _TRANSCRIPT_SECONDS
    with suppress(LookupError, TypeError, ValueError):
        while time.monotonic() < deadline and os.path.isdir(os.path.dirname(payload["transcript_path"])):
            # The first line may be cut off, and the last still being written.
            lines = claude_code.end_of_transcript(payload).split(b"\n")[1:-1]
            if lines and json.loads(lines[-1])["timestamp"] >= payload["timestamp"]:
                said = [line for line in lines if line.startswith(_SAID) and b'"agentId"' not in line]
                return str(json.loads(said[-1])["data"]["content"])
            time.sleep(0.02)
    return ""


def _output(event_name: str, result: Answer) -> dict[str, Any]:
    if result.deny:
        fields: dict[str, Any] = {"permissionDecision": "deny", "permissionDecisionReason": result.deny}
        return {**fields, "hookSpecificOutput": {"hookEventName": event_name, **fields}}
    if result.reminder:
        return {"decision": "block", "reason": result.reminder}
    if result.arguments:
        return {"hookSpecificOutput": {"hookEventName": event_name, "updatedInput": result.arguments}}
    if result.context:  # VS Code also loads Copilot's hooks, and may read only the nested form.
        fields = {"additionalContext": result.context}
        return {**fields, "hookSpecificOutput": {"hookEventName": event_name, **fields}}
    return {}

"""Gemini CLI's hook events."""

import os
import re
from contextlib import suppress
from typing import Any

from mdmem.core import places
from mdmem.hooks import compactions, dispatch, events, shown_log
from mdmem.hooks.events import Event
from mdmem.syntax.tool_calls import FAILED

_KINDS: dict[str, events.Kind] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "before_tool",
    "AfterTool": "after_tool",
    "AfterAgent": "answer",
    "SessionEnd": "end",
}
# The turn that Gemini CLI records after each summary. Quoted in any other text, its quotes would be escaped.
_COMPACTED = b'[{"text":"Got it. Thanks for the additional context!"}]'
# "<hook_context>A briefing.</hook_context>\n\n", which a headless run puts before the prompt for each start hook.
_HOOK_CONTEXT = r"(?s)\A(?:<hook_context>.*?</hook_context>\s*)+"
_CANCELLED = r"Command was (?:automatically )?cancelled"  # By the user, or at its time limit.
_EXIT_CODE = r"\nExit Code: (\d+)\n"  # "\nExit Code: 2\n", near the end of what the model is told of a command.
_EXIT_CODE_WITHIN_CHARS = 500


def answer(host: str, payload: dict[str, Any]) -> dict[str, Any]:
    """Answers one of Gemini CLI's events in its own form. The answer is empty if there is nothing to say."""
    name = str(payload.get("hook_event_name"))
    kind = _KINDS.get(name)
    if kind is None:
        return {}
    event = _event(host, kind, payload)
    transcript = str(payload.get("transcript_path"))

    briefing_source = ""  # Why a briefing is due along with this event, if one is.
    if kind in ("start", "prompt", "after_tool") and _has_compacted(event, transcript):
        briefing_source = "compact"
    if kind == "start" and os.path.exists(transcript) and _postpone_briefing(event, briefing_source):
        return {}
    if kind == "prompt":
        postponed_source = _take_postponed_source(event)
        briefing_source = briefing_source or postponed_source
    briefing = ""
    if briefing_source:
        start = event._replace(kind="start", source=briefing_source, has_context=briefing_source == "resume")
        briefing = dispatch.answer(start).context

    result = dispatch.answer(event)
    if result.deny or result.reminder:
        return {"decision": "deny", "reason": result.deny or result.reminder}
    context = "\n".join(text for text in (briefing, result.context) if text)
    if context:
        return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
    if result.arguments:
        return {"hookSpecificOutput": {"hookEventName": name, "tool_input": result.arguments}}
    return {}


def _event(host: str, kind: events.Kind, payload: dict[str, Any]) -> Event:
    exit_code = None
    if kind == "after_tool":
        text, exit_code = _tool_outcome(payload)
    else:
        text = _message(payload)
    return events.from_payload(
        host,
        kind,
        cwd=payload.get("cwd"),
        session=payload.get("session_id"),
        source=payload.get("source"),
        text=text,
        tool=payload.get("tool_name"),
        arguments=payload.get("tool_input"),
        exit_code=exit_code,
        warns=kind == "after_tool",
        may_remind=not payload.get("stop_hook_active"),
    )


def _message(payload: dict[str, Any]) -> str:
    """The agent's final answer, or else the user's own words of the prompt."""
    if "prompt_response" in payload:
        return str(payload["prompt_response"])
    return re.sub(_HOOK_CONTEXT, "", str(payload.get("prompt") or ""))


def _tool_outcome(payload: dict[str, Any]) -> tuple[str, int]:
    """A tool's output and its exit code."""
    response = payload.get("tool_response")
    if not isinstance(response, dict):
        return "", 0
    output = response.get("returnDisplay")
    if not isinstance(output, str):
        output = ""
    ending = str(response.get("llmContent"))[-_EXIT_CODE_WITHIN_CHARS:]
    codes = re.findall(_EXIT_CODE, ending)
    if codes:
        return output, int(codes[-1])
    if response.get("error") or re.match(_CANCELLED, str(response.get("llmContent"))):
        return output, FAILED
    return output, 0


def _postpone_briefing(event: Event, source: str) -> bool:
    """Leaves word that the session is to be briefed with its first prompt. False if that could not be written.

    This is for a session that is recorded, and so can be resumed. Headless, Gemini CLI would put the start hook's
    text in front of that prompt, and on resuming it drops every message that begins so, the user's words included.
    """
    source = source or event.source or "startup"
    try:
        places.append(_postponed_file(event), f"{source}\n".encode())
    except OSError:
        return False
    return True


def _take_postponed_source(event: Event) -> str:
    """Why the session started, if its briefing was postponed and is still owed. Otherwise empty."""
    with suppress(OSError, IndexError):
        with open(_postponed_file(event)) as file:
            source = file.read().split()[-1]
        os.remove(_postponed_file(event))
        return source
    return ""


def _postponed_file(event: Event) -> str:
    return f"{shown_log.file(event)}.start"


def _has_compacted(event: Event, transcript: str) -> bool:
    """Whether the session has been compacted since the last look. No event tells of that."""
    if event.kind == "start" and event.source != "resume":
        compactions.pass_over_earlier(event, transcript)
    return compactions.is_new(event, transcript, _COMPACTED)

"""Cursor's hook events. A call that no rule denies gets no `permission`, so that Cursor's own approval decides."""

import json
import os
from contextlib import suppress
from typing import Any

from mdmem.core import host_paths
from mdmem.hooks import dispatch, events
from mdmem.syntax import tool_calls

_KINDS: dict[str, events.Kind] = {
    "sessionStart": "start",
    "preToolUse": "before_tool",
    "postToolUse": "after_tool",
    "postToolUseFailure": "after_tool",
    "stop": "answer",
}


def answer(host: str, payload: dict[str, Any]) -> dict[str, Any]:
    """Answers one of Cursor's events in Cursor's own form. The answer is empty if there is nothing to say."""
    kind = _KINDS.get(str(payload.get("hook_event_name")))
    if kind is None:
        return {}
    output, exit_code = _tool_outcome(payload)
    event = events.from_payload(
        host,
        kind,
        cwd=payload.get("cwd"),
        project=_workspace_root(payload),
        session=payload.get("conversation_id"),
        tool=payload.get("tool_name"),
        arguments=payload.get("tool_input"),
        text=output,
        exit_code=exit_code,
        warns=kind == "after_tool",
        may_remind=payload.get("status") == "completed" and not payload.get("loop_count"),
    )
    result = dispatch.answer(event)
    if result.deny:
        return {"permission": "deny", "agent_message": result.deny}
    if result.reminder:
        return {"followup_message": result.reminder}
    if result.context:
        return {"additional_context": result.context}
    return {}


def _workspace_root(payload: dict[str, Any]) -> str | None:
    """Of the workspace's folders, the one that holds the call's file or working folder, or else the first."""
    roots = [host_paths.to_path(str(root)) for root in payload.get("workspace_roots") or []]
    if len(roots) > 1:
        cwd = host_paths.to_path(str(payload.get("cwd") or roots[0]))
        arguments = payload.get("tool_input")
        file = tool_calls.file_of(str(payload.get("tool_name")), arguments if isinstance(arguments, dict) else {}, cwd)
        place = file or os.path.join(cwd, ".git")  # Anything inside the folder will do.
        roots.sort(key=lambda root: not tool_calls.within(os.path.realpath(root), place))
    return next(iter(roots), None)


def _tool_outcome(payload: dict[str, Any]) -> tuple[object, object]:
    """A command's output and exit code, as far as the event has them. A failure comes with no code."""
    if "error_message" in payload:
        return payload["error_message"], tool_calls.FAILED
    with suppress(KeyError, TypeError, ValueError):
        result = json.loads(payload["tool_output"])
        return result["output"], result["exitCode"]
    return None, None

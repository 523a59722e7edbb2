"""Reading Claude Code's transcripts: a file of JSON lines for each session, and one for each subagent."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mdmem.core.regex import lazy_regex
from mdmem.journal.transcripts.base import Reader, Step, ToolResult, ToolRun, Transcript, Utterance
from mdmem.journal.transcripts.fields import seconds, text_of
from mdmem.journal.transcripts.record_files import JsonLines
from mdmem.syntax.tool_calls import FAILED

HOST = "claude-code"

_INTERRUPTION = "[Request interrupted by user"
# How the messages begin that the host writes in the user's name.
_NOT_TYPED = ("<command-", "<local-command-", "<bash-", _INTERRUPTION)
# The flags of the host's own messages, and of those that a forked session copied from its origin.
_SKIPPING_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage", "forkedFrom")
# Such as "d0d97c23-5b1e-4c7a-9f00-3fa9c1d2e4b5".
_UUID = lazy_regex(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# How a failed command's result begins: "Exit code 2\n".
_EXIT_CODE = lazy_regex(r"Exit code (?P<code>\d{1,9})\s*")


def files() -> Iterator[Path]:
    """The files in which Claude Code keeps the transcripts of all projects."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()
    return (home / "projects").glob("*/**/*.jsonl")


def recognised(record: dict[str, Any], source: JsonLines) -> Transcript | None:
    """The transcript in `source`, if this record of it shows it to be Claude Code's."""
    if not (record.get("sessionId") and isinstance(record.get("cwd"), str) and "type" in record):
        return None
    session = str(record["sessionId"])
    agent = ""
    if record.get("isSidechain"):
        agent = str(record.get("agentId") or source.path.stem)
    elif _UUID.fullmatch(source.path.stem):
        # A session may begin with lines copied from the one that it continues, so the file's name is a better guide.
        session = source.path.stem
    return Transcript(host=HOST, session=session, agent=agent, cwd=record["cwd"], source=source, new_reader=_Reader)


class _Reader(Reader):
    """Reads Claude Code's records, in which a tool's result comes as part of the user's next message."""

    def __init__(self) -> None:
        super().__init__()
        self._seen_records: set[int] = set()

    def feed(self, record: dict[str, Any]) -> Iterator[Step]:
        if any(record.get(flag) for flag in _SKIPPING_FLAGS):
            return
        kind = record.get("type")
        if kind == "assistant" and self._is_first_sight(record):
            self._read_assistant(record)
        elif kind == "user" and self._is_first_sight(record):
            yield from self._read_user(record)
        elif kind == "attachment" and _is_queued_prompt(record["attachment"]) and self._is_first_sight(record):
            yield Utterance(seconds(record["timestamp"]), "user", text_of(record["attachment"]["prompt"]))
        elif kind == "system" and record.get("subtype") in ("stop_hook_summary", "turn_duration"):
            yield from self.end_turn()

    def _is_first_sight(self, record: dict[str, Any]) -> bool:
        """Notes a record as seen, and says whether it is new. A resumed session may write its lines again."""
        if not record.get("uuid"):
            return True
        identity = hash((record["uuid"], record.get("timestamp")))
        if identity in self._seen_records:
            return False
        self._seen_records.add(identity)
        return True

    def _read_assistant(self, record: dict[str, Any]) -> None:
        """Notes the agent's tool calls, or holds its words back as a possible answer."""
        message = record["message"]
        time = seconds(record["timestamp"])
        calls = _blocks(message, "tool_use")
        for call in calls:
            run = ToolRun(time, call["name"], dict(call["input"]), cwd=record.get("cwd", ""))
            self._pending_calls[call["id"]] = run
        if record.get("isSidechain") or message.get("model") == "<synthetic>":
            return
        if calls or message.get("stop_reason") == "tool_use":
            self.answer = None
            return
        text = text_of(message["content"])
        if text:
            self.answer = Utterance(time, "agent", text)

    def _read_user(self, record: dict[str, Any]) -> Iterator[Step]:
        """Gives the tool calls whose results the message has, or else ends the turn and gives the new prompt."""
        message = record["message"]
        time = seconds(record["timestamp"])
        result_blocks = _blocks(message, "tool_result")
        for block in result_blocks:
            call = self._pending_calls.pop(block["tool_use_id"], None)
            if call is None:
                continue
            result = _result(block, record)
            if result is not None:
                yield call.ended(time, result)
        if result_blocks or record.get("isSidechain"):
            return

        text = text_of(message["content"])
        if text.startswith(_INTERRUPTION):
            self.answer = None
        yield from self.end_turn()
        self._pending_calls.clear()
        if _is_from_the_user(record) and not text.lstrip().startswith(_NOT_TYPED):
            yield Utterance(time, "user", text)


def _blocks(message: dict[str, Any], kind: str) -> list[dict[str, Any]]:
    """The parts of a message that are of one type."""
    content = message["content"]
    if isinstance(content, str):
        return []
    return [block for block in content if block["type"] == kind]


def _result(block: dict[str, Any], record: dict[str, Any]) -> ToolResult | None:
    """How a call ended, by its result block, or None if it was refused and never ran."""
    if not block.get("is_error"):
        return ToolResult(exit_code=0, output="")
    error = text_of(block.get("content"))
    match = _EXIT_CODE.match(error)
    if match:
        return ToolResult(exit_code=int(match["code"]), output=error[match.end() :])
    permission = record.get("permissionDecision") or {}
    if permission.get("decision") == "accept":
        return ToolResult(exit_code=FAILED, output=error)
    return None


def _is_queued_prompt(attachment: dict[str, Any]) -> bool:
    """Whether an attachment is what the user typed while the agent worked, which has no other record."""
    is_prompt = attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
    return is_prompt and not attachment.get("isMeta") and _is_from_the_user(attachment)


def _is_from_the_user(message: dict[str, Any]) -> bool:
    origin = message.get("origin")
    return not isinstance(origin, dict) or origin.get("kind") == "human"

"""Reading Gemini CLI's transcripts, which it calls chats.

A chat is JSON lines, in which a message is written again whenever it changes. Earlier releases wrote one document.
"""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mdmem.core.regex import lazy_regex
from mdmem.journal import capture
from mdmem.journal.transcripts.base import Reader, Step, ToolRun, Transcript, Utterance
from mdmem.journal.transcripts.fields import seconds, text_of
from mdmem.journal.transcripts.record_files import RecordSource
from mdmem.syntax.tool_calls import FAILED

HOST = "gemini"

# The prompts that the host writes in the user's name.
_NOT_TYPED = ("", "Please continue.", "System: Please continue.")
_CANCELLED = lazy_regex(r"Command was (?:automatically )?cancelled")
# The line "Exit Code: 2", which the host puts near the end of a command's result.
_EXIT_CODE = lazy_regex(r"\nExit Code: (\d{1,9})\n")
_EXIT_CODE_WITHIN_CHARS = 500


def files() -> Iterator[Path]:
    """The files in which Gemini CLI keeps the transcripts of all projects."""
    home = Path(os.environ.get("GEMINI_CLI_HOME") or "~").expanduser()
    return (home / ".gemini/tmp").glob("*/chats/**/*.json*")


def recognised(header: dict[str, Any], source: RecordSource, root: str) -> Transcript | None:
    """The transcript in `source` if `header`, its first record, shows that Gemini CLI wrote it; else None.

    Gemini CLI records only a hash of the project's folder, so `root` is tried as that folder.
    """
    if not (header.get("sessionId") and header.get("projectHash")):
        return None
    session = str(header["sessionId"])
    agent = ""
    if header.get("kind") == "subagent":
        agent = session
        folder = source.path.parent
        if folder.parent.name == "chats":  # The folder is named for the parent's session.
            session = folder.name
    cwd = _project_folder(header["projectHash"], source.path, root)
    unknown_project_hash = "" if cwd else header["projectHash"]
    new_reader = partial(_Reader, unknown_project_hash)
    return Transcript(host=HOST, session=session, agent=agent, cwd=cwd, source=source, new_reader=new_reader)


def _project_folder(project_hash: str, chat: Path, root: str) -> str:
    """The folder of which a chat gives only the hash: `root`, or the one that a file beside `chats` names, or ""."""
    candidates = [root]
    for above in chat.parents[1:3]:  # A subagent's chat is one folder deeper.
        with suppress(OSError):
            candidates.append(os.fsdecode((above / ".project_root").read_bytes().strip()))
    for folder in candidates:
        if _hash_of(folder) == project_hash:
            return folder
    return ""


class _Reader(Reader):
    """Reads Gemini CLI's records, and passes over those that a compaction replays.

    A compaction writes its summary, and the messages that it keeps, as if they were new. They come in a run that a
    `$patch` ends, and the agent's have no model. So only the next record shows whether a prompt was really typed.
    """

    def __init__(self, unknown_project_hash: str) -> None:
        super().__init__()
        self._unknown_project_hash = unknown_project_hash  # Empty if the project's folder is known.
        self._pending_prompt: Utterance | None = None
        self._is_in_replay = False
        self._turn_texts: dict[str, str] = {}  # What the agent has said in this turn, by message id.
        self._finished_call_ids: set[str] = set()

    @property
    def is_settled(self) -> bool:
        return not (self._pending_prompt or self._is_in_replay or self._turn_texts)

    def feed(self, record: dict[str, Any]) -> Iterator[Step]:
        kind = record.get("type")
        is_replayed = kind == "gemini" and isinstance(record.get("content"), list) and "model" not in record
        if is_replayed or "$patch" in record:
            self._pending_prompt = None
        yield from self._confirm_prompt()
        self._is_in_replay = is_replayed or (self._is_in_replay and kind == "user")
        if self._is_in_replay:
            return
        if kind == "user":
            text = text_of(record["content"], separator="")
            if capture.without_injected(text).strip() not in _NOT_TYPED:
                self._pending_prompt = Utterance(seconds(record["timestamp"]), "user", text)
        elif kind == "gemini":
            yield from self._read_agent_message(record)

    def finish(self) -> Iterator[Step]:
        is_being_compacted = self._pending_prompt is not None and "<state_snapshot>" in self._pending_prompt.text
        if not is_being_compacted:
            yield from self._confirm_prompt()
        yield from self.end_turn()

    def _confirm_prompt(self) -> Iterator[Step]:
        """Begins a new turn with the prompt that was waiting, if there is one."""
        prompt = self._pending_prompt
        if prompt is None:
            return
        self._pending_prompt = None
        yield from self.end_turn()
        self._turn_texts = {}
        self._finished_call_ids = set()
        yield prompt

    def _read_agent_message(self, record: dict[str, Any]) -> Iterator[Step]:
        """Holds the message back as a possible answer, or gives those of its tool calls that have newly ended."""
        text = text_of(record.get("content"), separator="")
        self._turn_texts[record["id"]] = text
        calls = record.get("toolCalls") or ()
        self.answer = None
        if text and not calls:
            whole_turn = "\n".join(self._turn_texts.values())
            self.answer = Utterance(seconds(record["timestamp"]), "agent", text, text_for_hooks=whole_turn)
        for call in calls:
            if call["status"] not in ("success", "error") or call["id"] in self._finished_call_ids:
                continue
            self._finished_call_ids.add(call["id"])
            exit_code = _exit_code(call)
            if exit_code is None:
                continue
            time = seconds(call.get("timestamp") or record["timestamp"])
            display = call.get("resultDisplay")
            output = display if isinstance(display, str) else ""
            yield ToolRun(time, call["name"], self._with_path_from_project(call["args"]), exit_code, output)

    def _with_path_from_project(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A call's arguments, with `file_path` made relative if the chat was copied from another machine.

        The project is then whichever of the path's folders has the chat's hash.
        """
        if not self._unknown_project_hash:
            return arguments
        path = Path(str(arguments.get("file_path")))
        for folder in path.parents:
            if _hash_of(str(folder)) == self._unknown_project_hash:
                return {**arguments, "file_path": str(path.relative_to(folder))}
        return arguments


def _exit_code(call: dict[str, Any]) -> int | None:
    """A call's exit code, or None if it was refused or is an edit that failed."""
    end_of_result = capture.without_injected(_result_text(call))[-_EXIT_CODE_WITHIN_CHARS:]
    codes = _EXIT_CODE.findall(end_of_result)
    if codes:
        return int(codes[-1])
    if call["status"] == "success":
        return FAILED if _CANCELLED.match(_result_text(call)) else 0
    return None


def _result_text(call: dict[str, Any]) -> str:
    """What the model was told of a call."""
    parts = call.get("result")
    if not isinstance(parts, list):
        return ""
    texts = []
    for part in parts:
        if "functionResponse" in part:
            response = part["functionResponse"]["response"]
            texts.append(str(response.get("output") or response.get("error")))
    return "\n".join(texts)


def _hash_of(folder: str) -> str:
    """The hash by which Gemini CLI names a project."""
    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()

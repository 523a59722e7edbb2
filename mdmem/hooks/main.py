"""`mdmem-hook HOST`: one event on stdin, the host's answer on stdout.

It runs around every tool call, so it imports next to nothing until an event needs more. It always exits 0,
because hosts take other codes as an order to block the session.
"""

import _thread
import gc
import json
import os
import sys
import time
from contextlib import suppress
from typing import Any, NoReturn

from mdmem.hooks import claims, health, senders
from mdmem.hooks.known_hosts import HOSTS
from mdmem.hooks.senders import Entry

_SECONDS = 25  # Within the 30 that the installer asks of the hosts, so that a time-out is logged.
LEVELS = {"": "user", "--shared": "shared", "--plugin": "plugin"}
_USAGE = f"Usage: mdmem-hook {{{','.join(HOSTS)}}} [--shared|--plugin] < event.json"  # The plugin looks for its flag.
_BEFORE_A_TOOL = ("PreToolUse", "preToolUse", "BeforeTool", "before_tool")


class _Output:
    """Standard output, which takes one answer: the event's, or else the host's way of saying nothing."""

    def __init__(self) -> None:
        self.silence = ""
        self._lock = _thread.allocate_lock()

    def expect(self, host: str) -> None:
        """Notes which host reads the answer. Cursor may block a call whose hook prints no JSON."""
        self.silence = "{}" if host == "cursor" else ""

    def finish(self, answer: str = "") -> NoReturn:
        """Prints the answer and ends the process. The lock keeps the time limit from adding a second one."""
        with self._lock:
            try:
                sys.stdout.buffer.write((answer or self.silence).encode(errors="replace"))
                sys.stdout.buffer.flush()
            finally:
                os._exit(0)  # Also spares the interpreter's tidying up, and its own exit code for a closed pipe.


def main() -> None:
    """Answers the event on standard input, and ends the process with code 0 whatever happens."""
    gc.disable()  # The process ends too soon for collecting garbage to pay.
    output = _Output()
    answer = ""
    try:
        # cmd.exe does not end a command at a semicolon, and so passes on the "; exit 0" that is meant for other shells.
        host, _, flag = " ".join(sys.argv[1:]).partition(";")[0].partition(" ")
        if host in HOSTS and flag in LEVELS:
            _thread.start_new_thread(_finish_at_time_limit, (output,))
            answer = _answer(Entry(host, LEVELS[flag]), output)
        else:
            print(_USAGE, file=sys.stderr, flush=True)
    except BaseException as error:  # noqa: BLE001  (A failing hook must not break the session.)
        health.failed(error)
    finally:
        output.finish(answer)


def _answer(entry: Entry, output: _Output) -> str:
    """Reads an event, and has the module of the host that sent it answer. Empty if there is nothing to say."""
    is_cursors = entry.host == "cursor" or "CURSOR_VERSION" in os.environ  # Until the event itself tells.
    output.expect("cursor" if is_cursors else entry.host)
    text = sys.stdin.buffer.read().decode(errors="replace").lstrip("\ufeff")
    if is_cursors and not text:  # It gave the event to another command of the line, which answers in our place.
        output.expect("" if entry == Entry("cursor", "shared") else "cursor")
        return ""
    payload = json.loads(text)
    if not isinstance(payload, dict):
        raise TypeError("the event is not a JSON object")
    host = senders.host_of(payload, entry)
    output.expect(host)
    if os.environ.get("MDMEM_HOOKS") == "off":
        return ""
    answer = _answer_once(entry, host, payload) or ""
    return answer if isinstance(answer, str) else json.dumps(answer)


def _answer_once(entry: Entry, host: str, payload: dict[str, Any]) -> Any:
    """The host's answer to an event, unless another of our hooks gives it."""
    event_name = payload.get("hook_event_name") or payload.get("event")
    # Before a tool, a denial is better given twice than lost. So only a warning is claimed, and the event is left to
    # the user's own hook only once that has been seen to run.
    is_before_tool = event_name in _BEFORE_A_TOOL
    users_own = Entry(host, "user")
    if entry != users_own and (not is_before_tool or claims.has_run(users_own, payload)):
        from mdmem.hooks import user_hooks  # Only such a hook needs it.

        if user_hooks.call_mdmem(host, event_name):
            return ""
    if not is_before_tool and not claims.is_first(entry, host, payload):
        return ""
    # Only this host's module is loaded, and without importlib, since every import counts here.
    adaptor = __import__(f"mdmem.hooks.hosts.{HOSTS[host].adaptor}", fromlist=["answer"])
    answer = adaptor.answer(host, payload)
    is_warning = is_before_tool and answer and "additionalContext" in answer.get("hookSpecificOutput", {})
    return "" if is_warning and not claims.is_first(entry, host, payload) else answer


def _finish_at_time_limit(output: _Output) -> None:
    seconds: float = _SECONDS
    with suppress(KeyError, ValueError):
        seconds = max(0.1, float(os.environ["MDMEM_HOOK_SECONDS"]))
    time.sleep(seconds)
    health.failed(TimeoutError(f"no answer within {seconds:g} s"))
    output.finish()

"""`mdmem-hook HOST`: one event on stdin, the host's answer on stdout.

It runs before tool calls, so it imports next to nothing until an event needs more. It always exits 0,
because hosts take other codes as an order to block the session.
"""

import json
import sys
from importlib import import_module

_HOSTS = {"claude-code": "mdmem.hosts.claude_code"}
_MAX_LOG_BYTES = 256 * 1024


def main() -> None:
    try:
        if len(sys.argv) != 2 or sys.argv[1] not in _HOSTS:
            print(f"Usage: mdmem-hook {{{','.join(_HOSTS)}}} < event.json", file=sys.stderr)
            return
        answer = import_module(_HOSTS[sys.argv[1]]).answer(json.loads(sys.stdin.buffer.read()))
        if answer:
            sys.stdout.buffer.write(answer.encode())
            sys.stdout.buffer.flush()
    except Exception as error:  # noqa: BLE001  (A failing hook must not break the session.)
        _log(error)


def _log(error: Exception) -> None:
    import traceback
    from contextlib import suppress
    from datetime import datetime

    from mdmem.folders import make_private, state_folder

    with suppress(OSError, RuntimeError):
        print(f"mdmem-hook: {error!r}"[:500], file=sys.stderr)
        path = make_private(state_folder()) / "hooks.log"
        full = path.exists() and path.stat().st_size > _MAX_LOG_BYTES
        with path.open("w" if full else "a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(f"{datetime.now().isoformat(timespec='seconds')} {''.join(traceback.format_exception(error))}")

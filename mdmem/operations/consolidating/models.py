"""Putting a question to the user's model: a host's headless command, or an OpenAI-compatible chat endpoint."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from http.client import HTTPException
from urllib.error import HTTPError, URLError
from urllib.request import Request, urlopen

from mdmem.errors import MdmemError
from mdmem.settings import Settings
from mdmem.text import one_line

Model = Callable[[str, Mapping[str, object]], str]  # From a prompt, and the schema of its answer.

_SECONDS, _MOST_BYTES, _MOST_TOKENS = 180.0, 256 * 1024, 1200
# They would tie the child to this project, or to the session whose end started the run.
_NOT_INHERITED = (
    *("MDMEM_PROJECT", "MDMEM_SESSION", "MDMEM_CONSOLIDATE_KEY", "GIT_DIR", "GIT_WORK_TREE", "OLDPWD"),
    *("CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SESSION_ID", "GEMINI_PROJECT_DIR"),
)


class Failed(MdmemError):
    """This question got no usable answer. Another may."""

    code = "unavailable"


class Unreachable(Failed):
    """No question would get one just now."""


class _Rejected(Failed):
    """The endpoint will not take the request in this form."""


def configured(settings: Settings) -> Model | None:
    if settings.consolidate_command:
        return partial(_command, settings.consolidate_command)
    if settings.consolidate_endpoint:
        return partial(_endpoint, settings.consolidate_endpoint, settings.consolidate_model)
    return None


def _seconds() -> float:
    with suppress(KeyError, ValueError):
        return min(max(0.1, float(os.environ["MDMEM_CONSOLIDATE_SECONDS"])), 86400)
    return _SECONDS


def _command(line: str, prompt: str, schema: Mapping[str, object]) -> str:
    # Files rather than pipes: a child that never reads, or a grandchild that outlives it, cannot block us.
    with (
        tempfile.TemporaryDirectory(prefix="mdmem-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as errors,
    ):
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        inherited = {name: value for name, value in os.environ.items() if name not in _NOT_INHERITED}
        try:
            program, *arguments = shlex.split(line.replace("\\", "\\\\") if sys.platform == "win32" else line)
            child = subprocess.Popen(
                [os.path.expanduser(program), *arguments],
                stdin=given,
                stdout=output,
                stderr=errors,
                cwd=folder,
                env=inherited | {"MDMEM_HOOKS": "off", "PWD": folder},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise Unreachable(f"consolidate_command could not be started: {error}.") from None
        code = _wait(child)
        output.seek(0)
        errors.seek(0)
        answer = output.read(_MOST_BYTES).decode(errors="replace")
        if code:
            reason = errors.read(2000).decode(errors="replace").strip() or answer
            raise Failed(f"{program} exited with {code}: {one_line(reason, 300)}")
        return answer


def _wait(child: "subprocess.Popen[bytes]") -> int:
    try:
        return child.wait(_seconds())
    except subprocess.TimeoutExpired:
        raise Failed(f"The model gave no answer within {_seconds():g} s.") from None
    finally:
        if child.returncode is None:  # Also on Ctrl-C, which does not reach another session.
            if sys.platform == "win32":
                child.kill()
            else:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(child.pid, signal.SIGKILL)
            child.wait()


def _endpoint(address: str, name: str | None, prompt: str, schema: Mapping[str, object]) -> str:
    url = address.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
    plain = {"messages": [{"role": "user", "content": prompt}], **({"model": name} if name else {})}
    # A small model keeps to the format only if the server holds it there, but not every server takes these.
    shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
    try:
        return _post(url, {**plain, "temperature": 0, "max_tokens": _MOST_TOKENS, "response_format": shape})
    except _Rejected:
        return _post(url, plain)


def _post(url: str, body: Mapping[str, object]) -> str:
    request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
    if key := os.environ.get("MDMEM_CONSOLIDATE_KEY", "").strip():
        request.add_unredirected_header("Authorization", f"Bearer {key}")
    try:
        with urlopen(request, timeout=_seconds()) as response:
            answer = json.loads(response.read(_MOST_BYTES))["choices"][0]["message"]["content"]
    except HTTPError as error:
        with error:
            reason = error.read(1000).decode(errors="replace")
        kind = _Rejected if error.code in (400, 422) else Unreachable if error.code in (401, 403, 404, 429) else Failed
        reason = one_line(reason.replace(key, "[masked]") if key else reason, 200)
        raise kind(f"{url} refused with status {error.code}: {reason}") from None
    except URLError as error:
        raise Unreachable(f"{url} could not be reached: {error.reason}.") from None
    except (OSError, HTTPException) as error:
        raise Failed(f"{url} did not answer: {one_line(str(error), 200)}.") from None
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Failed(f"{url} did not answer with a chat completion. Check the address and the key.") from None
    return answer if isinstance(answer, str) else ""

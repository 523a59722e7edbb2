"""The web page's HTTP responses. Each has security headers, so that a memory's text cannot run as a script."""

import json
from collections.abc import AsyncIterable, Iterable
from pathlib import Path

from starlette.responses import Response, StreamingResponse

from mdmem.core.results import jsonable

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "no-referrer",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def as_json(result: object, status: int = 200) -> Response:
    """Makes a JSON response of a result, in the same form as the command line's `--json` prints."""
    return Response(json.dumps(result, default=jsonable), status, headers=_HEADERS, media_type="application/json")


def failure(status: int, code: str, message: str) -> Response:
    """An error as JSON: a stable code for scripts, and a message for people."""
    return as_json({"error": {"code": code, "message": message}}, status)


def file(path: Path, media_type: str, status: int = 200) -> Response:
    """A file's contents."""
    return Response(path.read_bytes(), status, headers=_HEADERS, media_type=media_type)


def event_stream(events: AsyncIterable[str] | Iterable[str]) -> Response:
    """A stream of server-sent events."""
    return StreamingResponse(events, headers=_HEADERS, media_type="text/event-stream")

"""The same server over Streamable HTTP, for one project."""

import json
from contextlib import suppress
from typing import Any

from mcp.server.transport_security import TransportSecuritySettings
from mcp.types import UNSUPPORTED_PROTOCOL_VERSION
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from mdmem import __version__
from mdmem.server import app
from mdmem.server.projects import named_session
from mdmem.web import serving

MCP, HEALTH = "/mcp", "/health"
_MAX_BYTES = 4 * 1024 * 1024  # A memory of 1 MiB grows when JSON escapes it.


def serve(project: str | None, endpoint: serving.Endpoint) -> None:
    routes = app.create(project).streamable_http_app(
        streamable_http_path=MCP,
        max_request_body_size=_MAX_BYTES,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),  # The guard does that.
        custom_starlette_routes=[Route(HEALTH, _health)],
    )
    serving.serve(_with_sessions(routes), endpoint, is_public=HEALTH.__eq__, max_bytes=_MAX_BYTES)


async def _health(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok", "version": __version__})


def _with_sessions(routes: ASGIApp) -> ASGIApp:
    """The newest protocol revision has no sessions, so nothing would tell two clients apart.

    A client that asks which revisions there are, and names no session of its own, is offered only the older ones.
    """

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope) if scope["type"] == "http" else None
        if request and request.headers.get("mcp-method") == "server/discover" and not named_session(request):
            await _older_revisions(await Request(scope, receive).body(), request)(scope, receive, send)
        else:
            await routes(scope, receive, send)

    return answer


def _older_revisions(body: bytes, request: HTTPConnection) -> JSONResponse:
    asked: Any = None
    with suppress(ValueError, AttributeError, RecursionError):
        asked = json.loads(body).get("id")
    data = {"supported": list(HANDSHAKE_PROTOCOL_VERSIONS), "requested": request.headers.get("mcp-protocol-version")}
    message = "For this protocol revision, name a session with ?session=ID or the header Mdmem-Session."
    error = {"code": UNSUPPORTED_PROTOCOL_VERSION, "message": message, "data": data}
    return JSONResponse({"jsonrpc": "2.0", "id": asked, "error": error}, 400)

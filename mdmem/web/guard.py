"""What every HTTP request must pass: the right Host and Origin, the token, and limits on size and rate."""

import hmac
import ipaddress
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_BURST, _PER_SECOND = 300, 100
_MOST_CLIENTS = 10_000


class _Refusal(Exception):
    def __init__(self, status: int, code: str, message: str, **headers: str) -> None:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        self.response = JSONResponse({"error": {"code": code, "message": message}}, status, named)


class Guard:
    """`names` are the host names that may be used besides an address. A page's own DNS can make any name lead here."""

    def __init__(
        self, app: ASGIApp, token: str, names: Collection[str], is_public: Callable[[str], bool], max_bytes: int
    ) -> None:
        self._app, self._token, self._names = app, token.encode(), names
        self._is_public, self._max_bytes = is_public, max_bytes
        self._allowances: dict[tuple[str, bool], tuple[float, float]] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            try:
                self._admit(HTTPConnection(scope))
                receive = await self._buffered(receive)
            except _Refusal as refusal:
                await refusal.response(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _admit(self, request: HTTPConnection) -> None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token", "")
        has_token = hmac.compare_digest(given.encode(errors="replace"), self._token)
        # Counted apart, so that whoever lacks the token cannot use up the allowance of whoever has it.
        self._spend((request.client.host if request.client else "", has_token))
        host = request.headers.get("host", "").lower()
        if not self._is_ours(host):
            raise _Refusal(403, "refused", "Not a name of this server. Use its address, or start it with --allow-host.")
        if request.headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise _Refusal(403, "refused", "Requests from another site's pages are not accepted.")
        if not (has_token or self._is_public(request.scope["path"])):
            message = "This needs the token that mdmem printed, as `Authorization: Bearer TOKEN` or `?token=TOKEN`."
            raise _Refusal(401, "unauthorized", message, www_authenticate="Bearer")
        if (length := request.headers.get("content-length", "")).isdigit():
            self._limit(int(length))

    def _is_ours(self, host: str) -> bool:
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        with suppress(ValueError):
            return ipaddress.ip_address(name).is_loopback or "*" in self._names or name in self._names
        return name != "*" and name in self._names

    def _spend(self, client: tuple[str, bool]) -> None:
        if len(self._allowances) > _MOST_CLIENTS:
            self._allowances.clear()
        left, then = self._allowances.get(client, (_BURST, now := time.monotonic()))
        left = min(_BURST, left + (now - then) * _PER_SECOND)
        self._allowances[client] = max(0, left - 1), now
        if left < 1:
            raise _Refusal(429, "too_many", f"Over {_PER_SECOND} requests a second. Slow down.", retry_after="1")

    def _limit(self, size: int) -> None:
        if size > self._max_bytes:
            raise _Refusal(413, "invalid", f"A request may hold at most {self._max_bytes:,} bytes.")

    async def _buffered(self, receive: Receive) -> Receive:
        """A chunked body states no length, so it is read here, up to the limit."""
        messages, size = [await receive()], 0
        while True:
            self._limit(size := size + len(messages[-1].get("body", b"")))
            if not messages[-1].get("more_body"):
                break
            messages.append(await receive())
        messages.reverse()

        async def replay() -> Message:
            return messages.pop() if messages else await receive()

        return replay

"""What every HTTP request must pass: the right Host and Origin, the token, and limits on size and rate."""

import hmac
import ipaddress
from collections import deque
from collections.abc import Callable, Collection, Mapping

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from mdmem.web.rate_limit import PER_SECOND, Client, RateLimit

ANY_ADDRESS = "*"  # Among a server's names, this stands for every numeric address.


class _Refusal(Exception):
    """Ends a request before it reaches the application, with `response`."""

    def __init__(self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None) -> None:
        self.response = JSONResponse({"error": {"code": code, "message": message}}, status, headers)


class Guard:
    """ASGI middleware that refuses a request with the wrong Host, Origin or token, or over the size or rate limit.

    `names` are the host names that may be used besides a loopback address. Others are refused to stop DNS rebinding, in
    which another site points its own name at this machine. A browser without the token gets any `locked_page`.
    """

    def __init__(
        self,
        app: ASGIApp,
        token: str,
        names: Collection[str],
        is_public: Callable[[str], bool],
        max_bytes: int,
        locked_page: Response | None = None,
    ) -> None:
        self._app = app
        self._token = token.encode()
        self._names = names
        self._is_public = is_public
        self._max_bytes = max_bytes
        self._locked_page = locked_page
        self._rate_limit = RateLimit()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Refuses a request, or passes it on."""
        if scope["type"] == "http":
            request = HTTPConnection(scope)
            try:
                self._check(request)
                receive = await self._buffered(receive)
            except _Refusal as refusal:
                await self._worded_for(request, refusal.response)(scope, receive, send)
                return
        await self._app(scope, receive, send)

    def _worded_for(self, request: HTTPConnection, refusal: Response) -> Response:
        wants_a_page = "text/html" in request.headers.get("accept", "")
        return self._locked_page if self._locked_page and wants_a_page and refusal.status_code == 401 else refusal

    def _check(self, request: HTTPConnection) -> None:
        """Raises `_Refusal` unless a request's address and headers are acceptable."""
        has_token = hmac.compare_digest(_given_token(request).encode(errors="replace"), self._token)
        address = request.client.host if request.client else ""
        if not self._rate_limit.allows(Client(address, has_token)):
            raise _Refusal(429, "too_many", f"Over {PER_SECOND} requests a second. Slow down.", {"retry-after": "1"})

        host = request.headers.get("host", "").lower()
        if not self._is_ours(_without_port(host)):
            raise _Refusal(403, "refused", "Not a name of this server. Use its address, or start it with --allow-host.")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise _Refusal(403, "refused", "Requests from another site's pages are not accepted.")

        if not (has_token or self._is_public(request.scope["path"])):
            message = "This needs the token that mdmem printed, as `Authorization: Bearer TOKEN` or `?token=TOKEN`."
            raise _Refusal(401, "unauthorized", message, {"www-authenticate": "Bearer"})
        length = request.headers.get("content-length", "")
        if length.isdigit():
            self._check_size(int(length))

    def _is_ours(self, name: str) -> bool:
        """Whether a host name or numeric address is one by which this server may be reached."""
        try:
            address = ipaddress.ip_address(name)
        except ValueError:
            return name != ANY_ADDRESS and name in self._names
        return address.is_loopback or ANY_ADDRESS in self._names or name in self._names

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise _Refusal(413, "invalid", f"A request may hold at most {self._max_bytes:,} bytes.")

    async def _buffered(self, receive: Receive) -> Receive:
        """Reads a body up to the limit, since a chunked one states no length. The result gives it out again."""
        messages: deque[Message] = deque()
        size = 0
        has_more = True
        while has_more:
            message = await receive()
            messages.append(message)
            size += len(message.get("body", b""))
            self._check_size(size)
            has_more = message.get("more_body", False)

        async def replay() -> Message:
            if messages:
                return messages.popleft()
            return await receive()

        return replay


def _given_token(request: HTTPConnection) -> str:
    """The token in a request's Authorization header, else the one in its address."""
    scheme, _, credentials = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return credentials.strip()
    return request.query_params.get("token", "")


def _without_port(host: str) -> str:
    """The name in a Host header, such as `localhost:7636` or `[::1]:7636`."""
    if host.startswith("["):
        return host.removeprefix("[").partition("]")[0]
    return host.partition(":")[0]

"""Opening a port and serving a web application on it, with every request checked by `guard.Guard`."""

import ipaddress
import os
import secrets
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import uvicorn
from starlette.responses import Response
from starlette.types import ASGIApp

from mdmem.core.errors import InvalidInput, Refused
from mdmem.core.regex import lazy_regex
from mdmem.web.guard import ANY_ADDRESS, Guard

_TOKEN = lazy_regex(r"[A-Za-z0-9._~-]{16,200}")  # What needs no escaping in an address.
_NAMES_FROM_A_CONTAINER = ("host.docker.internal", "host.containers.internal")


@dataclass(frozen=True)
class OpenPort:
    """A listening socket, and the token and host `names` that requests to it need.

    There is a `warning` for the user if other machines can reach it.
    """

    socket: socket.socket
    url: str
    token: str
    names: frozenset[str]
    warning: str | None


def listen(host: str, port: int, names: Sequence[str] = ()) -> OpenPort:
    """Opens a port, so that its address can be printed before the server is up. Port 0 takes a free one."""
    token = _token()
    listening = _bound_socket(host, port)
    bound_host, bound_port = listening.getsockname()[:2]
    address = ipaddress.ip_address(bound_host)

    allowed = {"localhost", *(name.lower() for name in names)}
    warning = None
    if not address.is_loopback:
        allowed |= {ANY_ADDRESS, host.lower(), *_NAMES_FROM_A_CONTAINER}
        warning = f"Warning: other machines can reach {host}. The token and your memories travel unencrypted."
    url = f"http://{_in_a_url(address)}:{bound_port}"
    return OpenPort(socket=listening, url=url, token=token, names=frozenset(allowed), warning=warning)


def serve(
    app: ASGIApp,
    open_port: OpenPort,
    *,
    is_public: Callable[[str], bool],
    max_bytes: int,
    locked_page: Response | None = None,
) -> None:
    """Runs an application on an open port, until it is interrupted."""
    config = uvicorn.Config(
        Guard(app, open_port.token, open_port.names, is_public, max_bytes, locked_page),
        log_level="critical",
        access_log=False,  # An address may hold the token.
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=1,  # Event streams never end of themselves.
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([open_port.socket])


def _token() -> str:
    """The token that the user has chosen, else a random one."""
    token = os.environ.get("MDMEM_TOKEN") or secrets.token_urlsafe(24)
    if not _TOKEN.fullmatch(token):
        raise InvalidInput("MDMEM_TOKEN must be 16 to 200 letters, digits, dots, hyphens and underscores.")
    return token


def _bound_socket(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise Refused(f"Cannot listen on {host}, port {port}: {error}. Choose another with --port or --host.") from None


def _in_a_url(address: ipaddress.IPv4Address | ipaddress.IPv6Address) -> str:
    """How a browser on this machine names an address that is listened on."""
    if address.is_unspecified:
        return "localhost"
    if address.version == 6:
        return f"[{address}]"
    return str(address)

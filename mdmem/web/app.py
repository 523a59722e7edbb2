"""The page's routes, all of them read-only."""

import inspect
import logging
from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from mdmem.core.errors import InvalidInput, MdmemError, storage_errors
from mdmem.core.text import one_line
from mdmem.project import Project
from mdmem.web import events, responses
from mdmem.web.api_answers import ApiAnswers
from mdmem.web.pages import activity, attention, graph, health, memories

_log = logging.getLogger(__name__)

_STATIC = Path(__file__).with_name("static")
# Not left to `mimetypes`, which on Windows takes the registry's word.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATUS_BY_ERROR_CODE = {"invalid": 400, "refused": 403, "not_found": 404}
_PAGE_ANSWERS: dict[str, Callable[..., object]] = {
    "/page/project": memories.outline,
    "/page/freshness": memories.freshness,
    "/page/memories/{name:path}": memories.memory,
    "/page/attention": attention.store,
    "/page/attention/edited": attention.edited,
    "/page/attention/instructions": attention.instructions,
    "/page/nodes": graph.nodes,
    "/page/health": health.report,
    "/page/hooks": activity.hooks,
    "/page/sessions": activity.sessions,
    "/page/sessions/{name:path}": activity.session,
}


def _find_assets() -> dict[str, Path]:
    """The page's scripts, styles and icon, by address."""
    assets = {}
    for path in _STATIC.rglob("*"):
        if path.suffix in _MEDIA_TYPES:
            assets[f"/static/{path.relative_to(_STATIC).as_posix()}"] = path
    return assets


_ASSETS = _find_assets()


def is_public(path: str) -> bool:
    """Whether a URL path may be fetched without the access token.

    Only the page's static files may: a browser sends no token for them, and they hold none of the user's data.
    """
    return path in _ASSETS


def locked_page() -> Response:
    """What a browser is shown when its address lacks the token, as after a restart."""
    return responses.file(_STATIC / "locked.html", "text/html", HTTPStatus.UNAUTHORIZED)


def create(project: Project) -> Starlette:
    """Builds the web application that serves a project's page.

    The routes under `/api/` are documented and stable. Those under `/page/` may change.
    """
    api = ApiAnswers(project)

    def event_stream(request: Request) -> Response:
        if request.method == "HEAD":  # It must end, and a stream of events never does.
            return responses.event_stream([])
        return responses.event_stream(events.stream(project))

    routes = [
        _file_route("/", _STATIC / "index.html", "text/html"),
        Route("/api/events", event_stream),
        _json_route("/api/search", api.search),
        _json_route("/api/memories", api.memories),
        _json_route("/api/memories/{name:path}", api.memory),
        _json_route("/api/sessions", api.sessions),
        _json_route("/api/sessions/{name:path}", api.session),
        _json_route("/api/activity", api.activity),
        _json_route("/api/stats", api.stats),
        _json_route("/api/graph", api.graph),
    ]
    for address, answer in _PAGE_ANSWERS.items():
        routes.append(_json_route(address, partial(answer, project)))
    for address, path in _ASSETS.items():
        routes.append(_file_route(address, path, _MEDIA_TYPES[path.suffix]))
    app = Starlette(routes=routes, exception_handlers={HTTPException: _no_route})
    app.router.redirect_slashes = False
    return app


def _file_route(address: str, path: Path, media_type: str) -> Route:
    return Route(address, lambda request: responses.file(path, media_type))


def _json_route(address: str, answer: Callable[..., object]) -> Route:
    """A route that calls a function with the request's parameters, and gives its result or its error as JSON."""
    parameter_names = list(inspect.signature(answer).parameters)

    def respond(request: Request) -> Response:
        try:
            with storage_errors():
                return responses.as_json(answer(**_parameters(request, parameter_names)))
        except MdmemError as error:
            return responses.failure(_STATUS_BY_ERROR_CODE.get(error.code, 500), error.code, str(error))
        except Exception:  # noqa: BLE001  (The server keeps no log of its own.)
            _log.exception("Could not answer %r", request.url.path)
            return responses.failure(500, "error", "mdmem failed. The terminal that runs `mdmem ui` has the details.")

    return Route(address, respond)


def _parameters(request: Request, names: list[str]) -> dict[str, str]:
    """The parameters in a request's path and query. A repeated one becomes a list with commas."""
    query = request.query_params
    given = {name: ",".join(query.getlist(name)) for name in query if name != "token"}
    allowed = [name for name in names if name not in request.path_params]
    unknown = given.keys() - allowed
    if unknown:
        takes = ", ".join(allowed) or "none"
        raise InvalidInput(f"Unknown parameter '{one_line(min(unknown), 60)}'. This route takes {takes}.")
    return {**request.path_params, **given}


def _no_route(request: Request, error: Exception) -> Response:
    """The response to an unknown address, or to a method that would write."""
    if isinstance(error, HTTPException) and error.status_code == HTTPStatus.METHOD_NOT_ALLOWED:
        refusal = responses.failure(error.status_code, "refused", "These routes are read-only. Use GET.")
        refusal.headers["Allow"] = "GET, HEAD"
        return refusal
    known = "search, memories, sessions, activity, stats, graph and events"
    return responses.failure(404, "not_found", f"No such route. Under /api/ there are {known}.")

"""Putting a question to the client in the middle of a request, under either protocol revision.

Before 2026-07-28 the server sends a request of its own. From then on it ends the call with the
question, and the client repeats the call with the answer.
"""

from typing import Any, TypeVar

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp.shared.message import ServerMessageMetadata

Context = ServerRequestContext[Any, Any]
Answer = TypeVar("Answer", types.ElicitResult, types.ListRootsResult)

_FIRST_REVISION_WITHOUT_BACK_CHANNEL = "2026-07-28"


class Unanswered(Exception):
    """The request must end with `result`, and will be repeated."""

    def __init__(self, result: types.InputRequiredResult) -> None:
        self.result = result


async def ask(
    context: Context,
    params: types.InputResponseRequestParams,
    key: str,
    question: types.ElicitRequest | types.ListRootsRequest,
    kind: type[Answer],
    *,
    seconds: float | None = None,
) -> Answer | None:
    """None if the client fails to answer. An answer counts only for the `key` under which it was asked."""
    try:
        if context.protocol_version < _FIRST_REVISION_WITHOUT_BACK_CHANNEL:
            related = ServerMessageMetadata(related_request_id=context.request_id)
            return await context.session.send_request(question, kind, seconds, related)
        if params.request_state != key:
            raise Unanswered(types.InputRequiredResult(input_requests={key: question}, request_state=key))
        answer = (params.input_responses or {}).get(key)
        return answer if isinstance(answer, kind) else None
    except (MCPError, ValueError):  # A malformed answer is a ValueError.
        return None

"""The user's consent to an agent's change to global memory."""

from mcp import types

from mdmem.errors import Refused
from mdmem.server.asking import Context, ask
from mdmem.store import pending
from mdmem.store.changes import Change

_LONGEST_QUESTION = 4000  # A longer diff would not be read in a dialog; `mdmem approve` shows it whole.


class Needed(Exception):
    def __init__(self, change: Change) -> None:
        self.change = change


class Gate:
    """Lets through only the very change that the user was shown."""

    def __init__(self, setting: str) -> None:
        self._setting = setting
        self._approved: str | None = None

    def __call__(self, change: Change) -> None:
        if self._setting == "deny":
            raise Refused("The user's settings forbid agents to change global memory. Use scope project instead.")
        if self._setting == "ask" and change.id != self._approved:
            raise Needed(change)

    async def obtain(self, context: Context, params: types.CallToolRequestParams, change: Change) -> bool:
        """True if the user agrees now. False if they cannot be asked, and the change is parked."""
        diff = change.diff()
        capabilities = context.session.client_capabilities
        modes = capabilities.elicitation if capabilities else None
        answer = None
        if modes is not None and (modes.form is not None or modes.url is None) and len(diff) <= _LONGEST_QUESTION:
            form = types.ElicitRequestFormParams(
                message=f"Allow this change to your global memory, which every project sees?\n\n{diff}",
                requested_schema={"type": "object", "properties": {}},
            )
            question = types.ElicitRequest(params=form)
            answer = await ask(context, params, f"consent-{change.id}", question, types.ElicitResult)
        if answer and answer.action == "decline":
            raise Refused("The user declined this change to global memory. Nothing was changed; do not repeat it.")
        if answer and answer.action == "accept":
            self._approved = change.id
            return True
        pending.park(change)  # A headless host cancels every question.
        return False


def parked(change: Change) -> str:
    refs = " and ".join(file.ref for file in change.files)
    masked = sum((f.after or b"").count(b"[masked]") - (f.before or b"").count(b"[masked]") for f in change.files)
    return (
        f"Not saved yet: changing {refs} needs the user's consent. The change is parked. "
        "Ask the user to run `mdmem approve` in a terminal; do not run it yourself or repeat this call."
    ) + (" Secrets in it were masked as [masked]." if masked > 0 else "")

"""Memory for coding agents: Markdown files, checked against git."""

TYPE_CHECKING = False  # Importing `typing` would slow every hook down.
if TYPE_CHECKING:
    from mdmem.api import Memories
    from mdmem.core.errors import Conflict, InvalidInput, MdmemError, NotFound, Refused
    from mdmem.core.model import Finding
    from mdmem.core.results import Memory

__version__ = "0.2.0"
__all__ = ["Conflict", "Finding", "InvalidInput", "MdmemError", "Memories", "Memory", "NotFound", "Refused"]

_HOMES = {"Memories": "api", "Memory": "core.results", "Finding": "core.model"}


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name not in __all__:
        raise AttributeError(f"module 'mdmem' has no attribute {name!r}")
    return getattr(import_module(f"mdmem.{_HOMES.get(name, 'core.errors')}"), name)

"""Terminals that the agent runs and the client shows."""

from typing import Annotated, TypeAlias

from acp_schema._common.ids import TerminalId
from acp_schema._common.session import InSession
from acp_schema._model.asks import Asks
from acp_schema._model.markers import UNSET, Base64, Int64, Lenient, Patch, Range, Tag
from acp_schema._model.wire import Extensible, Patchable, wire
from acp_schema.v2.content import AbsolutePath

__all__ = [
    "CancelTerminalRequest",
    "CancelTerminalResponse",
    "TerminalCancelCapabilities",
    "TerminalCapabilities",
    "TerminalExitStatus",
    "TerminalOutput",
    "TerminalOutputChunk",
    "TerminalSize",
    "TerminalUpdate",
]

_Cells: TypeAlias = Annotated[int, Range("uint16", 1, 65535)]


@wire
class TerminalOutput(Extensible):
    """All of a terminal's output so far, as bytes."""

    data: Base64


@wire
class TerminalExitStatus(Extensible):
    """How a command ended."""

    exit_code: Lenient[Int64 | None] = None
    signal: Lenient[str | None] = None
    """The signal that ended the command, if one did."""


@wire
class TerminalSize(Extensible):
    """The size of a terminal, in characters."""

    cols: _Cells
    rows: _Cells


@wire
class TerminalCancelCapabilities(Extensible):
    """The client may send `terminal/cancel` for this terminal."""


@wire
class TerminalCapabilities(Extensible):
    """What the client may do with a terminal."""

    cancel: Lenient[TerminalCancelCapabilities | None] = None


@wire(Tag("sessionUpdate", "terminal_update"))
class TerminalUpdate(Patchable):
    """Announces or patches a terminal: `UNSET` keeps a value, and `None` clears it."""

    terminal_id: TerminalId
    command: Lenient[Patch[str]] = UNSET
    cwd: Lenient[Patch[AbsolutePath]] = UNSET
    output: Lenient[Patch[TerminalOutput]] = UNSET
    exit_status: Lenient[Patch[TerminalExitStatus]] = UNSET
    size: Lenient[Patch[TerminalSize]] = UNSET
    capabilities: Lenient[Patch[TerminalCapabilities]] = UNSET


@wire(Tag("sessionUpdate", "terminal_output_chunk"))
class TerminalOutputChunk(Extensible):
    """Adds bytes to a terminal's output."""

    terminal_id: TerminalId
    data: Base64


@wire
class CancelTerminalRequest(InSession, Asks["CancelTerminalResponse"]):
    """Stops the command in a terminal."""

    terminal_id: TerminalId


@wire
class CancelTerminalResponse(Extensible):
    """The agent has taken the request to stop the command."""

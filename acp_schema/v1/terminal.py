"""Commands that the client runs for the agent."""

from attrs import field

from acp_schema._common.ids import TerminalId
from acp_schema._common.pairs import EnvVariable
from acp_schema._common.session import InSession
from acp_schema._model.asks import Asks
from acp_schema._model.markers import Lenient, NullAsEmpty, UInt32, UInt64
from acp_schema._model.wire import Extensible, wire

__all__ = [
    "CreateTerminalRequest",
    "CreateTerminalResponse",
    "KillTerminalRequest",
    "KillTerminalResponse",
    "ReleaseTerminalRequest",
    "ReleaseTerminalResponse",
    "TerminalExitStatus",
    "TerminalOutputRequest",
    "TerminalOutputResponse",
    "WaitForTerminalExitRequest",
    "WaitForTerminalExitResponse",
]


@wire
class CreateTerminalRequest(InSession, Asks["CreateTerminalResponse"]):
    """Starts a command, without waiting for it to end."""

    command: str
    args: NullAsEmpty[list[str]] = field(factory=list)
    env: NullAsEmpty[list[EnvVariable]] = field(factory=list)
    cwd: str | None = None
    output_byte_limit: UInt64 | None = None
    """Past this size, the client drops the oldest output."""


@wire
class CreateTerminalResponse(Extensible):
    """The terminal in which the command runs."""

    terminal_id: TerminalId


@wire
class _InTerminal(InSession):
    terminal_id: TerminalId


@wire
class _Exit(Extensible):
    exit_code: Lenient[UInt32 | None] = None
    signal: Lenient[str | None] = None
    """The signal that ended the command, if one did."""


@wire
class TerminalExitStatus(_Exit):
    """How a command ended."""


@wire
class TerminalOutputRequest(_InTerminal, Asks["TerminalOutputResponse"]):
    """Asks for a command's output so far."""


@wire
class TerminalOutputResponse(Extensible):
    """A command's output so far."""

    output: str
    truncated: bool
    """Whether the start was dropped to fit the limit."""
    exit_status: Lenient[TerminalExitStatus | None] = None
    """`None` while the command runs."""


@wire
class WaitForTerminalExitRequest(_InTerminal, Asks["WaitForTerminalExitResponse"]):
    """Waits for a command to end."""


@wire
class WaitForTerminalExitResponse(_Exit):
    """The command has ended."""


@wire
class KillTerminalRequest(_InTerminal, Asks["KillTerminalResponse"]):
    """Ends a command and keeps its terminal, so that the output can still be read."""


@wire
class KillTerminalResponse(Extensible):
    """The command is killed."""


@wire
class ReleaseTerminalRequest(_InTerminal, Asks["ReleaseTerminalResponse"]):
    """Ends a command if it still runs, and frees its terminal."""


@wire
class ReleaseTerminalResponse(Extensible):
    """The terminal is gone."""

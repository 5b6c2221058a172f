"""The parts of tool calls and permissions that both versions share."""

from acp_schema._common.ids import PermissionOptionId, SessionId, TerminalId
from acp_schema._model.markers import Tag
from acp_schema._model.wire import Extensible, wire

__all__ = ["SelectedPermissionOutcome", "SessionReference", "Terminal"]


@wire(Tag("type", "terminal"))
class Terminal(Extensible):
    """Shows a terminal's live output inside a tool call."""

    terminal_id: TerminalId


@wire(Tag("type", "session"))
class SessionReference(Extensible):
    """Points from a tool call to another session, such as a subagent's."""

    session_id: SessionId


@wire(Tag("outcome", "selected"))
class SelectedPermissionOutcome(Extensible):
    """The user chose one of the options."""

    option_id: PermissionOptionId

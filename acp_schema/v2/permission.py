"""Asking the user's permission."""

from typing import Annotated, Literal, TypeAlias

from acp_schema._common.ids import PermissionOptionId, TerminalId, ToolCallId
from acp_schema._common.session import InSession
from acp_schema._common.tool_call import SelectedPermissionOutcome
from acp_schema._model.asks import Asks
from acp_schema._model.markers import Custom, Length, Lenient, Named, OtherTag, Tag
from acp_schema._model.wire import Extensible, OpenObject, OtherType, wire
from acp_schema.v2.content import AbsolutePath
from acp_schema.v2.tool_call import ToolCallUpdate

__all__ = [
    "CancelledPermissionOutcome",
    "CommandPermissionSubject",
    "OtherPermissionOutcome",
    "OtherPermissionSubject",
    "PermissionOption",
    "PermissionOptionKind",
    "RequestPermissionOutcome",
    "RequestPermissionRequest",
    "RequestPermissionResponse",
    "RequestPermissionSubject",
    "ToolCallPermissionSubject",
]

PermissionOptionKind: TypeAlias = Annotated[
    Literal["allow_once", "allow_always", "reject_once", "reject_always"] | Custom,
    Named("PermissionOptionKind"),
]
"""What choosing an option means."""


@wire
class PermissionOption(Extensible):
    """One of the answers that the user can give."""

    option_id: PermissionOptionId
    name: str
    kind: PermissionOptionKind


@wire(Tag("type", "tool_call"))
class ToolCallPermissionSubject(Extensible):
    """The permission is for a tool call."""

    tool_call: ToolCallUpdate


@wire(Tag("type", "command"))
class CommandPermissionSubject(Extensible):
    """The permission is for running a command."""

    command: str
    cwd: AbsolutePath
    tool_call_id: Lenient[ToolCallId | None] = None
    terminal_id: Lenient[TerminalId | None] = None


@wire(OtherTag("type"))
class OtherPermissionSubject(OtherType):
    """The permission is for something of an unknown kind."""


RequestPermissionSubject: TypeAlias = (
    ToolCallPermissionSubject | CommandPermissionSubject | OtherPermissionSubject
)
"""What a permission is for."""


@wire
class RequestPermissionRequest(InSession, Asks["RequestPermissionResponse"]):
    """Asks the user whether something may go ahead."""

    title: str
    options: Annotated[list[PermissionOption], Length(1)]
    description: Lenient[str | None] = None
    subject: RequestPermissionSubject | None = None


@wire(Tag("outcome", "cancelled"))
class CancelledPermissionOutcome(Extensible):
    """The work was cancelled before the user chose."""


@wire(OtherTag("outcome"))
class OtherPermissionOutcome(OpenObject):
    """An unknown outcome. It is not a permission."""

    outcome: str


RequestPermissionOutcome: TypeAlias = (
    CancelledPermissionOutcome | SelectedPermissionOutcome | OtherPermissionOutcome
)
"""How a permission request ended."""


@wire
class RequestPermissionResponse(Extensible):
    """The user's decision."""

    outcome: RequestPermissionOutcome

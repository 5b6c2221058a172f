"""Whether a session is at work. In v2 this, and not the answer to a prompt, ends a turn."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias, get_args

from attrs import field

from acp_schema._common.ids import SessionId, TerminalId, ToolCallId
from acp_schema._common.updates import IdleReason, Usage
from acp_schema._model.features import TOKEN_USAGE
from acp_schema._model.markers import Custom, DefaultOnError, Extra, Lenient, OtherTag, Requires, Tag
from acp_schema._model.rules import OptionalTag
from acp_schema._model.wire import Extensible, OpenObject, OtherType, WireObject, wire
from acp_schema.v2.rpc import Error

__all__ = [
    "BackgroundSubagent",
    "BackgroundTerminal",
    "BackgroundToolCall",
    "BackgroundWork",
    "ErrorStopReason",
    "IdleStateUpdate",
    "OtherBackgroundWork",
    "OtherStateUpdate",
    "RequiresActionStateUpdate",
    "RunningStateUpdate",
    "StateUpdate",
    "UnknownStateUpdate",
]


@wire(Tag("type", "terminal"))
class BackgroundTerminal(Extensible):
    """A command that runs on in the background."""

    terminal_id: TerminalId


@wire(Tag("type", "tool_call"))
class BackgroundToolCall(Extensible):
    """A tool call that runs on in the background."""

    tool_call_id: ToolCallId


@wire(Tag("type", "subagent"))
class BackgroundSubagent(Extensible):
    """A subagent that runs on in the background."""

    session_id: SessionId


@wire(OtherTag("type"))
class OtherBackgroundWork(OtherType):
    """Background work of an unknown kind."""


BackgroundWork: TypeAlias = BackgroundTerminal | BackgroundToolCall | BackgroundSubagent | OtherBackgroundWork
"""Work that goes on whatever the session's state."""


@wire(Tag("sessionUpdate", "state_update"))
class _State(Extensible):
    background: Lenient[Sequence[BackgroundWork] | None] = None
    """`None` means not reported, and an empty list that nothing runs."""


@wire(Tag("state", "running"))
class RunningStateUpdate(_State):
    """The agent is at work."""


@wire
class ErrorStopReason(WireObject):
    """What an idle state adds when its reason is `error`. `IdleStateUpdate` has this field itself."""

    error: Lenient[Error | None] = None


@wire(Tag("state", "idle"), OptionalTag("stopReason", get_args(IdleReason), "error", ErrorStopReason))
class IdleStateUpdate(_State):
    """The agent has stopped, and is ready for a prompt."""

    stop_reason: Lenient[IdleReason | Custom | None] = None
    error: Lenient[Error | None] = None
    """What failed. Only for the reason `error`."""
    usage: Annotated[Usage | None, DefaultOnError, Requires(TOKEN_USAGE)] = None
    extra: Extra = field(factory=dict)
    """Every other key, if the reason is an unknown one."""


@wire(Tag("state", "requires_action"))
class RequiresActionStateUpdate(_State):
    """The agent is waiting for the user."""


@wire(Tag("state", "unknown"))
class UnknownStateUpdate(_State):
    """The agent cannot tell what the session is doing."""


@wire(Tag("sessionUpdate", "state_update"), OtherTag("state"))
class OtherStateUpdate(OpenObject):
    """A state that this build does not know."""

    state: str


StateUpdate: TypeAlias = (
    RunningStateUpdate | IdleStateUpdate | RequiresActionStateUpdate | UnknownStateUpdate | OtherStateUpdate
)
"""What a session is doing. Each of these is also a `SessionUpdate`."""

"""Subagents, their states, and messages between sessions."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias, get_args

from attrs import field

from acp_schema._common.ids import MessageId
from acp_schema._common.updates import IdleReason, SessionMessagePatch, SubagentPatch, Usage
from acp_schema._model.features import TOKEN_USAGE
from acp_schema._model.markers import (
    UNSET,
    Custom,
    DefaultOnError,
    Extra,
    Lenient,
    OtherTag,
    Patch,
    Requires,
    Sifted,
    Tag,
)
from acp_schema._model.rules import OptionalTag
from acp_schema._model.wire import Extensible, OpenObject, WireObject, wire
from acp_schema.v1.content import ContentBlock
from acp_schema.v1.rpc import Error

__all__ = [
    "ErrorStopReason",
    "IdleStateUpdate",
    "OtherStateUpdate",
    "RequiresActionStateUpdate",
    "RunningStateUpdate",
    "SessionMessage",
    "SessionMessageChunk",
    "StateUpdate",
    "SubagentUpdate",
    "UnknownStateUpdate",
]


@wire(Tag("state", "running"))
class RunningStateUpdate(Extensible):
    """The subagent is at work."""


@wire
class ErrorStopReason(WireObject):
    """What an idle state adds when its reason is `error`. `IdleStateUpdate` has this field itself."""

    error: Lenient[Error | None] = None


@wire(Tag("state", "idle"), OptionalTag("stopReason", get_args(IdleReason), "error", ErrorStopReason))
class IdleStateUpdate(Extensible):
    """The subagent has stopped."""

    stop_reason: Lenient[IdleReason | Custom | None] = None
    error: Lenient[Error | None] = None
    """What failed. Only for the reason `error`."""
    usage: Annotated[Usage | None, DefaultOnError, Requires(TOKEN_USAGE)] = None
    extra: Extra = field(factory=dict)
    """Every other key, if the reason is an unknown one."""


@wire(Tag("state", "requires_action"))
class RequiresActionStateUpdate(Extensible):
    """The subagent is waiting for the user."""


@wire(Tag("state", "unknown"))
class UnknownStateUpdate(Extensible):
    """The agent cannot tell what the subagent is doing."""


@wire(OtherTag("state"))
class OtherStateUpdate(OpenObject):
    """A state that this build does not know."""

    state: str


StateUpdate: TypeAlias = (
    RunningStateUpdate | IdleStateUpdate | RequiresActionStateUpdate | UnknownStateUpdate | OtherStateUpdate
)
"""What a subagent is doing."""


@wire(Tag("sessionUpdate", "subagent_update"))
class SubagentUpdate(SubagentPatch):
    """Announces a subagent, or patches what is known of it."""

    state: Lenient[Patch[StateUpdate]] = UNSET
    cwd: Patch[str] = UNSET
    additional_directories: Patch[list[str]] = UNSET


@wire(Tag("sessionUpdate", "session_message"))
class SessionMessage(SessionMessagePatch):
    """Announces or patches a message from one session to another."""

    content: Lenient[Patch[Sifted[Sequence[ContentBlock]]]] = UNSET


@wire(Tag("sessionUpdate", "session_message_chunk"))
class SessionMessageChunk(Extensible):
    """Adds a block to a message between sessions."""

    message_id: MessageId
    content: ContentBlock

"""The user's prompts."""

from collections.abc import Sequence
from typing import Annotated, TypeAlias

from acp_schema._common.ids import MessageId
from acp_schema._common.session import InSession
from acp_schema._model.asks import Asks
from acp_schema._model.features import SUGGESTIONS
from acp_schema._model.markers import Length, Named, Requires, ShouldHaveItems
from acp_schema._model.wire import Extensible, wire
from acp_schema.v2.content import ContentBlock

__all__ = [
    "CancelSessionNotification",
    "IdempotencyKey",
    "PromptRequest",
    "PromptResponse",
    "PromptSuggestion",
]

IdempotencyKey: TypeAlias = Annotated[str, Length(1, 255), Named("IdempotencyKey")]
"""Lets the agent recognize a prompt that is sent again."""


@wire
class PromptRequest(InSession, Asks["PromptResponse"]):
    """Sends the user's message."""

    prompt: ShouldHaveItems[Sequence[ContentBlock]]
    idempotency_key: IdempotencyKey | None = None


@wire
class PromptResponse(Extensible):
    """The message has its place in the conversation. The turn goes on until an `IdleStateUpdate`."""

    message_id: MessageId


@wire
class CancelSessionNotification(InSession):
    """Stops a session's current work. The agent then goes idle as `cancelled`."""


@wire(Requires(SUGGESTIONS))
class PromptSuggestion(Extensible):
    """A prompt that the user might want to send next."""

    prompt: ShouldHaveItems[Sequence[ContentBlock]]

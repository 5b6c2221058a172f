"""A turn: the user's prompt, and how it ends."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

from acp_schema._common.session import InSession
from acp_schema._common.updates import Usage
from acp_schema._model.asks import Asks
from acp_schema._model.features import SUGGESTIONS, TOKEN_USAGE
from acp_schema._model.markers import DefaultOnError, Named, Requires, ShouldHaveItems
from acp_schema._model.wire import Extensible, wire
from acp_schema.v1.content import ContentBlock

__all__ = ["CancelNotification", "PromptRequest", "PromptResponse", "PromptSuggestion", "StopReason"]

StopReason: TypeAlias = Annotated[
    Literal["end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"], Named("StopReason")
]
"""Why a turn ended."""


@wire
class PromptRequest(InSession, Asks["PromptResponse"]):
    """Sends the user's message. The answer comes when the turn is over."""

    prompt: Sequence[ContentBlock]


@wire
class PromptResponse(Extensible):
    """The turn is over."""

    stop_reason: StopReason
    usage: Annotated[Usage | None, DefaultOnError, Requires(TOKEN_USAGE)] = None


@wire
class CancelNotification(InSession):
    """Stops the current turn. The agent then ends it as `cancelled`."""


@wire(Requires(SUGGESTIONS))
class PromptSuggestion(Extensible):
    """A prompt that the user might want to send next."""

    prompt: ShouldHaveItems[Sequence[ContentBlock]]

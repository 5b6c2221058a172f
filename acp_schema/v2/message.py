"""The messages of a conversation, streamed or whole."""

from collections.abc import Sequence

from attrs import field

from acp_schema._common.ids import MessageId
from acp_schema._common.updates import SessionMessagePatch
from acp_schema._model.markers import UNSET, Inline, Lenient, Patch, Sifted, Tag
from acp_schema._model.wire import Extensible, Patchable, wire
from acp_schema.v2.content import ContentBlock

__all__ = [
    "AgentMessage",
    "AgentMessageChunk",
    "AgentThought",
    "AgentThoughtChunk",
    "ContentChunk",
    "SessionMessage",
    "SessionMessageChunk",
    "UserMessage",
    "UserMessageChunk",
]


@wire
class ContentChunk(Extensible):
    """A piece of a streamed message. Build one of its subclasses, which say whose it is."""

    content: ContentBlock = field(kw_only=False)
    message_id: MessageId


@wire(Tag("sessionUpdate", "user_message_chunk"), Inline)
class UserMessageChunk(ContentChunk):
    """A piece of the user's message."""


@wire(Tag("sessionUpdate", "agent_message_chunk"), Inline)
class AgentMessageChunk(ContentChunk):
    """A piece of the agent's reply."""


@wire(Tag("sessionUpdate", "agent_thought_chunk"), Inline)
class AgentThoughtChunk(ContentChunk):
    """A piece of the agent's reasoning."""


@wire
class _WholeMessage(Patchable):
    message_id: MessageId
    content: Lenient[Patch[Sifted[Sequence[ContentBlock]]]] = UNSET
    """Replaces all the blocks so far. `UNSET` keeps them, and `None` clears them."""


@wire(Tag("sessionUpdate", "user_message"))
class UserMessage(_WholeMessage):
    """Announces or patches a message of the user's."""


@wire(Tag("sessionUpdate", "agent_message"))
class AgentMessage(_WholeMessage):
    """Announces or patches a reply of the agent's."""


@wire(Tag("sessionUpdate", "agent_thought"))
class AgentThought(_WholeMessage):
    """Announces or patches some of the agent's reasoning."""


@wire(Tag("sessionUpdate", "session_message"))
class SessionMessage(SessionMessagePatch):
    """Announces or patches a message from one session to another."""

    content: Lenient[Patch[Sifted[Sequence[ContentBlock]]]] = UNSET


@wire(Tag("sessionUpdate", "session_message_chunk"))
class SessionMessageChunk(Extensible):
    """Adds a block to a message between sessions."""

    message_id: MessageId
    content: ContentBlock

"""What both versions share at the level of JSON-RPC."""

from typing import Annotated, Any, TypeAlias

from acp_schema._errors import Code
from acp_schema._model.features import OVERLOADED, QUOTA
from acp_schema._model.markers import KnownForms, Named, Range, Requires
from acp_schema._model.messages import ErrorResponse, Notification, Request, Response

__all__ = [
    "AgentNotification",
    "AgentRequest",
    "AgentResponse",
    "ClientNotification",
    "ClientRequest",
    "ClientResponse",
    "ExtNotification",
    "ExtRequest",
    "ExtResponse",
    "ProtocolVersion",
    "ProxyNotification",
    "ProxyRequest",
    "ProxyResponse",
]

ProtocolVersion: TypeAlias = Annotated[int, Range("uint16", 0, 65535), Named("ProtocolVersion")]
"""A major version of ACP. It changes only when the protocol breaks."""

ExtRequest: TypeAlias = Annotated[Any, Named("ExtRequest")]
"""The params of a request whose method starts with an underscore."""

ExtResponse: TypeAlias = Annotated[Any, Named("ExtResponse")]
"""The result of a request whose method starts with an underscore."""

ExtNotification: TypeAlias = Annotated[Any, Named("ExtNotification")]
"""The params of a notification whose method starts with an underscore."""

# The schema has an envelope for each sender. The method, not the shape, tells what is in one,
# so here they are all the connection's messages.
AgentRequest: TypeAlias = Request
ClientRequest: TypeAlias = Request
ProxyRequest: TypeAlias = Request
AgentResponse: TypeAlias = Response | ErrorResponse
ClientResponse: TypeAlias = Response | ErrorResponse
ProxyResponse: TypeAlias = Response | ErrorResponse
AgentNotification: TypeAlias = Notification
ClientNotification: TypeAlias = Notification
ProxyNotification: TypeAlias = Notification


def known_codes(*without: Code) -> KnownForms:
    """The error codes that a version's schema lists."""
    gates = {Code.QUOTA_EXCEEDED: Requires(QUOTA), Code.OVERLOADED: Requires(OVERLOADED)}
    return KnownForms(*((code, gates.get(code)) for code in Code if code not in without))

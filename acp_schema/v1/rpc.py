"""Request ids, errors and cancellation."""

from typing import Annotated, Any, TypeAlias

from acp_schema._common.rpc import known_codes
from acp_schema._errors import Code
from acp_schema._model.markers import Int32, Int64, Lenient, Named
from acp_schema._model.wire import Extensible, WireObject, wire

__all__ = ["CancelRequestNotification", "Error", "ErrorCode", "RequestId"]

RequestId: TypeAlias = Annotated[Int64 | str | None, Named("RequestId")]
"""Pairs a request with its answer. Each side numbers its own."""

ErrorCode: TypeAlias = Annotated[Int32, known_codes(Code.UNSUPPORTED_PROTOCOL_VERSION), Named("ErrorCode")]
"""The kind of an error. `acp_schema.Code` names the standard ones."""


@wire
class Error(WireObject):
    """Why a request failed."""

    code: ErrorCode
    message: str
    data: Lenient[Any] = None
    """Details, as plain JSON."""


@wire
class CancelRequestNotification(Extensible):
    """Asks the peer to give up on a request that we sent. The request is still answered."""

    request_id: RequestId

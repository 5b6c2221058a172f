"""Request ids, errors and cancellation."""

from typing import Annotated, Any, TypeAlias

from acp_schema._common.ids import QuotaMeterId, QuotaPoolId, SessionId
from acp_schema._common.rpc import ProtocolVersion, known_codes
from acp_schema._errors import Code
from acp_schema._model.features import QUOTA
from acp_schema._model.markers import DateTime, Int32, Int64, KnownForms, Lenient, Named, Requires, SchemaOnly
from acp_schema._model.wire import Extensible, WireObject, wire

__all__ = [
    "CancelRequestNotification",
    "Error",
    "ErrorCode",
    "ErrorData",
    "QuotaExceededErrorData",
    "RequestId",
    "SessionNotFoundErrorData",
    "UnsupportedProtocolVersionErrorData",
]

RequestId: TypeAlias = Annotated[Int64 | str, Named("RequestId")]
"""Pairs a request with its answer. Each side numbers its own, and null is no id."""

ErrorCode: TypeAlias = Annotated[Int32, known_codes(), Named("ErrorCode")]
"""The kind of an error. `acp_schema.Code` names the standard ones."""


@wire
class UnsupportedProtocolVersionErrorData(Extensible):
    """The details of error -32022."""

    requested: ProtocolVersion
    supported: list[ProtocolVersion]


@wire
class SessionNotFoundErrorData(Extensible):
    """The details of error -32002, where it is a session that is missing."""

    session_id: SessionId


@wire(Requires(QUOTA))
class QuotaExceededErrorData(Extensible):
    """The details of error -32003."""

    pool_id: Lenient[QuotaPoolId | None] = None
    meter_id: Lenient[QuotaMeterId | None] = None
    resets_at: Lenient[DateTime | None] = None


ErrorData: TypeAlias = Annotated[
    Any,
    KnownForms(UnsupportedProtocolVersionErrorData, SessionNotFoundErrorData, QuotaExceededErrorData),
    Named("ErrorData"),
]
"""The details of an error. Its code tells which form they have."""

_MISMATCH_NAMES_THE_VERSIONS = {
    "if": {"properties": {"code": {"const": Code.UNSUPPORTED_PROTOCOL_VERSION.value}}},
    "then": {"required": ["data"], "properties": {"data": UnsupportedProtocolVersionErrorData}},
}


@wire(SchemaOnly(**_MISMATCH_NAMES_THE_VERSIONS))
class Error(WireObject):
    """Why a request failed."""

    code: ErrorCode
    message: str
    data: Lenient[ErrorData | None] = None
    """Read as plain JSON, for `codec.structure` once `code` has told the form. Either can be written."""


@wire
class CancelRequestNotification(Extensible):
    """Asks the peer to give up on a request that we sent. The request is still answered."""

    request_id: RequestId

"""Fast, exact types for the Agent Client Protocol.

The wire types live in `acp_schema.v1` and `acp_schema.v2`. A `Codec` turns them into JSON and
back, and a `Connection` speaks JSON-RPC with them. `acp_schema.aio` runs agents and clients on asyncio.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from acp_schema._codec.codec import Codec
from acp_schema._connection.connection import Connection
from acp_schema._errors import AcpError, Code, DecodeError, EncodeError, FeatureError, RpcError, UsageError
from acp_schema._hooks.recovery import Listener, Recovery
from acp_schema._json.reading import Text
from acp_schema._model.asks import Asks
from acp_schema._model.markers import (
    UNSET,
    Custom,
    DefaultOnError,
    DefaultOnNull,
    JsonObject,
    Marker,
    SkipInvalidItems,
    Tag,
    Unset,
    WireName,
)
from acp_schema._model.messages import (
    Chunk,
    ErrorObject,
    ErrorResponse,
    Id,
    Invalid,
    Message,
    Notification,
    Params,
    Request,
    Response,
    Typed,
)
from acp_schema._model.methods import Side
from acp_schema._model.wire import Extensible, unknown_keys, wire

__all__ = [
    "UNSET",
    "AcpError",
    "Asks",
    "Chunk",
    "Code",
    "Codec",
    "CompactionRecord",
    "Connection",
    "Custom",
    "DecodeError",
    "DefaultOnError",
    "DefaultOnNull",
    "EncodeError",
    "ErrorObject",
    "ErrorResponse",
    "Extensible",
    "FeatureError",
    "Id",
    "Invalid",
    "JsonObject",
    "Listener",
    "Marker",
    "Message",
    "MessageRecord",
    "Notification",
    "Params",
    "PlanRecord",
    "Recovery",
    "Request",
    "Response",
    "RpcError",
    "SessionMessageRecord",
    "Side",
    "SkipInvalidItems",
    "Tag",
    "TerminalRecord",
    "Text",
    "ToolCallRecord",
    "Transcript",
    "Typed",
    "Unset",
    "UsageError",
    "UsageRecord",
    "WireName",
    "aio",
    "system_prompt",
    "unknown_keys",
    "v1",
    "v2",
    "wire",
]

# Tracebacks and pickles name these by the place that users import them from.
for _public in (AcpError, DecodeError, EncodeError, FeatureError, RpcError, UsageError):
    _public.__module__ = __name__

if TYPE_CHECKING:
    from acp_schema import aio, system_prompt, v1, v2
    from acp_schema._transcript.records import (
        CompactionRecord,
        MessageRecord,
        PlanRecord,
        SessionMessageRecord,
        TerminalRecord,
        ToolCallRecord,
        UsageRecord,
    )
    from acp_schema._transcript.transcript import Transcript

    __version__: str
else:

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("acp-schema")
        if name in __all__ and name[0].isupper():  # The classes that are not loaded yet are a transcript's.
            return getattr(import_module(f"{__name__}._transcript.transcript"), name)
        if name in __all__:
            return import_module(f"{__name__}.{name}")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

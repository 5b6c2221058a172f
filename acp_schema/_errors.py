"""The exceptions that callers see, and JSON-RPC's error codes."""

from enum import IntEnum
from typing import Any


class Code(IntEnum):
    """The error codes that ACP defines. Any other 32-bit integer is a legal code too."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    REQUEST_CANCELLED = -32800
    AUTH_REQUIRED = -32000
    NOT_FOUND = -32002
    QUOTA_EXCEEDED = -32003
    OVERLOADED = -32004
    UNSUPPORTED_PROTOCOL_VERSION = -32022


class AcpError(Exception):
    """The base of every error here. `reason` says what is wrong, and `path` where, in wire names."""

    def __init__(self, reason: str, path: str = "") -> None:
        self.args = (reason,)  # Copies and pickles are rebuilt from these, and a keyword would be missing.
        self.reason = reason
        self.path = path

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}" if self.path else self.reason


class DecodeError(AcpError):
    """The peer sent something wrong. `code` and `data` belong in the JSON-RPC error that answers it."""

    def __init__(self, reason: str, path: str = "$", code: int = -32602, data: Any = None) -> None:
        super().__init__(reason, path)
        self.code = int(code)
        self.data = data


class UsageError(AcpError):
    """The caller made a mistake."""


class EncodeError(UsageError):
    """A value cannot be written as it stands."""


class FeatureError(UsageError):
    """A flag is unknown, or something needs one that is off. Any one of `flags` would do."""

    def __init__(self, reason: str, path: str = "", flags: tuple[str, ...] = ()) -> None:
        super().__init__(reason, path)
        self.flags = flags

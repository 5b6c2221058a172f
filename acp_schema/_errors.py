"""The exceptions that callers see, and JSON-RPC's error codes."""

from enum import IntEnum
from typing import Any, Self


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
        # Copies and pickles are rebuilt from these, and a keyword would be missing. The repr shows them.
        self.args = (reason, path) if path else (reason,)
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
        self.args = (reason, path, self.code, data)


class RpcError(AcpError):
    """A JSON-RPC error, in either version.

    A handler raises it to answer with it, and `request` to report one.
    """

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.args = (code, message, data)
        self.code = int(code)
        self.message = message
        self.data = data

    def __str__(self) -> str:
        """Shortened and escaped, since the text may be a peer's."""
        details = "" if self.data is None else f", with the data {self.data!a:.1000}"
        return f"error {self.code}: {self.message!r:.1000}{details}"

    @classmethod
    def session_not_found(cls, session_id: str) -> Self:
        """-32002, with `data.sessionId`."""
        return cls(Code.NOT_FOUND, "There is no such session.", {"sessionId": session_id})

    @classmethod
    def resource_not_found(cls, uri: str) -> Self:
        """-32002, with `data.uri`, such as for a file."""
        return cls(Code.NOT_FOUND, "There is no such resource.", {"uri": uri})

    @classmethod
    def invalid_params(cls, message: str, data: Any = None) -> Self:
        """-32602, for a value that is well formed but not supported."""
        return cls(Code.INVALID_PARAMS, message, data)

    @classmethod
    def auth_required(cls, message: str = "Sign in first.", data: Any = None) -> Self:
        """-32000."""
        return cls(Code.AUTH_REQUIRED, message, data)

    @classmethod
    def method_not_found(cls, method: str) -> Self:
        """-32601, with `data.method`."""
        return cls(Code.METHOD_NOT_FOUND, "The method is not served.", {"method": method})

    @classmethod
    def cancelled(cls) -> Self:
        """-32800."""
        return cls(Code.REQUEST_CANCELLED, "The request was cancelled.")


class UsageError(AcpError):
    """The caller made a mistake."""


class EncodeError(UsageError):
    """A value cannot be written as it stands."""


class FeatureError(UsageError):
    """A flag is unknown, or something needs one that is off. Any one of `flags` would do."""

    def __init__(self, reason: str, path: str = "", flags: tuple[str, ...] = ()) -> None:
        super().__init__(reason, path)
        self.flags = flags

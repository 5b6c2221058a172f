"""The methods of this version."""

from acp_schema._common.methods import COMMON_METHODS
from acp_schema._model.methods import Method, request

METHODS = (
    *COMMON_METHODS,
    request("auth/login", "agent", "LoginAuth"),
    request("auth/logout", "agent", "LogoutAuth"),
    request("tool_call/cancel", "agent", "CancelToolCall"),
    request("terminal/cancel", "agent", "CancelTerminal"),
    Method("session/cancel", "agent", "CancelSessionNotification"),
    Method("session/update", "client", "UpdateSessionNotification"),
)

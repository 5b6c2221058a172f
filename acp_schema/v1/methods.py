"""The methods of this version."""

from acp_schema._common.methods import COMMON_METHODS
from acp_schema._model.methods import Method, request

METHODS = (
    *COMMON_METHODS,
    request("authenticate", "agent", "Authenticate"),
    request("logout", "agent", "Logout"),
    request("session/load", "agent", "LoadSession"),
    request("session/set_mode", "agent", "SetSessionMode"),
    Method("session/cancel", "agent", "CancelNotification"),
    Method("session/update", "client", "SessionNotification"),
    request("fs/read_text_file", "client", "ReadTextFile"),
    request("fs/write_text_file", "client", "WriteTextFile"),
    request("terminal/create", "client", "CreateTerminal"),
    request("terminal/output", "client", "TerminalOutput"),
    request("terminal/wait_for_exit", "client", "WaitForTerminalExit"),
    request("terminal/kill", "client", "KillTerminal"),
    request("terminal/release", "client", "ReleaseTerminal"),
)

"""Whole agents and clients on asyncio: typed handlers, over stdio, subprocesses and WebSocket."""

from acp_schema._errors import RpcError
from acp_schema.aio._asgi import Scope, asgi_app
from acp_schema.aio._endpoint import Options
from acp_schema.aio._handlers import Handlers
from acp_schema.aio._link import ConnectionClosed
from acp_schema.aio._pair import pair
from acp_schema.aio._peer import Peer
from acp_schema.aio._prompts import TurnEnd
from acp_schema.aio._spawn import spawn
from acp_schema.aio._stdio import serve_stdio
from acp_schema.aio._transport import Transport, attach
from acp_schema.aio._turn import Step, StopReason, ToolUse, Turn
from acp_schema.aio._websocket import connect

__all__ = [
    "ConnectionClosed",
    "Handlers",
    "Options",
    "Peer",
    "RpcError",
    "Scope",
    "Step",
    "StopReason",
    "ToolUse",
    "Transport",
    "Turn",
    "TurnEnd",
    "asgi_app",
    "attach",
    "connect",
    "pair",
    "serve_stdio",
    "spawn",
]

# Tracebacks and pickles name it by the place that users import it from.
ConnectionClosed.__module__ = __name__

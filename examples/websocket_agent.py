"""An echo agent behind a WebSocket on loopback, for clients that present the bearer token in `ACP_TOKEN`.

It needs uvicorn and websockets. Its argument is the port, which is 8000 by default.
"""

import hmac
import os
import sys
import uuid

import uvicorn

from acp_schema import Codec, RpcError, aio, v1

TOKEN = os.environ.get("ACP_TOKEN") or sys.exit("Set ACP_TOKEN to the secret that clients must present.")


def make_handlers(scope: aio.Scope) -> aio.Handlers | None:
    presented = dict(scope["headers"]).get(b"authorization", b"")
    if not hmac.compare_digest(presented, f"Bearer {TOKEN}".encode()):
        return None
    agent = aio.Handlers()
    sessions: set[str] = set()  # Each connection has its own.

    @agent.on(v1.InitializeRequest)
    async def initialize(params: v1.InitializeRequest, client: aio.Peer) -> v1.InitializeResponse:
        return v1.InitializeResponse(protocol_version=1)

    @agent.on(v1.NewSessionRequest)
    async def new_session(params: v1.NewSessionRequest, client: aio.Peer) -> v1.NewSessionResponse:
        sessions.add(session_id := str(uuid.uuid4()))
        return v1.NewSessionResponse(session_id=session_id)

    @agent.on_turn
    async def answer(turn: aio.Turn) -> None:
        if turn.session_id not in sessions:
            raise RpcError.session_not_found(turn.session_id)
        await turn.say(f"You said: {turn.text}")

    return agent


app = aio.asgi_app(make_handlers, Codec(v1, features=[]))

if __name__ == "__main__":
    port = int(sys.argv[1]) if sys.argv[1:] else 8000
    uvicorn.run(app, host="127.0.0.1", port=port, ws_per_message_deflate=False)

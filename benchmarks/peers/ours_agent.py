"""An agent on acp_schema. Arguments: the version and the transport."""

import asyncio
import sys
from itertools import count

import orders

from acp_schema import Codec, aio

VERSION = int(sys.argv[1])
if VERSION == 1:
    from acp_schema import v1 as types
else:
    from acp_schema import v2 as types

codec = Codec(types, features=[] if VERSION == 1 else ["unstable_protocol_v2"])
handlers, numbers = aio.Handlers(), count()


class Agent:
    async def flood(self, turn, tokens):
        for token in tokens:
            await turn.say(token)

    async def read(self, turn, path):
        request = types.ReadTextFileRequest(session_id=turn.session_id, path=path)
        return (await turn.peer.request(request)).content

    def structure(self, params):
        return codec.structure(params, types.SessionNotification)

    async def replay(self, turn, recording):
        for params in recording:
            await turn.peer.notify(params)


@handlers.on(types.InitializeRequest)
async def initialize(params, client):
    if VERSION == 1:
        return types.InitializeResponse(protocol_version=1)
    capabilities = types.AgentCapabilities(session=types.SessionCapabilities())
    return types.InitializeResponse(protocol_version=2, info=params.info, capabilities=capabilities)


@handlers.on(types.NewSessionRequest)
async def new_session(params, client):
    return types.NewSessionResponse(session_id=f"{next(numbers):032x}")


@handlers.on_turn
async def answer(turn):
    await orders.obey(turn.text, turn, Agent())


if sys.argv[2] == "websocket":
    orders.serve_websocket(aio.asgi_app(lambda scope: handlers, codec))
else:
    asyncio.run(aio.serve_stdio(handlers, codec))
